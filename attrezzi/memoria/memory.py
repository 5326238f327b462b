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
LETTURE_DELLO_STORAGE = (
    "list_records list_scopes list_categories get_scope_info get_record count".split()
)


class DepositoDeiRicordi:
    """Ciò che Memory chiede al suo storage.

    Le letture vanno a LanceDB; senza una persona, è vuoto.
    """

    def __init__(self, persona: CassettoConVettori | None) -> None:
        self.persona = persona

    def search(self, vettore: list[float], **filtri: Any) -> list[tuple[MemoryRecord, float]]:
        return self.persona.cerca_vettore(vettore, **filtri) if self.persona else []

    def reset(self, scope_prefix: str | None = None) -> None:
        if scope_prefix:
            self.delete(scope_prefix)
        elif self.persona:
            self.persona.cancella()
        else:
            cancella_soci()

    def delete(
        self, scope_prefix: str | None = None, record_ids: list[str] | None = None, **filtri: object
    ) -> int:
        if any(filtri.values()):
            raise Errore("Qui forget accetta solo scope e record_ids.")
        if not self.persona:
            return 0
        ids = [ricordo.id for ricordo in self.persona.ricordi(scope_prefix or "/")]
        if record_ids is not None:
            ids = [id_ for id_ in ids if id_ in record_ids]
        return len(dimentica(self.persona, ids)) if ids else 0

    def update(self, record: MemoryRecord) -> None:
        raise Errore(
            "Qui un ricordo non si modifica: toglilo con forget, e salva quello nuovo con remember."
        )

    def __getattr__(self, nome: str) -> Callable[..., object]:
        if nome not in LETTURE_DELLO_STORAGE:
            raise AttributeError(nome)

        def leggi(*argomenti: object, **opzioni: object) -> object:
            from crewai.memory.storage.lancedb_storage import LanceDBStorage

            chiama = operator.methodcaller(nome, *argomenti, **opzioni)
            if self.persona and self.persona.ricordi():
                return self.persona.usa_indice(chiama)
            with tempfile.TemporaryDirectory() as vuota:
                return chiama(LanceDBStorage(vuota))

        return leggi


def prepara_la_memory(memoria: Any) -> None:
    """Mette i nostri al posto del modello, dell'embedder e
    dello storage che CrewAI sceglierebbe.
    """
    if memoria.storage != "lancedb":
        rimedio = "togli storage, e usa CREWAI_STORAGE_DIR"
        raise Errore(f"Qui la memoria sta nella cartella del socio: {rimedio}.")
    if isinstance(memoria.llm, str):  # quello predefinito sarebbe di OpenAI
        scritto = "llm" in memoria.model_fields_set
        memoria.llm = Modello(memoria.llm if scritto else "").llm

    def embedder(testi: list[str]) -> list[list[float]]:
        persona = memoria.persona
        return [persona.modello.vettore(testo) if persona else [] for testo in testi]

    memoria.specifica = memoria.embedder
    memoria.embedder = embedder
    memoria.storage = DepositoDeiRicordi(None)


def salva_nella_memory(memoria: Any, testi: list[str], scope: str | None) -> list[MemoryRecord]:
    from crewai.memory.types import MemoryRecord

    if not memoria.persona:
        raise Errore(DI_NESSUNO)
    if memoria.read_only:
        return []
    ramo = (scope or "").strip("/")
    scope = f"/{ramo}" if ramo else FATTI
    salvati = memoria.persona.ricorda(testi, scope)
    return [MemoryRecord(id=ricordo.id, content=ricordo.testo, scope=scope) for ricordo in salvati]


@cache
def classe_memory() -> Callable[..., crewai.Memory]:
    prepara_crewai()
    import crewai
    from crewai.context import get_current_task_id
    from pydantic import Field, InstanceOf

    UnCassetto = InstanceOf[CassettoConVettori]

    class Memory(crewai.Memory):
        persona: UnCassetto | None = Field(default=None, exclude=True)
        specifica: Any = Field(default=None, exclude=True)  # l'embedder com'era scritto
        semantic_weight: float = 1
        recency_weight: float = 0  # che cosa è più recente lo decide Persona.richiama
        importance_weight: float = 0

        def model_post_init(self, contesto: object) -> None:
            prepara_la_memory(self)
            super().model_post_init(contesto)
            self.collega(self.persona)

        def collega(self, persona: CassettoConVettori | None) -> None:
            """D'ora in poi è la memoria di questa persona, che cercherà con il nostro embedder."""
            self.persona = cast(DepositoDeiRicordi, self.storage).persona = persona
            if persona:
                persona.modello = persona.modello.con_embedder(self.specifica)

        def remember(
            self, content: str, scope: str | None = None, *_: object, **__: object
        ) -> MemoryRecord | None:
            """Salva il testo parola per parola, senza farlo riscrivere al modello."""
            return next(iter(self.remember_many([content], scope)), None)

        def remember_many(
            self, contents: list[str], scope: str | None = None, *_: object, **__: object
        ) -> list[MemoryRecord]:
            return salva_nella_memory(self, contents, scope)

        def recall(self, query: str, *argomenti: Any, **opzioni: Any) -> list[MemoryMatch]:
            """Con depth="deep" chiama anche il modello; se non lo chiedi, no."""
            if self.persona:
                self.persona.modello.verifica()
            if len(argomenti) < 4:
                opzioni.setdefault("depth", "shallow")
            return super().recall(query, *argomenti, **opzioni)

        def extract_memories(self, content: str) -> list[str]:
            """Alla fine di ogni compito CrewAI salverebbe
            ciò che ha detto il modello, vero o no.
            """
            return [] if get_current_task_id() else super().extract_memories(content)

    return Memory
