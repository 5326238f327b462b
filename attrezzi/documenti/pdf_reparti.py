"""I reparti di un listino PDF: un titolo più in vista delle voci vale fino al prossimo."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from statistics import median
from typing import NamedTuple

from attrezzi.documenti.pdf_elenchi import PREZZI_DI_UN_ELENCO, e_una_voce
from attrezzi.documenti.pdf_parole import Linea, Pezzo, in_linee, in_paragrafi
from attrezzi.documenti.pdf_tabelle import una_sotto_l_altra
from attrezzi.documenti.pdf_titoli import fa_da_titolo, sta_con_quella_sopra

# Rispetto all'altezza delle voci.
PIU_GRANDE = 1.08
PIU_PICCOLO = 0.97


class Reparto(NamedTuple):
    """Una fascia della pagina, dal suo titolo all'ultima linea che ne dipende."""

    titolo: str
    alto: float
    basso: float


class Brano(NamedTuple):
    """Del testo, con il titolo del suo reparto."""

    pezzi: list[Pezzo]
    titolo: str = ""


def reparti_di(pezzi: list[Pezzo]) -> Iterator[Reparto]:
    """Uno stacco chiude il reparto: lì può esserci un titolo disegnato, che non si legge."""
    linee = in_linee(pezzi)
    nomi = [linea[0] for linea in linee if e_una_voce(linea)]
    if len(nomi) < PREZZI_DI_UN_ELENCO:
        return
    altezza = median(nome.altezza for nome in nomi)
    nomi_in_maiuscolo = any(nome.testo.isupper() and " " in nome.testo for nome in nomi)

    def e_in_vista(linea: Linea) -> bool:
        in_maiuscolo = linea[0].testo.isupper() and not nomi_in_maiuscolo
        return not e_una_voce(linea) and (in_maiuscolo or linea[0].altezza > PIU_GRANDE * altezza)

    sopra: list[Linea] = []
    for in_vista, gruppo in groupby(linee, key=e_in_vista):
        if in_vista:
            sopra = list(gruppo)
            continue
        vicine = una_sotto_l_altra(list(gruppo))
        voci = fino_all_ultima_voce(fino_a_un_possibile_titolo(vicine, altezza))
        if voci and (titoli := titoli_sopra(voci[0], sopra)):
            titolo = " › ".join(pezzo.testo for pezzo in titoli)
            yield Reparto(titolo, titoli[0].alto, voci[-1][0].basso)


def fino_a_un_possibile_titolo(linee: list[Linea], altezza: float) -> list[Linea]:
    """Una linea scritta come le voci, ma senza prezzo, può aprire un altro reparto."""
    for n in range(1, len(linee) - 1):
        sopra, linea, sotto = linee[n - 1 : n + 2]
        in_piccolo = linea[0].altezza < PIU_PICCOLO * altezza
        descrive = in_piccolo or sta_con_quella_sopra(sopra, linea, sotto)
        if fa_da_titolo(linea, sotto) and not descrive:
            return linee[:n]
    return linee


def fino_all_ultima_voce(linee: list[Linea]) -> list[Linea]:
    """Una nota in fondo può valere per tutto il listino: resta senza titolo."""
    paragrafi = in_paragrafi(linee)
    while paragrafi and not any(map(e_una_voce, paragrafi[-1])):
        paragrafi.pop()
    return [linea for paragrafo in paragrafi for linea in paragrafo]


def titoli_sopra(prima_linea: Linea, sopra: list[Linea]) -> list[Pezzo]:
    linee = [prima_linea]
    for linea in reversed(sopra):
        if not fa_da_titolo(linea, linee[0]):
            break
        linee.insert(0, linea)
    return [linea[0] for linea in linee[:-1]]


def titolo_in(reparti: list[Reparto], pezzo: Pezzo) -> str:
    _, y = pezzo.centro
    for reparto in reparti:
        if reparto.alto <= y <= reparto.basso:
            return reparto.titolo
    return ""


def per_reparto(pezzi: list[Pezzo], reparti: list[Reparto]) -> Iterator[Brano]:
    dall_alto = sorted(pezzi, key=lambda pezzo: pezzo.centro[1])
    for titolo, suoi in groupby(dall_alto, key=lambda pezzo: titolo_in(reparti, pezzo)):
        yield Brano(list(suoi), titolo)
