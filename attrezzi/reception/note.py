"""Ciò che il codice sa di una domanda, e che il modello non deve indovinare."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from attrezzi.base.giorni import data_a_parole, date_nominate
from attrezzi.base.parole import piene
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.calendario import (
    Periodo,
    che_coprono,
    feste_nominate,
    periodi_in,
    prossima_volta,
)
from attrezzi.reception.valori import PESO_DI_UN_SEGUITO, Quesito


def note_sulle_date(quesito: Quesito, schede: Sequence[Scheda], oggi: date) -> str:
    """Che giorno è ogni data chiesta, e in quale periodo delle schede cade."""
    nomi = date_nominate(quesito.testo) | feste_nominate(quesito.testo, oggi)
    note = [f"{nome.capitalize()} è {data_a_parole(giorno)}." for nome, giorno in nomi.items()]
    for chiesto in quesito.periodi:
        if chiesto.inizio != chiesto.fine:
            note += stagioni_che_contengono(chiesto, schede, oggi)
            continue
        giorno = prossima_volta(chiesto.inizio, oggi)
        if giorno not in nomi.values():
            note.append(f"Il {chiesto} è {data_a_parole(giorno)}.")
        for scheda in schede:
            for periodo in che_coprono(scheda.con_i_titoli, (chiesto,), oggi)[:1]:
                if periodo.inizio != periodo.fine:
                    note.append(f"Il {chiesto} è nel periodo {periodo}.")
                    continue
                for festa, quando in feste_nominate(scheda.testo, oggi).items():
                    if quando == giorno:
                        note.append(f"Il {chiesto} è {festa.capitalize()}.")
    return "".join(f"{nota}\n" for nota in dict.fromkeys(note))


def stagioni_che_contengono(chiesto: Periodo, schede: Sequence[Scheda], oggi: date) -> list[str]:
    """Un modello piccolo non vede che febbraio sta in «dall'8/01 al 30/04»."""
    note = []
    for scheda in schede:
        for periodo in periodi_in(scheda.con_i_titoli, oggi):
            if chiesto.giorni < periodo.giorni:
                note.append(f"I giorni {chiesto} sono nel periodo {periodo}.")
    return note


def domanda_intera(quesito: Quesito) -> str:
    """La domanda con ciò che la precede: per chi legge «e il sabato?» senza aver visto il resto.

    Una domanda corta che ha un suo argomento resta sola, o le risponderebbe la regola di prima.
    """
    premesse = quesito.premesse
    fatti = [fatto for fatto in premesse.fatti if fatto not in quesito.testo]
    senza_argomento = premesse.peso and not piene(quesito.testo)
    e_un_seguito = premesse.peso >= PESO_DI_UN_SEGUITO or senza_argomento
    precedenti = premesse.precedenti if e_un_seguito else ()
    return " ".join([*fatti, *precedenti, quesito.testo])
