"""Il parere del modello su un testo, che vale solo se il modello sa rispondere a quella domanda."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from attrezzi.modelli.modello import Modello
from attrezzi.modelli.si_o_no import si_se_si_capisce


class Quiz(NamedTuple):
    """Una domanda da sì o no, con due testi di cui si sa già la risposta."""

    richiesta: str  # con {testo} al posto del testo
    no_sotto: float  # tra queste due probabilità del sì, il modello è in dubbio
    si_da: float
    ovvio_si: str
    ovvio_no: str


def parere(modello: Modello, quiz: Quiz, testo: str, senza_modello: bool) -> bool:
    return parere_da(modello, quiz, probabilita_al_quiz(modello, quiz, testo), senza_modello)


def parere_da(modello: Modello, quiz: Quiz, probabilita: float | None, senza_modello: bool) -> bool:
    """Nel dubbio vale la regola. Vale anche se il modello dice lo stesso di ogni testo."""
    detto = si_no_o_dubbio(quiz, probabilita)
    if detto is None or detto == senza_modello:
        return senza_modello
    return detto if distingue(modello, quiz, detto) else senza_modello


def risposta_al_quiz(modello: Modello, quiz: Quiz, testo: str) -> bool | None:
    return si_no_o_dubbio(quiz, probabilita_al_quiz(modello, quiz, testo))


def probabilita_al_quiz(modello: Modello, quiz: Quiz, testo: str) -> float | None:
    return si_se_si_capisce(modello, quiz.richiesta.format(testo=testo))


def si_no_o_dubbio(quiz: Quiz, probabilita: float | None) -> bool | None:
    if probabilita is None or quiz.no_sotto <= probabilita < quiz.si_da:
        return None
    return probabilita >= quiz.si_da


@lru_cache(maxsize=16)
def distingue(modello: Modello, quiz: Quiz, detto: bool) -> bool:
    """Vero se non dà la stessa risposta anche al caso ovvio di segno opposto."""
    contrario = quiz.ovvio_no if detto else quiz.ovvio_si
    return risposta_al_quiz(modello, quiz, contrario) != detto
