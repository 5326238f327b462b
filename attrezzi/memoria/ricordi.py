"""Salvare un fatto, e ritrovarlo."""

from __future__ import annotations

from attrezzi.base.testo import frase_valida
from attrezzi.memoria.archivio import PERSONA, Ricordo
from attrezzi.memoria.persona import MAX_RICORDI, Persona


def ricorda(persona: Persona, fatti: list[str]) -> list[Ricordo]:
    """Salva i fatti e, se c'è un modello, i loro embedding.

    Non usa Memory.remember, che può chiamare il modello e fargli riscrivere un fatto.
    """
    persona.modello.verifica()
    salvati = persona.ricorda(fatti)
    if persona.modello.acceso:
        persona.indice()
    return salvati


def cerca(persona: Persona, domanda: str, quanti: int = MAX_RICORDI) -> list[Ricordo]:
    """I ricordi utili a una domanda.

    Memory.recall per il significato, più la ricerca per parole.
    """
    persona.modello.verifica()
    return persona.richiama(frase_valida(domanda), PERSONA, quanti)
