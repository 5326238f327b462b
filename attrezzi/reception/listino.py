"""Cercare un prezzo senza embedder: chi ne ha uno, e per quale durata, lo dicono le cifre."""

from __future__ import annotations

from attrezzi.base.numeri import DURATA, MINUTI, in_cifre, in_minuti
from attrezzi.base.parole import piene
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.prezzi import CHIEDE_UN_PREZZO, prezzi_in

QUOTA_SENZA_UN_PREZZO = 0.6
QUOTA_SENZA_LA_DURATA = 0.6


def cosa_da_pagare(domanda: str) -> str:
    """Di una domanda su un prezzo, ciò che nomina: un listino non dice «costa», né «tre mesi».

    Niente, se non chiede un prezzo o non dice di che cosa.
    """
    if not CHIEDE_UN_PREZZO.search(domanda):
        return ""
    cosa = in_cifre(CHIEDE_UN_PREZZO.sub(" ", domanda))
    if not piene(cosa):
        return ""
    for minuti in sorted(durate_in(cosa)):
        if minuti % MINUTI["mes"] == 0:  # «un anno» trova anche «12 mesi»
            cosa += f" {minuti // MINUTI['mes']} mesi"
    return cosa


def durate_in(testo: str) -> set[int]:
    return {in_minuti(durata) for durata in DURATA.finditer(in_cifre(testo))}


def quota_delle_cifre(scheda: Scheda, cosa: str) -> float:
    """Quanto del suo punteggio resta a una scheda, per le cifre che le mancano."""
    quota = 1.0
    if not prezzi_in(scheda.testo):
        quota *= QUOTA_SENZA_UN_PREZZO
    if durate_in(cosa) - durate_in(scheda.testo):
        quota *= QUOTA_SENZA_LA_DURATA
    return quota
