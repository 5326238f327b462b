"""An Ollama that penalises repeated words is asked not to, wherever the model has to copy."""

import os

import pytest
from support.home import RECEPTION
from support.server import DROP, HANG, call_tool, written

import reception_palestra as reception

RULE = "Chi ha il mensile o il trimestrale non può portare ospiti."
SHOWN = f"No. «{RULE}»"


@pytest.fixture
def old(server):
    server.version = "0.24.0"
    server.replies = [written(RULE, "No.")]
    return server


@pytest.mark.parametrize(
    ("version", "native"),
    [("0.9.6", 1), ("0.24.0", 1), ("0.32.9-rc1", 1), ("0.32.10", 0), ("1.0.0", 0), (None, 0)],
)
def test_only_a_version_with_the_penalty_gets_the_native_request(here, old, version, native):
    old.version = version
    assert reception.crea_crew().kickoff().raw == SHOWN
    assert (len(old.chats), old.paths.count("/api/chat")) == (1, native)


def test_the_request_differs_from_crewais_only_in_the_penalty(here, old):
    reception.crea_crew().kickoff()
    old.version = "0.32.10"
    reception.crea_crew().kickoff()
    native, plain = old.chats
    assert native["messages"] == plain["messages"]
    assert native["options"] == {
        "repeat_penalty": 1,
        "temperature": plain["temperature"],
        "num_predict": plain["max_tokens"],
    }
    schemas = [body["response_format"]["json_schema"]["schema"] for body in old.chats]
    assert schemas[0] == schemas[1]


def test_the_version_is_asked_once_and_tokens_are_still_counted(here, old):
    crew = reception.crea_crew()
    crew.kickoff()
    usage = crew.kickoff().token_usage
    assert (usage.prompt_tokens, usage.completion_tokens) == (2, 2)
    assert old.paths.count("/api/version") == 1


@pytest.mark.parametrize(("model", "effort"), [("qwen3", "none"), ("gpt-oss:20b", "low")])
def test_a_thinking_model_is_still_held_back(here, old, model, effort):
    old.models[model] = {"capabilities": ["completion", "thinking"]}
    os.environ["MODEL"] = f"ollama/{model}"
    assert reception.crea_crew().kickoff().raw == SHOWN
    assert "/api/chat" in old.paths and old.chats[0]["reasoning_effort"] == effort


def test_a_request_with_tools_stays_on_v1(here, old):
    from crewai.tools import tool

    @tool("posti")
    def places() -> str:
        """I posti liberi."""
        return "Restano 4 posti."

    crew = reception.crea_crew()
    crew.agents[0].tools = [places]
    old.replies = [call_tool("posti"), written("Restano 4 posti.", "Restano 4 posti.")]
    assert "4 posti" in crew.kickoff(inputs={"domanda": "Quanti posti restano?"}).raw
    assert old.chats[0]["tools"] and "options" not in old.chats[0]


def test_a_reply_cut_short_gives_the_rule(here, old):
    old.replies = [(f'{{"frasi": ["{RULE}', "length")]
    answer = reception.crea_crew().kickoff().json_dict
    assert (answer["esito"], answer["fonti"][0]["articolo"]) == ("estratto", "3")


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ((500, {"error": "out of memory"}), "più piccolo"),
        (DROP, "ollama serve"),
        (HANG, "in tempo"),
    ],
)
def test_a_failure_keeps_its_remedy(home, old, fault, remedy):
    old.fault = lambda path, body: fault if path == "/api/chat" else None
    assert remedy in home.fails(RECEPTION, env={"ATTESA_MASSIMA": "2"})
