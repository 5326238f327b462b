"""Gli errori che chi usa lo script può capire e rimediare."""

from __future__ import annotations

import sqlite3


class Errore(Exception):
    """Un guasto spiegato a chi usa lo script: la causa e il rimedio."""


class ErroreDiUso(Errore):
    """Una richiesta che non si può accettare così com'è scritta."""


class ErroreNeiDocumenti(Errore):
    """Un documento che non si può leggere: una chat aperta riprende appena viene sistemato."""


def spiegato(errore: BaseException) -> Errore:
    """Un errore qualunque, detto con la sua causa e un rimedio."""
    causa = errore
    # CrewAI avvolge gli errori nei suoi.
    while causa.__cause__ and not isinstance(causa, Errore | OSError):
        causa = causa.__cause__
    if isinstance(causa, Errore):
        return causa
    if isinstance(causa, FileNotFoundError):
        rimedio = "controllane il nome, e la cartella da cui lanci lo script"
        return Errore(f"Non trovo un file ({causa}): {rimedio}.")
    if isinstance(causa, OSError | sqlite3.Error):
        rimedio = "Libera spazio o controlla i permessi"
        return Errore(f"Non riesco a scrivere sul disco ({causa}). {rimedio}.")
    rimedio = "Se hai modificato lo script guarda lì; se no, segnalalo"
    return Errore(f"Un guasto imprevisto, {errore!r}. {rimedio}.")
