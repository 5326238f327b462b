# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = [
#     "crewai[tools]==1.15.21", "chromadb", "httpx", "lancedb", "numpy", "ollama", "openai",
#     "openpyxl", "portalocker", "pydantic", "pystemmer", "python-dotenv>=1.2", "python-stdnum",
#     "rapidfuzz", "rich", "sentencex", "simplemma", "socksio",
# ]
# [tool.uv]
# exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Una memoria che dura tra un'esecuzione e l'altra, in tre passi: JSON, SQLite, Memory di CrewAI.

    uv run memoria_demo.py                                  la visita guidata: lanciala due volte
    uv run memoria_demo.py ricorda "Sono mancina."          salva un fatto
    uv run memoria_demo.py chat --socio Anna                una conversazione che conosce Anna

Impostazioni, nell'ambiente o nel file .env:
    MODEL      ollama/qwen2.5:7b, openai/gpt-4.1-mini oppure nessuno (salva, e cerca per parole)
    EMBEDDER   se manca: nomic-embed-text con Ollama, text-embedding-3-small con OpenAI
    OLLAMA_HOST, OPENAI_API_KEY, OPENAI_BASE_URL, FINESTRA, ATTESA_MASSIMA, CREWAI_STORAGE_DIR

Non simula mai una risposta: chat, riassumi e crew vogliono un modello vero.
Non cifra i dati e non chiede password: chi apre la cartella .crewai legge tutto.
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


# ── L'articolo: un taccuino JSON per ogni persona, che puoi aprire e correggere ──
#
#   {"user_preferences": {"summary_length": "medio", "favorite_topics": [], "last_seen": null},
#    "conversation_history": [{"role": "user", "message": "Ciao", "timestamp": "..."}]}
#
# modifica_taccuino lo carica all'inizio del «with» e lo salva alla fine. Vi lascia gli ultimi dieci
# turni, e li copia tutti in un archivio SQLite.


def cambia_preferenze(persona: Persona, lunghezza: str | None, argomenti: list[str]) -> None:
    with modifica_taccuino(persona) as taccuino:
        preferenze = taccuino["user_preferences"]
        preferenze["summary_length"] = capisci_lunghezza(lunghezza or preferenze["summary_length"])
        preferenze["favorite_topics"] = senza_doppioni(preferenze["favorite_topics"] + argomenti)
        preferenze["last_seen"] = ora_locale()


def annota_turno(persona: Persona, ruolo: str, messaggio: str) -> None:
    with modifica_taccuino(persona) as taccuino:
        taccuino["conversation_history"].append(
            {"role": ruolo, "message": messaggio, "timestamp": ora_locale()}
        )
        taccuino["user_preferences"]["last_seen"] = ora_locale()


# ── Il capitolo: la Memory di CrewAI, che ritrova per significato ──


def richiama(memoria: crewai.Memory, argomento: str) -> list[str]:
    """Prima del kickoff, per ogni agente. «shallow» cerca senza chiamare il modello."""
    return [
        trovato.record.content for trovato in memoria.recall(argomento, limit=5, depth="shallow")
    ]


def annota(memoria: crewai.Memory, scritto: str) -> list[str]:
    """Dopo il kickoff, per ogni compito."""
    return [appunto.content for appunto in memoria.remember_many(punti_chiave(scritto)[:3])]


