"""I lettori dei file di testo: txt, Markdown, CSV e JSON."""

from __future__ import annotations

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore
from attrezzi.base.testo import MAX_TESTO
from attrezzi.documenti.schede import Riga, figura
from attrezzi.documenti.tabelle import da_tabella


def testo_di(file: Path) -> str:
    """Un file che da solo supera il limite viene rifiutato subito, prima di cercarvi titoli e tabelle."""
    testo = leggi_file(file)
    if len(testo) > MAX_TESTO:
        raise Errore(f"{file} supera i 10 milioni di caratteri: tieni solo ciò che serve.")
    return testo


def da_testo(file: Path) -> Iterator[Riga]:
    """Testo e Markdown."""
    pezzi = re.split(r"(?ms)^ *(```|~~~)[^\n~]*\n(.*?)^ *\1 *$\n?", testo_di(file))
    for prosa, codice in zip(pezzi[::3], [*pezzi[2::3], ""], strict=True):
        yield from da_prosa(prosa.removesuffix("\n"))
        yield from (Riga(f"> {riga}") for riga in codice.splitlines())  # così un # non diventa un titolo


def da_prosa(testo: str) -> Iterator[Riga]:
    testo = re.sub(r"(?s:<!--.*?-->)|~~[^~\n]+~~ ?", "", testo)  # i commenti e il testo barrato
    for immagine in re.findall(r"!\[[^\]\n]*\]\(([^)\n]*)\)", testo):
        yield from figura(math.inf, math.inf, dove=f" ({immagine[:60]})")  # le misure non si conoscono
    sottolineato = r"(?m)^(?<![^\n]\n)(\w.{0,80})\n([=-])\2{2,} *$"  # un titolo con === o --- sotto
    testo = re.sub(sottolineato, lambda t: f"{'#' if t[2] == '=' else '##'} {t[1]}", testo)
    for con_barre, gruppo in groupby(testo.split("\n"), key=lambda riga: "|" in riga):
        righe = list(gruppo)
        if con_barre and len(righe) > 2 and re.fullmatch(r"[-|: ]+", righe[1]):
            yield from da_tabella(
                [re.split(r"(?<!\\)\|", riga.strip().removeprefix("|")) for riga in righe[:1] + righe[2:]]
            )
        else:
            yield from (Riga("" if re.fullmatch(r"[-=_* ]*", riga) else riga) for riga in righe)


def da_csv(file: Path) -> Iterator[Riga]:
    """CSV: il separatore è quello che dà a più righe lo stesso numero di colonne."""
    testo = re.sub(r'(?im)\A"?sep=."?$|^```\w*$', "", testo_di(file))

    def regolarita(separatore: str) -> int:
        righe = (next(csv.reader([riga], delimiter=separatore), []) for riga in testo[:100_000].split("\n")[:200])
        return max(Counter(len(riga) for riga in righe if len(riga) > 1).values(), default=0)

    # Il bonus evita di scambiare le virgole dei decimali per separatori.
    separatore = max(";\t|,", key=lambda s: regolarita(s) * (1 if s == "," else 2))
    righe = list(celle_csv(file, testo, separatore))
    # Con la virgola, «Telo,2,50» si leggerebbe come 2 euro: nessuna riga può superare l'intestazione.
    colonne = max((len(riga) for riga in righe if not any(map(str.isdigit, riga))), default=0)
    for n, riga in enumerate(righe, start=1):
        if separatore == "," and colonne > 1 and any(riga[colonne:]):
            raise Errore(f"In {file} la riga {n} ha troppe virgole: salva il file con il punto e virgola.")
    yield from da_tabella(righe)


def celle_csv(file: Path, testo: str, separatore: str) -> Iterator[list[str]]:
    """Le celle di ogni riga. Le virgolette che non racchiudono una cella intera sono testo."""
    righe, n = testo.splitlines(keepends=True), 0
    while n < len(righe):
        seguenti = (righe[i] for i in range(n, len(righe)))
        lettore = csv.reader(seguenti, delimiter=separatore, skipinitialspace=True, strict=True)
        try:
            celle = next(lettore)
        except csv.Error as errore:
            if "end of data" in str(errore):
                raise Errore(f"{file} è rovinato: alla riga {n + 1} chiudi le virgolette, o toglile.") from errore
            celle = None
        lette = righe[n : n + lettore.line_num]
        # Due virgolette spaiate su righe diverse sembrerebbero una cella sola, che va a capo.
        spaiate = len(lette) > 1 and all(riga.count(separatore) == len(celle or []) - 1 > 0 for riga in lette)
        if celle is None or spaiate:
            celle, lette = next(csv.reader(lette[:1], delimiter=separatore, skipinitialspace=True)), lette[:1]
            celle = lette[0].split(separatore) if lette[0].count('"') % 2 else celle
        yield celle
        n += len(lette)


def da_json(file: Path) -> Iterator[Riga]:
    """JSON: ogni oggetto di una lista vale come una riga di tabella."""

    def in_linea(nodo: object) -> str:
        if isinstance(nodo, dict):
            return "; ".join(f"{nome}: {in_linea(v)}" for nome, v in nodo.items() if v not in (None, ""))
        if isinstance(nodo, list):
            return f"({', '.join(map(in_linea, nodo))})"
        return ("sì" if nodo else "no") if isinstance(nodo, bool) else str(nodo)

    def visita(nodo: object, percorso: list[str]) -> Iterator[str]:
        if isinstance(nodo, dict) and (not percorso or any(isinstance(v, dict | list) for v in nodo.values())):
            for nome, valore in nodo.items():
                yield from visita(valore, [*percorso, nome])
        else:
            for voce in nodo if isinstance(nodo, list) else [nodo]:
                yield from [": ".join([*percorso, in_linea(voce)])] if voce is not None else []

    for n, testo in enumerate(visita(json.loads(testo_di(file), parse_float=str), []), start=1):
        yield Riga(testo, riga=n)
