# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 5. Quando va storto: la knowledge che non si carica, come fermarsi, e un guardrail.

Prima di lanciarla, prevedi: con un embedder che non esiste, la crew si ferma o risponde lo stesso?
"""

import logging
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

import ollama
from dotenv import load_dotenv

# ── La preparazione, uguale in ogni lezione: il modello, l'embedder, una cartella a parte e niente telemetria ──
load_dotenv(encoding="utf-8-sig")
MODELLO = os.getenv("MODEL", "openai/gpt-4.1-mini")
if MODELLO.lower().startswith("ollama"):
    os.environ["no_proxy"] = "*"
    config = {"model_name": os.getenv("EMBEDDER", "nomic-embed-text"), "url": os.getenv("OLLAMA_HOST", "localhost")}
    EMBEDDER: Any = {"provider": "ollama", "config": config}
    for nome in (MODELLO.partition("/")[2], config["model_name"]):
        if nome.lower().endswith("cloud"):
            sys.exit(f"{nome} gira nel cloud, e i dati uscirebbero dal computer: scegli un modello locale.")
        try:
            ollama.Client(config["url"]).show(nome)
        except (ConnectionError, ollama.ResponseError):
            sys.exit(f"Avvia Ollama con «ollama serve», e scarica il modello con «ollama pull {nome}».")
elif "/" in MODELLO and os.getenv("OPENAI_API_KEY"):
    url = os.getenv("OPENAI_BASE_URL") or os.getenv("OPENAI_API_BASE") or "https://api.openai.com/v1"
    config = {"model_name": os.getenv("EMBEDDER", "text-embedding-3-small"), "api_base": url}
    EMBEDDER = {"provider": "openai", "config": config}
else:
    sys.exit("Serve un modello: nel file .env scrivi MODEL=ollama/qwen2.5:7b, oppure la tua OPENAI_API_KEY.")
DATI = Path(__file__).resolve().parent / "dati_lezioni" / "05_quando_va_storto"
shutil.rmtree(DATI, ignore_errors=True)  # ogni volta si riparte da zero
(DATI / "knowledge").mkdir(parents=True, exist_ok=True)
(DATI / ".crewai_user.json").write_text('{"first_execution_done": true, "trace_consent": false}')
os.chdir(DATI)
os.environ.update(CREWAI_STORAGE_DIR=str(DATI), CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false")
os.environ.update(CREWAI_DISABLE_VERSION_CHECK="true")

# ── La lezione ──
from crewai import LLM, Agent, Crew, Knowledge, Task, TaskOutput
from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

llm = LLM(model=MODELLO, temperature=0 if EMBEDDER["provider"] == "ollama" else None)  # a zero divaga di meno
REGOLA = "Art. 3 - Ospiti. Solo con l'annuale si può portare un ospite, che paga 8 euro."  # dati di esempio
DOMANDA = "Quanti euro paga un ospite?"
logging.disable(logging.ERROR)  # toglie un lungo traceback, che CrewAI scrive e poi ignora
ROTTO = {**EMBEDDER, "config": {**config, "model_name": "inesistente"}}


def chiedi(guardrail: Any = None, **knowledge: Any) -> None:
    addetto = Agent(role="Addetto alla reception", goal="Aiutare i soci", backstory="Sei breve.", llm=llm)
    risposta = Task(description=DOMANDA, expected_output="Una frase in italiano.", agent=addetto, guardrail=guardrail)
    risultato = Crew(agents=[addetto], tasks=[risposta], **knowledge).kickoff()
    print("Il modello ha ricevuto:", addetto.crew_knowledge_context or "nessun documento!")
    print("Risposta:", risultato)


def carica(embedder: Any) -> Knowledge:
    """Caricata a mano, prima della crew, la knowledge non può più fallire in silenzio."""
    knowledge = Knowledge("regole", [StringKnowledgeSource(content=REGOLA)], embedder=embedder)
    knowledge.add_sources()
    return knowledge


def numeri_veri(uscita: TaskOutput) -> tuple[bool, Any]:
    """Un guardrail: (True, risultato) lascia passare, (False, motivo) fa riprovare il modello."""
    inventati = set(re.findall(r"\d+", uscita.raw)) - set(re.findall(r"\d+", REGOLA))
    print(f"Il guardrail legge «{uscita.raw}». Numeri inventati:", ", ".join(sorted(inventati)) or "nessuno")
    return (False, "Usa solo i numeri del regolamento.") if inventati else (True, uscita.raw)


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
