"""La Memory di CrewAI, sul cassetto di una persona."""

from __future__ import annotations

import operator
import tempfile
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from attrezzi.base.errori import Errore
from attrezzi.memoria.archivio import FATTI
from attrezzi.memoria.cassetto import cancella_soci
from attrezzi.memoria.oblio import dimentica
from attrezzi.memoria.vettori import CassettoConVettori
from attrezzi.modelli.avvio_crewai import prepara_crewai
from attrezzi.modelli.modello import Modello

if TYPE_CHECKING:
    import crewai
    from crewai.memory.types import MemoryMatch, MemoryRecord


DI_NESSUNO = 'Questa memoria non è di nessuno: crea la crew con crea_crew(socio="Anna").'


class DepositoDeiRicordi:
    """Ciò che Memory chiede al suo storage. Le letture vanno a LanceDB; senza una persona, è vuoto."""

    def __init__(self, persona: CassettoConVettori | None) -> None:
        self.persona = persona

    def search(self, vettore: list[float], **filtri: Any) -> list[tuple[MemoryRecord, float]]:
        return self.persona.cerca_vettore(vettore, **filtri) if self.persona else []

    def reset(self, scope_prefix: str | None = None) -> None:
        if scope_prefix:
            self.delete(scope_prefix)
        else:
            self.persona.cancella() if self.persona else cancella_soci()

    def delete(self, scope_prefix: str | None = None, record_ids: list[str] | None = None, **filtri: object) -> int:
        if any(filtri.values()):
            raise Errore("Qui forget accetta solo scope e record_ids.")
        if not self.persona:
            return 0
        ids = [r.id for r in self.persona.ricordi(scope_prefix or "/") if record_ids is None or r.id in record_ids]
        return len(dimentica(self.persona, ids)) if ids else 0

    def update(self, record: MemoryRecord) -> None:
        raise Errore("Qui un ricordo non si modifica: toglilo con forget, e salva quello nuovo con remember.")

    def __getattr__(self, nome: str) -> Callable[..., object]:
        if nome not in ("list_records", "list_scopes", "list_categories", "get_scope_info", "get_record", "count"):
            raise AttributeError(nome)

        def leggi(*argomenti: object, **opzioni: object) -> object:
            from crewai.memory.storage.lancedb_storage import LanceDBStorage

            chiama = operator.methodcaller(nome, *argomenti, **opzioni)
            if self.persona and self.persona.ricordi():
                return self.persona.usa_indice(chiama)
            with tempfile.TemporaryDirectory() as vuota:
                return chiama(LanceDBStorage(vuota))

        return leggi


@cache
def classe_memory() -> Callable[..., crewai.Memory]:
    prepara_crewai()
    import crewai
    from crewai.context import get_current_task_id
    from crewai.memory.types import MemoryRecord
    from pydantic import Field, InstanceOf

    UnCassetto = InstanceOf[CassettoConVettori]

    class Memory(crewai.Memory):
        persona: UnCassetto | None = Field(default=None, exclude=True)
        specifica: Any = Field(default=None, exclude=True)  # l'embedder com'era scritto
        semantic_weight: float = 1
        recency_weight: float = 0  # che cosa è più recente lo decide Persona.richiama
        importance_weight: float = 0

        def model_post_init(self, contesto: object) -> None:
            if self.storage != "lancedb":
                raise Errore("Qui la memoria sta nella cartella del socio: togli storage, e usa CREWAI_STORAGE_DIR.")
            if isinstance(self.llm, str):  # quello predefinito sarebbe di OpenAI
                self.llm = Modello(self.llm if "llm" in self.model_fields_set else "").llm
            self.specifica, self.storage = self.embedder, cast(Any, DepositoDeiRicordi(None))
            self.embedder = lambda testi: [self.persona.modello.vettore(t) if self.persona else [] for t in testi]
            super().model_post_init(contesto)
            self.collega(self.persona)

        def collega(self, persona: CassettoConVettori | None) -> None:
            """D'ora in poi è la memoria di questa persona, che cercherà con il nostro embedder."""
            self.persona = cast(DepositoDeiRicordi, self.storage).persona = persona
            if persona:
                persona.modello = persona.modello.con_embedder(self.specifica)

        def remember(self, content: str, scope: str | None = None, *_: object, **__: object) -> MemoryRecord | None:
            """Salva il testo parola per parola, senza farlo riscrivere al modello."""
            return next(iter(self.remember_many([content], scope)), None)

        def remember_many(
            self, contents: list[str], scope: str | None = None, *_: object, **__: object
        ) -> list[MemoryRecord]:
            if not self.persona:
                raise Errore(DI_NESSUNO)
            scope = f"/{(scope or '').strip('/')}".rstrip("/") or FATTI
            salvati = [] if self.read_only else self.persona.ricorda(contents, scope)
            return [MemoryRecord(id=ricordo.id, content=ricordo.testo, scope=scope) for ricordo in salvati]

        def recall(self, query: str, *argomenti: Any, **opzioni: Any) -> list[MemoryMatch]:
            """Con depth="deep" chiama anche il modello; se non lo chiedi, no."""
            if self.persona:
                self.persona.modello.verifica()
            if len(argomenti) < 4:
                opzioni.setdefault("depth", "shallow")
            return super().recall(query, *argomenti, **opzioni)

        def extract_memories(self, content: str) -> list[str]:
            """Alla fine di ogni compito CrewAI salverebbe ciò che ha detto il modello, vero o no."""
            return [] if get_current_task_id() else super().extract_memories(content)

    return Memory
