"""Tables and lists that stand side by side, and the merged rows that name their sections."""

import random

import pymupdf
import pytest
from support import office

from attrezzi.documenti.lettura import leggi_documento

CELL_WIDTH, CELL_HEIGHT = 90, 16
NAMES = ["Voce", "Soci", "Ospiti"]


def sheet(file, rows):
    office.workbook(file, Listino=rows)
    return file


def ruled_pdf(file, rows):
    """Equal neighbours in a row are drawn as one merged cell."""
    document = pymupdf.open()
    page = document.new_page(width=1000)
    for n, row in enumerate(rows):
        top = 40 + n * CELL_HEIGHT
        edges = [c for c in range(len(row)) if c == 0 or not row[c] or row[c] != row[c - 1]]
        for start, end in zip(edges, [*edges[1:], len(row)], strict=True):
            left, right = 40 + start * CELL_WIDTH, 40 + end * CELL_WIDTH
            page.draw_rect((left, top, right, top + CELL_HEIGHT), width=0.5)
            page.insert_text((left + 4, top + 11), row[start], fontsize=8)
    document.save(file)
    return file


def texts(file):
    return [passage.testo for passage in office.passages(file)]


def random_table(rng, letter):
    """Its rows, and the passages that they should give."""
    rows, expected = [NAMES], []
    for section in "ABC"[: rng.randint(1, 3)]:
        name = f"SALA {letter}{section}"
        rows += [[""] * 3] * rng.randint(0, 1) + [[name] * 3]
        for item in rng.sample(["Yoga", "Boxe", "Sauna", "Nuoto"], rng.randint(1, 4)):
            members, guests = rng.sample(range(2, 90), 2)
            rows.append([item, f"{members},50", f"{guests},50"])
            expected.append(f"{name}; Voce: {item}; Soci: {members},50; Ospiti: {guests},50")
    return rows, expected


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("save", "name"), [(sheet, "a.xlsx"), (ruled_pdf, "a.pdf")])
def test_each_row_keeps_its_own_prices_and_section(tmp_path, seed, save, name):
    rng = random.Random(seed)
    gap = [""] * rng.randint(0, 1)
    tables = [random_table(rng, letter) for letter in "XYZ"[: rng.randint(2, 3)]]
    grid = [[] for _ in range(max(len(rows) for rows, _ in tables))]
    expected = []
    for rows, passages in tables:
        expected += passages
        for n, line in enumerate(grid):
            line += (gap if line else []) + (rows[n] if n < len(rows) else [""] * 3)
    assert texts(save(tmp_path / name, grid)) == expected


def test_one_title_is_for_all_and_two_are_one_each(tmp_path):
    rows = [["Estate"], ["Adulti", "", "Ragazzi"], ["Voce", "Euro"] * 2, ["Yoga", 8, "Judo", 5]]
    found = office.passages(sheet(tmp_path / "a.xlsx", rows))
    assert [(passage.titoli, passage.testo, passage.riga) for passage in found] == [
        (["Estate", "Adulti"], "Voce: Yoga; Euro: 8", 4),
        (["Estate", "Ragazzi"], "Voce: Judo; Euro: 5", 4),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["", "Dalle", "Alle", "Dalle", "Alle"], ["Lunedì", "9:00", "12:00", "15:00", "19:00"]],
        [["Partenza", "Ora", "Arrivo", "Ora"], ["Pisa", "9:00", "Lucca", "9:30"]],
        [["5", "3", "5", "3"], ["6", "4", "7", "2"]],
        [["Lun", "Mar", "Mer", "Gio"], ["Yoga", "Boxe"] * 2, ["Judo", "Step", "Nuoto", "Danza"]],
    ],
)
def test_one_table_with_repeated_cells_keeps_its_rows_whole(tmp_path, rows):
    last = texts(sheet(tmp_path / "a.xlsx", rows))[-1]
    assert all(cell in last for cell in rows[-1])


LONG_NAME = "Corsi del mattino per chi ha compiuto sessantacinque anni o ha un certificato"


