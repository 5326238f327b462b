"""I reparti di un listino PDF: un titolo più in vista delle voci vale fino al prossimo."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from statistics import median
from typing import NamedTuple

from attrezzi.documenti.pdf_elenchi import PREZZI_DI_UN_ELENCO, e_una_voce
from attrezzi.documenti.pdf_parole import Linea, Pezzo, in_linee, in_paragrafi
from attrezzi.documenti.pdf_tabelle import e_una_voce_sola, una_sotto_l_altra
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
    descrizioni = descrizioni_tra(linee)

    def e_in_vista(linea: Linea) -> bool:
        if e_una_voce(linea) or linea in descrizioni:
            return False
        in_maiuscolo = linea[0].testo.isupper() and not nomi_in_maiuscolo
        return in_maiuscolo or linea[0].altezza > PIU_GRANDE * altezza

    sopra: list[Linea] = []
    for in_vista, gruppo in groupby(linee, key=e_in_vista):
        if in_vista:
            sopra = list(gruppo)
            continue
        vicine = una_sotto_l_altra(list(gruppo))
        vicine = fino_a_un_possibile_titolo(vicine, altezza, descrizioni)
        voci = fino_all_ultima_voce(vicine, descrizioni)
        if voci and (titoli := titoli_sopra(voci[0], sopra)):
            titolo = " › ".join(pezzo.testo for pezzo in titoli)
            yield Reparto(titolo, titoli[0].alto, voci[-1][0].basso)


def descrizioni_tra(linee: list[Linea]) -> list[Linea]:
    """Ciò che fa paragrafo con una voce, sotto di lei, è suo: comunque sia scritto."""
    descrizioni = []
    for paragrafo in in_paragrafi(linee):
        if e_una_voce(paragrafo[0]) and e_una_voce_sola(paragrafo):
            descrizioni += paragrafo[1:]
    return descrizioni


def fino_a_un_possibile_titolo(
    linee: list[Linea], altezza: float, descrizioni: list[Linea]
) -> list[Linea]:
    """Una linea scritta come le voci, ma senza prezzo, può aprire un altro reparto."""
    for n in range(1, len(linee) - 1):
        sopra, linea, sotto = linee[n - 1 : n + 2]
        in_piccolo = linea[0].altezza < PIU_PICCOLO * altezza
        descrive = linea in descrizioni or in_piccolo or sta_con_quella_sopra(sopra, linea, sotto)
        if fa_da_titolo(linea, sotto) and not descrive:
            return linee[:n]
    return linee


def fino_all_ultima_voce(linee: list[Linea], descrizioni: list[Linea]) -> list[Linea]:
    """Una nota in fondo può valere per tutto il listino: resta senza titolo."""
    paragrafi = in_paragrafi(linee)
    while paragrafi and not any(e_una_voce(una) or una in descrizioni for una in paragrafi[-1]):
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
