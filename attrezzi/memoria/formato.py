"""La forma di un taccuino e di un'esportazione, anche dopo una modifica a mano."""

from __future__ import annotations

import json
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.testo import Json, frase_valida, pulisci
from attrezzi.memoria.archivio import FATTI, FORMATO, controlla_formato

# Le voci aggiunte a mano restano, quindi i valori possono essere di ogni tipo.
Taccuino = Json
Turno = Json
SINONIMI = {
    "corto": "corto corta corti corte breve brevi short",
    "medio": "medio media medi medie medium",
    "lungo": "lungo lunga lunghi lunghe long",
}


def capisci_lunghezza(scritta: str) -> str:
    """«Corti», «breve» e «short» vogliono dire tutti «corto»."""
    for lunghezza, sinonimi in SINONIMI.items():
        if scritta.strip().lower() in sinonimi.split():
            return lunghezza
    raise ErroreDiUso(f"Non conosco la lunghezza «{scritta}»: scegli corto, medio o lungo.")


def carica(file: Path) -> Taccuino:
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
    raise Errore(
        f"{file} è rovinato ({motivo}) e lo lascio com'è: correggilo, oppure spostalo altrove."
    )


def una_lista(voce: object) -> list[Any]:
    if not isinstance(voce, list):
        raise TypeError
    return voce


def in_regola(contenuto: Taccuino) -> Taccuino:
    """Controlla ogni voce e completa quelle che mancano; le voci aggiunte a mano restano."""
    if not contenuto.keys() & {"user_preferences", "conversation_history"}:
        raise KeyError("user_preferences")
    preferenze = contenuto.setdefault("user_preferences", {})
    preferenze["summary_length"] = capisci_lunghezza(preferenze.get("summary_length") or "medio")
    argomenti = preferenze.get("favorite_topics") or []
    if isinstance(argomenti, str):
        argomenti = [argomenti]
    preferenze["favorite_topics"] = [pulisci(argomento) for argomento in una_lista(argomenti)]
    preferenze.setdefault("last_seen", None)
    for turno in contenuto.setdefault("conversation_history", []) + contenuto.get("archivio", []):
        turno |= {voce: pulisci(turno[voce]) for voce in ("role", "message")}
        if not isinstance(turno.get("timestamp") or "", str):
            raise TypeError
    for ricordo in una_lista(contenuto.get("ricordi", [])):
        data = datetime.fromisoformat(ricordo["data"].replace("Z", "+00:00")).astimezone(
            timezone.utc
        )
        ricordo |= {"id": frase_valida(ricordo["id"]), "testo": frase_valida(ricordo["testo"])}
        ricordo["data"] = data.isoformat(timespec="microseconds")
        if not ricordo.setdefault("scope", FATTI).startswith("/"):
            raise ValueError
    return contenuto
