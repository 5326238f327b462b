"""When a member's facts don't all fit the prompt, the model names the topics that matter."""

import pytest
from support.home import MEMORY, RECEPTION
from support.server import prompt_of

OFF = {"MODEL": "nessuno"}
ANNA = "--socio", "Anna"
CHATS = [[RECEPTION, "--chat"], [MEMORY, "chat"]]
NEEDED = "Ho una allergia alle noci."
QUESTION = "Le barrette del bar vanno bene?"


def with_facts(home, count):
    medals = [f"Ho vinto le gare del {2000 + n}." for n in range(count - 1)]
    home.memory("ricorda", *ANNA, NEEDED, *medals, env=OFF)


def given(home, chat, question=QUESTION, **options):
    [answer] = home.lines(*chat, *ANNA, stdin=question, **options)
    return [fact["testo"] for fact in answer["ricordi"]]


@pytest.mark.parametrize("chat", CHATS)
def test_the_topics_bring_a_fact_that_the_question_does_not_resemble(home, server, chat):
    with_facts(home, 20)
    assert NEEDED not in given(home, chat)
    server.forget()
    server.topics = "allergia, noci, zafferano"
    facts = given(home, chat)
    assert NEEDED in facts and len(facts) == 10
    [request] = server.asked_topics
    assert request["max_tokens"] == 16 and "gare" not in prompt_of(request)
    assert "zafferano" not in "".join(server.prompts) and not home.holding("zafferano")


@pytest.mark.parametrize("topics", ["", "gare, vinto, " * 500, "{messaggio} <think>"])
def test_useless_topics_do_not_lose_the_fact_that_the_question_names(home, server, topics):
    with_facts(home, 20)
    server.topics = topics
    assert NEEDED in given(home, CHATS[0], "Ci sono noci nelle barrette?")


def test_no_call_is_spent_when_all_facts_fit_or_on_a_search(home, server):
    with_facts(home, 10)
    assert len(given(home, CHATS[0])) == 10
    home.memory("ricorda", *ANNA, *(f"Ho la medaglia {n}." for n in range(10)), env=OFF)
    home.memory("cerca", *ANNA, QUESTION)
    assert not server.asked_topics
