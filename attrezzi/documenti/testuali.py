"""I lettori dei file di testo: txt, Markdown e JSON."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore
from attrezzi.base.testo import MAX_TESTO
from attrezzi.documenti.schede import Riga, figura
from attrezzi.documenti.tabelle import da_tabella

BLOCCO_DI_CODICE = re.compile(r"(?ms)^ *(```|~~~)[^\n~]*\n(.*?)^ *\1 *$\n?")
COMMENTO_O_BARRATO = re.compile(r"(?s:<!--.*?-->)|~~[^~\n]+~~ ?")  # «<!-- nota -->», «~~15~~»
IMMAGINE_DI_MARKDOWN = re.compile(r"!\[[^\]\n]*\]\(([^)\n]*)\)")  # «![prezzi](listino.png)»
# Con «===» sotto.
TITOLO_SOTTOLINEATO = re.compile(r"(?m)^(?<![^\n]\n)(\w.{0,80})\n([=-])\2{2,} *$")
BARRA = re.compile(r"(?<!\\)\|")  # tra due celle


def testo_di(file: Path) -> str:
    """Un file che da solo supera il limite viene rifiutato
    subito, prima di cercarvi titoli e tabelle.
    """
    testo = leggi_file(file)
    if len(testo) > MAX_TESTO:
        raise Errore(f"{file} supera i 10 milioni di caratteri: tieni solo ciò che serve.")
    return testo


def da_testo(file: Path) -> Iterator[Riga]:
    """Testo e Markdown."""
    pezzi = BLOCCO_DI_CODICE.split(testo_di(file))  # prosa, segno del blocco, codice, prosa...
    for prosa, codice in zip(pezzi[::3], [*pezzi[2::3], ""], strict=True):
        yield from da_prosa(prosa.removesuffix("\n"))
        for riga in codice.splitlines():
            yield Riga(f"> {riga}")  # così un # non diventa un titolo


def da_prosa(testo: str) -> Iterator[Riga]:
    def con_i_cancelletti(titolo: re.Match[str]) -> str:
        segni = "#" if titolo[2] == "=" else "##"
        return f"{segni} {titolo[1]}"

    testo = COMMENTO_O_BARRATO.sub("", testo)
    for immagine in IMMAGINE_DI_MARKDOWN.findall(testo):
        yield from figura(math.inf, math.inf, dove=f" ({immagine[:60]})")  # non ha le misure
    testo = TITOLO_SOTTOLINEATO.sub(con_i_cancelletti, testo)
    for con_barre, gruppo in groupby(testo.split("\n"), key=lambda riga: "|" in riga):
        righe = list(gruppo)
        if con_barre and len(righe) > 2 and not righe[1].strip("-|: "):
            del righe[1]  # «|---|---|»
            yield from da_tabella([BARRA.split(riga.strip().removeprefix("|")) for riga in righe])
        else:
            for riga in righe:
                e_una_linea = not riga.strip("-=_* ")
                yield Riga("" if e_una_linea else riga)


def da_json(file: Path) -> Iterator[Riga]:
    """JSON: ogni oggetto di una lista vale come una riga di tabella."""
    contenuto = json.loads(testo_di(file), parse_float=str)
    for n, testo in enumerate(voci_del_json(contenuto, []), start=1):
        yield Riga(testo, riga=n)


def voci_del_json(nodo: object, percorso: list[str]) -> Iterator[str]:
    if isinstance(nodo, dict):
        annidato = any(isinstance(valore, dict | list) for valore in nodo.values())
        if annidato or not percorso:
            for nome, valore in nodo.items():
                yield from voci_del_json(valore, [*percorso, nome])
            return
    for voce in nodo if isinstance(nodo, list) else [nodo]:
        if voce is not None:
            yield ": ".join([*percorso, json_in_linea(voce)])


def json_in_linea(nodo: object) -> str:
    if isinstance(nodo, dict):
        piene = {nome: valore for nome, valore in nodo.items() if valore not in (None, "")}
        return "; ".join(f"{nome}: {json_in_linea(valore)}" for nome, valore in piene.items())
    if isinstance(nodo, list):
        return f"({', '.join(map(json_in_linea, nodo))})"
    if isinstance(nodo, bool):
        return "sì" if nodo else "no"
    return str(nodo)