def crea_crew(persona: Persona | None = None) -> crewai.Crew:
    """Il ricercatore e lo scrittore, che ripartono da ciò che hanno annotato le volte prima."""
    persona = persona or Persona(None, Modello())  # di chi è la memoria

    # Creano sottoclassi di quelle di CrewAI, con gli stessi parametri. In più salvano parola per
    # parola, nella cartella della persona, cancellano davvero e si fermano se la memoria non
    # risponde.
    Agent, Crew, Memory = classi_della_memoria(persona)
    from crewai import Task

    EMBEDDER = scegli_embedder(MODELLO)
    memoria = Memory(llm=MODELLO, embedder=EMBEDDER)

    ricercatore = Agent(
        role="Ricercatore",
        goal="Raccogliere fatti utili che non hai ancora annotato",
        backstory="Lavori con metodo e riparti sempre dai tuoi appunti.",
        llm=MODELLO,
        memory=memoria.scope("/agent/ricercatore"),  # il suo scope: lo scrittore non lo apre
    )
    scrittore = Agent(
        role="Scrittore",
        goal="Trasformare una ricerca in una guida chiara",
        backstory="Scrivi per chi comincia, e ogni guida aggiunge qualcosa alla precedente.",
        llm=MODELLO,
    )

    ricerca = Task(
        description="Fai una ricerca su: {argomento}",
        expected_output="Tre fatti nuovi, in italiano, uno per riga.",
        agent=ricercatore,
    )
    guida = Task(
        description="Con i risultati della ricerca, scrivi una guida su: {argomento}",
        expected_output="Una guida in italiano, di 120 parole al massimo.",
        agent=scrittore,
    )

    crew = Crew(
        agents=[ricercatore, scrittore],
        tasks=[ricerca, guida],
        memory=memoria.scope("/crew"),  # lo scope comune, per chi non ne ha uno suo
        # Questi due parametri CrewAI non li ha: lì è il modello a scegliere che cosa salvare.
        richiama=richiama,
        annota=annota,
    )
    return crew


def scrivi_guida(crew: crewai.Crew, argomento: str) -> Any:
    return crew.kickoff(inputs={"argomento": argomento})


def main() -> None:
    """Legge il comando e lo esegue. Per «crew», crea la crew e le fa scrivere la guida."""
    avvia_la_memoria(__doc__, crea_crew, scrivi_guida)


# region Copiato da attrezzi/ con «python -m attrezzi.incolla»: modifica là, non qui.
import argparse
import atexit
import errno
import gc
import hashlib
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
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from contextvars import copy_context
from datetime import datetime, timedelta, timezone
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache, partial
from itertools import combinations, pairwise, product
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import NamedTuple, Protocol, TypeVar, cast
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from rich.console import Console
from Stemmer import Stemmer

if TYPE_CHECKING:
    import chromadb
    import httpx
    import numpy
    import pydantic
    from chromadb.api import ClientAPI
    from crewai.memory.storage.lancedb_storage import LanceDBStorage
    from crewai.memory.types import MemoryMatch, MemoryRecord
    from crewai.tools import BaseTool
    from crewai.types.usage_metrics import UsageMetrics
    from crewai.utilities.types import LLMMessage
    from openpyxl.cell import Cell
    from openpyxl.worksheet.worksheet import Worksheet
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


# ── attrezzi/memoria/appunti.py ──
# Una Crew che richiama i suoi appunti prima del kickoff e ne salva
# di nuovi dopo, dove un guasto si vede.


def classi_della_memoria(
    persona: Persona,
) -> tuple[Callable[..., crewai.Agent], Callable[..., crewai.Crew], Callable[..., crewai.Memory]]:
    """Le nostre sottoclassi, legate a questa persona."""
    return (
        sul_modello(classe_agent(), persona.modello),
        sul_modello(partial(classe_crew_con_appunti(), persona=persona), persona.modello),
        sul_modello(partial(classe_memory(), persona=persona), persona.modello),
    )


def argomento_in(inputs: dict[str, Any]) -> str:
    if "argomento" not in inputs:
        raise ErroreDiUso('Negli inputs manca l\'argomento: scrivi inputs={"argomento": "..."}.')
    return frase_valida(str(inputs["argomento"]))


def richiama_appunti(crew: Any, memorie: dict[str, Any], argomento: str) -> dict[str, list[str]]:
    """Mette davanti a ogni agente ciò che ha annotato le volte prima."""
    richiamati = {}
    for chi, memoria in memorie.items():
        richiamati[chi] = crew.richiama(memoria, argomento) if memoria else []
        crew.appunti[chi] = elenco("I tuoi appunti delle volte scorse:", richiamati[chi])
    return richiamati


