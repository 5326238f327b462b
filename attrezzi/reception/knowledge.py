"""La Knowledge di CrewAI, collegata allo schedario.

Si ricalcola solo ciò che è cambiato, e un guasto ferma tutto.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from attrezzi.documenti.schede import Scheda
from attrezzi.modelli.avvio_crewai import prepara_crewai
from attrezzi.reception.banco import Banco
from attrezzi.reception.fonti import classe_fonte, schede_di
from attrezzi.reception.raccolta import PROMOZIONI, taglia_testo
from attrezzi.reception.scelta import SPAZIO_SCHEDE, scegli

if TYPE_CHECKING:
    import crewai
    from crewai.knowledge.source.base_knowledge_source import BaseKnowledgeSource
    from crewai.knowledge.storage.base_knowledge_storage import BaseKnowledgeStorage
    from crewai.rag.types import SearchResult


def crea_knowledge(banco: Banco) -> tuple[crewai.Knowledge, crewai.Knowledge]:
    """La knowledge della crew (i documenti) e quella dell'addetto
    (le promozioni), per usarle senza una crew.
    """
    documenti = classe_fonte()(file_paths=[banco.cartella])
    from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

    promozioni = StringKnowledgeSource(content=banco.promozioni, metadata={"file": PROMOZIONI})
    banco.knowledge = [
        knowledge_di(banco, [documenti], della_crew=True),
        knowledge_di(banco, [promozioni]),
    ]
    return banco.knowledge[0], banco.knowledge[1]


def knowledge_di(
    banco: Banco, fonti: list[BaseKnowledgeSource], della_crew: bool = False
) -> crewai.Knowledge:
    Knowledge, Deposito = classi_knowledge()
    deposito = Deposito(banco=banco, della_crew=della_crew)
    return Knowledge("crew" if della_crew else "agente", fonti, storage=deposito)


def schede_in(knowledge: crewai.Knowledge | None) -> list[Scheda]:
    return getattr(knowledge and knowledge.storage, "schede", [])


def carica_knowledge(banco: Banco) -> None:
    """Rilegge tutte le fonti del banco, e porta lo schedario al passo."""
    tutte = []
    for knowledge in banco.knowledge:
        deposito: Any = knowledge.storage
        lette = [scheda for fonte in knowledge.sources for scheda in schede_di(fonte, banco)]
        deposito.schede = lette + deposito.salvate
        tutte += deposito.schede
    testi = banco.usa(list(dict.fromkeys(tutte)))
    if banco.modello.acceso:
        banco.schedario.archivia(testi)


def cerca_tra(
    banco: Banco, domanda: str, schede: list[Scheda], quante: int, soglia: float
) -> list[Scheda]:
    assert banco.ricerca
    ammesse = set(schede)
    tutte = banco.ricerca.classifica(domanda)
    classifica = [scheda for scheda in tutte if scheda._replace(punteggio=0.0) in ammesse]
    return scegli(classifica, quante, soglia, banco.modello.spazio, SPAZIO_SCHEDE)


def come_risultato(numero: int, scheda: Scheda) -> SearchResult:
    return {
        "id": f"S{numero}",
        "content": f"({scheda.fonte})\n{scheda.testo}",
        "metadata": scheda.in_json(),
        "score": scheda.punteggio,
    }


@cache
def classi_knowledge() -> tuple[
    Callable[..., crewai.Knowledge], Callable[..., BaseKnowledgeStorage]
]:
    prepara_crewai()
    import crewai
    from crewai.knowledge.storage import base_knowledge_storage
    from pydantic import Field, InstanceOf

    UnBanco = InstanceOf[Banco]

    class Knowledge(crewai.Knowledge):
        def add_sources(self) -> None:
            carica_knowledge(cast(Deposito, self.storage).banco)

        def query(
            self, query: list[str], results_limit: int = 5, score_threshold: float = 0
        ) -> list[SearchResult]:
            """La soglia di serie è fatta per i punteggi di CrewAI.

            Sui nostri scarterebbe troppo.
            """
            return super().query(query, results_limit, score_threshold)

    class Deposito(base_knowledge_storage.BaseKnowledgeStorage):
        banco: UnBanco = Field(exclude=True)
        della_crew: bool
        schede: list[Scheda] = Field(default_factory=list, exclude=True)
        # Arrivate da save(), e non da una fonte.
        salvate: list[Scheda] = Field(default_factory=list, exclude=True)

        def save(self, documents: list[str]) -> None:
            self.salvate += [s for testo in documents for s in taglia_testo("testo", testo)]

        def search(
            self,
            query: list[str],
            limit: int = 5,
            metadata_filter: object = None,
            score_threshold: float = 0,
        ) -> list[SearchResult]:
            carica_knowledge(self.banco)
            trovate = cerca_tra(self.banco, " ".join(query), self.schede, limit, score_threshold)
            return [come_risultato(n, scheda) for n, scheda in enumerate(trovate, start=1)]

        def reset(self) -> None:
            self.salvate = []
            if self.della_crew:
                self.banco.schedario.azzera()
            else:
                self.banco.promuovi("")

        async def asave(self, documents: list[str]) -> None:
            self.save(documents)

        async def asearch(self, *argomenti: Any, **opzioni: Any) -> list[SearchResult]:
            return self.search(*argomenti, **opzioni)

        async def areset(self) -> None:
            self.reset()

    return Knowledge, Deposito
