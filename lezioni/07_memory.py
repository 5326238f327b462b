# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 7. Memory: salvare, ritrovare per significato, separare con gli scope, azzerare.

Prima di lanciarla, prevedi: chi cerca nello scope /socio/rossi trova anche i ricordi di Rossini?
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
DATI = Path(__file__).resolve().parent / "dati_lezioni" / "07_memory"
shutil.rmtree(DATI, ignore_errors=True)  # ogni volta si riparte da zero
(DATI / "knowledge").mkdir(parents=True, exist_ok=True)
(DATI / ".crewai_user.json").write_text('{"first_execution_done": true, "trace_consent": false}')
os.chdir(DATI)
os.environ.update(CREWAI_STORAGE_DIR=str(DATI), CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false")
os.environ.update(CREWAI_DISABLE_VERSION_CHECK="true")

# ── La lezione ──
from crewai import LLM, Agent, Crew, Memory, Task

llm = LLM(model=MODELLO, temperature=0 if EMBEDDER["provider"] == "ollama" else None)  # a zero divaga di meno
# Senza llm ed embedder, Memory userebbe OpenAI anche se gli agenti girano su Ollama.
memoria = Memory(llm=llm, embedder=EMBEDDER)
addetto = Agent(role="Addetto alla reception", goal="Aiutare i soci", backstory="Sei breve.", llm=llm)
risposta = Task(description="Che abbonamento ha Rossi?", expected_output="Una frase in italiano.", agent=addetto)
crew = Crew(agents=[addetto], tasks=[risposta], memory=memoria)

RICORDI = {  # dati di esempio
    "/socio/rossi": "Rossi ha l'abbonamento trimestrale.",
    "/socio/rossini": "Rossini si sta curando un ginocchio.",
    "/palestra": "Il tapis roulant vicino alla finestra è guasto.",
}
for scope, testo in RICORDI.items():
    # Se non gli dai scope, categorie e importanza, remember li fa scegliere al modello.
    memoria.remember(testo, scope=scope, categories=["appunti"], importance=0.5)


def cerca(domanda: str, scope: str | None = None) -> None:
    print(f"\n=== «{domanda}» in {scope or 'tutta la memoria'} ===")
    trovati = memoria.recall(domanda, scope=scope, limit=2, depth="shallow")  # «shallow»: senza chiamare il modello
    print("\n".join(f"[{trovato.score:.2f}] {trovato.record.content}" for trovato in trovati) or "Niente.")


cerca("Posso correre sul tapis roulant?")
cerca("Ha problemi di salute?", scope="/socio/rossi")  # la trappola: uno scope è solo l'inizio di un percorso

# In una crew, la memoria viene letta prima di ogni compito. Dopo, CrewAI vi salverebbe anche ciò che ha detto il
# modello, vero o no, con altre chiamate: read_only lo impedisce.
memoria.read_only = True
print("\n=== NELLA CREW ===")
print("CrewAI offre al modello anche uno strumento di ricerca. Se lo rifiuta leggerai ERROR, ma si va avanti.")
risultato = crew.kickoff()
print("Il modello ha ricevuto:", addetto.last_messages[1]["content"])
print("\nRisposta:", risultato)

crew.reset_memories(command_type="memory")
cerca("Che cosa resta dopo reset_memories?")

# Esercizio: cambia gli scope in modo che cercando tra i ricordi di Rossi non esca più Rossini.