def salva_appunti(
    crew: Any, memorie: dict[str, Any], risultato: crewai.CrewOutput, epoca: str | None
) -> dict[str, list[str]]:
    scritti = [(uscita.agent, senza_pensieri(uscita.raw)) for uscita in risultato.tasks_output]
    salvati: dict[str, list[str]] = {chi: [] for chi, _ in scritti}
    with crew.persona.lucchetto:
        if crew.persona.intatta_da(epoca):
            for chi, testo in scritti:
                if memorie.get(chi):
                    salvati[chi] += crew.annota(memorie[chi], testo)
    return salvati


@cache
def classe_crew_con_appunti() -> Callable[..., crewai.Crew]:
    DiBase: Any = classe_crew()
    from pydantic import Field, InstanceOf, model_validator

    UnaPersona = InstanceOf[Persona]

    class Crew(DiBase):
        persona: UnaPersona = Field(exclude=True)
        richiama: Callable[..., list[str]] = Field(exclude=True)
        annota: Callable[..., list[str]] = Field(exclude=True)

        @model_validator(mode="after")
        def create_crew_memory(self) -> Crew:
            return self.con_la_sua_memoria()

        def con_la_sua_memoria(self) -> Crew:
            """Con memory=True, quella di CrewAI userebbe OpenAI e sarebbe comune a tutti."""
            if cast(object, self.memory) is True:  # type: ignore[has-type]
                llm = self.persona.modello.llm
                memoria = classe_memory()(llm=llm, embedder=self.embedder, persona=self.persona)
                self.memory = memoria.scope(SQUADRA)
            usa_memoria(self)
            return self

        def kickoff(
            self, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any
        ) -> crewai.CrewOutput:
            serve_un_modello(self.persona.modello, "crew")
            argomento = argomento_in(inputs or {})
            inputs = (inputs or {}) | {"argomento": argomento}
            with self.turno:
                self.con_la_sua_memoria()
                epoca = self.persona.epoca()
                memorie = {agente.role: agente.memory or self.memory for agente in self.agents}
                richiamati = richiama_appunti(self, memorie, argomento)
                risultato = super().kickoff(inputs, *argomenti, **opzioni)
            salvati = salva_appunti(self, memorie, risultato, epoca)
            risultato.raw = senza_pensieri(risultato.raw)
            risultato.json_dict = {
                "risposta": risultato.raw,
                "richiamati": richiamati,
                "salvati": salvati,
            }
            return risultato

    return Crew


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


# ── attrezzi/memoria/scambio.py ──
# Elencare, esportare e importare ciò che è salvato sulle persone.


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


# ── attrezzi/uscita/visita.py ──
# La visita guidata di memoria_demo.py, e le descrizioni di ciò che è salvato.


def visita_guidata() -> None:
    """I tre passi su una persona di esempio, così la tua memoria resta com'è."""
    persona = Persona("visita guidata", Modello())
    persona.modello.verifica()
    ultima_volta = leggi_taccuino(persona)["user_preferences"]["last_seen"]

    mostra("1. Il taccuino JSON", "bold magenta")
    if ultima_volta:
        mostra(
            f"Ci conosciamo già: l'ultima visita è del {ultima_volta[:16].replace('T', ' alle ')}."
            " Ricordo che:"
        )
    else:
        mostra("È la prima volta. Annoto due preferenze di esempio:")
    testa().cambia_preferenze(persona, None if ultima_volta else "corti", ["nuoto"])
    mostra(descrivi_preferenze(persona))

    mostra("\n2. L'archivio SQLite", "bold magenta")
    testa().annota_turno(
        persona, "user", f"Questa è la mia visita numero {len(storia(persona, ['visita'])) + 1}."
    )
    mostra(
        "Il taccuino tiene dieci turni, l'archivio tutti. Ecco gli ultimi con la parola «visita»:"
    )
    mostra("\n".join(map(descrivi_turno, storia(persona, ["visita"])[-3:])))

    mostra("\n3. La Memory di CrewAI", "bold magenta")
    fatto = "Ho l'abbonamento trimestrale."
    if ultima_volta:
        fatto = "Ho cambiato abbonamento: ora ho l'annuale."
    ricorda(persona, [fatto])
    mostra(f"Salvo «{fatto}» e cerco per {'significato' if persona.modello.acceso else 'parole'}.")
    mostra(descrivi_ricordi("Che abbonamento ho?", cerca(persona, "Che abbonamento ho?")))
    if ultima_volta:
        mostra(
            '\nPer ricominciare: uv run memoria_demo.py dimentica --tutto --socio "visita guidata"',
            "dim",
        )
    else:
        mostra("\nLancia di nuovo lo script: si ricorderà di questa visita.", "dim")


