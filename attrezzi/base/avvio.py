"""La vita di uno script: le opzioni, la chat riga per riga, gli errori e l'uscita."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import cast

from attrezzi.base.errori import ErroreDiUso, spiegato
from attrezzi.base.privati import traduci_argparse
from attrezzi.base.terminale import DA_COMANDO, MESSAGGI, SCHERMO, avvisa

MOSTRA_IL_CURSORE = b"\x1b[?25h"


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
    return argparse.ArgumentParser(
        description=descrizione, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def avvia(parser: argparse.ArgumentParser, programma: Callable[[argparse.Namespace], None]) -> None:
    """Legge le opzioni ed esegue il programma.

    Di un errore mostra causa e rimedio, mai il traceback.
    """

    def interrompi(*_: object) -> None:
        # Si può uscire di colpo, perché ogni scrittura è atomica; CrewAI invece aspetterebbe il
        # modello.
        if MESSAGGI.is_terminal:
            os.write(2, MOSTRA_IL_CURSORE)
        os.write(2, b"\nInterrotto. Quanto era salvato resta salvato.\n")
        os._exit(130)

    DA_COMANDO.set()
    signal.signal(signal.SIGINT, interrompi)
    for flusso in (sys.stdout, sys.stderr):
        cast(io.TextIOWrapper, flusso).reconfigure(errors="replace")  # per le console non UTF-8
    opzioni = parser.parse_args()
    logging.disable(logging.CRITICAL)  # gli errori li spieghiamo noi, una volta sola
    warnings.simplefilter("ignore")
    if opzioni.json:  # su stdout deve finire solo il JSON
        SCHERMO.file = sys.stdout
        sys.stdout = sys.stderr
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
    e_il_programma = Path(sys.argv[0]).stem.replace("-", "_") == Path(__file__).stem
    if "lancedb" in sys.modules and e_il_programma:
        atexit.register(esci_subito, codice)
    if codice:
        sys.exit(codice)


def esci_subito(codice: int) -> None:
    """I thread di LanceDB possono far cadere Python mentre si spegne, a lavoro già finito."""
    for flusso in (SCHERMO.file, sys.stderr):
        flusso.flush()
    os._exit(codice)
