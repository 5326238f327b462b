"""Gli elenchi di prezzi uno accanto all'altro, senza bordi, come in un menù o in un pieghevole."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from attrezzi.documenti.pdf_parole import Linea, Pezzo, alla_stessa_altezza, in_linee

SOLO_UN_PREZZO = re.compile(r"(?i)(€|euro) ?\d[\d.,/]*|\d[\d.,/]* ?(€|euro)|\d[\d.]*,\d\d")
PREZZI_DI_UN_ELENCO = 3  # almeno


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
    """Se i prezzi stanno sulle stesse righe può essere una tabella sola, e non si divide."""
    uni = prezzi_tra(sinistra)
    altri = prezzi_tra(destra)
    if min(len(uni), len(altri)) < PREZZI_DI_UN_ELENCO or not comincia_con_dei_nomi(destra):
        return False
    return ne_ha_uno_spaiato(uni, altri) and ne_ha_uno_spaiato(altri, uni)


def comincia_con_dei_nomi(pezzi: list[Pezzo]) -> bool:
    """Falso per un'altra colonna di valori della stessa voce."""
    primo = min(pezzi, key=lambda pezzo: pezzo.sinistra)
    colonna = [pezzo for pezzo in pezzi if pezzo.sinistra < primo.destra]
    nomi = [pezzo for pezzo in colonna if pezzo.testo[0].isalpha()]
    return len(nomi) >= PREZZI_DI_UN_ELENCO and not prezzi_tra(colonna)


def ne_ha_uno_spaiato(prezzi: list[Pezzo], accanto: list[Pezzo]) -> bool:
    for prezzo in prezzi:
        if not any(alla_stessa_altezza(prezzo, altro) for altro in accanto):
            return True
    return False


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
