"""Che cosa servirebbe sapere di una persona, per rispondere al suo messaggio.

«Posso mangiare al vostro bar?» non somiglia a «sono celiaco», ma «allergie, dieta» sì. I temi
servono solo a mettere in fila i ricordi: non vengono salvati, e nessuno li legge.
"""

from __future__ import annotations

from attrezzi.base.testo import pulisci
from attrezzi.modelli.modello import Modello

# In inglese, perché così un modello piccolo sbaglia meno.
QUALI_TEMI = (
    "A receptionist gets this message from a member, whose name she knows. "
    "What would she need to know about that member's life to answer well? "
    "Reply with three short topics, separated by commas, and nothing else.\n"
    'Message: "{messaggio}"'
)
TOKEN_DEI_TEMI = 16
LETTERE_DEI_TEMI = 80


def temi_utili(modello: Modello, messaggio: str) -> str:
    llm = modello.llm
    if modello.in_casa and not modello.ragiona_sempre:  # lì ogni parola in più è un'attesa
        llm = llm.model_copy(update={"max_tokens": TOKEN_DEI_TEMI})
    temi = llm.call(QUALI_TEMI.format(messaggio=messaggio))
    return pulisci(str(temi))[:LETTERE_DEI_TEMI].strip()
