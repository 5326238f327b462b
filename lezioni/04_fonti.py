# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "pandas", "pymupdf", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 4. Le fonti: testo, PDF, CSV, Excel e JSON; quelle di tutta la crew e quelle di un agente solo.

Prima di lanciarla, prevedi: l'istruttore verrà a sapere del codice sconto dato all'addetto?
"""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

import ollama
import pandas
import pymupdf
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
DATI = Path(__file__).resolve().parent / "dati_lezioni" / "04_fonti"
shutil.rmtree(DATI, ignore_errors=True)  # ogni volta si riparte da zero
(DATI / "knowledge").mkdir(parents=True, exist_ok=True)
(DATI / ".crewai_user.json").write_text('{"first_execution_done": true, "trace_consent": false}')
os.chdir(DATI)
os.environ.update(CREWAI_STORAGE_DIR=str(DATI), CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false")
os.environ.update(CREWAI_DISABLE_VERSION_CHECK="true")

# ── La lezione ──
from crewai import LLM, Agent, Crew, Task
from crewai.knowledge.knowledge_config import KnowledgeConfig
from crewai.knowledge.source.csv_knowledge_source import CSVKnowledgeSource
from crewai.knowledge.source.excel_knowledge_source import ExcelKnowledgeSource
from crewai.knowledge.source.json_knowledge_source import JSONKnowledgeSource
from crewai.knowledge.source.pdf_knowledge_source import PDFKnowledgeSource
from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

llm = LLM(model=MODELLO, temperature=0 if EMBEDDER["provider"] == "ollama" else None)  # a zero divaga di meno
# Quattro file di esempio, uno per formato.
pdf = pymupdf.open()
pdf.new_page().insert_text((50, 50), "In sauna si entra con il telo.")
pdf.save("knowledge/regole.pdf")
Path("knowledge/listino.csv").write_text("voce,euro\nsauna,12", encoding="utf-8")
pandas.DataFrame({"corso": ["yoga"], "giorno": ["sabato"]}).to_excel("knowledge/corsi.xlsx", index=False)
Path("knowledge/orari.json").write_text('{"sauna": {"apre": "16:00"}}', encoding="utf-8")

di_tutti: Any = [
    PDFKnowledgeSource(file_paths=["regole.pdf"]),
    CSVKnowledgeSource(file_paths=["listino.csv"]),
    ExcelKnowledgeSource(file_paths=["corsi.xlsx"]),  # vuole il pacchetto pandas
    JSONKnowledgeSource(file_paths=["orari.json"]),
]
sconto = StringKnowledgeSource(content="Con il codice VAPORE la sauna costa 6 euro.")

comuni: Any = {"llm": llm, "backstory": "Sei breve.", "knowledge_config": KnowledgeConfig(score_threshold=0)}
addetto = Agent(role="Addetto", goal="Informare i soci", knowledge_sources=[sconto], **comuni)
istruttore = Agent(role="Istruttore", goal="Allenare i soci", **comuni)
compiti = [
    # Senza context=[], il secondo compito riceverebbe anche la risposta del primo.
    Task(description="Quanto costa la sauna?", expected_output="Una frase in italiano.", agent=agente, context=[])
    for agente in (addetto, istruttore)
]
Crew(agents=[addetto, istruttore], tasks=compiti, knowledge_sources=di_tutti, embedder=EMBEDDER).kickoff()

for agente, compito in zip((addetto, istruttore), compiti, strict=True):
    print(f"\n=== {agente.role.upper()} ===")
    print("Il modello ha ricevuto, dalla crew:", agente.crew_knowledge_context)
    print("E solo per sé:", agente.agent_knowledge_context or "niente")
    print("Risposta:", compito.output)

# Esercizio: fai conoscere il codice sconto anche all'istruttore, cambiando una riga sola.
