# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "pydantic", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 13. Una memoria di entità: chi, che cosa, e come sono legati."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "13_entita")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: nessuna frase nomina insieme Ada e la sala. Come ci si arriva? ──
import json
from pathlib import Path

from crewai import Agent, Crew, Task
from pydantic import BaseModel

FRASI = ["Ada frequenta Pilates.", "Bruno frequenta Boxe.", "Pilates si tiene in Sala Verde."]  # dati di esempio
ENTITA = "Ada"
DOMANDA = "In quale sala deve andare Ada?"
PASSI = 2  # quanti legami seguire, uno dopo l'altro

CARTELLA = Path(os.environ["CREWAI_STORAGE_DIR"])
CARTELLA.mkdir(parents=True, exist_ok=True)
FILE = CARTELLA / "legami.json"


class Legame(BaseModel):
    soggetto: str
    relazione: str
    oggetto: str


archivista = Agent(role="Archivista", goal="Tenere in ordine i fatti", backstory="Non inventi nulla.", llm=MODELLO)
estrazione = Task(
    description="Scomponi la frase in tre parti: {frase}",
    expected_output="Per «Carla abita a Lodi»: soggetto Carla, relazione abita a, oggetto Lodi.",
    agent=archivista,
    response_model=Legame,  # il modello deve rispondere con un JSON di questa forma
)
crew = Crew(agents=[archivista], tasks=[estrazione])

legami = json.loads(FILE.read_text(encoding="utf-8-sig")) if FILE.exists() else []
for frase in FRASI:  # una alla volta: se gliele dai tutte insieme, un modello piccolo ne salta qualcuna
    estratto = crew.kickoff(inputs={"frase": frase})
    nuovo = Legame.model_validate_json(estratto.raw)
    legame = [nuovo.soggetto.lower(), nuovo.relazione.lower(), nuovo.oggetto.lower()]
    # Il modello legge, il codice verifica: ciò che nella frase non c'è non entra in memoria.
    if not all(parte and parte in frase.lower() for parte in legame):
        print("Scartato, perché non è nella frase:", " → ".join(legame))
    elif legame not in legami:
        legami.append(legame)
FILE.write_text(json.dumps(legami, ensure_ascii=False, indent=2), encoding="utf-8")

print("=== IN MEMORIA ===")
for legame in legami:
    print(" → ".join(legame))

# Si parte da un'entità e si seguono i suoi legami; poi quelli delle entità a cui portano.
raggiunte = {ENTITA.lower()}
fatti = []
for _ in range(PASSI):
    fatti = [legame for legame in legami if legame[0] in raggiunte]
    raggiunte.update(legame[2] for legame in fatti)

risposta = Task(description="Fatti:\n{fatti}\n\n{domanda}", expected_output="Una frase in italiano.", agent=archivista)
inputs = {"fatti": "\n".join(" ".join(fatto) for fatto in fatti) or "(niente)", "domanda": DOMANDA}
risultato = Crew(agents=[archivista], tasks=[risposta]).kickoff(inputs=inputs)
print(f"\n=== PARTENDO DA {ENTITA.upper()} ===")
print(f"Il modello ha ricevuto:\n{risposta.description}")
print("\nRisposta:", risultato)

# Esercizio: segui un legame solo. Il modello riceve ancora la sala?
