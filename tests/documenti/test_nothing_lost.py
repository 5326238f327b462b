"""Other files of the kinds in documents.jsonl: no line is lost, and nothing unseen is read."""

import random

import docx
import pymupdf
import pytest
from support import office
from support.home import RECEPTION

from attrezzi.documenti import pdf, pdf_parole
from attrezzi.documenti.lettura import leggi_documento


def texts(file):
    return [" ".join(passage.testo.split()) for passage in office.passages(file)]


def notices(file):
    return leggi_documento(file, file.name).avvisi


@pytest.fixture
def sheet(tmp_path):
    """A PDF page, and a function that saves the file."""
    document = pymupdf.open()
    return document.new_page(), lambda: document.save(tmp_path / "a.pdf") or tmp_path / "a.pdf"


def test_justified_prose_of_any_width_keeps_every_word_in_order(tmp_path):
    rng = random.Random(7)
    words = "la di quota 11.50 obbligatoriamente dell'amministrazione è alle 7:15 soci".split()
    for _ in range(15):
        text = " ".join(rng.choices(words, k=50))
        document = pymupdf.open()
        box = 40, 40, 40 + rng.randint(170, 500), 800
        document.new_page().insert_textbox(box, text, align=pymupdf.TEXT_ALIGN_JUSTIFY)
        document.save(tmp_path / "a.pdf")
        assert " ".join(texts(tmp_path / "a.pdf")) == text


@pytest.mark.parametrize("shift", [(0.3, 0), (0.9, 0), (0, 0.5), (1.2, 0.6)])
@pytest.mark.parametrize("unit", ["line", "word", "letter"])
def test_text_printed_twice_is_read_once(sheet, unit, shift):
    page, save = sheet
    line = "Il lettino costa 11 euro."
    pieces = {"line": [line], "word": [f"{word} " for word in line.split()], "letter": line}[unit]
    x = 50
    for piece in pieces:
        page.insert_text((x, 100), piece)
        page.insert_text((x + shift[0], 100 + shift[1]), piece)
        x += pymupdf.get_text_length(piece)
    assert texts(save()) == [line]


def test_letters_placed_one_by_one_make_words_and_a_lone_price_stays_with_its_item(sheet):
    page, save = sheet
    for y, line in [(100, "PASTA DEL"), (114, "GIORNO"), (150, "10,50")]:
        x = 50
        for letter in line:
            page.insert_text((x, y), letter)
            x += pymupdf.get_text_length(letter) + 3
    assert texts(save()) == ["PASTA DEL GIORNO 10,50"]


def test_spaced_out_letters_do_not_split_a_price(sheet):
    page, save = sheet
    page.insert_text((50, 100), "MARGHERITA 10,50")
    [stream] = page.get_contents()
    page.parent.update_stream(stream, page.read_contents().replace(b"BT", b"BT 3.3 Tc"))
    assert texts(save()) == ["MARGHERITA 10,50"]


@pytest.mark.parametrize(
    ("colour", "opacity", "seen"), [((1, 1, 1), 1, False), ((1, 1, 0), 0.3, True)]
)
def test_a_patch_hides_a_line_and_a_highlight_does_not(sheet, colour, opacity, seen):
    page, save = sheet
    page.draw_rect((40, 40, 400, 70), color=None, fill=(1, 1, 1))
    page.insert_text((50, 60), "Il telo costa 3 euro.")
    page.insert_text((50, 90), "La sauna costa 9 euro.")
    page.draw_rect((45, 75, 300, 95), color=None, fill=colour, fill_opacity=opacity)
    read = " ".join(texts(save()))
    assert "telo costa 3" in read and ("sauna costa 9" in read) == seen


def test_slanted_letters_and_an_added_text_box_are_read(sheet):
    page, save = sheet
    page.insert_text((50, 100), "Il telo costa 3 euro,")
    slant = pymupdf.Point(50, 114), pymupdf.Matrix(1, 0, 0.25, 1, 0, 0)
    page.insert_text((50, 114), "ma solo per i soci.", morph=slant)
    page.add_freetext_annot((50, 200, 300, 230), "La sauna costa 9,50 euro.")
    assert texts(save()) == [
        "Il telo costa 3 euro, ma solo per i soci.",
        "La sauna costa 9,50 euro.",
    ]


def test_a_page_whose_layout_loses_a_word_is_read_as_plain_lines(sheet, monkeypatch):
    page, save = sheet
    for n, row in enumerate([("Telo", "2,00"), ("Sauna", "9,50")]):
        page.insert_text((50, 100 + 16 * n), row[0])
        page.insert_text((200, 100 + 16 * n), row[1])
    file = save()
    assert texts(file) == ["Telo; 2,00", "Sauna; 9,50"]
    monkeypatch.setattr(
        pdf, "da_tabella", lambda cells, title, pagina: [pdf.Riga("Telo; 2,00", pagina, 1)]
    )
    assert texts(file) == ["Telo 2,00 Sauna 9,50"]


