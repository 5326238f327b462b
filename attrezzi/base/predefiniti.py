"""Le scelte che ogni script fa in testa. Queste valgono per un modulo importato da solo."""

from __future__ import annotations

from typing import Any

from attrezzi.base.impostazioni import impostazione, indirizzo, indirizzo_di_openai

MODELLO = "openai/gpt-4.1-mini"
DOMANDA = "Ho l'abbonamento trimestrale: posso portare mia sorella e quanto paga?"
NON_TROVATO = "Non trovato nei documenti: chiedi al personale."
LUNGHEZZA_SCHEDA = 800
SPAZIO_SCHEDE = 2000


def scegli_embedder(modello: str) -> dict[str, Any]:
    """L'embedder segue il modello: con Ollama resta tutto sul tuo computer."""
    if modello.startswith("ollama/"):
        nome = impostazione("EMBEDDER", "nomic-embed-text")  # come os.getenv, ma guarda anche nel file .env
        return {"provider": "ollama", "config": {"model_name": nome, "url": indirizzo("OLLAMA_HOST", 11434)}}
    nome = impostazione("EMBEDDER", "text-embedding-3-small")
    return {"provider": "openai", "config": {"model_name": nome, "api_base": indirizzo_di_openai()}}
