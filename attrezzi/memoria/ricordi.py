"""Salvare, ritrovare e dimenticare."""

from __future__ import annotations

from typing import Any

from attrezzi.base.disco import elimina
from attrezzi.base.errori import Errore
from attrezzi.base.parole import parole, radici
from attrezzi.base.testo import frase_valida
from attrezzi.memoria.persona import PERSONA, Persona, Ricordo
from attrezzi.memoria.taccuino import modifica_taccuino, storia
from attrezzi.modelli.avvio_crewai import svuota_kickoff


def ricorda(persona: Persona, fatti: list[str]) -> list[Ricordo]:
    """Salva i fatti e, se c'è un modello, i loro embedding.

    Non usa Memory.remember, che può chiamare il modello e fargli riscrivere un fatto.
    """
    persona.modello.verifica()
    salvati = persona.ricorda(fatti)
    if persona.modello.acceso:
        persona.indice()
    return salvati


def cerca(persona: Persona, domanda: str) -> list[Ricordo]:
    """I ricordi utili a una domanda: Memory.recall per il significato, più la ricerca per parole."""
    persona.modello.verifica()
    return persona.richiama(frase_valida(domanda), PERSONA)


def dimentica(persona: Persona, ids: list[str]) -> list[Ricordo]:
    """Toglie dei ricordi da ogni posto in cui possono essere finiti.

    Non usa Memory.forget, che lascia il testo nelle vecchie versioni di LanceDB.
    """
    with persona.lucchetto:
        tutti = {ricordo.id: ricordo for ricordo in persona.ricordi()}
        if ignoti := [id_ for id_ in ids if id_ not in tutti]:
            raise Errore(
                f"Non c'è un ricordo con id {ignoti[0]}, e non ho cancellato niente: gli id li mostra «cerca»."
            )
        scelti = [tutti[id_] for id_ in dict.fromkeys(ids)]
        da_togliere = turni_che_ripetono(storia(persona), scelti)
        with modifica_taccuino(persona) as taccuino:
            recenti = taccuino["conversation_history"]
            recenti[:] = [turno for turno in recenti if turno["message"] not in da_togliere]
        elimina(persona.cartella / "lancedb")  # rinasce dall'archivio alla prossima ricerca
        with persona.archivio() as db:  # per ultimo: dopo un'interruzione, l'id c'è ancora e si può ripetere
            db.executemany("DELETE FROM turni WHERE message = ?", [[testo] for testo in da_togliere])
            db.executemany("DELETE FROM ricordi WHERE id = ?", [[ricordo.id] for ricordo in scelti])
            db.commit()
            db.execute("VACUUM")
    svuota_kickoff()
    return scelti


def turni_che_ripetono(turni: list[dict[str, Any]], ricordi: list[Ricordo]) -> set[str]:
    """I messaggi in cui la persona ha detto quei fatti, e quelli in cui l'agente li ha ripresi."""
    messaggi = set()
    for ricordo in ricordi:
        frase, contano = f" {' '.join(parole(ricordo.testo)) or ricordo.testo} ", set(radici(ricordo.testo))
        appena_detto = False
        for turno in turni:
            detto = frase in f" {' '.join(parole(turno['message']))} " or turno["message"] == ricordo.testo
            in_comune = contano & set(radici(turno["message"])) if turno["role"] != "user" else set()
            if detto or (in_comune and (appena_detto or len(in_comune) > len(contano) / 2)):
                messaggi.add(turno["message"])
            appena_detto = detto
    return messaggi
