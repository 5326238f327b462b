"""Ciò che hanno in comune Word ed Excel: un archivio zip di file XML."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path

from attrezzi.base.errori import Errore
from attrezzi.base.testo import MAX_BYTE

INIZIO_DI_UN_VECCHIO_FILE = b"\xd0\xcf\x11\xe0"  # lo ha anche uno protetto da password
PUNTI_PER_EMU = 1 / 12_700  # l'unità di misura dei disegni di Office


def parti_di(file: Path | io.BytesIO) -> dict[str, bytes]:
    """I file contenuti nell'archivio, per nome."""
    if isinstance(file, Path):
        rifiuta_se_protetto(file)
    with zipfile.ZipFile(file) as archivio:
        if sum(voce.file_size for voce in archivio.infolist()) > MAX_BYTE:
            raise Errore(
                f"{file} supera, una volta aperto, il limite di 50 MB: dividilo in più file."
            )
        return {nome: archivio.read(nome) for nome in archivio.namelist()}


def rifiuta_se_protetto(file: Path) -> None:
    with file.open("rb") as aperto:
        if aperto.read(len(INIZIO_DI_UN_VECCHIO_FILE)) == INIZIO_DI_UN_VECCHIO_FILE:
            raise Errore(
                f"{file} è protetto da password, o è in un vecchio formato: "
                f"aprilo e salvalo come {file.suffix.lower()}, senza password."
            )
