"""Each format, as people save it."""

import datetime
import json
import random
import unicodedata

import docx
import pymupdf
import pytest
from support import office
from support.office import passages

from reception_palestra import come_in_excel

RULES = (
    "Art. 1 - Attività. È aperta lunedì: l’ingresso costa 5 €.\n\nArt. 2 - Igiene. Più pulizia.\n"
)
ROWS = ["Voce: Caffè; Prezzo (€): 1,50; Note: al bar, in piedi", "Voce: Telo; Prezzo (€): 2,00"]
TABLE = "Voce;Prezzo (€);Note\nCaffè;1,50;al bar, in piedi\nTelo;2,00;\n"
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without bom": lambda text: text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "nbsp": lambda text: text.replace(" ", "\xa0").encode("cp1252"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}


def texts(file):
    return [passage.testo for passage in passages(file)]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", RULES, RULES.strip().split("\n\n")),
        ("a.CSV", TABLE, ROWS),
        ("a.json", '[{"Voce": "Caffè",\n "Prezzo (€)": 1.50}]', ["Voce: Caffè; Prezzo (€): 1.50"]),
    ],
)
def test_any_encoding_reads_as_the_clean_file(bare, name, content, expected, way):
    assert texts(bare.write(name, SAVED[way](content))) == expected


@pytest.mark.parametrize(
    "table",
    [
        'Voce,Prezzo (€),Note\nCaffè,"1,50","al bar, in piedi"\nTelo,"2,00",\n',
        'Listino, soci\nVoce,Prezzo (€),Note\nCaffè,"1,50","al bar, in piedi"\nTelo,"2,00",\n',
        TABLE.replace(";", "\t"),
        "sep=;\n" + TABLE,
        f"```csv\n{TABLE}```\n",
        "Listino 2027, soci\n\n" + TABLE,
        "Listino;;\n;;\n" + TABLE.replace("\nTelo", "\n;;\n\nTelo") + "\n\n",
        "Aggiornato al;1 settembre\n" + TABLE,
        "".join(f";{line};\n" for line in TABLE.replace(";", " ; ").splitlines()),
    ],
)
def test_any_csv_dialect_reads_as_the_clean_file(bare, table):
    assert texts(bare.write("a.csv", table)) == ROWS


def test_a_row_knows_its_number_and_the_title_above_it(bare):
    assert [(p.titolo, p.riga) for p in passages(bare.write("a.csv", "Bar\n\n" + TABLE))] == [
        ("Bar", 4),
        ("Bar", 5),
    ]


def test_a_table_without_a_header_gets_no_false_column_names(bare):
    assert texts(bare.write("a.csv", "Mensile;45,00\nAnnuale;400,00")) == [
        "Mensile; 45,00",
        "Annuale; 400,00",
    ]
    assert texts(bare.write("a.csv", ";2026;2027\nMensile;40;45")) == [
        "Mensile; 2026: 40; 2027: 45"
    ]


@pytest.mark.parametrize(
    ("below", "expected"),
    [
        ("\nCorso;Ora\nYoga;18:00", [("", "Corso: Yoga; Ora: 18:00")]),
        ("\nVoce;Ospiti\nTelo;3,00", [("", "Voce: Telo; Ospiti: 3,00")]),
        ("Estate\nVoce;Soci\nTelo;3,00", [("Estate", "Voce: Telo; Soci: 3,00")]),
        (
            "IVA inclusa\n\nCorsi\n\nCorso;Giorno;Ora\nYoga;lunedì;18:00",
            [("", "Voce: IVA inclusa"), ("Corsi", "Corso: Yoga; Giorno: lunedì; Ora: 18:00")],
        ),
        (
            "\nDoccia;gratis\nSauna;5,00",
            [("", "Voce: Doccia; Soci: gratis"), ("", "Voce: Sauna; Soci: 5,00")],
        ),
    ],
)
def test_a_second_table_has_its_own_column_names(bare, below, expected):
    found = passages(bare.write("a.csv", f"Voce;Soci\nTelo;2,00\nAcqua;gratis\n{below}"))
    assert [p.testo for p in found[:2]] == ["Voce: Telo; Soci: 2,00", "Voce: Acqua; Soci: gratis"]
    assert [(p.titolo, p.testo) for p in found[2:]] == expected


