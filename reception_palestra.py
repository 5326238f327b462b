# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = [
#     "crewai[tools]==1.15.21", "chromadb", "httpx", "lancedb", "ollama", "openai", "openpyxl", "pdfplumber",
#     "portalocker", "posthog", "pydantic", "pystemmer", "python-docx", "python-dotenv>=1.2", "rich",
# ]
# [tool.uv]
# exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""La reception della palestra: risponde ai soci con i documenti di knowledge/ e ne mostra la fonte.

    uv run reception_palestra.py                            la domanda del corso
    uv run reception_palestra.py --spiega "Quanto costa?"   i cinque passi, uno per uno
    uv run reception_palestra.py --chat --socio Anna        una conversazione, con la memoria

Impostazioni, nell'ambiente o nel file .env:
    MODEL      ollama/qwen2.5:7b, openai/gpt-4.1-mini oppure nessuno (cita i documenti alla lettera)
    EMBEDDER   se manca: nomic-embed-text con Ollama, text-embedding-3-small con OpenAI
    OLLAMA_HOST, OPENAI_API_KEY, OPENAI_BASE_URL, CHROMA_URL, CREWAI_STORAGE_DIR, ATTESA_MASSIMA

Non legge le scansioni e non sa se un «sì» o un «no» è giusto: controlla articoli e numeri,
e sotto ogni risposta stampa il testo citato.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

DOMANDA = "Ho l'abbonamento trimestrale: posso portare mia sorella e quanto paga?"
NON_TROVATO = "Non trovato nei documenti della palestra: chiedi al personale della reception."
LUNGHEZZA_SCHEDA = 800  # in caratteri: un articolo più lungo viene diviso
SPAZIO_SCHEDE = 3000  # quanti caratteri di schede riceve il modello


def crea_crew(banco: Banco | None = None, **opzioni: Any) -> Any:
    """La crew della reception; le opzioni sono quelle di Banco. Da Python:

    crew = crea_crew(socio="Anna")
    print(crew.kickoff(inputs={"domanda": "A che ora aprite?"}).raw)
    """
    banco = banco or Banco(**opzioni)
    Agent, Task, Crew = importa_crewai(banco.modello)  # solo ora, perché è lento
    from crewai.knowledge.knowledge_config import KnowledgeConfig

    documenti, promozioni = crea_knowledge(banco)

    addetto = Agent(
        role="Addetto alla reception della palestra",
        goal="Dare ai soci risposte che si possano verificare nei documenti",
        backstory="Sei cortese e preciso. Preferisci dire «non lo so» piuttosto che tirare a indovinare.",
        llm=banco.modello.llm,
        knowledge=promozioni,  # la knowledge del solo addetto
        knowledge_config=KnowledgeConfig(results_limit=banco.schede, score_threshold=banco.soglia),
        verbose=banco.verbose,
    )
    compito = Task(
        description=ISTRUZIONI,
        expected_output='Un oggetto JSON con "fonti" e "risposta".',
        agent=addetto,
        guardrail=lambda uscita: banco.controlla(uscita),  # se respinge, il modello riprova una volta
        guardrail_max_retries=1,
    )

    def prima(inputs: dict[str, str]) -> dict[str, str]:
        # Si cerca qui, dove un guasto ferma tutto: più avanti CrewAI lo ignorerebbe e farebbe
        # rispondere l'addetto senza documenti.
        if not banco.modello.acceso:
            raise Errore("Per il kickoff serve un modello: scrivi MODEL=ollama/qwen2.5:7b in .env.")
        documenti.add_sources()
        promozioni.add_sources()
        banco.schede, banco.soglia = addetto.knowledge_config.results_limit, addetto.knowledge_config.score_threshold
        pratica = banco.prepara(inputs.get("domanda", DOMANDA))
        addetto.da_cercare = pratica.domanda if pratica.schede else ""
        addetto.ricordi, pratica.aperta = pratica.contesto, True
        compito.response_model = schema_risposta(list(pratica.sigle))
        return {"domanda": pratica.domanda}

    def dopo(risultato: Any) -> Any:
        risultato.json_dict, banco.pratica.aperta = banco.pratica.in_json(), False
        return risultato

    crew = Crew(
        agents=[addetto],
        tasks=[compito],
        knowledge=documenti,  # la knowledge di tutta la crew
        memory=banco.socio.memoria if banco.socio else crea_memory(banco.modello, lambda *_, **__: [], cancella_soci),
        before_kickoff_callbacks=[prima],
        after_kickoff_callbacks=[dopo],
        verbose=banco.verbose,
    )
    return crew


def azzera(opzioni: argparse.Namespace) -> None:
    """--azzera: è crew.reset_memories, e non ha bisogno di nessun modello."""
    banco = Banco(opzioni.cartella, opzioni.socio, modello=Modello("nessuno"))
    chi = f"di {opzioni.socio}" if banco.socio else "di tutte le persone"
    if opzioni.azzera in ("memory", "all") and not (opzioni.si or conferma(f"Cancello la memoria {chi}?")):
        raise Errore(f"Non ho cancellato la memoria {chi}: per confermare aggiungi --si.")
    crea_crew(banco).reset_memories(command_type=opzioni.azzera)
    if opzioni.azzera == "all" and not opzioni.cartella:
        elimina(dati() / "indici")  # anche gli indici delle altre cartelle
    if opzioni.json:
        mostra_json({"azzerato": opzioni.azzera})
    else:
        avvisa(f"Azzerato: {opzioni.azzera}.", "green")


def esegui(opzioni: argparse.Namespace) -> None:
    if opzioni.schede is not None and opzioni.schede < 1:
        raise ErroreDiUso("--schede vuole un numero da 1 in su.")
    if not 0 <= opzioni.soglia <= 1:
        raise ErroreDiUso("--soglia vuole un numero tra 0 e 1, per esempio 0.5.")
    if opzioni.azzera:
        return azzera(opzioni)
    if opzioni.prova and opzioni.socio is not None:
        raise ErroreDiUso("Le domande di --prova non sono di nessun socio: togli --socio.")
    domanda = frase_valida(DOMANDA if opzioni.domanda is None else opzioni.domanda)
    prove = leggi_prove(opzioni.prova) if opzioni.prova else []
    banco = Banco(
        opzioni.cartella, opzioni.socio, opzioni.promozioni, opzioni.schede or 0, opzioni.soglia, opzioni.verbose
    )
    banco.modello.verifica()
    banco.leggi()  # gli errori nei documenti si vedono subito, senza aspettare CrewAI
    crew = crea_crew(banco) if banco.modello.acceso and not opzioni.cerca else None
    if opzioni.spiega:
        banco.lezione = Lezione(MESSAGGI if opzioni.json else SCHERMO)
    if not banco.modello.acceso:
        avvisa(SENZA_MODELLO, "dim")

    def chiedi(domanda: str) -> Pratica:
        if opzioni.cerca or prove:
            banco.precedenti = []  # ogni domanda per conto suo
        if banco.lezione:
            banco.leggi()
            banco.lezione.taglio(banco.schedario)
        if crew:
            crew.kickoff(inputs={"domanda": domanda})
        else:
            banco.indicizza()
            banco.prepara(domanda, usa_memoria=not opzioni.cerca)
        return banco.pratica

    def rispondi(domanda: str) -> None:
        if opzioni.json:
            mostra_json(chiedi(domanda).in_json())
        else:
            stampa(chiedi(domanda), opzioni.cerca)

    if prove:
        (mostra_json if opzioni.json else stampa_pagella)(metti_alla_prova(prove, chiedi, opzioni.cerca))
        return
    if opzioni.domanda or not opzioni.chat:
        rispondi(domanda)
    if opzioni.chat:
        conversa(rispondi)


def main() -> None:
    parser = crea_parser()
    opzione = parser.add_argument
    opzione("domanda", nargs="?", metavar="DOMANDA", help="se manca, quella del corso")
    opzione("--chat", action="store_true", help="una domanda per riga, fino a «esci»")
    opzione("--cerca", action="store_true", help="solo le schede che riceverebbe il modello")
    opzione("--spiega", action="store_true", help="mostra i cinque passi")
    opzione("--verbose", action="store_true", help="mostra i riquadri di CrewAI")
    opzione("--socio", metavar="NOME", help="usa e aggiorna la memoria di quel socio")
    opzione("--promozioni", metavar="TESTO", default="", help="knowledge del solo addetto, per questa volta")
    opzione("--cartella", metavar="DIR", help="altri documenti, al posto di knowledge/")
    opzione("--schede", metavar="N", type=int, help="quante schede dare al modello (se manca: 3.000 caratteri)")
    opzione("--soglia", metavar="X", type=float, default=0.0, help="il punteggio minimo di una scheda, da 0 a 1")
    opzione("--prova", metavar="FILE", type=Path, help="dà un voto alle risposte, con domande di cui sai l'esito")
    tipi = ["memory", "knowledge", "agent_knowledge", "kickoff_outputs", "all"]
    opzione("--azzera", metavar="TIPO", choices=tipi, help=f"cancella: {', '.join(tipi)}")
    opzione("--si", action="store_true", help="azzera la memoria senza chiedere conferma")
    opzione("--json", action="store_true", help="un oggetto JSON per riga")
    avvia(parser, esegui)


# region Gli attrezzi: copiati da attrezzi/ con «python -m attrezzi.incolla». Modificali là, non qui.
import csv
import gc
import hashlib
import importlib
import io
import json
import logging
import math
import os
import re
import secrets
import shutil
import signal
import sqlite3
import sys
import tempfile
import textwrap
import unicodedata
import warnings
import zipfile
import zlib
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from datetime import datetime, timedelta, timezone
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate, groupby, islice, pairwise
from types import SimpleNamespace
from typing import NamedTuple, cast
from urllib.parse import urlsplit

import portalocker
from dotenv import dotenv_values
from dotenv.parser import parse_stream
from rich.console import Console
from rich.text import Text
from Stemmer import Stemmer

# ── attrezzi/base/errori.py ──
# Gli errori che chi usa lo script può capire e rimediare.


class Errore(Exception):
    """Un guasto spiegato a chi usa lo script: la causa e il rimedio."""


class ErroreDiUso(Errore):
    """Una richiesta che non si può accettare così com'è scritta."""


# ── attrezzi/base/parole.py ──
# Parole, frasi e la ricerca per parole.

PAROLE_VUOTE = set(
    """a ad agli ai al all alla alle allo anche c che chi ci coi col come con cosa cui d da dagli dai dal dall
    dalla dalle dallo degli dei del dell della delle dello di dove e ed era essere fra gli ha hai hanno ho i il
    in io l la le lei li lo loro lui ma me mi mia mie miei mio ne negli nei nel nell nella nelle nello noi non
    o per perche piu puo qual quale quali quando quanta quante quanti quanto quel quella quello questa questo
    se si sia siamo siete sono su sua sue sugli sui sul sull sulla sulle sullo suo suoi te ti tra tu tua tuo
    un una uno vi voi""".split()
)
RADICI = Stemmer("italian")


def parole(testo: str) -> list[str]:
    """Le parole di un testo, in minuscolo e senza accenti."""
    return re.findall(r"[^\W_]+", re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", testo.casefold())))


@lru_cache(maxsize=4096)
def radici(testo: str) -> list[str]:
    """Le parole che contano, ridotte alla radice: «ospite» e «ospiti» diventano uguali."""
    return RADICI.stemWords([parola for parola in parole(testo) if parola not in PAROLE_VUOTE])


class IndiceParole:
    """La ricerca per parole (BM25): una parola rara pesa più di una comune."""

    def __init__(self, testi: Iterable[str]) -> None:
        conteggi = [Counter(radici(testo)) for testo in testi]
        self.quanti = len(conteggi)
        media = sum(conteggio.total() for conteggio in conteggi) / self.quanti or 1
        self.dove: dict[str, dict[int, float]] = defaultdict(dict)
        for i, conteggio in enumerate(conteggi):
            freno = 0.3 + 0.9 * conteggio.total() / media  # un testo lungo ha più parole solo perché è lungo
            for radice, volte in conteggio.items():
                self.dove[radice][i] = 2.2 * volte / (volte + freno)

    def cerca(self, domanda: str) -> dict[int, float]:
        """Quanta parte della domanda c'è in ogni testo: circa 1 se c'è tutta."""
        trovate = [self.dove.get(radice, {}) for radice in sorted(set(radici(domanda)))]
        pesi = [math.log((self.quanti + 1) / (len(testi) + 0.5)) for testi in trovate]
        punteggi: dict[int, float] = defaultdict(float)
        for testi, peso in zip(trovate, pesi, strict=True):
            quota = peso / sum(pesi)
            for i, frequenza in testi.items():
                punteggi[i] += quota * frequenza
        return punteggi


def fondi(per_significato: dict[int, float], per_parole: dict[int, float]) -> dict[int, float]:
    """I cento testi migliori, con un punteggio da 0 a 1 che unisce le due ricerche."""
    punteggi = defaultdict(float, {i: 0.6 * punteggio for i, punteggio in per_parole.items()})
    # Ogni embedder ha la sua scala: la si stende dal testo più lontano (0) al più vicino (1).
    lontano, vicino = min(per_significato.values(), default=0), max(per_significato.values(), default=0)
    for i, somiglianza in per_significato.items():
        punteggi[i] += 0.4 * (1 - (vicino - somiglianza) / (vicino - lontano or 1))
    massimo = max([1, *punteggi.values()])
    return {i: punteggi[i] / massimo for i in sorted(punteggi, key=lambda i: -punteggi[i])[:100]}


# ── attrezzi/base/terminale.py ──
# Scrivere sul terminale: il testo degli utenti resta testo.

SCHERMO = Console(markup=False, emoji=False, highlight=False)
MESSAGGI = Console(markup=False, emoji=False, highlight=False, stderr=True)


def innocuo(testo: str) -> str:
    """Rende visibili i codici di controllo, che il terminale altrimenti eseguirebbe."""
    return re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", lambda codice: f"\\x{ord(codice[0]):02x}", testo)


class ConsoleInnocua(Console):
    """Fa lo stesso nei riquadri di CrewAI."""

    def render(self, renderable: Any, options: Any = None) -> Iterator[Any]:
        for pezzo in super().render(renderable, options):
            yield pezzo if pezzo.control else pezzo._replace(text=innocuo(pezzo.text))


def mostra(testo: str = "", stile: str = "") -> None:
    """Stampa un risultato."""
    SCHERMO.print(innocuo(testo), style=stile, soft_wrap=not SCHERMO.is_terminal)


def mostra_json(oggetto: Any, rientro: int | None = None) -> None:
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


def attesa(motivo: str) -> AbstractContextManager[Any]:
    """Una rotella che gira, solo sul terminale."""
    return MESSAGGI.status(f"{motivo}...", spinner="line") if MESSAGGI.is_terminal else nullcontext()


@contextmanager
def avanzamento(motivo: str, totale: int | None) -> Iterator[Callable[..., None]]:
    """Una barra di avanzamento, solo sul terminale; restituisce la funzione che la muove."""
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=MESSAGGI, transient=True, disable=totale == 0 or not MESSAGGI.is_terminal) as barra:
        yield partial(barra.update, barra.add_task(escape(motivo), total=totale))


def a_lotti(elementi: list[Any], motivo: str, quanti: int) -> Iterator[list[Any]]:
    """Consegna gli elementi pochi alla volta, mostrando l'avanzamento."""
    with avanzamento(motivo, len(elementi)) as aggiorna:
        for inizio in range(0, len(elementi), quanti):
            yield elementi[inizio : inizio + quanti]
            aggiorna(advance=quanti)


# ── attrezzi/base/testo.py ──
# Il testo come lo scrivono e lo salvano le persone.

MAX_BYTE, MAX_TESTO, MAX_FRASE = 50_000_000, 10_000_000, 2_000  # un file, tutto il testo, una domanda


