"""What people ask first, with no model: lemmas, synonyms and typos."""

import pytest
from support.home import RECEPTION, ROOT, reply

from attrezzi.base.punteggi import IndiceParole
from attrezzi.reception.lessico import Lessico

FIRST_QUESTIONS = {
    "a che ora aprite?": ["Apriamo alle 7:00"],
    "come mi iscrivo?": ["Per iscriverti"],
    "siete aperti domenica?": ["di domenica si resta chiusi"],
    "quali abbonamenti avete?": ["mensile", "trimestrale", "annuale"],
    "posso pagare col bancomat?": ["con il bancomat"],
}


@pytest.mark.parametrize(
    "options", [[], ["--cartella", ROOT / "knowledge"]], ids=["lone copy", "checkout"]
)
def test_the_sample_answers_what_people_ask_first(bare, options):
    for question, wanted in FIRST_QUESTIONS.items():
        answer = bare.ask(*options, question)
        assert wanted[0] in answer["fonti"][0]["testo"] and all(
            text in answer["risposta"] for text in wanted
        )


def test_a_rare_word_gets_its_passage_shown_beside_a_better_match(bare):
    answer = bare.ask("Devo portare un lucchetto?")
    assert [source["articolo"] for source in answer["fonti"]] == ["3", "5"]


def test_a_word_is_no_rarer_than_its_synonyms():
    rows = [f"{plan}. Prezzo: 50" for plan in ("Semestrale", "Mensile", "Annuale", "Carnet")]
    texts = [*rows, "La pratica costa 15.", "Il semestrale si può sospendere per le ferie."]
    scores = Lessico(IndiceParole(texts), [("prezzo", "costare")]).cerca("costa il semestrale")
    assert scores[0] > scores[5] > scores[4]


@pytest.mark.parametrize("price", ["€ 7,00", "7€", "7 euro"])
def test_a_price_list_answers_before_a_note_that_talks_about_prices(bare, price):
    rows = [f"{item};{price}" for item in ("Sauna", "Yoga", "Boxe", "Judo", "Telo", "Cuffia")]
    bare.write("knowledge/note.txt", "Il prezzo può cambiare, e il costo della tessera è a parte.")
    bare.write("knowledge/voci.csv", "\n".join(rows))
    assert bare.ask("Quanto costa la boxe?")["fonti"][0]["testo"].startswith("Boxe")


def test_an_owners_synonym_counts_from_the_next_question(bare):
    with bare.start(RECEPTION, "--chat", "--json") as chat:
        assert reply(chat, "gli stipetti?")["esito"] == "non_trovato"
        bare.write("sinonimi.txt", "# i miei\r\nArmadietto; stipetto\r\n".encode("utf-16"))
        assert reply(chat, "gli stipetti?")["fonti"][0]["articolo"] == "5"


@pytest.mark.parametrize("line", ["armadietto", "armadietto, sala pesi"])
def test_a_line_that_is_not_a_group_of_words_is_named(bare, line):
    bare.write("sinonimi.txt", f"tessera, badge\n{line}\n")
    assert "riga 2" in bare.fails(RECEPTION)


@pytest.mark.parametrize(
    ("typed", "read"), [("certifcato", "certificato"), ("corsa", "corsa"), ("posta", "posta")]
)
def test_a_typo_is_mended_and_a_real_word_is_left_alone(typed, read):
    words = Lessico(
        IndiceParole(["Il certificato medico. La corda costa poco. Apri la porta."]), ()
    )
    assert words.senza_refusi(typed) == read
