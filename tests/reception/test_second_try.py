"""After a failed reply, the agent writes once more, from the passage that surely answers."""

import json

import pytest
from support.home import RECEPTION
from support.server import call_tool, cite, reads

import reception_palestra as reception

QUESTION = "Quanto paga un ospite?"
RIGHT = cite("8 euro", "Un ospite paga 8 euro.")
WRONG_PRICE = cite("8 euro", "Un ospite paga 15 euro.")
WRONG_PASSAGE = cite("lucchetto", "Serve il lucchetto.")
GIVES_UP = json.dumps({"frasi": ["nessuna"], "risposta": "non trovato"})


def on_the_price(sure=1.0):
    return reads(answers=lambda prompt: sure * ("8 euro" in prompt))


def ask(question=QUESTION, **options):
    crew = reception.crea_crew(schede=5, **options)
    return crew.kickoff(inputs={"domanda": question}).json_dict


@pytest.mark.parametrize("first", [WRONG_PRICE, WRONG_PASSAGE, GIVES_UP, "not JSON"])
def test_the_second_prompt_holds_the_sure_passage_alone(here, server, first):
    server.replies, server.reader = [first, RIGHT], on_the_price()
    answer = ask()
    assert answer["esito"] == "risposta" and answer["risposta"].startswith("Un ospite paga 8 euro.")
    assert [source["articolo"] for source in answer["fonti"]] == ["3"]
    one, two = server.prompts
    assert "lucchetto" in one and "lucchetto" not in two and "15 euro" not in two
    assert (
        two.endswith(QUESTION) and server.chats[0]["messages"][0] == server.chats[1]["messages"][0]
    )


@pytest.mark.parametrize("second", [WRONG_PRICE, GIVES_UP, "not JSON"])
def test_a_second_failure_leaves_the_rule_and_there_is_no_third_try(here, server, second):
    server.replies, server.reader = [WRONG_PRICE, second], on_the_price()
    answer = ask()
    assert answer["esito"] == "estratto" and "8 euro" in answer["risposta"]
    assert len(server.chats) == 2


def test_the_second_prompt_holds_a_passage_for_each_part(here, server):
    def settles(prompt):
        document, question = prompt.split("A customer asked")
        return float(("8 euro" if "ospite" in question else "lucchetto") in document)

    whole = cite(["8 euro", "lucchetto"], "Un ospite paga 8 euro. Si usa il proprio lucchetto.")
    server.replies, server.reader = [WRONG_PRICE, whole], reads(answers=settles)
    answer = ask("Quanto paga un ospite? E come si chiudono gli armadietti?")
    one, two = server.prompts
    assert "8 euro" in two and "lucchetto" in two and len(two) < len(one)
    assert answer["esito"] == "risposta" and len(answer["fonti"]) == 2


def test_with_no_sure_passage_the_model_does_not_write_again(here, server):
    server.replies, server.reader = [WRONG_PRICE, RIGHT], on_the_price(sure=0.4)
    assert ask()["esito"] == "estratto" and len(server.chats) == 1


def test_the_same_prompt_is_not_sent_twice(here, server):
    server.replies = [WRONG_PRICE, RIGHT]
    answer = reception.crea_crew(schede=1).kickoff(inputs={"domanda": QUESTION}).json_dict
    assert answer["esito"] == "estratto" and len(server.chats) == 1


@pytest.mark.parametrize(("confirms", "outcome"), [(0.8, "estratto"), (0.95, "risposta")])
def test_a_passage_that_was_not_found_first_still_needs_a_sure_reading(
    here, server, confirms, outcome
):
    server.replies = [GIVES_UP, RIGHT]
    server.reader = reads(confirms=confirms, answers=lambda prompt: "8 euro" in prompt)
    assert ask("Come funziona l'armadietto?")["esito"] == outcome


def test_every_question_of_a_chat_has_its_second_try_and_the_members_facts(here, server):
    server.replies, server.reader = [WRONG_PRICE, RIGHT] * 5, on_the_price()
    crew = reception.crea_crew(schede=5, socio="Anna")
    for _ in range(5):
        answer = crew.kickoff(inputs={"domanda": f"Ho il mensile. {QUESTION}"}).json_dict
        assert answer["esito"] == "risposta"
    assert len(server.chats) == 10 and len(crew.banco.socio.ricordi()) == 1
    assert "Chi domanda ha detto di sé" in server.prompts[-1]


def test_a_tool_is_not_used_twice(here, server):
    from crewai.tools import tool

    uses = []

    @tool
    def prenota() -> str:
        """Prenota un posto."""
        uses.append(1)
        return "Fatto."

    server.replies = [call_tool("prenota"), WRONG_PRICE, call_tool("prenota"), RIGHT]
    server.reader = on_the_price()
    crew = reception.crea_crew(schede=5)
    crew.agents[0].tools = [prenota]
    crew.kickoff(inputs={"domanda": QUESTION})
    assert uses == [1]


def test_spiega_shows_the_first_prompt_and_both_replies(home, server):
    server.replies, server.reader = [WRONG_PRICE, RIGHT], on_the_price()
    done = home.run(RECEPTION, "--spiega", "--schede", "5", QUESTION)
    shown = " ".join((done.stdout + done.stderr).split()).partition("5. Rispondi")[2]
    first, _, second = shown.partition("il modello riscrive")
    assert "lucchetto" in first and "questo prezzo: 15" in first
    assert "paga 8 euro" in second and "al secondo tentativo la risposta regge" in second
