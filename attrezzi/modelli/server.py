"""Un server di modelli: dov'è, che cosa sa fare, e che cosa dire quando si guasta."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import (
    OPENAI,
    impostazione,
    impostazione_intera,
    indirizzo,
    indirizzo_di_openai,
    senza_proxy,
)
from attrezzi.base.terminale import avanzamento, conferma
from attrezzi.modelli.diagnosi import codice_http, diagnosi_di

if TYPE_CHECKING:
    import httpx


class Guasto(Errore):
    """Un errore del server di modelli, con il suo codice HTTP se ne ha dato uno."""

    codice = 0


class Server:
    def __init__(self, fornitore: str, url: str = "") -> None:
        self.fornitore, self.locale = fornitore, fornitore == "ollama"
        self.attesa = impostazione_intera("ATTESA_MASSIMA", 300, 1, "secondi")
        if self.locale:
            self.url = indirizzo("OLLAMA_HOST", 11434, url)
        else:
            self.url = url or indirizzo_di_openai()
            if not re.match(r"https?://[^/]", self.url):
                raise Errore(
                    f"{self.url} non è un indirizzo: in OPENAI_BASE_URL scrivilo come http://localhost:8080/v1"
                )
        self.host = urlsplit(self.url).hostname or ""
        self.in_casa = self.locale or (fornitore == "openai" and self.host in ("localhost", "127.0.0.1", "::1"))
        if self.in_casa:
            senza_proxy(self.host)
        self.di_openai = fornitore == "openai" and self.host == urlsplit(OPENAI).hostname

    def chiave(self) -> str:
        """La chiave di OpenAI. Un server tuo può farne a meno."""
        if not (chiave := impostazione("OPENAI_API_KEY")) and self.di_openai:
            raise Errore("Manca la chiave di OpenAI, che serve anche all'embedder: scrivi OPENAI_API_KEY in .env.")
        return chiave or "nessuna"

    def rifiuta_il_cloud(self, nome: str, remoto: bool = False) -> None:
        """Ollama inoltra al suo cloud i nomi che finiscono così, e non sempre lo dichiara."""
        if self.in_casa and (remoto or re.search(r"(?i)[:-]cloud$", nome) or self.host.endswith("ollama.com")):
            raise Errore(f"{nome} gira nel cloud, e i dati uscirebbero dal computer: scegli un modello locale.")

    @contextmanager
    def collegamento(self, nome: str) -> Iterator[httpx.Client]:
        import httpx

        cifrato = self.url.startswith("https")  # se no, caricare i certificati è tempo perso
        with self.guasti(nome), httpx.Client(base_url=self.url, timeout=min(10, self.attesa), verify=cifrato) as server:
            yield server

    def capacita(self, server: httpx.Client, nome: str, richiesta: str) -> list[str]:
        """Chiede a Ollama che cosa sa fare un modello e di che famiglia è, e offre di scaricarlo se manca."""
        risposta = server.post("/api/show", json={"model": nome})
        if risposta.status_code == 404 and conferma(f"A Ollama manca {nome}. Lo scarico?"):
            self.scarica(nome)
            risposta = server.post("/api/show", json={"model": nome})
        with self.guasti(nome):
            scheda = risposta.raise_for_status().json()
        self.rifiuta_il_cloud(nome, bool(scheda.get("remote_host")))
        if richiesta not in (capacita := scheda.get("capabilities", [richiesta])):
            if richiesta == "embedding":
                raise Errore(f"{nome} non è un embedder: scrivi in .env, per esempio, EMBEDDER=embeddinggemma")
            raise Errore(f"{nome} non è un modello di chat: scrivi in .env, per esempio, MODEL=ollama/qwen2.5:7b")
        return [*capacita, str((scheda.get("details") or {}).get("family"))]

    def scarica(self, nome: str) -> None:
        """Fa «ollama pull», con la barra di avanzamento."""
        import ollama

        try:
            with avanzamento(f"Scarico {nome}", None) as aggiorna:
                for passo in ollama.Client(self.url, timeout=self.attesa).pull(nome, stream=True):
                    aggiorna(total=passo.total, completed=passo.completed)
        except ollama.ResponseError as errore:
            raise Errore(f"Non ho potuto scaricare {nome} ({errore.error}). Riprova: ollama pull {nome}") from errore

    @contextmanager
    def guasti(self, nome: str) -> Iterator[None]:
        """Traduce ogni guasto del modello `nome` in un Errore con la causa e il rimedio."""
        try:
            yield
        except Errore:
            raise
        except (Exception, SystemExit) as errore:
            guasto = Guasto(self.diagnosi(errore.__cause__ or errore, errore, nome))
            guasto.codice = codice_http(errore)
            raise guasto from errore

    def diagnosi(self, causa: BaseException, errore: BaseException, nome: str) -> str:
        """Sceglie il messaggio adatto a un guasto."""
        proprio = f"Il server {self.url}" if self.fornitore == "openai" else self.fornitore
        server = f"Ollama ({self.url})" if self.locale else "OpenAI" if self.di_openai else proprio
        return diagnosi_di(errore, f"{errore!r} {causa!r}", nome, server, self.fornitore)
