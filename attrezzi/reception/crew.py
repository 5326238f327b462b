"""La Crew della reception.

Cerca prima del kickoff, dove un guasto ferma tutto invece di passare in silenzio.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING, Any, cast

from attrezzi.base.errori import Errore
from attrezzi.base.giorni import data_a_parole
from attrezzi.base.privati import GanciDellAgente
from attrezzi.documenti.schede import Scheda
from attrezzi.modelli.squadra import classe_crew
from attrezzi.reception.banco import Banco
from attrezzi.reception.collegamenti import (
    collega_knowledge,
    collega_memoria,
    compito_del_socio,
    domanda_in,
    limiti_di,
)
from attrezzi.reception.knowledge import carica_knowledge, cerca_tra, schede_in
from attrezzi.reception.note import note_sulle_date
from attrezzi.reception.pratica import Pratica
from attrezzi.reception.scelta import nel_prompt

if TYPE_CHECKING:
    import crewai


def come_documenti(schede: Sequence[Scheda]) -> str:
    return "".join(nel_prompt("", scheda) for scheda in schede)


def appunti_su(schede: Sequence[Scheda], pratica: Pratica) -> str:
    oggi = date.today()
    documenti = come_documenti(schede)
    note = note_sulle_date(pratica.fascicolo.quesito, schede, oggi)
    return f"Oggi è {data_a_parole(oggi)}.\nDocumenti:\n{documenti}{note}{pratica.contesto}"


class AttornoAlKickoff:
    """Ciò che la nostra Crew fa in più."""

    @property
    def compito(self: Any) -> crewai.Task:
        return compito_del_socio(self.tasks)

    @property
    def addetto(self: Any) -> crewai.Agent:
        return self.compito.agent

    def cerca(self: Any, domanda: str, usa_memoria: bool = True) -> Pratica:
        """I primi quattro passi, con le fonti che vede chi risponde."""
        banco = self.banco
        agente = self.addetto
        collega_knowledge(self, banco)
        collega_memoria(self, banco)
        banco.modello.verifica()
        carica_knowledge(banco)
        if agente.knowledge_config:
            banco.schede, banco.soglia = limiti_di(agente)
        if not self.continua:
            banco.precedenti = []
        escluse = set()
        for altro in self.agents:
            escluse.update(schede_in(altro.knowledge))
        escluse.difference_update(schede_in(self.knowledge), schede_in(agente.knowledge))
        fissi = f"{agente.role} {agente.goal} {agente.backstory} {self.compito.expected_output}"
        return banco.prepara(domanda, usa_memoria and bool(self.memory), escluse, fissi)

    def prima(self: Any, inputs: dict[str, Any]) -> dict[str, Any]:
        domanda = domanda_in(inputs, self.compito)
        sola_lettura = getattr(self.memory, "read_only", False)  # memory può essere anche True
        pratica = self.banco.al_volo(domanda, bool(self.memory) and not sola_lettura)
        if not pratica:
            pratica = self.cerca(domanda)
            pratica.a_parole_sue = not self.compito.response_model
            usa_strumenti = bool(self.compito.tools or self.addetto.tools)
            pratica.serve_il_modello |= usa_strumenti and not pratica.schede
            for agente in self.agents:
                if isinstance(agente, GanciDellAgente):  # uno dei nostri
                    self.appunti[cast(Any, agente).role] = self.da_leggere(agente, pratica)
            # Uno strumento non va usato due volte, e un agente non nostro non riceve gli appunti.
            if self.addetto.role in self.appunti and not (usa_strumenti or pratica.a_parole_sue):
                pratica.scrittore = partial(self.riscrivi, pratica)
        if pratica.serve_il_modello:
            self.banco.anteprima(pratica)
        return inputs | {"domanda": pratica.domanda}

    def da_leggere(self: Any, agente: crewai.Agent, pratica: Pratica) -> str:
        """Ciò che un agente trova davanti al suo compito: la data, le schede e i ricordi."""
        schede = pratica.schede
        if agente is not self.addetto:
            sue = schede_in(self.knowledge) + schede_in(agente.knowledge)
            schede = cerca_tra(self.banco, pratica.domanda, sue, *limiti_di(agente))
        agente.crew_knowledge_context = come_documenti(schede)
        return appunti_su(schede, pratica)

    def riscrivi(self: Any, pratica: Pratica, schede: Sequence[Scheda]) -> str:
        """Lo stesso agente rifà lo stesso compito, con davanti solo queste schede."""
        self.appunti[self.addetto.role] = appunti_su(schede, pratica)
        risposta = self.addetto.execute_task(self.compito, self.compito.prompt_context)
        return risposta if isinstance(risposta, str) else risposta.model_dump_json()

    def serve_il_modello(self: Any, compito: crewai.Task) -> bool:
        if compito is self.compito:
            return self.banco.pratica.serve_il_modello
        return bool(self.appunti)

    def dopo(self: Any, risultato: crewai.CrewOutput) -> crewai.CrewOutput:
        pratica = self.banco.pratica
        ha_un_guardrail = self.compito.guardrail or self.compito.guardrails
        controllata = self.compito.output if ha_un_guardrail else None
        pratica.altri = []
        for uscita in risultato.tasks_output:
            if uscita is not controllata and uscita.raw != "{}":
                pratica.altri.append((uscita.agent, uscita.raw))
        # Mentre il modello scriveva, qualcuno può aver cancellato dei ricordi.
        if self.banco.socio and pratica.ricordi:
            rimasti = {ricordo.id for ricordo in self.banco.socio.ricordi()}
            pratica.ricordi = [ricordo for ricordo in pratica.ricordi if ricordo.id in rimasti]
        if risultato.raw == "{}":
            risultato.raw = pratica.per_il_socio
        risultato.json_dict = pratica.in_json()
        return risultato


@cache
def classe_crew_del_banco() -> Callable[..., crewai.Crew]:
    DiBase: Any = classe_crew()
    from pydantic import Field, InstanceOf, model_validator

    UnBanco = InstanceOf[Banco]

    class Crew(AttornoAlKickoff, DiBase):
        banco: UnBanco = Field(exclude=True)
        # Falso per le copie di kickoff_for_each: ogni loro domanda sta per conto suo.
        continua: bool = True

        @model_validator(mode="after")
        def create_crew_memory(self) -> Crew:
            collega_memoria(self, self.banco)
            return self

        @model_validator(mode="after")
        def create_crew_knowledge(self) -> Crew:
            """Quella di CrewAI farebbe subito gli
            embedding, e di un guasto darebbe solo un
            avviso.
            """
            self.turno = self.banco.turno
            collega_knowledge(self, self.banco)
            return self

        def copy(self) -> crewai.Crew:
            return super().copy().model_copy(update={"continua": False})

        def query_knowledge(
            self, query: list[str], results_limit: int = 3, score_threshold: float = 0
        ) -> object:
            return super().query_knowledge(query, results_limit, score_threshold)

        def kickoff(
            self: Any, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any
        ) -> object:
            if not self.banco.modello.acceso:
                raise Errore(
                    "Per il kickoff serve un modello: scrivi MODEL=ollama/qwen2.5:7b in .env."
                )
            if self.stream:
                raise Errore(
                    "Con stream=True il socio leggerebbe parole non ancora controllate: toglilo."
                )
            with self.turno:
                tuoi_prima = self.before_kickoff_callbacks
                tuoi_dopo = self.after_kickoff_callbacks
                self.before_kickoff_callbacks = [*tuoi_prima, self.prima]
                self.after_kickoff_callbacks = [self.dopo, *tuoi_dopo]
                try:
                    return super().kickoff(inputs, *argomenti, **opzioni)
                finally:
                    self.before_kickoff_callbacks = tuoi_prima
                    self.after_kickoff_callbacks = tuoi_dopo

    return Crew
