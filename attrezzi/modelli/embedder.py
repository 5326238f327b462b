"""L'embedder descritto da un dizionario di CrewAI, chiamato in modo che nessun guasto passi in silenzio."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial
from typing import Any

from attrezzi.base.errori import Errore
from attrezzi.base.testo import impronta
from attrezzi.modelli.avvio_crewai import prepara_crewai
from attrezzi.modelli.server import Guasto, Server

PREFISSI = {  # alcuni embedder vogliono sapere se un testo è una domanda o un documento
    "nomic-embed": ("search_query: ", "search_document: "),
    "embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    "mxbai-embed": ("Represent this sentence for searching relevant passages: ", ""),
    "multilingual-e5": ("query: ", "passage: "),
}


class TestoRifiutato(Guasto):
    """L'embedder funziona, ma per questo testo non dà dei numeri."""


class Embedder(Server):
    def __init__(self, specifica: Mapping[str, Any]) -> None:
        if not isinstance(specifica, Mapping) or "provider" not in specifica:
            raise Errore('Scrivi l\'embedder come {"provider": "ollama", "config": {"model_name": "embeddinggemma"}}.')
        self.specifica, self.config = specifica, specifica.get("config", {})
        super().__init__(specifica["provider"], self.config.get("url") or self.config.get("api_base") or "")
        self.nome = re.sub("^(ollama|openai)/", "", self.config.get("model_name", ""))
        if not self.nome and self.fornitore in ("ollama", "openai"):
            raise Errore('Nell\'embedder manca il nome del modello: va in "config", alla voce "model_name".')
        self.firma = ""  # lo identifica, dopo verifica(): vettori di firme diverse non si mescolano
        self.vettore = lru_cache(maxsize=16)(lambda domanda: self.vettori([domanda], domande=True)[0])

    def chiave(self) -> str:
        return self.config.get("api_key") or super().chiave()

    def verifica(self) -> None:
        if self.firma:
            return
        self.rifiuta_il_cloud(self.nome)
        if self.locale:
            with self.collegamento(self.nome) as server:
                self.capacita(server, self.nome, "embedding")
                versioni = {nome_intero(m["name"]): m.get("digest") for m in server.get("/api/tags").json()["models"]}
            self.firma = impronta(f"{nome_intero(self.nome)} {versioni.get(nome_intero(self.nome))}")
        elif self.fornitore == "openai":
            self.chiave()
            self.firma = impronta(f"{self.url}{self.nome}{self.config.get('dimensions') or ''}")
        else:
            self.firma = impronta(repr(self.specifica))

    def vettori(self, testi: list[str], domande: bool = False) -> list[list[float]]:
        """L'embedding di ogni testo: la lista di numeri che ne rappresenta il significato."""
        prefissi = next((p for nome, p in PREFISSI.items() if nome in self.nome.lower()), ("", ""))
        try:
            with self.guasti(self.nome):
                vettori = self.chiama([prefissi[0 if domande else 1] + testo for testo in testi])
                if len(vettori) != len(testi) or not all(vettori):
                    raise ValueError("mancano dei vettori")
                if not all(math.isfinite(sum(vettore)) for vettore in vettori):
                    raise ValueError("un vettore contiene NaN")
        except Guasto as guasto:
            if "NaN" in (causa := str(guasto.__cause__)):
                raise TestoRifiutato(str(guasto)) from guasto
            if not re.search("context (length|size)|too large to process", causa) or max(map(len, testi)) < 50:
                raise
            # Un testo è troppo lungo per l'embedder: invece di troncarlo, si fa la media delle sue metà.
            meta = [self.vettori([t[: len(t) // 2], t[len(t) // 2 :]], domande) for t in testi]
            vettori = [[(x + y) / 2 for x, y in zip(*coppia, strict=True)] for coppia in meta]
        return vettori

    @cached_property
    def chiama(self) -> Callable[[list[str]], list[list[float]]]:
        """La chiamata all'embedder, con la libreria del suo fornitore."""
        if self.locale:
            import ollama

            locale = ollama.Client(self.url, timeout=self.attesa / 2)
            return lambda testi: list(map(list, locale.embed(self.nome, testi, truncate=False).embeddings))
        if self.fornitore == "openai":
            import openai

            remoto = openai.OpenAI(api_key=self.chiave(), base_url=self.url, timeout=self.attesa / 2, max_retries=1)
            crea = partial(remoto.embeddings.create, dimensions=self.config.get("dimensions") or openai.omit)
            return lambda testi: [dato.embedding for dato in crea(model=self.nome, input=testi).data]
        prepara_crewai()
        from crewai.rag.embeddings.factory import build_embedder

        altro = build_embedder(dict(self.specifica))
        return lambda testi: [list(map(float, vettore)) for vettore in altro(testi)]


def nome_intero(nome: str) -> str:
    """Per Ollama «MiniLM» e «library/minilm:latest» sono lo stesso modello."""
    nome = nome.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return nome if ":" in nome.rpartition("/")[2] else f"{nome}:latest"
