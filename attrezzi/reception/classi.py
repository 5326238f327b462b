"""Agent, Crew, Memory e la fonte, come li usa la testa della reception."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from attrezzi.memoria.memory import classe_memory
from attrezzi.modelli.squadra import classe_agent, sul_modello
from attrezzi.reception.banco import Banco
from attrezzi.reception.collegamenti import compito_del_socio
from attrezzi.reception.crew import classe_crew_del_banco
from attrezzi.reception.fonti import classe_fonte
from attrezzi.reception.raccolta import PROMOZIONI

if TYPE_CHECKING:
    import crewai


def classi_della_reception(
    banco: Banco,
) -> tuple[
    Callable[..., crewai.Agent],
    Callable[..., crewai.Crew],
    Callable[..., crewai.Memory],
    Callable[..., Any],
]:
    """Le nostre sottoclassi, legate a questo banco."""
    Agent = classe_agent()
    Crew = classe_crew_del_banco()

    def agente(verbose: bool = False, **parametri: Any) -> crewai.Agent:
        return Agent(verbose=verbose or banco.verbose, **parametri)

    def crew(verbose: bool = False, **parametri: Any) -> crewai.Crew:
        addetto = compito_del_socio(parametri.get("tasks", [])).agent
        aggiungi_le_opzioni(cast("crewai.Agent", addetto), banco)
        return Crew(verbose=verbose or banco.verbose, **{"banco": banco} | parametri)

    return (
        sul_modello(agente, banco.modello),
        sul_modello(crew, banco.modello),
        sul_modello(classe_memory(), banco.modello),
        classe_fonte(),
    )


def aggiungi_le_opzioni(addetto: crewai.Agent, banco: Banco) -> None:
    """--promozioni diventa una knowledge del solo addetto;
    --schede e --soglia, il suo KnowledgeConfig.
    """
    from crewai.knowledge.knowledge_config import KnowledgeConfig
    from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

    promozioni = StringKnowledgeSource(content=banco.promozioni, metadata={"file": PROMOZIONI})
    addetto.knowledge_sources = [*(addetto.knowledge_sources or []), promozioni]
    addetto.knowledge_config = addetto.knowledge_config or KnowledgeConfig(score_threshold=0)
    if banco.schede:
        addetto.knowledge_config.results_limit = banco.schede
    if banco.soglia:
        addetto.knowledge_config.score_threshold = banco.soglia
