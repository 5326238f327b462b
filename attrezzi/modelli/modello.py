"""Il modello di chat scelto da MODEL, con il suo embedder."""

from __future__ import annotations

import re
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import impostazione_intera
from attrezzi.base.terminale import avvisa
from attrezzi.base.testa import testa
from attrezzi.modelli.avvio_crewai import prepara_crewai
from attrezzi.modelli.chat import classe_chat
from attrezzi.modelli.embedder import Embedder
from attrezzi.modelli.scelto import modello_scelto
from attrezzi.modelli.server import Server

if TYPE_CHECKING:
    import crewai


FINESTRA, MAX_RISPOSTA = 4096, 600  # in token: oltre la finestra, molti server tagliano il prompt senza dirlo
PER_RAGIONARE = 900  # i token in più per un modello che non sa farne a meno
SENZA_MODELLO = "Senza modello cerco per parole. Per accenderlo scrivi MODEL=ollama/qwen2.5:7b nel file .env."


class Modello(Server):
    """Con «nessuno» non è acceso. Se `embedder` manca, lo sceglie scegli_embedder."""

    def __init__(self, scelta: str = "", embedder: Mapping[str, Any] | None = None) -> None:
        scelta = modello_scelto(scelta)
        self.acceso = scelta.lower() != "nessuno"
        if not self.acceso:
            scelta = "ollama/nessuno"  # un Agent vuole comunque un LLM: questo non viene mai chiamato
        elif scelta.lower().startswith("gpt-") and ":" not in scelta and "/" not in scelta:
            scelta = f"openai/{scelta.lower()}"
        fornitore, _, self.nome = scelta.partition("/")
        if not (fornitore and self.nome):
            esempio = f"ollama/{scelta.strip('/') if '/' not in scelta else 'qwen2.5:7b'}"
            raise Errore(f"MODEL={scelta} non dice dove gira il modello. Per Ollama scrivi MODEL={esempio}")
        super().__init__(fornitore.lower().removesuffix("_chat"))
        self.scelta = f"{self.fornitore}/{self.nome}"
        self.per_vettori = Embedder(embedder or testa().scegli_embedder(self.scelta))
        self.embedder, self.vettore = self.per_vettori.nome, self.per_vettori.vettore
        grande = self.di_openai or not self.acceso
        self.finestra = impostazione_intera("FINESTRA", 30_900 if grande else FINESTRA, 2048, "token")
        self.firma, self.ragiona = "", False
        self.ragiona_sempre = "gpt-oss" in self.nome.lower()
        self.varianti: dict[str, Modello] = {}

    @property
    def max_risposta(self) -> int:
        return MAX_RISPOSTA + min(PER_RAGIONARE, self.finestra // 5) * self.ragiona_sempre

    @property
    def spazio(self) -> int:
        """I token che restano a noi, tolti quelli della risposta e delle frasi che aggiunge CrewAI."""
        return self.finestra - self.max_risposta - 300

    def con_embedder(self, specifica: Mapping[str, Any] | None) -> Modello:
        """Lo stesso modello con un altro embedder. Con None resta il suo, e non diventa quello di OpenAI."""
        if not self.acceso or specifica is None or specifica == self.per_vettori.specifica:
            return self
        if repr(specifica) not in self.varianti:
            self.varianti[repr(specifica)] = altro = Modello(self.scelta, specifica)
            if self.locale and not altro.per_vettori.in_casa:
                avvisa(f"L'embedder scelto è di {altro.per_vettori.fornitore}: i testi possono uscire dal computer.")
        return self.varianti[repr(specifica)]

    def verifica(self) -> None:
        """Controlla i modelli prima di cominciare: dopo, CrewAI nasconderebbe il guasto."""
        if self.firma or not self.acceso:
            return
        self.rifiuta_il_cloud(self.nome)
        self.per_vettori.rifiuta_il_cloud(self.embedder)
        if self.locale:
            with self.collegamento(self.nome) as server:
                capacita = self.capacita(server, self.nome, "completion")
            self.ragiona = "thinking" in capacita
            self.ragiona_sempre |= "gptoss" in capacita
        self.per_vettori.verifica()
        self.firma = self.per_vettori.firma

    def scalda(self) -> None:
        """Fa caricare il modello a Ollama mentre noi importiamo CrewAI. Un guasto si vedrà alla domanda."""

        def carica_modello() -> None:
            with suppress(Errore), self.collegamento(self.nome) as server:
                server.post("/api/generate", json={"model": self.nome}, timeout=self.attesa)

        if self.locale and self.acceso:
            self.verifica()
            threading.Thread(target=carica_modello, daemon=True).start()

    def vettori(self, testi: list[str], domande: bool = False) -> list[list[float]]:
        return self.per_vettori.vettori(testi, domande)

    @cached_property
    def llm(self) -> crewai.BaseLLM:
        """Il modello di chat, come lo vuole CrewAI."""
        prepara_crewai()
        from crewai import LLM

        scelte: dict[str, Any] = {"timeout": self.attesa / 2, "max_retries": 1}
        if self.in_casa:  # riprovare raddoppierebbe solo l'attesa
            scelte = {"timeout": self.attesa, "max_retries": 0}
        if self.fornitore == "gemini":  # ignora timeout, e conta in millisecondi
            scelte = {"client_params": {"http_options": {"timeout": self.attesa * 1000}}}
        with self.guasti(self.nome):
            if self.fornitore in ("ollama", "openai"):
                chiave = "ollama" if self.locale else self.chiave()
                interno = LLM(model=self.nome, provider=self.fornitore, base_url=self.url, api_key=chiave, **scelte)
            else:
                interno = LLM(model=self.scelta, **scelte)
        proprio = self.locale or (self.in_casa and not re.match(r"gpt-\d|o\d", self.nome))  # gpt-5 la rifiuta
        return classe_chat()(model=self.nome, temperature=0 if proprio else None, interno=interno, modello=self)
