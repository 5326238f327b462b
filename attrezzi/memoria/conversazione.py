"""Taccuino, archivio e ricordi insieme: la chat."""

from __future__ import annotations

from typing import Any

from attrezzi.base.chat import risposta_fissa
from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.terminale import avvisa
from attrezzi.base.testa import testa
from attrezzi.base.testo import Json, conta_token, elenco, frase_valida, pulisci
from attrezzi.memoria.archivio import PERSONA, Ricordo, in_ordine
from attrezzi.memoria.persona import RICORDI_NEL_PROMPT, Persona
from attrezzi.memoria.segreti import senza_numeri_segreti
from attrezzi.memoria.taccuino import LUNGHEZZE, TURNI_RECENTI, leggi_taccuino
from attrezzi.memoria.vaglio import vaglia
from attrezzi.modelli.chat import senza_ragionamento
from attrezzi.modelli.modello import Modello
from attrezzi.modelli.squadra import importa_crewai

ARGOMENTI_NEL_PROMPT = 10
LUNGHEZZA_DI_UN_ARGOMENTO = 80
PER_I_TITOLI = 100  # in token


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
    compito = Task(
        description="{richiesta}",
        expected_output="Il testo richiesto, in italiano.",
        agent=assistente,
    )
    gia_scritti = modello.llm.get_token_usage_summary().completion_tokens
    crew = Crew(agents=[assistente], tasks=[compito])
    risultato: Any = crew.kickoff(inputs={"richiesta": richiesta})
    scritti = risultato.token_usage.completion_tokens - gia_scritti
    if modello.locale and scritti >= modello.max_risposta:
        avvisa("Il modello si è dilungato: ho interrotto la sua risposta.")
    return senza_pensieri(risultato.raw)


def gusti(persona: Persona) -> str:
    """Le preferenze del taccuino, dette al modello."""
    preferenze = leggi_taccuino(persona)["user_preferences"]
    lunghezza = preferenze["summary_length"]
    ultimi = preferenze["favorite_topics"][-ARGOMENTI_NEL_PROMPT:]
    argomenti = [argomento[:LUNGHEZZA_DI_UN_ARGOMENTO] for argomento in ultimi]
    frase = f"Lunghezza preferita: {lunghezza}, cioè al massimo {LUNGHEZZE[lunghezza]} parole.\n"
    return frase + elenco("Argomenti che le interessano:", argomenti)


def rispondi(persona: Persona, messaggio: str) -> Json:
    """Un turno di chat. Di un messaggio che non va salvato non si salva nemmeno la risposta."""
    if risposta := persona.ascolto.rispondi(messaggio):
        return risposta_fissa(senza_numeri_segreti(messaggio), risposta)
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
    spazio = persona.modello.spazio - conta_token(inizio + fine) - PER_I_TITOLI
    richiamati = persona.per_il_prompt(frase_valida(messaggio), PERSONA, RICORDI_NEL_PROMPT)
    ricordi = in_ordine(richiamati, spazio // 2)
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


def senza_pensieri(testo: str) -> str:
    """Toglie il ragionamento che alcuni modelli scrivono prima della risposta."""
    if risposta := pulisci(senza_ragionamento(testo)).strip():
        return risposta
    raise Errore(
        "Il modello ha dato una risposta vuota, o ha rifiutato: cambia la richiesta, o scegline un"
        " altro in MODEL."
    )


def serve_un_modello(modello: Modello, comando: str) -> None:
    if not modello.acceso:
        raise Errore(
            f"Per «{comando}» serve un modello: scrivi MODEL=ollama/qwen2.5:7b (o OPENAI_API_KEY)"
            " in .env."
        )
    modello.verifica()
