"""A failure stops the run with its cause and its remedy, and with no answer."""

import os
import signal
import threading

import pytest
from support.home import MEMORY, RECEPTION
from support.server import DROP, HANG
from support.terminal import on_terminal

from reception_palestra import Errore, crea_crew

CHAT, EMBED = "/v1/chat/completions", "/api/embed"


@pytest.mark.parametrize("command", [[RECEPTION], [MEMORY, "ricorda", "Sono mancina."]])
@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"MODEL": "ollama/assente"}, "ollama pull assente"),
        ({"EMBEDDER": "assente"}, "ollama pull assente"),
        ({"EMBEDDER": "chat"}, "chat non è un embedder"),
        ({"MODEL": "ollama/embed"}, "embed non è un modello di chat"),
        ({"MODEL": "qwen2.5:7b"}, "MODEL=ollama/qwen2.5:7b"),
        ({"MODEL": "gpt-oss:20b"}, "MODEL=ollama/gpt-oss:20b"),
        ({"MODEL": "gpt-4.1-mini"}, "OPENAI_API_KEY"),
        ({"OLLAMA_HOST": "localhost:porta"}, "OLLAMA_HOST"),
        ({"ATTESA_MASSIMA": "poco"}, "secondi"),
    ],
)
def test_a_setup_error_names_its_remedy(home, command, settings, remedy):
    assert remedy in home.fails(*command, env=settings)


def test_ollama_off(home, closed_url):
    assert "ollama serve" in home.fails(RECEPTION, "--json", env={"OLLAMA_HOST": closed_url})


@pytest.mark.parametrize("path", ["/api/show", EMBED, CHAT])
@pytest.mark.parametrize(
    ("fault", "remedy"),
    [(DROP, "ollama serve"), (HANG, "ATTESA_MASSIMA"), ((500, {"error": "no memory"}), "Riavvia")],
)
def test_ollama_failing_at_any_step_is_never_swallowed(here, server, path, fault, remedy):
    os.environ["ATTESA_MASSIMA"] = "2"
    server.fault = lambda asked, body: fault if asked == path else None
    with pytest.raises(Errore, match=remedy):
        crea_crew().kickoff(inputs={"domanda": "Quanto costa?"})
    assert server.chats == [] and server.paths.count(path) == 1


@pytest.mark.parametrize("fault", [DROP, (200, {"embeddings": []})])
def test_the_embedder_dying_on_the_question_gives_no_answer(home, server, fault):
    server.fault = lambda path, body: fault if body.get("input") == ["Quanto costa?"] else None
    assert "ollama serve" in home.fails(RECEPTION, "Quanto costa?")
    assert server.chats == []


@pytest.mark.parametrize("path", ["/v1/embeddings", CHAT])
@pytest.mark.parametrize(
    ("status", "kind", "remedy"),
    [
        (401, "invalid_api_key", "OPENAI_API_KEY"),
        (429, "insufficient_quota", "credito"),
        (429, "rate", "aspetta"),
        (404, "x", "MODEL"),
    ],
)
def test_openai_refusing(here, server, openai, path, status, kind, remedy):
    os.environ.update({name: value or "" for name, value in openai.items()})
    refusal = status, {"error": {"message": "no", "type": kind, "code": kind}}
    server.fault = lambda asked, body: refusal if asked == path else None
    with pytest.raises(Errore, match=remedy):
        crea_crew().kickoff(inputs={"domanda": "Quanto costa?"})


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_failed_chat_call_prints_one_message_only(home, server, flags):
    server.fault = lambda path, body: DROP if path == CHAT else None
    assert len(home.fails(RECEPTION, *flags).splitlines()) == 1


@pytest.mark.parametrize(
    ("model", "missing"),
    [
        ("anthropic/claude-sonnet-4-5", "crewai[anthropic]"),
        ("deepseek/deepseek-chat", "DEEPSEEK_API_KEY"),
    ],
)
def test_another_provider_names_what_it_lacks(home, openai, model, missing):
    assert missing in home.fails(RECEPTION, env=openai | {"MODEL": model, "DEEPSEEK_API_KEY": None})


def test_a_terminal_offers_to_pull_a_missing_model(home, server):
    code, screen = on_terminal(home, RECEPTION, "--cerca", typed="n\n", env={"EMBEDDER": "nuovo"})
    assert code == 1 and "/api/pull" not in server.paths
    server.pull_error = "no space left"
    code, screen = on_terminal(home, RECEPTION, "--cerca", typed="s\n", env={"EMBEDDER": "nuovo"})
    assert code == 1 and "no space left" in screen
    server.pull_error = None
    code, screen = on_terminal(home, RECEPTION, "--cerca", typed="sì\n", env={"EMBEDDER": "nuovo"})
    assert code == 0 and "Scarico nuovo" in screen and "50%" in screen and "Art. 3" in screen


@pytest.mark.parametrize("path", [EMBED, CHAT])
def test_ctrl_c_stops_at_once_and_the_next_run_works(home, server, path):
    waiting = threading.Event()
    server.fault = lambda asked, body: (waiting.set() or HANG) if asked == path else None
    with home.start(RECEPTION) as process:
        assert waiting.wait(100)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    assert (process.returncode, out) == (130, "") and err.strip().startswith("Interrotto")
    server.fault = lambda path, body: None
    assert home.ask("--cerca")["schede"][0]["articolo"] == "3"


@pytest.mark.parametrize(
    "arguments",
    [
        ["x" * 2001],
        [" "],
        ["--schede", "0"],
        ["--soglia", "nan"],
        ["--azzera", "tutto"],
        ["--socio", " "],
    ],
)
def test_wrong_usage_exits_2(bare, arguments):
    assert bare.fails(RECEPTION, *arguments, code=2)


def test_a_refused_line_does_not_end_the_chat(bare):
    result = bare.run(RECEPTION, "--chat", stdin="x" * 2001 + "\nlucchetto\n", code=2)
    assert "2.000" in result.stderr and "Art. 5" in result.stdout


def full_disk(size):
    resource = pytest.importorskip("resource")
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk_loses_neither_index_nor_memory(home, server):
    off = {"MODEL": "nessuno"}
    home.ask("--cerca")
    home.memory("ricorda", "Sono mancina.", env=off)
    home.memory("preferenze", "--lunghezza", "corto")
    before = home.memory("esporta")
    home.write("knowledge/altro.txt", "La sauna è chiusa.")
    for size, command in [
        (10, [MEMORY, "preferenze", "--lunghezza", "lungo"]),
        (10, [RECEPTION]),
        (5000, [RECEPTION, "--cerca"]),
    ]:
        assert "spazio" in home.fails(*command, preexec_fn=full_disk(size))
    assert "spazio" in home.fails(
        MEMORY, "ricorda", "Ho un cane.", env=off, preexec_fn=full_disk(10)
    )
    server.forget()
    home.ask("--cerca", "sauna")
    assert (
        server.embedded == ["altro: La sauna è chiusa.", "sauna"]
        and home.memory("esporta") == before
    )


@pytest.mark.parametrize("command", [[RECEPTION], [MEMORY, "ricorda", "Sono mancina."]])
def test_a_folder_that_cannot_be_written(home, command):
    blocked = home.write("un-file", "") / "dati"  # unwritable for root too
    assert "permessi" in home.fails(*command, env={"CREWAI_STORAGE_DIR": str(blocked)})
