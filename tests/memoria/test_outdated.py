"""With more facts than a prompt holds, an outdated one gives its place to today's."""

import sqlite3

import pytest
from support.server import ON_TWO_FACTS, prompt_of

import memoria_demo as demo
from attrezzi.memoria.archivio import FATTI
from attrezzi.memoria.superati import COPPIE_PER_DOMANDA

OLD = "Vengo col motorino giallo."
NEW = "Basta motorino: prendo un autobus."
NEWEST = "Niente autobus: ormai cammino."
TOPICS = "tennis calcio nuoto danza scherma rugby vela sciare boxe karate judo golf".split()
OTHERS = [f"Fo {topic}." for topic in TOPICS]
QUESTION = "Dove lo lascio, se è giallo?"
CHECKS_OF_THE_MODEL = 2


def member(facts):
    person = demo.Persona("Anna", demo.Modello())
    demo.ricorda(person, facts)
    return person


def given(person, question=QUESTION):
    return [fact.testo for fact in person.per_il_prompt(question, FATTI, 10)]


def comparisons(server):
    prompts = [prompt_of(body) for body in server.readings]
    return [prompt for prompt in prompts if prompt.startswith(ON_TWO_FACTS)]


def stored_pairs(person):
    with sqlite3.connect(person.cartella / "archivio.db") as db:
        return db.execute("SELECT vecchio, nuovo FROM coppie").fetchall()


def test_the_models_reading_brings_an_update_that_the_question_does_not_resemble(here, server):
    server.replaces = {NEW: OLD}
    facts = given(member([OLD, NEW, *OTHERS]))
    assert facts[:2] == [NEW, OLD] and len(facts) == 10


def test_a_pair_that_the_model_rejects_changes_nothing(here, server):
    facts = given(member([OLD, NEW, *OTHERS]))
    assert facts[0] == OLD and NEW not in facts and NEW in "".join(comparisons(server))


def test_a_fact_replaced_twice_brings_the_last(here, server):
    server.replaces = {NEW: OLD, NEWEST: NEW}
    assert given(member([OLD, NEW, NEWEST, *OTHERS]))[:2] == [NEWEST, OLD]


def test_an_outdated_fact_that_is_not_among_the_best_leaves_its_place(here, server):
    server.replaces = {NEW: OLD}
    facts = given(member([OLD, NEW, *OTHERS]), "Tennis, calcio o nuoto, se è giallo?")
    assert NEW in facts and OLD not in facts and set(OTHERS[:3]) <= set(facts)


def test_the_desk_and_the_chat_both_get_it(here, server):
    server.replaces = {NEW: OLD}
    person = member([OLD, NEW, *OTHERS])
    for answer in (here.ask("--socio", "Anna", QUESTION), demo.rispondi(person, QUESTION)):
        facts = [fact["testo"] for fact in answer["ricordi"]]
        assert facts[:2] == [OLD, NEW] and len(facts) == 10


def test_ten_facts_cost_no_reading(here, server):
    assert len(given(member([OLD, NEW, *OTHERS[:8]]))) == 10 and server.readings == []


def test_a_question_reads_a_few_pairs_and_none_is_read_twice(here, server):
    person = member([f"Fo {topic} {when}." for when in ("presto", "tardi") for topic in TOPICS])
    given(person)
    assert len(comparisons(server)) == CHECKS_OF_THE_MODEL + COPPIE_PER_DOMANDA
    for _ in range(15):
        given(person)
    assert len(set(comparisons(server))) == len(comparisons(server))
    server.forget()
    given(demo.Persona("Anna", demo.Modello()))
    assert server.readings == []


@pytest.mark.parametrize("always", [0.0, 1.0])
def test_a_model_with_one_answer_to_everything_is_not_asked(here, server, always):
    server.compare = lambda prompt: always
    person = member([OLD, NEW, *OTHERS])
    assert given(person)[0] == OLD and stored_pairs(person) == []
    assert "motorino" not in "".join(comparisons(server))


def test_erasing_the_update_restores_the_old_fact_and_leaves_no_pair(here, server):
    server.replaces = {NEW: OLD}
    person = member([OLD, NEW, *OTHERS])
    old, new = person.ricordi()[:2]
    given(person)
    assert (old.id, new.id) in stored_pairs(person)
    demo.dimentica(person, [new.id])
    assert here.holding(new.id) == here.holding("autobus") == []
    assert given(person)[0] == OLD


@pytest.mark.parametrize("everything", [True, False])
def test_what_is_erased_during_a_reading_stays_erased(here, server, everything):
    person = member([OLD, NEW, NEWEST, *OTHERS])
    new, compare = person.ricordi()[1], server.compare

    def erase(prompt):
        if "motorino" in prompt and everything:
            person.cancella()
        elif "motorino" in prompt:
            demo.dimentica(person, [new.id])
        return compare(prompt)

    server.replaces, server.compare = {NEW: OLD}, erase
    assert NEW not in given(person)
    assert "".join(comparisons(server)).count(NEW) == 1
    assert here.holding(new.id) == [] and person.cartella.exists() != everything


@pytest.mark.parametrize("rejected", [OLD, QUESTION])
def test_a_text_that_the_embedder_rejects_is_still_matched_by_its_words(here, server, rejected):
    nan = 500, {"error": "unsupported value: NaN"}
    server.fault = lambda path, body: nan if rejected in str(body.get("input")) else None
    facts = given(member([OLD, NEW, *OTHERS]))
    assert OLD in facts and len(facts) == 10
