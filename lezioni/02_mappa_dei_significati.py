# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "numpy", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 2. La mappa dei significati: embedding e coseno, fatti a mano.

Prima di lanciarla, prevedi: «amico» nelle regole non c'è. Accanto a quale finirà la domanda?
"""

import math
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy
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
DATI = Path(__file__).resolve().parent / "dati_lezioni" / "02_mappa_dei_significati"
shutil.rmtree(DATI, ignore_errors=True)  # ogni volta si riparte da zero
(DATI / "knowledge").mkdir(parents=True, exist_ok=True)
(DATI / ".crewai_user.json").write_text('{"first_execution_done": true, "trace_consent": false}')
os.chdir(DATI)
os.environ.update(CREWAI_STORAGE_DIR=str(DATI), CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false")
os.environ.update(CREWAI_DISABLE_VERSION_CHECK="true")

# ── La lezione ──
from crewai.rag.embeddings.factory import build_embedder

TESTI = {  # dati di esempio
    "?": "Posso portare un amico?",
    "A": "Ogni socio può portare con sé un ospite.",
    "B": "La palestra apre alle sette del mattino.",
    "C": "La sera chiudiamo alle dieci.",
    "D": "L'abbonamento mensile costa 45 euro.",
    "E": "Gli armadietti si chiudono con un lucchetto.",
}
embedder = build_embedder(EMBEDDER)  # è ciò che CrewAI fa con il dizionario che passi a Crew(embedder=...)
vettori = dict(zip(TESTI, embedder(list(TESTI.values())), strict=True))


def coseno(uno: Any, altro: Any) -> float:
    """1 se due vettori puntano nella stessa direzione, 0 se non hanno niente in comune."""
    prodotto = sum(x * y for x, y in zip(uno, altro, strict=True))
    return prodotto / (math.hypot(*uno) * math.hypot(*altro))


print(f"Il modello di embedding ha ricevuto {len(TESTI)} testi, e per ognuno ha dato {len(vettori['?'])} numeri.")
print(f"«{TESTI['?']}» comincia così:", *(f"{numero:+.3f}" for numero in vettori["?"][:5]), "\n")
for sigla in sorted(TESTI, key=lambda sigla: -coseno(vettori["?"], vettori[sigla])):
    vicinanza = coseno(vettori["?"], vettori[sigla])
    print(f"{sigla}  {vicinanza:+.2f} {'#' * round(20 * vicinanza):<20} {TESTI[sigla]}")

# Per disegnarli si tengono le due direzioni in cui i vettori differiscono di più: è un'ombra della mappa vera.
punti = numpy.array(list(vettori.values()))
ombra = numpy.linalg.svd(punti - punti.mean(axis=0), full_matrices=False)[0][:, :2]
ombra = (ombra - ombra.min(axis=0)) / numpy.ptp(ombra, axis=0)
mappa = [[" "] * 60 for _ in range(10)]
for sigla, (x, y) in zip(TESTI, ombra, strict=True):
    riga = mappa[round(y * 9)]
    riga[riga.index(" ", round(x * 50))] = sigla  # se il posto è preso, subito accanto
print("", f"+{'-' * 60}+", *(f"|{''.join(riga)}|" for riga in mappa), f"+{'-' * 60}+", sep="\n")

# Esercizio: fai una domanda sugli armadietti, e guarda dove si sposta il punto «?».
