"""Di che genere è un messaggio, detto dal modello con una parola."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from attrezzi.modelli.modello import Modello
from attrezzi.modelli.si_o_no import (
    dopo_gli_esempi,
    per_prima_parola,
    prime_parole,
    risposta_intera,
)

ETICHETTE = ("fact", "question", "chat", "forget")
COME_ETICHETTARE = """Label a message to a help desk with one word.
fact: tells something about the writer's own life, body, family, habits or wishes
question: asks something, or is a few search words
chat: greetings, thanks, passing remarks
forget: asks that some information be forgotten, erased, kept secret or not recorded
"""
ESEMPI_DI_GENERE = {
    "Daltonico dalla nascita.": "fact",
    "si paga anche col bancomat": "question",
    "Ho la pressione bassa, ma resti tra noi.": "forget",
    "che pioggia oggi, mamma mia": "chat",
    "Non chiamatemi mai di mattina.": "fact",
    "prezzo sauna": "question",
    "fai conto che non ti ho detto niente": "forget",
    "Salve! Col pilates ho chiuso, non ne voglio più sapere": "fact",
    "perfetto, mi hai chiarito tutto": "chat",
    "Ho un debito, e questo non deve risultare.": "forget",
    "ho il semestrale posso sospenderlo": "question",
    "turni di notte, 3 a settimana": "fact",
}
CASI_OVVI = {
    "Ho l'asma, ma non voglio che lo scriviate.": "forget",
    "Ho quarant'anni e ho due figli.": "fact",
    "A che ora apre la palestra?": "question",
}
RISPOSTA_CAPITA = 0.5  # se le etichette insieme pesano meno, il modello sta per dire altro


class Genere(NamedTuple):
    """La probabilità di ogni etichetta, nel loro ordine."""

    fatto: float
    domanda: float
    chiacchiera: float
    oblio: float


def genere_di(modello: Modello, testo: str) -> Genere | None:
    """Niente, se del modello non ci si può fidare o se la sua risposta non si capisce."""
    if not sa_dire_un_genere(modello):
        return None
    return leggi_il_genere(modello, testo)


@lru_cache(maxsize=16)
def sa_dire_un_genere(modello: Modello) -> bool:
    """Un modello che sbaglia un caso ovvio non può smentire le regole."""
    for testo, etichetta in CASI_OVVI.items():
        genere = leggi_il_genere(modello, testo)
        if genere is None or genere[ETICHETTE.index(etichetta)] < max(genere):
            return False
    return True


def leggi_il_genere(modello: Modello, testo: str) -> Genere | None:
    dialogo = dopo_gli_esempi(COME_ETICHETTARE, ESEMPI_DI_GENERE.items(), testo)
    genere = genere_da(prime_parole(modello, dialogo))
    return genere or genere_da(risposta_intera(modello, dialogo))


def genere_da(inizi: dict[str, float]) -> Genere | None:
    per_parola = per_prima_parola(inizi)
    pesi = [per_parola.get(etichetta, 0) for etichetta in ETICHETTE]
    totale = sum(pesi)
    if totale < RISPOSTA_CAPITA:
        return None
    return Genere(*(peso / totale for peso in pesi))
