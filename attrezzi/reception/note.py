"""Ciò che il codice sa di una domanda, e che il modello non deve indovinare."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from attrezzi.base.giorni import data_a_parole, date_nominate
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.calendario import che_coprono, feste_nominate, prossima_volta
from attrezzi.reception.valori import Quesito


def note_sulle_date(quesito: Quesito, schede: Sequence[Scheda], oggi: date) -> str:
    """Che giorno è ogni data chiesta, e in quale periodo delle schede cade."""
    nomi = date_nominate(quesito.testo) | feste_nominate(quesito.testo, oggi)
    note = [f"{nome.capitalize()} è {data_a_parole(giorno)}." for nome, giorno in nomi.items()]
    for chiesto in quesito.periodi:
        if chiesto.inizio != chiesto.fine:
            continue
        giorno = prossima_volta(chiesto.inizio, oggi)
        if giorno not in nomi.values():
            note.append(f"Il {chiesto} è {data_a_parole(giorno)}.")
        for scheda in schede:
            for periodo in che_coprono(scheda.testo, (chiesto,), oggi)[:1]:
                if periodo.inizio != periodo.fine:
                    note.append(f"Il {chiesto} è nel periodo {periodo}.")
                    continue
                for festa, quando in feste_nominate(scheda.testo, oggi).items():
                    if quando == giorno:
                        note.append(f"Il {chiesto} è {festa.capitalize()}.")
    return "".join(f"{nota}\n" for nota in dict.fromkeys(note))


def domanda_intera(quesito: Quesito) -> str:
    """La domanda con ciò che la precede: per chi legge «e il sabato?» senza aver visto il resto."""
    premesse = quesito.premesse
    fatti = [fatto for fatto in premesse.fatti if fatto not in quesito.testo]
    precedenti = premesse.precedenti if premesse.peso else ()
    return " ".join([*fatti, *precedenti, quesito.testo])
