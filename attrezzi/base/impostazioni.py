"""Le impostazioni, dall'ambiente o da .env, e le cartelle dello script."""

from __future__ import annotations

import io
import os
import sys
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore


def casa() -> Path:
    """La cartella dello script; per il comando installato, quella in cui ti trovi."""
    script = Path(__file__).resolve()
    comando = Path(sys.argv[0]).stem == script.stem.replace("_", "-") != script.stem
    return Path.cwd() if comando or script.parent.name.endswith("-packages") else script.parent


@cache
def carica_env() -> None:
    """Porta nell'ambiente le righe di .env che l'ambiente non ha già."""
    if not (file := casa() / ".env").is_file():
        if (casa() / ".env.txt").is_file():  # lo fa il Blocco note
            raise Errore(f"In {casa()} c'è .env.txt ma non .env: rinominalo in .env.")
        return
    testo = leggi_file(file)
    for riga in parse_stream(io.StringIO(testo)):
        if riga.error or (riga.key and riga.value is None):  # saltarla potrebbe far cambiare fornitore
            numero = riga.original.line + riga.original.string.split(riga.original.string.strip())[0].count("\n")
            raise Errore(f"Non capisco la riga {numero} di {file}: scrivila come NOME=valore.")
    for nome, valore in dotenv_values(stream=io.StringIO(testo)).items():
        if valore:
            os.environ.setdefault(nome.upper(), valore)


def impostazione(nome: str, predefinita: str = "") -> str:
    """Il valore di una variabile d'ambiente o di una riga di .env."""
    carica_env()
    return os.environ.get(nome, "").strip() or predefinita


def dati() -> Path:
    """La cartella in cui finisce tutto ciò che viene salvato."""
    return casa() / Path(impostazione("CREWAI_STORAGE_DIR", ".crewai")).expanduser()


def indirizzo(variabile: str, porta: int) -> str:
    """Completa l'indirizzo di un server («0.0.0.0», «:11434»...) e lo tiene fuori da ogni proxy."""
    scritto = impostazione(variabile)
    try:
        url = urlsplit(scritto if "://" in scritto else f"http://{scritto}")
        porta = url.port or (443 if url.scheme == "https" else porta)
    except ValueError as errore:
        raise Errore(f"{variabile}={scritto} non è un indirizzo: scrivi per esempio localhost:{porta}.") from errore
    host = "127.0.0.1" if url.hostname in (None, "0.0.0.0", "::") else url.hostname
    esclusi = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if esclusi != "*" and host not in esclusi.split(","):
        os.environ["no_proxy"] = f"{esclusi},{host}".lstrip(",")
    host = f"[{host}]" if ":" in host else host
    return f"{url.scheme}://{host}:{porta}{url.path.rstrip('/').removesuffix('/v1')}"
