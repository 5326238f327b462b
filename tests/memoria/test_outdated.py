"""With more facts than a prompt holds, an outdated one gives its place to today's."""

import sqlite3

import numpy
import pytest
from support.server import ON_A_TOPIC, prompt_of, text_to_label

import memoria_demo as demo
from attrezzi.memoria.archivio import FATTI
from attrezzi.memoria.cernita import chi_supera_chi, passata_ai_piu_nuovi
from attrezzi.memoria.temi import FRASE_OVVIA, TEMI_PER_DOMANDA

OLD = "Vengo col motorino giallo."
NEW = "Prendo un autobus."
NEWEST = "Ormai cammino."
TRANSPORT = dict.fromkeys([OLD, NEW, NEWEST], "transport")
SPORTS = "tennis calcio nuoto danza scherma rugby vela sciare boxe karate judo golf".split()
OTHERS = [f"Fo {sport}." for sport in SPORTS]
QUESTION = "Dove lo lascio, se è giallo?"
# Every other fact has a word of this one.
CROWDED = f"{' '.join(SPORTS[:10])}: dove lascio il motorino giallo?"


def member(facts):
    person = demo.Persona("Anna", demo.Modello())
    demo.ricorda(person, facts)
    return person


def given(person, question=QUESTION):
    return [fact.testo for fact in person.per_il_prompt(question, FATTI, 10)]


def labelled(server):
    prompts = [prompt_of(body) for body in server.readings]
    texts = [text_to_label(prompt) for prompt in prompts if prompt.startswith(ON_A_TOPIC)]
    return [text for text in texts if text != FRASE_OVVIA]


def stored_topics(person):
    with sqlite3.connect(person.cartella / "archivio.db") as db:
        return dict(db.execute("SELECT id, tema FROM temi"))


@pytest.mark.parametrize("same_topic", [True, False])
def test_the_topic_brings_an_update_that_resembles_neither_question_nor_old_fact(
    here, server, same_topic
):
    server.topics = TRANSPORT if same_topic else {}
    facts = given(member([OLD, NEW, *OTHERS[:10]]), CROWDED)
    assert facts[0] == OLD and (NEW in facts) == same_topic and len(facts) == 10


@pytest.mark.parametrize("needed", OTHERS[9:])
def test_the_questions_topic_decides_the_last_place(here, server, needed):
    question = " ".join(SPORTS[:9])
    server.topics = dict.fromkeys([needed, question], "outdoors")
    assert set(given(member(OTHERS), question)) == {*OTHERS[:9], needed}


def test_a_server_without_probabilities_gives_its_one_word(here, server):
    server.topics = TRANSPORT
    server.fault = lambda path, body: (400, {"error": "logprobs"}) if "logprobs" in body else None
    assert NEW in given(member([OLD, NEW, *OTHERS[:10]]), CROWDED)


def test_a_fact_replaced_twice_brings_the_last_first(here, server):
    server.topics = TRANSPORT
    facts = given(member([OLD, NEW, NEWEST, *OTHERS[:9]]))
    assert facts[0] == OLD and NEWEST in facts[:3]


def test_an_outdated_fact_that_is_not_among_the_best_leaves_its_place(here, server):
    server.topics = TRANSPORT
    facts = given(member([OLD, NEW, *OTHERS[:10]]), " ".join(SPORTS[:9]))
    assert OLD not in facts and set(OTHERS[:9]) <= set(facts)


def test_a_second_allergy_does_not_push_out_the_one_that_is_asked_about(here, server):
    allergies = ["Sono allergica alle noci.", "Sono allergica al lattice."]
    server.topics = dict.fromkeys(allergies, "health")
    assert given(member([*allergies, *OTHERS[:10]]), "Ci sono noci?")[:2] == allergies


def test_the_desk_and_the_chat_both_get_it(here, server):
    server.topics = TRANSPORT
    person = member([OLD, NEW, *OTHERS[:10]])
    for answer in (here.ask("--socio", "Anna", CROWDED), demo.rispondi(person, CROWDED)):
        facts = [fact["testo"] for fact in answer["ricordi"]]
        assert facts[:2] == [OLD, NEW] and len(facts) == 10


def test_ten_facts_cost_no_reading(here, server):
    assert len(given(member([OLD, NEW, *OTHERS[:8]]))) == 10 and server.readings == []


