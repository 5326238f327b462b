import os
import socket

import pytest
from support.home import ROOT, SETTING, Home
from support.server import ModelServer

import memoria_demo
import reception_palestra

# CrewAI's event threads outlive a test, and with it the settings that `here` restores.
os.environ["OTEL_SDK_DISABLED"] = "true"


@pytest.fixture
def server():
    scripted = ModelServer()
    yield scripted
    scripted.stop()


@pytest.fixture
def closed_url():
    """A loopback port that we hold and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def bare(tmp_path):
    """Lone copies of the scripts, with no model."""
    return Home(tmp_path / "home")


@pytest.fixture
def home(bare, server):
    """The scripts with the five sample articles, on a scripted Ollama."""
    bare.settings.update(MODEL="ollama/chat", EMBEDDER="embed", OLLAMA_HOST=server.url)
    bare.rules = bare.write(
        "knowledge/regolamento.txt", (ROOT / "knowledge/regolamento_palestra.txt").read_bytes()
    )
    return bare


@pytest.fixture
def openai(server):
    """Settings that turn `home` to a scripted OpenAI."""
    return {
        "MODEL": "openai/gpt-5-mini",
        "EMBEDDER": None,
        "OPENAI_API_KEY": "sk-test",
        "OPENAI_BASE_URL": f"{server.url}/v1",
    }


@pytest.fixture
def here(home, monkeypatch):
    """`home`, for the scripts imported into this process."""
    before = dict(os.environ)
    for name in filter(SETTING.match, before):
        del os.environ[name]
    os.environ.update(home.settings, OTEL_SDK_DISABLED="true")
    for script in (reception_palestra, memoria_demo):
        monkeypatch.setattr(script, "casa", lambda: home.path)
        script.carica_env.cache_clear()
        script.prepara_crewai.cache_clear()
    yield home
    os.environ.clear()
    os.environ.update(before)
