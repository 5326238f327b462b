"""Numeri e articoli, in cifre o in lettere."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from attrezzi.base.giorni import MESI
from attrezzi.base.parole import PAROLE_VUOTE, radici

PICCOLI = (
    "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici"
    " quindici"
)
DECINE = "venti trenta quaranta cinquanta sessanta settanta ottanta novanta cento"
ORDINALI = "primo secondo terzo quarto quinto sesto settimo ottavo nono decimo".split()
ROMANI = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
PEZZI = {
    parola: n
    for n, parola in enumerate(f"{PICCOLI} sedici diciassette diciotto diciannove".split())
}
PEZZI |= {"un": 1, "una": 1, "tré": 3, "trè": 3, "mille": 1000, "mila": 1000}
for decine, scritta in enumerate(DECINE.split(), start=2):
    PEZZI[scritta] = PEZZI[scritta[:-1]] = 10 * decine  # «venti», e il «vent» di «ventuno»
PEZZO = f"(?:{'|'.join(sorted(PEZZI, key=len, reverse=True))})"

CODA = "bis|ter|quater|quinquies|sexies|septies|octies|novies|decies"
ARTICOLO = re.compile(
    rf"""(?<![a-z]) art (?:icol[oi]|icles?|t)? (?![a-z]) \.? [ ]*  # art., articolo, artt.
    (?: (?:numero|nr?) [.°º ]+ )? (?! un[a ] | secondo[ ](?:cui|il|l[a']) )
    # 12, XII, dodici, primo
    ( \d+(?!\d) | (?: (?-i:[IVXLC]+) | {PEZZO}+ | {"|".join(ORDINALI)} ) (?![\w'’]) )
    [°º]? (?: [ .-]? ({CODA}) \b )?""",
    re.IGNORECASE | re.VERBOSE,
)
MISURA = r" ?(?:€|%|(?:eur[oi]?|ore|minut[oi]|giorn[oi]|settiman[ae]|mes[ei]|ann[oi]|volt[ae])\b)"
# «art. 3, 4 e 7» nomina tre articoli; «art. 3, 8 euro» uno; «ho comprato un articolo 2 giorni fa»
# nessuno.
VOCE = rf"\d+(?:-(?:{CODA}))?\b(?![,:]\d|{MISURA})"
RINVIO = re.compile(rf"\bart\. ({VOCE})(?:\.\d+)?((?:(?:, |-| ed? | o ){VOCE}(?!\.\d))*)")
# «mezzogiorno», «le 7 e mezza», «7 di sera», «25/12», «tre quarti d'ora»
MODI_DI_DIRE: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\bper ?100\b": "%",
    r"\bmezzogiorno\b": "12:00",
    r"\bmezzanotte\b": "24:00",
    r"(\d) euro e mezzo\b": r"\1,50 euro",
    # Se la frase continua, come in «6 euro e 50 il mensile», i prezzi possono essere due.
    r"(?<![\d,.])(\d+) euro e (\d\d)(?: centesimi\b|(?=[.,;:!?]?$|[.;!?] ))": r"\1,\2 euro",
    r"(\d) e mezz[ao]\b": r"\1:30",
    r"(\d) e 1 quarto\b": r"\1:15",
    r"\b([1-9]|1[01])(:\d\d)? (di sera|della sera|del pomeriggio|di pomeriggio|pm)\b": lambda ora: (
        f"{int(ora[1]) + 12}{ora[2] or ':00'}"
    ),
    r"\b(\d\d?/(?:0?[1-9]|1[0-2])/)(\d\d)\b": r"\g<1>20\2",  # l'anno di «25/12/26»
    r"\b(\d\d?)/(0?[1-9]|1[0-2])\b(?: ?/ ?)?": lambda data: f"{data[1]} {MESI[int(data[2]) - 1]} ",
    r"(\d) ?gg\b": r"\1 giorni",
    r"(\d) ?min\b": r"\1 minuti",
    r"\bmezz['’ a]*ora\b": "30 minuti",
    r"(\d+) quart[oi] d['’]ora\b": lambda quarti: f"{15 * int(quarti[1][:9])} minuti",
    r"(\d+)[ '’]or[ae] e mezz[ao]\b": lambda ore: f"{60 * int(ore[1][:9]) + 30} minuti",
    r"(\d)\.(?=\d{3}\b)": r"\1",  # «1.200»
}
# Parole che sembrano numeri: «un ospite», «se sei socio», «grazie mille». E le sigle delle schede.
NON_NUMERI = re.compile(
    r"(?i)\bun[oa]?\b(?! euro| quarto|['’]ora e mezz)|(^|[.,:]"
    rf" |\b(se|non|tu|che|e|ma|ti|ne|quando) )sei\b(?!{MISURA})"
    r"|grazie mille|(?-i:\bS\d+\b)"
)
# «Prezzo (€): ». Dopo una cifra, come in «46 euro: », è invece l'unità di quella cifra.
COLONNA_DI_PREZZI = (
    r"((?<!\d)(?<!\d )(€|\beuro?\b)|\b(prezz[oi]|costo|tariffa|importo)\b)[^:;.\d]*: $"
)


PEZZO_DI_UN_NUMERO = re.compile(f"{PEZZO}(?={PEZZO}*$)")  # «cento» e «venti», in «centoventi»
NUMERO_IN_LETTERE = re.compile(rf"\b{PEZZO}+(?=euro|\b)")  # «centoventi»
ORDINALE_E_ARTICOLO = re.compile(  # «terzo articolo»
    rf"(?i)\b({'|'.join(ORDINALI)}|\d+[°º]) articolo\b(?! \d)"
)
NUMERO_IN_CIFRE = re.compile(r"(?P<interi>\d+)(?:(?P<segno>[.,:])(?P<decimali>\d+))?")  # «8,50»
VALUTA_PRIMA = re.compile(r"(?<!\d)(?<!\d )(€|\beuro?) ?$")  # «€ 8»
VALUTA_DOPO = re.compile(r" ?(€|eur)")  # «8 euro»
PRIMA_DI_UN_ORARIO = re.compile(r"\b(d?alle|ore) $")  # «alle 7»
COSA_CONTATA = re.compile(r" ?%| ([a-zà-ù]+)")  # «3 ingressi», «10%»
SENZA_GRASSETTO = str.maketrans("", "", "*_`")
ATTORNO = 30  # i caratteri che si guardano, prima e dopo un numero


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
    for pezzo in PEZZO_DI_UN_NUMERO.findall(parola.lower()):
        n = PEZZI[pezzo]
        if n == 1000:
            migliaia = (resto or 1) * n
            resto = 0
        elif n == 100:
            resto = (resto or 1) * n
        else:
            resto += n
    return migliaia + resto


def numero_articolo(trovato: re.Match[str]) -> str:
    return f"{valore(trovato[1])}-{trovato[2].lower()}" if trovato[2] else str(valore(trovato[1]))


def in_cifre(testo: str) -> str:
    """Riscrive un testo in una forma sola: «l'Articolo tre dice otto» diventa «l'art. 3 dice 8»."""
    testo = " ".join(testo.translate(SENZA_GRASSETTO).split())
    testo = ORDINALE_E_ARTICOLO.sub(r"articolo \1", testo)
    testo = ARTICOLO.sub(lambda trovato: f"art. {numero_articolo(trovato)}", testo).lower()
    testo = NUMERO_IN_LETTERE.sub(lambda trovato: str(valore(trovato[0])), testo)
    for modo, cifre in MODI_DI_DIRE.items():
        testo = re.sub(modo, cifre, testo)
    return testo


def articoli_nominati(testo: str) -> set[str]:
    """I numeri degli articoli di cui un testo parla, come «3» e «7-bis»."""
    nominati = set()
    for primo, altri in RINVIO.findall(in_cifre(testo)):
        nominati.update(re.findall(VOCE, primo + altri))
    return nominati


def numeri(testo: str) -> Iterator[tuple[str, str]]:
    """Gli altri numeri di un testo (8 = 8,00 = otto; 7:00 = 7),
    ognuno con ciò che misura, se si capisce.
    """
    for numero, trovato in numeri_al_loro_posto(testo):
        yield numero, che_cosa_misura(trovato)


def cose_contate(testo: str) -> list[tuple[str, str]]:
    """Ogni numero, con la radice di ciò che conta: «2 notti» dà ("2", "nott").

    Per un prezzo, un orario o un numero che sta da solo, la radice è vuota.
    """
    contate = []
    for numero, trovato in numeri_al_loro_posto(testo):
        cosa = COSA_CONTATA.match(trovato.string, trovato.end())
        parola = cosa[0] if cosa and che_cosa_misura(trovato) == "numero" else ""
        contate.append((numero, "".join(radici(parola))))
    return contate


def numeri_al_loro_posto(testo: str) -> Iterator[tuple[str, re.Match[str]]]:
    testo = RINVIO.sub(" ", in_cifre(testo))
    for trovato in NUMERO_IN_CIFRE.finditer(testo):
        numero = str(valore(trovato["interi"]))
        if decimali := (trovato["decimali"] or "").rstrip("0"):
            numero += f",{decimali:0<2}"
        yield numero, trovato


def che_cosa_misura(trovato: re.Match[str]) -> str:
    prima = trovato.string[max(0, trovato.start() - ATTORNO) : trovato.start()]
    dopo = trovato.string[trovato.end() : trovato.end() + ATTORNO]
    if VALUTA_DOPO.match(dopo) or VALUTA_PRIMA.search(prima) or re.search(COLONNA_DI_PREZZI, prima):
        return "prezzo"
    if trovato["segno"] == ":" or (PRIMA_DI_UN_ORARIO.search(prima) and not re.match(MISURA, dopo)):
        return "orario"
    cosa = COSA_CONTATA.match(dopo)
    return "numero" if cosa and cosa[1] not in PAROLE_VUOTE else ""


MINUTI = {"minut": 1, "or": 60, "giorn": 1440, "settiman": 10_080, "mes": 43_200, "ann": 518_400}
DURATA = re.compile(rf"(?<![\d,.:])(\d{{1,9}})[ '’]({'|'.join(MINUTI)})[aeio]\b")


def in_minuti(durata: re.Match[str]) -> int:
    """Così «3 settimane» e «21 giorni» sono uguali.

    Un mese vale trenta giorni, e un anno dodici mesi.
    """
    return int(durata[1]) * MINUTI[durata[2]]
