# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 12. Dal JSON a SQLite: tenere tutti i turni, e dare al modello solo quelli che servono."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "12_sqlite")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: quanti turni arrivano al modello, se nell'archivio ce ne sono mille? ──
import json
import sqlite3
import sys
from pathlib import Path

from crewai import Agent, Crew, Task

CARTELLA = Path(os.environ["CREWAI_STORAGE_DIR"])
CARTELLA.mkdir(parents=True, exist_ok=True)
TACCUINO = CARTELLA.parent / "06_taccuino" / "agent_memory.json"  # c'è se hai lanciato la lezione 6
ESEMPIO = [  # dati di esempio
    {"role": "user", "message": "Quando corro in discesa mi fa male il ginocchio."},
    {"role": "user", "message": "La domenica vado in piscina."},
    {"role": "user", "message": "Con le scarpe nuove il ginocchio va meglio."},
    {"role": "user", "message": "A colazione prendo solo un caffè."},
]

archivio = sqlite3.connect(CARTELLA / "archivio.db")  # è un file solo, e Python lo sa già leggere
archivio.execute("CREATE TABLE IF NOT EXISTS turni (ruolo TEXT, messaggio TEXT)")


def annota(turni: list[dict[str, str]]) -> None:
    """Aggiunge delle righe senza riscrivere le altre. Con «with» entrano tutte, oppure nessuna."""
    with archivio:
        for turno in turni:
            # I valori vanno al posto dei «?», mai dentro il testo del comando: un apostrofo lo romperebbe.
            archivio.execute("INSERT INTO turni VALUES (?, ?)", [turno["role"], turno["message"]])


def quanti_turni() -> int:
    return archivio.execute("SELECT count(*) FROM turni").fetchone()[0]


def cerca(parola: str) -> list[str]:
    """Gli ultimi cinque messaggi dell'utente che contengono la parola, dal più vecchio."""
    comando = "SELECT messaggio FROM turni WHERE ruolo = 'user' AND messaggio LIKE ? ORDER BY rowid DESC LIMIT 5"
    righe = archivio.execute(comando, [f"%{parola}%"]).fetchall()
    return [messaggio for (messaggio,) in reversed(righe)]


if quanti_turni() == 0:  # il trasloco dal JSON si fa una volta sola
    dal_taccuino = []
    if TACCUINO.exists():
        dal_taccuino = json.loads(TACCUINO.read_text(encoding="utf-8-sig"))["conversation_history"]
    annota(dal_taccuino + ESEMPIO)

parola = " ".join(sys.argv[1:]) or "ginocchio"  # puoi scrivere la tua, dopo il nome dello script
trovati = cerca(parola)
print(f"Turni nell'archivio: {quanti_turni()}. Trovati con «{parola}»: {len(trovati)}.")

assistente = Agent(role="Assistente", goal="Ricordare chi hai davanti", backstory="Non inventi nulla.", llm=MODELLO)
risposta = Task(
    description="In passato l'utente ha scritto:\n{storia}\n\nRicordagli che cosa ha detto su: {parola}",
    expected_output="Una frase in italiano.",
    agent=assistente,
)
crew = Crew(agents=[assistente], tasks=[risposta])
risultato = crew.kickoff(inputs={"storia": "\n".join(trovati) or "(niente)", "parola": parola})
print(f"Il modello ha ricevuto:\n{risposta.description}")
print("\nRisposta:", risultato)

annota([{"role": "agent", "message": risultato.raw}])
archivio.close()

# Esercizio: cerca «nuoto». Perché non esce la piscina, e quale lezione ha il rimedio?
