# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = [
#     "crewai[tools]==1.15.21", "httpx", "lancedb", "ollama", "openai", "portalocker", "pydantic",
#     "pystemmer", "python-dotenv>=1.2", "rich",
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
    OLLAMA_HOST, OPENAI_API_KEY, OPENAI_BASE_URL, CREWAI_STORAGE_DIR, ATTESA_MASSIMA

Non simula mai una risposta: chat, riassumi e crew vogliono un modello vero.
Non cifra i dati e non chiede password: chi apre la cartella .crewai legge tutto.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any


def crea_crew(persona: Persona | None = None) -> Any:
    """Il ricercatore e lo scrittore, che ripartono da ciò che hanno annotato le volte prima. Da Python:

    print(crea_crew().kickoff(inputs={"argomento": "lo stretching"}).raw)
    """
    persona = persona or Persona(None, Modello())
    Agent, Task, Crew = importa_crewai(persona.modello)  # solo ora, perché è lento

    ricercatore = Agent(
        role="Ricercatore",
        goal="Raccogliere fatti utili che non hai ancora annotato",
        backstory="Lavori con metodo e riparti sempre dai tuoi appunti.",
        llm=persona.modello.llm,
        memory=persona.memoria.scope(RICERCATORE),  # la sua memoria privata
    )
    scrittore = Agent(
        role="Scrittore",
        goal="Trasformare una ricerca in una guida chiara",
        backstory="Scrivi per chi comincia, e ogni guida aggiunge qualcosa alla precedente.",
        llm=persona.modello.llm,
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
    richiamati: dict[str, list[str]] = {}

    def prima(inputs: dict[str, str]) -> dict[str, str]:
        serve_un_modello(persona.modello, "crew")
        argomento = frase_valida(inputs["argomento"])
        for agente in crew.agents:
            # Chi non ha una memoria sua usa quella della crew. «shallow» cerca senza chiamare il modello.
            trovati = (agente.memory or crew.memory).recall(argomento, limit=PERTINENTI, depth="shallow")
            richiamati[agente.role] = [trovato.record.content for trovato in trovati]
            agente.ricordi = elenco("I tuoi appunti delle volte scorse:", richiamati[agente.role])
        return {"argomento": argomento}

    def dopo(risultato: Any) -> Any:
        salvati = {}
        for uscita, scope in zip(risultato.tasks_output, [RICERCATORE, SQUADRA], strict=True):
            appunti = persona.ricorda(punti_chiave(senza_pensieri(uscita.raw))[:3], scope)
            salvati[uscita.agent] = [appunto.testo for appunto in appunti]
        risultato.raw = senza_pensieri(risultato.raw)
        risultato.json_dict = {"risposta": risultato.raw, "richiamati": dict(richiamati), "salvati": salvati}
        return risultato

    crew = Crew(
        agents=[ricercatore, scrittore],
        tasks=[ricerca, guida],
        memory=persona.memoria.scope(SQUADRA),  # la memoria comune
        before_kickoff_callbacks=[prima],
        after_kickoff_callbacks=[dopo],
    )
    return crew


def esegui(opzioni: argparse.Namespace) -> None:
    if not opzioni.comando:
        return visita_guidata()

    def stampa(oggetto: Any, testo: str) -> None:
        mostra_json(oggetto) if opzioni.json else mostra(testo)

    # Gli altri comandi funzionano anche con il server spento.
    usa_il_modello = opzioni.comando in ("ricorda", "cerca", "chat", "riassumi", "crew")
    persona = Persona(opzioni.socio, Modello("" if usa_il_modello else "nessuno"))
    if opzioni.comando in ("chat", "riassumi", "crew"):
        serve_un_modello(persona.modello, opzioni.comando)

    match opzioni.comando:
        case "preferenze":
            if opzioni.lunghezza or opzioni.argomento:
                cambia_preferenze(persona, opzioni.lunghezza, [frase_valida(a) for a in opzioni.argomento])
            stampa(leggi_taccuino(persona)["user_preferences"], descrivi_preferenze(persona))
        case "storia":
            for turno in (turni := storia(persona, opzioni.parole)):
                stampa(turno, descrivi_turno(turno))
            if not turni:
                avvisa("Nessun turno trovato.")
        case "ricorda":
            for ricordo in ricorda(persona, opzioni.testi):
                stampa({"id": ricordo.id, "testo": ricordo.testo, "data": ricordo.data}, f"[{ricordo.id}]  {ricordo}")
        case "cerca":
            if not persona.modello.acceso:
                avvisa(SENZA_MODELLO, "dim")
            for domanda in opzioni.domande:
                ricordi = cerca(persona, domanda)
                stampa(
                    {"domanda": domanda, "ricordi": [r._asdict() for r in ricordi]}, descrivi_ricordi(domanda, ricordi)
                )
        case "dimentica" if bool(opzioni.ids) == opzioni.tutto:
            raise ErroreDiUso("Indica gli id da dimenticare oppure --tutto, ma non entrambi.")
        case "dimentica" if opzioni.tutto:
            chi = f"di {opzioni.socio}" if opzioni.socio else "personale"
            if not (opzioni.si or conferma(f"Cancello tutta la memoria {chi}?")):
                raise Errore(f"Non ho cancellato la memoria {chi}: per confermare aggiungi --si.")
            persona.cancella()
            stampa({"dimenticati": "tutto"}, f"Ho cancellato tutta la memoria {chi}.")
        case "dimentica":
            ids = [ricordo.id for ricordo in dimentica(persona, opzioni.ids)]
            stampa({"dimenticati": ids}, f"Dimenticato: {', '.join(ids)}")
        case "chat":
            conversa(lambda messaggio: stampa(turno := rispondi(persona, messaggio), turno["risposta"]))
        case "riassumi":
            stampa(esito := riassumi(persona, opzioni.file), esito["riassunto"])
        case "crew":
            esito = crea_crew(persona).kickoff(inputs={"argomento": opzioni.argomento}).json_dict
            prima = [elenco(f"{chi} ricorda:", voci or ["ancora niente"]) for chi, voci in esito["richiamati"].items()]
            dopo = [elenco(f"{chi} ha salvato:", voci) for chi, voci in esito["salvati"].items()]
            stampa(esito, "\n".join([*prima, esito["risposta"] + "\n", *dopo]).rstrip())
        case "esporta":
            mostra_json(esporta(persona), rientro=None if opzioni.json else 2)
        case "importa":
            quanti = importa(persona, opzioni.file)
            dove = f"nella memoria di {opzioni.socio}" if opzioni.socio else "nella memoria personale"
            stampa(quanti, f"Importati {dove}: ricordi {quanti['ricordi']}, turni {quanti['turni']}.")


def main() -> None:
    parser = crea_parser()
    parser.set_defaults(json=False)
    comandi = parser.add_subparsers(dest="comando", metavar="COMANDO")

    def comando(nome: str, aiuto: str) -> Callable[..., Any]:
        """Aggiunge un comando, e restituisce la funzione che gli aggiunge le opzioni."""
        opzione = comandi.add_parser(nome, help=aiuto, description=aiuto).add_argument
        opzione("--socio", metavar="NOME", help="di chi è la memoria (se manca: quella personale)")
        opzione("--json", action="store_true", help="un oggetto JSON per riga")
        return opzione

    opzione = comando("preferenze", "mostra o cambia il taccuino")
    opzione("--lunghezza", metavar="L", help="corto, medio o lungo")
    opzione("--argomento", metavar="A", action="append", default=[], help="aggiunge un argomento preferito")
    comando("chat", "conversa, con preferenze, turni e ricordi alla mano")
    comando("riassumi", "riassume un file di testo e ne salva i punti chiave")("file", metavar="FILE", type=Path)
    comando("storia", "i turni che contengono tutte le parole")("parole", metavar="PAROLE", nargs="*")
    comando("ricorda", "salva dei fatti, ognuno tra virgolette")("testi", metavar="TESTO", nargs="+")
    comando("cerca", "i ricordi utili a ogni domanda")("domande", metavar="DOMANDA", nargs="+")
    opzione = comando("dimentica", "cancella dei ricordi, o tutta la persona")
    opzione("ids", metavar="ID", nargs="*")
    opzione("--tutto", action="store_true", help="cancella ricordi, turni e preferenze")
    opzione("--si", action="store_true", help="non chiede conferma")
    comando("crew", "ricercatore e scrittore, con la loro memoria")("argomento", metavar="ARGOMENTO")
    comando("esporta", "tutto ciò che è salvato, in JSON")
    comando("importa", "legge un'esportazione o un agent_memory.json")("file", metavar="FILE", type=Path)
    avvia(parser, esegui)


# region Gli attrezzi: copiati da attrezzi/ con «python -m attrezzi.incolla». Modificali là, non qui.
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
import textwrap
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from datetime import datetime, timedelta, timezone
from functools import cache, cached_property, lru_cache, partial
from types import SimpleNamespace
from typing import NamedTuple, cast
from urllib.parse import urlsplit

import portalocker
from dotenv import dotenv_values
from dotenv.parser import parse_stream
from rich.console import Console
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


# ── attrezzi/base/predefiniti.py ──
# Le scelte che ogni script fa in testa. Qui ci sono quelle che valgono per un modulo importato da solo.

MODELLO = "openai/gpt-4.1-mini"  # vale se MODEL manca ma c'è una chiave di OpenAI
DOMANDA = "Ho l'abbonamento trimestrale: posso portare mia sorella e quanto paga?"
NON_TROVATO = "Non trovato nei documenti della palestra: chiedi al personale della reception."
LUNGHEZZA_SCHEDA = 800  # in caratteri: un articolo più lungo viene diviso
SPAZIO_SCHEDE = 3000  # quanti caratteri di schede riceve il modello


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


# ── attrezzi/memoria/scambio.py ──
# Esportare e importare tutto ciò che è salvato su una persona.


def esporta(persona: Persona) -> dict[str, Any]:
    """Tutto ciò che è salvato su una persona."""
    with persona.lucchetto:
        ricordi = [
            {"id": ricordo.id, "testo": ricordo.testo, "data": ricordo.data, "scope": scope}
            for scope in (FATTI, LETTURE, RICERCATORE, SQUADRA)
            for ricordo in persona.ricordi(scope)
        ]
        intestazione = {"versione_formato": FORMATO, "socio": persona.nome}
        return intestazione | leggi_taccuino(persona) | {"archivio": storia(persona), "ricordi": ricordi}


def importa(persona: Persona, file: Path) -> dict[str, int]:
    """Unisce il file a ciò che c'è già: importarlo due volte non raddoppia niente."""
    nuovo = carica(file)
    ricordi, archivio, turni = nuovo.pop("ricordi", []), nuovo.pop("archivio", []), nuovo.pop("conversation_history")
    with modifica_taccuino(persona) as taccuino:
        testi = {ricordo.id: ricordo.testo for ricordo in persona.ricordi()}
        for voce in ricordi:
            if testi.setdefault(voce["id"], voce["testo"]) != voce["testo"]:
                voce["id"] = secrets.token_hex(5)  # quell'id è già di un altro ricordo
        for scope in {voce["scope"] for voce in ricordi}:
            persona.salva([Ricordo(v["id"], v["testo"], v["data"]) for v in ricordi if v["scope"] == scope], scope)
        archivia(persona, archivio)
        archivia(persona, turni)
        recenti, preferenze = taccuino["conversation_history"], taccuino["user_preferences"]
        recenti[:0] = [turno for turno in turni if turno not in recenti]
        argomenti = senza_doppioni(preferenze["favorite_topics"] + nuovo["user_preferences"]["favorite_topics"])
        preferenze |= nuovo.pop("user_preferences") | {"favorite_topics": argomenti}
        taccuino |= {voce: valore for voce, valore in nuovo.items() if voce not in ("versione_formato", "socio")}
    return {"ricordi": len(ricordi), "turni": len(archivio or turni)}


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


# ── attrezzi/uscita/visita.py ──
# La visita guidata di memoria_demo.py, e le descrizioni di ciò che è salvato.


def visita_guidata() -> None:
    """I tre passi su una persona di esempio, così la tua memoria resta com'è."""
    persona = Persona("visita guidata", Modello())
    persona.modello.verifica()
    ultima_volta = leggi_taccuino(persona)["user_preferences"]["last_seen"]

    mostra("1. Il taccuino JSON", "bold magenta")
    if ultima_volta:
        mostra(f"Ci conosciamo già: l'ultima visita è del {ultima_volta[:16].replace('T', ' alle ')}. Ricordo che:")
    else:
        mostra("È la prima volta. Annoto due preferenze di esempio:")
    cambia_preferenze(persona, None if ultima_volta else "corti", ["nuoto"])
    mostra(descrivi_preferenze(persona))

    mostra("\n2. L'archivio SQLite", "bold magenta")
    annota_turno(persona, "user", f"Questa è la mia visita numero {len(storia(persona, ['visita'])) + 1}.")
    mostra("Il taccuino tiene dieci turni, l'archivio tutti. Ecco gli ultimi con la parola «visita»:")
    mostra("\n".join(map(descrivi_turno, storia(persona, ["visita"])[-3:])))

    mostra("\n3. La Memory di CrewAI", "bold magenta")
    fatto = "Ho cambiato abbonamento: ora ho l'annuale." if ultima_volta else "Ho l'abbonamento trimestrale."
    ricorda(persona, [fatto])
    mostra(f"Salvo «{fatto}» e cerco per {'significato' if persona.modello.acceso else 'parole'}.")
    mostra(descrivi_ricordi("Che abbonamento ho?", cerca(persona, "Che abbonamento ho?")))
    if ultima_volta:
        mostra('\nPer ricominciare: uv run memoria_demo.py dimentica --tutto --socio "visita guidata"', "dim")
    else:
        mostra("\nLancia di nuovo lo script: si ricorderà di questa visita.", "dim")


def descrivi_preferenze(persona: Persona) -> str:
    preferenze = leggi_taccuino(persona)["user_preferences"]
    return (
        f"Lunghezza dei riassunti: {preferenze['summary_length']}\n"
        f"Argomenti preferiti: {', '.join(preferenze['favorite_topics']) or 'nessuno'}\n"
        f"Taccuino: {os.path.join(dati().name, persona.cartella.relative_to(dati()), 'agent_memory.json')}"
    )


def descrivi_turno(turno: dict[str, Any]) -> str:
    chi = "tu" if turno["role"] == "user" else "agente"
    return f"{(turno['timestamp'] or 'senza data')[:16].replace('T', ' ')}  {chi}: {turno['message']}"


def descrivi_ricordi(domanda: str, ricordi: list[Ricordo]) -> str:
    righe = [f"  {ricordo.punteggio:.2f}  [{ricordo.id}]  {ricordo}" for ricordo in ricordi]
    if (pertinenti := sum(ricordo.punteggio > 0 for ricordo in ricordi[:PERTINENTI])) < len(righe):
        righe.insert(pertinenti, "  Altri, che potrebbero aggiornarli:")
    return "\n".join([domanda, *(righe or ["  Non ricordo niente in proposito."])])


# endregion

__all__ = [
    "Errore", "ErroreDiUso", "MAX_RISPOSTA", "MODELLO", "Modello", "Persona", "Ricordo", "annota_turno", "archivia",
    "cambia_preferenze", "carica_env", "casa", "cerca", "conta_token", "crea_crew", "detto_di_se", "dimentica",
    "dividi", "esporta", "importa", "importa_crewai", "indirizzo", "leggi_taccuino", "main", "modifica_taccuino",
    "prepara_crewai", "riassumi", "ricorda", "rispondi", "storia",
]  # fmt: skip

if __name__ == "__main__":
    main()
