"""Model servers as they really behave."""

import os
import random
import shutil
import sys

import pytest
from support.home import RECEPTION
from support.server import reads, written

import memoria_demo as demo
import reception_palestra as reception

RULE = "Chi ha il mensile o il trimestrale non può portare ospiti."
GOOD = written(RULE, "No.")
SHOWN = f"No. «{RULE}»"


def ask(**options):
    return reception.crea_crew(**options).kickoff(inputs={"domanda": reception.DOMANDA}).json_dict


@pytest.fixture
def compatible(here, openai):
    os.environ.update({name: value or "" for name, value in openai.items()})
    return here


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{GOOD}\n```",
        f"<think>Forse {written('nessuna', '')}</think>{GOOD}",
        f"Ragiono {{su questo}}. Final Answer: {GOOD}\nObservation: fatto",
        written("chi ha il mensile o il trimestrale non può portare ospiti", "No."),
        written(f"Art. 3 - Ospiti. {RULE}", "No."),
    ],
)
def test_json_that_the_schema_did_not_shape_is_still_read(here, server, reply):
    server.replies, server.reader = [reply], reads()
    answer = ask()
    assert (answer["risposta"], answer["fonti"][0]["frase"], len(server.chats)) == (SHOWN, RULE, 1)


def test_the_last_object_is_found_in_any_surroundings():
    rng = random.Random(1)
    for _ in range(300):
        before, after = (
            "".join(rng.choices(["{", "}", "```", "a", " ", "\n", "{x}"], k=6)) for _ in range(2)
        )
        assert reception.oggetto_json(f"{before} {GOOD} {after.replace('{', '')}")["frase"] == RULE


def test_gpt_oss_is_asked_to_think_little_and_given_room(here, server):
    server.models["gpt-oss:20b"] = {"capabilities": ["completion", "thinking"]}
    os.environ["MODEL"], server.replies = "ollama/gpt-oss:20b", [GOOD]
    assert ask(schede=50)["risposta"] == SHOWN
    [request] = server.chats
    assert 600 < request["max_tokens"] <= 4096 - reception.conta_token(server.prompts[0])


@pytest.mark.parametrize(("window", "tokens"), [("", 4096), ("2048", 2048), ("16000", 16000)])
def test_a_compatible_server_gets_no_more_than_its_window(compatible, server, window, tokens):
    os.environ["FINESTRA"], server.window = window, tokens
    demo.riassumi(
        demo.Persona(None, demo.Modello()), compatible.write("a.txt", "Il nuoto fa bene. " * 3000)
    )
    assert tokens / 2 < max(map(demo.conta_token, server.prompts)) + demo.MAX_RISPOSTA <= tokens


def test_only_openai_itself_is_assumed_to_hold_more(compatible):
    del os.environ["OPENAI_BASE_URL"]
    assert reception.Modello().spazio == 30_000
    os.environ["FINESTRA"] = "poca"
    with pytest.raises(reception.Errore, match="FINESTRA=poca"):
        reception.Modello()


@pytest.mark.parametrize(
    ("rejected", "used"),
    [(["json_schema"], {"type": "json_object"}), (["json_schema", "json_object"], None)],
)
def test_a_server_that_rejects_the_schema_gets_plain_json_and_the_check_applies(
    compatible, server, rejected, used
):
    server.rejected_formats, server.replies = rejected, [GOOD, written(RULE, "No, paga 15 euro.")]
    crew = reception.crea_crew()
    assert [crew.kickoff().json_dict["esito"] for _ in range(2)] == ["risposta", "estratto"]
    first_question, second_question, second_try = server.chats
    for body in (first_question, second_question, second_try):
        assert body.get("response_format") == used
    assert "JSON" in server.prompts[0]
    assert server.paths.count("/v1/chat/completions") == 3 + len(rejected) + len(server.readings)


@pytest.mark.parametrize(
    "reply", [{"refusal": "I can't help with that."}, ("", "content_filter"), None]
)
def test_a_refusal_or_a_filter_gives_the_passage(compatible, server, reply):
    server.replies = [reply]
    filtered = 400, {"error": {"message": "filtered", "code": "content_filter"}}
    server.fault = lambda path, body: filtered if "messages" in body and not reply else None
    answer = ask()
    assert (answer["esito"], answer["fonti"][0]["articolo"]) == ("estratto", "3")


def test_a_reply_keeps_the_words_that_crewai_would_cut_at(here, server):
    text = (
        "Scrivi così.\nThought: uno\nAction: due\nAction Input: tre\nObservation: quattro\nFinal"
        " Answer: cinque"
    )
    server.replies = [text]
    assert demo.rispondi(demo.Persona(None, demo.Modello()), "Come si scrive?")["risposta"] == text
    assert "stop" not in server.chats[0]


def test_gemini_is_given_the_time_limit(compatible, monkeypatch):
    reception.prepara_crewai()
    made = []
    monkeypatch.setattr(sys.modules["crewai"], "LLM", lambda **options: made.append(options))
    os.environ.update(MODEL="gemini/gemini-2.5-flash", ATTESA_MASSIMA="7")
    assert reception.Modello().llm and made[0]["client_params"] == {
        "http_options": {"timeout": 7000}
    }


def test_an_embedder_in_another_letter_case_keeps_its_digest(here, server):
    def signature(name):
        os.environ["EMBEDDER"] = name
        model = reception.Modello()
        model.verifica()
        return model.firma

    before = signature("embed")
    assert signature("EmBed") == before
    server.models["embed"]["digest"] = "pulled again"
    assert signature("EmBed") != before


def test_files_that_windows_holds_open_get_their_own_message(here, monkeypatch):
    def in_use(folder):
        error = PermissionError(13, "in use")
        error.winerror = 32
        raise error

    desk = reception.Banco()
    desk.leggi()
    monkeypatch.setattr(shutil, "rmtree", in_use)
    with pytest.raises(reception.Errore, match="altra finestra"):
        desk.schedario.azzera()


@pytest.mark.parametrize(
    ("status", "message", "remedy"),
    [
        (400, "the request exceeds the available context size", "FINESTRA"),
        (500, "model requires more system memory", "più piccolo"),
        (400, "unknown parameter", "altro modello"),
    ],
)
def test_a_fault_that_a_restart_cannot_mend_does_not_advise_one(
    home, server, status, message, remedy
):
    server.fault = lambda path, body: (
        (status, {"error": {"message": message}}) if "messages" in body else None
    )
    error = home.fails(RECEPTION)
    assert remedy in error and "Riavvia" not in error and "Riprova" not in error
