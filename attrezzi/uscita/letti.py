"""--letti: che cosa è stato letto da ogni file, e che cosa no."""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path
from typing import cast

from attrezzi.base.errori import Errore, ErroreNeiDocumenti
from attrezzi.base.terminale import mostra, mostra_json
from attrezzi.base.testo import pulisci
from attrezzi.documenti.cartella import visibili
from attrezzi.documenti.lettura import leggi_documento
from attrezzi.documenti.schede import Letto


def mostra_letti(cartella: Path, in_json: bool) -> None:
    """Un resoconto per file. Uno illeggibile non nasconde gli altri, ma alla fine è un errore."""
    rotti = []
    for file in (tutti := list(visibili(cartella))):
        nome = pulisci(file.relative_to(cartella).as_posix())
        try:
            letto = leggi_documento(file, nome)
        except ErroreNeiDocumenti as errore:
            letto = Letto(nome, 0, [], [], [str(errore)])
            rotti.append(nome)
        articoli = list(dict.fromkeys(scheda.articolo for scheda in letto.schede if scheda.articolo))
        numeri = sorted({int(articolo.split("-")[0]) for articolo in articoli})
        buchi = [str(da + 1) if a - da == 2 else f"{da + 1}-{a - 1}" for da, a in pairwise([0, *numeri]) if a - da > 1]
        if in_json:
            voci = {"articoli": articoli, "articoli_mancanti": buchi, "tabelle": letto.tabelle}
            mostra_json({"file": nome, "schede": len(letto.schede), **voci, "non_letto": letto.avvisi})
        else:
            descrivi_letto(letto, articoli, buchi)
    if rotti or not tutti:
        raise Errore(f"Da sistemare: {', '.join(rotti)}." if rotti else f"In {cartella} non ci sono file: mettine uno.")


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
        mostra(f"  Tabella{titolo}: righe {tabella['righe']}; colonne {colonne}\n    per esempio: {tabella['esempio']}")
    for avviso in letto.avvisi:
        mostra(f"  Non letto. {avviso}", "yellow")
    mostra()
