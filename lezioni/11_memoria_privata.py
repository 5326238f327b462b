# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 11. Una memoria privata: a un agente il suo scope, alla crew quello comune."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "11_memoria_privata")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: l'addetto saprà della spalla di Ada? E la fisioterapista, dell'orario? ──
from crewai import Agent, Crew, Memory, Task

memoria = Memory(llm=MODELLO, embedder=EMBEDDER)
privata = memoria.scope("/agent/fisioterapista")  # una vista sulla stessa memoria, che mostra solo quel ramo
comune = memoria.scope("/crew")

if not memoria.list_records():  # dati di esempio, salvati la prima volta
    privata.remember("Ada ha male alla spalla destra.", scope="/note", categories=["appunti"], importance=0.5)
    comune.remember("Ada viene in palestra alle 18.", scope="/note", categories=["appunti"], importance=0.5)
memoria.read_only = True  # in questa lezione gli agenti leggono soltanto

print("=== UNA MEMORIA SOLA, CON DUE RAMI ===")
for ricordo in memoria.list_records():
    print(f"{ricordo.scope}: {ricordo.content}")

SUBITO = "Non usi mai gli strumenti: dai subito la tua Final Answer."  # un modello piccolo ci si perde
fisioterapista = Agent(
    role="Fisioterapista",
    goal="Curare i soci",
    backstory=SUBITO,
    llm=MODELLO,
    memory=privata,  # prende il posto di quella della crew
)
addetto = Agent(role="Addetto alla reception", goal="Aiutare i soci", backstory=SUBITO, llm=MODELLO)
agenti = [fisioterapista, addetto]
compiti = []
for agente in agenti:
    compito = Task(
        description="Racconta ciò che ricordi di Ada.",
        expected_output="Una frase in italiano.",
        agent=agente,
        context=[],  # se no, il secondo compito riceverebbe la risposta del primo, con dentro ciò che era privato
    )
    compiti.append(compito)

print("CrewAI offre al modello anche uno strumento di ricerca. Se lo rifiuta leggerai ERROR, ma si va avanti.")
# Con memory=memoria, l'addetto leggerebbe tutti i rami: anche quello privato.
Crew(agents=agenti, tasks=compiti, memory=comune).kickoff()

for agente, compito in zip(agenti, compiti, strict=True):
    print(f"\n=== {agente.role.upper()} ===")
    print("Il modello ha ricevuto:", agente.last_messages[1]["content"])
    print("\nRisposta:", compito.output)

# Esercizio: fai leggere alla fisioterapista tutti e due i rami, con memoria.slice([...]).