@pytest.mark.parametrize(
    ("above", "section"),
    [
        ([LONG_NAME], LONG_NAME),
        ([LONG_NAME, LONG_NAME], LONG_NAME),
        (["", "RAGAZZI fino a", "quattordici anni"], "RAGAZZI fino a quattordici anni"),
        (["Sconto per i fratelli", "RAGAZZI"], "RAGAZZI"),
        (["I prezzi comprendono l'assicurazione e l'uso delle docce, ma non il telo."], "ADULTI"),
    ],
)
def test_a_long_or_wrapped_name_opens_its_section_and_a_note_does_not(tmp_path, above, section):
    rows = [NAMES, ["ADULTI"] * 3, ["Yoga", 8, 9], *([text] * 3 for text in above), ["Boxe", 5, 6]]
    found = texts(sheet(tmp_path / "a.xlsx", rows))
    assert found[-1] == f"{section}; Voce: Boxe; Soci: 5; Ospiti: 6"
    assert all(text in " ".join(found) for text in above)


def write(file, texts_at):
    document = pymupdf.open()
    page = document.new_page(width=1100)
    writer = pymupdf.TextWriter(page.rect)  # insert_text has no euro sign
    for x, y, text in texts_at:
        writer.append((x, y), text, fontsize=9)
    writer.write_text(page)
    document.save(file)
    return file


def leaflet_line(style, x, y, item, price):
    """The ways in which a price stands at the end of its line."""
    if style == "spaced":
        return [(x, y, item), (x + 200, y, f"€ {price}")]
    if style == "sign apart":
        return [(x, y, item), (x + 185, y, "€"), (x + 215, y, price)]
    free = 200 - pymupdf.get_text_length(item, fontsize=9)
    dots = "." * int(free / pymupdf.get_text_length(".", fontsize=9))
    return [(x, y, f"{item}{dots}{price}")]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("style", ["spaced", "sign apart", "dots"])
def test_the_lists_of_a_leaflet_are_read_one_at_a_time(tmp_path, seed, style):
    rng = random.Random(seed)
    page, expected = [], []
    for n, letter in enumerate("XYZ"[: rng.randint(2, 3)]):
        x, y = 40 + 330 * n, 50
        for section in "AB":
            page.append((x, y, f"SALA {letter}{section}"))
            for item in rng.sample(["Yoga", "Boxe", "Sauna", "Nuoto libero", "Judo"], 4):
                y += 14 + 3 * n
                price = f"{rng.randint(2, 90)},50"
                page += leaflet_line(style, x, y, item, price)
                expected.append(([f"SALA {letter}{section}"], f"{item}; {price}"))
            y += 45
    read = leggi_documento(write(tmp_path / "a.pdf", page), "a.pdf")
    assert [(p.titoli, p.testo.replace("€ ", "")) for p in read.schede] == expected
    assert "--letti" in read.avvisi[0]


@pytest.mark.parametrize(
    "rows",
    [
        [(item, "45,00", "ridotto", "35,00") for item in ("Yoga", "Boxe", "Sauna")],
        [("Yoga", "8,00", "", ""), ("Boxe", "", "", "9,00")] + [("Judo", "5,00", "", "6,00")] * 3,
    ],
)
def test_an_items_second_price_stays_with_it(tmp_path, rows):
    page = []
    for n, row in enumerate(rows):
        page += [(40 + 150 * column, 50 + 14 * n, text) for column, text in enumerate(row)]
    assert texts(write(tmp_path / "a.pdf", page)) == ["; ".join(filter(None, row)) for row in rows]


def test_dots_inside_a_sentence_leave_its_words_in_order(tmp_path):
    page = [(40, 50, "Io....sottoscritta/iscritta/intestataria pago 5 euro.")]
    assert texts(write(tmp_path / "a.pdf", page)) == [page[0][2].replace("....", " ")]


@pytest.mark.parametrize("on_the_right", [3, 5])
def test_lists_whose_prices_line_up_are_split_under_headings_of_any_width(tmp_path, on_the_right):
    wide = "TRATTAMENTI PER UOMO CON PRODOTTI NATURALI"
    items = ["Taglio", "Piega", "Colore", "Shampoo", "Maschera"]
    page, expected = [], []
    for x, heading, count in [(40, "DONNA", 5), (330, wide, on_the_right)]:
        page.append((x, 50, heading))
        for n, item in enumerate(items[:count], start=1):
            price = f"da € {x // 10 + n}"
            page += [(x, 50 + 14 * n, item), (x + 180, 50 + 14 * n, price)]
            expected.append(([heading], f"{item}; {price}"))
    read = leggi_documento(write(tmp_path / "a.pdf", page), "a.pdf")
    assert [(passage.titoli, passage.testo) for passage in read.schede] == expected
