"""Builds PDF, Word and Excel files, and reads them as the receptionist does."""

import docx
import openpyxl
import pymupdf
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from attrezzi.documenti.lettura import leggi_documento


def passages(file):
    return leggi_documento(file, file.name).schede


def pdf(file, *pages, **options):
    """A page is its text, or None for a scan."""
    document = pymupdf.open()
    for text in pages:
        page = document.new_page()
        if text is None:
            page.insert_image(
                page.rect, pixmap=pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 21, 30), False)
            )
        else:
            page.insert_text((50, 60), text)
    document.save(file, **options)
    return file


def workbook(file, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return book


def word_xml(xml):
    return parse_xml(xml.replace(">", f" {nsdecls('w')}>", 1))


def numbered_word(label, start=1):
    """A document whose list 90 shows `label`, with letters one level in."""
    document = docx.Document()
    numbering = document.part.numbering_part.element
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="{first}"/><w:numFmt w:val="{kind}"/><w:lvlText'
        f' w:val="{text}"/></w:lvl>'
        for n, (first, kind, text) in enumerate(
            [(start, "decimal", label), (1, "lowerLetter", "%2)")]
        )
    )
    numbering.insert(0, word_xml(f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'))
    numbering.append(word_xml('<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))
    return document


def number(element, level=0):
    """Puts a paragraph or a style in list 90."""
    element.get_or_add_pPr().append(
        word_xml(f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="90"/></w:numPr>')
    )


def note(paragraph, kind, text):
    """Ends a paragraph with the document's only footnote or endnote."""
    xml = (
        f"<w:{kind}s {nsdecls('w')}><w:{kind}"
        f' w:id="2"><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:{kind}></w:{kind}s>'
    )
    part = Part(
        PackURI(f"/word/{kind}s.xml"), "application/xml", xml.encode(), paragraph.part.package
    )
    paragraph.part.relate_to(part, getattr(RELATIONSHIP_TYPE, f"{kind.upper()}S"))
    paragraph._p.append(word_xml(f'<w:r><w:{kind}Reference w:id="2"/></w:r>'))
