"""La risposta come la vede il socio."""

from __future__ import annotations

import textwrap

from attrezzi.base.terminale import avvisa, mostra
from attrezzi.base.testo import elenco
from attrezzi.reception.pratica import Pratica


def stampa(pratica: Pratica, solo_schede: bool) -> None:
    """La domanda, la risposta e, sempre, il testo da cui viene."""
    mostra(f"Domanda: {pratica.domanda}\n", "bold")
    if solo_schede:
        for scheda in pratica.schede:
            mostra(f"{scheda.punteggio:.2f}  {scheda.fonte}", "cyan")
            mostra(f"{scheda.testo}\n")
    if pratica.esito == "non_trovato":
        mostra(f"{pratica.risposta}\n", "yellow")
    elif pratica.esito == "risposta":
        mostra(f"Risposta: {pratica.risposta}\n", "green")
    elif pratica.respinte:
        avvisa("La risposta del modello non ha superato il controllo: ecco il testo com'è scritto.")
    for scheda in [] if solo_schede else pratica.fonti:
        mostra(f"{'Fonte:' if pratica.esito == 'risposta' else 'Estratto da'} {scheda.fonte}", "cyan")
        mostra(textwrap.indent(scheda.testo, "  ") + "\n")
    if pratica.ricordi:
        mostra(elenco("Di te ricordo:", pratica.ricordi), "dim")
