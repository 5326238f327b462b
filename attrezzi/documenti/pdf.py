"""Il lettore dei PDF."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrezzi.base.errori import Errore
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.tabelle import da_tabella


def da_pdf(file: Path) -> Iterator[Riga]:
    """PDF: le righe e le tabelle di ogni pagina, dall'alto in basso."""
    import pdfplumber

    margini: set[tuple[str, int]] = set()
    colonne: list[Any] = []  # quelle di una tabella arrivata in fondo alla pagina
    with pdfplumber.open(file) as pdf:
        for n, pagina in enumerate(pdf.pages, start=1):
            if scansionata(pagina):
                raise Errore(f"La pagina {n} di {file} è una scansione: passala a un programma OCR o usa l'originale.")
            blocchi, resto, di_prima, colonne = [], pagina, colonne, []
            for tabella in pagina.find_tables():
                celle, (_, alto, _, basso) = tabella.extract(), tabella.bbox
                if len(celle[0]) == 1:
                    continue  # è solo una cornice
                if alto < pagina.height * 0.15 and len(di_prima) == len(celle[0]) and di_prima != celle[0]:
                    celle.insert(0, di_prima)
                colonne = celle[0] if basso > pagina.height * 0.85 else []
                blocchi.append((alto, list(da_tabella(celle, pagina=n))))
                resto = resto.outside_bbox(tabella.bbox, strict=False)
            blocchi += linee_pdf(resto.extract_text_lines(return_chars=False), n, margini)
            yield from (riga for _, righe in sorted(blocchi, key=lambda blocco: blocco[0]) for riga in righe)
            pagina.close()


def scansionata(pagina: Any) -> bool:
    """Solo disegni, oppure una grande immagine e quasi niente testo."""
    if not pagina.chars:
        return bool(pagina.images or pagina.curves)
    area = sum(immagine["width"] * immagine["height"] for immagine in pagina.images)
    return len(pagina.chars) < 50 and area > pagina.width * pagina.height / 2


def linee_pdf(linee: list[Any], pagina: int, margini: set[tuple[str, int]]) -> Iterator[tuple[float, list[Riga]]]:
    """Ogni linea con la sua altezza, tranne il numero di pagina e ciò che si ripete in testa o in fondo."""
    numero = rf"(?i)[-– ]*(pag\w*\.? *)?{pagina}( *(di|/) *\d+)?[-– ]*"
    for i, linea in enumerate(linee):
        testo, alto = linea["text"], linea["top"]
        if i in (0, len(linee) - 1):
            if (testo, round(alto)) in margini or re.fullmatch(numero, testo):
                continue
            margini.add((testo, round(alto)))
        if i and alto - linee[i - 1]["bottom"] > (linea["bottom"] - alto) * 0.7:
            yield alto, [Riga("", pagina)]  # uno spazio più largo separa due paragrafi
        yield alto, [Riga(testo, pagina)]
