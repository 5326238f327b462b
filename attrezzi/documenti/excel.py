"""Il lettore dei fogli Excel."""

from __future__ import annotations

import io
import math
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from attrezzi.base.errori import Errore
from attrezzi.base.privati import celle_usate
from attrezzi.documenti.excel_formati import come_in_excel
from attrezzi.documenti.office import PUNTI_PER_EMU, parti_di
from attrezzi.documenti.schede import Riga, figura
from attrezzi.documenti.tabelle import da_tabella

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet


DISEGNO = re.compile(rb"(?s)<(?:xdr:)?\w+Anchor\b.*?Anchor>")
MISURE_DEL_DISEGNO = re.compile(rb'cx="([1-9]\d*)" cy="(\d+)"')
RIEMPIMENTO_VUOTO = re.compile(rb"<fill ?/>|<fill></fill>")
CELLA_PIENA = re.compile(rb'<c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>')  # <c r="B2">
CELLE_UNITE = re.compile(rb'(?<=<mergeCell )ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')  # ref="A1:D1"
CON_UN_FILTRO = "un filtro nasconde delle righe, che non leggo. Se valgono, toglilo e salva."


def da_excel(file: Path) -> Iterator[Riga]:
    """Excel: ciò che si vede di ogni foglio, con i valori scritti come li mostra il programma."""
    from openpyxl import load_workbook

    copia = io.BytesIO()
    with zipfile.ZipFile(copia, "w") as archivio:
        for nome, xml in parti_di(file).items():
            archivio.writestr(nome, per_openpyxl(xml) if nome.endswith(".xml") else xml)
            if "drawings/" in nome:
                yield from disegni_in(xml)
    con_i_valori = load_workbook(copia, data_only=True)
    con_le_formule = load_workbook(copia)
    for foglio, formule in zip(con_i_valori, con_le_formule, strict=True):
        if foglio.sheet_state != "visible":
            continue
        if foglio.auto_filter.filterColumn:
            yield Riga("", avviso=CON_UN_FILTRO)
        yield from da_tabella(righe_visibili(foglio, formule, file), foglio.title)


def disegni_in(xml: bytes) -> Iterator[Riga]:
    for disegno in DISEGNO.findall(xml):
        if misure := MISURE_DEL_DISEGNO.search(disegno):
            yield from figura(int(misure[1]) * PUNTI_PER_EMU, int(misure[2]) * PUNTI_PER_EMU)
        else:
            yield from figura(math.inf, math.inf)


def righe_visibili(foglio: Worksheet, formule: Worksheet, file: Path) -> Iterator[list[str] | None]:
    """Al posto di una riga nascosta c'è None, così le altre conservano il loro numero."""
    righe_nascoste = {n for n, riga in foglio.row_dimensions.items() if riga.hidden}
    colonne_nascoste = colonne_nascoste_in(foglio)

    valori = {}
    for (riga, colonna), cella in celle_usate(foglio).items():
        if cella.value is not None:
            scritto = come_in_excel(cella.value, cella.number_format)
            valori[riga, colonna] = "" if cella.font.strike else scritto
        elif riga in righe_nascoste or colonna in colonne_nascoste:
            continue
        elif cella.data_type == "n" and formule.cell(riga, colonna).data_type == "f":
            causa = f"la formula in {cella.coordinate} non ha un valore"
            raise Errore(f"In {file} {causa}: apri il file e salvalo.")
    for unite in foglio.merged_cells.ranges:
        valori |= dict.fromkeys(unite.cells, valori.get((unite.min_row, unite.min_col), ""))

    colonne = sorted({colonna for _, colonna in valori} - colonne_nascoste)
    usate = {riga for riga, _ in valori}
    for riga in range(1, max(usate, default=0) + 1):
        if riga in righe_nascoste:
            yield None
        elif riga in usate:
            yield [valori.get((riga, colonna), "") for colonna in colonne]
        else:
            yield []


def colonne_nascoste_in(foglio: Worksheet) -> set[int]:
    nascoste: set[int] = set()
    for gruppo in foglio.column_dimensions.values():
        if gruppo.hidden:
            nascoste.update(range(gruppo.min, gruppo.max + 1))
    return nascoste


def per_openpyxl(xml: bytes) -> bytes:
    """Completa i riempimenti vuoti, che openpyxl rifiuta, e ferma le celle unite con i dati."""
    xml = RIEMPIMENTO_VUOTO.sub(b"<fill><patternFill/></fill>", xml)
    piene = CELLA_PIENA.findall(xml) if b"<mergeCell " in xml else []
    if not piene:
        return xml

    def da_sinistra(colonna: bytes) -> tuple[int, bytes]:
        return len(colonna), colonna  # Z viene prima di AA

    ultima_colonna = max((colonna for colonna, _ in piene), key=da_sinistra)
    ultima_riga = max(int(riga) for _, riga in piene)

    def accorcia(unite: re.Match[bytes]) -> bytes:
        colonna = max(unite[1], min(unite[3], ultima_colonna, key=da_sinistra), key=da_sinistra)
        riga = max(int(unite[2]), min(int(unite[4]), ultima_riga))
        return b'ref="%s%s:%s%d"' % (unite[1], unite[2], colonna, riga)

    return CELLE_UNITE.sub(accorcia, xml)