TIGHT_LINES = [
    "Il socio entra in sala soltanto con le scarpe pulite e un telo.",
    "Il socio che perde la tessera ne paga una nuova alla cassa.",
    "La sauna resta chiusa per tutto il mese di agosto e a Natale.",
    "Chi porta un ospite risponde anche dei danni che fa in sala.",
]


def with_a_tall_font(file, scale, slanted=None):
    """Lines with no leading, in a font that declares `scale` times its height.

    ONLYOFFICE declares twice. The `slanted` line, which LiteParse skips, is justified with gaps.
    """
    document = pymupdf.open()
    page = document.new_page()
    page.insert_font("tall", fontbuffer=pymupdf.Font("helv").buffer)
    for n, line in enumerate(TIGHT_LINES):
        start = pymupdf.Point(50, 100 + 12.6 * n)
        if n != slanted:
            page.insert_text(start, line, fontname="tall")
            continue
        for word in line.split():
            slant = start, pymupdf.Matrix(1, 0, 0.3, 1, 0, 0)
            page.insert_text(start, word, fontname="tall", morph=slant)
            start += (pymupdf.get_text_length(word) + 7, 0)
    page.draw_line((50, 101.2), (200, 101.2), width=0.5)  # an underline strikes nothing out
    for xref in range(1, document.xref_length()):
        if document.xref_get_key(xref, "Ascent")[0] != "null":
            document.xref_set_key(xref, "Ascent", str(round(750 * scale)))
            document.xref_set_key(xref, "Descent", str(round(-220 * scale)))
    document.save(file)
    return file


@pytest.mark.parametrize("slanted", [None, 1])
@pytest.mark.parametrize("scale", [1, 1.3, 1.5, 2, 2.5])
def test_a_font_that_overstates_its_height_keeps_its_lines_apart(tmp_path, scale, slanted):
    file = with_a_tall_font(tmp_path / "a.pdf", scale, slanted)
    assert " ".join(texts(file)) == " ".join(TIGHT_LINES)
    assert notices(file) == []


def test_lines_that_get_mixed_for_any_reason_get_a_notice(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf_parole, "alla_stessa_altezza", lambda one, other: True)
    [notice] = notices(with_a_tall_font(tmp_path / "a.pdf", 1))
    assert "pagina 1" in notice and "mescolate" in notice


@pytest.mark.parametrize("dots", ["", "." * 30])
def test_a_contents_page_goes_and_a_price_list_with_dots_stays(tmp_path, dots):
    titles = ["Art. 1 Orari", "Art. 2 Quote", "Art. 3 Ospiti"]
    contents = "\n".join(f"{title} {dots} 2" for title in titles)
    body = "\n".join(f"{title}\nUna regola." for title in titles)
    prices = "Telo ..... 2\nCuffia ..... 2\nAcqua ..... 1"
    found = office.passages(office.pdf(tmp_path / "a.pdf", contents, body, prices))
    assert [(p.articolo, p.pagina) for p in found[:3]] == [("1", 2), ("2", 2), ("3", 2)]
    assert [p.testo.splitlines()[-1] for p in found[3:]] == ["Telo; 2", "Cuffia; 2", "Acqua; 1"]


def test_bare_article_numbers_are_no_contents_page(tmp_path):
    pages = "Art. 1\nUno.\nArt. 2\nDue.\nArt. 3\nTre.", "Art. 4\nQuattro.", "Art. 5\nCinque."
    found = office.passages(office.pdf(tmp_path / "a.pdf", *pages))
    assert [passage.articolo for passage in found] == list("12345")


def test_the_shading_of_a_cells_lines_makes_no_rows_or_columns(sheet):
    page, save = sheet
    for top, row in [(100, ["Voce", "Euro"]), (140, ["Telo\ngrande", "3,00"])]:
        for left, text in zip((50, 200), row, strict=True):
            page.draw_rect((left, top, left + 150, top + 40), color=None, fill=(0.9, 0.9, 1))
            for y in (top, top + 20):
                page.draw_rect((left + 6, y, left + 144, y + 20), color=None, fill=(0.9, 0.9, 1))
            page.draw_rect((left, top, left + 150, top + 40))
            page.insert_text((left + 8, top + 16), text)
    assert texts(save()) == ["Voce: Telo grande; Euro: 3,00"]


def test_a_logo_on_every_page_is_quiet_and_two_different_pictures_get_one_notice(tmp_path):
    with pymupdf.open(office.pdf(tmp_path / "a.pdf", "Uno.", "Due.", "Tre.")) as file:
        for n, page in enumerate(file):
            for top, grey in [(100, 0), (400, 50 + n)][: 1 + (n > 0)]:
                picture = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 30, 20), False)
                picture.clear_with(grey)
                page.insert_image((50, top, 400, top + 200), pixmap=picture)
        file.saveIncr()
    [notice] = notices(tmp_path / "a.pdf")
    assert "pagina 2 (e anche 3)" in notice