def descrivi_preferenze(persona: Persona) -> str:
    preferenze = leggi_taccuino(persona)["user_preferences"]
    file = persona.cartella / "agent_memory.json"
    righe = [
        f"Lunghezza dei riassunti: {preferenze['summary_length']}",
        f"Argomenti preferiti: {', '.join(preferenze['favorite_topics']) or 'nessuno'}",
        f"Taccuino: {file.relative_to(dati().parent)}",
    ]
    return "\n".join(righe)


def descrivi_turno(turno: Turno) -> str:
    chi = "tu" if turno["role"] == "user" else "agente"
    quando = (turno["timestamp"] or "senza data")[:16].replace("T", " ")
    return f"{quando}  {chi}: {turno['message']}"


def descrivi_ricordi(domanda: str, ricordi: list[Ricordo]) -> str:
    righe = [f"  {ricordo.punteggio:.2f}  [{ricordo.id}]  {ricordo}" for ricordo in ricordi]
    if (pertinenti := sum(ricordo.punteggio > 0 for ricordo in ricordi[:PERTINENTI])) < len(righe):
        righe.insert(pertinenti, "  Altri, che potrebbero aggiornarli:")
    return "\n".join([domanda, *(righe or ["  Non ricordo niente in proposito."])])


# ── attrezzi/uscita/comandi_memoria.py ──
# La riga di comando di memoria_demo.py.


def avvia_la_memoria(
    descrizione: str | None,
    crea_crew: Callable[[Persona], crewai.Crew],
    kickoff: Callable[[crewai.Crew, str], object],
) -> None:
    avvia(
        opzioni_della_memoria(descrizione),
        lambda opzioni: esegui_comando(opzioni, crea_crew, kickoff),
    )


def opzioni_della_memoria(descrizione: str | None) -> argparse.ArgumentParser:
    parser = crea_parser(descrizione)
    parser.set_defaults(json=False)
    comandi = parser.add_subparsers(dest="comando", metavar="COMANDO")

    def comando(nome: str, aiuto: str) -> Callable[..., argparse.Action]:
        """Aggiunge un comando, e restituisce la funzione che gli aggiunge le opzioni."""
        opzione = comandi.add_parser(nome, help=aiuto, description=aiuto).add_argument
        opzione("--socio", metavar="NOME", help="di chi è la memoria (se manca: quella personale)")
        opzione("--json", action="store_true", help="un oggetto JSON per riga")
        return opzione

    opzione = comando("preferenze", "mostra o cambia il taccuino")
    opzione("--lunghezza", metavar="L", help="corto, medio o lungo")
    opzione(
        "--argomento",
        metavar="A",
        action="append",
        default=[],
        help="aggiunge un argomento preferito",
    )
    comando("chat", "conversa, con preferenze, turni e ricordi alla mano")
    opzione = comando("riassumi", "riassume un file di testo e ne salva i punti chiave")
    opzione("file", metavar="FILE", type=Path)
    opzione = comando("storia", "i turni che contengono tutte le parole")
    opzione("parole", metavar="PAROLE", nargs="*")
    opzione = comando("ricorda", "salva dei fatti, ognuno tra virgolette")
    opzione("testi", metavar="TESTO", nargs="+")
    opzione = comando("cerca", "i ricordi utili a ogni domanda")
    opzione("domande", metavar="DOMANDA", nargs="+")
    opzione = comando("dimentica", "cancella dei ricordi, o tutta la persona")
    opzione("ids", metavar="ID", nargs="*")
    opzione("--tutto", action="store_true", help="cancella ricordi, turni e preferenze")
    opzione("--si", action="store_true", help="non chiede conferma")
    opzione = comando("crew", "ricercatore e scrittore, con la loro memoria")
    opzione("argomento", metavar="ARGOMENTO")
    comando("soci", "chi è salvato, con quanti fatti e da quando non si vede")
    comando("esporta", "tutto ciò che è salvato, in JSON")
    opzione = comando("importa", "legge un'esportazione o un agent_memory.json")
    opzione("file", metavar="FILE", type=Path)
    return parser


