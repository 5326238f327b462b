"""La riga di comando di memoria_demo.py."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from attrezzi.base.avvio import avvia, crea_parser
from attrezzi.base.errori import ErroreDiUso
from attrezzi.base.terminale import avvisa, mostra, mostra_json
from attrezzi.base.testa import testa
from attrezzi.base.testo import elenco, frase_valida
from attrezzi.memoria.conversazione import riassumi, rispondi, serve_un_modello
from attrezzi.memoria.oblio import cancella_persona, dimentica
from attrezzi.memoria.persona import Persona
from attrezzi.memoria.ricordi import cerca, ricorda
from attrezzi.memoria.scambio import esporta, importa, soci
from attrezzi.memoria.taccuino import leggi_taccuino, storia
from attrezzi.modelli.modello import SENZA_MODELLO, Modello
from attrezzi.uscita.coda import chat_con_comandi
from attrezzi.uscita.visita import descrivi_preferenze, descrivi_ricordi, descrivi_turno, visita_guidata

if TYPE_CHECKING:
    import crewai


def avvia_la_memoria(
    descrizione: str | None, crea_crew: Callable[[Persona], crewai.Crew], kickoff: Callable[[crewai.Crew, str], object]
) -> None:
    avvia(opzioni_della_memoria(descrizione), lambda opzioni: esegui_comando(opzioni, crea_crew, kickoff))


def opzioni_della_memoria(descrizione: str | None) -> argparse.ArgumentParser:
    parser = crea_parser(descrizione)
    parser.set_defaults(json=False)
    comandi = parser.add_subparsers(dest="comando", metavar="COMANDO")

    def comando(nome: str, aiuto: str) -> Callable[..., argparse.Action]:
        """Aggiunge un comando, e restituisce la funzione che gli aggiunge le opzioni."""
        opzione = comandi.add_parser(nome, help=aiuto, description=aiuto).add_argument
        opzione("--socio", metavar="NOME", help="di chi è la memoria (se manca: quella personale)")
        opzione("--json", action="store_true", help="un oggetto JSON per riga")
        return opzione

    opzione = comando("preferenze", "mostra o cambia il taccuino")
    opzione("--lunghezza", metavar="L", help="corto, medio o lungo")
    opzione("--argomento", metavar="A", action="append", default=[], help="aggiunge un argomento preferito")
    comando("chat", "conversa, con preferenze, turni e ricordi alla mano")
    comando("riassumi", "riassume un file di testo e ne salva i punti chiave")("file", metavar="FILE", type=Path)
    comando("storia", "i turni che contengono tutte le parole")("parole", metavar="PAROLE", nargs="*")
    comando("ricorda", "salva dei fatti, ognuno tra virgolette")("testi", metavar="TESTO", nargs="+")
    comando("cerca", "i ricordi utili a ogni domanda")("domande", metavar="DOMANDA", nargs="+")
    opzione = comando("dimentica", "cancella dei ricordi, o tutta la persona")
    opzione("ids", metavar="ID", nargs="*")
    opzione("--tutto", action="store_true", help="cancella ricordi, turni e preferenze")
    opzione("--si", action="store_true", help="non chiede conferma")
    comando("crew", "ricercatore e scrittore, con la loro memoria")("argomento", metavar="ARGOMENTO")
    comando("soci", "chi è salvato, con quanti fatti e da quando non si vede")
    comando("esporta", "tutto ciò che è salvato, in JSON")
    comando("importa", "legge un'esportazione o un agent_memory.json")("file", metavar="FILE", type=Path)
    return parser


def esegui_comando(
    opzioni: argparse.Namespace,
    crea_crew: Callable[[Persona], crewai.Crew],
    kickoff: Callable[[crewai.Crew, str], object] = lambda crew, argomento: crew.kickoff({"argomento": argomento}),
) -> None:
    if not opzioni.comando:
        return visita_guidata()

    def stampa(oggetto: object, testo: str) -> None:
        mostra_json(oggetto) if opzioni.json else mostra(testo)

    # Gli altri comandi funzionano anche con il server spento.
    usa_il_modello = opzioni.comando in ("ricorda", "cerca", "chat", "riassumi", "crew")
    persona = Persona(opzioni.socio, Modello("" if usa_il_modello else "nessuno"))
    if opzioni.comando in ("chat", "riassumi", "crew"):
        serve_un_modello(persona.modello, opzioni.comando)

    match opzioni.comando:
        case "preferenze":
            if opzioni.lunghezza or opzioni.argomento:
                testa().cambia_preferenze(persona, opzioni.lunghezza, [frase_valida(a) for a in opzioni.argomento])
            stampa(leggi_taccuino(persona)["user_preferences"], descrivi_preferenze(persona))
        case "storia":
            for turno in (turni := storia(persona, opzioni.parole)):
                stampa(turno, descrivi_turno(turno))
            if not turni:
                avvisa("Nessun turno trovato.")
        case "ricorda":
            for ricordo in ricorda(persona, opzioni.testi):
                stampa({"id": ricordo.id, "testo": ricordo.testo, "data": ricordo.data}, f"[{ricordo.id}]  {ricordo}")
        case "cerca":
            if not persona.modello.acceso:
                avvisa(SENZA_MODELLO, "dim")
            for domanda in opzioni.domande:
                ricordi = cerca(persona, domanda)
                stampa(
                    {"domanda": domanda, "ricordi": [r._asdict() for r in ricordi]}, descrivi_ricordi(domanda, ricordi)
                )
        case "dimentica" if bool(opzioni.ids) == opzioni.tutto:
            raise ErroreDiUso("Indica gli id da dimenticare oppure --tutto, ma non entrambi.")
        case "dimentica" if opzioni.tutto:
            cera, detto = cancella_persona(persona, opzioni.si)
            stampa({"dimenticati": "tutto" if cera else []}, detto)
            if opzioni.json:
                avvisa(detto, "dim")
        case "soci":
            for socio in (tutti := list(soci())):
                visita = (socio["ultima_visita"] or "?")[:16].replace("T", " ")
                fatti = "?" if socio["fatti"] is None else socio["fatti"]
                stampa(socio, f"{socio['socio']}: fatti {fatti}, ultima visita {visita}")
            if not tutti:
                avvisa("Non è salvato nessun socio.")
        case "dimentica":
            ids = [ricordo.id for ricordo in dimentica(persona, opzioni.ids)]
            stampa({"dimenticati": ids}, f"Dimenticato: {', '.join(ids)}")
        case "chat":
            chiacchiera(persona, opzioni.json)
        case "riassumi":
            stampa(esito := riassumi(persona, opzioni.file), esito["riassunto"])
        case "crew":
            esito = cast(Any, kickoff(crea_crew(persona), opzioni.argomento)).json_dict
            prima = [elenco(f"{chi} ricorda:", voci or ["ancora niente"]) for chi, voci in esito["richiamati"].items()]
            dopo = [elenco(f"{chi} ha salvato:", voci) for chi, voci in esito["salvati"].items()]
            stampa(esito, "\n".join([*prima, esito["risposta"] + "\n", *dopo]).rstrip())
        case "esporta":
            mostra_json(esporta(persona), rientro=None if opzioni.json else 2)
        case "importa":
            quanti = importa(persona, opzioni.file)
            dove = f"nella memoria di {opzioni.socio}" if opzioni.socio else "nella memoria personale"
            stampa(quanti, f"Importati {dove}: ricordi {quanti['ricordi']}, turni {quanti['turni']}.")


def chiacchiera(persona: Persona, in_json: bool) -> None:
    def al_messaggio(messaggio: str) -> None:
        turno = rispondi(persona, messaggio)
        if in_json:
            mostra_json(turno)
        else:
            mostra(turno["risposta"])

    def cambia_persona(nome: str | None) -> str:
        nonlocal persona
        persona = Persona(nome, persona.modello)
        return dove_conservo(persona)

    chat_con_comandi(dove_conservo(persona), al_messaggio, cambia_persona, in_json)


def dove_conservo(persona: Persona) -> str:
    di_chi = f"di {persona.scritto}" if persona.scritto else "personale"
    return f"Conservo su questo computer i messaggi e le risposte, nella memoria {di_chi}."
