"""With Ollama, nothing leaves the computer."""

import os
import re

import pytest
from support.home import MEMORY, RECEPTION
from support.network import watched
from support.server import ModelServer
from support.terminal import on_terminal

import reception_palestra as reception


@pytest.mark.parametrize(
    "command",
    [
        [RECEPTION, "--socio", "Anna", "--promozioni", "Sconti."],
        [RECEPTION, "--verbose"],
        [MEMORY, "crew", "nuoto"],
    ],
)
def test_every_connection_goes_to_ollama(home, server, command):
    decoy = ModelServer()
    temptations = dict.fromkeys(
        ["HTTP_PROXY", "https_proxy", "ALL_PROXY", "OPENAI_BASE_URL"], decoy.url
    )
    temptations |= {
        "OPENAI_API_KEY": "sk-test",
        "CREWAI_TRACING_ENABLED": "true",
        "MODEL": "OLLAMA_CHAT/chat",
    }
    with watched(home) as (settings, contacted):
        code, screen = on_terminal(home, *command, env=temptations | settings)
    decoy.stop()
    assert code == 0 and contacted == {server.url} and decoy.paths == []
    assert ("Crew Execution" in screen) == ("--verbose" in command)
    assert "--verbose" in command or not re.search("(?i)trac(e|ing)|╭", screen)


@pytest.mark.parametrize("name", ["chat", "embed"])
def test_a_cloud_model_is_refused_before_any_text_is_sent(home, server, name):
    server.models[name]["remote_host"] = "https://cloud.example"
    assert "cloud" in home.fails(RECEPTION)
    assert set(server.paths) == {"/api/show"}


@pytest.mark.parametrize(
    "line", ["MODEL: ollama/chat", "MODEL ollama/chat", 'MODEL="ollama/chat', "MODEL"]
)
def test_an_unreadable_env_line_does_not_turn_to_openai(home, server, openai, line):
    home.write(".env", f"# scelte\n\n{line}\n")
    assert "riga 3" in home.fails(RECEPTION, env=openai | {"MODEL": None})
    assert server.paths == []


def test_an_env_that_notepad_saved_as_txt_is_pointed_out(bare):
    bare.write(".env.txt", "MODEL=ollama/chat")
    assert ".env.txt" in bare.fails(RECEPTION)


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("localhost", "http://localhost:11434"),
        ("http://localhost:1/v1/", "http://localhost:1"),
        ("https://localhost", "https://localhost:443"),
        ("http://localhost", "http://localhost:80"),
        ("[::1]:5", "http://[::1]:5"),
        ("::1", "http://[::1]:11434"),
        ('"localhost:5"', "http://localhost:5"),
        (" ' ::1 ' ", "http://[::1]:11434"),
    ],
)
def test_ollama_host_as_people_write_it(here, written, url):
    os.environ["OLLAMA_HOST"] = written
    assert reception.Modello().url == url


@pytest.mark.parametrize(
    ("model", "key", "expected"),
    [
        ("", "sk-test", (True, "openai", "gpt-4.1-mini", "text-embedding-3-small")),
        ("gpt-5", "", (True, "openai", "gpt-5", "text-embedding-3-small")),
        ("Ollama/hf.co/a/b:Q4", "sk-test", (True, "ollama", "hf.co/a/b:Q4", "nomic-embed-text")),
        ("Nessuno", "sk-test", (False,)),
        ("", "", (False,)),
    ],
)
def test_model_picks_the_provider_and_the_embedder(here, model, key, expected):
    os.environ.update(MODEL=model, OPENAI_API_KEY=key, EMBEDDER="")
    chosen = reception.Modello()
    assert (chosen.acceso, chosen.fornitore, chosen.nome, chosen.embedder)[
        : len(expected)
    ] == expected


def test_nothing_leaves_when_the_host_program_imported_crewai_first(home, server):
    program = (
        "import crewai, reception_palestra as r; r.crea_crew(socio='Anna').kickoff({'domanda': 'Ho"
        " il mensile.'})"
    )
    with watched(home) as (settings, contacted):
        home.run("-c", program, env=settings | {"XDG_DATA_HOME": str(home.path / "user")})
    assert contacted == {server.url}


@pytest.mark.parametrize("command", [[RECEPTION], [MEMORY, "chat"]])
@pytest.mark.parametrize(
    "settings",
    [
        {"MODEL": "ollama/gpt-oss:120b-cloud"},
        {"MODEL": "ollama/glm:CLOUD"},
        {"EMBEDDER": "embed:Cloud"},
    ],
)
def test_a_cloud_name_is_refused_without_asking_ollama(home, server, command, settings):
    assert "cloud" in home.fails(*command, env=settings, stdin="Ciao") and server.paths == []


def test_openai_api_base_is_honoured_and_your_own_server_needs_no_key(home, server, openai):
    own = openai | {
        "OPENAI_BASE_URL": None,
        "OPENAI_API_KEY": None,
        "OPENAI_API_BASE": f"{server.url}/v1",
    }
    with watched(home) as (settings, contacted):
        assert home.ask(env=own | settings)["schede"]
    assert contacted == {server.url} and set(server.paths) == {
        "/api/show",
        "/v1/embeddings",
        "/v1/chat/completions",
    }
