"""La vita di uno script: le opzioni, la chat riga per riga, gli errori e l'uscita."""

from __future__ import annotations

import argparse
import atexit
import gc
import importlib
import io
import logging
import os
import signal
import sqlite3
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.privati import traduci_argparse
from attrezzi.base.terminale import DA_COMANDO, MESSAGGI, SCHERMO, avvisa, mostra_json
from attrezzi.base.testo import Json, decodifica, frase_valida, pulisci


def righe_in_arrivo() -> Iterator[str]:
    """Le righe scritte al terminale, o quelle che arrivano da un file o da un altro programma."""
    if sys.stdin.isatty():
        with suppress(ImportError):  # frecce e cronologia, che resta in memoria; su Windows le ha già la console
            importlib.import_module("readline")
        while True:  # readline vuole scrivere da sé il suo invito, e lo scrive su stdout
            yield input("> ") if sys.stdout.isatty() and sys.stdout is sys.__stdout__ else MESSAGGI.input("> ")
    elif cast(io.BufferedReader, sys.stdin.buffer).peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff"):
        yield from io.TextIOWrapper(sys.stdin.buffer, "utf-16")
    else:
        yield from map(decodifica, sys.stdin.buffer)


def conversa(rispondi: Callable[[str], None], in_json: bool = False) -> None:
    """Passa a `rispondi` una riga alla volta, fino a «esci» o alla fine dell'input.

    Una riga che fallisce riceve il suo errore, e si passa alla prossima.
    """
    if sys.stdin.isatty():
        avvisa("Scrivi «esci» per finire.", "dim")
    tipi_di_errore: list[type[Errore]] = []
    with suppress(EOFError):
        for riga in righe_in_arrivo():
            if riga.strip().lower() == "esci":
                break
            try:
                if riga.strip():
                    rispondi(frase_valida(riga))
            except BrokenPipeError:  # non legge più nessuno
                raise
            except Exception as errore:
                causa = spiegato(errore)
                avvisa(str(causa), "red")
                if in_json:
                    mostra_json(riga_fallita(riga, causa))
                tipi_di_errore.append(type(causa))
    if tipi_di_errore:
        raise tipi_di_errore[-1](f"Righe rimaste senza risposta: {len(tipi_di_errore)}.")


def riga_fallita(riga: str, causa: Errore) -> Json:
    """Ha le voci di ogni altra risposta, e in più «errore»."""
    voci = {"domanda": pulisci(riga).strip(), "risposta": str(causa), "esito": "non_trovato"}
    return voci | {"fonti": [], "schede": [], "ricordi": [], "errore": str(causa)}


def crea_parser(descrizione: str | None = None) -> argparse.ArgumentParser:
    """Il lettore delle opzioni, con le frasi di argparse in italiano."""
    frasi = {
        "usage: ": "uso: ",
        "options": "opzioni",
        "positional arguments": "argomenti",
        "show this help message and exit": "mostra questo aiuto",
        "%(prog)s: error: %(message)s\n": "Errore: %(message)s. Vedi «%(prog)s --help».\n",
        "argument %(argument_name)s: %(message)s": "%(argument_name)s: %(message)s",
        "unrecognized arguments: %s": "non capisco «%s» (una frase va tra virgolette)",
        "the following arguments are required: %s": "manca %s",
        "expected one argument": "manca il valore",
        "invalid %(type)s value: %(value)r": "%(value)r non è un numero valido",
        "invalid choice: %(value)r (choose from %(choices)s)": "%(value)r non è tra %(choices)s",
    }
    traduci_argparse(frasi)
    return argparse.ArgumentParser(description=descrizione, formatter_class=argparse.RawDescriptionHelpFormatter)


def avvia(parser: argparse.ArgumentParser, programma: Callable[[argparse.Namespace], None]) -> None:
    """Legge le opzioni ed esegue il programma; di un errore mostra causa e rimedio, mai il traceback."""

    def interrompi(*_: object) -> None:
        # Si può uscire di colpo, perché ogni scrittura è atomica; CrewAI invece aspetterebbe il modello.
        os.write(2, b"\x1b[?25h" * MESSAGGI.is_terminal + b"\nInterrotto. Quanto era salvato resta salvato.\n")
        os._exit(130)

    DA_COMANDO.set()
    signal.signal(signal.SIGINT, interrompi)
    for flusso in (sys.stdout, sys.stderr):
        cast(io.TextIOWrapper, flusso).reconfigure(errors="replace")  # per le console non UTF-8
    opzioni = parser.parse_args()
    logging.disable(logging.CRITICAL)  # gli errori li spieghiamo noi, una volta sola
    warnings.simplefilter("ignore")
    if opzioni.json:  # su stdout deve finire solo il JSON
        SCHERMO.file, sys.stdout = sys.stdout, sys.stderr
    os.environ["PYTHON_DOTENV_DISABLED"] = "true"  # .env lo leggiamo noi
    codice = 0
    try:
        programma(opzioni)
    except BrokenPipeError:
        os._exit(1)
    except Exception as errore:
        causa = spiegato(errore)
        avvisa(f"Errore: {causa}", "red")
        codice = 2 if isinstance(causa, ErroreDiUso) else 1
    gc.freeze()  # inutile ripulire la memoria un attimo prima di uscire
    if "lancedb" in sys.modules and Path(sys.argv[0]).stem.replace("-", "_") == Path(__file__).stem:
        atexit.register(esci_subito, codice)
    if codice:
        sys.exit(codice)


def esci_subito(codice: int) -> None:
    """I thread di LanceDB possono far cadere Python mentre si spegne, a lavoro già finito."""
    for flusso in (SCHERMO.file, sys.stderr):
        flusso.flush()
    os._exit(codice)


def spiegato(errore: BaseException) -> Errore:
    causa = errore
    while causa.__cause__ and not isinstance(causa, Errore | OSError):  # CrewAI avvolge gli errori nei suoi
        causa = causa.__cause__
    if isinstance(causa, FileNotFoundError):
        return Errore(f"Non trovo un file ({causa}): controllane il nome, e la cartella da cui lanci lo script.")
    if isinstance(causa, OSError | sqlite3.Error):
        return Errore(f"Non riesco a scrivere sul disco ({causa}). Libera spazio o controlla i permessi.")
    if isinstance(causa, Errore):
        return causa
    return Errore(f"Un guasto imprevisto, {errore!r}. Se hai modificato lo script guarda lì; se no, segnalalo.")
