"""Documents as people write them."""

import random
import re

import pytest
from support.home import DATA
from support.office import passages

from reception_palestra import LUNGHEZZA_SCHEDA, frasi_della_scheda


@pytest.fixture
def cut(tmp_path):
    def cut(text):
        (tmp_path / "a.md").write_text(text, "utf-8")
        return passages(tmp_path / "a.md")

    return cut


def numbers(found):
    return [passage.articolo for passage in found]


@pytest.mark.parametrize("file", sorted((DATA / "headings").iterdir()), ids=lambda file: file.name)
def test_the_towel_rule_is_found_alone_under_its_number(bare, file):
    bare.write(f"knowledge/{file.name}", file.read_bytes())
    [source] = bare.ask("Serve l'asciugamano?")["fonti"]
    assert source["articolo"] == file.stem.split("__")[1] and "è obbligatorio" in source["testo"]
    assert "parcheggio" not in source["testo"] and "7:00" not in source["testo"]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "heading",
    [
        "Art. {n} - Tema. ",
        "ARTICOLO {n}\n",
        "Art {n}) ",
        "Articolo n. {n}: tema\n",
        "**Art. {n} – Tema**\n",
        "### Art. {n}.\n\n",
        "  Art.{n}° (Tema)\n",
        "Articolo {roman} - Tema\n",
        "Articolo {word}\n",
        "{n}. ",
        "{n}) ",
        "{n} • ",
        "{n} - Tema\n",
        "## {n}. Tema\n",
        "Regola {n}: ",
        "**{n}. Tema**\n",
        "- Art. {n}: ",
        "§ {n} ",
        "Art. {n}\nTema\n------\n",
    ],
)
def test_every_kind_of_heading(cut, heading, gap):
    names = zip(["I", "II", "III"], ["primo", "secondo", "terzo"], strict=True)
    parts = [
        heading.format(n=n, roman=r, word=w) + f"Questa è la norma {w}a"
        for n, (r, w) in enumerate(names, start=1)
    ]
    found = cut(gap.join(parts))
    assert numbers(found) == ["1", "2", "3"] and "secondoa" in found[1].testo


@pytest.mark.parametrize(
    "inside",
    [
        "Per le pause vedi art. 4.",
        "Per le pause vedi\nArt. 3 - Pause.",
        "Come stabilito dall'\nart. 3. Il resto non cambia.",
        "Vale quanto dice il nostro\nart. 3 sulle pause.",
        "Lo impone la legge.\nArt. 2043 del codice civile.",
        "Lo impone la legge.\nArt. 13 GDPR e norme collegate.",
        "Ci sono sanzioni (Art. 3). Altro testo. Art. 3 Pause vale sempre.",
        "Servono:\n1. scarpe;\n2. telo;\n3. borraccia.",
        "Art. 2.1 Un comma.\nArt. 2.2 Un altro.",
        "Articoli sportivi: li vende il bar.",
    ],
)
def test_a_reference_or_a_list_starts_no_article(cut, inside):
    found = cut(
        f"Art. 1 - Orari. Sempre.\n\nArt. 2 - Igiene. Testo.\n{inside}\n\nArt. 3 - Pause. Mai."
    )
    assert numbers(found) == ["1", "2", "3"] and inside in found[1].testo


@pytest.mark.parametrize(
    "inner", ["1. a\n2. b", "1. a\n2. b\n3. c", "  1. a\n  2. b\n  3. c", "1) a\n2) b\n3) c\n4) d"]
)
def test_a_list_inside_a_numbered_point(cut, inner):
    found = cut(f"1. Orari lunghi.\n2. Servono:\n{inner}\n3. Pause brevi.")
    assert numbers(found) == ["1", "2", "3"] and inner in found[1].testo


def test_text_without_numbering_is_cut_by_paragraph(cut):
    found = cut(
        "# Norme\n\nLa sala apre presto.\nChiude tardi.\n\nIGIENE\n\nPorta:\n\n1. telo\n2."
        " scarpe\n\nBici sul retro."
    )
    assert numbers(found) == [None] * 3
    assert (
        "tardi" in found[0].testo
        and re.search(r"(?s)IGIENE.*scarpe", found[1].testo)
        and "retro" in found[2].testo
    )


def test_a_list_inside_one_section_is_not_the_documents_numbering(cut):
    found = cut(
        "## Iscrizione\n1. Porta un documento valido.\n2. Paga la quota in reception.\n\n## Bar\nÈ"
        " aperto."
    )
    assert [(p.articolo, p.titolo) for p in found] == [(None, "Iscrizione"), (None, "Bar")]


def test_sections_know_their_headings():
    found = passages(DATA / "palestra" / "corsi.md")
    [yoga] = [p for p in found if "Yoga" in p.testo]
    assert (
        yoga.fonte == "corsi.md, Corpo e mente, Yoga"
        and "Sabato 9:30" in yoga.testo
        and "tappetini" in yoga.testo
    )
    assert "Spinning\nGiorno: Giovedì; Ora: 7:00-7:50; Istruttore: Tancredi" in [
        p.testo for p in found
    ]


