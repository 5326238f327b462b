"""Il modello di chat scelto da MODEL, con il suo embedder."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import impostazione_intera
from attrezzi.base.terminale import DA_COMANDO, avvisa_una_volta
from attrezzi.base.testa import testa
from attrezzi.modelli.avvio_crewai import prepara_crewai
from attrezzi.modelli.chat import classe_chat
from attrezzi.modelli.embedder import Embedder
from attrezzi.modelli.ripetizioni import classe_senza_penalita, penalizza_le_ripetizioni
from attrezzi.modelli.scelto import modello_scelto
from attrezzi.modelli.server import Server

if TYPE_CHECKING:
    import crewai

# In token. Oltre la finestra, molti server tagliano il prompt senza dirlo.
FINESTRA = 4096
FINESTRA_DI_OPENAI = 30_900
FINESTRA_MINIMA = 2048
MAX_RISPOSTA = 600
PER_RAGIONARE = 900  # in più, per un modello che non sa farne a meno
PER_CREWAI = 300  # le frasi che aggiunge lui

NOME_DI_OPENAI = re.compile(r"(?i)gpt-\d[^:/]*")  # «gpt-4.1-mini»; «gpt-oss» è di Ollama
SENZA_TEMPERATURA = re.compile(r"gpt-\d|o\d")  # «gpt-5» e «o3» la rifiutano
SENZA_MODELLO = (
    "Senza modello cerco per parole. Per accenderlo scrivi MODEL=ollama/qwen2.5:7b nel file .env."
)


def fornitore_e_nome(scelta: str) -> tuple[str, str]:
    if NOME_DI_OPENAI.fullmatch(scelta):
        return "openai", scelta.lower()
    fornitore, barra, nome = scelta.partition("/")
    if not (fornitore and nome):
        esempio = "qwen2.5:7b" if barra else scelta
        rimedio = f"Per Ollama scrivi MODEL=ollama/{esempio}"
        raise Errore(f"MODEL={scelta} non dice dove gira il modello. {rimedio}")
    return fornitore.lower().removesuffix("_chat"), nome


class Modello(Server):
    """Con «nessuno» non è acceso. Se `embedder` manca, lo sceglie scegli_embedder."""

    def __init__(self, scelta: str = "", embedder: Mapping[str, Any] | None = None) -> None:
        scelta = modello_scelto(scelta)
        self.acceso = scelta.lower() != "nessuno"
        if not self.acceso:
            scelta = "ollama/nessuno"  # un Agent vuole comunque un LLM, che non viene mai chiamato
        fornitore, self.nome = fornitore_e_nome(scelta)
        super().__init__(fornitore)
        self.scelta = f"{self.fornitore}/{self.nome}"
        self.per_vettori = Embedder(embedder or testa().scegli_embedder(self.scelta))
        self.embedder = self.per_vettori.nome
        self.vettore = self.per_vettori.vettore
        finestra = FINESTRA_DI_OPENAI if self.di_openai or not self.acceso else FINESTRA
        self.finestra = impostazione_intera("FINESTRA", finestra, FINESTRA_MINIMA, "token")
        self.firma = ""
        self.ragiona = False
        self.penalizza = False  # vero se il server scoraggia le ripetizioni
        self.ragiona_sempre = "gpt-oss" in self.nome.lower()
        self.varianti: dict[str, Modello] = {}
        if DA_COMANDO.is_set() and self.in_casa and self.per_vettori.in_casa:
            # Così httpx non prova nemmeno a capire un proxy che non serve.
            os.environ["no_proxy"] = "*"

    @property
    def max_risposta(self) -> int:
        if self.ragiona_sempre:
            return MAX_RISPOSTA + min(PER_RAGIONARE, self.finestra // 5)
        return MAX_RISPOSTA

    @property
    def spazio(self) -> int:
        """I token che restano a noi."""
        return self.finestra - self.max_risposta - PER_CREWAI

    def con_embedder(self, specifica: Mapping[str, Any] | None) -> Modello:
        """Lo stesso modello con un altro embedder.

        Con None resta il suo, e non quello di OpenAI.
        """
        if not self.acceso or specifica is None or specifica == self.per_vettori.specifica:
            return self
        if repr(specifica) not in self.varianti:
            self.varianti[repr(specifica)] = Modello(self.scelta, specifica)
        return self.varianti[repr(specifica)]

    def cosa_esce(self) -> list[str]:
        """Che cosa lascia questo computer, e per andare dove."""
        avvisi = []
        if self.acceso and self.destinatario:
            cosa = "domande, brani dei documenti e ricordi"
            avvisi.append(f"Escono dal computer, verso {self.destinatario} (il modello): {cosa}.")
        if self.acceso and self.per_vettori.destinatario:
            cosa = "documenti interi, domande e ricordi"
            avvisi.append(
                f"Escono dal computer, verso {self.per_vettori.destinatario} (l'embedder): {cosa}."
            )
        return avvisi

    def verifica(self) -> None:
        """Controlla i modelli prima di cominciare: dopo, CrewAI nasconderebbe il guasto."""
        if self.firma or not self.acceso:
            return
        self.per_vettori.rifiuta_il_cloud(self.embedder)
        capacita = self.controlla_modello(self.nome, "completion")
        self.ragiona = "thinking" in capacita
        self.ragiona_sempre |= "gptoss" in capacita
        if not (self.locale or self.come_openai):
            assert self.llm  # se gli manca un pacchetto o la chiave, i documenti non devono partire
        self.per_vettori.verifica()
        self.penalizza = penalizza_le_ripetizioni(self, self.nome)
        for avviso in self.cosa_esce():
            avvisa_una_volta(avviso)
        self.firma = self.per_vettori.firma

    def scalda(self) -> None:
        """Fa caricare il modello a Ollama mentre importiamo CrewAI.

        Un guasto si vedrà alla domanda.
        """

        def carica_modello() -> None:
            with suppress(Errore), self.collegamento(self.nome) as server:
                server.post("/api/generate", json={"model": self.nome}, timeout=self.attesa)

        if self.locale and self.acceso:
            self.verifica()
            threading.Thread(target=carica_modello, daemon=True).start()

    def vettori(self, testi: list[str], domande: bool = False) -> list[list[float]]:
        return self.per_vettori.vettori(testi, domande)

    @property
    def chiama_embedder(self) -> Callable[[list[str]], list[list[float]]]:
        return self.per_vettori.chiama

    @cached_property
    def llm(self) -> crewai.BaseLLM:
        """Il modello di chat, come lo vuole CrewAI."""
        prepara_crewai()
        from crewai import LLM

        scelte = self.quanto_aspettare()
        if self.url:
            scelte["base_url"] = self.url
        with self.guasti(self.nome):
            if self.locale:
                scelte["interceptor"] = classe_senza_penalita()(lambda: self.penalizza)
                interno = LLM(model=self.nome, provider="ollama", api_key="ollama", **scelte)
            elif self.come_openai:
                interno = LLM(model=self.nome, provider="openai", api_key=self.chiave(), **scelte)
            else:
                interno = LLM(model=self.scelta, **scelte)
        a_zero = self.locale or (self.in_casa and not SENZA_TEMPERATURA.match(self.nome))
        temperatura = 0 if a_zero else None
        return classe_chat()(
            model=self.nome, temperature=temperatura, interno=interno, modello=self
        )

    def quanto_aspettare(self) -> dict[str, Any]:
        if self.fornitore == "gemini":  # ignora timeout, e conta in millisecondi
            return {"client_params": {"http_options": {"timeout": self.attesa * 1000}}}
        if self.in_casa:  # riprovare raddoppierebbe solo l'attesa
            return {"timeout": self.attesa, "max_retries": 0}
        return {"timeout": self.attesa / 2, "max_retries": 1}
