"""Il lettore dei file CSV."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from attrezzi.base.errori import Errore
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.tabelle import da_tabella
from attrezzi.documenti.testuali import testo_di

RIGA_DI_SERVIZIO = re.compile(r'(?im)\A"?sep=."?$|^```\w*$')  # «sep=;», «```csv»
PESO_DEI_SEPARATORI = {";": 2, "\t": 2, "|": 2, ",": 1}  # la virgola può essere dei decimali
CARATTERI_DI_CAMPIONE = 100_000
RIGHE_DI_CAMPIONE = 200


def da_csv(file: Path) -> Iterator[Riga]:
    testo = RIGA_DI_SERVIZIO.sub("", testo_di(file))
    separatore = separatore_di(testo)
    righe = list(celle_csv(file, testo, separatore))
    # Con la virgola, «Telo,2,50» si leggerebbe 2 euro: nessuna riga può superare l'intestazione.
    colonne = max((len(riga) for riga in righe if not any(map(str.isdigit, riga))), default=0)
    for n, riga in enumerate(righe, start=1):
        if separatore == "," and colonne > 1 and any(riga[colonne:]):
            rimedio = "salva il file con il punto e virgola"
            raise Errore(f"In {file} la riga {n} ha troppe virgole: {rimedio}.")
    yield from da_tabella(righe)


def separatore_di(testo: str) -> str:
    """Quello che dà a più righe lo stesso numero di colonne."""
    campione = testo[:CARATTERI_DI_CAMPIONE].split("\n")[:RIGHE_DI_CAMPIONE]
    voti = {}
    for separatore, peso in PESO_DEI_SEPARATORI.items():
        larghezze = [len(next(csv.reader([riga], delimiter=separatore), [])) for riga in campione]
        volte = Counter(larghezza for larghezza in larghezze if larghezza > 1)
        voti[separatore] = peso * max(volte.values(), default=0)
    return max(voti, key=lambda separatore: voti[separatore])


def celle_csv(file: Path, testo: str, separatore: str) -> Iterator[list[str]]:
    """Le celle di ogni riga. Le virgolette che non racchiudono una cella intera sono testo."""
    righe = testo.splitlines(keepends=True)
    n = 0
    while n < len(righe):
        seguenti = (righe[i] for i in range(n, len(righe)))
        lettore = csv.reader(seguenti, delimiter=separatore, skipinitialspace=True, strict=True)
        try:
            celle = next(lettore)
        except csv.Error as errore:
            if "end of data" in str(errore):
                rimedio = f"alla riga {n + 1} chiudi le virgolette, o toglile"
                raise Errore(f"{file} è rovinato: {rimedio}.") from errore
            celle = None
        lette = righe[n : n + lettore.line_num]
        if celle is None or sono_righe_intere(lette, len(celle), separatore):
            yield celle_di_una_riga(righe[n], separatore)
            n += 1
        else:
            yield celle
            n += len(lette)


def sono_righe_intere(lette: list[str], colonne: int, separatore: str) -> bool:
    """Due virgolette spaiate su righe diverse sembrerebbero una cella sola, che va a capo."""
    tutte_complete = all(riga.count(separatore) == colonne - 1 for riga in lette)
    return len(lette) > 1 and colonne > 1 and tutte_complete


def celle_di_una_riga(riga: str, separatore: str) -> list[str]:
    if riga.count('"') % 2:
        return riga.split(separatore)
    return next(csv.reader([riga], delimiter=separatore, skipinitialspace=True))
