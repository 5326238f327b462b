"""La Knowledge di CrewAI, collegata allo schedario."""

from __future__ import annotations

from typing import Any

from attrezzi.base.testo import MAX_TESTO
from attrezzi.modelli.avvio_crewai import prepara_crewai
from attrezzi.reception.banco import Banco
from attrezzi.reception.pratica import Pratica
from attrezzi.reception.ricerca import nel_prompt, scegli


def crea_knowledge(banco: Banco) -> tuple[Any, Any]:
    """La knowledge della crew (i documenti) e quella dell'addetto (le promozioni)."""
    prepara_crewai()
    from crewai import Knowledge
    from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource
    from crewai.knowledge.source.text_file_knowledge_source import TextFileKnowledgeSource
    from crewai.knowledge.storage.base_knowledge_storage import BaseKnowledgeStorage

    class Documenti(TextFileKnowledgeSource):
        def model_post_init(self, _: Any) -> None:
            """I file si leggono a ogni add(), non una volta per sempre."""

        def add(self) -> None:
            self.chunks = banco.leggi()  # le nostre schede, al posto dei blocchi da 4.000 caratteri
            self.file_paths = list(banco.schedario.letti or [])
            self._save_documents()

    class Deposito(BaseKnowledgeStorage):
        della_crew: bool

        def save(self, documents: list[str]) -> None:
            if self.della_crew:
                banco.schedario.archivia(documents)

        def search(
            self, query: list[str], limit: int = 5, metadata_filter: Any = None, score_threshold: float = 0
        ) -> list[Any]:
            pratica = banco.pratica  # durante il kickoff la ricerca è già fatta
            if not pratica.aperta or query != [pratica.domanda]:
                banco.indicizza()
                assert banco.ricerca
                trovate = scegli(banco.ricerca.classifica(" ".join(query)), limit, score_threshold, MAX_TESTO)
                pratica = Pratica("", trovate, [], "")
            return [
                {"id": sigla, "content": nel_prompt(sigla, s), "metadata": s.in_json(), "score": s.punteggio}
                for sigla, s in pratica.sigle.items()
                if (s.file != "promozioni") == self.della_crew
            ]

        def reset(self) -> None:
            banco.schedario.azzera() if self.della_crew else banco.promuovi("")

        async def asave(self, documents: list[str]) -> None:
            self.save(documents)

        async def asearch(self, *argomenti: Any, **opzioni: Any) -> list[Any]:
            return self.search(*argomenti, **opzioni)

        async def areset(self) -> None:
            self.reset()

    return (
        Knowledge("crew", [Documenti()], storage=Deposito(della_crew=True)),
        Knowledge("addetto", [StringKnowledgeSource(content=banco.promozioni)], storage=Deposito(della_crew=False)),
    )
