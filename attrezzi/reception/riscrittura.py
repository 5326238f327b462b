"""Il secondo tentativo: il modello riscrive, con davanti solo ciò che di sicuro risponde.

Con lo stesso prompt ripeterebbe la stessa risposta. Ma di solito ha sbagliato perché la scheda
giusta non c'era, o perché lo hanno distratto le altre.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from attrezzi.documenti.schede import Scheda
from attrezzi.reception.bozza import leggi_bozza
from attrezzi.reception.giudizio import giudica
from attrezzi.reception.rilettura import Rilettore
from attrezzi.reception.valori import Fascicolo, Giudizio, Impostazioni, fonti_di

Scrittore = Callable[[Sequence[Scheda]], str]  # risponde alla domanda, leggendo solo quelle schede


def riprova(
    primo: Giudizio,
    fascicolo: Fascicolo,
    scrittore: Scrittore,
    rilettore: Rilettore,
    impostazioni: Impostazioni,
) -> Giudizio:
    """La nuova risposta passa lo stesso controllo della prima. Se non regge, resta l'estratto."""
    # Se mancasse la scheda di una parte della domanda, il modello ne inventerebbe la risposta.
    schede = tuple(dict.fromkeys([*primo.sicure, *fonti_di(primo.aggiunte)]))
    if not primo.sicure or set(schede) == set(fascicolo.schede):
        return primo
    scritto = scrittore(schede)
    bozza = leggi_bozza(scritto, fascicolo._replace(schede=schede), [])
    # In testa resta la scheda migliore per la ricerca: a chi ne cita un'altra si chiede di più.
    tutte = tuple(dict.fromkeys(fascicolo.schede + schede))
    secondo = giudica(bozza, fascicolo._replace(schede=tutte), rilettore, impostazioni)
    migliore = secondo if secondo.risposta else primo
    return migliore._replace(motivo=primo.motivo, riscritta=scritto, riformulata=primo.riformulata)
