"""Le tabelle e le colonne di una pagina PDF. Ciò che non lo è chiaramente resta testo."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise, takewhile
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from attrezzi.documenti.pdf_parole import (
    PASSO_DI_UN_PARAGRAFO,
    Linea,
    Pezzo,
    in_linee,
    in_paragrafi,
    testo_pdf,
)
from attrezzi.documenti.pdf_vista import SPESSORE_DI_UN_TRATTO, riquadri, riquadro

if TYPE_CHECKING:
    from pdfplumber.page import Page

STACCO = 3  # in altezze del carattere: tanto spazio chiude una tabella, o due colonne
STACCO_TRA_RIGHE_ARIOSE = 6
PAROLE_DI_UN_VALORE = 3  # al più; una linea di prosa ne ha di più
LARGHEZZE_SIMILI = 0.6


class TabellaPdf(NamedTuple):
    area: Pezzo
    celle: list[list[str]]
    titolo: str = ""


def tabelle_con_bordi(pagina: Page, pezzi: list[Pezzo]) -> Iterator[TabellaPdf]:
    """Una cella unita vale per ogni riga e ogni colonna che copre."""
    for tabella in senza_sfondi_interni(pagina).find_tables():
        celle = [riquadro(pagina, lati) for lati in tabella.cells]
        dentro = {cella: [p for p in pezzi if cella.contiene(*p.centro)] for cella in celle}
        bordi = sorted({cella.sinistra for cella in celle})
        griglia = []
        for y in sorted({cella.alto for cella in celle}):
            riga = [""] * len(bordi)
            for cella in celle:
                coperte = [n for n, x in enumerate(bordi) if cella.contiene(x, y)]
                for n, testo in testi_della_cella(dentro[cella], coperte, bordi):
                    riga[n] = testo
            griglia.append(riga)
        area = riquadro(pagina, tabella.bbox)
        nell_area = sum(area.contiene(*pezzo.centro) for pezzo in pezzi)
        tutte_in_celle = sum(map(len, dentro.values())) == nell_area
        if tutte_in_celle and ha_righe_vere(griglia):
            yield TabellaPdf(area, griglia)


def senza_sfondi_interni(pagina: Page) -> Page:
    """Word colora una cella, e poi ogni sua linea: quei lati non si vedono, e non sono bordi."""
    pieni = [forma for forma in pagina.rects + pagina.curves if not forma["stroke"]]
    sfondi = [f for f in pieni if min(f["width"], f["height"]) > SPESSORE_DI_UN_TRATTO]
    interni = set()
    cella = None
    colore = None
    for sfondo, posto in zip(sfondi, riquadri(pagina, sfondi), strict=True):
        if cella and cella.racchiude(posto) and sfondo["non_stroking_color"] == colore:
            interni.add(id(sfondo))
        else:
            cella = posto
            colore = sfondo["non_stroking_color"]
    return pagina.filter(lambda oggetto: id(oggetto) not in interni)


def testi_della_cella(
    parole: list[Pezzo], colonne: list[int], bordi: list[float]
) -> list[tuple[int, str]]:
    """Se ha un valore sopra ogni colonna non è una cella unita: le mancano solo i bordi."""
    if not colonne:
        return []
    valori = {bisect(bordi, parola.centro[0]) - 1: parola for parola in parole}
    if len(parole) == len(valori) == len(colonne) > 1 and all(map(ha_cifre, parole)):
        return [(n, valore.testo) for n, valore in valori.items()]
    testo = testo_pdf(parole)
    return [(n, testo) for n in colonne]


def ha_righe_vere(griglia: list[list[str]]) -> bool:
    """Falso per una cornice, e dove mancano i bordi tra una riga di dati e l'altra."""
    divise = [set(riga) - {""} for riga in griglia if len(set(riga) - {""}) > 1]
    stipata = any(all(cella.count("\n") > 1 for cella in riga) for riga in divise)
    return bool(divise) and not stipata


def in_colonne(linee: list[Linea]) -> list[list[Pezzo]]:
    """I pezzi, divisi dai corridoi bianchi che attraversano tutte le linee."""
    colonne: list[list[Pezzo]] = []
    fin_qui = float("-inf")
    for pezzo in sorted((p for linea in linee for p in linea), key=lambda p: p.sinistra):
        if pezzo.sinistra > fin_qui:
            colonne.append([])
        colonne[-1].append(pezzo)
        fin_qui = max(fin_qui, pezzo.destra)
    return colonne


def passo_tra(sopra: Linea, sotto: Linea) -> float:
    return sotto[0].centro[1] - sopra[0].centro[1]


def spazio_tra(sopra: Linea, sotto: Linea) -> float:
    """In altezze del carattere."""
    return (sotto[0].alto - sopra[0].basso) / (sopra[0].altezza or 1)


def una_sotto_l_altra(linee: list[Linea]) -> list[Linea]:
    """Le linee fino al primo stacco. In un listino arioso lo spazio è tanto, ma sempre uguale."""
    passi = [passo_tra(sopra, sotto) for sopra, sotto in pairwise(linee)]
    for n, passo in enumerate(passi):
        solito = min(passi[max(0, n - 1) : n + 2])
        massimo = STACCO if passo > PASSO_DI_UN_PARAGRAFO * solito else STACCO_TRA_RIGHE_ARIOSE
        if spazio_tra(linee[n], linee[n + 1]) > massimo:
            return linee[: n + 1]
    return linee


