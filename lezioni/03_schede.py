# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 3. Le schede: come si taglia un documento, e che cosa succede quando lo modifichi.

Prima di lanciarla, prevedi: dopo aver cambiato un prezzo nel file, il modello riceve quello vecchio o quello nuovo?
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
DATI = Path(__file__).resolve().parent / "dati_lezioni" / "03_schede"
shutil.rmtree(DATI, ignore_errors=True)  # ogni volta si riparte da zero
(DATI / "knowledge").mkdir(parents=True, exist_ok=True)
(DATI / ".crewai_user.json").write_text('{"first_execution_done": true, "trace_consent": false}')
os.chdir(DATI)
os.environ.update(CREWAI_STORAGE_DIR=str(DATI), CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false")
os.environ.update(CREWAI_DISABLE_VERSION_CHECK="true")

# ── La lezione ──
from crewai import LLM, Agent, Crew, Knowledge, Task
from crewai.knowledge.knowledge_config import KnowledgeConfig
from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource
from crewai.knowledge.source.text_file_knowledge_source import TextFileKnowledgeSource

llm = LLM(model=MODELLO, temperature=0 if EMBEDDER["provider"] == "ollama" else None)  # a zero divaga di meno
REGOLAMENTO = """Art. 1 - Orari. Apriamo alle 7:00 e chiudiamo alle 22:00. Di domenica si resta chiusi.
Art. 2 - Prezzi. Il mensile costa 45 euro, il trimestrale 120 euro, l'annuale 400 euro.
Art. 3 - Ospiti. Solo con l'annuale si può portare un ospite, che paga 8 euro."""  # dati di esempio
Path("knowledge/regolamento.txt").write_text(REGOLAMENTO, encoding="utf-8")
DOMANDA = "Quanto paga un ospite?"


def per_articolo(testo: str) -> Knowledge:
    """Una fonte per ogni articolo, così ognuno è una scheda a sé."""
    articoli: Any = [StringKnowledgeSource(content=articolo) for articolo in testo.splitlines()]
    knowledge = Knowledge("articoli", articoli, embedder=EMBEDDER)
    knowledge.add_sources()
    return knowledge


def mostra(titolo: str, knowledge: Knowledge) -> None:
    print(f"\n=== {titolo} ===")
    for scheda in knowledge.query([DOMANDA], results_limit=2, score_threshold=0):
        print(f"[{scheda['score']:.2f}] {scheda['content']}")  # il punteggio è (1 + coseno) / 2


intero = Knowledge("intero", [TextFileKnowledgeSource(file_paths=["regolamento.txt"])], embedder=EMBEDDER)
intero.add_sources()
mostra("DI SERIE: una scheda ogni 4.000 caratteri, quindi una sola", intero)
mostra("UNA SCHEDA PER ARTICOLO", per_articolo(REGOLAMENTO))

NUOVO = REGOLAMENTO.replace("paga 8 euro", "paga 10 euro")
mostra("DOPO LA MODIFICA: CrewAI aggiunge, ma non toglie", per_articolo(NUOVO))
per_articolo(NUOVO).reset()  # il rimedio: svuotare la raccolta, e riempirla di nuovo
mostra("DOPO IL RESET", knowledge := per_articolo(NUOVO))

addetto = Agent(role="Addetto alla reception", goal="Aiutare i soci", backstory="Sei breve.", llm=llm)
addetto.knowledge_config = KnowledgeConfig(results_limit=1, score_threshold=0)  # va sull'agente, non sulla crew
risposta = Task(description=DOMANDA, expected_output="Una frase in italiano.", agent=addetto)
risultato = Crew(agents=[addetto], tasks=[risposta], knowledge=knowledge).kickoff()
print("\n=== CON KNOWLEDGECONFIG ===\nIl modello ha ricevuto:", addetto.crew_knowledge_context)
print("Risposta:", risultato)

# Esercizio: porta score_threshold a 0.99. Che cosa riceve il modello, e se ne accorge qualcuno?
