"""Quali fatti dare al modello, quando non ci stanno tutti.

Ogni fatto ha una probabilità di servire alla domanda. Uno vecchio ne cede una parte a quelli più
nuovi che parlano della stessa cosa, perché possono averlo superato.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from attrezzi.base.punteggi import IndiceParole, fondi, unitario
from attrezzi.memoria.archivio import Ricordo
from attrezzi.memoria.temi import Tema, leggi_i_temi
from attrezzi.memoria.vettori import CassettoConVettori

if TYPE_CHECKING:
    import numpy

# Quanto conta ogni indizio: docs/benchmarks.md dice da dove vengono questi pesi.
PESO_DELLA_RICERCA = 9
PESO_DEL_TEMA_CHIESTO = 4
PESO_DEI_VETTORI_VICINI = 5
PESO_DELLO_STESSO_TEMA = 6
RESISTENZA = 2.3  # con indizi che pesano così, è pari che un fatto sia stato superato oppure no
APPIATTIMENTO = 0.25  # di un tema contano anche le parole meno probabili
CIFRE_CHE_CONTANO = 6  # tra righe tutte uguali, gli errori di calcolo sembrerebbero differenze

# Un'allergia non ne supera un'altra: a un fatto resta sempre qualcosa, e i migliori non escono mai.
QUOTA_CEDIBILE = 0.9
RESTANO_COMUNQUE = 2


def cernita(
    persona: CassettoConVettori, domanda: str, candidati: list[Ricordo], quanti: int
) -> list[Ricordo]:
    """I più utili alla domanda, dal migliore."""
    import numpy

    in_gara = {ricordo.id for ricordo in candidati}
    ricordi = [ricordo for ricordo in persona.ricordi() if ricordo.id in in_gara]  # dal più vecchio
    if not ricordi:
        return []
    della_domanda = numpy.array(persona.modello.vettore(domanda))
    dei_ricordi = [persona.vettori.get(ricordo.id) for ricordo in ricordi]
    vettori, della_domanda = senza_il_centro(dei_ricordi, della_domanda)
    letti, chiesto = leggi_i_temi(persona, candidati, domanda)
    temi, tema_chiesto = temi_senza_il_centro([letti.get(r.id, {}) for r in ricordi], chiesto)

    per_significato = dict(enumerate((vettori @ della_domanda).tolist()))
    per_parole = IndiceParole(ricordo.testo for ricordo in ricordi).cerca(domanda)
    trovati = fondi(per_significato, per_parole)
    ricerca = numpy.array([trovati[i] for i in range(len(ricordi))])
    pertinenza = PESO_DELLA_RICERCA * ricerca + PESO_DEL_TEMA_CHIESTO * temi @ tema_chiesto
    utilita = passata_ai_piu_nuovi(numpy.exp(pertinenza), chi_supera_chi(vettori, temi))

    sicuri = dal_migliore(pertinenza)[:RESTANO_COMUNQUE]
    classifica = dict.fromkeys(sicuri + dal_migliore(utilita))
    scelti = [ricordi[i]._replace(punteggio=round(trovati[i], 3)) for i in classifica]
    # Solo ora: ciò che è stato cancellato durante l'attesa non c'è più.
    presenti = {ricordo.id for ricordo in persona.ricordi()}
    return [ricordo for ricordo in scelti if ricordo.id in presenti][:quanti]


def chi_supera_chi(vettori: numpy.ndarray, temi: numpy.ndarray) -> numpy.ndarray:
    """Alla riga di un fatto e alla colonna di uno più vecchio: la probabilità che lo superi."""
    import numpy

    vicini = PESO_DEI_VETTORI_VICINI * vettori @ vettori.T
    stesso_tema = PESO_DELLO_STESSO_TEMA * temi @ temi.T
    forza = numpy.exp(vicini + stesso_tema - RESISTENZA)
    forza = numpy.tril(forza, k=-1)  # un fatto supera solo ciò che è stato detto prima
    # Di solito un fatto ne supera uno solo, ed è superato da uno solo: le coppie sono rivali.
    rivali = forza.sum(axis=1, keepdims=True) + forza.sum(axis=0, keepdims=True) - forza
    return forza / (1 + rivali)


def passata_ai_piu_nuovi(utilita: numpy.ndarray, supera: numpy.ndarray) -> numpy.ndarray:
    """Si comincia dal più vecchio, così di tre abbonamenti in fila arriva in cima l'ultimo."""
    utilita = utilita.copy()
    for vecchio in range(len(utilita)):
        ceduta = QUOTA_CEDIBILE * utilita[vecchio] * supera[:, vecchio]
        utilita += ceduta
        utilita[vecchio] -= ceduta.sum()
    return utilita


def dal_migliore(punteggi: numpy.ndarray) -> list[int]:
    """A pari punteggio viene prima il più nuovo."""
    return sorted(range(len(punteggi)), key=lambda i: (punteggi[i], i), reverse=True)


def temi_senza_il_centro(temi: list[Tema], chiesto: Tema) -> tuple[numpy.ndarray, numpy.ndarray]:
    """I temi come vettori, con un posto per ogni parola."""
    import numpy

    tutte = sorted(set(chiesto).union(*temi))

    def vettore(tema: Tema) -> numpy.ndarray:
        probabilita = numpy.array([tema.get(parola, 0) for parola in tutte])
        return (probabilita / (probabilita.sum() or 1)) ** APPIATTIMENTO

    return senza_il_centro([vettore(tema) if tema else None for tema in temi], vettore(chiesto))


def senza_il_centro(
    righe: list[numpy.ndarray | None], della_domanda: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """I vettori dei fatti, uno per riga, e quello della domanda.

    I fatti di una persona si somigliano tutti un po', e il più generico sarebbe vicino a ogni
    domanda. Tolta la loro media, resta ciò che li distingue; di una riga che manca, niente.
    """
    import numpy

    presenti = [riga for riga in righe if riga is not None]
    centro = numpy.mean(presenti, axis=0) if presenti else della_domanda
    complete = [centro if riga is None else riga for riga in righe]
    scarti = numpy.array([*complete, della_domanda]) - centro
    tutti = numpy.array([unitario(scarto) for scarto in scarti.round(CIFRE_CHE_CONTANO)])
    return tutti[:-1], tutti[-1]