def decodifica(byte: bytes) -> str:
    """Legge il testo come lo salvano davvero le persone: UTF-8, UTF-16 o Windows-1252."""
    if byte[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return pulisci(byte.decode("utf-32" if byte[2:4] == b"\0\0" else "utf-16"))
    if byte.count(0) > len(byte) / 3:  # UTF-16 senza BOM: un byte su due è zero
        return pulisci(byte.decode("utf-16-le" if byte[0] else "utf-16-be"))
    try:
        return pulisci(byte.decode("utf-8"))
    except UnicodeDecodeError:
        return pulisci(byte.removeprefix(b"\xef\xbb\xbf").decode("cp1252"))


def pulisci(testo: str) -> str:
    """Dà una sola forma ad accenti, spazi e a capo, e toglie i caratteri invisibili."""
    testo = re.sub(r"\r\n?|[\v\f\x85\u2028\u2029]", "\n", unicodedata.normalize("NFC", testo))
    testo = re.sub(r"[\xa0\u2000-\u200a\u202f]", " ", testo)
    return re.sub(r"[\x1a\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff]", "", testo)


def uniforma(testo: str) -> str:
    """La forma in cui si confrontano nomi e fatti: maiuscole, spazi e tipo di apostrofo non contano."""
    return " ".join(testo.casefold().replace("’", "'").split())


def impronta(testo: str) -> str:
    """Una sigla che cambia solo se cambia il testo."""
    return hashlib.sha256(testo.encode(errors="replace")).hexdigest()[:20]


def elenco(titolo: str, voci: list[Any]) -> str:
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
    return len(re.findall(rb" ?[a-z]{1,3}| ?[A-Z]{1,2}|[\s\S]", testo.encode()))


def senza_doppioni(voci: list[str]) -> list[str]:
    uniche: dict[str, str] = {}
    for voce in voci:
        uniche.setdefault(voce.casefold(), voce)
    return list(uniche.values())


# ── attrezzi/base/avvio.py ──
# La vita di uno script: le opzioni, la chat riga per riga, gli errori e l'uscita.


def righe_in_arrivo() -> Iterator[str]:
    """Le righe scritte al terminale, o quelle che arrivano da un file o da un altro programma."""
    if sys.stdin.isatty():
        while True:
            yield MESSAGGI.input("> ")
    elif cast(io.BufferedReader, sys.stdin.buffer).peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff"):
        yield from io.TextIOWrapper(sys.stdin.buffer, "utf-16")
    else:
        yield from map(decodifica, sys.stdin.buffer)


def conversa(rispondi: Callable[[str], None]) -> None:
    """Passa a `rispondi` una riga alla volta, fino a «esci» o alla fine dell'input."""
    if sys.stdin.isatty():
        avvisa("Scrivi «esci» per finire.", "dim")
    rifiutate = 0
    with suppress(EOFError):
        for riga in righe_in_arrivo():
            if riga.strip().lower() == "esci":
                break
            try:
                if riga.strip():
                    rispondi(frase_valida(riga))
            except ErroreDiUso as errore:
                avvisa(str(errore), "red")
                rifiutate += 1
    if rifiutate:
        raise ErroreDiUso(f"Righe rimaste senza risposta: {rifiutate}.")


def crea_parser() -> argparse.ArgumentParser:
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
    vars(argparse)["_"] = lambda frase: frasi.get(frase, frase)
    return argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)


def avvia(parser: argparse.ArgumentParser, programma: Callable[[argparse.Namespace], None]) -> None:
    """Legge le opzioni ed esegue il programma; di un errore mostra causa e rimedio, mai il traceback."""

    def interrompi(*_: Any) -> None:
        # Si può uscire di colpo, perché ogni scrittura è atomica; CrewAI invece aspetterebbe il modello.
        os.write(2, b"\x1b[?25h" * MESSAGGI.is_terminal + b"\nInterrotto. Quanto era salvato resta salvato.\n")
        os._exit(130)

    signal.signal(signal.SIGINT, interrompi)
    for flusso in (sys.stdout, sys.stderr):
        cast(io.TextIOWrapper, flusso).reconfigure(errors="replace")  # per le console non UTF-8
    opzioni = parser.parse_args()
    logging.disable(logging.CRITICAL)  # gli errori li spieghiamo noi, una volta sola
    warnings.simplefilter("ignore")
    if opzioni.json:  # su stdout deve finire solo il JSON
        SCHERMO.file, sys.stdout = sys.stdout, sys.stderr
    try:
        programma(opzioni)
        gc.freeze()  # inutile ripulire la memoria un attimo prima di uscire
    except BrokenPipeError:
        os._exit(1)
    except Exception as errore:
        causa: BaseException = errore
        while causa.__cause__ and not isinstance(causa, Errore | OSError):  # CrewAI avvolge gli errori nei suoi
            causa = causa.__cause__
        if isinstance(causa, OSError | sqlite3.Error):
            causa = Errore(f"Non riesco a scrivere sul disco ({causa}). Libera spazio o controlla i permessi.")
        elif not isinstance(causa, Errore):
            causa = Errore(f"Un guasto imprevisto, {errore!r}. Riprova e, se si ripete, segnalalo.")
        avvisa(f"Errore: {causa}", "red")
        sys.exit(2 if isinstance(causa, ErroreDiUso) else 1)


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
        raise Errore(f"Non riesco ad aprire {file} ({errore.strerror}): controlla nome e permessi.") from errore
    except UnicodeError:
        testo = "\0"
    if "\0" in testo:
        raise Errore(f"{file} è rovinato o non è un file di testo: salvalo di nuovo come testo UTF-8.")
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
    if cartella.exists():
        shutil.rmtree(cartella)


# ── attrezzi/base/impostazioni.py ──
# Le impostazioni, dall'ambiente o da .env, e le cartelle dello script.


def casa() -> Path:
    """La cartella dello script; per il comando installato, quella in cui ti trovi."""
    script = Path(__file__).resolve()
    comando = Path(sys.argv[0]).stem == script.stem.replace("_", "-") != script.stem
    return Path.cwd() if comando or script.parent.name.endswith("-packages") else script.parent


@cache
def carica_env() -> None:
    """Porta nell'ambiente le righe di .env che l'ambiente non ha già."""
    if not (file := casa() / ".env").is_file():
        if (casa() / ".env.txt").is_file():  # lo fa il Blocco note
            raise Errore(f"In {casa()} c'è .env.txt ma non .env: rinominalo in .env.")
        return
    testo = leggi_file(file)
    for riga in parse_stream(io.StringIO(testo)):
        if riga.error or (riga.key and riga.value is None):  # saltarla potrebbe far cambiare fornitore
            numero = riga.original.line + riga.original.string.split(riga.original.string.strip())[0].count("\n")
            raise Errore(f"Non capisco la riga {numero} di {file}: scrivila come NOME=valore.")
    for nome, valore in dotenv_values(stream=io.StringIO(testo)).items():
        if valore:
            os.environ.setdefault(nome.upper(), valore)


def impostazione(nome: str, predefinita: str = "") -> str:
    """Il valore di una variabile d'ambiente o di una riga di .env."""
    carica_env()
    return os.environ.get(nome, "").strip() or predefinita


def dati() -> Path:
    """La cartella in cui finisce tutto ciò che viene salvato."""
    return casa() / Path(impostazione("CREWAI_STORAGE_DIR", ".crewai")).expanduser()


def indirizzo(variabile: str, porta: int) -> str:
    """Completa l'indirizzo di un server («0.0.0.0», «:11434»...) e lo tiene fuori da ogni proxy."""
    scritto = impostazione(variabile)
    try:
        url = urlsplit(scritto if "://" in scritto else f"http://{scritto}")
        porta = url.port or (443 if url.scheme == "https" else porta)
    except ValueError as errore:
        raise Errore(f"{variabile}={scritto} non è un indirizzo: scrivi per esempio localhost:{porta}.") from errore
    host = "127.0.0.1" if url.hostname in (None, "0.0.0.0", "::") else url.hostname
    esclusi = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if esclusi != "*" and host not in esclusi.split(","):
        os.environ["no_proxy"] = f"{esclusi},{host}".lstrip(",")
    host = f"[{host}]" if ":" in host else host
    return f"{url.scheme}://{host}:{porta}{url.path.rstrip('/').removesuffix('/v1')}"


# ── attrezzi/base/numeri.py ──
# Numeri e articoli, in cifre o in lettere.

PICCOLI = "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici"
DECINE = "venti trenta quaranta cinquanta sessanta settanta ottanta novanta cento"
ORDINALI = "primo secondo terzo quarto quinto sesto settimo ottavo nono decimo".split()
ROMANI = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
PEZZI = {parola: n for n, parola in enumerate(f"{PICCOLI} sedici diciassette diciotto diciannove".split())}
PEZZI |= {"un": 1, "una": 1, "tré": 3, "trè": 3, "mille": 1000, "mila": 1000}
for decine, scritta in enumerate(DECINE.split(), start=2):
    PEZZI[scritta] = PEZZI[scritta[:-1]] = 10 * decine  # «venti», e il «vent» di «ventuno»
PEZZO = f"(?:{'|'.join(sorted(PEZZI, key=len, reverse=True))})"

CODA = "bis|ter|quater|quinquies|sexies|septies|octies|novies|decies"
ARTICOLO = re.compile(
    rf"""(?<![a-z]) art (?:icol[oi]|icles?|t)? (?![a-z]) \.? [ ]*                  # art., articolo, artt.
    (?: (?:numero|nr?) [.°º ]+ )? (?! un[a ] | secondo[ ](?:cui|il|l[a']) )
    ( \d+(?!\d) | (?: (?-i:[IVXLC]+) | {PEZZO}+ | {"|".join(ORDINALI)} ) (?![\w'’]) )  # 12, XII, dodici, primo
    [°º]? (?: [ .-]? ({CODA}) \b )?""",
    re.IGNORECASE | re.VERBOSE,
)
MISURA = r" ?(?:€|%|(?:eur[oi]?|ore|minut[oi]|giorn[oi]|settiman[ae]|mes[ei]|ann[oi]|volt[ae])\b)"
# «art. 3, 4 e 7» nomina tre articoli; «art. 3, 8 euro» uno; «ho comprato un articolo 2 giorni fa» nessuno.
VOCE = rf"\d+(?:-(?:{CODA}))?\b(?![,:]\d|{MISURA})"
RINVIO = re.compile(rf"\bart\. ({VOCE})(?:\.\d+)?((?:(?:, |-| ed? | o ){VOCE}(?!\.\d))*)")
MODI_DI_DIRE = {
    r"\bper ?100\b": "%",
    r"\bmezzogiorno\b": "12:00",
    r"\bmezzanotte\b": "24:00",
    r"(\d) euro e mezzo\b": r"\1,50 euro",
    r"(\d) e mezz[ao]\b": r"\1:30",
    r"(\d) e 1 quarto\b": r"\1:15",
    r"(\d)\.(?=\d{3}\b)": r"\1",  # il punto delle migliaia
}
# Parole che sembrano numeri: «un ospite», «se sei socio», «grazie mille». E le sigle delle schede.
NON_NUMERI = re.compile(
    rf"(?i)\bun[oa]?\b(?! euro| quarto)|(^|[.,:] |\b(se|non|tu|che|e|ma|ti|ne|quando) )sei\b(?!{MISURA})"
    r"|grazie mille|(?-i:\bS\d+\b)"
)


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
    for pezzo in re.findall(f"{PEZZO}(?={PEZZO}*$)", parola.lower()):
        if (n := PEZZI[pezzo]) == 1000:
            migliaia, resto = (resto or 1) * n, 0
        else:
            resto = (resto or 1) * n if n == 100 else resto + n
    return migliaia + resto


def numero_articolo(trovato: re.Match[str]) -> str:
    return f"{valore(trovato[1])}-{trovato[2].lower()}" if trovato[2] else str(valore(trovato[1]))


def in_cifre(testo: str) -> str:
    """Riscrive un testo in una forma sola: «l'Articolo tre dice otto» diventa «l'art. 3 dice 8»."""
    testo = " ".join(re.sub(r"[*_`]", "", testo).split())
    testo = re.sub(rf"(?i)\b({'|'.join(ORDINALI)}|\d+[°º]) articolo\b(?! \d)", r"articolo \1", testo)
    testo = ARTICOLO.sub(lambda trovato: f"art. {numero_articolo(trovato)}", testo).lower()
    testo = re.sub(rf"\b{PEZZO}+(?=euro|\b)", lambda trovato: str(valore(trovato[0])), testo)
    for modo, cifre in MODI_DI_DIRE.items():
        testo = re.sub(modo, cifre, testo)
    return testo


def articoli_nominati(testo: str) -> set[str]:
    """I numeri degli articoli di cui un testo parla, come «3» e «7-bis»."""
    return {voce for primo, altri in RINVIO.findall(in_cifre(testo)) for voce in re.findall(VOCE, primo + altri)}


def numeri(testo: str) -> Iterator[tuple[str, str]]:
    """Gli altri numeri di un testo (8 = 8,00 = otto; 7:00 = 7), ognuno con ciò che misura, se si capisce."""
    testo = RINVIO.sub(" ", in_cifre(testo))
    for trovato in re.finditer(r"(\d+)(?:([.,:])(\d+))?", testo):
        prima, dopo = testo[max(0, trovato.start() - 10) : trovato.start()], testo[trovato.end() :][:30]
        if re.match(r" ?(€|eur)", dopo) or re.search(r"(?<!\d)(?<!\d )(€|\beuro?) ?$", prima):
            tipo = "prezzo"
        elif trovato[2] == ":" or (re.search(r"\b(d?alle|ore) $", prima) and not re.match(MISURA, dopo)):
            tipo = "orario"
        else:
            seguito = re.match(r" ?%| ([a-zà-ù]+)", dopo)
            tipo = "numero" if seguito and seguito[1] not in PAROLE_VUOTE else ""
        decimali = (trovato[3] or "").rstrip("0")
        yield f"{valore(trovato[1])},{decimali:0<2}" if decimali else str(valore(trovato[1])), tipo


# ── attrezzi/base/predefiniti.py ──
# Le scelte che ogni script fa in testa. Qui ci sono quelle che valgono per un modulo importato da solo.

MODELLO = "openai/gpt-4.1-mini"  # vale se MODEL manca ma c'è una chiave di OpenAI


# ── attrezzi/base/lucchetti.py ──
# Fare a turno, tra processi e tra thread.


def lucchetto(nome: str) -> portalocker.RLock:
    """Fa entrare un processo alla volta; se quello muore, il sistema lo riapre da sé."""
    (dati() / "lucchetti").mkdir(parents=True, exist_ok=True)
    return portalocker.RLock(dati() / "lucchetti" / impronta(nome), timeout=float("inf"), check_interval=0.02)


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


# ── attrezzi/modelli/modello.py ──
# Il modello di chat e il suo embedder.

PREFISSI = {  # alcuni embedder vogliono sapere se un testo è una domanda o un documento
    "nomic-embed": ("search_query: ", "search_document: "),
    "embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    "mxbai-embed": ("Represent this sentence for searching relevant passages: ", ""),
    "multilingual-e5": ("query: ", "passage: "),
}
FINESTRA, MAX_RISPOSTA = 4096, 600  # in token: oltre la finestra, Ollama taglia il prompt senza dirlo
SENZA_MODELLO = "Senza modello cerco per parole. Per accenderlo scrivi MODEL=ollama/qwen2.5:7b nel file .env."


