"""Le impostazioni, dall'ambiente o da .env, e le cartelle dello script."""

from __future__ import annotations

import io
import os
import re
import sys
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore

OPENAI = "https://api.openai.com/v1"


def casa() -> Path:
    """La cartella dello script; per il comando installato, o un modulo importato da solo, quella in cui ti trovi."""
    script = Path(__file__).resolve()
    comando = Path(sys.argv[0]).stem == script.stem.replace("_", "-") != script.stem
    libreria = script.parent.name.endswith("-packages") or __name__.startswith("attrezzi.")
    return Path.cwd() if comando or libreria else script.parent


@cache
def carica_env() -> None:
    """Porta nell'ambiente le righe di .env che l'ambiente non ha già."""
    for nome, valore in righe_di_env().items():
        os.environ.setdefault(nome, valore)


def righe_di_env() -> dict[str, str]:
    if not (file := casa() / ".env").is_file():
        if (casa() / ".env.txt").is_file():  # lo fa il Blocco note
            raise Errore(f"In {casa()} c'è .env.txt ma non .env: rinominalo in .env.")
        return {}
    testo = leggi_file(file)
    for riga in parse_stream(io.StringIO(testo)):
        if riga.error or (riga.key and riga.value is None):  # saltarla potrebbe far cambiare fornitore
            numero = riga.original.line + riga.original.string.split(riga.original.string.strip())[0].count("\n")
            raise Errore(f"Non capisco la riga {numero} di {file}: scrivila come NOME=valore.")
    return {nome.upper(): valore for nome, valore in dotenv_values(stream=io.StringIO(testo)).items() if valore}


def impostazione(nome: str, predefinita: str = "") -> str:
    """Il valore di una variabile d'ambiente o di una riga di .env."""
    carica_env()
    return senza_virgolette(os.environ.get(nome, "")) or predefinita


def senza_virgolette(valore: str) -> str:
    """Il prompt dei comandi di Windows le lascia nel valore."""
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", valore.strip()).strip()


def impostazione_intera(nome: str, predefinita: int, minimo: int, che_cosa: str) -> int:
    """Un'impostazione che deve essere un numero intero."""
    scritta = impostazione(nome, str(predefinita))
    if not re.fullmatch(r"[0-9]{1,7}", scritta) or int(scritta) < minimo:
        raise Errore(f"{nome}={scritta} non va bene: scrivi quanti {che_cosa}, da {minimo} in su, come {predefinita}.")
    return int(scritta)


def dati() -> Path:
    """La cartella in cui finisce tutto ciò che viene salvato."""
    return casa() / Path(impostazione("CREWAI_STORAGE_DIR", ".crewai")).expanduser()


def indirizzo(variabile: str, porta: int, scritto: str = "") -> str:
    """Completa l'indirizzo di un server («0.0.0.0», «:11434», «::1»...) e lo tiene fuori da ogni proxy."""
    scritto = scritto or impostazione(variabile)
    completo = re.sub(r"^(\w+://)?([0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*)$", r"\1[\2]", scritto)
    try:
        url = urlsplit(completo if "://" in completo else f"http://{completo}")
        porta = url.port or (443 if url.scheme == "https" else porta)
    except ValueError as errore:
        raise Errore(f"{variabile}={scritto} non è un indirizzo: scrivi per esempio localhost:{porta}.") from errore
    host = "127.0.0.1" if url.hostname in (None, "0.0.0.0", "::") else url.hostname
    senza_proxy(host)
    percorso = re.sub(r"/(v1|api/embed\w*)$", "", url.path.rstrip("/"))
    return f"{url.scheme}://{f'[{host}]' if ':' in host else host}:{porta}{percorso}"


def indirizzo_di_openai() -> str:
    """OpenAI, o il server compatibile indicato da una delle due variabili che anche CrewAI guarda."""
    return impostazione("OPENAI_BASE_URL", impostazione("OPENAI_API_BASE", OPENAI))


def senza_proxy(host: str) -> None:
    esclusi = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if esclusi != "*" and host not in esclusi.split(","):
        os.environ["no_proxy"] = f"{esclusi},{host}".lstrip(",")
