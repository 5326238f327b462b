"""Il banco della reception: tiene documenti e socio, e avvia ogni domanda sul suo percorso."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Callable, Collection
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from attrezzi.base.convenevoli import convenevole
from attrezzi.base.parole import radici
from attrezzi.base.terminale import attesa
from attrezzi.base.testa import testa
from attrezzi.base.testo import conta_token, elenco, frase_valida, pulisci
from attrezzi.documenti.schede import Scheda
from attrezzi.memoria.archivio import FATTI, Ricordo, in_ordine
from attrezzi.memoria.ascolto import a_uno_sconosciuto
from attrezzi.memoria.persona import RICORDI_NEL_PROMPT, Persona
from attrezzi.memoria.segreti import senza_numeri_segreti
from attrezzi.memoria.vaglio import Vaglio, vaglia, vaglia_in_sola_lettura, vaglia_senza_nome
from attrezzi.modelli.modello import Modello
from attrezzi.modelli.si_o_no import ConEsempi, SiONo, chiedi_si_o_no
from attrezzi.reception.lezione import Lezione
from attrezzi.reception.percorso import percorri
from attrezzi.reception.pratica import Pratica
from attrezzi.reception.prezzi import CHIEDE_UN_PREZZO
from attrezzi.reception.raccolta import Raccolta
from attrezzi.reception.riformula import riformula
from attrezzi.reception.scelta import SPAZIO_SCHEDE
from attrezzi.reception.valori import (
    PESO_DI_UN_SEGUITO,
    PESO_DI_UNA_DOMANDA_CORTA,
    Impostazioni,
    Premesse,
)

if TYPE_CHECKING:
    import crewai
    from crewai.lite_agent_output import LiteAgentOutput


COME_UN_SEGUITO = re.compile(r"(?i)(e|ed|ma|anche|invece|allora)\b(?!['’])")  # «E il sabato?»
PER_LE_NOTE = 100  # i token lasciati liberi per la data di oggi e per quelle chieste
RISPOSTE_BREVI = {
    "saluto": (
        "Ciao! Chiedimi quello che vuoi sapere: rispondo con i documenti, e ti mostro da dove viene"
        " la risposta."
    ),
    "grazie": "Di niente! Se ti serve altro, sono qui.",
    "congedo": "A presto!",
    "aiuto": (
        "Scrivi una domanda su regole, prezzi o orari: cerco nei documenti e ti mostro la fonte. "
        "Per i comandi scrivi /aiuto."
    ),
}


class Banco(Raccolta):
    def __init__(
        self,
        cartella: str | Path | None = None,
        socio: str | None = None,
        promozioni: str = "",
        schede: int = 0,
        soglia: float = 0.0,
        verbose: bool = False,
        modello: Modello | None = None,
        chat: bool = False,
    ) -> None:
        super().__init__(cartella, promozioni, modello or Modello())
        self.socio = None if socio is None else Persona(socio, self.modello)
        self.schede = schede
        self.soglia = soglia
        self.verbose = verbose
        # Se no ogni domanda può essere di una persona diversa.
        self.chat = chat or socio is not None
        self.lezione: Lezione | None = None
        # Chiamata prima di aspettare il modello.
        self.anteprima: Callable[[Pratica], None] = lambda pratica: None
        self.precedenti: list[str] = []
        # Quella della memoria del socio, quando ha fatto le domande precedenti.
        self.epoca: str | None = None
        self.sola_lettura = False  # come Memory(read_only=True)
        self.turno = threading.RLock()
        self.ultima = Pratica("", [], [], "")
        self.del_thread = threading.local()

    @property
    def pratica(self) -> Pratica:
        """L'ultima domanda fatta da questo thread; se non ne ha fatte, l'ultima del banco."""
        return vars(self.del_thread).get("pratica", self.ultima)

    def apri(self, pratica: Pratica) -> Pratica:
        self.ultima = self.del_thread.pratica = pratica
        return pratica

    def cambia_socio(self, nome: str | None) -> None:
        """Passa a un altro socio, o a nessuno. Di chi c'era prima non resta niente."""
        with self.turno:
            self.socio = None if nome is None else Persona(nome, self.modello)
            self.precedenti = []
            self.epoca = None
            self.apri(Pratica("", [], [], ""))

    def al_volo(self, domanda: str, puo_salvare: bool = True) -> Pratica | None:
        """Un saluto, un comando o un ordine di dimenticare.

        Non servono né i documenti né il modello.
        """
        domanda = frase_valida(domanda)
        if self.socio:
            risposta = self.socio.ascolto.rispondi(domanda, puo_salvare)
        else:
            risposta = a_uno_sconosciuto(domanda)
        if risposta:
            self.precedenti = []
        else:
            risposta = RISPOSTE_BREVI.get(convenevole(domanda), "")
        if not risposta:
            return None
        pratica = self.apri(Pratica(senza_numeri_segreti(domanda), [], [], ""))
        pratica.di(risposta)
        return pratica

    def senza_modello(self, domanda: str) -> Pratica:
        """Una domanda senza la crew: la risposta sono i documenti, come sono scritti."""
        if pratica := self.al_volo(domanda, not self.sola_lettura):
            return pratica
        self.indicizza()
        return self.prepara(domanda)

    def prepara(
        self,
        domanda: str,
        usa_memoria: bool = True,
        escluse: Collection[Scheda] = (),
        fissi: str = "",
    ) -> Pratica:
        """Passo 4: raccoglie ricordi e schede, quanti ne
        stanno nella finestra accanto ai testi `fissi`.
        """
        assert self.ricerca, "prima va chiamato leggi()"
        vaglio = self.ascolta(frase_valida(domanda), usa_memoria)
        annotati = self.socio.ascolto.annota(vaglio.fatti) if self.socio else []
        domanda = vaglio.testo
        token = self.modello.spazio - PER_LE_NOTE - conta_token(fissi + domanda)
        ricordi = self.ricordi_per(domanda, token // 2) if usa_memoria else []
        precedenti, peso = self.seguito_di(domanda)
        if vaglio.avviso:  # non deve tornare nemmeno nel prompt della prossima domanda
            self.precedenti = []
        contesto = elenco(
            "Chi domanda ha detto di sé (tra due cose in contrasto vale l'ultima):", ricordi
        )
        # Solo le domande: le risposte di prima potrebbero citare un prezzo che nel frattempo è
        # cambiato.
        if peso and conta_token(" ".join(precedenti)) < token // 8:
            contesto += elenco("Le sue domande precedenti, utili solo a capire questa:", precedenti)

        premesse = Premesse(tuple(ricordo.testo for ricordo in ricordi), tuple(precedenti), peso)
        impostazioni = Impostazioni(
            oggi=date.today(),
            token=token - conta_token(contesto),
            schede=self.schede,
            # Lì qualche token in più non è un'attesa.
            caratteri=2 * SPAZIO_SCHEDE if self.modello.di_openai else 0,
            soglia=self.soglia,
            escluse=escluse,
            non_trovato=testa().NON_TROVATO,
        )
        percorso = percorri(domanda, premesse, self.ricerca, impostazioni)
        pratica = self.apri(
            Pratica(domanda, list(percorso.fascicolo.schede), ricordi, contesto, percorso)
        )
        if self.socio:
            pratica.da_dire = self.socio.da_dire
            self.socio.da_dire = []
        pratica.annotati = annotati
        pratica.non_salvato = vaglio.avviso
        if self.lezione:
            self.lezione.ricerca(self.ricerca, list(percorso.fascicolo.trovato.classifica), pratica)
        return pratica

    def ascolta(self, messaggio: str, usa_memoria: bool) -> Vaglio:
        """Che cosa si può salvare del messaggio. Di chi non ha dato un nome, niente."""
        if not usa_memoria:
            return Vaglio(messaggio)
        if not self.socio:
            return vaglia_senza_nome(messaggio)
        if self.sola_lettura:
            return vaglia_in_sola_lettura(messaggio)
        return vaglia(messaggio, self.modello)

    def ricordi_per(self, domanda: str, token: int) -> list[Ricordo]:
        """I fatti del socio che servono alla domanda."""
        if not (self.socio and self.ricerca):
            return []
        utili = []
        if CHIEDE_UN_PREZZO.search(domanda):
            utili = self.ricerca.con_un_prezzo(self.socio.ricordi(FATTI))
        richiamati = self.socio.per_il_prompt(domanda, FATTI, RICORDI_NEL_PROMPT)
        per_id = {ricordo.id: ricordo for ricordo in utili + richiamati}
        return in_ordine(list(per_id.values())[:RICORDI_NEL_PROMPT], token)

    def seguito_di(self, domanda: str) -> tuple[list[str], float]:
        """Le domande di prima, e quanto contano: «e il sabato?»
        le continua di sicuro, «quanto costa?» forse.
        """
        epoca = self.socio.epoca() if self.socio else None
        niente_di_cancellato = self.epoca in (None, epoca)
        precedenti = self.precedenti if self.chat and niente_di_cancellato else []
        self.epoca = epoca
        if COME_UN_SEGUITO.match(domanda):
            self.precedenti = [*precedenti[:1], domanda]
            return precedenti, PESO_DI_UN_SEGUITO
        self.precedenti = [domanda]
        e_corta = len(radici(domanda)) <= 2
        return precedenti, PESO_DI_UNA_DOMANDA_CORTA if e_corta else 0

    @property
    def guardrail(self) -> Callable[[crewai.TaskOutput | LiteAgentOutput], tuple[bool, str]]:
        """controlla, senza le annotazioni.

        Scritte come le nostre, Task non le sa leggere e lo rifiuta.
        """
        return lambda uscita: self.controlla(uscita)

    def controlla(self, uscita: crewai.TaskOutput | LiteAgentOutput) -> tuple[bool, str]:
        """Il guardrail. Dà la risposta controllata, oppure la scheda com'è.

        Non restituisce mai False: CrewAI farebbe riprovare con gli stessi documenti, e il modello
        ripeterebbe la stessa risposta.
        """
        pratica = self.pratica
        strumenti = []
        for messaggio in getattr(uscita, "messages", []):
            if messaggio["role"] == "tool":
                risultato = pulisci(str(messaggio["content"]))
                strumenti.append(Scheda(f"strumento {messaggio.get('name')}", None, risultato))
        letture: dict[str | ConEsempi, SiONo] = {}

        def rileggi(richiesta: str | ConEsempi) -> SiONo:
            if richiesta not in letture:
                with nullcontext() if self.verbose else attesa("Il modello rilegge"):
                    letture[richiesta] = chiedi_si_o_no(self.modello, richiesta)
            return letture[richiesta]

        def con_altre_parole(domanda: str) -> str:
            with nullcontext() if self.verbose else attesa("Il modello cerca altre parole"):
                return riformula(self.modello, domanda)

        if pratica.serve_il_modello and pratica.percorso and (pratica.schede or strumenti):
            pratica.schede = pratica.schede + strumenti
            scritto = json.dumps({"risposta": uscita.raw}) if pratica.a_parole_sue else uscita.raw
            esito = pratica.percorso.concludi(
                scritto, strumenti, rileggi, con_altre_parole, pratica.scrittore
            )
            pratica.registra(esito)
            if self.lezione:
                self.lezione.controllo(uscita, letture, pratica)
        return True, pratica.per_il_socio
