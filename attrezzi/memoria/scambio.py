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
        righe = db.execute("SELECT DISTINCT scope FROM ricordi ORDER BY scope")
        usati = [scope for (scope,) in righe]
        query = "SELECT id, testo, data FROM ricordi WHERE scope = ? ORDER BY data, rowid"
        ricordi = []
        for scope in dict.fromkeys([FATTI, LETTURE, RICERCATORE, SQUADRA, *usati]):
            for id_, testo, data in db.execute(query, [scope]):
                ricordi.append({"id": id_, "testo": testo, "data": data, "scope": scope})
        tutto: Json = {"versione_formato": FORMATO, "socio": persona.nome}
        tutto |= leggi_taccuino(persona)
        return tutto | {"archivio": storia(persona), "ricordi": ricordi}


def importa(persona: Persona, file: Path) -> dict[str, int]:
    """Unisce il file a ciò che c'è già: importarlo due volte non raddoppia niente."""
    nuovo = carica(file)
    nuovo.pop("versione_formato", None)
    if "socio" in nuovo:
        avvisa_se_e_di_un_altro(persona, nuovo.pop("socio"), file)
    ricordi = nuovo.pop("ricordi", [])
    archivio = nuovo.pop("archivio", [])
    turni = nuovo.pop("conversation_history")
    sue_preferenze = nuovo.pop("user_preferences")
    with modifica_taccuino(persona) as taccuino:
        importa_ricordi(persona, ricordi)
        archivia(persona, archivio)
        archivia(persona, turni)
        recenti = taccuino["conversation_history"]
        recenti[:0] = [turno for turno in turni if turno not in recenti]
        preferenze = taccuino["user_preferences"]
        argomenti = preferenze["favorite_topics"] + sue_preferenze["favorite_topics"]
        preferenze |= sue_preferenze
        preferenze["favorite_topics"] = senza_doppioni(argomenti)
        taccuino |= nuovo  # le voci aggiunte a mano
    return {"ricordi": len(ricordi), "turni": len(archivio or turni)}


def avvisa_se_e_di_un_altro(persona: Persona, socio: object, file: Path) -> None:
    if (socio and uniforma(str(socio))) == persona.nome:
        return
    sua = f"di {str(socio).title()}" if socio else "personale"
    nostra = f"di {persona.scritto}" if persona.scritto else "personale"
    avvisa(f"Attenzione: {file.name} contiene la memoria {sua}, e la unisco a quella {nostra}.")


def importa_ricordi(persona: Persona, voci: list[Json]) -> None:
    testi = {ricordo.id: ricordo.testo for ricordo in persona.ricordi()}
    per_scope: dict[str, list[Ricordo]] = {}
    for voce in voci:
        id_ = voce["id"]
        if testi.setdefault(id_, voce["testo"]) != voce["testo"]:
            id_ = secrets.token_hex(5)  # quell'id è già di un altro ricordo
        per_scope.setdefault(voce["scope"], []).append(Ricordo(id_, voce["testo"], voce["data"]))
    for scope, ricordi in per_scope.items():
        persona.salva(ricordi, scope)


def soci() -> Iterator[Json]:
    """Chi è salvato, con quanti fatti e quando è stato visto l'ultima volta.

    Un archivio rovinato viene nominato.
    """
    for cartella in cartelle_dei_soci():
        nome = nome_in(cartella)
        cassetto = Cassetto(cartella.name)
        try:
            fatti = cassetto.ricordi(FATTI)
            visita = leggi_taccuino(cassetto)["user_preferences"]["last_seen"]
        except Errore as errore:
            avvisa(str(errore))
            yield {"socio": nome, "fatti": None, "ultima_visita": None}
            continue
        momenti = [datetime.fromisoformat(fatto.data).astimezone() for fatto in fatti[-1:]]
        with suppress(TypeError, ValueError):  # last_seen può mancare, o essere scritto a mano
            momenti.append(datetime.fromisoformat(visita).astimezone())
        ultima = max(momenti).isoformat() if momenti else None
        yield {"socio": nome, "fatti": len(fatti), "ultima_visita": ultima}