def esegui_comando(
    opzioni: argparse.Namespace,
    crea_crew: Callable[[Persona], crewai.Crew],
    kickoff: Callable[[crewai.Crew, str], object] = lambda crew, argomento: crew.kickoff(
        {"argomento": argomento}
    ),
) -> None:
    if not opzioni.comando:
        visita_guidata()
        return
    # Gli altri comandi funzionano anche con il server spento.
    usa_il_modello = opzioni.comando in ("ricorda", "cerca", "chat", "riassumi", "crew")
    persona = Persona(opzioni.socio, Modello("" if usa_il_modello else "nessuno"))
    if opzioni.comando in ("chat", "riassumi", "crew"):
        serve_un_modello(persona.modello, opzioni.comando)

    comandi = Comandi(persona, opzioni)
    if opzioni.comando == "crew":
        risultato: Any = kickoff(crea_crew(persona), opzioni.argomento)
        comandi.stampa(risultato.json_dict, descrivi_guida(risultato.json_dict))
    else:
        getattr(comandi, opzioni.comando)()


class Comandi:
    """Un metodo per ogni comando, con il suo stesso nome."""

    def __init__(self, persona: Persona, opzioni: argparse.Namespace) -> None:
        self.persona = persona
        self.opzioni = opzioni

    def stampa(self, oggetto: object, testo: str) -> None:
        if self.opzioni.json:
            mostra_json(oggetto)
        else:
            mostra(testo)

    def preferenze(self) -> None:
        argomenti = [frase_valida(argomento) for argomento in self.opzioni.argomento]
        if self.opzioni.lunghezza or argomenti:
            testa().cambia_preferenze(self.persona, self.opzioni.lunghezza, argomenti)
        preferenze = leggi_taccuino(self.persona)["user_preferences"]
        self.stampa(preferenze, descrivi_preferenze(self.persona))

    def storia(self) -> None:
        turni = storia(self.persona, self.opzioni.parole)
        for turno in turni:
            self.stampa(turno, descrivi_turno(turno))
        if not turni:
            avvisa("Nessun turno trovato.")

    def ricorda(self) -> None:
        for ricordo in ricorda(self.persona, self.opzioni.testi):
            voci = {"id": ricordo.id, "testo": ricordo.testo, "data": ricordo.data}
            self.stampa(voci, f"[{ricordo.id}]  {ricordo}")

    def cerca(self) -> None:
        if not self.persona.modello.acceso:
            avvisa(SENZA_MODELLO, "dim")
        for domanda in self.opzioni.domande:
            ricordi = cerca(self.persona, domanda)
            voci = {"domanda": domanda, "ricordi": [ricordo._asdict() for ricordo in ricordi]}
            self.stampa(voci, descrivi_ricordi(domanda, ricordi))

    def dimentica(self) -> None:
        if bool(self.opzioni.ids) == self.opzioni.tutto:
            raise ErroreDiUso("Indica gli id da dimenticare oppure --tutto, ma non entrambi.")
        if self.opzioni.ids:
            ids = [ricordo.id for ricordo in dimentica(self.persona, self.opzioni.ids)]
            self.stampa({"dimenticati": ids}, f"Dimenticato: {', '.join(ids)}")
            return
        c_era, detto = cancella_persona(self.persona, self.opzioni.si)
        self.stampa({"dimenticati": "tutto" if c_era else []}, detto)
        if self.opzioni.json:
            avvisa(detto, "dim")

    def soci(self) -> None:
        tutti = list(soci())
        for socio in tutti:
            visita = (socio["ultima_visita"] or "?")[:16].replace("T", " ")
            fatti = "?" if socio["fatti"] is None else socio["fatti"]
            self.stampa(socio, f"{socio['socio']}: fatti {fatti}, ultima visita {visita}")
        if not tutti:
            avvisa("Non è salvato nessun socio.")

    def chat(self) -> None:
        def al_messaggio(messaggio: str) -> None:
            turno = rispondi(self.persona, messaggio)
            self.stampa(turno, turno["risposta"])

        def cambia_persona(nome: str | None) -> str:
            self.persona = Persona(nome, self.persona.modello)
            return dove_conservo(self.persona)

        chat_con_comandi(
            dove_conservo(self.persona), al_messaggio, cambia_persona, self.opzioni.json
        )

    def riassumi(self) -> None:
        esito = riassumi(self.persona, self.opzioni.file)
        self.stampa(esito, esito["riassunto"])

    def esporta(self) -> None:
        mostra_json(esporta(self.persona), rientro=None if self.opzioni.json else 2)

    def importa(self) -> None:
        quanti = importa(self.persona, self.opzioni.file)
        di_chi = f"di {self.opzioni.socio}" if self.opzioni.socio else "personale"
        conto = f"ricordi {quanti['ricordi']}, turni {quanti['turni']}"
        self.stampa(quanti, f"Importati nella memoria {di_chi}: {conto}.")


