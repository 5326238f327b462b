"""Da un'eccezione a ciò che ha detto il server, e a un rimedio che possa funzionare."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

PACCHETTO_DI_CREWAI = re.compile(r"crewai\[[\w-]+\]")  # «crewai[anthropic]»
NOME_DI_UNA_CHIAVE = re.compile(r"[A-Z_]+_API_KEY")  # «DEEPSEEK_API_KEY»
LUNGHEZZA_DEL_MESSAGGIO = 300
RIAVVIA_OLLAMA = "Riavvia Ollama (ollama serve) e riprova."

# Per gli errori che hanno lo stesso codice: un pezzo del messaggio del server, e il suo rimedio.
RIMEDI = {
    ("context length", "context size", "context window"): (
        "Scrivi in FINESTRA quanti token regge davvero il modello."
    ),
    ("system memory", "out of memory", "to allocate"): (
        "Chiudi altri programmi, o scegli un modello più piccolo."
    ),
    ("support tools", "support embeddings"): (
        "Scegli in MODEL o in EMBEDDER un modello che lo sappia fare."
    ),
    (" nan",): "Scrivi quel testo con altre parole, o scegli un altro EMBEDDER.",
    ("do embedding request", "runner process", "runner has"): (
        f"Il modello si è fermato. {RIAVVIA_OLLAMA} Se succede ancora, scegline un altro."
    ),
    ("proxy",): "Correggi o togli HTTP_PROXY, HTTPS_PROXY e ALL_PROXY.",
}


def codice_http(errore: BaseException) -> int:
    for anello in (errore, errore.__cause__):
        risposta = getattr(anello, "response", anello)
        if codice := getattr(risposta, "status_code", 0):
            return codice
    return 0


def parole_del_server(errore: BaseException) -> str:
    """Il messaggio che sta nella sua risposta; se non ha risposto, quello dell'eccezione."""
    messaggio: Any = str(errore) or type(errore).__name__
    for anello in (errore.__cause__, errore):
        with suppress(AttributeError, KeyError, TypeError, ValueError, RuntimeError):
            risposta = vars(anello)["response"]
            messaggio = risposta.text or messaggio
            messaggio = risposta.json()["error"]
            messaggio = messaggio["message"]
    return " ".join(str(messaggio).split())[:LUNGHEZZA_DEL_MESSAGGIO]


def diagnosi_di(
    errore: BaseException, testo: str, nome: str, server: str, fornitore: str, url: str = ""
) -> str:
    """La nostra ipotesi, e sempre le parole del server.

    Se l'ipotesi è sbagliata, restano quelle.
    """
    detto = parole_del_server(errore)
    codice = codice_http(errore)
    testo = f"{testo} {detto}"
    if codice:
        ipotesi = per_il_codice(codice, testo, nome, server, fornitore, url)
    else:
        ipotesi = senza_risposta(testo, server, fornitore)
    if not ipotesi:
        ipotesi = f"{server} ha dato un errore con {nome}. {rimedio_per(codice, detto, fornitore)}"
    return f"{ipotesi} (Dice: «{detto}»)"


def per_il_codice(codice: int, testo: str, nome: str, server: str, fornitore: str, url: str) -> str:
    ollama = fornitore == "ollama"
    if codice in (401, 403) and ollama:
        return f"{server} rifiuta la richiesta: controlla che OLLAMA_HOST porti al tuo Ollama."
    if codice == 401:
        return chiave_sbagliata(testo, server, fornitore)
    if codice == 403:
        return (
            f"{server} non ti permette di usare {nome}: abilitalo per il tuo progetto, o cambialo."
        )
    if "insufficient_quota" in testo or codice == 402:
        return f"{server}: il credito è finito. Ricaricalo, o scegli in MODEL un modello di Ollama."
    if codice == 429:
        return f"{server} ha ricevuto troppe richieste: aspetta un minuto e riprova."
    if codice == 404 and ollama:
        return f"{server} non ha il modello {nome}. Scaricalo con: ollama pull {nome}"
    if codice == 404 and url and "/v1" not in url:
        variabile = "OPENAI_BASE_URL" if fornitore == "openai" else "il suo indirizzo"
        return f"{server} non trova la pagina. Di solito {variabile} finisce con /v1: aggiungilo."
    if codice == 404:
        return f"{server} non ha il modello {nome}. Controlla MODEL ed EMBEDDER in .env."
    return ""


def senza_risposta(testo: str, server: str, fornitore: str) -> str:
    minuscolo = testo.lower()
    if pacchetto := PACCHETTO_DI_CREWAI.search(testo):
        comando = f"uv run --with '{pacchetto[0]}' ..."
        return f"Per {fornitore} manca un pacchetto. Lancia lo script con: {comando}"
    if "_API_KEY" in testo:
        return chiave_sbagliata(testo, server, fornitore)
    if "timeout" in minuscolo or "timed out" in minuscolo:
        return (
            f"{server} non risponde in tempo: riprova o, se è lento, alza ATTESA_MASSIMA in .env."
        )
    if any(indizio in minuscolo for indizio in ("connect", "readerror", "protocolerror")):
        chi = server.replace("Il server", "il server")
        if fornitore == "ollama":
            return f"Non riesco a raggiungere {chi}. Avvialo con: ollama serve"
        return f"Non riesco a raggiungere {chi}. Controlla la rete e il suo indirizzo, in .env."
    return ""


def chiave_sbagliata(testo: str, server: str, fornitore: str) -> str:
    nominata = NOME_DI_UNA_CHIAVE.search(testo)
    chiave = nominata[0] if nominata else nome_della_chiave(fornitore)
    return f"{server}: la chiave manca o è sbagliata. Correggi {chiave} in .env."


def nome_della_chiave(fornitore: str) -> str:
    return f"{fornitore.removeprefix('hosted_')}_API_KEY".upper()


def rimedio_per(codice: int, detto: str, fornitore: str) -> str:
    semplice = detto.lower().replace("-", " ").replace("_", " ")
    for indizi, rimedio in RIMEDI.items():
        if any(indizio in semplice for indizio in indizi):
            return rimedio
    if 400 <= codice < 500 or codice == 501:  # la stessa richiesta avrebbe la stessa risposta
        return "Controlla MODEL ed EMBEDDER in .env, o scegli un altro modello."
    return RIAVVIA_OLLAMA if fornitore == "ollama" else "Riprova tra poco."
