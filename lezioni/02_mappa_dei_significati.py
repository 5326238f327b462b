# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "numpy", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 2. La mappa dei significati: embedding e coseno, fatti a mano."""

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
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "02_mappa_dei_significati")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: «amico» nelle regole non c'è. Accanto a quale finirà la domanda? ──
import math

import numpy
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


def coseno(uno: list[float], altro: list[float]) -> float:
    """1 se due vettori puntano nella stessa direzione, 0 se non hanno niente in comune."""
    prodotto = sum(x * y for x, y in zip(uno, altro, strict=True))
    return prodotto / (math.hypot(*uno) * math.hypot(*altro))


domanda = vettori["?"]
print(f"Il modello di embedding ha ricevuto {len(TESTI)} testi, e per ognuno ha dato {len(domanda)} numeri.")
print(f"«{TESTI['?']}» comincia così:", " ".join(f"{numero:+.3f}" for numero in domanda[:5]), "\n")

vicinanze = {sigla: coseno(domanda, vettore) for sigla, vettore in vettori.items()}
for sigla in sorted(vicinanze, key=vicinanze.get, reverse=True):
    barra = "#" * round(20 * vicinanze[sigla])
    print(f"{sigla}  {vicinanze[sigla]:+.2f} {barra:<20} {TESTI[sigla]}")

# Per disegnarli si tengono le due direzioni in cui i vettori differiscono di più: è un'ombra della mappa vera.
punti = numpy.array(list(vettori.values()))
centrati = punti - punti.mean(axis=0)
ombra = numpy.linalg.svd(centrati, full_matrices=False)[0][:, :2]
ombra = (ombra - ombra.min(axis=0)) / numpy.ptp(ombra, axis=0)  # ora ogni coordinata va da 0 a 1

LARGHEZZA = 60
ALTEZZA = 10
mappa = [[" "] * LARGHEZZA for _ in range(ALTEZZA)]
for sigla, (x, y) in zip(TESTI, ombra, strict=True):
    riga = mappa[round(y * (ALTEZZA - 1))]
    colonna = riga.index(" ", round(x * (LARGHEZZA - len(TESTI))))  # se il posto è preso, subito accanto
    riga[colonna] = sigla

bordo = f"+{'-' * LARGHEZZA}+"
print(f"\n{bordo}")
for riga in mappa:
    print(f"|{''.join(riga)}|")
print(bordo)

# Esercizio: fai una domanda sugli armadietti, e guarda dove si sposta il punto «?».