def test_a_table_of_contents_is_not_the_articles(cut):
    found = cut(
        "Art. 1 - Orari ....... 2\nArt. 2 - Bar ....... 3\n\nArt. 1 - Orari\nSempre.\n\nArt. 2 -"
        " Bar\nMai."
    )
    assert [p.testo for p in found if p.articolo] == [
        "Art. 1 - Orari\nSempre.",
        "Art. 2 - Bar\nMai.",
    ]


def test_a_long_article_is_split_at_sentences_and_keeps_its_heading(cut):
    sentences = [
        f"La frase {n} parla di attrezzi, come dice l'art. 9 e il sig. rossi." for n in range(60)
    ]
    found = cut("Art. 7-bis - Attrezzi. " + " ".join(sentences))
    assert len(found) > 3 and all(
        p.articolo == "7-bis" and p.testo.startswith("Art. 7-bis - Attrezzi.") for p in found
    )
    assert all(sum(sentence in p.testo for p in found) == 1 for sentence in sentences)


CLAUSES = [f"La norma {'abcdefghijkl'[n]}x {'vale per i soci ' * 5}del circolo." for n in range(12)]


@pytest.mark.parametrize("heading", ["", "Art. 2 - Gioco\n"])
@pytest.mark.parametrize("number", ["Art. 2.{n} ", "Art. 2 .{n}\n", "ART. 2.{n} - ", "2.{n}. "])
def test_a_long_article_is_split_at_its_numbered_clauses(cut, heading, number):
    clauses = [number.format(n=n) + clause for n, clause in enumerate(CLAUSES, start=1)]
    if not number.lower().startswith("art"):
        heading = "Art. 2 - Gioco\n"
    found = cut("Art. 1 - Orari. Sempre.\n" + heading + "\n".join(clauses))[1:]
    assert numbers(found) == ["2"] * len(CLAUSES)
    assert all(passage.testo.startswith(heading) for passage in found)
    assert [frasi_della_scheda(passage) for passage in found] == [[clause] for clause in CLAUSES]


@pytest.mark.parametrize("initials", ["O.L.", "A.S.D.", "C.D.", "U.I.S.P."])
def test_a_sentence_is_not_cut_inside_initials(cut, initials):
    rules = [f"Ogni anno l'{initials} si obbliga a pagare la quota.", "Il resto è gratuito."]
    [passage] = cut("Art. 2 - Quote\n" + " ".join(rules))
    assert frasi_della_scheda(passage) == rules


def test_clauses_that_complete_an_opening_sentence_stay_with_it(cut):
    clauses = [f"2.{n}. {clause}" for n, clause in enumerate(CLAUSES, start=1)]
    first, *_ = cut("Art. 2 - Gioco\nÈ vietato:\n" + "\n".join(clauses))
    assert all(words in first.testo for words in ["È vietato:", *CLAUSES[:4]])


def test_a_price_at_the_start_of_a_line_is_not_a_clause(cut):
    found = cut("Art. 2 - Bar\nIl caffè costa\n2.50 euro al banco.\n" + "\n".join(CLAUSES))
    assert "costa\n2.50 euro" in found[0].testo


@pytest.mark.parametrize("sign", [".", ")", " •", "•", " ·"])
def test_a_list_number_is_in_no_quote(cut, sign):
    items = ["La sala apre presto.", "Il bar chiude tardi.", "Il telo costa 2 euro."]
    lines = [f"{n}{sign} {item}" for n, item in enumerate(items, start=1)]
    [passage] = cut("Art. 1 - Norme\n" + "\n".join(lines))
    assert frasi_della_scheda(passage) == items


def test_no_word_is_ever_lost_and_no_passage_is_huge(cut):
    rng = random.Random(2)
    starts = [
        "",
        "",
        "",
        "\n",
        "# ",
        "## ",
        "### ",
        "Art. {} ",
        "art. {} - ",
        "{}. ",
        "- ",
        "TITOLO {} ",
        "| ",
        "## Art. {} ",
    ]
    for _ in range(300):
        words = (f"w{n}x" for n in range(10**6))
        lines = [
            rng.choice(starts).format(rng.randint(1, 4))
            + "".join(
                next(words) + rng.choice([" ", " ", ". ", ": "])
                for _ in range(rng.choice([0, 1, 3, 12, 200]))
            )
            for _ in range(rng.randint(1, 12))
        ]
        found = cut("\n".join(lines))
        kept = " ".join(f"{p.titolo} {p.testo}" for p in found)
        assert set(re.findall(r"w\d+x", kept)) == set(re.findall(r"w\d+x", "\n".join(lines))), lines
        assert all(0 < len(p.testo) <= LUNGHEZZA_SCHEDA + 150 and len(p.fonte) < 300 for p in found)


def test_two_files_may_each_have_an_article_3(bare):
    for name in ("piscina", "sala"):
        bare.write(
            f"knowledge/{name}.txt",
            f"Art. 3 - Regole della {name}.\n\nArt. 30 - Altro sull'articolo 3.",
        )
    found = bare.ask("Cosa dice l'articolo 3 della sala?")["schede"]
    assert [(p["file"], p["articolo"]) for p in found[:2]] == [
        ("sala.txt", "3"),
        ("piscina.txt", "3"),
    ]
