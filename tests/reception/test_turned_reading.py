"""A text on the right topic may still not answer: it is also read after the question."""

import pytest
from support.server import cite, prompt_of, reads

import reception_palestra as reception

QUESTION = "Quanto paga un ospite?"
RIGHT = cite("8 euro", "Un ospite paga 8 euro.")
ON_THE_TOPIC = "Un ospite paga alla reception, prima di entrare in sala."
BESIDE_THE_POINT = cite("alla reception", ON_THE_TOPIC)
PRICE = "L'ingresso di un accompagnatore costa 8 euro."
RULES = f"Art. 1 - Ospiti. {ON_THE_TOPIC}\n\nArt. 2 - Tariffe. {PRICE}\n"


def ask(question=QUESTION, **options):
    return reception.crea_crew(**options).kickoff(inputs={"domanda": question}).json_dict


def turned_readings(server):
    prompts = map(prompt_of, server.readings)
    return [prompt for prompt in prompts if "The clerk replied" in prompt]


@pytest.fixture
def rules(here, tmp_path):
    folder = tmp_path / "regole"
    folder.mkdir()
    (folder / "regole.txt").write_text(RULES, "utf-8")
    return folder


@pytest.mark.parametrize(
    ("answers", "turned", "outcome"),
    [
        (0.9, 0.02, "risposta"),
        (0.06, 0.4, "risposta"),
        (0.9, 0.01, "estratto"),
        (0.2, 0.05, "estratto"),
    ],
)
def test_the_two_readings_count_together_and_a_doubt_leaves_the_rule(
    here, server, answers, turned, outcome
):
    server.replies = [RIGHT]
    server.reader = reads(answers=lambda prompt: answers * ("8 euro" in prompt), turned=turned)
    answer = ask()
    assert answer["esito"] == outcome and "8 euro" in answer["fonti"][0]["testo"]


def test_it_reads_the_rule_after_the_question_and_not_the_models_words(here, server):
    server.replies = [cite("8 euro", "Sono 8 euro a testa.")]
    assert ask()["esito"] == "risposta"
    (prompt,) = turned_readings(server)
    assert prompt.index(QUESTION) < prompt.index("8 euro") and "a testa" not in prompt


def test_a_true_reply_that_is_beside_the_point_does_not_end_the_search(rules, server):
    server.replies = [BESIDE_THE_POINT, cite("8 euro", "Costa 8 euro.")]
    server.reader = reads(turned=lambda prompt: "8 euro" in prompt)
    answer = ask(cartella=rules)
    assert answer["esito"] == "risposta" and answer["risposta"].startswith("Costa 8 euro.")
    assert [source["articolo"] for source in answer["fonti"]] == ["2"]
    assert "alla reception, prima" not in server.prompts[-1]


def test_if_nothing_answers_the_model_does_not_speak(rules, server):
    server.replies, server.reader = [BESIDE_THE_POINT], reads(turned=0.0)
    assert ask(cartella=rules)["esito"] == "estratto" and len(server.chats) == 1


def test_a_yes_or_a_no_has_the_fresh_reading_instead(here, server):
    server.replies = [cite("8 euro", "Sì, un ospite paga 8 euro.")]
    server.reader = reads(turned=0.0)
    assert ask("Un ospite paga?")["esito"] == "risposta" and not turned_readings(server)
