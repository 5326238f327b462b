"""L'embedder descritto da un dizionario di CrewAI, chiamato in
modo che nessun guasto passi muto.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any

from attrezzi.base.errori import Errore
from attrezzi.base.testo import impronta
from attrezzi.modelli.avvio_crewai import prepara_crewai
from attrezzi.modelli.server import Guasto, Server

Vettori = list[list[float]]

PREFISSI = {  # alcuni embedder vogliono sapere se un testo è una domanda o un documento
    "nomic-embed": ("search_query: ", "search_document: "),
    "embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    "mxbai-embed": ("Represent this sentence for searching relevant passages: ", ""),
    "multilingual-e5": ("query: ", "passage: "),
}
SE_E_TROPPO_LUNGO = ("context length", "context size", "too large to process")
TROPPO_CORTO_DA_DIVIDERE = 50
EMBEDDER_DI_ESEMPIO = '{"provider": "ollama", "config": {"model_name": "embeddinggemma"}}'


class TestoRifiutato(Guasto):
    """L'embedder funziona, ma per questo testo non dà dei numeri."""


class Embedder(Server):
    def __init__(self, specifica: Mapping[str, Any]) -> None:
        if not isinstance(specifica, Mapping) or "provider" not in specifica:
            raise Errore(f"Scrivi l'embedder come {EMBEDDER_DI_ESEMPIO}.")
        self.specifica = specifica
        self.config = specifica.get("config", {})
        url = self.config.get("url") or self.config.get("api_base") or ""
        super().__init__(specifica["provider"], url)
        self.nome = (
            self.config.get("model_name", "").removeprefix("ollama/").removeprefix("openai/")
        )
        if not self.nome and self.fornitore in ("ollama", "openai"):
            dove = 'va in "config", alla voce "model_name"'
            raise Errore(f"Nell'embedder manca il nome del modello: {dove}.")
        self.firma = ""  # lo identifica, dopo verifica(): vettori di firme diverse non si mescolano
        self.vettore = lru_cache(maxsize=16)(self.vettore_della_domanda)

    def vettore_della_domanda(self, domanda: str) -> list[float]:
        return self.vettori([domanda], domande=True)[0]

    def chiave(self) -> str:
        return self.config.get("api_key") or super().chiave()

    def verifica(self) -> None:
        if self.firma:
            return
        self.controlla_modello(self.nome, "embedding")
        if self.locale:
            with self.collegamento(self.nome) as server:
                modelli = server.get("/api/tags").json()["models"]
            versioni = {nome_intero(modello["name"]): modello.get("digest") for modello in modelli}
            nome = nome_intero(self.nome)
            self.firma = impronta(f"{nome} {versioni.get(nome)}")
        elif self.fornitore == "openai":
            self.chiave()
            self.firma = impronta(f"{self.url}{self.nome}{self.config.get('dimensions') or ''}")
        else:
            self.firma = impronta(repr(self.specifica))

    def prefisso(self, domande: bool) -> str:
        for famiglia, (per_le_domande, per_i_documenti) in PREFISSI.items():
            if famiglia in self.nome.lower():
                return per_le_domande if domande else per_i_documenti
        return ""

    def vettori(self, testi: list[str], domande: bool = False) -> Vettori:
        """L'embedding di ogni testo: la lista di numeri che ne rappresenta il significato."""
        try:
            with self.guasti(self.nome):
                vettori = self.chiama([self.prefisso(domande) + testo for testo in testi])
                if len(vettori) != len(testi) or not all(vettori):
                    raise ValueError("mancano dei vettori")
                if not all(math.isfinite(sum(vettore)) for vettore in vettori):
                    raise ValueError("un vettore contiene NaN")
        except Guasto as guasto:
            causa = str(guasto.__cause__)
            if "NaN" in causa:
                raise TestoRifiutato(str(guasto)) from guasto
            troppo_lungo = any(indizio in causa for indizio in SE_E_TROPPO_LUNGO)
            if not troppo_lungo or max(map(len, testi)) < TROPPO_CORTO_DA_DIVIDERE:
                raise
            return [self.media_delle_meta(testo, domande) for testo in testi]
        return vettori

    def media_delle_meta(self, testo: str, domande: bool) -> list[float]:
        """Per un testo troppo lungo, che così non va troncato."""
        meta = len(testo) // 2
        prima, seconda = self.vettori([testo[:meta], testo[meta:]], domande)
        return [(x + y) / 2 for x, y in zip(prima, seconda, strict=True)]

    @cached_property
    def chiama(self) -> Callable[[list[str]], Vettori]:
        """La chiamata all'embedder, con la libreria del suo fornitore."""
        if self.locale:
            return self.con_ollama()
        if self.fornitore == "openai":
            return self.con_openai()
        prepara_crewai()
        from crewai.rag.embeddings.factory import build_embedder

        altro = build_embedder(dict(self.specifica))
        return lambda testi: [list(map(float, vettore)) for vettore in altro(testi)]

    def con_ollama(self) -> Callable[[list[str]], Vettori]:
        import ollama

        server = ollama.Client(self.url, timeout=self.attesa / 2)

        def chiama(testi: list[str]) -> Vettori:
            risposta = server.embed(self.nome, testi, truncate=False)
            return [list(vettore) for vettore in risposta.embeddings]

        return chiama

    def con_openai(self) -> Callable[[list[str]], Vettori]:
        import openai

        server = openai.OpenAI(
            api_key=self.chiave(), base_url=self.url, timeout=self.attesa / 2, max_retries=1
        )
        dimensioni = self.config.get("dimensions") or openai.omit

        def chiama(testi: list[str]) -> Vettori:
            risposta = server.embeddings.create(model=self.nome, input=testi, dimensions=dimensioni)
            return [dato.embedding for dato in risposta.data]

        return chiama


def nome_intero(nome: str) -> str:
    """Per Ollama «MiniLM» e «library/minilm:latest» sono lo stesso modello."""
    nome = nome.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return nome if ":" in nome.rpartition("/")[2] else f"{nome}:latest"
