# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 6. Il taccuino: la memoria più semplice è un file JSON. Lanciala due volte.

Prima di lanciarla, prevedi: la seconda volta, chi si ricorda di te? Il modello, CrewAI o il file?
"""

import json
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
DATI = Path(__file__).resolve().parent / "dati_lezioni" / "06_taccuino"
(DATI / "knowledge").mkdir(parents=True, exist_ok=True)
(DATI / ".crewai_user.json").write_text('{"first_execution_done": true, "trace_consent": false}')
os.chdir(DATI)
os.environ.update(CREWAI_STORAGE_DIR=str(DATI), CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false")
os.environ.update(CREWAI_DISABLE_VERSION_CHECK="true")

# ── La lezione ──
from crewai import LLM, Agent, Crew, Task

llm = LLM(model=MODELLO, temperature=0 if EMBEDDER["provider"] == "ollama" else None)  # a zero divaga di meno
FILE = Path("agent_memory.json")


def leggi() -> dict[str, Any]:
    if FILE.exists():
        return json.loads(FILE.read_text(encoding="utf-8"))
    return {"user_preferences": {"summary_length": "corto"}, "conversation_history": []}


def salva(taccuino: dict[str, Any]) -> None:
    """Scrive accanto e poi scambia: un'interruzione a metà non lascia un file illeggibile."""
    provvisorio = FILE.with_suffix(".tmp")
    provvisorio.write_text(json.dumps(taccuino, ensure_ascii=False, indent=2), encoding="utf-8")
    provvisorio.replace(FILE)


taccuino = leggi()
turni = taccuino["conversation_history"]
predefinito = "Che sport faccio?" if turni else "Ciao! Il mio sport è il canottaggio."
messaggio = " ".join(sys.argv[1:]) or predefinito  # puoi scrivere il tuo, dopo il nome dello script

assistente = Agent(role="Assistente", goal="Ricordare chi hai davanti", backstory="Non inventi nulla.", llm=llm)
risposta = Task(
    description="Conversazione fin qui:\n{storia}\n\nRispondi al nuovo messaggio dell'utente: {messaggio}",
    expected_output="Un testo {lunghezza}, in italiano.",
    agent=assistente,
)
# Il modello non ricorda niente: a ogni chiamata gli si fa rileggere il taccuino.
storia = "\n".join(f"{turno['role']}: {turno['message']}" for turno in turni) or "(niente)"
inputs = {"storia": storia, "messaggio": messaggio, "lunghezza": taccuino["user_preferences"]["summary_length"]}
risultato = Crew(agents=[assistente], tasks=[risposta]).kickoff(inputs=inputs)
print("Il modello ha ricevuto:", assistente.last_messages[1]["content"])
print("\nRisposta:", risultato)

turni += [{"role": "user", "message": messaggio}, {"role": "agent", "message": str(risultato)}]
del turni[:-10]  # il taccuino finisce tutto nel prompt, quindi non può crescere per sempre
salva(taccuino)
print(f"\nTurni nel taccuino: {len(turni)}. Aprilo, o cancellalo per ricominciare: {FILE.resolve()}")

# Esercizio: tieni solo gli ultimi due turni, e lanciala tre volte. Che fine fa il tuo primo messaggio?
