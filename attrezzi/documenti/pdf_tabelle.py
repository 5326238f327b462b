"""Le tabelle di una pagina PDF, con i bordi o senza."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from attrezzi.documenti.pdf_parole import Pezzo, in_linee, testo_pdf

if TYPE_CHECKING:
    from pdfplumber.page import Page


SEGNO_DI_ELENCO = r"\W|\w{1,2}[.)]|(?i:art\S*) \d+\S*"


class TabellaPdf(NamedTuple):
    area: Pezzo
    celle: list[list[str]]
    dubbia: bool = False


def tabelle_con_bordi(pagina: Page, pezzi: list[Pezzo]) -> Iterator[TabellaPdf]:
    """Una cella unita vale per ogni riga e ogni colonna che copre."""

    def riquadro(lati: tuple[float, float, float, float]) -> Pezzo:
        return Pezzo("", *(lato - origine for lato, origine in zip(lati, pagina.bbox[:2] * 2, strict=True)))

    for tabella in pagina.find_tables():
        celle = [riquadro(cella) for cella in tabella.cells]
        testi = {cella: testo_pdf(p for p in pezzi if cella.contiene(*p.centro)) for cella in celle}
        colonne, righe = sorted({cella.sinistra for cella in celle}), sorted({cella.alto for cella in celle})
        griglia = [[next((t for c, t in testi.items() if c.contiene(x, y)), "") for x in colonne] for y in righe]
        if len(colonne) > 1:  # se no è solo una cornice
            area = riquadro(tabella.bbox)
            fuori = [p for p in pezzi if area.contiene(*p.centro) and not any(c.contiene(*p.centro) for c in celle)]
            # Più righe di dati in ogni cella: mancano i bordi tra le une e le altre.
            stipata = any(len(set(riga)) > 1 and all(t.count("\n") > 1 for t in riga) for riga in griglia)
            if not (fuori or stipata):
                yield TabellaPdf(area, griglia)


def tabelle_senza_bordi(pezzi: list[Pezzo]) -> Iterator[TabellaPdf]:
    """Linee di seguito divise nelle stesse colonne, di cui almeno una fatta di valori e non di frasi."""
    linee = in_linee(pezzi)
    divise = [len(linea) > 1 + bool(re.fullmatch(SEGNO_DI_ELENCO, linea[0].testo)) for linea in linee]
    stacchi = (
        sotto[0].alto - sopra[0].basso > 3 * (sopra[0].basso - sopra[0].alto) for sopra, sotto in pairwise(linee)
    )
    zone = accumulate(stacchi, initial=0)  # uno spazio largo chiude la tabella
    for i in range(1, len(linee) - 1):  # una linea corta tra due righe: una cella andata a capo, o un sottotitolo
        divise[i] |= divise[i - 1] and divise[i + 1] and linee[i][-1].destra < linee[i + 1][-1].sinistra
    for (divisa, _), gruppo in groupby(zip(divise, zone, linee, strict=False), key=lambda terna: terna[:2]):
        righe = [linea for *_, linea in gruppo]
        if not divisa or len(righe) < 2:
            continue
        celle = sorted((cella for riga in righe for cella in riga), key=lambda cella: cella.sinistra)
        fin_qui = list(accumulate((cella.destra for cella in celle), max))
        inizi = [cella.sinistra for cella, fine in zip(celle[1:], fin_qui, strict=False) if cella.sinistra > fine]
        colonne = [[c for c in celle if bisect(inizi, c.sinistra) == n] for n in range(len(inizi) + 1)]
        if any(len(colonna) > 1 and median(c.testo.count(" ") for c in colonna) < 3 for colonna in colonne[1:]):
            griglia = [[" ".join(c.testo for c in riga if c in colonna) for colonna in colonne] for riga in righe]
            dubbia = any(len(riga) == 1 or len({bisect(inizi, c.sinistra) for c in riga}) < len(riga) for riga in righe)
            dubbia |= any(c.testo.count(" ") > 5 and c.testo[0].islower() for c in celle)
            alto, basso = min(c.alto for c in celle), max(c.basso for c in celle)
            yield TabellaPdf(Pezzo("", celle[0].sinistra, alto, fin_qui[-1], basso), griglia, dubbia)
