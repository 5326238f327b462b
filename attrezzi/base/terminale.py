"""Scrivere sul terminale: il testo degli utenti resta testo."""

from __future__ import annotations

import json
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar

from rich.console import Console

from attrezzi.base.parole import parole

if TYPE_CHECKING:
    from rich.console import ConsoleOptions, RenderableType
    from rich.segment import Segment


Voce = TypeVar("Voce")

CODICE_DI_CONTROLLO = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")  # come ESC
SECONDI_DI_SILENZIO = 10
ELEMENTI_IN_SILENZIO = 100

# Acceso se lo script è stato lanciato, e non importato da un altro programma.
DA_COMANDO = threading.Event()
SCHERMO = Console(markup=False, emoji=False, highlight=False)
MESSAGGI = Console(markup=False, emoji=False, highlight=False, stderr=True)


def innocuo(testo: str) -> str:
    """Rende visibili i codici di controllo, che il terminale altrimenti eseguirebbe."""
    return CODICE_DI_CONTROLLO.sub(lambda codice: f"\\x{ord(codice[0]):02x}", testo)


class ConsoleInnocua(Console):
    """Fa lo stesso nei riquadri di CrewAI."""

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterator[Segment]:
        for pezzo in super().render(renderable, options):
            yield pezzo if pezzo.control else pezzo._replace(text=innocuo(pezzo.text))


def mostra(testo: str = "", stile: str = "") -> None:
    """Stampa un risultato."""
    SCHERMO.print(innocuo(testo), style=stile, soft_wrap=not SCHERMO.is_terminal)


def mostra_json(oggetto: object, rientro: int | None = None) -> None:
    """Stampa un oggetto JSON, di norma su una riga."""
    testo = json.dumps(oggetto, indent=rientro, ensure_ascii=SCHERMO.encoding != "utf-8")
    print(testo, file=SCHERMO.file, flush=True)


def avvisa(testo: str, stile: str = "yellow") -> None:
    """Stampa un messaggio, lontano dai risultati."""
    MESSAGGI.print(innocuo(testo), style=stile, soft_wrap=True)


@cache
def avvisa_una_volta(testo: str) -> None:
    avvisa(testo)


def conferma(domanda: str) -> bool:
    """Chiede sì o no. Senza una persona al terminale, la risposta è no."""
    if not sys.stdin.isatty():
        return False
    MESSAGGI.print(innocuo(f"{domanda} [s/N] "), end="")
    return parole(sys.stdin.readline()) in (["s"], ["si"], ["y"])


def attesa(motivo: str) -> AbstractContextManager[object]:
    """Una rotella che gira, solo sul terminale."""
    if not MESSAGGI.is_terminal:
        return nullcontext()
    return MESSAGGI.status(f"{motivo}...", spinner="line")


@contextmanager
def avanzamento(motivo: str, totale: int | None) -> Iterator[Callable[..., None]]:
    """Una barra di avanzamento, solo sul terminale; restituisce la funzione che la muove."""
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(
        console=MESSAGGI, transient=True, disable=totale == 0 or not MESSAGGI.is_terminal
    ) as barra:
        yield partial(barra.update, barra.add_task(escape(motivo), total=totale))


def a_lotti(
    elementi: list[Voce], motivo: str, quanti: int, barra: bool = True
) -> Iterator[list[Voce]]:
    """Consegna gli elementi pochi alla volta, e mostra l'avanzamento anche in un file di log."""
    ultimo_avviso = time.monotonic()
    decimo = max(ELEMENTI_IN_SILENZIO, len(elementi) // 10)
    senza_barra = nullcontext(lambda **_: None)
    with avanzamento(motivo, len(elementi)) if barra else senza_barra as aggiorna:
        for inizio in range(0, len(elementi), quanti):
            yield elementi[inizio : inizio + quanti]
            aggiorna(advance=quanti)
            if barra and MESSAGGI.is_terminal:
                continue
            fatti = min(inizio + quanti, len(elementi))
            un_altro_decimo = barra and fatti // decimo > inizio // decimo
            if un_altro_decimo or time.monotonic() - ultimo_avviso > SECONDI_DI_SILENZIO:
                avvisa(f"{motivo}: {fatti} di {len(elementi)}.", "dim")
                ultimo_avviso = time.monotonic()
