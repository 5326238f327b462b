"""When a member's facts do not all fit in a prompt, the model helps to pick them."""

import pytest
from support.home import MEMORY, RECEPTION
from support.server import PICK_A_FACT, prompt_of

import memoria_demo as demo

QUESTION = "Le barrette del bar vanno bene?"
COELIAC = "Sono celiaca."


def member(count, first=COELIAC, name="Anna"):
    """The oldest fact shares no word with the question, and every other one does."""
    person = demo.Persona(name, demo.Modello())
    demo.ricorda(person, [first, *(f"Ho preso {n} barrette." for n in range(1, count))])
    return person


def given(person):
    return [fact.testo for fact in person.per_il_prompt(QUESTION, demo.FATTI, 10)]


def picking_prompts(server):
    return [prompt_of(body) for body in server.readings if PICK_A_FACT in prompt_of(body)]


def test_a_fact_that_the_search_misses_comes_when_the_model_picks_it(here, server):
    person = member(16)
    assert COELIAC not in given(person)
    server.picks = {"celiaca": 0.9}
    facts = given(person)
    assert COELIAC in facts and len(facts) == len(set(facts)) <= 10


@pytest.mark.parametrize("script", [(RECEPTION, "--chat"), (MEMORY, "chat")])
def test_both_chats_pick_with_one_word_and_answer_with_one_call(here, server, script):
    member(16)
    member(16, first="Sono diabetico.", name="Bruno")
    server.picks = {"celiaca": 0.9}
    [answer] = here.lines(*script, "--socio", "Anna", stdin=QUESTION)
    assert COELIAC in [fact["testo"] for fact in answer["ricordi"]]
    [picking], [answering] = picking_prompts(server), server.prompts
    assert COELIAC in answering and "diabetico" not in picking


def test_facts_that_all_fit_cost_no_call(here, server):
    assert len(given(member(10))) == 10
    assert server.readings == []


def test_a_wrong_pick_leaves_the_best_of_the_search(here, server):
    person = member(20)
    best = given(person)[:5]
    server.picks = {f"preso {n} ": n / 100 for n in range(1, 9)} | {"celiaca": 0.5}
    facts = given(person)
    assert facts[:2] == [COELIAC, "Ho preso 8 barrette."] and set(best) <= set(facts)


def test_of_many_facts_the_model_reads_twenty_at_most(here, server):
    given(member(200))
    [prompt] = picking_prompts(server)
    assert 10 < prompt.count("Ho preso") <= 20


def test_long_facts_stay_within_the_window_and_braces_stay_text(here, server):
    person = demo.Persona("Anna", demo.Modello())
    demo.ricorda(person, [f"Ho {{domanda}} {n} {'barrette ' * 200}" for n in range(20)])
    given(person)
    [prompt] = picking_prompts(server)
    assert "{domanda}" in prompt and demo.conta_token(prompt) <= person.modello.spazio


def test_a_server_that_refuses_probabilities_gives_one_pick(here, server):
    server.picks = {"celiaca": 0.9}
    server.fault = lambda path, body: (400, {"error": "logprobs"}) if body.get("logprobs") else None
    assert given(member(16))[0] == COELIAC


def test_a_member_erased_while_the_model_picks_stays_erased(here, server):
    person = member(16)
    server.picks = {"celiaca": 0.9}

    def erase(path, body):
        if body.get("logprobs"):
            demo.Persona("Anna", demo.Modello("nessuno")).cancella()

    server.fault = erase
    assert given(person) == []
    assert here.holding("celiaca") == []
