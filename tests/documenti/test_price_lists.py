"""A PDF price list in sections: each row knows the headings above it."""

import random

import pymupdf
import pytest
from support import office

from attrezzi.documenti.lettura import leggi_documento
from attrezzi.reception.scelta import nel_prompt

ITEMS = ["Sauna", "Piscina", "Yoga", "Pilates", "Scherma", "Nuoto libero"]
HEIGHT = 9
LAST_LINE = 800


def price_list(file, lines, pitch=14):
    """A line is a text, a tuple of cells, or None for a gap. A full page runs on to the next."""
    document = pymupdf.open()
    y = LAST_LINE
    for line in lines:
        y += pitch
        if y > LAST_LINE:
            page = document.new_page()
            y = 50
        cells = [line] if isinstance(line, str) else line or []
        for x, cell in zip((50, 300, 420), cells, strict=False):
            page.insert_text((x, y), cell, fontsize=HEIGHT)
    document.save(file)
    return file


def read(file):
    return [(passage.titoli, passage.testo) for passage in office.passages(file)]


def test_every_row_gets_its_own_headings_at_any_spacing_and_section_length(tmp_path):
    rng = random.Random(5)
    for _ in range(10):
        lines, expected = [], []
        for heading in (["ADULTI", "Mattina"], ["Ragazzi under 14"], ["SOCI", "Sera"]):
            lines += heading
            for item in rng.sample(ITEMS, rng.randint(1, 4)):
                row = item, f"{rng.randint(20, 90)} min", f"{rng.randint(5, 200)} euro"
                lines.append(row)
                expected.append((heading, "; ".join(row)))
        file = price_list(tmp_path / "a.pdf", lines, pitch=rng.randint(13, 45))
        # A heading with a figure also stays in the text.
        assert read(file) == [([], "Ragazzi under 14"), *expected]
        assert leggi_documento(file, file.name).avvisi == []


def test_rows_far_apart_but_evenly_spaced_keep_their_column_names(tmp_path):
    lines = [("Corso", "Soci", "Ospiti"), ("Yoga", "8", "12"), ("Sauna", "6", "9")]
    assert [text for _, text in read(price_list(tmp_path / "a.pdf", lines, pitch=60))] == [
        "Corso: Yoga; Soci: 8; Ospiti: 12",
        "Corso: Sauna; Soci: 6; Ospiti: 9",
    ]


@pytest.mark.parametrize(
    "above",
    ["Il telo non si noleggia.", "e il telo si paga a parte", "Telo 2 euro", "Telo 2,50"],
)
def test_a_sentence_or_another_price_is_no_heading(tmp_path, above):
    lines = [above, ("Yoga", "8 euro"), ("Sauna", "6 euro")]
    assert read(price_list(tmp_path / "a.pdf", lines)) == [
        ([], above),
        ([], "Yoga; 8 euro"),
        ([], "Sauna; 6 euro"),
    ]


def test_an_items_description_is_no_heading_for_the_next_items(tmp_path):
    lines = [("Scherma", "9 euro"), "Con la maschera in prestito", None]
    lines += [("Yoga", "8 euro"), ("Sauna", "6 euro")]
    assert [headings for headings, _ in read(price_list(tmp_path / "a.pdf", lines))] == [[]] * 3


def test_a_heading_holds_across_a_page_and_no_row_is_repeated(tmp_path):
    rows = [(f"Corso {n}", f"{n} euro") for n in range(1, 61)]
    lines = ["Adulti", *rows]
    assert read(price_list(tmp_path / "a.pdf", lines)) == [
        (["Adulti"], "; ".join(row)) for row in rows
    ]


def test_a_heading_does_not_cross_a_gap_where_a_picture_may_name_another_list(tmp_path):
    rows = [("Yoga", "8 euro"), ("Sauna", "6 euro")]
    found = read(price_list(tmp_path / "a.pdf", ["Adulti", *rows, *[None] * 4, *rows]))
    assert [headings for headings, _ in found] == [["Adulti"], ["Adulti"], [], []]


def test_a_heading_at_the_top_of_a_page_starts_a_new_list(tmp_path):
    rows = [(f"Corso {n}", f"{n} euro") for n in range(1, 54)]
    lines = ["Adulti", *rows, "Ragazzi", ("Yoga", "8 euro"), ("Sauna", "6 euro")]
    last = office.passages(price_list(tmp_path / "a.pdf", lines))[len(rows) :]
    assert [(row.pagina, row.titoli, row.testo) for row in last] == [
        (2, ["Ragazzi"], "Yoga; 8 euro"),
        (2, ["Ragazzi"], "Sauna; 6 euro"),
    ]


def test_the_model_reads_both_headings(tmp_path):
    lines = ["RAGAZZI", "Corsi", ("Yoga", "8 euro"), ("Sauna", "6 euro")]
    first = office.passages(price_list(tmp_path / "a.pdf", lines))[0]
    assert nel_prompt("", first) == "- (RAGAZZI › Corsi) Yoga; 8 euro\n"


