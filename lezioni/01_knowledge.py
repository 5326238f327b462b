# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["crewai[tools]==1.15.21", "ollama", "python-dotenv>=1.2"]
# tool.uv.exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""Lezione 1. Knowledge: la stessa domanda, senza e con il regolamento."""

import os

from dotenv import load_dotenv

load_dotenv(encoding="utf-8-sig")  # questa preparazione è spiegata in fondo al file
MODELLO = os.getenv("MODEL", "openai/gpt-4.1-mini")
if MODELLO.startswith("ollama") and "cloud" not in MODELLO.lower():
    url = os.getenv("OLLAMA_HOST") or "localhost"
    EMBEDDER = {"provider": "ollama", "config": {"model_name": os.getenv("EMBEDDER", "nomic-embed-text"), "url": url}}
    os.environ.update(OPENAI_API_KEY="", no_proxy="*", OLLAMA_HOST=f"127.0.0.1{url}" if url[0] == ":" else url)
elif MODELLO.startswith(("openai/gpt-", "openai/o1", "openai/o3", "openai/o4")) and os.getenv("OPENAI_API_KEY"):
    EMBEDDER = {"provider": "openai", "config": {"model_name": os.getenv("EMBEDDER", "text-embedding-3-small")}}
else:
    raise SystemExit("Serve Ollama (non in cloud) o OpenAI: in .env scrivi MODEL=ollama/qwen2.5:7b, o OPENAI_API_KEY.")
os.environ["CREWAI_STORAGE_DIR"] = os.path.join(os.path.dirname(__file__), "dati_lezioni", "01_knowledge")
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_DISABLE_VERSION_CHECK="true", CREWAI_TESTING="true")

# ── La lezione. Prima prevedi: un modello che non ha mai visto il regolamento dirà «non lo so»? ──
from pathlib import Path

from crewai import Agent, Crew, Task
from crewai.knowledge.source.text_file_knowledge_source import TextFileKnowledgeSource

REGOLAMENTO = """Art. 1 - Orari. Apriamo alle 7:00 e chiudiamo alle 22:00. Di domenica si resta chiusi.
Art. 2 - Prezzi. Il mensile costa 45 euro, il trimestrale 120 euro, l'annuale 400 euro.
Art. 3 - Ospiti. Solo con l'annuale si può portare un ospite, che paga 8 euro.
Chi ha il mensile o il trimestrale non può portare nessuno."""  # dati di esempio
DOMANDA = "Ho l'abbonamento trimestrale: posso portare mia sorella e quanto paga?"

# CrewAI cerca i documenti in ./knowledge: ci spostiamo nella cartella della lezione, per non toccare i tuoi.
cartella = Path(os.environ["CREWAI_STORAGE_DIR"], "knowledge")
cartella.mkdir(parents=True, exist_ok=True)
os.chdir(cartella.parent)
documento = cartella / "regolamento.txt"
if not documento.exists():  # se lo modifichi, le tue modifiche restano
    documento.write_text(REGOLAMENTO, encoding="utf-8")

# Il percorso parte dalla cartella knowledge: "regolamento.txt", non "knowledge/regolamento.txt".
regolamento = TextFileKnowledgeSource(file_paths=["regolamento.txt"])

for titolo, fonti in [("SENZA KNOWLEDGE", []), ("CON LA KNOWLEDGE", [regolamento])]:
    print(f"\n=== {titolo} ===")
    addetto = Agent(
        role="Addetto alla reception della palestra",
        goal="Rispondere ai soci secondo il regolamento",
        backstory="Sei cortese e vai dritto al punto.",
        llm=MODELLO,
    )
    risposta = Task(
        description="Un socio chiede: {domanda}",
        expected_output="Prima copia la frase del regolamento che decide il suo caso, poi rispondi in una frase.",
        agent=addetto,
    )
    crew = Crew(agents=[addetto], tasks=[risposta], knowledge_sources=fonti, embedder=EMBEDDER)
    risultato = crew.kickoff(inputs={"domanda": DOMANDA})
    print("Il modello ha ricevuto:", addetto.last_messages[1]["content"])
    print("\nRisposta:", risultato)

if crew.knowledge:  # senza questo, la prossima volta tornerebbe anche il testo che hai corretto: vedi la lezione 3
    crew.reset_memories(command_type="knowledge")

# ── La preparazione, riga per riga. È uguale in ogni lezione, e puoi copiarla nei tuoi script. ──
#
# load_dotenv          Legge il file .env. Con "utf-8-sig" va bene anche se lo ha salvato il Blocco note.
# MODELLO, EMBEDDER    Il primo scrive le risposte, il secondo serve a cercare nei documenti: vedi la lezione 2.
# "cloud"              I modelli di Ollama che hanno questa parola nel nome non girano sul tuo computer.
# OPENAI_API_KEY=""    Dove non gli dai un embedder, CrewAI usa quello di OpenAI, anche se il modello è di Ollama.
#                      Senza la chiave quella svista diventa un errore, e i tuoi testi non partono.
# no_proxy             Fa parlare con Ollama direttamente, anche in una rete che ha un proxy.
# OLLAMA_HOST          Dove sta Ollama. Lui accetta anche «:11434», senza il nome del computer; CrewAI no.
# CREWAI_STORAGE_DIR   Dove CrewAI salva knowledge e memoria. Ogni lezione ha la sua cartella, e non la cancella mai.
# CREWAI_DISABLE_...   Niente statistiche d'uso, niente ricerca di aggiornamenti.
# CREWAI_TESTING       Nonostante il nome, toglie solo la domanda in inglese che CrewAI fa dopo il primo kickoff.
#
# CrewAI legge queste impostazioni mentre viene importato: per questo i suoi import vengono dopo.

# Esercizio: togli embedder=EMBEDDER dalla crew. Con Ollama, a chi prova a mandare il regolamento?
