"""La risposta come la vede il socio."""

from __future__ import annotations

from rich.text import Text

from attrezzi.base.terminale import SCHERMO, avvisa, innocuo, mostra
from attrezzi.base.testo import elenco
from attrezzi.reception.pratica import Pratica


def stampa(pratica: Pratica, solo_schede: bool) -> None:
    """La domanda, la risposta e, sempre, il testo da cui viene."""
    mostra(f"Domanda: {pratica.domanda}\n", "bold")
    if solo_schede:
        for scheda in pratica.schede:
            mostra(f"{scheda.punteggio:.2f}  {scheda.fonte}", "cyan")
            mostra(f"{scheda.testo}\n")
    stampa_esito(pratica)
    if not solo_schede:
        stampa_fonti(pratica)
    for agente, testo_libero in pratica.altri:
        mostra(f"{agente} (testo non controllato):", "magenta")
        mostra(f"  {rientrato(testo_libero)}\n")
    if pratica.ricordi:
        mostra(elenco("Di te ricordo:", pratica.ricordi), "dim")
    if pratica.non_salvato:
        mostra(f"{pratica.non_salvato}\n", "bold yellow")


def stampa_esito(pratica: Pratica) -> None:
    if pratica.esito == "non_trovato":
        mostra(f"{pratica.risposta}\n", "yellow")
    elif pratica.esito == "risposta":
        mostra(f"Risposta: {pratica.risposta}\n", "green")
    elif pratica.respinte:
        avvisa("La risposta del modello non ha superato il controllo: ecco il testo com'è scritto.")
    if pratica.esito == "estratto" and pratica.avviso:
        mostra(f"{pratica.avviso}\n", "yellow")


def stampa_fonti(pratica: Pratica) -> None:
    etichetta = "Fonte:" if pratica.esito == "risposta" else "Estratto da"
    for scheda in pratica.fonti:
        mostra(f"{etichetta} {scheda.fonte}", "cyan")
        testo = Text(f"  {rientrato(scheda.testo)}\n")
        for frase in pratica.frasi_citate(scheda):
            if pratica.esito == "risposta" or frase != scheda.testo:
                testo.highlight_words([rientrato(frase)], "bold yellow")
        SCHERMO.print(testo, soft_wrap=not SCHERMO.is_terminal)
    if pratica.forse:
        mostra(f"Forse ti serve {pratica.forse.fonte}", "cyan")
        mostra(f"  {rientrato(pratica.forse.testo)}\n", "dim")


def rientrato(testo: str) -> str:
    return innocuo(testo).replace("\n", "\n  ")


def anteprima(pratica: Pratica) -> None:
    """Qualcosa da leggere mentre il modello scrive: la prima scheda che si avrebbe senza di lui.

    Mai le sue parole non controllate.
    """
    for scheda in pratica.fonti[:1]:
        avvisa(f"Intanto, da {scheda.fonte}:\n  {rientrato(scheda.testo)}\n", "dim")
