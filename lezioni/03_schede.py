# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 3. Le schede: come si taglia un documento, e che cosa succede quando lo modifichi."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "03_schede")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: dopo aver cambiato un prezzo, il modello riceve quello vecchio o quello nuovo? ──
from crewai import Agent, Crew, Knowledge, Task
from crewai.knowledge.knowledge_config import KnowledgeConfig
from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

REGOLAMENTO = """Art. 1 - Orari. Apriamo alle 7:00 e chiudiamo alle 22:00. Di domenica si resta chiusi.
Art. 2 - Prezzi. Il mensile costa 45 euro, il trimestrale 120 euro, l'annuale 400 euro.
Art. 3 - Ospiti. Solo con l'annuale si può portare un ospite, che paga 8 euro."""  # dati di esempio
DOMANDA = "Quanto paga un ospite?"


def prova(titolo: str, fonti: list[StringKnowledgeSource], svuota: bool = True) -> Knowledge:
    """Mette le fonti nella raccolta, mostra le due schede più vicine alla domanda, poi la svuota."""
    knowledge = Knowledge("regolamento", fonti, embedder=EMBEDDER)
    knowledge.add_sources()
    print(f"\n=== {titolo} ===")
    for scheda in knowledge.query([DOMANDA], results_limit=2, score_threshold=0):
        print(f"[{scheda['score']:.2f}] {scheda['content']}")  # il punteggio è (1 + coseno) / 2
    if svuota:
        knowledge.reset()
    return knowledge


def per_articolo(testo: str) -> list[StringKnowledgeSource]:
    return [StringKnowledgeSource(content=articolo) for articolo in testo.splitlines()]


prova("DI SERIE: una scheda ogni 4.000 caratteri, quindi una sola", [StringKnowledgeSource(content=REGOLAMENTO)])

# chunk_size è la lunghezza di una scheda; chunk_overlap, quanti caratteri della precedente ripete.
a_pezzi = StringKnowledgeSource(content=REGOLAMENTO, chunk_size=80, chunk_overlap=0)
prova("A PEZZI: si taglia dove capita", [a_pezzi])

sovrapposti = StringKnowledgeSource(content=REGOLAMENTO, chunk_size=80, chunk_overlap=50)
prova("A PEZZI SOVRAPPOSTI: ciò che è spezzato in uno è intero in un altro", [sovrapposti])

prova("UNA SCHEDA PER ARTICOLO", per_articolo(REGOLAMENTO), svuota=False)

NUOVO = REGOLAMENTO.replace("paga 8 euro", "paga 10 euro")
prova("DOPO LA MODIFICA: CrewAI aggiunge, ma non toglie", per_articolo(NUOVO))
knowledge = prova("DOPO IL RESET", per_articolo(NUOVO), svuota=False)

addetto = Agent(
    role="Addetto alla reception",
    goal="Aiutare i soci",
    backstory="Sei breve.",
    llm=MODELLO,
    knowledge_config=KnowledgeConfig(results_limit=1, score_threshold=0),  # va sull'agente, non sulla crew
)
risposta = Task(description=DOMANDA, expected_output="Una frase in italiano.", agent=addetto)
risultato = Crew(agents=[addetto], tasks=[risposta], knowledge=knowledge).kickoff()
print("\n=== CON KNOWLEDGECONFIG ===")
print("Il modello ha ricevuto:", addetto.crew_knowledge_context)
print("Risposta:", risultato)
knowledge.reset()

# Esercizio: porta score_threshold a 0.99. Che cosa riceve il modello, e se ne accorge qualcuno?