def descrivi_guida(esito: Json) -> str:
    parti = []
    for chi, voci in esito["richiamati"].items():
        parti.append(elenco(f"{chi} ricorda:", voci or ["ancora niente"]))
    parti.append(f"{esito['risposta']}\n")
    for chi, voci in esito["salvati"].items():
        parti.append(elenco(f"{chi} ha salvato:", voci))
    return "\n".join(parti).rstrip()


def dove_conservo(persona: Persona) -> str:
    di_chi = f"di {persona.scritto}" if persona.scritto else "personale"
    return f"Conservo su questo computer i messaggi e le risposte, nella memoria {di_chi}."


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


# endregion

MODELLO = con_il_file_env(MODELLO)


def esegui(opzioni: argparse.Namespace) -> None:
    """Come main, con le opzioni già lette."""
    esegui_comando(opzioni, crea_crew, scrivi_guida)


def __getattr__(nome: str) -> Any:
    """I nomi del capitolo nascono quando qualcuno li importa: così importare lo script non fa
    niente.
    """
    if nome == "EMBEDDER":
        return scegli_embedder(Modello().scelta)
    if nome == "crew":
        globals()["crew"] = crea_crew()
        return globals()["crew"]
    raise AttributeError(f"{__name__} non ha «{nome}»")


__all__ = [
    "Errore", "ErroreDiUso", "MAX_RISPOSTA", "MODELLO", "Modello", "Persona", "Ricordo",
    "annota_turno", "archivia", "cambia_preferenze", "carica_env", "casa", "cerca", "conta_token",
    "crea_crew", "detto_di_se", "dimentica", "dividi", "esporta", "importa", "importa_crewai",
    "indirizzo", "leggi_taccuino", "main", "modifica_taccuino", "prepara_crewai", "riassumi",
    "ricorda", "rispondi", "storia",
    # Solo per i programmi scritti su una versione passata.
    "crea_memory",
]  # fmt: skip

if __name__ == "__main__":
    main()
