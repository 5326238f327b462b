"""Che cosa è stato letto da un file, e che cosa no."""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path

from attrezzi.base.errori import ErroreNeiDocumenti
from attrezzi.base.testo import Json, pulisci
from attrezzi.documenti.lettura import leggi_documento
from attrezzi.documenti.schede import Letto


def leggi_comunque(file: Path, cartella: Path) -> tuple[Letto, bool]:
    """Ciò che si è letto, e se il file è rotto: allora l'errore è il suo avviso."""
    nome = pulisci(file.relative_to(cartella).as_posix())
    try:
        return leggi_documento(file, nome), False
    except ErroreNeiDocumenti as errore:
        return Letto(nome, 0, [], [], [str(errore)]), True


def resoconto_di(letto: Letto) -> Json:
    articoli = list(dict.fromkeys(scheda.articolo for scheda in letto.schede if scheda.articolo))
    presenti = sorted({int(articolo.split("-")[0]) for articolo in articoli})
    buchi = []
    for prima, dopo in pairwise([0, *presenti]):
        if dopo - prima == 2:
            buchi.append(str(prima + 1))
        elif dopo - prima > 2:
            buchi.append(f"{prima + 1}-{dopo - 1}")
    return {
        "file": letto.file,
        "schede": len(letto.schede),
        "articoli": articoli,
        "articoli_mancanti": buchi,
        "tabelle": letto.tabelle,
        "non_letto": letto.avvisi,
    }
