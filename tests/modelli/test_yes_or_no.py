"""A yes-or-no question, on servers that give probabilities and on those that do not."""

import pytest
from support.server import reads

import reception_palestra as reception

REQUEST = "Is it so? Reply Yes or No."


def said(text):
    return 200, {
        "choices": [
            {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        ]
    }


def test_a_local_server_gives_a_probability_in_one_token(here, server):
    server.reader = reads(confirms=0.3)
    assert reception.chiedi_si_o_no(reception.Modello(), REQUEST).si == pytest.approx(0.3)
    assert [reading["max_tokens"] for reading in server.readings] == [1]


def test_what_goes_to_unknown_goes_to_neither_yes_nor_no(here, server):
    server.reader = reads(confirms={"Yes": 0.1, "No": 0.3, "Unknown": 0.4, "The": 0.2})
    assert reception.chiedi_si_o_no(reception.Modello(), REQUEST) == pytest.approx((0.125, 0.375))


def test_a_server_that_refuses_probabilities_gives_its_word(here, server):
    server.reader = reads(confirms=0.6)
    server.fault = lambda path, body: (400, {"error": "logprobs"}) if body.get("logprobs") else None
    assert reception.chiedi_si_o_no(reception.Modello(), REQUEST).si == 1


@pytest.mark.parametrize(
    ("text", "yes"),
    [
        ("**Yes**", 1),
        ("Sì.", 1),
        ("no, it is not", 0),
        ("<think>no</think> Yes", 1),
        ("Maybe", 1 / 3),
    ],
)
def test_a_word_is_read_in_any_dress_and_anything_else_is_a_doubt(here, server, text, yes):
    server.fault = lambda path, body: said(text) if "messages" in body else None
    assert reception.chiedi_si_o_no(reception.Modello(), REQUEST).si == yes
