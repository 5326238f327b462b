"""Importare CrewAI in silenzio, con i suoi dati al loro posto."""

from __future__ import annotations

import gc
import importlib
import os
import sqlite3
import warnings
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from attrezzi.base.disco import scrivi_file
from attrezzi.base.impostazioni import dati
from attrezzi.base.lucchetti import lucchetto
from attrezzi.base.terminale import ConsoleInnocua, attesa


@cache
def prepara_crewai() -> None:
    """Importa CrewAI (ci vuole qualche secondo) con i dati al loro posto e senza telemetria."""
    os.environ.update(
        CREWAI_STORAGE_DIR=str(dati()),
        CREWAI_DISABLE_TELEMETRY="true",
        CREWAI_DISABLE_VERSION_CHECK="true",
        CREWAI_TRACING_ENABLED="false",
        PYTHON_DOTENV_DISABLED="true",  # .env l'abbiamo già letto noi
    )
    with lucchetto("crewai"):  # senza questo file, CrewAI propone il tracing e aspetta venti secondi
        scrivi_file(dati() / ".crewai_user.json", '{"first_execution_done": true, "trace_consent": false}')
    svuota_kickoff()
    with attesa("Preparo CrewAI"):
        importa_modulo("crewai")
        importa_modulo("openai.resources")  # altrimenti lo importerebbe, più piano, la prima domanda
    from crewai.events import event_context
    from crewai.events.event_listener import EventListener

    # Tacciono i riquadri di Memory, e gli avvisi interni che seguirebbero ogni nostro errore.
    EventListener().formatter.verbose = False
    EventListener().formatter.console = ConsoleInnocua()
    warnings.filterwarnings("ignore", "function callbacks cannot be serialized")
    eventi = event_context._default_config
    eventi.mismatch_behavior = eventi.empty_pop_behavior = event_context.MismatchBehavior.SILENT


@cache
def importa_modulo(modulo: str) -> Any:
    """Importa un modulo che usa Chroma, che altrimenti rilegge ./.env e si ferma se non è UTF-8."""
    partenza = Path.cwd()
    os.chdir(dati())
    gc.disable()  # durante un import non c'è niente da ripulire: si risparmia quasi un secondo
    try:
        return importlib.import_module(modulo)
    finally:
        gc.freeze()
        gc.enable()
        os.chdir(partenza)


def svuota_kickoff() -> None:
    """Toglie dal disco i prompt che una crew ha lasciato nel database dei kickoff."""
    if not (file := dati() / "latest_kickoff_task_outputs.db").exists():
        return
    try:
        with closing(sqlite3.connect(file, timeout=30)) as db:
            if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'latest_kickoff_task_outputs'").fetchall():
                db.executescript("DELETE FROM latest_kickoff_task_outputs; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:  # rovinato: CrewAI lo rifà
        file.unlink(missing_ok=True)
