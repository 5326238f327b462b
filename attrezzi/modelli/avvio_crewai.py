"""Importare CrewAI in silenzio, con i suoi dati al loro posto."""

from __future__ import annotations

import gc
import importlib
import os
import sqlite3
import sys
import warnings
from contextlib import closing
from functools import cache
from types import ModuleType

from attrezzi.base.disco import scrivi_file
from attrezzi.base.impostazioni import dati
from attrezzi.base.lucchetti import lucchetto
from attrezzi.base.privati import zittisci_eventi
from attrezzi.base.terminale import DA_COMANDO, ConsoleInnocua, attesa


@cache
def prepara_crewai() -> None:
    """Importa CrewAI (ci vuole qualche secondo) con i dati al loro posto e senza telemetria."""
    os.environ.update(
        CREWAI_STORAGE_DIR=str(dati()),
        CREWAI_DISABLE_TELEMETRY="true",
        CREWAI_DISABLE_VERSION_CHECK="true",
        CREWAI_TRACING_ENABLED="false",
    )
    # Senza questo file, CrewAI propone il tracing e aspetta venti secondi.
    with lucchetto("crewai"):
        scrivi_file(
            dati() / ".crewai_user.json", '{"first_execution_done": true, "trace_consent": false}'
        )
    svuota_kickoff()
    # Uno script caricato dal suo percorso: pydantic cerca lì i nomi dei tipi.
    if __name__ not in sys.modules:
        vars(sys.modules.setdefault(__name__, ModuleType(__name__))).update(globals())
    with attesa("Preparo CrewAI"):
        importa_modulo("crewai")
        # Altrimenti lo importerebbe, più piano, la prima domanda.
        importa_modulo("openai.resources")
    from crewai.events.event_listener import EventListener

    # Tacciono i riquadri di Memory.
    EventListener().formatter.verbose = False
    EventListener().formatter.console = ConsoleInnocua()
    warnings.filterwarnings("ignore", "function callbacks cannot be serialized")
    zittisci_eventi()


@cache
def importa_modulo(modulo: str) -> ModuleType:
    """Importa senza che CrewAI e Chroma leggano un .env per conto loro.

    Con uno non UTF-8 si fermerebbero.
    """
    import dotenv.main

    originale = dotenv.main.DotEnv.dict
    dotenv.main.DotEnv.dict = lambda self: {}  # type: ignore[method-assign]
    if DA_COMANDO.is_set():
        gc.disable()  # durante un import non c'è niente da ripulire: si risparmia quasi un secondo
    try:
        return importlib.import_module(modulo)
    finally:
        dotenv.main.DotEnv.dict = originale  # type: ignore[method-assign]
        if DA_COMANDO.is_set():
            gc.freeze()
            gc.enable()


def svuota_kickoff() -> None:
    """Toglie dal disco i prompt che una crew ha lasciato nel database dei kickoff."""
    if not (file := dati() / "latest_kickoff_task_outputs.db").exists():
        return
    try:
        with closing(sqlite3.connect(file, timeout=30)) as db:
            if db.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'latest_kickoff_task_outputs'"
            ).fetchall():
                db.executescript(
                    "DELETE FROM latest_kickoff_task_outputs; VACUUM; PRAGMA"
                    " wal_checkpoint(TRUNCATE)"
                )
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:  # rovinato: CrewAI lo rifà
        file.unlink(missing_ok=True)
