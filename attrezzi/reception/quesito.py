"""Capisci: le parti di una domanda, e le date che nomina."""

from __future__ import annotations

import re

from attrezzi.base.convenevoli import convenevole
from attrezzi.base.parole import piene
from attrezzi.memoria.confidenze import affermazioni
from attrezzi.reception.calendario import periodi_chiesti
from attrezzi.reception.ricerca import Ricerca
from attrezzi.reception.valori import Impostazioni, Premesse, Quesito

TRA_DUE_PARTI = r"(?i)((?<=\?)\s+(?:ed? |and )?|,? (?:ed?|and) (?!\d|mezz))"
MAX_PARTI = 4  # ognuna è una ricerca in più


def capisci(
    messaggio: str, premesse: Premesse, ricerca: Ricerca, impostazioni: Impostazioni
) -> Quesito:
    capita = ricerca.capita(messaggio)
    parti = parti_della_domanda(messaggio)
    periodi = periodi_chiesti(messaggio, impostazioni.oggi)
    return Quesito(messaggio, capita, parti, periodi, premesse)


def parti_della_domanda(domanda: str) -> tuple[str, ...]:
    """Divide a ogni «?» e a ogni «e».

    Un taglio sbagliato fa poco danno, perché si cerca anche la domanda intera.
    """
    pezzi = ["", *re.split(TRA_DUE_PARTI, domanda)]
    parti: list[str] = []
    for pausa, pezzo in zip(pezzi[::2], pezzi[1::2], strict=True):
        if parti and (
            not chiede_qualcosa(parti[-1]) or not ha_un_argomento(pezzo) or len(parti) == MAX_PARTI
        ):
            parti[-1] += pausa + pezzo
        else:
            parti.append(pezzo)
    return tuple(parti) if len(parti) > 1 else ()


def ha_un_argomento(pezzo: str) -> bool:
    """«Quanto paga?» da solo non dice di che cosa parla."""
    return bool(piene(pezzo)) and not convenevole(pezzo)


def chiede_qualcosa(pezzo: str) -> bool:
    """«Ho 15 anni» è la premessa di ciò che segue, non una domanda."""
    return ha_un_argomento(pezzo) and affermazioni(pezzo) != [pezzo]
