"""Elencare, esportare e importare ciò che è salvato sulle persone."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from attrezzi.base.errori import Errore
from attrezzi.base.terminale import avvisa
from attrezzi.base.testo import Json, senza_doppioni, uniforma
from attrezzi.memoria.archivio import FATTI, FORMATO, LETTURE, RICERCATORE, SQUADRA, Ricordo
from attrezzi.memoria.cassetto import Cassetto
from attrezzi.memoria.formato import carica
from attrezzi.memoria.nomi import cartelle_dei_soci, nome_in
from attrezzi.memoria.persona import Persona
from attrezzi.memoria.taccuino import archivia, leggi_taccuino, modifica_taccuino, storia


def esporta(persona: Persona) -> Json:
    """Tutto ciò che è salvato su una persona."""
    with persona.archivio() as db:
        altri = [scope for (scope,) in db.execute("SELECT DISTINCT scope FROM ricordi ORDER BY scope")]
        query = "SELECT id, testo, data FROM ricordi WHERE scope = ? ORDER BY data, rowid"
        ricordi = [
            {"id": id_, "testo": testo, "data": data, "scope": scope}
            for scope in dict.fromkeys([FATTI, LETTURE, RICERCATORE, SQUADRA, *altri])
            for id_, testo, data in db.execute(query, [scope])
        ]
        intestazione = {"versione_formato": FORMATO, "socio": persona.nome}
        return intestazione | leggi_taccuino(persona) | {"archivio": storia(persona), "ricordi": ricordi}


def importa(persona: Persona, file: Path) -> dict[str, int]:
    """Unisce il file a ciò che c'è già: importarlo due volte non raddoppia niente."""
    nuovo = carica(file)
    if "socio" in nuovo and (nuovo["socio"] and uniforma(str(nuovo["socio"]))) != persona.nome:
        da = str(nuovo["socio"] or "").title()
        di_chi = [f"di {nome}" if nome else "personale" for nome in (da, persona.scritto)]
        avvisa(f"Attenzione: {file.name} contiene la memoria {di_chi[0]}, e la unisco a quella {di_chi[1]}.")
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


def soci() -> Iterator[Json]:
    """Chi è salvato, con quanti fatti e quando è stato visto l'ultima volta. Un archivio rovinato viene nominato."""
    for cartella in cartelle_dei_soci():
        nome, cassetto = nome_in(cartella), Cassetto(cartella.name)
        try:
            fatti, visita = cassetto.ricordi(FATTI), leggi_taccuino(cassetto)["user_preferences"]["last_seen"]
        except Errore as errore:
            avvisa(str(errore))
            yield {"socio": nome, "fatti": None, "ultima_visita": None}
            continue
        momenti = [datetime.fromisoformat(fatto.data).astimezone() for fatto in fatti[-1:]]
        with suppress(TypeError, ValueError):  # last_seen può mancare, o essere scritto a mano
            momenti.append(datetime.fromisoformat(visita).astimezone())
        yield {"socio": nome, "fatti": len(fatti), "ultima_visita": max(momenti).isoformat() if momenti else None}
