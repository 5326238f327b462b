"""The basics, with and without a model."""

import os
import shutil
from datetime import date, timedelta

import pytest
from support.home import DATA, RECEPTION, ROOT
from support.server import cite
from support.terminal import on_terminal

import reception_palestra as reception
from attrezzi.base.giorni import GIORNI, giorni_in


@pytest.fixture(params=["nessuno", "ollama/chat"])
def ask(request, here):
    os.environ["MODEL"] = request.param

    def ask(question):
        desk = reception.Banco()
        if desk.modello.acceso:
            return reception.crea_crew(desk).kickoff(inputs={"domanda": question}).json_dict
        desk.indicizza()
        return (desk.al_volo(question) or desk.prepara(question)).in_json()

    return ask


@pytest.mark.parametrize(
    ("word", "days"), [("oggi", 0), ("stasera", 0), ("domani", 1), ("dopodomani", 2)]
)
def test_a_relative_day_finds_its_row_and_the_model_is_told_the_date(here, server, ask, word, days):
    here.write(
        "knowledge/nuoto.csv",
        "Giorno;Ora\n" + "\n".join(f"{day};1{n}:00" for n, day in enumerate(GIORNI)),
    )
    day = date.today() + timedelta(days)
    assert GIORNI[day.weekday()] in ask(f"A che ora c'è nuoto {word}?")["schede"][0]["testo"]
    assert all(f"{GIORNI[day.weekday()]} {day.day} " in prompt for prompt in server.prompts)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("dal lunedì al mercoledì", [0, 1, 2]),
        ("Lun-Mer", [0, 1, 2]),
        ("da sabato a lunedi", [5, 6, 0]),
        ("MARTEDI' e giovedì", [1, 3]),
        ("nel weekend", [5, 6]),
        ("marzo, domani, la luna, un giovane", []),
    ],
)
def test_the_days_that_a_text_covers(text, days):
    assert giorni_in(text) == {GIORNI[n] for n in days}


@pytest.mark.parametrize(
    ("question", "article"), [("serve il certifcato?", "4"), ("il luchetto?", "5")]
)
def test_a_typo_still_matches(ask, question, article):
    assert ask(question)["schede"][0]["articolo"] == article


@pytest.mark.parametrize(
    "message", ["Ciao!", "buona sera a tutti", "grazie mille", "aiuto", "arrivederci e grazie"]
)
def test_a_greeting_gets_a_short_reply_and_no_call(ask, server, message):
    answer = ask(message)
    assert (answer["esito"], answer["fonti"], answer["schede"]) == ("risposta", [], []) and answer[
        "risposta"
    ]
    assert server.chats == server.embedded == []


@pytest.mark.parametrize(
    "message",
    [
        "ciao, serve il lucchetto?",
        "La sera?",
        "grazie, e la domenica?",
        "Domani?",
        "ok, e nelle feste?",
    ],
)
def test_a_question_with_a_greeting_is_a_question(message):
    assert reception.convenevole(message) == ""


def test_a_list_question_shows_every_item(here, ask):
    shutil.copy(DATA / "palestra/corsi.md", here.knowledge)
    shown = ask("Quali corsi fate?")["risposta"]
    assert all(
        name in shown
        for name in "Yoga Pilates posturale Spinning Zumba Functional Prepugilistica".split()
    )
    saturday = ask("Che corsi ci sono il sabato?")["risposta"]
    assert "Yoga" in saturday and "Spinning" in saturday and "Zumba" not in saturday
    assert len(ask("Quali corsi vanno bene per la lombalgia?")["fonti"]) == 1


@pytest.mark.parametrize(
    "other",
    [
        "Voce;Prezzo (€)\nAbbonamento mensile;50,00\nAbbonamento annuale;400,00",
        "Il mensile costa 50 euro.",
    ],
)
def test_two_prices_for_one_item_are_both_shown_with_their_files(here, server, ask, other):
    name = here.write(f"knowledge/listino.{'csv' if ';' in other else 'txt'}", other).name
    server.replies = [cite("50", "Costa 50 euro.")]
    answer = ask("Quanto costa il mensile?")
    assert answer["esito"] == "estratto" and {source["file"] for source in answer["fonti"]} == {
        name,
        "regolamento.txt",
    }
    assert all(text in answer["risposta"] for text in (name, "regolamento.txt", "45", "50"))
    server.replies = []
    assert "prezzi diversi" not in ask("Quanto costa l'annuale?")["risposta"]


@pytest.mark.parametrize("folder", [ROOT / "knowledge", DATA / "palestra"])
def test_documents_that_agree_show_no_conflict(here, folder):
    cards = reception.Banco(folder).documenti()
    assert [card.testo for card in cards if reception.in_contrasto(card, cards, card.testo)] == []


def test_arrow_keys_recall_the_last_question(bare):
    code, screen = on_terminal(bare, RECEPTION, "--chat", typed="lucchetto\n\x1b[A\nesci\n")
    assert code == 0 and screen.count("Domanda: lucchetto") == 2
