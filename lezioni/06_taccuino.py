# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 6. Il taccuino: la memoria più semplice è un file JSON. Lanciala due volte."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "06_taccuino")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: la seconda volta, chi si ricorda di te? Il modello, CrewAI o il file? ──
import json
import sys
from pathlib import Path

from crewai import Agent, Crew, Task

FILE = Path(os.environ["CREWAI_STORAGE_DIR"], "agent_memory.json")


def leggi() -> dict:
    if FILE.exists():
        return json.loads(FILE.read_text(encoding="utf-8-sig"))
    return {"user_preferences": {"summary_length": "corto"}, "conversation_history": []}


def salva(taccuino: dict) -> None:
    """Scrive accanto e poi scambia: un'interruzione a metà non lascia un file illeggibile."""
    FILE.parent.mkdir(parents=True, exist_ok=True)
    provvisorio = FILE.with_suffix(".tmp")
    provvisorio.write_text(json.dumps(taccuino, ensure_ascii=False, indent=2), encoding="utf-8")
    provvisorio.replace(FILE)


taccuino = leggi()
turni = taccuino["conversation_history"]
lunghezza = taccuino["user_preferences"]["summary_length"]
predefinito = "Che sport faccio?" if turni else "Ciao! Il mio sport è il canottaggio."
messaggio = " ".join(sys.argv[1:]) or predefinito  # puoi scrivere il tuo, dopo il nome dello script

assistente = Agent(role="Assistente", goal="Ricordare chi hai davanti", backstory="Non inventi nulla.", llm=MODELLO)
risposta = Task(
    description="Conversazione fin qui:\n{storia}\n\nRispondi al nuovo messaggio dell'utente: {messaggio}",
    expected_output="Un testo {lunghezza}, in italiano.",
    agent=assistente,
)
crew = Crew(agents=[assistente], tasks=[risposta])

# Il modello non ricorda niente: a ogni chiamata gli si fa rileggere il taccuino.
storia = "\n".join(f"{turno['role']}: {turno['message']}" for turno in turni) or "(niente)"
risultato = crew.kickoff(inputs={"storia": storia, "messaggio": messaggio, "lunghezza": lunghezza})
print("Il modello ha ricevuto:", assistente.last_messages[1]["content"])
print("\nRisposta:", risultato)

turni.append({"role": "user", "message": messaggio})
turni.append({"role": "agent", "message": risultato.raw})
del turni[:-10]  # il taccuino finisce tutto nel prompt, quindi non può crescere per sempre
salva(taccuino)
print(f"\nTurni nel taccuino: {len(turni)}. Aprilo, o cancellalo per ricominciare: {FILE}")

# Esercizio: tieni solo gli ultimi due turni, e lanciala tre volte. Che fine fa il tuo primo messaggio?
