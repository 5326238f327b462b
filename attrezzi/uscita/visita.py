"""La visita guidata di memoria_demo.py, e le descrizioni di ciò che è salvato."""

from __future__ import annotations

from attrezzi.base.impostazioni import dati
from attrezzi.base.terminale import mostra
from attrezzi.base.testa import testa
from attrezzi.memoria.archivio import Ricordo
from attrezzi.memoria.formato import Turno
from attrezzi.memoria.persona import PERTINENTI, Persona
from attrezzi.memoria.ricordi import cerca, ricorda
from attrezzi.memoria.taccuino import leggi_taccuino, storia
from attrezzi.modelli.modello import Modello


def visita_guidata() -> None:
    """I tre passi su una persona di esempio, così la tua memoria resta com'è."""
    persona = Persona("visita guidata", Modello())
    persona.modello.verifica()
    ultima_volta = leggi_taccuino(persona)["user_preferences"]["last_seen"]

    mostra("1. Il taccuino JSON", "bold magenta")
    if ultima_volta:
        mostra(
            f"Ci conosciamo già: l'ultima visita è del {ultima_volta[:16].replace('T', ' alle ')}."
            " Ricordo che:"
        )
    else:
        mostra("È la prima volta. Annoto due preferenze di esempio:")
    testa().cambia_preferenze(persona, None if ultima_volta else "corti", ["nuoto"])
    mostra(descrivi_preferenze(persona))

    mostra("\n2. L'archivio SQLite", "bold magenta")
    testa().annota_turno(
        persona, "user", f"Questa è la mia visita numero {len(storia(persona, ['visita'])) + 1}."
    )
    mostra(
        "Il taccuino tiene dieci turni, l'archivio tutti. Ecco gli ultimi con la parola «visita»:"
    )
    mostra("\n".join(map(descrivi_turno, storia(persona, ["visita"])[-3:])))

    mostra("\n3. La Memory di CrewAI", "bold magenta")
    fatto = "Ho l'abbonamento trimestrale."
    if ultima_volta:
        fatto = "Ho cambiato abbonamento: ora ho l'annuale."
    ricorda(persona, [fatto])
    mostra(f"Salvo «{fatto}» e cerco per {'significato' if persona.modello.acceso else 'parole'}.")
    mostra(descrivi_ricordi("Che abbonamento ho?", cerca(persona, "Che abbonamento ho?")))
    if ultima_volta:
        mostra(
            '\nPer ricominciare: uv run memoria_demo.py dimentica --tutto --socio "visita guidata"',
            "dim",
        )
    else:
        mostra("\nLancia di nuovo lo script: si ricorderà di questa visita.", "dim")


def descrivi_preferenze(persona: Persona) -> str:
    preferenze = leggi_taccuino(persona)["user_preferences"]
    file = persona.cartella / "agent_memory.json"
    righe = [
        f"Lunghezza dei riassunti: {preferenze['summary_length']}",
        f"Argomenti preferiti: {', '.join(preferenze['favorite_topics']) or 'nessuno'}",
        f"Taccuino: {file.relative_to(dati().parent)}",
    ]
    return "\n".join(righe)


def descrivi_turno(turno: Turno) -> str:
    chi = "tu" if turno["role"] == "user" else "agente"
    quando = (turno["timestamp"] or "senza data")[:16].replace("T", " ")
    return f"{quando}  {chi}: {turno['message']}"


def descrivi_ricordi(domanda: str, ricordi: list[Ricordo]) -> str:
    righe = [f"  {ricordo.punteggio:.2f}  [{ricordo.id}]  {ricordo}" for ricordo in ricordi]
    if (pertinenti := sum(ricordo.punteggio > 0 for ricordo in ricordi[:PERTINENTI])) < len(righe):
        righe.insert(pertinenti, "  Altri, che potrebbero aggiornarli:")
    return "\n".join([domanda, *(righe or ["  Non ricordo niente in proposito."])])
