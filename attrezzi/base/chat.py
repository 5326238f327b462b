"""Una chat, riga per riga."""

from __future__ import annotations

import importlib
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import cast

from attrezzi.base.errori import Errore, spiegato
from attrezzi.base.terminale import MESSAGGI, avvisa, mostra_json
from attrezzi.base.testo import Json, decodifica, frase_valida, pulisci

SEGNI_DI_UTF_16 = (b"\xff\xfe", b"\xfe\xff")


def righe_in_arrivo() -> Iterator[str]:
    """Le righe scritte al terminale, o quelle che arrivano da un file o da un altro programma."""
    if sys.stdin.isatty():
        # Dà le frecce e la cronologia, che resta in memoria. Su Windows le ha già la console.
        with suppress(ImportError):
            importlib.import_module("readline")
        # readline vuole scrivere da sé il suo invito, e lo scrive su stdout.
        su_stdout = sys.stdout.isatty() and sys.stdout is sys.__stdout__
        while True:
            yield input("> ") if su_stdout else MESSAGGI.input("> ")
    elif cast(io.BufferedReader, sys.stdin.buffer).peek(2)[:2] in SEGNI_DI_UTF_16:
        yield from io.TextIOWrapper(sys.stdin.buffer, "utf-16")
    else:
        yield from map(decodifica, sys.stdin.buffer)


def svuota_cronologia() -> None:
    """Dopo, la freccia in su non riporta più niente."""
    if "readline" in sys.modules:
        sys.modules["readline"].clear_history()


def conversa(rispondi: Callable[[str], None], in_json: bool = False) -> None:
    """Passa a `rispondi` una riga alla volta, fino a «esci» o alla fine dell'input.

    Una riga che fallisce riceve il suo errore, e si passa alla prossima.
    """
    if sys.stdin.isatty():
        avvisa("Scrivi «esci» per finire.", "dim")
    tipi_di_errore: list[type[Errore]] = []
    with suppress(EOFError):
        for riga in righe_in_arrivo():
            if riga.strip().lower() in ("esci", "/esci"):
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


def risposta_fissa(riga: str, risposta: str) -> Json:
    """Non viene né dai documenti né dal modello, ma ha le voci di ogni altra risposta."""
    voci = {"domanda": pulisci(riga).strip(), "risposta": risposta, "esito": "risposta"}
    return voci | {"fonti": [], "schede": [], "ricordi": []}


def riga_fallita(riga: str, causa: Errore) -> Json:
    return risposta_fissa(riga, str(causa)) | {"esito": "non_trovato", "errore": str(causa)}