def test_empty_rows_anywhere_do_not_split_a_table(bare):
    rng = random.Random(4)
    for _ in range(100):
        prices = ["gratis", "su richiesta", "2,00", "45", "1.200,50", "9 al mese"]
        rows = [
            f"{item};{rng.choice(prices)}" for item in ("Telo", "Acqua", "Sauna", "Doccia", "Badge")
        ]
        spaced = "".join(rng.choice(["\n", "\n", "\n\n"]) + row for row in rows)
        expected = ["Voce: {}; Prezzo: {}".format(*row.split(";")) for row in rows]
        assert texts(bare.write("a.csv", f"Voce;Prezzo{spaced}")) == expected


def test_a_header_on_two_rows(tmp_path):
    rows = [["Voce", "Prezzo", None], [None, "Soci", "Ospiti"], ["Sauna", 5, 9]]
    book = office.workbook(tmp_path / "a.xlsx", Prezzi=rows)
    book["Prezzi"].merge_cells("B1:C1")
    book.save(tmp_path / "a.xlsx")
    assert texts(tmp_path / "a.xlsx") == ["Voce: Sauna; Prezzo Soci: 5; Prezzo Ospiti: 9"]


def test_excel_every_sheet_as_it_is_displayed(tmp_path):
    book = office.workbook(
        tmp_path / "a.xlsx",
        Prezzi=[
            ["Listino"],
            [],
            ["Voce", "Prezzo", "Sconto", "Dal"],
            ["Telo", 2.5, 0.1, datetime.date(2027, 1, 31)],
        ],
        Vuoto=[],
        Corsi=[["Giorno", "Ora"], ["Lunedì", datetime.time(9, 30)], [None, datetime.time(18)]],
    )
    book["Prezzi"].merge_cells("A1:D1")
    book["Prezzi"]["B4"].number_format, book["Prezzi"]["C4"].number_format = '#,##0.00 "€"', "0%"
    book["Corsi"].merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    assert [(p.titolo, p.riga, p.testo) for p in passages(tmp_path / "a.xlsx")] == [
        ("Prezzi › Listino", 4, "Voce: Telo; Prezzo: 2,50 €; Sconto: 10%; Dal: 31/01/2027"),
        ("Corsi", 2, "Giorno: Lunedì; Ora: 09:30"),
        ("Corsi", 3, "Giorno: Lunedì; Ora: 18:00"),
    ]


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [(10, '0"%"', "10%"), (2.55, "0.0#", "2,55"), (0.1 + 0.2, "General", "0,3")],
)
def test_an_excel_number_format_never_changes_the_amount(value, style, shown):
    assert come_in_excel(value, style) == shown


def test_json_keeps_the_keys_above_each_value(bare):
    content = {
        "nome": "Aurora",
        "orari": {"sabato": "9-18"},
        "corsi": [{"corso": "Yoga", "giorni": ["lun"], "posti": 0}],
    }
    assert texts(bare.write("a.json", json.dumps(content))) == [
        "nome: Aurora",
        "orari: sabato: 9-18",
        "corsi: corso: Yoga; giorni: (lun); posti: 0",
    ]


def test_a_pdf_article_crosses_a_page_whole_and_gives_its_page(tmp_path):
    file = office.pdf(
        tmp_path / "a.pdf",
        "Palestra Prova\nArt. 1 - Orari. Sempre.\nArt. 2 - Ospiti. L'ospite paga\nPagina 1 di 3",
        "Palestra Prova\n8 euro.\nArt. 3 - Bar. Aperto.\nPagina 2 di 3",
        "",
    )
    assert [(p.articolo, p.pagina, p.testo) for p in passages(file)[2:]] == [
        ("2", 1, "Art. 2 - Ospiti. L'ospite paga\n8 euro."),
        ("3", 2, "Art. 3 - Bar. Aperto."),
    ]


