"""Quali fatti dare al modello, quando non ci stanno tutti."""

from __future__ import annotations

from typing import TYPE_CHECKING

from attrezzi.base.punteggi import IndiceParole, fondi, unitario
from attrezzi.memoria.archivio import Ricordo
from attrezzi.memoria.superati import coppie_simili, fatti_superati
from attrezzi.memoria.vettori import CassettoConVettori

if TYPE_CHECKING:
    import numpy

# I più pertinenti restano anche se sembrano superati, perché il modello può aver letto male.
RESTANO_COMUNQUE = 2


def cernita(
    persona: CassettoConVettori, domanda: str, candidati: list[Ricordo], quanti: int
) -> list[Ricordo]:
    """I più pertinenti. Un fatto superato cede il suo posto a quello che vale oggi."""
    in_gara = {ricordo.id for ricordo in candidati}
    ricordi = [ricordo for ricordo in persona.ricordi() if ricordo.id in in_gara]  # dal più vecchio
    vettori, della_domanda = vettori_senza_il_centro(persona, ricordi, domanda)
    per_significato = dict(enumerate((vettori @ della_domanda).tolist()))
    per_parole = IndiceParole(ricordo.testo for ricordo in ricordi)
    for i, punteggio in fondi(per_significato, per_parole.cerca(domanda)).items():
        ricordi[i] = ricordi[i]._replace(punteggio=round(punteggio, 3))
    classifica = sorted(reversed(ricordi), key=lambda ricordo: -ricordo.punteggio)

    coppie = coppie_simili(ricordi, vettori, per_parole)
    coppie.sort(key=lambda coppia: -coppia.vecchio.punteggio)  # si leggono prima le più utili
    superati = fatti_superati(persona, coppie)

    scelti = []
    for posto, ricordo in enumerate(classifica):
        scelti.append(quello_di_oggi(ricordo, superati))
        if posto < RESTANO_COMUNQUE:
            scelti.append(ricordo)
    scelti += classifica  # se avanza posto, tornano anche i superati
    # Solo ora: ciò che è stato cancellato durante l'attesa non c'è più.
    presenti = {ricordo.id for ricordo in persona.ricordi()}
    return [ricordo for ricordo in dict.fromkeys(scelti) if ricordo.id in presenti][:quanti]


def quello_di_oggi(ricordo: Ricordo, superati: dict[str, Ricordo]) -> Ricordo:
    while ricordo.id in superati:
        ricordo = superati[ricordo.id]
    return ricordo


def vettori_senza_il_centro(
    persona: CassettoConVettori, ricordi: list[Ricordo], domanda: str
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Quelli dei ricordi, uno per riga, e quello della domanda.

    I fatti di una persona si somigliano tutti un po', e il più generico sarebbe vicino a ogni
    domanda. Tolta la loro media, resta ciò che li distingue.
    """
    import numpy

    noti = persona.vettori
    della_domanda = numpy.array(persona.modello.vettore(domanda))
    centro = numpy.mean(list(noti.values()), axis=0) if noti else della_domanda * 0
    righe = [noti.get(ricordo.id, centro) for ricordo in ricordi]  # l'embedder può rifiutarne uno
    tutti = numpy.array([*righe, della_domanda]) - centro
    tutti = numpy.array([unitario(vettore) for vettore in tutti])
    return tutti[:-1], tutti[-1]
