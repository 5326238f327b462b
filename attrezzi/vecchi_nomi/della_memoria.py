"""Un nome della prima versione, tenuto per i programmi che lo usano. Puoi non leggerlo."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from attrezzi.base.errori import Errore
from attrezzi.modelli.avvio_crewai import prepara_crewai
from attrezzi.modelli.modello import Modello


def crea_memory(
    modello: Modello, cerca: Callable[..., list[Any]], cancella: Callable[[], None]
) -> Any:
    """Una Memory in sola lettura, che cerca con `cerca` e al reset chiama `cancella`."""

    def reset(scope_prefix: str | None = None) -> None:
        if scope_prefix:
            raise Errore("Un solo scope non si può azzerare: usa «memoria_demo.py dimentica».")
        cancella()

    prepara_crewai()
    import crewai

    scelte: dict[str, Any] = {"semantic_weight": 1, "recency_weight": 0, "importance_weight": 0}
    scelte["embedder"] = lambda domande: [modello.vettore(domanda) for domanda in domande]
    scelte["storage"] = SimpleNamespace(search=cerca, reset=reset)
    return crewai.Memory(llm=modello.llm, read_only=True, **scelte)
