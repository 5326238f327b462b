"""A document is read as its author sees it, or a notice says what was missed."""

import datetime
import json
import shutil

import docx
import openpyxl
import pymupdf
import pytest
from support import office
from support.home import DATA, RECEPTION, reply

from attrezzi.documenti.excel_formati import come_in_excel
from attrezzi.documenti.frasi import frasi_della_scheda
from attrezzi.documenti.lettura import leggi_documento

CASES = [json.loads(line) for line in (DATA / "documents.jsonl").read_text("utf-8").splitlines()]


def texts(file):
    return [" ".join(passage.testo.split()) for passage in office.passages(file)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_the_sample_documents(case):
    file = DATA / "documents" / case["file"]
    read = leggi_documento(file, file.name)
    if "in-a-picture" in file.name:
        [notice] = read.avvisi
        assert f"{file.name}, pagina 1" in notice and "ricopiali" in notice
        return
    [(passage, text)] = [
        pair
        for pair in zip(read.schede, texts(file), strict=True)
        if all(held in pair[1] for held in case["holds"])
    ]
    assert not any(lacked in text for lacked in case.get("lacks", []))
    unread = [f"In {file.name}, pagina 2"] if "picture-page" in file.name else []
    assert [notice.split(", c'è")[0] for notice in read.avvisi] == unread
    assert passage.articolo == case.get("article", passage.articolo) != case.get("not_article", "")
    assert not any(absent in " ".join(texts(file)) for absent in case.get("nowhere", []))


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (1234.5, "[$€-410] #,##0.00;[Red]-#,##0.00", "€ 1.234,50"),
        (2.675, "0.00", "2,68"),
        (2.5, "0", "3"),
        (-5, '0.00" CHF"', "-5,00 CHF"),
        (0, '0.00;-0.00;"gratis"', "gratis"),
        (45, '_-* #,##0.00\\ "€"_-;\\-* #,##0.00\\ "€"_-', "45,00 €"),
        (184, "00000", "00184"),
        (3331234567, "General", "3331234567"),
        (datetime.datetime(2027, 1, 4, 7, 29, 59, 900000), "h:mm", "07:30"),
        (datetime.datetime(2027, 1, 4, 7), "dddd d mmmm", "lunedì 4 gennaio"),
        (datetime.datetime(2027, 1, 4, 7), "dd/mm/yyyy", "04/01/2027"),
    ],
)
def test_an_excel_value_is_written_as_its_format_shows_it(value, style, shown):
    assert come_in_excel(value, style) == shown


def test_excel_struck_cells_and_a_picture(tmp_path):
    book = office.workbook(tmp_path / "a.xlsx", A=[["Voce", "Prima", "Ora"], ["Sauna", 15, 12]])
    book["A"]["B2"].font = openpyxl.styles.Font(strike=True)
    pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 500, 300), False).save(tmp_path / "a.png")
    book["A"].add_image(openpyxl.drawing.image.Image(tmp_path / "a.png"), "E1")
    book.save(tmp_path / "a.xlsx")
    read = leggi_documento(tmp_path / "a.xlsx", "a.xlsx")
    assert texts(tmp_path / "a.xlsx") == ["Voce: Sauna; Ora: 12"] and "immagine" in read.avvisi[0]


def test_word_hidden_styles_headers_merged_cells_and_small_logos(tmp_path):
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "Telefono in reception"
    document.styles.add_style(
        "Nascosto", docx.enum.style.WD_STYLE_TYPE.CHARACTER
    ).font.hidden = True
    paragraph = document.add_paragraph("La sala di 40 m")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" è gratis", "Nascosto")
    pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 60, 60), False).save(tmp_path / "logo.png")
    document.add_picture(str(tmp_path / "logo.png"))
    table = document.add_table(3, 2)
    for cell, text in zip(
        table._cells, ["Giorno", "Corso", "Lunedì", "Yoga", "", "Boxe"], strict=True
    ):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.save(tmp_path / "a.docx")
    assert texts(tmp_path / "a.docx") == [
        "Telefono in reception La sala di 40 m²",
        "Giorno: Lunedì; Corso: Yoga",
        "Giorno: Lunedì; Corso: Boxe",
    ]
    assert leggi_documento(tmp_path / "a.docx", "a.docx").avvisi == []


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_pdf_with_broken_struck_raised_and_overprinted_words_at_any_rotation(tmp_path, turn):
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((50, 80), "Vale per ogni abbo-\nnamento.")
    page.insert_text((50, 220), "Costa 15 12 euro.")
    page.draw_line((80, 216), (94, 216))
    for x, y, text, size in [
        (50, 300, "Sauna 12", 16),
        (118, 294, "50", 8),
        (132, 300, "euro.", 16),
    ]:
        page.insert_text((x, y), text, fontsize=size)
    for x in (50, 50.4):
        page.insert_text((x, 400), "Telo 3 euro.")
    for n, (item, price) in enumerate([("Mensile", "45 euro"), ("Annuale", "400 euro")]):
        page.insert_text((50, 600 + 16 * n), item)
        page.insert_text((400, 600 + 16 * n), price)
    page.set_rotation(turn)
    document.save(tmp_path / "a.pdf")
    prose = ["Vale per ogni abbonamento.", "Costa 12 euro.", "Sauna 12,50 euro.", "Telo 3 euro."]
    assert texts(tmp_path / "a.pdf") == [*prose, "Mensile; 45 euro", "Annuale; 400 euro"]


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (
            "Martedì;\nOra;Corso\n18:00;Yoga\nMercoledì;\n19:00;Boxe",
            ["Martedì; Ora: 18:00; Corso: Yoga", "Mercoledì; Ora: 19:00; Corso: Boxe"],
        ),
        (
            "Voce;Soci;Soci;Ospiti;Ospiti\nVoce;1 mese;3 mesi;1 mese;3 mesi\nSauna;5;12;7;18",
            ["Voce: Sauna; Soci 1 mese: 5; Soci 3 mesi: 12; Ospiti 1 mese: 7; Ospiti 3 mesi: 18"],
        ),
        (
            'Voce;Euro\n"Telo;2\nTappeto 180";5',
            ['Voce: "Telo; Euro: 2', 'Voce: Tappeto 180"; Euro: 5'],
        ),
        ('Voce;Nota\nTelo;"su due\nrighe"', ["Voce: Telo; Nota: su due righe"]),
    ],
)
def test_groups_spanning_headers_and_stray_quotes(bare, table, rows):
    assert texts(bare.write("a.csv", table)) == rows


