"""La Crew della reception: cerca prima del kickoff, dove un guasto ferma tutto invece di passare in silenzio."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from attrezzi.base.errori import Errore
from attrezzi.base.giorni import data_a_parole
from attrezzi.modelli.squadra import classe_crew
from attrezzi.reception.banco import Banco
from attrezzi.reception.collegamenti import collega_knowledge, collega_memoria, compito_del_socio, domanda_in, limiti_di
from attrezzi.reception.knowledge import carica_knowledge, cerca_tra, schede_in
from attrezzi.reception.note import note_sulle_date
from attrezzi.reception.pratica import Pratica
from attrezzi.reception.scelta import nel_prompt

if TYPE_CHECKING:
    import crewai


@cache
def classe_crew_del_banco() -> Callable[..., crewai.Crew]:
    DiBase: Any = classe_crew()
    from pydantic import Field, InstanceOf, model_validator

    UnBanco = InstanceOf[Banco]

    class Crew(DiBase):
        banco: UnBanco = Field(exclude=True)
        continua: bool = True  # falso per le copie di kickoff_for_each: ogni loro domanda sta per conto suo

        @model_validator(mode="after")
        def create_crew_memory(self) -> Crew:
            collega_memoria(self, self.banco)
            return self

        @model_validator(mode="after")
        def create_crew_knowledge(self) -> Crew:
            """Quella di CrewAI calcolerebbe subito tutti gli embedding, e di un guasto darebbe solo un avviso."""
            self.turno = self.banco.turno
            collega_knowledge(self, self.banco)
            return self

        def copy(self) -> crewai.Crew:
            return super().copy().model_copy(update={"continua": False})

        def query_knowledge(self, query: list[str], results_limit: int = 3, score_threshold: float = 0) -> object:
            return super().query_knowledge(query, results_limit, score_threshold)

        @property
        def compito(self) -> crewai.Task:
            return compito_del_socio(self.tasks)

        @property
        def addetto(self) -> crewai.Agent:
            return cast("crewai.Agent", self.compito.agent)

        def cerca(self, domanda: str, usa_memoria: bool = True) -> Pratica:
            """I primi quattro passi, con le fonti che vede chi risponde."""
            banco, agente = self.banco, self.addetto
            collega_knowledge(self, banco)
            collega_memoria(self, banco)
            banco.modello.verifica()
            carica_knowledge(banco)
            if agente.knowledge_config:
                banco.schede, banco.soglia = limiti_di(agente)
            banco.precedenti = banco.precedenti if self.continua else []
            degli_altri = {s for altro in self.agents if altro is not agente for s in schede_in(altro.knowledge)}
            escluse = degli_altri.difference(schede_in(self.knowledge), schede_in(agente.knowledge))
            fissi = f"{agente.role} {agente.goal} {agente.backstory} {self.compito.expected_output}"
            return banco.prepara(domanda, usa_memoria and bool(self.memory), escluse, fissi)

        def prima(self, inputs: dict[str, Any]) -> dict[str, Any]:
            banco, compito = self.banco, self.compito
            domanda = domanda_in(inputs, compito)
            if not (pratica := banco.al_volo(domanda)):
                pratica = self.cerca(domanda)
                pratica.a_parole_sue = not compito.response_model
                usa_strumenti = bool(compito.tools or self.addetto.tools)
                pratica.serve_il_modello |= usa_strumenti and not pratica.schede
                for agente in [agente for agente in self.agents if hasattr(agente, "componi")]:  # i nostri
                    self.appunti[agente.role] = self.da_leggere(agente, pratica)
            if pratica.serve_il_modello:
                banco.anteprima(pratica)
            return inputs | {"domanda": pratica.domanda}

        def da_leggere(self, agente: crewai.Agent, pratica: Pratica) -> str:
            """Ciò che un agente trova davanti al suo compito: la data, le schede e i ricordi."""
            schede = pratica.schede
            if agente is not self.addetto:
                sue = schede_in(self.knowledge) + schede_in(agente.knowledge)
                schede = cerca_tra(self.banco, pratica.domanda, sue, *limiti_di(agente))
            agente.crew_knowledge_context = "".join(nel_prompt("", scheda) for scheda in schede)
            oggi = date.today()
            note = note_sulle_date(pratica.fascicolo.quesito, schede, oggi)
            return f"Oggi è {data_a_parole(oggi)}.\nDocumenti:\n{agente.crew_knowledge_context}{note}{pratica.contesto}"

        def serve_il_modello(self, compito: crewai.Task) -> bool:
            pratica = self.banco.pratica
            return pratica.serve_il_modello if compito is self.compito else bool(self.appunti)

        def dopo(self, risultato: crewai.CrewOutput) -> crewai.CrewOutput:
            pratica, socio = self.banco.pratica, self.banco.socio
            controllata = self.compito.output if self.compito.guardrail or self.compito.guardrails else None
            altre = [u for u in risultato.tasks_output if u is not controllata and u.raw != "{}"]
            pratica.altri = [(uscita.agent, uscita.raw) for uscita in altre]
            if socio and pratica.ricordi:  # mentre il modello scriveva, qualcuno può averne cancellati
                rimasti = {ricordo.id for ricordo in socio.ricordi()}
                pratica.ricordi = [ricordo for ricordo in pratica.ricordi if ricordo.id in rimasti]
            risultato.raw = pratica.per_il_socio if risultato.raw == "{}" else risultato.raw
            risultato.json_dict = pratica.in_json()
            return risultato

        def kickoff(self: Any, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any) -> object:
            if not self.banco.modello.acceso:
                raise Errore("Per il kickoff serve un modello: scrivi MODEL=ollama/qwen2.5:7b in .env.")
            if self.stream:
                raise Errore("Con stream=True il socio leggerebbe parole non ancora controllate: toglilo.")
            with self.turno:
                prima, dopo = self.before_kickoff_callbacks, self.after_kickoff_callbacks
                self.before_kickoff_callbacks = [*prima, self.prima]
                self.after_kickoff_callbacks = [self.dopo, *dopo]
                try:
                    return super().kickoff(inputs, *argomenti, **opzioni)
                finally:
                    self.before_kickoff_callbacks, self.after_kickoff_callbacks = prima, dopo

    return Crew
