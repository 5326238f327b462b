"""Un server di modelli: dov'è, che cosa sa fare, e che cosa dire quando si guasta."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import impostazione, impostazione_intera
from attrezzi.base.indirizzi import (
    OPENAI,
    QUESTO_COMPUTER,
    SERVER_PROPRI,
    host_di,
    indirizzo,
    indirizzo_del_fornitore,
    nella_tua_rete,
    senza_proxy,
    su_questo_computer,
)
from attrezzi.base.terminale import avanzamento, conferma
from attrezzi.base.testo import Json
from attrezzi.modelli.diagnosi import codice_http, diagnosi_di, nome_della_chiave

if TYPE_CHECKING:
    import httpx

ATTESA_DI_UN_CONTROLLO = 10  # in secondi
SE_NON_SA_FARLO = {
    "embedding": "non è un embedder: scrivi in .env, per esempio, EMBEDDER=embeddinggemma",
    "completion": "non è un modello di chat: scrivi in .env, per esempio, MODEL=ollama/qwen2.5:7b",
}


class Guasto(Errore):
    """Un errore del server di modelli, con il suo codice HTTP se ne ha dato uno."""

    codice = 0


class Server:
    def __init__(self, fornitore: str, url: str = "") -> None:
        self.fornitore = fornitore
        self.locale = fornitore == "ollama"
        self.come_openai = fornitore == "openai" or fornitore in SERVER_PROPRI
        self.attesa = impostazione_intera("ATTESA_MASSIMA", 300, 1, "secondi")
        if self.locale:
            self.url = indirizzo("OLLAMA_HOST", 11434, url)
        else:
            url = url or indirizzo_del_fornitore(fornitore)
            self.url = url.replace("://0.0.0.0", f"://{QUESTO_COMPUTER}")
        if self.url and not (self.url.startswith(("http://", "https://")) and host_di(self.url)):
            dove = "in OPENAI_BASE_URL " if fornitore == "openai" else ""
            raise Errore(
                f"{self.url} non è un indirizzo: {dove}scrivilo come http://localhost:8080/v1"
            )
        self.host = host_di(self.url)
        self.in_casa = self.locale or nella_tua_rete(self.url)
        if self.in_casa:
            senza_proxy(self.host)
        self.di_openai = fornitore == "openai" and self.host == host_di(OPENAI)

    @property
    def destinatario(self) -> str:
        """A chi vanno i testi. A nessuno, se restano su questo computer."""
        if su_questo_computer(self.url):
            return ""
        return "OpenAI" if self.di_openai else self.host or self.fornitore

    def chiave(self) -> str:
        """Quella di OpenAI va solo a OpenAI, o dove porta OPENAI_BASE_URL.

        Un server tuo ne fa a meno.
        """
        for fornitore in SERVER_PROPRI:
            suo = indirizzo_del_fornitore(fornitore).replace("://0.0.0.0", f"://{QUESTO_COMPUTER}")
            if self.url == suo and (
                self.fornitore == fornitore or suo != indirizzo_del_fornitore("openai")
            ):
                return impostazione(nome_della_chiave(fornitore), "nessuna")
        chiave = impostazione("OPENAI_API_KEY")
        if self.di_openai and not chiave:
            raise Errore(
                "Manca la chiave di OpenAI, che serve anche all'embedder: "
                "scrivi OPENAI_API_KEY in .env."
            )
        return chiave or "nessuna"

    def rifiuta_il_cloud(self, nome: str, remoto: bool = False) -> None:
        """Ollama inoltra al suo cloud i nomi che finiscono così, e non sempre lo dichiara."""
        remoto |= nome.lower().endswith((":cloud", "-cloud")) or self.host.endswith("ollama.com")
        if self.in_casa and remoto:
            raise Errore(
                f"{nome} gira nel cloud, e i dati uscirebbero dal computer: "
                "scegli un modello locale."
            )

    @contextmanager
    def collegamento(self, nome: str) -> Iterator[httpx.Client]:
        import httpx

        cifrato = self.url.startswith("https")  # se no, caricare i certificati è tempo perso
        attesa = min(ATTESA_DI_UN_CONTROLLO, self.attesa)
        with (
            self.guasti(nome),
            httpx.Client(base_url=self.url, timeout=attesa, verify=cifrato) as server,
        ):
            yield server

    def controlla_modello(self, nome: str, richiesta: str) -> list[str]:
        """Le capacità di un modello, se il server è un Ollama: con qualunque nome lo si chiami."""
        self.rifiuta_il_cloud(nome)
        if not self.in_casa:
            return []
        with self.collegamento(nome) as server:
            if self.locale:
                return self.capacita(server, nome, richiesta)
            radice = self.url.rstrip("/").removesuffix("/v1")
            risposta = server.post(f"{radice}/api/show", json={"model": nome})
        # Un altro programma può rispondere qualunque cosa.
        with suppress(ValueError, AttributeError):
            if risposta.is_success:
                return self.leggi_scheda(risposta.json(), nome, richiesta)
        return []

    def capacita(self, server: httpx.Client, nome: str, richiesta: str) -> list[str]:
        """Chiede a Ollama che cosa sa fare un modello, e offre di scaricarlo se manca."""
        risposta = server.post("/api/show", json={"model": nome})
        if risposta.status_code == 404 and conferma(f"A Ollama manca {nome}. Lo scarico?"):
            self.scarica(nome)
            risposta = server.post("/api/show", json={"model": nome})
        with self.guasti(nome):
            scheda = risposta.raise_for_status().json()
        return self.leggi_scheda(scheda, nome, richiesta)

    def leggi_scheda(self, scheda: Json, nome: str, richiesta: str) -> list[str]:
        """Le capacità del modello, seguite dalla sua famiglia."""
        self.rifiuta_il_cloud(nome, bool(scheda.get("remote_host")))
        capacita = scheda.get("capabilities", [richiesta])
        if richiesta not in capacita:
            raise Errore(f"{nome} {SE_NON_SA_FARLO[richiesta]}")
        dettagli = scheda.get("details") or {}
        return [*capacita, str(dettagli.get("family"))]

    def scarica(self, nome: str) -> None:
        """Fa «ollama pull», con la barra di avanzamento."""
        import ollama

        try:
            with avanzamento(f"Scarico {nome}", None) as aggiorna:
                for passo in ollama.Client(self.url, timeout=self.attesa).pull(nome, stream=True):
                    aggiorna(total=passo.total, completed=passo.completed)
        except ollama.ResponseError as errore:
            rimedio = f"Riprova: ollama pull {nome}"
            raise Errore(f"Non ho potuto scaricare {nome} ({errore.error}). {rimedio}") from errore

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
        if self.locale:
            server = f"Ollama ({self.url})"
        elif self.di_openai or not self.url:
            server = self.destinatario
        else:
            server = f"Il server {self.url}"
        return diagnosi_di(errore, f"{errore!r} {causa!r}", nome, server, self.fornitore, self.url)
