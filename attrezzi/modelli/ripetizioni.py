"""Lascia che un modello di Ollama ripeta le parole che ha appena copiato.

Prima della 0.32.10, Ollama penalizza ogni parola scritta da poco: dopo aver citato «alle 23:00»,
il modello ripiega su «a mezzanotte». La pagina /v1, che CrewAI usa, non permette di togliere la
penalità; /api/chat sì.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from attrezzi.base.testo import Json
from attrezzi.modelli.server import Server

if TYPE_CHECKING:
    import httpx

SENZA_PENALITA_DALLA = (0, 32, 10)
NESSUNA_PENALITA = 1.0
# A sinistra come le chiama /v1, a destra come le chiama /api/chat.
OPZIONI_DI_OLLAMA = {
    "temperature": "temperature",
    "max_tokens": "num_predict",
    "top_p": "top_p",
    "seed": "seed",
    "stop": "stop",
    "frequency_penalty": "frequency_penalty",
    "presence_penalty": "presence_penalty",
}


def penalizza_le_ripetizioni(server: Server, nome: str) -> bool:
    if not server.locale:
        return False
    with server.collegamento(nome) as ollama:
        risposta = ollama.get("/api/version")
    scritta = re.search(r'"version": ?"(\d+)\.(\d+)\.(\d+)', risposta.text)
    return scritta is not None and tuple(map(int, scritta.groups())) < SENZA_PENALITA_DALLA


def chiede_solo_uno_schema(richiesta: Json) -> bool:
    """Vero se ha solo testi, e vuole un JSON: strumenti e immagini restano su /v1."""
    ha_uno_schema = "json_schema" in richiesta.get("response_format", {})
    solo_testi = all(isinstance(voce.get("content"), str) for voce in richiesta["messages"])
    return ha_uno_schema and solo_testi and not richiesta.get("tools")


def per_api_chat(richiesta: Json) -> Json:
    opzioni = {"repeat_penalty": NESSUNA_PENALITA}
    for nome, suo_nome in OPZIONI_DI_OLLAMA.items():
        if nome in richiesta:
            opzioni[suo_nome] = richiesta[nome]
    tradotta = {
        "model": richiesta["model"],
        "messages": richiesta["messages"],
        "format": richiesta["response_format"]["json_schema"]["schema"],
        "options": opzioni,
        "stream": False,
    }
    if sforzo := richiesta.get("reasoning_effort"):
        tradotta["think"] = False if sforzo == "none" else sforzo
    return tradotta


def da_api_chat(risposta: Json) -> Json:
    letti = risposta.get("prompt_eval_count", 0)
    scritti = risposta.get("eval_count", 0)
    scelta = {"message": risposta["message"], "finish_reason": risposta.get("done_reason")}
    uso = {"prompt_tokens": letti, "completion_tokens": scritti, "total_tokens": letti + scritti}
    return {"choices": [scelta], "usage": uso}


@cache
def classe_senza_penalita() -> Callable[[Callable[[], bool]], object]:
    """Un interceptor: con questi CrewAI lascia ritoccare le richieste di un LLM."""
    import httpx
    from crewai.llms.hooks.base import BaseInterceptor

    class SenzaPenalita(BaseInterceptor[httpx.Request, httpx.Response]):
        def __init__(self, serve: Callable[[], bool]) -> None:
            self.serve = serve

        def on_outbound(self, message: httpx.Request) -> httpx.Request:
            richiesta = json.loads(message.content)
            if not (self.serve() and chiede_solo_uno_schema(richiesta)):
                return message
            return con_un_altro_corpo(message, per_api_chat(richiesta))

        def on_inbound(self, message: httpx.Response) -> httpx.Response:
            if not (self.serve() and message.is_success):
                return message
            risposta = json.loads(message.read())
            if "choices" in risposta:  # viene da /v1
                return message
            return httpx.Response(message.status_code, json=da_api_chat(risposta))

    return SenzaPenalita


def con_un_altro_corpo(originale: httpx.Request, corpo: Json) -> httpx.Request:
    """La stessa richiesta, con la stessa attesa massima, ma per /api/chat."""
    import httpx

    pagina = originale.url.join("../../api/chat")  # da /v1/chat/completions
    intestazioni = originale.headers.copy()
    del intestazioni["Content-Length"]
    return httpx.Request(
        "POST", pagina, headers=intestazioni, json=corpo, extensions=originale.extensions
    )
