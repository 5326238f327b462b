"""Le schede di una fonte di CrewAI, nostra o di serie."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, cast

from attrezzi.base.errori import Errore
from attrezzi.base.terminale import avvisa_una_volta
from attrezzi.documenti.cartella import misure_di, visibili
from attrezzi.documenti.lettura import LETTORI, leggi_documento
from attrezzi.documenti.schede import Scheda
from attrezzi.modelli.avvio_crewai import prepara_crewai
from attrezzi.reception.raccolta import Raccolta, taglia_testo

if TYPE_CHECKING:
    from crewai.knowledge.source.base_knowledge_source import BaseKnowledgeSource


@cache
def classe_fonte() -> Callable[..., BaseKnowledgeSource]:
    prepara_crewai()
    from crewai.knowledge.source import text_file_knowledge_source as di_serie

    class TextFileKnowledgeSource(di_serie.TextFileKnowledgeSource):
        """Accetta anche cartelle, PDF, Word ed Excel, e li rilegge quando cambiano."""

        def model_post_init(self, _: object) -> None:
            """Quella di CrewAI legge i file qui, una volta per sempre."""

        def add(self) -> None:
            """Serve solo in una Knowledge di serie: quella del
            banco legge da sé, e sa da dove viene ogni scheda.
            """
            self.chunks = []
            for percorso in percorsi_di(self):
                schede = schede_del_file(self.convert_to_path(percorso), percorso)
                self.chunks += [scheda.testo for scheda in schede]
            if self.storage:
                self.storage.save(self.chunks)

    return TextFileKnowledgeSource


def percorsi_di(fonte: BaseKnowledgeSource) -> list[str | Path]:
    percorsi = getattr(fonte, "file_path", None) or getattr(fonte, "file_paths", None) or []
    return percorsi if isinstance(percorsi, list) else [percorsi]


def schede_di(fonte: BaseKnowledgeSource, raccolta: Raccolta) -> list[Scheda]:
    """I file li leggono i nostri lettori.

    Una fonte scritta da te, o con un chunk_size, si taglia da sé.
    """
    percorsi = percorsi_di(fonte)
    ha_un_chunk_size = "chunk_size" in fonte.model_fields_set
    if isinstance(fonte, cast(type, classe_fonte())):
        schede = schede_dei_percorsi(percorsi, raccolta)
        return a_pezzi(schede, fonte.chunk_size) if ha_un_chunk_size else schede

    di_serie = type(fonte).__module__.startswith("crewai.") and not ha_un_chunk_size
    if di_serie and percorsi and all(Path(p).suffix.lower() in LETTORI for p in percorsi):
        return schede_dei_percorsi(getattr(fonte, "safe_file_paths", percorsi), raccolta)
    tipo = getattr(fonte, "source_type", "testo")
    nome = fonte.metadata.get("file") or fonte.collection_name or tipo
    nome = str(nome).replace("string", "testo")
    testo = getattr(fonte, "content", None)
    if di_serie and isinstance(testo, str):
        return taglia_testo(nome, testo)

    if len(percorsi) == 1:
        nome = Path(percorsi[0]).name
    pezzi: list[str] = []
    fonte.model_copy(update={"chunks": [], "storage": SimpleNamespace(save=pezzi.extend)}).add()
    return [scheda for pezzo in pezzi for scheda in taglia_testo(nome, pezzo)]


def schede_dei_percorsi(percorsi: list[str | Path], raccolta: Raccolta) -> list[Scheda]:
    """Come in CrewAI, un testo parte dalla cartella dei documenti; un Path vale com'è."""
    schede = []
    for percorso in percorsi:
        file = (raccolta.cartella / percorso if isinstance(percorso, str) else percorso).resolve()
        if file == raccolta.cartella:
            schede += raccolta.documenti()
        elif file.is_relative_to(raccolta.cartella):
            schede += schede_del_file(file, file.relative_to(raccolta.cartella))
        else:
            schede += schede_del_file(file, file.name)
    return schede


def a_pezzi(schede: list[Scheda], caratteri: int) -> list[Scheda]:
    pezzi = []
    for scheda in schede:
        for inizio in range(0, len(scheda.testo), caratteri):
            pezzi.append(scheda._replace(testo=scheda.testo[inizio : inizio + caratteri]))
    return pezzi


def schede_del_file(percorso: Path, nome: str | Path) -> list[Scheda]:
    if percorso.is_dir():
        schede = []
        for file in visibili(percorso):
            schede += schede_del_file(file, Path(nome) / file.relative_to(percorso))
        return schede
    if not percorso.exists():
        raise Errore(
            f"Non trovo {percorso}: in file_paths i nomi partono dalla cartella dei documenti."
        )
    return schede_lette(percorso, Path(nome).as_posix(), misure_di(percorso))


@lru_cache(maxsize=256)
def schede_lette(file: Path, nome: str, misure: tuple[int, ...]) -> list[Scheda]:
    letto = leggi_documento(file, nome)
    for avviso in letto.avvisi:
        avvisa_una_volta(avviso)
    return letto.schede
