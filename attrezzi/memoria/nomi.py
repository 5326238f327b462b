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


def lettere_di(nome: str) -> str:
    return re.sub("[^a-z0-9]", "", "".join(parole(nome)))[:30]


def cartella_di(nome: str | None) -> Path:
    memoria = dati() / "memory"
    if nome is None:
        return memoria / "personale"
    if re.fullmatch(r"[a-z0-9]+-[0-9a-f]{20}", nome) and (memoria / nome).is_dir():
        return memoria / nome
    return memoria / f"{lettere_di(nome) or 'socio'}-{impronta(uniforma(nome))}"


def nome_in(cartella: Path) -> str:
    """Se il nome non si può ricostruire è quello della cartella, che --socio accetta ugualmente."""
    with suppress(Errore), apri_archivio(cartella / "archivio.db") as db:
        if nome := intestatario(db)[0]:
            return nome
    return indovina_nome(cartella.name) or cartella.name


def indovina_nome(cartella: str) -> str:
    """Le prime cartelle hanno solo le lettere del nome e la sua impronta: si prova dove stavano spazi e accenti."""
    lettere, _, sigla = cartella.rpartition("-")
    accentate = dict(zip("aeiou", ["aà", "eèé", "iì", "oò", "uù"], strict=True))
    for tagli in (t for quanti in range(3) for t in combinations(range(1, len(lettere)), quanti)):
        pezzi = [lettere[da:a] for da, a in pairwise([0, *tagli, len(lettere)])]
        forme = [[p[:-1] + v + s for v in accentate.get(p[-1:], p[-1:]) for s in " '"] for p in pezzi]
        for forma_del_nome in product(*forme):
            if impronta(nome := "".join(forma_del_nome).strip()) == sigla:
                return nome.title() if uniforma(nome.title()) == nome else nome
    return ""


def cartelle_dei_soci() -> list[Path]:
    return sorted(cartella for cartella in (dati() / "memory").glob("*-*") if cartella.is_dir())


def nomi_simili(nome: str) -> list[str]:
    """I soci che differiscono per un accento, un refuso, l'ordine delle parole o una parte del nome."""
    mie, simili = lettere_di(nome), []
    for cartella in cartelle_dei_soci() if mie else []:
        sue = cartella.name.rpartition("-")[0]
        corto, lungo = sorted([mie, sue], key=len)
        quasi = SequenceMatcher(None, mie, sue).ratio() >= 0.8
        in_comune = any(parola in sue for parola in parole(nome) if len(parola) > 2) or corto in lungo
        if cartella != cartella_di(nome) and (quasi or in_comune):
            suo = nome_in(cartella)
            corte, lunghe = sorted([set(parole(nome)), set(parole(suo))], key=len)
            uno, altro = ("".join(sorted(parole(scritto))) for scritto in (nome, suo))
            if quasi or corte <= lunghe or SequenceMatcher(None, uno, altro).ratio() >= 0.8:
                simili.append(suo)
    return simili
