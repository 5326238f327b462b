# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 1. Knowledge: la stessa domanda, senza e con il regolamento.

Prima di lanciarla, prevedi: un modello che non ha mai visto il regolamento dirà «non lo so»?
"""

import os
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
DATI = Path(__file__).resolve().parent / "dati_lezioni" / "01_knowledge"
shutil.rmtree(DATI, ignore_errors=True)  # ogni volta si riparte da zero
(DATI / "knowledge").mkdir(parents=True, exist_ok=True)
(DATI / ".crewai_user.json").write_text('{"first_execution_done": true, "trace_consent": false}')
os.chdir(DATI)
os.environ.update(CREWAI_STORAGE_DIR=str(DATI), CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false")
os.environ.update(CREWAI_DISABLE_VERSION_CHECK="true")

# ── La lezione ──
from crewai import LLM, Agent, Crew, Task
from crewai.knowledge.source.text_file_knowledge_source import TextFileKnowledgeSource

llm = LLM(model=MODELLO, temperature=0 if EMBEDDER["provider"] == "ollama" else None)  # a zero divaga di meno
REGOLAMENTO = """Art. 1 - Orari. Apriamo alle 7:00 e chiudiamo alle 22:00. Di domenica si resta chiusi.
Art. 2 - Prezzi. Il mensile costa 45 euro, il trimestrale 120 euro, l'annuale 400 euro.
Art. 3 - Ospiti. Solo con l'annuale si può portare un ospite, che paga 8 euro.
Chi ha il mensile o il trimestrale non può portare nessuno."""  # dati di esempio
Path("knowledge/regolamento.txt").write_text(REGOLAMENTO, encoding="utf-8")
DOMANDA = "Ho l'abbonamento trimestrale: posso portare mia sorella e quanto paga?"

# Il percorso parte dalla cartella knowledge: "regolamento.txt", non "knowledge/regolamento.txt".
regolamento = TextFileKnowledgeSource(file_paths=["regolamento.txt"])

fonti: Any
for titolo, fonti in [("SENZA KNOWLEDGE", []), ("CON LA KNOWLEDGE", [regolamento])]:
    addetto = Agent(
        role="Addetto alla reception della palestra",
        goal="Rispondere ai soci secondo il regolamento",
        backstory="Sei cortese e vai dritto al punto.",
        llm=llm,
    )
    risposta = Task(
        description="Un socio chiede: {domanda}",
        expected_output="Prima copia la frase del regolamento che decide il suo caso, poi rispondi in una frase.",
        agent=addetto,
    )
    crew = Crew(agents=[addetto], tasks=[risposta], knowledge_sources=fonti, embedder=EMBEDDER)
    risultato = crew.kickoff(inputs={"domanda": DOMANDA})

    print(f"\n=== {titolo} ===")
    if fonti:  # per cercare, CrewAI fa prima riscrivere il compito al modello: è una chiamata in più
        print("Nei documenti CrewAI ha cercato:", addetto.knowledge_search_query)
    print("Il modello ha ricevuto:", addetto.last_messages[1]["content"])
    print("\nRisposta:", risultato)

# Esercizio: aggiungi al regolamento un articolo sui cani, e chiedi se il tuo può entrare.