def test_a_long_pdf_shows_progress(bare):
    office.pdf(bare.write("knowledge/a.pdf", ""), *(f"Regola numero {n}." for n in range(120)))
    assert "Leggo le pagine di a.pdf: 100 di 120." in bare.run(RECEPTION, "--cerca").stderr


def test_excel_hidden_rows_columns_and_sheets(tmp_path):
    rows = [
        ["Voce", "Costo", "Vecchio", "Euro"],
        ["Telo", 1, 1, 3],
        ["Telo", 1, 2, 4],
        ["Sauna", 5, 6, 9],
    ]
    book = office.workbook(tmp_path / "a.xlsx", A=rows, B=[["Stipendi", 1000]])
    book["A"].column_dimensions.group("B", "C", hidden=True)
    book["A"].row_dimensions[2].hidden = True
    book["B"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    read = [(passage.riga, passage.testo) for passage in office.passages(tmp_path / "a.xlsx")]
    assert read == [(3, "Voce: Telo; Euro: 4"), (4, "Voce: Sauna; Euro: 9")]
    assert notices(tmp_path / "a.xlsx") == []
    book["A"].auto_filter.ref = "A1:D4"
    book["A"].auto_filter.add_filter_column(3, ["4", "9"])
    book.save(tmp_path / "a.xlsx")
    assert "filtro" in notices(tmp_path / "a.xlsx")[0]


def test_word_symbol_boxes_and_a_table_whose_names_are_on_the_left(tmp_path):
    document = docx.Document()
    for code, text in [("F0FE", " Sauna"), ("F0A8", " Telo")]:
        paragraph = document.add_paragraph()
        paragraph._p.append(
            office.word_xml(f'<w:r><w:sym w:font="Wingdings" w:char="{code}"/></w:r>')
        )
        paragraph.add_run(text)
    cells = ["Animali", "Ammessi", "Fumo", "Vietato"]
    for n, cell in enumerate(document.add_table(2, 2)._cells):
        cell.paragraphs[0].add_run(cells[n]).bold = n % 2 == 0
    document.save(tmp_path / "a.docx")
    assert texts(tmp_path / "a.docx") == ["☒ Sauna ☐ Telo", "Animali; Ammessi", "Fumo; Vietato"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Costa <del>15</del> 12<sup>50</sup>\n<b>eu</b>ro.<!-- 9 -->", ["Costa 12,50 euro."]),
        ("<p hidden>A.</p><p style='display: none'>B.</p><p>C.</p><template>D.</template>", ["C."]),
        (
            "<style>.a,.b{display:none}.b.on{display:block}</style><p class=a>A.<p class=b>B.",
            ["B."],
        ),
        ("<style>@media print{.a{display:none}}</style><p class=a>A.", ["A."]),
        ("<ul><li><a>Home</a><li><a>Corsi</a><li><a>Foto</a></ul>Ciao.", ["Ciao."]),
        ("<p>Ciao.</p><footer>Aperti alle 9:00.</footer>", ["Ciao.", "Aperti alle 9:00."]),
        ("<ol><li><p>Si entra.</p><li>Si esce.</ol>", ["1. Si entra.", "2. Si esce."]),
        ("<div><span>Corso 2</span><span class=prezzo>45 €</span></div>", ["Corso 2 45 €"]),
        (
            "<table><tr><th>Giorno<th>Corso<tr><td rowspan=2>Lun<td>Yoga<tr><td>Boxe</table>",
            ["Giorno: Lun; Corso: Yoga", "Giorno: Lun; Corso: Boxe"],
        ),
        ("<table><tr><th>Cani<td>Sì<tr><th>Fumo<td>No</table>", ["Cani; Sì", "Fumo; No"]),
        ("<table><tr><td><h1>Orari</h1>Sempre.</table>", ["Orari Sempre."]),
        ("", []),
    ],
)
def test_a_web_page_as_a_browser_shows_it(bare, html, expected):
    assert texts(bare.write("a.htm", html)) == expected


def test_a_saved_page_fetches_nothing_and_its_folder_is_skipped(bare, server):
    links = f'<link rel=stylesheet href="{server.url}/a.css"><img src="{server.url}/a.png">'
    page = f"<meta charset=windows-1252>{links}<p>Il caffè costa 1 €."
    bare.write("knowledge/Bar.html", page.encode("cp1252"))
    bare.write("knowledge/Bar_files/logo.png", "x")
    result = bare.run(RECEPTION, "caffè")
    assert "Il caffè costa 1 €." in result.stdout and "logo" not in result.stderr
    assert server.paths == []
