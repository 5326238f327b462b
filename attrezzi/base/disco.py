"""Leggere e scrivere file senza lasciarne mai uno a metà."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from attrezzi.base.errori import Errore
from attrezzi.base.testo import MAX_BYTE, decodifica


def controlla_peso(file: Path, byte: int) -> None:
    if byte > MAX_BYTE:
        raise Errore(f"{file} supera il limite di 50 MB: dividilo in più file.")


def leggi_file(file: Path) -> str:
    """Il contenuto di un file di testo, oppure un errore che lo nomina."""
    try:
        controlla_peso(file, file.stat().st_size)
        testo = decodifica(file.read_bytes())
    except OSError as errore:
        raise Errore(
            f"Non riesco ad aprire {file} ({errore.strerror}): controlla nome e permessi."
        ) from errore
    except UnicodeError:
        testo = "\0"
    if "\0" in testo:
        raise Errore(
            f"{file} è rovinato o non è un file di testo: salvalo di nuovo come testo UTF-8."
        )
    return testo


def scrivi_file(file: Path, testo: str) -> None:
    """Scrive accanto e poi scambia i due file: un'interruzione non ne lascia mai uno a metà."""
    file.parent.mkdir(parents=True, exist_ok=True)
    provvisorio = file.with_name(f".{file.name}.tmp")
    with provvisorio.open("w", encoding="utf-8") as aperto:
        aperto.write(testo)
        aperto.flush()
        os.fsync(aperto.fileno())
    provvisorio.replace(file)


def elimina(cartella: Path) -> None:
    """Toglie dal disco una cartella, se c'è."""
    try:
        if cartella.exists():
            shutil.rmtree(cartella)
    except PermissionError as errore:
        # Su Windows un file aperto non si cancella.
        if getattr(errore, "winerror", 0) not in (5, 32, 33):
            raise
        raise Errore(
            f"{cartella} è in uso in un'altra finestra: chiudi la chat che è aperta là, e riprova."
        ) from errore
