"""What a reply states is read without its question, and so is each clause in new words."""

import json
import random
import re

import pytest
from support.home import DATA
from support.server import cite, prompt_of, reads

import reception_palestra as reception

QUESTION = "Quanto paga un ospite?"
PRICE = "paga 8 euro"
DOCUMENT = "- Art. 3 - Ospiti. Per ogni ingresso l'ospite paga 8 euro in reception."
GIFT = "asciugamano e bibita inclusi"


def ask(question=QUESTION):
    return reception.crea_crew().kickoff(inputs={"domanda": question}).json_dict


def statements(server):
    return re.findall(r"\nStatement: (.*)\n", "\n".join(map(prompt_of, server.readings)))


def test_an_added_clause_stops_a_reply_that_reads_well_as_a_whole(here, server):
    reply = f"L'ospite paga 8 euro, {GIFT}."
    server.replies = [cite(PRICE, reply)]
    server.reader = reads(alone=lambda prompt: f"Statement: {GIFT}" not in prompt)
    answer = ask()
    assert answer["esito"] == "estratto" and PRICE in answer["risposta"]
    assert "bibita" not in answer["risposta"] and statements(server)[:2] == [reply, GIFT]


def test_new_words_alone_stop_nothing(here, server):
    reply = "L'ospite paga 8 euro, da versare al bancone."
    server.replies = [cite(PRICE, reply)]
    assert ask()["risposta"].startswith(reply)
    assert statements(server) == [reply, "da versare al bancone"]


@pytest.mark.parametrize(("alone", "outcome"), [(0.1, "estratto"), (0.2, "risposta")])
def test_a_yes_that_passes_beside_its_question_must_hold_without_it(here, server, alone, outcome):
    server.replies = [cite(PRICE, "Sì, l'ospite paga 8 euro.")]
    server.reader = reads(alone=alone)
    assert ask("Un ospite paga qualcosa?")["esito"] == outcome
    read = [prompt_of(body) for body in server.readings if "Statement:" in prompt_of(body)]
    assert statements(server)[0] == "l'ospite paga 8 euro." and "qualcosa" not in read[0]


def test_the_reader_gets_figures_and_the_member_the_words_as_written(here, server):
    server.replies = [cite(PRICE, "L'ospite paga otto euro.")]
    assert ask()["risposta"].startswith("L'ospite paga otto euro.")
    assert statements(server) == ["l'ospite paga 8 euro."]
    assert "Answer: l'ospite paga 8 euro." in prompt_of(server.readings[0])


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Sì.", []),
        ("Purtroppo no!", []),
        ("Costa 8 euro.", ["Costa 8 euro."]),
        ("Purtroppo no: l'ospite paga.", ["l'ospite paga."]),
        ("Serve una tessera magnetica.", ["Serve una tessera magnetica."]),
        ("8 euro, subito.", ["8 euro, subito."]),
        ("8 euro, per sua sorella Anna.", ["8 euro, per sua sorella Anna."]),
        ("8 euro. Doccia {gratis}", ["8 euro. Doccia {gratis}", "Doccia {gratis}"]),
    ],
)
def test_what_is_read(reply, expected):
    assert reception.affermazioni_di(reply, DOCUMENT, "Quanto paga mia sorella Anna?") == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Chiudiamo alle sette di sera.", "chiudiamo alle 19:00."),
        ("Un ospite paga 8 euro.", "Un ospite paga 8 euro."),
        ("Se sei socio, entri alle 7:00.", "Se sei socio, entri alle 7:00."),
    ],
)
def test_only_a_reply_with_a_number_in_words_is_rewritten(reply, expected):
    assert reception.con_i_numeri_in_cifre(reply) == expected


def test_a_statement_is_always_a_piece_of_the_reply_and_no_content_goes_unread():
    lines = (DATA / "palestra.repliche.jsonl").read_text("utf-8").splitlines()
    words = " ".join(json.loads(line)["risposta"] for line in lines).split()
    chance = random.Random(16)
    for _ in range(500):
        reply = " ".join(chance.choices(words, k=chance.randint(1, 25)))
        found = reception.affermazioni_di(reply, DOCUMENT, QUESTION)
        assert all(statement in reply for statement in found)
        assert reception.piene(reply) <= reception.piene(" ".join(found[:1])), reply
