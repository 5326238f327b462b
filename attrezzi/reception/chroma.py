"""Aprire e chiudere Chroma, sul disco o su un server."""

from __future__ import annotations

import gc
import sys
import zlib
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from attrezzi.base.disco import scrivi_file
from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import impostazione
from attrezzi.base.indirizzi import indirizzo
from attrezzi.base.privati import azzera_i_posti_vuoti, impostazioni_di_chroma, limita_attesa
from attrezzi.modelli.avvio_crewai import importa_modulo

if TYPE_CHECKING:
    from chromadb.api import ClientAPI


def apri_chroma(deposito: Path, secondi: int) -> ClientAPI:
    """Un collegamento nuovo a Chroma.

    Uno già aperto non vede ciò che scrivono gli altri processi.
    """
    chromadb = importa_modulo("chromadb")
    # Anche da spenta, la telemetria farebbe aspettare all'uscita.
    vars(importa_modulo("posthog"))["send"] = False
    chiudi_chroma(subito=False)
    impostazioni = impostazioni_di_chroma()
    if not impostazione("CHROMA_URL"):
        scritto = deposito / "chroma" / "sigillo"
        if sigillo(deposito) != (scritto.read_text() if scritto.exists() else ""):
            raise ValueError("i file dei vettori non sono come li abbiamo lasciati")
        return chromadb.PersistentClient(deposito / "chroma", impostazioni)
    import httpx

    url = indirizzo("CHROMA_URL", 8000)
    httpx.get(f"{url}/api/v2/heartbeat", timeout=min(10, secondi)).raise_for_status()
    server = chromadb.HttpClient(url, port=urlsplit(url).port, settings=impostazioni)
    limita_attesa(server, secondi)
    return server


def sigillo(deposito: Path) -> str:
    """Il riassunto dei file dei vettori.

    Chroma non li controlla: se sono rovinati sbaglia, o fa cadere Python.
    """
    tutti = sorted(deposito.glob("chroma/*/*"))
    return " ".join(somma_di_controllo(file, file.stat().st_mtime_ns) for file in tutti)


@lru_cache
def somma_di_controllo(file: Path, modificato: int) -> str:
    return str(zlib.crc32(file.read_bytes()))


def sigilla(deposito: Path) -> None:
    if not impostazione("CHROMA_URL"):
        for testata in deposito.glob("chroma/*/header.bin"):
            azzera_i_posti_vuoti(testata.parent)
        scrivi_file(deposito / "chroma" / "sigillo", sigillo(deposito))


def chiudi_chroma(subito: bool = True) -> None:
    """Chroma 1.1 non ha un close(): lascia i suoi file quando nessuno lo tiene più in memoria."""
    if chromadb := sys.modules.get("chromadb"):
        chromadb.api.client.SharedSystemClient.clear_system_cache()
        gc.collect(2 if subito else 0)


def errore_chroma(causa: BaseException) -> Errore:
    return Errore(
        f"Il server Chroma ({impostazione('CHROMA_URL')}) non risponde come dovrebbe:"
        f" {str(causa)[:120]}. Avvialo con «uvx --from chromadb==1.1.1 chroma run "
        "--host 0.0.0.0», oppure"
        " togli CHROMA_URL da .env."
    )
