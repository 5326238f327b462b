"""The web desk's server, with no browser."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from support.home import RECEPTION


def ask(address, question, member=None):
    body = {"domanda": question, "socio": member}
    response = httpx.post(f"{address}/domanda", json=body, timeout=200, trust_env=False)
    return json.loads(response.text.splitlines()[-1])


def test_a_foreign_host_or_origin_and_a_malformed_request_are_refused(serve):
    address = serve(MODEL="nessuno")
    with httpx.Client(base_url=address, trust_env=False) as client:
        page = client.get("/", headers={"Origin": address})
        assert page.status_code == 200 and page.headers["Cache-Control"] == "no-store"
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        for name, value in [
            ("Host", "a.example"),
            ("Origin", "http://a.example"),
            ("Origin", "null"),
        ]:
            assert client.post("/stato", headers={name: value}).status_code == 403
        assert client.post("/domanda", content='{"domanda": "x"}').status_code == 415
        for body in ([], {"domanda": 3}, {"domanda": "x", "socio": 3}):
            assert client.post("/domanda", json=body).status_code == 400
        assert client.post("/dimentica-tutto", json={"socio": None}).status_code == 400
        assert "2.000" in client.post("/domanda", json={"domanda": "x" * 2_000_000}).text


def test_a_busy_port_names_the_option_and_a_missing_desk_its_file(home, serve):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "--porta" in home.fails("reception_web.py", "--porta", busy.getsockname()[1])
    alone = "import sys; sys.modules['reception_palestra'] = None; import reception_web"
    assert "Manca reception_palestra.py" in home.fails("-c", alone)


@pytest.mark.parametrize("model", ["nessuno", "ollama/chat"])
def test_questions_that_arrive_together_each_get_their_own_members_answer(serve, model):
    address = serve(MODEL=model)
    with ThreadPoolExecutor() as together:
        asked = [(f"Ho la medaglia {n}. Serve il lucchetto?", f"Socio {n}") for n in range(4)]
        answers = list(together.map(lambda pair: ask(address, *pair), asked))
    for n, answer in enumerate(answers):
        assert [fact["testo"] for fact in answer["ricordi"]] == [f"Ho la medaglia {n}."]


def test_an_edit_to_the_top_reaches_the_model(home, serve, server):
    top = (home.path / RECEPTION).read_text("utf-8")
    home.write(RECEPTION, top.replace('ATTIVITA = "palestra"', 'ATTIVITA = "pizzeria"'))
    ask(serve(), "Serve il lucchetto?")
    assert "reception della pizzeria" in server.prompts[0]