def ha_piu_valori(linea: Linea) -> bool:
    """«Sauna   30 min   9 €» è la riga di un listino anche da sola."""
    _, *valori = linea
    return len(valori) > 1 and all(map(ha_cifre, valori)) and fatta_di_valori(valori)


def fatta_di_valori(colonna: list[Pezzo]) -> bool:
    return median(len(pezzo.testo.split()) for pezzo in colonna) <= PAROLE_DI_UN_VALORE


def e_una_voce_sola(paragrafo: list[Linea]) -> bool:
    """Più linee con un valore solo: una voce con la sua descrizione, o con il nome andato a capo.

    Non se sopra il valore ci sono i nomi delle colonne.
    """
    con_un_valore = [n for n, linea in enumerate(paragrafo) if ha_un_valore(linea)]
    if len(paragrafo) == 1 or len(con_un_valore) != 1:
        return False
    n = con_un_valore[0]
    return n == 0 or len(paragrafo[n - 1]) == 1


def ha_un_valore(linea: Linea) -> bool:
    return len(linea) > 1 and ha_cifre(linea[-1])


def tabella_da(linee: list[Linea], indivisibili: list[Linea]) -> tuple[int, list[list[str]]]:
    """Quante linee, dalla prima, formano una tabella senza bordi; e le sue celle."""
    righe = una_sotto_l_altra(list(takewhile(lambda linea: len(linea) > 1, linee)))
    if any(riga in indivisibili for riga in righe):
        return 0, []
    colonne = in_colonne(righe)
    di_valori = [colonna for colonna in colonne[1:] if fatta_di_valori(colonna)]
    con_cifre = any(sum(map(ha_cifre, colonna)) >= len(colonna) / 2 for colonna in di_valori)
    in_fila = len(righe) > 2 and all(allineata(c) and fatta_di_valori(c) for c in colonne)
    if not (con_cifre or in_fila) or len(colonne) < max(map(len, righe)):
        return 0, []
    if len(righe) == 1 and not ha_piu_valori(righe[0]):
        return 0, []
    inizi = [colonna[0].sinistra for colonna in colonne[1:]]
    # Una cella andata a capo resterebbe senza riga.
    for sotto in linee[len(righe) : len(righe) + 1]:
        vicina = sotto[0].alto - righe[-1][0].basso < sotto[0].altezza / 2
        if vicina and (sotto[0].testo[0].islower() or sotto[0].testo[0] == "("):
            return 0, []
    griglia = []
    for riga in righe:
        celle = {bisect(inizi, pezzo.sinistra): pezzo.testo for pezzo in riga}
        griglia.append([celle.get(n, "") for n in range(len(colonne))])
    return len(righe), griglia


def ha_cifre(pezzo: Pezzo) -> bool:
    return any(carattere.isdigit() for carattere in pezzo.testo)


def allineata(colonna: list[Pezzo]) -> bool:
    return colonna[-1].sinistra - colonna[0].sinistra < colonna[0].altezza / 2


def prosa_in_colonne(linee: list[Linea]) -> tuple[int, list[list[Pezzo]]]:
    """Quante linee, dalla prima, sono colonne di prosa una accanto all'altra; e quelle colonne."""
    fine = 1
    while fine < len(linee) and len(in_colonne(linee[: fine + 1])) > 1:
        fine += 1
    colonne = in_colonne(linee[:fine])
    if len(colonne) < 2 or any(len(c) < 2 or fatta_di_valori(c) for c in colonne):
        return 0, []
    larghezze = [max(pezzo.destra for pezzo in c) - c[0].sinistra for c in colonne]
    return (fine, colonne) if min(larghezze) >= LARGHEZZE_SIMILI * max(larghezze) else (0, [])


def blocchi_di(pezzi: list[Pezzo]) -> Iterator[TabellaPdf | list[Pezzo]]:
    """Le tabelle senza bordi e i brani di testo, nell'ordine in cui si leggono."""
    linee = in_linee(pezzi)
    indivisibili = []  # una tabella ne prenderebbe una linea, e lascerebbe le altre a un'altra voce
    for paragrafo in filter(e_una_voce_sola, in_paragrafi(linee)):
        indivisibili += paragrafo
    testo: list[Pezzo] = []
    while linee:
        blocchi: list[TabellaPdf | list[Pezzo]] = []
        quante, griglia = tabella_da(linee, indivisibili)
        if quante:
            blocchi.append(
                TabellaPdf(Pezzo("", 0, linee[0][0].alto, 0, linee[quante - 1][0].basso), griglia)
            )
        else:
            quante, colonne = prosa_in_colonne(linee)
            blocchi += colonne
        if blocchi:
            yield from [testo, *blocchi]
            testo = []
        else:
            testo += linee[0]
        del linee[: quante or 1]
    yield testo


def sembra_una_tabella(pezzi: list[Pezzo]) -> bool:
    """Vero per del testo che ha, su più linee, più valori in fila: letto così, perde le colonne."""
    con_valori = [linea for linea in in_linee(pezzi) if len(linea) > 2 and ha_cifre(linea[-1])]
    return len(con_valori) > 1
