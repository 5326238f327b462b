"""La riga di comando di reception_palestra.py."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from attrezzi.base.avvio import avvia, crea_parser
from attrezzi.base.chat import conversa
from attrezzi.base.disco import elimina
from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.impostazioni import casa, dati
from attrezzi.base.terminale import MESSAGGI, SCHERMO, avvisa, conferma, mostra_json
from attrezzi.base.testa import testa
from attrezzi.base.testo import frase_valida
from attrezzi.memoria.cassetto import cancella_soci
from attrezzi.memoria.oblio import cancella_persona
from attrezzi.modelli.avvio_crewai import svuota_kickoff
from attrezzi.modelli.modello import SENZA_MODELLO, Modello
from attrezzi.reception.banco import Banco
from attrezzi.reception.lezione import Lezione
from attrezzi.reception.pratica import Pratica
from attrezzi.uscita.coda import chat_con_comandi
from attrezzi.uscita.letti import mostra_letti
from attrezzi.uscita.prova import leggi_prove, metti_alla_prova, stampa_pagella
from attrezzi.uscita.stampa import anteprima, stampa

if TYPE_CHECKING:
    import crewai


def avvia_la_reception(
    descrizione: str | None,
    crea_crew: Callable[[Banco], crewai.Crew],
    chiedi: Callable[[crewai.Crew, str], object],
) -> None:
    avvia(
        opzioni_della_reception(descrizione), lambda opzioni: al_banco(opzioni, crea_crew, chiedi)
    )


def al_banco(
    opzioni: argparse.Namespace,
    crea_crew: Callable[[Banco], crewai.Crew],
    chiedi: Callable[[Any, str], object],
) -> None:
    if banco := apri_banco(opzioni):  # --azzera e --letti finiscono lì
        # Senza un modello si citano i documenti.
        crew = crea_crew(banco) if banco.modello.acceso else None
        servi(opzioni, banco, crew, lambda domanda: chiedi(crew, domanda))


def opzioni_della_reception(descrizione: str | None) -> argparse.ArgumentParser:
    parser = crea_parser(descrizione)
    opzione = parser.add_argument
    opzione("domanda", nargs="?", metavar="DOMANDA", help="se manca, quella del corso")
    opzione(
        "--chat",
        action="store_true",
        help="una domanda per riga, fino a «esci»; /aiuto mostra i comandi",
    )
    opzione("--cerca", action="store_true", help="solo le schede che riceverebbe il modello")
    opzione(
        "--letti", action="store_true", help="che cosa è stato letto da ogni file, e che cosa no"
    )
    opzione("--spiega", action="store_true", help="mostra i cinque passi")
    opzione("--verbose", action="store_true", help="mostra i riquadri di CrewAI")
    opzione("--socio", metavar="NOME", help="usa e aggiorna la memoria di quel socio")
    opzione(
        "--promozioni",
        metavar="TESTO",
        default="",
        help="knowledge del solo addetto, per questa volta",
    )
    opzione("--cartella", metavar="DIR", help="altri documenti, al posto di knowledge/")
    opzione(
        "--schede",
        metavar="N",
        type=int,
        help="quante schede dare al modello (se manca: le migliori, in circa 2.000 caratteri)",
    )
    opzione(
        "--soglia",
        metavar="X",
        type=float,
        default=0.0,
        help="il punteggio minimo di una scheda, da 0 a 1",
    )
    opzione(
        "--prova",
        metavar="FILE",
        type=Path,
        help="dà un voto alle risposte, con domande di cui sai l'esito",
    )
    tipi = ["memory", "knowledge", "agent_knowledge", "kickoff_outputs", "all"]
    opzione("--azzera", metavar="TIPO", choices=tipi, help=f"cancella: {', '.join(tipi)}")
    opzione("--si", action="store_true", help="cancella la memoria senza chiedere conferma")
    opzione("--json", action="store_true", help="un oggetto JSON per riga")
    return parser


def azzera(opzioni: argparse.Namespace) -> None:
    """--azzera: fa ciò che fa crew.reset_memories, senza bisogno di un modello né di CrewAI."""
    banco = Banco(opzioni.cartella, opzioni.socio, modello=Modello("nessuno"))
    detto = f"Azzerato: {opzioni.azzera}."
    if opzioni.azzera in ("memory", "all") and banco.socio:
        _, sulla_memoria = cancella_persona(banco.socio, opzioni.si)
        detto = sulla_memoria + (" Azzerata la knowledge." if opzioni.azzera == "all" else "")
    elif opzioni.azzera in ("memory", "all"):
        if not (opzioni.si or conferma("Cancello la memoria di tutte le persone?")):
            raise Errore(
                "Non ho cancellato la memoria di tutte le persone: per confermare aggiungi --si."
            )
        quante = len(list((dati() / "memory").glob("*")))
        if quante:
            detto += f" Memorie cancellate: {quante}."
        else:
            detto += " Non era salvato niente su nessuno."
        cancella_soci()
    if opzioni.azzera in ("knowledge", "all"):
        banco.schedario.azzera()
    if opzioni.azzera == "all" and not opzioni.cartella:
        elimina(dati() / "indici")  # anche gli indici delle altre cartelle
    svuota_kickoff()
    if opzioni.json:
        mostra_json({"azzerato": opzioni.azzera})
    avvisa(detto, "green")


def controlla_i_numeri(opzioni: argparse.Namespace) -> None:
    if opzioni.schede is not None and opzioni.schede < 1:
        raise ErroreDiUso("--schede vuole un numero da 1 in su.")
    if not 0 <= opzioni.soglia <= 1:
        raise ErroreDiUso("--soglia vuole un numero tra 0 e 1, per esempio 0.5.")


def apri_banco(opzioni: argparse.Namespace) -> Banco | None:
    """Controlla opzioni, modelli e documenti, senza aspettare CrewAI.

    Niente, se non si faranno domande.
    """
    controlla_i_numeri(opzioni)
    if opzioni.azzera:
        azzera(opzioni)
        return None
    if opzioni.letti:
        mostra_letti(Path(opzioni.cartella or casa() / "knowledge").expanduser(), opzioni.json)
        return None
    if opzioni.prova and opzioni.socio is not None:
        raise ErroreDiUso("Le domande di --prova non sono di nessun socio: togli --socio.")
    frase_valida(testa().DOMANDA if opzioni.domanda is None else opzioni.domanda)
    if opzioni.prova:
        leggi_prove(opzioni.prova)
    banco = Banco(
        opzioni.cartella,
        opzioni.socio,
        opzioni.promozioni,
        opzioni.schede or 0,
        opzioni.soglia,
        opzioni.verbose,
    )
    # Se no, ogni domanda per conto suo.
    banco.chat = opzioni.chat and not (opzioni.cerca or opzioni.prova)
    banco.modello.verifica()
    banco.leggi()
    if not opzioni.cerca:
        banco.modello.scalda()
    if opzioni.spiega:
        banco.lezione = Lezione(MESSAGGI if opzioni.json else SCHERMO)
    elif MESSAGGI.is_terminal and not opzioni.prova:
        banco.anteprima = anteprima
    if not banco.modello.acceso:
        avvisa(SENZA_MODELLO, "dim")
    return banco


def servi(
    opzioni: argparse.Namespace,
    banco: Banco,
    crew: crewai.Crew | None,
    kickoff: Callable[[str], object],
) -> None:
    """Fa la domanda, la chat o la prova che le opzioni chiedono, e stampa le risposte."""

    def chiedi(domanda: str) -> Pratica:
        if crew and opzioni.cerca:
            cast(Any, crew).cerca(domanda, usa_memoria=False)
        elif crew:
            kickoff(domanda)
        elif opzioni.cerca:
            banco.indicizza()
            banco.prepara(domanda, usa_memoria=False)
        else:
            banco.senza_modello(domanda)
        return banco.pratica

    if opzioni.prova:
        pagella = metti_alla_prova(leggi_prove(opzioni.prova), chiedi, opzioni.cerca)
        if opzioni.json:
            mostra_json(pagella)
        else:
            stampa_pagella(pagella)
    elif opzioni.chat:
        chat_al_banco(opzioni, banco, chiedi)
    else:
        pratica = chiedi(opzioni.domanda or testa().DOMANDA)
        stampa_pratica(senza_seguito(pratica, banco, opzioni.si), opzioni)


def stampa_pratica(pratica: Pratica, opzioni: argparse.Namespace) -> None:
    if opzioni.json:
        mostra_json(pratica.in_json())
    else:
        stampa(pratica, opzioni.cerca)


def chat_al_banco(
    opzioni: argparse.Namespace, banco: Banco, chiedi: Callable[[str], Pratica]
) -> None:
    def alla_domanda(domanda: str) -> None:
        stampa_pratica(chiedi(domanda), opzioni)

    def cambia_socio(nome: str | None) -> str:
        banco.cambia_socio(nome)
        return che_cosa_conservo(banco)

    if opzioni.domanda:
        alla_domanda(opzioni.domanda)
    if opzioni.cerca:
        conversa(alla_domanda, opzioni.json)
    else:
        chat_con_comandi(che_cosa_conservo(banco), alla_domanda, cambia_socio, opzioni.json)


def che_cosa_conservo(banco: Banco) -> str:
    if not banco.socio:
        return "Senza un nome non conservo niente: per darmelo scrivi /socio NOME."
    return f"Conservo su questo computer ciò che {banco.socio.scritto} dice di sé."


def senza_seguito(pratica: Pratica, banco: Banco, confermato: bool) -> Pratica:
    """Dopo una domanda singola non arriva un «sì».

    Vale un ordine netto, --si o la conferma al terminale.
    """
    if not (banco.socio and banco.socio.ascolto.in_sospeso):
        return pratica
    ascolto = banco.socio.ascolto
    if not (ascolto.ordine_netto or confermato or conferma(pratica.risposta)):
        raise Errore("Non ho cancellato niente: per confermare aggiungi --si.")
    pratica.di(ascolto.rispondi("sì"))
    return pratica
