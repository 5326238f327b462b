"""I giorni dell'anno di cui parla un testo: «dal 5 al 18 agosto», «25/12», «a Pasqua»."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from attrezzi.base.giorni import GIORNI, MESI, date_nominate
from attrezzi.base.numeri import in_cifre
from attrezzi.base.parole import parole

# Le date e i nomi delle feste li dà la libreria holidays. Questi sono i nomi con cui le chiama la
# gente.
SOPRANNOMI = {
    "ferragosto": "assunzione della beata vergine maria",
    "pasquetta": "lunedì dell'angelo",
    "befana": "epifania",
    "immacolata": "immacolata concezione",
    "christmas": "natale",
    "easter": "pasqua",
}
MESI_INGLESI = (
    "january february march april may june july august september october november december".split()
)
GIORNI_DI_UNA_ECCEZIONE = 45  # un periodo più lungo è una stagione
BISESTILE = 2000  # un anno qualunque, purché abbia tutti i giorni

MESE = f"(?:{'|'.join(MESI)})"
NUMERO_DEL_GIORNO = r"(?<![\d:])(?<!\d[.,])\d\d?"
FINO_A = r"(?:(?:fino |sino )?(?:al|all'|alla|ad?|to) ?|[-–] ?)"
DATA_CON_PUNTI = r"\b(\d\d?)[.-](0?[1-9]|1[0-2])[.-](?:20)?\d\d\b"  # 12.08.2027
MESE_ABBREVIATO = rf"(?<=\d )({'|'.join(mese[:3] for mese in MESI)})\b\.?"  # 25 dic.
FORSE_UNA_DATA = rf"\d/\d|{DATA_CON_PUNTI}|{MESE}|{MESE_ABBREVIATO}|{'|'.join(MESI_INGLESI)}"
TRA_DUE_DATE = rf"\b[tf]ra (?:il |l')(\d\d?(?: {MESE})?) ed? (?:il |l')"  # tra il 5 e il 18 agosto
# Dal 5 al 18 agosto.
DA_GIORNO_A_GIORNO = rf"({NUMERO_DEL_GIORNO})(?: ({MESE}))? ?{FINO_A}(\d\d?) ({MESE})"
DA_MESE_A_MESE = rf"(?<!\d )\b({MESE}) ?(?:{FINO_A}|/)({MESE})"  # da giugno a settembre
# 7 e 8 dicembre.
GIORNI_DI_UN_MESE = (
    rf"((?:{NUMERO_DEL_GIORNO}(?:, | ed? )(?:il |l')?)*{NUMERO_DEL_GIORNO}) ({MESE})"
)
IN_ITALIANO = dict(zip(MESI_INGLESI, MESI, strict=True))
MESI_PER_SIGLA = {mese[:3]: mese for mese in MESI}
MESE_INGLESE = f"({'|'.join(MESI_INGLESI)})"
MESE_INGLESE_E_GIORNO = re.compile(rf"\b{MESE_INGLESE} (\d\d?)(?:st|nd|rd|th)?\b")  # august 5th
GIORNO_E_MESE_INGLESE = re.compile(rf"(?<=\d)(?:st|nd|rd|th)? (?:of )?{MESE_INGLESE}\b")  # 5 may
PRIMO_DEL_MESE = re.compile(rf"\bprimo (?=(?:di )?{MESE})")  # primo maggio
CONTORNO_DI_UNA_DATA = re.compile(  # in «sabato 1° di maggio 2027», tutto tranne «1 maggio»
    rf"(?<=\d)[°º]|\b(?:19|20)\d\d\b|\b(?:{'|'.join(GIORNI)}|giorno) (?=\d)|\bdi (?={MESE})"
)
MESE_DA_SOLO = re.compile(rf"\b{MESE}\b")  # agosto


class Periodo(NamedTuple):
    """Da un giorno a un altro, compresi. L'anno non conta: una chiusura torna ogni anno."""

    inizio: date
    fine: date

    @property
    def giorni(self) -> set[tuple[int, int]]:
        """Le coppie (mese, giorno) che copre."""
        tutti = [self.inizio + timedelta(n) for n in range((self.fine - self.inizio).days + 1)]
        return {(giorno.month, giorno.day) for giorno in tutti}

    def __str__(self) -> str:
        inizio, fine = (f"{giorno.day} {MESI[giorno.month - 1]}" for giorno in self)
        return inizio if inizio == fine else f"dal {inizio} al {fine}"


@cache
def feste(oggi: date) -> dict[str, date]:
    """Il nome di ogni festa italiana, con la prossima volta in cui cade."""
    import holidays

    prossime: dict[str, date] = {}
    for lingua in ("it_IT", "en_US"):
        calendario = holidays.country_holidays(
            "IT", years=[oggi.year, oggi.year + 1], language=lingua
        )
        for giorno in sorted(giorno for giorno in calendario if giorno >= oggi):
            for nome in calendario.get_list(giorno):
                prossime.setdefault(nome.lower(), giorno)
    for soprannome, nome in SOPRANNOMI.items():
        if nome in prossime:
            prossime[soprannome] = prossime[nome]
    return prossime


