"""I nomi dei soci: la cartella di ognuno, chi c'è, e chi si chiama quasi allo stesso modo."""

from __future__ import annotations

import re
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import combinations, pairwise, product
from pathlib import Path

from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import dati
from attrezzi.base.parole import parole
from attrezzi.base.testo import impronta, uniforma
from attrezzi.memoria.archivio import apri_archivio, intestatario

LETTERE_NELLA_CARTELLA = 30
NOME_DI_CARTELLA = re.compile(r"[a-z0-9]+-[0-9a-f]{20}")  # «anna-850837f3dfff8e28f014»
CON_L_ACCENTO = {"a": "aà", "e": "eèé", "i": "iì", "o": "oò", "u": "uù"}
PAROLE_DI_UN_NOME_VECCHIO = 3
NOMI_QUASI_UGUALI = 0.8


def lettere_di(nome: str) -> str:
    lettere = [lettera for lettera in "".join(parole(nome)) if lettera.isascii()]
    return "".join(lettere[:LETTERE_NELLA_CARTELLA])


def cartella_di(nome: str | None) -> Path:
    memoria = dati() / "memory"
    if nome is None:
        return memoria / "personale"
    if NOME_DI_CARTELLA.fullmatch(nome) and (memoria / nome).is_dir():
        return memoria / nome
    return memoria / f"{lettere_di(nome) or 'socio'}-{impronta(uniforma(nome))}"


def nome_in(cartella: Path) -> str:
    """Se il nome non si può ricostruire è quello della cartella, che --socio accetta ugualmente."""
    with suppress(Errore), apri_archivio(cartella / "archivio.db") as db:
        if nome := intestatario(db)[0]:
            return nome
    return indovina_nome(cartella.name) or cartella.name


def indovina_nome(cartella: str) -> str:
    """Le prime cartelle hanno solo lettere e impronta del nome.

    Si prova dove stavano spazi e accenti.
    """
    lettere, _, sigla = cartella.rpartition("-")
    for quanti in range(PAROLE_DI_UN_NOME_VECCHIO):
        for tagli in combinations(range(1, len(lettere)), quanti):
            pezzi = [lettere[da:a] for da, a in pairwise([0, *tagli, len(lettere)])]
            for scritti in product(*map(modi_di_finire, pezzi)):
                nome = "".join(scritti).strip()
                if impronta(nome) == sigla:
                    return nome.title() if uniforma(nome.title()) == nome else nome
    return ""


def modi_di_finire(parola: str) -> list[str]:
    """Con l'accento o senza, e prima di uno spazio o di un apostrofo."""
    finali = CON_L_ACCENTO.get(parola[-1:], parola[-1:])
    return [parola[:-1] + finale + stacco for finale, stacco in product(finali, " '")]


def cartelle_dei_soci() -> list[Path]:
    return sorted(cartella for cartella in (dati() / "memory").glob("*-*") if cartella.is_dir())


def nomi_simili(nome: str) -> list[str]:
    """I soci che differiscono per un accento, un refuso,
    l'ordine delle parole o una parte del nome.
    """
    mie = lettere_di(nome)
    if not mie:
        return []
    simili = []
    for cartella in cartelle_dei_soci():
        sue = cartella.name.rpartition("-")[0]
        una_parola_in_comune = any(parola in sue for parola in parole(nome) if len(parola) > 2)
        da_guardare = quasi_uguali(mie, sue) or una_parola_in_comune or mie in sue or sue in mie
        if cartella == cartella_di(nome) or not da_guardare:
            continue
        suo = nome_in(cartella)
        if quasi_uguali(mie, sue) or stesse_parole(parole(nome), parole(suo)):
            simili.append(suo)
    return simili


def quasi_uguali(uno: str, altro: str) -> bool:
    return SequenceMatcher(None, uno, altro).ratio() >= NOMI_QUASI_UGUALI


def stesse_parole(uno: list[str], altro: list[str]) -> bool:
    """In qualunque ordine, anche se uno dei due ne ha di più."""
    if set(uno) <= set(altro) or set(altro) <= set(uno):
        return True
    return quasi_uguali("".join(sorted(uno)), "".join(sorted(altro)))
