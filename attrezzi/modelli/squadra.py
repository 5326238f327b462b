"""Agent e Crew, per fare una sola chiamata al modello e non lasciare tracce su disco."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import nullcontext
from contextvars import copy_context
from functools import cache
from typing import TYPE_CHECKING, Any

from attrezzi.base.privati import GanciDellaCrew, GanciDellAgente
from attrezzi.base.terminale import Voce, attesa
from attrezzi.base.testa import testa
from attrezzi.modelli.avvio_crewai import prepara_crewai, svuota_kickoff
from attrezzi.modelli.chat import classe_testo
from attrezzi.modelli.modello import Modello

if TYPE_CHECKING:
    import crewai
    from crewai.tools import BaseTool


def importa_crewai(
    modello: Modello,
) -> tuple[Callable[..., crewai.Agent], type[crewai.Task], Callable[..., crewai.Crew]]:
    """Agent, Task e Crew: il primo e l'ultima sono le
    nostre sottoclassi, buone per ogni modello.
    """
    prepara_crewai()
    from crewai import Task

    return classe_agent(), Task, classe_crew()


def sul_modello(classe: Callable[..., Voce], modello: Modello) -> Callable[..., Voce]:
    """La classe, per la quale MODELLO e il suo embedder vogliono dire `modello`.

    Di solito è lo stesso, con i nostri controlli; ma un programma può averne passato un altro al
    banco.
    """

    def crea(**parametri: Any) -> Voce:
        if parametri.get("llm") == testa().MODELLO:
            parametri["llm"] = modello.llm
        if parametri.get("embedder") == testa().scegli_embedder(testa().MODELLO):
            parametri["embedder"] = testa().scegli_embedder(modello.scelta)
        return classe(**parametri)

    return crea


def parametri_sicuri(valori: dict[str, Any]) -> dict[str, Any]:
    valori = dict(valori)
    llm = valori.get("llm") or ""
    if isinstance(llm, str):
        valori["llm"] = Modello(llm).llm
    if valori.get("memory") is True:
        valori["memory"] = None
    return valori


def riordina_il_prompt(esecutore: Any, compito: crewai.Task | None) -> None:
    """Prima ciò che non cambia mai, che il server tiene in cache; per ultima la domanda."""
    from crewai.utilities.prompts import SystemPromptResult

    if not esecutore.tools:  # altrimenti questi due segnaposto sparirebbero dal testo
        esecutore.tools_names = "{tool_names}"
        esecutore.tools_description = "{tools}"
    prompt = esecutore.prompt
    if compito and isinstance(prompt, SystemPromptResult):
        fisso = f"{prompt.system}\n\n{compito.expected_output}"
        esecutore.prompt = SystemPromptResult(system=fisso, user="{input}", prompt=prompt.prompt)


@cache
def classe_agent() -> Callable[..., crewai.Agent]:
    prepara_crewai()
    import crewai
    from openai import LengthFinishReasonError
    from pydantic import ValidationError, model_validator

    class Agent(GanciDellAgente, crewai.Agent):
        max_retry_limit: int = 0
        respect_context_window: bool = False
        # Che cosa cercare nella knowledge, se non l'ha già fatto il banco; di serie, il compito.
        da_cercare: str = ""
        ricordi: str = ""  # un testo da mettere davanti a ogni compito

        @model_validator(mode="before")
        @classmethod
        def mai_openai_di_nascosto(cls, valori: dict[str, Any]) -> dict[str, Any]:
            """Il nome di un modello passa dai nostri controlli.

            memory=True vuol dire la memoria della crew.
            """
            return parametri_sicuri(valori) if isinstance(valori, dict) else valori

        def set_knowledge(self, crew_embedder: Any = None) -> None:
            if not getattr(self.crew, "banco", None):  # alla reception ci ha già pensato la crew
                super().set_knowledge(crew_embedder)

        def create_agent_executor(
            self, tools: list[BaseTool] | None = None, task: crewai.Task | None = None
        ) -> None:
            super().create_agent_executor(tools, task)
            riordina_il_prompt(self.agent_executor, task)

        def componi(self, compito: crewai.Task, testo: str) -> str:
            if self.use_system_prompt and not (
                self.system_template or self.prompt_template or compito.markdown
            ):
                # Senza expected_output, già detto.
                testo = testo.replace(compito.prompt(), compito.description, 1)
            dalla_crew = getattr(self.crew, "appunti", {}).get(self.role, "")
            return "\n".join(filter(None, [self.ricordi, dalla_crew, testo]))

        def execute_task(
            self, task: crewai.Task, context: str | None = None, tools: list[BaseTool] | None = None
        ) -> Any:
            if not getattr(self.crew, "serve_il_modello", lambda _: True)(task):
                return "{}"
            with nullcontext() if self.verbose else attesa("Il modello scrive"):
                try:
                    risposta = super().execute_task(task, context, tools)
                except (ValidationError, LengthFinishReasonError):
                    # Una risposta fuori schema non è un guasto: la respinge il guardrail.
                    return "{}"
            return risposta.root or " " if isinstance(risposta, classe_testo()) else risposta

    return Agent


@cache
def classe_crew() -> type[crewai.Crew]:
    prepara_crewai()
    import crewai
    from pydantic import Field

    class Crew(GanciDellaCrew, crewai.Crew):
        tracing: bool | None = False
        # Agenti e compiti cambiano a ogni kickoff, quindi se ne fa uno alla volta: anche con le
        # copie della crew.
        turno: Any = Field(default_factory=threading.RLock, exclude=True)
        # Per ogni ruolo, che cosa ha davanti.
        appunti: dict[str, str] = Field(default_factory=dict, exclude=True)

        def kickoff(
            self, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any
        ) -> Any:
            with self.turno:
                try:
                    # CrewAI lascia aperti alcuni eventi, e al centesimo si ferma: in una copia del
                    # contesto se ne vanno con il kickoff.
                    return copy_context().run(super().kickoff, inputs, *argomenti, **opzioni)
                finally:
                    self.appunti.clear()

        async def akickoff(
            self, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any
        ) -> Any:
            import asyncio

            return await asyncio.to_thread(self.kickoff, inputs, *argomenti, **opzioni)

        def copy(self) -> crewai.Crew:  # type: ignore[override]
            """Quella di CrewAI, usata da kickoff_for_each,
            perderebbe le sottoclassi e rifarebbe gli embedding.
            """
            agenti = {}
            for agente in self.agents:
                agenti[id(agente)] = agente.model_copy(update={"agent_executor": None})
            compiti = {}
            for compito in self.tasks:
                suo_agente = agenti.get(id(compito.agent), compito.agent)
                compiti[id(compito)] = compito.model_copy(update={"agent": suo_agente})
            for compito in compiti.values():
                if isinstance(compito.context, list):
                    compito.context = [compiti.get(id(altro), altro) for altro in compito.context]
            return self.model_copy(
                update={"agents": list(agenti.values()), "tasks": list(compiti.values())}
            )

        def reset_memories(self, command_type: str) -> None:
            super().reset_memories(command_type)
            svuota_kickoff()

    return Crew
