"""La riga di comando di memoria_demo.py."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrezzi.base.avvio import avvia, crea_parser
from attrezzi.base.errori import ErroreDiUso
from attrezzi.base.terminale import avvisa, mostra, mostra_json
from attrezzi.base.testa import testa
from attrezzi.base.testo import Json, elenco, frase_valida
from attrezzi.memoria.conversazione import rispondi, serve_un_modello
from attrezzi.memoria.oblio import cancella_persona, dimentica
from attrezzi.memoria.persona import Persona
from attrezzi.memoria.riassunti import riassumi
from attrezzi.memoria.ricordi import cerca, ricorda
from attrezzi.memoria.scambio import esporta, importa, soci
from attrezzi.memoria.taccuino import leggi_taccuino, storia
from attrezzi.modelli.modello import SENZA_MODELLO, Modello
from attrezzi.uscita.coda import chat_con_comandi
from attrezzi.uscita.visita import (
    descrivi_preferenze,
    descrivi_ricordi,
    descrivi_turno,
    visita_guidata,
)

if TYPE_CHECKING:
    import crewai


def avvia_la_memoria(
    descrizione: str | None,
    crea_crew: Callable[[Persona], crewai.Crew],
    kickoff: Callable[[crewai.Crew, str], object],
) -> None:
    avvia(
        opzioni_della_memoria(descrizione),
        lambda opzioni: esegui_comando(opzioni, crea_crew, kickoff),
    )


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
    opzione(
        "--argomento",
        metavar="A",
        action="append",
        default=[],
        help="aggiunge un argomento preferito",
    )
    comando("chat", "conversa, con preferenze, turni e ricordi alla mano")
    opzione = comando("riassumi", "riassume un file di testo e ne salva i punti chiave")
    opzione("file", metavar="FILE", type=Path)
    opzione = comando("storia", "i turni che contengono tutte le parole")
    opzione("parole", metavar="PAROLE", nargs="*")
    opzione = comando("ricorda", "salva dei fatti, ognuno tra virgolette")
    opzione("testi", metavar="TESTO", nargs="+")
    opzione = comando("cerca", "i ricordi utili a ogni domanda")
    opzione("domande", metavar="DOMANDA", nargs="+")
    opzione = comando("dimentica", "cancella dei ricordi, o tutta la persona")
    opzione("ids", metavar="ID", nargs="*")
    opzione("--tutto", action="store_true", help="cancella ricordi, turni e preferenze")
    opzione("--si", action="store_true", help="non chiede conferma")
    opzione = comando("crew", "ricercatore e scrittore, con la loro memoria")
    opzione("argomento", metavar="ARGOMENTO")
    comando("soci", "chi è salvato, con quanti fatti e da quando non si vede")
    comando("esporta", "tutto ciò che è salvato, in JSON")
    opzione = comando("importa", "legge un'esportazione o un agent_memory.json")
    opzione("file", metavar="FILE", type=Path)
    return parser


def esegui_comando(
    opzioni: argparse.Namespace,
    crea_crew: Callable[[Persona], crewai.Crew],
    kickoff: Callable[[crewai.Crew, str], object] = lambda crew, argomento: crew.kickoff(
        {"argomento": argomento}
    ),
) -> None:
    if not opzioni.comando:
        visita_guidata()
        return
    # Gli altri comandi funzionano anche con il server spento.
    usa_il_modello = opzioni.comando in ("ricorda", "cerca", "chat", "riassumi", "crew")
    persona = Persona(opzioni.socio, Modello("" if usa_il_modello else "nessuno"))
    if opzioni.comando in ("chat", "riassumi", "crew"):
        serve_un_modello(persona.modello, opzioni.comando)

    comandi = Comandi(persona, opzioni)
    if opzioni.comando == "crew":
        risultato: Any = kickoff(crea_crew(persona), opzioni.argomento)
        comandi.stampa(risultato.json_dict, descrivi_guida(risultato.json_dict))
    else:
        getattr(comandi, opzioni.comando)()


class Comandi:
    """Un metodo per ogni comando, con il suo stesso nome."""

    def __init__(self, persona: Persona, opzioni: argparse.Namespace) -> None:
        self.persona = persona
        self.opzioni = opzioni

    def stampa(self, oggetto: object, testo: str) -> None:
        if self.opzioni.json:
            mostra_json(oggetto)
        else:
            mostra(testo)

    def preferenze(self) -> None:
        argomenti = [frase_valida(argomento) for argomento in self.opzioni.argomento]
        if self.opzioni.lunghezza or argomenti:
            testa().cambia_preferenze(self.persona, self.opzioni.lunghezza, argomenti)
        preferenze = leggi_taccuino(self.persona)["user_preferences"]
        self.stampa(preferenze, descrivi_preferenze(self.persona))

    def storia(self) -> None:
        turni = storia(self.persona, self.opzioni.parole)
        for turno in turni:
            self.stampa(turno, descrivi_turno(turno))
        if not turni:
            avvisa("Nessun turno trovato.")

    def ricorda(self) -> None:
        for ricordo in ricorda(self.persona, self.opzioni.testi):
            voci = {"id": ricordo.id, "testo": ricordo.testo, "data": ricordo.data}
            self.stampa(voci, f"[{ricordo.id}]  {ricordo}")

    def cerca(self) -> None:
        if not self.persona.modello.acceso:
            avvisa(SENZA_MODELLO, "dim")
        for domanda in self.opzioni.domande:
            ricordi = cerca(self.persona, domanda)
            voci = {"domanda": domanda, "ricordi": [ricordo._asdict() for ricordo in ricordi]}
            self.stampa(voci, descrivi_ricordi(domanda, ricordi))

    def dimentica(self) -> None:
        if bool(self.opzioni.ids) == self.opzioni.tutto:
            raise ErroreDiUso("Indica gli id da dimenticare oppure --tutto, ma non entrambi.")
        if self.opzioni.ids:
            ids = [ricordo.id for ricordo in dimentica(self.persona, self.opzioni.ids)]
            self.stampa({"dimenticati": ids}, f"Dimenticato: {', '.join(ids)}")
            return
        c_era, detto = cancella_persona(self.persona, self.opzioni.si)
        self.stampa({"dimenticati": "tutto" if c_era else []}, detto)
        if self.opzioni.json:
            avvisa(detto, "dim")

    def soci(self) -> None:
        tutti = list(soci())
        for socio in tutti:
            visita = (socio["ultima_visita"] or "?")[:16].replace("T", " ")
            fatti = "?" if socio["fatti"] is None else socio["fatti"]
            self.stampa(socio, f"{socio['socio']}: fatti {fatti}, ultima visita {visita}")
        if not tutti:
            avvisa("Non è salvato nessun socio.")

    def chat(self) -> None:
        def al_messaggio(messaggio: str) -> None:
            turno = rispondi(self.persona, messaggio)
            self.stampa(turno, turno["risposta"])

        def cambia_persona(nome: str | None) -> str:
            self.persona = Persona(nome, self.persona.modello)
            return dove_conservo(self.persona)

        chat_con_comandi(
            dove_conservo(self.persona), al_messaggio, cambia_persona, self.opzioni.json
        )

    def riassumi(self) -> None:
        esito = riassumi(self.persona, self.opzioni.file)
        self.stampa(esito, esito["riassunto"])

    def esporta(self) -> None:
        mostra_json(esporta(self.persona), rientro=None if self.opzioni.json else 2)

    def importa(self) -> None:
        quanti = importa(self.persona, self.opzioni.file)
        di_chi = f"di {self.opzioni.socio}" if self.opzioni.socio else "personale"
        conto = f"ricordi {quanti['ricordi']}, turni {quanti['turni']}"
        self.stampa(quanti, f"Importati nella memoria {di_chi}: {conto}.")


def descrivi_guida(esito: Json) -> str:
    parti = []
    for chi, voci in esito["richiamati"].items():
        parti.append(elenco(f"{chi} ricorda:", voci or ["ancora niente"]))
    parti.append(f"{esito['risposta']}\n")
    for chi, voci in esito["salvati"].items():
        parti.append(elenco(f"{chi} ha salvato:", voci))
    return "\n".join(parti).rstrip()


def dove_conservo(persona: Persona) -> str:
    di_chi = f"di {persona.scritto}" if persona.scritto else "personale"
    return f"Conservo su questo computer i messaggi e le risposte, nella memoria {di_chi}."
