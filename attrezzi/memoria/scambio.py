"""Esportare e importare tutto ciò che è salvato su una persona."""

from __future__ import annotations

import secrets
from pathlib import Path
from typing import Any

from attrezzi.base.testo import senza_doppioni
from attrezzi.memoria.persona import FATTI, FORMATO, LETTURE, RICERCATORE, SQUADRA, Persona, Ricordo
from attrezzi.memoria.taccuino import archivia, carica, leggi_taccuino, modifica_taccuino, storia


def esporta(persona: Persona) -> dict[str, Any]:
    """Tutto ciò che è salvato su una persona."""
    with persona.lucchetto:
        ricordi = [
            {"id": ricordo.id, "testo": ricordo.testo, "data": ricordo.data, "scope": scope}
            for scope in (FATTI, LETTURE, RICERCATORE, SQUADRA)
            for ricordo in persona.ricordi(scope)
        ]
        intestazione = {"versione_formato": FORMATO, "socio": persona.nome}
        return intestazione | leggi_taccuino(persona) | {"archivio": storia(persona), "ricordi": ricordi}


def importa(persona: Persona, file: Path) -> dict[str, int]:
    """Unisce il file a ciò che c'è già: importarlo due volte non raddoppia niente."""
    nuovo = carica(file)
    ricordi, archivio, turni = nuovo.pop("ricordi", []), nuovo.pop("archivio", []), nuovo.pop("conversation_history")
    with modifica_taccuino(persona) as taccuino:
        testi = {ricordo.id: ricordo.testo for ricordo in persona.ricordi()}
        for voce in ricordi:
            if testi.setdefault(voce["id"], voce["testo"]) != voce["testo"]:
                voce["id"] = secrets.token_hex(5)  # quell'id è già di un altro ricordo
        for scope in {voce["scope"] for voce in ricordi}:
            persona.salva([Ricordo(v["id"], v["testo"], v["data"]) for v in ricordi if v["scope"] == scope], scope)
        archivia(persona, archivio)
        archivia(persona, turni)
        recenti, preferenze = taccuino["conversation_history"], taccuino["user_preferences"]
        recenti[:0] = [turno for turno in turni if turno not in recenti]
        argomenti = senza_doppioni(preferenze["favorite_topics"] + nuovo["user_preferences"]["favorite_topics"])
        preferenze |= nuovo.pop("user_preferences") | {"favorite_topics": argomenti}
        taccuino |= {voce: valore for voce, valore in nuovo.items() if voce not in ("versione_formato", "socio")}
    return {"ricordi": len(ricordi), "turni": len(archivio or turni)}
