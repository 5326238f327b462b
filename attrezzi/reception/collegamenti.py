"""Fa valere knowledge_sources, embedder e memory di una crew, così
come sono scritti in questo momento.
"""

from __future__ import annotations

import re
from collections import UserList
from typing import TYPE_CHECKING, Any, cast

from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.privati import GanciDellAgente, testo_originale, usa_memoria
from attrezzi.base.testa import testa
from attrezzi.memoria.memory import classe_memory
from attrezzi.reception.banco import Banco
from attrezzi.reception.knowledge import knowledge_di

if TYPE_CHECKING:
    import crewai


SEGNAPOSTO = re.compile(r"\{(\w+)\}")  # «{domanda}»


def collega_knowledge(crew: crewai.Crew, banco: Banco) -> None:
    """Dà alla crew, e a ogni nostro agente, una Knowledge con le sue fonti."""
    from crewai.knowledge.source.base_knowledge_source import BaseKnowledgeSource as Fonte

    banco.schedario.usa(banco.modello.con_embedder(cast(Any, crew.embedder)))
    banco.knowledge = []
    chi: Any  # la crew o un agente: hanno gli stessi tre campi
    for chi in [crew, *(agente for agente in crew.agents if isinstance(agente, GanciDellAgente))]:
        if chi.embedder not in (None, crew.embedder):
            raise Errore(
                f"{chi.role} ha un embedder diverso da quello della crew: qui si cerca con uno"
                " solo, toglilo."
            )
        nostra = getattr(chi.knowledge and chi.knowledge.storage, "banco", None) is banco
        if chi.knowledge and not nostra:
            chi.knowledge_sources = [*(chi.knowledge_sources or []), *chi.knowledge.sources]
        if not all(isinstance(fonte, Fonte) for fonte in chi.knowledge_sources or []):
            raise Errore(
                'In knowledge_sources vanno delle fonti, come StringKnowledgeSource(content="...").'
            )
        if not nostra:
            chi.knowledge = knowledge_di(banco, [], della_crew=chi is crew)
        knowledge = chi.knowledge
        if chi.knowledge_sources is not None:
            knowledge.sources = list(chi.knowledge_sources)
            # CrewAI riconvalida la crew a ogni compito, e se trova una vera list rifà da sé tutti
            # gli embedding.
            if chi is crew:
                chi.knowledge_sources = cast(Any, UserList(knowledge.sources))
        banco.knowledge.append(knowledge)


def collega_memoria(crew: crewai.Crew, banco: Banco) -> None:
    """Qualunque Memory diventa quella del socio.

    Una di serie sarebbe comune a tutti, e userebbe OpenAI.
    """
    import crewai

    memoria: Any = crew.memory
    if memoria is True:
        memoria = classe_memory()(llm=banco.modello.llm, embedder=crew.embedder)
    elif type(memoria) is crewai.Memory:
        scelte = {nome: getattr(memoria, nome) for nome in memoria.model_fields_set}
        memoria = classe_memory()(**{"llm": banco.modello.llm, "embedder": crew.embedder} | scelte)
    elif memoria and not hasattr(memoria, "collega"):
        raise Errore(
            "Ogni socio ha già una memoria tutta sua: passa alla crew una Memory, senza scope né"
            " slice."
        )
    if any(type(agente.memory) is crewai.Memory for agente in crew.agents):
        raise Errore(
            "La Memory di un agente sarebbe comune a tutti i soci: toglila, e userà quella della"
            " crew."
        )
    if memoria:
        memoria.collega(banco.socio)
    if memoria and banco.socio:
        banco.socio.memoria = memoria
        banco.sola_lettura = memoria.read_only
    crew.memory = memoria
    usa_memoria(crew)


def compito_del_socio(compiti: list[crewai.Task]) -> crewai.Task:
    """Quello che gli risponde.

    Il primo che chiede al modello delle frasi dei documenti; se no, il primo.
    """
    nostri = [compito for compito in compiti if isinstance(compito.agent, GanciDellAgente)]
    if not nostri:
        raise Errore(
            "Serve un Task affidato a un Agent di quelli di crea_crew, come agent=crew.agents[0]."
        )
    return next(filter(chiede_le_frasi, nostri), nostri[0])


def chiede_le_frasi(compito: crewai.Task) -> bool:
    forma = compito.response_model
    return bool(forma and forma.model_fields.keys() & {"frasi", "frase"})


def domanda_in(inputs: dict[str, Any], compito: crewai.Task) -> str:
    """La domanda tra gli inputs: si chiama «domanda», «question», o come l'ultimo segnaposto del
    compito.

    Un compito senza segnaposto è lui stesso la domanda.
    """
    segnaposto = SEGNAPOSTO.findall(testo_originale(compito))
    nomi = ["domanda", "question"]
    if "domanda" not in segnaposto:
        nomi += segnaposto[-1:]
    for nome in nomi:
        if nome in inputs:
            return str(inputs[nome])
    if estranei := inputs.keys() - set(segnaposto):
        raise ErroreDiUso(
            f'Negli inputs c\'è «{min(estranei)}» ma non la domanda: scrivi inputs={{"domanda":'
            ' "..."}.'
        )
    return testa().DOMANDA if segnaposto else testo_originale(compito)


def limiti_di(agente: crewai.Agent) -> tuple[int, float]:
    """Quante schede vuole un agente, e da che punteggio.

    La soglia di serie, 0.6, qui scarterebbe quasi tutto.
    """
    config = agente.knowledge_config
    scritti = config.model_dump(exclude_unset=True) if config else {}
    return scritti.get("results_limit", 0), scritti.get("score_threshold", 0)
