"""Numeri e articoli, in cifre o in lettere."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from attrezzi.base.giorni import MESI
from attrezzi.base.parole import PAROLE_VUOTE

PICCOLI = "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici"
DECINE = "venti trenta quaranta cinquanta sessanta settanta ottanta novanta cento"
ORDINALI = "primo secondo terzo quarto quinto sesto settimo ottavo nono decimo".split()
ROMANI = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
PEZZI = {parola: n for n, parola in enumerate(f"{PICCOLI} sedici diciassette diciotto diciannove".split())}
PEZZI |= {"un": 1, "una": 1, "tré": 3, "trè": 3, "mille": 1000, "mila": 1000}
for decine, scritta in enumerate(DECINE.split(), start=2):
    PEZZI[scritta] = PEZZI[scritta[:-1]] = 10 * decine  # «venti», e il «vent» di «ventuno»
PEZZO = f"(?:{'|'.join(sorted(PEZZI, key=len, reverse=True))})"

CODA = "bis|ter|quater|quinquies|sexies|septies|octies|novies|decies"
ARTICOLO = re.compile(
    rf"""(?<![a-z]) art (?:icol[oi]|icles?|t)? (?![a-z]) \.? [ ]*                  # art., articolo, artt.
    (?: (?:numero|nr?) [.°º ]+ )? (?! un[a ] | secondo[ ](?:cui|il|l[a']) )
    ( \d+(?!\d) | (?: (?-i:[IVXLC]+) | {PEZZO}+ | {"|".join(ORDINALI)} ) (?![\w'’]) )  # 12, XII, dodici, primo
    [°º]? (?: [ .-]? ({CODA}) \b )?""",
    re.IGNORECASE | re.VERBOSE,
)
MISURA = r" ?(?:€|%|(?:eur[oi]?|ore|minut[oi]|giorn[oi]|settiman[ae]|mes[ei]|ann[oi]|volt[ae])\b)"
# «art. 3, 4 e 7» nomina tre articoli; «art. 3, 8 euro» uno; «ho comprato un articolo 2 giorni fa» nessuno.
VOCE = rf"\d+(?:-(?:{CODA}))?\b(?![,:]\d|{MISURA})"
RINVIO = re.compile(rf"\bart\. ({VOCE})(?:\.\d+)?((?:(?:, |-| ed? | o ){VOCE}(?!\.\d))*)")
MODI_DI_DIRE: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\bper ?100\b": "%",
    r"\bmezzogiorno\b": "12:00",
    r"\bmezzanotte\b": "24:00",
    r"(\d) euro e mezzo\b": r"\1,50 euro",
    r"(\d) e mezz[ao]\b": r"\1:30",
    r"(\d) e 1 quarto\b": r"\1:15",
    r"\b([1-9]|1[01])(:\d\d)? (di sera|della sera|del pomeriggio|di pomeriggio|pm)\b": (
        lambda ora: f"{int(ora[1]) + 12}{ora[2] or ':00'}"
    ),
    r"\b(\d\d?)/(0?[1-9]|1[0-2])\b(?: ?/ ?)?": lambda data: f"{data[1]} {MESI[int(data[2]) - 1]} ",
    r"\bmezz['’ a]*ora\b": "30 minuti",
    r"(\d+) quart[oi] d['’]ora\b": lambda quarti: f"{15 * int(quarti[1][:9])} minuti",
    r"(\d+)[ '’]or[ae] e mezz[ao]\b": lambda ore: f"{60 * int(ore[1][:9]) + 30} minuti",
    r"(\d)\.(?=\d{3}\b)": r"\1",  # il punto delle migliaia
}
# Parole che sembrano numeri: «un ospite», «se sei socio», «grazie mille». E le sigle delle schede.
NON_NUMERI = re.compile(
    rf"(?i)\bun[oa]?\b(?! euro| quarto|['’]ora e mezz)|(^|[.,:] |\b(se|non|tu|che|e|ma|ti|ne|quando) )sei\b(?!{MISURA})"
    r"|grazie mille|(?-i:\bS\d+\b)"
)
# «Prezzo (€): ». Dopo una cifra, come in «46 euro: », è invece l'unità di quella cifra.
COLONNA_DI_PREZZI = r"((?<!\d)(?<!\d )(€|\beuro?\b)|\b(prezz[oi]|costo|tariffa|importo)\b)[^:;.\d]*: $"


def valore(parola: str) -> int:
    """Quanto vale «12», «XII», «primo» o «centoventi»."""
    if parola.isdecimal():
        return int(parola[:18])
    if set(parola) <= ROMANI.keys():
        cifre = [ROMANI[lettera] for lettera in parola]
        return sum(-n if n < dopo else n for n, dopo in pairwise([*cifre, 0]))
    if parola.lower() in ORDINALI:
        return ORDINALI.index(parola.lower()) + 1
    migliaia = resto = 0
    for pezzo in re.findall(f"{PEZZO}(?={PEZZO}*$)", parola.lower()):
        if (n := PEZZI[pezzo]) == 1000:
            migliaia, resto = (resto or 1) * n, 0
        else:
            resto = (resto or 1) * n if n == 100 else resto + n
    return migliaia + resto


def numero_articolo(trovato: re.Match[str]) -> str:
    return f"{valore(trovato[1])}-{trovato[2].lower()}" if trovato[2] else str(valore(trovato[1]))


def in_cifre(testo: str) -> str:
    """Riscrive un testo in una forma sola: «l'Articolo tre dice otto» diventa «l'art. 3 dice 8»."""
    testo = " ".join(re.sub(r"[*_`]", "", testo).split())
    testo = re.sub(rf"(?i)\b({'|'.join(ORDINALI)}|\d+[°º]) articolo\b(?! \d)", r"articolo \1", testo)
    testo = ARTICOLO.sub(lambda trovato: f"art. {numero_articolo(trovato)}", testo).lower()
    testo = re.sub(rf"\b{PEZZO}+(?=euro|\b)", lambda trovato: str(valore(trovato[0])), testo)
    for modo, cifre in MODI_DI_DIRE.items():
        testo = re.sub(modo, cifre, testo)
    return testo


def articoli_nominati(testo: str) -> set[str]:
    """I numeri degli articoli di cui un testo parla, come «3» e «7-bis»."""
    return {voce for primo, altri in RINVIO.findall(in_cifre(testo)) for voce in re.findall(VOCE, primo + altri)}


def numeri(testo: str) -> Iterator[tuple[str, str]]:
    """Gli altri numeri di un testo (8 = 8,00 = otto; 7:00 = 7), ognuno con ciò che misura, se si capisce."""
    testo = RINVIO.sub(" ", in_cifre(testo))
    for trovato in re.finditer(r"(\d+)(?:([.,:])(\d+))?", testo):
        prima, dopo = testo[max(0, trovato.start() - 30) : trovato.start()], testo[trovato.end() : trovato.end() + 30]
        in_colonna = re.search(COLONNA_DI_PREZZI, prima)
        if re.match(r" ?(€|eur)", dopo) or in_colonna or re.search(r"(?<!\d)(?<!\d )(€|\beuro?) ?$", prima):
            tipo = "prezzo"
        elif trovato[2] == ":" or (re.search(r"\b(d?alle|ore) $", prima) and not re.match(MISURA, dopo)):
            tipo = "orario"
        else:
            seguito = re.match(r" ?%| ([a-zà-ù]+)", dopo)
            tipo = "numero" if seguito and seguito[1] not in PAROLE_VUOTE else ""
        decimali = (trovato[3] or "").rstrip("0")
        yield f"{valore(trovato[1])},{decimali:0<2}" if decimali else str(valore(trovato[1])), tipo


MINUTI = {"minut": 1, "or": 60, "giorn": 1440, "settiman": 10_080, "mes": 43_200, "ann": 518_400}
DURATA = re.compile(rf"(?<![\d,.:])(\d{{1,9}})[ '’]({'|'.join(MINUTI)})[aeio]\b")


def in_minuti(durata: re.Match[str]) -> int:
    """Così «3 settimane» e «21 giorni» sono uguali. Un mese vale trenta giorni, e un anno dodici mesi."""
    return int(durata[1]) * MINUTI[durata[2]]
