"""Da un'eccezione alla sua causa, e a un rimedio che possa funzionare."""

from __future__ import annotations

import re


def codice_http(errore: BaseException) -> int:
    catena = (errore, errore.__cause__)
    return next((codice for e in catena if (codice := getattr(getattr(e, "response", e), "status_code", 0))), 0)


def diagnosi_di(errore: BaseException, testo: str, nome: str, server: str, fornitore: str) -> str:
    codice, locale = codice_http(errore), fornitore == "ollama"
    if extra := re.search(r"crewai\[[\w-]+\]", testo):
        return f"Per {fornitore} manca un pacchetto. Lancia lo script con: uv run --with '{extra[0]}' ..."
    if codice in (401, 403) and locale:
        return f"{server} rifiuta la richiesta: controlla che OLLAMA_HOST porti proprio al tuo Ollama."
    if codice in (401, 403) or "_API_KEY" in testo:
        chiave = (re.findall(r"[A-Z]+_API_KEY", testo) or [f"{fornitore}_api_key"])[0]
        return f"{server}: la chiave manca o è sbagliata. Correggi {chiave.upper()} in .env."
    if "insufficient_quota" in testo or codice == 402:
        return f"{server}: il credito è finito. Ricaricalo, oppure scegli in MODEL un modello di Ollama."
    if codice == 429:
        return f"{server} ha ricevuto troppe richieste: aspetta un minuto e riprova."
    if codice == 404:
        rimedio = f"Scaricalo con: ollama pull {nome}" if locale else "Controlla MODEL ed EMBEDDER in .env."
        return f"{server} non ha il modello {nome}. {rimedio}"
    if not codice and re.search("timeout|timed out", testo, re.I):
        return f"{server} non risponde in tempo: riprova o, se è solo lento, alza ATTESA_MASSIMA in .env."
    if not codice and re.search("connect|ReadError|ProtocolError", testo, re.I):
        rimedio = "Avvialo con: ollama serve" if locale else "Controlla la rete e OPENAI_BASE_URL."
        return f"Non riesco a raggiungere {server.replace('Il server', 'il server')}. {rimedio}"
    rimedi = {
        r"context.(length|size|window)": "Scrivi in FINESTRA quanti token regge davvero il modello.",
        r"more system memory|out of memory": "Chiudi altri programmi, o scegli un modello più piccolo.",
        r"support (tools|embeddings)": "Scegli in MODEL o in EMBEDDER un modello che lo sappia fare.",
        r"\bNaN\b": "Scrivi quel testo con altre parole, o scegli un altro EMBEDDER.",
    }
    rimedio = "Riavvia Ollama (ollama serve) e riprova." if locale else "Riprova tra poco."
    if 400 <= codice < 500 or codice == 501:  # la stessa richiesta avrebbe la stessa risposta
        rimedio = "Controlla MODEL ed EMBEDDER in .env, o scegli un altro modello."
    rimedio = next((r for indizio, r in rimedi.items() if re.search(indizio, testo, re.I)), rimedio)
    return f"{server} ha dato un errore con {nome}: {' '.join(str(errore).split())[:200]}. {rimedio}"