def menu(file, items, size, gap):
    """An item is lines of (text, price, scale of its type). Items stand `gap` points apart."""
    document = pymupdf.open()
    page = document.new_page(height=2000)
    y = 30
    for item in items:
        for text, price, scale in item:
            y += 1.2 * size * scale
            page.insert_text((50, y), text, fontsize=size * scale)
            page.insert_text((450, y), price, fontsize=size * scale)
        y += gap
    document.save(file)
    return file


def random_item(rng, n, kinds=("plain", "plain", "wrapped", "described")):
    """Every line holds the item's own code, such as «voceb»."""
    code = f"voce{chr(ord('a') + n)}"
    lines = [(f"Piatto {code}", f"{rng.randint(2, 30)},50 euro", 1)]
    kind = rng.choice(kinds)
    if kind == "wrapped":
        lines.insert(0, (f"Assaggio {code} di", "", 1))
    if kind == "described":
        lines += [(f"Contorno {code}", "", rng.choice([0.5, 0.7]))] * rng.randint(1, 2)
    return code, lines


@pytest.mark.parametrize("seed", range(15))
def test_a_wrapped_name_or_a_small_description_stays_with_its_own_price(tmp_path, seed):
    rng = random.Random(seed)
    items = dict(random_item(rng, n) for n in range(12))
    size = rng.randint(10, 24)
    file = menu(tmp_path / "a.pdf", items.values(), size, gap=size * rng.uniform(0.6, 1.2))
    passages = [passage.con_i_titoli for passage in office.passages(file)]
    for code, lines in items.items():
        (own,) = [passage for passage in passages if code in passage]
        assert all(text in own and price in own for text, price, _ in lines)


def test_the_text_above_a_table_does_not_run_into_the_text_below(tmp_path):
    lines = ["Telo 2 euro", ("Yoga", "8 euro"), ("Sauna", "6 euro"), "Cuffia 3 euro"]
    assert read(price_list(tmp_path / "a.pdf", lines))[:2] == [
        ([], "Telo 2 euro"),
        ([], "Cuffia 3 euro"),
    ]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("stands_out", ["larger", "capitals"])
def test_a_heading_that_stands_out_holds_for_each_item_until_the_next(tmp_path, seed, stands_out):
    rng = random.Random(seed)
    items, expected = [], {}
    for name in ("Pranzo", "Cena", "Asporto"):
        heading = name if stands_out == "larger" else name.upper()
        items.append([(heading, "", rng.uniform(1.2, 1.8) if stands_out == "larger" else 1)])
        for _ in range(rng.randint(2, 5)):
            code, lines = random_item(rng, len(expected), ["plain", "described"])
            items.append(lines)
            expected[code] = [heading]
    items.append([("Nei festivi si paga il coperto.", "", 1)])
    expected["coperto"] = []
    size = rng.randint(10, 20)
    passages = office.passages(menu(tmp_path / "a.pdf", items, size, gap=size))
    for code, headings in expected.items():
        assert [passage.titoli for passage in passages if code in passage.testo] == [headings]


def test_a_name_in_capitals_is_no_heading_where_the_items_are_in_capitals(tmp_path):
    items = [[("PASTA FRESCA CON", "", 1), ("RAGÙ BIANCO", "9,50 euro", 1)]]
    for name in ("RISO AL SALTO", "ZUPPA DI CECI"):
        items.append([(name, "8,50 euro", 1), ("Piatto unico", "", 0.7)])
    assert [headings for headings, _ in read(menu(tmp_path / "a.pdf", items, 12, 12))] == [[]] * 3


def test_a_heading_stops_at_a_line_that_may_be_another_heading(tmp_path):
    described = [[(name, "9 euro", 1), ("Con istruttore", "", 0.7)] for name in ITEMS[:2]]
    items = [[("ADULTI", "", 1)], *described, [("Ragazzi", "", 1)], *described]
    found = read(menu(tmp_path / "a.pdf", items, 12, 12))
    assert [headings for headings, _ in found] == [["ADULTI"], ["ADULTI"], [], []]


@pytest.mark.parametrize("size", [9, 10, 11])
def test_a_dish_keeps_a_description_of_any_length_and_size_and_its_heading(tmp_path, size):
    rng = random.Random(size)
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((50, 50), "PRIMI", fontsize=16)
    y, expected = 60, []
    for n, dish in enumerate(["Risotto", "Lasagne", "Gnocchi", "Polenta", "Zuppa"]):
        y += 36
        page.insert_text((50, y), dish, fontsize=10)
        page.insert_text((450, y), f"{10 + n} euro", fontsize=10)
        y += 7
        lines = ["Con le verdure del nostro orto, il burro", "di malga e la salvia", "fresca"]
        lines = lines[: rng.randint(1, 3)]
        for line in lines:
            y += 13
            page.insert_text((50, y), line, fontsize=size)
        expected.append((["PRIMI"], "\n".join([f"{dish} {10 + n} euro", *lines])))
    document.save(tmp_path / "a.pdf")
    assert read(tmp_path / "a.pdf") == expected
