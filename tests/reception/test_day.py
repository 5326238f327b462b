"""A chat lasts all day, and outlives a failed question."""

import json

import pytest
from support.home import RECEPTION
from support.server import prompt_of


def test_a_chat_goes_past_crewais_hundred_open_events(home, server):
    answers = home.lines(RECEPTION, "--chat", stdin="Serve il lucchetto?\n" * 110, timeout=900)
    assert [answer["esito"] for answer in answers] == ["risposta"] * 110 and len(
        server.chats
    ) == 110


@pytest.mark.parametrize(
    "failing", ["Domanda: Quanto paga", "Question: Quanto paga"], ids=["writing", "reading again"]
)
def test_a_failed_question_gets_its_error_and_the_next_its_answer(home, server, failing):
    broken = 500, {"error": {"message": "runner stopped"}}
    server.fault = lambda path, body: (
        broken if "messages" in body and failing in prompt_of(body) else None
    )
    typed = "Quanto paga un ospite?\nServe il lucchetto per chiudere l'armadietto?\n"
    result = home.run(RECEPTION, "--chat", "--json", stdin=typed, code=1)
    failed, answered = map(json.loads, result.stdout.splitlines())
    assert "Ollama" in failed["errore"] and "Ollama" in result.stderr and failed["fonti"] == []
    assert answered["esito"] == "risposta" and "errore" not in answered
