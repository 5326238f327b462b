"""Una cartella di documenti: quali file ci sono, e le loro schede."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from attrezzi.base.disco import scrivi_file
from attrezzi.base.errori import Errore, ErroreNeiDocumenti
from attrezzi.base.impostazioni import dati
from attrezzi.base.terminale import a_lotti, avvisa_una_volta
from attrezzi.base.testo import MAX_TESTO, impronta
from attrezzi.documenti.lettura import LETTORI, leggi_documento
from attrezzi.documenti.schede import Letto, Scheda

# «.git», «~$regole.docx», «Thumbs.db»
FILE_DI_SERVIZIO = re.compile(r"(?i)\.|~\$|~.*\.tmp$|(thumbs\.db|desktop\.ini|__macosx)$")
CARTELLE_DEI_DATI = ("memory", "indici", "lucchetti")


def visibili(cartella: Path) -> Iterator[Path]:
    """I file di una cartella e delle sue sottocartelle, tranne quelli nascosti o di servizio."""
    try:
        for voce in sorted(cartella.iterdir()):
            if FILE_DI_SERVIZIO.match(voce.name) or e_di_una_pagina_web(voce):
                continue
            if not voce.is_dir():
                yield voce
            elif voce.name in CARTELLE_DEI_DATI and cartella.resolve() == dati().resolve():
                # Se i dati salvati stanno tra i documenti, i ricordi non devono diventare schede.
                continue
            # Un collegamento che torna indietro.
            elif not cartella.resolve().is_relative_to(voce.resolve()):
                yield from visibili(voce)
    except OSError as errore:
        raise Errore(
            f"Non riesco ad aprire la cartella {cartella} ({errore.strerror}): controlla nome e"
            " permessi."
        ) from errore


def e_di_una_pagina_web(voce: Path) -> bool:
    """Accanto a «prezzi.html» il browser salva
    «prezzi_files», con gli stili e le immagini del sito.
    """
    pagina, _, coda = voce.name.rpartition("_")
    if coda not in ("file", "files") or not voce.is_dir():
        return False
    return any(voce.with_name(pagina + tipo).is_file() for tipo in (".html", ".htm"))


def elenca_documenti(cartella: Path) -> dict[Path, tuple[int, ...]]:
    """Ogni file, con le misure che cambiano quando lo si modifica."""
    return {file: misure_di(file) for file in visibili(cartella)}


def misure_di(file: Path) -> tuple[int, ...]:
    stato = file.stat() if file.exists() else file.lstat()
    return stato.st_size, stato.st_mtime_ns, stato.st_ctime_ns


def leggi_documenti(
    cartella: Path, documenti: dict[Path, tuple[int, ...]], deposito: Path
) -> list[Scheda]:
    """Le schede di tutti i documenti."""
    letti = leggi_cartella(cartella, documenti, deposito)
    return [scheda for letto in letti for scheda in letto.schede]


def leggi_cartella(
    cartella: Path, documenti: dict[Path, tuple[int, ...]], deposito: Path
) -> list[Letto]:
    """Legge ogni file e ne mostra gli avvisi; ciò che non è cambiato viene da schede.json."""
    copia = deposito / "schede.json"
    noti = gia_letti(copia)
    letti = {}
    spazio = MAX_TESTO
    for [file] in a_lotti(list(documenti), "Leggo i documenti", 1, barra=False):
        chiave = impronta(f"{versione_dei_lettori()} {file} {documenti[file]}")
        nome = file.relative_to(cartella).as_posix()
        letto = letti[chiave] = noti.get(chiave) or leggi_documento(file, nome, spazio)
        spazio -= letto.caratteri
        if spazio < 0:
            causa = f"Con {file} i documenti superano i 10 milioni di caratteri"
            raise ErroreNeiDocumenti(f"{causa}: togline qualcuno.")
        for avviso in letto.avvisi:
            avvisa_una_volta(avviso)
    if letti.keys() != noti.keys():
        scrivi_file(copia, json.dumps(letti, ensure_ascii=False))
    if not any(letto.schede for letto in letti.values()):
        rimedio = f"mettici un documento ({' '.join(LETTORI)})"
        raise ErroreNeiDocumenti(f"In {cartella} non c'è testo da leggere: {rimedio}.")
    return list(letti.values())


def gia_letti(copia: Path) -> dict[str, Letto]:
    """Niente, se la copia manca o è rovinata: si rilegge tutto."""
    noti = {}
    try:
        for chiave, voci in json.loads(copia.read_bytes()).items():
            file, caratteri, schede, tabelle, avvisi = voci
            schede = [Scheda(*scheda) for scheda in schede]
            noti[chiave] = Letto(file, int(caratteri), schede, list(tabelle), list(avvisi))
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
    return noti


@cache
def versione_dei_lettori() -> str:
    """Cambia con il codice che legge e taglia, che sia in uno script o nei suoi moduli.

    Così le schede si rifanno.
    """
    qui = Path(__file__)
    sorgenti = sorted(qui.parents[1].rglob("*.py")) if __name__.startswith("attrezzi.") else [qui]
    return impronta("".join(file.read_text("utf-8") for file in sorgenti))
