"""Gli errori che chi usa lo script può capire e rimediare."""

from __future__ import annotations


class Errore(Exception):
    """Un guasto spiegato a chi usa lo script: la causa e il rimedio."""


class ErroreDiUso(Errore):
    """Una richiesta che non si può accettare così com'è scritta."""


class ErroreNeiDocumenti(Errore):
    """Un documento che non si può leggere: una chat aperta riprende appena viene sistemato."""
