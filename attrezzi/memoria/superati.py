"""Quale fatto ne ha superato un altro: l'embedder propone le coppie, e il modello le legge."""

from __future__ import annotations

import sqlite3
from typing import TYPE_CHECKING, NamedTuple

from attrezzi.base.punteggi import IndiceParole
from attrezzi.base.terminale import attesa
from attrezzi.memoria.archivio import Ricordo
from attrezzi.memoria.vettori import CassettoConVettori
from attrezzi.modelli.parere import Quiz, distingue
from attrezzi.modelli.si_o_no import probabilita_di_si

if TYPE_CHECKING:
    import numpy

DUE_FATTI = 'Later: "{nuovo}"\nEarlier: "{vecchio}"'
LO_SUPERA = Quiz(
    "A person said two things about their life.\n{testo}\n"
    "Does the later statement replace the earlier one? Reply Yes or No.",
    no_sotto=0.4,
    si_da=0.4,
    ovvio_si=DUE_FATTI.format(nuovo="Ho traslocato: ora abito a Pisa.", vecchio="Abito a Lucca."),
    ovvio_no=DUE_FATTI.format(nuovo="Ho un gatto.", vecchio="Abito a Lucca."),
)
CARATTERI_DI_UN_FATTO = 300  # il resto farebbe solo aspettare
PESO_DELLE_PAROLE_IN_COMUNE = 0.25
COPPIE_PER_FATTO = 2
SIMILI_DA = 0.1  # due fatti più lontani non si fanno nemmeno leggere
# La somiglianza più la probabilità del sì: insieme sbagliano meno che da sole.
SUPERATO_DA = 0.6
COPPIE_PER_DOMANDA = 4  # ognuna è una chiamata; le altre aspettano la prossima domanda
COPPIA_NON_LETTA = 0.3  # la probabilità del sì che le si dà nel frattempo

# Qui non c'è testo, solo id e numeri; e ciò che manca si fa leggere di nuovo.
TABELLA_DELLE_COPPIE = """CREATE TABLE IF NOT EXISTS coppie (
    vecchio, nuovo, modello, probabilita, PRIMARY KEY (vecchio, nuovo, modello))"""


class Coppia(NamedTuple):
    vecchio: Ricordo
    nuovo: Ricordo
    somiglianza: float

    @property
    def ids(self) -> tuple[str, str]:
        return self.vecchio.id, self.nuovo.id


def coppie_simili(
    ricordi: list[Ricordo], vettori: numpy.ndarray, per_parole: IndiceParole
) -> list[Coppia]:
    """Ogni ricordo con i più simili tra quelli detti prima. `ricordi` comincia dal più vecchio."""
    somiglianze = vettori @ vettori.T
    for uno, ricordo in enumerate(ricordi):
        for altro, in_comune in per_parole.cerca(ricordo.testo).items():
            somiglianze[uno, altro] += PESO_DELLE_PAROLE_IN_COMUNE * in_comune
            somiglianze[altro, uno] += PESO_DELLE_PAROLE_IN_COMUNE * in_comune

    coppie = []
    for nuovo, riga in enumerate(somiglianze):
        piu_simili = (-riga[:nuovo]).argsort()[:COPPIE_PER_FATTO]
        for vecchio in piu_simili:
            if riga[vecchio] >= SIMILI_DA:
                coppie.append(Coppia(ricordi[vecchio], ricordi[nuovo], float(riga[vecchio])))
    return coppie


def fatti_superati(persona: CassettoConVettori, coppie: list[Coppia]) -> dict[str, Ricordo]:
    """Per l'id di un fatto superato, il più recente di quelli che ne prendono il posto."""
    lette = leggi_le_coppie(persona, coppie)

    def voto(coppia: Coppia) -> float:
        return coppia.somiglianza + lette.get(coppia.ids, COPPIA_NON_LETTA)

    migliori = {}  # un fatto nuovo ne supera uno solo
    for coppia in sorted(coppie, key=voto):
        if voto(coppia) >= SUPERATO_DA:
            migliori[coppia.nuovo] = coppia.vecchio
    superati = {}
    for nuovo in sorted(migliori, key=lambda ricordo: ricordo.data):
        superati[migliori[nuovo].id] = nuovo
    return superati


def leggi_le_coppie(
    persona: CassettoConVettori, coppie: list[Coppia]
) -> dict[tuple[str, str], float]:
    """Le letture già fatte, più quelle delle prime coppie che ancora non ne hanno una."""
    modello = persona.modello
    lette = coppie_gia_lette(persona)
    da_leggere = [coppia for coppia in coppie if coppia.ids not in lette]
    with attesa("Il modello confronta i ricordi"):
        for coppia in da_leggere[:COPPIE_PER_DOMANDA]:
            if not (distingue(modello, LO_SUPERA, True) and distingue(modello, LO_SUPERA, False)):
                break
            if not c_e_ancora(persona, coppia):
                continue
            testo = DUE_FATTI.format(
                nuovo=coppia.nuovo.testo[:CARATTERI_DI_UN_FATTO],
                vecchio=coppia.vecchio.testo[:CARATTERI_DI_UN_FATTO],
            )
            lette[coppia.ids] = probabilita_di_si(modello, LO_SUPERA.richiesta.format(testo=testo))
            salva_la_lettura(persona, coppia, lette[coppia.ids])
    return lette


def c_e_ancora(persona: CassettoConVettori, coppia: Coppia) -> bool:
    """Mentre il modello legge, un'altra finestra può cancellare."""
    with persona.archivio() as db:
        presenti = db.execute("SELECT id FROM ricordi WHERE id IN (?, ?)", coppia.ids).fetchall()
    return len(presenti) == len(coppia.ids)


def coppie_gia_lette(persona: CassettoConVettori) -> dict[tuple[str, str], float]:
    with persona.archivio() as db:
        db.execute(TABELLA_DELLE_COPPIE)
        query = "SELECT vecchio, nuovo, probabilita FROM coppie WHERE modello = ?"
        righe = db.execute(query, [persona.modello.nome]).fetchall()
    return {(vecchio, nuovo): probabilita for vecchio, nuovo, probabilita in righe}


def salva_la_lettura(persona: CassettoConVettori, coppia: Coppia, probabilita: float) -> None:
    with persona.lucchetto:
        if not c_e_ancora(persona, coppia):
            return
        with persona.archivio() as db:
            db.execute(TABELLA_DELLE_COPPIE)
            riga = [*coppia.ids, persona.modello.nome, probabilita]
            db.execute("INSERT OR REPLACE INTO coppie VALUES (?, ?, ?, ?)", riga)


def togli_le_coppie_orfane(db: sqlite3.Connection) -> None:
    db.execute(TABELLA_DELLE_COPPIE)
    rimasti = "(SELECT id FROM ricordi)"
    db.execute(f"DELETE FROM coppie WHERE vecchio NOT IN {rimasti} OR nuovo NOT IN {rimasti}")
