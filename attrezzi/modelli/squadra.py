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
    """Agent, Task e Crew: il primo e l'ultima sono le nostre sottoclassi, buone per ogni modello."""
    prepara_crewai()
    from crewai import Task

    return classe_agent(), Task, classe_crew()


def sul_modello(classe: Callable[..., Voce], modello: Modello) -> Callable[..., Voce]:
    """La classe, per la quale MODELLO e il suo embedder vogliono dire `modello`.

    Di solito è lo stesso, con i nostri controlli; ma un programma può averne passato un altro al banco.
    """

    def crea(**parametri: Any) -> Voce:
        if parametri.get("llm") == testa().MODELLO:
            parametri["llm"] = modello.llm
        if parametri.get("embedder") == testa().scegli_embedder(testa().MODELLO):
            parametri["embedder"] = testa().scegli_embedder(modello.scelta)
        return classe(**parametri)

    return crea


@cache
def classe_agent() -> Callable[..., crewai.Agent]:
    prepara_crewai()
    import crewai
    from crewai.utilities.prompts import SystemPromptResult
    from openai import LengthFinishReasonError
    from pydantic import ValidationError, model_validator

    class Agent(GanciDellAgente, crewai.Agent):
        max_retry_limit: int = 0
        respect_context_window: bool = False
        da_cercare: str = ""  # che cosa cercare nella knowledge, se non l'ha già fatto il banco; di serie, il compito
        ricordi: str = ""  # un testo da mettere davanti a ogni compito

        @model_validator(mode="before")
        @classmethod
        def mai_openai_di_nascosto(cls, valori: dict[str, Any]) -> dict[str, Any]:
            """Il nome di un modello passa dai nostri controlli; memory=True vuol dire la memoria della crew."""
            if isinstance(valori, dict) and isinstance(nome := valori.get("llm") or "", str):
                valori = valori | {"llm": Modello(nome).llm}
            return valori | {"memory": None} if isinstance(valori, dict) and valori.get("memory") is True else valori

        def set_knowledge(self, crew_embedder: Any = None) -> None:
            if not getattr(self.crew, "banco", None):  # alla reception ci ha già pensato la crew
                super().set_knowledge(crew_embedder)

        def create_agent_executor(self, tools: list[BaseTool] | None = None, task: crewai.Task | None = None) -> None:
            super().create_agent_executor(tools, task)
            esecutore: Any = self.agent_executor
            if not esecutore.tools:  # altrimenti questi due segnaposto sparirebbero dal testo
                esecutore.tools_names, esecutore.tools_description = "{tool_names}", "{tools}"
            if task and isinstance(esecutore.prompt, SystemPromptResult):
                # Prima ciò che non cambia mai, che il server tiene in cache; per ultima la domanda.
                fisso = f"{esecutore.prompt.system}\n\n{task.expected_output}"
                esecutore.prompt = SystemPromptResult(system=fisso, user="{input}", prompt=esecutore.prompt.prompt)

        def componi(self, compito: crewai.Task, testo: str) -> str:
            if self.use_system_prompt and not (self.system_template or self.prompt_template or compito.markdown):
                testo = testo.replace(compito.prompt(), compito.description, 1)  # senza expected_output, già detto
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
                    return "{}"  # una risposta fuori schema non è un guasto: la respinge il guardrail
            return risposta.root or " " if isinstance(risposta, classe_testo()) else risposta

    return Agent


@cache
def classe_crew() -> type[crewai.Crew]:
    prepara_crewai()
    import crewai
    from pydantic import Field

    class Crew(GanciDellaCrew, crewai.Crew):
        tracing: bool | None = False
        # Agenti e compiti cambiano a ogni kickoff, quindi se ne fa uno alla volta: anche con le copie della crew.
        turno: Any = Field(default_factory=threading.RLock, exclude=True)
        appunti: dict[str, str] = Field(default_factory=dict, exclude=True)  # per ogni ruolo, che cosa ha davanti

        def kickoff(self, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any) -> Any:
            with self.turno:
                try:
                    # CrewAI lascia aperti alcuni eventi, e al centesimo si ferma: in una copia del contesto
                    # se ne vanno con il kickoff.
                    return copy_context().run(super().kickoff, inputs, *argomenti, **opzioni)
                finally:
                    self.appunti.clear()

        async def akickoff(self, inputs: dict[str, Any] | None = None, *argomenti: Any, **opzioni: Any) -> Any:
            import asyncio

            return await asyncio.to_thread(self.kickoff, inputs, *argomenti, **opzioni)

        def copy(self) -> crewai.Crew:  # type: ignore[override]
            """Quella di CrewAI, usata da kickoff_for_each, perderebbe le sottoclassi e rifarebbe gli embedding."""
            agenti = {id(agente): agente.model_copy(update={"agent_executor": None}) for agente in self.agents}
            compiti = {id(c): c.model_copy(update={"agent": agenti.get(id(c.agent), c.agent)}) for c in self.tasks}
            for compito in compiti.values():
                if isinstance(compito.context, list):
                    compito.context = [compiti.get(id(altro), altro) for altro in compito.context]
            return self.model_copy(update={"agents": list(agenti.values()), "tasks": list(compiti.values())})

        def reset_memories(self, command_type: str) -> None:
            super().reset_memories(command_type)
            svuota_kickoff()

    return Crew
