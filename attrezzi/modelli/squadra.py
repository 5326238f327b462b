"""Agent e Crew, per fare una sola chiamata al modello e non lasciare tracce su disco."""

from __future__ import annotations

from contextlib import nullcontext
from functools import lru_cache
from typing import Any

from attrezzi.base.terminale import attesa
from attrezzi.modelli.avvio_crewai import prepara_crewai, svuota_kickoff
from attrezzi.modelli.modello import Modello


@lru_cache(maxsize=1)
def importa_crewai(modello: Modello) -> tuple[Any, Any, Any]:
    """Agent, Task e Crew, ritoccati per fare una sola chiamata e non lasciare tracce su disco."""
    prepara_crewai()
    import crewai
    from openai import LengthFinishReasonError
    from pydantic import ValidationError

    class Agent(crewai.Agent):
        max_iter: int = 1
        max_retry_limit: int = 0
        respect_context_window: bool = False
        da_cercare: str = ""
        ricordi: str = ""

        def _get_knowledge_search_query(self, task_prompt: str, task: Any) -> str:
            return self.da_cercare  # CrewAI farebbe riscrivere la domanda al modello

        def _retrieve_memory_context(self, task: Any, task_prompt: str) -> str:
            return f"{task_prompt}\n\n{self.ricordi}\n\n"  # richiamati prima del kickoff, dove gli errori si vedono

        def create_agent_executor(self, tools: Any = None, task: Any = None) -> None:
            super().create_agent_executor(tools, task)
            esecutore: Any = self.agent_executor  # altrimenti questi due segnaposto sparirebbero dal testo
            esecutore.tools_names, esecutore.tools_description = "{tool_names}", "{tools}"

        def execute_task(self, task: Any, context: Any = None, tools: Any = None) -> Any:
            if self.knowledge and not self.da_cercare:
                return "{}"  # senza niente da leggere, il modello non viene chiamato
            if modello.ragiona:  # il ragionamento consumerebbe tutti i token della risposta
                modello.llm.additional_params["reasoning_effort"] = "none"
            with modello.guasti(modello.nome), nullcontext() if self.verbose else attesa("Il modello scrive"):
                try:
                    return super().execute_task(task, context, tools)
                except (ValidationError, LengthFinishReasonError):
                    return "{}"  # una risposta fuori schema non è un guasto: la respinge il guardrail

    class Crew(crewai.Crew):
        tracing: bool | None = False

        def _add_memory_tools(self, tools: Any, memory: Any) -> Any:
            return tools  # i modelli piccoli rifiutano gli strumenti della memoria

        def _store_execution_log(self, *argomenti: Any, **opzioni: Any) -> None:
            """CrewAI copierebbe il prompt, ricordi compresi, in un database comune a tutti."""

        def reset_memories(self, command_type: str) -> None:
            super().reset_memories(command_type)
            svuota_kickoff()

    return Agent, crewai.Task, Crew