@cache
def nomi_di_feste(oggi: date) -> str:
    """Un'espressione regolare che li trova; prima i più lunghi, come «easter monday»."""
    nomi = sorted(feste(oggi), key=len, reverse=True)
    return rf"\b(?:{'|'.join(map(re.escape, nomi))})\b"


def feste_nominate(testo: str, oggi: date) -> dict[str, date]:
    nomi = re.findall(nomi_di_feste(oggi), " ".join(testo.lower().replace("’", "'").split()))
    return {nome: feste(oggi)[nome] for nome in nomi}


def con_date_semplici(testo: str, oggi: date) -> str:
    """Riscrive ogni data e ogni festa in una forma sola: «25 dicembre»."""

    def data_della_festa(nome: re.Match[str]) -> str:
        giorno = feste(oggi)[nome[0]]
        return str(Periodo(giorno, giorno))

    testo = " ".join(testo.lower().replace("’", "'").split())
    testo = re.sub(nomi_di_feste(oggi), data_della_festa, testo)
    testo = in_cifre(re.sub(DATA_CON_PUNTI, r"\1/\2", testo))
    testo = MESE_INGLESE_E_GIORNO.sub(lambda data: f"{data[2]} {IN_ITALIANO[data[1]]}", testo)
    testo = GIORNO_E_MESE_INGLESE.sub(lambda data: f" {IN_ITALIANO[data[1]]}", testo)
    testo = re.sub(MESE_ABBREVIATO, lambda sigla: MESI_PER_SIGLA[sigla[1]], testo)
    testo = PRIMO_DEL_MESE.sub("1 ", testo)
    testo = CONTORNO_DI_UNA_DATA.sub("", testo)
    return re.sub(TRA_DUE_DATE, r"dal \1 al ", " ".join(testo.split()))


def periodo_tra(primo: int, da_mese: str, ultimo: int, a_mese: str) -> list[Periodo]:
    """Il periodo, se quei giorni esistono. «Dal 24 dicembre al 6 gennaio» finisce l'anno dopo."""
    with suppress(ValueError):
        inizio = date(BISESTILE, MESI.index(da_mese) + 1, primo)
        fine = date(BISESTILE, MESI.index(a_mese) + 1, ultimo)
        return [Periodo(inizio, fine if fine >= inizio else fine.replace(year=BISESTILE + 1))]
    return []


def ultimo_di(mese: str) -> int:
    primo_del_prossimo = date(BISESTILE, (MESI.index(mese) + 1) % 12 + 1, 1)
    return (primo_del_prossimo - timedelta(1)).day


@lru_cache(maxsize=4096)
def periodi_in(testo: str, oggi: date) -> list[Periodo]:
    """Le date, gli intervalli, le feste e i mesi che un testo nomina.

    Da `oggi` dipende quando cade Pasqua.
    """
    if not (re.search(FORSE_UNA_DATA, testo.lower()) or feste_nominate(testo, oggi)):
        return []
    testo = con_date_semplici(testo, oggi)
    periodi = []
    for primo, da_mese, ultimo, a_mese in re.findall(DA_GIORNO_A_GIORNO, testo):
        periodi += periodo_tra(int(primo), da_mese or a_mese, int(ultimo), a_mese)
    testo = re.sub(DA_GIORNO_A_GIORNO, ";", testo)
    for da_mese, a_mese in re.findall(DA_MESE_A_MESE, testo):
        periodi += periodo_tra(1, da_mese, ultimo_di(a_mese), a_mese)
    testo = re.sub(DA_MESE_A_MESE, ";", testo)
    for giorni, mese in re.findall(GIORNI_DI_UN_MESE, testo):
        for giorno in filter(str.isdecimal, parole(giorni)):
            periodi += periodo_tra(int(giorno), mese, int(giorno), mese)
    testo = re.sub(GIORNI_DI_UN_MESE, ";", testo)
    for mese in MESE_DA_SOLO.findall(testo):
        periodi += periodo_tra(1, mese, ultimo_di(mese), mese)
    return periodi


def periodi_chiesti(domanda: str, oggi: date) -> tuple[Periodo, ...]:
    """Come periodi_in, ma in una domanda contano anche «oggi» e «domani»."""
    vicini = [Periodo(giorno, giorno) for giorno in date_nominate(domanda).values()]
    return (*vicini, *periodi_in(domanda, oggi))


def prossima_volta(giorno: date, oggi: date) -> date:
    """Il primo giorno, da oggi in poi, con quel mese e quel numero."""
    data = oggi
    while (data.month, data.day) != (giorno.month, giorno.day):
        data += timedelta(1)
    return data


def che_coprono(testo: str, chiesti: tuple[Periodo, ...], oggi: date) -> list[Periodo]:
    """I periodi di un testo che hanno un giorno in comune con quelli chiesti, dal più breve."""
    giorni = {giorno for periodo in chiesti for giorno in periodo.giorni}
    if not giorni:
        return []
    trovati = [periodo for periodo in periodi_in(testo, oggi) if periodo.giorni & giorni]
    return sorted(trovati, key=lambda periodo: periodo.fine - periodo.inizio)
