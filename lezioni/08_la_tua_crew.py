# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 8. La tua crew: knowledge e memoria insieme, in una chiamata sola. È un modello da copiare."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "08_la_tua_crew")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: alla seconda domanda, da dove saprà il modello che cosa non può mangiare Ada? ──
import hashlib

from crewai import Agent, Crew, Knowledge, Memory, Task
from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

ATTIVITA = "pizzeria"
SCHEDE = [  # dati di esempio: una regola per scheda
    "La margherita costa 7 euro, la diavola 9 euro.",
    "Per i celiaci c'è l'impasto senza glutine, che costa 2 euro in più.",
    "Consegniamo a domicilio dalle 19 alle 22, tranne il lunedì.",
]
CLIENTI = os.path.join(os.environ["CREWAI_STORAGE_DIR"], "clienti")


def sigla(*cose: object) -> str:
    """Un nome breve, buono per una cartella, che cambia se cambia una di queste cose."""
    return hashlib.sha256(repr(cose).encode()).hexdigest()[:16]


if MODELLO.startswith("openai/"):  # un altro server darebbe altri embedding: nelle sigle entra anche l'indirizzo
    indirizzo = os.getenv("OPENAI_BASE_URL") or os.getenv("OPENAI_API_BASE") or "https://api.openai.com/v1"
    EMBEDDER["config"]["api_base"] = indirizzo

# Se cambiano le schede o l'embedder cambia il nome della raccolta, e un prezzo vecchio non può tornare.
fonti = [StringKnowledgeSource(content=scheda) for scheda in SCHEDE]
knowledge = Knowledge(sigla(SCHEDE, EMBEDDER), fonti, embedder=EMBEDDER)
knowledge.add_sources()  # se fallisce, lo script si ferma qui

addetto = Agent(role=f"Addetto della {ATTIVITA}", goal="Aiutare i clienti", backstory="Non inventi.", llm=MODELLO)
risposta = Task(
    description="Documenti:\n{schede}\n\nIl cliente aveva detto:\n{ricordi}\n\nOra dice: {messaggio}",
    expected_output="Una frase in italiano, basata sui documenti. Se non bastano, dillo.",
    agent=addetto,
)
crew = Crew(agents=[addetto], tasks=[risposta])  # né knowledge né memory: le interroghiamo noi


def rispondi(cliente: str, messaggio: str) -> None:
    cartella = os.path.join(CLIENTI, sigla(cliente, EMBEDDER))  # una a testa
    memoria = Memory(llm=MODELLO, embedder=EMBEDDER, storage=cartella)
    ricordi = [trovato.record.content for trovato in memoria.recall(messaggio, limit=5, depth="shallow")]

    da_cercare = " ".join([*ricordi, messaggio])
    schede = [trovata["content"] for trovata in knowledge.query([da_cercare], results_limit=2, score_threshold=0)]
    if not schede:  # è così che si vede una ricerca fallita
        raise SystemExit("La ricerca nei documenti non ha dato niente: controlla l'embedder.")

    inputs = {"schede": "\n".join(schede), "ricordi": "\n".join(ricordi) or "(niente)", "messaggio": messaggio}
    risultato = crew.kickoff(inputs=inputs)
    print(f"\n=== {cliente} ===")
    print(f"Il modello ha ricevuto:\n{risposta.description}")
    print("\nRisposta:", risultato)

    if "?" not in messaggio and messaggio not in ricordi:  # si salvano le sue parole, non quelle del modello
        memoria.remember(messaggio, scope="/cliente", categories=["detto"], importance=0.5)


rispondi("Ada", "Sono celiaca.")
rispondi("Ada", "Quale impasto mi consigli, e quanto costa?")

# Esercizio: fai fare la seconda domanda a Bruno. Il modello riceve ancora ciò che ha detto Ada?