def test_what_was_not_read_is_said_on_every_run_and_with_non_trovato(bare):
    bare.write("knowledge/orari.odt", "x")
    shutil.copy(DATA / "documents/pdf-prices-in-a-picture.pdf", bare.knowledge / "prezzi.pdf")
    for _ in range(2):
        result = bare.run(RECEPTION, "Avete il mensile?")
        assert (
            "prezzi.pdf, pagina 1" in result.stderr
            and "orari.odt" in result.stderr
            and ".docx" in result.stderr
        )
        assert "non è stata letta: orari.odt, prezzi.pdf" in result.stdout


def test_a_chat_outlives_a_bad_file(bare):
    with bare.start(RECEPTION, "--chat", "--json") as chat:
        reply(chat, "lucchetto")
        bad = bare.write("knowledge/rotto.json", '{\n"sauna": ')
        error = reply(chat, "sauna")["errore"]
        assert "rotto.json" in error and "riga 2" in error
        bad.write_text('{"sauna": "12 euro"}')
        assert reply(chat, "sauna")["fonti"][0]["file"] == "rotto.json"


def test_letti_reports_each_file_without_a_model(home, closed_url):
    home.rules.write_text("Art. 1 - Uno.\nArt. 2 - Due.\nArt. 5 - Cinque.\nArt. 7 - Sette.")
    home.write("knowledge/listino.csv", "Voce;Euro\nTelo;2\nSauna;5")
    prices, rules = home.lines(RECEPTION, "--letti", env={"OLLAMA_HOST": closed_url})
    assert prices["tabelle"] == [
        {"titolo": "", "colonne": ["Voce", "Euro"], "righe": 2, "esempio": "Voce: Telo; Euro: 2"}
    ]
    assert (rules["schede"], rules["articoli"], rules["articoli_mancanti"]) == (
        4,
        ["1", "2", "5", "7"],
        ["3-4", "6"],
    )
    home.write("knowledge/a.pdf", "no")
    screen = home.run(RECEPTION, "--letti", code=1).stdout
    assert (
        "non è davvero un file .pdf" in screen
        and "mancano: 3-4, 6" in screen
        and "colonne Voce, Euro" in screen
    )


def test_long_indexing_shows_progress_in_a_log(home):
    home.rules.write_text("\n".join(f"Art. {n} - Regola {n}abcd." for n in range(1, 251)))
    assert "Calcolo gli embedding: 112 di 250." in home.run(RECEPTION, "--cerca").stderr


def test_a_bold_opening_splits_no_sentence_and_a_list_under_a_table_is_no_row(tmp_path):
    document = pymupdf.open()
    page = document.new_page()
    rule = (
        "La palestra resta chiusa il 25 e 26 dicembre, a Pasqua e dal 10 al 20 agosto per i lavori."
    )
    page.insert_htmlbox(
        (50, 60, 290, 200),
        f"<p style='font-size:10px'><b>Art. 2 - Chiusure e festivi.</b> {rule}</p>",
    )
    for n, row in enumerate(
        [("Voce", "Euro"), ("Telo", "2,00"), ("-", "Ciabatte"), ("-", "Cuffia")]
    ):
        page.insert_text((50, 300 + 16 * n), row[0])
        page.insert_text((120, 300 + 16 * n), row[1])
    document.save(tmp_path / "a.pdf")
    prose, row = office.passages(tmp_path / "a.pdf")
    assert " ".join(frasi_della_scheda(prose)[0].split()) == rule
    assert prose.testo.endswith("- Cuffia") and row.testo.endswith("Voce: Telo; Euro: 2,00")


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize("ground", ["fill", "picture"])
def test_white_text_is_read_only_where_it_can_be_seen(tmp_path, ground, turn):
    document = pymupdf.open()
    page = document.new_page()
    band = pymupdf.Rect(40, 85, 300, 110)
    if ground == "fill":
        page.draw_rect(band, color=None, fill=(0.5, 0, 0))
    else:
        picture = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 20, 2), False)
        picture.clear_with(200)
        page.insert_image(band, pixmap=picture, keep_proportion=False)
    page.insert_text((50, 100), "Sauna 12 euro.", color=(1, 1, 1))
    page.insert_text((50, 200), "Yoga 0,00 euro.", color=(1, 1, 1))
    page.insert_text((50, 300), "Telo 3 euro.")
    page.set_cropbox(pymupdf.Rect(30, 60, 500, 700))
    page.set_rotation(turn)
    document.save(tmp_path / "a.pdf")
    assert texts(tmp_path / "a.pdf") == ["Sauna 12 euro.", "Telo 3 euro."]
