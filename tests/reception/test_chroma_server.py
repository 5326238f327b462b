"""CHROMA_URL, against a real `chroma run` on loopback."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from support.home import RECEPTION, ROOT, Home, reply
from support.server import HANG


@pytest.fixture
def chroma(home, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    documented = re.search(
        r"uvx --from \S+ (chroma run .*)", (ROOT / "docs/reference.md").read_text("utf-8")
    )
    arguments = documented[1].replace("0.0.0.0", "127.0.0.1").split()[1:]
    program = shutil.which("chroma", path=Path(sys.executable).parent)
    command = [program, *arguments, "--port", str(port)]
    home.settings["CHROMA_URL"] = url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        for _ in range(300):
            try:
                httpx.get(f"{url}/api/v2/heartbeat", trust_env=False)
                break
            except httpx.TransportError:
                time.sleep(0.2)
        yield process
        process.kill()


def test_two_machines_share_one_index(home, server, chroma, tmp_path):
    other = Home(tmp_path / "other", **home.settings)
    shutil.copytree(home.knowledge, other.knowledge)
    first = home.ask("--cerca", "ospite")
    server.forget()
    assert other.ask("--cerca", "ospite") == first and server.embedded == ["ospite"]
    assert list(home.data.rglob("chroma*")) == []

    # Each desk answers from its own copy of the documents, even while the copies differ.
    other.write(
        "knowledge/regolamento.txt", home.rules.read_text("utf-8").replace("paga 8", "paga 9")
    )
    with home.start(RECEPTION, "--chat", "--cerca", "--json") as chat:
        assert reply(chat, "ospite") == first
        assert "paga 9" in other.ask("--cerca", "ospite")["risposta"]
        assert reply(chat, "ospite") == first

    other.ask("--azzera", "knowledge")
    server.forget()
    assert home.ask("--cerca", "ospite") == first and len(server.embedded) == 17


def test_the_server_going_away_fails_the_question(home, chroma):
    with home.start(RECEPTION, "--chat", "--json") as chat:
        assert reply(chat, "ospite")["esito"] == "risposta"
        chroma.kill()
        chroma.wait()
        out, err = chat.communicate("lucchetto\n")
    assert (
        chat.returncode == 1 and "chroma run" in err and "chroma run" in json.loads(out)["errore"]
    )
    assert "chroma run" in home.fails(RECEPTION, "--azzera", "knowledge")


def test_a_server_that_hangs(home, server):
    server.fault = lambda path, body: HANG if path.startswith("/api/v2") else None
    assert "chroma run" in home.fails(
        RECEPTION, "--cerca", env={"CHROMA_URL": server.url, "ATTESA_MASSIMA": "2"}
    )