def test_a_question_reads_a_few_facts_and_none_is_read_twice(here, server):
    facts = [f"Fo {sport} {when}." for when in ("presto", "tardi") for sport in SPORTS[:10]]
    person, question = member(facts), "Presto o tardi?"
    given(person, question)
    assert len(labelled(server)) == TEMI_PER_DOMANDA + 1
    given(person, question)
    assert sorted(labelled(server)) == sorted([*facts, question, question])
    server.forget()
    given(demo.Persona("Anna", demo.Modello()), question)
    assert labelled(server) == [question]


@pytest.mark.parametrize(
    "always", [{"transport": 0.7, "work": 0.1, "home": 0.1}, {"": 1.0}, {"4": 1.0}]
)
def test_a_model_with_one_answer_to_everything_leaves_it_to_the_search(here, server, always):
    server.topic = lambda text: always
    facts = given(member([OLD, NEW, *OTHERS[:10]]), CROWDED)
    assert facts[0] == OLD and NEW not in facts and len(facts) == 10


def test_a_model_that_misses_an_obvious_topic_is_asked_once_and_no_more(here, server):
    server.topics = TRANSPORT | {FRASE_OVVIA: "pets"}
    person = member([OLD, NEW, *OTHERS[:10]])
    assert NEW not in given(person, CROWDED) + given(person, CROWDED)
    assert len(server.readings) == 1


def test_a_topic_is_not_stored_as_text_and_leaves_with_its_fact(here, server):
    server.topics = TRANSPORT
    person = member([OLD, NEW, *OTHERS[:10]])
    new = person.ricordi()[1]
    given(person)
    assert new.id in stored_topics(person) and here.holding("transport") == []
    demo.dimentica(person, [new.id])
    assert here.holding(new.id) == here.holding("autobus") == []
    assert len(stored_topics(person)) == 11 and given(person)[0] == OLD


def test_a_release_that_knows_no_topics_erases_them_too(here):
    person = member([OLD, NEW, *OTHERS[:10]])
    given(person)
    with sqlite3.connect(person.cartella / "archivio.db") as db:
        db.execute("DELETE FROM ricordi")
    assert stored_topics(person) == {}


def test_an_archive_with_a_table_of_pairs_keeps_no_erased_id(here):
    person = member([OLD, NEW])
    old, new = person.ricordi()
    with sqlite3.connect(person.cartella / "archivio.db") as db:
        db.execute("CREATE TABLE coppie AS SELECT ? AS vecchio, ? AS nuovo", [old.id, new.id])
    demo.dimentica(person, [new.id])
    assert here.holding(new.id) == [] and person.ricordi() == [old]


@pytest.mark.parametrize("everything", [True, False])
def test_what_is_erased_during_a_reading_stays_erased(here, server, everything):
    person = member([OLD, NEW, NEWEST, *OTHERS[:9]])
    erased, topic = [fact.id for fact in person.ricordi()[:2]], server.topic

    def erase(text):
        if text == OLD and everything:
            person.cancella()
        elif text == OLD:
            demo.dimentica(person, erased)
        return topic(text)

    server.topic = erase
    assert not {OLD, NEW} & set(given(person))
    assert labelled(server)[0] == OLD and NEW not in labelled(server)
    assert here.holding(erased[0]) == [] and person.cartella.exists() != everything


@pytest.mark.parametrize("rejected", [OLD, QUESTION])
def test_a_text_that_the_embedder_rejects_is_still_matched_by_its_words(here, server, rejected):
    nan = 500, {"error": "unsupported value: NaN"}
    server.fault = lambda path, body: nan if rejected in str(body.get("input")) else None
    facts = given(member([OLD, NEW, *OTHERS]))
    assert OLD in facts and len(facts) == 10


@pytest.mark.parametrize("seed", range(20))
def test_usefulness_moves_only_to_newer_facts_and_none_is_lost(seed):
    draw, size = numpy.random.default_rng(seed), 2 + seed
    vectors, topics = (
        rows / numpy.linalg.norm(rows, axis=1, keepdims=True)
        for rows in draw.normal(size=(2, size, 3))
    )
    before = draw.random(size)
    after = passata_ai_piu_nuovi(before, chi_supera_chi(vectors, topics))
    assert after.sum() == pytest.approx(before.sum()) and (after > 0.099 * before).all()
    assert (after.cumsum() <= before.cumsum() + 1e-9).all()
