"""Le impostazioni, dall'ambiente o da .env, e le cartelle dello script."""

from __future__ import annotations

import io
import os
import sys
from functools import cache
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore

COMANDI_INSTALLATI = ("reception-palestra", "reception-web", "memoria-demo")
MAX_CIFRE = 7


def casa() -> Path:
    """La cartella dello script.

    Per il comando installato, o un modulo importato da solo, quella in cui ti trovi.
    """
    script = Path(__file__).resolve()
    comando = Path(sys.argv[0]).stem in COMANDI_INSTALLATI and "-" not in script.stem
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
        # Saltarla potrebbe far cambiare fornitore.
        if riga.error or (riga.key and riga.value is None):
            scritta = riga.original.string  # comincia con le righe vuote che la precedono
            vuote = scritta.removesuffix(scritta.lstrip()).count("\n")
            numero = riga.original.line + vuote
            raise Errore(f"Non capisco la riga {numero} di {file}: scrivila come NOME=valore.")
    valori = dotenv_values(stream=io.StringIO(testo))
    return {nome.upper(): valore for nome, valore in valori.items() if valore}


def impostazione(nome: str, predefinita: str = "") -> str:
    """Il valore di una variabile d'ambiente o di una riga di .env."""
    carica_env()
    return senza_virgolette(os.environ.get(nome, "")) or predefinita


def senza_virgolette(valore: str) -> str:
    """Il prompt dei comandi di Windows le lascia nel valore."""
    valore = valore.strip()
    if len(valore) > 1 and valore[0] == valore[-1] and valore[0] in "\"'":
        return valore[1:-1].strip()
    return valore


def impostazione_intera(nome: str, predefinita: int, minimo: int, che_cosa: str) -> int:
    """Un'impostazione che deve essere un numero intero."""
    scritta = impostazione(nome, str(predefinita))
    if not scritta.isdecimal() or len(scritta) > MAX_CIFRE or int(scritta) < minimo:
        raise Errore(
            f"{nome}={scritta} non va bene: scrivi quanti {che_cosa}, da {minimo} in su, come"
            f" {predefinita}."
        )
    return int(scritta)


def dati() -> Path:
    """La cartella in cui finisce tutto ciò che viene salvato."""
    return casa() / Path(impostazione("CREWAI_STORAGE_DIR", ".crewai")).expanduser()
