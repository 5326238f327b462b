"""Gli elenchi di prezzi uno accanto all'altro, senza bordi, come in un menù o in un pieghevole."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from attrezzi.documenti.pdf_parole import Linea, Pezzo, in_linee

# «€ 8», «da 8 euro», «8,50»
SOLO_UN_PREZZO = re.compile(
    r"(?i)([a-z]{1,2} )?((€|euro) ?\d[\d.,/]*|\d[\d.,/]* ?(€|euro)|\d[\d.]*,\d\d)"
)
PREZZI_DI_UN_ELENCO = 3  # almeno
INIZIO_DI_UN_ELENCO = 3  # in altezze del carattere: fin lì ci sono i nomi, e nessun prezzo


class Zona(NamedTuple):
    """Una parte di pagina che si legge dall'alto in basso."""

    pezzi: list[Pezzo]
    attorno: list[Pezzo]  # dove può stare il suo titolo


class Corridoio(NamedTuple):
    """Una striscia bianca verticale, e le linee che divide."""

    x: float
    inizio: int
    fine: int


def separa_elenchi(zona: Zona) -> Iterator[Zona]:
    """Ciò che precede gli elenchi, poi quello a sinistra, quello a destra e ciò che segue."""
    linee = in_linee(zona.pezzi)
    corridoi = list(corridoi_tra_elenchi(linee))
    if not corridoi:
        yield zona
        return
    x, inizio, fine = max(corridoi, key=lambda corridoio: corridoio.fine - corridoio.inizio)
    prima = pezzi_di(linee[:inizio])
    sinistra, destra = ai_due_lati(linee[inizio:fine], x)
    dopo = pezzi_di(linee[fine:])
    yield from separa_elenchi(Zona(prima, zona.attorno))
    yield from separa_elenchi(Zona(sinistra, zona.attorno + prima))
    yield from separa_elenchi(Zona(destra, zona.attorno + prima))
    yield from separa_elenchi(Zona(dopo, zona.attorno + prima + sinistra + destra))


def corridoi_tra_elenchi(linee: list[Linea]) -> Iterator[Corridoio]:
    pezzi = pezzi_di(linee)
    if len(prezzi_tra(pezzi)) < 2 * PREZZI_DI_UN_ELENCO:
        return
    for x in sorted({int(pezzo.sinistra) for pezzo in pezzi}):
        inizio = 0
        for attraversate, tratto in groupby(attraversa(linea, x) for linea in linee):
            fine = inizio + len(list(tratto))
            if not attraversate and sono_due_elenchi(*ai_due_lati(linee[inizio:fine], x)):
                yield Corridoio(x, inizio, fine)
            inizio = fine


def sono_due_elenchi(sinistra: list[Pezzo], destra: list[Pezzo]) -> bool:
    if min(len(prezzi_tra(sinistra)), len(prezzi_tra(destra))) < PREZZI_DI_UN_ELENCO:
        return False
    return comincia_con_dei_nomi(destra)


def comincia_con_dei_nomi(pezzi: list[Pezzo]) -> bool:
    """Falso per un altro valore della stessa voce, anche dopo un «ridotto» ripetuto a ogni riga."""
    primo = min(pezzi, key=lambda pezzo: pezzo.sinistra)
    margine = primo.sinistra + INIZIO_DI_UN_ELENCO * primo.altezza
    colonna = [pezzo for pezzo in pezzi if pezzo.sinistra < margine]
    nomi = [linea[0].testo for linea in in_linee(pezzi) if e_una_voce(linea)]
    sono_diversi = len(set(nomi)) >= max(PREZZI_DI_UN_ELENCO, len(nomi) / 2)
    return sono_diversi and not prezzi_tra(colonna)


def e_una_voce(linea: Linea) -> bool:
    """Un nome, e staccato da lui il suo prezzo."""
    return not prezzi_tra(linea[:1]) and bool(prezzi_tra(linea[1:]))


def attraversa(linea: Linea, x: float) -> bool:
    return any(pezzo.sinistra < x < pezzo.destra for pezzo in linea)


def ai_due_lati(linee: list[Linea], x: float) -> tuple[list[Pezzo], list[Pezzo]]:
    pezzi = pezzi_di(linee)
    sinistra = [pezzo for pezzo in pezzi if pezzo.sinistra < x]
    destra = [pezzo for pezzo in pezzi if pezzo.sinistra >= x]
    return sinistra, destra


def prezzi_tra(pezzi: list[Pezzo]) -> list[Pezzo]:
    return [pezzo for pezzo in pezzi if SOLO_UN_PREZZO.fullmatch(pezzo.testo)]


def pezzi_di(linee: list[Linea]) -> list[Pezzo]:
    return [pezzo for linea in linee for pezzo in linea]
