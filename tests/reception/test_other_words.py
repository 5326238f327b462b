"""When nothing surely answers, the model puts the question in a rule book's words, to search."""

import json

import pytest
from support.home import RECEPTION
from support.server import IN_OTHER_WORDS, cite, prompt_of, reads

import reception_palestra as reception

QUESTION = "Le sacche per la roba me le date voi?"
RULE = "Gli imballaggi restano a carico del cliente."
INVENTED = "Gli imballaggi costano 99 euro."
RIGHT = cite("imballaggi", "Gli imballaggi restano a carico del cliente.")
GIVES_UP = json.dumps({"frasi": ["nessuna"], "risposta": "non trovato"})


@pytest.fixture
def far_down(home, server):
    """The rule comes after more look-alikes than the prompt and the second look can hold."""
    filler = "Le sacche con la roba si lasciano nella stanza {}, in ordine e ben chiuse. " * 5
    rules = [filler.format(*[n] * 5) for n in range(12)] + [RULE]
    rules += [f"Il cancello {n} resta aperto." for n in range(30)]
    text = "\n\n".join(f"Art. {n}\n{rule}" for n, rule in enumerate(rules, start=1))
    home.write("knowledge/regolamento.txt", text)
    server.replies, server.other_words = [GIVES_UP, RIGHT], INVENTED
    server.reader = reads(answers=lambda prompt: RULE in prompt)


def ask(question=QUESTION, **options):
    return reception.crea_crew(**options).kickoff(inputs={"domanda": question}).json_dict


def rewordings(server):
    return [body for body in server.readings if prompt_of(body).startswith(IN_OTHER_WORDS)]


def test_the_models_words_find_the_rule_and_reach_no_answer_or_prompt(here, server, far_down):
    answer = ask()
    assert answer["esito"] == "risposta" and answer["risposta"] == RULE
    assert [source["articolo"] for source in answer["fonti"]] == ["13"]
    assert RULE not in server.prompts[0] and len(rewordings(server)) == 1
    sent = [prompt_of(body) for body in server.chats + server.readings]
    assert all("99" not in text for text in [*sent, json.dumps(answer["fonti"])])


@pytest.mark.parametrize(("settles", "outcome"), [(0.1, "non_trovato"), (0.3, "estratto")])
def test_the_new_passage_is_shown_only_if_it_settles_the_question(
    here, server, far_down, settles, outcome
):
    server.replies = [GIVES_UP]
    server.reader = reads(answers=lambda prompt: settles * (RULE in prompt))
    answer = ask()
    assert answer["esito"] == outcome and (RULE in answer["risposta"]) == (outcome == "estratto")


@pytest.mark.parametrize("words", ["", "{x} [bold] cancello", "Vedi l'art. 77.", "sacche " * 5000])
def test_useless_words_change_nothing(here, server, far_down, words):
    server.other_words = words
    assert ask()["esito"] == "non_trovato" and len(server.chats) == 1


@pytest.mark.parametrize(("second", "outcome"), [(RIGHT, "risposta"), (GIVES_UP, "estratto")])
def test_a_passage_lost_among_others_gets_a_second_try_and_is_cited_once(
    here, server, far_down, second, outcome
):
    server.replies = [GIVES_UP, second]
    server.reader = reads(answers=lambda prompt: 0.3 * (RULE in prompt))
    answer = ask("Chi paga gli imballaggi?")
    assert answer["esito"] == outcome and answer["risposta"].count(RULE) == 1
    assert [RULE in prompt for prompt in server.prompts] == [True, True]


@pytest.mark.parametrize(("look_alike", "outcome"), [(0.25, "risposta"), (0.45, "estratto")])
def test_there_is_no_second_try_from_a_passage_that_reads_worse_than_another(
    here, server, far_down, look_alike, outcome
):
    def settles(prompt):
        return 0.3 if RULE in prompt else look_alike * ("stanza 3," in prompt)

    server.reader = reads(answers=settles)
    answer = ask()
    assert answer["esito"] == outcome and RULE in answer["risposta"]
    assert len(server.chats) == (2 if outcome == "risposta" else 1)


def test_a_reply_that_passes_costs_no_other_search(here, server, far_down):
    server.replies = [RIGHT]
    assert ask("Chi paga gli imballaggi?")["esito"] == "risposta" and not rewordings(server)


def test_a_set_number_of_passages_is_not_exceeded(here, server, far_down):
    assert ask(schede=3)["esito"] == "non_trovato" and not rewordings(server)


def test_a_members_facts_stay_out_of_the_second_search(here, server, far_down):
    server.replies = [GIVES_UP]
    crew = reception.crea_crew(socio="Anna")
    for message in ("Ho una bicicletta rossa.", QUESTION):
        crew.kickoff(inputs={"domanda": message})
    assert any("bicicletta" in prompt for prompt in server.prompts[-2:])
    assert "bicicletta" not in prompt_of(rewordings(server)[-1])


def test_spiega_shows_the_words_of_the_second_search(home, server, far_down):
    done = home.run(RECEPTION, "--spiega", QUESTION)
    assert INVENTED in " ".join((done.stdout + done.stderr).split()).partition("Seconda ricerca")[2]
