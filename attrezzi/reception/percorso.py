"""Il percorso di una domanda, tutto in una funzione."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from attrezzi.documenti.schede import Scheda
from attrezzi.reception.bozza import leggi_bozza
from attrezzi.reception.esito import componi_esito
from attrezzi.reception.estratti import senza_il_modello
from attrezzi.reception.giudizio import giudica
from attrezzi.reception.quesito import capisci
from attrezzi.reception.ricerca import Ricerca
from attrezzi.reception.riformula import Riformulatore, cerca_ancora
from attrezzi.reception.rilettura import Rilettore
from attrezzi.reception.riscrittura import Scrittore, riprova
from attrezzi.reception.scelta import prepara_fascicolo
from attrezzi.reception.trova import trova
from attrezzi.reception.valori import Esito, Fascicolo, Impostazioni, Premesse


class Percorso(NamedTuple):
    """Una domanda arrivata al punto in cui tocca al modello."""

    fascicolo: Fascicolo  # ciò che deve leggere
    estratto: Esito  # la risposta, se il modello non c'è
    # Il resto del percorso.
    concludi: Callable[[str, list[Scheda], Rilettore, Riformulatore, Scrittore | None], Esito]


def percorri(
    messaggio: str, premesse: Premesse, ricerca: Ricerca, impostazioni: Impostazioni
) -> Percorso:
    """Capisci, cerca, scegli, scrivi, controlla, rispondi."""
    quesito = capisci(messaggio, premesse, ricerca, impostazioni)
    trovato = trova(quesito, ricerca, impostazioni)
    fascicolo = prepara_fascicolo(quesito, trovato, impostazioni)

    # Qui scrive il modello, nel kickoff della crew. Poi il guardrail passa il suo testo a concludi.
    def concludi(
        scritto: str,
        strumenti: list[Scheda],
        rilettore: Rilettore,
        riformulatore: Riformulatore,
        scrittore: Scrittore | None,
    ) -> Esito:
        bozza = leggi_bozza(scritto, fascicolo, strumenti)
        giudizio = giudica(bozza, fascicolo, rilettore, impostazioni)
        giudizio = cerca_ancora(
            giudizio, fascicolo, ricerca, riformulatore, rilettore, impostazioni
        )
        if scrittore:
            giudizio = riprova(giudizio, fascicolo, scrittore, rilettore, impostazioni)
        return componi_esito(giudizio, fascicolo, impostazioni.non_trovato)

    estratto = componi_esito(senza_il_modello(fascicolo), fascicolo, impostazioni.non_trovato)
    return Percorso(fascicolo, estratto, concludi)
