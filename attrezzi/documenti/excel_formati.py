"""Una cella di Excel come la mostra il suo formato:
arrotondata, con la valuta e gli zeri davanti.
"""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

from attrezzi.base.giorni import GIORNI, MESI

SEZIONE_DEL_FORMATO = re.compile(r'(?:"[^"]*"|\\.|[^;])+')  # «0.00;-0.00;"gratis"» ne ha tre
PEZZO_DEL_FORMATO = re.compile(  # «[$€-410] #,##0.00»
    r"""  "(?P<scritta>[^"]*)"  |  \\(?P<protetto>.)  |  \[\$(?P<valuta>[^-\]]*)[^\]]*\]
        | \[.*?\]  |  [_*].     # colori e allineamenti
        | (?P<cifre>(?i:general)|@|[\#0?][\#0?,.]*)  |  (?P<segno>.)""",
    re.VERBOSE,
)
SCRITTE_NELLA_DATA = re.compile(r'"[^"]*"|\[.*?\]|\\.|am/pm')  # «[$-410]», «"anno"»
GIORNO_IN_CIFRE = re.compile(r"(?<!d)dd?(?!d)")  # «d» o «dd»; «ddd» è il suo nome


def come_in_excel(contenuto: object, formato: str) -> str:
    if isinstance(contenuto, bool):
        return "sì" if contenuto else "no"
    if isinstance(contenuto, timedelta):
        ore, minuti = divmod(round(contenuto.total_seconds() / 60), 60)
        return f"{ore}:{minuti:02}"
    if isinstance(contenuto, datetime):
        return data_in_excel(contenuto, SCRITTE_NELLA_DATA.sub("", formato.lower()))
    if hasattr(contenuto, "hour"):  # un orario senza data
        return f"{contenuto:%H:%M}"
    if isinstance(contenuto, int | float):
        return numero_in_excel(contenuto, formato)
    return str(contenuto)


def sezione_per(numero: float, formato: str) -> str:
    """Un formato può avere una sezione per i positivi, una per i negativi e una per lo zero."""
    sezioni = SEZIONE_DEL_FORMATO.findall(formato) or ["General"]
    if numero < 0:
        return sezioni[1] if len(sezioni) > 1 else f"-{sezioni[0]}"
    if numero == 0 and len(sezioni) > 2:
        return sezioni[2]
    return sezioni[0]


def numero_in_excel(contenuto: float, formato: str) -> str:
    pezzi = list(PEZZO_DEL_FORMATO.finditer(sezione_per(contenuto, formato)))
    numero = Decimal(f"{abs(contenuto):.15g}")
    if any(pezzo["segno"] == "%" for pezzo in pezzi):
        numero *= 100
    maschere = [pezzo["cifre"] for pezzo in pezzi if pezzo["cifre"]]
    if len(maschere) > 1:  # un numero di telefono, una frazione: le cifre restano tutte
        maschera = "0" * "".join(maschere).count("0") if numero % 1 == 0 else "@"
        return "-" * (contenuto < 0) + cifre_in_excel(numero, maschera)
    testo = ""
    for pezzo in pezzi:
        if pezzo["cifre"]:
            testo += cifre_in_excel(numero, pezzo["cifre"])
        else:
            testo += "".join(pezzo.groups(""))
    return testo.strip()


def cifre_in_excel(numero: Decimal, maschera: str) -> str:
    if maschera.lower() in ("general", "@", ""):
        if numero % 1:
            numero = Decimal(f"{numero:.10g}")
        return f"{numero.normalize():f}".replace(".", ",")
    migliaia = len(maschera) - len(maschera.rstrip(","))  # ogni virgola in fondo vale mille
    interi, _, decimali = maschera.rstrip(",").partition(".")
    precisione = Decimal(1).scaleb(-len(decimali))
    arrotondato = numero.scaleb(-3 * migliaia).quantize(precisione, ROUND_HALF_UP)
    prima, _, dopo = f"{arrotondato:f}".partition(".")
    if "," in interi:
        prima = f"{int(prima):,}".replace(",", ".")
    else:
        prima = prima.zfill(interi.count("0"))
    dopo = dopo.rstrip("0").ljust(decimali.count("0"), "0")
    return f"{prima},{dopo}".rstrip(",")


def data_in_excel(data: datetime, formato: str) -> str:
    """Le sole parti di una data che il formato mostra, nell'ordine italiano."""
    data += timedelta(milliseconds=500)
    con_il_giorno = bool(GIORNO_IN_CIFRE.search(formato))
    con_l_anno = "y" in formato
    parti = []
    if "ddd" in formato:
        parti.append(GIORNI[data.weekday()])
    if "mmm" in formato:
        parti += [str(data.day)] * con_il_giorno
        parti.append(MESI[data.month - 1])
        parti += [str(data.year)] * con_l_anno
    elif con_il_giorno or con_l_anno:
        parti.append(data.strftime("%d/" * con_il_giorno + "%m" + "/%Y" * con_l_anno))
    if "h" in formato:
        parti.append(f"{data:%H:%M}")
    testo = " ".join(parti) or f"{data:%d/%m/%Y %H:%M}"
    return testo.removesuffix(" 00:00")