def test_pdf_paragraphs_and_a_table_that_crosses_a_page(tmp_path):
    prose = "Si apre presto\ne si chiude tardi.\n\nIl bar vende teli."
    rows = [(0, 740, "Voce", "Euro"), (0, 760, "Telo", "2,00"), (1, 50, "Acqua", "gratis")]
    with pymupdf.open(office.pdf(tmp_path / "a.pdf", prose, "")) as file:
        for page, y, *cells in rows:
            for x, cell in zip((50, 150), cells, strict=True):
                file[page].draw_rect((x, y, x + 100, y + 20))
                file[page].insert_text((x + 5, y + 15), cell)
        file.saveIncr()
    assert texts(tmp_path / "a.pdf") == [
        *prose.split("\n\n"),
        "Voce: Telo; Euro: 2,00",
        "Voce: Acqua; Euro: gratis",
    ]


@pytest.mark.parametrize(("label", "start"), [("Art. %1", 1), ("Articolo %1 -", 4), ("%1.", 1)])
@pytest.mark.parametrize("by_style", [False, True])
def test_word_numbers_its_articles_by_itself(tmp_path, label, start, by_style):
    document = office.numbered_word(label, start)
    if by_style:
        office.number(document.styles["Heading 1"].element)
    for title in ("Orari", "Igiene", "Bar"):
        heading = document.add_paragraph(title, "Heading 1" if by_style else None)
        if not by_style:
            office.number(heading._p)
        office.number(document.add_paragraph(f"prima regola su {title}")._p, level=1)
        document.add_paragraph("un elenco a parte", "List Bullet")
    document.save(tmp_path / "a.docx")
    found = passages(tmp_path / "a.docx")
    assert [p.articolo for p in found] == [str(start + n) for n in range(3)]
    assert "a) prima regola su Igiene" in found[1].testo


def test_word_tables_and_tracked_changes(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Art. 2 - Prezzi. La quota è di ")._p
    paragraph.append(office.word_xml("<w:del><w:r><w:delText>30</w:delText></w:r></w:del>"))
    paragraph.append(office.word_xml("<w:ins><w:r><w:t>35</w:t></w:r></w:ins>"))
    for cell, text in zip(
        document.add_table(2, 2)._cells, ["Voce", "Euro", "Telo", "2,00"], strict=True
    ):
        cell.text = text
    document.save(tmp_path / "a.docx")
    assert [(p.articolo, p.testo) for p in passages(tmp_path / "a.docx")] == [
        ("2", "Art. 2 - Prezzi. La quota è di 35"),
        ("2", "Art. 2 - Prezzi.\nVoce: Telo; Euro: 2,00"),
    ]


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_a_word_note_stays_with_its_sentence(tmp_path, kind):
    document = docx.Document()
    paragraph = document.add_paragraph("Art. 1 - Ospiti. L'ospite paga 8 euro")
    office.note(paragraph, kind, "Di domenica 10 euro.")
    paragraph.add_run(" in cassa.")
    document.save(tmp_path / "a.docx")
    assert texts(tmp_path / "a.docx") == [
        "Art. 1 - Ospiti. L'ospite paga 8 euro (Di domenica 10 euro.) in cassa."
    ]


@pytest.mark.parametrize("way", SAVED)
def test_env_notebook_and_import_in_any_encoding(home, server, way):
    home.settings.clear()
    home.write(
        ".env",
        SAVED[way](f"# l'unità\nMODEL = ollama/chat\nEMBEDDER=embed\nOLLAMA_HOST={server.url}\n"),
    )
    assert home.ask("--cerca")["schede"] and server.embedded
    notebook = SAVED[way]('{"user_preferences":\n {"favorite_topics": ["il caffè"]}}')
    home.write(".crewai/memory/personale/agent_memory.json", notebook)
    home.memory("importa", "--socio", "Anna", home.write("copia.json", notebook))
    for person in ([], ["--socio", "Anna"]):
        assert home.memory("preferenze", *person)[0]["favorite_topics"] == ["il caffè"]
