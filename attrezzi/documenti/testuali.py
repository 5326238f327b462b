"""I lettori dei file di testo: txt, Markdown, CSV e JSON."""

from __future__ import annotations

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.tabelle import da_tabella


def da_testo(file: Path) -> Iterator[Riga]:
    """Testo e Markdown."""
    sottolineato = r"(?m)^(?<![^\n]\n)(\w.{0,80})\n([=-])\2{2,} *$"  # un titolo con === o --- sotto
    testo = re.sub(sottolineato, lambda t: f"{'#' if t[2] == '=' else '##'} {t[1]}", leggi_file(file))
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
    testo = re.sub(r'(?i)\A"?sep=."?\n', "\n", leggi_file(file))

    def regolarita(separatore: str) -> int:
        righe = islice(csv.reader(io.StringIO(testo[:100_000]), delimiter=separatore), 200)
        return max(Counter(len(riga) for riga in righe if len(riga) > 1).values(), default=0)

    # Il bonus evita di scambiare le virgole dei decimali per separatori.
    separatore = max(";\t|,", key=lambda s: regolarita(s) * (1 if s == "," else 2))
    righe = list(csv.reader(io.StringIO(testo), delimiter=separatore, skipinitialspace=True, strict=True))
    # Con la virgola, «Telo,2,50» si leggerebbe come 2 euro: nessuna riga può superare l'intestazione.
    colonne = max((len(riga) for riga in righe if not any(map(str.isdigit, riga))), default=0)
    for n, riga in enumerate(righe, start=1):
        if separatore == "," and colonne > 1 and any(riga[colonne:]):
            raise Errore(f"In {file} la riga {n} ha troppe virgole: salva il file con il punto e virgola.")
    yield from da_tabella(righe)


def da_json(file: Path) -> Iterator[Riga]:
    """JSON: ogni oggetto di una lista vale come una riga di tabella."""

    def in_linea(nodo: Any) -> str:
        if isinstance(nodo, dict):
            return "; ".join(f"{nome}: {in_linea(v)}" for nome, v in nodo.items() if v not in (None, ""))
        if isinstance(nodo, list):
            return f"({', '.join(map(in_linea, nodo))})"
        return ("sì" if nodo else "no") if isinstance(nodo, bool) else str(nodo)

    def visita(nodo: Any, percorso: list[str]) -> Iterator[str]:
        if isinstance(nodo, dict) and (not percorso or any(isinstance(v, dict | list) for v in nodo.values())):
            for nome, valore in nodo.items():
                yield from visita(valore, [*percorso, nome])
        else:
            for voce in nodo if isinstance(nodo, list) else [nodo]:
                yield from [": ".join([*percorso, in_linea(voce)])] if voce is not None else []

    for n, testo in enumerate(visita(json.loads(leggi_file(file), parse_float=str), []), start=1):
        yield Riga(testo, riga=n)
