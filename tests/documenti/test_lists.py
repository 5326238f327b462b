"""An item of a list is never parted from the words that open the list."""

import random

import pytest
from support.office import passages

from attrezzi.documenti import pdf_parole
from attrezzi.documenti.frasi import aperture_di, frasi_della_scheda
from attrezzi.documenti.schede import Scheda

OPENERS = ["È vietato:", "Sono ammessi solo con il permesso della direzione", "Si può invece:"]
FILLER = "nelle sale al primo piano e negli spogliatoi durante le ore di apertura"


def openers(text):
    passage = Scheda("a.txt", None, text)
    return {sentence: aperture_di(passage, sentence) for sentence in frasi_della_scheda(passage)}


@pytest.mark.parametrize("seed", range(40))
def test_every_item_is_read_under_its_own_opener_however_the_list_is_cut(tmp_path, seed):
    rng = random.Random(seed)
    mark = rng.choice(["-", "•", "–", "➢", "{letter})", "{n})"])
    gap = rng.choice(["\n", "\n\n"])
    lines = ["Art. 1 - Ingresso", "Si entra con la tessera.", "Art. 2 - Sale"]
    if mark[0] != "{" and rng.random() < 0.5:
        lines = []
    expected = {}
    for opener in rng.sample(OPENERS, 2):
        lines.append(opener)
        for n in range(rng.randint(2, 14)):
            code = f"cosa{len(expected)}x"
            sign = mark.format(letter="abcdefghijklmn"[n], n=n + 1)
            lines.append(f"{sign} Usare {code} {FILLER[: rng.choice([10, 99])]}.")
            expected[code] = opener
    (tmp_path / "a.txt").write_text(gap.join(lines), "utf-8")
    found = passages(tmp_path / "a.txt")
    for code, opener in expected.items():
        [passage] = [passage for passage in found if code in passage.testo]
        [sentence] = [sentence for sentence in frasi_della_scheda(passage) if code in sentence]
        whole = " ".join([*aperture_di(passage, sentence), sentence])
        assert [other for other in OPENERS if other in whole] == [opener], passage


def test_an_inner_list_has_both_openers_and_the_outer_one_goes_on():
    found = openers("Non è consentito\n• In piscina:\n- correre\n- tuffarsi\n• fumare")
    assert found["tuffarsi"] == ["Non è consentito", "In piscina:"]
    assert found["fumare"] == ["Non è consentito"]


def test_an_opener_reaches_neither_the_text_nor_the_list_after_its_own():
    found = openers("È vietato:\n- correre.\nIl resto è permesso.\n- Si può nuotare.")
    assert [sentence for sentence, its in found.items() if its] == ["correre."]


def test_a_sign_that_means_something_stays_in_its_sentence():
    found = openers("Sono compresi:\n☒ Sala pesi\n☐ Bagno turco")
    assert list(found) == ["Sono compresi:", "☒ Sala pesi", "☐ Bagno turco"]


@pytest.mark.parametrize("end", [".", ";", ""])
def test_the_next_clause_is_no_item_of_the_list_above_it(end):
    found = openers(f"È vietato:\n- correre{end}\n• Si può nuotare.")
    assert found["Si può nuotare."] == []


def test_a_long_inner_list_repeats_both_openers(tmp_path):
    items = "".join(f"\n- usare cosa{n}x {FILLER}." for n in range(20))
    (tmp_path / "a.txt").write_text(f"Non è consentito\n• In piscina:{items}", "utf-8")
    last = passages(tmp_path / "a.txt")[-1]
    sentence = frasi_della_scheda(last)[-1]
    assert aperture_di(last, sentence) == ["Non è consentito In piscina:"]


def test_words_bullet_in_a_pdf_is_a_bullet():
    line = [pdf_parole.Pezzo("\uf0b7", 0, 0, 4, 9), pdf_parole.Pezzo("fumare", 20, 0, 50, 9)]
    assert pdf_parole.testo_pdf(line) == "• fumare"
