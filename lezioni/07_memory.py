# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 7. Memory: salvare, ritrovare per significato, mettere in ordine con gli scope, azzerare."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "07_memory")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: chi cerca nello scope /socio/rossi trova anche i ricordi di Rossini? ──
import sys

from crewai import Agent, Crew, Memory, Task

# Senza llm ed embedder, Memory userebbe OpenAI anche se gli agenti girano su Ollama: vedi la lezione 10.
memoria = Memory(llm=MODELLO, embedder=EMBEDDER)
addetto = Agent(
    role="Addetto alla reception",
    goal="Aiutare i soci",
    backstory="Non usi mai gli strumenti: dai subito la tua Final Answer.",  # un modello piccolo ci si perde
    llm=MODELLO,
)
risposta = Task(description="Che abbonamento ha Rossi?", expected_output="Una frase in italiano.", agent=addetto)
crew = Crew(agents=[addetto], tasks=[risposta], memory=memoria)

if sys.argv[1:] == ["azzera"]:  # la memoria resta sul disco, finché non lanci la lezione con «azzera»
    crew.reset_memories(command_type="memory")

RICORDI = {  # dati di esempio
    "/socio/rossi": "Rossi ha l'abbonamento trimestrale.",
    "/socio/rossini": "Rossini si sta curando un ginocchio.",
    "/palestra": "Il tapis roulant vicino alla finestra è guasto.",
}
gia_salvati = [(ricordo.scope, ricordo.content) for ricordo in memoria.list_records()]
print("Ricordi delle volte scorse:", len(gia_salvati))
for scope, testo in RICORDI.items():
    if (scope, testo) not in gia_salvati:
        # Se non gli dai scope, categorie e importanza, remember li fa scegliere al modello.
        memoria.remember(testo, scope=scope, categories=["appunti"], importance=0.5)


def cerca(domanda: str, scope: str | None = None) -> None:
    print(f"\n=== «{domanda}» in {scope or 'tutta la memoria'} ===")
    trovati = memoria.recall(domanda, scope=scope, limit=2, depth="shallow")  # «shallow»: senza chiamare il modello
    for trovato in trovati:
        print(f"[{trovato.score:.2f}] {trovato.record.content}")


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

# Esercizio: cambia gli scope in modo che cercando tra i ricordi di Rossi non esca più Rossini.
