"""Ogni uso di un'API privata di una libreria, con il suo perché.

Li prova tutti tests/base/test_private_apis.py.
"""

from __future__ import annotations

import argparse
import struct
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    import chromadb
    import crewai
    import numpy
    from chromadb.api import ClientAPI
    from crewai.memory.storage.lancedb_storage import LanceDBStorage
    from crewai.tools import BaseTool
    from openpyxl.cell import Cell
    from openpyxl.worksheet.worksheet import Worksheet

# L'inizio di header.bin, in Chroma: la versione, due misure, quanti vettori ci sono e i loro byte.
TESTATA_DEI_VETTORI = struct.Struct("<IQQQQ")
VERSIONE_DEI_VETTORI = 1
BYTE_DI_UNA_LUNGHEZZA = 4


def celle_usate(foglio: Worksheet) -> dict[tuple[int, int], Cell]:
    """iter_rows creerebbe ogni cella vuota fino all'ultima
    usata, che può stare alla riga un milione.
    """
    return dict(foglio._cells)


def traduci_argparse(frasi: dict[str, str]) -> None:
    """argparse passa ogni frase a gettext, ma Python non ne distribuisce la traduzione."""
    vars(argparse)["_"] = lambda frase: frasi.get(frase, frase)


def limita_attesa(server: ClientAPI, secondi: int) -> None:
    """Da solo, il client di Chroma aspetterebbe un server per sempre."""
    cast(Any, server)._server._session.timeout = secondi


def impostazioni_di_chroma() -> chromadb.Settings:
    """Senza _env_file=None Chroma rilegge ./.env, e si ferma se non è UTF-8."""
    import chromadb

    return cast(Any, chromadb.Settings)(anonymized_telemetry=False, _env_file=None)


def azzera_i_posti_vuoti(cartella: Path) -> None:
    """Chroma riempie i posti ancora vuoti dei suoi file con pezzi di memoria del programma.

    Lì può esserci ciò che ha scritto un socio, e nessun /dimentica lo toglierebbe.
    """
    testata = (cartella / "header.bin").read_bytes()
    versione, _, _, vettori, byte_di_un_vettore = TESTATA_DEI_VETTORI.unpack_from(testata)
    if versione != VERSIONE_DEI_VETTORI:
        return
    misure = {"data_level0.bin": byte_di_un_vettore, "length.bin": BYTE_DI_UNA_LUNGHEZZA}
    for nome, misura in misure.items():
        with open(cartella / nome, "r+b") as file:
            file.seek(vettori * misura)
            resto = file.read()
            if resto.strip(b"\0"):
                file.seek(vettori * misura)
                file.write(bytes(len(resto)))


def vettori_in(indice: LanceDBStorage) -> dict[str, numpy.ndarray]:
    """Il vettore di ogni ricordo. list_records li convertirebbe in liste, un numero alla volta."""
    if indice._table is None:
        return {}
    tabella = indice._table.to_arrow()
    return dict(zip(tabella["id"].to_pylist(), tabella["vector"].to_numpy(), strict=True))


def compatta(indice: LanceDBStorage) -> None:
    """Tanti file rallentano LanceDB, e il suo optimize()
    terrebbe quelli vecchi per una settimana.
    """
    if indice._table.stats()["fragment_stats"]["num_fragments"] > 16:
        indice._table.optimize(cleanup_older_than=timedelta(0))


def zittisci_eventi() -> None:
    """Dopo ogni nostro errore CrewAI stamperebbe un avviso sugli eventi rimasti aperti."""
    from crewai.events import event_context

    eventi = event_context._default_config
    eventi.mismatch_behavior = eventi.empty_pop_behavior = event_context.MismatchBehavior.SILENT


def usa_memoria(crew: crewai.Crew) -> None:
    """Gli agenti e reset_memories non guardano crew.memory, ma
    una copia fatta alla nascita della crew.
    """
    crew._memory = None if isinstance(crew.memory, bool) else crew.memory


def testo_originale(compito: crewai.Task) -> str:
    """Dopo il primo kickoff, in description i segnaposto non ci sono più."""
    return compito._original_description or compito.description


class GanciDellAgente:
    def _get_knowledge_search_query(self: Any, task_prompt: str, task: crewai.Task) -> str:
        """CrewAI spenderebbe una chiamata per far riscrivere la domanda al modello."""
        ha_gia_cercato = hasattr(self.crew, "banco")
        return self.da_cercare or ("" if ha_gia_cercato else task.description)

    def _retrieve_memory_context(self: Any, task: crewai.Task, task_prompt: str) -> str:
        """Qui CrewAI nasconderebbe i guasti, e metterebbe i ricordi dopo la domanda."""
        return self.componi(task, task_prompt)


class GanciDellaCrew:
    def _add_memory_tools(self, tools: list[BaseTool], memory: object) -> list[BaseTool]:
        """I modelli piccoli rifiutano gli strumenti della memoria."""
        return tools

    def _store_execution_log(self, *argomenti: object, **opzioni: object) -> None:
        """CrewAI copierebbe il prompt, ricordi compresi, in un database comune a tutti."""
