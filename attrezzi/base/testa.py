"""Ciò che gli attrezzi chiedono alla testa dello script.

È scritto solo là, dove lo si legge e lo si cambia.
"""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Protocol, cast


class Testa(Protocol):
    MODELLO_PREDEFINITO: str
    MODELLO: str
    scegli_embedder: Callable[[str], dict[str, Any]]
    DOMANDA: str  # questa e la prossima sono di reception_palestra.py
    NON_TROVATO: str
    cambia_preferenze: Callable[..., None]  # questa e la prossima, di memoria_demo.py
    annota_turno: Callable[..., None]


def testa() -> Testa:
    """In uno script, testa e piede hanno gli stessi nomi globali.

    Importato da solo, un modulo non ha una testa.
    """
    return cast(Testa, SimpleNamespace(**globals()))
