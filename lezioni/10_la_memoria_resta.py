# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 10. La memoria resta: una crew che salva da sé, e la trappola di memory=True. Lanciala due volte."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "10_la_memoria_resta")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: in memoria finiscono le tue parole, o quelle del modello? ──
import sys
import time

from crewai import Agent, Crew, Memory, Task

# Il modello della memoria sceglie che cosa salvare; il suo embedder serve a ritrovarlo. Quelli che non scrivi:
#   Memory()                                 modello ed embedder sono di OpenAI
#   Crew(memory=True)                        il modello è quello del primo agente, l'embedder è di OpenAI
#   Crew(memory=True, embedder=EMBEDDER)     nessuno dei due è scelto da CrewAI
memoria = Memory(llm=MODELLO, embedder=EMBEDDER)

ricordi = memoria.list_records()
print("=== DALLE VOLTE SCORSE ===")
for ricordo in ricordi:
    print("-", ricordo.content)

predefinito = "In che giorno fa pilates Ada?" if ricordi else "Ripeti questo: Ada fa pilates ogni martedì."
messaggio = " ".join(sys.argv[1:]) or predefinito  # dati di esempio; puoi scrivere il tuo dopo il nome dello script

addetto = Agent(
    role="Addetto alla reception",
    goal="Aiutare i soci",
    backstory="Non usi mai gli strumenti: dai subito la tua Final Answer.",  # un modello piccolo ci si perde
    llm=MODELLO,
)
risposta = Task(description="{messaggio}", expected_output="Una frase in italiano.", agent=addetto)
crew = Crew(agents=[addetto], tasks=[risposta], memory=memoria)

print("\n=== ADESSO ===")
print("CrewAI offre al modello anche uno strumento di ricerca. Se lo rifiuta leggerai ERROR, ma si va avanti.")
risultato = crew.kickoff(inputs={"messaggio": messaggio})
print("Il modello ha ricevuto:", addetto.last_messages[1]["content"])
print("\nRisposta:", risultato)

# Qui nessuno ha chiamato remember: dopo il compito, CrewAI ha chiesto al modello che cosa valeva la pena di salvare.
print("\n=== PER LA PROSSIMA VOLTA ===")
for ricordo in Memory(llm=MODELLO, embedder=EMBEDDER).list_records():  # una Memory nuova legge ciò che c'è sul disco
    print("-", ricordo.content)
time.sleep(1)  # LanceDB finisce di lavorare in un altro thread: se Python esce subito, può cadere

# Esercizio: scrivi memory=True, come nel capitolo. Con Ollama la crew ricorda ancora? Che cosa devi aggiungere?
