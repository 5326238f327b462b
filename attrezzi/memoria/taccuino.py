"""Il taccuino JSON dell'articolo, e l'archivio SQLite che ne conserva tutti i turni."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

from attrezzi.base.disco import scrivi_file
from attrezzi.base.parole import parole
from attrezzi.memoria.cassetto import Cassetto
from attrezzi.memoria.formato import Taccuino, Turno, carica, in_regola

TURNI_RECENTI = 10  # quanti ne restano nel taccuino
LUNGHEZZE = {"corto": 50, "medio": 120, "lungo": 250}  # in parole


def leggi_taccuino(persona: Cassetto) -> Taccuino:
    """Le preferenze e gli ultimi turni; la prima volta, un taccuino vuoto."""
    file = persona.cartella / "agent_memory.json"
    with persona.archivio():  # prende il lucchetto e controlla il formato
        return carica(file) if file.exists() else in_regola({"user_preferences": {}})


@contextmanager
def modifica_taccuino(persona: Cassetto) -> Iterator[Taccuino]:
    """Legge, lascia modificare e riscrive, tutto sotto chiave: se no
    due processi si cancellerebbero a vicenda.
    """
    with persona.lucchetto:
        taccuino = leggi_taccuino(persona)
        yield taccuino
        archivia(persona, taccuino["conversation_history"])  # prima di togliere i turni vecchi
        del taccuino["conversation_history"][:-TURNI_RECENTI]
        testo = json.dumps(taccuino, ensure_ascii=False, indent=2)
        scrivi_file(persona.cartella / "agent_memory.json", f"{testo}\n")


def archivia(persona: Cassetto, turni: list[Turno]) -> None:
    """Aggiunge all'archivio i turni che ancora non ha."""
    with persona.archivio(crea=True) as db:
        db.executemany("INSERT OR IGNORE INTO turni VALUES (?, ?, ?, ?)", turni_numerati(turni))


def turni_numerati(turni: list[Turno]) -> Iterator[tuple[str, str, str, int]]:
    """Due «ok» senza orario sono due turni, non uno."""
    volte: Counter[tuple[str, str, str]] = Counter()
    for turno in turni:
        riga = (turno["role"], turno["message"], turno.get("timestamp") or "")
        volte[riga] += 1
        yield *riga, volte[riga]


def storia(persona: Cassetto, cercate: Iterable[str] = ()) -> list[Turno]:
    """I turni, di qualunque età, che contengono tutte le parole cercate."""

    def le_contiene(messaggio: str) -> bool:
        presenti = set(parole(messaggio))
        for voce in cercate:
            c_e = presenti.issuperset(parole(voce)) if parole(voce) else voce in messaggio
            if not c_e:
                return False
        return True

    with persona.archivio() as db:
        righe = db.execute(
            "SELECT role, message, timestamp, volta FROM turni ORDER BY rowid"
        ).fetchall()
        # Anche quelli scritti a mano.
        righe += turni_numerati(leggi_taccuino(persona)["conversation_history"])
    turni = (riga for riga in dict.fromkeys(righe) if le_contiene(riga[1]))
    return [
        {"role": ruolo, "message": testo, "timestamp": ora or None}
        for ruolo, testo, ora, _ in turni
    ]


def ora_locale() -> str:
    return datetime.now().astimezone().isoformat()
