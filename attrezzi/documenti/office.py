"""Ciò che hanno in comune Word ed Excel: un archivio zip di file XML."""

from __future__ import annotations

import zipfile
from pathlib import Path

from attrezzi.base.errori import Errore
from attrezzi.base.testo import MAX_BYTE

PUNTI_PER_EMU = 1 / 12_700  # l'unità di misura dei disegni di Office


def parti_di(file: Path) -> dict[str, bytes]:
    """I file contenuti nell'archivio, per nome."""
    with file.open("rb") as aperto:
        if aperto.read(4) == b"\xd0\xcf\x11\xe0":
            raise Errore(
                f"{file} è protetto da password, o è in un vecchio formato: "
                f"aprilo e salvalo come {file.suffix.lower()}, senza password."
            )
    with zipfile.ZipFile(file) as archivio:
        if sum(voce.file_size for voce in archivio.infolist()) > MAX_BYTE:
            raise Errore(f"{file} supera, una volta aperto, il limite di 50 MB: dividilo in più file.")
        return {nome: archivio.read(nome) for nome in archivio.namelist()}
