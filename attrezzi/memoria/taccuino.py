"""Il taccuino JSON dell'articolo, e l'archivio SQLite che ne conserva tutti i turni."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from attrezzi.base.disco import leggi_file, scrivi_file
from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.parole import parole
from attrezzi.base.testo import frase_valida, pulisci, senza_doppioni
from attrezzi.memoria.persona import FATTI, FORMATO, LETTURE, RICERCATORE, SQUADRA, Persona, controlla_formato

TURNI_RECENTI = 10  # quanti ne restano nel taccuino
LUNGHEZZE = {"corto": 50, "medio": 120, "lungo": 250}  # in parole
SINONIMI = {"corto": "cort[oiae]|brev[ei]|short", "medio": "medi[oae]?|medium", "lungo": "lung([oa]|h[ie])|long"}


def leggi_taccuino(persona: Persona) -> dict[str, Any]:
    """Le preferenze e gli ultimi turni; la prima volta, un taccuino vuoto."""
    file = persona.cartella / "agent_memory.json"
    with persona.archivio():  # prende il lucchetto e controlla il formato
        return carica(file) if file.exists() else in_regola({"user_preferences": {}})


@contextmanager
def modifica_taccuino(persona: Persona) -> Iterator[dict[str, Any]]:
    """Legge, lascia modificare e riscrive, tutto sotto chiave: se no due processi si cancellerebbero a vicenda."""
    with persona.lucchetto:
        taccuino = leggi_taccuino(persona)
        yield taccuino
        archivia(persona, taccuino["conversation_history"])  # prima di togliere i turni vecchi
        del taccuino["conversation_history"][:-TURNI_RECENTI]
        scrivi_file(persona.cartella / "agent_memory.json", json.dumps(taccuino, ensure_ascii=False, indent=2) + "\n")


def cambia_preferenze(persona: Persona, lunghezza: str | None, argomenti: list[str]) -> None:
    with modifica_taccuino(persona) as taccuino:
        preferenze = taccuino["user_preferences"]
        preferenze["summary_length"] = capisci_lunghezza(lunghezza or preferenze["summary_length"])
        preferenze["favorite_topics"] = senza_doppioni(preferenze["favorite_topics"] + argomenti)
        preferenze["last_seen"] = ora_locale()


def annota_turno(persona: Persona, ruolo: str, messaggio: str) -> None:
    with modifica_taccuino(persona) as taccuino:
        taccuino["conversation_history"].append({"role": ruolo, "message": messaggio, "timestamp": ora_locale()})
        taccuino["user_preferences"]["last_seen"] = ora_locale()


def capisci_lunghezza(scritta: str) -> str:
    """«Corti», «breve» e «short» vogliono dire tutti «corto»."""
    for lunghezza, sinonimi in SINONIMI.items():
        if re.fullmatch(sinonimi, scritta.strip().lower()):
            return lunghezza
    raise ErroreDiUso(f"Non conosco la lunghezza «{scritta}»: scegli corto, medio o lungo.")


def archivia(persona: Persona, turni: list[dict[str, Any]]) -> None:
    """Aggiunge all'archivio i turni che ancora non ha."""
    volte: Counter[tuple[str, ...]] = Counter()
    with persona.archivio(crea=True) as db:
        for turno in turni:
            riga = (turno["role"], turno["message"], turno.get("timestamp") or "")
            volte[riga] += 1  # due «ok» senza orario sono due turni, non uno
            db.execute("INSERT OR IGNORE INTO turni VALUES (?, ?, ?, ?)", [*riga, volte[riga]])


def storia(persona: Persona, cercate: Iterable[str] = ()) -> list[dict[str, Any]]:
    """I turni, di qualunque età, che contengono tutte le parole cercate."""

    def le_contiene(messaggio: str) -> bool:
        presenti = set(parole(messaggio))
        return all(presenti >= set(parole(voce)) if parole(voce) else voce in messaggio for voce in cercate)

    with persona.lucchetto:
        if recenti := leggi_taccuino(persona)["conversation_history"]:
            archivia(persona, recenti)  # qualcuno può averli scritti a mano
        with persona.archivio() as db:
            db.create_function("le_contiene", 1, le_contiene)
            righe = db.execute("SELECT role, message, timestamp FROM turni WHERE le_contiene(message) ORDER BY rowid")
            return [{"role": ruolo, "message": testo, "timestamp": ora or None} for ruolo, testo, ora in righe]


def ora_locale() -> str:
    return datetime.now().astimezone().isoformat()


def carica(file: Path) -> dict[str, Any]:
    """Un taccuino o un'esportazione. Un file rovinato viene nominato, mai riscritto."""
    try:
        contenuto = json.loads(leggi_file(file), strict=False)
        controlla_formato(contenuto.get("versione_formato", FORMATO), file)
        return in_regola(contenuto)
    except json.JSONDecodeError as errore:
        motivo = f"alla riga {errore.lineno} il JSON non è valido"
    except KeyError as errore:
        motivo = f"manca la voce {errore}"
    except ErroreDiUso as errore:
        motivo = str(errore).rstrip(".")
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        motivo = "una voce non ha la forma attesa"
    raise Errore(f"{file} è rovinato ({motivo}) e lo lascio com'è: correggilo, oppure spostalo altrove.")


def in_regola(contenuto: dict[str, Any]) -> dict[str, Any]:
    """Controlla ogni voce e completa quelle che mancano; le voci aggiunte a mano restano."""
    if not contenuto.keys() & {"user_preferences", "conversation_history"}:
        raise KeyError("user_preferences")
    preferenze = contenuto.setdefault("user_preferences", {})
    preferenze["summary_length"] = capisci_lunghezza(preferenze.get("summary_length") or "medio")
    argomenti = preferenze.get("favorite_topics") or []
    # Qui e sotto, «+ []» dà un TypeError se la voce non è una lista.
    preferenze["favorite_topics"] = [
        pulisci(a) for a in ([argomenti] if isinstance(argomenti, str) else argomenti + [])
    ]
    preferenze.setdefault("last_seen", None)
    for turno in contenuto.setdefault("conversation_history", []) + contenuto.get("archivio", []):
        turno |= {voce: pulisci(turno[voce]) for voce in ("role", "message")}
        if not isinstance(turno.get("timestamp") or "", str):
            raise TypeError
    for ricordo in contenuto.get("ricordi", []) + []:
        data = datetime.fromisoformat(ricordo["data"].replace("Z", "+00:00")).astimezone(timezone.utc)
        ricordo |= {"id": frase_valida(ricordo["id"]), "testo": frase_valida(ricordo["testo"])}
        ricordo["data"] = data.isoformat(timespec="microseconds")
        if ricordo.setdefault("scope", FATTI) not in (FATTI, LETTURE, RICERCATORE, SQUADRA):
            raise ValueError
    return contenuto