class Modello:
    """Il modello di chat scelto da MODEL, con il suo embedder. Con «nessuno» non è acceso."""

    def __init__(self, scelta: str = "") -> None:
        scelta = scelta or impostazione("MODEL", MODELLO if impostazione("OPENAI_API_KEY") else "nessuno")
        self.acceso = scelta.lower() != "nessuno"
        if not self.acceso:
            scelta = "ollama/nessuno"  # un Agent vuole comunque un LLM: questo non viene mai chiamato
        elif scelta.lower().startswith("gpt-") and ":" not in scelta and "/" not in scelta:
            scelta = f"openai/{scelta.lower()}"
        fornitore, _, self.nome = scelta.partition("/")
        if not (fornitore and self.nome):
            esempio = f"ollama/{scelta.strip('/') if '/' not in scelta else 'qwen2.5:7b'}"
            raise Errore(f"MODEL={scelta} non dice dove gira il modello. Per Ollama scrivi MODEL={esempio}")
        self.fornitore = fornitore.lower().removesuffix("_chat")
        self.locale = self.fornitore == "ollama"
        predefinito = "nomic-embed-text" if self.locale else "text-embedding-3-small"
        self.embedder = impostazione("EMBEDDER", predefinito).removeprefix("ollama/").removeprefix("openai/")
        self.url = impostazione("OPENAI_BASE_URL", "https://api.openai.com/v1")
        if self.locale:
            self.url = indirizzo("OLLAMA_HOST", 11434)
        if not re.fullmatch(r"[1-9]\d{0,5}", attesa := impostazione("ATTESA_MASSIMA", "120")):
            raise Errore(f"ATTESA_MASSIMA={attesa} non va bene: scrivi un numero di secondi, per esempio 120.")
        self.attesa = int(attesa)
        # I token che restano a noi, tolti quelli della risposta e delle frasi che aggiunge CrewAI.
        self.spazio = FINESTRA - MAX_RISPOSTA - 300 if self.locale and self.acceso else 30_000
        self.firma = ""  # identifica l'embedder, dopo verifica(): vettori di firme diverse non si mescolano
        self.ragiona = False
        self.vettore = lru_cache(maxsize=16)(lambda domanda: self.vettori([domanda], domande=True)[0])

    def verifica(self) -> None:
        """Controlla i modelli prima di cominciare: dopo, CrewAI nasconderebbe il guasto."""
        if self.firma or not self.acceso:
            return
        if not self.locale:
            if not impostazione("OPENAI_API_KEY"):
                raise Errore("Manca la chiave di OpenAI, che serve anche all'embedder: scrivi OPENAI_API_KEY in .env.")
            self.firma = impronta(self.url + self.embedder)
            return
        import httpx

        with self.guasti(self.nome), httpx.Client(base_url=self.url, timeout=min(10, self.attesa)) as server:
            self.ragiona = "thinking" in self.capacita(server, self.nome, "completion")
            self.capacita(server, self.embedder, "embedding")
            versioni = {m["name"]: m.get("digest") for m in server.get("/api/tags").json()["models"]}
        nome = self.embedder if ":" in self.embedder else f"{self.embedder}:latest"
        self.firma = impronta(f"{nome} {versioni.get(nome)}")

    def capacita(self, server: Any, nome: str, richiesta: str) -> list[str]:
        """Chiede a Ollama che cosa sa fare un modello, e offre di scaricarlo se manca."""
        risposta = server.post("/api/show", json={"model": nome})
        if risposta.status_code == 404 and conferma(f"A Ollama manca {nome}. Lo scarico?"):
            self.scarica(nome)
            risposta = server.post("/api/show", json={"model": nome})
        with self.guasti(nome):
            scheda = risposta.raise_for_status().json()
        if scheda.get("remote_host"):
            raise Errore(f"{nome} gira nel cloud, e i dati uscirebbero dal computer: scegli un modello locale.")
        if richiesta not in (capacita := scheda.get("capabilities", [richiesta])):
            if richiesta == "embedding":
                raise Errore(f"{nome} non è un embedder: scrivi in .env, per esempio, EMBEDDER=embeddinggemma")
            raise Errore(f"{nome} non è un modello di chat: scrivi in .env, per esempio, MODEL=ollama/qwen2.5:7b")
        return capacita

    def scarica(self, nome: str) -> None:
        """Fa «ollama pull», con la barra di avanzamento."""
        import ollama

        try:
            with avanzamento(f"Scarico {nome}", None) as aggiorna:
                for passo in ollama.Client(self.url, timeout=self.attesa).pull(nome, stream=True):
                    aggiorna(total=passo.total, completed=passo.completed)
        except ollama.ResponseError as errore:
            raise Errore(f"Non ho potuto scaricare {nome} ({errore.error}). Riprova: ollama pull {nome}") from errore

    def vettori(self, testi: list[str], domande: bool = False) -> list[list[float]]:
        """L'embedding di ogni testo: la lista di numeri che ne rappresenta il significato."""
        prefissi = next((p for nome, p in PREFISSI.items() if nome in self.embedder.lower()), ("", ""))
        ingressi = [prefissi[0 if domande else 1] + testo for testo in testi]
        with self.guasti(self.embedder):
            try:
                vettori = self.chiama_embedder(ingressi)
            except Exception as errore:
                if "context length" not in str(errore) or max(map(len, testi)) < 50:
                    raise
                # Un testo è troppo lungo per l'embedder: invece di troncarlo, si fa la media delle sue metà.
                meta = [self.vettori([t[: len(t) // 2], t[len(t) // 2 :]], domande) for t in testi]
                vettori = [[(x + y) / 2 for x, y in zip(*coppia, strict=True)] for coppia in meta]
            if len(vettori) != len(testi) or not all(vettori):
                raise ValueError("mancano dei vettori")
        return vettori

    @cached_property
    def chiama_embedder(self) -> Callable[[list[str]], Any]:
        """La chiamata all'embedder, con la libreria del suo fornitore."""
        if self.locale:
            import ollama

            locale = ollama.Client(self.url, timeout=self.attesa / 2)
            return lambda testi: locale.embed(self.embedder, testi, truncate=False).embeddings
        import openai

        remoto = openai.OpenAI(base_url=self.url, timeout=self.attesa / 2, max_retries=1)
        return lambda testi: [d.embedding for d in remoto.embeddings.create(model=self.embedder, input=testi).data]

    @cached_property
    def llm(self) -> Any:
        """Il modello di chat, come lo vuole CrewAI."""
        prepara_crewai()
        from crewai import LLM

        scelte: dict[str, Any] = {"timeout": self.attesa / 2, "max_retries": 1}  # gpt-5 rifiuta temperature
        if self.locale:
            scelte = {"timeout": self.attesa, "max_retries": 0, "temperature": 0, "max_tokens": MAX_RISPOSTA}
        with self.guasti(self.nome):
            if self.fornitore in ("ollama", "openai"):
                return LLM(model=self.nome, provider=self.fornitore, base_url=self.url, **scelte)
            return LLM(model=f"{self.fornitore}/{self.nome}", timeout=self.attesa)

    @contextmanager
    def guasti(self, nome: str) -> Iterator[None]:
        """Traduce ogni guasto del modello `nome` in un Errore con la causa e il rimedio."""
        try:
            yield
        except Errore:
            raise
        except (Exception, SystemExit) as errore:
            raise Errore(self.diagnosi(errore.__cause__ or errore, errore, nome)) from errore

    def diagnosi(self, causa: BaseException, errore: BaseException, nome: str) -> str:
        """Sceglie il messaggio adatto a un guasto."""
        testo = f"{errore!r} {causa!r}"
        codice = next((c for e in (errore, causa) if (c := getattr(getattr(e, "response", e), "status_code", 0))), 0)
        chi = "openai" if nome == self.embedder else self.fornitore
        server = f"Ollama ({self.url})" if self.locale else "OpenAI" if chi == "openai" else chi
        if extra := re.search(r"crewai\[[\w-]+\]", testo):
            return f"Per {chi} manca un pacchetto. Lancia lo script con: uv run --with '{extra[0]}' ..."
        if codice in (401, 403) or "_API_KEY" in testo:
            chiave = (re.findall(r"[A-Z]+_API_KEY", testo) or [f"{'ollama' if self.locale else chi}_api_key"])[0]
            return f"La chiave per {server} manca o è sbagliata: correggi {chiave.upper()} in .env."
        if "insufficient_quota" in testo:
            return f"Il credito su {server} è finito: ricaricalo, oppure scegli in MODEL un modello di Ollama."
        if codice == 429:
            return f"{server} ha ricevuto troppe richieste: aspetta un minuto e riprova."
        if codice == 404:
            rimedio = f"Scaricalo con: ollama pull {nome}" if self.locale else "Controlla MODEL ed EMBEDDER in .env."
            return f"{server} non ha il modello {nome}. {rimedio}"
        if re.search("timeout|timed out", testo, re.I):
            return f"{server} non risponde in tempo: riprova o, se è solo lento, alza ATTESA_MASSIMA in .env."
        if re.search("connect|ReadError|ProtocolError", testo, re.I):
            rimedio = "Avvialo con: ollama serve" if self.locale else "Controlla la rete e OPENAI_BASE_URL."
            return f"Non riesco a raggiungere {server}. {rimedio}"
        rimedio = "Riavvia Ollama (ollama serve) e riprova." if self.locale else "Riprova tra poco."
        return f"{server} ha dato un errore con {nome}: {' '.join(str(errore).split())[:200]}. {rimedio}"


# ── attrezzi/modelli/squadra.py ──
# Agent e Crew, per fare una sola chiamata al modello e non lasciare tracce su disco.


@lru_cache(maxsize=1)
def importa_crewai(modello: Modello) -> tuple[Any, Any, Any]:
    """Agent, Task e Crew, ritoccati per fare una sola chiamata e non lasciare tracce su disco."""
    prepara_crewai()
    import crewai
    from openai import LengthFinishReasonError
    from pydantic import ValidationError

    class Agent(crewai.Agent):
        max_iter: int = 1
        max_retry_limit: int = 0
        respect_context_window: bool = False
        da_cercare: str = ""
        ricordi: str = ""

        def _get_knowledge_search_query(self, task_prompt: str, task: Any) -> str:
            return self.da_cercare  # CrewAI farebbe riscrivere la domanda al modello

        def _retrieve_memory_context(self, task: Any, task_prompt: str) -> str:
            return f"{task_prompt}\n\n{self.ricordi}\n\n"  # richiamati prima del kickoff, dove gli errori si vedono

        def create_agent_executor(self, tools: Any = None, task: Any = None) -> None:
            super().create_agent_executor(tools, task)
            esecutore: Any = self.agent_executor  # altrimenti questi due segnaposto sparirebbero dal testo
            esecutore.tools_names, esecutore.tools_description = "{tool_names}", "{tools}"

        def execute_task(self, task: Any, context: Any = None, tools: Any = None) -> Any:
            if self.knowledge and not self.da_cercare:
                return "{}"  # senza niente da leggere, il modello non viene chiamato
            if modello.ragiona:  # il ragionamento consumerebbe tutti i token della risposta
                modello.llm.additional_params["reasoning_effort"] = "none"
            with modello.guasti(modello.nome), nullcontext() if self.verbose else attesa("Il modello scrive"):
                try:
                    return super().execute_task(task, context, tools)
                except (ValidationError, LengthFinishReasonError):
                    return "{}"  # una risposta fuori schema non è un guasto: la respinge il guardrail

    class Crew(crewai.Crew):
        tracing: bool | None = False

        def _add_memory_tools(self, tools: Any, memory: Any) -> Any:
            return tools  # i modelli piccoli rifiutano gli strumenti della memoria

        def _store_execution_log(self, *argomenti: Any, **opzioni: Any) -> None:
            """CrewAI copierebbe il prompt, ricordi compresi, in un database comune a tutti."""

        def reset_memories(self, command_type: str) -> None:
            super().reset_memories(command_type)
            svuota_kickoff()

    return Agent, crewai.Task, Crew


# ── attrezzi/documenti/schede.py ──
# Le due forme di un documento: le righe lette e le schede tagliate.


class Riga(NamedTuple):
    """Una riga di documento, di qualunque formato. I titoli cominciano con #, come in Markdown."""

    testo: str
    pagina: int | None = None
    riga: int | None = None  # solo per le righe di una tabella
    tabella: str = ""  # il titolo di quella tabella
    articolo: str | None = None  # il numero dell'articolo che comincia qui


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
        return self.titolo.split(" › ")[-2:] if self.titolo and not self.articolo else []

    @property
    def fonte(self) -> str:
        posti = {"art.": self.articolo, "pag.": self.pagina, "riga": self.riga}
        return ", ".join([self.file, *self.titoli, *(f"{nome} {posto}" for nome, posto in posti.items() if posto)])

    @property
    def da_indicizzare(self) -> str:
        """Il testo con il suo contesto: a una riga di tabella serve sapere che viene dal «listino»."""
        titoli = [titolo for titolo in self.titoli if not self.testo.startswith(titolo)]
        return self.testo if self.articolo else ": ".join([Path(self.file).stem, *titoli, self.testo])

    def in_json(self) -> dict[str, Any]:
        return {nome: v for nome, v in self._asdict().items() if v or nome in ("articolo", "punteggio")}


# ── attrezzi/documenti/tabelle.py ──
# Le tabelle di ogni formato: a ogni valore il nome della sua colonna.


def da_tabella(tabella: Iterable[Iterable[Any]], titolo: str = "", pagina: int | None = None) -> Iterator[Riga]:
    """Ogni riga di una tabella, con il nome della colonna accanto a ogni valore."""
    tutte = (
        {c: " ".join(cella.split()) for c, cella in enumerate(riga) if cella and cella.strip()} for riga in tabella
    )
    for piene in separa_tabelle({n: celle for n, celle in enumerate(tutte, start=1) if celle}):
        titoli, (inizio, colonne) = titolo, trova_colonne(list(piene.values()))
        for i, (n, celle) in enumerate(piene.items()):
            sopra = " › ".join(filter(None, [titoli, " ".join(dict.fromkeys(celle.values()))]))
            if i < inizio and len(sopra) <= 150:
                titoli = sopra
            elif i < inizio or not colonne:
                testo = "; ".join(dict.fromkeys(celle.values()) if i < inizio else celle.values())
                yield Riga(testo, pagina, n, titoli)
            elif i > inizio:
                testo = "; ".join(f"{colonne[c]}: {cella}" if c in colonne else cella for c, cella in celle.items())
                yield Riga(testo, pagina, n, titoli)


def separa_tabelle(righe: dict[int, dict[int, str]]) -> Iterator[dict[int, dict[int, str]]]:
    """Un foglio può avere più tabelle, una sotto l'altra, divise da una riga vuota o da un titolo."""
    tabella: dict[int, dict[int, str]] = {}
    titoli: dict[int, dict[int, str]] = {}  # non si sa ancora di quale tabella sono
    for n, celle in righe.items():
        chiude = n - 1 in tabella and n + 1 not in righe  # come una nota in fondo
        if len(set(celle.values())) == 1 and not chiude:
            titoli[n] = celle
            continue
        if n - 1 not in tabella and nuove_colonne(celle, righe.get(n + 1, {}), list(islice(tabella.values(), 50))):
            yield tabella
            tabella = {}
        tabella |= titoli | {n: celle}
        titoli = {}
    yield tabella | titoli


def nuove_colonne(riga: dict[int, str], sotto: dict[int, str], sopra: list[dict[int, str]]) -> bool:
    """Vero se la riga ha solo nomi, e ne ripete uno della tabella sopra o passa dai prezzi agli orari (o viceversa)."""

    def dati_in(righe: list[dict[int, str]]) -> set[str]:
        forme = [forma(cella) for celle in righe for cella in celle.values()]
        return {"orari" if "#:#" in cella else "numeri" for cella in forme if "#" in cella}

    if dati_in([riga]) or not (dati_in([sotto]) and dati_in(sopra)):
        return False
    ripete = set(riga.values()) & set(trova_colonne(sopra)[1].values())
    return bool(ripete) or ("orari" in dati_in([sotto])) != ("orari" in dati_in(sopra))


def forma(cella: str) -> str:
    """Una cella con # al posto dei numeri. Un anno resta, perché può essere il nome di una colonna."""
    return re.sub(r"\b(?!20\d\d\b)\d+", "#", cella)


def trova_colonne(righe: list[dict[int, str]]) -> tuple[int, dict[int, str]]:
    """Dove comincia la tabella, sotto gli eventuali titoli, e i nomi delle colonne se li ha."""
    larghezze = [len(set(riga.values())) for riga in righe]  # le celle unite valgono per una
    meta = max(larghezze, default=0) / 2
    for i, (riga, sotto) in enumerate(pairwise(righe)):
        sotto_solo_nomi = not re.search(r"\d", "".join(sotto.values()))
        if 1 < larghezze[i] < len(riga) and larghezze[i + 1] == len(sotto) and sotto_solo_nomi:
            # Un'intestazione su due righe: «Prezzo» sopra «Soci» e «Ospiti».
            return i + 1, {
                c: nome if riga.get(c, nome) == nome else f"{riga[c]} {nome}" for c, nome in (riga | sotto).items()
            }
        if larghezze[i] <= meta or (sotto_solo_nomi and max(sotto) > max(riga)):
            continue  # è un titolo
        # «Mensile; 45» sopra «Annuale; 400» è già un dato.
        e_un_dato = any(cella != forma(cella) == forma(sotto.get(c, "")) for c, cella in riga.items())
        return i, {} if e_un_dato else riga
    return 0, {}


# ── attrezzi/documenti/excel.py ──
# Il lettore dei fogli Excel.


def da_excel(file: Path) -> Iterator[Riga]:
    """Excel: tutti i fogli, con i valori scritti come li mostra il programma."""
    from openpyxl import load_workbook

    for foglio, formule in zip(load_workbook(file, data_only=True), load_workbook(file), strict=True):
        valori = {}
        for (riga, colonna), cella in foglio._cells.items():  # le sole celle usate, ovunque siano
            if cella.value is not None:
                valori[riga, colonna] = come_in_excel(cella.value, cella.number_format)
            elif cella.data_type == "n" and formule.cell(riga, colonna).data_type == "f":
                raise Errore(f"In {file} la formula in {cella.coordinate} non ha un valore: apri il file e salvalo.")
        for unite in foglio.merged_cells.ranges:
            valori |= dict.fromkeys(unite.cells, valori.get((unite.min_row, unite.min_col), ""))
        colonne, usate = sorted({c for _, c in valori}), {r for r, _ in valori}
        righe = (
            [valori.get((r, c)) for c in colonne] if r in usate else [] for r in range(1, max(usate, default=0) + 1)
        )
        yield from da_tabella(righe, foglio.title)


def come_in_excel(contenuto: Any, formato: str) -> str:
    """Una cella con le date, gli orari, i decimali e l'euro del suo formato."""
    if isinstance(contenuto, timedelta):
        return "{}:{:02}".format(*divmod(round(contenuto.total_seconds() / 60), 60))
    if isinstance(contenuto, datetime):
        return f"{contenuto:%d/%m/%Y %H:%M}".removesuffix(" 00:00")
    if isinstance(contenuto, bool):
        return "sì" if contenuto else "no"
    if not isinstance(contenuto, int | float):
        return f"{contenuto:%H:%M}" if hasattr(contenuto, "hour") else str(contenuto)
    if re.search(r'(?<!["\\])%', formato):  # un % tra virgolette è solo scritto accanto
        contenuto *= 100
    decimali = re.search(r"\.([0#]+)", formato)
    cifre = f"{contenuto:.{len(decimali[1])}f}" if decimali else f"{contenuto:.12g}"
    return cifre.replace(".", ",") + ("%" if "%" in formato else " €" if "€" in formato else "")


# ── attrezzi/documenti/pdf.py ──
# Il lettore dei PDF.


def da_pdf(file: Path) -> Iterator[Riga]:
    """PDF: le righe e le tabelle di ogni pagina, dall'alto in basso."""
    import pdfplumber

    margini: set[tuple[str, int]] = set()
    colonne: list[Any] = []  # quelle di una tabella arrivata in fondo alla pagina
    with pdfplumber.open(file) as pdf:
        for n, pagina in enumerate(pdf.pages, start=1):
            if scansionata(pagina):
                raise Errore(f"La pagina {n} di {file} è una scansione: passala a un programma OCR o usa l'originale.")
            blocchi, resto, di_prima, colonne = [], pagina, colonne, []
            for tabella in pagina.find_tables():
                celle, (_, alto, _, basso) = tabella.extract(), tabella.bbox
                if len(celle[0]) == 1:
                    continue  # è solo una cornice
                if alto < pagina.height * 0.15 and len(di_prima) == len(celle[0]) and di_prima != celle[0]:
                    celle.insert(0, di_prima)
                colonne = celle[0] if basso > pagina.height * 0.85 else []
                blocchi.append((alto, list(da_tabella(celle, pagina=n))))
                resto = resto.outside_bbox(tabella.bbox, strict=False)
            blocchi += linee_pdf(resto.extract_text_lines(return_chars=False), n, margini)
            yield from (riga for _, righe in sorted(blocchi, key=lambda blocco: blocco[0]) for riga in righe)
            pagina.close()


def scansionata(pagina: Any) -> bool:
    """Solo disegni, oppure una grande immagine e quasi niente testo."""
    if not pagina.chars:
        return bool(pagina.images or pagina.curves)
    area = sum(immagine["width"] * immagine["height"] for immagine in pagina.images)
    return len(pagina.chars) < 50 and area > pagina.width * pagina.height / 2


def linee_pdf(linee: list[Any], pagina: int, margini: set[tuple[str, int]]) -> Iterator[tuple[float, list[Riga]]]:
    """Ogni linea con la sua altezza, tranne il numero di pagina e ciò che si ripete in testa o in fondo."""
    numero = rf"(?i)[-– ]*(pag\w*\.? *)?{pagina}( *(di|/) *\d+)?[-– ]*"
    for i, linea in enumerate(linee):
        testo, alto = linea["text"], linea["top"]
        if i in (0, len(linee) - 1):
            if (testo, round(alto)) in margini or re.fullmatch(numero, testo):
                continue
            margini.add((testo, round(alto)))
        if i and alto - linee[i - 1]["bottom"] > (linea["bottom"] - alto) * 0.7:
            yield alto, [Riga("", pagina)]  # uno spazio più largo separa due paragrafi
        yield alto, [Riga(testo, pagina)]


# ── attrezzi/documenti/struttura.py ──
# La struttura di un documento: titoli, paragrafi, articoli.

# Dopo queste parole, o prima di quelle, «art. 4» è un rinvio.
PRIMA_DI_UN_RINVIO = re.compile(
    r"(?i)([(,'’]|\b(v|cfr)\.|\b(ved[ia]\w*|ex|anche|(precedent|successiv|seguent|citat|present)\w"
    r"|(a|da|de|ne|su)(l|i|gli)|gli|il|in|con|per|(?-i:a|da|di|e|o))\b:?)\s*$"
)
DOPO_UN_RINVIO = re.compile(r"[,;]| +(de[il]\b|dell|comma\b|co\.|lett\.|c\.[cp]\.|[eo] )")
VOCE_DI_INDICE = re.compile(r"(\.{4}|…|\t) *\d+$")
PUNTO = re.compile(r"(?i)[#*_ ]*(?:(?:punto|regola|norma|§) *(\d+)\b|(\d{1,3})(?:[.)]| [-–—])(?=[*_]* +\D))")


def livello(riga: Riga) -> int:
    """Quanti # ha un titolo (uno per «TITOLO II» e simili); zero se la riga non è un titolo."""
    if segni := re.match(r"#{1,6}(?= +\S.{0,119}$)", riga.testo):
        return len(segni[0])
    return 1 if re.fullmatch(r"(?i:titolo|capo|sezione|parte) ([IVX]+|\d+)\b[^.]{0,80}", riga.testo.strip()) else 0


def senza_segni(testo: str) -> str:
    return re.sub(r"^#{1,6} +", "", testo).rstrip()


def intestazione(riga: Riga) -> str:
    """Il titolo, o «Art. 3 - Ospiti.», da ripetere su ogni pezzo della sezione."""
    testo = senza_segni(riga.testo).strip()
    if riga.articolo and (numero := ARTICOLO.search(testo) or PUNTO.match(testo)):
        nome = re.match(r"[\W_]*[^.!?\d]{1,60}(\.|$)", testo[numero.end() :])
        return testo[: numero.end() + (nome.end() if nome else 0)].strip()
    return testo if livello(riga) else ""


def sezioni(righe: list[Riga]) -> Iterator[tuple[str, list[Riga]]]:
    """Raggruppa le righe a ogni articolo o titolo; ogni gruppo sa sotto quali titoli sta."""
    titoli: dict[int, str] = {}
    sezione = [Riga("")]
    for riga in righe:
        if riga.articolo or livello(riga):
            apertura, profondita = sezione[0], livello(riga) or 9
            vuota = not any(altra.testo.strip() for altra in islice(sezione, 1, None))
            contiene = 0 < livello(apertura) < profondita
            # Un sottotitolo fa parte del suo articolo, come il nome scritto sotto un «Art. 3» nudo.
            nudo = vuota and apertura.testo.rstrip()[-1:].isdigit()
            if riga.articolo or not (apertura.articolo and (contiene or nudo)):
                if apertura.articolo or not (vuota and contiene):
                    yield " › ".join(titoli.values()), sezione
                titoli = {n: titolo for n, titolo in titoli.items() if n < profondita}
                titoli |= {} if riga.articolo else {profondita: intestazione(riga)}
                sezione = []
        sezione.append(riga)
    yield " › ".join(titoli.values()), sezione


def paragrafi(righe: list[Riga]) -> list[list[Riga]]:
    """Divide alle righe vuote; un titoletto, o una frase che finisce con «:», resta con ciò che segue."""
    blocchi: list[list[Riga]] = [[]]
    for riga in righe:
        if riga.testo.strip():
            blocchi[-1].append(riga)
        elif blocchi[-1]:
            ultima = blocchi[-1][-1].testo.strip()
            titoletto = len(blocchi[-1]) == 1 and re.fullmatch(r"#.*|[^\d.!?;]{1,50}", ultima)
            if not (titoletto or ultima.endswith(":")):
                blocchi.append([])
    return blocchi


def segna_articoli(righe: list[Riga]) -> list[Riga]:
    """Dà il numero alle righe che aprono un articolo, e va a capo se uno comincia a metà riga."""
    a_capo = {numero_articolo(trovato) for riga in righe if (trovato := ARTICOLO.match(riga.testo.lstrip("#*_ \t")))}
    segnate, ultimo, sopra = [], "0", ""
    for riga in righe:
        inizio, articolo = 0, None
        for trovato in () if riga.riga else ARTICOLO.finditer(riga.testo):
            numero = numero_articolo(trovato)
            if numero != ultimo and apre_articolo(trovato, sopra, ultimo, numero in a_capo):
                if re.search(r"[^\W_]", davanti := riga.testo[inizio : trovato.start()]):
                    segnate.append(riga._replace(testo=davanti, articolo=articolo))
                    inizio = trovato.start()
                articolo = ultimo = numero
        segnate.append(riga._replace(testo=riga.testo[inizio:], articolo=articolo))
        sopra = "" if livello(riga) or riga.riga else riga.testo.strip()[-40:]
    return segnate


def apre_articolo(trovato: re.Match[str], sopra: str, ultimo: str, esiste_a_capo: bool) -> bool:
    """Distingue «Art. 4 - Pause» da «vedi art. 4», guardando che cosa c'è intorno."""
    riga = trovato.string
    prima, dopo = riga[max(0, trovato.start() - 40) : trovato.start()], riga[trovato.end() : trovato.end() + 200]
    if in_testa := not prima.strip("#*_ \t"):
        prima = "" if "#" in prima else sopra
    if PRIMA_DI_UN_RINVIO.search(prima) or DOPO_UN_RINVIO.match(dopo) or VOCE_DI_INDICE.search(dopo[:80]):
        return False
    maiuscolo, atteso = trovato[0][0] == "A", valore(trovato[1]) - int(ultimo.split("-")[0]) in (0, 1)
    if not in_testa:  # a metà riga servono tutti gli indizi
        return maiuscolo and atteso and not esiste_a_capo and bool(re.match(r"[ .:–—-]+[A-ZÀ-Ù(]", dopo))
    if re.match(r"[*_]* *[-–—:]", dopo):
        return True
    if prima[-1:].islower() and not maiuscolo:  # continua la frase della riga sopra
        return False
    return atteso or not re.match(r" +\w" if prima else r" +[a-zà-ù]", dopo)


def segna_punti(righe: list[Riga]) -> list[Riga]:
    """Senza «Art.», valgono come articoli i punti 1., 2., 3., se sono loro a reggere il documento."""
    punti = {i: punto for i, riga in enumerate(righe) if not riga.riga and (punto := PUNTO.match(riga.testo))}
    # Un elenco interno ha un altro segno o un altro rientro, oppure riparte da 1.
    segni = {i: re.sub(r"\d", "", punto[0]) for i, punto in punti.items()}
    segno = min(segni.values(), key=lambda segno: "#" not in segno, default="")
    numerati = {i: int(punto[1] or punto[2]) for i, punto in punti.items() if segni[i] == segno}
    rimasti, articoli, ultimo, interno = Counter(numerati.values()), {}, 0, 0
    for i, n in numerati.items():
        rimasti[n] -= 1
        if ultimo and n == interno + 1 and (n <= ultimo or rimasti[n]):
            interno = n
        elif n > ultimo and (ultimo or n == 1):
            articoli[i], ultimo, interno = str(n), n, 0
    if len(articoli) < 2 or not ("#" in segno or reggono(righe, numerati)):
        return righe
    return [riga._replace(articolo=articoli.get(i)) for i, riga in enumerate(righe)]


def reggono(righe: list[Riga], punti: dict[int, int]) -> bool:
    """Vero se i punti coprono gran parte del testo, e non sono l'elenco di una sezione tra tante."""
    primo, ultimo = min(punti), max(punti)
    if titoli := [i for i in range(primo, len(righe)) if livello(righe[i])]:
        if next((n for i, n in punti.items() if i > titoli[0]), 1) == 1:  # dopo un titolo il conto non prosegue
            return False
    fine = next((i for i in range(ultimo, len(righe)) if not righe[i].testo.strip()), len(righe))
    return sum(len(riga.testo) for riga in righe[primo:fine]) >= sum(len(riga.testo) for riga in righe) / 2


# ── attrezzi/documenti/taglia.py ──
# Il primo passo: dai documenti alle schede.


def taglia(file: str, righe: list[Riga]) -> list[Scheda]:
    """Una scheda per ogni articolo, sezione o riga di tabella; senza struttura, una per paragrafo."""
    righe = segna_articoli(righe)
    if not any(riga.articolo for riga in righe):
        righe = segna_punti(righe)
    ha_sezioni = sum(livello(riga) > 0 for riga in righe) > 1  # un titolo solo è quello del documento
    schede = []
    for titolo, sezione in sezioni(righe):
        articolo, testa = sezione[0].articolo, intestazione(sezione[0])
        prosa, tabella = [riga for riga in sezione if not riga.riga], [[riga] for riga in sezione if riga.riga]
        blocchi = [prosa] if articolo or (testa and ha_sezioni) else paragrafi(prosa)
        for blocco in blocchi + tabella:
            for testo, riga in spezza(blocco):
                if testo == testa and tabella:
                    continue  # da sola non dice niente, ed è già su ogni riga della tabella
                testo = testo if testo.startswith(testa) else f"{testa}\n{testo}"
                schede.append(Scheda(file, articolo, testo, riga.tabella or titolo, riga.pagina, riga.riga))
    return schede


def spezza(righe: list[Riga]) -> Iterator[tuple[str, Riga]]:
    """Il testo delle righe, diviso se è lungo; ogni pezzo dice da quale riga parte."""
    testi = [senza_segni(riga.testo) for riga in righe]
    fine_righe = list(accumulate(len(testo) + 1 for testo in testi))
    testo = "\n".join(testi).rstrip()
    inizio = len(testo) - len(testo.lstrip())
    while inizio < len(testo):
        fine = inizio + LUNGHEZZA_SCHEDA
        if fine < len(testo):
            fine = ultima_pausa(testo, inizio + LUNGHEZZA_SCHEDA // 4, fine)
        if pezzo := testo[inizio:fine].strip():
            yield pezzo, righe[bisect(fine_righe, inizio)]
        inizio = fine


def ultima_pausa(testo: str, da: int, a: int) -> int:
    """Il punto migliore per tagliare: a fine frase, se no a fine riga, se no tra due parole."""
    fine_frase = r"(?<![Aa]rt)(?<!\n\d)[.!?;]\s+(?=[^a-z\d]|\w[.)] )"
    for pausa in (fine_frase, r"\n\s*", r"\s+"):
        if trovate := list(re.compile(pausa).finditer(testo, da, a)):
            return trovate[-1].end()
    return a


# ── attrezzi/documenti/testuali.py ──
# I lettori dei file di testo: txt, Markdown, CSV e JSON.


def da_testo(file: Path) -> Iterator[Riga]:
    """Testo e Markdown."""
    sottolineato = r"(?m)^(?<![^\n]\n)(\w.{0,80})\n([=-])\2{2,} *$"  # un titolo con === o --- sotto
    testo = re.sub(sottolineato, lambda t: f"{'#' if t[2] == '=' else '##'} {t[1]}", leggi_file(file))
    for con_barre, gruppo in groupby(testo.split("\n"), key=lambda riga: "|" in riga):
        righe = list(gruppo)
        if con_barre and len(righe) > 2 and re.fullmatch(r"[-|: ]+", righe[1]):
            yield from da_tabella(
                [re.split(r"(?<!\\)\|", riga.strip().removeprefix("|")) for riga in righe[:1] + righe[2:]]
            )
        else:
            yield from (Riga("" if re.fullmatch(r"[-=_* ]*", riga) else riga) for riga in righe)


def da_csv(file: Path) -> Iterator[Riga]:
    """CSV: il separatore è quello che dà a più righe lo stesso numero di colonne."""
    testo = re.sub(r'(?i)\A"?sep=."?\n', "\n", leggi_file(file))

    def regolarita(separatore: str) -> int:
        righe = islice(csv.reader(io.StringIO(testo[:100_000]), delimiter=separatore), 200)
        return max(Counter(len(riga) for riga in righe if len(riga) > 1).values(), default=0)

    # Il bonus evita di scambiare le virgole dei decimali per separatori.
    separatore = max(";\t|,", key=lambda s: regolarita(s) * (1 if s == "," else 2))
    righe = list(csv.reader(io.StringIO(testo), delimiter=separatore, skipinitialspace=True, strict=True))
    # Con la virgola, «Telo,2,50» si leggerebbe come 2 euro: nessuna riga può superare l'intestazione.
    colonne = max((len(riga) for riga in righe if not any(map(str.isdigit, riga))), default=0)
    for n, riga in enumerate(righe, start=1):
        if separatore == "," and colonne > 1 and any(riga[colonne:]):
            raise Errore(f"In {file} la riga {n} ha troppe virgole: salva il file con il punto e virgola.")
    yield from da_tabella(righe)


def da_json(file: Path) -> Iterator[Riga]:
    """JSON: ogni oggetto di una lista vale come una riga di tabella."""

    def in_linea(nodo: Any) -> str:
        if isinstance(nodo, dict):
            return "; ".join(f"{nome}: {in_linea(v)}" for nome, v in nodo.items() if v not in (None, ""))
        if isinstance(nodo, list):
            return f"({', '.join(map(in_linea, nodo))})"
        return ("sì" if nodo else "no") if isinstance(nodo, bool) else str(nodo)

    def visita(nodo: Any, percorso: list[str]) -> Iterator[str]:
        if isinstance(nodo, dict) and (not percorso or any(isinstance(v, dict | list) for v in nodo.values())):
            for nome, valore in nodo.items():
                yield from visita(valore, [*percorso, nome])
        else:
            for voce in nodo if isinstance(nodo, list) else [nodo]:
                yield from [": ".join([*percorso, in_linea(voce)])] if voce is not None else []

    for n, testo in enumerate(visita(json.loads(leggi_file(file), parse_float=str), []), start=1):
        yield Riga(testo, riga=n)


# ── attrezzi/documenti/word.py ──
# Il lettore dei documenti Word.


def da_word(file: Path) -> Iterator[Riga]:
    """Word: paragrafi e tabelle, con le note, i titoli e i numeri che Word mette da solo."""
    import docx
    from docx.table import Table
    from docx.text.paragraph import Paragraph

    def testo_di(elemento: Any) -> str:  # comprende le revisioni inserite, che python-docx salta
        pezzi = elemento.xpath(".//w:p | .//w:r[not(ancestor::w:moveFrom or ancestor::w:del or ancestor::w:pict)]")
        return "".join("\n" if pezzo.tag.endswith("}p") else pezzo.text for pezzo in pezzi)

    documento = docx.Document(str(file))
    incorpora_note(documento)
    contatori: dict[str, dict[int, int]] = defaultdict(dict)
    if not testo_di(documento.element.body).strip() and documento.element.xpath(".//w:drawing | .//w:pict"):
        raise Errore(f"{file} contiene solo immagini: passale a un programma OCR o usa l'originale.")
    for elemento in documento.element.xpath("(.//w:p | .//w:tbl)[not(ancestor::w:tbl or ancestor::w:p)]"):
        if elemento.tag.endswith("}tbl"):
            celle = [[testo_di(cella._tc) for cella in riga.cells] for riga in Table(elemento, documento).rows]
            if max(map(len, celle), default=0) > 1:
                yield from da_tabella(celle)
            else:  # una tabella di una colonna è solo una cornice
                yield from map(Riga, testo_di(elemento).split("\n"))
            continue
        stile = Paragraph(elemento, documento).style
        titolo = re.fullmatch(r"Title|Heading ([1-5])", (stile and stile.name) or "")
        segni = "#" * (int(titolo[1] or 0) + 1) + " " if titolo else ""
        numero = numero_automatico(documento, elemento, stile, contatori)
        if testo := f"{numero}{testo_di(elemento)}".rstrip():
            yield from map(Riga, f"{segni}{testo.lstrip() if segni else testo}\n".split("\n"))


def incorpora_note(documento: Any) -> None:
    """Scrive ogni nota, tra parentesi, al posto del suo richiamo: spesso è l'eccezione alla regola."""
    from docx.oxml import parse_xml
    from docx.oxml.ns import qn

    for tipo in ("footnote", "endnote"):
        parti = [legame.target_part for legame in documento.part.rels.values() if legame.reltype.endswith(f"/{tipo}s")]
        note = {nota.get(qn("w:id")): nota for parte in parti for nota in parse_xml(parte.blob)}
        for richiamo in documento.element.xpath(f".//w:{tipo}Reference"):
            paragrafi = note[richiamo.get(qn("w:id"))].iter(qn("w:p"))
            testo = " ".join("".join(pezzo.text or "" for pezzo in p.iter(qn("w:t"))) for p in paragrafi)
            richiamo.getparent().add_t(f" ({testo.strip()})")


def numero_automatico(documento: Any, paragrafo: Any, stile: Any, contatori: dict[str, dict[int, int]]) -> str:
    """Il numero che Word mostra davanti a un paragrafo: nel file non è scritto, va ricontato."""
    elementi = [paragrafo]
    while stile is not None and len(elementi) < 10:
        elementi, stile = [*elementi, stile.element], stile.base_style
    lista, rientro = (
        next((int(v) for e in elementi for v in e.xpath(f"w:pPr/w:numPr/w:{nome}/@w:val")), 0)
        for nome in ("numId", "ilvl")
    )
    if not lista:
        return ""
    cerca = documento.part.numbering_part.element.xpath
    modello = "".join(cerca(f"w:num[@w:numId={lista}]/w:abstractNumId/@w:val"))

    def regola(n: int, nome: str) -> str:
        propria = f"w:num[@w:numId={lista}]/w:lvlOverride[@w:ilvl={n}]/w:lvl/w:{nome}/@w:val"
        ereditata = f"w:abstractNum[@w:abstractNumId={int(modello or -1)}]/w:lvl[@w:ilvl={n}]/w:{nome}/@w:val"
        return "".join(cerca(propria) or cerca(ereditata))

    # Le liste dello stesso modello continuano il conto, a meno che non dicano da dove ripartire.
    riparte = cerca(f"w:num[@w:numId={lista}]/w:lvlOverride[@w:ilvl={rientro}]/w:startOverride/@w:val")
    conto = contatori[f"lista {lista}" if riparte else modello]
    conto[rientro] = conto.get(rientro, int((riparte or [regola(rientro, "start") or 1])[0]) - 1) + 1
    for interno in [n for n in conto if n > rientro]:
        del conto[interno]

    def cifra(segnaposto: re.Match[str]) -> str:
        n = int(segnaposto[1]) - 1
        return chr(ord("a") + (conto.get(n, 1) - 1) % 26) if "Letter" in regola(n, "numFmt") else str(conto.get(n, 1))

    etichetta = "-" if regola(rientro, "numFmt") == "bullet" else re.sub(r"%(\d)", cifra, regola(rientro, "lvlText"))
    return f"{'  ' * rientro}{etichetta} "


# ── attrezzi/documenti/cartella.py ──
# Una cartella di documenti: quali file ci sono, e le loro schede.

LETTORI: dict[str, Callable[[Path], Iterator[Riga]]] = {
    ".txt": da_testo,
    ".md": da_testo,
    ".markdown": da_testo,
    ".pdf": da_pdf,
    ".docx": da_word,
    ".csv": da_csv,
    ".xlsx": da_excel,
    ".json": da_json,
}


def visibili(cartella: Path) -> Iterator[Path]:
    """I file di una cartella e delle sue sottocartelle, tranne quelli nascosti o di servizio."""
    try:
        for voce in sorted(cartella.iterdir()):
            if re.match(r"(?i)\.|~\$|~.*\.tmp$|(thumbs\.db|desktop\.ini|__macosx)$", voce.name):
                continue
            if not voce.is_dir():
                yield voce
            elif voce.name in ("memory", "indici", "lucchetti") and cartella.resolve() == dati().resolve():
                continue  # se i dati salvati stanno tra i documenti, i ricordi non devono diventare schede
            elif not cartella.resolve().is_relative_to(voce.resolve()):  # un collegamento che torna indietro
                yield from visibili(voce)
    except OSError as errore:
        raise Errore(
            f"Non riesco ad aprire la cartella {cartella} ({errore.strerror}): controlla nome e permessi."
        ) from errore


def elenca_documenti(cartella: Path) -> dict[Path, tuple[int, ...]]:
    """Ogni documento, con le misure che cambiano quando lo si modifica."""
    documenti: dict[Path, tuple[int, ...]] = {}
    for file in visibili(cartella):
        if file.suffix.lower() not in LETTORI:
            avvisa_una_volta(f"Salto {file.relative_to(cartella)}: leggo solo {' '.join(LETTORI)}")
        elif not file.is_file():
            raise Errore(f"{file} non porta a un file: sistema il collegamento o toglilo dalla cartella.")
        else:
            stato = file.stat()
            controlla_peso(file, stato.st_size)
            documenti[file] = (stato.st_size, stato.st_mtime_ns, stato.st_ctime_ns)
    return documenti


def leggi_documenti(cartella: Path, documenti: dict[Path, tuple[int, ...]], deposito: Path) -> list[Scheda]:
    """Le schede di tutti i documenti; quelle dei file non cambiati vengono da schede.json."""
    copia, script = deposito / "schede.json", impronta(Path(__file__).read_text("utf-8"))
    try:
        note = {k: (int(n), [Scheda(*s) for s in schede]) for k, (n, schede) in json.loads(copia.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        note = {}
    # Se cambi lo script cambiano le chiavi, e le schede si rifanno.
    chiavi = {file: impronta(f"{script} {file} {misure}") for file, misure in documenti.items()}
    righe, lunghezze, totale = {}, {}, 0
    for file, chiave in chiavi.items():
        if chiave not in note:
            righe[file] = leggi_righe(file, MAX_TESTO - totale)
        lunghezze[file] = note[chiave][0] if chiave in note else sum(len(riga.testo) + 1 for riga in righe[file]) - 1
        if (totale := totale + lunghezze[file]) > MAX_TESTO:
            raise Errore(f"Con {file} i documenti superano i 10 milioni di caratteri: togline qualcuno.")
    lette = {}
    for file, chiave in chiavi.items():
        nome = pulisci(file.relative_to(cartella).as_posix())
        lette[chiave] = note.get(chiave) or (lunghezze[file], taglia(nome, righe[file]))
    if lette.keys() != note.keys():
        scrivi_file(copia, json.dumps(lette, ensure_ascii=False))
    if not (schede := [scheda for _, schede in lette.values() for scheda in schede]):
        raise Errore(f"In {cartella} non c'è testo da leggere: mettici un documento ({' '.join(LETTORI)}).")
    return schede


def leggi_righe(file: Path, massimo: int) -> list[Riga]:
    """Le righe di un file, fermandosi appena superano `massimo` caratteri. Un file illeggibile ferma tutto."""
    righe = []
    try:
        if file.suffix.lower() in (".docx", ".xlsx"):
            with zipfile.ZipFile(file) as archivio:
                if sum(voce.file_size for voce in archivio.infolist()) > MAX_BYTE:
                    raise Errore(f"{file} supera, una volta aperto, il limite di 50 MB: dividilo in più file.")
        for riga in LETTORI[file.suffix.lower()](file):
            righe.append(riga._replace(testo=pulisci(riga.testo), tabella=pulisci(riga.tabella)))
            if (massimo := massimo - len(righe[-1].testo) - 1) < -1:
                break
    except Errore:
        raise
    except Exception as errore:
        raise Errore(
            f"Non riesco a leggere {file}: è rovinato, bloccato o protetto da password ({str(errore)[:80] or '?'}). "
            "Salvane una copia sana e senza password, oppure toglilo dalla cartella."
        ) from errore
    return righe


# ── attrezzi/memoria/confidenze.py ──
# Quali parole di un messaggio vale la pena ricordare.

# Regole di grammatica, non di argomento: chi chiede qualcosa, e chi invece parla di sé.
IL_LO_LA = r"(?:il|l[aeo]?|i|gli|un[ao]?)\b"
PREPOSIZIONI = r"(?:ad?|d[ai]|in|con|su|per|tra|fino|entro|(?:a|da|ne|su)(?:l|ll[aeo]?|i|gli))\b"
INTERROGATIVI = r"(?:chi|che|cosa|come|dove|quando|perch[eé]|qual[ei]?)\b"
NON_DIPENDE = r"(?<!non )(?<!che )(?<!quando )\b"  # «non posso» e «quando posso» non chiedono niente
APRE_UNA_RICHIESTA = rf"{NON_DIPENDE}(?:posso|potrei|vorrei|volevo|quant[aeio]|c['’]è)\b"
RICHIESTA = (
    rf"(?:{APRE_UNA_RICHIESTA}|{NON_DIPENDE}(?:può|puoi|possono|possiamo|potete|potrebbe|avete)\b"
    r"|\b(?:mi \w+(?:i|te)|sapere|chied\w+|una domanda)\b)"  # «mi dici», «mi spiegate»
)
# Ciò che può stare davanti al verbo: «non», «da gennaio», «visto che».
PREMESSA = rf"((non|ora|adesso|oggi|siccome|\w+to che|\w+mente|il \w+dì|(ogni|{PREPOSIZIONI}) (?!il |l[aeo] )\w+) )"
VERBO_IN_O = rf"(?!{PREPOSIZIONI}|ciao|buon|mio|\w+ario|sono)\w{{2,}}[oò] (?!de[il]|grazie)"
PRIMA_PERSONA = [
    r"\b(io|mi|ho|ero|avevo|sto|faccio|vado|vengo|voglio|\w+iamo|\w+isco|sono \w+[ao])\b",
    rf"(^|[,;:] ){PREMESSA}{{0,3}}sono (?!(?-i:[a-z]+i)\b)",  # ma non «sono ammessi»
    rf"(^|[,;:] ){PREMESSA}{{1,3}}{VERBO_IN_O}",  # «da gennaio pago...»
    rf"(^|[,;:] ){VERBO_IN_O}({IL_LO_LA}|{PREPOSIZIONI}|\d\S* \w)",  # «abito in...», ma non «sconto studenti»
    rf"^{VERBO_IN_O}((\S+ ){{2}}|[^,]*[.!]$)",  # lo stesso, in una frase lunga o finita
    rf"(^|[,;:] )({IL_LO_LA} )?(mi[aeo]|miei)( \S+){{3}}",  # «il mio corso è...»
    r"\b(mi[aeo]|miei)\b.*[.!]$",
]


def detto_di_se(messaggio: str) -> list[str]:
    """Le frasi in cui chi scrive afferma qualcosa di sé, con le sue parole e senza le domande."""
    frasi = re.split(r"(?<=[.!?])(?<![Aa]rt\.)\s+|\n", messaggio)
    return [
        fatto
        for frase in frasi
        for fatto in affermazioni(frase.strip())
        if len(parole(fatto)) > 1 and radici(fatto) and re.search("|".join(PRIMA_PERSONA), fatto, re.IGNORECASE)
    ]


def affermazioni(frase: str) -> list[str]:
    """Ciò che resta di una frase, tolti i pezzi che chiedono qualcosa e le ipotesi."""
    congiunzione = rf",? (?:e|ma|quindi|però) (?=[^,;:]{{0,80}}(?:{RICHIESTA}|\b{INTERROGATIVI}.*\?))"
    pezzi = ["", *re.split(rf"(?i)({congiunzione}|[,;:] |[ ,;:.!…–-]{{1,5}}(?={APRE_UNA_RICHIESTA}))", frase)]
    tenute = [""]
    for pausa, pezzo in zip(pezzi[::2], pezzi[1::2], strict=True):
        if re.match(r"(?i)(e |ma )?se\b", pezzo):  # da qui in poi è un'ipotesi
            break
        interroga = re.match(rf"(?i)(e |ma |{PREPOSIZIONI} )*{INTERROGATIVI}", pezzo) and frase[-1] not in ".!"
        if interroga or re.search(rf"(?i)\?|{RICHIESTA}", pezzo):
            tenute.append("")
        else:
            tenute[-1] += pausa + pezzo if tenute[-1] else pezzo
    return tenute


# ── attrezzi/memoria/persona.py ──
# La memoria di una persona.

FORMATO = 1  # la versione del formato in cui si salva la memoria
FATTI = "/persona/fatti"  # lo scope di ciò che una persona ha detto di sé
PERTINENTI, MAX_RICORDI = 5, 15  # i ricordi scelti dalla domanda, e il totale con quelli detti dopo
# «Sono passata all'annuale» può superare «ho il trimestrale» senza avere con esso una parola in comune.
CAMBIAMENTO = re.compile(
    r"(?i)\b(ora|adesso|ormai|invece|non (\w+ ){1,3}più|(cambi|pass|torn|divent)at[oaie]|smesso|disdetto|sostituito)\b"
)
# Gli scope sono i cassetti della memoria: ciò che scrivono gli agenti non si mescola con ciò che dice la persona.
PERSONA, LETTURE, RICERCATORE, SQUADRA = "/persona", "/persona/letture", "/agent/ricercatore", "/crew"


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


class Persona:
    """La memoria di una persona, in una cartella solo sua: gli scope di CrewAI non bastano a separare.

    I ricordi stanno in SQLite. LanceDB ne tiene una copia con i vettori, che si può sempre buttare
    e rifare: è così che un ricordo lascia davvero il disco, e che si cambia embedder.
    """

    def __init__(self, nome: str | None, modello: Modello) -> None:
        self.modello, self.nome, cartella = modello, nome, "personale"
        if nome is not None:
            self.nome = uniforma(pulisci(nome))
            if not self.nome:
                raise ErroreDiUso("Il nome del socio è vuoto: scrivilo dopo --socio.")
            cartella = f"{re.sub('[^a-z0-9]', '', ''.join(parole(self.nome)))[:30] or 'socio'}-{impronta(self.nome)}"
        self.cartella = dati() / "memory" / cartella
        self.lucchetto = lucchetto("memoria")
        self.vettori: dict[str, Any] = {}

    @contextmanager
    def archivio(self, crea: bool = False) -> Iterator[sqlite3.Connection]:
        """Apre l'archivio per una transazione. Finché non si scrive, sul disco non nasce niente."""
        file = self.cartella / "archivio.db"
        with self.lucchetto:
            if crea:
                self.cartella.mkdir(parents=True, exist_ok=True, mode=0o700)
            try:
                with closing(sqlite3.connect(file if crea or file.exists() else ":memory:")) as db, db:
                    versione = db.execute("PRAGMA user_version").fetchone()[0]
                    controlla_formato(versione, file)
                    if not versione:
                        db.executescript(f"""BEGIN;
                            CREATE TABLE ricordi (id TEXT PRIMARY KEY, testo, data, scope, chiave,
                                                  UNIQUE (scope, chiave));
                            CREATE TABLE turni (role, message, timestamp, volta,
                                                UNIQUE (role, message, timestamp, volta));
                            PRAGMA user_version = {FORMATO}; COMMIT;""")
                    db.execute("PRAGMA secure_delete = ON")  # ciò che si cancella viene sovrascritto
                    yield db
            except sqlite3.DatabaseError as errore:
                raise Errore(
                    f"Non riesco a usare {file} ({errore}) e lo lascio com'è. Controlla spazio e permessi; "
                    "se è rovinato, ripristinalo da una copia o spostalo altrove."
                ) from errore

    def ricordi(self, scope: str = "/") -> list[Ricordo]:
        """I ricordi di uno scope, dal più vecchio."""
        with self.archivio() as db:
            query = "SELECT id, testo, data FROM ricordi WHERE instr(scope, ?) = 1 ORDER BY data, rowid"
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
        if not testi:
            return []
        testi = [frase_valida(testo) for testo in testi]
        with self.lucchetto:
            ultimo = [datetime.fromisoformat(ricordo.data) for ricordo in self.ricordi(scope)[-1:]]
            adesso = max([datetime.now(timezone.utc), *ultimo])  # anche se l'orologio torna indietro
            date = [
                (adesso + timedelta(microseconds=i + 1)).isoformat(timespec="microseconds") for i in range(len(testi))
            ]
            nuovi = [Ricordo(secrets.token_hex(5), testo, data) for testo, data in zip(testi, date, strict=True)]
            return self.salva(nuovi, scope)

    def indice(self, riprova: bool = True) -> Any:
        """Apre LanceDB e vi aggiunge i ricordi che mancano. Se non torna con l'archivio, lo rifà."""
        self.modello.verifica()
        prepara_crewai()
        from crewai.memory.storage.lancedb_storage import LanceDBStorage
        from crewai.memory.types import MemoryRecord

        with self.archivio(crea=True) as db:
            tutti = {riga[0]: riga for riga in db.execute("SELECT id, testo, scope FROM ricordi")}
            try:
                indice = LanceDBStorage(self.cartella / "lancedb" / self.modello.firma, compact_every=0)
                self.vettori = self.leggi_vettori(indice)
                if self.vettori.keys() - tutti.keys():
                    raise ValueError("l'indice ha ricordi che l'archivio non ha")
                if mancanti := [riga for id_, riga in tutti.items() if id_ not in self.vettori]:
                    for lotto in a_lotti(mancanti, "Calcolo gli embedding dei ricordi", 32):
                        vettori = self.modello.vettori([testo for _, testo, _ in lotto])
                        coppie = zip(lotto, vettori, strict=True)
                        indice.save([MemoryRecord(id=i, content=t, scope=s, embedding=v) for (i, t, s), v in coppie])
                    if indice._table.stats()["fragment_stats"]["num_fragments"] > 16:
                        indice._table.optimize(cleanup_older_than=timedelta(0))  # tanti file rallentano
                    self.vettori = self.leggi_vettori(indice)
                return indice
            except (RuntimeError, ValueError, OSError) as errore:
                if not riprova:
                    raise OSError(f"{self.cartella}: {errore}") from errore
        elimina(self.cartella / "lancedb")
        return self.indice(riprova=False)

    @staticmethod
    def leggi_vettori(indice: Any) -> dict[str, Any]:
        """Il vettore di ogni ricordo che LanceDB ha già."""
        if indice._table is None:
            return {}
        tabella = indice._table.to_arrow()
        return dict(zip(tabella["id"].to_pylist(), tabella["vector"].to_numpy(), strict=True))

    @cached_property
    def memoria(self) -> Any:
        """La Memory di CrewAI. È in sola lettura: se no una crew vi salverebbe le risposte del modello."""
        return crea_memory(self.modello, self.cerca_vettore, self.cancella)

    def cerca_vettore(self, vettore: list[float], **filtri: Any) -> list[Any]:
        """La ricerca che Memory.recall fa in LanceDB, sempre sui dati di adesso."""
        with self.lucchetto:
            return self.indice().search(vettore, **filtri) if self.cartella.exists() else []

    def richiama(self, domanda: str, scope: str = FATTI) -> list[Ricordo]:
        """I ricordi più pertinenti, dal migliore, seguiti da quelli che potrebbero averli superati."""
        if self.modello.acceso and self.cartella.exists():
            prepara_crewai()  # gli import sono lenti: meglio farli prima di prendere il lucchetto
            importa_modulo("lancedb")
        with self.lucchetto:
            if not (ricordi := self.ricordi(scope)):
                return []
            per_parole = IndiceParole(ricordo.testo for ricordo in ricordi)
            per_significato = {}
            if self.modello.acceso:
                posto = {ricordo.id: i for i, ricordo in enumerate(ricordi)}
                trovati = self.memoria.recall(domanda, scope=scope, limit=40, depth="shallow")
                per_significato = {posto[trovato.record.id]: trovato.score for trovato in trovati}
        punteggi = fondi(per_significato, per_parole.cerca(domanda))
        scelti = sorted(punteggi, key=lambda i: (punteggi[i], i), reverse=True)[:PERTINENTI]
        scelti += sorted(self.detti_dopo(scelti, ricordi, per_parole), key=lambda i: -punteggi.get(i, 0))
        return [ricordi[i]._replace(punteggio=round(punteggi.get(i, 0.0), 3)) for i in scelti]

    def detti_dopo(self, scelti: list[int], ricordi: list[Ricordo], per_parole: IndiceParole) -> list[int]:
        """I fatti cambiano: a turno, ogni ricordo porta con sé il più affine tra quelli più recenti."""
        cambiamenti = {i for i, ricordo in enumerate(ricordi) if CAMBIAMENTO.search(ricordo.testo)}

        @cache
        def successivi(vecchio: int) -> list[int]:
            dopo = range(vecchio + 1, len(ricordi))
            per_significato = {}
            if self.modello.acceso:
                vettore = self.vettori[ricordi[vecchio].id]
                per_significato = {i: (1 + float(vettore @ self.vettori[ricordi[i].id])) / 2 for i in dopo}
            in_comune = {i: p for i, p in per_parole.cerca(ricordi[vecchio].testo).items() if i in dopo}
            affinita = fondi(per_significato, in_comune)
            return sorted(dopo, key=lambda i: (affinita.get(i, 0) + 0.15 * (i in cambiamenti), i), reverse=True)

        presi, coda = list(scelti), list(scelti)
        while coda and len(presi) < MAX_RICORDI:
            vecchio = coda.pop(0)
            if (nuovo := next((i for i in successivi(vecchio) if i not in presi), None)) is not None:
                presi.append(nuovo)
                coda += [vecchio, nuovo]
        return presi[len(scelti) :]

    def cancella(self) -> None:
        """Toglie dal disco tutto ciò che riguarda la persona."""
        with self.lucchetto:
            elimina(self.cartella)
        svuota_kickoff()


def crea_memory(modello: Modello, cerca: Callable[..., list[Any]], cancella: Callable[[], None]) -> Any:
    """Una Memory che cerca con `cerca` e, al reset, chiama `cancella`."""
    prepara_crewai()
    from crewai import Memory

    def reset(scope_prefix: str | None = None) -> None:
        if scope_prefix:
            raise Errore("Un solo scope non si può azzerare: usa «memoria_demo.py dimentica».")
        cancella()

    return Memory(
        llm=modello.llm,  # quello predefinito sarebbe di OpenAI
        embedder=lambda domande: [modello.vettore(domanda) for domanda in domande],
        storage=SimpleNamespace(search=cerca, reset=reset),
        read_only=True,
        semantic_weight=1,
        recency_weight=0,
        importance_weight=0,
    )


def controlla_formato(versione: int, file: Path) -> None:
    """Rifiuta i dati scritti da una versione futura, che questa potrebbe rovinare."""
    if versione > FORMATO:
        raise Errore(f"{file} ha un formato più recente (versione {versione}, non {FORMATO}): aggiorna lo script.")


def cancella_soci() -> None:
    with lucchetto("memoria"):
        elimina(dati() / "memory")


# ── attrezzi/memoria/taccuino.py ──
# Il taccuino JSON dell'articolo, e l'archivio SQLite che ne conserva tutti i turni.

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


# ── attrezzi/memoria/ricordi.py ──
# Salvare, ritrovare e dimenticare.


def ricorda(persona: Persona, fatti: list[str]) -> list[Ricordo]:
    """Salva i fatti e, se c'è un modello, i loro embedding.

    Non usa Memory.remember, che può chiamare il modello e fargli riscrivere un fatto.
    """
    persona.modello.verifica()
    salvati = persona.ricorda(fatti)
    if persona.modello.acceso:
        persona.indice()
    return salvati


def cerca(persona: Persona, domanda: str) -> list[Ricordo]:
    """I ricordi utili a una domanda: Memory.recall per il significato, più la ricerca per parole."""
    persona.modello.verifica()
    return persona.richiama(frase_valida(domanda), PERSONA)


def dimentica(persona: Persona, ids: list[str]) -> list[Ricordo]:
    """Toglie dei ricordi da ogni posto in cui possono essere finiti.

    Non usa Memory.forget, che lascia il testo nelle vecchie versioni di LanceDB.
    """
    with persona.lucchetto:
        tutti = {ricordo.id: ricordo for ricordo in persona.ricordi()}
        if ignoti := [id_ for id_ in ids if id_ not in tutti]:
            raise Errore(
                f"Non c'è un ricordo con id {ignoti[0]}, e non ho cancellato niente: gli id li mostra «cerca»."
            )
        scelti = [tutti[id_] for id_ in dict.fromkeys(ids)]
        da_togliere = turni_che_ripetono(storia(persona), scelti)
        with modifica_taccuino(persona) as taccuino:
            recenti = taccuino["conversation_history"]
            recenti[:] = [turno for turno in recenti if turno["message"] not in da_togliere]
        elimina(persona.cartella / "lancedb")  # rinasce dall'archivio alla prossima ricerca
        with persona.archivio() as db:  # per ultimo: dopo un'interruzione, l'id c'è ancora e si può ripetere
            db.executemany("DELETE FROM turni WHERE message = ?", [[testo] for testo in da_togliere])
            db.executemany("DELETE FROM ricordi WHERE id = ?", [[ricordo.id] for ricordo in scelti])
            db.commit()
            db.execute("VACUUM")
    svuota_kickoff()
    return scelti


def turni_che_ripetono(turni: list[dict[str, Any]], ricordi: list[Ricordo]) -> set[str]:
    """I messaggi in cui la persona ha detto quei fatti, e quelli in cui l'agente li ha ripresi."""
    messaggi = set()
    for ricordo in ricordi:
        frase, contano = f" {' '.join(parole(ricordo.testo)) or ricordo.testo} ", set(radici(ricordo.testo))
        appena_detto = False
        for turno in turni:
            detto = frase in f" {' '.join(parole(turno['message']))} " or turno["message"] == ricordo.testo
            in_comune = contano & set(radici(turno["message"])) if turno["role"] != "user" else set()
            if detto or (in_comune and (appena_detto or len(in_comune) > len(contano) / 2)):
                messaggi.add(turno["message"])
            appena_detto = detto
    return messaggi


# ── attrezzi/memoria/conversazione.py ──
# Taccuino, archivio e ricordi insieme: la chat e i riassunti.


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
    compito = Task(description="{richiesta}", expected_output="Il testo richiesto, in italiano.", agent=assistente)
    gia_scritti = modello.llm.get_token_usage_summary().completion_tokens
    risultato = Crew(agents=[assistente], tasks=[compito]).kickoff(inputs={"richiesta": richiesta})
    if modello.locale and risultato.token_usage.completion_tokens - gia_scritti >= MAX_RISPOSTA:
        avvisa("Il modello si è dilungato: ho interrotto la sua risposta.")
    return senza_pensieri(risultato.raw)


def gusti(persona: Persona) -> str:
    """Le preferenze del taccuino, dette al modello."""
    preferenze = leggi_taccuino(persona)["user_preferences"]
    lunghezza, argomenti = preferenze["summary_length"], preferenze["favorite_topics"][-10:]
    frase = f"Lunghezza preferita: {lunghezza}, cioè al massimo {LUNGHEZZE[lunghezza]} parole.\n"
    return frase + elenco("Argomenti che le interessano:", [argomento[:80] for argomento in argomenti])


def rispondi(persona: Persona, messaggio: str) -> dict[str, Any]:
    """Un turno di chat: il modello riceve preferenze, fatti e ultimi turni, finché c'è posto."""
    inizio, fine = f"Parli con una persona. {gusti(persona)}", f"\nRispondi al suo nuovo messaggio: {messaggio}"
    spazio = persona.modello.spazio - conta_token(inizio + fine) - 100
    persona.ricorda(detto_di_se(messaggio))
    ricordi = in_ordine(cerca(persona, messaggio), spazio // 2)
    inizio += elenco("Ricordi, in ordine di tempo (tra due in contrasto vale l'ultimo):", ricordi)
    turni = [f"{t['role']}: {t['message']}" for t in leggi_taccuino(persona)["conversation_history"][-TURNI_RECENTI:]]
    while turni and conta_token(inizio + elenco("Ultimi turni:", turni) + fine) > persona.modello.spazio:
        del turni[0]
    annota_turno(persona, "user", messaggio)
    risposta = chiedi(persona.modello, inizio + elenco("Ultimi turni:", turni) + fine)
    annota_turno(persona, "agent", risposta)
    return {"domanda": messaggio, "risposta": risposta, "ricordi": [ricordo._asdict() for ricordo in ricordi]}


def riassumi(persona: Persona, file: Path) -> dict[str, Any]:
    """Se il testo non entra nel modello, ne riassume ogni parte e poi riassume i riassunti."""
    modello, testo = persona.modello, leggi_file(file).strip()
    if not 0 < len(testo) <= MAX_TESTO:
        raise Errore(f"{file} ha {len(testo)} caratteri: scegli un testo che ne abbia da 1 a 10 milioni.")
    richiesta = f"Riassumi il testo in punti chiave, uno per riga, per questa persona. {gusti(persona)}\nTesto:\n"
    spazio = modello.spazio - conta_token(richiesta)
    while len(parti := dividi(testo, spazio)) > 1:
        riassunti = []
        for n, parte in enumerate(parti, start=1):
            avvisa(f"Riassumo la parte {n} di {len(parti)}.", "dim")
            riassunti.append(chiedi(modello, f"Riassumi in 100 parole questa parte di un testo:\n{parte}"))
        if len("\n".join(riassunti)) >= len(testo):
            raise Errore(f"{modello.nome} non accorcia il testo: scegli in MODEL un modello più capace.")
        testo = "\n".join(riassunti)
    riassunto = chiedi(modello, richiesta + testo)
    punti = persona.ricorda([f"Da {file.name}: {punto}" for punto in punti_chiave(riassunto)[:8]], LETTURE)
    annota_turno(persona, "user", f"Riassumi {pulisci(file.name)}")
    annota_turno(persona, "agent", riassunto)
    return {"riassunto": riassunto, "ricordi": [punto._asdict() for punto in punti]}


def dividi(testo: str, token: int) -> list[str]:
    """Parti che non superano `token`, tagliate se possibile a fine frase. Rimesse in fila, ridanno il testo."""
    parti, occupati = [""], 0
    for pezzo in re.findall(r"(?s).{1,300}\Z|.{1,300}[.!?\n]\s|.{1,300}\s|.{1,300}", testo):
        if occupati + (costo := conta_token(pezzo)) > token:
            parti, occupati = [*parti, ""], 0
        parti[-1] += pezzo
        occupati += costo
    return parti


def punti_chiave(testo: str) -> list[str]:
    """Le frasi di un testo scritto dal modello, senza titoli né segni di elenco."""
    frasi = re.split(r"\n|(?<=\D[.!?]) +", re.sub(r"(?m)^\s*(#.*|[-*•] |\d+[.)] )", "", testo))
    return senza_doppioni([frase.strip()[:400] for frase in frasi if parole(frase) and not frase.endswith(":")])


def senza_pensieri(testo: str) -> str:
    """Toglie il ragionamento che alcuni modelli scrivono prima della risposta."""
    if risposta := pulisci(re.sub(r"(?s)<think>.*?(</think>|\Z)", "", testo)).strip():
        return risposta
    raise Errore("Il modello ha dato una risposta vuota: riprova, o scegline un altro in MODEL.")


def serve_un_modello(modello: Modello, comando: str) -> None:
    if not modello.acceso:
        raise Errore(f"Per «{comando}» serve un modello: scrivi MODEL=ollama/qwen2.5:7b (o OPENAI_API_KEY) in .env.")
    modello.verifica()


# ── attrezzi/reception/controllo.py ──
# Il controllo: che cosa dice la risposta che le sue fonti non dicono.

GRATIS = re.compile(r"(?i)\bgrat(is|uit)")  # anche questo è un prezzo
NON_SI_PAGA = re.compile(
    r"(?i)grat(is|uit)|omaggio|regal|inclu[sd]|compre[sn]|liber[oa]\b|offert|offr|free|(?<![\d,.:])0(,00)?\b(?![,.:]\d)"
    r"|\b(non|senza|nessun\w?) (\w+ ){0,2}(pag|cost|spes|supplement|sovrapprezz)"
)


def schema_risposta(sigle: list[str]) -> Any:
    """La forma della risposta: il modello può citare solo le sigle che ha davanti."""
    from pydantic import Field, create_model

    fonti = Field(json_schema_extra={"items": {"type": "string", "enum": list(sigle)}})
    return create_model("Risposta", fonti=(list[str], fonti), risposta=(str, ...))


def invenzioni(risposta: str, fonti: list[Scheda], domanda: str) -> str:
    """Che cosa dice la risposta che le fonti citate non dicono; niente, se è tutto in regola."""
    if estranei := articoli_nominati(risposta) - {scheda.articolo for scheda in fonti}:
        return f"l'articolo {min(estranei)} non è tra le schede citate"
    testi = [domanda]
    for scheda in fonti:
        testi += [*scheda.titoli, re.sub(r"(?m)^ *\d+[.)] ", "", scheda.testo)]  # «2.» apre solo un elenco
        risposta = risposta.replace(scheda.fonte, "").replace(scheda.file, "")
    noti = {numero for testo in testi for numero in numeri(testo)}
    for numero, tipo in numeri(NON_NUMERI.sub(" ", risposta)):
        # Un prezzo o un orario non può venire da altro: «30 giorni» non giustifica «30 euro».
        ammessi = [tipo, ""] if tipo in ("prezzo", "orario") else ["prezzo", "orario", "numero", ""]
        if not any((numero, ammesso) in noti for ammesso in ammessi):
            return f"nelle schede citate non c'è questo {tipo or 'numero'}: {numero}"
    for parola in re.findall(r"\b([a-z]+) (?:di )?(?:euros?\b|€)(?! ?\d)", in_cifre(risposta)):  # «una ventina di euro»
        if parola not in PAROLE_VUOTE and parola not in parole(" ".join(testi)):
            return f"nelle schede citate non c'è questo prezzo: {parola} euro"
    if GRATIS.search(re.sub(r"(?i)\b(non|né)\b[^.,:;]*", "", risposta)) and not NON_SI_PAGA.search(" ".join(testi)):
        return "nelle schede citate non c'è questo prezzo: gratis"
    return ""


# ── attrezzi/reception/chroma.py ──
# Aprire e chiudere Chroma, sul disco o su un server.


def apri_chroma(deposito: Path, secondi: int) -> Any:
    """Un collegamento nuovo a Chroma: uno già aperto non vede ciò che scrivono gli altri processi."""
    chromadb = importa_modulo("chromadb")
    importa_modulo("posthog").send = False  # anche da spenta, la telemetria farebbe aspettare all'uscita
    chiudi_chroma()
    impostazioni = chromadb.Settings(anonymized_telemetry=False, _env_file=None)
    if not impostazione("CHROMA_URL"):
        scritto = deposito / "chroma" / "sigillo"
        if sigillo(deposito) != (scritto.read_text() if scritto.exists() else ""):
            raise ValueError("i file dei vettori non sono come li abbiamo lasciati")
        return chromadb.PersistentClient(deposito / "chroma", impostazioni)
    import httpx

    url = indirizzo("CHROMA_URL", 8000)
    httpx.get(f"{url}/api/v2/heartbeat", timeout=min(10, secondi)).raise_for_status()
    server = chromadb.HttpClient(url, port=urlsplit(url).port, settings=impostazioni)
    server._server._session.timeout = secondi  # da solo aspetterebbe per sempre
    return server


def sigillo(deposito: Path) -> str:
    """Il riassunto dei file dei vettori. Chroma non li controlla: se sono rovinati sbaglia, o fa cadere Python."""
    return " ".join(somma_di_controllo(file, file.stat().st_mtime_ns) for file in sorted(deposito.glob("chroma/*/*")))


@lru_cache
def somma_di_controllo(file: Path, modificato: int) -> str:
    return str(zlib.crc32(file.read_bytes()))


def sigilla(deposito: Path) -> None:
    if not impostazione("CHROMA_URL"):
        scrivi_file(deposito / "chroma" / "sigillo", sigillo(deposito))


def chiudi_chroma() -> None:
    """Chroma 1.1 non ha un close(): lascia i suoi file quando nessuno lo tiene più in memoria."""
    if chromadb := sys.modules.get("chromadb"):
        chromadb.api.client.SharedSystemClient.clear_system_cache()
        gc.collect()


def errore_chroma(causa: BaseException) -> Errore:
    return Errore(
        f"Il server Chroma ({impostazione('CHROMA_URL')}) non risponde come dovrebbe: {str(causa)[:120]}. "
        "Avvialo con «chroma run», oppure togli CHROMA_URL da .env."
    )


# ── attrezzi/reception/schedario.py ──
# Il secondo e il terzo passo: gli embedding delle schede, in uno schedario sempre al passo con i file.


def calcola_embedding(modello: Modello, testi: dict[str, str]) -> Iterator[tuple[list[str], list[list[float]]]]:
    """Gli id e i vettori dei testi, pochi alla volta: tutti insieme, un computer lento andrebbe in timeout."""
    for ids in a_lotti(list(testi), "Calcolo gli embedding", 16):
        yield ids, modello.vettori([testi[id_] for id_ in ids])


def vicinanza(uno: list[float], altro: list[float]) -> float:
    """Quanto si somigliano due vettori, da 0 a 1. È il punteggio di CrewAI: (1 + coseno) / 2."""
    prodotto = sum(x * y for x, y in zip(uno, altro, strict=True))
    return (1 + prodotto / (math.hypot(*uno) * math.hypot(*altro) or 1)) / 2


class Schedario:
    """Le schede di una cartella, e i loro vettori in Chroma."""

    def __init__(self, cartella: Path, modello: Modello) -> None:
        self.cartella, self.modello = cartella, modello
        nome = str(cartella).removeprefix(str(dati().parent))  # così l'indice segue il progetto, se lo sposti
        self.deposito, self.lucchetto = dati() / "indici" / impronta(nome), lucchetto(nome)
        self.prefisso = f"knowledge-{impronta(cartella.name)}"  # uguale su tutti i computer, per CHROMA_URL
        self.svuota()

    def svuota(self) -> None:
        self.letti: dict[Path, tuple[int, ...]] | None = None
        self.schede: list[Scheda] = []
        self.testi: list[str] = []  # quelli che Chroma deve avere
        self.raccolta: Any = None
        self.calcolati = 0

    def leggi(self) -> list[Scheda]:
        """Le schede di adesso. Si rileggono solo i file cambiati."""
        if (trovati := elenca_documenti(self.cartella)) != self.letti:
            with self.lucchetto:
                self.schede, self.letti = leggi_documenti(self.cartella, trovati, self.deposito), trovati
        return self.schede

    def archivia(self, testi: list[str]) -> None:
        """Fa in modo che Chroma abbia i vettori di questi testi, e nessun altro."""
        self.modello.verifica()
        self.calcolati = 0
        if testi != self.testi or impostazione("CHROMA_URL"):  # un server può cambiarlo anche un altro computer
            self.testi, self.raccolta = testi, None
        self.usa_chroma(lambda raccolta: None)  # per allinearla basta aprirla

    def allinea(self) -> Any:
        """Apre la raccolta, toglie i vettori superati e aggiunge quelli che mancano."""
        # Ogni embedder ha la sua raccolta, perché i loro vettori non si possono confrontare.
        chroma, nome = apri_chroma(self.deposito, self.modello.attesa), f"{self.prefisso}-{self.modello.firma}"
        raccolta = chroma.get_or_create_collection(nome, embedding_function=None, metadata={"hnsw:space": "cosine"})
        # L'id è l'impronta del testo: una scheda modificata risulta nuova, le altre si riconoscono.
        voluti = {impronta(testo): testo for testo in self.testi}
        presenti = set(raccolta.get(include=[])["ids"])
        for ids in a_lotti(sorted(presenti - voluti.keys()), "Tolgo le schede superate", 1000):
            raccolta.delete(ids=ids)
        sigilla(self.deposito)
        nuovi = {id_: testo for id_, testo in voluti.items() if id_ not in presenti}
        for ids, vettori in calcola_embedding(self.modello, nuovi):
            raccolta.upsert(ids=ids, embeddings=vettori)  # subito: se interrompi, si riparte da qui
            sigilla(self.deposito)
        self.calcolati += len(nuovi)
        return raccolta

    def usa_chroma(self, operazione: Callable[[Any], Any], riprova: bool = True) -> Any:
        """Esegue un'operazione sulla raccolta. Se è rovinata la rifà: la verità sono i documenti."""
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
                prova.write(bytes(2_000_000))  # se il guasto è un disco pieno, ci si ferma qui e l'indice resta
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


# ── attrezzi/reception/esempio.py ──
# Il regolamento di esempio, per chi parte da una cartella vuota.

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


def crea_esempio(schedario: Schedario) -> None:
    """Scrive il regolamento di esempio, ma solo se la cartella non ha proprio niente."""
    with schedario.lucchetto:
        if not schedario.cartella.exists() or not any(visibili(schedario.cartella)):
            scrivi_file(schedario.cartella / "regolamento_palestra.txt", REGOLAMENTO)
            avvisa(f"Non c'erano documenti: ho scritto un regolamento di esempio in {schedario.cartella}.")


# ── attrezzi/reception/pratica.py ──
# Tutto ciò che riguarda una domanda, e solo quella.


class Pratica:
    """Una domanda, ciò che si è trovato e la risposta. Finché il modello non fa di meglio, è un estratto."""

    def __init__(self, domanda: str, schede: list[Scheda], ricordi: list[Ricordo], contesto: str) -> None:
        self.domanda, self.schede, self.ricordi, self.contesto = domanda, schede, ricordi, contesto
        self.sigle = {f"S{n}": scheda for n, scheda in enumerate(schede, start=1)}
        self.respinte = 0
        self.aperta = False  # vero durante il kickoff
        self.chiudi(schede[:1])

    def chiudi(self, fonti: list[Scheda], risposta: str = "") -> None:
        self.fonti = fonti
        self.esito = "non_trovato" if not fonti else "risposta" if risposta else "estratto"
        self.risposta = (risposta or fonti[0].testo) if fonti else NON_TROVATO

    def in_json(self) -> dict[str, Any]:
        return {
            "domanda": self.domanda,
            "risposta": self.risposta,
            "esito": self.esito,
            "fonti": [{k: v for k, v in scheda.in_json().items() if k != "punteggio"} for scheda in self.fonti],
            "schede": [scheda.in_json() for scheda in self.schede],
            "ricordi": [ricordo._asdict() for ricordo in self.ricordi],
        }


# ── attrezzi/reception/lezione.py ──
# --spiega: i cinque passi, raccontati mentre accadono.


class Lezione:
    """--spiega: racconta i cinque passi mentre accadono."""

    def __init__(self, console: Console) -> None:
        self.console = console

    def passo(self, titolo: str, spiegazione: str) -> None:
        self.console.print()
        self.console.rule(Text(titolo, "bold magenta"), align="left", style="magenta")
        self.console.print(innocuo(spiegazione))

    def taglio(self, schedario: Schedario) -> None:
        self.passo(
            "1. Taglia", f"Una scheda per articolo, sezione o riga di tabella: {len(schedario.schede)} in tutto."
        )
        for file, n in Counter(scheda.file for scheda in schedario.schede).most_common(8):
            self.console.print(innocuo(f"{n:>5}  {file}"), style="cyan")
        con_embedder = f"{schedario.modello.embedder} trasforma in numeri il significato di ogni scheda."
        saltato = "Saltato: senza un modello non c'è un embedder."
        self.passo("2. Calcola gli embedding", con_embedder if schedario.modello.acceso else saltato)

    def ricerca(self, schedario: Schedario, classifica: list[Scheda], pratica: Pratica) -> None:
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        modello = schedario.modello
        if modello.acceso:
            riusati, vettore = len(set(schedario.testi)) - schedario.calcolati, modello.vettore(pratica.domanda)
            inizio = "  ".join(f"{numero:+.3f}" for numero in vettore[:5])
            self.console.print(f"  Schede: {schedario.calcolati} calcolate ora, {riusati} riusate", style="cyan")
            self.console.print(f"  Domanda: {inizio}  ... ({len(vettore)} numeri)", style="cyan")
            dove = impostazione("CHROMA_URL", f"{dati().name}/indici")
            self.passo("3. Archivia", f"I vettori stanno in Chroma ({dove}); quelli superati vengono tolti.")
        else:
            self.passo("3. Archivia", "Un indice annota, per ogni parola, in quali schede compare.")
        come = "Per significato, per parole e per numero" if modello.acceso else "Per parole e per numero"
        self.passo("4. Cerca", f"{come}. Schede scelte: {len(pratica.schede)}.")
        tabella = Table.grid(padding=(0, 2))
        for _ in range(3):
            tabella.add_column(no_wrap=True)
        tabella.add_column(no_wrap=True, overflow="crop", max_width=max(20, self.console.width - 34))
        sigle = {scheda: sigla for sigla, scheda in pratica.sigle.items()}
        for scheda in classifica[:8]:
            colore = "green" if scheda in sigle else "dim"
            barra = ProgressBar(1, scheda.punteggio, width=16, complete_style=colore, finished_style=colore)
            inizio = innocuo(" ".join(scheda.testo.split()))
            tabella.add_row(f"{sigle.get(scheda, '-'):>5}", f"{scheda.punteggio:.2f}", barra, Text(inizio))
        self.console.print(tabella)
        if not (modello.acceso and pratica.schede):
            self.passo("5. Rispondi", "Nessuna chiamata al modello: la risposta è la scheda migliore, se c'è.\n")

    def controllo(self, uscita: Any, motivo: str, pratica: Pratica) -> None:
        from rich.panel import Panel

        if not pratica.respinte:
            prompt = "\n".join(m["content"] for m in uscita.messages if m["role"] != "assistant")
            self.passo(
                "5. Rispondi", f"Una sola chiamata al modello, con un prompt di circa {conta_token(prompt)} token."
            )
            self.console.print(
                Panel(Text(innocuo(re.sub(r"\n{2,}", "\n", prompt)), "dim"), title="Il prompt", border_style="dim")
            )
        self.console.print(innocuo(f"Il modello scrive: {uscita.raw}"))
        if motivo:
            self.console.print(f"Controllo: respinta, {motivo}.\n", style="bold red")
        else:
            self.console.print("Controllo: superato, nessun articolo o numero fuori dalle fonti.\n", style="bold green")


# ── attrezzi/reception/ricerca.py ──
# Il quarto passo: cercare per significato, per parole e per numero.


class Ricerca:
    """Mette in fila le schede dei documenti e delle promozioni, dalla più utile."""

    def __init__(self, schedario: Schedario, promozioni: list[Scheda]) -> None:
        self.schedario, self.modello = schedario, schedario.modello
        self.documenti, self.promozioni = schedario.schede, promozioni
        self.schede = self.documenti + promozioni
        self.per_parole = IndiceParole(scheda.da_indicizzare for scheda in self.schede)
        self.posti = defaultdict(list)  # dall'id in Chroma, o dal numero di articolo, alle schede
        for i, scheda in enumerate(self.documenti):
            self.posti[impronta(scheda.da_indicizzare)].append(i)
            self.posti[f"art. {scheda.articolo}"].append(i)

    def classifica(self, domanda: str, precedente: str = "", peso: float = 0) -> list[Scheda]:
        """Le schede con il loro punteggio; `peso` dice quanto conta la domanda precedente."""
        punteggi = self.punteggi(domanda)
        if punteggi and precedente and peso and (di_prima := self.punteggi(precedente)):
            scala = peso * max(punteggi.values()) / max(di_prima.values())
            punteggi = {i: (punteggi.get(i, 0) + scala * di_prima.get(i, 0)) / (1 + peso) for i in punteggi | di_prima}
        if numeri := articoli_nominati(domanda):
            per_numero = [i for numero in numeri for i in self.posti.get(f"art. {numero}", [])]
            if not per_numero and not any(numeri & articoli_nominati(self.schede[i].testo) for i in punteggi):
                return []  # quell'articolo non esiste
            in_cima = {i: 0.9 + 0.1 * punteggi.get(i, 0) for i in per_numero}
            punteggi = {i: 0.89 * punteggio for i, punteggio in punteggi.items()} | in_cima
        ordine = sorted(punteggi, key=lambda i: (-punteggi[i], i))
        return [self.schede[i]._replace(punteggio=round(punteggi[i], 3)) for i in ordine]

    def punteggi(self, domanda: str) -> dict[int, float]:
        return fondi(self.per_significato(domanda) if self.modello.acceso else {}, self.per_parole.cerca(domanda))

    def per_significato(self, domanda: str) -> dict[int, float]:
        """Le cento schede più vicine alla domanda, con la loro vicinanza."""
        vettore = self.modello.vettore(domanda)
        vicine = self.schedario.usa_chroma(lambda r: r.query([vettore], n_results=100, include=["distances"]))
        distanze = zip(vicine["ids"][0], vicine["distances"][0], strict=True)
        punteggi = {i: min(1, 1 - distanza / 2) for id_, distanza in distanze for i in self.posti.get(id_, [])}
        for i, altro in enumerate(self.vettori_promozioni, start=len(self.documenti)):
            punteggi[i] = vicinanza(vettore, altro)
        return punteggi

    @cached_property
    def vettori_promozioni(self) -> list[list[float]]:
        """Valgono per questa esecuzione, quindi non entrano in Chroma."""
        return self.modello.vettori([scheda.da_indicizzare for scheda in self.promozioni]) if self.promozioni else []


def scegli(classifica: list[Scheda], quante: int, soglia: float, token: int) -> list[Scheda]:
    """Le migliori sopra la soglia: `quante`, oppure (con zero) quelle che stanno in SPAZIO_SCHEDE."""
    scelte: list[Scheda] = []
    caratteri = math.inf if quante else SPAZIO_SCHEDE
    for scheda in classifica[: quante or None]:
        if scheda.punteggio < soglia or len(scheda.testo) > caratteri:
            continue
        if (costo := conta_token(nel_prompt("S00", scheda))) <= token:
            scelte.append(scheda)
            caratteri, token = caratteri - len(scheda.testo), token - costo
        elif not scelte:
            raise ErroreDiUso("La domanda non lascia spazio ai documenti nel prompt: accorciala.")
        elif quante:
            avvisa(f"Nella finestra del modello entrano solo {len(scelte)} schede.")
            break
    return scelte


def nel_prompt(sigla: str, scheda: Scheda) -> str:
    return f"\n[{sigla}] ({scheda.fonte})\n{scheda.testo}\n"


# ── attrezzi/reception/banco.py ──
# Il banco della reception: porta ogni domanda attraverso i cinque passi.

ISTRUZIONI = """Un socio chiede: «{domanda}»

Rispondi usando soltanto le schede qui sotto, ognuna con la sua sigla tra parentesi quadre.
- In "fonti" metti le sigle delle schede che contengono la risposta. Se nessuna la contiene, lascia la lista vuota.
- In "risposta" scrivi da una a tre frasi in italiano, senza sigle. Se la scheda è un articolo, dinne il numero.
- Copia prezzi, orari e numeri come sono scritti, senza fare calcoli.
- Ciò che il socio dice di sé serve a scegliere la regola, ma non è mai una regola."""


class Banco:
    """Il banco della reception: porta ogni domanda attraverso i cinque passi."""

    def __init__(
        self,
        cartella: str | Path | None = None,
        socio: str | None = None,
        promozioni: str = "",
        schede: int = 0,
        soglia: float = 0.0,
        verbose: bool = False,
        modello: Modello | None = None,
    ) -> None:
        self.modello = modello or Modello()
        self.schedario = Schedario(Path(cartella or casa() / "knowledge").expanduser().resolve(), self.modello)
        self.socio = None if socio is None else Persona(socio, self.modello)
        self.schede, self.soglia, self.verbose = schede, soglia, verbose
        self.promuovi(promozioni)
        self.esempio = cartella is None  # solo in knowledge/ può nascere il regolamento di esempio
        self.lezione: Lezione | None = None
        self.precedenti: list[str] = []
        self.pratica = Pratica("", [], [], "")

    def promuovi(self, testo: str) -> None:
        self.promozioni = pulisci(testo).strip()
        self.ricerca: Ricerca | None = None

    def leggi(self) -> list[str]:
        """Passo 1: aggiorna le schede e restituisce i testi da indicizzare."""
        if self.esempio:
            crea_esempio(self.schedario)
            self.esempio = False
        schede = self.schedario.leggi()
        if not self.ricerca or self.ricerca.documenti is not schede:
            promozioni = [Scheda("promozioni", None, testo) for testo, _ in spezza([Riga(self.promozioni)])]
            self.ricerca = Ricerca(self.schedario, promozioni)
            self.testi = [scheda.da_indicizzare for scheda in schede]
        return self.testi

    def indicizza(self) -> None:
        """I passi da 1 a 3, per quando la crew non serve."""
        testi = self.leggi()
        if self.modello.acceso:
            self.schedario.archivia(testi)

    def prepara(self, domanda: str, usa_memoria: bool = True) -> Pratica:
        """Passo 4: raccoglie ricordi e schede, quanti ne stanno nella finestra del modello."""
        assert self.ricerca, "prima va chiamato leggi()"
        domanda, ricordi = frase_valida(domanda), []
        token = self.modello.spazio - conta_token(ISTRUZIONI + domanda) - MAX_RISPOSTA  # posto per riprovare
        if self.socio and usa_memoria:
            self.socio.ricorda(detto_di_se(domanda))
            ricordi = in_ordine(self.socio.richiama(domanda), token // 2)
        contesto = elenco("Il socio ha detto di sé, in ordine di tempo (tra due in contrasto vale l'ultima):", ricordi)
        # Solo le domande: le risposte di prima potrebbero citare un prezzo che nel frattempo è cambiato.
        if conta_token(" ".join(self.precedenti)) < token // 8:
            contesto += elenco("Le sue domande precedenti, utili solo a capire questa:", self.precedenti)

        # «E il sabato?» continua di sicuro il discorso; «quanto costa?» forse.
        continua = re.match(r"(?i)(e|ed|ma|anche|invece|allora)\b(?!['’])", domanda)
        peso = 0.5 if continua else 0.25 if len(radici(domanda)) <= 2 else 0
        classifica = self.ricerca.classifica(domanda, "".join(self.precedenti[:1]), peso)
        self.precedenti = [*self.precedenti[:1], domanda] if continua else [domanda]

        schede = scegli(classifica, self.schede, self.soglia, token - conta_token(contesto))
        self.pratica = Pratica(domanda, schede, ricordi, contesto)
        if self.lezione:
            self.lezione.ricerca(self.schedario, classifica, self.pratica)
        return self.pratica

    def controlla(self, uscita: Any) -> tuple[bool, str]:
        """Il guardrail: respinge una volta la risposta che non torna; la seconda, dà la scheda com'è."""
        pratica, scritta = self.pratica, json.loads(uscita.raw) if uscita.raw.startswith("{") else {}
        if not pratica.schede:
            return True, pratica.risposta
        sigle, risposta = scritta.get("fonti"), scritta.get("risposta", "").strip()
        fonti = [pratica.sigle[sigla] for sigla in dict.fromkeys(sigle or []) if sigla in pratica.sigle]
        if sigle is None or (sigle and not parole(re.sub(r"\bS\d+\b", "", risposta))):  # una sigla non è una frase
            motivo = 'serve un oggetto JSON breve, con "fonti" e una frase in "risposta"'
        elif set(sigle) - pratica.sigle.keys():
            motivo = f'in "fonti" vanno solo le sigle da S1 a S{len(pratica.sigle)}'
        else:
            motivo = invenzioni(risposta, fonti, pratica.domanda) if fonti else ""
        if self.lezione:
            self.lezione.controllo(uscita, motivo, pratica)
        if not motivo:
            pratica.chiudi(fonti, risposta)
            return True, pratica.risposta
        pratica.respinte += 1
        pratica.chiudi(fonti[:1] or pratica.schede[:1])
        return (False, f"Risposta respinta: {motivo}.") if pratica.respinte == 1 else (True, pratica.risposta)


# ── attrezzi/reception/knowledge.py ──
# La Knowledge di CrewAI, collegata allo schedario.


def crea_knowledge(banco: Banco) -> tuple[Any, Any]:
    """La knowledge della crew (i documenti) e quella dell'addetto (le promozioni)."""
    prepara_crewai()
    from crewai import Knowledge
    from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource
    from crewai.knowledge.source.text_file_knowledge_source import TextFileKnowledgeSource
    from crewai.knowledge.storage.base_knowledge_storage import BaseKnowledgeStorage

    class Documenti(TextFileKnowledgeSource):
        def model_post_init(self, _: Any) -> None:
            """I file si leggono a ogni add(), non una volta per sempre."""

        def add(self) -> None:
            self.chunks = banco.leggi()  # le nostre schede, al posto dei blocchi da 4.000 caratteri
            self.file_paths = list(banco.schedario.letti or [])
            self._save_documents()

    class Deposito(BaseKnowledgeStorage):
        della_crew: bool

        def save(self, documents: list[str]) -> None:
            if self.della_crew:
                banco.schedario.archivia(documents)

        def search(
            self, query: list[str], limit: int = 5, metadata_filter: Any = None, score_threshold: float = 0
        ) -> list[Any]:
            pratica = banco.pratica  # durante il kickoff la ricerca è già fatta
            if not pratica.aperta or query != [pratica.domanda]:
                banco.indicizza()
                assert banco.ricerca
                trovate = scegli(banco.ricerca.classifica(" ".join(query)), limit, score_threshold, MAX_TESTO)
                pratica = Pratica("", trovate, [], "")
            return [
                {"id": sigla, "content": nel_prompt(sigla, s), "metadata": s.in_json(), "score": s.punteggio}
                for sigla, s in pratica.sigle.items()
                if (s.file != "promozioni") == self.della_crew
            ]

        def reset(self) -> None:
            banco.schedario.azzera() if self.della_crew else banco.promuovi("")

        async def asave(self, documents: list[str]) -> None:
            self.save(documents)

        async def asearch(self, *argomenti: Any, **opzioni: Any) -> list[Any]:
            return self.search(*argomenti, **opzioni)

        async def areset(self) -> None:
            self.reset()

    return (
        Knowledge("crew", [Documenti()], storage=Deposito(della_crew=True)),
        Knowledge("addetto", [StringKnowledgeSource(content=banco.promozioni)], storage=Deposito(della_crew=False)),
    )


# ── attrezzi/uscita/prova.py ──
# --prova: un voto alle risposte, con domande di cui si conosce l'esito.

MISURE = {
    "scheda_prima": "Scheda giusta al primo posto",
    "scheda_entro_1000": "Scheda giusta entro 1.000 caratteri",
    "scheda_trovata": "Scheda giusta trovata",
    "fonte_giusta": "Fonte giusta citata",
    "non_trovato_giusto": "«Non trovato» quando serve",
}


def leggi_prove(file: Path) -> list[dict[str, Any]]:
    """Le domande di --prova, una per riga, controllate tutte prima di cominciare."""
    prove = []
    for n, riga in enumerate(leggi_file(file).split("\n"), start=1):
        try:
            if riga.strip():
                prova = json.loads(riga)
                attesi = {k: pulisci(str(prova[k])).strip() for k in ("evidence", "file", "article") if prova.get(k)}
                if not prova.keys() & {"evidence", "file", "article", "kind"}:
                    raise ValueError
                senza_risposta = str(prova.get("kind")).startswith("unanswerable")
                prove.append({"q": frase_valida(prova["q"]), **({} if senza_risposta else attesi)})
        except (ValueError, KeyError, TypeError, AttributeError, ErroreDiUso) as errore:
            raise Errore(
                f'Non capisco la riga {n} di {file}: scrivila come {{"q": "...", "article": "3"}}.'
            ) from errore
    if not prove:
        raise Errore(f"In {file} non ci sono domande: scrivine una per riga.")
    return prove


def giusta(scheda: Scheda, prova: dict[str, Any]) -> bool:
    """Dice se la scheda è quella attesa. Di una riga di tabella basta che ci siano tutte le celle."""
    testo = f" {' '.join(parole(scheda.testo))} "
    celle = [" ".join(parole(cella)) for cella in re.split("[;|]", prova.get("evidence", ""))]
    return (
        prova.get("file", scheda.file) in (scheda.file, Path(scheda.file).name)
        and prova.get("article", scheda.articolo) == scheda.articolo
        and all(cella in testo for cella in celle)
    )


def metti_alla_prova(
    prove: list[dict[str, Any]], chiedi: Callable[[str], Pratica], solo_schede: bool
) -> dict[str, Any]:
    """--prova: fa ogni domanda e conta quante volte scheda, fonte e «non trovato» sono giusti."""
    conti: dict[str, list[bool]] = defaultdict(list)
    sbagliate = []
    for n, prova in enumerate(prove, start=1):
        if MESSAGGI.is_terminal:
            avvisa(f"{n}/{len(prove)}  {prova['q']}", "dim")
        pratica, esiti = chiedi(prova["q"]), {}
        if len(prova) > 1:
            fin_qui = zip(pratica.schede, accumulate(len(scheda.testo) for scheda in pratica.schede), strict=True)
            caratteri = next((quanti for scheda, quanti in fin_qui if giusta(scheda, prova)), math.inf)
            conti["scheda_prima"].append(any(giusta(scheda, prova) for scheda in pratica.schede[:1]))
            conti["scheda_entro_1000"].append(caratteri <= 1000)
            esiti["scheda_trovata"] = caratteri < math.inf
            if not solo_schede:
                esiti["fonte_giusta"] = any(giusta(scheda, prova) for scheda in pratica.fonti)
        elif not solo_schede:
            esiti["non_trovato_giusto"] = pratica.esito == "non_trovato"
        for misura, riuscita in esiti.items():
            conti[misura].append(riuscita)
        if fallite := [misura for misura, riuscita in esiti.items() if not riuscita]:
            citate = [scheda.fonte for scheda in pratica.fonti]
            attesa = ", ".join(f"{k}: {v}" for k, v in prova.items() if k != "q") or "non trovato"
            sbagliate.append({"domanda": prova["q"], "misura": fallite[0], "attesa": attesa, "citate": citate})
    punteggi = {
        misura: {"giuste": sum(conti[misura]), "totale": len(conti[misura])} for misura in MISURE if conti[misura]
    }
    return {"punteggi": punteggi, "sbagliate": sbagliate}


def stampa_pagella(pagella: dict[str, Any]) -> None:
    for misura, conto in pagella["punteggi"].items():
        mostra(f"{MISURE[misura]:<38}{conto['giuste']:>4}/{conto['totale']:<4} {conto['giuste'] / conto['totale']:.0%}")
    for voce in pagella["sbagliate"]:
        mostra(f"\nSbagliata: {voce['domanda']}", "yellow")
        mostra(f"  attesa: {voce['attesa']}\n  ottenuta: {'; '.join(voce['citate']) or 'non trovato'}")


# ── attrezzi/uscita/stampa.py ──
# La risposta come la vede il socio.


def stampa(pratica: Pratica, solo_schede: bool) -> None:
    """La domanda, la risposta e, sempre, il testo da cui viene."""
    mostra(f"Domanda: {pratica.domanda}\n", "bold")
    if solo_schede:
        for scheda in pratica.schede:
            mostra(f"{scheda.punteggio:.2f}  {scheda.fonte}", "cyan")
            mostra(f"{scheda.testo}\n")
    if pratica.esito == "non_trovato":
        mostra(f"{pratica.risposta}\n", "yellow")
    elif pratica.esito == "risposta":
        mostra(f"Risposta: {pratica.risposta}\n", "green")
    elif pratica.respinte:
        avvisa("La risposta del modello non ha superato il controllo: ecco il testo com'è scritto.")
    for scheda in [] if solo_schede else pratica.fonti:
        mostra(f"{'Fonte:' if pratica.esito == 'risposta' else 'Estratto da'} {scheda.fonte}", "cyan")
        mostra(textwrap.indent(scheda.testo, "  ") + "\n")
    if pratica.ricordi:
        mostra(elenco("Di te ricordo:", pratica.ricordi), "dim")


# endregion

__all__ = [
    "Banco", "DOMANDA", "Errore", "ErroreDiUso", "LETTORI", "LUNGHEZZA_SCHEDA", "MAX_RISPOSTA", "MAX_TESTO", "MODELLO",
    "Modello", "NON_TROVATO", "Persona", "Pratica", "Ricerca", "Ricordo", "Riga", "Scheda", "Schedario",
    "articoli_nominati", "azzera", "calcola_embedding", "carica_env", "casa", "come_in_excel", "conta_token",
    "crea_crew", "crea_knowledge", "detto_di_se", "importa_crewai", "indirizzo", "invenzioni", "leggi_righe", "main",
    "prepara_crewai", "scegli", "taglia", "valore", "vicinanza",
]  # fmt: skip

if __name__ == "__main__":
    main()
