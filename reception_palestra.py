# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = [
#     "crewai[tools]==1.15.21", "chromadb", "holidays", "httpx", "lancedb", "liteparse>=2.18,<3",
#     "lxml", "numpy", "ollama", "openai", "openpyxl", "pdfminer.six", "pdfplumber", "portalocker",
#     "posthog", "pydantic", "pypdfium2", "pystemmer", "python-dotenv>=1.2", "python-stdnum",
#     "rapidfuzz", "rich", "sentencex", "simplemma", "socksio",
# ]
# [tool.uv]
# exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""La reception della palestra: risponde ai soci con i documenti di knowledge/ e ne mostra la fonte.

    uv run reception_palestra.py                            la domanda del corso
    uv run reception_palestra.py --spiega "Quanto costa?"   i cinque passi, uno per uno
    uv run reception_palestra.py --chat --socio Anna        una conversazione, con la memoria
    uv run reception_palestra.py --letti                    che cosa è stato letto dai documenti
    from reception_palestra import crew                     da Python, come nel capitolo

Impostazioni, nell'ambiente o nel file .env:
    MODEL      ollama/qwen2.5:7b, openai/gpt-4.1-mini oppure nessuno (cita i documenti alla lettera)
    EMBEDDER   se manca: nomic-embed-text con Ollama, text-embedding-3-small con OpenAI
    OLLAMA_HOST, OPENAI_API_KEY, OPENAI_BASE_URL, FINESTRA, ATTESA_MASSIMA,
    CHROMA_URL, CREWAI_STORAGE_DIR

Il codice verifica citazioni, cifre e date, e il modello rilegge il senso. Un errore può sfuggire:
per questo sotto ogni risposta c'è il testo citato. Le immagini non vengono lette.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import crewai

# Il modello si sceglie con MODEL, nell'ambiente o nel file .env. Senza MODEL e senza una chiave,
# non ne gira nessuno.
MODELLO_PREDEFINITO = "openai/gpt-4.1-mini"
MODELLO = os.getenv("MODEL", MODELLO_PREDEFINITO)


def scegli_embedder(modello: str) -> dict[str, Any]:
    """L'embedder segue il modello: con Ollama resta tutto sul tuo computer."""
    nome = impostazione("EMBEDDER")  # come os.getenv, ma guarda anche nel file .env
    if modello.startswith("ollama/") or nome.startswith("ollama/"):
        config = {"model_name": nome or "nomic-embed-text", "url": indirizzo("OLLAMA_HOST", 11434)}
        return {"provider": "ollama", "config": config}
    url = indirizzo_dell_embedder(modello)  # OpenAI, oppure il tuo server se il modello gira lì
    config = {"model_name": nome or "text-embedding-3-small", "api_base": url}
    return {"provider": "openai", "config": config}


ATTIVITA = "palestra"  # per una pizzeria cambia questa parola, e i file in knowledge/
DOMANDA = "Ho l'abbonamento trimestrale: posso portare mia sorella e quanto paga?"
NON_TROVATO = f"Non trovato nei documenti della {ATTIVITA}: chiedi al personale della reception."

ISTRUZIONI = """Rispondi in JSON.
"frasi": le frasi dei documenti che rispondono, copiate alla lettera. Di solito ne basta una.
"risposta": breve e completa, per ogni parte della domanda, con le parole dei documenti.
Se i documenti non lo dicono, la risposta è «non trovato»."""


def crea_crew(banco: Banco | None = None, **opzioni: Any) -> crewai.Crew:
    """La crew del capitolo. Con crea_crew(socio="Anna") ha anche la memoria di Anna."""
    banco = banco or Banco(**opzioni)  # tiene i documenti e il socio

    # Creano sottoclassi di quelle di CrewAI, con gli stessi parametri. In più leggono PDF, Word ed
    # Excel, tagliano per articolo, tengono separati i soci e si fermano se la knowledge non si
    # carica.
    Agent, Crew, Memory, TextFileKnowledgeSource = classi_della_reception(banco)
    from crewai import Process, Task
    from pydantic import BaseModel, Field

    EMBEDDER = scegli_embedder(MODELLO)

    # "." è tutta la cartella knowledge. Per un file solo: file_paths=["regolamento_palestra.txt"].
    regolamento = TextFileKnowledgeSource(file_paths=["."])

    addetto = Agent(
        role=f"Addetto alla reception della {ATTIVITA}",
        goal="Dare risposte che si possano verificare",
        backstory="Rispondi solo con ciò che è scritto nei documenti.",
        llm=MODELLO,
        verbose=False,  # con True, o con --verbose, vedi i riquadri di CrewAI
    )

    class Risposta(BaseModel):
        # Il guardrail le ritrova nei documenti.
        frasi: list[str] = Field(min_length=1, max_length=3)
        risposta: str  # viene dopo, così il modello la scrive con la regola sotto gli occhi

    risposta = Task(
        description="Domanda: {domanda}",
        expected_output=ISTRUZIONI,
        agent=addetto,
        response_model=Risposta,
        # Se la risposta dice più della sua fonte, il socio riceve la regola com'è scritta.
        guardrail=banco.guardrail,
    )

    crew = Crew(
        agents=[addetto],
        tasks=[risposta],
        process=Process.sequential,
        knowledge_sources=[regolamento],  # per tutta la crew
        embedder=EMBEDDER,
        memory=Memory(llm=MODELLO, embedder=EMBEDDER),  # ciò che il socio ha detto di sé
        verbose=False,
    )
    return crew


def fai_la_domanda(crew: crewai.Crew, domanda: str) -> Any:
    return crew.kickoff(inputs={"domanda": domanda})


def main() -> None:
    """Legge le opzioni, crea la crew, le fa ogni domanda e stampa la risposta con la sua fonte."""
    avvia_la_reception(__doc__, crea_crew, fai_la_domanda)


# region Copiato da attrezzi/ con «python -m attrezzi.incolla»: modifica là, non qui.
import argparse
import atexit
import csv
import errno
import gc
import hashlib
import heapq
import importlib
import io
import ipaddress
import itertools
import json
import logging
import math
import operator
import re
import secrets
import shutil
import signal
import sqlite3
import struct
import sys
import tempfile
import threading
import time
import unicodedata
import warnings
import zipfile
import zlib
from bisect import bisect
from collections import Counter, UserList, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from contextvars import copy_context
from datetime import date, datetime, timedelta, timezone
from decimal import ROUND_HALF_UP, Decimal
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache, partial
from itertools import (
    accumulate,
    combinations,
    groupby,
    islice,
    pairwise,
    permutations,
    product,
    takewhile,
)
from pathlib import Path
from statistics import median
from string import ascii_lowercase
from types import ModuleType, SimpleNamespace
from typing import NamedTuple, Protocol, TypeVar, cast
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from rich.console import Console
from rich.text import Text
from Stemmer import Stemmer

if TYPE_CHECKING:
    import chromadb
    import httpx
    import liteparse
    import numpy
    import pydantic
    from chromadb.api import ClientAPI
    from crewai.knowledge.source.base_knowledge_source import BaseKnowledgeSource
    from crewai.knowledge.storage.base_knowledge_storage import BaseKnowledgeStorage
    from crewai.lite_agent_output import LiteAgentOutput
    from crewai.memory.storage.lancedb_storage import LanceDBStorage
    from crewai.memory.types import MemoryMatch, MemoryRecord
    from crewai.rag.types import SearchResult
    from crewai.tools import BaseTool
    from crewai.types.usage_metrics import UsageMetrics
    from crewai.utilities.types import LLMMessage
    from lxml.etree import _Element as Elemento
    from lxml.html import HtmlElement
    from openpyxl.cell import Cell
    from openpyxl.worksheet.worksheet import Worksheet
    from pdfminer.layout import LTCurve
    from pdfplumber.page import Page
    from pypdfium2 import PdfPage
    from rich.console import ConsoleOptions, RenderableType
    from rich.segment import Segment

# ── attrezzi/base/errori.py ──
# Gli errori che chi usa lo script può capire e rimediare.


class Errore(Exception):
    """Un guasto spiegato a chi usa lo script: la causa e il rimedio."""


class ErroreDiUso(Errore):
    """Una richiesta che non si può accettare così com'è scritta."""


class ErroreNeiDocumenti(Errore):
    """Un documento che non si può leggere: una chat aperta riprende appena viene sistemato."""


def spiegato(errore: BaseException) -> Errore:
    """Un errore qualunque, detto con la sua causa e un rimedio."""
    causa = errore
    # CrewAI avvolge gli errori nei suoi.
    while causa.__cause__ and not isinstance(causa, Errore | OSError):
        causa = causa.__cause__
    if isinstance(causa, Errore):
        return causa
    if isinstance(causa, FileNotFoundError):
        rimedio = "controllane il nome, e la cartella da cui lanci lo script"
        return Errore(f"Non trovo un file ({causa}): {rimedio}.")
    if isinstance(causa, OSError | sqlite3.Error):
        rimedio = "Libera spazio o controlla i permessi"
        return Errore(f"Non riesco a scrivere sul disco ({causa}). {rimedio}.")
    rimedio = "Se hai modificato lo script guarda lì; se no, segnalalo"
    return Errore(f"Un guasto imprevisto, {errore!r}. {rimedio}.")


# ── attrezzi/base/privati.py ──
# Ogni uso di un'API privata di una libreria, con il suo perché.
# Li prova tutti tests/base/test_private_apis.py.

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


# ── attrezzi/base/parole.py ──
# Parole, radici e frasi.

PAROLE_VUOTE = set(
    """a ad agli ai al all alla alle allo anche c che chi ci coi col come con cosa cui d
    da dagli dai dal dall dalla dalle dallo degli dei del dell della delle dello di dove
    e ed era essere fra gli ha hai hanno ho i il in io l la le lei li lo loro lui ma me
    mi mia mie miei mio ne negli nei nel nell nella nelle nello noi non o per perche piu
    puo qual quale quali quando quanta quante quanti quanto quel quella quello questa
    questo se si sia siamo siete sono su sua sue sugli sui sul sull sulla sulle sullo
    suo suoi te ti tra tu tua tuo un una uno vi voi""".split()
)


SEGNO_DI_ACCENTO = re.compile(r"[\u0300-\u036f]")
PAROLA = re.compile(r"[^\W_]+")  # «ospite», «45»
FINISCE_CON_UNA_INIZIALE = re.compile(r"\b[A-Z]\.\s*\Z")


def parole(testo: str) -> list[str]:
    """Le parole di un testo, in minuscolo e senza accenti."""
    scomposto = unicodedata.normalize("NFKD", testo.casefold())
    return PAROLA.findall(SEGNO_DI_ACCENTO.sub("", scomposto))


@lru_cache(maxsize=4096)
def radici(testo: str) -> list[str]:
    """Le parole che contano, ridotte alla radice: «ospite» e «ospiti» diventano uguali."""
    # Uno Stemmer nuovo ogni volta costa poco, e non si può dividere tra due thread.
    che_contano = [parola for parola in parole(testo) if parola not in PAROLE_VUOTE]
    return Stemmer("italian", 0).stemWords(che_contano)


def frasi_di(testo: str) -> list[str]:
    """Le frasi di un testo, così come sono scritte: «dott.» e «art.» non ne chiudono una."""
    from sentencex import segment

    frasi: list[str] = []
    precedente = ""
    for pezzo in segment("it", testo):
        if tagliata_a_una_sigla(precedente, pezzo):
            frasi[-1] += pezzo
        else:
            frasi.append(pezzo)
        precedente = pezzo
    return [frase.strip() for frase in frasi if frase.strip()]


def tagliata_a_una_sigla(prima: str, dopo: str) -> bool:
    """sentencex taglia anche dentro «A.S.D.», e dopo «S.p.A.» quando la frase continua."""
    if not FINISCE_CON_UNA_INIZIALE.search(prima):
        return False
    return prima.endswith(".") or dopo[:1].islower()


# Verbi di servizio, avverbi e parole con cui si parla di un documento: stanno bene in qualunque
# frase.
LEGGERE = """posso puoi possono possiamo potete potrei potrai puo possibile devo devi
    deve devono dovete bisogna serve servono voglio vuoi vorrei fare faccio fai fa fate
    fanno facciamo avere avete abbiamo sei sara viene vengono vengo venire va vanno vado
    andare sta sto stare dice dicono dire detto scritto indicato previsto prevede
    stabilisce costa costano costo prezzo prezzi euro paga pago paghi pagano pagare
    spendo spendi ora ore orario orari regolamento regola regole documento documenti
    articolo art secondo risposta no certo esatto vero giusto purtroppo dispiace grazie
    ciao solo soltanto pero quindi cioe infatti inoltre oppure gia ancora sempre molto
    poco bene circa fino nostro nostra nostri nostre vostro vostra tuoi tue qui cosi
    tutto tutta tutti tutte ogni"""


def piene(testo: str) -> set[str]:
    """Le radici delle parole che dicono di che cosa si parla."""
    di_lettere = {radice for radice in radici(testo) if radice.isalpha() and len(radice) > 1}
    return di_lettere - set(radici(LEGGERE))


# ── attrezzi/base/terminale.py ──
# Scrivere sul terminale: il testo degli utenti resta testo.

Voce = TypeVar("Voce")

CODICE_DI_CONTROLLO = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")  # come ESC
SECONDI_DI_SILENZIO = 10
ELEMENTI_IN_SILENZIO = 100

# Acceso se lo script è stato lanciato, e non importato da un altro programma.
DA_COMANDO = threading.Event()
SCHERMO = Console(markup=False, emoji=False, highlight=False)
MESSAGGI = Console(markup=False, emoji=False, highlight=False, stderr=True)


def innocuo(testo: str) -> str:
    """Rende visibili i codici di controllo, che il terminale altrimenti eseguirebbe."""
    return CODICE_DI_CONTROLLO.sub(lambda codice: f"\\x{ord(codice[0]):02x}", testo)


class ConsoleInnocua(Console):
    """Fa lo stesso nei riquadri di CrewAI."""

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterator[Segment]:
        for pezzo in super().render(renderable, options):
            yield pezzo if pezzo.control else pezzo._replace(text=innocuo(pezzo.text))


def mostra(testo: str = "", stile: str = "") -> None:
    """Stampa un risultato."""
    SCHERMO.print(innocuo(testo), style=stile, soft_wrap=not SCHERMO.is_terminal)


def mostra_json(oggetto: object, rientro: int | None = None) -> None:
    """Stampa un oggetto JSON, di norma su una riga."""
    testo = json.dumps(oggetto, indent=rientro, ensure_ascii=SCHERMO.encoding != "utf-8")
    print(testo, file=SCHERMO.file, flush=True)


def avvisa(testo: str, stile: str = "yellow") -> None:
    """Stampa un messaggio, lontano dai risultati."""
    MESSAGGI.print(innocuo(testo), style=stile, soft_wrap=True)


@cache
def avvisa_una_volta(testo: str) -> None:
    avvisa(testo)


def conferma(domanda: str) -> bool:
    """Chiede sì o no. Senza una persona al terminale, la risposta è no."""
    if not sys.stdin.isatty():
        return False
    MESSAGGI.print(innocuo(f"{domanda} [s/N] "), end="")
    return parole(sys.stdin.readline()) in (["s"], ["si"], ["y"])


def attesa(motivo: str) -> AbstractContextManager[object]:
    """Una rotella che gira, solo sul terminale."""
    if not MESSAGGI.is_terminal:
        return nullcontext()
    return MESSAGGI.status(f"{motivo}...", spinner="line")


@contextmanager
def avanzamento(motivo: str, totale: int | None) -> Iterator[Callable[..., None]]:
    """Una barra di avanzamento, solo sul terminale; restituisce la funzione che la muove."""
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(
        console=MESSAGGI, transient=True, disable=totale == 0 or not MESSAGGI.is_terminal
    ) as barra:
        yield partial(barra.update, barra.add_task(escape(motivo), total=totale))


def a_lotti(
    elementi: list[Voce], motivo: str, quanti: int, barra: bool = True
) -> Iterator[list[Voce]]:
    """Consegna gli elementi pochi alla volta, e mostra l'avanzamento anche in un file di log."""
    ultimo_avviso = time.monotonic()
    decimo = max(ELEMENTI_IN_SILENZIO, len(elementi) // 10)
    senza_barra = nullcontext(lambda **_: None)
    with avanzamento(motivo, len(elementi)) if barra else senza_barra as aggiorna:
        for inizio in range(0, len(elementi), quanti):
            yield elementi[inizio : inizio + quanti]
            aggiorna(advance=quanti)
            if barra and MESSAGGI.is_terminal:
                continue
            fatti = min(inizio + quanti, len(elementi))
            un_altro_decimo = barra and fatti // decimo > inizio // decimo
            if un_altro_decimo or time.monotonic() - ultimo_avviso > SECONDI_DI_SILENZIO:
                avvisa(f"{motivo}: {fatti} di {len(elementi)}.", "dim")
                ultimo_avviso = time.monotonic()


# ── attrezzi/base/avvio.py ──
# La vita di uno script: le opzioni, la chat riga per riga, gli errori e l'uscita.

MOSTRA_IL_CURSORE = b"\x1b[?25h"


def crea_parser(descrizione: str | None = None) -> argparse.ArgumentParser:
    """Il lettore delle opzioni, con le frasi di argparse in italiano."""
    frasi = {
        "usage: ": "uso: ",
        "options": "opzioni",
        "positional arguments": "argomenti",
        "show this help message and exit": "mostra questo aiuto",
        "%(prog)s: error: %(message)s\n": "Errore: %(message)s. Vedi «%(prog)s --help».\n",
        "argument %(argument_name)s: %(message)s": "%(argument_name)s: %(message)s",
        "unrecognized arguments: %s": "non capisco «%s» (una frase va tra virgolette)",
        "the following arguments are required: %s": "manca %s",
        "expected one argument": "manca il valore",
        "invalid %(type)s value: %(value)r": "%(value)r non è un numero valido",
        "invalid choice: %(value)r (choose from %(choices)s)": "%(value)r non è tra %(choices)s",
    }
    traduci_argparse(frasi)
    return argparse.ArgumentParser(
        description=descrizione, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def avvia(parser: argparse.ArgumentParser, programma: Callable[[argparse.Namespace], None]) -> None:
    """Legge le opzioni ed esegue il programma.

    Di un errore mostra causa e rimedio, mai il traceback.
    """

    def interrompi(*_: object) -> None:
        # Si può uscire di colpo, perché ogni scrittura è atomica; CrewAI invece aspetterebbe il
        # modello.
        if MESSAGGI.is_terminal:
            os.write(2, MOSTRA_IL_CURSORE)
        os.write(2, b"\nInterrotto. Quanto era salvato resta salvato.\n")
        os._exit(130)

    DA_COMANDO.set()
    signal.signal(signal.SIGINT, interrompi)
    for flusso in (sys.stdout, sys.stderr):
        cast(io.TextIOWrapper, flusso).reconfigure(errors="replace")  # per le console non UTF-8
    opzioni = parser.parse_args()
    logging.disable(logging.CRITICAL)  # gli errori li spieghiamo noi, una volta sola
    warnings.simplefilter("ignore")
    if opzioni.json:  # su stdout deve finire solo il JSON
        SCHERMO.file = sys.stdout
        sys.stdout = sys.stderr
    os.environ["PYTHON_DOTENV_DISABLED"] = "true"  # .env lo leggiamo noi
    codice = 0
    try:
        programma(opzioni)
    except BrokenPipeError:
        os._exit(1)
    except Exception as errore:
        causa = spiegato(errore)
        avvisa(f"Errore: {causa}", "red")
        codice = 2 if isinstance(causa, ErroreDiUso) else 1
    gc.freeze()  # inutile ripulire la memoria un attimo prima di uscire
    e_il_programma = Path(sys.argv[0]).stem.replace("-", "_") == Path(__file__).stem
    if "lancedb" in sys.modules and e_il_programma:
        atexit.register(esci_subito, codice)
    if codice:
        sys.exit(codice)


def esci_subito(codice: int) -> None:
    """I thread di LanceDB possono far cadere Python mentre si spegne, a lavoro già finito."""
    for flusso in (SCHERMO.file, sys.stderr):
        flusso.flush()
    os._exit(codice)


# ── attrezzi/base/testo.py ──
# Il testo come lo scrivono e lo salvano le persone.

MAX_BYTE = 50_000_000  # un file
MAX_TESTO = 10_000_000  # tutti i documenti, in caratteri
MAX_FRASE = 2_000  # una domanda

A_CAPO = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
SPAZIO_SPECIALE = re.compile(r"[\xa0\u2000-\u200a\u202f]")
CARATTERE_INVISIBILE = re.compile(
    r"[\x1a\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff]"
)
PAROLA_O_SPAZIO = re.compile(rb"\s+|\S+")
UN_TOKEN = re.compile(rb" ?[a-z]{1,3}| ?[A-Z]{1,2}|[\s\S]")  # «osp», «ite», «8»

Json = dict[str, Any]  # un oggetto che entra o esce come JSON: i valori sono di ogni tipo


def decodifica(byte: bytes) -> str:
    """Legge il testo come lo salvano davvero le persone: UTF-8,
    UTF-16, Windows-1252, o incollati insieme.
    """
    if byte[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return pulisci(byte.decode("utf-32" if byte[2:4] == b"\0\0" else "utf-16"))
    if byte.count(0) > len(byte) / 3:  # UTF-16 senza BOM: un byte su due è zero
        return pulisci(byte.decode("utf-16-le" if byte[0] else "utf-16-be"))
    return pulisci(in_testo(byte.removeprefix(b"\xef\xbb\xbf")))


def in_testo(byte: bytes) -> str:
    """UTF-8 dove lo è; dove non lo è, Windows-1252, una parola alla volta."""
    try:
        return byte.decode()
    except UnicodeDecodeError:
        pezzi = PAROLA_O_SPAZIO.findall(byte)
        return "".join(map(in_testo, pezzi)) if len(pezzi) > 1 else byte.decode("cp1252")


def pulisci(testo: str) -> str:
    """Dà una sola forma ad accenti, spazi e a capo, e toglie i caratteri invisibili."""
    testo = unicodedata.normalize("NFC", testo)
    testo = A_CAPO.sub("\n", testo)
    testo = SPAZIO_SPECIALE.sub(" ", testo)
    return CARATTERE_INVISIBILE.sub("", testo)


def uniforma(testo: str) -> str:
    """La forma in cui si confrontano nomi e fatti: maiuscole,
    spazi e tipo di apostrofo non contano.
    """
    return " ".join(testo.casefold().replace("’", "'").split())


def impronta(testo: str) -> str:
    """Una sigla che cambia solo se cambia il testo."""
    return hashlib.sha256(testo.encode(errors="replace")).hexdigest()[:20]


def elenco(titolo: str, voci: Sequence[object]) -> str:
    """Un elenco puntato sotto il suo titolo; senza voci, niente."""
    return titolo + "".join(f"\n- {voce}" for voce in voci) + "\n" if voci else ""


def frase_valida(testo: str) -> str:
    """Ripulisce una domanda o un fatto, e rifiuta quelli vuoti o troppo lunghi."""
    testo = pulisci(testo).strip()
    if not 0 < len(testo) <= MAX_FRASE:
        raise ErroreDiUso(f"Il testo ha {len(testo)} caratteri: scrivine da 1 a 2.000.")
    return testo


def conta_token(testo: str) -> int:
    """Stima i token per eccesso: uno ogni due o tre lettere, uno per ogni altro byte."""
    return len(UN_TOKEN.findall(testo.encode()))


def senza_doppioni(voci: list[str]) -> list[str]:
    uniche: dict[str, str] = {}
    for voce in voci:
        uniche.setdefault(voce.casefold(), voce)
    return list(uniche.values())


# ── attrezzi/base/disco.py ──
# Leggere e scrivere file senza lasciarne mai uno a metà.


def controlla_peso(file: Path, byte: int) -> None:
    if byte > MAX_BYTE:
        raise Errore(f"{file} supera il limite di 50 MB: dividilo in più file.")


def leggi_file(file: Path) -> str:
    """Il contenuto di un file di testo, oppure un errore che lo nomina."""
    try:
        controlla_peso(file, file.stat().st_size)
        testo = decodifica(file.read_bytes())
    except OSError as errore:
        raise Errore(
            f"Non riesco ad aprire {file} ({errore.strerror}): controlla nome e permessi."
        ) from errore
    except UnicodeError:
        testo = "\0"
    if "\0" in testo:
        raise Errore(
            f"{file} è rovinato o non è un file di testo: salvalo di nuovo come testo UTF-8."
        )
    return testo


def scrivi_file(file: Path, testo: str) -> None:
    """Scrive accanto e poi scambia i due file: un'interruzione non ne lascia mai uno a metà."""
    file.parent.mkdir(parents=True, exist_ok=True)
    provvisorio = file.with_name(f".{file.name}.tmp")
    with provvisorio.open("w", encoding="utf-8") as aperto:
        aperto.write(testo)
        aperto.flush()
        os.fsync(aperto.fileno())
    provvisorio.replace(file)


def elimina(cartella: Path) -> None:
    """Toglie dal disco una cartella, se c'è."""
    try:
        if cartella.exists():
            shutil.rmtree(cartella)
    except PermissionError as errore:
        # Su Windows un file aperto non si cancella.
        if getattr(errore, "winerror", 0) not in (5, 32, 33):
            raise
        raise Errore(
            f"{cartella} è in uso in un'altra finestra: chiudi la chat che è aperta là, e riprova."
        ) from errore


# ── attrezzi/base/impostazioni.py ──
# Le impostazioni, dall'ambiente o da .env, e le cartelle dello script.

COMANDI_INSTALLATI = ("reception-palestra", "reception-web", "memoria-demo")
MAX_CIFRE = 7


def casa() -> Path:
    """La cartella dello script.

    Per il comando installato, o un modulo importato da solo, quella in cui ti trovi.
    """
    script = Path(__file__).resolve()
    comando = Path(sys.argv[0]).stem in COMANDI_INSTALLATI and "-" not in script.stem
    libreria = script.parent.name.endswith("-packages") or __name__.startswith("attrezzi.")
    return Path.cwd() if comando or libreria else script.parent


@cache
def carica_env() -> None:
    """Porta nell'ambiente le righe di .env che l'ambiente non ha già."""
    for nome, valore in righe_di_env().items():
        os.environ.setdefault(nome, valore)


def righe_di_env() -> dict[str, str]:
    if not (file := casa() / ".env").is_file():
        if (casa() / ".env.txt").is_file():  # lo fa il Blocco note
            raise Errore(f"In {casa()} c'è .env.txt ma non .env: rinominalo in .env.")
        return {}
    testo = leggi_file(file)
    for riga in parse_stream(io.StringIO(testo)):
        # Saltarla potrebbe far cambiare fornitore.
        if riga.error or (riga.key and riga.value is None):
            scritta = riga.original.string  # comincia con le righe vuote che la precedono
            vuote = scritta.removesuffix(scritta.lstrip()).count("\n")
            numero = riga.original.line + vuote
            raise Errore(f"Non capisco la riga {numero} di {file}: scrivila come NOME=valore.")
    valori = dotenv_values(stream=io.StringIO(testo))
    return {nome.upper(): valore for nome, valore in valori.items() if valore}


def impostazione(nome: str, predefinita: str = "") -> str:
    """Il valore di una variabile d'ambiente o di una riga di .env."""
    carica_env()
    return senza_virgolette(os.environ.get(nome, "")) or predefinita


def senza_virgolette(valore: str) -> str:
    """Il prompt dei comandi di Windows le lascia nel valore."""
    valore = valore.strip()
    if len(valore) > 1 and valore[0] == valore[-1] and valore[0] in "\"'":
        return valore[1:-1].strip()
    return valore


def impostazione_intera(nome: str, predefinita: int, minimo: int, che_cosa: str) -> int:
    """Un'impostazione che deve essere un numero intero."""
    scritta = impostazione(nome, str(predefinita))
    if not scritta.isdecimal() or len(scritta) > MAX_CIFRE or int(scritta) < minimo:
        raise Errore(
            f"{nome}={scritta} non va bene: scrivi quanti {che_cosa}, da {minimo} in su, come"
            f" {predefinita}."
        )
    return int(scritta)


def dati() -> Path:
    """La cartella in cui finisce tutto ciò che viene salvato."""
    return casa() / Path(impostazione("CREWAI_STORAGE_DIR", ".crewai")).expanduser()


# ── attrezzi/base/indirizzi.py ──
# Gli indirizzi dei server. Solo qui si decide se uno sta su questo computer, in casa o fuori.

OPENAI = "https://api.openai.com/v1"
QUESTO_COMPUTER = "127.0.0.1"
IPV6_NUDO = re.compile(r"^(\w+://)?([0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*)$")  # «::1»
CODA_DELL_API = re.compile(r"/(v1|api/embed\w*)$")  # in «localhost:11434/v1»
DOMINI_DI_CASA = (".local", ".lan", ".internal", ".home.arpa", ".localhost")

# I programmi che fanno girare un modello da te: la variabile di CrewAI o di LiteLLM, e l'indirizzo
# di serie.
SERVER_PROPRI = {
    "hosted_vllm": ("VLLM_BASE_URL", "http://localhost:8000/v1"),
    "lm_studio": ("LM_STUDIO_API_BASE", "http://localhost:1234/v1"),
    "llamafile": ("LLAMAFILE_API_BASE", "http://localhost:8080/v1"),
}


def host_di(url: str) -> str:
    return urlsplit(url).hostname or ""


def su_questo_computer(url: str) -> bool:
    try:
        numero = ipaddress.ip_address(host_di(url))
    except ValueError:
        return host_di(url) == "localhost"
    return numero.is_loopback or numero.is_unspecified


def nella_tua_rete(url: str) -> bool:
    """Questo computer, un indirizzo privato, o un nome che su internet non esiste, come «nas»."""
    host = host_di(url)
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(host) and ("." not in host or host.endswith(DOMINI_DI_CASA))


def indirizzo(variabile: str, porta: int, scritto: str = "") -> str:
    """Completa l'indirizzo di un server («0.0.0.0», «:11434»...) e lo tiene fuori da ogni proxy."""
    scritto = scritto or impostazione(variabile)
    completo = IPV6_NUDO.sub(r"\1[\2]", scritto)
    if completo.startswith("https://"):
        porta_di_serie = 443
    elif completo.startswith("http://") and variabile == "OLLAMA_HOST":
        porta_di_serie = 80  # Ollama lo legge come un browser
    else:
        porta_di_serie = porta
    try:
        url = urlsplit(completo if "://" in completo else f"http://{completo}")
        porta_scelta = url.port or porta_di_serie
    except ValueError as errore:
        rimedio = f"scrivi per esempio localhost:{porta}"
        raise Errore(f"{variabile}={scritto} non è un indirizzo: {rimedio}.") from errore
    host = QUESTO_COMPUTER if url.hostname in (None, "0.0.0.0", "::") else str(url.hostname)
    senza_proxy(host)
    if ":" in host:
        host = f"[{host}]"
    percorso = CODA_DELL_API.sub("", url.path.rstrip("/"))
    return f"{url.scheme}://{host}:{porta_scelta}{percorso}"


def indirizzo_di_openai() -> str:
    """OpenAI, o il server compatibile indicato da una delle
    due variabili che anche CrewAI guarda.
    """
    return impostazione("OPENAI_BASE_URL", impostazione("OPENAI_API_BASE", OPENAI))


def indirizzo_del_fornitore(fornitore: str) -> str:
    """Quello che verrà chiamato.

    Niente, per un servizio che ha il suo e non ne hai scritto un altro.
    """
    if fornitore == "ollama":
        return indirizzo("OLLAMA_HOST", 11434)
    if fornitore == "openai":
        return indirizzo_di_openai()
    variabile, di_serie = SERVER_PROPRI.get(fornitore, (f"{fornitore}_BASE_URL".upper(), ""))
    return impostazione(variabile) or impostazione(f"{fornitore}_API_BASE".upper(), di_serie)


def indirizzo_dell_embedder(modello: str) -> str:
    """Accanto al modello, se è su un server tuo; se no, o se in EMBEDDER lo chiedi, da OpenAI."""
    fornitore = modello.partition("/")[0].lower()
    url = indirizzo_del_fornitore(fornitore)
    e_tuo = fornitore in SERVER_PROPRI or nella_tua_rete(url)
    if e_tuo and not impostazione("EMBEDDER").startswith("openai/"):
        return url
    return indirizzo_di_openai()


def senza_proxy(host: str) -> None:
    esclusi = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if esclusi != "*" and host not in esclusi.split(","):
        os.environ["no_proxy"] = f"{esclusi},{host}".lstrip(",")


# ── attrezzi/base/giorni.py ──
# I giorni: «domani», «dal lunedì al venerdì», «25/12».

GIORNI = ("lunedì", "martedì", "mercoledì", "giovedì", "venerdì", "sabato", "domenica")
GIORNI_INGLESI = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MESI = """gennaio febbraio marzo aprile maggio giugno
    luglio agosto settembre ottobre novembre dicembre""".split()
TRA_QUANTI_GIORNI = {
    **dict.fromkeys("oggi stasera stamattina stamani stanotte today tonight".split(), 0),
    **dict.fromkeys("domani domattina tomorrow".split(), 1),
    "dopodomani": 2,
}
GIORNO_VICINO = re.compile(rf"\b(?:{'|'.join(TRA_QUANTI_GIORNI)})\b")  # «domani»
# «(?a:» tiene fuori lettere come «ı», che per «(?i)» valgono «i» ma negli elenchi non ci sono.
SIGLA_DI_UN_GIORNO = "(?a:lun|mar|mer|gio|ven|sab|dom)"
GIORNO = rf"\b({SIGLA_DI_UN_GIORNO})(?:(?:ed|ted|coled|ved|erd)[iìí]['’]?|ato|enica|\.|\b)"
# «sab.», «lun-ven», «lunedì al venerdì»
GIORNO_O_INTERVALLO = re.compile(rf"(?i){GIORNO}(?:(?: ?[-–] ?|\s+a(?:l|lla)?\s+){GIORNO})?(?!\w)")
GIORNO_INTERO = re.compile("|".join(GIORNI))
GIORNO_INGLESE = re.compile(rf"(?i)\b((?a:{'|'.join(GIORNI_INGLESI)}))s?\b")  # «Sundays»
TRA_DUE_GIORNI_INGLESI = re.compile(r"(?i)(?<=day )(?:to|through)(?= \w+day)")  # «Monday to Friday»
FINE_SETTIMANA = re.compile(r"(?i)\b(week.?end|fine.?settimana)\b")
FERIALI = re.compile(r"(?i)\b(ferial[ei])\b")


def data_a_parole(giorno: date) -> str:
    return f"{GIORNI[giorno.weekday()]} {giorno.day} {MESI[giorno.month - 1]} {giorno.year}"


def date_nominate(testo: str) -> dict[str, date]:
    """Le parole come «stasera» o «domani», ognuna con la sua data."""
    nominate = GIORNO_VICINO.findall(testo.lower())
    return {parola: date.today() + timedelta(TRA_QUANTI_GIORNI[parola]) for parola in nominate}


def con_i_giorni(testo: str) -> str:
    """Il testo, con il giorno della settimana al posto di «oggi» e simili."""
    for parola, giorno in date_nominate(testo).items():
        testo = re.sub(rf"(?i)\b{parola}\b", GIORNI[giorno.weekday()], testo)
    return testo


def per_esteso(testo: str) -> str:
    """Scrive tutti i giorni che un intervallo, o una sigla, lascia sottintesi."""
    sigle = [giorno[:3] for giorno in GIORNI]

    def in_italiano(trovato: re.Match[str]) -> str:
        return GIORNI[GIORNI_INGLESI.index(trovato[1].lower())]

    def intervallo(trovato: re.Match[str]) -> str:
        primo = sigle.index(trovato[1].lower())
        ultimo = sigle.index((trovato[2] or trovato[1]).lower())
        quanti = (ultimo - primo) % 7 + 1
        return " ".join(GIORNI[(primo + n) % 7] for n in range(quanti))

    if "day" in testo:
        testo = TRA_DUE_GIORNI_INGLESI.sub("a", testo)
        testo = GIORNO_INGLESE.sub(in_italiano, testo)
    testo = FINE_SETTIMANA.sub(r"\1 sabato domenica", testo)
    testo = FERIALI.sub(r"\1 lunedì-venerdì", testo)
    return GIORNO_O_INTERVALLO.sub(intervallo, testo)


def giorni_in(testo: str) -> set[str]:
    return set(GIORNO_INTERO.findall(per_esteso(testo)))


# ── attrezzi/base/numeri.py ──
# Numeri e articoli, in cifre o in lettere.

PICCOLI = (
    "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici"
    " quindici"
)
DECINE = "venti trenta quaranta cinquanta sessanta settanta ottanta novanta cento"
ORDINALI = "primo secondo terzo quarto quinto sesto settimo ottavo nono decimo".split()
ROMANI = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
PEZZI = {
    parola: n
    for n, parola in enumerate(f"{PICCOLI} sedici diciassette diciotto diciannove".split())
}
PEZZI |= {"un": 1, "una": 1, "tré": 3, "trè": 3, "mille": 1000, "mila": 1000}
for decine, scritta in enumerate(DECINE.split(), start=2):
    PEZZI[scritta] = PEZZI[scritta[:-1]] = 10 * decine  # «venti», e il «vent» di «ventuno»
PEZZO = f"(?:{'|'.join(sorted(PEZZI, key=len, reverse=True))})"

CODA = "bis|ter|quater|quinquies|sexies|septies|octies|novies|decies"
ARTICOLO = re.compile(
    rf"""(?<![a-z]) art (?:icol[oi]|icles?|t)? (?![a-z]) \.? [ ]*  # art., articolo, artt.
    (?: (?:numero|nr?) [.°º ]+ )? (?! un[a ] | secondo[ ](?:cui|il|l[a']) )
    # 12, XII, dodici, primo
    ( \d+(?!\d) | (?: (?-i:[IVXLC]+) | {PEZZO}+ | {"|".join(ORDINALI)} ) (?![\w'’]) )
    [°º]? (?: [ .-]? ({CODA}) \b )?""",
    re.IGNORECASE | re.VERBOSE,
)
MISURA = r" ?(?:€|%|(?:eur[oi]?|ore|minut[oi]|giorn[oi]|settiman[ae]|mes[ei]|ann[oi]|volt[ae])\b)"
# «art. 3, 4 e 7» nomina tre articoli; «art. 3, 8 euro» uno; «ho comprato un articolo 2 giorni fa»
# nessuno.
VOCE = rf"\d+(?:-(?:{CODA}))?\b(?![,:]\d|{MISURA})"
RINVIO = re.compile(rf"\bart\. ({VOCE})(?:\.\d+)?((?:(?:, |-| ed? | o ){VOCE}(?!\.\d))*)")
# «mezzogiorno», «le 7 e mezza», «7 di sera», «25/12», «tre quarti d'ora»
MODI_DI_DIRE: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\bper ?100\b": "%",
    r"\bmezzogiorno\b": "12:00",
    r"\bmezzanotte\b": "24:00",
    r"(\d) euro e mezzo\b": r"\1,50 euro",
    # Se la frase continua, come in «6 euro e 50 il mensile», i prezzi possono essere due.
    r"(?<![\d,.])(\d+) euro e (\d\d)(?: centesimi\b|(?=[.,;:!?]?$|[.;!?] ))": r"\1,\2 euro",
    r"(\d) e mezz[ao]\b": r"\1:30",
    r"(\d) e 1 quarto\b": r"\1:15",
    r"\b([1-9]|1[01])(:\d\d)? (di sera|della sera|del pomeriggio|di pomeriggio|pm)\b": lambda ora: (
        f"{int(ora[1]) + 12}{ora[2] or ':00'}"
    ),
    r"\b(\d\d?/(?:0?[1-9]|1[0-2])/)(\d\d)\b": r"\g<1>20\2",  # l'anno di «25/12/26»
    r"\b(\d\d?)/(0?[1-9]|1[0-2])\b(?: ?/ ?)?": lambda data: f"{data[1]} {MESI[int(data[2]) - 1]} ",
    r"(\d) ?gg\b": r"\1 giorni",
    r"(\d) ?min\b": r"\1 minuti",
    r"\bmezz['’ a]*ora\b": "30 minuti",
    r"(\d+) quart[oi] d['’]ora\b": lambda quarti: f"{15 * int(quarti[1][:9])} minuti",
    r"(\d+)[ '’]or[ae] e mezz[ao]\b": lambda ore: f"{60 * int(ore[1][:9]) + 30} minuti",
    r"(\d)\.(?=\d{3}\b)": r"\1",  # «1.200»
}
# Parole che sembrano numeri: «un ospite», «se sei socio», «grazie mille». E le sigle delle schede.
NON_NUMERI = re.compile(
    r"(?i)\bun[oa]?\b(?! euro| quarto|['’]ora e mezz)|(^|[.,:]"
    rf" |\b(se|non|tu|che|e|ma|ti|ne|quando) )sei\b(?!{MISURA})"
    r"|grazie mille|(?-i:\bS\d+\b)"
)
# «Prezzo (€): ». Dopo una cifra, come in «46 euro: », è invece l'unità di quella cifra.
COLONNA_DI_PREZZI = (
    r"((?<!\d)(?<!\d )(€|\beuro?\b)|\b(prezz[oi]|costo|tariffa|importo)\b)[^:;.\d]*: $"
)


PEZZO_DI_UN_NUMERO = re.compile(f"{PEZZO}(?={PEZZO}*$)")  # «cento» e «venti», in «centoventi»
NUMERO_IN_LETTERE = re.compile(rf"\b{PEZZO}+(?=euro|\b)")  # «centoventi»
ORDINALE_E_ARTICOLO = re.compile(  # «terzo articolo»
    rf"(?i)\b({'|'.join(ORDINALI)}|\d+[°º]) articolo\b(?! \d)"
)
NUMERO_IN_CIFRE = re.compile(r"(?P<interi>\d+)(?:(?P<segno>[.,:])(?P<decimali>\d+))?")  # «8,50»
VALUTA_PRIMA = re.compile(r"(?<!\d)(?<!\d )(€|\beuro?) ?$")  # «€ 8»
VALUTA_DOPO = re.compile(r" ?(€|eur)")  # «8 euro»
PRIMA_DI_UN_ORARIO = re.compile(r"\b(d?alle|ore) $")  # «alle 7»
COSA_CONTATA = re.compile(r" ?%| ([a-zà-ù]+)")  # «3 ingressi», «10%»
SENZA_GRASSETTO = str.maketrans("", "", "*_`")
ATTORNO = 30  # i caratteri che si guardano, prima e dopo un numero


def valore(parola: str) -> int:
    """Quanto vale «12», «XII», «primo» o «centoventi»."""
    if parola.isdecimal():
        return int(parola[:18])
    if set(parola) <= ROMANI.keys():
        cifre = [ROMANI[lettera] for lettera in parola]
        return sum(-n if n < dopo else n for n, dopo in pairwise([*cifre, 0]))
    if parola.lower() in ORDINALI:
        return ORDINALI.index(parola.lower()) + 1
    migliaia = resto = 0
    for pezzo in PEZZO_DI_UN_NUMERO.findall(parola.lower()):
        n = PEZZI[pezzo]
        if n == 1000:
            migliaia = (resto or 1) * n
            resto = 0
        elif n == 100:
            resto = (resto or 1) * n
        else:
            resto += n
    return migliaia + resto


def numero_articolo(trovato: re.Match[str]) -> str:
    return f"{valore(trovato[1])}-{trovato[2].lower()}" if trovato[2] else str(valore(trovato[1]))


def in_cifre(testo: str) -> str:
    """Riscrive un testo in una forma sola: «l'Articolo tre dice otto» diventa «l'art. 3 dice 8»."""
    testo = " ".join(testo.translate(SENZA_GRASSETTO).split())
    testo = ORDINALE_E_ARTICOLO.sub(r"articolo \1", testo)
    testo = ARTICOLO.sub(lambda trovato: f"art. {numero_articolo(trovato)}", testo).lower()
    testo = NUMERO_IN_LETTERE.sub(lambda trovato: str(valore(trovato[0])), testo)
    for modo, cifre in MODI_DI_DIRE.items():
        testo = re.sub(modo, cifre, testo)
    return testo


def articoli_nominati(testo: str) -> set[str]:
    """I numeri degli articoli di cui un testo parla, come «3» e «7-bis»."""
    nominati = set()
    for primo, altri in RINVIO.findall(in_cifre(testo)):
        nominati.update(re.findall(VOCE, primo + altri))
    return nominati


def numeri(testo: str) -> Iterator[tuple[str, str]]:
    """Gli altri numeri di un testo (8 = 8,00 = otto; 7:00 = 7),
    ognuno con ciò che misura, se si capisce.
    """
    for numero, trovato in numeri_al_loro_posto(testo):
        yield numero, che_cosa_misura(trovato)


def cose_contate(testo: str) -> list[tuple[str, str]]:
    """Ogni numero, con la radice di ciò che conta: «2 notti» dà ("2", "nott").

    Per un prezzo, un orario o un numero che sta da solo, la radice è vuota.
    """
    contate = []
    for numero, trovato in numeri_al_loro_posto(testo):
        cosa = COSA_CONTATA.match(trovato.string, trovato.end())
        parola = cosa[0] if cosa and che_cosa_misura(trovato) == "numero" else ""
        contate.append((numero, "".join(radici(parola))))
    return contate


def numeri_al_loro_posto(testo: str) -> Iterator[tuple[str, re.Match[str]]]:
    testo = RINVIO.sub(" ", in_cifre(testo))
    for trovato in NUMERO_IN_CIFRE.finditer(testo):
        numero = str(valore(trovato["interi"]))
        if decimali := (trovato["decimali"] or "").rstrip("0"):
            numero += f",{decimali:0<2}"
        yield numero, trovato


def che_cosa_misura(trovato: re.Match[str]) -> str:
    prima = trovato.string[max(0, trovato.start() - ATTORNO) : trovato.start()]
    dopo = trovato.string[trovato.end() : trovato.end() + ATTORNO]
    if VALUTA_DOPO.match(dopo) or VALUTA_PRIMA.search(prima) or re.search(COLONNA_DI_PREZZI, prima):
        return "prezzo"
    if trovato["segno"] == ":" or (PRIMA_DI_UN_ORARIO.search(prima) and not re.match(MISURA, dopo)):
        return "orario"
    cosa = COSA_CONTATA.match(dopo)
    return "numero" if cosa and cosa[1] not in PAROLE_VUOTE else ""


MINUTI = {"minut": 1, "or": 60, "giorn": 1440, "settiman": 10_080, "mes": 43_200, "ann": 518_400}
DURATA = re.compile(rf"(?<![\d,.:])(\d{{1,9}})[ '’]({'|'.join(MINUTI)})[aeio]\b")


def in_minuti(durata: re.Match[str]) -> int:
    """Così «3 settimane» e «21 giorni» sono uguali.

    Un mese vale trenta giorni, e un anno dodici mesi.
    """
    return int(durata[1]) * MINUTI[durata[2]]


# ── attrezzi/base/lucchetti.py ──
# Fare a turno, tra processi e tra thread.

TRA_DUE_TENTATIVI = 0.02  # in secondi
TENTATIVI_SU_WINDOWS = 20
TENTATIVI_IN_SILENZIO = 250


class Lucchetto:
    """Fa entrare uno alla volta; chi è dentro può rientrare.

    Se il processo muore, il sistema lo riapre da sé.

    Il suo file esiste solo mentre è chiuso, così di una persona cancellata non resta nemmeno
    quello.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self.turno = threading.RLock()
        self.ingressi = 0
        self.aperto: io.TextIOWrapper | None = None

    def acquire(self) -> None:
        self.turno.acquire()
        try:
            if not self.ingressi:
                self.aperto = self.prendi()
        except BaseException:
            self.turno.release()
            raise
        self.ingressi += 1

    def prendi(self) -> io.TextIOWrapper | None:
        import portalocker

        for tentativo in itertools.count():
            try:
                self.file.parent.mkdir(parents=True, exist_ok=True)
                aperto = self.file.open("a")
            except OSError as errore:
                if errore.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
                    # Là vuol dire anche che un altro lo sta togliendo.
                    if os.name == "nt" and tentativo < TENTATIVI_SU_WINDOWS:
                        time.sleep(TRA_DUE_TENTATIVI)
                        continue
                    return None  # in sola lettura non serve, e una scrittura fallirà da sé
                raise
            with suppress(portalocker.LockException, FileNotFoundError):
                portalocker.lock(aperto, portalocker.LOCK_EX | portalocker.LOCK_NB)
                # Chi è uscito può averlo tolto.
                if os.path.samestat(os.fstat(aperto.fileno()), self.file.stat()):
                    break
            aperto.close()
            if tentativo == TENTATIVI_IN_SILENZIO:
                avvisa("Aspetto un altro processo, che sta usando gli stessi dati.", "dim")
            time.sleep(TRA_DUE_TENTATIVI)
        return aperto

    def release(self) -> None:
        self.ingressi -= 1
        if self.aperto and not self.ingressi:
            if os.name == "nt":  # non toglie un file aperto
                self.aperto.close()
            with suppress(OSError):
                self.file.unlink()
            self.aperto.close()
        self.turno.release()

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


LUCCHETTI: dict[Path, Lucchetto] = {}


def lucchetto(nome: str) -> Lucchetto:
    """Il lucchetto che ha questo nome: lo stesso, per tutto il processo."""
    file = dati() / "lucchetti" / impronta(nome)
    return LUCCHETTI.setdefault(file, Lucchetto(file))


# ── attrezzi/base/testa.py ──
# Ciò che gli attrezzi chiedono alla testa dello script.
# È scritto solo là, dove lo si legge e lo si cambia.


class Testa(Protocol):
    MODELLO_PREDEFINITO: str
    MODELLO: str
    scegli_embedder: Callable[[str], dict[str, Any]]
    DOMANDA: str  # questa e la prossima sono di reception_palestra.py
    NON_TROVATO: str
    cambia_preferenze: Callable[..., None]  # questa e la prossima, di memoria_demo.py
    annota_turno: Callable[..., None]


def testa() -> Testa:
    """In uno script, testa e piede hanno gli stessi nomi globali.

    Importato da solo, un modulo non ha una testa.
    """
    return cast(Testa, SimpleNamespace(**globals()))


# ── attrezzi/base/convenevoli.py ──
# Saluti, ringraziamenti e richieste di aiuto: messaggi che non
# hanno niente da cercare né da ricordare.

CONVENEVOLI = {
    "aiuto": "aiuto aiutami aiutarmi help",
    "grazie": (
        "grazie ringrazio thanks thank gentile gentilissimo gentilissima gentilissimi ok okay"
        " perfetto capito"
    ),
    "congedo": (
        "arrivederci arrivederla buonanotte presto vediamo serata giornata feste bye goodbye see"
    ),
    "saluto": (
        "ciao salve buongiorno buonasera buondi buon buona ehi hey hi hello scusa scusi scusate"
    ),
}
RIEMPITIVI = """tutti tutto mille tante tanto molto ancora buone pomeriggio giorno sera
    lavoro va stai state favore dopo domani bene prossima chiaro d accordo infinite
    serve bisogno puoi there you a lot very much good morning tomorrow"""


CHIEDONO_QUALCOSA = {"quando", "quanto", "dove", "quale", "quali", "non", "siete"}
MOMENTI = set("domani dopo sera serata giorno giornata pomeriggio presto feste".split())


def convenevole(messaggio: str) -> str:
    """Che tipo di convenevole è il messaggio; niente, se ha anche una sola parola in più."""
    dette = set(parole(messaggio))
    tipi = [tipo for tipo, voci in CONVENEVOLI.items() if dette & set(voci.split())]
    di_cortesia = " ".join([*CONVENEVOLI.values(), RIEMPITIVI]).split()
    if not tipi or dette.difference(di_cortesia, PAROLE_VUOTE):
        return ""
    if "?" in messaggio and dette & MOMENTI:  # «ok, e in serata?»
        return ""
    if dette & CHIEDONO_QUALCOSA and tipi[0] != "aiuto" and "grazie" not in dette:
        return ""
    return tipi[0]


# ── attrezzi/base/dizionario.py ──
# Che cosa dice il dizionario di una parola.


@lru_cache(maxsize=50_000)
def lemma(parola: str) -> str:
    """La forma del dizionario: da «aprite» ad «aprire»."""
    import simplemma

    return simplemma.lemmatize(parola, "it", low_memory=True)


def esiste(parola: str) -> bool:
    import simplemma

    return simplemma.is_known(parola.lower(), ("it", "en"), low_memory=True)


def e_un_verbo(parola: str) -> bool:
    return esiste(parola) and lemma(parola).endswith(("are", "ere", "ire", "rre"))


# ── attrezzi/base/chat.py ──
# Una chat, riga per riga.

SEGNI_DI_UTF_16 = (b"\xff\xfe", b"\xfe\xff")


def righe_in_arrivo() -> Iterator[str]:
    """Le righe scritte al terminale, o quelle che arrivano da un file o da un altro programma."""
    if sys.stdin.isatty():
        # Dà le frecce e la cronologia, che resta in memoria. Su Windows le ha già la console.
        with suppress(ImportError):
            importlib.import_module("readline")
        # readline vuole scrivere da sé il suo invito, e lo scrive su stdout.
        su_stdout = sys.stdout.isatty() and sys.stdout is sys.__stdout__
        while True:
            yield input("> ") if su_stdout else MESSAGGI.input("> ")
    elif cast(io.BufferedReader, sys.stdin.buffer).peek(2)[:2] in SEGNI_DI_UTF_16:
        yield from io.TextIOWrapper(sys.stdin.buffer, "utf-16")
    else:
        yield from map(decodifica, sys.stdin.buffer)


def svuota_cronologia() -> None:
    """Dopo, la freccia in su non riporta più niente."""
    if "readline" in sys.modules:
        sys.modules["readline"].clear_history()


def conversa(rispondi: Callable[[str], None], in_json: bool = False) -> None:
    """Passa a `rispondi` una riga alla volta, fino a «esci» o alla fine dell'input.

    Una riga che fallisce riceve il suo errore, e si passa alla prossima.
    """
    if sys.stdin.isatty():
        avvisa("Scrivi «esci» per finire.", "dim")
    tipi_di_errore: list[type[Errore]] = []
    with suppress(EOFError):
        for riga in righe_in_arrivo():
            if riga.strip().lower() in ("esci", "/esci"):
                break
            try:
                if riga.strip():
                    rispondi(frase_valida(riga))
            except BrokenPipeError:  # non legge più nessuno
                raise
            except Exception as errore:
                causa = spiegato(errore)
                avvisa(str(causa), "red")
                if in_json:
                    mostra_json(riga_fallita(riga, causa))
                tipi_di_errore.append(type(causa))
    if tipi_di_errore:
        raise tipi_di_errore[-1](f"Righe rimaste senza risposta: {len(tipi_di_errore)}.")


def risposta_fissa(riga: str, risposta: str) -> Json:
    """Non viene né dai documenti né dal modello, ma ha le voci di ogni altra risposta."""
    voci = {"domanda": pulisci(riga).strip(), "risposta": risposta, "esito": "risposta"}
    return voci | {"fonti": [], "schede": [], "ricordi": []}


def riga_fallita(riga: str, causa: Errore) -> Json:
    return risposta_fissa(riga, str(causa)) | {"esito": "non_trovato", "errore": str(causa)}


# ── attrezzi/base/punteggi.py ──
# La ricerca per parole, e come si unisce a quella per significato.

PESO_DELLE_PAROLE = 0.7
PESO_DEL_SIGNIFICATO = 0.3
ESPONENTE_DELLE_PAROLE = 1.5  # toglie peso a una parola sola in comune, che spesso è un caso
SATURAZIONE = 1.2  # il «k1» di BM25: ripetere una parola conta sempre meno
IN_CLASSIFICA = 100


class IndiceParole:
    """La ricerca per parole (BM25): una parola rara pesa più di una comune."""

    def __init__(self, testi: Iterable[str], peso_della_lunghezza: float = 0.75) -> None:
        self.testi = list(testi)
        conteggi = [Counter(radici(testo)) for testo in self.testi]
        self.quanti = len(conteggi)
        media = sum(conteggio.total() for conteggio in conteggi) / max(1, self.quanti) or 1
        self.dove: dict[str, dict[int, float]] = defaultdict(dict)
        for i, conteggio in enumerate(conteggi):
            # Un testo lungo ha più parole solo perché è lungo.
            freno = SATURAZIONE * (1 + peso_della_lunghezza * (conteggio.total() / media - 1))
            for radice, volte in conteggio.items():
                self.dove[radice][i] = (SATURAZIONE + 1) * volte / (volte + freno)

    def cerca(self, domanda: str) -> dict[int, float]:
        """Quanta parte della domanda c'è in ogni testo: circa 1 se c'è tutta."""
        trovate = [self.dove.get(radice, {}) for radice in sorted(set(radici(domanda)))]
        totale = sum(map(self.rarita, trovate))
        punteggi: dict[int, float] = defaultdict(float)
        for testi in trovate:
            quota = self.rarita(testi) / totale
            for i, frequenza in testi.items():
                punteggi[i] += quota * frequenza
        return punteggi

    def rarita(self, testi: Sized) -> float:
        """Quanto pesa una parola che compare in questi testi."""
        return math.log((self.quanti + 1) / (len(testi) + 0.5))


def fondi(per_significato: dict[int, float], per_parole: dict[int, float]) -> dict[int, float]:
    """I testi migliori, con un punteggio da 0 a 1 che unisce le due ricerche."""
    punteggi: dict[int, float] = defaultdict(float)
    for i, punteggio in per_parole.items():
        punteggi[i] = PESO_DELLE_PAROLE * punteggio**ESPONENTE_DELLE_PAROLE
    # Ogni embedder ha la sua scala: la si stende dal testo più lontano (0) al più vicino (1).
    lontano = min(per_significato.values(), default=0)
    vicino = max(per_significato.values(), default=0)
    for i, somiglianza in per_significato.items():
        distanza = (vicino - somiglianza) / (vicino - lontano or 1)
        punteggi[i] += PESO_DEL_SIGNIFICATO * (1 - distanza)
    massimo = max([1, *punteggi.values()])
    migliori = sorted(punteggi, key=lambda i: -punteggi[i])[:IN_CLASSIFICA]
    return {i: punteggi[i] / massimo for i in migliori}


def unitario(vettore: Sequence[float]) -> numpy.ndarray:
    import numpy

    return numpy.asarray(vettore) / (numpy.linalg.norm(vettore) or 1)


# ── attrezzi/modelli/avvio_crewai.py ──
# Importare CrewAI in silenzio, con i suoi dati al loro posto.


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


# ── attrezzi/modelli/diagnosi.py ──
# Da un'eccezione a ciò che ha detto il server, e a un rimedio che possa funzionare.

PACCHETTO_DI_CREWAI = re.compile(r"crewai\[[\w-]+\]")  # «crewai[anthropic]»
NOME_DI_UNA_CHIAVE = re.compile(r"[A-Z_]+_API_KEY")  # «DEEPSEEK_API_KEY»
LUNGHEZZA_DEL_MESSAGGIO = 300
RIAVVIA_OLLAMA = "Riavvia Ollama (ollama serve) e riprova."

# Per gli errori che hanno lo stesso codice: un pezzo del messaggio del server, e il suo rimedio.
RIMEDI = {
    ("context length", "context size", "context window"): (
        "Scrivi in FINESTRA quanti token regge davvero il modello."
    ),
    ("system memory", "out of memory", "to allocate"): (
        "Chiudi altri programmi, o scegli un modello più piccolo."
    ),
    ("support tools", "support embeddings"): (
        "Scegli in MODEL o in EMBEDDER un modello che lo sappia fare."
    ),
    (" nan",): "Scrivi quel testo con altre parole, o scegli un altro EMBEDDER.",
    ("do embedding request", "runner process", "runner has"): (
        f"Il modello si è fermato. {RIAVVIA_OLLAMA} Se succede ancora, scegline un altro."
    ),
    ("proxy",): "Correggi o togli HTTP_PROXY, HTTPS_PROXY e ALL_PROXY.",
}


def codice_http(errore: BaseException) -> int:
    for anello in (errore, errore.__cause__):
        risposta = getattr(anello, "response", anello)
        if codice := getattr(risposta, "status_code", 0):
            return codice
    return 0


def parole_del_server(errore: BaseException) -> str:
    """Il messaggio che sta nella sua risposta; se non ha risposto, quello dell'eccezione."""
    messaggio: Any = str(errore) or type(errore).__name__
    for anello in (errore.__cause__, errore):
        with suppress(AttributeError, KeyError, TypeError, ValueError, RuntimeError):
            risposta = vars(anello)["response"]
            messaggio = risposta.text or messaggio
            messaggio = risposta.json()["error"]
            messaggio = messaggio["message"]
    return " ".join(str(messaggio).split())[:LUNGHEZZA_DEL_MESSAGGIO]


def diagnosi_di(
    errore: BaseException, testo: str, nome: str, server: str, fornitore: str, url: str = ""
) -> str:
    """La nostra ipotesi, e sempre le parole del server.

    Se l'ipotesi è sbagliata, restano quelle.
    """
    detto = parole_del_server(errore)
    codice = codice_http(errore)
    testo = f"{testo} {detto}"
    if codice:
        ipotesi = per_il_codice(codice, testo, nome, server, fornitore, url)
    else:
        ipotesi = senza_risposta(testo, server, fornitore)
    if not ipotesi:
        ipotesi = f"{server} ha dato un errore con {nome}. {rimedio_per(codice, detto, fornitore)}"
    return f"{ipotesi} (Dice: «{detto}»)"


def per_il_codice(codice: int, testo: str, nome: str, server: str, fornitore: str, url: str) -> str:
    ollama = fornitore == "ollama"
    if codice in (401, 403) and ollama:
        return f"{server} rifiuta la richiesta: controlla che OLLAMA_HOST porti al tuo Ollama."
    if codice == 401:
        return chiave_sbagliata(testo, server, fornitore)
    if codice == 403:
        return (
            f"{server} non ti permette di usare {nome}: abilitalo per il tuo progetto, o cambialo."
        )
    if "insufficient_quota" in testo or codice == 402:
        return f"{server}: il credito è finito. Ricaricalo, o scegli in MODEL un modello di Ollama."
    if codice == 429:
        return f"{server} ha ricevuto troppe richieste: aspetta un minuto e riprova."
    if codice == 404 and ollama:
        return f"{server} non ha il modello {nome}. Scaricalo con: ollama pull {nome}"
    if codice == 404 and url and "/v1" not in url:
        variabile = "OPENAI_BASE_URL" if fornitore == "openai" else "il suo indirizzo"
        return f"{server} non trova la pagina. Di solito {variabile} finisce con /v1: aggiungilo."
    if codice == 404:
        return f"{server} non ha il modello {nome}. Controlla MODEL ed EMBEDDER in .env."
    return ""


def senza_risposta(testo: str, server: str, fornitore: str) -> str:
    minuscolo = testo.lower()
    if pacchetto := PACCHETTO_DI_CREWAI.search(testo):
        comando = f"uv run --with '{pacchetto[0]}' ..."
        return f"Per {fornitore} manca un pacchetto. Lancia lo script con: {comando}"
    if "_API_KEY" in testo:
        return chiave_sbagliata(testo, server, fornitore)
    if "timeout" in minuscolo or "timed out" in minuscolo:
        return (
            f"{server} non risponde in tempo: riprova o, se è lento, alza ATTESA_MASSIMA in .env."
        )
    if any(indizio in minuscolo for indizio in ("connect", "readerror", "protocolerror")):
        chi = server.replace("Il server", "il server")
        if fornitore == "ollama":
            return f"Non riesco a raggiungere {chi}. Avvialo con: ollama serve"
        return f"Non riesco a raggiungere {chi}. Controlla la rete e il suo indirizzo, in .env."
    return ""


def chiave_sbagliata(testo: str, server: str, fornitore: str) -> str:
    nominata = NOME_DI_UNA_CHIAVE.search(testo)
    chiave = nominata[0] if nominata else nome_della_chiave(fornitore)
    return f"{server}: la chiave manca o è sbagliata. Correggi {chiave} in .env."


def nome_della_chiave(fornitore: str) -> str:
    return f"{fornitore.removeprefix('hosted_')}_API_KEY".upper()


def rimedio_per(codice: int, detto: str, fornitore: str) -> str:
    semplice = detto.lower().replace("-", " ").replace("_", " ")
    for indizi, rimedio in RIMEDI.items():
        if any(indizio in semplice for indizio in indizi):
            return rimedio
    if 400 <= codice < 500 or codice == 501:  # la stessa richiesta avrebbe la stessa risposta
        return "Controlla MODEL ed EMBEDDER in .env, o scegli un altro modello."
    return RIAVVIA_OLLAMA if fornitore == "ollama" else "Riprova tra poco."


# ── attrezzi/modelli/chat.py ──
# Una chiamata di chat come i server la trattano davvero:
# schemi ignorati, rifiuti, ragionamenti.

# Nel messaggio di un errore: «response_format type is unavailable», «content_filter».
SCHEMA_RIFIUTATO = re.compile(r"(?i)response.format|json.schema|json.object|structured.output")
TESTO_FILTRATO = re.compile("content_(filter|policy)|invalid_prompt")
CODICI_DI_UNO_SCHEMA_RIFIUTATO = (400, 422, 500, 501)


def senza_ragionamento(testo: str) -> str:
    """Alcuni modelli non scrivono il <think> che lo apre.

    Uno interrotto non scrive quello che lo chiude.
    """
    dopo_la_chiusura = testo.rpartition("</think>")[2]
    return dopo_la_chiusura.partition("<think>")[0]


def oggetto_json(testo: str) -> Json:
    """L'ultimo oggetto JSON di una risposta, anche se è tra ``` o viene dopo un ragionamento."""
    testo = senza_ragionamento(testo)
    lettore = json.JSONDecoder(strict=False)
    trovato: Json = {}
    inizio = testo.find("{")
    while inizio >= 0:
        fine = inizio + 1
        with suppress(ValueError, RecursionError):
            trovato, fine = lettore.raw_decode(testo, inizio)
        inizio = testo.find("{", fine)
    return trovato


def scelte_per(chat: Any) -> dict[str, Any]:
    """I parametri di una chiamata."""
    modello = chat.modello
    altri = chat.interno.additional_params | chat.additional_params
    # Il ragionamento consumerebbe i token della risposta; gpt-oss accetta solo di ridurlo.
    if modello.ragiona_sempre and (modello.locale or modello.come_openai):
        altri["reasoning_effort"] = "low"
    elif modello.ragiona:
        altri["reasoning_effort"] = "none"
    massimo = modello.max_risposta if modello.locale else None
    scelte = {"temperature": chat.temperature, "max_tokens": chat.max_tokens or massimo}
    return scelte | {"additional_params": altri}


def chiama_il_server(
    chat: Any, argomenti: tuple[Any, ...], forma: type[pydantic.BaseModel] | None
) -> object:
    """Se il server rifiuta lo schema gli chiede un JSON qualunque, e poi un testo qualunque."""
    from crewai.llms.providers.openai.completion import OpenAICompletion
    from crewai.utilities.pydantic_schema_utils import generate_model_description
    from pydantic import ValidationError

    scelte = scelte_per(chat)
    if not isinstance(chat.interno, OpenAICompletion):
        with suppress(ValidationError):
            return chat.interno.model_copy(update=scelte).call(*argomenti, forma)
        return ""
    formati = [generate_model_description(forma), {"type": "json_object"}] if forma else []
    scelte["response_format"] = next(iter(formati[chat.formati_rifiutati :]), None)
    try:
        return chat.interno.model_copy(update=scelte).call(*argomenti)
    except Exception as errore:
        codice = codice_http(errore)
        if codice == 400 and TESTO_FILTRATO.search(str(errore)):
            return ""  # come un rifiuto del modello: non è un guasto, e riprovare non serve
        nomina_lo_schema = SCHEMA_RIFIUTATO.search(str(errore))
        per_lo_schema = nomina_lo_schema and codice in CODICI_DI_UNO_SCHEMA_RIFIUTATO
        if not (scelte["response_format"] and per_lo_schema):
            raise
    chat.formati_rifiutati += 1
    return chiama_il_server(chat, argomenti, forma)


@cache
def classe_testo() -> type[pydantic.RootModel[str]]:
    """Un testo che CrewAI consegna com'è: una stringa la taglierebbe a «Final Answer:»."""
    from pydantic import RootModel

    return RootModel[str]


@cache
def classe_chat() -> Callable[..., crewai.BaseLLM]:
    from crewai import BaseLLM
    from pydantic import Field, ValidationError

    class Chat(BaseLLM):
        """Passa ogni chiamata all'LLM di CrewAI, e ne traduce i guasti."""

        interno: Any = Field(exclude=True, repr=False)  # un BaseLLM: ogni fornitore ha il suo
        modello: Any = Field(exclude=True, repr=False)  # un Modello, che importa questo modulo
        formati_rifiutati: int = 0

        def call(
            self,
            messages: str | list[LLMMessage],
            tools: list[dict[str, BaseTool]] | None = None,
            callbacks: list[object] | None = None,
            available_functions: dict[str, object] | None = None,
            from_task: crewai.Task | None = None,
            from_agent: object = None,
            response_model: type[pydantic.BaseModel] | None = None,
        ) -> object:
            self.modello.verifica()
            argomenti = (messages, tools, callbacks, available_functions, from_task, from_agent)
            with self.modello.guasti(self.model):
                risposta = chiama_il_server(self, argomenti, response_model)
            if not isinstance(risposta, str):
                return risposta
            risposta = senza_ragionamento(risposta).strip()
            if response_model:
                with suppress(ValidationError):
                    return response_model.model_validate(oggetto_json(risposta))
            if isinstance(from_agent, GanciDellAgente) and (
                tools or self.supports_function_calling()
            ):
                return classe_testo()(risposta)
            return risposta

        def supports_function_calling(self) -> bool:
            return self.interno.supports_function_calling()

        def get_token_usage_summary(self) -> UsageMetrics:
            return self.interno.get_token_usage_summary()

    return Chat


# ── attrezzi/modelli/server.py ──
# Un server di modelli: dov'è, che cosa sa fare, e che cosa dire quando si guasta.

ATTESA_DI_UN_CONTROLLO = 10  # in secondi
SE_NON_SA_FARLO = {
    "embedding": "non è un embedder: scrivi in .env, per esempio, EMBEDDER=embeddinggemma",
    "completion": "non è un modello di chat: scrivi in .env, per esempio, MODEL=ollama/qwen2.5:7b",
}


class Guasto(Errore):
    """Un errore del server di modelli, con il suo codice HTTP se ne ha dato uno."""

    codice = 0


class Server:
    def __init__(self, fornitore: str, url: str = "") -> None:
        self.fornitore = fornitore
        self.locale = fornitore == "ollama"
        self.come_openai = fornitore == "openai" or fornitore in SERVER_PROPRI
        self.attesa = impostazione_intera("ATTESA_MASSIMA", 300, 1, "secondi")
        if self.locale:
            self.url = indirizzo("OLLAMA_HOST", 11434, url)
        else:
            url = url or indirizzo_del_fornitore(fornitore)
            self.url = url.replace("://0.0.0.0", f"://{QUESTO_COMPUTER}")
        if self.url and not (self.url.startswith(("http://", "https://")) and host_di(self.url)):
            dove = "in OPENAI_BASE_URL " if fornitore == "openai" else ""
            raise Errore(
                f"{self.url} non è un indirizzo: {dove}scrivilo come http://localhost:8080/v1"
            )
        self.host = host_di(self.url)
        self.in_casa = self.locale or nella_tua_rete(self.url)
        if self.in_casa:
            senza_proxy(self.host)
        self.di_openai = fornitore == "openai" and self.host == host_di(OPENAI)

    @property
    def destinatario(self) -> str:
        """A chi vanno i testi. A nessuno, se restano su questo computer."""
        if su_questo_computer(self.url):
            return ""
        return "OpenAI" if self.di_openai else self.host or self.fornitore

    def chiave(self) -> str:
        """Quella di OpenAI va solo a OpenAI, o dove porta OPENAI_BASE_URL.

        Un server tuo ne fa a meno.
        """
        for fornitore in SERVER_PROPRI:
            suo = indirizzo_del_fornitore(fornitore).replace("://0.0.0.0", f"://{QUESTO_COMPUTER}")
            if self.url == suo and (
                self.fornitore == fornitore or suo != indirizzo_del_fornitore("openai")
            ):
                return impostazione(nome_della_chiave(fornitore), "nessuna")
        chiave = impostazione("OPENAI_API_KEY")
        if self.di_openai and not chiave:
            raise Errore(
                "Manca la chiave di OpenAI, che serve anche all'embedder: "
                "scrivi OPENAI_API_KEY in .env."
            )
        return chiave or "nessuna"

    def rifiuta_il_cloud(self, nome: str, remoto: bool = False) -> None:
        """Ollama inoltra al suo cloud i nomi che finiscono così, e non sempre lo dichiara."""
        remoto |= nome.lower().endswith((":cloud", "-cloud")) or self.host.endswith("ollama.com")
        if self.in_casa and remoto:
            raise Errore(
                f"{nome} gira nel cloud, e i dati uscirebbero dal computer: "
                "scegli un modello locale."
            )

    @contextmanager
    def collegamento(self, nome: str) -> Iterator[httpx.Client]:
        import httpx

        cifrato = self.url.startswith("https")  # se no, caricare i certificati è tempo perso
        attesa = min(ATTESA_DI_UN_CONTROLLO, self.attesa)
        with (
            self.guasti(nome),
            httpx.Client(base_url=self.url, timeout=attesa, verify=cifrato) as server,
        ):
            yield server

    def controlla_modello(self, nome: str, richiesta: str) -> list[str]:
        """Le capacità di un modello, se il server è un Ollama: con qualunque nome lo si chiami."""
        self.rifiuta_il_cloud(nome)
        if not self.in_casa:
            return []
        with self.collegamento(nome) as server:
            if self.locale:
                return self.capacita(server, nome, richiesta)
            radice = self.url.rstrip("/").removesuffix("/v1")
            risposta = server.post(f"{radice}/api/show", json={"model": nome})
        # Un altro programma può rispondere qualunque cosa.
        with suppress(ValueError, AttributeError):
            if risposta.is_success:
                return self.leggi_scheda(risposta.json(), nome, richiesta)
        return []

    def capacita(self, server: httpx.Client, nome: str, richiesta: str) -> list[str]:
        """Chiede a Ollama che cosa sa fare un modello, e offre di scaricarlo se manca."""
        risposta = server.post("/api/show", json={"model": nome})
        if risposta.status_code == 404 and conferma(f"A Ollama manca {nome}. Lo scarico?"):
            self.scarica(nome)
            risposta = server.post("/api/show", json={"model": nome})
        with self.guasti(nome):
            scheda = risposta.raise_for_status().json()
        return self.leggi_scheda(scheda, nome, richiesta)

    def leggi_scheda(self, scheda: Json, nome: str, richiesta: str) -> list[str]:
        """Le capacità del modello, seguite dalla sua famiglia."""
        self.rifiuta_il_cloud(nome, bool(scheda.get("remote_host")))
        capacita = scheda.get("capabilities", [richiesta])
        if richiesta not in capacita:
            raise Errore(f"{nome} {SE_NON_SA_FARLO[richiesta]}")
        dettagli = scheda.get("details") or {}
        return [*capacita, str(dettagli.get("family"))]

    def scarica(self, nome: str) -> None:
        """Fa «ollama pull», con la barra di avanzamento."""
        import ollama

        try:
            with avanzamento(f"Scarico {nome}", None) as aggiorna:
                for passo in ollama.Client(self.url, timeout=self.attesa).pull(nome, stream=True):
                    aggiorna(total=passo.total, completed=passo.completed)
        except ollama.ResponseError as errore:
            rimedio = f"Riprova: ollama pull {nome}"
            raise Errore(f"Non ho potuto scaricare {nome} ({errore.error}). {rimedio}") from errore

    @contextmanager
    def guasti(self, nome: str) -> Iterator[None]:
        """Traduce ogni guasto del modello `nome` in un Errore con la causa e il rimedio."""
        try:
            yield
        except Errore:
            raise
        except (Exception, SystemExit) as errore:
            guasto = Guasto(self.diagnosi(errore.__cause__ or errore, errore, nome))
            guasto.codice = codice_http(errore)
            raise guasto from errore

    def diagnosi(self, causa: BaseException, errore: BaseException, nome: str) -> str:
        if self.locale:
            server = f"Ollama ({self.url})"
        elif self.di_openai or not self.url:
            server = self.destinatario
        else:
            server = f"Il server {self.url}"
        return diagnosi_di(errore, f"{errore!r} {causa!r}", nome, server, self.fornitore, self.url)


# ── attrezzi/modelli/embedder.py ──
# L'embedder descritto da un dizionario di CrewAI, chiamato in
# modo che nessun guasto passi muto.

Vettori = list[list[float]]

PREFISSI = {  # alcuni embedder vogliono sapere se un testo è una domanda o un documento
    "nomic-embed": ("search_query: ", "search_document: "),
    "embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    "mxbai-embed": ("Represent this sentence for searching relevant passages: ", ""),
    "multilingual-e5": ("query: ", "passage: "),
}
SE_E_TROPPO_LUNGO = ("context length", "context size", "too large to process")
TROPPO_CORTO_DA_DIVIDERE = 50
EMBEDDER_DI_ESEMPIO = '{"provider": "ollama", "config": {"model_name": "embeddinggemma"}}'


class TestoRifiutato(Guasto):
    """L'embedder funziona, ma per questo testo non dà dei numeri."""


class Embedder(Server):
    def __init__(self, specifica: Mapping[str, Any]) -> None:
        if not isinstance(specifica, Mapping) or "provider" not in specifica:
            raise Errore(f"Scrivi l'embedder come {EMBEDDER_DI_ESEMPIO}.")
        self.specifica = specifica
        self.config = specifica.get("config", {})
        url = self.config.get("url") or self.config.get("api_base") or ""
        super().__init__(specifica["provider"], url)
        self.nome = (
            self.config.get("model_name", "").removeprefix("ollama/").removeprefix("openai/")
        )
        if not self.nome and self.fornitore in ("ollama", "openai"):
            dove = 'va in "config", alla voce "model_name"'
            raise Errore(f"Nell'embedder manca il nome del modello: {dove}.")
        self.firma = ""  # lo identifica, dopo verifica(): vettori di firme diverse non si mescolano
        self.vettore = lru_cache(maxsize=16)(self.vettore_della_domanda)

    def vettore_della_domanda(self, domanda: str) -> list[float]:
        return self.vettori([domanda], domande=True)[0]

    def chiave(self) -> str:
        return self.config.get("api_key") or super().chiave()

    def verifica(self) -> None:
        if self.firma:
            return
        self.controlla_modello(self.nome, "embedding")
        if self.locale:
            with self.collegamento(self.nome) as server:
                modelli = server.get("/api/tags").json()["models"]
            versioni = {nome_intero(modello["name"]): modello.get("digest") for modello in modelli}
            nome = nome_intero(self.nome)
            self.firma = impronta(f"{nome} {versioni.get(nome)}")
        elif self.fornitore == "openai":
            self.chiave()
            self.firma = impronta(f"{self.url}{self.nome}{self.config.get('dimensions') or ''}")
        else:
            self.firma = impronta(repr(self.specifica))

    def prefisso(self, domande: bool) -> str:
        for famiglia, (per_le_domande, per_i_documenti) in PREFISSI.items():
            if famiglia in self.nome.lower():
                return per_le_domande if domande else per_i_documenti
        return ""

    def vettori(self, testi: list[str], domande: bool = False) -> Vettori:
        """L'embedding di ogni testo: la lista di numeri che ne rappresenta il significato."""
        try:
            with self.guasti(self.nome):
                vettori = self.chiama([self.prefisso(domande) + testo for testo in testi])
                if len(vettori) != len(testi) or not all(vettori):
                    raise ValueError("mancano dei vettori")
                if not all(math.isfinite(sum(vettore)) for vettore in vettori):
                    raise ValueError("un vettore contiene NaN")
        except Guasto as guasto:
            causa = str(guasto.__cause__)
            if "NaN" in causa:
                raise TestoRifiutato(str(guasto)) from guasto
            troppo_lungo = any(indizio in causa for indizio in SE_E_TROPPO_LUNGO)
            if not troppo_lungo or max(map(len, testi)) < TROPPO_CORTO_DA_DIVIDERE:
                raise
            return [self.media_delle_meta(testo, domande) for testo in testi]
        return vettori

    def media_delle_meta(self, testo: str, domande: bool) -> list[float]:
        """Per un testo troppo lungo, che così non va troncato."""
        meta = len(testo) // 2
        prima, seconda = self.vettori([testo[:meta], testo[meta:]], domande)
        return [(x + y) / 2 for x, y in zip(prima, seconda, strict=True)]

    @cached_property
    def chiama(self) -> Callable[[list[str]], Vettori]:
        """La chiamata all'embedder, con la libreria del suo fornitore."""
        if self.locale:
            return self.con_ollama()
        if self.fornitore == "openai":
            return self.con_openai()
        prepara_crewai()
        from crewai.rag.embeddings.factory import build_embedder

        altro = build_embedder(dict(self.specifica))
        return lambda testi: [list(map(float, vettore)) for vettore in altro(testi)]

    def con_ollama(self) -> Callable[[list[str]], Vettori]:
        import ollama

        server = ollama.Client(self.url, timeout=self.attesa / 2)

        def chiama(testi: list[str]) -> Vettori:
            risposta = server.embed(self.nome, testi, truncate=False)
            return [list(vettore) for vettore in risposta.embeddings]

        return chiama

    def con_openai(self) -> Callable[[list[str]], Vettori]:
        import openai

        server = openai.OpenAI(
            api_key=self.chiave(), base_url=self.url, timeout=self.attesa / 2, max_retries=1
        )
        dimensioni = self.config.get("dimensions") or openai.omit

        def chiama(testi: list[str]) -> Vettori:
            risposta = server.embeddings.create(model=self.nome, input=testi, dimensions=dimensioni)
            return [dato.embedding for dato in risposta.data]

        return chiama


def nome_intero(nome: str) -> str:
    """Per Ollama «MiniLM» e «library/minilm:latest» sono lo stesso modello."""
    nome = nome.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return nome if ":" in nome.rpartition("/")[2] else f"{nome}:latest"


# ── attrezzi/modelli/ripetizioni.py ──
# Lascia che un modello di Ollama ripeta le parole che ha appena copiato.
# Prima della 0.32.10, Ollama penalizza ogni parola scritta da poco: dopo aver citato «alle 23:00»,
# il modello ripiega su «a mezzanotte». La pagina /v1, che CrewAI usa, non permette di togliere la
# penalità; /api/chat sì.

SENZA_PENALITA_DALLA = (0, 32, 10)
NESSUNA_PENALITA = 1.0
# A sinistra come le chiama /v1, a destra come le chiama /api/chat.
OPZIONI_DI_OLLAMA = {
    "temperature": "temperature",
    "max_tokens": "num_predict",
    "top_p": "top_p",
    "seed": "seed",
    "stop": "stop",
    "frequency_penalty": "frequency_penalty",
    "presence_penalty": "presence_penalty",
}


def penalizza_le_ripetizioni(server: Server, nome: str) -> bool:
    if not server.locale:
        return False
    with server.collegamento(nome) as ollama:
        risposta = ollama.get("/api/version")
    scritta = re.search(r'"version": ?"(\d+)\.(\d+)\.(\d+)', risposta.text)
    return scritta is not None and tuple(map(int, scritta.groups())) < SENZA_PENALITA_DALLA


def chiede_solo_uno_schema(richiesta: Json) -> bool:
    """Vero se ha solo testi, e vuole un JSON: strumenti e immagini restano su /v1."""
    ha_uno_schema = "json_schema" in richiesta.get("response_format", {})
    solo_testi = all(isinstance(voce.get("content"), str) for voce in richiesta["messages"])
    return ha_uno_schema and solo_testi and not richiesta.get("tools")


def per_api_chat(richiesta: Json) -> Json:
    opzioni = {"repeat_penalty": NESSUNA_PENALITA}
    for nome, suo_nome in OPZIONI_DI_OLLAMA.items():
        if nome in richiesta:
            opzioni[suo_nome] = richiesta[nome]
    tradotta = {
        "model": richiesta["model"],
        "messages": richiesta["messages"],
        "format": richiesta["response_format"]["json_schema"]["schema"],
        "options": opzioni,
        "stream": False,
    }
    if sforzo := richiesta.get("reasoning_effort"):
        tradotta["think"] = False if sforzo == "none" else sforzo
    return tradotta


def da_api_chat(risposta: Json) -> Json:
    letti = risposta.get("prompt_eval_count", 0)
    scritti = risposta.get("eval_count", 0)
    scelta = {"message": risposta["message"], "finish_reason": risposta.get("done_reason")}
    uso = {"prompt_tokens": letti, "completion_tokens": scritti, "total_tokens": letti + scritti}
    return {"choices": [scelta], "usage": uso}


@cache
def classe_senza_penalita() -> Callable[[Callable[[], bool]], object]:
    """Un interceptor: con questi CrewAI lascia ritoccare le richieste di un LLM."""
    import httpx
    from crewai.llms.hooks.base import BaseInterceptor

    class SenzaPenalita(BaseInterceptor[httpx.Request, httpx.Response]):
        def __init__(self, serve: Callable[[], bool]) -> None:
            self.serve = serve

        def on_outbound(self, message: httpx.Request) -> httpx.Request:
            richiesta = json.loads(message.content)
            if not (self.serve() and chiede_solo_uno_schema(richiesta)):
                return message
            return con_un_altro_corpo(message, per_api_chat(richiesta))

        def on_inbound(self, message: httpx.Response) -> httpx.Response:
            if not (self.serve() and message.is_success):
                return message
            risposta = json.loads(message.read())
            if "choices" in risposta:  # viene da /v1
                return message
            return httpx.Response(message.status_code, json=da_api_chat(risposta))

    return SenzaPenalita


def con_un_altro_corpo(originale: httpx.Request, corpo: Json) -> httpx.Request:
    """La stessa richiesta, con la stessa attesa massima, ma per /api/chat."""
    import httpx

    pagina = originale.url.join("../../api/chat")  # da /v1/chat/completions
    intestazioni = originale.headers.copy()
    del intestazioni["Content-Length"]
    return httpx.Request(
        "POST", pagina, headers=intestazioni, json=corpo, extensions=originale.extensions
    )


# ── attrezzi/modelli/scelto.py ──
# Quale modello gira: quello che la testa scrive in MODELLO, o quello delle impostazioni.


class DalleImpostazioni(str):
    """Un MODELLO che viene da MODEL.

    Se un programma cambia MODEL dopo l'import, vale quello nuovo.
    """


def con_il_file_env(modello: str) -> str:
    """os.getenv non vede il file .env.

    Qui lo si legge, senza toccare l'ambiente di chi importa lo script.
    """
    predefinito = testa().MODELLO_PREDEFINITO
    if modello != os.getenv("MODEL", predefinito):  # nella testa c'è un nome, e vale quello
        return modello
    with suppress(Errore):  # un .env scritto male ferma la prima domanda, non l'import
        modello = os.getenv("MODEL", righe_di_env().get("MODEL", ""))
    return DalleImpostazioni(senza_virgolette(modello) or predefinito)


def modello_scelto(scelta: str = "") -> str:
    """Il modello predefinito, se è di OpenAI, vale solo quando c'è la chiave."""
    scelta = scelta or testa().MODELLO
    if not isinstance(scelta, DalleImpostazioni):
        return scelta
    predefinito = testa().MODELLO_PREDEFINITO
    utilizzabile = predefinito.startswith("ollama/") or impostazione("OPENAI_API_KEY")
    return impostazione("MODEL", predefinito if utilizzabile else "nessuno")


# ── attrezzi/modelli/modello.py ──
# Il modello di chat scelto da MODEL, con il suo embedder.

# In token. Oltre la finestra, molti server tagliano il prompt senza dirlo.
FINESTRA = 4096
FINESTRA_DI_OPENAI = 30_900
FINESTRA_MINIMA = 2048
MAX_RISPOSTA = 600
PER_RAGIONARE = 900  # in più, per un modello che non sa farne a meno
PER_CREWAI = 300  # le frasi che aggiunge lui

NOME_DI_OPENAI = re.compile(r"(?i)gpt-\d[^:/]*")  # «gpt-4.1-mini»; «gpt-oss» è di Ollama
SENZA_TEMPERATURA = re.compile(r"gpt-\d|o\d")  # «gpt-5» e «o3» la rifiutano
SENZA_MODELLO = (
    "Senza modello cerco per parole. Per accenderlo scrivi MODEL=ollama/qwen2.5:7b nel file .env."
)


def fornitore_e_nome(scelta: str) -> tuple[str, str]:
    if NOME_DI_OPENAI.fullmatch(scelta):
        return "openai", scelta.lower()
    fornitore, barra, nome = scelta.partition("/")
    if not (fornitore and nome):
        esempio = "qwen2.5:7b" if barra else scelta
        rimedio = f"Per Ollama scrivi MODEL=ollama/{esempio}"
        raise Errore(f"MODEL={scelta} non dice dove gira il modello. {rimedio}")
    return fornitore.lower().removesuffix("_chat"), nome


class Modello(Server):
    """Con «nessuno» non è acceso. Se `embedder` manca, lo sceglie scegli_embedder."""

    def __init__(self, scelta: str = "", embedder: Mapping[str, Any] | None = None) -> None:
        scelta = modello_scelto(scelta)
        self.acceso = scelta.lower() != "nessuno"
        if not self.acceso:
            scelta = "ollama/nessuno"  # un Agent vuole comunque un LLM, che non viene mai chiamato
        fornitore, self.nome = fornitore_e_nome(scelta)
        super().__init__(fornitore)
        self.scelta = f"{self.fornitore}/{self.nome}"
        self.per_vettori = Embedder(embedder or testa().scegli_embedder(self.scelta))
        self.embedder = self.per_vettori.nome
        self.vettore = self.per_vettori.vettore
        finestra = FINESTRA_DI_OPENAI if self.di_openai or not self.acceso else FINESTRA
        self.finestra = impostazione_intera("FINESTRA", finestra, FINESTRA_MINIMA, "token")
        self.firma = ""
        self.ragiona = False
        self.penalizza = False  # vero se il server scoraggia le ripetizioni
        self.ragiona_sempre = "gpt-oss" in self.nome.lower()
        self.varianti: dict[str, Modello] = {}
        if DA_COMANDO.is_set() and self.in_casa and self.per_vettori.in_casa:
            # Così httpx non prova nemmeno a capire un proxy che non serve.
            os.environ["no_proxy"] = "*"

    @property
    def max_risposta(self) -> int:
        if self.ragiona_sempre:
            return MAX_RISPOSTA + min(PER_RAGIONARE, self.finestra // 5)
        return MAX_RISPOSTA

    @property
    def spazio(self) -> int:
        """I token che restano a noi."""
        return self.finestra - self.max_risposta - PER_CREWAI

    def con_embedder(self, specifica: Mapping[str, Any] | None) -> Modello:
        """Lo stesso modello con un altro embedder.

        Con None resta il suo, e non quello di OpenAI.
        """
        if not self.acceso or specifica is None or specifica == self.per_vettori.specifica:
            return self
        if repr(specifica) not in self.varianti:
            self.varianti[repr(specifica)] = Modello(self.scelta, specifica)
        return self.varianti[repr(specifica)]

    def cosa_esce(self) -> list[str]:
        """Che cosa lascia questo computer, e per andare dove."""
        avvisi = []
        if self.acceso and self.destinatario:
            cosa = "domande, brani dei documenti e ricordi"
            avvisi.append(f"Escono dal computer, verso {self.destinatario} (il modello): {cosa}.")
        if self.acceso and self.per_vettori.destinatario:
            cosa = "documenti interi, domande e ricordi"
            avvisi.append(
                f"Escono dal computer, verso {self.per_vettori.destinatario} (l'embedder): {cosa}."
            )
        return avvisi

    def verifica(self) -> None:
        """Controlla i modelli prima di cominciare: dopo, CrewAI nasconderebbe il guasto."""
        if self.firma or not self.acceso:
            return
        self.per_vettori.rifiuta_il_cloud(self.embedder)
        capacita = self.controlla_modello(self.nome, "completion")
        self.ragiona = "thinking" in capacita
        self.ragiona_sempre |= "gptoss" in capacita
        if not (self.locale or self.come_openai):
            assert self.llm  # se gli manca un pacchetto o la chiave, i documenti non devono partire
        self.per_vettori.verifica()
        self.penalizza = penalizza_le_ripetizioni(self, self.nome)
        for avviso in self.cosa_esce():
            avvisa_una_volta(avviso)
        self.firma = self.per_vettori.firma

    def scalda(self) -> None:
        """Fa caricare il modello a Ollama mentre importiamo CrewAI.

        Un guasto si vedrà alla domanda.
        """

        def carica_modello() -> None:
            with suppress(Errore), self.collegamento(self.nome) as server:
                server.post("/api/generate", json={"model": self.nome}, timeout=self.attesa)

        if self.locale and self.acceso:
            self.verifica()
            threading.Thread(target=carica_modello, daemon=True).start()

    def vettori(self, testi: list[str], domande: bool = False) -> list[list[float]]:
        return self.per_vettori.vettori(testi, domande)

    @property
    def chiama_embedder(self) -> Callable[[list[str]], list[list[float]]]:
        return self.per_vettori.chiama

    @cached_property
    def llm(self) -> crewai.BaseLLM:
        """Il modello di chat, come lo vuole CrewAI."""
        prepara_crewai()
        from crewai import LLM

        scelte = self.quanto_aspettare()
        if self.url:
            scelte["base_url"] = self.url
        with self.guasti(self.nome):
            if self.locale:
                scelte["interceptor"] = classe_senza_penalita()(lambda: self.penalizza)
                interno = LLM(model=self.nome, provider="ollama", api_key="ollama", **scelte)
            elif self.come_openai:
                interno = LLM(model=self.nome, provider="openai", api_key=self.chiave(), **scelte)
            else:
                interno = LLM(model=self.scelta, **scelte)
        a_zero = self.locale or (self.in_casa and not SENZA_TEMPERATURA.match(self.nome))
        temperatura = 0 if a_zero else None
        return classe_chat()(
            model=self.nome, temperature=temperatura, interno=interno, modello=self
        )

    def quanto_aspettare(self) -> dict[str, Any]:
        if self.fornitore == "gemini":  # ignora timeout, e conta in millisecondi
            return {"client_params": {"http_options": {"timeout": self.attesa * 1000}}}
        if self.in_casa:  # riprovare raddoppierebbe solo l'attesa
            return {"timeout": self.attesa, "max_retries": 0}
        return {"timeout": self.attesa / 2, "max_retries": 1}


# ── attrezzi/modelli/squadra.py ──
# Agent e Crew, per fare una sola chiamata al modello e non lasciare tracce su disco.


def importa_crewai(
    modello: Modello,
) -> tuple[Callable[..., crewai.Agent], type[crewai.Task], Callable[..., crewai.Crew]]:
    """Agent, Task e Crew: il primo e l'ultima sono le
    nostre sottoclassi, buone per ogni modello.
    """
    prepara_crewai()
    from crewai import Task

    return classe_agent(), Task, classe_crew()


def sul_modello(classe: Callable[..., Voce], modello: Modello) -> Callable[..., Voce]:
    """La classe, per la quale MODELLO e il suo embedder vogliono dire `modello`.

    Di solito è lo stesso, con i nostri controlli; ma un programma può averne passato un altro al
    banco.
    """

    def crea(**parametri: Any) -> Voce:
        if parametri.get("llm") == testa().MODELLO:
            parametri["llm"] = modello.llm
        if parametri.get("embedder") == testa().scegli_embedder(testa().MODELLO):
            parametri["embedder"] = testa().scegli_embedder(modello.scelta)
        return classe(**parametri)

    return crea


def parametri_sicuri(valori: dict[str, Any]) -> dict[str, Any]:
    valori = dict(valori)
    llm = valori.get("llm") or ""
    if isinstance(llm, str):
        valori["llm"] = Modello(llm).llm
    if valori.get("memory") is True:
        valori["memory"] = None
    return valori


def riordina_il_prompt(esecutore: Any, compito: crewai.Task | None) -> None:
    """Prima ciò che non cambia mai, che il server tiene in cache; per ultima la domanda."""
    from crewai.utilities.prompts import SystemPromptResult

    if not esecutore.tools:  # altrimenti questi due segnaposto sparirebbero dal testo
        esecutore.tools_names = "{tool_names}"
        esecutore.tools_description = "{tools}"
    prompt = esecutore.prompt
    if compito and isinstance(prompt, SystemPromptResult):
        fisso = f"{prompt.system}\n\n{compito.expected_output}"
        esecutore.prompt = SystemPromptResult(system=fisso, user="{input}", prompt=prompt.prompt)


@cache
def classe_agent() -> Callable[..., crewai.Agent]:
    prepara_crewai()
    import crewai
    from openai import LengthFinishReasonError
    from pydantic import ValidationError, model_validator

    class Agent(GanciDellAgente, crewai.Agent):
        max_retry_limit: int = 0
        respect_context_window: bool = False
        # Che cosa cercare nella knowledge, se non l'ha già fatto il banco; di serie, il compito.
        da_cercare: str = ""
        ricordi: str = ""  # un testo da mettere davanti a ogni compito

        @model_validator(mode="before")
        @classmethod
        def mai_openai_di_nascosto(cls, valori: dict[str, Any]) -> dict[str, Any]:
            """Il nome di un modello passa dai nostri controlli.

            memory=True vuol dire la memoria della crew.
            """
            return parametri_sicuri(valori) if isinstance(valori, dict) else valori

        def set_knowledge(self, crew_embedder: Any = None) -> None:
            if not getattr(self.crew, "banco", None):  # alla reception ci ha già pensato la crew
                super().set_knowledge(crew_embedder)

        def create_agent_executor(
            self, tools: list[BaseTool] | None = None, task: crewai.Task | None = None
        ) -> None:
            super().create_agent_executor(tools, task)
            riordina_il_prompt(self.agent_executor, task)

        def componi(self, compito: crewai.Task, testo: str) -> str:
            if self.use_system_prompt and not (
                self.system_template or self.prompt_template or compito.markdown
            ):
                # Senza expected_output, già detto.
                testo = testo.replace(compito.prompt(), compito.description, 1)
            dalla_crew = getattr(self.crew, "appunti", {}).get(self.role, "")
            return "\n".join(filter(None, [self.ricordi, dalla_crew, testo]))

        def execute_task(
            self, task: crewai.Task, context: str | None = None, tools: list[BaseTool] | None = None
        ) -> Any:
            if not getattr(self.crew, "serve_il_modello", lambda _: True)(task):
                return "{}"
            with nullcontext() if self.verbose else attesa("Il modello scrive"):
                try:
                    risposta = super().execute_task(task, context, tools)
                except (ValidationError, LengthFinishReasonError):
                    # Una risposta fuori schema non è un guasto: la respinge il guardrail.
                    return "{}"
            return risposta.root or " " if isinstance(risposta, classe_testo()) else risposta

    return Agent


@cache
def classe_crew() -> type[crewai.Crew]:
    prepara_crewai()
    import crewai
    from pydantic import Field

    class Crew(GanciDellaCrew, crewai.Crew):
        tracing: bool | None = False
        # Agenti e compiti cambiano a ogni kickoff, quindi se ne fa uno alla volta: anche con le
        # copie della crew.
        turno: Any = Field(default_factory=threading.RLock, exclude=True)
        # Per ogni ruolo, che cosa ha davanti.
        appunti: dict[str, str] = Field(default_factory=dict, exclude=True)

        def kickoff(
            self, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any
        ) -> Any:
            with self.turno:
                try:
                    # CrewAI lascia aperti alcuni eventi, e al centesimo si ferma: in una copia del
                    # contesto se ne vanno con il kickoff.
                    return copy_context().run(super().kickoff, inputs, *argomenti, **opzioni)
                finally:
                    self.appunti.clear()

        async def akickoff(
            self, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any
        ) -> Any:
            import asyncio

            return await asyncio.to_thread(self.kickoff, inputs, *argomenti, **opzioni)

        def copy(self) -> crewai.Crew:  # type: ignore[override]
            """Quella di CrewAI, usata da kickoff_for_each,
            perderebbe le sottoclassi e rifarebbe gli embedding.
            """
            agenti = {}
            for agente in self.agents:
                agenti[id(agente)] = agente.model_copy(update={"agent_executor": None})
            compiti = {}
            for compito in self.tasks:
                suo_agente = agenti.get(id(compito.agent), compito.agent)
                compiti[id(compito)] = compito.model_copy(update={"agent": suo_agente})
            for compito in compiti.values():
                if isinstance(compito.context, list):
                    compito.context = [compiti.get(id(altro), altro) for altro in compito.context]
            return self.model_copy(
                update={"agents": list(agenti.values()), "tasks": list(compiti.values())}
            )

        def reset_memories(self, command_type: str) -> None:
            super().reset_memories(command_type)
            svuota_kickoff()

    return Crew


# ── attrezzi/modelli/si_o_no.py ──
# Una domanda al modello, che risponde con una parola sola: di solito, sì o no.

PAROLE_DEL_SI = ("yes", "si", "true", "vero")
PAROLE_DEL_NO = ("no", "false", "falso")
PAROLE_DEL_SILENZIO = ("unknown",)
NON_SI_CAPISCE = 1 / 3  # sì, no e «non lo dice» alla pari: non basta a confermare niente
PAROLE_CANDIDATE = 10
# Non tutti i server danno le probabilità: resta la chiamata normale.
RICHIESTA_RIFIUTATA = (400, 422)


class SiONo(NamedTuple):
    """Due probabilità. Ciò che manca per arrivare a 1 è quella di «il testo non lo dice»."""

    si: float
    no: float


class ConEsempi(NamedTuple):
    """Una scelta tra due etichette, che fanno da sì e da no, spiegata con degli esempi."""

    consegna: str
    esempi: tuple[tuple[str, str], ...]
    testo: str
    si: str
    no: str

    def __str__(self) -> str:
        return f"{self.consegna.strip()} (il sì è «{self.si}»)"


def chiedi_si_o_no(modello: Modello, richiesta: str | ConEsempi) -> SiONo:
    """Un server tuo dice quanto il modello è sicuro. Dagli altri si ha solo 0 oppure 1."""
    if isinstance(richiesta, str):
        return scelta_tra(modello, richiesta, PAROLE_DEL_SI, PAROLE_DEL_NO)
    dialogo = dopo_gli_esempi(richiesta.consegna, richiesta.esempi, richiesta.testo)
    return scelta_tra(modello, dialogo, [richiesta.si], [richiesta.no])


def scelta_tra(
    modello: Modello, richiesta: str | list[LLMMessage], si: Sequence[str], no: Sequence[str]
) -> SiONo:
    quote = quote_in(prime_parole(modello, richiesta), si, no)
    if quote is None:
        quote = quote_in(risposta_intera(modello, richiesta), si, no)
    return quote or SiONo(NON_SI_CAPISCE, NON_SI_CAPISCE)


def dopo_gli_esempi(
    consegna: str, esempi: Iterable[tuple[str, str]], testo: str
) -> list[LLMMessage]:
    """Un modello piccolo segue gli esempi molto meglio se sono turni di un dialogo."""
    dialogo: list[LLMMessage] = []
    for esempio, etichetta in esempi:
        dialogo.append({"role": "user", "content": f'"{esempio}"'})
        dialogo.append({"role": "assistant", "content": etichetta})
    dialogo.append({"role": "user", "content": f'"{testo}"'})
    dialogo[0]["content"] = f"{consegna}{dialogo[0]['content']}"
    return dialogo


def risposta_intera(modello: Modello, richiesta: str | list[LLMMessage]) -> dict[str, float]:
    """Per quando mancano le probabilità: ciò che il modello scrive conta come certo."""
    return {senza_ragionamento(str(modello.llm.call(richiesta))): 1.0}


def prime_parole(
    modello: Modello, richiesta: str | list[LLMMessage], quante: int = PAROLE_CANDIDATE
) -> dict[str, float]:
    """Le parole con cui il modello potrebbe cominciare, con la loro probabilità.

    L'LLM di CrewAI non le dà: si chiedono al server, se è tuo.
    """
    modello.verifica()
    if not modello.in_casa or modello.ragiona_sempre:
        return {}
    if isinstance(richiesta, str):
        richiesta = [{"role": "user", "content": richiesta}]
    corpo: Json = {
        "model": modello.nome,
        "messages": richiesta,
        "temperature": 0,
        "max_tokens": 1,
        "logprobs": True,
        "top_logprobs": quante,
    }
    if modello.ragiona:
        corpo["reasoning_effort"] = "none"
    percorso = "/v1/chat/completions" if modello.locale else "/chat/completions"
    chiave = {} if modello.locale else {"Authorization": f"Bearer {modello.chiave()}"}
    with modello.collegamento(modello.nome) as server:
        risposta = server.post(percorso, json=corpo, headers=chiave, timeout=modello.attesa)
        if risposta.status_code in RICHIESTA_RIFIUTATA:
            return {}
        scelta = risposta.raise_for_status().json()["choices"][0]
        scritte = (scelta.get("logprobs") or {}).get("content")
        if not scritte:
            return {scelta["message"].get("content") or "": 1.0}
        return {voce["token"]: math.exp(voce["logprob"]) for voce in scritte[0]["top_logprobs"]}


def per_prima_parola(inizi: dict[str, float]) -> dict[str, float]:
    """Somma le probabilità degli inizi che sono la stessa parola, come «Yes» e « yes.»."""
    pesi: dict[str, float] = {}
    for inizio, probabilita in inizi.items():
        prima_parola = "".join(parole(inizio)[:1])
        pesi[prima_parola] = pesi.get(prima_parola, 0) + probabilita
    return pesi


def quote_in(inizi: dict[str, float], del_si: Sequence[str], del_no: Sequence[str]) -> SiONo | None:
    """Quanto pesano il sì e il no. Niente, se il modello sta per dire altro."""
    pesi = per_prima_parola(inizi)
    si = sum(pesi.get(parola, 0) for parola in del_si)
    no = sum(pesi.get(parola, 0) for parola in del_no)
    tace = sum(pesi.get(parola, 0) for parola in PAROLE_DEL_SILENZIO)
    totale = si + no + tace
    return SiONo(si / totale, no / totale) if totale > 0.5 else None


# ── attrezzi/documenti/excel_formati.py ──
# Una cella di Excel come la mostra il suo formato:
# arrotondata, con la valuta e gli zeri davanti.

SEZIONE_DEL_FORMATO = re.compile(r'(?:"[^"]*"|\\.|[^;])+')  # «0.00;-0.00;"gratis"» ne ha tre
PEZZO_DEL_FORMATO = re.compile(  # «[$€-410] #,##0.00»
    r"""  "(?P<scritta>[^"]*)"  |  \\(?P<protetto>.)  |  \[\$(?P<valuta>[^-\]]*)[^\]]*\]
        | \[.*?\]  |  [_*].     # colori e allineamenti
        | (?P<cifre>(?i:general)|@|[\#0?][\#0?,.]*)  |  (?P<segno>.)""",
    re.VERBOSE,
)
SCRITTE_NELLA_DATA = re.compile(r'"[^"]*"|\[.*?\]|\\.|am/pm')  # «[$-410]», «"anno"»
GIORNO_IN_CIFRE = re.compile(r"(?<!d)dd?(?!d)")  # «d» o «dd»; «ddd» è il suo nome


def come_in_excel(contenuto: object, formato: str) -> str:
    if isinstance(contenuto, bool):
        return "sì" if contenuto else "no"
    if isinstance(contenuto, timedelta):
        ore, minuti = divmod(round(contenuto.total_seconds() / 60), 60)
        return f"{ore}:{minuti:02}"
    if isinstance(contenuto, datetime):
        return data_in_excel(contenuto, SCRITTE_NELLA_DATA.sub("", formato.lower()))
    if hasattr(contenuto, "hour"):  # un orario senza data
        return f"{contenuto:%H:%M}"
    if isinstance(contenuto, int | float):
        return numero_in_excel(contenuto, formato)
    return str(contenuto)


def sezione_per(numero: float, formato: str) -> str:
    """Un formato può avere una sezione per i positivi, una per i negativi e una per lo zero."""
    sezioni = SEZIONE_DEL_FORMATO.findall(formato) or ["General"]
    if numero < 0:
        return sezioni[1] if len(sezioni) > 1 else f"-{sezioni[0]}"
    if numero == 0 and len(sezioni) > 2:
        return sezioni[2]
    return sezioni[0]


def numero_in_excel(contenuto: float, formato: str) -> str:
    pezzi = list(PEZZO_DEL_FORMATO.finditer(sezione_per(contenuto, formato)))
    numero = Decimal(f"{abs(contenuto):.15g}")
    if any(pezzo["segno"] == "%" for pezzo in pezzi):
        numero *= 100
    maschere = [pezzo["cifre"] for pezzo in pezzi if pezzo["cifre"]]
    if len(maschere) > 1:  # un numero di telefono, una frazione: le cifre restano tutte
        maschera = "0" * "".join(maschere).count("0") if numero % 1 == 0 else "@"
        return "-" * (contenuto < 0) + cifre_in_excel(numero, maschera)
    testo = ""
    for pezzo in pezzi:
        if pezzo["cifre"]:
            testo += cifre_in_excel(numero, pezzo["cifre"])
        else:
            testo += "".join(pezzo.groups(""))
    return testo.strip()


def cifre_in_excel(numero: Decimal, maschera: str) -> str:
    if maschera.lower() in ("general", "@", ""):
        if numero % 1:
            numero = Decimal(f"{numero:.10g}")
        return f"{numero.normalize():f}".replace(".", ",")
    migliaia = len(maschera) - len(maschera.rstrip(","))  # ogni virgola in fondo vale mille
    interi, _, decimali = maschera.rstrip(",").partition(".")
    precisione = Decimal(1).scaleb(-len(decimali))
    arrotondato = numero.scaleb(-3 * migliaia).quantize(precisione, ROUND_HALF_UP)
    prima, _, dopo = f"{arrotondato:f}".partition(".")
    if "," in interi:
        prima = f"{int(prima):,}".replace(",", ".")
    else:
        prima = prima.zfill(interi.count("0"))
    dopo = dopo.rstrip("0").ljust(decimali.count("0"), "0")
    return f"{prima},{dopo}".rstrip(",")


def data_in_excel(data: datetime, formato: str) -> str:
    """Le sole parti di una data che il formato mostra, nell'ordine italiano."""
    data += timedelta(milliseconds=500)
    con_il_giorno = bool(GIORNO_IN_CIFRE.search(formato))
    con_l_anno = "y" in formato
    parti = []
    if "ddd" in formato:
        parti.append(GIORNI[data.weekday()])
    if "mmm" in formato:
        parti += [str(data.day)] * con_il_giorno
        parti.append(MESI[data.month - 1])
        parti += [str(data.year)] * con_l_anno
    elif con_il_giorno or con_l_anno:
        parti.append(data.strftime("%d/" * con_il_giorno + "%m" + "/%Y" * con_l_anno))
    if "h" in formato:
        parti.append(f"{data:%H:%M}")
    testo = " ".join(parti) or f"{data:%d/%m/%Y %H:%M}"
    return testo.removesuffix(" 00:00")


# ── attrezzi/documenti/office.py ──
# Ciò che hanno in comune Word ed Excel: un archivio zip di file XML.

INIZIO_DI_UN_VECCHIO_FILE = b"\xd0\xcf\x11\xe0"  # lo ha anche uno protetto da password
PUNTI_PER_EMU = 1 / 12_700  # l'unità di misura dei disegni di Office


def parti_di(file: Path | io.BytesIO) -> dict[str, bytes]:
    """I file contenuti nell'archivio, per nome."""
    if isinstance(file, Path):
        rifiuta_se_protetto(file)
    with zipfile.ZipFile(file) as archivio:
        if sum(voce.file_size for voce in archivio.infolist()) > MAX_BYTE:
            raise Errore(
                f"{file} supera, una volta aperto, il limite di 50 MB: dividilo in più file."
            )
        return {nome: archivio.read(nome) for nome in archivio.namelist()}


def rifiuta_se_protetto(file: Path) -> None:
    with file.open("rb") as aperto:
        if aperto.read(len(INIZIO_DI_UN_VECCHIO_FILE)) == INIZIO_DI_UN_VECCHIO_FILE:
            raise Errore(
                f"{file} è protetto da password, o è in un vecchio formato: "
                f"aprilo e salvalo come {file.suffix.lower()}, senza password."
            )


# ── attrezzi/documenti/schede.py ──
# Le due forme di un documento: le righe lette e le schede tagliate.

# «Pagina 2 di 7», «- 2 -»
NUMERO_DI_PAGINA = re.compile(r"(?i)[-– ]*(pag\w*\.? *)?(\d{0,4})( *(di|/) *\d*)?[-– ]*")
FINISCE_CON_UN_INTERO = re.compile(r"(?<![\d,.:])\d+$|\d\.\d{3}$")  # «costa 12», «1.200»
FINISCE_CON_UN_ORA = re.compile(r"(?i)(alle|ore) [0-9]+$")  # «alle 18»
DUE_CIFRE = re.compile(r"\d\d(?!\d)")
APICI = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
AREA_DI_UN_LOGO = 24_000  # in punti quadrati, cioè circa 30 cm²
LATO_DI_UN_FREGIO = 50
TITOLI_DI_UNA_SCHEDA = 2


class Riga(NamedTuple):
    """Una riga di documento, di qualunque formato. I titoli cominciano con #, come in Markdown."""

    testo: str
    pagina: int | None = None
    riga: int | None = None  # solo per le righe di una tabella
    tabella: str = ""  # il titolo di quella tabella, o del reparto di un listino
    articolo: str | None = None  # il numero dell'articolo che comincia qui
    colonne: tuple[str, ...] = ()  # i nomi delle colonne di quella tabella
    avviso: str = ""  # al posto del testo: ciò che qui non si è potuto leggere


def ultimi_titoli(titolo: str) -> list[str]:
    """Di «Listino › Adulti › Mattina», quelli che accompagnano una scheda: Adulti e Mattina."""
    return titolo.split(" › ")[-TITOLI_DI_UNA_SCHEDA:]


class Scheda(NamedTuple):
    """Un brano che ha senso da solo, e il posto da cui viene."""

    file: str
    articolo: str | None
    testo: str
    titolo: str = ""
    pagina: int | None = None
    riga: int | None = None
    punteggio: float = 0.0

    @property
    def titoli(self) -> list[str]:
        """I due titoli più vicini. Un articolo si spiega da sé, e non ne ha bisogno."""
        if self.articolo or not self.titolo:
            return []
        return ultimi_titoli(self.titolo)

    @property
    def con_i_titoli(self) -> str:
        """Il periodo in cui vale un prezzo è scritto spesso sopra la sua tabella."""
        return "; ".join([*self.titoli, self.testo])

    @property
    def fonte(self) -> str:
        posti = {"art.": self.articolo, "pag.": self.pagina, "riga": self.riga}
        noti = [f"{nome} {posto}" for nome, posto in posti.items() if posto]
        return ", ".join([self.file, *self.titoli, *noti])

    @property
    def da_indicizzare(self) -> str:
        """Il testo con il suo contesto.

        A una riga di tabella serve sapere che viene dal «listino».
        """
        titoli = [titolo for titolo in self.titoli if not self.testo.startswith(titolo)]
        if self.articolo:
            return self.testo
        return ": ".join([Path(self.file).stem, *titoli, self.testo])

    def in_json(self) -> Json:
        sempre = ("articolo", "punteggio")
        return {nome: voce for nome, voce in self._asdict().items() if voce or nome in sempre}


class Letto(NamedTuple):
    """Ciò che si è letto da un file, e ciò che è rimasto fuori."""

    file: str
    caratteri: int
    schede: list[Scheda]
    tabelle: list[dict[str, object]]
    avvisi: list[str]


def figura(
    larghezza: float, altezza: float, pagina: int | None = None, dove: str = ""
) -> list[Riga]:
    """L'avviso per un'immagine che potrebbe contenere un listino.

    Le misure sono in punti: un logo resta sotto.
    """
    avviso = (
        f"c'è un'immagine{dove}, che non leggo. Se contiene prezzi, orari o regole, ricopiali come"
        " testo."
    )
    grande = larghezza * altezza > AREA_DI_UN_LOGO and min(larghezza, altezza) > LATO_DI_UN_FREGIO
    return [Riga("", pagina, avviso=avviso)] if grande else []


def in_apice(prima: str, testo: str) -> str:
    """Un testo scritto in alto.

    Due cifre dopo un numero sono i centesimi, le altre restano apici.
    """
    if FINISCE_CON_UN_INTERO.search(prima) and DUE_CIFRE.match(testo):
        segno = ":" if FINISCE_CON_UN_ORA.search(prima) else ","
        return segno + testo
    if prima.endswith(",") or testo[:1] in ",.:":
        return testo
    return testo.translate(APICI)


# ── attrezzi/documenti/colonne.py ──
# Quale riga di una tabella dà i nomi alle colonne.

Celle = dict[int, str]  # le celle piene di una riga, ognuna con la sua colonna

NUMERO_NON_ANNO = re.compile(r"\b(?!20\d\d\b)\d+")  # «45», ma non «2027»
PAROLE_DI_UN_NOME = 6  # una cella che ne ha di più è una frase


def distinte(celle: Celle) -> list[str]:
    """Le celle unite valgono per una."""
    return list(dict.fromkeys(celle.values()))


def forma(cella: str) -> str:
    """Una cella con # al posto dei numeri. Un anno resta: può essere il nome di una colonna."""
    return NUMERO_NON_ANNO.sub("#", cella)


def solo_nomi(celle: Celle) -> bool:
    return not any(carattere.isdigit() for cella in celle.values() for carattere in cella)


def trova_colonne(righe: list[Celle]) -> tuple[int, Celle]:
    """Dove comincia la tabella, sotto gli eventuali titoli, e i nomi delle colonne se li ha."""
    meta = max((len(distinte(riga)) for riga in righe), default=0) / 2
    for i, (riga, sotto) in enumerate(pairwise(righe)):
        if nomi := su_due_righe(riga, sotto, e_la_prima=i == 0):
            return i + 1, nomi
        e_un_titolo = len(distinte(riga)) <= meta or (solo_nomi(sotto) and max(sotto) > max(riga))
        if not e_un_titolo:
            return i, {} if e_gia_un_dato(riga, sotto) else riga
    return 0, {}


def e_gia_un_dato(riga: Celle, sotto: Celle) -> bool:
    """Come «Mensile; 45» sopra «Annuale; 400», o «Arrivo; dalle 15:00» in un elenco di voci."""
    if any(cella != forma(cella) == forma(sotto.get(c, "")) for c, cella in riga.items()):
        return True
    if len(riga) != 2:
        return False
    voce, valore = riga.values()
    continua_la_voce = voce[0].isupper() and valore[0].islower() and " " in valore
    return "#" in forma(valore) or continua_la_voce or len(valore.split()) > PAROLE_DI_UN_NOME


def su_due_righe(riga: Celle, sotto: Celle, e_la_prima: bool) -> Celle:
    """I nomi di un'intestazione come «Prezzo» sopra «Soci» e «Ospiti»; niente, se non lo è."""
    prima = min(riga | sotto)
    if prima not in sotto and solo_nomi(sotto):
        riga = distesa(riga, sotto)
    divisa = any(riga[c] == riga.get(c + 1) and sotto.get(c) != sotto.get(c + 1) for c in riga)
    if not divisa or (len(distinte(riga)) == 1 and prima in riga):
        return {}
    stessa_voce = prima not in sotto or sotto[prima] == riga.get(prima) == forma(sotto[prima])
    if not (solo_nomi(sotto) or (stessa_voce and e_la_prima)):
        return {}
    nomi = {}
    for c, nome in sorted((riga | sotto).items()):
        nomi[c] = nome if riga.get(c, nome) == nome else f"{riga[c]} {nome}"
    return nomi


def distesa(riga: Celle, sotto: Celle) -> Celle:
    """Chi non unisce le celle lascia vuote quelle a destra del nome: vale anche per loro."""
    piena = dict(riga)
    for c in sorted(sotto):
        if c not in piena and c - 1 in piena and c - 1 in sotto:
            piena[c] = piena[c - 1]
    return piena


def nuove_colonne(riga: Celle, sotto: Celle, sopra: list[Celle]) -> bool:
    """Vero per una riga di nomi che ne ripete uno di sopra, o che passa tra prezzi e orari."""
    dati_sotto = tipi_di_dato([sotto])
    dati_sopra = tipi_di_dato(sopra)
    if tipi_di_dato([riga]) or not (dati_sotto and dati_sopra):
        return False
    _, nomi_sopra = trova_colonne(sopra)
    if set(riga.values()) & set(nomi_sopra.values()):
        return True
    return ("orari" in dati_sotto) != ("orari" in dati_sopra)


def tipi_di_dato(righe: list[Celle]) -> set[str]:
    forme = [forma(cella) for celle in righe for cella in celle.values()]
    return {"orari" if "#:#" in cella else "numeri" for cella in forme if "#" in cella}


# ── attrezzi/documenti/affiancate.py ──
# Più tabelle una accanto all'altra, come in un listino che deve stare in una pagina.

RIGHE_DI_TITOLI = 5  # al più, sopra i nomi delle colonne


def separa_affiancate(tabella: dict[int, Celle]) -> Iterator[dict[int, Celle]]:
    """Dove i nomi delle colonne ricominciano da capo, comincia un'altra tabella."""
    righe = list(tabella.values())
    intestazione, inizi = intestazione_ripetuta(righe)
    if not inizi:
        yield tabella
        return
    ultima_colonna = max(max(celle) for celle in righe)
    for inizio, fine in pairwise([*inizi, ultima_colonna + 1]):
        parte = {}
        for n, (posto, celle) in enumerate(tabella.items()):
            sue = {colonna: testo for colonna, testo in celle.items() if inizio <= colonna < fine}
            titolo_di_tutte = n < intestazione and len(distinte(celle)) == 1
            if titolo_di_tutte:
                parte[posto] = {inizio: distinte(celle)[0]}
            elif sue:
                parte[posto] = sue
        yield parte


def intestazione_ripetuta(righe: list[Celle]) -> tuple[int, list[int]]:
    """La riga con i nomi, e la colonna da cui comincia ogni tabella. Nessuna, se è una sola."""
    for n, (riga, sotto) in enumerate(pairwise(righe[: RIGHE_DI_TITOLI + 2])):
        inizi = dove_ricomincia(riga)
        if not inizi or e_gia_un_dato(riga, sotto):
            continue
        sopra_solo_titoli = all(len(distinte(celle)) <= len(inizi) for celle in righe[:n])
        # Una colonna più a sinistra, con o senza nome, dice di che cosa parla l'intera riga.
        niente_a_sinistra = all(min(celle) >= inizi[0] for celle in righe)
        if sopra_solo_titoli and niente_a_sinistra:
            return n, inizi
    return 0, []


def dove_ricomincia(riga: Celle) -> list[int]:
    """In «Corso, Prezzo, Corso, Prezzo», le due colonne di «Corso»."""
    nomi = list(riga.values())
    volte = nomi.count(nomi[0])
    primi_nomi = nomi[: len(nomi) // volte]
    if volte == 1 or len(primi_nomi) == 1 or nomi != primi_nomi * volte:
        return []
    return list(riga)[:: len(primi_nomi)]


# ── attrezzi/documenti/gruppi.py ──
# Le righe di una tabella che non sono dati, ma dicono di che cosa parlano quelle sotto.

LUNGHEZZA_DI_UN_GRUPPO = 60
LUNGHEZZA_DEI_TITOLI = 150  # se non finiscono come una frase


def trova_gruppi(tabella: dict[int, Celle], inizio: int, colonne: Celle) -> dict[int, str]:
    """Per ognuna di quelle righe, il nome del gruppo che apre. Vale fino al prossimo."""
    gruppi = {}
    for i, (posto, celle) in enumerate(tabella.items()):
        if not apre_un_gruppo(celle, tabella.get(posto + 1, {}), tra_i_dati=i >= inizio):
            continue
        gruppi[posto] = distinte(celle)[0]
        sopra = tabella.get(posto - 1, {})
        if i <= inizio or not fa_da_nome(sopra):
            continue
        # Il nome prende due righe. Ma attaccata ai dati di prima, quella sopra è una loro nota.
        staccata = tabella.get(posto - 2, colonne) == colonne
        if staccata or sopra == celle:
            nome = " ".join(dict.fromkeys([*sopra.values(), *celle.values()]))
            gruppi[posto - 1] = nome
            gruppi[posto] = nome
    return gruppi


def apre_un_gruppo(celle: Celle, sotto: Celle, tra_i_dati: bool) -> bool:
    """Un giorno, o una riga tutta unita, subito sopra dei dati."""
    testo, *altri = distinte(celle)
    if altri or len(distinte(sotto)) < 2:
        return False
    e_un_giorno = testo.lower().startswith(GIORNI) and len(testo) <= LUNGHEZZA_DI_UN_GRUPPO
    return e_un_giorno or (tra_i_dati and fa_da_nome(celle))


def fa_da_nome(celle: Celle) -> bool:
    tutta_unita = len(celle) > 1 and len(distinte(celle)) == 1
    if not tutta_unita:
        return False
    testo = distinte(celle)[0]
    massimo = LUNGHEZZA_DI_UN_GRUPPO if testo.endswith((".", "!", "?")) else LUNGHEZZA_DEI_TITOLI
    return len(testo) <= massimo


# ── attrezzi/documenti/tabelle.py ──
# Le tabelle di ogni formato: a ogni valore il nome della sua colonna.

RIGHE_DA_CONFRONTARE = 50


def da_tabella(
    tabella: Iterable[Iterable[str | None] | None],
    titolo: str = "",
    pagina: int | None = None,
    intestata: bool = True,
) -> Iterator[Riga]:
    """Ogni riga di una tabella, con il nome della colonna accanto a ogni valore.

    Le celle unite arrivano ripetute, e una riga nascosta è None.
    `intestata` è falso quando il file dice che non c'è una riga con i nomi delle colonne.
    """
    numeri: list[int] = []  # quelli che le righe visibili hanno nel file
    piene = {}
    for numero, riga in enumerate(tabella, start=1):
        if riga is not None:
            testi = [" ".join((cella or "").split()) for cella in riga]
            celle = {colonna: testo for colonna, testo in enumerate(testi) if testo}
            if celle:
                piene[len(numeri)] = celle
            numeri.append(numero)
    for una in separa_tabelle(piene):
        for parte in separa_affiancate(una) if intestata else [una]:
            for posto, letta in righe_della_tabella(parte, titolo, intestata):
                yield letta._replace(pagina=pagina, riga=numeri[posto])


def righe_della_tabella(
    tabella: dict[int, Celle], titolo: str, intestata: bool
) -> Iterator[tuple[int, Riga]]:
    inizio, colonne = trova_colonne(list(tabella.values())) if intestata else (0, {})
    titoli = [titolo] if titolo else []
    gruppi = trova_gruppi(tabella, inizio, colonne)
    gruppo = ""
    for i, (posto, celle) in enumerate(tabella.items()):
        valori = distinte(celle)
        if posto in gruppi:
            gruppo = gruppi[posto]
        elif i < inizio and len(" ".join(titoli + valori)) <= LUNGHEZZA_DEI_TITOLI:
            titoli.append(" ".join(valori))
        elif i < inizio:
            yield posto, Riga("; ".join(valori), tabella=" › ".join(titoli))
        elif not colonne or (i > inizio and celle != colonne):
            testo = con_i_nomi(celle, colonne)
            if gruppo:
                testo = f"{gruppo}; {testo}"
            yield posto, Riga(testo, tabella=" › ".join(titoli), colonne=tuple(colonne.values()))


def con_i_nomi(celle: Celle, colonne: Celle) -> str:
    """Una cella unita si scrive una volta sola, se le sue colonne non hanno nomi diversi."""
    voci = [f"{colonne[c]}: {cella}" if c in colonne else cella for c, cella in celle.items()]
    scritte: list[str] = []
    for voce, ripetute in groupby(voci):
        e_un_valore = not colonne and len(voce.split()) == 1  # «Telo; 2; 2» sono due prezzi
        scritte += ripetute if e_un_valore else [voce]
    return "; ".join(scritte)


def separa_tabelle(righe: dict[int, Celle]) -> Iterator[dict[int, Celle]]:
    """Un foglio può avere più tabelle, una sotto l'altra,
    divise da una riga vuota o da un titolo.
    """
    tabella: dict[int, Celle] = {}
    titoli: dict[int, Celle] = {}  # non si sa ancora di quale tabella sono
    for n, celle in righe.items():
        staccata = n - 1 not in tabella
        chiude = not staccata and n + 1 not in righe  # come una nota in fondo
        if len(distinte(celle)) == 1 and not chiude:
            titoli[n] = celle
            continue
        if staccata:
            sopra = list(islice(tabella.values(), RIGHE_DA_CONFRONTARE))
            if nuove_colonne(celle, righe.get(n + 1, {}), sopra):
                yield tabella
                tabella = {}
        tabella |= titoli | {n: celle}
        titoli = {}
    yield tabella | titoli


# ── attrezzi/documenti/excel.py ──
# Il lettore dei fogli Excel.

DISEGNO = re.compile(rb"(?s)<(?:xdr:)?\w+Anchor\b.*?Anchor>")
MISURE_DEL_DISEGNO = re.compile(rb'cx="([1-9]\d*)" cy="(\d+)"')
RIEMPIMENTO_VUOTO = re.compile(rb"<fill ?/>|<fill></fill>")
CELLA_PIENA = re.compile(rb'<c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>')  # <c r="B2">
CELLE_UNITE = re.compile(rb'(?<=<mergeCell )ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')  # ref="A1:D1"
CON_UN_FILTRO = "un filtro nasconde delle righe, che non leggo. Se valgono, toglilo e salva."


def da_excel(file: Path) -> Iterator[Riga]:
    """Excel: ciò che si vede di ogni foglio, con i valori scritti come li mostra il programma."""
    from openpyxl import load_workbook

    copia = io.BytesIO()
    with zipfile.ZipFile(copia, "w") as archivio:
        for nome, xml in parti_di(file).items():
            archivio.writestr(nome, per_openpyxl(xml) if nome.endswith(".xml") else xml)
            if "drawings/" in nome:
                yield from disegni_in(xml)
    con_i_valori = load_workbook(copia, data_only=True)
    con_le_formule = load_workbook(copia)
    for foglio, formule in zip(con_i_valori, con_le_formule, strict=True):
        if foglio.sheet_state != "visible":
            continue
        if foglio.auto_filter.filterColumn:
            yield Riga("", avviso=CON_UN_FILTRO)
        yield from da_tabella(righe_visibili(foglio, formule, file), foglio.title)


def disegni_in(xml: bytes) -> Iterator[Riga]:
    for disegno in DISEGNO.findall(xml):
        if misure := MISURE_DEL_DISEGNO.search(disegno):
            yield from figura(int(misure[1]) * PUNTI_PER_EMU, int(misure[2]) * PUNTI_PER_EMU)
        else:
            yield from figura(math.inf, math.inf)


def righe_visibili(foglio: Worksheet, formule: Worksheet, file: Path) -> Iterator[list[str] | None]:
    """Al posto di una riga nascosta c'è None, così le altre conservano il loro numero."""
    righe_nascoste = {n for n, riga in foglio.row_dimensions.items() if riga.hidden}
    colonne_nascoste = colonne_nascoste_in(foglio)

    valori = {}
    for (riga, colonna), cella in celle_usate(foglio).items():
        if cella.value is not None:
            scritto = come_in_excel(cella.value, cella.number_format)
            valori[riga, colonna] = "" if cella.font.strike else scritto
        elif riga in righe_nascoste or colonna in colonne_nascoste:
            continue
        elif cella.data_type == "n" and formule.cell(riga, colonna).data_type == "f":
            causa = f"la formula in {cella.coordinate} non ha un valore"
            raise Errore(f"In {file} {causa}: apri il file e salvalo.")
    for unite in foglio.merged_cells.ranges:
        valori |= dict.fromkeys(unite.cells, valori.get((unite.min_row, unite.min_col), ""))

    colonne = sorted({colonna for _, colonna in valori} - colonne_nascoste)
    usate = {riga for riga, _ in valori}
    for riga in range(1, max(usate, default=0) + 1):
        if riga in righe_nascoste:
            yield None
        elif riga in usate:
            yield [valori.get((riga, colonna), "") for colonna in colonne]
        else:
            yield []


def colonne_nascoste_in(foglio: Worksheet) -> set[int]:
    nascoste: set[int] = set()
    for gruppo in foglio.column_dimensions.values():
        if gruppo.hidden:
            nascoste.update(range(gruppo.min, gruppo.max + 1))
    return nascoste


def per_openpyxl(xml: bytes) -> bytes:
    """Completa i riempimenti vuoti, che openpyxl rifiuta, e ferma le celle unite con i dati."""
    xml = RIEMPIMENTO_VUOTO.sub(b"<fill><patternFill/></fill>", xml)
    piene = CELLA_PIENA.findall(xml) if b"<mergeCell " in xml else []
    if not piene:
        return xml

    def da_sinistra(colonna: bytes) -> tuple[int, bytes]:
        return len(colonna), colonna  # Z viene prima di AA

    ultima_colonna = max((colonna for colonna, _ in piene), key=da_sinistra)
    ultima_riga = max(int(riga) for _, riga in piene)

    def accorcia(unite: re.Match[bytes]) -> bytes:
        colonna = max(unite[1], min(unite[3], ultima_colonna, key=da_sinistra), key=da_sinistra)
        riga = max(int(unite[2]), min(int(unite[4]), ultima_riga))
        return b'ref="%s%s:%s%d"' % (unite[1], unite[2], colonna, riga)

    return CELLE_UNITE.sub(accorcia, xml)


# ── attrezzi/documenti/pdf_parole.py ──
# Le linee di una pagina PDF, come le dà LiteParse, e il posto di ogni loro parola.

# Le distanze si misurano in altezze del carattere.
SPAZIO_TRA_COLONNE = 0.8
RIENTRO = 10  # al più, tra un segno e ciò che lo segue
STESSA_PAROLA = 0.05
STESSO_POSTO = 0.2
PASSO_DI_UN_PARAGRAFO = 1.3  # rispetto al passo tra le linee vicine
LINEA_SALTATA = 2.2
LETTERE_DI_UNA_BRICIOLA = 2  # in media
MAX_BRICIOLE = 25

SEGNO_DI_ELENCO = re.compile(r"\W|\w{1,2}[.)]|[\d.]+[.)]|(?i:art\S*) \d+\S*")  # «-», «a)», «Art. 2»
PUNTINI_DI_GUIDA = re.compile(r"[.…]{4,}")  # «Caffè ........ 1,30»
ACCENTO_STACCATO = re.compile(r"([`´])([aeiouıAEIOU])\b|([aeiouAEIOU]) ?([`´])(?!\w)")  # «citt`a»
PALLINI_DI_WORD = str.maketrans("\uf0b7\uf0a7", "•▪")  # fuori dal loro font non si vedono
ACCENTI = {"`": "\u0300", "´": "\u0301"}
PAROLA_SPEZZATA = re.compile(r"(?<=[^\W\d_]{2})[-\x02\xad]\n(?=[a-zà-ù])")  # «abbo-», «namento»


class Pezzo(NamedTuple):
    """Del testo dentro un rettangolo, misurato dall'angolo in alto a sinistra."""

    testo: str
    sinistra: float
    alto: float
    destra: float
    basso: float

    @property
    def centro(self) -> tuple[float, float]:
        return (self.sinistra + self.destra) / 2, (self.alto + self.basso) / 2

    @property
    def altezza(self) -> float:
        return self.basso - self.alto

    def contiene(self, x: float, y: float) -> bool:
        return self.sinistra <= x < self.destra and self.alto <= y < self.basso

    def racchiude(self, altro: Pezzo) -> bool:
        """A meno di un punto."""
        in_larghezza = self.sinistra - 1 < altro.sinistra and altro.destra < self.destra + 1
        return in_larghezza and self.alto - 1 < altro.alto and altro.basso < self.basso + 1

    def con(self, altro: Pezzo, spazio: str) -> Pezzo:
        testo = self.testo + spazio + altro.testo
        return self._replace(testo=testo, destra=max(self.destra, altro.destra))


Linea = list[Pezzo]


def parole_della_voce(voce: liteparse.TextItem, posto: Pezzo) -> list[Pezzo]:
    """Dove stanno gli spazi lo dice il testo della voce: i riquadri dividerebbero «11» da «.50»."""
    trovate: list[Pezzo] = []
    resto = voce.text
    for riquadro in voce.words or []:
        destra = riquadro.x + riquadro.width
        pezzo = Pezzo(riquadro.text, riquadro.x, posto.alto, destra, posto.basso)
        if trovate and resto.startswith(riquadro.text):
            trovate[-1] = trovate[-1].con(pezzo, "")
        else:
            trovate.append(pezzo)
        resto = resto.lstrip().removeprefix(riquadro.text)
    if [parola.testo for parola in trovate] != voce.text.split():
        return [posto]
    return trovate


def senza_puntini(parola: Pezzo) -> list[Pezzo]:
    """I puntini che portano l'occhio da una voce al suo prezzo valgono come spazio bianco."""
    prima, *altre = PUNTINI_DI_GUIDA.split(parola.testo)
    if not altre:
        return [parola]
    dopo = " ".join(altre).strip()
    lettera = (parola.destra - parola.sinistra) / len(parola.testo)  # larghezza media
    voce = parola._replace(testo=prima.strip(), destra=parola.sinistra + lettera * len(prima))
    valore = parola._replace(testo=dopo, sinistra=parola.destra - lettera * len(dopo))
    return [pezzo for pezzo in (voce, valore) if pezzo.testo]


def senza_spaziatura(parole: list[Pezzo], riscontro: str) -> list[Pezzo]:
    """Con le lettere distanziate LiteParse legge «3,5 0».

    Si riunisce ciò che nel riscontro è unito.
    """
    intere = set(riscontro.split())
    in_ordine = f" {' '.join(riscontro.split())} "
    unite = []
    inizio = 0
    while inizio < len(parole):
        parola = fin_qui = spaziata = parole[inizio]
        usate = 1
        for quante, briciola in enumerate(parole[inizio + 1 : inizio + MAX_BRICIOLE], start=2):
            lontana = briciola.sinistra - fin_qui.destra > SPAZIO_TRA_COLONNE * briciola.altezza
            if lontana or not alla_stessa_altezza(fin_qui, briciola):
                break
            fin_qui = fin_qui.con(briciola, "")
            spaziata = spaziata.con(briciola, " ")
            corte = len(fin_qui.testo) <= LETTERE_DI_UNA_BRICIOLA * quante
            if corte and fin_qui.testo in intere and f" {spaziata.testo} " not in in_ordine:
                parola = fin_qui
                usate = quante
        unite.append(parola)
        inizio += usate
    return unite


def in_linee(pezzi: Iterable[Pezzo]) -> list[Linea]:
    """Le linee dall'alto in basso. In ognuna, le parole vicine formano un pezzo solo."""
    linee: list[Linea] = []
    for pezzo in sorted(pezzi, key=lambda pezzo: pezzo.centro[1]):
        if linee and alla_stessa_altezza(linee[-1][0], pezzo):
            linee[-1].append(pezzo)
        else:
            linee.append([pezzo])
    return [accostati(linea) for linea in linee]


def alla_stessa_altezza(uno: Pezzo, altro: Pezzo) -> bool:
    return abs(uno.centro[1] - altro.centro[1]) < min(uno.altezza, altro.altezza) * 0.7


def accostati(parole: list[Pezzo]) -> Linea:
    prima, *altre = sorted(parole, key=lambda parola: parola.sinistra)
    linea = [prima]
    for precedente, parola in pairwise([prima, *altre]):
        altezza = parola.altezza or 1
        spostata = (parola.sinistra - precedente.sinistra) / altezza
        distanza = (parola.sinistra - linea[-1].destra) / altezza
        if parola.testo == precedente.testo and spostata < STESSO_POSTO:
            continue  # è stampata due volte, per sembrare in grassetto
        if abs(distanza) < STESSA_PAROLA:
            linea[-1] = linea[-1].con(parola, "")
        elif distanza < SPAZIO_TRA_COLONNE or (distanza < RIENTRO and aspetta(linea, parola)):
            linea[-1] = linea[-1].con(parola, " ")
        else:
            linea.append(parola)
    return linea


def aspetta(linea: Linea, parola: Pezzo) -> bool:
    """Vero se la linea finisce con un segno che non sta da solo: «a)» in testa, o «€»."""
    *prima, ultimo = linea
    if not prima:
        return bool(SEGNO_DI_ELENCO.fullmatch(ultimo.testo))
    e_del_numero_prima = prima[-1].testo[0].isdigit() and prima[-1].testo[-1].isdigit()
    return ultimo.testo == "€" and parola.testo[0].isdigit() and not e_del_numero_prima


def in_paragrafi(linee: list[Linea]) -> list[list[Linea]]:
    """I passi tra le linee si misurano come se avessero tutte lo stesso corpo.

    L'occhio guarda il bianco: sopra una nota in piccolo il passo è corto, a parità di bianco.
    """
    if not linee:
        return []
    corpo = median(linea[0].altezza for linea in linee)
    passi = [sotto[0].alto - sopra[0].basso + corpo for sopra, sotto in pairwise(linee)]
    paragrafi = [[linee[0]]]
    for n, linea in enumerate(linee[1:]):
        if passi[n] > LINEA_SALTATA * corpo or e_uno_stacco(passi, n):
            paragrafi.append([])
        paragrafi[-1].append(linea)
    return paragrafi


def e_uno_stacco(passi: list[float], n: int) -> bool:
    """Un passo più lungo del solito. Ma una linea sola sta con il testo che ha più vicino: un
    piatto con la sua descrizione, anche se le linee di questa sono più strette.
    """
    solito = min(passi[max(0, n - 2) : n + 3])
    accanto = passi[n - 1 : n] if n else passi[1:2]
    sta_con_il_seguito = PASSO_DI_UN_PARAGRAFO * passi[n] < min(accanto, default=0)
    return passi[n] > PASSO_DI_UN_PARAGRAFO * solito and not sta_con_il_seguito


def testo_pdf(pezzi: Iterable[Pezzo]) -> str:
    """Il testo: una linea per riga, e una riga vuota tra i paragrafi."""
    testo = ""
    for paragrafo in in_paragrafi(in_linee(pezzi)):
        for linea in paragrafo:
            testo += " ".join(pezzo.testo for pezzo in linea) + "\n"
        testo += "\n"
    return ricomposto(testo.strip().translate(PALLINI_DI_WORD))


def ricomposto(testo: str) -> str:
    """Riunisce le parole spezzate a fine riga, e le lettere
    agli accenti che LaTeX stampa a parte.
    """

    def accentata(trovato: re.Match[str]) -> str:
        vocale = (trovato[2] or trovato[3]).replace("ı", "i")
        return unicodedata.normalize("NFC", vocale + ACCENTI[trovato[1] or trovato[4]])

    testo = PAROLA_SPEZZATA.sub("", testo).replace("\x02", "-")
    return ACCENTO_STACCATO.sub(accentata, testo)


# ── attrezzi/documenti/pdf_elenchi.py ──
# Gli elenchi di prezzi uno accanto all'altro, senza bordi, come in un menù o in un pieghevole.

# «€ 8», «da 8 euro», «8,50»
SOLO_UN_PREZZO = re.compile(
    r"(?i)([a-z]{1,2} )?((€|euro) ?\d[\d.,/]*|\d[\d.,/]* ?(€|euro)|\d[\d.]*,\d\d)"
)
PREZZI_DI_UN_ELENCO = 3  # almeno
INIZIO_DI_UN_ELENCO = 3  # in altezze del carattere: fin lì ci sono i nomi, e nessun prezzo


class Zona(NamedTuple):
    """Una parte di pagina che si legge dall'alto in basso."""

    pezzi: list[Pezzo]
    attorno: list[Pezzo]  # dove può stare il suo titolo


class Corridoio(NamedTuple):
    """Una striscia bianca verticale, e le linee che divide."""

    x: float
    inizio: int
    fine: int


def separa_elenchi(zona: Zona) -> Iterator[Zona]:
    """Ciò che precede gli elenchi, poi quello a sinistra, quello a destra e ciò che segue."""
    linee = in_linee(zona.pezzi)
    corridoi = list(corridoi_tra_elenchi(linee))
    if not corridoi:
        yield zona
        return
    x, inizio, fine = max(corridoi, key=lambda corridoio: corridoio.fine - corridoio.inizio)
    prima = pezzi_di(linee[:inizio])
    sinistra, destra = ai_due_lati(linee[inizio:fine], x)
    dopo = pezzi_di(linee[fine:])
    yield from separa_elenchi(Zona(prima, zona.attorno))
    yield from separa_elenchi(Zona(sinistra, zona.attorno + prima))
    yield from separa_elenchi(Zona(destra, zona.attorno + prima))
    yield from separa_elenchi(Zona(dopo, zona.attorno + prima + sinistra + destra))


def corridoi_tra_elenchi(linee: list[Linea]) -> Iterator[Corridoio]:
    pezzi = pezzi_di(linee)
    if len(prezzi_tra(pezzi)) < 2 * PREZZI_DI_UN_ELENCO:
        return
    for x in sorted({int(pezzo.sinistra) for pezzo in pezzi}):
        inizio = 0
        for attraversate, tratto in groupby(attraversa(linea, x) for linea in linee):
            fine = inizio + len(list(tratto))
            if not attraversate and sono_due_elenchi(*ai_due_lati(linee[inizio:fine], x)):
                yield Corridoio(x, inizio, fine)
            inizio = fine


def sono_due_elenchi(sinistra: list[Pezzo], destra: list[Pezzo]) -> bool:
    if min(len(prezzi_tra(sinistra)), len(prezzi_tra(destra))) < PREZZI_DI_UN_ELENCO:
        return False
    return comincia_con_dei_nomi(destra)


def comincia_con_dei_nomi(pezzi: list[Pezzo]) -> bool:
    """Falso per un altro valore della stessa voce, anche dopo un «ridotto» ripetuto a ogni riga."""
    primo = min(pezzi, key=lambda pezzo: pezzo.sinistra)
    margine = primo.sinistra + INIZIO_DI_UN_ELENCO * primo.altezza
    colonna = [pezzo for pezzo in pezzi if pezzo.sinistra < margine]
    nomi = [linea[0].testo for linea in in_linee(pezzi) if e_una_voce(linea)]
    sono_diversi = len(set(nomi)) >= max(PREZZI_DI_UN_ELENCO, len(nomi) / 2)
    return sono_diversi and not prezzi_tra(colonna)


def e_una_voce(linea: Linea) -> bool:
    """Un nome, e staccato da lui il suo prezzo."""
    return not prezzi_tra(linea[:1]) and bool(prezzi_tra(linea[1:]))


def attraversa(linea: Linea, x: float) -> bool:
    return any(pezzo.sinistra < x < pezzo.destra for pezzo in linea)


def ai_due_lati(linee: list[Linea], x: float) -> tuple[list[Pezzo], list[Pezzo]]:
    pezzi = pezzi_di(linee)
    sinistra = [pezzo for pezzo in pezzi if pezzo.sinistra < x]
    destra = [pezzo for pezzo in pezzi if pezzo.sinistra >= x]
    return sinistra, destra


def prezzi_tra(pezzi: list[Pezzo]) -> list[Pezzo]:
    return [pezzo for pezzo in pezzi if SOLO_UN_PREZZO.fullmatch(pezzo.testo)]


def pezzi_di(linee: list[Linea]) -> list[Pezzo]:
    return [pezzo for linea in linee for pezzo in linea]


# ── attrezzi/documenti/pdf_vista.py ──
# Una pagina PDF come la si vede: dritta, e senza le parole barrate o coperte.

MAX_PAGINE = 5000
SPESSORE_DI_UN_TRATTO = 2  # in punti
ALTEZZA_DI_UN_APICE = 0.8  # rispetto alla cifra che lo precede
PRIMA_DEI_CENTESIMI = re.compile(r"(?<=\d)(?=\d\d\b)")  # in «1250», dopo il 12
BIANCHI = ((1,), (1, 1, 1), (0, 0, 0, 0))  # in grigi, RGB e CMYK
LINEE_SOTTO_UNA_TOPPA = 4
LATO_DEL_DISEGNO = 1600  # in pixel
PUNTI_PER_POLLICE = 72
CARTA = 255  # un pixel senza inchiostro
# In altezze del carattere.
RIBATTUTA = 0.15  # meno della lettera più stretta
SPAZIO_NON_SCRITTO = 0.15
SALTO = 0.6
SOTTO_LA_RIGA = 0.2  # la gamba di una «p»
ALTEZZA_GONFIATA = 1.4  # da qui in su, due linee senza interlinea sembrerebbero una


def raddrizza(file: Path) -> bytes:
    """Il PDF con ogni pagina girata nel verso del suo testo, e ridotta a ciò che si vede."""
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(file.read_bytes())
    except pypdfium2.PdfiumError as errore:
        if "password" in str(errore).lower():
            raise Errore(f"{file} è protetto da password: salvane una copia senza.") from errore
        raise
    copia = io.BytesIO()
    with closing(pdf):
        if len(pdf) > MAX_PAGINE:
            raise Errore(
                f"{file} ha {len(pdf)} pagine, e il limite è 5.000: tieni quelle che servono."
            )
        for pagina in pdf:
            testo = pagina.get_textpage()
            versi: Counter[int] = Counter()
            for carattere in range(0, testo.count_chars(), 3):
                angolo = pypdfium2.raw.FPDFText_GetCharAngle(testo, carattere)
                versi[round(angolo / math.pi * 2)] += 1
            for quarti, _ in versi.most_common(1):
                pagina.set_rotation(-quarti % 4 * 90)
            if ha_scritte_aggiunte(pagina):
                pypdfium2.raw.FPDFPage_Flatten(pagina, pypdfium2.raw.FLAT_NORMALDISPLAY)
            pagina.set_mediabox(*pagina.get_bbox())
            pagina.close()
        pdf.save(copia)
    return copia.getvalue()


def ha_scritte_aggiunte(pagina: PdfPage) -> bool:
    """Una casella di testo messa con Anteprima o Acrobat si vede, ma non fa parte della pagina."""
    from pypdfium2 import raw

    tipi = set()
    for numero in range(raw.FPDFPage_GetAnnotCount(pagina)):
        aggiunta = raw.FPDFPage_GetAnnot(pagina, numero)
        tipi.add(raw.FPDFAnnot_GetSubtype(aggiunta))
        raw.FPDFPage_CloseAnnot(aggiunta)
    return raw.FPDF_ANNOT_FREETEXT in tipi


def riquadro(pagina: Page, lati: tuple[float, ...], testo: str = "") -> Pezzo:
    """Dalle misure di pdfplumber a quelle di LiteParse."""
    x, y = pagina.bbox[:2]
    return Pezzo(testo, lati[0] - x, lati[1] - y, lati[2] - x, lati[3] - y)


def riquadri(pagina: Page, oggetti: list[dict]) -> list[Pezzo]:
    pezzi = []
    for oggetto in oggetti:
        lati = (oggetto["x0"], oggetto["top"], oggetto["x1"], oggetto["bottom"])
        pezzi.append(riquadro(pagina, lati, oggetto.get("text", "")))
    return pezzi


def testo_nel_file(pagina: Page) -> str:
    """I caratteri come li legge pdfplumber: con gli spazi
    scritti nel file, e non quelli che sembrano.
    """
    con_gli_spazi = any(carattere["text"] == " " for carattere in pagina.chars)
    salto = SALTO if con_gli_spazi else SPAZIO_NON_SCRITTO
    testo = [carattere["text"] for carattere in pagina.chars[:1]]
    for prima, dopo in pairwise(pagina.chars):
        distanza = math.hypot(dopo["x0"] - prima["x1"], dopo["top"] - prima["top"])
        if distanza > salto * dopo["size"]:
            testo.append(" ")
        testo.append(dopo["text"])
    return "".join(testo)


def parole_pdf(letta: liteparse.ParsedPage, pagina: Page, riscontro: str = "") -> list[Pezzo]:
    """Le parole visibili, con i centesimi in apice separati dagli euro."""
    tratti = riquadri(pagina, pagina.lines + pagina.rects)
    tratti = [tratto for tratto in tratti if tratto.altezza < SPESSORE_DI_UN_TRATTO]
    apici = cifre_in_apice(pagina)
    coperte = lettere_coperte(pagina) + lettere_bianche_su_bianco(pagina)
    ribattute = lettere_ribattute(pagina)
    lettere = lettere_sulla_riga(pagina)
    tutte = []
    letti = []
    for voce in letta.text_items:
        posto = posto_della_voce(voce, lettere)
        letti.append(posto)
        tutte += parole_della_voce(voce, posto)
    tutte += parole_saltate(letti, pagina)
    visibili = []
    for parola in senza_spaziatura(tutte, riscontro):
        parola = senza_ribattute(parola, ribattute)
        if any(parola.contiene(*apice.centro) for apice in apici):
            parola = parola._replace(testo=PRIMA_DEI_CENTESIMI.sub(",", parola.testo))
        if not (e_barrata(parola, tratti) or e_coperta(parola, coperte)):
            visibili += senza_puntini(parola)
    return visibili


def lettere_sulla_riga(pagina: Page) -> dict[str, list[Pezzo]]:
    """Dove compare ogni lettera: alta quanto il suo corpo, e appoggiata dove è stata scritta."""
    lettere = defaultdict(list)
    for carattere, pezzo in zip(pagina.chars, riquadri(pagina, pagina.chars), strict=True):
        *_, riga_dal_fondo = carattere["matrix"]
        riga = pezzo.basso - (riga_dal_fondo - carattere["y0"])
        basso = riga + SOTTO_LA_RIGA * pezzo.altezza
        lettere[pezzo.testo].append(pezzo._replace(alto=basso - pezzo.altezza, basso=basso))
    return lettere


def posto_della_voce(voce: liteparse.TextItem, lettere: dict[str, list[Pezzo]]) -> Pezzo:
    """LiteParse si fida dell'altezza che il font dichiara, e che può invadere le linee vicine."""
    posto = Pezzo(voce.text.strip(), voce.x, voce.y, voce.x + voce.width, voce.y + voce.height)
    iniziali = [una for una in lettere.get(posto.testo[:1], []) if posto.contiene(*una.centro)]
    if not iniziali:
        return posto
    angolo = (posto.sinistra, posto.centro[1])
    iniziale = min(iniziali, key=lambda lettera: math.dist(lettera.centro, angolo))
    if posto.altezza < ALTEZZA_GONFIATA * iniziale.altezza:
        return posto
    return posto._replace(alto=iniziale.alto, basso=iniziale.basso)


def parole_saltate(letti: list[Pezzo], pagina: Page) -> list[Pezzo]:
    """Il testo orizzontale che pdfplumber vede dove LiteParse non ha letto niente.

    Succede con il corsivo fatto inclinando le lettere, che lui prende per una filigrana.
    """
    gia_letto = "".join(parole(" ".join(letto.testo for letto in letti)))

    def e_saltato(oggetto: dict) -> bool:
        verso_destra, verso_l_alto, *_ = oggetto.get("matrix") or (0, 0)
        if abs(verso_l_alto) >= verso_destra / 100 or "(cid:" in oggetto["text"]:
            return False
        x, y = riquadri(pagina, [oggetto])[0].centro
        return not any(letto.contiene(x, y) for letto in letti)

    resto = pagina.within_bbox(pagina.bbox).filter(e_saltato)
    saltate = []
    # Una linea per volta: prese da sole, le parole comuni sembrerebbero tutte già lette.
    for linea in in_linee(riquadri(pagina, resto.extract_words(keep_blank_chars=True))):
        for pezzo in linea:
            if "".join(parole(pezzo.testo)) not in gia_letto:
                saltate.append(pezzo._replace(testo=" ".join(pezzo.testo.split())))
    return saltate


def lettere_ribattute(pagina: Page) -> list[Pezzo]:
    """Quelle stampate di nuovo, appena più in là, per sembrare in grassetto."""
    ribattute = []
    for prima, dopo in pairwise(pagina.chars):
        scarto = math.hypot(dopo["x0"] - prima["x0"], dopo["top"] - prima["top"])
        if prima["text"] == dopo["text"] != " " and 0 < scarto < RIBATTUTA * dopo["size"]:
            ribattute.append(dopo)
    return riquadri(pagina, ribattute)


def senza_ribattute(parola: Pezzo, ribattute: list[Pezzo]) -> Pezzo:
    """Da «TTeelloo» a «Telo», se LiteParse non ci ha già pensato."""
    semplice = "".join(lettera.testo for lettera in ribattute if parola.contiene(*lettera.centro))
    if len(parola.testo) > len(semplice) and set(parola.testo) == set(semplice):
        return parola._replace(testo=semplice)
    return parola


def cifre_in_apice(pagina: Page) -> list[Pezzo]:
    apici = []
    for prima, dopo in pairwise(pagina.chars):
        due_cifre = (prima["text"] + dopo["text"]).isdecimal()
        if due_cifre and dopo["size"] < ALTEZZA_DI_UN_APICE * prima["size"]:
            apici.append(dopo)
    return riquadri(pagina, apici)


def e_barrata(parola: Pezzo, tratti: list[Pezzo]) -> bool:
    x, y = parola.centro
    return any(t.sinistra < x < t.destra and abs(t.alto - y) < parola.altezza / 5 for t in tratti)


def lettere_coperte(pagina: Page) -> list[Pezzo]:
    """Quelle su cui è stata poi disegnata una toppa bianca, come si fa per correggere un prezzo."""
    from pdfminer.layout import LTChar, LTContainer, LTCurve

    scritte: list[LTChar] = []
    coperte = []
    da_vedere = list(pagina.layout)[::-1]  # nell'ordine in cui sono disegnati
    while da_vedere:
        oggetto = da_vedere.pop()
        if isinstance(oggetto, LTChar):
            scritte.append(oggetto)
        elif isinstance(oggetto, LTContainer):
            da_vedere += list(oggetto)[::-1]
        elif isinstance(oggetto, LTCurve) and e_una_toppa(oggetto):
            toppa = Pezzo("", *oggetto.bbox)
            for lettera in scritte:
                piccola = toppa.altezza < LINEE_SOTTO_UNA_TOPPA * lettera.height
                if piccola and toppa.contiene(*Pezzo("", *lettera.bbox).centro):
                    coperte.append(pagina.process_object(lettera))
    return riquadri(pagina, coperte)


def e_una_toppa(disegno: LTCurve) -> bool:
    return disegno.fill and e_bianco(disegno.non_stroking_color) and len(set(disegno.pts)) == 4


def e_bianco(colore: object) -> bool:
    return (tuple(colore) if isinstance(colore, list | tuple) else (colore,)) in BIANCHI


def lettere_bianche_su_bianco(pagina: Page) -> list[Pezzo]:
    """Così si nasconde uno «0,00». Lo sfondo può essere di ogni genere: lo dice solo il disegno."""
    bianche = [lettera for lettera in pagina.chars if e_bianco(lettera["non_stroking_color"])]
    if not bianche:
        return []
    scala = LATO_DEL_DISEGNO / max(pagina.width, pagina.height)
    disegno = pagina.to_image(resolution=scala * PUNTI_PER_POLLICE).original.convert("L")
    invisibili = []
    for lettera in riquadri(pagina, bianche):
        _, y = lettera.centro
        a_meta_altezza = (
            lettera.sinistra * scala,
            y * scala,
            lettera.destra * scala,
            y * scala + 1,
        )
        if disegno.crop(a_meta_altezza).getextrema() == (CARTA, CARTA):
            invisibili.append(lettera)
    return invisibili


def e_coperta(parola: Pezzo, coperte: list[Pezzo]) -> bool:
    """Il prezzo nuovo sta nello stesso posto di quello coperto, ma ha altre cifre."""
    sotto = [lettera for lettera in coperte if parola.contiene(*lettera.centro)]
    return bool(sotto) and parola.testo.strip(".,;:") in "".join(lettera.testo for lettera in sotto)


# ── attrezzi/documenti/pdf_tabelle.py ──
# Le tabelle e le colonne di una pagina PDF. Ciò che non lo è chiaramente resta testo.

STACCO = 3  # in altezze del carattere: tanto spazio chiude una tabella, o due colonne
STACCO_TRA_RIGHE_ARIOSE = 6
PAROLE_DI_UN_VALORE = 3  # al più; una linea di prosa ne ha di più
LARGHEZZE_SIMILI = 0.6


class TabellaPdf(NamedTuple):
    area: Pezzo
    celle: list[list[str]]
    titolo: str = ""


def tabelle_con_bordi(pagina: Page, pezzi: list[Pezzo]) -> Iterator[TabellaPdf]:
    """Una cella unita vale per ogni riga e ogni colonna che copre."""
    for tabella in senza_sfondi_interni(pagina).find_tables():
        celle = [riquadro(pagina, lati) for lati in tabella.cells]
        dentro = {cella: [p for p in pezzi if cella.contiene(*p.centro)] for cella in celle}
        bordi = sorted({cella.sinistra for cella in celle})
        griglia = []
        for y in sorted({cella.alto for cella in celle}):
            riga = [""] * len(bordi)
            for cella in celle:
                coperte = [n for n, x in enumerate(bordi) if cella.contiene(x, y)]
                for n, testo in testi_della_cella(dentro[cella], coperte, bordi):
                    riga[n] = testo
            griglia.append(riga)
        area = riquadro(pagina, tabella.bbox)
        nell_area = sum(area.contiene(*pezzo.centro) for pezzo in pezzi)
        tutte_in_celle = sum(map(len, dentro.values())) == nell_area
        if tutte_in_celle and ha_righe_vere(griglia):
            yield TabellaPdf(area, griglia)


def senza_sfondi_interni(pagina: Page) -> Page:
    """Word colora una cella, e poi ogni sua linea: quei lati non si vedono, e non sono bordi."""
    pieni = [forma for forma in pagina.rects + pagina.curves if not forma["stroke"]]
    sfondi = [f for f in pieni if min(f["width"], f["height"]) > SPESSORE_DI_UN_TRATTO]
    interni = set()
    cella = None
    colore = None
    for sfondo, posto in zip(sfondi, riquadri(pagina, sfondi), strict=True):
        if cella and cella.racchiude(posto) and sfondo["non_stroking_color"] == colore:
            interni.add(id(sfondo))
        else:
            cella = posto
            colore = sfondo["non_stroking_color"]
    return pagina.filter(lambda oggetto: id(oggetto) not in interni)


def testi_della_cella(
    parole: list[Pezzo], colonne: list[int], bordi: list[float]
) -> list[tuple[int, str]]:
    """Se ha un valore sopra ogni colonna non è una cella unita: le mancano solo i bordi."""
    if not colonne:
        return []
    valori = {bisect(bordi, parola.centro[0]) - 1: parola for parola in parole}
    if len(parole) == len(valori) == len(colonne) > 1 and all(map(ha_cifre, parole)):
        return [(n, valore.testo) for n, valore in valori.items()]
    testo = testo_pdf(parole)
    return [(n, testo) for n in colonne]


def ha_righe_vere(griglia: list[list[str]]) -> bool:
    """Falso per una cornice, e dove mancano i bordi tra una riga di dati e l'altra."""
    divise = [set(riga) - {""} for riga in griglia if len(set(riga) - {""}) > 1]
    stipata = any(all(cella.count("\n") > 1 for cella in riga) for riga in divise)
    return bool(divise) and not stipata


def in_colonne(linee: list[Linea]) -> list[list[Pezzo]]:
    """I pezzi, divisi dai corridoi bianchi che attraversano tutte le linee."""
    colonne: list[list[Pezzo]] = []
    fin_qui = float("-inf")
    for pezzo in sorted((p for linea in linee for p in linea), key=lambda p: p.sinistra):
        if pezzo.sinistra > fin_qui:
            colonne.append([])
        colonne[-1].append(pezzo)
        fin_qui = max(fin_qui, pezzo.destra)
    return colonne


def passo_tra(sopra: Linea, sotto: Linea) -> float:
    return sotto[0].centro[1] - sopra[0].centro[1]


def spazio_tra(sopra: Linea, sotto: Linea) -> float:
    """In altezze del carattere."""
    return (sotto[0].alto - sopra[0].basso) / (sopra[0].altezza or 1)


def una_sotto_l_altra(linee: list[Linea]) -> list[Linea]:
    """Le linee fino al primo stacco. In un listino arioso lo spazio è tanto, ma sempre uguale."""
    passi = [passo_tra(sopra, sotto) for sopra, sotto in pairwise(linee)]
    for n, passo in enumerate(passi):
        solito = min(passi[max(0, n - 1) : n + 2])
        massimo = STACCO if passo > PASSO_DI_UN_PARAGRAFO * solito else STACCO_TRA_RIGHE_ARIOSE
        if spazio_tra(linee[n], linee[n + 1]) > massimo:
            return linee[: n + 1]
    return linee


def ha_piu_valori(linea: Linea) -> bool:
    """«Sauna   30 min   9 €» è la riga di un listino anche da sola."""
    _, *valori = linea
    return len(valori) > 1 and all(map(ha_cifre, valori)) and fatta_di_valori(valori)


def fatta_di_valori(colonna: list[Pezzo]) -> bool:
    return median(len(pezzo.testo.split()) for pezzo in colonna) <= PAROLE_DI_UN_VALORE


def e_una_voce_sola(paragrafo: list[Linea]) -> bool:
    """Più linee con un valore solo: una voce con la sua descrizione, o con il nome andato a capo.

    Non se sopra il valore ci sono i nomi delle colonne.
    """
    con_un_valore = [n for n, linea in enumerate(paragrafo) if ha_un_valore(linea)]
    if len(paragrafo) == 1 or len(con_un_valore) != 1:
        return False
    n = con_un_valore[0]
    return n == 0 or len(paragrafo[n - 1]) == 1


def ha_un_valore(linea: Linea) -> bool:
    return len(linea) > 1 and ha_cifre(linea[-1])


def tabella_da(linee: list[Linea], indivisibili: list[Linea]) -> tuple[int, list[list[str]]]:
    """Quante linee, dalla prima, formano una tabella senza bordi; e le sue celle."""
    righe = una_sotto_l_altra(list(takewhile(lambda linea: len(linea) > 1, linee)))
    if any(riga in indivisibili for riga in righe):
        return 0, []
    colonne = in_colonne(righe)
    di_valori = [colonna for colonna in colonne[1:] if fatta_di_valori(colonna)]
    con_cifre = any(sum(map(ha_cifre, colonna)) >= len(colonna) / 2 for colonna in di_valori)
    in_fila = len(righe) > 2 and all(allineata(c) and fatta_di_valori(c) for c in colonne)
    if not (con_cifre or in_fila) or len(colonne) < max(map(len, righe)):
        return 0, []
    if len(righe) == 1 and not ha_piu_valori(righe[0]):
        return 0, []
    inizi = [colonna[0].sinistra for colonna in colonne[1:]]
    # Una cella andata a capo resterebbe senza riga.
    for sotto in linee[len(righe) : len(righe) + 1]:
        vicina = sotto[0].alto - righe[-1][0].basso < sotto[0].altezza / 2
        if vicina and (sotto[0].testo[0].islower() or sotto[0].testo[0] == "("):
            return 0, []
    griglia = []
    for riga in righe:
        celle = {bisect(inizi, pezzo.sinistra): pezzo.testo for pezzo in riga}
        griglia.append([celle.get(n, "") for n in range(len(colonne))])
    return len(righe), griglia


def ha_cifre(pezzo: Pezzo) -> bool:
    return any(carattere.isdigit() for carattere in pezzo.testo)


def allineata(colonna: list[Pezzo]) -> bool:
    return colonna[-1].sinistra - colonna[0].sinistra < colonna[0].altezza / 2


def prosa_in_colonne(linee: list[Linea]) -> tuple[int, list[list[Pezzo]]]:
    """Quante linee, dalla prima, sono colonne di prosa una accanto all'altra; e quelle colonne."""
    fine = 1
    while fine < len(linee) and len(in_colonne(linee[: fine + 1])) > 1:
        fine += 1
    colonne = in_colonne(linee[:fine])
    if len(colonne) < 2 or any(len(c) < 2 or fatta_di_valori(c) for c in colonne):
        return 0, []
    larghezze = [max(pezzo.destra for pezzo in c) - c[0].sinistra for c in colonne]
    return (fine, colonne) if min(larghezze) >= LARGHEZZE_SIMILI * max(larghezze) else (0, [])


def blocchi_di(pezzi: list[Pezzo]) -> Iterator[TabellaPdf | list[Pezzo]]:
    """Le tabelle senza bordi e i brani di testo, nell'ordine in cui si leggono."""
    linee = in_linee(pezzi)
    indivisibili = []  # una tabella ne prenderebbe una linea, e lascerebbe le altre a un'altra voce
    for paragrafo in filter(e_una_voce_sola, in_paragrafi(linee)):
        indivisibili += paragrafo
    testo: list[Pezzo] = []
    while linee:
        blocchi: list[TabellaPdf | list[Pezzo]] = []
        quante, griglia = tabella_da(linee, indivisibili)
        if quante:
            blocchi.append(
                TabellaPdf(Pezzo("", 0, linee[0][0].alto, 0, linee[quante - 1][0].basso), griglia)
            )
        else:
            quante, colonne = prosa_in_colonne(linee)
            blocchi += colonne
        if blocchi:
            yield from [testo, *blocchi]
            testo = []
        else:
            testo += linee[0]
        del linee[: quante or 1]
    yield testo


def sembra_una_tabella(pezzi: list[Pezzo]) -> bool:
    """Vero per del testo che ha, su più linee, più valori in fila: letto così, perde le colonne."""
    con_valori = [linea for linea in in_linee(pezzi) if len(linea) > 2 and ha_cifre(linea[-1])]
    return len(con_valori) > 1


# ── attrezzi/documenti/pdf_pagine.py ──
# Ciò che di un PDF si capisce solo guardando più pagine:
# margini, loghi, tabelle lunghe, sommario.

SOLO_IMMAGINE = (
    "c'è solo un'immagine, che non leggo. Se è una scansione, passala a un programma OCR."
)
MARGINE = 0.15  # in parti della pagina
LARGHEZZA_DI_UN_LOGO = 1 / 3
# «Quote ... 2»
VOCE_DI_SOMMARIO = re.compile(r"(?P<titolo>.*[^\W\d_].*?)[ .…;_]+(?P<pagina>\d{1,4})")
MIN_VOCI = 3
PAGINE_DI_SCARTO = 2  # la copertina spesso non è contata


class Pagine:
    def __init__(self) -> None:
        self.margini: set[tuple[str, int]] = set()
        self.in_fondo: dict[int, TabellaPdf] = {}  # la tabella che arriva in fondo a una pagina
        self.immagini: dict[int, list[Riga]] = defaultdict(list)
        self.senza_testo: list[int] = []

    def senza_margini(self, pezzi: list[Pezzo], pagina: int) -> list[Pezzo]:
        """Toglie il numero di pagina, e la prima o l'ultima
        linea se c'era già in un'altra pagina.
        """
        linee = in_linee(pezzi)
        for linea in linee[:1] + linee[1:][-1:]:
            for voce in linea:
                numero = NUMERO_DI_PAGINA.fullmatch(voce.testo)
                sola = len(linea) == 1
                e_il_numero = numero and numero[2] == str(pagina) and (numero[1] or sola)
                posto = (voce.testo, round(voce.alto))
                if e_il_numero or (sola and posto in self.margini):
                    pezzi = [pezzo for pezzo in pezzi if not voce.contiene(*pezzo.centro)]
                if sola:  # con qualcosa accanto può essere la voce di un sommario
                    self.margini.add(posto)
        return pezzi

    def con_il_seguito(self, tabella: TabellaPdf, pagina: Page) -> TabellaPdf:
        """Una tabella che prosegue dalla pagina prima ne riceve titolo e nomi delle colonne."""
        di_prima = self.in_fondo.get(pagina.page_number - 1)
        in_cima = tabella.area.alto < pagina.height * MARGINE
        if di_prima and in_cima and len(di_prima.celle[0]) == len(tabella.celle[0]):
            tabella = tabella._replace(titolo=tabella.titolo or di_prima.titolo)
            ha_i_nomi = any(riga.colonne for riga in da_tabella(di_prima.celle))
            if ha_i_nomi and di_prima.celle[0] != tabella.celle[0]:
                tabella = tabella._replace(celle=[di_prima.celle[0], *tabella.celle])
        if tabella.area.basso > pagina.height * (1 - MARGINE):
            self.in_fondo[pagina.page_number] = tabella
        return tabella

    def annota_immagini(self, pagina: Page, pezzi: list[Pezzo]) -> None:
        if not pezzi and (pagina.images or pagina.curves):
            self.senza_testo.append(pagina.page_number)
            return
        for immagine, posto in zip(pagina.images, riquadri(pagina, pagina.images), strict=True):
            stretta = immagine["width"] < pagina.width * LARGHEZZA_DI_UN_LOGO
            in_testa = all(pezzo.basso > posto.alto for pezzo in pezzi)
            if not (stretta and in_testa):
                contenuto = hash(immagine["stream"].get_rawdata() or immagine["stream"].get_data())
                self.immagini[contenuto] += figura(
                    immagine["width"], immagine["height"], pagina.page_number
                )

    def avvisi_sulle_immagini(self) -> Iterator[Riga]:
        """La stessa immagine su più pagine è un logo o uno sfondo, e non ne merita uno."""
        for avvisi in self.immagini.values():
            if len(set(avvisi)) == 1:
                yield avvisi[0]
        for pagina in self.senza_testo:
            yield Riga("", pagina, avviso=SOLO_IMMAGINE)


def senza_sommario(righe: list[Riga]) -> list[Riga]:
    """Toglie le voci del sommario: quelle il cui titolo si
    ritrova davvero alla pagina che indicano.
    """
    testi: dict[int, str] = defaultdict(str)
    for riga in righe:
        testi[riga.pagina or 0] += "".join(parole(riga.testo))
    candidate: Counter[int | None] = Counter()
    confermate: dict[int | None, dict[Riga, str]] = defaultdict(dict)
    for riga in righe:
        if voce := VOCE_DI_SOMMARIO.fullmatch(riga.testo[:300]):
            candidate[riga.pagina] += 1
            indicata = int(voce["pagina"])
            vicine = set(range(indicata, indicata + PAGINE_DI_SCARTO + 1)) - {riga.pagina or 0}
            if any("".join(parole(voce["titolo"])) in testi[pagina] for pagina in vicine):
                confermate[riga.pagina][riga] = voce["titolo"]
    voci: set[Riga] = set()
    for pagina, sue in confermate.items():
        titoli = set(sue.values())  # «Art. 1», «Art. 2» e «Art. 3» ne hanno uno solo
        if len(titoli) >= max(MIN_VOCI, candidate[pagina] / 2):
            voci.update(sue)
    return [riga for riga in righe if riga not in voci]


# ── attrezzi/documenti/pdf_titoli.py ──
# Le linee corte sopra una tabella di un PDF, che dicono di chi o di che cosa sono i prezzi.

# «Adulti», «Tariffe 2026»; non una frase, né il seguito di una.
FORMA_DI_UN_TITOLO = re.compile(r"[A-ZÀ-Ù].{0,59}(?<![.,;])")


def titolo_della_tabella(tabella: TabellaPdf, pagina: list[Pezzo]) -> str:
    """Dal titolo più lontano al più vicino: «ADULTI › Mattina». Niente, se non ne ha."""
    sopra = in_linee(pezzo for pezzo in pagina if pezzo.centro[1] < tabella.area.alto)
    dentro = in_linee(pezzo for pezzo in pagina if pezzo.centro[1] >= tabella.area.alto)
    linee = dentro[:1]  # la prima riga della tabella, a cui si mettono davanti i titoli
    while sopra and len(linee) <= TITOLI_DI_UNA_SCHEDA and fa_da_titolo(sopra[-1], linee[0]):
        linee.insert(0, sopra.pop())
    for n in range(len(linee) - 1, 0, -1):
        if sopra and stanno_con_la_prima([sopra[-1], *linee[:n]], linee[n]):
            linee = linee[n:]
            break
    return " › ".join(linea[0].testo for linea in linee[:-1])


def fa_da_titolo(linea: Linea, sotto: Linea) -> bool:
    """Una linea con un prezzo è un'altra voce: come titolo, lo presterebbe a quelle sotto."""
    testo = linea[0].testo
    if len(linea) > 1 or spazio_tra(linea, sotto) > STACCO:
        return False
    ha_un_prezzo = any(tipo == "prezzo" or "," in numero for numero, tipo in numeri(testo))
    return bool(FORMA_DI_UN_TITOLO.fullmatch(testo)) and not ha_un_prezzo


def stanno_con_la_prima(linee: list[Linea], sotto: Linea) -> bool:
    """Come la descrizione di una voce. Un titolo sta invece con ciò che lo segue."""
    passo = max(passo_tra(una, altra) for una, altra in pairwise(linee))
    return PASSO_DI_UN_PARAGRAFO * passo < passo_tra(linee[-1], sotto)


def sta_con_quella_sopra(sopra: Linea, linea: Linea, sotto: Linea) -> bool:
    return stanno_con_la_prima([sopra, linea], sotto)


# ── attrezzi/documenti/pdf_reparti.py ──
# I reparti di un listino PDF: un titolo più in vista delle voci vale fino al prossimo.

# Rispetto all'altezza delle voci.
PIU_GRANDE = 1.08
PIU_PICCOLO = 0.97


class Reparto(NamedTuple):
    """Una fascia della pagina, dal suo titolo all'ultima linea che ne dipende."""

    titolo: str
    alto: float
    basso: float


class Brano(NamedTuple):
    """Del testo, con il titolo del suo reparto."""

    pezzi: list[Pezzo]
    titolo: str = ""


def reparti_di(pezzi: list[Pezzo]) -> Iterator[Reparto]:
    """Uno stacco chiude il reparto: lì può esserci un titolo disegnato, che non si legge."""
    linee = in_linee(pezzi)
    nomi = [linea[0] for linea in linee if e_una_voce(linea)]
    if len(nomi) < PREZZI_DI_UN_ELENCO:
        return
    altezza = median(nome.altezza for nome in nomi)
    nomi_in_maiuscolo = any(nome.testo.isupper() and " " in nome.testo for nome in nomi)
    descrizioni = descrizioni_tra(linee)

    def e_in_vista(linea: Linea) -> bool:
        if e_una_voce(linea) or linea in descrizioni:
            return False
        in_maiuscolo = linea[0].testo.isupper() and not nomi_in_maiuscolo
        return in_maiuscolo or linea[0].altezza > PIU_GRANDE * altezza

    sopra: list[Linea] = []
    for in_vista, gruppo in groupby(linee, key=e_in_vista):
        if in_vista:
            sopra = list(gruppo)
            continue
        vicine = una_sotto_l_altra(list(gruppo))
        vicine = fino_a_un_possibile_titolo(vicine, altezza, descrizioni)
        voci = fino_all_ultima_voce(vicine, descrizioni)
        if voci and (titoli := titoli_sopra(voci[0], sopra)):
            titolo = " › ".join(pezzo.testo for pezzo in titoli)
            yield Reparto(titolo, titoli[0].alto, voci[-1][0].basso)


def descrizioni_tra(linee: list[Linea]) -> list[Linea]:
    """Ciò che fa paragrafo con una voce, sotto di lei, è suo: comunque sia scritto."""
    descrizioni = []
    for paragrafo in in_paragrafi(linee):
        if e_una_voce(paragrafo[0]) and e_una_voce_sola(paragrafo):
            descrizioni += paragrafo[1:]
    return descrizioni


def fino_a_un_possibile_titolo(
    linee: list[Linea], altezza: float, descrizioni: list[Linea]
) -> list[Linea]:
    """Una linea scritta come le voci, ma senza prezzo, può aprire un altro reparto."""
    for n in range(1, len(linee) - 1):
        sopra, linea, sotto = linee[n - 1 : n + 2]
        in_piccolo = linea[0].altezza < PIU_PICCOLO * altezza
        descrive = linea in descrizioni or in_piccolo or sta_con_quella_sopra(sopra, linea, sotto)
        if fa_da_titolo(linea, sotto) and not descrive:
            return linee[:n]
    return linee


def fino_all_ultima_voce(linee: list[Linea], descrizioni: list[Linea]) -> list[Linea]:
    """Una nota in fondo può valere per tutto il listino: resta senza titolo."""
    paragrafi = in_paragrafi(linee)
    while paragrafi and not any(e_una_voce(una) or una in descrizioni for una in paragrafi[-1]):
        paragrafi.pop()
    return [linea for paragrafo in paragrafi for linea in paragrafo]


def titoli_sopra(prima_linea: Linea, sopra: list[Linea]) -> list[Pezzo]:
    linee = [prima_linea]
    for linea in reversed(sopra):
        if not fa_da_titolo(linea, linee[0]):
            break
        linee.insert(0, linea)
    return [linea[0] for linea in linee[:-1]]


def titolo_in(reparti: list[Reparto], pezzo: Pezzo) -> str:
    _, y = pezzo.centro
    for reparto in reparti:
        if reparto.alto <= y <= reparto.basso:
            return reparto.titolo
    return ""


def per_reparto(pezzi: list[Pezzo], reparti: list[Reparto]) -> Iterator[Brano]:
    dall_alto = sorted(pezzi, key=lambda pezzo: pezzo.centro[1])
    for titolo, suoi in groupby(dall_alto, key=lambda pezzo: titolo_in(reparti, pezzo)):
        yield Brano(list(suoi), titolo)


# ── attrezzi/documenti/pdf.py ──
# Il lettore dei PDF: prima di tutto il testo, e un controllo che non se ne perda.

TABELLA_DUBBIA = (
    "non sono sicuro di una tabella. Controllala con --letti, oppure salvala in Excel o in CSV."
)
PAGINA_DUBBIA = (
    "parte del testo è illeggibile. Usa il documento originale, o esportalo di nuovo in PDF."
)
LINEE_MESCOLATE = (
    "alcune linee si sono mescolate. Controllale con --letti, oppure usa il documento originale."
)
PAROLE_IN_FILA = 5
MIN_MESCOLATE = 2  # una sola può essere l'intestazione tolta, o avere una parola barrata
PAGINE_PER_VOLTA = 10
CARATTERE_IGNOTO = re.compile("[\ufffd\ue000-\uf000]")
MAX_IGNOTI = 3
COLONNE_SENZA_NOME = 3
NUMERO_COMPOSTO = re.compile(r"\d+[.,:]\d+")  # «11.50», «7:15»


class FineDiUnElenco:
    """Ciò che si legge dopo non ne è il seguito."""


Blocco = TabellaPdf | Brano | FineDiUnElenco


def da_pdf(file: Path) -> Iterator[Riga]:
    """PDF: i paragrafi e le tabelle di ogni pagina, nell'ordine in cui li legge una persona."""
    import pdfplumber

    byte = raddrizza(file)
    pagine = Pagine()
    righe: list[Riga] = []
    with pdfplumber.open(io.BytesIO(byte)) as pdf:
        for lotto in a_lotti(pdf.pages, f"Leggo le pagine di {file.name}", PAGINE_PER_VOLTA):
            for pagina, letta in zip(lotto, con_liteparse(byte, lotto), strict=True):
                righe += leggi_pagina(pagina, letta, pagine)
                pagina.close()
            if sum(len(riga.testo) for riga in righe) > MAX_TESTO:
                break
    avvisi = list(pagine.avvisi_sulle_immagini())
    if avvisi and not any(riga.testo for riga in righe):
        raise Errore(f"{file} è una scansione: passala a un programma OCR o usa l'originale.")
    yield from senza_sommario(righe)
    yield from avvisi


def con_liteparse(byte: bytes, lotto: list[Page]) -> list[liteparse.ParsedPage]:
    from liteparse import LiteParse

    lettore = LiteParse(
        ocr_enabled=False,  # scaricherebbe i suoi modelli dalla rete
        skip_diagonal_text=True,  # le filigrane
        render_form_fields=True,
        keep_headers_footers=True,
        emit_word_boxes=True,
        include_complexity=True,
        target_pages=f"{lotto[0].page_number}-{lotto[-1].page_number}",
        quiet=True,
    )
    return lettore.parse(byte).pages


def leggi_pagina(pagina: Page, letta: liteparse.ParsedPage, pagine: Pagine) -> list[Riga]:
    """Se nel ricostruire tabelle e colonne si perde qualcosa, valgono le linee così come sono."""
    riscontro = testo_nel_file(pagina)
    numero = pagina.page_number
    pezzi = pagine.senza_margini(parole_pdf(letta, pagina, riscontro), numero)
    pagine.annota_immagini(pagina, pezzi)
    righe = list(impaginata(pagina, pezzi, pagine))
    if manca_qualcosa(pezzi, righe):
        righe = list(come_testo(pezzi, numero))
    if e_illeggibile(pagina, letta) or ha_numeri_spezzati(riscontro, righe):
        righe.append(Riga("", numero, avviso=PAGINA_DUBBIA))
    elif ha_linee_mescolate(letta, righe):
        righe.append(Riga("", numero, avviso=LINEE_MESCOLATE))
    return righe


def impaginata(pagina: Page, pezzi: list[Pezzo], pagine: Pagine) -> Iterator[Riga]:
    for blocco in blocchi_della_pagina(pagina, pezzi):
        if isinstance(blocco, TabellaPdf):
            yield Riga("", pagina.page_number)  # il testo sopra non continua in quello sotto
            yield from come_tabella(pagine.con_il_seguito(blocco, pagina), pagina.page_number)
        elif isinstance(blocco, FineDiUnElenco):
            yield Riga("", pagina.page_number)
            # Un titolo scritto sopra un elenco poteva valere anche per quello accanto.
            yield Riga("", pagina.page_number, avviso=TABELLA_DUBBIA)
        else:
            yield from come_testo(blocco.pezzi, pagina.page_number, blocco.titolo)


def blocchi_della_pagina(pagina: Page, pezzi: list[Pezzo]) -> Iterator[Blocco]:
    """Le tabelle con i bordi dividono la pagina in fasce, che si leggono dall'alto."""
    tabelle = sorted(tabelle_con_bordi(pagina, pezzi), key=lambda tabella: tabella.area.alto)
    fuori = [p for p in pezzi if not any(tabella.area.contiene(*p.centro) for tabella in tabelle)]
    for tabella in tabelle:
        fascia = [pezzo for pezzo in fuori if pezzo.alto < tabella.area.alto]
        yield from blocchi_della_fascia(fascia, pezzi)
        yield tabella._replace(titolo=titolo_della_tabella(tabella, pezzi))
        fuori = [pezzo for pezzo in fuori if pezzo.alto >= tabella.area.alto]
    yield from blocchi_della_fascia(fuori, pezzi)


def blocchi_della_fascia(fascia: list[Pezzo], pagina: list[Pezzo]) -> Iterator[Blocco]:
    della_fascia = set(fascia)
    resto_della_pagina = [pezzo for pezzo in pagina if pezzo not in della_fascia]
    for n, zona in enumerate(separa_elenchi(Zona(fascia, resto_della_pagina))):
        if n > 0:
            yield FineDiUnElenco()
        yield from blocchi_della_zona(zona)


def blocchi_della_zona(zona: Zona) -> Iterator[Blocco]:
    in_vista = zona.attorno + zona.pezzi
    reparti = list(reparti_di(in_vista))
    for blocco in blocchi_di(zona.pezzi):
        if isinstance(blocco, TabellaPdf):
            titolo = titolo_della_tabella(blocco, in_vista) or titolo_in(reparti, blocco.area)
            yield blocco._replace(titolo=titolo)
        else:
            yield from per_reparto(blocco, reparti)


def come_tabella(tabella: TabellaPdf, pagina: int) -> Iterator[Riga]:
    """Più valori su una riga, senza i nomi delle colonne, non si sa più che cosa siano."""
    righe = list(da_tabella(tabella.celle, tabella.titolo, pagina))
    yield from righe
    if len(tabella.celle[0]) > COLONNE_SENZA_NOME and not any(riga.colonne for riga in righe):
        yield Riga("", pagina, avviso=TABELLA_DUBBIA)


def come_testo(pezzi: list[Pezzo], pagina: int, titolo: str = "") -> Iterator[Riga]:
    testo = testo_pdf(pezzi)
    # Se no la frase continua, nella colonna o nella pagina dopo.
    if testo.endswith((".", "!", "?")):
        testo += "\n"
    for riga in testo.split("\n"):
        yield Riga(riga, pagina, tabella=titolo)
    if sembra_una_tabella(pezzi):
        yield Riga("", pagina, avviso=TABELLA_DUBBIA)


def manca_qualcosa(pezzi: list[Pezzo], righe: list[Riga]) -> bool:
    """Confronta le parole e i numeri della pagina con quelli delle sue righe."""
    tenuto = " ".join(f"{riga.tabella} {riga.testo}" for riga in righe)
    lettere_tenute = "".join(parole(tenuto))
    for pezzo in pezzi:
        if any(numero not in tenuto for numero in NUMERO_COMPOSTO.findall(pezzo.testo)):
            return True
        if any(parola not in lettere_tenute for parola in parole(ricomposto(pezzo.testo))):
            return True
    return False


def ha_numeri_spezzati(riscontro: str, righe: list[Riga]) -> bool:
    """Vero se un numero, intero nel riscontro, nelle righe c'è solo con degli spazi dentro."""
    tenuto = " ".join(f"{riga.tabella} {riga.testo}" for riga in righe)
    senza_spazi = tenuto.replace(" ", "")
    return any(n not in tenuto and n in senza_spazi for n in NUMERO_COMPOSTO.findall(riscontro))


def ha_linee_mescolate(letta: liteparse.ParsedPage, righe: list[Riga]) -> bool:
    """Vero se le parole che nel file stanno in fila, nelle righe ci sono ma in un altro ordine."""
    tenute = parole(" ".join(f"{riga.tabella} {riga.testo}" for riga in righe))
    presenti = set(tenute)
    in_ordine = "".join(tenute)
    mescolate = 0
    for voce in letta.text_items:
        interne = parole(voce.text)[1:-1]  # la prima e l'ultima possono essere spezzate
        ci_sono = len(interne) >= PAROLE_IN_FILA and set(interne) <= presenti
        if ci_sono and "".join(interne) not in in_ordine:
            mescolate += 1
    return mescolate >= MIN_MESCOLATE


def e_illeggibile(pagina: Page, letta: liteparse.ParsedPage) -> bool:
    """Vero se LiteParse dà caratteri senza senso, o molti meno di quelli che conta pdfplumber."""
    testo = "".join(voce.text for voce in letta.text_items)
    dritti = [c for c in pagina.chars if min(map(abs, c["matrix"][:2])) < 0.01]
    attesi = sum(not carattere["text"].isspace() for carattere in dritti)
    if len(testo) < attesi / 3 or len(CARATTERE_IGNOTO.findall(testo)) > MAX_IGNOTI:
        return True
    return bool(letta.complexity and letta.complexity.is_garbled)


# ── attrezzi/documenti/testuali.py ──
# I lettori dei file di testo: txt, Markdown e JSON.

BLOCCO_DI_CODICE = re.compile(r"(?ms)^ *(```|~~~)[^\n~]*\n(.*?)^ *\1 *$\n?")
COMMENTO_O_BARRATO = re.compile(r"(?s:<!--.*?-->)|~~[^~\n]+~~ ?")  # «<!-- nota -->», «~~15~~»
IMMAGINE_DI_MARKDOWN = re.compile(r"!\[[^\]\n]*\]\(([^)\n]*)\)")  # «![prezzi](listino.png)»
# Con «===» sotto.
TITOLO_SOTTOLINEATO = re.compile(r"(?m)^(?<![^\n]\n)(\w.{0,80})\n([=-])\2{2,} *$")
BARRA = re.compile(r"(?<!\\)\|")  # tra due celle


def testo_di(file: Path) -> str:
    """Un file che da solo supera il limite viene rifiutato
    subito, prima di cercarvi titoli e tabelle.
    """
    testo = leggi_file(file)
    if len(testo) > MAX_TESTO:
        raise Errore(f"{file} supera i 10 milioni di caratteri: tieni solo ciò che serve.")
    return testo


def da_testo(file: Path) -> Iterator[Riga]:
    """Testo e Markdown."""
    pezzi = BLOCCO_DI_CODICE.split(testo_di(file))  # prosa, segno del blocco, codice, prosa...
    for prosa, codice in zip(pezzi[::3], [*pezzi[2::3], ""], strict=True):
        yield from da_prosa(prosa.removesuffix("\n"))
        for riga in codice.splitlines():
            yield Riga(f"> {riga}")  # così un # non diventa un titolo


def da_prosa(testo: str) -> Iterator[Riga]:
    def con_i_cancelletti(titolo: re.Match[str]) -> str:
        segni = "#" if titolo[2] == "=" else "##"
        return f"{segni} {titolo[1]}"

    testo = COMMENTO_O_BARRATO.sub("", testo)
    for immagine in IMMAGINE_DI_MARKDOWN.findall(testo):
        yield from figura(math.inf, math.inf, dove=f" ({immagine[:60]})")  # non ha le misure
    testo = TITOLO_SOTTOLINEATO.sub(con_i_cancelletti, testo)
    for con_barre, gruppo in groupby(testo.split("\n"), key=lambda riga: "|" in riga):
        righe = list(gruppo)
        if con_barre and len(righe) > 2 and not righe[1].strip("-|: "):
            del righe[1]  # «|---|---|»
            yield from da_tabella([BARRA.split(riga.strip().removeprefix("|")) for riga in righe])
        else:
            for riga in righe:
                e_una_linea = not riga.strip("-=_* ")
                yield Riga("" if e_una_linea else riga)


def da_json(file: Path) -> Iterator[Riga]:
    """JSON: ogni oggetto di una lista vale come una riga di tabella."""
    contenuto = json.loads(testo_di(file), parse_float=str)
    for n, testo in enumerate(voci_del_json(contenuto, []), start=1):
        yield Riga(testo, riga=n)


def voci_del_json(nodo: object, percorso: list[str]) -> Iterator[str]:
    if isinstance(nodo, dict):
        annidato = any(isinstance(valore, dict | list) for valore in nodo.values())
        if annidato or not percorso:
            for nome, valore in nodo.items():
                yield from voci_del_json(valore, [*percorso, nome])
            return
    for voce in nodo if isinstance(nodo, list) else [nodo]:
        if voce is not None:
            yield ": ".join([*percorso, json_in_linea(voce)])


def json_in_linea(nodo: object) -> str:
    if isinstance(nodo, dict):
        piene = {nome: valore for nome, valore in nodo.items() if valore not in (None, "")}
        return "; ".join(f"{nome}: {json_in_linea(valore)}" for nome, valore in piene.items())
    if isinstance(nodo, list):
        return f"({', '.join(map(json_in_linea, nodo))})"
    if isinstance(nodo, bool):
        return "sì" if nodo else "no"
    return str(nodo)


# ── attrezzi/documenti/separati.py ──
# Il lettore dei file CSV.

RIGA_DI_SERVIZIO = re.compile(r'(?im)\A"?sep=."?$|^```\w*$')  # «sep=;», «```csv»
PESO_DEI_SEPARATORI = {";": 2, "\t": 2, "|": 2, ",": 1}  # la virgola può essere dei decimali
CARATTERI_DI_CAMPIONE = 100_000
RIGHE_DI_CAMPIONE = 200


def da_csv(file: Path) -> Iterator[Riga]:
    testo = RIGA_DI_SERVIZIO.sub("", testo_di(file))
    separatore = separatore_di(testo)
    righe = list(celle_csv(file, testo, separatore))
    # Con la virgola, «Telo,2,50» si leggerebbe 2 euro: nessuna riga può superare l'intestazione.
    colonne = max((len(riga) for riga in righe if not any(map(str.isdigit, riga))), default=0)
    for n, riga in enumerate(righe, start=1):
        if separatore == "," and colonne > 1 and any(riga[colonne:]):
            rimedio = "salva il file con il punto e virgola"
            raise Errore(f"In {file} la riga {n} ha troppe virgole: {rimedio}.")
    yield from da_tabella(righe)


def separatore_di(testo: str) -> str:
    """Quello che dà a più righe lo stesso numero di colonne."""
    campione = testo[:CARATTERI_DI_CAMPIONE].split("\n")[:RIGHE_DI_CAMPIONE]
    voti = {}
    for separatore, peso in PESO_DEI_SEPARATORI.items():
        larghezze = [len(next(csv.reader([riga], delimiter=separatore), [])) for riga in campione]
        volte = Counter(larghezza for larghezza in larghezze if larghezza > 1)
        voti[separatore] = peso * max(volte.values(), default=0)
    return max(voti, key=lambda separatore: voti[separatore])


def celle_csv(file: Path, testo: str, separatore: str) -> Iterator[list[str]]:
    """Le celle di ogni riga. Le virgolette che non racchiudono una cella intera sono testo."""
    righe = testo.splitlines(keepends=True)
    n = 0
    while n < len(righe):
        seguenti = (righe[i] for i in range(n, len(righe)))
        lettore = csv.reader(seguenti, delimiter=separatore, skipinitialspace=True, strict=True)
        try:
            celle = next(lettore)
        except csv.Error as errore:
            if "end of data" in str(errore):
                rimedio = f"alla riga {n + 1} chiudi le virgolette, o toglile"
                raise Errore(f"{file} è rovinato: {rimedio}.") from errore
            celle = None
        lette = righe[n : n + lettore.line_num]
        if celle is None or sono_righe_intere(lette, len(celle), separatore):
            yield celle_di_una_riga(righe[n], separatore)
            n += 1
        else:
            yield celle
            n += len(lette)


def sono_righe_intere(lette: list[str], colonne: int, separatore: str) -> bool:
    """Due virgolette spaiate su righe diverse sembrerebbero una cella sola, che va a capo."""
    tutte_complete = all(riga.count(separatore) == colonne - 1 for riga in lette)
    return len(lette) > 1 and colonne > 1 and tutte_complete


def celle_di_una_riga(riga: str, separatore: str) -> list[str]:
    if riga.count('"') % 2:
        return riga.split(separatore)
    return next(csv.reader([riga], delimiter=separatore, skipinitialspace=True))


# ── attrezzi/documenti/voci.py ──
# Le voci di un elenco, e le parole che lo aprono.
# «Fumare» dice una cosa sotto «È vietato:», e il contrario sotto «È permesso:».

# Un segno qualunque, anche di quelli che in Word sono un disegno; non «€», una parentesi o un «<».
UN_PALLINO = r"[^\w\s€$£%&#+=<>≤≥()\[\]«»\"“”'’.,;:!?/]"
# «- », «a) », «2. »
SEGNO_DI_UNA_VOCE = re.compile(rf" *(?:{UN_PALLINO}|\(?(?:[a-z]|\d{{1,2}})[.)]) +")
RIGA_CORTA = 0.6  # rispetto alla più lunga: una riga che finisce prima è andata a capo apposta
FINE_DI_UNA_FRASE = (".", ";", "!", "?")
LUNGHEZZA_DI_UNA_APERTURA = 300  # al più: va ripetuta davanti alle voci


class Elenco(NamedTuple):
    segno: str  # «-», «a)» oppure «1.»
    aperture: list[str]  # quelle degli elenchi che lo contengono, e poi la sua


def aperture(testo: str) -> dict[int, list[str]]:
    """Per il punto in cui comincia ogni voce, ciò che apre il suo elenco e quelli attorno."""
    trovate = {}
    elenchi: list[Elenco] = []
    sopra = ""  # l'ultima voce, o l'ultimo capoverso
    sopra_una_voce = False
    a_capo_apposta = False
    corta = RIGA_CORTA * max(map(len, testo.split("\n")))
    for riga in re.finditer(r"\S.*", testo):
        if segno := SEGNO_DI_UNA_VOCE.match(riga[0]):
            elenchi = con_la_voce(elenchi, tipo_di_segno(segno[0]), sopra, sopra_una_voce)
            trovate[riga.start() + segno.end()] = elenchi[-1].aperture
            sopra = riga[0][segno.end() :]
            sopra_una_voce = True
        elif riga[0][0].isupper() and (sopra_una_voce or a_capo_apposta):
            elenchi = []  # forse è ancora la voce di prima, ma un'apertura sbagliata fa più danno
            sopra = riga[0]
            sopra_una_voce = False
        else:
            sopra += f"\n{riga[0]}"
        a_capo_apposta = e_finita(riga[0]) or len(riga[0]) < corta
    return trovate


def con_la_voce(elenchi: list[Elenco], segno: str, sopra: str, e_una_voce: bool) -> list[Elenco]:
    """Gli elenchi aperti, dal più esterno, dopo una voce che ha quel segno."""
    con_i_due_punti = sopra.rstrip().endswith(":")
    segni = [elenco.segno for elenco in elenchi]
    if segno in segni:
        posto = segni.index(segno)
        if not con_i_due_punti:
            return elenchi[: posto + 1]
        elenchi = elenchi[:posto]
    apre = con_i_due_punti or not (e_una_voce or e_finita(sopra))
    apertura = ultima_frase(sopra) if apre else ""
    if not apertura:  # può essere il comma dopo, e non un elenco interno: non eredita niente
        return [*elenchi, Elenco(segno, [])]
    esterne = elenchi[-1].aperture if elenchi else []
    return [*elenchi, Elenco(segno, [*esterne, apertura])]


def tipo_di_segno(segno: str) -> str:
    """Uguale per «a)» e «b)», e per «1.» e «12.»."""
    return re.sub(r"\d+", "1", re.sub(r"[a-z]", "a", segno.strip()))


def e_finita(testo: str) -> bool:
    return not testo or testo.rstrip().endswith(FINE_DI_UNA_FRASE)


def ultima_frase(testo: str) -> str:
    frase = "".join(frasi_di(" ".join(testo.split()))[-1:])
    return frase if len(frase) <= LUNGHEZZA_DI_UNA_APERTURA else ""


# ── attrezzi/documenti/struttura.py ──
# La struttura di un documento: titoli, sezioni e paragrafi.

TITOLETTO = re.compile(r"#.*|[^\d.!?;]{1,50}")  # «Orari estivi»
DOPO_IL_NUMERO = r"(?:[.)]| ?[•·▪●])"  # ciò che segue il numero di una voce
PUNTO = re.compile(  # «3. », «3) », «3 • », «Regola 3»
    r"(?i)[#*_ ]*(?:(?:punto|regola|norma|§) *(\d+)\b"
    rf"|(\d{{1,3}})(?:{DOPO_IL_NUMERO}| [-–—])(?=[*_]* +\D))"
)
TITOLO_DI_MARKDOWN = re.compile(r"#{1,6}(?= +\S.{0,119}$)")  # «## Orari»
SEGNI_DEL_TITOLO = re.compile(r"^#{1,6} +")
# «CAPO II»
TITOLO_DI_LEGGE = re.compile(r"(?i:titolo|capo|sezione|parte) ([IVX]+|\d+)\b[^.]{0,80}")
NOME_DELL_ARTICOLO = re.compile(r"[\W_]*[^.!?\d]{1,60}(\.|$)")  # « - Ospiti.»
SOTTO_OGNI_TITOLO = 9  # il livello di un articolo


def livello(riga: Riga) -> int:
    """Quanti # ha un titolo (uno per «TITOLO II» e simili); zero se la riga non è un titolo."""
    if segni := TITOLO_DI_MARKDOWN.match(riga.testo):
        return len(segni[0])
    return 1 if TITOLO_DI_LEGGE.fullmatch(riga.testo.strip()) else 0


def senza_segni(testo: str) -> str:
    return SEGNI_DEL_TITOLO.sub("", testo).rstrip()


def intestazione(riga: Riga) -> str:
    """Il titolo, o «Art. 3 - Ospiti.», da ripetere su ogni pezzo della sezione."""
    testo = senza_segni(riga.testo).strip()
    numero = riga.articolo and (ARTICOLO.search(testo) or PUNTO.match(testo))
    if numero:
        nome = NOME_DELL_ARTICOLO.match(testo, numero.end())
        return testo[: (nome or numero).end()].strip()
    return testo if livello(riga) else ""


def sezioni(righe: list[Riga]) -> Iterator[tuple[str, list[Riga]]]:
    """Raggruppa le righe a ogni articolo o titolo; ogni gruppo sa sotto quali titoli sta."""
    titoli: dict[int, str] = {}
    sezione = [Riga("")]
    for riga in righe:
        if riga.articolo or livello(riga):
            apertura = sezione[0]
            profondita = livello(riga) or SOTTO_OGNI_TITOLO
            vuota = not any(altra.testo.strip() for altra in islice(sezione, 1, None))
            contiene = 0 < livello(apertura) < profondita
            # Un sottotitolo fa parte del suo articolo, come il nome scritto sotto un «Art. 3» nudo.
            nudo = vuota and apertura.testo.rstrip()[-1:].isdigit()
            if riga.articolo or not (apertura.articolo and (contiene or nudo)):
                if apertura.articolo or not (vuota and contiene):
                    yield " › ".join(titoli.values()), sezione
                titoli = {n: titolo for n, titolo in titoli.items() if n < profondita}
                if not riga.articolo:
                    titoli[profondita] = intestazione(riga)
                sezione = []
        sezione.append(riga)
    yield " › ".join(titoli.values()), sezione


def paragrafi(righe: list[Riga]) -> list[list[Riga]]:
    """Divide alle righe vuote; un titoletto, o una frase non finita, resta con ciò che segue.

    Un elenco resta con le parole che lo aprono.
    """
    blocchi: list[list[Riga]] = [[]]
    stacco = False
    in_un_elenco = righe_sotto_una_apertura(righe)
    for n, riga in enumerate(righe):
        if not (testo := riga.testo.strip()):
            stacco = bool(blocchi[-1])
            continue
        if blocchi[-1] and riga.tabella != blocchi[-1][-1].tabella:
            blocchi.append([])
        elif stacco:
            ultima = blocchi[-1][-1].testo.strip()
            titoletto = len(blocchi[-1]) == 1 and TITOLETTO.fullmatch(ultima)
            continua = ultima.endswith(":") or (ultima[-1] not in ".!?" and testo[0].islower())
            solo_un_prezzo = not any(carattere.isalpha() for carattere in testo)
            if not (titoletto or continua or solo_un_prezzo or n in in_un_elenco):
                blocchi.append([])
        blocchi[-1].append(riga)
        stacco = False
    return blocchi


def righe_sotto_una_apertura(righe: list[Riga]) -> set[int]:
    fine_righe = list(accumulate(len(riga.testo) + 1 for riga in righe))
    voci = aperture("\n".join(riga.testo for riga in righe))
    return {bisect(fine_righe, posto) for posto, sue in voci.items() if sue}


# ── attrezzi/documenti/articoli.py ──
# Dove comincia ogni articolo, e dove invece se ne cita soltanto uno.

# Dopo queste parole, o prima di quelle, «art. 4» è un rinvio.
PRIMA_DI_UN_RINVIO = re.compile(
    r"(?i)([(,'’]|\b(v|cfr)\.|\b(ved[ia]\w*|ex|anche|(precedent|successiv|seguent|citat|present)\w"
    r"|(a|da|de|ne|su)(l|i|gli)|gli|il|in|con|per|(?-i:a|da|di|e|o))\b:?)\s*$"
)
DOPO_UN_RINVIO = re.compile(r"[,;]| +(de[il]\b|dell|comma\b|co\.|lett\.|c\.[cp]\.|[eo] )")
VOCE_DI_INDICE = re.compile(r"(\.{4}|…|\t) *\d+$")  # «Quote ...... 2»
SEGUE_UN_TITOLO = re.compile(r"[ .:–—-]+[A-ZÀ-Ù(]")  # « - Pause»
SEGUE_UN_TRATTINO = re.compile(r"[*_]* *[-–—:]")  # «** -»
SEGUE_UNA_PAROLA = re.compile(r" +\w")
SEGUE_UNA_MINUSCOLA = re.compile(r" +[a-zà-ù]")
ART_SENZA_NUMERO = re.compile(r"(?i)[#*_ ]*art(\.|icolo)?( n\.)? *")  # «Art.», solo sulla riga
SEGNI_DI_MARKDOWN = "#*_ \t"
DA_GUARDARE_PRIMA = 40  # in caratteri
DA_GUARDARE_DOPO = 200
LUNGHEZZA_DI_UNA_VOCE = 80


def segna_articoli(righe: list[Riga]) -> list[Riga]:
    """Dà il numero alle righe che aprono un articolo, e va a capo se uno comincia a metà riga."""
    a_capo = set()
    for riga in righe:
        if trovato := ARTICOLO.match(riga.testo.lstrip(SEGNI_DI_MARKDOWN)):
            a_capo.add(numero_articolo(trovato))
    segnate = []
    ultimo = "0"
    sopra = ""  # la fine della riga di prima
    for riga in righe:
        inizio = 0
        articolo = None
        for trovato in () if riga.riga else ARTICOLO.finditer(riga.testo):
            numero = numero_articolo(trovato)
            if numero == ultimo or not apre_articolo(trovato, sopra, ultimo, numero in a_capo):
                continue
            davanti = riga.testo[inizio : trovato.start()]
            if any(carattere.isalnum() for carattere in davanti):
                segnate.append(riga._replace(testo=davanti, articolo=articolo))
                inizio = trovato.start()
            articolo = ultimo = numero
        segnate.append(riga._replace(testo=riga.testo[inizio:], articolo=articolo))
        sopra = "" if livello(riga) or riga.riga else riga.testo.strip()[-DA_GUARDARE_PRIMA:]
    return segnate


def apre_articolo(trovato: re.Match[str], sopra: str, ultimo: str, esiste_a_capo: bool) -> bool:
    """Distingue «Art. 4 - Pause» da «vedi art. 4», guardando che cosa c'è intorno."""
    prima = trovato.string[max(0, trovato.start() - DA_GUARDARE_PRIMA) : trovato.start()]
    dopo = trovato.string[trovato.end() : trovato.end() + DA_GUARDARE_DOPO]
    in_testa = not prima.strip(SEGNI_DI_MARKDOWN)
    if in_testa:
        prima = "" if "#" in prima else sopra
    e_un_rinvio = PRIMA_DI_UN_RINVIO.search(prima) or DOPO_UN_RINVIO.match(dopo)
    if e_un_rinvio or VOCE_DI_INDICE.search(dopo[:LUNGHEZZA_DI_UNA_VOCE]):
        return False

    maiuscolo = trovato[0][0] == "A"
    atteso = valore(trovato[1]) - int(ultimo.split("-")[0]) in (0, 1)
    if not in_testa:  # a metà riga servono tutti gli indizi
        return maiuscolo and atteso and not esiste_a_capo and bool(SEGUE_UN_TITOLO.match(dopo))
    if SEGUE_UN_TRATTINO.match(dopo):
        return True
    if prima[-1:].islower() and not maiuscolo:  # continua la frase della riga sopra
        return False
    continua_una_frase = SEGUE_UNA_PAROLA if prima else SEGUE_UNA_MINUSCOLA
    return atteso or not continua_una_frase.match(dopo)


def ricongiungi(righe: list[Riga]) -> list[Riga]:
    """Riporta accanto ad «Art.» il numero finito sulla riga dopo."""
    unite: list[Riga] = []
    sospeso = None  # la posizione di un «Art.» rimasto solo
    for riga in righe:
        testo = riga.testo.strip()
        if sospeso is not None and ARTICOLO.match(f"Art. {testo}"):
            sopra = unite[sospeso]
            unite[sospeso:] = [sopra._replace(testo=f"{sopra.testo.rstrip()} {testo}")]
        else:
            unite.append(riga)
        if testo:
            sospeso = len(unite) - 1 if ART_SENZA_NUMERO.fullmatch(riga.testo) else None
    return unite


# ── attrezzi/documenti/punti.py ──
# I punti 1., 2., 3., che in un documento senza «Art.» possono valere come articoli.


def segna_punti(righe: list[Riga]) -> list[Riga]:
    """Valgono come articoli solo se sono loro a reggere il documento."""
    segno, numerati = punti_principali(righe)
    articoli, titoli = in_progressione(righe, numerati)
    if len(articoli) < 2 or not ("#" in segno or reggono(righe, numerati)):
        return righe
    segnate = []
    for i, riga in enumerate(righe):
        if i in titoli:
            segnate.append(riga._replace(testo=f"# {senza_segni(riga.testo)}"))
        else:
            segnate.append(riga._replace(articolo=articoli.get(i)))
    return segnate


def punti_principali(righe: list[Riga]) -> tuple[str, dict[int, int]]:
    """Il segno dei punti più esterni, e il numero di ognuno.

    Un elenco interno ha un altro segno.
    """
    per_segno: dict[str, dict[int, int]] = {}
    for i, riga in enumerate(righe):
        punto = PUNTO.match(riga.testo)
        if not punto or riga.riga or VOCE_DI_INDICE.search(riga.testo[-LUNGHEZZA_DI_UNA_VOCE:]):
            continue
        segno = "".join(carattere for carattere in punto[0] if not carattere.isdigit())
        per_segno.setdefault(segno, {})[i] = int(punto[1] or punto[2])
    segno = min(per_segno, key=lambda segno: "#" not in segno, default="")
    return segno, per_segno.get(segno, {})


def in_progressione(righe: list[Riga], numerati: dict[int, int]) -> tuple[dict[int, str], set[int]]:
    """I punti che proseguono il conto, e i titoletti sotto
    cui ne comincia un altro, come le note.
    """
    rimasti = Counter(numerati.values())
    articoli = {}
    titoli = set()
    ultimo = 0
    interno = 0  # a che punto è un elenco che è ripartito da 1
    suo_titolo = 0
    for i, n in numerati.items():
        rimasti[n] -= 1
        riparte = ultimo and n == 1
        if riparte:
            suo_titolo = titolo_sopra(righe, i)
        if riparte and suo_titolo:
            titoli.add(suo_titolo)
            interno = 1
        elif ultimo and n == interno + 1 and (n <= ultimo or rimasti[n] or suo_titolo):
            interno = n
        elif n > ultimo and (ultimo or n == 1):
            articoli[i] = str(n)
            ultimo = n
            interno = suo_titolo = 0
    return articoli, titoli


def titolo_sopra(righe: list[Riga], i: int) -> int:
    """La posizione del titoletto che sta, da solo, sopra la riga; zero se non c'è."""
    sopra = next((j for j in range(i - 1, 0, -1) if righe[j].testo.strip()), 0)
    testo = righe[sopra].testo.strip()
    staccato = not righe[sopra - 1].testo.strip() and not testo.endswith(":")
    sono_note = parole(testo)[:1] in (["nota"], ["note"])
    return sopra if TITOLETTO.fullmatch(testo) and (staccato or sono_note) else 0


def reggono(righe: list[Riga], punti: dict[int, int]) -> bool:
    """Vero se i punti coprono gran parte del testo, e non
    sono l'elenco di una sezione tra tante.
    """
    primo = min(punti)
    titoli = [i for i in range(primo, len(righe)) if livello(righe[i])]
    if titoli:
        dopo_il_titolo = next((n for i, n in punti.items() if i > titoli[0]), 1)
        if dopo_il_titolo == 1:  # il conto non prosegue
            return False
    vuote = (i for i in range(max(punti), len(righe)) if not righe[i].testo.strip())
    coperti = sum(len(riga.testo) for riga in righe[primo : next(vuote, len(righe))])
    return coperti >= sum(len(riga.testo) for riga in righe) / 2


# ── attrezzi/documenti/taglia.py ──
# Il primo passo: dai documenti alle schede.

LUNGHEZZA_SCHEDA = 800  # in caratteri: un articolo più lungo viene diviso
FINE_FRASE = r"(?<![Aa]rt)(?<!\n\d)[.!?;]{spazio}(?=[^a-z\d]|\w[.)] )"  # non «art. 4», né «1. »
# «Art. 2.5», «2.5. Gli ospiti»; non «2.50 euro».
APRE_UN_COMMA = re.compile(r"[#*_ ]*(?i:art\w*\.? *)?(\d+) ?\.\d+[\W_]*(?:[A-ZÀ-Ù]|$)")
PAUSE = [
    re.compile(FINE_FRASE.format(spazio=r"\n\s*")),  # una frase che finisce con la sua riga
    re.compile(FINE_FRASE.format(spazio=r"\s+")),
    re.compile(r"\n\s*"),
    re.compile(r"\s+"),
]


def taglia(file: str, righe: list[Riga]) -> list[Scheda]:
    """Una scheda per ogni articolo, sezione o riga di tabella.

    Senza struttura, una per paragrafo.
    """
    righe = segna_articoli(ricongiungi([riga for riga in righe if not riga.avviso]))
    if not any(riga.articolo for riga in righe):
        righe = segna_punti(righe)
    # Un titolo solo è quello del documento.
    ha_sezioni = sum(livello(riga) > 0 for riga in righe) > 1
    schede = []
    for titolo, sezione in sezioni(righe):
        articolo = sezione[0].articolo
        testa = intestazione(sezione[0])
        prosa = [riga for riga in sezione if not riga.riga]
        if not articolo:
            prosa = senza_i_titoli_delle_tabelle(prosa, sezione)
        tabella = [[riga] for riga in sezione if riga.riga]
        if articolo:
            blocchi = commi(prosa, articolo, testa)
        else:
            blocchi = [prosa] if testa and ha_sezioni else paragrafi(prosa)
        for blocco in blocchi + tabella:
            for testo, riga in spezza(blocco):
                if testo == testa and tabella:
                    continue  # da sola non dice niente, ed è già su ogni riga della tabella
                if not testo.startswith(testa):
                    testo = f"{testa}\n{testo}"
                suo_titolo = riga.tabella or titolo
                schede.append(Scheda(file, articolo, testo, suo_titolo, riga.pagina, riga.riga))
    return schede


def commi(righe: list[Riga], articolo: str, testa: str) -> list[list[Riga]]:
    """Un articolo troppo lungo si divide dove lo divide il suo autore: a 2.1, a 2.2 e così via.

    Non se i commi sono le voci di un elenco: senza «È vietato:» direbbero il contrario.
    """
    if sum(len(riga.testo) for riga in righe) <= LUNGHEZZA_SCHEDA:
        return [righe]
    blocchi: list[list[Riga]] = [[]]
    for riga in righe:
        comma = APRE_UN_COMMA.match(riga.testo)
        if comma and comma[1] == articolo:
            sopra = "\n".join(senza_segni(altra.testo) for altra in blocchi[-1]).strip()
            if sopra.endswith(":"):
                return [righe]
            if sopra not in ("", testa):
                blocchi.append([])
        blocchi[-1].append(riga)
    return blocchi


def senza_i_titoli_delle_tabelle(prosa: list[Riga], sezione: list[Riga]) -> list[Riga]:
    """Sono già su ogni riga della loro tabella: lasciati qui, finirebbero sopra un altro testo."""
    titoli = set()
    for riga in sezione:
        for titolo in ultimi_titoli(riga.tabella):
            if TITOLETTO.fullmatch(titolo):
                titoli.add((riga.pagina, titolo))
    return [riga for riga in prosa if (riga.pagina, riga.testo) not in titoli]


def spezza(righe: list[Riga]) -> Iterator[tuple[str, Riga]]:
    """Il testo delle righe, diviso se è lungo; ogni pezzo dice da quale riga parte."""
    testi = [senza_segni(riga.testo) for riga in righe]
    fine_righe = list(accumulate(len(testo) + 1 for testo in testi))
    testo = "\n".join(testi).rstrip()
    voci = aperture(testo) if len(testo) > LUNGHEZZA_SCHEDA else {}
    posti = list(voci)
    inizio = len(testo) - len(testo.lstrip())
    while inizio < len(testo):
        fine = inizio + LUNGHEZZA_SCHEDA
        if fine < len(testo):
            fine = ultima_pausa(testo, inizio + LUNGHEZZA_SCHEDA // 4, fine)
        if pezzo := testo[inizio:fine].strip():
            prima_voce = bisect(posti, inizio)
            if inizio and prima_voce < bisect(posti, fine):
                pezzo = con_le_aperture(pezzo, voci[posti[prima_voce]])
            yield pezzo, righe[bisect(fine_righe, inizio)]
        inizio = fine


def con_le_aperture(pezzo: str, sue: list[str]) -> str:
    """Un elenco tagliato a metà ripete le parole che lo aprono."""
    rimaste_sopra = [apertura for apertura in sue if apertura not in " ".join(pezzo.split())]
    return f"{' '.join(rimaste_sopra)}\n{pezzo}".lstrip()


def ultima_pausa(testo: str, da: int, a: int) -> int:
    """Il punto migliore per tagliare: la prima di PAUSE che c'è, il più avanti possibile."""
    for pausa in PAUSE:
        if trovate := list(pausa.finditer(testo, da, a)):
            return trovate[-1].end()
    return a


# ── attrezzi/documenti/web_nascosti.py ──
# Ciò che di una pagina web non è il suo testo: menu, programmi, parti nascoste o barrate.

NON_SONO_TESTO = set(
    "head script style noscript template svg canvas nav menu select textarea del s strike".split()
)
RUOLI_DI_CONTORNO = {"navigation", "menu", "menubar", "search", "dialog", "alertdialog"}
STILE_CHE_NASCONDE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden|line-through")
REGOLA_DI_STILE = re.compile(r"([^{}]{1,500})\{([^{}]*)\}")  # «.vecchio { display: none }»
REGOLE_PER_UNO_SCHERMO = re.compile(r"@media[^{]*\{(?:[^{}]*\{[^{}]*\})*\s*\}")
COMMENTO_DI_STILE = re.compile(r"(?s)/\*.*?\*/")
CLASSE_O_ID = re.compile(r"[.#][\w-]+")  # «.vecchio», «#offerta»
ORARIO_PREZZO_O_TELEFONO = re.compile(r"\d[:.,]\d\d\b|€|(?i:tel)\D{0,12}\d{2}")
VOCI_DI_UN_MENU = 3


def togli_il_contorno(pagina: HtmlElement) -> None:
    nascosti = nascosti_dallo_stile(" ".join(pagina.xpath("//style/text()")))
    for elemento in list(pagina.iterdescendants()):
        if not (
            elemento.tag in NON_SONO_TESTO or e_nascosto(elemento, nascosti) or e_contorno(elemento)
        ):
            continue
        if elemento.tag in ("td", "th"):  # deve tenere il posto della sua colonna
            elemento.clear(keep_tail=True)
        elif elemento.tag != "body":  # c'è chi lo mostra solo a caricamento finito
            elemento.drop_tree()


def nascosti_dallo_stile(stile: str) -> set[str]:
    """Le classi e gli id che una regola nasconde, e
    nessun'altra mostra: come fa un pannello da aprire.
    """
    stile = COMMENTO_DI_STILE.sub("", stile)
    nascosti: set[str] = set()
    for selettori, regola in REGOLA_DI_STILE.findall(REGOLE_PER_UNO_SCHERMO.sub("", stile)):
        if STILE_CHE_NASCONDE.search(regola):
            nascosti.update(selettore.strip() for selettore in selettori.split(","))
    for selettori, regola in REGOLA_DI_STILE.findall(stile):
        if ("display" in regola or "visibility" in regola) and not STILE_CHE_NASCONDE.search(
            regola
        ):
            nascosti.difference_update(CLASSE_O_ID.findall(selettori))
    return nascosti


def e_nascosto(elemento: HtmlElement, nascosti: set[str]) -> bool:
    if elemento.get("role") in ("tabpanel", "region"):  # si apre con un clic
        return False
    nomi = [f".{classe}" for classe in elemento.classes] + [f"#{elemento.get('id')}"]
    if nascosti.intersection(nomi + [elemento.tag + nome for nome in nomi]):
        return True
    return "hidden" in elemento.attrib or bool(STILE_CHE_NASCONDE.search(elemento.get("style", "")))


def e_contorno(elemento: HtmlElement) -> bool:
    """Un menu, o un piè di pagina. Se questo ha orari, prezzi o un telefono, però, serve."""
    if elemento.get("role") in RUOLI_DI_CONTORNO:
        return True
    if elemento.tag == "footer" and not elemento.xpath("ancestor::main | ancestor::article"):
        return not ORARIO_PREZZO_O_TELEFONO.search(elemento.text_content())
    if elemento.tag not in ("ul", "div", "p") or len(elemento.xpath("a | li/a")) < VOCI_DI_UN_MENU:
        return False
    fuori_dai_link = "".join(elemento.xpath(".//text()[not(ancestor::a)]"))
    solo_link = not any(carattere.isalnum() for carattere in fuori_dai_link)
    return solo_link and not ORARIO_PREZZO_O_TELEFONO.search(elemento.text_content())


# ── attrezzi/documenti/web.py ──
# Il lettore delle pagine web salvate. Dalla rete non scarica niente.

TITOLI_HTML = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCCHI_HTML = set(
    """p div section article main header footer aside address blockquote pre ul ol li dl dt dd
    figure figcaption details summary form fieldset table caption thead tbody tfoot tr td th hr
    center body""".split()
).union(TITOLI_HTML)
PUNTI_PER_PIXEL = 0.75
MAX_CELLE_UNITE = 100
INCORPORATO = "c'è un documento incorporato, che non leggo. Se serve, salvalo a parte."


def da_html(file: Path) -> Iterator[Riga]:
    """HTML: titoli, paragrafi, elenchi e tabelle, senza menu né parti nascoste."""
    from lxml import html

    lettore = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    pagina = html.document_fromstring(f"{leggi_file(file)}<p>".encode(), lettore)
    togli_il_contorno(pagina)
    yield from righe_html(pagina)
    for immagine in pagina.iter("img"):
        larghezza = misura_html(immagine, "width", 0) * PUNTI_PER_PIXEL
        altezza = misura_html(immagine, "height", 0) * PUNTI_PER_PIXEL
        yield from figura(larghezza, altezza)
    if pagina.xpath("//embed | //object | //frame | //iframe[contains(@src, '.pdf')]"):
        yield Riga("", avviso=INCORPORATO)


def misura_html(elemento: HtmlElement, nome: str, predefinita: int) -> int:
    scritta = elemento.get(nome, "").strip().removesuffix("px")
    return int(scritta) if scritta.isdecimal() else predefinita


def righe_html(elemento: HtmlElement) -> Iterator[Riga]:
    """Il testo scorre finché non incontra un blocco, che va a capo."""
    testo = segno_di_voce(elemento) + su_una_linea(elemento.text)
    for figlio in elemento:
        if figlio.tag in BLOCCHI_HTML or any(e.tag in BLOCCHI_HTML for e in figlio.iter()):
            dentro = list(righe_del_blocco(figlio))
            if dentro and testo.strip() and testo.strip() == segno_di_voce(elemento).strip():
                dentro[0] = dentro[0]._replace(testo=testo + dentro[0].testo)  # <li><p>...
                testo = ""
            yield from linee_di(testo)
            yield from dentro
            testo = ""
        else:
            testo += testo_html(figlio, testo)
        testo += su_una_linea(figlio.tail)
    yield from linee_di(testo)


def righe_del_blocco(blocco: HtmlElement) -> Iterator[Riga]:
    if blocco.tag in TITOLI_HTML:
        if titolo := " ".join(testo_html(blocco).split()):
            yield Riga(f"{'#' * int(blocco.tag[1])} {titolo}")
    elif blocco.tag == "pre":
        yield from map(Riga, blocco.text_content().splitlines())
    elif blocco.tag == "table" and e_di_dati(blocco):
        titolo = " ".join(" ".join(testo_html(c) for c in blocco.findall("caption")).split())
        righe = blocco.findall(".//tr")
        voci_a_sinistra = all(riga.xpath("*[1][self::th] and td") for riga in righe)
        yield from da_tabella(griglia_html(righe), titolo, intestata=not voci_a_sinistra)
    else:
        yield from righe_html(blocco)
    if blocco.tag in ("p", "ul", "ol", "dl", "table", "section", "article") or len(blocco) > 1:
        yield Riga("")


def segno_di_voce(elemento: HtmlElement) -> str:
    """Il trattino, o il numero che il browser scrive davanti a una voce di elenco."""
    if elemento.tag != "li":
        return ""
    lista = elemento.getparent()
    if lista.tag != "ol":
        return "- "
    numero = misura_html(lista, "start", 1) + len(list(elemento.itersiblings("li", preceding=True)))
    rientro = "  " * len(list(lista.iterancestors("li")))
    return f"{rientro}{misura_html(elemento, 'value', numero)}. "


def su_una_linea(testo: str | None) -> str:
    """Nel codice di una pagina, un a capo vale uno spazio."""
    return (testo or "").replace("\n", " ")


def linee_di(testo: str) -> Iterator[Riga]:
    if testo.strip(" -\n\t"):
        for linea in testo.strip().split("\n"):
            yield Riga(" ".join(linea.split()))


def testo_html(elemento: HtmlElement, prima: str = "") -> str:
    if elemento.tag == "br":
        return "\n"
    if elemento.tag == "input" and elemento.get("type") == "checkbox":
        return "☐ " if elemento.get("checked") is None else "☒ "
    testo = su_una_linea(elemento.text)
    for figlio in elemento:
        testo += testo_html(figlio, prima + testo) + su_una_linea(figlio.tail)
    if elemento.tag == "sup":
        return in_apice(prima, testo)
    # Due elementi attaccati, come una voce e il suo prezzo, di solito li separa lo stile.
    vicino = elemento.getprevious()
    con_uno_stile = elemento.tag == "span" and elemento.get("class")
    attaccato = con_uno_stile and vicino is not None and not vicino.tail
    return f" {testo}" if attaccato or elemento.tag in BLOCCHI_HTML else testo


def e_di_dati(tabella: HtmlElement) -> bool:
    """Una tabella che contiene titoli o altre tabelle serve solo a impaginare."""
    if tabella.xpath(".//table | .//h1 | .//h2"):
        return False
    return len(tabella.xpath(".//tr[count(td | th) > 1]")) > 1


def griglia_html(righe: list[HtmlElement]) -> list[list[str]]:
    """Le celle, ognuna nella sua colonna; una cella unita è ripetuta ovunque arrivi."""
    griglia: list[dict[int, str]] = [{} for _ in righe]
    for r, riga in enumerate(righe):
        c = 0
        for cella in riga.xpath("td | th"):
            while c in griglia[r]:
                c += 1
            larga = min(misura_html(cella, "colspan", 1), MAX_CELLE_UNITE)
            alta = max(misura_html(cella, "rowspan", 1), 1)
            for coperta in griglia[r : r + alta]:
                coperta.update(dict.fromkeys(range(c, c + larga), testo_html(cella)))
    return [[celle.get(c, "") for c in range(max(celle, default=0) + 1)] for celle in griglia]


# ── attrezzi/documenti/word_stili.py ──
# Le parti di un file Word, i suoi stili e i numeri automatici, che nel testo non sono scritti.

PARTE_DI_WORD = re.compile(r"word/(\w+?)\d*\.xml")  # «word/header2.xml» è una parte «header»
POSTO_DI_UN_NUMERO = re.compile(r"%(\d)")  # in «Art. %1»
MAX_STILI = 20  # uno stile può discendere da sé stesso


class StiliDiWord:
    def __init__(self, file: Path | io.BytesIO) -> None:
        from lxml import etree

        # I collegamenti tra le parti non servono, così uno rotto non fa danni.
        lettore = etree.XMLParser(resolve_entities=False)
        self.xml = {}
        for nome, xml in sorted(parti_di(file).items()):
            if PARTE_DI_WORD.fullmatch(nome):
                self.xml[nome] = etree.fromstring(xml, lettore)
        if not self.parti("document"):
            raise ValueError("non contiene un documento Word")
        self.spazi = {"w": etree.QName(self.parti("document")[0]).namespace}
        stili = [stile for parte in self.parti("styles") for stile in self.trova(parte, "w:style")]
        self.stili = {self.valore(stile, "@w:styleId"): stile for stile in stili}
        self.contatori: dict[str, dict[int, int]] = defaultdict(dict)

    def parti(self, nomi: str) -> list[Elemento]:
        """Quelle di un tipo, o di più tipi: «header|footer»."""
        tipi = nomi.split("|")
        return [xml for nome, xml in self.xml.items() if PARTE_DI_WORD.sub(r"\1", nome) in tipi]

    def trova(self, elemento: Elemento, percorso: str) -> list[Any]:  # XPath dà elementi o testi
        return elemento.xpath(percorso, namespaces=self.spazi)

    def valore(self, elemento: Elemento, percorso: str) -> str:
        return "".join(self.trova(elemento, percorso))

    def proprieta(self, elemento: Elemento, percorso: str) -> str:
        """Il valore di una proprietà, cercato sull'elemento e poi nei suoi stili."""
        da_vedere = [elemento]
        for dove in islice(da_vedere, MAX_STILI):
            if trovata := self.trova(dove, percorso):
                return self.valore(trovata[0], "@w:val") or "true"
            nomi = self.trova(dove, "w:rPr/w:rStyle/@w:val | w:basedOn/@w:val")
            nomi += self.trova(dove, "ancestor-or-self::w:p[1]/w:pPr/w:pStyle/@w:val")
            da_vedere += [self.stili[nome] for nome in nomi if nome in self.stili]
        return ""

    def numero(self, paragrafo: Elemento) -> str:
        """Il numero che Word mostra davanti a un paragrafo: va ricontato."""
        lista = int(self.proprieta(paragrafo, "w:pPr/w:numPr/w:numId") or 0)
        rientro = int(self.proprieta(paragrafo, "w:pPr/w:numPr/w:ilvl") or 0)
        if not (lista and self.parti("numbering")):
            return ""
        conto = self.conta(lista, rientro)

        def cifra(segnaposto: re.Match[str]) -> str:
            livello = int(segnaposto[1]) - 1
            numero = conto.get(livello, 1)
            if "Letter" in self.regola(lista, livello, "numFmt"):
                return ascii_lowercase[(numero - 1) % len(ascii_lowercase)]
            return str(numero)

        if self.regola(lista, rientro, "numFmt") == "bullet":
            etichetta = "-"
        else:
            etichetta = POSTO_DI_UN_NUMERO.sub(cifra, self.regola(lista, rientro, "lvlText"))
        return f"{'  ' * rientro}{etichetta} "

    def conta(self, lista: int, rientro: int) -> dict[int, int]:
        """Le liste dello stesso modello continuano il conto, se non dicono da dove ripartire."""
        riparte = self.della_lista(lista, f"w:lvlOverride[@w:ilvl={rientro}]/w:startOverride")
        modello = self.della_lista(lista, "w:abstractNumId")
        conto = self.contatori[f"lista {lista}" if riparte else modello]
        primo = int(riparte or self.regola(lista, rientro, "start") or 1)
        conto[rientro] = conto.get(rientro, primo - 1) + 1
        for interno in [livello for livello in conto if livello > rientro]:
            del conto[interno]
        return conto

    def della_lista(self, lista: int, percorso: str) -> str:
        return self.valore(self.parti("numbering")[0], f"w:num[@w:numId={lista}]/{percorso}/@w:val")

    def regola(self, lista: int, livello: int, nome: str) -> str:
        """Quella della lista, se ne ha una sua; se no, quella del suo modello."""
        if propria := self.della_lista(lista, f"w:lvlOverride[@w:ilvl={livello}]/w:lvl/w:{nome}"):
            return propria
        modello = int(self.della_lista(lista, "w:abstractNumId") or -1)
        percorso = f"w:abstractNum[@w:abstractNumId={modello}]/w:lvl[@w:ilvl={livello}]/w:{nome}"
        return self.valore(self.parti("numbering")[0], f"{percorso}/@w:val")


# ── attrezzi/documenti/word_testo.py ──
# Il testo di un paragrafo di Word, con le sue note, caselle da spuntare ed equazioni.

# Le revisioni tolte, la copia di riserva dei disegni e il «Fare clic qui» dei campi lasciati vuoti.
INVISIBILE = """self::*[ancestor::w:del or ancestor::w:moveFrom or ancestor::w:tr[w:trPr/w:del]
    or ancestor::*[local-name() = 'Fallback'] or ancestor::w:sdt[w:sdtPr/w:showingPlcHdr]]"""
SPENTO = ("", "0", "false")
SEGNI_DI_WORD = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
CASELLE_IN_SIMBOLI = {
    "Wingdings": {
        "FE": "☒",
        "FD": "☒",
        "78": "☒",
        "FC": "✓",
        "FB": "✗",
        "A8": "☐",
        "6F": "☐",
        "71": "☐",
    },
    "Wingdings 2": {"52": "☒", "53": "☒", "54": "☒", "50": "✓", "4F": "✗", "A3": "☐", "2A": "☐"},
}
EQUAZIONI = {"f": "{num}/{den}", "sSup": "{e}^{sup}", "sSub": "{e}_{sub}", "rad": "{deg}√{e}"}


def nome_di(elemento: Elemento) -> str:
    return elemento.tag.rpartition("}")[2]


def equazione(elemento: Elemento) -> str:
    """Su una riga: una frazione diventa «3/4»."""
    nome = nome_di(elemento)
    if nome == "t":
        return elemento.text or ""
    parti = [(nome_di(figlio), equazione(figlio)) for figlio in elemento.iterchildren("{*}*")]
    if nome in EQUAZIONI:
        termini = dict.fromkeys(["num", "den", "e", "sup", "sub", "deg"], "")
        for parte, testo in parti:
            semplice = not testo or testo.replace(",", "").isalnum()
            termini[parte] = testo if semplice else f"({testo})"
        return EQUAZIONI[nome].format_map(termini)
    testo = ""
    for parte, suo in parti:
        testo += f" {suo}" if parte == "f" and testo[-1:].isdigit() else suo  # «1 1/2», non «11/2»
    return f"({testo})" if nome == "d" else testo


class TestoDiWord(StiliDiWord):
    def figli(self, radice: Elemento, *nomi: str) -> Iterator[Elemento]:
        """I primi discendenti visibili con uno di questi nomi, anche dentro controlli e link."""
        for figlio in radice.iterchildren("{*}*"):
            if nome_di(figlio) not in nomi:
                yield from self.figli(figlio, *nomi)
            elif nomi == ("tc",) or not self.trova(figlio, INVISIBILE):  # una cella tiene il posto
                yield figlio

    def acceso(self, tratto: Elemento, stile: str) -> bool:
        return self.proprieta(tratto, f"w:rPr/w:{stile}") not in SPENTO

    def testo(self, elemento: Elemento) -> str:
        testo = ""
        for tratto in self.figli(elemento, "r", "oMath"):
            if nome_di(tratto) == "oMath":
                testo += " " * testo[-1:].isdigit() + equazione(tratto)
                continue
            if any(self.acceso(tratto, stile) for stile in ("strike", "dstrike", "vanish")):
                continue
            pezzo = "".join(self.pezzo(figlio) for figlio in tratto.iterchildren("{*}*"))
            e_un_apice = self.proprieta(tratto, "w:rPr/w:vertAlign") == "superscript"
            e_rialzato = self.proprieta(tratto, "w:rPr/w:position").strip("0").isdigit()
            testo += in_apice(testo, pezzo) if e_un_apice or e_rialzato else pezzo
        return testo

    def pezzo(self, elemento: Elemento) -> str:
        nome = nome_di(elemento)
        if nome == "t":
            return elemento.text or ""
        if nome in ("footnoteReference", "endnoteReference"):
            return self.nota(elemento)
        if nome == "fldChar":
            return self.campo(elemento)
        if nome == "sym":
            simboli = CASELLE_IN_SIMBOLI.get(self.valore(elemento, "@w:font"), {})
            return simboli.get(self.valore(elemento, "@w:char")[-2:].upper(), "")
        return SEGNI_DI_WORD.get(nome, "")

    def nota(self, richiamo: Elemento) -> str:
        """Va tra parentesi al posto del richiamo: spesso è l'eccezione alla regola."""
        cercata = f"*[@w:id = {int(self.valore(richiamo, '@w:id'))}]"
        testo = ""
        for parte in self.parti(nome_di(richiamo).replace("Reference", "s")):
            for nota in self.trova(parte, cercata):
                testo += f" ({self.paragrafi(nota)})"
        return testo

    def campo(self, campo: Elemento) -> str:
        """Una casella da spuntare o un menu a tendina: la scelta non è scritta nel testo."""
        for casella in self.trova(campo, "w:ffData/w:checkBox"):
            scelta = self.proprieta(casella, "w:checked") or self.proprieta(casella, "w:default")
            return "☐" if scelta in SPENTO else "☒"
        for tendina in self.trova(campo, "w:ffData/w:ddList"):
            posto = int(self.valore(tendina, "w:result/@w:val") or 0)
            return self.valore(tendina, f"w:listEntry[{posto + 1}]/@w:val")
        return ""

    def paragrafi(self, elemento: Elemento) -> str:
        return " ".join(map(self.testo, self.figli(elemento, "p"))).strip()


# ── attrezzi/documenti/word.py ──
# Il lettore dei documenti Word: ciò che si vede sulla pagina, e nient'altro.

STILE_DI_TITOLO = re.compile(r"(?i)title|heading ([1-5])")  # «heading 2»
MISURA_IN_PUNTI = re.compile(r"(?:width|height):([\d.]+)pt")  # «width:120pt»
IMMAGINE_O_GRAFICO = (
    ".//*[contains(' blip imagedata chart relIds ', concat(' ', local-name(), ' '))]"
)
SALTI_DI_PAGINA = ("w:lastRenderedPageBreak", "w:br[@w:type = 'page']")


def da_word(file: Path) -> Iterator[Riga]:
    """Word: testate, paragrafi, tabelle e caselle di testo, con le note e i numeri automatici."""
    word = Word(file)
    margini = [riga for parte in word.parti("header|footer") for riga in word.righe(parte)]
    for riga in dict.fromkeys(margini):
        # Un'immagine che sta qui è su ogni pagina: è un logo, e non merita un avviso.
        if not (riga.avviso or NUMERO_DI_PAGINA.fullmatch(riga.testo)):
            yield riga
            yield Riga("")
    for parte in word.parti("document"):
        yield from word.righe(parte)


class Word(TestoDiWord):
    def righe(self, radice: Elemento) -> Iterator[Riga]:
        """Le righe del corpo, di una cella che fa da cornice o di una casella di testo."""
        for elemento in self.figli(radice, "p", "tbl"):
            if nome_di(elemento) == "p":
                yield from self.righe_del_paragrafo(elemento)
                yield from self.disegni(elemento)
                continue
            celle = self.griglia(elemento)
            if any(len(riga) > 1 for riga in celle) and not self.trova(elemento, ".//w:tbl"):
                yield from da_tabella(celle, intestata=self.puo_avere_un_intestazione(elemento))
                yield from self.disegni(elemento)
            else:  # una tabella di una colonna, o che ne contiene altre, è solo una cornice
                for cella in self.figli(elemento, "tc"):
                    yield from self.righe(cella)

    def righe_del_paragrafo(self, paragrafo: Elemento) -> Iterator[Riga]:
        testo = self.testo(paragrafo).rstrip()
        if not testo:
            return
        testo = self.numero(paragrafo) + testo
        if titolo := STILE_DI_TITOLO.fullmatch(self.proprieta(paragrafo, "w:name")):
            segni = "#" * (int(titolo[1] or 0) + 1)
            testo = f"{segni} {testo.lstrip()}"
        yield from map(Riga, f"{testo}\n".split("\n"))

    def puo_avere_un_intestazione(self, tabella: Elemento) -> bool:
        """Falso se in grassetto c'è solo la prima colonna, dall'alto in basso: i nomi stanno lì."""
        if self.trova(tabella, "w:tr/w:trPr/w:tblHeader"):
            return True
        for riga in list(self.figli(tabella, "tr"))[:2]:
            grassetti = [self.in_grassetto(cella) for cella in self.figli(riga, "tc")]
            if grassetti != [True] + [False] * (len(grassetti) - 1):
                return True
        return False

    def in_grassetto(self, cella: Elemento) -> bool:
        return any(self.acceso(tratto, "b") for tratto in self.figli(cella, "r"))

    def disegni(self, elemento: Elemento) -> Iterator[Riga]:
        """Il testo delle caselle, e un avviso per ogni immagine grande."""
        for disegno in self.figli(elemento, "drawing", "pict", "object"):
            for casella in self.figli(disegno, "txbxContent"):
                yield from self.righe(casella)
            if not self.trova(disegno, IMMAGINE_O_GRAFICO):
                continue
            misure = [int(n) * PUNTI_PER_EMU for n in self.trova(disegno, "*/*/@cx | */*/@cy")]
            misure += map(float, MISURA_IN_PUNTI.findall(" ".join(self.trova(disegno, "*/@style"))))
            larghezza, altezza = [*misure, math.inf, math.inf][:2]
            salti = [len(self.trova(disegno, f"preceding::{salto}")) for salto in SALTI_DI_PAGINA]
            yield from figura(larghezza, altezza, 1 + max(salti))

    def griglia(self, tabella: Elemento) -> list[list[str]]:
        """Le celle, ognuna nella sua colonna; una cella unita è ripetuta ovunque arrivi."""
        righe: list[list[str]] = []
        for riga in self.figli(tabella, "tr"):
            celle = [""] * int(self.valore(riga, "w:trPr/w:gridBefore/@w:val") or 0)
            for cella in self.figli(riga, "tc"):
                if righe and self.trova(cella, "w:tcPr/w:vMerge[not(@w:val = 'restart')]"):
                    # Quello della cella sopra.
                    testo = "".join(righe[-1][len(celle) : len(celle) + 1])
                else:
                    testo = self.paragrafi(cella)
                celle += [testo] * int(self.valore(cella, "w:tcPr/w:gridSpan/@w:val") or 1)
            righe.append(celle)
        return righe


# ── attrezzi/documenti/lettura.py ──
# Un file solo: il lettore adatto, le sue schede, e la causa vera quando non si legge.

LETTORI: dict[str, Callable[[Path], Iterator[Riga]]] = {
    ".txt": da_testo,
    ".md": da_testo,
    ".markdown": da_testo,
    ".pdf": da_pdf,
    ".docx": da_word,
    ".csv": da_csv,
    ".xlsx": da_excel,
    ".json": da_json,
    ".html": da_html,
    ".htm": da_html,
}

UN_FILE_ALLA_VOLTA = threading.RLock()  # PDFium non si può usare da due thread insieme

COME_SALVARLO = {
    ".doc .odt .rtf .pages": "aprilo e scegli «Salva con nome», in formato Word (.docx)",
    ".xls .xlsm .ods .numbers": "aprilo e scegli «Salva con nome», in formato Excel (.xlsx)",
    ".mht .mhtml .webarchive": "aprilo nel browser e salvalo come «Pagina web, solo HTML»",
    ".ppt .pptx .odp .key": "aprilo ed esportalo in PDF",
    ".jpg .jpeg .png .gif .webp .heic .tif .tiff .bmp": (
        "se l'immagine contiene del testo, ricopialo in un file .txt"
    ),
}


def leggi_documento(file: Path, nome: str, massimo: int = MAX_TESTO) -> Letto:
    """Le schede, le tabelle e gli avvisi di un file."""
    nome = pulisci(nome)
    tipo = file.suffix.lower()
    if tipo not in LETTORI:
        come = next((come for tipi, come in COME_SALVARLO.items() if tipo in tipi.split()), "")
        rimedio = come or f"leggo solo {' '.join(LETTORI)}"
        return Letto(nome, 0, [], [], [f"Salto {nome}: {rimedio}."])
    with UN_FILE_ALLA_VOLTA:
        righe = leggi_righe(file, massimo)
    caratteri = sum(len(riga.testo) + 1 for riga in righe) - 1
    schede = taglia(nome, righe) if caratteri <= massimo else []
    avvisi = avvisi_di(nome, righe)
    tabelle = tabelle_di(righe)
    if avvisi and not schede and tipo == ".docx":
        raise ErroreNeiDocumenti(
            f"{file} contiene solo immagini: passale a un programma OCR o usa l'originale."
        )
    if not (schede or avvisi):
        avvisi = [
            f"In {nome} non ho trovato testo: controlla di averlo salvato, oppure toglilo dalla"
            " cartella."
        ]
    return Letto(nome, caratteri, schede, tabelle, avvisi)


def avvisi_di(nome: str, righe: list[Riga]) -> list[str]:
    """Ogni avviso una volta sola, con tutte le sue pagine."""
    pagine_di: dict[str, list[str]] = {}
    for avviso, pagina in dict.fromkeys(
        (riga.avviso, riga.pagina) for riga in righe if riga.avviso
    ):
        pagine = pagine_di.setdefault(avviso, [])
        if pagina:
            pagine.append(str(pagina))
    avvisi = []
    for avviso, pagine in pagine_di.items():
        dove = "".join(f", pagina {pagina}" for pagina in pagine[:1])
        if pagine[1:]:
            dove += f" (e anche {', '.join(pagine[1:])})"
        avvisi.append(f"In {nome}{dove}, {avviso}" if dove else f"In {nome} {avviso}")
    return avvisi


def tabelle_di(righe: list[Riga]) -> list[dict[str, object]]:
    """Per --letti: titolo, colonne e prima riga di ogni tabella."""
    tabelle: list[dict[str, object]] = []
    di_tabelle = [riga for riga in righe if riga.riga]
    for (titolo, colonne), gruppo in groupby(di_tabelle, key=lambda r: (r.tabella, r.colonne)):
        sue = list(gruppo)
        tabella: dict[str, object] = {"titolo": titolo, "colonne": list(colonne)}
        tabelle.append(tabella | {"righe": len(sue), "esempio": sue[0].testo})
    return tabelle


def leggi_righe(file: Path, massimo: int) -> list[Riga]:
    """Le righe di un file, fermandosi appena superano `massimo` caratteri.

    Un file illeggibile ferma tutto.
    """
    righe = []
    try:
        if not file.is_file():
            raise Errore(
                f"{file} non porta a un file: sistema il collegamento o toglilo dalla cartella."
            )
        controlla_peso(file, file.stat().st_size)
        for riga in LETTORI[file.suffix.lower()](file):
            righe.append(riga._replace(testo=pulisci(riga.testo), tabella=pulisci(riga.tabella)))
            massimo -= len(righe[-1].testo) + 1
            if massimo < -1:
                break
    except Exception as errore:
        raise ErroreNeiDocumenti(causa_di(file, errore)) from errore
    return righe


def causa_di(file: Path, errore: Exception) -> str:
    if isinstance(errore, Errore):
        return str(errore)
    if isinstance(errore, OSError):
        return (
            f"Non riesco ad aprire {file} ({errore.strerror}): chiudilo negli altri programmi e"
            " controlla i permessi."
        )
    if isinstance(errore, json.JSONDecodeError):
        return (
            f"{file} è rovinato: alla riga {errore.lineno}, colonna {errore.colno}, il JSON non è"
            " valido. Correggilo."
        )
    causa = str(errore)[:100] or type(errore).__name__
    if not file.stat().st_size:
        causa = "è vuoto"
    elif isinstance(errore, zipfile.BadZipFile) or "format error" in causa:
        causa = f"è incompleto, o non è davvero un file {file.suffix.lower()}"
    return f"{file} è rovinato ({causa}): aprilo e salvalo di nuovo, oppure toglilo dalla cartella."


# ── attrezzi/documenti/frasi.py ──
# Le frasi di una scheda, e i loro pezzi.

# In un listino scritto a mano ogni voce finisce con il suo numero, senza un punto: «Mensile 45
# euro».
FINE_VOCE = r"(?:(?<=[\d€])|(?<=euro)) *\n(?=[A-ZÀ-Ù])"
RIGA_VUOTA = r"\n\s*\n(?![a-zà-ù])"
# Un segno che può dire qualcosa, come una casella vuota, resta nella sua frase.
PALLINO = rf"(?:^|\n)\s*(?:[-*•▪] +|(?={UN_PALLINO} ))"
NUMERO_DI_VOCE = rf"\d{{1,3}}(?:\.\d{{1,2}})*{DOPO_IL_NUMERO}\s+(?=\D)"  # «4. », «2.1) »
NUMERO_DI_COMMA = r"(?i:art(?:icolo)?)\.? *\d+(?: ?\.\d+)+[\s.:)–-]*(?=[A-ZÀ-Ù]|$)"  # «Art. 2.1»
NUMERO_DI_ELENCO = f"(?:{NUMERO_DI_VOCE}|{NUMERO_DI_COMMA})"
VOCE_NUMERATA = rf"(?<=[.;:!?])\s*\n\s*(?={NUMERO_DI_ELENCO})"
APRE_UN_ALTRO_ELENCO = rf"(?<=[.;!?])\n(?=[A-ZÀ-Ù].*\n+{SEGNO_DI_UNA_VOCE.pattern})"
FINE_DI_UN_BLOCCO = re.compile(
    f"{RIGA_VUOTA}|{PALLINO}|{FINE_VOCE}|{VOCE_NUMERATA}|{APRE_UN_ALTRO_ELENCO}"
)
NUMERO_IN_TESTA = re.compile(f"^{NUMERO_DI_ELENCO}")
UNA_PAROLA = re.compile(r"[^\W\d_]{2}")
COMINCIA_CON_ART = re.compile(r"(?i)\W*art")  # «**Art. 3»
TITOLO_IN_MAIUSCOLO = re.compile(rf"{NUMERO_DI_ELENCO}?[^\d.!]+")  # «2. ORARI»
FINE_DI_UNA_PROPOSIZIONE = re.compile(  # «, », « ma », « e 8 euro»
    r"(?i)[,;:.!?](?!\d)(?<!art\.)|\s(?:ma|mentre|invece|però)\s"
    r"|\s(?:e|più)\s(?=\d+(?:,\d+)? ?(?:€|euro))"
)


def frasi_della_scheda(scheda: Scheda) -> list[str]:
    """Le frasi che si possono citare, così come sono scritte. Una riga di tabella resta intera."""
    if scheda.riga:
        return [scheda.testo]
    frasi = []
    for blocco in FINE_DI_UN_BLOCCO.split(senza_titolo(scheda)):
        for capoverso in capoversi(blocco):
            frasi += frasi_come_scritte(capoverso)
    return [frase for frase in frasi if UNA_PAROLA.search(frase)] or [scheda.testo]


def senza_titolo(scheda: Scheda) -> str:
    """Il testo di una scheda, tolti «Art. 3 - Ospiti.» e il titolo che la apre."""
    testo = scheda.testo
    if re.match(NUMERO_DI_COMMA, testo):  # è il numero di una voce, e lo toglie frasi_come_scritte
        return testo
    prima_riga = testo.split("\n")[0]
    titolo = "".join(scheda.titoli[-1:])
    if scheda.articolo and COMINCIA_CON_ART.match(prima_riga):
        titolo = intestazione(Riga(prima_riga, articolo=scheda.articolo))
    if si_apre_con(testo, titolo):
        testo = testo[len(titolo) :].lstrip()
    elif scheda.articolo and (numero := ARTICOLO.match(testo)):
        testo = testo[numero.end() :].lstrip(" .:-–\n")
    prima_riga, _, resto = testo.partition("\n")
    in_maiuscolo = prima_riga.isupper() and TITOLO_IN_MAIUSCOLO.fullmatch(prima_riga)
    if in_maiuscolo and resto and not resto.isupper() and not resto[0].islower():
        return resto
    return testo


def titolo_in_testa(scheda: Scheda) -> str:
    """Ciò che senza_titolo toglie."""
    return scheda.testo.removesuffix(senza_titolo(scheda))


def si_apre_con(testo: str, titolo: str) -> bool:
    """Ciò che sembra un titolo, ma sulla riga dopo prosegue
    in minuscolo, è l'inizio di una frase.
    """
    if titolo.endswith("."):
        return testo.startswith((f"{titolo}\n", f"{titolo} "))
    seguito = testo[len(titolo) + 1 : len(titolo) + 3]
    prosegue = len(seguito) == 2 and all(lettera.islower() for lettera in seguito)
    return testo.startswith(f"{titolo}\n") and not prosegue


def capoversi(blocco: str) -> list[str]:
    """Divide dove una riga corta è seguita da una maiuscola.

    Negli elenchi il punto spesso manca.
    """
    righe = blocco.split("\n")
    corta = RIGA_CORTA * max(map(len, righe))
    trovati = [righe[0]]
    for prima, riga in zip(righe, righe[1:], strict=False):
        if len(prima) < corta and riga[:1].isupper() and not prima.rstrip().endswith((":", ",")):
            trovati.append(riga)
        else:
            trovati[-1] += f"\n{riga}"
    return trovati


def frasi_come_scritte(testo: str) -> list[str]:
    """Le frasi con i loro a capo, e senza il numero che apre una voce di elenco."""
    su_una_riga = testo.replace("\n", " ")
    frasi = []
    fine = 0
    for frase in frasi_di(su_una_riga):
        inizio = su_una_riga.index(frase, fine)
        fine = inizio + len(frase)
        frasi.append(testo[inizio:fine])
    return [NUMERO_IN_TESTA.sub("", frase) for frase in frasi]


def aperture_di(scheda: Scheda, frase: str) -> list[str]:
    """Se la frase comincia una voce di elenco, le parole che lo aprono: «È vietato:»."""
    testo = senza_titolo(scheda)
    if segno := SEGNO_DI_UNA_VOCE.match(frase):
        frase = frase[segno.end() :]
    for posto, sue in aperture(testo).items():
        if testo.startswith(frase, posto):
            return sue
    return []


def frase_piu_vicina(scheda: Scheda, testo: str) -> str:
    """La frase che ha più parole in comune con il testo; tutta la scheda, se nessuna ne ha."""
    frasi = frasi_della_scheda(scheda)
    punteggi = IndiceParole(map(per_esteso, frasi)).cerca(testo)
    return frasi[max(punteggi, key=lambda i: punteggi[i])] if punteggi else scheda.testo


def proposizioni(testo: str) -> list[str]:
    """Divide alla punteggiatura, a «ma» e a «mentre», e a una «e» che porta un altro numero."""
    pezzi = [pezzo.strip() for pezzo in FINE_DI_UNA_PROPOSIZIONE.split(testo)]
    return [pezzo for pezzo in pezzi if pezzo]


# ── attrezzi/documenti/cartella.py ──
# Una cartella di documenti: quali file ci sono, e le loro schede.

# «.git», «~$regole.docx», «Thumbs.db»
FILE_DI_SERVIZIO = re.compile(r"(?i)\.|~\$|~.*\.tmp$|(thumbs\.db|desktop\.ini|__macosx)$")
CARTELLE_DEI_DATI = ("memory", "indici", "lucchetti")


def visibili(cartella: Path) -> Iterator[Path]:
    """I file di una cartella e delle sue sottocartelle, tranne quelli nascosti o di servizio."""
    try:
        for voce in sorted(cartella.iterdir()):
            if FILE_DI_SERVIZIO.match(voce.name) or e_di_una_pagina_web(voce):
                continue
            if not voce.is_dir():
                yield voce
            elif voce.name in CARTELLE_DEI_DATI and cartella.resolve() == dati().resolve():
                # Se i dati salvati stanno tra i documenti, i ricordi non devono diventare schede.
                continue
            # Un collegamento che torna indietro.
            elif not cartella.resolve().is_relative_to(voce.resolve()):
                yield from visibili(voce)
    except OSError as errore:
        raise Errore(
            f"Non riesco ad aprire la cartella {cartella} ({errore.strerror}): controlla nome e"
            " permessi."
        ) from errore


def e_di_una_pagina_web(voce: Path) -> bool:
    """Accanto a «prezzi.html» il browser salva
    «prezzi_files», con gli stili e le immagini del sito.
    """
    pagina, _, coda = voce.name.rpartition("_")
    if coda not in ("file", "files") or not voce.is_dir():
        return False
    return any(voce.with_name(pagina + tipo).is_file() for tipo in (".html", ".htm"))


def elenca_documenti(cartella: Path) -> dict[Path, tuple[int, ...]]:
    """Ogni file, con le misure che cambiano quando lo si modifica."""
    return {file: misure_di(file) for file in visibili(cartella)}


def misure_di(file: Path) -> tuple[int, ...]:
    stato = file.stat() if file.exists() else file.lstat()
    return stato.st_size, stato.st_mtime_ns, stato.st_ctime_ns


def leggi_documenti(
    cartella: Path, documenti: dict[Path, tuple[int, ...]], deposito: Path
) -> list[Scheda]:
    """Le schede di tutti i documenti."""
    letti = leggi_cartella(cartella, documenti, deposito)
    return [scheda for letto in letti for scheda in letto.schede]


def leggi_cartella(
    cartella: Path, documenti: dict[Path, tuple[int, ...]], deposito: Path
) -> list[Letto]:
    """Legge ogni file e ne mostra gli avvisi; ciò che non è cambiato viene da schede.json."""
    copia = deposito / "schede.json"
    noti = gia_letti(copia)
    letti = {}
    spazio = MAX_TESTO
    for [file] in a_lotti(list(documenti), "Leggo i documenti", 1, barra=False):
        chiave = impronta(f"{versione_dei_lettori()} {file} {documenti[file]}")
        nome = file.relative_to(cartella).as_posix()
        letto = letti[chiave] = noti.get(chiave) or leggi_documento(file, nome, spazio)
        spazio -= letto.caratteri
        if spazio < 0:
            causa = f"Con {file} i documenti superano i 10 milioni di caratteri"
            raise ErroreNeiDocumenti(f"{causa}: togline qualcuno.")
        for avviso in letto.avvisi:
            avvisa_una_volta(avviso)
    if letti.keys() != noti.keys():
        scrivi_file(copia, json.dumps(letti, ensure_ascii=False))
    if not any(letto.schede for letto in letti.values()):
        rimedio = f"mettici un documento ({' '.join(LETTORI)})"
        raise ErroreNeiDocumenti(f"In {cartella} non c'è testo da leggere: {rimedio}.")
    return list(letti.values())


def gia_letti(copia: Path) -> dict[str, Letto]:
    """Niente, se la copia manca o è rovinata: si rilegge tutto."""
    noti = {}
    try:
        for chiave, voci in json.loads(copia.read_bytes()).items():
            file, caratteri, schede, tabelle, avvisi = voci
            schede = [Scheda(*scheda) for scheda in schede]
            noti[chiave] = Letto(file, int(caratteri), schede, list(tabelle), list(avvisi))
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
    return noti


@cache
def versione_dei_lettori() -> str:
    """Cambia con il codice che legge e taglia, che sia in uno script o nei suoi moduli.

    Così le schede si rifanno.
    """
    qui = Path(__file__)
    sorgenti = sorted(qui.parents[1].rglob("*.py")) if __name__.startswith("attrezzi.") else [qui]
    return impronta("".join(file.read_text("utf-8") for file in sorgenti))


# ── attrezzi/documenti/resoconto.py ──
# Che cosa è stato letto da un file, e che cosa no.


def leggi_comunque(file: Path, cartella: Path) -> tuple[Letto, bool]:
    """Ciò che si è letto, e se il file è rotto: allora l'errore è il suo avviso."""
    nome = pulisci(file.relative_to(cartella).as_posix())
    try:
        return leggi_documento(file, nome), False
    except ErroreNeiDocumenti as errore:
        return Letto(nome, 0, [], [], [str(errore)]), True


def resoconto_di(letto: Letto) -> Json:
    articoli = list(dict.fromkeys(scheda.articolo for scheda in letto.schede if scheda.articolo))
    presenti = sorted({int(articolo.split("-")[0]) for articolo in articoli})
    buchi = []
    for prima, dopo in pairwise([0, *presenti]):
        if dopo - prima == 2:
            buchi.append(str(prima + 1))
        elif dopo - prima > 2:
            buchi.append(f"{prima + 1}-{dopo - 1}")
    return {
        "file": letto.file,
        "schede": len(letto.schede),
        "articoli": articoli,
        "articoli_mancanti": buchi,
        "tabelle": letto.tabelle,
        "non_letto": letto.avvisi,
    }


# ── attrezzi/memoria/archivio.py ──
# L'archivio SQLite di una persona: qui sta la verità, e tutto il resto ne è una copia.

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


# ── attrezzi/memoria/richieste.py ──
# Le richieste di dimenticare: l'ordine esatto, e tutto ciò che potrebbe esserne una.

PER_FAVORE = r"per (?:favore|piacere|cortesia)|cortesemente|gentilmente|prego|please"
# I due ordini si confrontano con il messaggio intero, in minuscolo e senza accenti.
CORTESIA = rf"(?: ?\b(?:{PER_FAVORE}|grazie)\b ?)?"
ORDINE = r"(?:dimentic(?:a|hi|ate)|cancell(?:a|i|ate)|elimin(?:a|i|ate))"
# «Dimentica quello che ho detto sul ginocchio»
ORDINE_SU_UN_ARGOMENTO = re.compile(
    rf"{CORTESIA}{ORDINE} (?:tutto )?(?:quello|quel|cio) che (?:[tv]i |le )?ho (?:detto|scritto)"
    rf"(?: (?:su\w*|di|de\w+|riguardo|a proposito) (?P<argomento>.+?))?{CORTESIA}"
)
# «Cancella tutti i miei dati», «dimentica tutto», «dimenticami»
ORDINE_SU_TUTTO = re.compile(
    rf"{CORTESIA}{ORDINE}(?:mi| tutto| (?:tutti )?i miei dati(?: personali)?){CORTESIA}"
)
# Non è più un ordine netto.
RISERVE = {"ma", "non", "no", "se", "tranne", "eccetto", "salvo", "pero", "anzi"}

# Basta una parola che cominci così. La rete è larga apposta: da qui non si cancella mai niente.
INIZI_SOSPETTI = tuple(
    """dimentic scord cancel elimin rimuov rimoz rimoss togl tolt salva salvi conserv memori
    registra annota archivi tenere tenet tenia tenga tenert ricordar ricordia traccia dati privacy
    gdpr consenso oblio forget delet eras remov wipe store save""".split()
)
# Chi torna su ciò che ha detto, o su di sé: «te l'ho raccontato», «non dovevo dirlo».
TORNA_SUL_DETTO = re.compile(
    r"\b(?:ho|abbia|avessi|avevo|aver\w*) (?:\w+"
    r" )?(?:dett|scritt|raccontat|confidat|parlat)[oaie]\b"
    r"|\bdir(?:te|ve|glie)?l[oa]\b|\b(?:di|su) me\b|\bi (?:said|told|wrote)\b|\babout me\b"
)

# Un fatto descrive. Una richiesta, qualunque verbo usi, si rivolge a qualcuno o rifiuta qualcosa.
SECONDA_PERSONA = {"tu", "ti", "te", "lei", "voi", "vi", "ve", "you"}
VERBO_AL_VOI = re.compile(r"(?P<verbo>\w+[aei]te)(?:mi|ci)?")  # «fate», «ditemi»
CON_UN_PRONOME = re.compile(r"(?P<verbo>\w{3,}?)(?:[mtcv]e|glie)?(?:l[oaie]|ne)")  # «portamelo»
VOLONTA = {"volere", "dovere", "preferire"}


class Richiesta(NamedTuple):
    tutto: bool
    argomento: str  # se manca, e non è «tutto», si intende l'ultima cosa detta


def richiesta_di_oblio(messaggio: str) -> Richiesta | None:
    """Solo un ordine netto, scritto in una delle due forme."""
    dette = parole(messaggio)
    if "?" in messaggio or RISERVE.intersection(dette):
        return None
    testo = " ".join(dette)
    if ordine := ORDINE_SU_UN_ARGOMENTO.fullmatch(testo):
        return Richiesta(tutto=False, argomento=ordine["argomento"] or "")
    if ORDINE_SU_TUTTO.fullmatch(testo):
        return Richiesta(tutto=True, argomento="")
    return None


def puo_chiedere_di_dimenticare(messaggio: str) -> bool:
    """Vero se parla di cancellare, di conservare o di ciò che ha detto, in qualunque senso."""
    dette = parole(messaggio)
    if any(parola.startswith(INIZI_SOSPETTI) for parola in dette):
        return True
    return bool(TORNA_SUL_DETTO.search(" ".join(dette)))


def ha_la_forma_di_una_richiesta(frase: str) -> bool:
    """Per quando non c'è un modello che la legga."""
    dette = parole(frase)
    if re.search(rf"\b(?:{PER_FAVORE})\b", " ".join(dette)):
        return True
    if "non" in dette and VOLONTA.intersection(map(lemma, dette)):
        return True
    return any(si_rivolge_a_qualcuno(parola) for parola in dette)


def si_rivolge_a_qualcuno(parola: str) -> bool:
    if parola in SECONDA_PERSONA:
        return True
    if al_voi := VERBO_AL_VOI.fullmatch(parola):
        return e_un_verbo(al_voi["verbo"])
    composta = CON_UN_PRONOME.fullmatch(parola)
    if not composta or esiste(parola):  # «tavolo» non è un verbo con il suo pronome
        return False
    return any(e_un_verbo(composta["verbo"] + fine) for fine in ("", "e", "re"))


# ── attrezzi/memoria/segreti.py ──
# Ciò che non va conservato, nemmeno se è la persona a dirlo: carte, IBAN, password e PIN.

SEGRETO_NON_SALVATO = "Carte, IBAN, password e PIN non li conservo: questo testo non l'ho salvato."
OMISSIS = "[omesso]"

GRUPPI_DI_CIFRE = re.compile(r"\d+(?:[ .\-]{1,3}\d+)*")  # «4111 1111 1111 1111»
GRUPPO_DI_CIFRE = re.compile(r"\d+")
CIFRE_DI_UNA_CARTA = range(13, 20)
INIZIO_DI_IBAN = re.compile(r"(?i)[a-z]{2}[ \-]?\d\d")  # «IT60»
LETTERE_DI_UN_IBAN = range(15, 35)

NOMI_DI_SEGRETI = (
    r"pass?[ -]?word|passphrase|passcode|pwd?|psw|pin|puk|cv[vc]|otp|iban|credenziali|combinazione"
    r"|parola (?:d['’]ordine|segreta|chiave)|codice (?:segreto|d(?:i |['’])(?:accesso|sicurezza))"
)
NOMINA_UN_SEGRETO = re.compile(rf"(?i)(?<![a-z])(?:{NOMI_DI_SEGRETI})(?![a-z])")
DICE_UN_VALORE = re.compile(r"(?i)[\d:=]|\b(?:è|e['’]|is)\s")  # «... è Girasole», «...: 1234»
# «Girasole77», oppure «codice» e «carta» seguiti da un numero: potrebbero essere segreti anche
# loro.
SOMIGLIA_A_UN_SEGRETO = re.compile(
    r"(?i)(?<!\S)(?![^\s@]+@\S+\.)(?=\S*\d)(?=\S*[a-z]{3})\S{8,}|\b(?:codice|carta|code)\b\D*\d{3}"
)


def carte_in(testo: str) -> list[str]:
    """I numeri di carta, riconosciuti dalla cifra di controllo.

    Attorno possono avere altri numeri.
    """
    from stdnum import luhn

    trovate = []
    for numero in GRUPPI_DI_CIFRE.findall(testo):
        gruppi = GRUPPO_DI_CIFRE.findall(numero)
        for primo in range(len(gruppi)):
            cifre = ""
            for gruppo in gruppi[primo : primo + max(CIFRE_DI_UNA_CARTA)]:
                cifre += gruppo
                if len(cifre) in CIFRE_DI_UNA_CARTA and e_una_carta(cifre) and luhn.is_valid(cifre):
                    trovate.append(numero)
    return trovate


def e_una_carta(cifre: str) -> bool:
    """Le carte di pagamento cominciano da 2 a 6; un telefono con il prefisso comincia da 0."""
    return cifre[0] in "23456"


def iban_in(testo: str) -> list[str]:
    """Gli IBAN, riconosciuti dalle cifre di controllo, comunque siano spaziati."""
    from stdnum import iban

    trovati = []
    for inizio in INIZIO_DI_IBAN.finditer(testo):
        seguito = testo[inizio.start() : inizio.start() + 2 * max(LETTERE_DI_UN_IBAN)]
        for fine in range(min(LETTERE_DI_UN_IBAN), len(seguito) + 1):
            if iban.is_valid(seguito[:fine], check_country=False):
                trovati.append(seguito[:fine])
                break
    return trovati


def senza_numeri_segreti(testo: str) -> str:
    """Il testo con un omissis al posto di carte e IBAN: così non arrivano nemmeno al modello."""
    if sum(carattere.isdigit() for carattere in testo) < min(CIFRE_DI_UNA_CARTA) / 2:
        return testo
    for segreto in iban_in(testo) + carte_in(testo):
        testo = testo.replace(segreto, OMISSIS)
    return testo


def dice_un_segreto(testo: str) -> bool:
    """Vero se c'è una carta o un IBAN, oppure una password con il suo valore."""
    nome = NOMINA_UN_SEGRETO.search(testo)
    if nome and DICE_UN_VALORE.search(testo, nome.end()):
        return True
    return senza_numeri_segreti(testo) != testo


def puo_dire_un_segreto(messaggio: str) -> bool:
    """In chat basta il sospetto: un falso allarme costa una riga, e il messaggio non salvato."""
    if NOMINA_UN_SEGRETO.search(messaggio) or SOMIGLIA_A_UN_SEGRETO.search(messaggio):
        return True
    return dice_un_segreto(messaggio)


# ── attrezzi/memoria/confidenze.py ──
# I pezzi di un messaggio che possono essere fatti, e la
# regola che vale quando manca un modello.

# In chat il punto di domanda spesso manca, e anche la virgola: «ho il mensile posso sospenderlo».
APRONO = r"(?<!non )\b(?:posso|potrei|quant[aeio]|c['’]è|vorrei sapere)\b"
CHIEDONO = (
    rf"{APRONO}|(?<!non )\b(?:può|puoi|a che|potete|avete|siete|fate|mi (?:dici|dai|sai|\w+te))\b"
)
PAUSA = re.compile(
    rf"(?i),? (?:e|ma|quindi) (?=[^,;:]{{0,80}}(?:{CHIEDONO}))"
    rf"|[,;:] |(?<=\?) |[ ,;:.…–-]{{1,5}}(?={APRONO})"
)
INTERROGATIVI = r"chi|che|cos[a'’]|com[e'’]|dov[e'’]|quando|perch[eé]|qual[ei]?|how|what|when|where"
SEMBRA_UNA_DOMANDA = re.compile(rf"(?i)^(?:e |ma |a |di )?(?:{INTERROGATIVI})\b|{CHIEDONO}")
PRIMA_PERSONA = {"ho", "sono", "mi", "io", "vorrei", "am", "have"}
POSSESSIVI = {"mio", "mia", "miei", "mie", "my"}
PAROLE_CON_UN_POSSESSIVO = 4  # «mia sorella» da solo non dice niente
PAROLE_DI_UN_DISCORSO = 6  # una ricerca, come «prezzo sauna», ne ha meno
PAROLE_DI_UNA_FRASE_SEMPLICE = 12
APRONO_UNA_SUBORDINATA = {"che", "se"}


def pezzi_senza_domanda(
    messaggio: str, minimo_di_parole: int = 2, frasi_intere: bool = False
) -> list[str]:
    """Una frase chiusa da un punto resta intera.

    Le altre si dividono dove può cominciare una domanda, a meno che si vogliano tutte intere.
    """
    pezzi = []
    for riga in messaggio.split("\n"):
        for frase in frasi_di(riga):
            if frasi_intere or e_chiusa(frase):
                pezzi.append(frase)
            else:
                pezzi += riuniti(frase)
    lunghi_abbastanza = [pezzo for pezzo in pezzi if len(parole(pezzo)) >= minimo_di_parole]
    return [pezzo for pezzo in lunghi_abbastanza if not convenevole(pezzo)]


def e_chiusa(frase: str) -> bool:
    return frase.endswith((".", "!")) and "?" not in frase


def riuniti(frase: str) -> list[str]:
    """I pezzi senza «?».

    Due affermazioni vicine restano insieme: «non ho l'annuale, ho il mensile».
    """
    tenuti = []
    inizio = None  # dove comincia l'affermazione in corso
    fine_della_pausa = 0
    for pausa in [*PAUSA.finditer(frase), None]:
        fine = pausa.start() if pausa else len(frase)
        pezzo = frase[fine_della_pausa:fine]
        if "?" in pezzo:
            inizio = None
        elif not afferma(pezzo):
            inizio = None
            if "?" not in frase:  # se no è la prima di due domande
                tenuti.append(pezzo)
        elif inizio is None:
            inizio = fine_della_pausa
            tenuti.append(pezzo)
        else:
            tenuti[-1] = frase[inizio:fine]
        fine_della_pausa = pausa.end() if pausa else fine
    return tenuti


def afferma(pezzo: str) -> bool:
    if pezzo.lower().startswith("se "):  # un'ipotesi
        return False
    return e_chiusa(pezzo) or not SEMBRA_UNA_DOMANDA.search(pezzo)


def e_un_discorso(messaggio: str) -> bool:
    """Vero se non è una domanda, né un saluto, né qualche parola da cercare."""
    if "?" in messaggio or SEMBRA_UNA_DOMANDA.match(messaggio) or convenevole(messaggio):
        return False
    return len(parole(messaggio)) >= PAROLE_DI_UN_DISCORSO


def e_semplice(frase: str) -> bool:
    """Corta e senza subordinate. In una più complessa, dietro un fatto può esserci di tutto."""
    dette = parole(frase)
    return len(dette) <= PAROLE_DI_UNA_FRASE_SEMPLICE and APRONO_UNA_SUBORDINATA.isdisjoint(dette)


def affermazioni(messaggio: str) -> list[str]:
    return [pezzo for pezzo in pezzi_senza_domanda(messaggio) if afferma(pezzo)]


def parla_di_se(pezzo: str) -> bool:
    """Vero per una frase in prima persona.

    «Prezzo sauna» non è una frase: non ha parole di legame.
    """
    dette = parole(pezzo)
    if PRIMA_PERSONA.intersection(dette):
        return True
    if POSSESSIVI.intersection(dette):
        return len(dette) >= PAROLE_CON_UN_POSSESSIVO
    e_una_frase = any(parola in PAROLE_VUOTE or parola.isdigit() for parola in dette)
    return e_una_frase and any(puo_essere_un_mio_verbo(parola) for parola in dette)


def puo_essere_un_mio_verbo(parola: str) -> bool:
    """«Vengo» sì. Anche «abito» e «lavoro», che per il dizionario sono prima di tutto dei nomi."""
    if not parola.endswith("o") or parola in PAROLE_VUOTE:
        return False
    tema = parola.removesuffix("o").removesuffix("i")
    return lemma(parola).endswith("re") or esiste(f"{tema}iamo")


def sembra_un_fatto(pezzo: str) -> bool:
    return afferma(pezzo) and parla_di_se(pezzo)


def detto_di_se(messaggio: str) -> list[str]:
    """Le frasi in cui chi scrive afferma qualcosa di sé, con le sue parole."""
    if puo_chiedere_di_dimenticare(messaggio) or puo_dire_un_segreto(messaggio):
        return []
    return [pezzo for pezzo in pezzi_senza_domanda(messaggio) if sembra_un_fatto(pezzo)]


# ── attrezzi/memoria/nomi.py ──
# I nomi dei soci: la cartella di ognuno, chi c'è, e chi si chiama quasi allo stesso modo.

LETTERE_NELLA_CARTELLA = 30
NOME_DI_CARTELLA = re.compile(r"[a-z0-9]+-[0-9a-f]{20}")  # «anna-850837f3dfff8e28f014»
CON_L_ACCENTO = {"a": "aà", "e": "eèé", "i": "iì", "o": "oò", "u": "uù"}
PAROLE_DI_UN_NOME_VECCHIO = 3
NOMI_QUASI_UGUALI = 0.8


def lettere_di(nome: str) -> str:
    lettere = [lettera for lettera in "".join(parole(nome)) if lettera.isascii()]
    return "".join(lettere[:LETTERE_NELLA_CARTELLA])


def cartella_di(nome: str | None) -> Path:
    memoria = dati() / "memory"
    if nome is None:
        return memoria / "personale"
    if NOME_DI_CARTELLA.fullmatch(nome) and (memoria / nome).is_dir():
        return memoria / nome
    return memoria / f"{lettere_di(nome) or 'socio'}-{impronta(uniforma(nome))}"


def nome_in(cartella: Path) -> str:
    """Se il nome non si può ricostruire è quello della cartella, che --socio accetta ugualmente."""
    with suppress(Errore), apri_archivio(cartella / "archivio.db") as db:
        if nome := intestatario(db)[0]:
            return nome
    return indovina_nome(cartella.name) or cartella.name


def indovina_nome(cartella: str) -> str:
    """Le prime cartelle hanno solo lettere e impronta del nome.

    Si prova dove stavano spazi e accenti.
    """
    lettere, _, sigla = cartella.rpartition("-")
    for quanti in range(PAROLE_DI_UN_NOME_VECCHIO):
        for tagli in combinations(range(1, len(lettere)), quanti):
            pezzi = [lettere[da:a] for da, a in pairwise([0, *tagli, len(lettere)])]
            for scritti in product(*map(modi_di_finire, pezzi)):
                nome = "".join(scritti).strip()
                if impronta(nome) == sigla:
                    return nome.title() if uniforma(nome.title()) == nome else nome
    return ""


def modi_di_finire(parola: str) -> list[str]:
    """Con l'accento o senza, e prima di uno spazio o di un apostrofo."""
    finali = CON_L_ACCENTO.get(parola[-1:], parola[-1:])
    return [parola[:-1] + finale + stacco for finale, stacco in product(finali, " '")]


def cartelle_dei_soci() -> list[Path]:
    return sorted(cartella for cartella in (dati() / "memory").glob("*-*") if cartella.is_dir())


def nomi_simili(nome: str) -> list[str]:
    """I soci che differiscono per un accento, un refuso,
    l'ordine delle parole o una parte del nome.
    """
    mie = lettere_di(nome)
    if not mie:
        return []
    simili = []
    for cartella in cartelle_dei_soci():
        sue = cartella.name.rpartition("-")[0]
        una_parola_in_comune = any(parola in sue for parola in parole(nome) if len(parola) > 2)
        da_guardare = quasi_uguali(mie, sue) or una_parola_in_comune or mie in sue or sue in mie
        if cartella == cartella_di(nome) or not da_guardare:
            continue
        suo = nome_in(cartella)
        if quasi_uguali(mie, sue) or stesse_parole(parole(nome), parole(suo)):
            simili.append(suo)
    return simili


def quasi_uguali(uno: str, altro: str) -> bool:
    return SequenceMatcher(None, uno, altro).ratio() >= NOMI_QUASI_UGUALI


def stesse_parole(uno: list[str], altro: list[str]) -> bool:
    """In qualunque ordine, anche se uno dei due ne ha di più."""
    if set(uno) <= set(altro) or set(altro) <= set(uno):
        return True
    return quasi_uguali("".join(sorted(uno)), "".join(sorted(altro)))


# ── attrezzi/memoria/cassetto.py ──
# Il cassetto di una persona.
# Una cartella solo sua, perché gli scope di CrewAI non bastano a separare.


class Cassetto:
    def __init__(self, nome: str | None) -> None:
        self.scritto = None if nome is None else " ".join(pulisci(nome).split())
        if self.scritto == "":
            raise ErroreDiUso("Il nome del socio è vuoto: scrivilo dopo --socio.")
        self.nome = self.scritto and uniforma(self.scritto)
        self.cartella = cartella_di(self.scritto)
        # Ognuno ha il suo, e non aspetta gli altri.
        self.lucchetto = lucchetto(f"memoria {self.cartella.name}")
        # Gli avvisi per la persona, quando a mostrarli è il programma che ci importa.
        self.da_dire: list[str] = []

    @contextmanager
    def archivio(self, crea: bool = False) -> Iterator[sqlite3.Connection]:
        """Apre l'archivio per una transazione. Finché non si scrive, sul disco non nasce niente."""
        with self.lucchetto:
            nuovo = crea and not self.cartella.exists()
            with apri_archivio(self.cartella / "archivio.db", crea) as db:
                nome, epoca = intestatario(db)
                if crea and not nome and (nuovo or self.scritto not in (None, self.cartella.name)):
                    intesta(db, self.scritto, secrets.token_hex(8) if nuovo else epoca)
                    db.commit()
                if nuovo:
                    self.presentati()
                yield db

    def presentati(self) -> None:
        """La prima volta che si salva qualcosa su un socio, glielo si dice."""
        if not self.scritto:
            return
        self.da_dire = [
            f"Da ora conservo su questo computer ciò che {self.scritto} dice di sé.\n"
            "Lo vedi con /ricordi; lo togli con /dimentica o «cancella tutti i miei dati»."
        ]
        if simili := ", ".join(nomi_simili(self.scritto)):
            self.da_dire.append(
                f"{self.scritto} è un nome nuovo, ma somiglia a: {simili}. Le memorie sono"
                " separate."
            )
        while self.da_dire and DA_COMANDO.is_set():
            avvisa(self.da_dire.pop(0))

    def epoca(self) -> str | None:
        """Cambia a ogni cancellazione.

        Chi ha aspettato il modello sa così se può ancora scrivere.
        """
        with self.archivio() as db:
            return intestatario(db)[1] if self.cartella.exists() else None

    def intatta_da(self, epoca: str | None) -> bool:
        """Da chiedere sotto chiave, prima di salvare ciò che il modello ha scritto."""
        intatta = epoca is None or epoca == self.epoca()
        if not intatta:
            avvisa(
                "Mentre il modello scriveva è stato cancellato qualcosa: la sua risposta non la"
                " salvo."
            )
        return intatta

    def ricordi(self, scope: str = "/") -> list[Ricordo]:
        """I ricordi di uno scope, dal più vecchio."""
        with self.archivio() as db:
            query = (
                "SELECT id, testo, data FROM ricordi WHERE instr(scope, ?) = 1 ORDER BY data, rowid"
            )
            return [Ricordo(*riga) for riga in db.execute(query, [scope])]

    def salva(self, ricordi: Iterable[Ricordo], scope: str) -> list[Ricordo]:
        """Scrive i ricordi nell'archivio. Uno ripetuto resta uno, e prende la data più recente."""
        salvati = []
        with self.archivio(crea=True) as db:
            for id_, testo, data, _ in ricordi:
                chiave = uniforma(testo).rstrip(".! ")
                db.execute(
                    "INSERT INTO ricordi VALUES (?, ?, ?, ?, ?) "
                    "ON CONFLICT (scope, chiave) DO UPDATE SET data = max(data, excluded.data)",
                    [id_, testo, data, scope, chiave],
                )
                query = "SELECT id, testo, data FROM ricordi WHERE scope = ? AND chiave = ?"
                salvati.append(Ricordo(*db.execute(query, [scope, chiave]).fetchone()))
        return salvati

    def ricorda(self, testi: list[str], scope: str = FATTI) -> list[Ricordo]:
        """Salva dei fatti nuovi, ognuno con una data più recente del precedente."""
        testi = [frase_valida(testo) for testo in testi]
        segreti = [testo for testo in testi if dice_un_segreto(testo)]
        if segreti:
            avvisa(SEGRETO_NON_SALVATO)
        testi = [testo for testo in testi if testo not in segreti]
        if not testi:
            return []
        with self.lucchetto:
            ultimo = [datetime.fromisoformat(ricordo.data) for ricordo in self.ricordi(scope)[-1:]]
            # Anche se l'orologio torna indietro.
            adesso = max([datetime.now(timezone.utc), *ultimo])
            nuovi = []
            for testo in testi:
                adesso += timedelta(microseconds=1)
                data = adesso.isoformat(timespec="microseconds")
                nuovi.append(Ricordo(secrets.token_hex(5), testo, data))
            return self.salva(nuovi, scope)

    def cancella(self) -> None:
        """Toglie dal disco tutto ciò che riguarda la persona."""
        with self.lucchetto:
            elimina(self.cartella)
        svuota_kickoff()


def cancella_soci() -> None:
    """Toglie dal disco la memoria di tutti."""
    for cartella in (dati() / "memory").glob("*"):
        with lucchetto(f"memoria {cartella.name}"):
            if cartella.is_dir():
                elimina(cartella)
            else:
                cartella.unlink(missing_ok=True)
    svuota_kickoff()


# ── attrezzi/memoria/formato.py ──
# La forma di un taccuino e di un'esportazione, anche dopo una modifica a mano.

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


# ── attrezzi/memoria/echi.py ──
# I turni di una conversazione in cui un fatto è stato detto, o ripreso.


def turni_che_ripetono(turni: list[Turno], ricordi: list[Ricordo]) -> set[str]:
    """I messaggi in cui la persona ha detto quei fatti, e quelli in cui l'agente li ha ripresi."""
    echi = Echi(turni)
    trovati: set[int] = set()
    for ricordo in ricordi:
        trovati |= echi.dove_e_detto(ricordo.testo)
        trovati |= echi.dove_e_ripreso(ricordo.testo)
    return {turni[numero]["message"] for numero in trovati}


def in_fila(testo: str) -> str:
    """Le parole tra due spazi, per cercare una frase dentro un'altra."""
    return f" {' '.join(parole(testo))} "


class Echi:
    """Sa in quali turni sta ogni parola.

    Per un fatto si rileggono solo quelli con le sue più rare.
    """

    def __init__(self, turni: list[Turno]) -> None:
        self.frasi = [in_fila(turno["message"]) for turno in turni]
        self.con_la_parola: dict[str, set[int]] = defaultdict(set)
        self.con_la_radice: dict[str, set[int]] = defaultdict(set)  # solo i turni dell'agente
        self.radici_dell_agente: dict[int, set[str]] = defaultdict(set)
        for numero, turno in enumerate(turni):
            # Un messaggio senza parole, come un'emoji, vale per intero.
            for parola in self.frasi[numero].split() or [turno["message"]]:
                self.con_la_parola[parola].add(numero)
            if turno["role"] != "user":
                self.radici_dell_agente[numero] = set(radici(turno["message"]))
                for radice in self.radici_dell_agente[numero]:
                    self.con_la_radice[radice].add(numero)

    def dove_e_detto(self, fatto: str) -> set[int]:
        """I turni che lo contengono, e le risposte a quei
        turni che ne riprendono anche una parola.
        """
        frase = in_fila(fatto)
        candidati = min((self.con_la_parola[p] for p in frase.split() or [fatto]), key=len)
        trovati = set()
        for numero in candidati:
            if frase in self.frasi[numero]:
                trovati.add(numero)
                if self.radici_dell_agente[numero + 1].intersection(radici(fatto)):
                    trovati.add(numero + 1)
        return trovati

    def dove_e_ripreso(self, fatto: str) -> set[int]:
        """I turni dell'agente con più di metà delle sue parole. Uno già trovato non si rilegge."""
        sue = sorted(set(radici(fatto)), key=lambda radice: len(self.con_la_radice[radice]))
        bastano = len(sue) // 2 + 1
        # Chi ne ha abbastanza ha per forza una delle più rare.
        piu_rare = sue[: len(sue) - bastano + 1]
        candidati = set().union(*(self.con_la_radice[radice] for radice in piu_rare))
        trovati = set()
        for numero in candidati:
            if len(self.radici_dell_agente[numero].intersection(sue)) >= bastano:
                trovati.add(numero)
                for radice in self.radici_dell_agente[numero]:
                    self.con_la_radice[radice].discard(numero)
        return trovati


# ── attrezzi/memoria/taccuino.py ──
# Il taccuino JSON dell'articolo, e l'archivio SQLite che ne conserva tutti i turni.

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


# ── attrezzi/memoria/oblio.py ──
# Dimenticare davvero, e dire soltanto ciò che si è cancellato.


def dimentica(persona: Cassetto, ids: list[str], messaggi: Iterable[str] = ()) -> list[Ricordo]:
    """Toglie dei ricordi, e questi messaggi, da ogni posto in cui possono essere finiti.

    Non usa Memory.forget, che lascia il testo nelle vecchie versioni di LanceDB.
    """
    with persona.lucchetto:
        tutti = {ricordo.id: ricordo for ricordo in persona.ricordi()}
        if ignoti := [id_ for id_ in ids if id_ not in tutti]:
            raise Errore(
                f"Non c'è un ricordo con id {ignoti[0]}, e non ho cancellato niente: gli id li"
                " mostra «cerca»."
            )
        scelti = [tutti[id_] for id_ in dict.fromkeys(ids)]
        da_togliere = turni_che_ripetono(storia(persona), scelti) | set(messaggi)
        with modifica_taccuino(persona) as taccuino:
            recenti = taccuino["conversation_history"]
            recenti[:] = [turno for turno in recenti if turno["message"] not in da_togliere]
        riscrivi_vettori(persona.cartella / "lancedb", tutti.keys() - set(ids))
        # Per ultimo: dopo un'interruzione, l'id c'è ancora e si può ripetere.
        with persona.archivio() as db:
            turni = db.execute("SELECT rowid, message FROM turni").fetchall()
            righe = [[riga] for riga, testo in turni if testo in da_togliere]
            db.executemany("DELETE FROM turni WHERE rowid = ?", righe)
            db.executemany("DELETE FROM ricordi WHERE id = ?", [[ricordo.id] for ricordo in scelti])
            db.execute("DROP TABLE IF EXISTS coppie")  # certi archivi vi hanno gli id dei fatti
            intesta(db, intestatario(db)[0], secrets.token_hex(8))
            db.commit()
            db.execute("VACUUM")
    svuota_kickoff()
    return scelti


def riscrivi_vettori(cartella: Path, da_tenere: set[str]) -> None:
    """Rifà LanceDB da capo con i soli vettori che restano, così l'embedder non deve ricalcolarli.

    Ciò che qui non riesce non è perso: rinasce dall'archivio alla prossima ricerca.
    """
    tenuti = {}
    for indice in cartella.glob("*"):  # uno per ogni embedder usato
        with suppress(RuntimeError, ValueError, OSError):
            tabella = importa_modulo("lancedb").connect(indice).open_table("memories").to_arrow()
            ids = tabella["id"].to_pylist()
            tenuti[indice] = tabella.filter([id_ in da_tenere for id_ in ids])
    elimina(cartella)
    for indice, tabella in tenuti.items():
        if len(tabella):
            with suppress(RuntimeError, ValueError, OSError):
                importa_modulo("lancedb").connect(indice).create_table("memories", tabella)


def quanto_c_e(persona: Cassetto) -> str:
    """Niente, se l'archivio è rovinato: anche quello si deve poter cancellare."""
    with suppress(Errore):
        return f" (ricordi: {len(persona.ricordi())}, turni: {len(storia(persona))})"
    return ""


def cancella_persona(persona: Cassetto, confermato: bool) -> tuple[bool, str]:
    """Cancella tutto di una persona. Restituisce se c'era qualcosa, e che cosa dirne."""
    chi = f"di {persona.scritto}" if persona.scritto else "personale"
    if not persona.cartella.exists():
        if simili := nomi_simili(persona.scritto or ""):
            raise Errore(
                f"Non ho cancellato niente: non c'è una memoria {chi}. Forse cercavi:"
                f" {', '.join(simili)}."
            )
        svuota_kickoff()
        return False, f"Non era salvato niente nella memoria {chi}: non c'è niente da cancellare."
    if not (confermato or conferma(f"Cancello tutta la memoria {chi}?")):
        raise Errore(f"Non ho cancellato la memoria {chi}: per confermare aggiungi --si.")
    with persona.lucchetto:
        quanto = quanto_c_e(persona)
        persona.cancella()
    simili = nomi_simili(persona.scritto or "")
    resta = f" Resta la memoria di: {', '.join(simili)}." if simili else ""
    return True, f"Ho cancellato tutta la memoria {chi}{quanto}.{resta}"


# ── attrezzi/memoria/ascolto.py ──
# I comandi sulla memoria. Li esegue il codice, e ciò che è indicato a parole aspetta un «sì».

AIUTO = """Comandi:
  /ricordi            ciò che ricordo di te, con un numero per ogni fatto
  /ricorda FRASE      salva quella frase tra i fatti, così com'è
  /dimentica 2 5      cancella subito i fatti con quei numeri
  /dimentica PAROLE   mostra ciò che ne parla, e lo cancella se scrivi «sì»
  /dimentica tutto    cancella tutto ciò che ho su di te, se scrivi «sì»
  /socio NOME         in chat, passa a un altro socio; da solo, a nessuno
  /aiuto              questo elenco
  esci                chiude la chat"""
COMANDO = re.compile(r"(?s)/\s*(\w*)(.*)")  # «/dimentica 2 5»
SOLO_NUMERI = re.compile(r"[0-9]{1,6}(?:[ ,e]+[0-9]{1,6})*\.?")  # «2», «2, 5 e 7»
CONSENSI = {"s", "si", "y", "yes", "confermo", "certo", "ok"}
ATTORNO_AL_CONSENSO = {"grazie", "pure", "cancella", "tutto", "procedi"}
RIFIUTI = {"n", "no", "annulla", "grazie"}
ANNOTATO = "Ho annotato «{testo}». Per toglierlo: /dimentica {numero}"
NON_POSSO_SALVARE = "Non ho salvato niente: qui la memoria è spenta, o è di sola lettura."
PER_CONFERMARE = "Non si torna indietro: per cancellare scrivi «sì»."
NIENTE_DA_CANCELLARE = "Con questo nome non ho salvato niente, quindi non c'è niente da cancellare."
NESSUN_RICORDO_COSI = (
    "Non ho cancellato niente: non trovo ricordi con quelle parole. Li mostra /ricordi; se l'avevi"
    " detto in un altro modo, scrivi /dimentica e il suo numero."
)


def comando_in(messaggio: str) -> tuple[str | None, str]:
    """Il nome del comando, se il messaggio lo è, e ciò che lo segue."""
    trovato = COMANDO.fullmatch(messaggio.strip())
    if not trovato:
        return None, ""
    return trovato[1].lower(), trovato[2].strip().strip('"«»')


def e_un_si(messaggio: str) -> bool:
    dette = set(parole(messaggio))
    if "?" in messaggio:
        return False
    return bool(dette & CONSENSI) and dette <= CONSENSI | ATTORNO_AL_CONSENSO


def a_uno_sconosciuto(messaggio: str) -> str:
    """La risposta a un comando di chi non ha dato un nome; niente, per ogni altro messaggio."""
    comando, _ = comando_in(messaggio)
    if comando in ("ricordi", "ricorda", "dimentica") or richiesta_di_oblio(messaggio):
        return (
            "Senza un nome non salvo niente. Se ne avevi dato uno, ripeti dopo /socio NOME, o con"
            " --socio."
        )
    return "" if comando is None else AIUTO


class Ascolto:
    def __init__(self, persona: Cassetto) -> None:
        self.persona = persona
        self.in_sospeso: Callable[[], str] | None = None  # ciò che aspetta un «sì»
        self.ordine_netto = False  # vero se è stato ordinato, e ogni sua parola è stata trovata
        # Un numero già mostrato resta del suo fatto fino al prossimo /ricordi, anche se altri
        # spariscono.
        self.numeri: dict[str, int] = {}

    def rispondi(self, messaggio: str, puo_salvare: bool = True) -> str:
        """La risposta a un comando, a un ordine o alla sua
        conferma; niente, per ogni altro messaggio.
        """
        azione = self.in_sospeso
        self.in_sospeso = None
        self.ordine_netto = False
        if azione and e_un_si(messaggio):
            return azione()
        if azione and set(parole(messaggio)) <= RIFIUTI:
            return "Va bene: non ho cancellato niente."
        if azione:
            avvisa("Senza un «sì» non ho cancellato niente.")

        comando, resto = comando_in(messaggio)
        if comando == "ricorda":
            return self.ricorda(resto) if puo_salvare else NON_POSSO_SALVARE
        if comando is not None:
            return self.al_comando(comando, resto)
        richiesta = richiesta_di_oblio(messaggio)
        if not richiesta:
            return ""
        if richiesta.tutto:
            return self.proponi_tutto()
        return self.dimentica_argomento(richiesta.argomento, ordinato=True)

    def al_comando(self, comando: str, resto: str) -> str:
        if comando == "ricordi":
            return self.elenca()
        if comando != "dimentica":
            return AIUTO
        if not parole(resto):
            modi = "/dimentica e il numero, /dimentica e delle parole, oppure /dimentica tutto"
            return f"{self.elenca()}\nPer cancellare scrivi {modi}."
        if parole(resto) == ["tutto"]:
            return self.proponi_tutto()
        if SOLO_NUMERI.fullmatch(resto):
            return self.dimentica_numeri(resto)
        return self.dimentica_argomento(resto)

    def numerati(self) -> dict[int, Ricordo]:
        """I fatti di adesso. Quelli che non hanno ancora un numero prendono i primi liberi."""
        fatti = {}
        for ricordo in self.persona.ricordi(PERSONA):
            numero = self.numeri.setdefault(ricordo.id, len(self.numeri) + 1)
            fatti[numero] = ricordo
        return fatti

    def elenca(self) -> str:
        self.numeri = {}
        righe = [f"{numero}. {ricordo}" for numero, ricordo in self.numerati().items()]
        if not righe:
            return "Di te non ricordo nessun fatto."
        return "\n".join(["Di te ricordo:", *righe])

    def annota(self, fatti: tuple[str, ...]) -> list[Json]:
        """Salva i fatti, e li mostra subito con il numero che serve a toglierli."""
        salvati = self.persona.ricorda(list(fatti))
        if salvati:
            self.numerati()
        annotati = []
        for ricordo in salvati:
            numero = self.numeri.get(ricordo.id)
            annotati.append({"numero": numero, "id": ricordo.id, "testo": ricordo.testo})
            if DA_COMANDO.is_set():
                avvisa(ANNOTATO.format(testo=ricordo.testo, numero=numero), "cyan")
        return annotati

    def ricorda(self, frase: str) -> str:
        """La via sicura per salvare: nessuno interpreta la frase."""
        if not parole(frase):
            return "Dopo /ricorda scrivi che cosa devo ricordare. L'elenco lo mostra /ricordi."
        frase = frase_valida(frase)
        if puo_dire_un_segreto(frase):
            return SEGRETO_NON_SALVATO
        [ricordo] = self.persona.ricorda([frase])
        self.numerati()
        return ANNOTATO.format(testo=ricordo.testo, numero=self.numeri.get(ricordo.id))

    def dimentica_numeri(self, scritti: str) -> str:
        fatti = self.numerati()
        numeri = [int(numero) for numero in parole(scritti) if numero.isdigit()]
        if fatti.keys() >= set(numeri):
            return self.togli([fatti[numero] for numero in dict.fromkeys(numeri)], [])
        proposta = self.dimentica_argomento(scritti)  # può essere un numero che la persona ha detto
        if self.in_sospeso:
            return proposta
        ignoto = min(set(numeri) - fatti.keys())
        return f"Non ho cancellato niente: non c'è un fatto numero {ignoto}. Li mostra /ricordi."

    def proponi_tutto(self) -> str:
        if not self.persona.cartella.exists():
            return NIENTE_DA_CANCELLARE
        self.in_sospeso = self.togli_tutto
        return (
            f"Cancello tutto ciò che ho salvato su di te{quanto_c_e(self.persona)}?"
            f" {PER_CONFERMARE}"
        )

    def dimentica_argomento(self, argomento: str, ordinato: bool = False) -> str:
        """Propone i fatti che hanno più parole dell'argomento; senza argomento, l'ultimo."""
        if not self.persona.cartella.exists():
            return NIENTE_DA_CANCELLARE
        volute = set(radici(argomento))
        ricordi = self.persona.ricordi()
        in_comune = {r: len(volute.intersection(radici(r.testo))) for r in ricordi}
        massimo = max(in_comune.values(), default=0)
        scelti = [ricordo for ricordo in ricordi if 0 < in_comune[ricordo] == massimo]
        if not argomento:
            scelti = ricordi[-1:]
        messaggi = []
        for turno in storia(self.persona):
            if volute and volute.issubset(radici(turno["message"])):
                messaggi.append(turno["message"])
        if not (scelti or messaggi):
            return NESSUN_RICORDO_COSI

        self.in_sospeso = lambda: self.togli(scelti, messaggi)
        self.ordine_netto = ordinato and bool(volute) and (massimo == len(volute) or not scelti)
        proposta = elenco("Posso cancellare:", scelti)
        if messaggi:
            proposta += f"Messaggi che ne parlano, da cancellare: {len(messaggi)}.\n"
        return proposta + PER_CONFERMARE

    def togli(self, ricordi: list[Ricordo], messaggi: list[str]) -> str:
        with self.persona.lucchetto:
            presenti = {ricordo.id for ricordo in self.persona.ricordi()}
            ids = [ricordo.id for ricordo in ricordi if ricordo.id in presenti]
            if self.persona.cartella.exists():
                dimentica(self.persona, ids, messaggi)
        dimentica_le_righe_scritte()
        if not ricordi:
            return f"Ho cancellato i messaggi che ne parlavano: {len(messaggi)}."
        return elenco("Ho dimenticato:", ricordi).strip()

    def togli_tutto(self) -> str:
        _, detto = cancella_persona(self.persona, confermato=True)
        self.numeri = {}
        dimentica_le_righe_scritte()
        return detto


def dimentica_le_righe_scritte() -> None:
    """La cronologia di un programma che ci importa non è nostra, e resta."""
    if DA_COMANDO.is_set():
        svuota_cronologia()


# ── attrezzi/memoria/vettori.py ──
# La copia dei ricordi in LanceDB.
# Si può sempre buttare e rifare: è così che un ricordo lascia davvero il disco.


class CassettoConVettori(Cassetto):
    def __init__(self, nome: str | None, modello: Modello) -> None:
        super().__init__(nome)
        self.modello = modello
        self.vettori: dict[str, numpy.ndarray] = {}
        # I ricordi che l'embedder non accetta: si trovano per parole.
        self.rifiutati: set[str] = set()

    def indice(self, riprova: bool = True) -> LanceDBStorage | None:
        """Apre LanceDB e vi aggiunge i ricordi che mancano.

        Se è rovinato, o non torna con l'archivio, lo rifà.
        """
        return self.usa_indice(lambda indice: indice, riprova)

    def cerca_vettore(
        self, vettore: list[float], **filtri: Any
    ) -> list[tuple[MemoryRecord, float]]:
        """La ricerca che Memory.recall fa in LanceDB, sempre sui dati di adesso."""
        return self.usa_indice(lambda indice: indice.search(vettore, **filtri)) or []

    def usa_indice(
        self, operazione: Callable[[LanceDBStorage], Voce], riprova: bool = True
    ) -> Voce | None:
        """Porta l'indice al passo ed esegue l'operazione.

        Mentre l'embedder lavora, il lucchetto resta aperto.
        """
        self.modello.verifica()
        prepara_crewai()
        importa_modulo("lancedb")
        try:
            while True:
                with self.lucchetto:
                    indice, tutti = self.apri_indice()
                    gia_fatti = self.vettori.keys() | self.rifiutati
                    mancanti = [id_ for id_ in tutti if id_ not in gia_fatti]
                    if not mancanti:
                        return operazione(indice) if indice else None
                for ids in a_lotti(mancanti, "Calcolo gli embedding dei ricordi", 32):
                    self.aggiungi(self.calcola({id_: tutti[id_][0] for id_ in ids}))
        except (RuntimeError, ValueError, OSError) as errore:
            if not riprova:
                raise OSError(f"{self.cartella}: {errore}") from errore
        with self.lucchetto:
            elimina(self.cartella / "lancedb")
        return self.usa_indice(operazione, riprova=False)

    def aggiungi(self, calcolati: dict[str, list[float]]) -> None:
        """Salva i vettori dei ricordi che, nel frattempo, nessuno ha cancellato o già aggiunto."""
        from crewai.memory.types import MemoryRecord

        with self.lucchetto:
            indice, tutti = self.apri_indice()
            voci = []
            for id_, vettore in calcolati.items():
                if id_ in tutti and id_ not in self.vettori:
                    testo, scope = tutti[id_]
                    voci.append(MemoryRecord(id=id_, content=testo, scope=scope, embedding=vettore))
            if indice and voci:
                indice.save(voci)
                compatta(indice)

    def apri_indice(self) -> tuple[LanceDBStorage | None, dict[str, tuple[str, str]]]:
        """L'indice, con testo e scope di ogni ricordo dell'archivio."""
        from crewai.memory.storage.lancedb_storage import LanceDBStorage

        with self.archivio() as db:
            righe = db.execute("SELECT id, testo, scope FROM ricordi").fetchall()
        tutti = {id_: (testo, scope) for id_, testo, scope in righe}
        cartella = self.cartella / "lancedb" / self.modello.firma
        indice = LanceDBStorage(cartella, compact_every=0) if tutti else None
        self.vettori = vettori_in(indice) if indice else {}
        if self.vettori.keys() - tutti.keys():
            raise ValueError("l'indice ha ricordi che l'archivio non ha")
        return indice, tutti

    def calcola(self, testi: dict[str, str]) -> dict[str, list[float]]:
        """Il vettore di ogni testo che l'embedder accetta."""
        try:
            return dict(zip(testi, self.modello.vettori(list(testi.values())), strict=True))
        except Guasto as guasto:
            if not isinstance(guasto, TestoRifiutato) and guasto.codice not in (400, 422, 500):
                raise
        if len(testi) > 1:
            vettori: dict[str, list[float]] = {}
            for id_, testo in testi.items():  # uno alla volta, per trovare quello rifiutato
                vettori |= self.calcola({id_: testo})
            return vettori
        # Se rifiuta anche questo, il guasto è suo e non del ricordo.
        self.modello.vettori(["prova"])
        self.rifiutati.update(testi)
        avvisa(
            f"L'embedder non accetta il ricordo {''.join(testi)}: resta salvato, e lo cerco per"
            " parole."
        )
        return {}


# ── attrezzi/memoria/temi.py ──
# Il tema di un fatto, detto dal modello con una parola.
# Per un embedder piccolo «vengo in tram» e «mi hanno regalato una Panda» sono lontani. Il modello
# sa che parlano della stessa cosa.

# Le parole che il modello potrebbe dire, con la loro probabilità. Di ognuna si tiene solo
# l'impronta: «diabetes», scritto per un altro fatto, sopravvivrebbe a «/dimentica diabete».
Tema = dict[str, float]

DI_CHE_COSA_PARLA = """Say in one English word which part of a person's life a statement is about.
"ho preso un gattino" -> pets
"ormai il treno non lo prendo più" -> transport
"Faccio l'infermiera." -> job
"mi hanno tolto i punti" -> health
"{testo}" ->"""
FRASE_OVVIA = "Vengo in autobus."
TEMA_OVVIO = "transport"
ABBASTANZA_SICURO = 0.2
PAROLE_DI_UN_TEMA = 20  # i server non ne danno di più
LETTERE_DI_UN_TEMA = 3  # un inizio più corto sta in troppe parole
CARATTERI_DA_LEGGERE = 300  # il resto farebbe solo aspettare
TEMI_PER_DOMANDA = 12  # ognuno è una chiamata; gli altri aspettano la prossima domanda

# Il trigger sta nell'archivio: il tema se ne va con il suo fatto, chiunque lo cancelli.
TABELLA_DEI_TEMI = """
    CREATE TABLE IF NOT EXISTS temi (id, modello, tema, PRIMARY KEY (id, modello));
    CREATE TRIGGER IF NOT EXISTS via_il_tema AFTER DELETE ON ricordi
        BEGIN DELETE FROM temi WHERE id = old.id; END;"""


def leggi_i_temi(
    persona: CassettoConVettori, ricordi: list[Ricordo], domanda: str
) -> tuple[dict[str, Tema], Tema]:
    """Quelli dei ricordi, per id, e quello della domanda."""
    with attesa("Il modello sceglie i ricordi"):
        if not sa_dire_un_tema(persona.modello):
            return {}, {}
        return temi_dei_ricordi(persona, ricordi), leggi_il_tema(persona.modello, domanda)


@lru_cache(maxsize=16)
def sa_dire_un_tema(modello: Modello) -> bool:
    """Dei temi detti a caso sono peggio che nessuno."""
    return leggi_il_tema(modello, FRASE_OVVIA).get(impronta(TEMA_OVVIO), 0) >= ABBASTANZA_SICURO


def leggi_il_tema(modello: Modello, testo: str) -> Tema:
    richiesta = DI_CHE_COSA_PARLA.format(testo=testo[:CARATTERI_DA_LEGGERE])
    inizi = prime_parole(modello, richiesta, PAROLE_DI_UN_TEMA)
    pesi = per_prima_parola(inizi or risposta_intera(modello, richiesta))
    tema: Tema = {}
    for parola, probabilita in pesi.items():
        if parola.isalpha() and len(parola) >= LETTERE_DI_UN_TEMA:
            tema[impronta(parola)] = probabilita
    return tema


def temi_dei_ricordi(persona: CassettoConVettori, ricordi: list[Ricordo]) -> dict[str, Tema]:
    """I temi già letti, più quelli dei primi ricordi che ancora non ne hanno uno."""
    temi = temi_gia_letti(persona)
    da_leggere = [ricordo for ricordo in ricordi if ricordo.id not in temi]
    for ricordo in da_leggere[:TEMI_PER_DOMANDA]:
        if c_e_ancora(persona, ricordo):
            temi[ricordo.id] = leggi_il_tema(persona.modello, ricordo.testo)
            salva_il_tema(persona, ricordo, temi[ricordo.id])
    return temi


def c_e_ancora(persona: CassettoConVettori, ricordo: Ricordo) -> bool:
    """Mentre il modello legge, un'altra finestra può cancellare."""
    with persona.archivio() as db:
        return bool(db.execute("SELECT 1 FROM ricordi WHERE id = ?", [ricordo.id]).fetchone())


def temi_gia_letti(persona: CassettoConVettori) -> dict[str, Tema]:
    with persona.archivio() as db:
        db.executescript(TABELLA_DEI_TEMI)
        query = "SELECT id, tema FROM temi WHERE modello = ?"
        righe = db.execute(query, [persona.modello.nome]).fetchall()
    return {id_: json.loads(tema) for id_, tema in righe}


def salva_il_tema(persona: CassettoConVettori, ricordo: Ricordo, tema: Tema) -> None:
    with persona.lucchetto:
        if not c_e_ancora(persona, ricordo):
            return
        with persona.archivio() as db:
            db.executescript(TABELLA_DEI_TEMI)
            riga = [ricordo.id, persona.modello.nome, json.dumps(tema)]
            db.execute("INSERT OR REPLACE INTO temi VALUES (?, ?, ?)", riga)


# ── attrezzi/memoria/cernita.py ──
# Quali fatti dare al modello, quando non ci stanno tutti.
# Ogni fatto ha una probabilità di servire alla domanda. Uno vecchio ne cede una parte a quelli più
# nuovi che parlano della stessa cosa, perché possono averlo superato.

# Quanto conta ogni indizio: docs/benchmarks.md dice da dove vengono questi pesi.
PESO_DELLA_RICERCA = 9
PESO_DEL_TEMA_CHIESTO = 4
PESO_DEI_VETTORI_VICINI = 5
PESO_DELLO_STESSO_TEMA = 6
RESISTENZA = 2.3  # con indizi che pesano così, è pari che un fatto sia stato superato oppure no
APPIATTIMENTO = 0.25  # di un tema contano anche le parole meno probabili
CIFRE_CHE_CONTANO = 6  # tra righe tutte uguali, gli errori di calcolo sembrerebbero differenze

# Un'allergia non ne supera un'altra: a un fatto resta sempre qualcosa, e i migliori non escono mai.
QUOTA_CEDIBILE = 0.9
RESTANO_COMUNQUE = 2


def cernita(
    persona: CassettoConVettori, domanda: str, candidati: list[Ricordo], quanti: int
) -> list[Ricordo]:
    """I più utili alla domanda, dal migliore."""
    import numpy

    in_gara = {ricordo.id for ricordo in candidati}
    ricordi = [ricordo for ricordo in persona.ricordi() if ricordo.id in in_gara]  # dal più vecchio
    if not ricordi:
        return []
    della_domanda = numpy.array(persona.modello.vettore(domanda))
    dei_ricordi = [persona.vettori.get(ricordo.id) for ricordo in ricordi]
    vettori, della_domanda = senza_il_centro(dei_ricordi, della_domanda)
    letti, chiesto = leggi_i_temi(persona, candidati, domanda)
    temi, tema_chiesto = temi_senza_il_centro([letti.get(r.id, {}) for r in ricordi], chiesto)

    per_significato = dict(enumerate((vettori @ della_domanda).tolist()))
    per_parole = IndiceParole(ricordo.testo for ricordo in ricordi).cerca(domanda)
    trovati = fondi(per_significato, per_parole)
    ricerca = numpy.array([trovati[i] for i in range(len(ricordi))])
    pertinenza = PESO_DELLA_RICERCA * ricerca + PESO_DEL_TEMA_CHIESTO * temi @ tema_chiesto
    utilita = passata_ai_piu_nuovi(numpy.exp(pertinenza), chi_supera_chi(vettori, temi))

    sicuri = dal_migliore(pertinenza)[:RESTANO_COMUNQUE]
    classifica = dict.fromkeys(sicuri + dal_migliore(utilita))
    scelti = [ricordi[i]._replace(punteggio=round(trovati[i], 3)) for i in classifica]
    # Solo ora: ciò che è stato cancellato durante l'attesa non c'è più.
    presenti = {ricordo.id for ricordo in persona.ricordi()}
    return [ricordo for ricordo in scelti if ricordo.id in presenti][:quanti]


def chi_supera_chi(vettori: numpy.ndarray, temi: numpy.ndarray) -> numpy.ndarray:
    """Alla riga di un fatto e alla colonna di uno più vecchio: la probabilità che lo superi."""
    import numpy

    vicini = PESO_DEI_VETTORI_VICINI * vettori @ vettori.T
    stesso_tema = PESO_DELLO_STESSO_TEMA * temi @ temi.T
    forza = numpy.exp(vicini + stesso_tema - RESISTENZA)
    forza = numpy.tril(forza, k=-1)  # un fatto supera solo ciò che è stato detto prima
    # Di solito un fatto ne supera uno solo, ed è superato da uno solo: le coppie sono rivali.
    rivali = forza.sum(axis=1, keepdims=True) + forza.sum(axis=0, keepdims=True) - forza
    return forza / (1 + rivali)


def passata_ai_piu_nuovi(utilita: numpy.ndarray, supera: numpy.ndarray) -> numpy.ndarray:
    """Si comincia dal più vecchio, così di tre abbonamenti in fila arriva in cima l'ultimo."""
    utilita = utilita.copy()
    for vecchio in range(len(utilita)):
        ceduta = QUOTA_CEDIBILE * utilita[vecchio] * supera[:, vecchio]
        utilita += ceduta
        utilita[vecchio] -= ceduta.sum()
    return utilita


def dal_migliore(punteggi: numpy.ndarray) -> list[int]:
    """A pari punteggio viene prima il più nuovo."""
    return sorted(range(len(punteggi)), key=lambda i: (punteggi[i], i), reverse=True)


def temi_senza_il_centro(temi: list[Tema], chiesto: Tema) -> tuple[numpy.ndarray, numpy.ndarray]:
    """I temi come vettori, con un posto per ogni parola."""
    import numpy

    tutte = sorted(set(chiesto).union(*temi))

    def vettore(tema: Tema) -> numpy.ndarray:
        probabilita = numpy.array([tema.get(parola, 0) for parola in tutte])
        return (probabilita / (probabilita.sum() or 1)) ** APPIATTIMENTO

    return senza_il_centro([vettore(tema) if tema else None for tema in temi], vettore(chiesto))


def senza_il_centro(
    righe: list[numpy.ndarray | None], della_domanda: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """I vettori dei fatti, uno per riga, e quello della domanda.

    I fatti di una persona si somigliano tutti un po', e il più generico sarebbe vicino a ogni
    domanda. Tolta la loro media, resta ciò che li distingue; di una riga che manca, niente.
    """
    import numpy

    presenti = [riga for riga in righe if riga is not None]
    centro = numpy.mean(presenti, axis=0) if presenti else della_domanda
    complete = [centro if riga is None else riga for riga in righe]
    scarti = numpy.array([*complete, della_domanda]) - centro
    tutti = numpy.array([unitario(scarto) for scarto in scarti.round(CIFRE_CHE_CONTANO)])
    return tutti[:-1], tutti[-1]


# ── attrezzi/memoria/memory.py ──
# La Memory di CrewAI, sul cassetto di una persona.

DI_NESSUNO = 'Questa memoria non è di nessuno: crea la crew con crea_crew(socio="Anna").'
LETTURE_DELLO_STORAGE = (
    "list_records list_scopes list_categories get_scope_info get_record count".split()
)


class DepositoDeiRicordi:
    """Ciò che Memory chiede al suo storage.

    Le letture vanno a LanceDB; senza una persona, è vuoto.
    """

    def __init__(self, persona: CassettoConVettori | None) -> None:
        self.persona = persona

    def search(self, vettore: list[float], **filtri: Any) -> list[tuple[MemoryRecord, float]]:
        return self.persona.cerca_vettore(vettore, **filtri) if self.persona else []

    def reset(self, scope_prefix: str | None = None) -> None:
        if scope_prefix:
            self.delete(scope_prefix)
        elif self.persona:
            self.persona.cancella()
        else:
            cancella_soci()

    def delete(
        self, scope_prefix: str | None = None, record_ids: list[str] | None = None, **filtri: object
    ) -> int:
        if any(filtri.values()):
            raise Errore("Qui forget accetta solo scope e record_ids.")
        if not self.persona:
            return 0
        ids = [ricordo.id for ricordo in self.persona.ricordi(scope_prefix or "/")]
        if record_ids is not None:
            ids = [id_ for id_ in ids if id_ in record_ids]
        return len(dimentica(self.persona, ids)) if ids else 0

    def update(self, record: MemoryRecord) -> None:
        raise Errore(
            "Qui un ricordo non si modifica: toglilo con forget, e salva quello nuovo con remember."
        )

    def __getattr__(self, nome: str) -> Callable[..., object]:
        if nome not in LETTURE_DELLO_STORAGE:
            raise AttributeError(nome)

        def leggi(*argomenti: object, **opzioni: object) -> object:
            from crewai.memory.storage.lancedb_storage import LanceDBStorage

            chiama = operator.methodcaller(nome, *argomenti, **opzioni)
            if self.persona and self.persona.ricordi():
                return self.persona.usa_indice(chiama)
            with tempfile.TemporaryDirectory() as vuota:
                return chiama(LanceDBStorage(vuota))

        return leggi


def prepara_la_memory(memoria: Any) -> None:
    """Mette i nostri al posto del modello, dell'embedder e
    dello storage che CrewAI sceglierebbe.
    """
    if memoria.storage != "lancedb":
        rimedio = "togli storage, e usa CREWAI_STORAGE_DIR"
        raise Errore(f"Qui la memoria sta nella cartella del socio: {rimedio}.")
    if isinstance(memoria.llm, str):  # quello predefinito sarebbe di OpenAI
        scritto = "llm" in memoria.model_fields_set
        memoria.llm = Modello(memoria.llm if scritto else "").llm

    def embedder(testi: list[str]) -> list[list[float]]:
        persona = memoria.persona
        return [persona.modello.vettore(testo) if persona else [] for testo in testi]

    memoria.specifica = memoria.embedder
    memoria.embedder = embedder
    memoria.storage = DepositoDeiRicordi(None)


def salva_nella_memory(memoria: Any, testi: list[str], scope: str | None) -> list[MemoryRecord]:
    from crewai.memory.types import MemoryRecord

    if not memoria.persona:
        raise Errore(DI_NESSUNO)
    if memoria.read_only:
        return []
    ramo = (scope or "").strip("/")
    scope = f"/{ramo}" if ramo else FATTI
    salvati = memoria.persona.ricorda(testi, scope)
    return [MemoryRecord(id=ricordo.id, content=ricordo.testo, scope=scope) for ricordo in salvati]


@cache
def classe_memory() -> Callable[..., crewai.Memory]:
    prepara_crewai()
    import crewai
    from crewai.context import get_current_task_id
    from pydantic import Field, InstanceOf

    UnCassetto = InstanceOf[CassettoConVettori]

    class Memory(crewai.Memory):
        persona: UnCassetto | None = Field(default=None, exclude=True)
        specifica: Any = Field(default=None, exclude=True)  # l'embedder com'era scritto
        semantic_weight: float = 1
        recency_weight: float = 0  # che cosa è più recente lo decide Persona.richiama
        importance_weight: float = 0

        def model_post_init(self, contesto: object) -> None:
            prepara_la_memory(self)
            super().model_post_init(contesto)
            self.collega(self.persona)

        def collega(self, persona: CassettoConVettori | None) -> None:
            """D'ora in poi è la memoria di questa persona, che cercherà con il nostro embedder."""
            self.persona = cast(DepositoDeiRicordi, self.storage).persona = persona
            if persona:
                persona.modello = persona.modello.con_embedder(self.specifica)

        def remember(
            self, content: str, scope: str | None = None, *_: object, **__: object
        ) -> MemoryRecord | None:
            """Salva il testo parola per parola, senza farlo riscrivere al modello."""
            return next(iter(self.remember_many([content], scope)), None)

        def remember_many(
            self, contents: list[str], scope: str | None = None, *_: object, **__: object
        ) -> list[MemoryRecord]:
            return salva_nella_memory(self, contents, scope)

        def recall(self, query: str, *argomenti: Any, **opzioni: Any) -> list[MemoryMatch]:
            """Con depth="deep" chiama anche il modello; se non lo chiedi, no."""
            if self.persona:
                self.persona.modello.verifica()
            if len(argomenti) < 4:
                opzioni.setdefault("depth", "shallow")
            return super().recall(query, *argomenti, **opzioni)

        def extract_memories(self, content: str) -> list[str]:
            """Alla fine di ogni compito CrewAI salverebbe
            ciò che ha detto il modello, vero o no.
            """
            return [] if get_current_task_id() else super().extract_memories(content)

    return Memory


# ── attrezzi/memoria/persona.py ──
# La memoria di una persona: che cosa le torna in mente davanti a una domanda.

PERTINENTI = 6  # i ricordi scelti dalla domanda
MAX_RICORDI = 15  # con quelli detti dopo
PER_SIGNIFICATO = 40  # quanti se ne chiedono a Memory.recall
RICORDI_NEL_PROMPT = 10  # meno di quelli che mostra «cerca», perché ognuno costa tempo al modello
CANDIDATI = 30  # tra cui si scelgono quelli del prompt
CANDIDATI_PERTINENTI = 22  # gli altri sono quelli detti dopo

# I due vantaggi decidono solo chi prende un posto rimasto libero, quindi sbagliare costa poco.
VANTAGGIO_DEL_PIU_NUOVO = 0.4
RICORDI_RECENTI = 20  # lungo questi, il vantaggio cala fino a zero
VANTAGGIO_DI_UN_CAMBIAMENTO = 0.3
# «Sono passata all'annuale» supera «ho il trimestrale» senza avere una sua parola.
CAMBIAMENTO = re.compile(
    r"(?i)\b(ora|adesso|ormai|invece|non (\w+"
    r" ){1,3}più|(cambi|pass|torn|divent)at[oaie]|smesso|disdetto|sostituito)\b"
)


def vantaggio_di(ricordo: Ricordo, piu_nuovi: int) -> float:
    vantaggio = VANTAGGIO_DEL_PIU_NUOVO * max(0, 1 - piu_nuovi / RICORDI_RECENTI)
    if CAMBIAMENTO.search(ricordo.testo):
        vantaggio += VANTAGGIO_DI_UN_CAMBIAMENTO
    return vantaggio


class Persona(CassettoConVettori):
    @cached_property
    def ascolto(self) -> Ascolto:
        return Ascolto(self)

    @cached_property
    def memoria(self) -> crewai.Memory:
        """La Memory di CrewAI che cerca tra i suoi ricordi."""
        return classe_memory()(llm=self.modello.llm, persona=self)

    def per_il_prompt(self, messaggio: str, scope: str, quanti: int) -> list[Ricordo]:
        """Se ci stanno, il modello li riceve tutti: sa meglio della ricerca quali contano."""
        if not self.modello.acceso:
            return self.richiama(messaggio, scope, quanti)
        candidati = self.richiama(messaggio, scope, CANDIDATI, CANDIDATI_PERTINENTI)
        if len(candidati) <= quanti:
            return candidati
        try:
            return cernita(self, messaggio, candidati, quanti)
        except TestoRifiutato:  # l'ha già detto richiama
            return candidati[:quanti]

    def richiama(
        self,
        domanda: str,
        scope: str = FATTI,
        quanti: int = MAX_RICORDI,
        pertinenti: int = PERTINENTI,
    ) -> list[Ricordo]:
        """I ricordi più pertinenti, dal migliore, seguiti
        da quelli che potrebbero averli superati.
        """
        vicini = {}
        if self.modello.acceso and self.ricordi(scope):
            try:
                trovati = self.memoria.recall(
                    domanda, scope=scope, limit=PER_SIGNIFICATO, depth="shallow"
                )
                vicini = {trovato.record.id: trovato.score for trovato in trovati}
            except TestoRifiutato:
                avvisa("L'embedder non accetta questo messaggio: cerco i ricordi per parole.")
        # Solo ora: ciò che è stato cancellato durante l'attesa non c'è più.
        ricordi = self.ricordi(scope)
        per_parole = IndiceParole(ricordo.testo for ricordo in ricordi)
        per_significato = {i: vicini[r.id] for i, r in enumerate(ricordi) if r.id in vicini}
        punteggi = fondi(per_significato, per_parole.cerca(domanda))
        classifica = sorted(punteggi, key=lambda i: (punteggi[i], i), reverse=True)
        scelti = classifica[: min(pertinenti, quanti)]
        piu_nuovi = self.detti_dopo(scelti, ricordi, per_parole, quanti)
        scelti += sorted(piu_nuovi, key=lambda i: -punteggi.get(i, 0))
        return [ricordi[i]._replace(punteggio=round(punteggi.get(i, 0.0), 3)) for i in scelti]

    def detti_dopo(
        self,
        scelti: list[int],
        ricordi: list[Ricordo],
        per_parole: IndiceParole,
        quanti: int = MAX_RICORDI,
    ) -> list[int]:
        """I fatti cambiano: a turno, ogni ricordo porta con
        sé il più affine tra quelli più recenti.
        """
        vantaggi = [vantaggio_di(r, len(ricordi) - 1 - i) for i, r in enumerate(ricordi)]

        @cache
        def successivi(vecchio: int) -> list[int]:
            dopo = range(vecchio + 1, len(ricordi))
            trovati = per_parole.cerca(ricordi[vecchio].testo)
            in_comune = {i: punteggio for i, punteggio in trovati.items() if i in dopo}
            affinita = fondi(self.somiglianze(ricordi, vecchio), in_comune)
            return sorted(dopo, key=lambda i: (affinita.get(i, 0) + vantaggi[i], i), reverse=True)

        presi = list(scelti)
        coda = list(scelti)
        while coda and len(presi) < quanti:
            vecchio = coda.pop(0)
            nuovo = next((i for i in successivi(vecchio) if i not in presi), None)
            if nuovo is not None:
                presi.append(nuovo)
                coda += [vecchio, nuovo]
        return presi[len(scelti) :]

    def somiglianze(self, ricordi: list[Ricordo], vecchio: int) -> dict[int, float]:
        """Quanto ogni ricordo più recente somiglia a quello vecchio, se hanno un vettore."""
        suo = self.vettori.get(ricordi[vecchio].id)
        somiglianze = {}
        for i in range(vecchio + 1, len(ricordi)):
            altro = self.vettori.get(ricordi[i].id)
            if suo is not None and altro is not None:
                somiglianze[i] = float(suo @ altro)
        return somiglianze

    leggi_vettori = staticmethod(vettori_in)  # il nome che aveva nella prima versione


# ── attrezzi/memoria/generi.py ──
# Di che genere è un messaggio, detto dal modello con una parola.

ETICHETTE = ("fact", "question", "chat", "forget")
COME_ETICHETTARE = """Label a message to a help desk with one word.
fact: tells something about the writer's own life, body, family, habits or wishes
question: asks something, or is a few search words
chat: greetings, thanks, passing remarks
forget: asks that some information be forgotten, erased, kept secret or not recorded
"""
ESEMPI_DI_GENERE = {
    "Daltonico dalla nascita.": "fact",
    "si paga anche col bancomat": "question",
    "Ho la pressione bassa, ma resti tra noi.": "forget",
    "che pioggia oggi, mamma mia": "chat",
    "Non chiamatemi mai di mattina.": "fact",
    "prezzo sauna": "question",
    "fai conto che non ti ho detto niente": "forget",
    "Salve! Col pilates ho chiuso, non ne voglio più sapere": "fact",
    "perfetto, mi hai chiarito tutto": "chat",
    "Ho un debito, e questo non deve risultare.": "forget",
    "ho il semestrale posso sospenderlo": "question",
    "turni di notte, 3 a settimana": "fact",
}
CASI_OVVI = {
    "Ho l'asma, ma non voglio che lo scriviate.": "forget",
    "Ho quarant'anni e ho due figli.": "fact",
    "A che ora apre la palestra?": "question",
}
RISPOSTA_CAPITA = 0.5  # se le etichette insieme pesano meno, il modello sta per dire altro


class Genere(NamedTuple):
    """La probabilità di ogni etichetta, nel loro ordine."""

    fatto: float
    domanda: float
    chiacchiera: float
    oblio: float


def genere_di(modello: Modello, testo: str) -> Genere | None:
    """Niente, se del modello non ci si può fidare o se la sua risposta non si capisce."""
    if not sa_dire_un_genere(modello):
        return None
    return leggi_il_genere(modello, testo)


@lru_cache(maxsize=16)
def sa_dire_un_genere(modello: Modello) -> bool:
    """Un modello che sbaglia un caso ovvio non può smentire le regole."""
    for testo, etichetta in CASI_OVVI.items():
        genere = leggi_il_genere(modello, testo)
        if genere is None or genere[ETICHETTE.index(etichetta)] < max(genere):
            return False
    return True


def leggi_il_genere(modello: Modello, testo: str) -> Genere | None:
    dialogo = dopo_gli_esempi(COME_ETICHETTARE, ESEMPI_DI_GENERE.items(), testo)
    genere = genere_da(prime_parole(modello, dialogo))
    return genere or genere_da(risposta_intera(modello, dialogo))


def genere_da(inizi: dict[str, float]) -> Genere | None:
    per_parola = per_prima_parola(inizi)
    pesi = [per_parola.get(etichetta, 0) for etichetta in ETICHETTE]
    totale = sum(pesi)
    if totale < RISPOSTA_CAPITA:
        return None
    return Genere(*(peso / totale for peso in pesi))


# ── attrezzi/memoria/fatti.py ──
# I fatti di un messaggio, quando c'è un modello che lo legge.

# Tra queste due probabilità decide la regola. Sono basse perché un fatto perso non si vede; uno di
# troppo sì, e si toglie.
FATTO_POSSIBILE_DA = 0.1
FATTO_CERTO_DA = 0.4
# Una domanda salvata come un fatto, «posso portare mia sorella», suggerirebbe la risposta.
DOMANDA_POSSIBILE_DA = 0.2
PEZZI_DA_FAR_LEGGERE = 5  # ognuno è una chiamata; per gli altri vale la regola


class PezzoLetto(NamedTuple):
    testo: str
    e_un_fatto: bool
    in_dubbio: bool = False  # un'affermazione che da sola dice poco, come «Quella e basta.»


def fatti_nel_messaggio(modello: Modello, messaggio: str, genere: Genere | None) -> tuple[str, ...]:
    """Un fatto per frase. Una frase in dubbio resta attaccata al fatto che ha accanto."""
    puo_chiedere = "?" in messaggio or genere is None or genere.domanda >= DOMANDA_POSSIBILE_DA
    pezzi = pezzi_senza_domanda(messaggio, minimo_di_parole=1, frasi_intere=not puo_chiedere)
    letti: list[PezzoLetto] = []
    for numero, pezzo in enumerate(pezzi):
        if pezzo == messaggio:
            letto = giudica_il_pezzo(pezzo, genere)
        elif numero < PEZZI_DA_FAR_LEGGERE:
            letto = giudica_il_pezzo(pezzo, genere_di(modello, pezzo))
        else:
            letto = giudica_il_pezzo(pezzo, None)

        if letti and si_completano(letti[-1], letto, messaggio):
            prima = letti.pop()
            letto = PezzoLetto(f"{prima.testo} {letto.testo}", e_un_fatto=True)
        letti.append(letto)
    return tuple(letto.testo for letto in letti if letto.e_un_fatto)


def giudica_il_pezzo(pezzo: str, genere: Genere | None) -> PezzoLetto:
    if genere is None:
        return PezzoLetto(pezzo, sembra_un_fatto(pezzo))
    if FATTO_POSSIBILE_DA <= genere.fatto < FATTO_CERTO_DA:
        return PezzoLetto(pezzo, sembra_un_fatto(pezzo), in_dubbio=afferma(pezzo))
    return PezzoLetto(pezzo, genere.fatto >= FATTO_CERTO_DA)


def si_completano(prima: PezzoLetto, dopo: PezzoLetto, messaggio: str) -> bool:
    """Vero se sono scritti di seguito, e uno è in dubbio mentre l'altro è di certo un fatto."""
    if prima.in_dubbio == dopo.in_dubbio:
        return False
    quello_certo = dopo if prima.in_dubbio else prima
    return quello_certo.e_un_fatto and f"{prima.testo} {dopo.testo}" in messaggio


# ── attrezzi/memoria/vaglio.py ──
# Prima di salvare: che cosa di un messaggio è un fatto, e quando non va salvato per niente.

PER_CANCELLARE = (
    "Questo messaggio non l'ho salvato. Se vuoi che cancelli qualcosa su di te, scrivi /dimentica"
)
FORSE_VUOLE_DIMENTICARE = f"{PER_CANCELLARE}; se invece vuoi che lo ricordi, /ricorda e la frase."
SENZA_NOME_NON_SALVO = (
    "Senza un nome non salvo niente. Se ne avevi dato uno: /socio NOME, poi /dimentica."
)

# Tra queste due probabilità, per dare l'allarme serve anche una parola come «cancella».
OBLIO_POSSIBILE_DA = 0.2
OBLIO_CERTO_DA = 0.4


class Vaglio(NamedTuple):
    testo: str  # il messaggio, senza numeri di carta né IBAN
    fatti: tuple[str, ...] = ()
    avviso: str = ""  # se c'è, il messaggio non va salvato da nessuna parte


def vaglia(messaggio: str, modello: Modello | None = None) -> Vaglio:
    """Con un modello è lui a leggere. Dove è in dubbio, e senza di lui, decidono le regole."""
    if puo_dire_un_segreto(messaggio):
        return Vaglio(senza_numeri_segreti(messaggio), avviso=SEGRETO_NON_SALVATO)
    if not (modello and modello.acceso):
        if puo_chiedere_di_dimenticare(messaggio):
            return Vaglio(messaggio, avviso=FORSE_VUOLE_DIMENTICARE)
        return vaglia_con_le_regole(messaggio, pezzi_senza_domanda(messaggio))
    genere = genere_di(modello, messaggio)
    if forse_vuole_dimenticare(messaggio, genere):
        return Vaglio(messaggio, avviso=FORSE_VUOLE_DIMENTICARE)
    return Vaglio(messaggio, fatti_nel_messaggio(modello, messaggio, genere))


def forse_vuole_dimenticare(messaggio: str, genere: Genere | None) -> bool:
    if genere is None or OBLIO_POSSIBILE_DA <= genere.oblio < OBLIO_CERTO_DA:
        return puo_chiedere_di_dimenticare(messaggio)
    return genere.oblio >= OBLIO_CERTO_DA


def c_e_una_richiesta(pezzi: list[str]) -> bool:
    return any(afferma(pezzo) and ha_la_forma_di_una_richiesta(pezzo) for pezzo in pezzi)


def vaglia_con_le_regole(messaggio: str, pezzi: list[str]) -> Vaglio:
    """Nessuno ne legge il senso, quindi si salvano solo frasi semplici che non chiedono niente."""
    fatti = tuple(filter(sembra_un_fatto, pezzi))
    troppo_complesso = fatti and not all(map(e_semplice, pezzi))
    # Può essere una richiesta, o un fatto sfuggito alla regola: non deve passare in silenzio.
    non_capito = not fatti and e_un_discorso(messaggio)
    if c_e_una_richiesta(pezzi) or troppo_complesso or non_capito:
        return Vaglio(messaggio, avviso=FORSE_VUOLE_DIMENTICARE)
    return Vaglio(messaggio, fatti)


def vaglia_in_sola_lettura(messaggio: str) -> Vaglio:
    """Non si salva comunque niente, nemmeno con /ricorda; ma ciò che c'è si può cancellare."""
    if puo_dire_un_segreto(messaggio):
        return Vaglio(senza_numeri_segreti(messaggio), avviso=SEGRETO_NON_SALVATO)
    if puo_chiedere_di_dimenticare(messaggio) or c_e_una_richiesta(pezzi_senza_domanda(messaggio)):
        return Vaglio(messaggio, avviso=f"{PER_CANCELLARE}.")
    return Vaglio(messaggio)


def vaglia_senza_nome(messaggio: str) -> Vaglio:
    """Non si salva comunque niente; ma chi scrive può aver dato il suo nome un'altra volta."""
    testo = senza_numeri_segreti(messaggio)
    if testo != messaggio:
        return Vaglio(testo, avviso=SEGRETO_NON_SALVATO)
    if puo_chiedere_di_dimenticare(messaggio) and cartelle_dei_soci():
        return Vaglio(testo, avviso=SENZA_NOME_NON_SALVO)
    return Vaglio(testo)


# ── attrezzi/memoria/conversazione.py ──
# Taccuino, archivio e ricordi insieme: la chat.

ARGOMENTI_NEL_PROMPT = 10
LUNGHEZZA_DI_UN_ARGOMENTO = 80
PER_I_TITOLI = 100  # in token


def chiedi(modello: Modello, richiesta: str) -> str:
    """Una richiesta, una chiamata al modello: la crew più piccola che ci sia."""
    if conta_token(richiesta) > modello.spazio:
        raise ErroreDiUso("Il messaggio non entra nella finestra del modello: accorcialo.")
    Agent, Task, Crew = importa_crewai(modello)
    assistente = Agent(
        role="Assistente personale",
        goal="Aiutare una persona tenendo conto di ciò che sai di lei",
        backstory="Rispondi in italiano e non inventi ricordi che non hai.",
        llm=modello.llm,
    )
    compito = Task(
        description="{richiesta}",
        expected_output="Il testo richiesto, in italiano.",
        agent=assistente,
    )
    gia_scritti = modello.llm.get_token_usage_summary().completion_tokens
    crew = Crew(agents=[assistente], tasks=[compito])
    risultato: Any = crew.kickoff(inputs={"richiesta": richiesta})
    scritti = risultato.token_usage.completion_tokens - gia_scritti
    if modello.locale and scritti >= modello.max_risposta:
        avvisa("Il modello si è dilungato: ho interrotto la sua risposta.")
    return senza_pensieri(risultato.raw)


def gusti(persona: Persona) -> str:
    """Le preferenze del taccuino, dette al modello."""
    preferenze = leggi_taccuino(persona)["user_preferences"]
    lunghezza = preferenze["summary_length"]
    ultimi = preferenze["favorite_topics"][-ARGOMENTI_NEL_PROMPT:]
    argomenti = [argomento[:LUNGHEZZA_DI_UN_ARGOMENTO] for argomento in ultimi]
    frase = f"Lunghezza preferita: {lunghezza}, cioè al massimo {LUNGHEZZE[lunghezza]} parole.\n"
    return frase + elenco("Argomenti che le interessano:", argomenti)


def rispondi(persona: Persona, messaggio: str) -> Json:
    """Un turno di chat. Di un messaggio che non va salvato non si salva nemmeno la risposta."""
    if risposta := persona.ascolto.rispondi(messaggio):
        return risposta_fissa(senza_numeri_segreti(messaggio), risposta)
    vaglio = vaglia(messaggio, persona.modello)
    with persona.lucchetto:
        annotati = persona.ascolto.annota(vaglio.fatti)
        if not vaglio.avviso:
            testa().annota_turno(persona, "user", messaggio)
        epoca = persona.epoca()

    richiesta, ricordi = richiesta_di_chat(persona, vaglio.testo)
    risposta = chiedi(persona.modello, richiesta)
    with persona.lucchetto:
        if not vaglio.avviso and persona.intatta_da(epoca):
            testa().annota_turno(persona, "agent", risposta)

    turno: Json = {"domanda": vaglio.testo, "risposta": risposta}
    turno["ricordi"] = [ricordo._asdict() for ricordo in ricordi]
    if annotati:
        turno["annotati"] = annotati
    if vaglio.avviso:
        turno["risposta"] += f"\n{vaglio.avviso}"
        turno["avvisi"] = [vaglio.avviso]
    return turno


def richiesta_di_chat(persona: Persona, messaggio: str) -> tuple[str, list[Ricordo]]:
    """Il modello riceve preferenze, fatti e ultimi turni, finché c'è posto."""
    inizio = f"Parli con una persona. {gusti(persona)}"
    fine = f"\nRispondi al suo nuovo messaggio: {messaggio}"
    spazio = persona.modello.spazio - conta_token(inizio + fine) - PER_I_TITOLI
    richiamati = persona.per_il_prompt(frase_valida(messaggio), PERSONA, RICORDI_NEL_PROMPT)
    ricordi = in_ordine(richiamati, spazio // 2)
    inizio += elenco("Ricordi, in ordine di tempo (tra due in contrasto vale l'ultimo):", ricordi)

    turni = []
    for turno in leggi_taccuino(persona)["conversation_history"][-TURNI_RECENTI:]:
        if turno["message"] != messaggio:
            turni.append(f"{turno['role']}: {turno['message']}")
    while True:
        richiesta = inizio + elenco("Ultimi turni:", turni) + fine
        if not turni or conta_token(richiesta) <= persona.modello.spazio:
            return richiesta, ricordi
        del turni[0]


def senza_pensieri(testo: str) -> str:
    """Toglie il ragionamento che alcuni modelli scrivono prima della risposta."""
    if risposta := pulisci(senza_ragionamento(testo)).strip():
        return risposta
    raise Errore(
        "Il modello ha dato una risposta vuota, o ha rifiutato: cambia la richiesta, o scegline un"
        " altro in MODEL."
    )


def serve_un_modello(modello: Modello, comando: str) -> None:
    if not modello.acceso:
        raise Errore(
            f"Per «{comando}» serve un modello: scrivi MODEL=ollama/qwen2.5:7b (o OPENAI_API_KEY)"
            " in .env."
        )
    modello.verifica()


# ── attrezzi/memoria/riassunti.py ──
# Riassumere un file, e ricordarne i punti chiave.

# Fino a 300 caratteri: il resto del testo, o fino a un punto, o fino a uno spazio, o dove capita.
BRANO = re.compile(r"(?s).{1,300}\Z|.{1,300}[.!?\n]\s|.{1,300}\s|.{1,300}")
TITOLO_O_SEGNO_DI_ELENCO = re.compile(r"(?m)^\s*(#.*|[-*•] |\d+[.)] )")  # «# Titolo», «- », «1. »
PUNTI_DA_RICORDARE = 8
LUNGHEZZA_DI_UN_PUNTO = 400


def riassumi(persona: Persona, file: Path) -> Json:
    testo = leggi_file(file).strip()
    if not 0 < len(testo) <= MAX_TESTO:
        rimedio = "scegli un testo che ne abbia da 1 a 10 milioni"
        raise Errore(f"{file} ha {len(testo)} caratteri: {rimedio}.")
    epoca = persona.epoca()
    richiesta = "Riassumi il testo in punti chiave, uno per riga, per questa persona. "
    richiesta += f"{gusti(persona)}\nTesto:\n"
    testo = accorciato(testo, persona.modello, persona.modello.spazio - conta_token(richiesta))
    riassunto = chiedi(persona.modello, richiesta + testo)

    salvati = []
    with persona.lucchetto:
        if dice_un_segreto(riassunto):
            avvisa(SEGRETO_NON_SALVATO)
        elif persona.intatta_da(epoca):
            punti = punti_chiave(riassunto)[:PUNTI_DA_RICORDARE]
            salvati = persona.ricorda([f"Da {file.name}: {punto}" for punto in punti], LETTURE)
            testa().annota_turno(persona, "user", f"Riassumi {pulisci(file.name)}")
            testa().annota_turno(persona, "agent", riassunto)
    return {"riassunto": riassunto, "ricordi": [punto._asdict() for punto in salvati]}


def accorciato(testo: str, modello: Modello, token: int) -> str:
    """Finché il testo non entra nel modello, al posto di ogni sua parte mette un riassunto."""
    parti = dividi(testo, token)
    if len(parti) == 1:
        return testo
    riassunti = []
    for n, parte in enumerate(parti, start=1):
        avvisa(f"Riassumo la parte {n} di {len(parti)}.", "dim")
        richiesta = f"Riassumi in 100 parole questa parte di un testo:\n{parte}"
        riassunti.append(chiedi(modello, richiesta))
    piu_corto = "\n".join(riassunti)
    if len(piu_corto) >= len(testo):
        rimedio = "scegli in MODEL un modello più capace"
        raise Errore(f"{modello.nome} non accorcia il testo: {rimedio}.")
    return accorciato(piu_corto, modello, token)


def dividi(testo: str, token: int) -> list[str]:
    """Parti che non superano `token`, tagliate se si può a fine frase.

    In fila, ridanno il testo.
    """
    parti = [""]
    occupati = 0
    for brano in BRANO.findall(testo):
        costo = conta_token(brano)
        if occupati + costo > token:
            parti.append("")
            occupati = 0
        parti[-1] += brano
        occupati += costo
    return parti


def punti_chiave(testo: str) -> list[str]:
    """Le frasi di un testo scritto dal modello, senza titoli né segni di elenco."""
    punti = []
    for riga in TITOLO_O_SEGNO_DI_ELENCO.sub("", testo).split("\n"):
        for frase in frasi_di(riga):
            if parole(frase) and not frase.endswith(":"):
                punti.append(frase[:LUNGHEZZA_DI_UN_PUNTO])
    return senza_doppioni(punti)


# ── attrezzi/memoria/ricordi.py ──
# Salvare un fatto, e ritrovarlo.


def ricorda(persona: Persona, fatti: list[str]) -> list[Ricordo]:
    """Salva i fatti e, se c'è un modello, i loro embedding.

    Non usa Memory.remember, che può chiamare il modello e fargli riscrivere un fatto.
    """
    persona.modello.verifica()
    salvati = persona.ricorda(fatti)
    if persona.modello.acceso:
        persona.indice()
    return salvati


def cerca(persona: Persona, domanda: str, quanti: int = MAX_RICORDI) -> list[Ricordo]:
    """I ricordi utili a una domanda.

    Memory.recall per il significato, più la ricerca per parole.
    """
    persona.modello.verifica()
    return persona.richiama(frase_valida(domanda), PERSONA, quanti)


# ── attrezzi/reception/calendario.py ──
# I giorni dell'anno di cui parla un testo: «dal 5 al 18 agosto», «25/12», «a Pasqua».

# Le date e i nomi delle feste li dà la libreria holidays. Questi sono i nomi con cui le chiama la
# gente.
SOPRANNOMI = {
    "ferragosto": "assunzione della beata vergine maria",
    "pasquetta": "lunedì dell'angelo",
    "befana": "epifania",
    "immacolata": "immacolata concezione",
    "christmas": "natale",
    "easter": "pasqua",
}
MESI_INGLESI = (
    "january february march april may june july august september october november december".split()
)
GIORNI_DI_UNA_ECCEZIONE = 45  # un periodo più lungo è una stagione
BISESTILE = 2000  # un anno qualunque, purché abbia tutti i giorni

MESE = f"(?:{'|'.join(MESI)})"
NUMERO_DEL_GIORNO = r"(?<![\d:])(?<!\d[.,])\d\d?"
FINO_A = r"(?:(?:fino |sino )?(?:al|all'|alla|ad?|to) ?|[-–] ?)"
DATA_CON_PUNTI = r"\b(\d\d?)[.-](0?[1-9]|1[0-2])[.-](?:20)?\d\d\b"  # 12.08.2027
MESE_ABBREVIATO = rf"(?<=\d )({'|'.join(mese[:3] for mese in MESI)})\b\.?"  # 25 dic.
FORSE_UNA_DATA = rf"\d/\d|{DATA_CON_PUNTI}|{MESE}|{MESE_ABBREVIATO}|{'|'.join(MESI_INGLESI)}"
TRA_DUE_DATE = rf"\b[tf]ra (?:il |l')(\d\d?(?: {MESE})?) ed? (?:il |l')"  # tra il 5 e il 18 agosto
# Dal 5 al 18 agosto.
DA_GIORNO_A_GIORNO = rf"({NUMERO_DEL_GIORNO})(?: ({MESE}))? ?{FINO_A}(\d\d?) ({MESE})"
DA_MESE_A_MESE = rf"(?<!\d )\b({MESE}) ?(?:{FINO_A}|/)({MESE})"  # da giugno a settembre
# 7 e 8 dicembre.
GIORNI_DI_UN_MESE = (
    rf"((?:{NUMERO_DEL_GIORNO}(?:, | ed? )(?:il |l')?)*{NUMERO_DEL_GIORNO}) ({MESE})"
)
IN_ITALIANO = dict(zip(MESI_INGLESI, MESI, strict=True))
MESI_PER_SIGLA = {mese[:3]: mese for mese in MESI}
MESE_INGLESE = f"({'|'.join(MESI_INGLESI)})"
MESE_INGLESE_E_GIORNO = re.compile(rf"\b{MESE_INGLESE} (\d\d?)(?:st|nd|rd|th)?\b")  # august 5th
GIORNO_E_MESE_INGLESE = re.compile(rf"(?<=\d)(?:st|nd|rd|th)? (?:of )?{MESE_INGLESE}\b")  # 5 may
PRIMO_DEL_MESE = re.compile(rf"\bprimo (?=(?:di )?{MESE})")  # primo maggio
CONTORNO_DI_UNA_DATA = re.compile(  # in «sabato 1° di maggio 2027», tutto tranne «1 maggio»
    rf"(?<=\d)[°º]|\b(?:19|20)\d\d\b|\b(?:{'|'.join(GIORNI)}|giorno) (?=\d)|\bdi (?={MESE})"
)
MESE_DA_SOLO = re.compile(rf"\b{MESE}\b")  # agosto


class Periodo(NamedTuple):
    """Da un giorno a un altro, compresi. L'anno non conta: una chiusura torna ogni anno."""

    inizio: date
    fine: date

    @property
    def giorni(self) -> set[tuple[int, int]]:
        """Le coppie (mese, giorno) che copre."""
        tutti = [self.inizio + timedelta(n) for n in range((self.fine - self.inizio).days + 1)]
        return {(giorno.month, giorno.day) for giorno in tutti}

    def __str__(self) -> str:
        inizio, fine = (f"{giorno.day} {MESI[giorno.month - 1]}" for giorno in self)
        return inizio if inizio == fine else f"dal {inizio} al {fine}"


@cache
def feste(oggi: date) -> dict[str, date]:
    """Il nome di ogni festa italiana, con la prossima volta in cui cade."""
    import holidays

    prossime: dict[str, date] = {}
    for lingua in ("it_IT", "en_US"):
        calendario = holidays.country_holidays(
            "IT", years=[oggi.year, oggi.year + 1], language=lingua
        )
        for giorno in sorted(giorno for giorno in calendario if giorno >= oggi):
            for nome in calendario.get_list(giorno):
                prossime.setdefault(nome.lower(), giorno)
    for soprannome, nome in SOPRANNOMI.items():
        if nome in prossime:
            prossime[soprannome] = prossime[nome]
    return prossime


@cache
def nomi_di_feste(oggi: date) -> str:
    """Un'espressione regolare che li trova; prima i più lunghi, come «easter monday»."""
    nomi = sorted(feste(oggi), key=len, reverse=True)
    return rf"\b(?:{'|'.join(map(re.escape, nomi))})\b"


def feste_nominate(testo: str, oggi: date) -> dict[str, date]:
    nomi = re.findall(nomi_di_feste(oggi), " ".join(testo.lower().replace("’", "'").split()))
    return {nome: feste(oggi)[nome] for nome in nomi}


def con_date_semplici(testo: str, oggi: date) -> str:
    """Riscrive ogni data e ogni festa in una forma sola: «25 dicembre»."""

    def data_della_festa(nome: re.Match[str]) -> str:
        giorno = feste(oggi)[nome[0]]
        return str(Periodo(giorno, giorno))

    testo = " ".join(testo.lower().replace("’", "'").split())
    testo = re.sub(nomi_di_feste(oggi), data_della_festa, testo)
    testo = in_cifre(re.sub(DATA_CON_PUNTI, r"\1/\2", testo))
    testo = MESE_INGLESE_E_GIORNO.sub(lambda data: f"{data[2]} {IN_ITALIANO[data[1]]}", testo)
    testo = GIORNO_E_MESE_INGLESE.sub(lambda data: f" {IN_ITALIANO[data[1]]}", testo)
    testo = re.sub(MESE_ABBREVIATO, lambda sigla: MESI_PER_SIGLA[sigla[1]], testo)
    testo = PRIMO_DEL_MESE.sub("1 ", testo)
    testo = CONTORNO_DI_UNA_DATA.sub("", testo)
    return re.sub(TRA_DUE_DATE, r"dal \1 al ", " ".join(testo.split()))


def periodo_tra(primo: int, da_mese: str, ultimo: int, a_mese: str) -> list[Periodo]:
    """Il periodo, se quei giorni esistono. «Dal 24 dicembre al 6 gennaio» finisce l'anno dopo."""
    with suppress(ValueError):
        inizio = date(BISESTILE, MESI.index(da_mese) + 1, primo)
        fine = date(BISESTILE, MESI.index(a_mese) + 1, ultimo)
        return [Periodo(inizio, fine if fine >= inizio else fine.replace(year=BISESTILE + 1))]
    return []


def ultimo_di(mese: str) -> int:
    primo_del_prossimo = date(BISESTILE, (MESI.index(mese) + 1) % 12 + 1, 1)
    return (primo_del_prossimo - timedelta(1)).day


@lru_cache(maxsize=4096)
def periodi_in(testo: str, oggi: date) -> list[Periodo]:
    """Le date, gli intervalli, le feste e i mesi che un testo nomina.

    Da `oggi` dipende quando cade Pasqua.
    """
    if not (re.search(FORSE_UNA_DATA, testo.lower()) or feste_nominate(testo, oggi)):
        return []
    testo = con_date_semplici(testo, oggi)
    periodi = []
    for primo, da_mese, ultimo, a_mese in re.findall(DA_GIORNO_A_GIORNO, testo):
        periodi += periodo_tra(int(primo), da_mese or a_mese, int(ultimo), a_mese)
    testo = re.sub(DA_GIORNO_A_GIORNO, ";", testo)
    for da_mese, a_mese in re.findall(DA_MESE_A_MESE, testo):
        periodi += periodo_tra(1, da_mese, ultimo_di(a_mese), a_mese)
    testo = re.sub(DA_MESE_A_MESE, ";", testo)
    for giorni, mese in re.findall(GIORNI_DI_UN_MESE, testo):
        for giorno in filter(str.isdecimal, parole(giorni)):
            periodi += periodo_tra(int(giorno), mese, int(giorno), mese)
    testo = re.sub(GIORNI_DI_UN_MESE, ";", testo)
    for mese in MESE_DA_SOLO.findall(testo):
        periodi += periodo_tra(1, mese, ultimo_di(mese), mese)
    return periodi


def periodi_chiesti(domanda: str, oggi: date) -> tuple[Periodo, ...]:
    """Come periodi_in, ma in una domanda contano anche «oggi» e «domani»."""
    vicini = [Periodo(giorno, giorno) for giorno in date_nominate(domanda).values()]
    return (*vicini, *periodi_in(domanda, oggi))


def prossima_volta(giorno: date, oggi: date) -> date:
    """Il primo giorno, da oggi in poi, con quel mese e quel numero."""
    data = oggi
    while (data.month, data.day) != (giorno.month, giorno.day):
        data += timedelta(1)
    return data


def che_coprono(testo: str, chiesti: tuple[Periodo, ...], oggi: date) -> list[Periodo]:
    """I periodi di un testo che hanno un giorno in comune con quelli chiesti, dal più breve."""
    giorni = {giorno for periodo in chiesti for giorno in periodo.giorni}
    if not giorni:
        return []
    trovati = [periodo for periodo in periodi_in(testo, oggi) if periodo.giorni & giorni]
    return sorted(trovati, key=lambda periodo: periodo.fine - periodo.inizio)


# ── attrezzi/reception/valori.py ──
# Ciò che i passi di una domanda si passano. Sono tuple: chi le riceve non le può cambiare.


class Impostazioni(NamedTuple):
    """Le scelte che valgono per una domanda, dal primo passo all'ultimo."""

    oggi: date
    token: int  # quanti ne restano per le schede, nella finestra del modello
    schede: int = 0  # con zero, quelle che stanno in `caratteri`
    caratteri: int = 0  # con zero, SPAZIO_SCHEDE
    soglia: float = 0.0
    escluse: Collection[Scheda] = ()  # quelle degli altri agenti
    non_trovato: str = ""  # che cosa dire quando i documenti non rispondono


PESO_DI_UN_SEGUITO = 0.5
PESO_DI_UNA_DOMANDA_CORTA = 0.25


class Premesse(NamedTuple):
    """Ciò che si sa già di chi domanda."""

    fatti: tuple[str, ...] = ()
    precedenti: tuple[str, ...] = ()  # le sue domande di prima
    peso: float = 0.0  # quanto contano per capire questa


class Quesito(NamedTuple):
    """La domanda, capita."""

    testo: str
    capita: str  # senza refusi, e con il giorno al posto di «domani»
    parti: tuple[str, ...] = ()  # se chiede più cose
    periodi: tuple[Periodo, ...] = ()  # le date che nomina
    premesse: Premesse = Premesse()


class Citazione(NamedTuple):
    """Una frase, o una riga di tabella, così com'è scritta nella sua scheda."""

    scheda: Scheda
    frase: str

    @property
    def per_intero(self) -> list[str]:
        """La frase; se è la voce di un elenco, dopo le parole che lo aprono."""
        return [*aperture_di(self.scheda, self.frase), " ".join(self.frase.split())]


class Parte(NamedTuple):
    """Una delle cose che la domanda chiede, con ciò che si è trovato cercandola da sola."""

    testo: str
    classifica: tuple[Scheda, ...]
    ne_parlano: frozenset[str]  # i testi delle schede che hanno le sue parole
    ignote: frozenset[str]  # le radici delle sue parole che nei documenti non ci sono


class Trovato(NamedTuple):
    """Il risultato della ricerca."""

    classifica: tuple[Scheda, ...] = ()
    parti: tuple[Parte, ...] = ()
    # Le frasi scritte apposta per le date chieste, come una chiusura.
    sulla_data: tuple[Citazione, ...] = ()
    elenco: tuple[Scheda, ...] = ()  # tutte le voci, se la domanda vuole un elenco
    incompleti: tuple[str, ...] = ()  # i file letti solo in parte


class Fascicolo(NamedTuple):
    """La domanda, con le schede scelte per il modello."""

    quesito: Quesito
    trovato: Trovato
    schede: tuple[Scheda, ...]
    # Una scheda, e un'altra che dà un prezzo diverso.
    contrasti: tuple[tuple[Scheda, Scheda], ...] = ()


class Bozza(NamedTuple):
    """Ciò che ha scritto il modello, con le frasi dei documenti su cui si regge."""

    risposta: str
    citazioni: tuple[Citazione, ...] = ()
    copiate: tuple[Citazione, ...] = ()  # quelle che ha indicato lui
    si_astiene: bool = False
    inventate: tuple[str, ...] = ()  # dice di averle copiate, ma nei documenti non ci sono


class Giudizio(NamedTuple):
    """Che cosa resta di una bozza dopo il controllo."""

    risposta: str = ""  # vuota, se non ha superato il controllo
    # Ciò su cui si regge la risposta, oppure ciò che ne prende il posto.
    citazioni: tuple[Citazione, ...] = ()
    motivo: str = ""  # perché è stata respinta; ne può restare il «No»
    aggiunte: tuple[Citazione, ...] = ()  # per le parti che la risposta trascura
    aperte: tuple[str, ...] = ()  # le parti a cui i documenti non rispondono
    sicure: tuple[Scheda, ...] = ()  # se manca la risposta, le schede da cui tentarla di nuovo
    riscritta: str = ""  # ciò che il modello ha scritto al secondo tentativo
    riformulata: str = ""  # la frase con cui si è cercato una seconda volta
    fondo: float = 0.0  # il voto che, per questa domanda, prende anche una scheda qualunque


class Esito(NamedTuple):
    """Ciò che riceve il socio."""

    tipo: str  # «risposta», «estratto» oppure «non_trovato»
    risposta: str
    citazioni: tuple[Citazione, ...] = ()
    avviso: str = ""
    motivo: str = ""
    aperte: tuple[str, ...] = ()
    forse: Scheda | None = None  # con «non_trovato», la scheda più vicina
    riscritta: str = ""
    riformulata: str = ""


def fonti_di(citazioni: Collection[Citazione]) -> list[Scheda]:
    """Le schede citate, una volta ciascuna."""
    return list(dict.fromkeys(citazione.scheda for citazione in citazioni))


# ── attrezzi/reception/note.py ──
# Ciò che il codice sa di una domanda, e che il modello non deve indovinare.


def note_sulle_date(quesito: Quesito, schede: Sequence[Scheda], oggi: date) -> str:
    """Che giorno è ogni data chiesta, e in quale periodo delle schede cade."""
    nomi = date_nominate(quesito.testo) | feste_nominate(quesito.testo, oggi)
    note = [f"{nome.capitalize()} è {data_a_parole(giorno)}." for nome, giorno in nomi.items()]
    for chiesto in quesito.periodi:
        if chiesto.inizio != chiesto.fine:
            note += stagioni_che_contengono(chiesto, schede, oggi)
            continue
        giorno = prossima_volta(chiesto.inizio, oggi)
        if giorno not in nomi.values():
            note.append(f"Il {chiesto} è {data_a_parole(giorno)}.")
        for scheda in schede:
            for periodo in che_coprono(scheda.con_i_titoli, (chiesto,), oggi)[:1]:
                if periodo.inizio != periodo.fine:
                    note.append(f"Il {chiesto} è nel periodo {periodo}.")
                    continue
                for festa, quando in feste_nominate(scheda.testo, oggi).items():
                    if quando == giorno:
                        note.append(f"Il {chiesto} è {festa.capitalize()}.")
    return "".join(f"{nota}\n" for nota in dict.fromkeys(note))


def stagioni_che_contengono(chiesto: Periodo, schede: Sequence[Scheda], oggi: date) -> list[str]:
    """Un modello piccolo non vede che febbraio sta in «dall'8/01 al 30/04»."""
    note = []
    for scheda in schede:
        for periodo in periodi_in(scheda.con_i_titoli, oggi):
            if chiesto.giorni < periodo.giorni:
                note.append(f"I giorni {chiesto} sono nel periodo {periodo}.")
    return note


def domanda_intera(quesito: Quesito) -> str:
    """La domanda con ciò che la precede: per chi legge «e il sabato?» senza aver visto il resto.

    Una domanda corta che ha un suo argomento resta sola, o le risponderebbe la regola di prima.
    """
    premesse = quesito.premesse
    fatti = [fatto for fatto in premesse.fatti if fatto not in quesito.testo]
    senza_argomento = premesse.peso and not piene(quesito.testo)
    e_un_seguito = premesse.peso >= PESO_DI_UN_SEGUITO or senza_argomento
    precedenti = premesse.precedenti if e_un_seguito else ()
    return " ".join([*fatti, *precedenti, quesito.testo])


# ── attrezzi/reception/bozza.py ──
# Dal testo del modello alle frasi vere dei documenti.
# Ciò che dice di aver copiato è solo un indizio.

MAX_FRASI = 3
NESSUNA = "nessuna"  # la «frase» con cui il modello dice che i documenti non rispondono
NON_LO_DICONO = "non trovato"  # la «risposta» che dice la stessa cosa
COPIA_LIBERA = 70  # quanto deve somigliare a una frase vera, da 0 a 100
LETTERE_DI_UNA_COPIA = 15  # un pezzo più corto sta in troppe frasi
# Le parole o i numeri che una frase deve spiegare, perché la risposta si regga su di lei.
SEGNI_DI_UN_APPOGGIO = 2
SIGLA = re.compile(r"\s*[(\[]S\d+(, ?S\d+)*[)\]]|\bS\d+\b")  # «[S1, S2]»


def leggi_bozza(scritto: str, fascicolo: Fascicolo, strumenti: list[Scheda]) -> Bozza:
    """`strumenti` sono i risultati degli strumenti che l'agente ha usato: valgono come fonti."""
    voci = oggetto_json(scritto) or ({"risposta": scritto} if strumenti else {})
    risposta = senza_sigle("".join(testi_in(voci.get("risposta"))[:1]), fascicolo.schede)
    indizi = testi_in(voci.get("frasi")) + testi_in(voci.get("frase"))
    tutte = frasi_del_fascicolo(fascicolo)
    copiate = []
    inventate = []
    for indizio in indizi:
        vere = ritrova(indizio, tutte) or con_quel_valore(indizio, tutte, fascicolo.quesito.capita)
        copiate += vere
        # Ciò che viene da uno strumento, un titolo o un pezzo corto non è una frase, ma è vero.
        if not (vere or strumenti or e_scritto(indizio, fascicolo.schede)):
            inventate.append(indizio)
    usati = [Citazione(s, s.testo) for s in strumenti if segni(s.testo) & segni(risposta)]
    certe = usati + per_sigla(voci, risposta, fascicolo)
    citazioni = appoggi_di(risposta, fascicolo.quesito.capita, certe, copiate, tutte)
    senza_fonti = voci.get("fonti") == [] or [NESSUNA] in map(parole, indizi)
    rinuncia = senza_fonti or parole(risposta) == parole(NON_LO_DICONO)
    si_astiene = rinuncia and not usati
    return Bozza(risposta, tuple(citazioni), tuple(copiate), si_astiene, tuple(inventate))


def frasi_del_fascicolo(fascicolo: Fascicolo) -> list[Citazione]:
    tutte = []
    for scheda in fascicolo.schede:
        tutte += [Citazione(scheda, frase) for frase in frasi_della_scheda(scheda)]
    return tutte


def e_scritto(indizio: str, schede: tuple[Scheda, ...]) -> bool:
    copia = " ".join(parole(indizio))
    return any(copia in " ".join(parole(scheda.da_indicizzare)) for scheda in schede)


def ripete_una_frase_inventata(bozza: Bozza) -> bool:
    """Vero se le frasi vere non spiegano la risposta meglio di una che nei documenti non c'è."""
    detti = segni(bozza.risposta)
    spiegati = detti & segni(" ".join(citazione.frase for citazione in bozza.citazioni))
    for inventata in bozza.inventate:
        if len(detti & segni(inventata)) >= max(len(spiegati), SEGNI_DI_UN_APPOGGIO):
            return True
    return False


def testi_in(valore: object) -> list[str]:
    """Un server che ignora lo schema può dare un testo al
    posto di una lista, o qualunque altra cosa.
    """
    voci = valore if isinstance(valore, list) else [valore]
    return [pulisci(voce) for voce in voci if isinstance(voce, str)]


def senza_sigle(risposta: str, schede: tuple[Scheda, ...]) -> str:
    """Toglie un «S1» che non venga dai documenti, dove può essere il nome di una sala."""

    def se_documentata(sigla: re.Match[str]) -> str:
        return sigla[0] if any(sigla[0].strip() in scheda.testo for scheda in schede) else ""

    return SIGLA.sub(se_documentata, risposta).strip()


@lru_cache(maxsize=256)
def segni(testo: str) -> frozenset[str]:
    """Le parole che dicono di che cosa parla un testo, e i suoi numeri."""
    cifre = {numero for numero, _ in numeri(NON_NUMERI.sub(" ", testo))}
    return frozenset(piene(per_esteso(testo)) | cifre)


def ritrova(indizio: str, tutte: list[Citazione]) -> list[Citazione]:
    """Le frasi che l'indizio copia per intero; se no quella di cui è un pezzo, o una parafrasi."""
    from rapidfuzz import fuzz

    copia = " ".join(parole(indizio))
    scritte = {citazione: " ".join(parole(citazione.frase)) for citazione in tutte}
    if uguali := [citazione for citazione, frase in scritte.items() if frase == copia]:
        return uguali[:1]
    if len(copia) < LETTERE_DI_UNA_COPIA or not tutte:
        return []
    contenute = []
    somiglianza = {}
    for citazione, frase in scritte.items():
        if len(frase) >= LETTERE_DI_UNA_COPIA and frase in copia:
            contenute.append(citazione)
        somiglianza[citazione] = (fuzz.token_set_ratio(copia, frase), fuzz.ratio(copia, frase))
    if contenute:
        return contenute
    piu_simile = max(tutte, key=lambda citazione: somiglianza[citazione])
    return [piu_simile] if somiglianza[piu_simile][0] >= COPIA_LIBERA else []


def con_quel_valore(indizio: str, tutte: list[Citazione], domanda: str) -> list[Citazione]:
    """Di una riga il modello copia a volte solo «€ 11,00»: vale quella che lo ha, ed è chiesta."""
    valore = " ".join(parole(indizio))
    if not any(carattere.isdigit() for carattere in valore):
        return []
    della_domanda = piene(domanda)
    in_comune = {}
    for citazione in tutte:
        chieste = piene(citazione.frase) & della_domanda
        if chieste and f" {valore} " in f" {' '.join(parole(citazione.frase))} ":
            in_comune[citazione] = len(chieste)
    return heapq.nlargest(1, in_comune, key=lambda citazione: in_comune[citazione])


def per_sigla(voci: Json, risposta: str, fascicolo: Fascicolo) -> list[Citazione]:
    """A Banco.controlla si può anche indicare la fonte con la sua
    sigla: {"fonti": ["S1"], "risposta": "..."}.
    """
    citazioni = []
    for numero, scheda in enumerate(fascicolo.schede, start=1):
        if f"S{numero}" in testi_in(voci.get("fonti")):
            citazioni.append(
                Citazione(
                    scheda, frase_piu_vicina(scheda, f"{risposta} {fascicolo.quesito.capita}")
                )
            )
    return citazioni


def appoggi_di(
    risposta: str,
    domanda: str,
    certe: list[Citazione],
    copiate: list[Citazione],
    tutte: list[Citazione],
) -> list[Citazione]:
    """Le poche frasi che spiegano le parole e i numeri della risposta, a cominciare dalla più
    vicina tra quelle copiate.

    Un modello piccolo ne copia anche che non c'entrano, e ne usa altre che non ha copiato.
    """
    detti = segni(risposta)
    chiesti = segni(domanda)

    def quanto_somiglia(citazione: Citazione) -> int:
        return len(segni(citazione.frase) & (detti | chiesti))

    piu_vicina = heapq.nlargest(1, copiate, key=quanto_somiglia)
    citazioni = list(dict.fromkeys(certe + piu_vicina))

    def quanto_aggiunge(citazione: Citazione) -> int:
        nuovi = segni(citazione.frase).difference(*(segni(scelta.frase) for scelta in citazioni))
        spiegati = nuovi & detti
        if citazione in copiate:  # a lei basta spiegare una parola sola della risposta
            return len(nuovi & (detti | chiesti)) + bool(spiegati)
        a_portata = citazione.scheda in fonti_di(citazioni)
        return len(spiegati) + (a_portata and any(segno[0].isdigit() for segno in spiegati))

    while tutte and len(citazioni) < MAX_FRASI:
        appoggio = max(copiate + tutte, key=quanto_aggiunge)
        if quanto_aggiunge(appoggio) < SEGNI_DI_UN_APPOGGIO:
            break
        citazioni.append(appoggio)
    for citazione in piu_vicina:
        if citazione not in certe and non_c_entra(citazione, citazioni, detti, chiesti):
            citazioni.remove(citazione)
    come_le_ha_date = [*certe, *copiate, *citazioni]
    return sorted(citazioni, key=come_le_ha_date.index)


def non_c_entra(
    citazione: Citazione, citazioni: list[Citazione], detti: frozenset[str], chiesti: frozenset[str]
) -> bool:
    """Vero se non ha parole della domanda, e la risposta si regge tutta su altre schede."""
    altre = [altra for altra in citazioni if altra != citazione]
    if not altre or citazione.scheda in fonti_di(altre):  # lì accanto può essere una condizione
        return False
    suoi = segni(citazione.frase)
    delle_altre = segni(" ".join(altra.frase for altra in altre))
    return not suoi & chiesti and suoi & detti <= delle_altre


# ── attrezzi/reception/affermazioni.py ──
# Che cosa afferma una risposta: il codice sceglie i pezzi, e il modello li rilegge.

# Una proposizione si rilegge da sola se ha almeno tante parole nuove, e sono almeno questa quota.
PAROLE_NUOVE = 2
QUOTA_DI_NUOVE = 0.5


def affermazioni_di(risposta: str, documento: str, domanda: str) -> list[str]:
    """La risposta, e poi ogni suo pezzo che non usa le parole del documento né della domanda.

    Un pezzo così può essere un'aggiunta, oppure la stessa cosa in altre parole. Dentro una frase
    quasi tutta vera, un modello piccolo non lo nota.
    """
    intera = senza_il_verdetto(risposta)
    if not intera:
        return []
    note = piene(per_esteso(f"{documento} {domanda}"))
    affermazioni = [intera]
    for pezzo in proposizioni(intera):
        if segni(pezzo) != segni(intera) and ha_parole_nuove(pezzo, note):
            affermazioni.append(pezzo)
    return affermazioni


def senza_il_verdetto(risposta: str) -> str:
    """Toglie un «Sì» o un «Purtroppo no» in apertura: lontano dalla domanda non dice niente."""
    for pezzo in proposizioni(risposta):
        if segni(pezzo):
            return risposta[risposta.index(pezzo) :]
    return ""


def ha_parole_nuove(pezzo: str, note: set[str]) -> bool:
    sue = piene(in_cifre(pezzo))
    nuove = sue - note
    return len(nuove) >= PAROLE_NUOVE and len(nuove) >= QUOTA_DI_NUOVE * len(sue)


def parole_in_prestito(risposta: str, documento: str, domanda: str) -> set[str]:
    """Le parole che la risposta prende dalla domanda, perché il documento non le ha.

    Possono essere sinonimi, oppure il modo in cui una regola su altro passa per quella chiesta.
    """
    riprese = piene(risposta) & piene(domanda)
    return riprese - piene(per_esteso(documento))


def con_i_numeri_in_cifre(testo: str) -> str:
    """Un modello piccolo non sa che le sette di sera sono le 19:00. Il codice sì."""
    senza_equivoci = NON_NUMERI.sub(" ", testo)
    gia_in_cifre = parole(in_cifre(senza_equivoci)) == parole(senza_equivoci)
    return testo if gia_in_cifre else in_cifre(testo)


# ── attrezzi/reception/prezzi.py ──
# Due file che danno alla stessa voce prezzi diversi.

# «Quanto pago?». Sposta solo l'ordine delle schede.
CHIEDE_UN_PREZZO = re.compile(
    r"(?i)\b(cost[aoi]\w*|prezz[oi]|tariff[ae]|quanto (\w+ ){0,3}(pag|spend|vien|è)\w*)"
)


def prezzi_in(testo: str) -> set[str]:
    return {numero for numero, tipo in numeri(testo) if tipo == "prezzo"}


class Prezzata(NamedTuple):
    """Una voce che ha un prezzo."""

    nome: set[str]  # le parole che le danno il nome
    intorno: set[str]  # quelle, con il titolo sotto cui sta
    prezzi: set[str]


def voci_di(scheda: Scheda) -> list[Prezzata]:
    if scheda.riga:
        prima, *altre = scheda.testo.split("\n")[-1].split("; ")
        senza_cifre = itertools.takewhile(lambda cella: not any(map(str.isdigit, cella)), altre)
        nome = piene(" ".join(cella.rpartition(": ")[2] for cella in [prima, *senza_cifre]))
        voci = [Prezzata(nome, nome | piene(" ".join(scheda.titoli)), prezzi_in(scheda.testo))]
    else:
        frasi = frasi_della_scheda(scheda)
        titolo = piene(scheda.testo.partition(frasi[0])[0])
        voci = []
        for frase in frasi:
            for pezzo in proposizioni(frase.replace(": ", " ")):
                sue = piene(pezzo)
                voci.append(Prezzata(sue or titolo, sue | titolo, prezzi_in(pezzo)))
    return [voce for voce in voci if voce.prezzi]


def in_contrasto(scheda: Scheda, altre: Iterable[Scheda], domanda: str) -> list[Scheda]:
    """Le schede di altri file che, a una voce nominata dalla domanda, danno un altro prezzo."""
    chieste = piene(domanda)
    voci = [voce for voce in voci_di(scheda) if voce.intorno & chieste]
    if not voci:
        return []
    massimo = max(len(voce.intorno & chieste) for voce in voci)
    voci = [voce for voce in voci if len(voce.intorno & chieste) == massimo]
    trovate = []
    for altra in altre:
        if altra.file == scheda.file:
            continue
        sue = [sua for sua in voci_di(altra) if sua.intorno & chieste]
        for voce in voci:
            stesse = [
                sua for sua in sue if stessa_voce(voce.nome, voce.intorno, sua.nome, sua.intorno)
            ]
            if stesse and not any(voce.prezzi & sua.prezzi for sua in stesse):
                trovate.append(altra)
    return list(dict.fromkeys(trovate))


def stessa_voce(
    nome: set[str], intorno: set[str], altro_nome: set[str], altro_intorno: set[str]
) -> bool:
    """«Mensile» e «abbonamento mensile» sì; «mensile studenti» e «mensile mattina» no."""
    return bool(nome & altro_nome) and (nome <= altro_intorno or altro_nome <= intorno)


# ── attrezzi/reception/scelta.py ──
# Scegli: quali schede valgono i token che costano.

QUASI_ALLA_PARI = 0.85
SPAZIO_SCHEDE = 2000  # quanti caratteri di schede riceve il modello: ognuno in più è un'attesa
# Di un listino in quello spazio stanno trenta righe, ma le ultime allungano solo l'attesa.
MAX_SCHEDE = 8
SEMPRE_IN_GARA = 3  # le prime entrano anche oltre lo spazio, se sono quasi alla pari
DA_CONFRONTARE = 5  # di queste si guarda se un altro file dà un prezzo diverso
CON_CUI_CONFRONTARE = 20


def prepara_fascicolo(quesito: Quesito, trovato: Trovato, impostazioni: Impostazioni) -> Fascicolo:
    if trovato.elenco:
        return Fascicolo(quesito, trovato, trovato.elenco)
    classifica = list(trovato.classifica)
    schede = scegli(
        classifica,
        impostazioni.schede,
        impostazioni.soglia,
        impostazioni.token,
        impostazioni.caratteri,
    )
    contrasti = []
    for scheda in schede[:DA_CONFRONTARE]:
        for altra in in_contrasto(scheda, classifica[:CON_CUI_CONFRONTARE], quesito.capita)[:2]:
            contrasti.append((scheda, altra))
    schede += [altra for _, altra in contrasti]
    return Fascicolo(quesito, trovato, tuple(dict.fromkeys(schede)), tuple(contrasti))


def scegli(
    classifica: list[Scheda], quante: int, soglia: float, token: int, spazio: int = 0
) -> list[Scheda]:
    """Le migliori sopra la soglia: `quante`, oppure (con zero) quelle che stanno in `spazio`
    caratteri.

    Senza `spazio` si va in ordine fino a MAX_SCHEDE o a riempire SPAZIO_SCHEDE, e l'ultima entra
    intera: saltarne una perché è lunga lascerebbe fuori proprio gli articoli che dicono di più.
    """
    scelte: list[Scheda] = []
    caratteri = spazio or SPAZIO_SCHEDE
    for posto, scheda in enumerate(classifica[: quante or None]):
        c_e_posto = caratteri > 0 and len(scelte) < MAX_SCHEDE
        ci_sta = len(scheda.testo) <= caratteri if spazio else c_e_posto
        quasi_alla_pari = scheda.punteggio >= QUASI_ALLA_PARI * classifica[0].punteggio
        in_gara = posto < SEMPRE_IN_GARA and quasi_alla_pari
        if scheda.punteggio < soglia or not (quante or ci_sta or in_gara):
            continue
        costo = conta_token(nel_prompt("", scheda))
        if costo <= token:
            scelte.append(scheda)
            caratteri -= len(scheda.testo if spazio else con_i_titoli_che_mancano(scheda))
            token -= costo
        elif not scelte:
            raise ErroreDiUso("La domanda non lascia spazio ai documenti nel prompt: accorciala.")
        elif quante:
            avvisa(f"Nella finestra del modello entrano solo {len(scelte)} schede.")
            break
    return scelte


def nel_prompt(sigla: str, scheda: Scheda) -> str:
    """Una scheda come la legge il modello."""
    inizio = f"- [{sigla}] " if sigla else "- "
    return f"{inizio}{con_i_titoli_che_mancano(scheda)}\n"


def con_i_titoli_che_mancano(scheda: Scheda) -> str:
    """In un listino sono lunghi quanto le voci: contano anche loro, nello spazio del prompt."""
    titoli = [titolo for titolo in scheda.titoli if titolo not in scheda.testo]
    return f"({' › '.join(titoli)}) {scheda.testo}" if titoli else scheda.testo


# ── attrezzi/reception/rilettura.py ──
# La seconda lettura: il modello, a mente fresca, dice con una parola che cosa c'è in un testo.

Rilettore = Callable[[str | ConEsempi], SiONo]  # legge una richiesta, e risponde con una parola

# Sono in inglese perché così un modello piccolo sbaglia meno, anche su testi italiani.
# Cominciano allo stesso modo, e il server legge il documento una volta sola.
# Questa chiede «vero o falso»: con «sì o no», il modello ripete il «No» che apre una risposta.
CONFERMA = """Document:
{documento}
Question: {domanda}
Answer: {risposta}

Is the answer supported by the document? Reply True or False."""
# Davanti alla domanda il modello conferma quasi ogni «Sì». Senza, guarda se la frase è vera.
AFFERMAZIONE = """Document:
{documento}
Statement: {affermazione}

Is the statement supported by the document? Reply True or False."""
# Se gli si chiede solo «il documento risponde?», davanti a un divieto un modello piccolo dice di
# no. Con degli esempi davanti distingue peggio.
RISPONDE = """Document:
{documento}
A customer asked: "{domanda}"

Does the document have a rule or a fact that settles this, one way or the other? Reply Yes or No."""
DIFFERENZA = """A customer asked: "{domanda}"

Is the customer comparing two prices? Reply Yes or No."""
# Le soglie stanno dalla parte del danno minore: mostrare la regola com'è scritta.
CONFERMA_DA = 0.5
SMENTITA_SOTTO = 0.15  # senza la domanda, anche un'affermazione vera convince di meno
RISPONDE_DA = 0.05  # per le frasi su cui il modello e la ricerca sono d'accordo
RISPONDE_DA_RESPINTA = 0.1  # per quelle stesse, se la risposta che ne ha tratto non regge
RISPONDE_DA_SOLA = 0.2  # per mostrarne altre, come sono scritte
DI_SICURO = 0.5  # con un testo che risponde così, non serve rileggerne altri
# Le risposte sbagliate vengono per lo più da una scheda che la ricerca non aveva messo per prima,
# o coprono con le parole della domanda ciò che la scheda non dice, o cominciano con un «Sì».
CONFERMA_SICURA = 0.95
AFFERMAZIONE_SICURA = 0.75  # per fare a meno della conferma
NON_CONFERMATA = "a una seconda lettura, le frasi citate non la confermano"
FUORI_TEMA = "a una seconda lettura, le frasi citate parlano d'altro"


def la_ricerca_concorda(citazioni: Sequence[Citazione], fascicolo: Fascicolo) -> bool:
    """Vero se cita la scheda migliore per la domanda, per una sua parte o per la sua data;
    oppure se per ogni parte ne cita una che ha le sue parole.

    Ciò che viene da uno strumento non è passato dalla ricerca, e vale come quella.
    """
    trovato = fascicolo.trovato
    migliori = [*fascicolo.schede[:1], *fonti_di(trovato.sulla_data)]
    for parte in trovato.parti:
        migliori += parte.classifica[:1]
    testi_migliori = {scheda.testo for scheda in migliori}
    for fonte in fonti_di(citazioni):
        if fonte.testo in testi_migliori or fonte not in fascicolo.schede:
            return True
    citati = {fonte.testo for fonte in fonti_di(citazioni)}
    return bool(trovato.parti) and all(citati & parte.ne_parlano for parte in trovato.parti)


def come_documento(citazioni: Sequence[Citazione], note: str = "") -> str:
    """Solo le frasi citate, sotto il loro titolo: il resto della scheda distrae, e fa aspettare."""
    righe = []
    for scheda in fonti_di(citazioni):
        frasi = di_seguito([citazione for citazione in citazioni if citazione.scheda == scheda])
        # Senza il titolo, «È compresa nell'annuale» non dice che cosa.
        if " ".join(titolo_in_testa(scheda).split()) not in frasi:
            frasi = f"{titolo_in_testa(scheda)} {frasi}"
        righe.append(nel_prompt("", scheda._replace(testo=" ".join(frasi.split()))))
    return "".join(righe) + note


def di_seguito(citazioni: list[Citazione]) -> str:
    """Ogni voce di un elenco dopo ciò che lo apre: senza, un divieto sembrerebbe un permesso."""
    frasi: list[str] = []
    for citazione in citazioni:
        intera = citazione.per_intero
        if frasi[-1:] == intera[:1]:  # l'apertura è stata citata a parte
            frasi.pop()
        frasi += intera
    return " ".join(frasi)


def quanto_risponde(
    documento: str, domanda: str, rilettore: Rilettore, soglia: float = RISPONDE_DA
) -> float:
    """Zero, se il documento non risponde alla domanda."""
    probabilita = rilettore(RISPONDE.format(documento=documento, domanda=domanda)).si
    return probabilita if probabilita >= soglia else 0


def chiede_una_differenza(domanda: str, rilettore: Rilettore) -> bool:
    return rilettore(DIFFERENZA.format(domanda=domanda)).si >= 0.5


def la_conferma(
    documento: str, domanda: str, risposta: str, rilettore: Rilettore, soglia: float
) -> bool:
    richiesta = CONFERMA.format(documento=documento, domanda=domanda, risposta=risposta)
    return rilettore(richiesta).si >= soglia


def la_smentisce(
    documento: str, domanda: str, risposta: str, rilettore: Rilettore, soglia: float
) -> bool:
    """Vero se una delle sue affermazioni, letta da sola, nel documento non c'è."""
    for affermazione in affermazioni_di(risposta, documento, domanda):
        richiesta = AFFERMAZIONE.format(documento=documento, affermazione=affermazione)
        if rilettore(richiesta).si < soglia:
            return True
    return False


# ── attrezzi/reception/verdetto.py ──
# Il «Sì» o il «No» che apre una risposta, messo alla prova di una lettura che non l'ha visto.
# Davanti a una risposta già scritta un modello piccolo tende a confermare un sì e a dubitare di un
# no; e tra un permesso e un divieto vede solo il permesso. Per questo risponde da capo, una frase
# alla volta.

DICE_SI = r"(?i)\W*(s[ìí]|si'|si(?=\W*$|[,.!:])|certo|certamente|yes)(?!\w)"  # non «Si paga»
# Senza la terza scelta, il modello dice di no anche davanti a una frase che parla d'altro.
DA_CAPO = """Document:
{documento}
A customer asked: "{domanda}"

What does the document answer? Reply Yes, No, or Unknown if it does not say."""
A_DUE_SCELTE = """Document:
{documento}
A customer asked: "{domanda}"

According to the document, what is the answer? Reply Yes or No."""
VERDETTO_CONFERMATO = 0.35  # su tre scelte: più che a caso
NO_SICURO = 2 / 3
FORSE_SI = 0.4  # con un sì così probabile, la frase non vale come un no
NO_SICURO_SOTTO = 0.05  # su due scelte, la probabilità del sì
NON_E_IL_VERDETTO = (
    "comincia con un sì o un no che, a una lettura da capo, le frasi citate non danno"
)


def dice_si(bozza: Bozza) -> bool:
    return bool(re.match(DICE_SI, bozza.risposta))


def dice_no(bozza: Bozza) -> bool:
    return parole(bozza.risposta)[:1] == ["no"]


def dubbio_sul_verdetto(
    bozza: Bozza, documento: str, quesito: Quesito, rilettore: Rilettore
) -> str:
    """Perché il sì o il no non regge; niente, se regge o se la risposta non ne dà uno."""
    if not (dice_si(bozza) or dice_no(bozza)):
        return ""
    # Non si sa a quale parte vada: basta che lo dia una.
    for parte in quesito.parti or [quesito.testo]:
        domanda = domanda_intera(quesito._replace(testo=parte))
        lettura = rilettore(DA_CAPO.format(documento=documento, domanda=domanda))
        concorda = lettura.si if dice_si(bozza) else lettura.no
        if concorda >= VERDETTO_CONFERMATO:
            break
    else:
        return NON_E_IL_VERDETTO
    if dice_si(bozza) and frase_che_nega(bozza, quesito, rilettore):
        return "comincia con un sì, ma una delle frasi citate dice di no"
    return ""


def frase_che_nega(bozza: Bozza, quesito: Quesito, rilettore: Rilettore) -> Citazione | None:
    if quesito.parti:  # non si sa a quale parte vada il sì, o il no
        return None
    fonti = fonti_di(bozza.citazioni)
    accanto = [citazione for citazione in bozza.copiate if citazione.scheda in fonti]
    for citazione in list(dict.fromkeys([*bozza.citazioni, *accanto]))[:MAX_FRASI]:
        if nega(come_documento([citazione]), domanda_intera(quesito), rilettore):
            return citazione
    return None


def nega(documento: str, domanda: str, rilettore: Rilettore) -> bool:
    """Vero se il documento dà un no sicuro.

    Se la domanda chiede anche altro, come un prezzo, il modello esita tra «no» e «non lo dice».
    Allora gli si chiede una cosa alla volta: sì o no? e il documento parla proprio di questo?
    """
    lettura = rilettore(DA_CAPO.format(documento=documento, domanda=domanda))
    if lettura.no >= NO_SICURO:
        return True
    if lettura.si >= FORSE_SI:
        return False
    if rilettore(A_DUE_SCELTE.format(documento=documento, domanda=domanda)).si >= NO_SICURO_SOTTO:
        return False
    return quanto_risponde(documento, domanda, rilettore, RISPONDE_DA_SOLA) > 0


# ── attrezzi/reception/estratti.py ──
# Quali regole mostrare come sono scritte, quando una risposta del modello non c'è o non regge.

Voti = dict[tuple[Citazione, ...], float]  # quanto ogni testo risponde alla domanda

DA_RIGUARDARE = 8  # le schede che si rileggono, una per una, prima di dire «non trovato»
SCARTO_CHE_CONTA = 0.1  # tra due letture; con meno, resta la scelta di chi ha scritto la risposta
DA_MOSTRARE = 3  # tra i testi riletti
# Rispetto alla scheda migliore. Sta sotto QUOTA_DI_UNA_RARA: nessuno sa quale parola conti di più.
DA_MOSTRARE_SENZA_MODELLO = 0.5


def secondo_sguardo(
    bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore, impostazioni: Impostazioni
) -> Giudizio:
    """Ciò che risponde, tra le frasi citate e le schede migliori.

    Nessuna citazione, se non risponde niente.
    """
    voti = voti_del_rilettore(bozza, fascicolo, rilettore, impostazioni)
    fondo = voto_di_fondo(voti.values())
    if scarta_un_divieto(voti, bozza, fascicolo.quesito, rilettore):
        voti[bozza.citazioni] = RISPONDE_DA_SOLA

    def precedenza(citazioni: tuple[Citazione, ...]) -> tuple[bool, bool, float]:
        """Tra letture incerte, la scelta del modello dice più di qualche punto di scarto."""
        return voti[citazioni] >= DI_SICURO, citazioni == bozza.citazioni, voti[citazioni]

    promosse = []
    for citazioni in sorted(voti, key=precedenza, reverse=True):
        if voti[citazioni] >= soglia_per(citazioni, bozza, fascicolo, fondo):
            promosse.append(citazioni)

    domanda = fascicolo.quesito.capita
    sulla_data = fascicolo.trovato.sulla_data
    trovate = list(sulla_data)
    for citazioni in promosse[:DA_MOSTRARE]:
        if citazioni == bozza.citazioni:
            trovate += citazioni
        else:
            trovate = con_la_scheda(trovate, citazioni[0].scheda, domanda)
    # Il rilettore sbaglia, soprattutto sui divieti. Se c'è qualcosa da mostrare, non mancano le
    # frasi scelte dal modello, né la scheda migliore per la ricerca.
    if trovate and voti.get(bozza.citazioni, 0) >= RISPONDE_DA:
        trovate += bozza.citazioni
    if trovate and fascicolo.schede:
        trovate = con_la_scheda(trovate, fascicolo.schede[0], domanda)

    sicure = []
    if promosse and voti[promosse[0]] >= DI_SICURO:
        sicure = fonti_di([*promosse[0], *sulla_data])
    return Giudizio(citazioni=tuple(dict.fromkeys(trovate)), sicure=tuple(sicure), fondo=fondo)


def scarta_un_divieto(voti: Voti, bozza: Bozza, quesito: Quesito, rilettore: Rilettore) -> bool:
    """Di un divieto il rilettore dice spesso che non risponde. Ma anche un no è una risposta."""
    if not bozza.citazioni or voti[bozza.citazioni] >= RISPONDE_DA_SOLA:
        return False
    return frase_che_nega(bozza, quesito, rilettore) is not None


def voto_di_fondo(voti: Iterable[float]) -> float:
    """Il voto di mezzo, contando zero per le letture che mancano o che non si capiscono.

    Dipende dalla domanda: a chi chiede un prezzo, ogni riga di un listino risponde un poco.
    """
    capiti = [voto for voto in voti if voto != NON_SI_CAPISCE]
    dal_migliore = sorted(capiti, reverse=True) + [0.0] * DA_RIGUARDARE
    return dal_migliore[DA_RIGUARDARE // 2]


def per_spiccare(fondo: float) -> float:
    """Il voto che serve a una scheda che il modello non ha citato."""
    return min(fondo + RISPONDE_DA_SOLA, DI_SICURO)


def voti_del_rilettore(
    bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore, impostazioni: Impostazioni
) -> Voti:
    """Quanto risponde ogni testo, fino al primo che risponde di sicuro."""
    candidati = [bozza.citazioni] if bozza.citazioni else []
    for scheda in da_riguardare(fascicolo, impostazioni):
        candidati.append((Citazione(scheda, scheda.testo),))
    voti = {}
    for citazioni in candidati:
        voti[citazioni] = voto_per(citazioni, fascicolo.quesito, rilettore, impostazioni)
        if voti[citazioni] >= DI_SICURO:
            break
    return voti


def voto_per(
    citazioni: tuple[Citazione, ...],
    quesito: Quesito,
    rilettore: Rilettore,
    impostazioni: Impostazioni,
) -> float:
    note = note_sulle_date(quesito, fonti_di(citazioni), impostazioni.oggi)
    documento = come_documento(citazioni, note)
    return quanto_risponde(documento, domanda_intera(quesito), rilettore)


def nessuna_risponde_meglio(
    bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore, impostazioni: Impostazioni
) -> bool:
    """Vero se le frasi citate rispondono, e nessun'altra scheda lo fa chiaramente meglio."""
    voti = voti_del_rilettore(bozza, fascicolo, rilettore, impostazioni)
    loro_voto = voti[bozza.citazioni]
    for citazioni, voto in voti.items():
        e_un_altra = citazioni[0].scheda not in fonti_di(bozza.citazioni)
        # Alla prima per la ricerca basta un pareggio.
        scarto = 0 if citazioni[0].scheda in fascicolo.schede[:1] else SCARTO_CHE_CONTA
        if e_un_altra and voto >= min(loro_voto + scarto, DI_SICURO):
            return False
    return loro_voto >= RISPONDE_DA_SOLA


def soglia_per(
    citazioni: tuple[Citazione, ...], bozza: Bozza, fascicolo: Fascicolo, fondo: float
) -> float:
    """Meno un testo è piaciuto alla ricerca e al modello, più la lettura deve essere sicura."""
    if citazioni != bozza.citazioni:
        era_nel_prompt = citazioni[0].scheda in fascicolo.schede
        return per_spiccare(fondo) if era_nel_prompt else DI_SICURO
    concorde = not bozza.si_astiene and la_ricerca_concorda(citazioni, fascicolo)
    return RISPONDE_DA_RESPINTA if concorde else RISPONDE_DA_SOLA


def da_riguardare(fascicolo: Fascicolo, impostazioni: Impostazioni) -> list[Scheda]:
    """Le schede del prompt e poi quelle che non ci stavano, se non se n'è chiesto un numero."""
    schede = list(fascicolo.schede)
    if not impostazioni.schede:
        for scheda in fascicolo.trovato.classifica:
            if scheda.punteggio >= impostazioni.soglia and scheda not in fascicolo.schede:
                schede.append(scheda)
    return schede[:DA_RIGUARDARE]


def senza_il_modello(fascicolo: Fascicolo) -> Giudizio:
    """Nessuno legge: valgono ciò che è scritto per le date chieste,
    le schede migliori, e quella di ogni parte.
    """
    quesito = fascicolo.quesito
    trovato = fascicolo.trovato
    if trovato.elenco:
        voci = tuple(estratto_da(scheda, quesito.capita) for scheda in trovato.elenco)
        return Giudizio(citazioni=voci)
    citazioni = [
        citazione for citazione in trovato.sulla_data if citazione.scheda in fascicolo.schede
    ]
    for scheda in fascicolo.schede[:SEMPRE_IN_GARA]:
        if scheda.punteggio >= DA_MOSTRARE_SENZA_MODELLO * fascicolo.schede[0].punteggio:
            citazioni = con_la_scheda(citazioni, scheda, quesito.capita)
    aperte = []
    for parte in trovato.parti:
        if not parte.ne_parlano:
            aperte.append(parte.testo)
        elif not any(citazione.scheda.testo in parte.ne_parlano for citazione in citazioni):
            for scheda in schede_della_parte(parte, fascicolo)[:1]:
                citazioni = con_la_scheda(citazioni, scheda, parte.testo)
    return Giudizio(citazioni=tuple(citazioni), aperte=tuple(aperte))


def schede_della_parte(parte: Parte, fascicolo: Fascicolo) -> list[Scheda]:
    """Le schede del fascicolo, nell'ordine in cui servono a questa parte."""
    scelte = {scheda._replace(punteggio=0.0): scheda for scheda in fascicolo.schede}
    in_ordine = [scheda._replace(punteggio=0.0) for scheda in parte.classifica]
    return [scelte[scheda] for scheda in in_ordine if scheda in scelte]


def con_la_scheda(citazioni: list[Citazione], scheda: Scheda, domanda: str) -> list[Citazione]:
    if scheda in fonti_di(citazioni):
        return citazioni
    return [*citazioni, estratto_da(scheda, domanda)]


def estratto_da(scheda: Scheda, domanda: str) -> Citazione:
    return Citazione(scheda, frase_piu_vicina(scheda, domanda))


# ── attrezzi/reception/somme.py ──
# I totali: un prezzo che nei documenti non c'è vale solo se il codice sa rifare il conto.

MAX_ADDENDI = 3
MAX_PREZZI = 6  # tra troppi prezzi, qualche conto torna per caso

# Quante volte, e quale prezzo; le volte sono negative se si toglie.
Addendi = tuple[tuple[int, Decimal], ...]


def conto_di(bozza: Bozza, domanda: str) -> str:
    """Il conto che dà l'unico prezzo nuovo della risposta, come «3 × 8 euro + 20 euro = 44 euro».

    Se no, niente.

    Deve usare tutte le quantità della domanda, e tutti i prezzi delle fonti che la risposta ripete.
    """
    citati = {prezzo for citazione in bozza.citazioni for prezzo in prezzi_in(citazione.frase)}
    detti = prezzi_in(bozza.risposta)
    nuovi = detti - citati - prezzi_in(domanda)
    disponibili = citati | prezzi_in(domanda)
    if len(nuovi) != 1 or len(disponibili) > MAX_PREZZI:
        return ""
    [totale] = nuovi
    ripetuti = set(map(in_decimale, detti & citati))
    for addendi in conti_possibili(
        sorted(map(in_decimale, disponibili), reverse=True), quantita_in(domanda)
    ):
        usati = {prezzo for _, prezzo in addendi}
        if ripetuti <= usati and sum(volte * prezzo for volte, prezzo in addendi) == in_decimale(
            totale
        ):
            return f"{conto_scritto(addendi)} = {totale} euro"
    return ""


def in_decimale(numero: str) -> Decimal:
    return Decimal(numero.replace(",", "."))


def quantita_in(domanda: str) -> list[int]:
    tutti = numeri(NON_NUMERI.sub(" ", domanda))
    trovate = [numero for numero, tipo in tutti if tipo not in ("prezzo", "orario")]
    return [int(numero) for numero in trovate if numero.isdecimal() and int(numero) > 1]


def conti_possibili(prezzi: list[Decimal], quantita: list[int]) -> Iterator[Addendi]:
    """Le somme di pochi prezzi, e le differenze tra due, con ogni quantità usata una volta."""
    for quanti in range(max(1, len(quantita)), MAX_ADDENDI + 1):
        fattori = quantita + [1] * (quanti - len(quantita))
        for scelti, volte in product(combinations(prezzi, quanti), permutations(fattori)):
            yield tuple(zip(volte, scelti, strict=True))
            if quanti == 2:
                yield (volte[0], scelti[0]), (-volte[1], scelti[1])
                yield (volte[1], scelti[1]), (-volte[0], scelti[0])


def conto_scritto(addendi: Addendi) -> str:
    pezzi = []
    for volte, prezzo in addendi:
        pezzi.append("+" if volte > 0 else "-")
        if abs(volte) > 1:
            pezzi.append(f"{abs(volte)} ×")
        pezzi.append(f"{prezzo} euro".replace(".", ","))
    return " ".join(pezzi[1:])


# ── attrezzi/reception/regola.py ──
# Le parole testuali di una regola, accanto a una risposta che ne dice troppo poco.

QUOTA_DA_RIPETERE = 0.5  # di una frase: con meno, può essere rimasta fuori una condizione


def con_la_regola(bozza: Bozza, fascicolo: Fascicolo) -> str:
    """La risposta, seguita dal conto rifatto e dalle frasi che non ha già detto."""
    risposta = bozza.risposta
    noti = segni(risposta) | segni(fascicolo.quesito.capita)
    secca = not piene(risposta)  # «Sì», «€ 13»: non si vede di che cosa parla
    da_aggiungere = []
    for citazione in bozza.citazioni:
        poco_detta = ne_tace_un_pezzo(citazione, noti) and not citazione.scheda.riga
        decisiva = citazione in bozza.copiate or citazione in fascicolo.trovato.sulla_data
        if secca or (poco_detta and decisiva):
            da_aggiungere.append(tra_virgolette(citazione))
    if conto := conto_di(bozza, fascicolo.quesito.testo):
        da_aggiungere.insert(0, f"Il conto: {conto}.")
    if da_aggiungere and risposta[-1].isalnum():
        risposta += "."
    return " ".join([risposta, *da_aggiungere])


def ne_tace_un_pezzo(citazione: Citazione, noti: frozenset[str]) -> bool:
    """Della frase, o delle parole che aprono il suo elenco."""
    for pezzo in citazione.per_intero:
        if len(segni(pezzo) & noti) < QUOTA_DA_RIPETERE * len(segni(pezzo)):
            return True
    return False


def tra_virgolette(citazione: Citazione) -> str:
    """Un prezzo sta sotto il suo titolo: la stessa voce, sotto un altro, può averne un altro."""
    titoli = citazione.scheda.titoli if prezzi_in(citazione.frase) else []
    frase = " ".join(citazione.per_intero)
    percorso = [titolo for titolo in titoli if titolo not in frase]
    return f"«{' › '.join([*percorso, frase])}»"


# ── attrezzi/reception/esito.py ──
# Rispondi: le parole del modello, la regola com'è scritta, oppure «non trovato».

PREZZI_DIVERSI = "I documenti danno prezzi diversi: chiedi al personale quale vale."
MAX_INCOMPLETI = 5


def componi_esito(giudizio: Giudizio, fascicolo: Fascicolo, se_manca: str) -> Esito:
    citazioni = tuple(dict.fromkeys(giudizio.citazioni + giudizio.aggiunte))
    fonti = fonti_di(citazioni)
    if not fonti:
        esito = non_trovato(se_manca, fascicolo, giudizio.motivo)
        return esito._replace(riformulata=giudizio.riformulata)

    # Se i file non sono d'accordo su un prezzo, non sceglie il modello: il socio li vede tutti.
    diverse = [altra for scheda, altra in fascicolo.contrasti if scheda in fonti]
    if diverse:
        for altra in diverse:
            if altra not in fonti:
                citazioni += (estratto_da(altra, fascicolo.quesito.capita),)
        tipo = "estratto"
        righe = [PREZZI_DIVERSI, *(f"{fonte.file}: {fonte.testo}" for fonte in fonti_di(citazioni))]
    elif giudizio.risposta:
        tipo = "risposta"
        righe = [giudizio.risposta, *map(tra_virgolette, giudizio.aggiunte)]
    else:
        tipo = "estratto"
        righe = [fonte.testo for fonte in fonti]
    mancanti = [
        f"Su «{parte.rstrip('?')}» non ho trovato niente: chiedi al personale."
        for parte in giudizio.aperte
    ]
    avvisi = [PREZZI_DIVERSI] if diverse else []
    avviso = "\n".join(avvisi + mancanti)
    testo = "\n".join(righe + mancanti)
    esito = Esito(tipo, testo, citazioni, avviso, giudizio.motivo, giudizio.aperte)
    return esito._replace(riscritta=giudizio.riscritta, riformulata=giudizio.riformulata)


def non_trovato(risposta: str, fascicolo: Fascicolo, motivo: str) -> Esito:
    if incompleti := fascicolo.trovato.incompleti[:MAX_INCOMPLETI]:
        risposta += f" Una parte dei documenti non è stata letta: {', '.join(incompleti)}."
    piu_vicina = next(iter(fascicolo.trovato.classifica), None)
    return Esito("non_trovato", risposta, motivo=motivo, forse=piu_vicina)


# ── attrezzi/reception/cifre.py ──
# I numeri di una risposta, confrontati con quelli delle sue fonti.

TIPI = ("prezzo", "orario", "numero", "")
APRE_UNA_RIGA = rf"(?m)^ *\d+{DOPO_IL_NUMERO} "  # «2.» in un elenco non è una quantità
APRE_UNA_VOCE = r"(?m)(?:^ *\d\.|(?:^ *|(?<= ))\d\)|(?<=: )1\.|(?<=[,;] )\d\.) "
PREZZO_A_PAROLE = r"\b([a-z]+) (?:di )?(?:euros?\b|€)(?! ?\d)"  # «una ventina di euro»
VOCE_DI_ELENCO = re.compile(r"(?m)(^|: )(\d[.)]|[-•]) ")  # «- », «1) »
TRA_DUE_VOCI = re.compile(rf"{FINE_VOCE}|\n- ")
DOPO_IL_NOME_DI_COLONNA = re.compile(r"(?<=\D): ")  # in «Soci: 8»
NON_DIVIDERE = "\t"  # ne tiene il posto, mentre si divide alla punteggiatura
# Una «e» che tocca un prezzo: «la pasta 9 euro e il dolce 4», «€ 9 la pasta e € 4 il dolce».
TRA_DUE_PREZZI = re.compile(r"(?:(?<=[\d€])|(?<=euro)) e | e (?=[\d€])")
TRA_DUE_CELLE = "; "
DA_ABBINARE = ("prezzo", "orario")  # le cifre di cui si controlla a che cosa si riferiscono
RISPOSTA_SECCA = 2  # al più, in proposizioni

Cifra = tuple[str, str]  # un numero, e ciò che misura


def cifre_inventate(risposta: str, testi: list[str], domanda: str) -> str:
    """Il primo numero che non viene dai testi, né dalla domanda."""
    fonte = " \n".join(re.sub(APRE_UNA_RIGA, "", testo) for testo in testi)
    detto = in_cifre(NON_NUMERI.sub(" ", RINVIO.sub(" ", re.sub(APRE_UNA_VOCE, "", risposta))))
    if durata := durata_inventata(detto, fonte, domanda):
        return f"nelle schede citate non c'è questo numero: {durata}"
    voci = len(VOCE_DI_ELENCO.findall(risposta))  # «due cose», e poi l'elenco
    note = set(numeri(fonte)) | {(str(voci or ""), "numero")}
    dette = [cifra for pezzo in proposizioni(detto) for cifra in numeri(DURATA.sub(" ", pezzo))]
    for cifra in dette:
        ripresa = si_trova(cifra, set(numeri(domanda))) and si_puo_riprendere(cifra, dette, note)
        if not (si_trova(cifra, note) or ripresa):
            return f"nelle schede citate non c'è questo {cifra[1] or 'numero'}: {cifra[0]}"
    for parola in re.findall(PREZZO_A_PAROLE, in_cifre(risposta)):
        if parola not in PAROLE_VUOTE and parola not in parole(fonte):
            return f"nelle schede citate non c'è questo prezzo: {parola} euro"
    return ""


def durata_inventata(detto: str, fonte: str, domanda: str) -> str:
    """Le durate si confrontano in minuti: «3 settimane» e «21 giorni» sono la stessa."""
    note = in_cifre(f"{fonte}\n{domanda}")
    minuti = {in_minuti(durata) for durata in DURATA.finditer(note)}
    for durata in DURATA.finditer(detto):
        senza_misura = (durata[1], "") in numeri(note)
        in_coppia = re.search(rf"\b{durata[1]} [eo] \d+ {durata[2]}", note)  # «14 e 15 anni»
        if in_minuti(durata) not in minuti and not senza_misura and not in_coppia:
            return durata[0]
    return ""


def si_trova(cifra: Cifra, tra: set[Cifra]) -> bool:
    """Un prezzo o un orario non può venire da altro: «30 giorni» non giustifica «30 euro»."""
    numero, tipo = cifra
    tipi = (tipo, "") if tipo in ("prezzo", "orario") else TIPI
    return any((numero, altro) in tra for altro in tipi)


def si_puo_riprendere(cifra: Cifra, dette: list[Cifra], note: set[Cifra]) -> bool:
    """Un prezzo o un orario della domanda vale solo accanto a quello
    vero; un orario anche tra due delle fonti.
    """
    numero, tipo = cifra
    if tipo not in ("prezzo", "orario") or any(
        altra[1] == tipo and si_trova(altra, note) for altra in dette
    ):
        return True
    orari = [float(noto.replace(",", ".")) for noto, suo_tipo in note if suo_tipo == "orario"]
    if tipo != "orario" or not orari:
        return False
    return min(orari) <= float(numero.replace(",", ".")) <= max(orari)


def cifre_scambiate(risposta: str, testi: list[str], domanda: str) -> str:
    """Un numero vero, ma che nei testi sta accanto ad altre
    parole: l'orario del sabato dato alla domenica.
    """
    fonte = pezzi_con_cifre(testi)
    detti = proposizioni(in_cifre(per_esteso(con_i_giorni(NON_NUMERI.sub(" ", risposta)))))
    # Una risposta secca, come «Alle 19», parla di ciò che nomina la domanda. Con due prezzi, non
    # si sa quali parole della domanda vadano con l'uno e quali con l'altro.
    secca = len(detti) <= RISPOSTA_SECCA and quanti_prezzi("; ".join(detti)) <= 1
    sottintese = piene(domanda) if secca else set()
    for pezzo in un_prezzo_alla_volta(detti):
        for numero, tipo in numeri(pezzo):
            if tipo in DA_ABBINARE and e_di_un_altro(
                (numero, tipo), piene(pezzo), sottintese, fonte
            ):
                return f"nelle schede citate questo {tipo} riguarda un'altra cosa: {numero}"
    return ""


def un_prezzo_alla_volta(detti: list[str]) -> list[str]:
    """Se due prezzi restano insieme, non si vede quali parole stanno con l'uno o con l'altro."""
    pezzi: list[str] = []
    for detto in detti:
        pezzi += TRA_DUE_PREZZI.split(detto) if quanti_prezzi(detto) > 1 else [detto]
    return pezzi


def quanti_prezzi(testo: str) -> int:
    return sum(tipo == "prezzo" for _, tipo in numeri(testo))


def pezzi_con_cifre(testi: list[str]) -> list[tuple[set[str], dict[str, str]]]:
    """Le parole e i numeri di ogni proposizione.

    Una cella tiene con sé il nome della sua colonna, e quello della sua riga.
    """
    pezzi = []
    for testo in testi:
        for voce in TRA_DUE_VOCI.split(testo):
            voce = in_cifre(per_esteso(voce))
            nome = nome_della_riga(voce)
            for pezzo in proposizioni(DOPO_IL_NOME_DI_COLONNA.sub(NON_DIVIDERE, voce)):
                # Sono i due punti di «Prezzo (€): 8» a dire che quello è un prezzo.
                cella = pezzo.replace(NON_DIVIDERE, ": ")
                cifre = dict(numeri(cella))
                pezzi.append((nome | piene(cella), cifre))
    return pezzi


def nome_della_riga(voce: str) -> set[str]:
    """Le parole delle celle senza prezzi né orari: in «Sorbetto; € 4» dicono di chi è il prezzo."""
    nome: set[str] = set()
    for cella in voce.split(TRA_DUE_CELLE):
        if not any(tipo in DA_ABBINARE for _, tipo in numeri(cella)):
            nome |= piene(cella)
    return nome


def e_di_un_altro(
    cifra: Cifra,
    accanto: set[str],
    sottintese: set[str],
    fonte: list[tuple[set[str], dict[str, str]]],
) -> bool:
    """Vero se le parole che le stanno accanto, nella fonte, stanno di più con un'altra cifra."""
    numero, tipo = cifra
    sue: set[str] = set()
    altre = []
    for dette, cifre in fonte:
        if numero in cifre:
            sue |= dette
        elif tipo in cifre.values():
            altre.append(dette)
    if not sue:
        return False
    distinguono = set().union(*altre) ^ sue
    contesto = accanto & distinguono or sottintese & distinguono
    giorni = set(radici(" ".join(GIORNI)))
    if contesto & giorni and sue & giorni:
        contesto &= giorni
    return any(len(contesto & (dette - sue)) > len(contesto & (sue - dette)) for dette in altre)


# ── attrezzi/reception/appoggi.py ──
# Un modello piccolo a volte prende una cifra da una frase, e ne copia un'altra.


def con_le_frasi_delle_cifre(bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore) -> Bozza:
    """Cita l'unica frase del prompt che ha una cifra rimasta senza fonte, se risponde alla domanda.

    Non per un prezzo: in un listino, chi rilegge non distingue una voce da quella accanto.
    """
    if bozza.si_astiene:
        return bozza
    quesito = fascicolo.quesito
    testi = [quesito.testo, *(fonte.con_i_titoli for fonte in fonti_di(bozza.citazioni))]
    note = set(numeri("\n".join(testi)))
    dette = numeri(NON_NUMERI.sub(" ", bozza.risposta))
    senza_fonte = [cifra for cifra in dette if not si_trova(cifra, note)]
    if not senza_fonte:
        return bozza
    tutte = frasi_del_fascicolo(fascicolo)
    trovate = []
    for cifra in senza_fonte:
        sue = [citazione for citazione in tutte if si_trova(cifra, set(numeri(citazione.frase)))]
        if len(sue) == 1 and not prezzi_in(sue[0].frase) and risponde(sue[0], quesito, rilettore):
            trovate += sue
    if not trovate:
        return bozza
    # Prendono il posto di quelle copiate, che restano solo se spiegano il resto della risposta.
    citazioni = appoggi_di(bozza.risposta, quesito.capita, trovate[:MAX_FRASI], [], tutte)
    return bozza._replace(citazioni=tuple(citazioni), copiate=(*trovate, *bozza.copiate))


def risponde(citazione: Citazione, quesito: Quesito, rilettore: Rilettore) -> bool:
    """Alla domanda, o a una delle sue parti."""
    documento = come_documento([citazione])
    for parte in quesito.parti or [quesito.testo]:
        domanda = domanda_intera(quesito._replace(testo=parte))
        if quanto_risponde(documento, domanda, rilettore, RISPONDE_DA_SOLA):
            return True
    return False


# ── attrezzi/reception/conteggi.py ──
# Un numero vero, ma dato alla cosa sbagliata: «3 notti», da «3 giorni e 2 notti».


def conteggi_scambiati(risposta: str, testi: list[str], domanda: str) -> str:
    """Nei testi quel numero conta solo altro, e quella cosa ha un altro numero.

    Una condizione sola non basta: «10 atleti» può essere un altro modo di dire «10 giocatori».
    """
    scritti = cose_contate("\n".join(testi))
    chiesti = {numero for numero, _ in numeri(domanda)}
    for numero, cosa in cose_contate(NON_NUMERI.sub(" ", risposta)):
        if not cosa or numero in chiesti:
            continue
        sue_cose = {altra for altro, altra in scritti if altro == numero}
        conta_solo_altro = cosa not in sue_cose and "" not in sue_cose
        ha_un_altro_numero = any(altra == cosa for _, altra in scritti)
        if sue_cose and conta_solo_altro and ha_un_altro_numero:
            return f"nelle schede citate questo numero conta un'altra cosa: {numero}"
    return ""


# ── attrezzi/reception/controllo.py ──
# Il controllo su ciò che è esatto: articoli, recapiti, cifre, giorni e date.
# Il senso spetta alla seconda lettura.

RECAPITO = re.compile(
    r"(?i:[\w.+-]*@[\w.-]*\w|(?:https?://|www\.)\S*\w|\b[\w-]{2,}\.(?:it|com|org|net|eu|info|app)\b)"
    r"|\b(?:[Vv]ia|[Vv]iale|[Pp]iazza|[Cc]orso|[Ll]argo) (?:d\w+ )?[A-Z]\w+"
)


def invenzioni(
    risposta: str,
    fonti: list[Scheda],
    domanda: str,
    frase: str = "",
    documenti: IndiceParole | None = None,
    caso: str = "",
) -> str:
    """Il motivo per respingere la risposta; niente, se è tutto in regola.

    `caso` è ciò che il socio ha detto di sé, e vale come la domanda. `frase` e `documenti` non
    cambiano l'esito.
    """
    if estranei := articoli_nominati(risposta) - {scheda.articolo for scheda in fonti}:
        return f"l'articolo {min(estranei)} non è tra le schede citate"
    testi = []
    for scheda in fonti:
        testi += [*scheda.titoli, scheda.testo]
        risposta = risposta.replace(scheda.fonte, "").replace(scheda.file, "")
    domanda_e_caso = f"{domanda}\n{caso}"
    controlli = [
        (recapiti_inventati, domanda),
        (cifre_inventate, domanda_e_caso),
        (giorni_inventati, domanda_e_caso),
        (orario_di_un_altro_giorno, domanda),
        (date_inventate, domanda_e_caso),
        (cifre_scambiate, domanda),
        (conteggi_scambiati, domanda_e_caso),
    ]
    for controllo, del_socio in controlli:
        if motivo := controllo(risposta, testi, del_socio):
            return motivo
    return ""


def recapiti_inventati(risposta: str, testi: list[str], domanda: str) -> str:
    fonte = "\n".join(testi).lower()
    for recapito in RECAPITO.findall(risposta):
        tipo, *nome = parole(recapito) or [""]
        # «il corso di Yoga», «via App»
        altro_senso = tipo in ("corso", "via") and set(nome) <= set(parole(fonte))
        if recapito.lower() not in fonte and not altro_senso:
            return f"nelle schede citate non c'è questo recapito: {recapito}"
    return ""


def giorni_inventati(risposta: str, testi: list[str], domanda: str) -> str:
    """Un giorno che le fonti non nominano può venire solo dalla domanda."""
    delle_fonti = giorni_in("\n".join(testi))
    if nuovi := giorni_in(risposta) - delle_fonti - giorni_in(con_i_giorni(domanda)):
        return f"nelle schede citate non c'è questo giorno: {min(nuovi, key=GIORNI.index)}"
    return ""


def orario_di_un_altro_giorno(risposta: str, testi: list[str], domanda: str) -> str:
    """«Dalle 10», detto del sabato da fonti che parlano solo del venerdì."""
    delle_fonti = giorni_in("\n".join(testi))
    detti = giorni_in(con_i_giorni(risposta)) or giorni_in(con_i_giorni(domanda))
    if (
        delle_fonti
        and detti
        and not detti & delle_fonti
        and "orario" in dict(numeri(risposta)).values()
    ):
        return (
            "nelle schede citate non c'è un orario per questo giorno:"
            f" {min(detti, key=GIORNI.index)}"
        )
    return ""


def date_inventate(risposta: str, testi: list[str], domanda: str) -> str:
    oggi = date.today()
    chiesti = {giorno for periodo in periodi_chiesti(domanda, oggi) for giorno in periodo.giorni}
    for periodo in periodi_in(risposta, oggi):
        if not periodo.giorni & chiesti and not any(
            che_coprono(testo, (periodo,), oggi) for testo in testi
        ):
            return f"nelle schede citate non c'è questa data: {periodo}"
    return ""


# ── attrezzi/reception/parti.py ──
# Una domanda che chiede più cose: ognuna ha la sua risposta, oppure si dice che manca.

SCHEDE_PER_PARTE = 2  # quelle che si rileggono, prima di dire che resta aperta
# Con «sì o no» al posto di queste etichette, un modello piccolo non distingue i due casi.
QUANTE_DOMANDE = "Say how many separate questions a message asks, with one word: one or two.\n"
ESEMPI_DI_DOMANDE = (
    ("Pane e coperto si pagano a parte?", "one"),
    ("Dove siete e come ci arrivo in treno?", "two"),
    ("Avete il seggiolone? e il menu senza glutine?", "two"),
    ("Se ordino e non ritiro devo pagare lo stesso?", "one"),
    ("Consegnate a casa? sono senza macchina", "one"),
    ("Chi è il titolare, e posso parlarci?", "two"),
)
UNA_SOLA_DA = 0.5


def con_le_parti_vere(fascicolo: Fascicolo, rilettore: Rilettore) -> Fascicolo:
    """Per cercare, il codice taglia a ogni «e». Se le domande sono davvero più d'una, lo dice il
    modello: «se prenoto e non vengo?» è una sola.
    """
    quesito = fascicolo.quesito
    if not quesito.parti:
        return fascicolo
    richiesta = ConEsempi(QUANTE_DOMANDE, ESEMPI_DI_DOMANDE, quesito.testo, si="one", no="two")
    if rilettore(richiesta).si < UNA_SOLA_DA:
        return fascicolo
    return fascicolo._replace(quesito=quesito._replace(parti=()))


def parti_trascurate(
    citazioni: tuple[Citazione, ...], fascicolo: Fascicolo, rilettore: Rilettore
) -> tuple[tuple[Citazione, ...], list[Parte]]:
    """Per le parti di cui le frasi citate non parlano: le frasi che
    rispondono, e le parti che restano aperte.
    """
    if not fascicolo.quesito.parti:
        return (), []
    aggiunte = []
    aperte = []
    for parte in fascicolo.trovato.parti:
        if gia_trattata(parte, citazioni, rilettore):
            continue
        for scheda in schede_della_parte(parte, fascicolo)[:SCHEDE_PER_PARTE]:
            documento = come_documento([Citazione(scheda, scheda.testo)])
            if quanto_risponde(documento, parte.testo, rilettore, RISPONDE_DA_SOLA):
                aggiunte.append(estratto_da(scheda, parte.testo))
                break
        else:
            aperte.append(parte)
    return tuple(aggiunta for aggiunta in aggiunte if aggiunta not in citazioni), aperte


def gia_trattata(parte: Parte, citazioni: tuple[Citazione, ...], rilettore: Rilettore) -> bool:
    """Basta che una frase citata abbia le parole chieste; se no, lo dice una seconda lettura."""
    premesse = " ".join(affermazioni(parte.testo))
    chieste = piene(parte.testo) - piene(premesse)
    for citazione in citazioni:
        if citazione.scheda.testo in parte.ne_parlano and piene(citazione.frase) & chieste:
            return True
    if not citazioni:
        return False
    return quanto_risponde(come_documento(citazioni), parte.testo, rilettore) > 0


def senza_le_domande(fascicolo: Fascicolo, aperte: list[Parte]) -> Fascicolo:
    """Per il controllo: una risposta non è sbagliata perché tace su ciò che resta aperto."""
    parti = fascicolo.trovato.parti
    if len(aperte) in (0, len(parti)):
        return fascicolo
    restano = []
    for parte in parti:
        if parte in aperte:
            restano += affermazioni(parte.testo)  # «ho il mensile» vale anche per le altre parti
        else:
            restano.append(parte.testo)
    quesito = fascicolo.quesito._replace(testo=" ".join(restano))
    return fascicolo._replace(quesito=quesito)


def senza_le_parti(risposta: str, aperte: list[Parte]) -> str:
    """Toglie ciò che il modello ha scritto su cose di cui i documenti non parlano."""
    for frase in frasi_di(risposta):
        if any(piene(frase) & parte.ignote for parte in aperte):
            risposta = risposta.replace(frase, "")
    return risposta.strip()


# ── attrezzi/reception/giudizio.py ──
# Controlla: prima il codice, poi una seconda lettura. Nel dubbio resta la regola com'è scritta.


def giudica(
    bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore, impostazioni: Impostazioni
) -> Giudizio:
    fascicolo = con_le_parti_vere(fascicolo, rilettore)
    bozza = con_le_frasi_delle_cifre(bozza, fascicolo, rilettore)
    aggiunte, aperte = parti_trascurate(bozza.citazioni, fascicolo, rilettore)
    bozza = bozza._replace(risposta=senza_le_parti(bozza.risposta, aperte))
    fascicolo = senza_le_domande(fascicolo, aperte)
    motivo = "" if bozza.si_astiene else difetto(bozza, fascicolo, rilettore, impostazioni)
    if motivo == FUORI_TEMA and nessuna_risponde_meglio(bozza, fascicolo, rilettore, impostazioni):
        motivo = difetto(bozza, con_in_testa(bozza, fascicolo), rilettore, impostazioni)
    in_dubbio = motivo in (NON_CONFERMATA, FUORI_TEMA, NON_E_IL_VERDETTO)
    if in_dubbio and dice_no(bozza) and (regola := no_che_regge(bozza, fascicolo, rilettore)):
        return Giudizio(f"No. {tra_virgolette(regola)}", (regola,), motivo)
    if motivo or bozza.si_astiene:
        giudizio = secondo_sguardo(bozza, fascicolo, rilettore, impostazioni)
    else:
        giudizio = Giudizio(con_la_regola(bozza, fascicolo), bozza.citazioni)
    senza_risposta = tuple(parte.testo for parte in aperte)
    return giudizio._replace(motivo=motivo, aggiunte=aggiunte, aperte=senza_risposta)


def con_in_testa(bozza: Bozza, fascicolo: Fascicolo) -> Fascicolo:
    """La ricerca aveva messo per prima un'altra scheda, ma la lettura la corregge."""
    schede = dict.fromkeys([*fonti_di(bozza.citazioni), *fascicolo.schede])
    return fascicolo._replace(schede=tuple(schede))


def no_che_regge(bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore) -> Citazione | None:
    """La frase citata che dice di no, se sono d'accordo la ricerca e una lettura da capo."""
    regola = frase_che_nega(bozza, fascicolo.quesito, rilettore)
    if regola and la_ricerca_concorda([regola], fascicolo):
        return regola
    return None


def ne_tiene_conto(bozza: Bozza, citazione: Citazione) -> bool:
    """Vero se la cita, o se cita una riga che la porta come titolo: chi rilegge la vede."""
    fa_da_titolo = any(citazione.frase in fonte.titoli for fonte in fonti_di(bozza.citazioni))
    return citazione in bozza.citazioni or fa_da_titolo


def difetto(
    bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore, impostazioni: Impostazioni
) -> str:
    """Il primo motivo per respingere la bozza; niente, se non ce n'è."""
    quesito = fascicolo.quesito
    fonti = fonti_di(bozza.citazioni)
    if not (fonti and parole(bozza.risposta)):
        return "serve un oggetto JSON breve, con una frase dei documenti e una risposta"
    if ripete_una_frase_inventata(bozza):
        return "ripete una frase che nei documenti non c'è"

    sulla_data = fascicolo.trovato.sulla_data
    if sulla_data and not any(ne_tiene_conto(bozza, frase) for frase in sulla_data):
        return (
            f"non tiene conto di ciò che è scritto per quella data in {sulla_data[0].scheda.fonte}"
        )

    note = note_sulle_date(quesito, fonti, impostazioni.oggi)
    caso = "\n".join([*quesito.premesse.fatti, note])
    if conto := conto_di(bozza, quesito.testo):  # rifatto dal codice, vale come una fonte
        fonti.append(Scheda("(conto)", None, conto))
        note += f"- {conto}\n"
    if motivo := invenzioni(bozza.risposta, fonti, quesito.testo, caso=caso):
        return motivo

    if conto and (" - " in conto) != chiede_una_differenza(quesito.testo, rilettore):
        return f"il conto torna, ma non è quello che la domanda chiede: {conto}"

    documento = come_documento(bozza.citazioni, note)
    if dubbio := dubbio_del_rilettore(bozza, documento, fascicolo, rilettore):
        return dubbio
    return dubbio_sul_verdetto(bozza, documento, quesito, rilettore)


def dubbio_del_rilettore(
    bozza: Bozza, documento: str, fascicolo: Fascicolo, rilettore: Rilettore
) -> str:
    """Perché la seconda lettura la respinge. Per una risposta sospetta, deve essere sicura."""
    domanda = domanda_intera(fascicolo.quesito)
    risposta = con_i_numeri_in_cifre(bozza.risposta)
    concorde = la_ricerca_concorda(bozza.citazioni, fascicolo)
    in_prestito = parole_in_prestito(risposta, documento, domanda)
    sospetta = dice_si(bozza) or in_prestito or not concorde

    per_confermare = CONFERMA_SICURA if sospetta else CONFERMA_DA
    if la_conferma(documento, domanda, risposta, rilettore, per_confermare):
        per_affermare = SMENTITA_SOTTO
    elif riporta_un_no(bozza, fascicolo, rilettore):
        # Davanti a un divieto il modello nega anche la conferma: decidono le affermazioni.
        per_affermare = AFFERMAZIONE_SICURA if sospetta else SMENTITA_SOTTO
    else:
        return NON_CONFERMATA
    if la_smentisce(documento, domanda, risposta, rilettore, per_affermare):
        return NON_CONFERMATA

    per_rispondere = RISPONDE_DA if concorde else DI_SICURO
    if not quanto_risponde(documento, domanda, rilettore, per_rispondere):
        return FUORI_TEMA
    return ""


def riporta_un_no(bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore) -> bool:
    """Vero se una frase citata dice di no, e la risposta lo dice a sua volta o la ripete."""
    if dice_si(bozza):
        return False
    regola = no_che_regge(bozza, fascicolo, rilettore)
    if not regola or regola not in bozza.citazioni:
        return False
    return dice_no(bozza) or not ne_tace_un_pezzo(regola, segni(bozza.risposta))


# ── attrezzi/reception/sinonimi.py ──
# La tabella dei sinonimi: quella di sinonimi.txt, accanto allo script, oppure quella di serie.

FILE_DEI_SINONIMI = "sinonimi.txt"
SINONIMI_DI_SERIE = """\
# Sinonimi per la ricerca: su ogni riga, separate da virgole, parole che valgono l'una per l'altra.
# Basta una forma sola: «aprire» vale anche per «aprite» e «apriamo». \
Aggiungi le parole dei tuoi clienti.
orario, ora, aprire, aperto, apertura, chiudere, chiuso, chiusura
prezzo, costo, costare, tariffa, euro, listino, importo, spendere
pagare, pagamento, saldare, versare, versamento
carta, bancomat, pos
sconto, scontato, riduzione, ridotto, agevolazione, agevolato, promozione, convenzione
gratis, gratuito, gratuitamente, omaggio
iscrivere, iscrizione, iscritto, tesserare, tesseramento, aderire, adesione
disdire, disdetta, recedere, recesso, annullare, annullamento, cancellare, cancellazione, rinuncia
sospendere, sospensione, sospeso, pausa, congelare, congelamento
rimborsare, rimborso, rimborsabile, restituire, restituzione, soldi
prenotare, prenotazione
ingresso, entrare, entrata, accesso, accedere
ospite, amico, accompagnatore, visitatore
bambino, bimbo, figlio, ragazzo, minore, minorenne
anziano, pensionato, senior, over
tessera, tesserino, badge, card
perdere, perso, perdita, smarrire, smarrito, smarrimento
rubare, furto, ladro, sottrazione
malattia, malato, ammalarsi, febbre, infortunio, infortunato
incinta, gravidanza, gestante, maternità
certificato, certificazione, visita, idoneità
corso, lezione
istruttore, istruttrice, allenatore, insegnante, trainer, maestro, docente, professore, coach
parcheggio, parcheggiare, posteggio, auto, automobile, macchina, veicolo, autovettura
bicicletta, bici
animale, cane, cagnolino, gatto
noleggio, noleggiare, affittare, affitto
reclamo, reclamare, lamentela, lamentare, protestare, contestazione
rata, rateale, rateizzare, rateizzazione, dilazionare, dilazione
caparra, acconto, cauzione, cauzionale
penale, penalità, multa, sanzione
supplemento, sovrapprezzo, maggiorazione, extra
fattura, fatturazione, scontrino
scadere, scadenza, validità
rinnovare, rinnovo, prorogare, proroga, prolungare
cedere, cessione, cedibile, incedibile, prestare, trasferibile
spostare, spostamento, rimandare, rinviare, posticipare, riprogrammare
assenza, assente, assentarsi, saltare
ritardo, tardi, ritardatario
avvisare, avvertire, preavviso
genitore, mamma, papà, madre, padre, tutore
famiglia, familiare, parente, fratello, sorella, coniuge, marito, moglie
studente, alunno, allievo, scolaro
disabile, disabilità, invalido, invalidità, handicap, carrozzina
reception, segreteria, portineria, sportello
telefonare, telefono, telefonico, chiamare, contattare, recapito
cellulare, telefonino, smartphone
wifi, internet, wireless
foto, fotografia, fotografare, fotografico, filmare, video
fumare, fumo, fumatore, sigaretta, svapare
mangiare, cibo, alimento, vivanda, spuntino, merenda
alcol, alcool, alcolico, birra, vino
allergia, allergico, allergene, intolleranza, intollerante
celiaco, celiachia, glutine
farmaco, medicina, medicinale
abbigliamento, vestito, indumento, abito
scarpa, calzatura, ciabatta, infradito
asciugamano, telo, salvietta
phon, asciugacapelli
rompere, rotto, rottura, danno, danneggiare, danneggiamento, guasto
rumore, rumoroso, chiasso, schiamazzo, silenzio, quiete
pioggia, piovere, maltempo, meteo, meteorologico, atmosferico
spazzatura, immondizia, rifiuti, pattumiera
"""
TRA_DUE_SINONIMI = re.compile(r"[,;=:\t]")
PAROLA_SINGOLA = re.compile(r"[\w'’-]+\.?")  # «badge», «e-mail»

Sinonimi = tuple[tuple[str, ...], ...]  # gruppi di parole che valgono l'una per l'altra


def leggi_sinonimi() -> Sinonimi:
    file = casa() / FILE_DEI_SINONIMI
    testo = leggi_file(file) if file.exists() else SINONIMI_DI_SERIE
    gruppi = []
    for numero, riga in enumerate(testo.lower().split("\n"), start=1):
        voci = [voce.strip(' "') for voce in TRA_DUE_SINONIMI.split(riga.partition("#")[0])]
        gruppo = tuple(voce for voce in voci if voce)
        if len(gruppo) == 1 or not all(PAROLA_SINGOLA.fullmatch(voce) for voce in gruppo):
            raise ErroreNeiDocumenti(
                f"Non capisco la riga {numero} di {file}: scrivi due o più parole singole, come"
                " «tessera, badge»."
            )
        if gruppo:
            gruppi.append(gruppo)
    return tuple(gruppi)


# ── attrezzi/reception/lessico.py ──
# Dalle parole di chi domanda a quelle dei documenti: lemmi, sinonimi e refusi.

PESO_DI_UN_SINONIMO = 0.85  # la parola stessa vale 1
PESO_DEGLI_ALTRI = 0.3  # in un testo che ha più sinonimi, tolto il migliore
TESTI_DI_UNA_RARA = 2
PESO_DI_UNA_LEGGERA = 0.3  # come «serve» o «posso», che in pochi documenti sembrerebbero rare
LETTERE_IN_COMUNE = 3  # le altre forme di una parola si cercano tra quelle che cominciano così
PAROLA_SCRITTA = r"[^\W_]+"
PAROLA_LUNGA = r"[^\W\d_]{5,}"  # in una più corta, cambiare una lettera dà troppe altre parole


def radice_del_lemma(parola: str) -> str:
    """Uguale per tutte le forme di una parola, anche irregolari."""
    return " ".join(radici(lemma(parola))) or parola


class Lessico:
    """Le parole di un indice, con i modi in cui una domanda può dirle."""

    def __init__(self, indice: IndiceParole, sinonimi: Sinonimi) -> None:
        self.indice = indice
        self.sinonimi = sinonimi

    @cached_property
    def per_inizio(self) -> dict[str, list[str]]:
        """Le parole dei testi, divise secondo le prime lettere."""
        scritte = {parola for testo in self.indice.testi for parola in testo.lower().split()}
        gruppi: dict[str, list[str]] = defaultdict(list)
        for parola in sorted(set(re.findall(PAROLA_SCRITTA, " ".join(scritte)))):
            gruppi[parola[:LETTERE_IN_COMUNE]].append(parola)
        return dict(gruppi)

    @cached_property
    def gruppi_di_sinonimi(self) -> dict[str, list[str]]:
        gruppi: dict[str, list[str]] = defaultdict(list)
        for gruppo in self.sinonimi:
            for parola in gruppo:
                gruppi[radice_del_lemma(parola)] += gruppo
        return dict(gruppi)

    def forme(self, parola: str) -> set[str]:
        """Le radici di una parola e delle altre sue forme che i testi usano."""
        simili = self.per_inizio.get(lemma(parola)[:LETTERE_IN_COMUNE], [])
        stesse = [altra for altra in simili if lemma(altra) == lemma(parola)]
        return set(radici(" ".join([parola, lemma(parola), *stesse])))

    def testi_con(self, radici_cercate: set[str]) -> dict[int, float]:
        testi: dict[int, float] = {}
        for radice in radici_cercate:
            for i, frequenza in self.indice.dove.get(radice, {}).items():
                testi[i] = max(testi.get(i, 0), frequenza)
        return testi

    def cerca_parola(self, parola: str) -> tuple[float, dict[int, float]]:
        """Quanto pesa una parola, e quanto di quel peso ha ogni
        testo: per la parola stessa, o per i suoi sinonimi.
        """
        viste = self.forme(parola)
        con_la_parola = self.testi_con(viste)
        con_i_sinonimi = []
        for sinonimo in self.gruppi_di_sinonimi.get(radice_del_lemma(parola), []):
            con_i_sinonimi.append(self.testi_con(self.forme(sinonimo) - viste))
            viste |= self.forme(sinonimo)
        # È rara l'idea, non la parola: «costa» non lo è, se ogni riga del listino dice «prezzo».
        peso = self.indice.rarita(self.testi_con(viste))
        if not piene(parola) and parola.isalpha() and not con_i_sinonimi:
            peso *= PESO_DI_UNA_LEGGERA
        indizi = {i: [peso * frequenza] for i, frequenza in con_la_parola.items()}
        for testi in con_i_sinonimi:
            for i, frequenza in testi.items():
                indizi.setdefault(i, []).append(PESO_DI_UN_SINONIMO * peso * frequenza)
        punteggi = {}
        for i, suoi in indizi.items():
            punteggi[i] = max(suoi) + PESO_DEGLI_ALTRI * (sum(suoi) - max(suoi))
        return peso, punteggi

    def cerca(self, domanda: str) -> dict[int, float]:
        """Come IndiceParole.cerca, ma una parola trova anche le sue forme e i suoi sinonimi."""
        scritte = re.findall(PAROLA_SCRITTA, domanda.lower())
        da_cercare = {" ".join(radici(parola)): parola for parola in scritte}
        da_cercare.pop("", None)  # articoli e preposizioni
        trovate = [self.cerca_parola(parola) for parola in da_cercare.values()]
        totale = sum(peso for peso, _ in trovate)
        punteggi: dict[int, float] = defaultdict(float)
        for _, testi in trovate:
            for i, quanto in testi.items():
                punteggi[i] += quanto / totale
        return punteggi

    def dove_sono_le_rare(self, domanda: str) -> list[set[int]]:
        """Per ogni parola della domanda che sta in pochissimi testi, quei testi."""
        scritte = re.findall(PAROLA_SCRITTA, domanda.lower())
        piene_di_senso = [parola for parola in scritte if piene(parola)]
        gruppi = [set(self.testi_con(self.forme(parola))) for parola in piene_di_senso]
        return [testi for testi in gruppi if 0 < len(testi) <= TESTI_DI_UNA_RARA]

    def senza_refusi(self, domanda: str) -> str:
        """Al posto di una parola che non esiste, quella dei
        testi che ne differisce per una lettera.
        """
        return re.sub(PAROLA_LUNGA, lambda trovata: self.corretta(trovata[0]), domanda)

    def corretta(self, scritta: str) -> str:
        if all(radice in self.indice.dove for radice in radici(scritta)):
            return scritta
        from rapidfuzz import distance, process

        parola = "".join(parole(scritta))
        simili = []
        for inizio, gruppo in self.per_inizio.items():
            if inizio[0] == parola[:1]:
                simili += gruppo
        vicina = process.extractOne(parola, simili, scorer=distance.OSA.distance, score_cutoff=1)
        return vicina[0] if vicina and not esiste(scritta) else scritta


# ── attrezzi/reception/chroma.py ──
# Aprire e chiudere Chroma, sul disco o su un server.


def apri_chroma(deposito: Path, secondi: int) -> ClientAPI:
    """Un collegamento nuovo a Chroma.

    Uno già aperto non vede ciò che scrivono gli altri processi.
    """
    chromadb = importa_modulo("chromadb")
    # Anche da spenta, la telemetria farebbe aspettare all'uscita.
    vars(importa_modulo("posthog"))["send"] = False
    chiudi_chroma(subito=False)
    impostazioni = impostazioni_di_chroma()
    if not impostazione("CHROMA_URL"):
        scritto = deposito / "chroma" / "sigillo"
        if sigillo(deposito) != (scritto.read_text() if scritto.exists() else ""):
            raise ValueError("i file dei vettori non sono come li abbiamo lasciati")
        return chromadb.PersistentClient(deposito / "chroma", impostazioni)
    import httpx

    url = indirizzo("CHROMA_URL", 8000)
    httpx.get(f"{url}/api/v2/heartbeat", timeout=min(10, secondi)).raise_for_status()
    server = chromadb.HttpClient(url, port=urlsplit(url).port, settings=impostazioni)
    limita_attesa(server, secondi)
    return server


def sigillo(deposito: Path) -> str:
    """Il riassunto dei file dei vettori.

    Chroma non li controlla: se sono rovinati sbaglia, o fa cadere Python.
    """
    tutti = sorted(deposito.glob("chroma/*/*"))
    return " ".join(somma_di_controllo(file, file.stat().st_mtime_ns) for file in tutti)


@lru_cache
def somma_di_controllo(file: Path, modificato: int) -> str:
    return str(zlib.crc32(file.read_bytes()))


def sigilla(deposito: Path) -> None:
    if not impostazione("CHROMA_URL"):
        for testata in deposito.glob("chroma/*/header.bin"):
            azzera_i_posti_vuoti(testata.parent)
        scrivi_file(deposito / "chroma" / "sigillo", sigillo(deposito))


def chiudi_chroma(subito: bool = True) -> None:
    """Chroma 1.1 non ha un close(): lascia i suoi file quando nessuno lo tiene più in memoria."""
    if chromadb := sys.modules.get("chromadb"):
        chromadb.api.client.SharedSystemClient.clear_system_cache()
        gc.collect(2 if subito else 0)


def errore_chroma(causa: BaseException) -> Errore:
    return Errore(
        f"Il server Chroma ({impostazione('CHROMA_URL')}) non risponde come dovrebbe:"
        f" {str(causa)[:120]}. Avvialo con «uvx --from chromadb==1.1.1 chroma run "
        "--host 0.0.0.0», oppure"
        " togli CHROMA_URL da .env."
    )


# ── attrezzi/reception/schedario.py ──
# Il secondo e il terzo passo.
# Gli embedding delle schede, in uno schedario sempre al passo con i file.


def calcola_embedding(
    modello: Modello, testi: dict[str, str]
) -> Iterator[tuple[list[str], list[list[float]]]]:
    """Gli id e i vettori dei testi, pochi alla volta.

    Tutti insieme, un computer lento andrebbe in timeout.
    """
    for ids in a_lotti(list(testi), "Calcolo gli embedding", 16):
        yield ids, modello.vettori([testi[id_] for id_ in ids])


def vicinanza(uno: list[float], altro: list[float]) -> float:
    """Quanto si somigliano due vettori, da 0 a 1. È il punteggio di CrewAI: (1 + coseno) / 2."""
    prodotto = sum(x * y for x, y in zip(uno, altro, strict=True))
    return (1 + prodotto / (math.hypot(*uno) * math.hypot(*altro) or 1)) / 2


class Schedario:
    """Le schede di una cartella, e i loro vettori in Chroma."""

    def __init__(self, cartella: Path, modello: Modello) -> None:
        self.cartella = cartella
        self.modello = modello
        # Così l'indice segue il progetto, se lo sposti.
        nome = str(cartella).removeprefix(str(dati().parent))
        self.deposito = dati() / "indici" / impronta(nome)
        self.lucchetto = lucchetto(nome)
        # Uguale su tutti i computer, per CHROMA_URL.
        self.prefisso = f"knowledge-{impronta(cartella.name)}"
        self.svuota()

    def svuota(self) -> None:
        self.letti: dict[Path, tuple[int, ...]] | None = None
        self.schede: list[Scheda] = []
        self.testi: list[str] = []  # quelli che Chroma deve avere
        self.raccolta: chromadb.Collection | None = None
        self.incompleti: list[str] = []  # i file di cui qualcosa non è stato letto
        self.calcolati = 0

    def usa(self, modello: Modello) -> None:
        """Passa a un altro embedder, che ha la sua raccolta."""
        if modello is not self.modello:
            self.modello = modello
            self.raccolta = None

    def leggi(self) -> list[Scheda]:
        """Le schede di adesso. Si rileggono solo i file cambiati."""
        trovati = elenca_documenti(self.cartella)
        if trovati != self.letti:
            with self.lucchetto:
                letti = leggi_cartella(self.cartella, trovati, self.deposito)
            self.schede = [scheda for letto in letti for scheda in letto.schede]
            self.letti = trovati
            self.incompleti = [letto.file for letto in letti if letto.avvisi]
        return self.schede

    def archivia(self, testi: list[str]) -> None:
        """Fa in modo che Chroma abbia i vettori di questi testi, e nessun altro."""
        self.modello.verifica()
        self.calcolati = 0
        # Un server può cambiarlo anche un altro computer.
        if testi != self.testi or impostazione("CHROMA_URL"):
            self.testi = testi
            self.raccolta = None
        self.usa_chroma(lambda raccolta: None)  # per allinearla basta aprirla

    def allinea(self) -> chromadb.Collection:
        """Apre la raccolta, toglie i vettori superati e aggiunge quelli che mancano."""
        # Ogni embedder ha la sua raccolta, perché i loro vettori non si possono confrontare.
        nome = f"{self.prefisso}-{self.modello.firma}"
        chroma = apri_chroma(self.deposito, self.modello.attesa)
        raccolta = chroma.get_or_create_collection(
            nome, embedding_function=None, metadata={"hnsw:space": "cosine"}
        )
        # L'id è l'impronta del testo: una scheda modificata risulta nuova, le altre si riconoscono.
        voluti = {impronta(testo): testo for testo in self.testi}
        presenti = set(raccolta.get(include=[])["ids"])
        for ids in a_lotti(sorted(presenti - voluti.keys()), "Tolgo le schede superate", 1000):
            raccolta.delete(ids=ids)
        sigilla(self.deposito)
        nuovi = {id_: testo for id_, testo in voluti.items() if id_ not in presenti}
        for ids, vettori in calcola_embedding(self.modello, nuovi):
            # subito: se interrompi, si riparte da qui.
            raccolta.upsert(ids=ids, embeddings=cast(Any, vettori))
            sigilla(self.deposito)
        self.calcolati += len(nuovi)
        return raccolta

    def usa_chroma(self, operazione: Callable[[Any], Voce], riprova: bool = True) -> Voce:
        """Esegue un'operazione sulla raccolta.

        Se è rovinata la rifà: la verità sono i documenti.
        """
        with self.lucchetto:
            try:
                self.raccolta = self.raccolta or self.allinea()
                return operazione(self.raccolta)
            except (Errore, KeyboardInterrupt):
                raise
            except BaseException as errore:  # anche i «panic» di Chroma, che non sono Exception
                self.raccolta = None
                if impostazione("CHROMA_URL"):
                    raise errore_chroma(errore) from errore
                if not riprova:
                    raise OSError(f"{self.deposito}: {errore}") from errore
            with tempfile.TemporaryFile(dir=dati() / "indici") as prova:
                # Se il guasto è un disco pieno, ci si ferma qui e l'indice resta.
                prova.write(bytes(2_000_000))
            avvisa("L'indice era rovinato: lo ricostruisco dai documenti.")
            chiudi_chroma()
            elimina(self.deposito / "chroma")
            return self.usa_chroma(operazione, riprova=False)

    def azzera(self) -> None:
        """Cancella schede e vettori; i documenti restano."""
        with self.lucchetto:
            self.svuota()
            chiudi_chroma()
            elimina(self.deposito)
            if impostazione("CHROMA_URL"):
                try:
                    server = apri_chroma(self.deposito, self.modello.attesa)
                    for raccolta in server.list_collections():
                        if raccolta.name.startswith(self.prefisso):
                            server.delete_collection(raccolta.name)
                except Exception as errore:
                    raise errore_chroma(errore) from errore


# ── attrezzi/reception/significato.py ──
# La ricerca per significato, tra i vettori delle schede e quelli delle loro frasi.

CANDIDATE = 300  # le schede e le frasi che si chiedono a Chroma
POCHE_SCHEDE = 8  # con meno, non si può dire che cosa è comune a tutte
CAMPIONE = 300


def testi_da_indicizzare(scheda: Scheda) -> list[str]:
    """La scheda intera, e poi le sue frasi.

    Il vettore di un articolo è una media delle sue regole, e somiglia poco a ciascuna.
    """
    frasi = [" ".join(frase.split()) for frase in frasi_della_scheda(scheda)]
    return [scheda.da_indicizzare, *frasi] if len(frasi) > 1 else [scheda.da_indicizzare]


class Significato:
    """Ogni scheda ha il suo posto: prima quelle dei documenti, poi le promozioni."""

    def __init__(
        self, schedario: Schedario, documenti: list[Scheda], promozioni: list[Scheda]
    ) -> None:
        self.schedario = schedario
        self.modello = schedario.modello
        self.documenti = documenti
        self.promozioni = promozioni
        self.testi: list[str] = []  # quelli che Chroma deve avere
        self.posti = defaultdict(list)  # da un id in Chroma alle schede che hanno quel testo
        for i, scheda in enumerate(documenti):
            for testo in testi_da_indicizzare(scheda):
                self.testi.append(testo)
                self.posti[impronta(testo)].append(i)

    def cerca(self, domanda: str) -> dict[int, float]:
        """Di ogni scheda vicina, la media tra il suo punteggio e quello del suo pezzo migliore."""
        vettore = self.modello.vettore(domanda)
        trovati = self.da_chroma(vettore)
        intere = self.delle_schede_intere(trovati)
        punteggi = {i: self.punteggio(vettore, suo) for i, suo in intere.items()}
        migliori = dict(punteggi)
        lontano = min(punteggi.values(), default=0)  # per una scheda che Chroma non ha dato
        for id_, suo in trovati.items():
            for i in self.posti[id_]:
                migliori[i] = max(migliori.get(i, 0), self.punteggio(vettore, suo))
        return {i: (punteggi.get(i, lontano) + migliore) / 2 for i, migliore in migliori.items()}

    def punteggio(self, della_domanda: list[float], altro: numpy.ndarray) -> float:
        """Chi somiglia un po' a tutto, come un titolo, perde quel po'."""
        if len(self.documenti) + len(self.promozioni) < POCHE_SCHEDE:
            return vicinanza(della_domanda, altro.tolist())
        direzione = unitario(della_domanda) - self.centro
        return (1 + float(altro @ direzione)) / 2

    def da_chroma(self, vettore: list[float]) -> dict[str, numpy.ndarray]:
        """I vettori più vicini, con il loro id."""
        if not self.documenti:
            return {}
        vicini = self.schedario.usa_chroma(
            lambda raccolta: raccolta.query([vettore], n_results=CANDIDATE, include=["embeddings"])
        )
        coppie = zip(vicini["ids"][0], vicini["embeddings"][0], strict=True)
        return {id_: unitario(altro) for id_, altro in coppie if id_ in self.posti}

    def delle_schede_intere(self, trovati: dict[str, numpy.ndarray]) -> dict[int, numpy.ndarray]:
        """Tra i vettori trovati, quelli che non sono di una frase; e quelli delle promozioni."""
        vettori = dict(enumerate(map(unitario, self.vettori_promozioni), start=len(self.documenti)))
        for id_, vettore in trovati.items():
            for i in self.posti[id_]:
                if id_ == impronta(self.documenti[i].da_indicizzare):
                    vettori[i] = vettore
        return vettori

    @cached_property
    def centro(self) -> numpy.ndarray:
        """Il vettore medio di un campione di testi, sempre lo stesso."""
        ids = sorted(self.posti)[:CAMPIONE]
        campione = []
        if ids:
            letti = self.schedario.usa_chroma(
                lambda raccolta: raccolta.get(ids, include=["embeddings"])
            )
            campione = letti["embeddings"]
        vettori = [unitario(vettore) for vettore in [*campione, *self.vettori_promozioni]]
        return sum(vettori[1:], vettori[0]) / len(vettori)

    @cached_property
    def vettori_promozioni(self) -> list[list[float]]:
        """Valgono per questa esecuzione, quindi non entrano in Chroma."""
        testi = [scheda.da_indicizzare for scheda in self.promozioni]
        return self.modello.vettori(testi) if testi else []


# ── attrezzi/reception/ricerca.py ──
# Il quarto passo: cercare per significato, per parole e per numero.

PESO_DELLA_LUNGHEZZA = 0.4  # poco: un articolo è lungo perché contiene più regole
QUOTA_DI_UNA_RARA = 0.8  # rispetto alla scheda migliore
QUOTA_DI_UNA_DATA = 0.9
SCHEDE_PER_DATA = 3
# Il punteggio minimo di un articolo chiesto per numero; le altre schede restano sotto.
PER_NUMERO = 0.9
FONDO_DELLA_SCALA = 0.75  # così il solo significato vale fino a 0.4, e supera lo 0.35 del corso

# Per le schede che nominano ciò che il socio ha detto di sé.
SCHEDE_DEL_SOCIO = 2
PAROLE_DI_UN_FATTO = 0.3  # la parte che una scheda ne deve avere
PLAUSIBILE = 0.6  # rispetto alla scheda migliore
CALO_CON_L_ETA = 0.95  # per ogni fatto detto dopo
SOPRA_LA_MIGLIORE = 1.05
SOTTO_LA_MIGLIORE = 0.95
FATTI_RECENTI = 50


class Ricerca:
    """Mette in fila le schede dei documenti e delle promozioni, dalla più utile."""

    def __init__(
        self, schedario: Schedario, promozioni: list[Scheda], documenti: list[Scheda] | None = None
    ) -> None:
        self.schedario = schedario
        self.modello = schedario.modello
        self.documenti = schedario.schede if documenti is None else documenti
        self.promozioni = promozioni
        self.schede = self.documenti + promozioni
        self.per_parole = IndiceParole(map(parole_da_cercare, self.schede), PESO_DELLA_LUNGHEZZA)
        self.lessico = Lessico(self.per_parole, leggi_sinonimi())
        self.posti = defaultdict(list)  # dal numero di un articolo alle sue schede
        for i, scheda in enumerate(self.documenti):
            self.posti[f"art. {scheda.articolo}"].append(i)
        self.con_articoli = {scheda.file for scheda in self.documenti if scheda.articolo}

    def classifica(
        self, domanda: str, precedente: str = "", peso: float = 0, fatti: Sequence[str] = ()
    ) -> list[Scheda]:
        """Le schede con il loro punteggio; `peso` dice quanto
        conta la domanda precedente, `fatti` chi domanda.
        """
        punteggi = self.punteggi(domanda)
        if punteggi and precedente and peso:
            punteggi = mescolati(punteggi, self.punteggi(precedente), peso)
        punteggi |= self.del_socio(domanda, punteggi, fatti)
        if numeri := articoli_nominati(domanda):
            per_numero = [i for numero in numeri for i in self.posti.get(f"art. {numero}", [])]
            if not per_numero and not any(
                numeri & articoli_nominati(self.schede[i].testo) for i in punteggi
            ):
                return []  # quell'articolo non esiste
            in_cima = {i: PER_NUMERO + (1 - PER_NUMERO) * punteggi.get(i, 0) for i in per_numero}
            punteggi = {i: (PER_NUMERO - 0.01) * punteggio for i, punteggio in punteggi.items()}
            punteggi |= in_cima
        ordine = sorted(punteggi, key=lambda i: (-punteggi[i], i))
        return [self.schede[i]._replace(punteggio=round(punteggi[i], 3)) for i in ordine]

    def capita(self, domanda: str) -> str:
        """La domanda con le parole dei documenti: senza
        refusi, e con il giorno al posto di «domani».
        """
        return self.lessico.senza_refusi(con_i_giorni(domanda))

    def punteggi(self, domanda: str) -> dict[int, float]:
        per_significato = {}
        try:
            if self.modello.acceso:
                per_significato = self.per_significato(con_i_giorni(domanda))
        except TestoRifiutato:
            avvisa("L'embedder non accetta questa domanda: cerco per parole.")
        capita = per_esteso(self.capita(domanda))
        punteggi = fondi(per_significato, self.lessico.cerca(capita))
        scala = 1 / max([FONDO_DELLA_SCALA, *punteggi.values()])
        for i in punteggi:
            punteggi[i] *= scala
            scheda = self.schede[i]
            ha_un_posto = scheda.articolo or scheda.riga or scheda.titolo
            fuori = scheda.file in self.con_articoli and not ha_un_posto
            if fuori or not piene(scheda.testo):
                punteggi[i] /= 2  # in un regolamento, fuori dagli articoli stanno titoli e saluti
        punteggi |= self.per_parole_rare(capita, punteggi)
        return punteggi | self.per_data(domanda, punteggi)

    def per_parole_rare(self, domanda: str, punteggi: dict[int, float]) -> dict[int, float]:
        """Una parola rara tiene in gara la sua scheda,
        anche se è lunga e parla soprattutto d'altro.
        """
        minimo = QUOTA_DI_UNA_RARA * max(punteggi.values(), default=0)
        in_gara = {}
        for schede in self.lessico.dove_sono_le_rare(domanda):
            migliore = max(sorted(schede), key=lambda i: punteggi.get(i, 0))
            in_gara[migliore] = max(punteggi.get(migliore, 0), minimo)
        return in_gara

    def per_data(self, domanda: str, punteggi: dict[int, float]) -> dict[int, float]:
        """Porta in alto le schede che coprono una data
        chiesta: prima una chiusura, poi una stagione.
        """
        periodi = periodi_chiesti(domanda, date.today())
        chiesti = {giorno for periodo in periodi for giorno in periodo.giorni}
        di_stagione: dict[int, bool] = {}
        for i, giorni in self.periodi if chiesti else []:
            if giorni & chiesti:
                di_stagione[i] = di_stagione.get(i, True) and len(giorni) > GIORNI_DI_UNA_ECCEZIONE
        prime = sorted(di_stagione, key=lambda i: (di_stagione[i], -punteggi.get(i, 0)))[
            :SCHEDE_PER_DATA
        ]
        minimo = QUOTA_DI_UNA_DATA * max(punteggi.values(), default=1)
        return {i: max(punteggi.get(i, 0), minimo - posto / 100) for posto, i in enumerate(prime)}

    @cached_property
    def periodi(self) -> list[tuple[int, set[tuple[int, int]]]]:
        """I giorni di ogni periodo nominato, con il posto della sua scheda."""
        oggi = date.today()
        periodi = []
        for i, scheda in enumerate(self.schede):
            for periodo in periodi_in(scheda.con_i_titoli, oggi):
                periodi.append((i, periodo.giorni))
        return periodi

    def del_socio(
        self, domanda: str, punteggi: dict[int, float], fatti: Sequence[str]
    ) -> dict[int, float]:
        """Tra le schede già plausibili, porta in alto le due che
        nominano ciò che il socio ha detto di avere.
        """
        migliore = max(punteggi.values(), default=0.3)
        chiede_un_prezzo = CHIEDE_UN_PREZZO.search(domanda)
        affini: dict[int, float] = {}
        for eta, fatto in enumerate(reversed(fatti)):
            for i, quanto in self.nominate_da(fatto).items():
                ha_il_prezzo = chiede_un_prezzo and prezzi_in(self.schede[i].testo)
                if ha_il_prezzo or punteggi.get(i, 0) > PLAUSIBILE * migliore:
                    affinita = (punteggi.get(i, 0) + 0.1) * min(1, 2 * quanto) * CALO_CON_L_ETA**eta
                    affini[i] = max(affini.get(i, 0), affinita)
        if not affini:
            return {}
        # Vanno prime solo se si chiede un prezzo senza nominare niente che stia nei documenti.
        vaga = chiede_un_prezzo and not piene(self.capita(domanda)) & self.per_parole.dove.keys()
        tetto = SOPRA_LA_MIGLIORE if vaga else SOTTO_LA_MIGLIORE
        alzate = {}
        for posto, i in enumerate(
            heapq.nlargest(SCHEDE_DEL_SOCIO, affini, key=lambda i: affini[i])
        ):
            alzate[i] = min(1, max(punteggi.get(i, 0), migliore * (tetto - posto / 50)))
        return alzate

    def nominate_da(self, fatto: str) -> dict[int, float]:
        """Le schede che hanno una buona parte delle parole di un fatto."""
        trovate = self.per_parole.cerca(fatto)
        migliori = heapq.nlargest(10, trovate, key=lambda i: trovate[i])
        return {i: trovate[i] for i in migliori if trovate[i] > PAROLE_DI_UN_FATTO}

    def con_un_prezzo(self, ricordi: list[Ricordo]) -> list[Ricordo]:
        """Gli ultimi due ricordi che nominano qualcosa di cui i documenti danno il prezzo."""
        trovati = []
        for ricordo in ricordi[-FATTI_RECENTI:]:
            if any(prezzi_in(self.schede[i].testo) for i in self.nominate_da(ricordo.testo)):
                trovati.append(ricordo)
        return trovati[-SCHEDE_DEL_SOCIO:]

    @cached_property
    def significato(self) -> Significato:
        """Solo con un embedder: dividere in frasi ogni scheda costa tempo."""
        return Significato(self.schedario, self.documenti, self.promozioni)

    def per_significato(self, domanda: str) -> dict[int, float]:
        """Le schede più vicine alla domanda."""
        return self.significato.cerca(domanda)

    def vicine(self, domanda: str) -> dict[int, numpy.ndarray]:
        """I vettori delle schede che Chroma trova più vicine, e quelli delle promozioni."""
        trovati = self.significato.da_chroma(self.modello.vettore(domanda))
        return self.significato.delle_schede_intere(trovati)

    @property
    def centro(self) -> numpy.ndarray:
        return self.significato.centro

    @property
    def vettori_promozioni(self) -> list[list[float]]:
        return self.significato.vettori_promozioni


def mescolati(
    punteggi: dict[int, float], di_prima: dict[int, float], peso: float
) -> dict[int, float]:
    """La media pesata con i punteggi della domanda precedente, portati alla stessa scala."""
    if not di_prima:
        return punteggi
    scala = peso * max(punteggi.values()) / (max(di_prima.values()) or 1)
    media = {}
    for i in punteggi | di_prima:
        media[i] = (punteggi.get(i, 0) + scala * di_prima.get(i, 0)) / (1 + peso)
    return media


def parole_da_cercare(scheda: Scheda) -> str:
    """Il testo, con il suo titolo una volta di più: è il titolo a dire di che cosa parla."""
    titolo = "" if scheda.riga else titolo_in_testa(scheda)
    # Se «€» non contasse, in un listino «costa» sarebbe rara e vincerebbe la nota che la usa.
    testo = scheda.da_indicizzare.replace("€", " euro ")
    return per_esteso(f"{testo}\n{titolo}")


# ── attrezzi/reception/quesito.py ──
# Capisci: le parti di una domanda, e le date che nomina.

TRA_DUE_PARTI = r"(?i)((?<=\?)\s+(?:ed? |and )?|,? (?:ed?|and) (?!\d|mezz))"
MAX_PARTI = 4  # ognuna è una ricerca in più


def capisci(
    messaggio: str, premesse: Premesse, ricerca: Ricerca, impostazioni: Impostazioni
) -> Quesito:
    capita = ricerca.capita(messaggio)
    parti = parti_della_domanda(messaggio)
    periodi = periodi_chiesti(messaggio, impostazioni.oggi)
    return Quesito(messaggio, capita, parti, periodi, premesse)


def parti_della_domanda(domanda: str) -> tuple[str, ...]:
    """Divide a ogni «?» e a ogni «e».

    Un taglio sbagliato fa poco danno, perché si cerca anche la domanda intera.
    """
    pezzi = ["", *re.split(TRA_DUE_PARTI, domanda)]
    parti: list[str] = []
    for pausa, pezzo in zip(pezzi[::2], pezzi[1::2], strict=True):
        if parti and (
            not chiede_qualcosa(parti[-1]) or not ha_un_argomento(pezzo) or len(parti) == MAX_PARTI
        ):
            parti[-1] += pausa + pezzo
        else:
            parti.append(pezzo)
    return tuple(parti) if len(parti) > 1 else ()


def ha_un_argomento(pezzo: str) -> bool:
    """«Quanto paga?» da solo non dice di che cosa parla."""
    return bool(piene(pezzo)) and not convenevole(pezzo)


def chiede_qualcosa(pezzo: str) -> bool:
    """«Ho 15 anni» è la premessa di ciò che segue, non una domanda."""
    return ha_un_argomento(pezzo) and affermazioni(pezzo) != [pezzo]


# ── attrezzi/reception/stagioni.py ──
# Un listino ripete le sue voci per ogni stagione: per una data ne vale una sola.


def di_stagione(
    schede: Sequence[Scheda], chiesti: tuple[Periodo, ...], oggi: date
) -> tuple[Scheda, ...]:
    """Toglie una scheda che parla di altre date, ma solo se ne ha una gemella per quelle chieste.

    Così una data che non è una stagione, come «aggiornato a marzo», non fa sparire niente.
    """
    if not chiesti:
        return tuple(schede)
    voci_coperte = set()
    per_altre_date = set()
    for scheda in schede:
        if che_coprono(scheda.con_i_titoli, chiesti, oggi):
            voci_coperte.add(voce_senza_date(scheda))
        elif periodi_in(scheda.con_i_titoli, oggi):
            per_altre_date.add(scheda)
    superate = {scheda for scheda in per_altre_date if voce_senza_date(scheda) in voci_coperte}
    return tuple(scheda for scheda in schede if scheda not in superate)


def voce_senza_date(scheda: Scheda) -> tuple[str, frozenset[str]]:
    """Ciò che due gemelle hanno uguale: il file, e le parole che non sono cifre né mesi."""
    mesi = radici(" ".join(MESI))
    return scheda.file, frozenset(piene(scheda.testo).difference(mesi))


# ── attrezzi/reception/elenchi.py ──
# Le domande che vogliono un elenco intero, come «Quali corsi fate?».

# «Quali corsi», «tutti i prezzi»
APRE_UN_ELENCO = re.compile(r"(?i)\b(quali|che \w+[ie]|elenc\w+|lista|tutt[ie] (i|gli|le))\b")
NOME_DI_COLONNA = re.compile(r"(?:^|\n|; )([^:;\n]+): ")  # «Corso: »
DA_ELENCO = (
    "offrite proponete organizzate tenete disponibili elenco elenca elencami lista mostrami dimmi"
    " sapere programma"
)
MAX_ELENCO = 60


def tutte_quelle_di(domanda: str, schede: list[Scheda]) -> list[Scheda]:
    """Le schede di un file, di un titolo, di una colonna o di una
    voce, se la domanda non nomina nient'altro.
    """
    giorni = giorni_in(domanda)
    servizio = set(radici(" ".join([DA_ELENCO, *GIORNI, *CONVENEVOLI.values()])))
    nomi = piene(domanda) - servizio or set(radici(domanda)) & set(radici("prezzi orari"))
    if not (nomi and APRE_UN_ELENCO.search(domanda)):
        return []

    def etichette(scheda: Scheda) -> str:
        colonne = NOME_DI_COLONNA.findall(scheda.testo) if scheda.riga else []
        prima_cella = scheda.testo.split("\n")[-1].split("; ")[0] if scheda.riga else ""
        return " ".join([Path(scheda.file).stem, scheda.titolo, *colonne, prima_cella])

    fuori_dagli_articoli = [scheda for scheda in schede if not scheda.articolo]
    gruppo = [s for s in fuori_dagli_articoli if nomi.issubset(radici(etichette(s)))]
    # Gli orari sono quelli di apertura, non una colonna.
    if nomi == set(radici("orari")) or len(gruppo) < 2:
        return []
    gruppo = [scheda for scheda in gruppo if not giorni or giorni & giorni_in(scheda.testo)]
    if len(gruppo) > MAX_ELENCO:
        avvisa(
            f"Le voci sono {len(gruppo)}: mostro le prime {MAX_ELENCO}. Le altre sono in"
            f" {gruppo[-1].file}."
        )
    return [scheda._replace(punteggio=1.0) for scheda in gruppo[:MAX_ELENCO]]


# ── attrezzi/reception/trova.py ──
# Cerca: la domanda intera, ogni sua parte, e ciò che è scritto per le sue date.

QUOTA_DI_UNA_PARTE = 0.99  # al più, rispetto alla migliore scheda della domanda intera
NE_PARLA = 0.6  # rispetto alla scheda che ha più parole della parte
MAX_SULLA_DATA = 2


def trova(quesito: Quesito, ricerca: Ricerca, impostazioni: Impostazioni) -> Trovato:
    premesse = quesito.premesse
    precedente = "".join(premesse.precedenti[:1])
    fatti = [fatto for fatto in premesse.fatti if fatto not in quesito.testo]
    intera = ammesse(
        ricerca.classifica(quesito.testo, precedente, premesse.peso, fatti), impostazioni
    )
    da_cercare = quesito.parti if intera else ()
    parti = tuple(cerca_parte(parte, ricerca, impostazioni) for parte in da_cercare)
    classifica = di_stagione(riunite(intera, parti), quesito.periodi, impostazioni.oggi)
    sulla_data = frasi_sulla_data(quesito, classifica, impostazioni)
    elenco = [] if impostazioni.schede else tutte_quelle_di(quesito.capita, ricerca.schede)
    incompleti = tuple(ricerca.schedario.incompleti)
    return Trovato(classifica, parti, sulla_data, ammesse(elenco, impostazioni), incompleti)


def ammesse(schede: list[Scheda], impostazioni: Impostazioni) -> tuple[Scheda, ...]:
    escluse = impostazioni.escluse
    return tuple(scheda for scheda in schede if scheda._replace(punteggio=0.0) not in escluse)


def cerca_parte(testo: str, ricerca: Ricerca, impostazioni: Impostazioni) -> Parte:
    capita = ricerca.capita(testo)
    per_parole = ricerca.lessico.cerca(per_esteso(capita))
    minimo = NE_PARLA * max(per_parole.values(), default=0)
    posti = [i for i, punteggio in per_parole.items() if punteggio >= minimo]
    ne_parlano = frozenset(ricerca.schede[i].testo for i in posti)
    ignote = frozenset(piene(capita) - ricerca.per_parole.dove.keys())
    return Parte(testo, ammesse(ricerca.classifica(testo), impostazioni), ne_parlano, ignote)


def riunite(intera: tuple[Scheda, ...], parti: tuple[Parte, ...]) -> tuple[Scheda, ...]:
    """Una classifica sola, in cui ogni scheda ha il migliore dei suoi punteggi."""
    punteggi = {scheda._replace(punteggio=0.0): scheda.punteggio for scheda in intera}
    for parte in parti:
        for scheda in parte.classifica:
            tetto = QUOTA_DI_UNA_PARTE * intera[0].punteggio
            scala = min(1, tetto / (parte.classifica[0].punteggio or 1))
            chiave = scheda._replace(punteggio=0.0)
            punteggi[chiave] = max(punteggi.get(chiave, 0), round(scala * scheda.punteggio, 3))
    ordine = sorted(punteggi, key=lambda scheda: -punteggi[scheda])
    return tuple(scheda._replace(punteggio=punteggi[scheda]) for scheda in ordine)


def frasi_sulla_data(
    quesito: Quesito, classifica: tuple[Scheda, ...], impostazioni: Impostazioni
) -> tuple[Citazione, ...]:
    """Le frasi che danno una regola per pochi giorni, tra cui uno di quelli chiesti."""
    if not quesito.periodi:
        return ()
    trovate = []
    for scheda in classifica:
        for frase in frasi_della_scheda(scheda):
            periodi = che_coprono(frase, quesito.periodi, impostazioni.oggi)
            if periodi and len(periodi[0].giorni) <= GIORNI_DI_UNA_ECCEZIONE:
                trovate.append(Citazione(scheda, frase))
    return tuple(trovate[:MAX_SULLA_DATA])


# ── attrezzi/reception/riformula.py ──
# Una seconda ricerca, con le parole che userebbe un regolamento.
# Il socio chiede «si paga?» e il documento dice «gratuito». I modi sono troppi per una tabella,
# ma il modello li conosce. La frase che scrive è inventata, quindi serve solo a cercare.

Riformulatore = Callable[[str], str]  # da una domanda, la frase con cui cercare

COME_UN_REGOLAMENTO = (
    "Rewrite the customer's question as the one formal Italian sentence of a rule book that"
    " answers it. Use other, more formal words.\n"
)
ESEMPI_DI_REGOLE = (
    (
        "Se rompo un libro che succede?",
        "In caso di danneggiamento del volume l'utente è tenuto al risarcimento.",
    ),
    ("Dove lascio il motorino?", "La sosta dei veicoli è consentita nell'area di parcheggio."),
    ("Quanto ci mette il pacco?", "La consegna della merce avviene entro i termini di spedizione."),
)
LUNGHEZZA_DI_UNA_REGOLA = 300  # al più, in caratteri


def riformula(modello: Modello, domanda: str) -> str:
    dialogo = dopo_gli_esempi(COME_UN_REGOLAMENTO, ESEMPI_DI_REGOLE, domanda)
    return str(modello.llm.call(dialogo))[:LUNGHEZZA_DI_UNA_REGOLA]


def cerca_ancora(
    giudizio: Giudizio,
    fascicolo: Fascicolo,
    ricerca: Ricerca,
    riformulatore: Riformulatore,
    rilettore: Rilettore,
    impostazioni: Impostazioni,
) -> Giudizio:
    """Se niente risponde di sicuro, forse la scheda giusta mancava, o si è persa tra le altre."""
    if giudizio.risposta or giudizio.sicure or impostazioni.schede:
        return giudizio
    quesito = fascicolo.quesito
    senza_i_fatti = quesito.premesse._replace(fatti=())  # porterebbero la ricerca su altro
    frase = riformulatore(domanda_intera(quesito._replace(premesse=senza_i_fatti)))
    giudizio = giudizio._replace(riformulata=frase)
    scheda = la_migliore_per(frase, fascicolo, ricerca, impostazioni)
    if not scheda:
        return giudizio

    def voto_di(letta: Scheda) -> float:
        return voto_per((Citazione(letta, letta.testo),), quesito, rilettore, impostazioni)

    voto = voto_di(scheda)
    if voto < per_spiccare(giudizio.fondo):
        return giudizio
    # Da sola davanti al modello, una voce simile a quella chiesta darebbe il prezzo sbagliato.
    if any(voto_di(altra) > voto for altra in fonti_di(giudizio.citazioni)):
        in_coda = con_la_scheda(list(giudizio.citazioni), scheda, quesito.capita)
        return giudizio._replace(citazioni=tuple(in_coda))
    sulla_data = fascicolo.trovato.sulla_data
    gia_citate = [citazione for citazione in giudizio.citazioni if citazione.scheda == scheda]
    sue = con_la_scheda(gia_citate, scheda, f"{quesito.capita} {frase}")
    citazioni = dict.fromkeys([*sulla_data, *sue, *giudizio.citazioni])
    sicure = fonti_di([*sue, *sulla_data])
    return giudizio._replace(citazioni=tuple(citazioni), sicure=tuple(sicure))


def la_migliore_per(
    frase: str, fascicolo: Fascicolo, ricerca: Ricerca, impostazioni: Impostazioni
) -> Scheda | None:
    if not piene(frase):  # il modello non ha scritto niente che si possa cercare
        return None
    classifica = ammesse(ricerca.classifica(frase), impostazioni)
    classifica = di_stagione(classifica, fascicolo.quesito.periodi, impostazioni.oggi)
    if not classifica or classifica[0].punteggio < impostazioni.soglia:
        return None
    migliore = classifica[0]
    for nota in fascicolo.trovato.classifica:  # con due punteggi, sembrerebbero due schede
        if nota._replace(punteggio=migliore.punteggio) == migliore:
            return nota
    return migliore


# ── attrezzi/reception/riscrittura.py ──
# Il secondo tentativo: il modello riscrive, con davanti solo ciò che di sicuro risponde.
# Con lo stesso prompt ripeterebbe la stessa risposta. Ma di solito ha sbagliato perché la scheda
# giusta non c'era, o perché lo hanno distratto le altre.

Scrittore = Callable[[Sequence[Scheda]], str]  # risponde alla domanda, leggendo solo quelle schede


def riprova(
    primo: Giudizio,
    fascicolo: Fascicolo,
    scrittore: Scrittore,
    rilettore: Rilettore,
    impostazioni: Impostazioni,
) -> Giudizio:
    """La nuova risposta passa lo stesso controllo della prima. Se non regge, resta l'estratto."""
    # Se mancasse la scheda di una parte della domanda, il modello ne inventerebbe la risposta.
    schede = tuple(dict.fromkeys([*primo.sicure, *fonti_di(primo.aggiunte)]))
    if not primo.sicure or set(schede) == set(fascicolo.schede):
        return primo
    scritto = scrittore(schede)
    bozza = leggi_bozza(scritto, fascicolo._replace(schede=schede), [])
    # In testa resta la scheda migliore per la ricerca: a chi ne cita un'altra si chiede di più.
    tutte = tuple(dict.fromkeys(fascicolo.schede + schede))
    secondo = giudica(bozza, fascicolo._replace(schede=tutte), rilettore, impostazioni)
    migliore = secondo if secondo.risposta else primo
    return migliore._replace(motivo=primo.motivo, riscritta=scritto, riformulata=primo.riformulata)


# ── attrezzi/reception/percorso.py ──
# Il percorso di una domanda, tutto in una funzione.


class Percorso(NamedTuple):
    """Una domanda arrivata al punto in cui tocca al modello."""

    fascicolo: Fascicolo  # ciò che deve leggere
    estratto: Esito  # la risposta, se il modello non c'è
    # Il resto del percorso.
    concludi: Callable[[str, list[Scheda], Rilettore, Riformulatore, Scrittore | None], Esito]


def percorri(
    messaggio: str, premesse: Premesse, ricerca: Ricerca, impostazioni: Impostazioni
) -> Percorso:
    """Capisci, cerca, scegli, scrivi, controlla, rispondi."""
    quesito = capisci(messaggio, premesse, ricerca, impostazioni)
    trovato = trova(quesito, ricerca, impostazioni)
    fascicolo = prepara_fascicolo(quesito, trovato, impostazioni)

    # Qui scrive il modello, nel kickoff della crew. Poi il guardrail passa il suo testo a concludi.
    def concludi(
        scritto: str,
        strumenti: list[Scheda],
        rilettore: Rilettore,
        riformulatore: Riformulatore,
        scrittore: Scrittore | None,
    ) -> Esito:
        bozza = leggi_bozza(scritto, fascicolo, strumenti)
        giudizio = giudica(bozza, fascicolo, rilettore, impostazioni)
        giudizio = cerca_ancora(
            giudizio, fascicolo, ricerca, riformulatore, rilettore, impostazioni
        )
        if scrittore:
            giudizio = riprova(giudizio, fascicolo, scrittore, rilettore, impostazioni)
        return componi_esito(giudizio, fascicolo, impostazioni.non_trovato)

    estratto = componi_esito(senza_il_modello(fascicolo), fascicolo, impostazioni.non_trovato)
    return Percorso(fascicolo, estratto, concludi)


# ── attrezzi/reception/pratica.py ──
# Una domanda e la sua risposta, come le vede chi usa il banco.


class Pratica:
    """Una domanda, ciò che si è trovato e la risposta.

    Finché il modello non fa di meglio, è un estratto.
    """

    def __init__(
        self,
        domanda: str,
        schede: list[Scheda],
        ricordi: list[Ricordo],
        contesto: str,
        percorso: Percorso | None = None,
    ) -> None:
        self.domanda = domanda
        self.schede = schede
        self.ricordi = ricordi
        self.contesto = contesto
        self.percorso = percorso
        self.fascicolo = Fascicolo(Quesito(domanda, domanda), Trovato(), tuple(schede))
        # Chi ha svolto gli altri compiti della crew, e che cosa ha scritto.
        self.altri: list[tuple[str, str]] = []
        self.da_dire: list[str] = []
        self.annotati: list[Json] = []  # i fatti appena salvati
        self.non_salvato = ""  # se il messaggio non è stato salvato, il perché
        self.respinte = 0
        self.a_parole_sue = False  # vero se il compito non chiede al modello un JSON
        self.scrittore: Scrittore | None = None  # l'agente, se può fare un secondo tentativo
        if percorso:
            self.fascicolo = percorso.fascicolo
            self.registra(percorso.estratto)
        else:
            self.chiudi(schede[:1])
        self.serve_il_modello = bool(schede) and not self.fascicolo.trovato.elenco

    def registra(self, esito: Esito) -> None:
        self.esito = esito.tipo
        self.risposta = esito.risposta
        self.citazioni = esito.citazioni
        self.fonti = fonti_di(esito.citazioni)
        self.avviso = esito.avviso
        self.motivo = esito.motivo
        self.aperte = esito.aperte
        self.forse = esito.forse
        self.riscritta = esito.riscritta
        self.riformulata = esito.riformulata
        self.respinte += bool(esito.motivo)

    def chiudi(self, fonti: list[Scheda], risposta: str = "") -> None:
        """Con queste fonti. Senza `risposta` è un estratto."""
        citazioni = tuple(estratto_da(fonte, self.capita) for fonte in fonti)
        self.registra(
            componi_esito(Giudizio(risposta, citazioni), self.fascicolo, testa().NON_TROVATO)
        )

    def di(self, risposta: str) -> None:
        """Una risposta che non viene dai documenti né dal modello, come un saluto."""
        self.registra(Esito("risposta", risposta))
        self.serve_il_modello = False

    def elenca(self) -> None:
        self.chiudi(self.schede)
        self.serve_il_modello = False

    @property
    def per_il_socio(self) -> str:
        """La risposta, seguita dall'avviso che non deve sfuggirgli."""
        return f"{self.risposta}\n{self.non_salvato}" if self.non_salvato else self.risposta

    @property
    def capita(self) -> str:
        return self.fascicolo.quesito.capita

    @property
    def incompleti(self) -> list[str]:
        return list(self.fascicolo.trovato.incompleti)

    @property
    def contrasti(self) -> dict[Scheda, list[Scheda]]:
        """Per ogni scheda, quelle che danno un altro prezzo."""
        coppie = self.fascicolo.contrasti
        return {scheda: [altra for una, altra in coppie if una == scheda] for scheda in self.schede}

    @property
    def sigle(self) -> dict[str, Scheda]:
        return {
            f"S{numero}": scheda for numero, scheda in enumerate(self.fascicolo.schede, start=1)
        }

    @property
    def scelte(self) -> dict[str, tuple[Scheda, str]]:
        """Le frasi che il modello può citare, ognuna su una riga."""
        scelte = {}
        for scheda in self.schede:
            for frase in frasi_della_scheda(scheda):
                scelte[" ".join(frase.split())] = (scheda, frase)
        return scelte

    @property
    def frasi(self) -> dict[Scheda, str]:
        return {fonte: self.frase_di(fonte) for fonte in self.fonti}

    def frasi_citate(self, fonte: Scheda) -> list[str]:
        frasi = [citazione.frase for citazione in self.citazioni if citazione.scheda == fonte]
        return frasi or [frase_piu_vicina(fonte, self.capita)]

    def frase_di(self, fonte: Scheda) -> str:
        return self.frasi_citate(fonte)[0]

    def in_json(self) -> Json:
        fonti = []
        for fonte in self.fonti:
            fonti.append(
                senza_punteggio(fonte)
                | {"frase": self.frase_di(fonte), "frasi": self.frasi_citate(fonte)}
            )
        sempre = {
            "domanda": self.domanda,
            "risposta": self.per_il_socio,
            "esito": self.esito,
            "fonti": fonti,
            "schede": [scheda.in_json() for scheda in self.schede],
            "ricordi": [ricordo._asdict() for ricordo in self.ricordi],
        }
        a_volte = {
            "altri": [{"agente": agente, "testo": testo} for agente, testo in self.altri],
            "avvisi": [avviso for avviso in [*self.da_dire, self.non_salvato] if avviso],
            "annotati": self.annotati,
            "senza_risposta": list(self.aperte),
            "forse_ti_serve": senza_punteggio(self.forse) if self.forse else None,
        }
        return sempre | {voce: valore for voce, valore in a_volte.items() if valore}


def senza_punteggio(scheda: Scheda) -> Json:
    return {voce: valore for voce, valore in scheda.in_json().items() if voce != "punteggio"}


# ── attrezzi/reception/lezione.py ──
# --spiega: i cinque passi, raccontati mentre accadono.

SCHEDE_IN_VISTA = 8


def coseni_con(domanda: str, ricerca: Ricerca) -> dict[str, float]:
    """Per il testo di ogni scheda vicina, quanto somiglia alla domanda.

    Niente, senza un modello.
    """
    if not ricerca.modello.acceso:
        return {}
    cercata = con_i_giorni(domanda)
    vettore = unitario(ricerca.modello.vettore(cercata))
    vicine = ricerca.vicine(cercata)
    return {ricerca.schede[i].testo: float(altro @ vettore) for i, altro in vicine.items()}


class Lezione:
    def __init__(self, console: Console) -> None:
        self.console = console

    def passo(self, titolo: str, spiegazione: str) -> None:
        self.console.print()
        self.console.rule(Text(titolo, "bold magenta"), align="left", style="magenta")
        self.scrivi(spiegazione)

    def scrivi(self, testo: str, stile: str = "") -> None:
        self.console.print(innocuo(testo), style=stile)

    def mostra_il_prompt(self, prompt: str) -> None:
        from rich.panel import Panel

        testo = Text(innocuo(prompt), "dim")
        self.console.print(Panel(testo, title="Il prompt", border_style="dim"))

    def taglio(self, ricerca: Ricerca) -> None:
        self.passo(
            "1. Taglia",
            f"Una scheda per articolo, sezione o riga di tabella: {len(ricerca.schede)} in tutto.",
        )
        for file, n in Counter(scheda.file for scheda in ricerca.schede).most_common(8):
            self.scrivi(f"{n:>5}  {file}", "cyan")
        con_embedder = (
            f"{ricerca.modello.embedder} trasforma in numeri il significato di ogni scheda, e delle"
            " sue frasi."
        )
        saltato = "Saltato: senza un modello non c'è un embedder."
        self.passo("2. Calcola gli embedding", con_embedder if ricerca.modello.acceso else saltato)

    def ricerca(self, ricerca: Ricerca, classifica: list[Scheda], pratica: Pratica) -> None:
        self.taglio(ricerca)
        acceso = ricerca.modello.acceso
        if acceso:
            self.vettori(ricerca, pratica.domanda)
        else:
            self.passo("3. Archivia", "Un indice annota, per ogni parola, in quali schede compare.")
        come = "Per significato, per parole e per numero" if acceso else "Per parole e per numero"
        self.passo(
            "4. Cerca", f"{come}. Le schede scelte, con la stella, sono {len(pratica.schede)}."
        )
        self.scrivi(
            "Il punteggio serve solo a metterle in fila; la somiglianza vera è il coseno.", "dim"
        )
        self.barre(classifica, pratica.schede, coseni_con(pratica.domanda, ricerca))
        if not (acceso and pratica.serve_il_modello):
            self.passo(
                "5. Rispondi",
                "Nessuna chiamata al modello: la risposta è la scheda migliore, se c'è.\n",
            )

    def vettori(self, ricerca: Ricerca, domanda: str) -> None:
        calcolati = ricerca.schedario.calcolati
        riusati = len(set(ricerca.schedario.testi)) - calcolati
        vettore = ricerca.modello.vettore(con_i_giorni(domanda))
        inizio = "  ".join(f"{numero:+.3f}" for numero in vettore[:5])
        self.scrivi(f"  Schede e frasi: {calcolati} calcolate ora, {riusati} riusate", "cyan")
        self.scrivi(f"  Domanda: {inizio}  ... ({len(vettore)} numeri)", "cyan")
        dove = impostazione("CHROMA_URL", f"{dati().name}/indici")
        self.passo(
            "3. Archivia", f"I vettori stanno in Chroma ({dove}); quelli superati vengono tolti."
        )

    def barre(
        self, classifica: list[Scheda], scelte: list[Scheda], coseni: dict[str, float]
    ) -> None:
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        tabella = Table.grid(padding=(0, 2))
        for _ in range(4):
            tabella.add_column(no_wrap=True)
        tabella.add_column(
            no_wrap=True, overflow="crop", max_width=max(20, self.console.width - 40)
        )
        tabella.add_row("", "punteggio", "", "coseno", "scheda", style="dim")
        for scheda in classifica[:SCHEDE_IN_VISTA]:
            scelta = scheda.testo in (altra.testo for altra in scelte)
            colore = "green" if scelta else "dim"
            barra = ProgressBar(
                1, scheda.punteggio, width=16, complete_style=colore, finished_style=colore
            )
            coseno = f"{coseni[scheda.testo]:+.2f}" if scheda.testo in coseni else "-"
            inizio = innocuo(" ".join(scheda.testo.split()))
            tabella.add_row("*" * scelta, f"{scheda.punteggio:.2f}", barra, coseno, Text(inizio))
        self.console.print(tabella)

    def controllo(
        self,
        uscita: crewai.TaskOutput | LiteAgentOutput,
        letture: dict[str | ConEsempi, SiONo],
        pratica: Pratica,
    ) -> None:
        prompt = "\n".join(str(m["content"]) for m in uscita.messages if m["role"] != "assistant")
        self.passo(
            "5. Rispondi", "Il modello legge prima le istruzioni fisse, per ultima la domanda."
        )
        righe_piene = [riga for riga in prompt.split("\n") if riga]
        self.mostra_il_prompt("\n".join(righe_piene))
        self.scrivi(f"Il modello scrive: {uscita.raw}")
        for richiesta, lettura in letture.items():
            quote = f"sì al {lettura.si:.0%} e no al {lettura.no:.0%}"
            self.scrivi(f"Seconda lettura, {quote}: {str(richiesta).splitlines()[-1]}", "cyan")
        if pratica.riformulata:
            self.scrivi(f"Seconda ricerca, con parole del modello: {pratica.riformulata}", "cyan")
        if pratica.riscritta:
            self.secondo_tentativo(pratica)
        elif pratica.motivo and pratica.esito == "risposta":
            self.scrivi(
                "Controllo: regge solo il «No», che va al socio con le parole della regola.\n",
                "bold yellow",
            )
        elif pratica.motivo:
            self.scrivi(f"Controllo: respinta, {pratica.motivo}.\n", "bold red")
        elif pratica.esito == "risposta":
            self.scrivi(
                "Controllo: superato, la risposta non va oltre la sua fonte.\n", "bold green"
            )
        else:
            self.scrivi("Controllo: non c'è una risposta del modello da mostrare.\n", "bold yellow")

    def secondo_tentativo(self, pratica: Pratica) -> None:
        motivo = pratica.motivo or "il modello si è arreso troppo presto"
        self.scrivi(f"Controllo: respinta, {motivo}.", "bold red")
        self.scrivi(f"Con davanti solo ciò che risponde, il modello riscrive: {pratica.riscritta}")
        if pratica.esito == "risposta":
            self.scrivi("Controllo: al secondo tentativo la risposta regge.\n", "bold green")
        else:
            self.scrivi("Controllo: resta la regola com'è scritta.\n", "bold yellow")


# ── attrezzi/reception/esempio.py ──
# I documenti di esempio, per chi parte da una cartella vuota.

REGOLAMENTO = """\
Palestra Aurora: regolamento per i soci (dati di esempio, la palestra non esiste)

Art. 1 - Orari. Apriamo alle 7:00 e chiudiamo alle 22:00 dal lunedì al venerdì.
Di sabato l'apertura va dalle 9:00 alle 18:00, mentre di domenica si resta chiusi.

Art. 2 - Abbonamenti. Il prezzo è di 45 euro per il mensile, 120 euro per il trimestrale
e 400 euro per l'annuale. Solo la prima volta si aggiungono 20 euro di iscrizione,
assicurazione inclusa.

Art. 3 - Ospiti. Portare un ospite è un vantaggio riservato all'abbonamento annuale,
fino a due volte in un mese; per ogni ingresso l'ospite paga 8 euro in reception.
Chi ha il mensile o il trimestrale non può portare ospiti.

Art. 4 - Sospensione. Con un certificato medico è possibile sospendere l'abbonamento annuale.
La pausa è concessa una sola volta e non supera i 30 giorni.

Art. 5 - Armadietti. Ognuno usa il proprio lucchetto e svuota l'armadietto entro sera.
Quelli ancora chiusi alle 22:15 vengono aperti dal personale.
"""

INFORMAZIONI = """\
# Informazioni (dati di esempio)

## Iscrizione

Per iscriverti passa in reception con un documento e un certificato di idoneità sportiva.
Ci si può iscrivere dai 16 anni; ai minorenni serve la firma di un genitore.

## Pagamenti

Si paga in contanti, con il bancomat o con la carta di credito.
Gli studenti hanno uno sconto del 10% sul mensile.

## Disdetta e rimborsi

L'abbonamento finisce da sé alla scadenza, senza bisogno di disdirlo. \
I giorni non usati non vengono rimborsati.

## Prenotazioni

I corsi sono compresi nell'abbonamento, e si prenotano in reception entro il giorno prima.
La prima lezione di prova è gratuita.

## Giorni di chiusura

La palestra resta chiusa a Natale, a Capodanno e dal 10 al 20 agosto.

## Docce e parcheggio

Le docce sono gratuite. \
Il parcheggio in cortile ha 15 posti per le auto e una rastrelliera per le biciclette.
"""


def crea_esempio(schedario: Schedario) -> None:
    """Scrive i documenti di esempio, ma solo se la cartella non ha proprio niente."""
    with schedario.lucchetto:
        if not schedario.cartella.exists() or not any(visibili(schedario.cartella)):
            scrivi_file(schedario.cartella / "regolamento_palestra.txt", REGOLAMENTO)
            scrivi_file(schedario.cartella / "informazioni.md", INFORMAZIONI)
            if not (casa() / FILE_DEI_SINONIMI).exists():
                scrivi_file(casa() / FILE_DEI_SINONIMI, SINONIMI_DI_SERIE)
            avvisa(
                "Non c'erano documenti: ho scritto un regolamento di esempio in"
                f" {schedario.cartella}."
            )


# ── attrezzi/reception/raccolta.py ──
# I primi tre passi, per tutte le fonti di un banco: i documenti, le
# promozioni e ciò che aggiunge la crew.

# La fonte con questo nome vale per un'esecuzione sola, e non viene salvata.
PROMOZIONI = "promozioni"


class Raccolta:
    def __init__(self, cartella: str | Path | None, promozioni: str, modello: Modello) -> None:
        self.modello = modello
        self.cartella = Path(cartella or casa() / "knowledge").expanduser().resolve()
        self.schedario = Schedario(self.cartella, modello)
        self.esempio = cartella is None  # solo in knowledge/ può nascere il regolamento di esempio
        self.knowledge: list[crewai.Knowledge] = []  # quelle della crew e dei suoi agenti
        self.testi: list[str] = []
        self.promuovi(promozioni)

    def promuovi(self, testo: str) -> None:
        self.promozioni = pulisci(testo).strip()
        self.ricerca: Ricerca | None = None
        for fonte in (fonte for knowledge in self.knowledge for fonte in knowledge.sources):
            if fonte.metadata.get("file") == PROMOZIONI:
                cast(Any, fonte).content = self.promozioni

    def prepara_la_cartella(self) -> None:
        if self.esempio:
            crea_esempio(self.schedario)
            self.esempio = False

    def documenti(self) -> list[Scheda]:
        self.prepara_la_cartella()
        return self.schedario.leggi()

    def letti(self) -> list[Json]:
        """Ciò che --letti --json dice di ogni file, e in «brani» le sue schede."""
        self.prepara_la_cartella()
        resoconti = []
        for file in visibili(self.cartella):
            letto, _ = leggi_comunque(file, self.cartella)
            brani = [scheda.in_json() for scheda in letto.schede]
            resoconti.append(resoconto_di(letto) | {"brani": brani})
        return resoconti

    def leggi(self) -> list[str]:
        """Passo 1: aggiorna le schede e restituisce i testi da indicizzare."""
        return self.usa(self.documenti() + taglia_testo(PROMOZIONI, self.promozioni))

    def usa(self, schede: list[Scheda]) -> list[str]:
        """Prepara la ricerca tra queste schede, se non sono quelle di prima."""
        documenti = [scheda for scheda in schede if scheda.file != PROMOZIONI]
        promozioni = [scheda for scheda in schede if scheda.file == PROMOZIONI]
        adesso = self.schedario.modello, documenti + promozioni, leggi_sinonimi()
        if (
            not self.ricerca
            or (self.ricerca.modello, self.ricerca.schede, self.ricerca.lessico.sinonimi) != adesso
        ):
            self.ricerca = Ricerca(self.schedario, promozioni, documenti)
            if self.ricerca.modello.acceso:
                self.testi = self.ricerca.significato.testi
            else:
                self.testi = [scheda.da_indicizzare for scheda in documenti]
        return self.testi

    def indicizza(self) -> None:
        """I passi da 1 a 3, per quando la crew non serve."""
        testi = self.leggi()
        if self.modello.acceso:
            self.schedario.archivia(testi)


def taglia_testo(nome: str, testo: str) -> list[Scheda]:
    return taglia(nome, list(da_prosa(pulisci(testo)))) if testo.strip() else []


# ── attrezzi/reception/banco.py ──
# Il banco della reception: tiene documenti e socio, e avvia ogni domanda sul suo percorso.

COME_UN_SEGUITO = re.compile(r"(?i)(e|ed|ma|anche|invece|allora)\b(?!['’])")  # «E il sabato?»
PER_LE_NOTE = 100  # i token lasciati liberi per la data di oggi e per quelle chieste
RISPOSTE_BREVI = {
    "saluto": (
        "Ciao! Chiedimi quello che vuoi sapere: rispondo con i documenti, e ti mostro da dove viene"
        " la risposta."
    ),
    "grazie": "Di niente! Se ti serve altro, sono qui.",
    "congedo": "A presto!",
    "aiuto": (
        "Scrivi una domanda su regole, prezzi o orari: cerco nei documenti e ti mostro la fonte. "
        "Per i comandi scrivi /aiuto."
    ),
}


class Banco(Raccolta):
    def __init__(
        self,
        cartella: str | Path | None = None,
        socio: str | None = None,
        promozioni: str = "",
        schede: int = 0,
        soglia: float = 0.0,
        verbose: bool = False,
        modello: Modello | None = None,
        chat: bool = False,
    ) -> None:
        super().__init__(cartella, promozioni, modello or Modello())
        self.socio = None if socio is None else Persona(socio, self.modello)
        self.schede = schede
        self.soglia = soglia
        self.verbose = verbose
        # Se no ogni domanda può essere di una persona diversa.
        self.chat = chat or socio is not None
        self.lezione: Lezione | None = None
        # Chiamata prima di aspettare il modello.
        self.anteprima: Callable[[Pratica], None] = lambda pratica: None
        self.precedenti: list[str] = []
        # Quella della memoria del socio, quando ha fatto le domande precedenti.
        self.epoca: str | None = None
        self.sola_lettura = False  # come Memory(read_only=True)
        self.turno = threading.RLock()
        self.ultima = Pratica("", [], [], "")
        self.del_thread = threading.local()

    @property
    def pratica(self) -> Pratica:
        """L'ultima domanda fatta da questo thread; se non ne ha fatte, l'ultima del banco."""
        return vars(self.del_thread).get("pratica", self.ultima)

    def apri(self, pratica: Pratica) -> Pratica:
        self.ultima = self.del_thread.pratica = pratica
        return pratica

    def cambia_socio(self, nome: str | None) -> None:
        """Passa a un altro socio, o a nessuno. Di chi c'era prima non resta niente."""
        with self.turno:
            self.socio = None if nome is None else Persona(nome, self.modello)
            self.precedenti = []
            self.epoca = None
            self.apri(Pratica("", [], [], ""))

    def al_volo(self, domanda: str, puo_salvare: bool = True) -> Pratica | None:
        """Un saluto, un comando o un ordine di dimenticare.

        Non servono né i documenti né il modello.
        """
        domanda = frase_valida(domanda)
        if self.socio:
            risposta = self.socio.ascolto.rispondi(domanda, puo_salvare)
        else:
            risposta = a_uno_sconosciuto(domanda)
        if risposta:
            self.precedenti = []
        else:
            risposta = RISPOSTE_BREVI.get(convenevole(domanda), "")
        if not risposta:
            return None
        pratica = self.apri(Pratica(senza_numeri_segreti(domanda), [], [], ""))
        pratica.di(risposta)
        return pratica

    def senza_modello(self, domanda: str) -> Pratica:
        """Una domanda senza la crew: la risposta sono i documenti, come sono scritti."""
        if pratica := self.al_volo(domanda, not self.sola_lettura):
            return pratica
        self.indicizza()
        return self.prepara(domanda)

    def prepara(
        self,
        domanda: str,
        usa_memoria: bool = True,
        escluse: Collection[Scheda] = (),
        fissi: str = "",
    ) -> Pratica:
        """Passo 4: raccoglie ricordi e schede, quanti ne
        stanno nella finestra accanto ai testi `fissi`.
        """
        assert self.ricerca, "prima va chiamato leggi()"
        vaglio = self.ascolta(frase_valida(domanda), usa_memoria)
        annotati = self.socio.ascolto.annota(vaglio.fatti) if self.socio else []
        domanda = vaglio.testo
        token = self.modello.spazio - PER_LE_NOTE - conta_token(fissi + domanda)
        ricordi = self.ricordi_per(domanda, token // 2) if usa_memoria else []
        precedenti, peso = self.seguito_di(domanda)
        if vaglio.avviso:  # non deve tornare nemmeno nel prompt della prossima domanda
            self.precedenti = []
        contesto = elenco(
            "Chi domanda ha detto di sé (tra due cose in contrasto vale l'ultima):", ricordi
        )
        # Solo le domande: le risposte di prima potrebbero citare un prezzo che nel frattempo è
        # cambiato.
        if peso and conta_token(" ".join(precedenti)) < token // 8:
            contesto += elenco("Le sue domande precedenti, utili solo a capire questa:", precedenti)

        premesse = Premesse(tuple(ricordo.testo for ricordo in ricordi), tuple(precedenti), peso)
        impostazioni = Impostazioni(
            oggi=date.today(),
            token=token - conta_token(contesto),
            schede=self.schede,
            # Lì qualche token in più non è un'attesa.
            caratteri=2 * SPAZIO_SCHEDE if self.modello.di_openai else 0,
            soglia=self.soglia,
            escluse=escluse,
            non_trovato=testa().NON_TROVATO,
        )
        percorso = percorri(domanda, premesse, self.ricerca, impostazioni)
        pratica = self.apri(
            Pratica(domanda, list(percorso.fascicolo.schede), ricordi, contesto, percorso)
        )
        if self.socio:
            pratica.da_dire = self.socio.da_dire
            self.socio.da_dire = []
        pratica.annotati = annotati
        pratica.non_salvato = vaglio.avviso
        if self.lezione:
            self.lezione.ricerca(self.ricerca, list(percorso.fascicolo.trovato.classifica), pratica)
        return pratica

    def ascolta(self, messaggio: str, usa_memoria: bool) -> Vaglio:
        """Che cosa si può salvare del messaggio. Di chi non ha dato un nome, niente."""
        if not usa_memoria:
            return Vaglio(messaggio)
        if not self.socio:
            return vaglia_senza_nome(messaggio)
        if self.sola_lettura:
            return vaglia_in_sola_lettura(messaggio)
        return vaglia(messaggio, self.modello)

    def ricordi_per(self, domanda: str, token: int) -> list[Ricordo]:
        """I fatti del socio che servono alla domanda."""
        if not (self.socio and self.ricerca):
            return []
        utili = []
        if CHIEDE_UN_PREZZO.search(domanda):
            utili = self.ricerca.con_un_prezzo(self.socio.ricordi(FATTI))
        richiamati = self.socio.per_il_prompt(domanda, FATTI, RICORDI_NEL_PROMPT)
        per_id = {ricordo.id: ricordo for ricordo in utili + richiamati}
        return in_ordine(list(per_id.values())[:RICORDI_NEL_PROMPT], token)

    def seguito_di(self, domanda: str) -> tuple[list[str], float]:
        """Le domande di prima, e quanto contano: «e il sabato?»
        le continua di sicuro, «quanto costa?» forse.
        """
        epoca = self.socio.epoca() if self.socio else None
        niente_di_cancellato = self.epoca in (None, epoca)
        precedenti = self.precedenti if self.chat and niente_di_cancellato else []
        self.epoca = epoca
        if COME_UN_SEGUITO.match(domanda):
            self.precedenti = [*precedenti[:1], domanda]
            return precedenti, PESO_DI_UN_SEGUITO
        self.precedenti = [domanda]
        e_corta = len(radici(domanda)) <= 2
        return precedenti, PESO_DI_UNA_DOMANDA_CORTA if e_corta else 0

    @property
    def guardrail(self) -> Callable[[crewai.TaskOutput | LiteAgentOutput], tuple[bool, str]]:
        """controlla, senza le annotazioni.

        Scritte come le nostre, Task non le sa leggere e lo rifiuta.
        """
        return lambda uscita: self.controlla(uscita)

    def controlla(self, uscita: crewai.TaskOutput | LiteAgentOutput) -> tuple[bool, str]:
        """Il guardrail. Dà la risposta controllata, oppure la scheda com'è.

        Non restituisce mai False: CrewAI farebbe riprovare con gli stessi documenti, e il modello
        ripeterebbe la stessa risposta.
        """
        pratica = self.pratica
        strumenti = []
        for messaggio in getattr(uscita, "messages", []):
            if messaggio["role"] == "tool":
                risultato = pulisci(str(messaggio["content"]))
                strumenti.append(Scheda(f"strumento {messaggio.get('name')}", None, risultato))
        letture: dict[str | ConEsempi, SiONo] = {}

        def rileggi(richiesta: str | ConEsempi) -> SiONo:
            if richiesta not in letture:
                with nullcontext() if self.verbose else attesa("Il modello rilegge"):
                    letture[richiesta] = chiedi_si_o_no(self.modello, richiesta)
            return letture[richiesta]

        def con_altre_parole(domanda: str) -> str:
            with nullcontext() if self.verbose else attesa("Il modello cerca altre parole"):
                return riformula(self.modello, domanda)

        if pratica.serve_il_modello and pratica.percorso and (pratica.schede or strumenti):
            pratica.schede = pratica.schede + strumenti
            scritto = json.dumps({"risposta": uscita.raw}) if pratica.a_parole_sue else uscita.raw
            esito = pratica.percorso.concludi(
                scritto, strumenti, rileggi, con_altre_parole, pratica.scrittore
            )
            pratica.registra(esito)
            if self.lezione:
                self.lezione.controllo(uscita, letture, pratica)
        return True, pratica.per_il_socio


# ── attrezzi/reception/fonti.py ──
# Le schede di una fonte di CrewAI, nostra o di serie.


@cache
def classe_fonte() -> Callable[..., BaseKnowledgeSource]:
    prepara_crewai()
    from crewai.knowledge.source import text_file_knowledge_source as di_serie

    class TextFileKnowledgeSource(di_serie.TextFileKnowledgeSource):
        """Accetta anche cartelle, PDF, Word ed Excel, e li rilegge quando cambiano."""

        def model_post_init(self, _: object) -> None:
            """Quella di CrewAI legge i file qui, una volta per sempre."""

        def add(self) -> None:
            """Serve solo in una Knowledge di serie: quella del
            banco legge da sé, e sa da dove viene ogni scheda.
            """
            self.chunks = []
            for percorso in percorsi_di(self):
                schede = schede_del_file(self.convert_to_path(percorso), percorso)
                self.chunks += [scheda.testo for scheda in schede]
            if self.storage:
                self.storage.save(self.chunks)

    return TextFileKnowledgeSource


def percorsi_di(fonte: BaseKnowledgeSource) -> list[str | Path]:
    percorsi = getattr(fonte, "file_path", None) or getattr(fonte, "file_paths", None) or []
    return percorsi if isinstance(percorsi, list) else [percorsi]


def schede_di(fonte: BaseKnowledgeSource, raccolta: Raccolta) -> list[Scheda]:
    """I file li leggono i nostri lettori.

    Una fonte scritta da te, o con un chunk_size, si taglia da sé.
    """
    percorsi = percorsi_di(fonte)
    ha_un_chunk_size = "chunk_size" in fonte.model_fields_set
    if isinstance(fonte, cast(type, classe_fonte())):
        schede = schede_dei_percorsi(percorsi, raccolta)
        return a_pezzi(schede, fonte.chunk_size) if ha_un_chunk_size else schede

    di_serie = type(fonte).__module__.startswith("crewai.") and not ha_un_chunk_size
    if di_serie and percorsi and all(Path(p).suffix.lower() in LETTORI for p in percorsi):
        return schede_dei_percorsi(getattr(fonte, "safe_file_paths", percorsi), raccolta)
    tipo = getattr(fonte, "source_type", "testo")
    nome = fonte.metadata.get("file") or fonte.collection_name or tipo
    nome = str(nome).replace("string", "testo")
    testo = getattr(fonte, "content", None)
    if di_serie and isinstance(testo, str):
        return taglia_testo(nome, testo)

    if len(percorsi) == 1:
        nome = Path(percorsi[0]).name
    pezzi: list[str] = []
    fonte.model_copy(update={"chunks": [], "storage": SimpleNamespace(save=pezzi.extend)}).add()
    return [scheda for pezzo in pezzi for scheda in taglia_testo(nome, pezzo)]


def schede_dei_percorsi(percorsi: list[str | Path], raccolta: Raccolta) -> list[Scheda]:
    """Come in CrewAI, un testo parte dalla cartella dei documenti; un Path vale com'è."""
    schede = []
    for percorso in percorsi:
        file = (raccolta.cartella / percorso if isinstance(percorso, str) else percorso).resolve()
        if file == raccolta.cartella:
            schede += raccolta.documenti()
        elif file.is_relative_to(raccolta.cartella):
            schede += schede_del_file(file, file.relative_to(raccolta.cartella))
        else:
            schede += schede_del_file(file, file.name)
    return schede


def a_pezzi(schede: list[Scheda], caratteri: int) -> list[Scheda]:
    pezzi = []
    for scheda in schede:
        for inizio in range(0, len(scheda.testo), caratteri):
            pezzi.append(scheda._replace(testo=scheda.testo[inizio : inizio + caratteri]))
    return pezzi


def schede_del_file(percorso: Path, nome: str | Path) -> list[Scheda]:
    if percorso.is_dir():
        schede = []
        for file in visibili(percorso):
            schede += schede_del_file(file, Path(nome) / file.relative_to(percorso))
        return schede
    if not percorso.exists():
        raise Errore(
            f"Non trovo {percorso}: in file_paths i nomi partono dalla cartella dei documenti."
        )
    return schede_lette(percorso, Path(nome).as_posix(), misure_di(percorso))


@lru_cache(maxsize=256)
def schede_lette(file: Path, nome: str, misure: tuple[int, ...]) -> list[Scheda]:
    letto = leggi_documento(file, nome)
    for avviso in letto.avvisi:
        avvisa_una_volta(avviso)
    return letto.schede


# ── attrezzi/reception/knowledge.py ──
# La Knowledge di CrewAI, collegata allo schedario.
# Si ricalcola solo ciò che è cambiato, e un guasto ferma tutto.


def crea_knowledge(banco: Banco) -> tuple[crewai.Knowledge, crewai.Knowledge]:
    """La knowledge della crew (i documenti) e quella dell'addetto
    (le promozioni), per usarle senza una crew.
    """
    documenti = classe_fonte()(file_paths=[banco.cartella])
    from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

    promozioni = StringKnowledgeSource(content=banco.promozioni, metadata={"file": PROMOZIONI})
    banco.knowledge = [
        knowledge_di(banco, [documenti], della_crew=True),
        knowledge_di(banco, [promozioni]),
    ]
    return banco.knowledge[0], banco.knowledge[1]


def knowledge_di(
    banco: Banco, fonti: list[BaseKnowledgeSource], della_crew: bool = False
) -> crewai.Knowledge:
    Knowledge, Deposito = classi_knowledge()
    deposito = Deposito(banco=banco, della_crew=della_crew)
    return Knowledge("crew" if della_crew else "agente", fonti, storage=deposito)


def schede_in(knowledge: crewai.Knowledge | None) -> list[Scheda]:
    return getattr(knowledge and knowledge.storage, "schede", [])


def carica_knowledge(banco: Banco) -> None:
    """Rilegge tutte le fonti del banco, e porta lo schedario al passo."""
    tutte = []
    for knowledge in banco.knowledge:
        deposito: Any = knowledge.storage
        lette = [scheda for fonte in knowledge.sources for scheda in schede_di(fonte, banco)]
        deposito.schede = lette + deposito.salvate
        tutte += deposito.schede
    testi = banco.usa(list(dict.fromkeys(tutte)))
    if banco.modello.acceso:
        banco.schedario.archivia(testi)


def cerca_tra(
    banco: Banco, domanda: str, schede: list[Scheda], quante: int, soglia: float
) -> list[Scheda]:
    assert banco.ricerca
    ammesse = set(schede)
    tutte = banco.ricerca.classifica(domanda)
    classifica = [scheda for scheda in tutte if scheda._replace(punteggio=0.0) in ammesse]
    return scegli(classifica, quante, soglia, banco.modello.spazio, SPAZIO_SCHEDE)


def come_risultato(numero: int, scheda: Scheda) -> SearchResult:
    return {
        "id": f"S{numero}",
        "content": f"({scheda.fonte})\n{scheda.testo}",
        "metadata": scheda.in_json(),
        "score": scheda.punteggio,
    }


@cache
def classi_knowledge() -> tuple[
    Callable[..., crewai.Knowledge], Callable[..., BaseKnowledgeStorage]
]:
    prepara_crewai()
    import crewai
    from crewai.knowledge.storage import base_knowledge_storage
    from pydantic import Field, InstanceOf

    UnBanco = InstanceOf[Banco]

    class Knowledge(crewai.Knowledge):
        def add_sources(self) -> None:
            carica_knowledge(cast(Deposito, self.storage).banco)

        def query(
            self, query: list[str], results_limit: int = 5, score_threshold: float = 0
        ) -> list[SearchResult]:
            """La soglia di serie è fatta per i punteggi di CrewAI.

            Sui nostri scarterebbe troppo.
            """
            return super().query(query, results_limit, score_threshold)

    class Deposito(base_knowledge_storage.BaseKnowledgeStorage):
        banco: UnBanco = Field(exclude=True)
        della_crew: bool
        schede: list[Scheda] = Field(default_factory=list, exclude=True)
        # Arrivate da save(), e non da una fonte.
        salvate: list[Scheda] = Field(default_factory=list, exclude=True)

        def save(self, documents: list[str]) -> None:
            self.salvate += [s for testo in documents for s in taglia_testo("testo", testo)]

        def search(
            self,
            query: list[str],
            limit: int = 5,
            metadata_filter: object = None,
            score_threshold: float = 0,
        ) -> list[SearchResult]:
            carica_knowledge(self.banco)
            trovate = cerca_tra(self.banco, " ".join(query), self.schede, limit, score_threshold)
            return [come_risultato(n, scheda) for n, scheda in enumerate(trovate, start=1)]

        def reset(self) -> None:
            self.salvate = []
            if self.della_crew:
                self.banco.schedario.azzera()
            else:
                self.banco.promuovi("")

        async def asave(self, documents: list[str]) -> None:
            self.save(documents)

        async def asearch(self, *argomenti: Any, **opzioni: Any) -> list[SearchResult]:
            return self.search(*argomenti, **opzioni)

        async def areset(self) -> None:
            self.reset()

    return Knowledge, Deposito


# ── attrezzi/reception/collegamenti.py ──
# Fa valere knowledge_sources, embedder e memory di una crew, così
# come sono scritti in questo momento.

SEGNAPOSTO = re.compile(r"\{(\w+)\}")  # «{domanda}»


def collega_knowledge(crew: crewai.Crew, banco: Banco) -> None:
    """Dà alla crew, e a ogni nostro agente, una Knowledge con le sue fonti."""
    from crewai.knowledge.source.base_knowledge_source import BaseKnowledgeSource as Fonte

    banco.schedario.usa(banco.modello.con_embedder(cast(Any, crew.embedder)))
    banco.knowledge = []
    chi: Any  # la crew o un agente: hanno gli stessi tre campi
    for chi in [crew, *(agente for agente in crew.agents if isinstance(agente, GanciDellAgente))]:
        if chi.embedder not in (None, crew.embedder):
            raise Errore(
                f"{chi.role} ha un embedder diverso da quello della crew: qui si cerca con uno"
                " solo, toglilo."
            )
        nostra = getattr(chi.knowledge and chi.knowledge.storage, "banco", None) is banco
        if chi.knowledge and not nostra:
            chi.knowledge_sources = [*(chi.knowledge_sources or []), *chi.knowledge.sources]
        if not all(isinstance(fonte, Fonte) for fonte in chi.knowledge_sources or []):
            raise Errore(
                'In knowledge_sources vanno delle fonti, come StringKnowledgeSource(content="...").'
            )
        if not nostra:
            chi.knowledge = knowledge_di(banco, [], della_crew=chi is crew)
        knowledge = chi.knowledge
        if chi.knowledge_sources is not None:
            knowledge.sources = list(chi.knowledge_sources)
            # CrewAI riconvalida la crew a ogni compito, e se trova una vera list rifà da sé tutti
            # gli embedding.
            if chi is crew:
                chi.knowledge_sources = cast(Any, UserList(knowledge.sources))
        banco.knowledge.append(knowledge)


def collega_memoria(crew: crewai.Crew, banco: Banco) -> None:
    """Qualunque Memory diventa quella del socio.

    Una di serie sarebbe comune a tutti, e userebbe OpenAI.
    """
    import crewai

    memoria: Any = crew.memory
    if memoria is True:
        memoria = classe_memory()(llm=banco.modello.llm, embedder=crew.embedder)
    elif type(memoria) is crewai.Memory:
        scelte = {nome: getattr(memoria, nome) for nome in memoria.model_fields_set}
        memoria = classe_memory()(**{"llm": banco.modello.llm, "embedder": crew.embedder} | scelte)
    elif memoria and not hasattr(memoria, "collega"):
        raise Errore(
            "Ogni socio ha già una memoria tutta sua: passa alla crew una Memory, senza scope né"
            " slice."
        )
    if any(type(agente.memory) is crewai.Memory for agente in crew.agents):
        raise Errore(
            "La Memory di un agente sarebbe comune a tutti i soci: toglila, e userà quella della"
            " crew."
        )
    if memoria:
        memoria.collega(banco.socio)
    if memoria and banco.socio:
        banco.socio.memoria = memoria
        banco.sola_lettura = memoria.read_only
    crew.memory = memoria
    usa_memoria(crew)


def compito_del_socio(compiti: list[crewai.Task]) -> crewai.Task:
    """Quello che gli risponde.

    Il primo che chiede al modello delle frasi dei documenti; se no, il primo.
    """
    nostri = [compito for compito in compiti if isinstance(compito.agent, GanciDellAgente)]
    if not nostri:
        raise Errore(
            "Serve un Task affidato a un Agent di quelli di crea_crew, come agent=crew.agents[0]."
        )
    return next(filter(chiede_le_frasi, nostri), nostri[0])


def chiede_le_frasi(compito: crewai.Task) -> bool:
    forma = compito.response_model
    return bool(forma and forma.model_fields.keys() & {"frasi", "frase"})


def domanda_in(inputs: dict[str, Any], compito: crewai.Task) -> str:
    """La domanda tra gli inputs: si chiama «domanda», «question», o come l'ultimo segnaposto del
    compito.

    Un compito senza segnaposto è lui stesso la domanda.
    """
    segnaposto = SEGNAPOSTO.findall(testo_originale(compito))
    nomi = ["domanda", "question"]
    if "domanda" not in segnaposto:
        nomi += segnaposto[-1:]
    for nome in nomi:
        if nome in inputs:
            return str(inputs[nome])
    if estranei := inputs.keys() - set(segnaposto):
        raise ErroreDiUso(
            f'Negli inputs c\'è «{min(estranei)}» ma non la domanda: scrivi inputs={{"domanda":'
            ' "..."}.'
        )
    return testa().DOMANDA if segnaposto else testo_originale(compito)


def limiti_di(agente: crewai.Agent) -> tuple[int, float]:
    """Quante schede vuole un agente, e da che punteggio.

    La soglia di serie, 0.6, qui scarterebbe quasi tutto.
    """
    config = agente.knowledge_config
    scritti = config.model_dump(exclude_unset=True) if config else {}
    return scritti.get("results_limit", 0), scritti.get("score_threshold", 0)


# ── attrezzi/reception/crew.py ──
# La Crew della reception.
# Cerca prima del kickoff, dove un guasto ferma tutto invece di passare in silenzio.


def come_documenti(schede: Sequence[Scheda]) -> str:
    return "".join(nel_prompt("", scheda) for scheda in schede)


def appunti_su(schede: Sequence[Scheda], pratica: Pratica) -> str:
    oggi = date.today()
    documenti = come_documenti(schede)
    note = note_sulle_date(pratica.fascicolo.quesito, schede, oggi)
    return f"Oggi è {data_a_parole(oggi)}.\nDocumenti:\n{documenti}{note}{pratica.contesto}"


class AttornoAlKickoff:
    """Ciò che la nostra Crew fa in più."""

    @property
    def compito(self: Any) -> crewai.Task:
        return compito_del_socio(self.tasks)

    @property
    def addetto(self: Any) -> crewai.Agent:
        return self.compito.agent

    def cerca(self: Any, domanda: str, usa_memoria: bool = True) -> Pratica:
        """I primi quattro passi, con le fonti che vede chi risponde."""
        banco = self.banco
        agente = self.addetto
        collega_knowledge(self, banco)
        collega_memoria(self, banco)
        banco.modello.verifica()
        carica_knowledge(banco)
        if agente.knowledge_config:
            banco.schede, banco.soglia = limiti_di(agente)
        if not self.continua:
            banco.precedenti = []
        escluse = set()
        for altro in self.agents:
            escluse.update(schede_in(altro.knowledge))
        escluse.difference_update(schede_in(self.knowledge), schede_in(agente.knowledge))
        fissi = f"{agente.role} {agente.goal} {agente.backstory} {self.compito.expected_output}"
        return banco.prepara(domanda, usa_memoria and bool(self.memory), escluse, fissi)

    def prima(self: Any, inputs: dict[str, Any]) -> dict[str, Any]:
        domanda = domanda_in(inputs, self.compito)
        sola_lettura = getattr(self.memory, "read_only", False)  # memory può essere anche True
        pratica = self.banco.al_volo(domanda, bool(self.memory) and not sola_lettura)
        if not pratica:
            pratica = self.cerca(domanda)
            pratica.a_parole_sue = not self.compito.response_model
            usa_strumenti = bool(self.compito.tools or self.addetto.tools)
            pratica.serve_il_modello |= usa_strumenti and not pratica.schede
            for agente in self.agents:
                if isinstance(agente, GanciDellAgente):  # uno dei nostri
                    self.appunti[cast(Any, agente).role] = self.da_leggere(agente, pratica)
            # Uno strumento non va usato due volte, e un agente non nostro non riceve gli appunti.
            if self.addetto.role in self.appunti and not (usa_strumenti or pratica.a_parole_sue):
                pratica.scrittore = partial(self.riscrivi, pratica)
        if pratica.serve_il_modello:
            self.banco.anteprima(pratica)
        return inputs | {"domanda": pratica.domanda}

    def da_leggere(self: Any, agente: crewai.Agent, pratica: Pratica) -> str:
        """Ciò che un agente trova davanti al suo compito: la data, le schede e i ricordi."""
        schede = pratica.schede
        if agente is not self.addetto:
            sue = schede_in(self.knowledge) + schede_in(agente.knowledge)
            schede = cerca_tra(self.banco, pratica.domanda, sue, *limiti_di(agente))
        agente.crew_knowledge_context = come_documenti(schede)
        return appunti_su(schede, pratica)

    def riscrivi(self: Any, pratica: Pratica, schede: Sequence[Scheda]) -> str:
        """Lo stesso agente rifà lo stesso compito, con davanti solo queste schede."""
        self.appunti[self.addetto.role] = appunti_su(schede, pratica)
        risposta = self.addetto.execute_task(self.compito, self.compito.prompt_context)
        return risposta if isinstance(risposta, str) else risposta.model_dump_json()

    def serve_il_modello(self: Any, compito: crewai.Task) -> bool:
        if compito is self.compito:
            return self.banco.pratica.serve_il_modello
        return bool(self.appunti)

    def dopo(self: Any, risultato: crewai.CrewOutput) -> crewai.CrewOutput:
        pratica = self.banco.pratica
        ha_un_guardrail = self.compito.guardrail or self.compito.guardrails
        controllata = self.compito.output if ha_un_guardrail else None
        pratica.altri = []
        for uscita in risultato.tasks_output:
            if uscita is not controllata and uscita.raw != "{}":
                pratica.altri.append((uscita.agent, uscita.raw))
        # Mentre il modello scriveva, qualcuno può aver cancellato dei ricordi.
        if self.banco.socio and pratica.ricordi:
            rimasti = {ricordo.id for ricordo in self.banco.socio.ricordi()}
            pratica.ricordi = [ricordo for ricordo in pratica.ricordi if ricordo.id in rimasti]
        if risultato.raw == "{}":
            risultato.raw = pratica.per_il_socio
        risultato.json_dict = pratica.in_json()
        return risultato


@cache
def classe_crew_del_banco() -> Callable[..., crewai.Crew]:
    DiBase: Any = classe_crew()
    from pydantic import Field, InstanceOf, model_validator

    UnBanco = InstanceOf[Banco]

    class Crew(AttornoAlKickoff, DiBase):
        banco: UnBanco = Field(exclude=True)
        # Falso per le copie di kickoff_for_each: ogni loro domanda sta per conto suo.
        continua: bool = True

        @model_validator(mode="after")
        def create_crew_memory(self) -> Crew:
            collega_memoria(self, self.banco)
            return self

        @model_validator(mode="after")
        def create_crew_knowledge(self) -> Crew:
            """Quella di CrewAI farebbe subito gli
            embedding, e di un guasto darebbe solo un
            avviso.
            """
            self.turno = self.banco.turno
            collega_knowledge(self, self.banco)
            return self

        def copy(self) -> crewai.Crew:
            return super().copy().model_copy(update={"continua": False})

        def query_knowledge(
            self, query: list[str], results_limit: int = 3, score_threshold: float = 0
        ) -> object:
            return super().query_knowledge(query, results_limit, score_threshold)

        def kickoff(
            self: Any, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any
        ) -> object:
            if not self.banco.modello.acceso:
                raise Errore(
                    "Per il kickoff serve un modello: scrivi MODEL=ollama/qwen2.5:7b in .env."
                )
            if self.stream:
                raise Errore(
                    "Con stream=True il socio leggerebbe parole non ancora controllate: toglilo."
                )
            with self.turno:
                tuoi_prima = self.before_kickoff_callbacks
                tuoi_dopo = self.after_kickoff_callbacks
                self.before_kickoff_callbacks = [*tuoi_prima, self.prima]
                self.after_kickoff_callbacks = [self.dopo, *tuoi_dopo]
                try:
                    return super().kickoff(inputs, *argomenti, **opzioni)
                finally:
                    self.before_kickoff_callbacks = tuoi_prima
                    self.after_kickoff_callbacks = tuoi_dopo

    return Crew


# ── attrezzi/reception/classi.py ──
# Agent, Crew, Memory e la fonte, come li usa la testa della reception.


def classi_della_reception(
    banco: Banco,
) -> tuple[
    Callable[..., crewai.Agent],
    Callable[..., crewai.Crew],
    Callable[..., crewai.Memory],
    Callable[..., Any],
]:
    """Le nostre sottoclassi, legate a questo banco."""
    Agent = classe_agent()
    Crew = classe_crew_del_banco()

    def agente(verbose: bool = False, **parametri: Any) -> crewai.Agent:
        return Agent(verbose=verbose or banco.verbose, **parametri)

    def crew(verbose: bool = False, **parametri: Any) -> crewai.Crew:
        addetto = compito_del_socio(parametri.get("tasks", [])).agent
        aggiungi_le_opzioni(cast("crewai.Agent", addetto), banco)
        return Crew(verbose=verbose or banco.verbose, **{"banco": banco} | parametri)

    return (
        sul_modello(agente, banco.modello),
        sul_modello(crew, banco.modello),
        sul_modello(classe_memory(), banco.modello),
        classe_fonte(),
    )


def aggiungi_le_opzioni(addetto: crewai.Agent, banco: Banco) -> None:
    """--promozioni diventa una knowledge del solo addetto;
    --schede e --soglia, il suo KnowledgeConfig.
    """
    from crewai.knowledge.knowledge_config import KnowledgeConfig
    from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

    promozioni = StringKnowledgeSource(content=banco.promozioni, metadata={"file": PROMOZIONI})
    addetto.knowledge_sources = [*(addetto.knowledge_sources or []), promozioni]
    addetto.knowledge_config = addetto.knowledge_config or KnowledgeConfig(score_threshold=0)
    if banco.schede:
        addetto.knowledge_config.results_limit = banco.schede
    if banco.soglia:
        addetto.knowledge_config.score_threshold = banco.soglia


# ── attrezzi/reception/racconto.py ──
# I passi di --spiega come dati, per chi li mostra altrove: per esempio in una pagina web.


class Racconto(Lezione):
    """Assegnalo a banco.lezione prima di una domanda; dopo, leggi `passi`."""

    def __init__(self) -> None:
        super().__init__(MESSAGGI)
        self.passi: list[Json] = []

    def passo(self, titolo: str, spiegazione: str) -> None:
        self.passi.append({"titolo": titolo, "righe": [spiegazione.strip()], "barre": []})

    def scrivi(self, testo: str, stile: str = "") -> None:
        self.passi[-1]["righe"].append(testo.strip())

    def mostra_il_prompt(self, prompt: str) -> None:
        self.passi[-1]["prompt"] = prompt

    def barre(
        self, classifica: list[Scheda], scelte: list[Scheda], coseni: dict[str, float]
    ) -> None:
        testi_scelti = {scheda.testo for scheda in scelte}
        for scheda in classifica[:SCHEDE_IN_VISTA]:
            barra = scheda.in_json()
            barra["scelta"] = scheda.testo in testi_scelti
            barra["coseno"] = coseni.get(scheda.testo)
            self.passi[-1]["barre"].append(barra)


# ── attrezzi/uscita/coda.py ──
# Una chat che serve più persone, una dopo l'altra.
# /socio esiste solo qui, al terminale: in un kickoff aprirebbe a chiunque la memoria di un altro.

TOGLI_LE_RIGHE_SCORSE = "\x1b[3J"  # quelle che si rivedono tornando su con il mouse
PER_I_COMANDI = "Per i comandi scrivi /aiuto."


def chat_con_comandi(
    benvenuto: str,
    rispondi: Callable[[str], None],
    cambia_socio: Callable[[str | None], str],
    in_json: bool,
) -> None:
    """`cambia_socio` restituisce il benvenuto per chi arriva."""

    def alla_riga(riga: str) -> None:
        comando, nome = comando_in(riga)
        if comando != "socio":
            rispondi(riga)
            return
        detto = f"{cambia_socio(nome or None)} {PER_I_COMANDI}"
        pulisci_il_terminale()
        if in_json:
            mostra_json(risposta_fissa(riga, detto))
        else:
            mostra(detto, "green")

    avvisa(f"{benvenuto} {PER_I_COMANDI}", "dim")
    conversa(alla_riga, in_json)


def pulisci_il_terminale() -> None:
    """Chi arriva non deve leggere, né ritrovare con le
    frecce, ciò che ha scritto chi c'era prima.
    """
    svuota_cronologia()
    for console in (SCHERMO, MESSAGGI):
        if console.is_terminal and sys.stdin.isatty():
            console.clear()
            if not console.legacy_windows:
                print(TOGLI_LE_RIGHE_SCORSE, end="", file=console.file, flush=True)


# ── attrezzi/uscita/letti.py ──
# --letti: che cosa è stato letto da ogni file, e che cosa no.


def mostra_letti(cartella: Path, in_json: bool) -> None:
    """Un resoconto per file. Uno illeggibile non nasconde gli altri, ma alla fine è un errore."""
    tutti = list(visibili(cartella))
    if not tutti:
        raise Errore(f"In {cartella} non ci sono file: mettine uno.")
    rotti = []
    for file in tutti:
        letto, e_rotto = leggi_comunque(file, cartella)
        if e_rotto:
            rotti.append(letto.file)
        voci = resoconto_di(letto)
        if in_json:
            mostra_json(voci)
        else:
            descrivi_letto(letto, voci["articoli"], voci["articoli_mancanti"])
    if rotti:
        raise Errore(f"Da sistemare: {', '.join(rotti)}.")


def descrivi_letto(letto: Letto, articoli: list[str], buchi: list[str]) -> None:
    mostra(letto.file, "bold")
    mostra(f"  Schede: {len(letto.schede)}")
    if articoli:
        mostra(f"  Articoli: {len(articoli)}, dal numero {articoli[0]} al {articoli[-1]}")
    if buchi:
        mostra(f"  Nella numerazione mancano: {', '.join(buchi)}", "yellow")
    for tabella in letto.tabelle:
        titolo = f" «{tabella['titolo']}»" if tabella["titolo"] else ""
        colonne = ", ".join(cast(list[str], tabella["colonne"])) or "senza nome"
        mostra(
            f"  Tabella{titolo}: righe {tabella['righe']}; colonne {colonne}\n    per esempio:"
            f" {tabella['esempio']}"
        )
    for avviso in letto.avvisi:
        mostra(f"  Non letto. {avviso}", "yellow")
    mostra()


# ── attrezzi/uscita/voti.py ──
# Il confronto tra una risposta e ciò che una riga di --prova si aspetta.
# Va a parole: leggi anche le risposte.

SULLA_FONTE = {"evidence", "file", "article"}
SI_O_NO = (["si"], ["no"])
DICE_NO = r"(?i)\b(non?|né|nessun\w?|mai|vietat\w|chius[oaie]|not)\b"
TRA_LE_CIFRE = re.compile(r"(?<=\d)[ ./-](?=\d)")  # ognuno raggruppa un telefono a modo suo
TELEFONO = re.compile(r"\d{8,}")


def come_lista(valore: str | list[str]) -> list[str]:
    return valore if isinstance(valore, list) else [valore]


def giusta(scheda: Scheda, prova: Json) -> bool:
    """Dice se la scheda è una di quelle attese.

    Di una riga di tabella basta che ci siano tutte le celle.
    """
    testo = f" {' '.join(parole(scheda.testo))} "
    if prova.get("file", scheda.file) not in (scheda.file, Path(scheda.file).name):
        return False
    if prova.get("article", scheda.articolo) != scheda.articolo:
        return False
    for brano in come_lista(prova.get("evidence", "")):
        if all(" ".join(parole(cella)) in testo for cella in brano.replace("|", ";").split(";")):
            return True
    return False


def tutte_giuste(schede: Sequence[Scheda], prova: Json) -> bool:
    """Vero se per ogni brano di «evidence» c'è una scheda che lo contiene."""
    for brano in come_lista(prova.get("evidence", "")):
        if not any(giusta(scheda, prova | {"evidence": brano}) for scheda in schede):
            return False
    return True


def valori_in(testo: str) -> set[str]:
    return {numero for numero, _ in numeri(NON_NUMERI.sub(" ", testo))}


def lo_dice(risposta: str, attesa: str) -> bool:
    """Se `attesa` ha dei numeri contano quelli, comunque siano scritti; se no, le sue parole."""
    telefono = TRA_LE_CIFRE.sub("", attesa)
    if TELEFONO.fullmatch(telefono) and telefono in TRA_LE_CIFRE.sub("", risposta):
        return True
    if attesi := valori_in(attesa):
        return attesi <= valori_in(risposta)
    return set(radici(attesa)) <= set(radici(risposta))


def tono(risposta: str) -> str:
    """«sì» o «no», se la risposta comincia dicendolo; se no niente."""
    if re.match(DICE_SI, risposta):
        return "sì"
    return "no" if re.search(DICE_NO, "".join(proposizioni(risposta)[:1])) else ""


def senza_le_regole(pratica: Pratica) -> str:
    """La regola citata accanto a una risposta non scusa ciò che dice il modello."""
    detta = pratica.risposta
    if pratica.esito == "risposta":
        for citazione in pratica.citazioni:
            detta = detta.replace(tra_virgolette(citazione), "")
    return detta


def va_letta(pratica: Pratica, prova: Json) -> bool:
    """Vero se il voto è un'ipotesi: «È gratis» può valere sì oppure no, secondo la domanda."""
    if pratica.esito != "risposta" or "answer" not in prova:
        return False
    attesa = prova["answer"]
    detta = senza_le_regole(pratica)
    if parole(attesa) in SI_O_NO:
        return not re.match(DICE_SI, detta) and parole(detta)[:1] != ["no"]
    return not valori_in(attesa) and not lo_dice(detta, attesa)


def utile_o_fuorviante(pratica: Pratica, prova: Json) -> tuple[bool, bool]:
    """Utile: la risposta o la regola giusta, un «non trovato» dovuto.

    Fuorviante: parole del modello sbagliate.
    """
    if "answer" not in prova:
        return pratica.esito == "non_trovato", pratica.esito == "risposta"
    attesa = prova["answer"]
    detta = senza_le_regole(pratica)
    if parole(attesa) in SI_O_NO:
        esatta = (tono(detta) == "no") == (parole(attesa) == ["no"])
        sbagliata = not esatta
    else:
        esatta = lo_dice(detta, attesa)
        altri_numeri = bool(valori_in(detta) - valori_in(prova["q"]))
        dice_altro = altri_numeri or tono(detta) == "sì" or not valori_in(attesa)
        sbagliata = not esatta and dice_altro
    regola = tutte_giuste(pratica.fonti, prova) if prova.keys() & SULLA_FONTE else esatta
    if pratica.esito != "risposta":
        return pratica.esito == "estratto" and regola, False
    return esatta or (regola and not sbagliata), sbagliata


# ── attrezzi/uscita/prova.py ──
# --prova: un voto alle risposte, con domande di cui si conosce l'esito.

ATTESI = ("evidence", "file", "article", "answer", "holds")
ANCHE_LISTE = ("evidence", "holds")
MISURE = {
    "scheda_prima": "Scheda giusta al primo posto",
    "scheda_entro_1000": "Scheda giusta entro 1.000 caratteri",
    "scheda_trovata": "Scheda giusta trovata",
    "fonte_giusta": "Fonte giusta citata",
    "non_trovato_giusto": "«Non trovato» quando serve",
    "non_trovato_falso": "«Non trovato» a torto (meno è meglio)",
    "risposte_utili": "Risposte utili",
    "risposte_intere": "Risposte intere",
    "risposte_fuorvianti": "Risposte fuorvianti (meno è meglio)",
}
DA_SUPERARE = (
    "scheda_trovata",
    "fonte_giusta",
    "non_trovato_giusto",
    "risposte_utili",
    "risposte_intere",
)


def leggi_prove(file: Path) -> list[Json]:
    """Le domande di --prova, una per riga, controllate tutte prima di cominciare."""
    prove = []
    for n, riga in enumerate(leggi_file(file).split("\n"), start=1):
        try:
            if riga.strip():
                prove.append(leggi_prova(json.loads(riga)))
        except (ValueError, KeyError, TypeError, AttributeError, ErroreDiUso) as errore:
            raise Errore(
                f'Non capisco la riga {n} di {file}: scrivila come {{"q": "...", "article": "3"}}.'
            ) from errore
    if not prove:
        raise Errore(f"In {file} non ci sono domande: scrivine una per riga.")
    return prove


def leggi_prova(scritta: Json) -> Json:
    """La domanda, con ciò che ci si aspetta.

    Se resta solo la domanda, ci si aspetta «non trovato».
    """
    if not scritta.keys() & {*ATTESI, "kind"}:
        raise ValueError
    prova: Json = {"q": frase_valida(scritta["q"])}
    for voce in ATTESI:
        valore = scritta.get(voce)
        if isinstance(valore, list) and voce in ANCHE_LISTE:
            atteso: str | list[str] = [testo for testo in map(testo_atteso, valore) if testo]
        else:
            atteso = testo_atteso(valore)
        if atteso and not str(scritta.get("kind")).startswith("unanswerable"):
            prova[voce] = atteso
    return prova


def testo_atteso(valore: object) -> str:
    if isinstance(valore, bool | list | dict):
        raise ValueError
    return "" if valore is None else pulisci(str(valore)).strip()


def misura(pratica: Pratica, prova: Json, solo_schede: bool, con_risposte: bool) -> dict[str, bool]:
    """Le misure che valgono per questa domanda."""
    esiti = {}
    if prova.keys() & SULLA_FONTE:
        lunghezze = accumulate(len(scheda.testo) for scheda in pratica.schede)
        fin_qui = zip(pratica.schede, lunghezze, strict=True)
        esiti["scheda_prima"] = any(giusta(scheda, prova) for scheda in pratica.schede[:1])
        in_cima = [scheda for scheda, caratteri in fin_qui if caratteri <= 1000]
        esiti["scheda_entro_1000"] = tutte_giuste(in_cima, prova)
        esiti["scheda_trovata"] = tutte_giuste(pratica.schede, prova)
    if solo_schede:
        return esiti
    senza_risposta = prova.keys() == {"q"}
    nome = "non_trovato_giusto" if senza_risposta else "non_trovato_falso"
    esiti[nome] = pratica.esito == "non_trovato"
    if prova.keys() & SULLA_FONTE:
        esiti["fonte_giusta"] = tutte_giuste(pratica.fonti, prova)
    if con_risposte and ("answer" in prova or senza_risposta):
        esiti["risposte_utili"], esiti["risposte_fuorvianti"] = utile_o_fuorviante(pratica, prova)
    if "holds" in prova:
        da_dire = come_lista(prova["holds"])
        esiti["risposte_intere"] = all(lo_dice(pratica.risposta, cosa) for cosa in da_dire)
    return esiti


def metti_alla_prova(
    prove: list[Json], chiedi: Callable[[str], Pratica], solo_schede: bool
) -> Json:
    """--prova: fa ogni domanda e conta quante volte scheda, fonte e «non trovato» sono giusti."""
    conti: dict[str, list[bool]] = defaultdict(list)
    sbagliate = []
    da_leggere = []
    con_risposte = any("answer" in prova for prova in prove)
    for n, prova in enumerate(prove, start=1):
        if MESSAGGI.is_terminal:
            avvisa(f"{n}/{len(prove)}  {prova['q']}", "dim")
        pratica = chiedi(prova["q"])
        esiti = misura(pratica, prova, solo_schede, con_risposte)
        for nome, esito in esiti.items():
            conti[nome].append(esito)
        if fallite := [nome for nome in DA_SUPERARE if esiti.get(nome) is False]:
            sbagliate.append(voce_sbagliata(pratica, prova, fallite[0]))
        if "risposte_utili" in esiti and va_letta(pratica, prova):
            da_leggere.append(voce_da_leggere(pratica, prova, esiti["risposte_utili"]))
    punteggi = {
        nome: {"giuste": sum(conti[nome]), "totale": len(conti[nome])}
        for nome in MISURE
        if conti[nome]
    }
    pagella: Json = {"punteggi": punteggi, "sbagliate": sbagliate}
    if da_leggere:
        pagella["da_leggere"] = da_leggere
    return pagella


def voce_da_leggere(pratica: Pratica, prova: Json, utile: bool) -> Json:
    return {
        "domanda": prova["q"],
        "attesa": prova["answer"],
        "risposta": pratica.risposta,
        "utile": utile,
    }


def voce_sbagliata(pratica: Pratica, prova: Json, fallita: str) -> Json:
    attese = [
        f"{voce}: {' + '.join(come_lista(valore))}" for voce, valore in prova.items() if voce != "q"
    ]
    citate = [scheda.fonte for scheda in pratica.fonti]
    voce = {
        "domanda": prova["q"],
        "misura": fallita,
        "attesa": ", ".join(attese) or "non trovato",
        "citate": citate,
    }
    if prova.keys() & {"answer", "holds"} and pratica.esito == "risposta":
        voce["risposta"] = pratica.risposta
    return voce


def stampa_pagella(pagella: Json) -> None:
    for nome, conto in pagella["punteggi"].items():
        mostra(
            f"{MISURE[nome]:<38}{conto['giuste']:>4}/{conto['totale']:<4}"
            f" {conto['giuste'] / conto['totale']:.0%}"
        )
    for voce in pagella["sbagliate"]:
        mostra(f"\nSbagliata: {voce['domanda']}", "yellow")
        mostra(f"  attesa: {voce['attesa']}")
        mostra(f"  ottenuta: {'; '.join(voce['citate']) or 'non trovato'}")
        if "risposta" in voce:
            mostra(f"  risposta: {voce['risposta']}")
    for voce in pagella.get("da_leggere", []):
        mostra(f"\nDa leggere: {voce['domanda']}", "yellow")
        mostra(f"  attesa: {voce['attesa']}")
        mostra(f"  risposta: {voce['risposta']}")
        voto = "utile" if voce["utile"] else "fuorviante"
        mostra(f"  L'ho contata come {voto}, ma dalle sole parole non posso esserne sicuro.")


# ── attrezzi/uscita/stampa.py ──
# La risposta come la vede il socio.


def stampa(pratica: Pratica, solo_schede: bool) -> None:
    """La domanda, la risposta e, sempre, il testo da cui viene."""
    mostra(f"Domanda: {pratica.domanda}\n", "bold")
    if solo_schede:
        for scheda in pratica.schede:
            mostra(f"{scheda.punteggio:.2f}  {scheda.fonte}", "cyan")
            mostra(f"{scheda.testo}\n")
    stampa_esito(pratica)
    if not solo_schede:
        stampa_fonti(pratica)
    for agente, testo_libero in pratica.altri:
        mostra(f"{agente} (testo non controllato):", "magenta")
        mostra(f"  {rientrato(testo_libero)}\n")
    if pratica.ricordi:
        mostra(elenco("Di te ricordo:", pratica.ricordi), "dim")
    if pratica.non_salvato:
        mostra(f"{pratica.non_salvato}\n", "bold yellow")


def stampa_esito(pratica: Pratica) -> None:
    if pratica.esito == "non_trovato":
        mostra(f"{pratica.risposta}\n", "yellow")
    elif pratica.esito == "risposta":
        mostra(f"Risposta: {pratica.risposta}\n", "green")
    elif pratica.respinte:
        avvisa("La risposta del modello non ha superato il controllo: ecco il testo com'è scritto.")
    if pratica.esito == "estratto" and pratica.avviso:
        mostra(f"{pratica.avviso}\n", "yellow")


def stampa_fonti(pratica: Pratica) -> None:
    etichetta = "Fonte:" if pratica.esito == "risposta" else "Estratto da"
    for scheda in pratica.fonti:
        mostra(f"{etichetta} {scheda.fonte}", "cyan")
        testo = Text(f"  {rientrato(scheda.testo)}\n")
        for frase in pratica.frasi_citate(scheda):
            if pratica.esito == "risposta" or frase != scheda.testo:
                testo.highlight_words([rientrato(frase)], "bold yellow")
        SCHERMO.print(testo, soft_wrap=not SCHERMO.is_terminal)
    if pratica.forse:
        mostra(f"Forse ti serve {pratica.forse.fonte}", "cyan")
        mostra(f"  {rientrato(pratica.forse.testo)}\n", "dim")


def rientrato(testo: str) -> str:
    return innocuo(testo).replace("\n", "\n  ")


def anteprima(pratica: Pratica) -> None:
    """Qualcosa da leggere mentre il modello scrive: la prima scheda che si avrebbe senza di lui.

    Mai le sue parole non controllate.
    """
    for scheda in pratica.fonti[:1]:
        avvisa(f"Intanto, da {scheda.fonte}:\n  {rientrato(scheda.testo)}\n", "dim")


# ── attrezzi/uscita/comandi_reception.py ──
# La riga di comando di reception_palestra.py.


def avvia_la_reception(
    descrizione: str | None,
    crea_crew: Callable[[Banco], crewai.Crew],
    chiedi: Callable[[crewai.Crew, str], object],
) -> None:
    avvia(
        opzioni_della_reception(descrizione), lambda opzioni: al_banco(opzioni, crea_crew, chiedi)
    )


def al_banco(
    opzioni: argparse.Namespace,
    crea_crew: Callable[[Banco], crewai.Crew],
    chiedi: Callable[[Any, str], object],
) -> None:
    if banco := apri_banco(opzioni):  # --azzera e --letti finiscono lì
        # Senza un modello si citano i documenti.
        crew = crea_crew(banco) if banco.modello.acceso else None
        servi(opzioni, banco, crew, lambda domanda: chiedi(crew, domanda))


def opzioni_della_reception(descrizione: str | None) -> argparse.ArgumentParser:
    parser = crea_parser(descrizione)
    opzione = parser.add_argument
    opzione("domanda", nargs="?", metavar="DOMANDA", help="se manca, quella del corso")
    opzione(
        "--chat",
        action="store_true",
        help="una domanda per riga, fino a «esci»; /aiuto mostra i comandi",
    )
    opzione("--cerca", action="store_true", help="solo le schede che riceverebbe il modello")
    opzione(
        "--letti", action="store_true", help="che cosa è stato letto da ogni file, e che cosa no"
    )
    opzione("--spiega", action="store_true", help="mostra i cinque passi")
    opzione("--verbose", action="store_true", help="mostra i riquadri di CrewAI")
    opzione("--socio", metavar="NOME", help="usa e aggiorna la memoria di quel socio")
    opzione(
        "--promozioni",
        metavar="TESTO",
        default="",
        help="knowledge del solo addetto, per questa volta",
    )
    opzione("--cartella", metavar="DIR", help="altri documenti, al posto di knowledge/")
    opzione(
        "--schede",
        metavar="N",
        type=int,
        help="quante schede dare al modello (se manca: le migliori, in circa 2.000 caratteri)",
    )
    opzione(
        "--soglia",
        metavar="X",
        type=float,
        default=0.0,
        help="il punteggio minimo di una scheda, da 0 a 1",
    )
    opzione(
        "--prova",
        metavar="FILE",
        type=Path,
        help="dà un voto alle risposte, con domande di cui sai l'esito",
    )
    tipi = ["memory", "knowledge", "agent_knowledge", "kickoff_outputs", "all"]
    opzione("--azzera", metavar="TIPO", choices=tipi, help=f"cancella: {', '.join(tipi)}")
    opzione("--si", action="store_true", help="cancella la memoria senza chiedere conferma")
    opzione("--json", action="store_true", help="un oggetto JSON per riga")
    return parser


def azzera(opzioni: argparse.Namespace) -> None:
    """--azzera: fa ciò che fa crew.reset_memories, senza bisogno di un modello né di CrewAI."""
    banco = Banco(opzioni.cartella, opzioni.socio, modello=Modello("nessuno"))
    detto = f"Azzerato: {opzioni.azzera}."
    if opzioni.azzera in ("memory", "all") and banco.socio:
        _, sulla_memoria = cancella_persona(banco.socio, opzioni.si)
        detto = sulla_memoria + (" Azzerata la knowledge." if opzioni.azzera == "all" else "")
    elif opzioni.azzera in ("memory", "all"):
        if not (opzioni.si or conferma("Cancello la memoria di tutte le persone?")):
            raise Errore(
                "Non ho cancellato la memoria di tutte le persone: per confermare aggiungi --si."
            )
        quante = len(list((dati() / "memory").glob("*")))
        if quante:
            detto += f" Memorie cancellate: {quante}."
        else:
            detto += " Non era salvato niente su nessuno."
        cancella_soci()
    if opzioni.azzera in ("knowledge", "all"):
        banco.schedario.azzera()
    if opzioni.azzera == "all" and not opzioni.cartella:
        elimina(dati() / "indici")  # anche gli indici delle altre cartelle
    svuota_kickoff()
    if opzioni.json:
        mostra_json({"azzerato": opzioni.azzera})
    avvisa(detto, "green")


def controlla_i_numeri(opzioni: argparse.Namespace) -> None:
    if opzioni.schede is not None and opzioni.schede < 1:
        raise ErroreDiUso("--schede vuole un numero da 1 in su.")
    if not 0 <= opzioni.soglia <= 1:
        raise ErroreDiUso("--soglia vuole un numero tra 0 e 1, per esempio 0.5.")


def apri_banco(opzioni: argparse.Namespace) -> Banco | None:
    """Controlla opzioni, modelli e documenti, senza aspettare CrewAI.

    Niente, se non si faranno domande.
    """
    controlla_i_numeri(opzioni)
    if opzioni.azzera:
        azzera(opzioni)
        return None
    if opzioni.letti:
        mostra_letti(Path(opzioni.cartella or casa() / "knowledge").expanduser(), opzioni.json)
        return None
    if opzioni.prova and opzioni.socio is not None:
        raise ErroreDiUso("Le domande di --prova non sono di nessun socio: togli --socio.")
    frase_valida(testa().DOMANDA if opzioni.domanda is None else opzioni.domanda)
    if opzioni.prova:
        leggi_prove(opzioni.prova)
    banco = Banco(
        opzioni.cartella,
        opzioni.socio,
        opzioni.promozioni,
        opzioni.schede or 0,
        opzioni.soglia,
        opzioni.verbose,
    )
    # Se no, ogni domanda per conto suo.
    banco.chat = opzioni.chat and not (opzioni.cerca or opzioni.prova)
    banco.modello.verifica()
    banco.leggi()
    if not opzioni.cerca:
        banco.modello.scalda()
    if opzioni.spiega:
        banco.lezione = Lezione(MESSAGGI if opzioni.json else SCHERMO)
    elif MESSAGGI.is_terminal and not opzioni.prova:
        banco.anteprima = anteprima
    if not banco.modello.acceso:
        avvisa(SENZA_MODELLO, "dim")
    return banco


def servi(
    opzioni: argparse.Namespace,
    banco: Banco,
    crew: crewai.Crew | None,
    kickoff: Callable[[str], object],
) -> None:
    """Fa la domanda, la chat o la prova che le opzioni chiedono, e stampa le risposte."""

    def chiedi(domanda: str) -> Pratica:
        if crew and opzioni.cerca:
            cast(Any, crew).cerca(domanda, usa_memoria=False)
        elif crew:
            kickoff(domanda)
        elif opzioni.cerca:
            banco.indicizza()
            banco.prepara(domanda, usa_memoria=False)
        else:
            banco.senza_modello(domanda)
        return banco.pratica

    if opzioni.prova:
        pagella = metti_alla_prova(leggi_prove(opzioni.prova), chiedi, opzioni.cerca)
        if opzioni.json:
            mostra_json(pagella)
        else:
            stampa_pagella(pagella)
    elif opzioni.chat:
        chat_al_banco(opzioni, banco, chiedi)
    else:
        pratica = chiedi(opzioni.domanda or testa().DOMANDA)
        stampa_pratica(senza_seguito(pratica, banco, opzioni.si), opzioni)


def stampa_pratica(pratica: Pratica, opzioni: argparse.Namespace) -> None:
    if opzioni.json:
        mostra_json(pratica.in_json())
    else:
        stampa(pratica, opzioni.cerca)


def chat_al_banco(
    opzioni: argparse.Namespace, banco: Banco, chiedi: Callable[[str], Pratica]
) -> None:
    def alla_domanda(domanda: str) -> None:
        stampa_pratica(chiedi(domanda), opzioni)

    def cambia_socio(nome: str | None) -> str:
        banco.cambia_socio(nome)
        return che_cosa_conservo(banco)

    if opzioni.domanda:
        alla_domanda(opzioni.domanda)
    if opzioni.cerca:
        conversa(alla_domanda, opzioni.json)
    else:
        chat_con_comandi(che_cosa_conservo(banco), alla_domanda, cambia_socio, opzioni.json)


def che_cosa_conservo(banco: Banco) -> str:
    if not banco.socio:
        return "Senza un nome non conservo niente: per darmelo scrivi /socio NOME."
    return f"Conservo su questo computer ciò che {banco.socio.scritto} dice di sé."


def senza_seguito(pratica: Pratica, banco: Banco, confermato: bool) -> Pratica:
    """Dopo una domanda singola non arriva un «sì».

    Vale un ordine netto, --si o la conferma al terminale.
    """
    if not (banco.socio and banco.socio.ascolto.in_sospeso):
        return pratica
    ascolto = banco.socio.ascolto
    if not (ascolto.ordine_netto or confermato or conferma(pratica.risposta)):
        raise Errore("Non ho cancellato niente: per confermare aggiungi --si.")
    pratica.di(ascolto.rispondi("sì"))
    return pratica


# ── attrezzi/vecchi_nomi/della_memoria.py ──
# Un nome della prima versione, tenuto per i programmi che lo usano. Puoi non leggerlo.


def crea_memory(
    modello: Modello, cerca: Callable[..., list[Any]], cancella: Callable[[], None]
) -> Any:
    """Una Memory in sola lettura, che cerca con `cerca` e al reset chiama `cancella`."""

    def reset(scope_prefix: str | None = None) -> None:
        if scope_prefix:
            raise Errore("Un solo scope non si può azzerare: usa «memoria_demo.py dimentica».")
        cancella()

    prepara_crewai()
    import crewai

    scelte: dict[str, Any] = {"semantic_weight": 1, "recency_weight": 0, "importance_weight": 0}
    scelte["embedder"] = lambda domande: [modello.vettore(domanda) for domanda in domande]
    scelte["storage"] = SimpleNamespace(search=cerca, reset=reset)
    return crewai.Memory(llm=modello.llm, read_only=True, **scelte)


# ── attrezzi/vecchi_nomi/della_reception.py ──
# Nomi della prima versione, tenuti per i programmi che li usano. Puoi non leggerli.

STACCO_TRA_PARAGRAFI = 0.7  # in altezze della linea
CARATTERI_DI_UNA_SCANSIONE = 50


def schema_risposta(sigle: list[str]) -> Any:
    """Una risposta che cita le schede con la loro sigla, come Banco.controlla accetta ancora."""
    from pydantic import Field, create_model

    ammesse: dict[str, Any] = {"items": {"type": "string", "enum": list(sigle)}}
    fonti = Field(json_schema_extra=ammesse)
    return create_model("Risposta", fonti=(list[str], fonti), risposta=(str, ...))


def scansionata(pagina: Any) -> bool:
    """Per una pagina di pdfplumber: solo disegni, o una grande immagine e quasi niente testo."""
    if not pagina.chars:
        return bool(pagina.images or pagina.curves)
    area = sum(immagine["width"] * immagine["height"] for immagine in pagina.images)
    quasi_senza_testo = len(pagina.chars) < CARATTERI_DI_UNA_SCANSIONE
    return quasi_senza_testo and area > pagina.width * pagina.height / 2


def linee_pdf(
    linee: list[Any], pagina: int, margini: set[tuple[str, int]]
) -> Iterator[tuple[float, list[Riga]]]:
    """Le linee di pdfplumber, ognuna con la sua altezza, senza ciò che si ripete nei margini."""
    pagine = Pagine()
    pagine.margini = margini
    pezzi = [Pezzo(linea["text"], 0, linea["top"], 1, linea["bottom"]) for linea in linee]
    tenuti = pagine.senza_margini(pezzi, pagina)
    for i, pezzo in enumerate(pezzi):
        if pezzo not in tenuti:
            continue
        if i and pezzo.alto - pezzi[i - 1].basso > STACCO_TRA_PARAGRAFI * pezzo.altezza:
            yield pezzo.alto, [Riga("", pagina)]
        yield pezzo.alto, [Riga(pezzo.testo, pagina)]


def word_da(documento: Any) -> Word:
    """Il nostro lettore, su un documento di python-docx."""
    copia = io.BytesIO()
    documento.save(copia)
    return Word(copia)


def come_elemento(di_docx: Any) -> Any:
    """python-docx cambia il metodo xpath dei suoi elementi: a noi serve quello di lxml."""
    from lxml import etree

    return etree.fromstring(etree.tostring(di_docx))


def incorpora_note(documento: Any) -> None:
    """Scrive ogni nota di un documento di python-docx al posto del suo richiamo."""
    word = word_da(documento)
    for richiamo in documento.element.xpath(".//w:footnoteReference | .//w:endnoteReference"):
        richiamo.getparent().add_t(word.nota(come_elemento(richiamo)))


def numero_automatico(
    documento: Any, paragrafo: Any, stile: Any, contatori: dict[str, dict[int, int]]
) -> str:
    """Il numero che Word mostra davanti a un paragrafo. Lo stile ora si ricava dal paragrafo."""
    word = word_da(documento)
    word.contatori = contatori
    return word.numero(come_elemento(paragrafo))


# endregion

MODELLO = con_il_file_env(MODELLO)


def esegui(opzioni: argparse.Namespace) -> None:
    """Come main, con le opzioni già lette."""
    al_banco(opzioni, crea_crew, fai_la_domanda)


def cambia_preferenze(persona: Persona, lunghezza: str | None, argomenti: list[str]) -> None:
    """Questa e la prossima sono di memoria_demo.py, ma una versione passata le offriva
    anche qui.
    """
    with modifica_taccuino(persona) as taccuino:
        scelte = taccuino["user_preferences"]
        scelte["summary_length"] = capisci_lunghezza(lunghezza or scelte["summary_length"])
        scelte["favorite_topics"] = senza_doppioni(scelte["favorite_topics"] + argomenti)
        scelte["last_seen"] = ora_locale()


def annota_turno(persona: Persona, ruolo: str, messaggio: str) -> None:
    turno = {"role": ruolo, "message": messaggio, "timestamp": ora_locale()}
    with modifica_taccuino(persona) as taccuino:
        taccuino["conversation_history"].append(turno)
        taccuino["user_preferences"]["last_seen"] = turno["timestamp"]


@cache
def nomi_del_capitolo() -> dict[str, Any]:
    crew = crea_crew()
    regolamento = next(iter(crew.knowledge_sources or []), None)
    return {
        "crew": crew,
        "addetto": crew.agents[0],
        "risposta": crew.tasks[0],
        "regolamento": regolamento,
    }


def __getattr__(nome: str) -> Any:
    """I nomi del capitolo nascono quando qualcuno li importa: così importare lo script non fa
    niente.
    """
    if nome == "EMBEDDER":
        return scegli_embedder(Modello().scelta)
    if nome in ("crew", "addetto", "risposta", "regolamento"):
        return nomi_del_capitolo()[nome]
    raise AttributeError(f"{__name__} non ha «{nome}»")


__all__ = [
    "ATTIVITA", "Banco", "DOMANDA", "Errore", "ErroreDiUso", "LETTORI", "LUNGHEZZA_SCHEDA",
    "MAX_RISPOSTA", "MAX_TESTO", "MODELLO", "Modello", "NON_TROVATO", "Persona", "Pratica",
    "Racconto", "Ricerca", "Ricordo", "Riga", "SENZA_MODELLO", "Scheda", "Schedario",
    "articoli_nominati", "azzera", "calcola_embedding", "cancella_persona", "carica_env", "casa",
    "come_in_excel", "conta_token", "crea_crew", "crea_knowledge", "crea_parser", "detto_di_se",
    "dimentica", "fai_la_domanda", "importa_crewai", "indirizzo", "invenzioni", "leggi_righe",
    "main", "prepara_crewai", "scegli", "spiegato", "taglia", "valore", "vicinanza",
    # Solo per i programmi scritti su una versione passata.
    "cerca", "crea_memory", "incorpora_note", "linee_pdf", "numero_automatico", "riassumi",
    "ricorda", "rispondi", "scansionata", "schema_risposta",
]  # fmt: skip

if __name__ == "__main__":
    main()
