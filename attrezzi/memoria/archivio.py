"""L'archivio SQLite di una persona: qui sta la verità, e tutto il resto ne è una copia."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from attrezzi.base.errori import Errore
from attrezzi.base.testo import conta_token

FORMATO = 1  # la versione del formato in cui si salva la memoria
# Gli scope sono i cassetti della memoria: ciò che scrivono gli agenti non si mescola con ciò che
# dice la persona.
PERSONA = "/persona"
FATTI = "/persona/fatti"
LETTURE = "/persona/letture"
RICERCATORE = "/agent/ricercatore"
SQUADRA = "/crew"
TABELLE = f"""BEGIN;
    CREATE TABLE ricordi (id TEXT PRIMARY KEY, testo, data, scope, chiave, UNIQUE (scope, chiave));
    CREATE TABLE turni (role, message, timestamp, volta, UNIQUE (role, message, timestamp, volta));
    PRAGMA user_version = {FORMATO}; COMMIT;"""


class Ricordo(NamedTuple):
    """Un fatto salvato, con la data in cui è stato detto l'ultima volta."""

    id: str
    testo: str
    data: str
    punteggio: float = 0.0

    def __str__(self) -> str:
        return f"{datetime.fromisoformat(self.data).astimezone():%d/%m/%Y}: {self.testo}"


def in_ordine(ricordi: list[Ricordo], spazio: int) -> list[Ricordo]:
    """Dal più vecchio al più nuovo; se superano `spazio` token, restano fuori i più vecchi."""
    ordinati = sorted(ricordi, key=lambda ricordo: ricordo.data)
    while ordinati and sum(conta_token(f"- {ricordo}\n") for ricordo in ordinati) > spazio:
        del ordinati[0]
    return ordinati


def controlla_formato(versione: int, file: Path) -> None:
    """Rifiuta i dati scritti da una versione futura, che questa potrebbe rovinare."""
    if versione > FORMATO:
        raise Errore(
            f"{file} ha un formato più recente (versione {versione}, non {FORMATO}): aggiorna lo"
            " script."
        )


@contextmanager
def apri_archivio(file: Path, crea: bool = False) -> Iterator[sqlite3.Connection]:
    """Una transazione.

    Un archivio nuovo prende il suo nome solo quando è completo: se è vuoto, si è rovinato.
    """
    try:
        if crea and not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            provvisorio = file.with_suffix(".tmp")
            provvisorio.unlink(missing_ok=True)
            with closing(sqlite3.connect(provvisorio)) as db:
                db.executescript(f"PRAGMA journal_mode = OFF; {TABELLE}")
            provvisorio.replace(file)
        with closing(sqlite3.connect(file if file.exists() else ":memory:")) as db, db:
            if not file.exists():
                db.executescript(TABELLE)
            [versione] = db.execute("PRAGMA user_version").fetchone()
            if not versione:
                raise sqlite3.DatabaseError("è vuoto: ciò che conteneva è andato perso")
            controlla_formato(versione, file)
            db.execute("PRAGMA secure_delete = ON")  # ciò che si cancella viene sovrascritto
            yield db
    except sqlite3.DatabaseError as errore:
        raise Errore(
            f"Non riesco a usare {file} ({errore}) e lo lascio com'è. Controlla spazio e permessi; "
            "se è rovinato, ripristinalo da una copia o spostalo altrove."
        ) from errore


def intestatario(db: sqlite3.Connection) -> tuple[str | None, str]:
    """Il nome della persona, e una sigla che cambia a ogni cancellazione.

    I primi archivi non li hanno.
    """
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'persona'").fetchone():
        return None, ""
    return db.execute("SELECT nome, epoca FROM persona").fetchone() or (None, "")


def intesta(db: sqlite3.Connection, nome: str | None, epoca: str) -> None:
    db.execute("CREATE TABLE IF NOT EXISTS persona (nome, epoca)")
    db.execute("DELETE FROM persona")
    db.execute("INSERT INTO persona VALUES (?, ?)", [nome, epoca])
