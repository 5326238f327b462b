"""Fare a turno, tra processi e tra thread."""

from __future__ import annotations

import portalocker

from attrezzi.base.impostazioni import dati
from attrezzi.base.testo import impronta


def lucchetto(nome: str) -> portalocker.RLock:
    """Fa entrare un processo alla volta; se quello muore, il sistema lo riapre da sé."""
    (dati() / "lucchetti").mkdir(parents=True, exist_ok=True)
    return portalocker.RLock(dati() / "lucchetti" / impronta(nome), timeout=float("inf"), check_interval=0.02)
