"""Una Crew che richiama i suoi appunti prima del kickoff e ne salva
di nuovi dopo, dove un guasto si vede.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, cast

from attrezzi.base.errori import ErroreDiUso
from attrezzi.base.privati import usa_memoria
from attrezzi.base.testo import elenco, frase_valida
from attrezzi.memoria.archivio import SQUADRA
from attrezzi.memoria.conversazione import senza_pensieri, serve_un_modello
from attrezzi.memoria.memory import classe_memory
from attrezzi.memoria.persona import Persona
from attrezzi.modelli.squadra import classe_agent, classe_crew, sul_modello

if TYPE_CHECKING:
    import crewai


def classi_della_memoria(
    persona: Persona,
) -> tuple[Callable[..., crewai.Agent], Callable[..., crewai.Crew], Callable[..., crewai.Memory]]:
    """Le nostre sottoclassi, legate a questa persona."""
    return (
        sul_modello(classe_agent(), persona.modello),
        sul_modello(partial(classe_crew_con_appunti(), persona=persona), persona.modello),
        sul_modello(partial(classe_memory(), persona=persona), persona.modello),
    )


def argomento_in(inputs: dict[str, Any]) -> str:
    if "argomento" not in inputs:
        raise ErroreDiUso('Negli inputs manca l\'argomento: scrivi inputs={"argomento": "..."}.')
    return frase_valida(str(inputs["argomento"]))


def richiama_appunti(crew: Any, memorie: dict[str, Any], argomento: str) -> dict[str, list[str]]:
    """Mette davanti a ogni agente ciò che ha annotato le volte prima."""
    richiamati = {}
    for chi, memoria in memorie.items():
        richiamati[chi] = crew.richiama(memoria, argomento) if memoria else []
        crew.appunti[chi] = elenco("I tuoi appunti delle volte scorse:", richiamati[chi])
    return richiamati


def salva_appunti(
    crew: Any, memorie: dict[str, Any], risultato: crewai.CrewOutput, epoca: str | None
) -> dict[str, list[str]]:
    scritti = [(uscita.agent, senza_pensieri(uscita.raw)) for uscita in risultato.tasks_output]
    salvati: dict[str, list[str]] = {chi: [] for chi, _ in scritti}
    with crew.persona.lucchetto:
        if crew.persona.intatta_da(epoca):
            for chi, testo in scritti:
                if memorie.get(chi):
                    salvati[chi] += crew.annota(memorie[chi], testo)
    return salvati


@cache
def classe_crew_con_appunti() -> Callable[..., crewai.Crew]:
    DiBase: Any = classe_crew()
    from pydantic import Field, InstanceOf, model_validator

    UnaPersona = InstanceOf[Persona]

    class Crew(DiBase):
        persona: UnaPersona = Field(exclude=True)
        richiama: Callable[..., list[str]] = Field(exclude=True)
        annota: Callable[..., list[str]] = Field(exclude=True)

        @model_validator(mode="after")
        def create_crew_memory(self) -> Crew:
            return self.con_la_sua_memoria()

        def con_la_sua_memoria(self) -> Crew:
            """Con memory=True, quella di CrewAI userebbe OpenAI e sarebbe comune a tutti."""
            if cast(object, self.memory) is True:  # type: ignore[has-type]
                llm = self.persona.modello.llm
                memoria = classe_memory()(llm=llm, embedder=self.embedder, persona=self.persona)
                self.memory = memoria.scope(SQUADRA)
            usa_memoria(self)
            return self

        def kickoff(
            self, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any
        ) -> crewai.CrewOutput:
            serve_un_modello(self.persona.modello, "crew")
            argomento = argomento_in(inputs or {})
            inputs = (inputs or {}) | {"argomento": argomento}
            with self.turno:
                self.con_la_sua_memoria()
                epoca = self.persona.epoca()
                memorie = {agente.role: agente.memory or self.memory for agente in self.agents}
                richiamati = richiama_appunti(self, memorie, argomento)
                risultato = super().kickoff(inputs, *argomenti, **opzioni)
            salvati = salva_appunti(self, memorie, risultato, epoca)
            risultato.raw = senza_pensieri(risultato.raw)
            risultato.json_dict = {
                "risposta": risultato.raw,
                "richiamati": richiamati,
                "salvati": salvati,
            }
            return risultato

    return Crew
