"""Every local model stays local, and an error keeps the server's own words."""

import os

import pytest
from support.home import MEMORY, RECEPTION
from support.network import watched
from support.server import ModelServer, cite

import memoria_demo as demo
import reception_palestra as reception


@pytest.fixture
def outside():
    """Stands for OpenAI, or for a proxy."""
    decoy = ModelServer()
    yield decoy
    decoy.stop()


@pytest.mark.parametrize(
    ("provider", "variable", "host"),
    [
        ("hosted_vllm", "VLLM_BASE_URL", "127.0.0.1"),
        ("hosted_vllm", "HOSTED_VLLM_API_BASE", "0.0.0.0"),
        ("lm_studio", "LM_STUDIO_API_BASE", "127.0.0.1"),
        ("openai", "OPENAI_BASE_URL", "0.0.0.0"),
    ],
)
def test_your_own_server_gets_everything_and_neither_openai_nor_a_proxy_anything(
    home, server, outside, provider, variable, host
):
    settings = {"OPENAI_API_KEY": "sk-test", "OPENAI_BASE_URL": f"{outside.url}/v1"}
    settings |= {"HTTP_PROXY": outside.url, "MODEL": f"{provider}/chat"}
    settings[variable] = f"http://{host}:{server.server_port}/v1"
    with watched(home) as (watch, contacted):
        result = home.run(RECEPTION, "--socio", "Anna", "Sono incinta.", env=settings | watch)
    assert contacted == {server.url} and outside.paths == [] and "Escono" not in result.stderr
    assert "Sono incinta." in server.embedded and server.chats


def test_openais_key_goes_to_no_other_provider(here):
    os.environ.update(MODEL="hosted_vllm/chat", OPENAI_API_KEY="sk-test", VLLM_API_KEY="mine")
    model = reception.Modello()
    assert model.chiave() == model.per_vettori.chiave() == "mine"


@pytest.mark.parametrize(
    ("settings", "receivers"),
    [
        ({"MODEL": "hosted_vllm/chat"}, ("", "")),
        ({"MODEL": "hosted_vllm/chat", "EMBEDDER": "ollama/embed"}, ("", "")),
        ({"MODEL": "lm_studio/chat", "EMBEDDER": "openai/text-embedding-3-small"}, ("", "OpenAI")),
        ({"MODEL": "deepseek/chat", "DEEPSEEK_BASE_URL": "http://localhost:1/v1"}, ("", "")),
        ({"MODEL": "deepseek/chat"}, ("deepseek", "OpenAI")),
        ({"MODEL": "gpt-4.1-mini"}, ("OpenAI", "OpenAI")),
        ({"MODEL": "ollama/chat", "OLLAMA_HOST": "nas"}, ("nas", "nas")),
    ],
)
def test_whatever_leaves_is_said_with_its_receiver(here, settings, receivers):
    os.environ.update(settings)
    model = reception.Modello()
    assert (model.destinatario, model.per_vettori.destinatario) == receivers
    named = [notice.split("verso ")[1].split(" (")[0] for notice in model.cosa_esce()]
    assert named == [receiver for receiver in receivers if receiver]


@pytest.mark.parametrize("model", ["gpt-oss", "anthropic/claude-sonnet-4-5"])
def test_no_document_leaves_for_a_chat_model_that_cannot_run(home, server, openai, model):
    assert home.fails(RECEPTION, env=openai | {"MODEL": model}) and server.embedded == []


@pytest.mark.parametrize("name", ["chat", "embed"])
def test_a_renamed_cloud_model_is_refused_through_v1_too(home, server, openai, name):
    server.models[name]["remote_host"] = "https://cloud.example"
    settings = openai | {"MODEL": "openai/chat", "EMBEDDER": "embed"}
    assert "cloud" in home.fails(RECEPTION, env=settings) and set(server.paths) == {"/api/show"}


def test_through_v1_a_thinking_model_is_asked_not_to(home, server, openai):
    server.models["chat"]["capabilities"].append("thinking")
    home.ask(env=openai | {"MODEL": "openai/chat", "EMBEDDER": "embed"})
    assert {body["reasoning_effort"] for body in server.chats + server.readings} == {"none"}


@pytest.mark.parametrize(
    ("scheme", "program"),
    [
        ("socks5", [RECEPTION]),
        ("socks", [RECEPTION]),
        ("socks5", ["-c", "from reception_palestra import crew; crew.kickoff()"]),
    ],
)
def test_a_socks_proxy_is_neither_used_nor_in_the_way(home, server, outside, scheme, program):
    home.run(*program, env={"ALL_PROXY": outside.url.replace("http", scheme)})
    assert server.chats and outside.paths == []


def test_thoughts_with_no_opening_tag_are_neither_shown_nor_stored(here, server):
    server.replies = ["Let me ponder.\n</think>\n\nCiao!"]
    assert demo.rispondi(demo.Persona(None, demo.Modello()), "Come va?")["risposta"] == "Ciao!"
    assert here.holding("Ciao!") and not here.holding("ponder")
    server.replies = [lambda body: "{ponder} </think>" + cite("non può", "No.")(body)]
    assert reception.crea_crew().kickoff().raw.startswith("No.")


@pytest.mark.parametrize(
    ("path", "status", "said", "remedy"),
    [
        ("/v1/chat/completions", 403, "Project p does not have access to model m", "abilitalo"),
        ("/v1/embeddings", 401, "Incorrect API key provided", "OPENAI_API_KEY"),
        ("/v1/chat/completions", 500, "llama runner: out-of-memory", "più piccolo"),
        ("/api/embed", 500, "failed to allocate CPU buffer", "più piccolo"),
        ("/api/embed", 400, "do embedding request: EOF", "Riavvia Ollama"),
        ("/api/show", 404, "model not found", "ollama pull"),
    ],
)
def test_an_error_has_the_right_cure_and_the_servers_words(
    here, server, openai, path, status, said, remedy
):
    if status in (401, 403):
        os.environ.update({name: value or "" for name, value in openai.items()})
    error = {"error": said if path.startswith("/api") else {"message": said}}
    server.fault = lambda asked, body: (status, error) if asked == path else None
    with pytest.raises(reception.Errore) as raised:
        reception.crea_crew().kickoff()
    assert said in str(raised.value) and remedy in str(raised.value)
    assert status == 401 or "API_KEY" not in str(raised.value)


def test_a_base_url_without_v1_is_named(home, server, openai):
    settings = openai | {"OPENAI_BASE_URL": server.url}
    error = home.fails(MEMORY, "ricorda", "Ho un cane.", env=settings)
    assert "OPENAI_BASE_URL finisce con /v1" in error and "EMBEDDER" not in error
