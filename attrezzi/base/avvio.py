"""La vita di uno script: le opzioni, la chat riga per riga, gli errori e l'uscita."""

from __future__ import annotations

import argparse
import gc
import io
import logging
import os
import signal
import sqlite3
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, cast

from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.terminale import MESSAGGI, SCHERMO, avvisa
from attrezzi.base.testo import decodifica, frase_valida


def righe_in_arrivo() -> Iterator[str]:
    """Le righe scritte al terminale, o quelle che arrivano da un file o da un altro programma."""
    if sys.stdin.isatty():
        while True:
            yield MESSAGGI.input("> ")
    elif cast(io.BufferedReader, sys.stdin.buffer).peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff"):
        yield from io.TextIOWrapper(sys.stdin.buffer, "utf-16")
    else:
        yield from map(decodifica, sys.stdin.buffer)


def conversa(rispondi: Callable[[str], None]) -> None:
    """Passa a `rispondi` una riga alla volta, fino a «esci» o alla fine dell'input."""
    if sys.stdin.isatty():
        avvisa("Scrivi «esci» per finire.", "dim")
    rifiutate = 0
    with suppress(EOFError):
        for riga in righe_in_arrivo():
            if riga.strip().lower() == "esci":
                break
            try:
                if riga.strip():
                    rispondi(frase_valida(riga))
            except ErroreDiUso as errore:
                avvisa(str(errore), "red")
                rifiutate += 1
    if rifiutate:
        raise ErroreDiUso(f"Righe rimaste senza risposta: {rifiutate}.")


def crea_parser() -> argparse.ArgumentParser:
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
    vars(argparse)["_"] = lambda frase: frasi.get(frase, frase)
    return argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)


def avvia(parser: argparse.ArgumentParser, programma: Callable[[argparse.Namespace], None]) -> None:
    """Legge le opzioni ed esegue il programma; di un errore mostra causa e rimedio, mai il traceback."""

    def interrompi(*_: Any) -> None:
        # Si può uscire di colpo, perché ogni scrittura è atomica; CrewAI invece aspetterebbe il modello.
        os.write(2, b"\x1b[?25h" * MESSAGGI.is_terminal + b"\nInterrotto. Quanto era salvato resta salvato.\n")
        os._exit(130)

    signal.signal(signal.SIGINT, interrompi)
    for flusso in (sys.stdout, sys.stderr):
        cast(io.TextIOWrapper, flusso).reconfigure(errors="replace")  # per le console non UTF-8
    opzioni = parser.parse_args()
    logging.disable(logging.CRITICAL)  # gli errori li spieghiamo noi, una volta sola
    warnings.simplefilter("ignore")
    if opzioni.json:  # su stdout deve finire solo il JSON
        SCHERMO.file, sys.stdout = sys.stdout, sys.stderr
    try:
        programma(opzioni)
        gc.freeze()  # inutile ripulire la memoria un attimo prima di uscire
    except BrokenPipeError:
        os._exit(1)
    except Exception as errore:
        causa: BaseException = errore
        while causa.__cause__ and not isinstance(causa, Errore | OSError):  # CrewAI avvolge gli errori nei suoi
            causa = causa.__cause__
        if isinstance(causa, OSError | sqlite3.Error):
            causa = Errore(f"Non riesco a scrivere sul disco ({causa}). Libera spazio o controlla i permessi.")
        elif not isinstance(causa, Errore):
            causa = Errore(f"Un guasto imprevisto, {errore!r}. Riprova e, se si ripete, segnalalo.")
        avvisa(f"Errore: {causa}", "red")
        sys.exit(2 if isinstance(causa, ErroreDiUso) else 1)
