"""Quali schede valgono i token che costano."""

from __future__ import annotations

from attrezzi.base.errori import ErroreDiUso
from attrezzi.base.predefiniti import SPAZIO_SCHEDE
from attrezzi.base.terminale import avvisa
from attrezzi.base.testo import conta_token
from attrezzi.documenti.schede import Scheda


def scegli(classifica: list[Scheda], quante: int, soglia: float, token: int, spazio: int = 0) -> list[Scheda]:
    """Le migliori sopra la soglia: `quante`, oppure (con zero) quelle che stanno in `spazio` caratteri.

    Senza `spazio` vale SPAZIO_SCHEDE. Resta fuori chi non arriva a metà del punteggio della prima; le prime tre, se
    sono quasi alla pari, entrano comunque.
    """
    scelte: list[Scheda] = []
    caratteri = spazio or SPAZIO_SCHEDE
    for posto, scheda in enumerate(classifica[: quante or None]):
        quota = scheda.punteggio / (classifica[0].punteggio or 1)
        vale = (len(scheda.testo) <= caratteri and (quota >= 0.5 or spazio)) or (posto < 3 and quota >= 0.85)
        if scheda.punteggio < soglia or not (quante or vale or not posto):
            continue
        if (costo := conta_token(nel_prompt("", scheda))) <= token:
            scelte.append(scheda)
            caratteri, token = caratteri - len(scheda.testo), token - costo
        elif not scelte:
            raise ErroreDiUso("La domanda non lascia spazio ai documenti nel prompt: accorciala.")
        elif quante:
            avvisa(f"Nella finestra del modello entrano solo {len(scelte)} schede.")
            break
    return scelte


def nel_prompt(sigla: str, scheda: Scheda) -> str:
    """Una scheda come la legge il modello: con i titoli che non ha già nel testo."""
    titoli = [titolo for titolo in scheda.titoli if titolo not in scheda.testo]
    return f"- {f'[{sigla}] ' if sigla else ''}{''.join(f'({titolo}) ' for titolo in titoli[-1:])}{scheda.testo}\n"
