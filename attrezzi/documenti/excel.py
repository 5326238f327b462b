"""Il lettore dei fogli Excel."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from attrezzi.base.errori import Errore
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.tabelle import da_tabella


def da_excel(file: Path) -> Iterator[Riga]:
    """Excel: tutti i fogli, con i valori scritti come li mostra il programma."""
    from openpyxl import load_workbook

    for foglio, formule in zip(load_workbook(file, data_only=True), load_workbook(file), strict=True):
        valori = {}
        for (riga, colonna), cella in foglio._cells.items():  # le sole celle usate, ovunque siano
            if cella.value is not None:
                valori[riga, colonna] = come_in_excel(cella.value, cella.number_format)
            elif cella.data_type == "n" and formule.cell(riga, colonna).data_type == "f":
                raise Errore(f"In {file} la formula in {cella.coordinate} non ha un valore: apri il file e salvalo.")
        for unite in foglio.merged_cells.ranges:
            valori |= dict.fromkeys(unite.cells, valori.get((unite.min_row, unite.min_col), ""))
        colonne, usate = sorted({c for _, c in valori}), {r for r, _ in valori}
        righe = (
            [valori.get((r, c)) for c in colonne] if r in usate else [] for r in range(1, max(usate, default=0) + 1)
        )
        yield from da_tabella(righe, foglio.title)


def come_in_excel(contenuto: Any, formato: str) -> str:
    """Una cella con le date, gli orari, i decimali e l'euro del suo formato."""
    if isinstance(contenuto, timedelta):
        return "{}:{:02}".format(*divmod(round(contenuto.total_seconds() / 60), 60))
    if isinstance(contenuto, datetime):
        return f"{contenuto:%d/%m/%Y %H:%M}".removesuffix(" 00:00")
    if isinstance(contenuto, bool):
        return "sì" if contenuto else "no"
    if not isinstance(contenuto, int | float):
        return f"{contenuto:%H:%M}" if hasattr(contenuto, "hour") else str(contenuto)
    if re.search(r'(?<!["\\])%', formato):  # un % tra virgolette è solo scritto accanto
        contenuto *= 100
    decimali = re.search(r"\.([0#]+)", formato)
    cifre = f"{contenuto:.{len(decimali[1])}f}" if decimali else f"{contenuto:.12g}"
    return cifre.replace(".", ",") + ("%" if "%" in formato else " €" if "€" in formato else "")
