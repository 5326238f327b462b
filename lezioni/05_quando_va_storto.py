# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 5. Quando va storto: la knowledge che non si carica, come fermarsi, e un guardrail."""

import os

from dotenv import load_dotenv

load_dotenv(encoding="utf-8-sig")  # questa preparazione è spiegata nella lezione 1
MODELLO = os.getenv("MODEL", "openai/gpt-4.1-mini")
if MODELLO.startswith("ollama") and "cloud" not in MODELLO.lower():
    url = os.getenv("OLLAMA_HOST") or "localhost"
    EMBEDDER = {"provider": "ollama", "config": {"model_name": os.getenv("EMBEDDER", "nomic-embed-text"), "url": url}}
    os.environ.update(OPENAI_API_KEY="", no_proxy="*", OLLAMA_HOST=f"127.0.0.1{url}" if url[0] == ":" else url)
elif MODELLO.startswith(("openai/gpt-", "openai/o1", "openai/o3", "openai/o4")) and os.getenv("OPENAI_API_KEY"):
    EMBEDDER = {"provider": "openai", "config": {"model_name": os.getenv("EMBEDDER", "text-embedding-3-small")}}
else:
    raise SystemExit("Serve Ollama (non in cloud) o OpenAI: in .env scrivi MODEL=ollama/qwen2.5:7b, o OPENAI_API_KEY.")
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "05_quando_va_storto")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: con un embedder che non esiste, la crew si ferma o risponde lo stesso? ──
import logging
import re
from typing import Any

import ollama
from crewai import Agent, Crew, Knowledge, Task, TaskOutput
from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

# Il controllo che costa meno si fa prima di cominciare: Ollama è acceso, e ha i due modelli sul tuo computer?
if EMBEDDER["provider"] == "ollama":
    for nome in (MODELLO.partition("/")[2], EMBEDDER["config"]["model_name"]):
        if nome.lower().endswith("cloud"):
            raise SystemExit(f"{nome} gira nel cloud, e i dati uscirebbero dal computer: scegli un modello locale.")
        try:
            ollama.Client(url).show(nome)
        except (ConnectionError, ollama.ResponseError):
            raise SystemExit(f"Avvia Ollama con «ollama serve», poi lancia «ollama pull {nome}».") from None

REGOLA = "Art. 3 - Ospiti. Solo con l'annuale si può portare un ospite, che paga 8 euro."  # dati di esempio
DOMANDA = "Quanti euro paga un ospite?"
ROTTO = {**EMBEDDER, "config": {**EMBEDDER["config"], "model_name": "inesistente"}}
logging.disable(logging.ERROR)  # toglie un lungo traceback, che CrewAI scrive e poi ignora


def chiedi(guardrail: Any = None, **knowledge: Any) -> None:
    addetto = Agent(role="Addetto alla reception", goal="Aiutare i soci", backstory="Sei breve.", llm=MODELLO)
    risposta = Task(description=DOMANDA, expected_output="Una frase in italiano.", agent=addetto, guardrail=guardrail)
    risultato = Crew(agents=[addetto], tasks=[risposta], **knowledge).kickoff()
    print("Il modello ha ricevuto:", addetto.crew_knowledge_context or "nessun documento!")
    print("Risposta:", risultato)


def carica(embedder: dict[str, Any]) -> Knowledge:
    """Caricata a mano, prima della crew, la knowledge non può più fallire in silenzio."""
    knowledge = Knowledge("regole", [StringKnowledgeSource(content=REGOLA)], embedder=embedder)
    knowledge.reset()
    knowledge.add_sources()
    return knowledge


def numeri_veri(uscita: TaskOutput) -> tuple[bool, Any]:
    """Un guardrail: (True, risultato) lascia passare, (False, motivo) fa riprovare il modello."""
    inventati = set(re.findall(r"\d+", uscita.raw)) - set(re.findall(r"\d+", REGOLA))
    print(f"Il guardrail legge «{uscita.raw}». Numeri inventati:", ", ".join(sorted(inventati)) or "nessuno")
    if inventati:
        return False, "Usa solo i numeri del regolamento."
    return True, uscita.raw


print("=== 1. IL GUASTO SILENZIOSO: qualche avviso, e si va avanti ===")
chiedi(knowledge_sources=[StringKnowledgeSource(content=REGOLA)], embedder=ROTTO)

print("\n=== 2. FERMARSI ===")
try:
    chiedi(knowledge=carica(ROTTO))
except Exception as errore:
    print("Mi fermo, senza chiamare il modello:", errore)

print("\n=== 3. UN GUARDRAIL, con l'embedder giusto ===")
try:
    chiedi(numeri_veri, knowledge=carica(EMBEDDER))
except Exception as errore:  # finiti i tentativi, CrewAI solleva una Exception qualunque
    print(f"Niente risposta ({errore}). Meglio la regola com'è:", REGOLA)

# Esercizio: metti il guardrail anche nel primo caso. Ferma la risposta inventata?
