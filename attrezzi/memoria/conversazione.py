"""Taccuino, archivio e ricordi insieme: la chat e i riassunti."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from attrezzi.base.chat import risposta_fissa
from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.parole import frasi_di, parole
from attrezzi.base.terminale import avvisa
from attrezzi.base.testa import testa
from attrezzi.base.testo import MAX_TESTO, Json, conta_token, elenco, pulisci, senza_doppioni
from attrezzi.memoria.archivio import LETTURE, Ricordo, in_ordine
from attrezzi.memoria.persona import RICORDI_NEL_PROMPT, Persona
from attrezzi.memoria.ricordi import cerca
from attrezzi.memoria.segreti import SEGRETO_NON_SALVATO, dice_un_segreto
from attrezzi.memoria.taccuino import LUNGHEZZE, TURNI_RECENTI, leggi_taccuino
from attrezzi.memoria.vaglio import vaglia
from attrezzi.modelli.modello import Modello
from attrezzi.modelli.squadra import importa_crewai


def chiedi(modello: Modello, richiesta: str) -> str:
    """Una richiesta, una chiamata al modello: la crew più piccola che ci sia."""
    if conta_token(richiesta) > modello.spazio:
        raise ErroreDiUso("Il messaggio non entra nella finestra del modello: accorcialo.")
    Agent, Task, Crew = importa_crewai(modello)
    assistente = Agent(
        role="Assistente personale",
        goal="Aiutare una persona tenendo conto di ciò che sai di lei",
        backstory="Rispondi in italiano e non inventi ricordi che non hai.",
        llm=modello.llm,
    )
    compito = Task(description="{richiesta}", expected_output="Il testo richiesto, in italiano.", agent=assistente)
    gia_scritti = modello.llm.get_token_usage_summary().completion_tokens
    risultato: Any = Crew(agents=[assistente], tasks=[compito]).kickoff(inputs={"richiesta": richiesta})
    if modello.locale and risultato.token_usage.completion_tokens - gia_scritti >= modello.max_risposta:
        avvisa("Il modello si è dilungato: ho interrotto la sua risposta.")
    return senza_pensieri(risultato.raw)


def gusti(persona: Persona) -> str:
    """Le preferenze del taccuino, dette al modello."""
    preferenze = leggi_taccuino(persona)["user_preferences"]
    lunghezza, argomenti = preferenze["summary_length"], preferenze["favorite_topics"][-10:]
    frase = f"Lunghezza preferita: {lunghezza}, cioè al massimo {LUNGHEZZE[lunghezza]} parole.\n"
    return frase + elenco("Argomenti che le interessano:", [argomento[:80] for argomento in argomenti])


def rispondi(persona: Persona, messaggio: str) -> Json:
    """Un turno di chat. Di un messaggio che non va salvato non si salva nemmeno la risposta."""
    if risposta := persona.ascolto.rispondi(messaggio):
        return risposta_fissa(messaggio, risposta)
    vaglio = vaglia(messaggio, persona.modello)
    with persona.lucchetto:
        annotati = persona.ascolto.annota(vaglio.fatti)
        if not vaglio.avviso:
            testa().annota_turno(persona, "user", messaggio)
        epoca = persona.epoca()

    richiesta, ricordi = richiesta_di_chat(persona, vaglio.testo)
    risposta = chiedi(persona.modello, richiesta)
    with persona.lucchetto:
        if not vaglio.avviso and persona.intatta_da(epoca):
            testa().annota_turno(persona, "agent", risposta)

    turno: Json = {"domanda": vaglio.testo, "risposta": risposta}
    turno["ricordi"] = [ricordo._asdict() for ricordo in ricordi]
    if annotati:
        turno["annotati"] = annotati
    if vaglio.avviso:
        turno["risposta"] += f"\n{vaglio.avviso}"
        turno["avvisi"] = [vaglio.avviso]
    return turno


def richiesta_di_chat(persona: Persona, messaggio: str) -> tuple[str, list[Ricordo]]:
    """Il modello riceve preferenze, fatti e ultimi turni, finché c'è posto."""
    inizio = f"Parli con una persona. {gusti(persona)}"
    fine = f"\nRispondi al suo nuovo messaggio: {messaggio}"
    spazio = persona.modello.spazio - conta_token(inizio + fine) - 100
    ricordi = in_ordine(cerca(persona, messaggio, RICORDI_NEL_PROMPT), spazio // 2)
    inizio += elenco("Ricordi, in ordine di tempo (tra due in contrasto vale l'ultimo):", ricordi)

    turni = []
    for turno in leggi_taccuino(persona)["conversation_history"][-TURNI_RECENTI:]:
        if turno["message"] != messaggio:
            turni.append(f"{turno['role']}: {turno['message']}")
    while True:
        richiesta = inizio + elenco("Ultimi turni:", turni) + fine
        if not turni or conta_token(richiesta) <= persona.modello.spazio:
            return richiesta, ricordi
        del turni[0]


def riassumi(persona: Persona, file: Path) -> Json:
    """Se il testo non entra nel modello, ne riassume ogni parte e poi riassume i riassunti."""
    modello, testo, epoca = persona.modello, leggi_file(file).strip(), persona.epoca()
    if not 0 < len(testo) <= MAX_TESTO:
        raise Errore(f"{file} ha {len(testo)} caratteri: scegli un testo che ne abbia da 1 a 10 milioni.")
    richiesta = f"Riassumi il testo in punti chiave, uno per riga, per questa persona. {gusti(persona)}\nTesto:\n"
    spazio = modello.spazio - conta_token(richiesta)
    while len(parti := dividi(testo, spazio)) > 1:
        riassunti = []
        for n, parte in enumerate(parti, start=1):
            avvisa(f"Riassumo la parte {n} di {len(parti)}.", "dim")
            riassunti.append(chiedi(modello, f"Riassumi in 100 parole questa parte di un testo:\n{parte}"))
        if len("\n".join(riassunti)) >= len(testo):
            raise Errore(f"{modello.nome} non accorcia il testo: scegli in MODEL un modello più capace.")
        testo = "\n".join(riassunti)
    riassunto = chiedi(modello, richiesta + testo)
    punti = []
    with persona.lucchetto:
        if dice_un_segreto(riassunto):
            avvisa(SEGRETO_NON_SALVATO)
        elif persona.intatta_da(epoca):
            punti = persona.ricorda([f"Da {file.name}: {punto}" for punto in punti_chiave(riassunto)[:8]], LETTURE)
            testa().annota_turno(persona, "user", f"Riassumi {pulisci(file.name)}")
            testa().annota_turno(persona, "agent", riassunto)
    return {"riassunto": riassunto, "ricordi": [punto._asdict() for punto in punti]}


def dividi(testo: str, token: int) -> list[str]:
    """Parti che non superano `token`, tagliate se possibile a fine frase. Rimesse in fila, ridanno il testo."""
    parti, occupati = [""], 0
    for pezzo in re.findall(r"(?s).{1,300}\Z|.{1,300}[.!?\n]\s|.{1,300}\s|.{1,300}", testo):
        if occupati + (costo := conta_token(pezzo)) > token:
            parti, occupati = [*parti, ""], 0
        parti[-1] += pezzo
        occupati += costo
    return parti


def punti_chiave(testo: str) -> list[str]:
    """Le frasi di un testo scritto dal modello, senza titoli né segni di elenco."""
    righe = re.sub(r"(?m)^\s*(#.*|[-*•] |\d+[.)] )", "", testo).split("\n")
    frasi = [frase for riga in righe for frase in frasi_di(riga)]
    return senza_doppioni([frase.strip()[:400] for frase in frasi if parole(frase) and not frase.endswith(":")])


def senza_pensieri(testo: str) -> str:
    """Toglie il ragionamento che alcuni modelli scrivono prima della risposta."""
    if risposta := pulisci(re.sub(r"(?s)<think>.*?(</think>|\Z)", "", testo)).strip():
        return risposta
    raise Errore(
        "Il modello ha dato una risposta vuota, o ha rifiutato: cambia la richiesta, o scegline un altro in MODEL."
    )


def serve_un_modello(modello: Modello, comando: str) -> None:
    if not modello.acceso:
        raise Errore(f"Per «{comando}» serve un modello: scrivi MODEL=ollama/qwen2.5:7b (o OPENAI_API_KEY) in .env.")
    modello.verifica()
