"""--letti: che cosa è stato letto da ogni file, e che cosa no."""

from __future__ import annotations

from pathlib import Path
from typing import cast

from attrezzi.base.errori import Errore
from attrezzi.base.terminale import mostra, mostra_json
from attrezzi.documenti.cartella import visibili
from attrezzi.documenti.resoconto import leggi_comunque, resoconto_di
from attrezzi.documenti.schede import Letto


def mostra_letti(cartella: Path, in_json: bool) -> None:
    """Un resoconto per file. Uno illeggibile non nasconde gli altri, ma alla fine è un errore."""
    tutti = list(visibili(cartella))
    if not tutti:
        raise Errore(f"In {cartella} non ci sono file: mettine uno.")
    rotti = []
    for file in tutti:
        letto, e_rotto = leggi_comunque(file, cartella)
        if e_rotto:
            rotti.append(letto.file)
        voci = resoconto_di(letto)
        if in_json:
            mostra_json(voci)
        else:
            descrivi_letto(letto, voci["articoli"], voci["articoli_mancanti"])
    if rotti:
        raise Errore(f"Da sistemare: {', '.join(rotti)}.")


def descrivi_letto(letto: Letto, articoli: list[str], buchi: list[str]) -> None:
    mostra(letto.file, "bold")
    mostra(f"  Schede: {len(letto.schede)}")
    if articoli:
        mostra(f"  Articoli: {len(articoli)}, dal numero {articoli[0]} al {articoli[-1]}")
    if buchi:
        mostra(f"  Nella numerazione mancano: {', '.join(buchi)}", "yellow")
    for tabella in letto.tabelle:
        titolo = f" «{tabella['titolo']}»" if tabella["titolo"] else ""
        colonne = ", ".join(cast(list[str], tabella["colonne"])) or "senza nome"
        mostra(
            f"  Tabella{titolo}: righe {tabella['righe']}; colonne {colonne}\n    per esempio:"
            f" {tabella['esempio']}"
        )
    for avviso in letto.avvisi:
        mostra(f"  Non letto. {avviso}", "yellow")
    mostra()
