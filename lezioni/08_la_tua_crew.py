# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 8. La tua crew: knowledge e memoria insieme, in una chiamata sola. È un modello da copiare.

Prima di lanciarla, prevedi: alla seconda domanda, da dove saprà il modello che cosa non può mangiare Ada?
"""

import hashlib
import os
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
DATI = Path(__file__).resolve().parent / "dati_lezioni" / "08_la_tua_crew"
(DATI / "knowledge").mkdir(parents=True, exist_ok=True)
(DATI / ".crewai_user.json").write_text('{"first_execution_done": true, "trace_consent": false}')
os.chdir(DATI)
os.environ.update(CREWAI_STORAGE_DIR=str(DATI), CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false")
os.environ.update(CREWAI_DISABLE_VERSION_CHECK="true")

# ── La lezione ──
from crewai import LLM, Agent, Crew, Knowledge, Memory, Task
from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

llm = LLM(model=MODELLO, temperature=0 if EMBEDDER["provider"] == "ollama" else None)  # a zero divaga di meno
ATTIVITA = "pizzeria"
SCHEDE = [  # dati di esempio: una regola per scheda
    "La margherita costa 7 euro, la diavola 9 euro.",
    "Per i celiaci c'è l'impasto senza glutine, che costa 2 euro in più.",
    "Consegniamo a domicilio dalle 19 alle 22, tranne il lunedì.",
]


def sigla(*cose: object) -> str:
    return hashlib.sha256(repr(cose).encode()).hexdigest()[:16]


# Se cambiano le schede o l'embedder cambia il nome della raccolta, e un prezzo vecchio non può tornare.
knowledge = Knowledge(sigla(SCHEDE, EMBEDDER), [StringKnowledgeSource(content=s) for s in SCHEDE], embedder=EMBEDDER)
knowledge.add_sources()  # se fallisce, lo script si ferma qui

addetto = Agent(role=f"Addetto della {ATTIVITA}", goal="Aiutare i clienti", backstory="Non inventi.", llm=llm)
risposta = Task(
    description="Documenti:\n{schede}\n\nIl cliente aveva detto:\n{ricordi}\n\nOra dice: {messaggio}",
    expected_output="Una frase in italiano, basata sui documenti. Se non bastano, dillo.",
    agent=addetto,
)
crew = Crew(agents=[addetto], tasks=[risposta])  # né knowledge né memory: le interroghiamo noi


def rispondi(cliente: str, messaggio: str) -> None:
    memoria = Memory(llm=llm, embedder=EMBEDDER, storage=f"clienti/{sigla(cliente, EMBEDDER)}")  # una a testa
    ricordi = [trovato.record.content for trovato in memoria.recall(messaggio, limit=5, depth="shallow")]
    schede = [s["content"] for s in knowledge.query([" ".join([*ricordi, messaggio])], 2, score_threshold=0)]
    if not schede:  # è così che si vede una ricerca fallita
        sys.exit("La ricerca nei documenti non ha dato niente: controlla l'embedder.")
    inputs = {"schede": "\n".join(schede), "ricordi": "\n".join(ricordi) or "(niente)", "messaggio": messaggio}
    risultato = crew.kickoff(inputs=inputs)
    print(f"\n=== {cliente} ===\nIl modello ha ricevuto:\n{risposta.description}\n\nRisposta: {risultato}")
    if "?" not in messaggio and messaggio not in ricordi:  # si salvano le sue parole, non quelle del modello
        memoria.remember(messaggio, scope="/cliente", categories=["detto"], importance=0.5)


rispondi("Ada", "Sono celiaca.")
rispondi("Ada", "Quale impasto mi consigli, e quanto costa?")

# Esercizio: fai fare la seconda domanda a Bruno. Il modello riceve ancora ciò che ha detto Ada?
