"""Il banco della reception: porta ogni domanda attraverso i cinque passi."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from attrezzi.base.convenevoli import convenevole
from attrezzi.base.parole import radici
from attrezzi.base.predefiniti import SPAZIO_SCHEDE
from attrezzi.base.testo import conta_token, elenco, frase_valida, pulisci
from attrezzi.documenti.schede import Scheda
from attrezzi.memoria.archivio import FATTI, in_ordine
from attrezzi.memoria.confidenze import detto_di_se
from attrezzi.memoria.persona import RICORDI_NEL_PROMPT, Persona
from attrezzi.memoria.richieste import richiesta_di_oblio
from attrezzi.modelli.modello import Modello
from attrezzi.reception.elenchi import tutte_quelle_di
from attrezzi.reception.lezione import Lezione
from attrezzi.reception.pratica import IN_CORSO, Pratica
from attrezzi.reception.prezzi import CHIEDE_UN_PREZZO, in_contrasto
from attrezzi.reception.raccolta import Raccolta
from attrezzi.reception.scelta import scegli
from attrezzi.reception.verdetto import giudica

if TYPE_CHECKING:
    import crewai
    from crewai.lite_agent_output import LiteAgentOutput


RISPOSTE_BREVI = {
    "saluto": "Ciao! Chiedimi quello che vuoi sapere: rispondo con i documenti, e ti mostro da dove viene la risposta.",
    "grazie": "Di niente! Se ti serve altro, sono qui.",
    "congedo": "A presto!",
    "aiuto": "Scrivi una domanda su regole, prezzi o orari: cerco nei documenti e ti mostro la fonte. Per far "
    "cancellare un ricordo scrivi «dimentica quello che ho detto su...»; per finire, «esci».",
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
        self.schede, self.soglia, self.verbose = schede, soglia, verbose
        self.chat = chat or socio is not None  # se no ogni domanda può essere di una persona diversa
        self.lezione: Lezione | None = None
        self.anteprima: Callable[[Pratica], None] = lambda pratica: None  # chiamata prima di aspettare il modello
        self.precedenti: list[str] = []
        self.epoca: str | None = None  # quella della memoria del socio, quando ha fatto le domande precedenti
        self.sola_lettura = False  # come Memory(read_only=True)
        self.turno = threading.RLock()

    @property
    def pratica(self) -> Pratica:
        """L'ultima domanda fatta da questo thread."""
        return IN_CORSO.get(None) or Pratica("", [], [], "")

    def al_volo(self, domanda: str) -> Pratica | None:
        """Un saluto o una richiesta di dimenticare: non servono né i documenti né il modello."""
        domanda = frase_valida(domanda)
        risposta = self.socio.ascolto.rispondi(domanda) if self.socio else ""
        if not self.socio and richiesta_di_oblio(domanda):
            risposta = "Senza un nome non salvo niente. Se ne avevi dato uno, ripeti la richiesta con --socio."
        if risposta:
            self.precedenti = []
        if not (risposta := risposta or RISPOSTE_BREVI.get(convenevole(domanda), "")):
            return None
        IN_CORSO.set(pratica := Pratica(domanda, [], [], ""))
        pratica.di(risposta)
        return pratica

    def prepara(
        self, domanda: str, usa_memoria: bool = True, escluse: Collection[Scheda] = (), fissi: str = ""
    ) -> Pratica:
        """Passo 4: raccoglie ricordi e schede, quanti ne stanno nella finestra accanto ai testi `fissi`."""
        assert self.ricerca, "prima va chiamato leggi()"
        domanda, ricordi = frase_valida(domanda), []
        token = self.modello.spazio - conta_token(fissi + domanda)
        if self.socio and usa_memoria:
            self.socio.ricorda([] if self.sola_lettura else detto_di_se(domanda))
            utili = self.ricerca.con_un_prezzo(self.socio.ricordi(FATTI)) if CHIEDE_UN_PREZZO.search(domanda) else []
            richiamati = self.socio.richiama(domanda, FATTI, RICORDI_NEL_PROMPT - len(utili))
            ricordi = in_ordine(list({ricordo.id: ricordo for ricordo in utili + richiamati}.values()), token // 2)
        precedenti, peso = self.seguito_di(domanda)
        contesto = elenco("Chi domanda ha detto di sé (tra due cose in contrasto vale l'ultima):", ricordi)
        # Solo le domande: le risposte di prima potrebbero citare un prezzo che nel frattempo è cambiato.
        if peso and conta_token(" ".join(precedenti)) < token // 8:
            contesto += elenco("Le sue domande precedenti, utili solo a capire questa:", precedenti)

        capita, fatti = self.ricerca.capita(domanda), [r.testo for r in ricordi if r.testo not in domanda]
        classifica = self.ricerca.classifica(domanda, "".join(precedenti[:1]), peso, fatti)
        classifica = [scheda for scheda in classifica if scheda._replace(punteggio=0.0) not in escluse]
        tutte = (
            []
            if self.schede
            else [s for s in tutte_quelle_di(capita, self.ricerca.schede) if s._replace(punteggio=0.0) not in escluse]
        )
        # Per OpenAI qualche token in più non è un'attesa.
        spazio, token = 3 * SPAZIO_SCHEDE * self.modello.di_openai, token - conta_token(contesto)
        schede = tutte or scegli(classifica, self.schede, self.soglia, token, spazio)
        contrasti = {} if tutte else {s: in_contrasto(s, classifica[:20], capita)[:2] for s in schede[:5]}
        schede = list(dict.fromkeys(schede + [altra for altre in contrasti.values() for altra in altre]))

        IN_CORSO.set(pratica := Pratica(domanda, schede, ricordi, contesto))
        pratica.capita, pratica.incompleti = capita, self.schedario.incompleti
        pratica.contrasti = contrasti
        if self.socio:
            pratica.da_dire, self.socio.da_dire = self.socio.da_dire, []
        pratica.elenca() if tutte else pratica.chiudi(schede[:1])
        if self.lezione:
            self.lezione.ricerca(self.ricerca, classifica, pratica)
        return pratica

    def seguito_di(self, domanda: str) -> tuple[list[str], float]:
        """Le domande di prima, e quanto contano: «e il sabato?» le continua di sicuro, «quanto costa?» forse."""
        epoca = self.socio.epoca() if self.socio else None
        precedenti = self.precedenti if self.chat and self.epoca in (None, epoca) else []  # il cancellato non torna
        continua = re.match(r"(?i)(e|ed|ma|anche|invece|allora)\b(?!['’])", domanda)
        self.precedenti, self.epoca = [*precedenti[:1], domanda] if continua else [domanda], epoca
        return precedenti, 0.5 if continua else 0.25 if len(radici(domanda)) <= 2 else 0

    def controlla(self, uscita: crewai.TaskOutput | LiteAgentOutput) -> tuple[bool, str]:
        """Il guardrail. Non fa riprovare, perché il modello ripeterebbe la stessa risposta: dà la scheda com'è."""
        pratica = self.pratica
        risultati = [messaggio for messaggio in getattr(uscita, "messages", []) if messaggio["role"] == "tool"]
        strumenti = [Scheda(f"strumento {r.get('name')}", None, pulisci(str(r["content"]))) for r in risultati]
        if pratica.serve_il_modello and self.ricerca and (pratica.schede or strumenti):
            giudica(pratica, uscita.raw, strumenti, self.ricerca.per_parole)
            if self.lezione:
                self.lezione.controllo(uscita, pratica.motivo, pratica)
        return True, pratica.risposta
