# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 9. Il tuo file come knowledge: uv run 09_il_tuo_file.py FILE "DOMANDA", con un testo o un PDF."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "09_il_tuo_file")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: del tuo documento, quanto arriva al modello? ──
import sys
from pathlib import Path

from crewai import Agent, Crew, Knowledge, Task
from crewai.knowledge.knowledge_config import KnowledgeConfig
from crewai.knowledge.source.pdf_knowledge_source import PDFKnowledgeSource
from crewai.knowledge.source.text_file_knowledge_source import TextFileKnowledgeSource

FONTI = {".txt": TextFileKnowledgeSource, ".md": TextFileKnowledgeSource, ".pdf": PDFKnowledgeSource}
ESEMPIO = """Note di casa (dati di esempio).
La caldaia va controllata ogni anno in ottobre; il libretto è nel cassetto dell'ingresso, sotto le bollette.
Il vetro si porta fuori il martedì sera e la carta il giovedì, nei bidoni che stanno in fondo al cortile.
Il basilico vuole acqua tutti i giorni; al limone sul balcone ne basta un secchio alla settimana.
Il contatore del gas si trova in cantina, dietro la porta verde. La lettura va mandata a fine mese.
La bicicletta ha le gomme da gonfiare a quattro atmosfere, e la pompa è appesa in garage."""

if len(sys.argv) == 3:
    file = Path(sys.argv[1]).resolve()
    domanda = sys.argv[2]
elif len(sys.argv) == 1:
    file = Path(os.environ["CREWAI_STORAGE_DIR"], "note_di_casa.txt")
    domanda = "Quando si porta fuori il vetro?"
    file.parent.mkdir(parents=True, exist_ok=True)
    if not file.exists():
        file.write_text(ESEMPIO, encoding="utf-8")
else:
    raise SystemExit('Scrivi il file e poi la domanda, tra virgolette: regolamento.pdf "Quanto costa?"')

if not file.is_file() or file.suffix.lower() not in FONTI:
    raise SystemExit(f"Non trovo {file}, oppure non è uno di questi: {', '.join(FONTI)}.")

# Una stringa in file_paths parte dalla cartella knowledge. Un Path invece può stare ovunque.
Fonte = FONTI[file.suffix.lower()]
try:
    fonte = Fonte(file_paths=[file], chunk_size=300, chunk_overlap=100)
except Exception:
    raise SystemExit(f"CrewAI non legge {file.name}: un testo va salvato in UTF-8, un PDF senza password.") from None
if not "".join(fonte.content.values()).strip():
    raise SystemExit(f"In {file.name} non c'è testo: forse è una scansione.")

knowledge = Knowledge("il_tuo_file", [fonte], embedder=EMBEDDER)
knowledge.add_sources()
print(f"Schede ricavate da {file.name}: {len(fonte.chunks)}")

lettore = Agent(
    role="Lettore attento",
    goal="Rispondere con ciò che è scritto nel documento",
    backstory="Se il documento non lo dice, lo ammetti.",
    llm=MODELLO,
    knowledge_config=KnowledgeConfig(results_limit=2, score_threshold=0),
)
risposta = Task(description="{domanda}", expected_output="Una frase in italiano.", agent=lettore)
crew = Crew(agents=[lettore], tasks=[risposta], knowledge=knowledge)
try:
    risultato = crew.kickoff(inputs={"domanda": domanda})
finally:  # anche dopo un errore: se no queste schede tornerebbero insieme a quelle del prossimo file
    knowledge.reset()

print("CrewAI ha cercato:", lettore.knowledge_search_query)  # lo ha scritto il modello: è una chiamata in più
print("Il modello ha ricevuto:", lettore.crew_knowledge_context)
print("\nRisposta:", risultato)

# Esercizio: fagli leggere anche un listino in CSV. La classe giusta è nella lezione 4.
