# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "pandas", "pymupdf", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 4. Le fonti: testo, PDF, CSV, Excel e JSON; quelle di tutta la crew e quelle di un agente solo."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "04_fonti")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: l'istruttore verrà a sapere del codice sconto dato all'addetto? ──
from pathlib import Path

import pandas
import pymupdf
from crewai import Agent, Crew, Task
from crewai.knowledge.knowledge_config import KnowledgeConfig
from crewai.knowledge.source.csv_knowledge_source import CSVKnowledgeSource
from crewai.knowledge.source.excel_knowledge_source import ExcelKnowledgeSource
from crewai.knowledge.source.json_knowledge_source import JSONKnowledgeSource
from crewai.knowledge.source.pdf_knowledge_source import PDFKnowledgeSource
from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

# CrewAI cerca i documenti in ./knowledge: ci spostiamo nella cartella della lezione, per non toccare i tuoi.
cartella = Path(os.environ["CREWAI_STORAGE_DIR"], "knowledge")
cartella.mkdir(parents=True, exist_ok=True)
os.chdir(cartella.parent)

# Quattro file di esempio, uno per formato. Se ci sono già restano come sono.
if not (cartella / "regole.pdf").exists():
    pdf = pymupdf.open()
    pdf.new_page().insert_text((50, 50), "In sauna si entra con il telo.")
    pdf.save(cartella / "regole.pdf")
if not (cartella / "listino.csv").exists():
    (cartella / "listino.csv").write_text("voce,euro\nsauna,12", encoding="utf-8")
if not (cartella / "corsi.xlsx").exists():
    pandas.DataFrame({"corso": ["yoga"], "giorno": ["sabato"]}).to_excel(cartella / "corsi.xlsx", index=False)
if not (cartella / "orari.json").exists():
    (cartella / "orari.json").write_text('{"sauna": {"apre": "16:00"}}', encoding="utf-8")

di_tutti = [
    PDFKnowledgeSource(file_paths=["regole.pdf"]),
    CSVKnowledgeSource(file_paths=["listino.csv"]),
    ExcelKnowledgeSource(file_paths=["corsi.xlsx"]),  # vuole il pacchetto pandas
    JSONKnowledgeSource(file_paths=["orari.json"]),
]
sconto = StringKnowledgeSource(content="Con il codice VAPORE la sauna costa 6 euro.")
senza_soglia = KnowledgeConfig(score_threshold=0)

addetto = Agent(
    role="Addetto",
    goal="Informare i soci",
    backstory="Sei breve.",
    llm=MODELLO,
    knowledge_sources=[sconto],  # solo sua
    knowledge_config=senza_soglia,
)
istruttore = Agent(
    role="Istruttore",
    goal="Allenare i soci",
    backstory="Sei breve.",
    llm=MODELLO,
    knowledge_config=senza_soglia,
)
compiti = [
    # Senza context=[], il secondo compito riceverebbe anche la risposta del primo.
    Task(description="Quanto costa la sauna?", expected_output="Una frase in italiano.", agent=agente, context=[])
    for agente in (addetto, istruttore)
]
crew = Crew(agents=[addetto, istruttore], tasks=compiti, knowledge_sources=di_tutti, embedder=EMBEDDER)
crew.kickoff()

for agente, compito in zip((addetto, istruttore), compiti, strict=True):
    print(f"\n=== {agente.role.upper()} ===")
    print("Il modello ha ricevuto, dalla crew:", agente.crew_knowledge_context)
    print("E solo per sé:", agente.agent_knowledge_context or "niente")
    print("Risposta:", compito.output)

crew.reset_memories(command_type="knowledge")  # la prossima volta si rileggono i file, come sono allora

# Esercizio: fai conoscere il codice sconto anche all'istruttore, cambiando una riga sola.
