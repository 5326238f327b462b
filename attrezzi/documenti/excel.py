"""Il lettore dei fogli Excel."""

from __future__ import annotations

import io
import math
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from attrezzi.base.errori import Errore
from attrezzi.base.giorni import GIORNI, MESI
from attrezzi.base.privati import celle_usate
from attrezzi.documenti.office import PUNTI_PER_EMU, parti_di
from attrezzi.documenti.schede import Riga, figura
from attrezzi.documenti.tabelle import da_tabella


def da_excel(file: Path) -> Iterator[Riga]:
    """Excel: tutti i fogli, con i valori scritti come li mostra il programma."""
    from openpyxl import load_workbook

    copia = io.BytesIO()
    with zipfile.ZipFile(copia, "w") as archivio:
        for nome, xml in parti_di(file).items():
            archivio.writestr(nome, per_openpyxl(xml) if nome.endswith(".xml") else xml)
            for disegno in re.findall(rb"(?s)<(?:xdr:)?\w+Anchor\b.*?Anchor>", xml) if "drawings/" in nome else ():
                misure = re.search(rb'cx="([1-9]\d*)" cy="(\d+)"', disegno)
                larghezza, altezza = [int(n) * PUNTI_PER_EMU for n in misure.groups()] if misure else [math.inf] * 2
                yield from figura(larghezza, altezza)
    for foglio, formule in zip(load_workbook(copia, data_only=True), load_workbook(copia), strict=True):
        valori = {}
        for (riga, colonna), cella in celle_usate(foglio).items():
            if cella.value is not None:
                valori[riga, colonna] = "" if cella.font.strike else come_in_excel(cella.value, cella.number_format)
            elif cella.data_type == "n" and formule.cell(riga, colonna).data_type == "f":
                raise Errore(f"In {file} la formula in {cella.coordinate} non ha un valore: apri il file e salvalo.")
        for unite in foglio.merged_cells.ranges:
            valori |= dict.fromkeys(unite.cells, valori.get((unite.min_row, unite.min_col), ""))
        colonne, usate = sorted({c for _, c in valori}), {r for r, _ in valori}
        righe = (
            [valori.get((r, c)) for c in colonne] if r in usate else [] for r in range(1, max(usate, default=0) + 1)
        )
        yield from da_tabella(righe, foglio.title)


def per_openpyxl(xml: bytes) -> bytes:
    """Completa i riempimenti vuoti, che openpyxl rifiuta, e ferma le celle unite dove finiscono i dati."""
    xml = re.sub(rb"<fill ?/>|<fill></fill>", b"<fill><patternFill/></fill>", xml)
    if b"<mergeCell " not in xml or not (piene := re.findall(rb'<c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>', xml)):
        return xml
    colonne, righe = max((len(c), c) for c, _ in piene), max(int(r) for _, r in piene)

    def accorcia(unite: re.Match[bytes]) -> bytes:
        colonna = max((len(unite[1]), unite[1]), min((len(unite[3]), unite[3]), colonne))[1]
        return b'ref="%s%s:%s%d"' % (unite[1], unite[2], colonna, max(int(unite[2]), min(int(unite[4]), righe)))

    return re.sub(rb'(?<=<mergeCell )ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"', accorcia, xml)


def come_in_excel(contenuto: object, formato: str) -> str:
    """Una cella come la mostra il suo formato: arrotondata, con la valuta e gli zeri davanti."""
    if isinstance(contenuto, bool):
        return "sì" if contenuto else "no"
    if isinstance(contenuto, timedelta):
        return "{}:{:02}".format(*divmod(round(contenuto.total_seconds() / 60), 60))
    if isinstance(contenuto, datetime):
        return data_in_excel(contenuto, re.sub(r'"[^"]*"|\[.*?\]|\\.|am/pm', "", formato.lower()))
    if not isinstance(contenuto, int | float):
        return f"{contenuto:%H:%M}" if hasattr(contenuto, "hour") else str(contenuto)
    sezioni = re.findall(r'(?:"[^"]*"|\\.|[^;])+', formato) or ["General"]  # per i positivi, i negativi e lo zero
    scelta = 1 if contenuto < 0 else 2 if contenuto == 0 else 0
    sezione, segno = (sezioni[scelta], "") if scelta < len(sezioni) else (sezioni[0], "-" * (contenuto < 0))
    pezzi = re.findall(
        r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[.*?\]|[_*].|((?i:general)|@|[#0?][#0?,.]*)|(.)', sezione
    )
    numero = Decimal(f"{abs(contenuto):.15g}") * (100 if any(pezzo[4] == "%" for pezzo in pezzi) else 1)
    maschere = [pezzo[3] for pezzo in pezzi if pezzo[3]]
    if len(maschere) > 1:  # un numero di telefono, una frazione: le cifre restano tutte
        return segno + cifre_in_excel(numero, "0" * "".join(maschere).count("0") if numero % 1 == 0 else "@")
    return segno + "".join(cifre_in_excel(numero, p[3]) if p[3] else "".join(p) for p in pezzi).strip()


def cifre_in_excel(numero: Decimal, maschera: str) -> str:
    if maschera.lower() in ("general", "@", ""):
        return f"{(numero if numero % 1 == 0 else Decimal(f'{numero:.10g}')).normalize():f}".replace(".", ",")
    interi, _, decimali = maschera.rstrip(",").partition(".")
    numero = numero.scaleb(-3 * (len(maschera) - len(maschera.rstrip(","))))  # ogni virgola in fondo vale mille
    prima, _, dopo = f"{numero.quantize(Decimal(1).scaleb(-len(decimali)), ROUND_HALF_UP):f}".partition(".")
    prima = f"{int(prima):,}".replace(",", ".") if "," in interi else prima.zfill(interi.count("0"))
    return f"{prima},{dopo.rstrip('0').ljust(decimali.count('0'), '0')}".rstrip(",")


def data_in_excel(data: datetime, formato: str) -> str:
    """Le sole parti di una data che il formato mostra, nell'ordine italiano."""
    data += timedelta(milliseconds=500)
    giorno, anno = re.search(r"(?<!d)dd?(?!d)", formato), "y" in formato
    if "mmm" in formato:
        parti = [str(data.day) if giorno else "", MESI[data.month - 1], str(data.year) * anno]
    else:
        parti = [data.strftime("%d/" * bool(giorno) + "%m" + "/%Y" * anno) if giorno or anno else ""]
    ora = f"{data:%H:%M}" if "h" in formato else ""
    testo = " ".join(filter(None, [GIORNI[data.weekday()] * ("ddd" in formato), *parti, ora]))
    return testo.removesuffix(" 00:00") or f"{data:%d/%m/%Y %H:%M}".removesuffix(" 00:00")
