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
            """Serve solo in una Knowledge di serie: quella del banco legge da sé, e sa da dove viene ogni scheda."""
            self.chunks = [s.testo for p in percorsi_di(self) for s in schede_del_file(self.convert_to_path(p), p)]
            if self.storage:
                self.storage.save(self.chunks)

    return TextFileKnowledgeSource


def percorsi_di(fonte: BaseKnowledgeSource) -> list[str | Path]:
    percorsi = getattr(fonte, "file_path", None) or getattr(fonte, "file_paths", None) or []
    return percorsi if isinstance(percorsi, list) else [percorsi]


def schede_di(fonte: BaseKnowledgeSource, raccolta: Raccolta) -> list[Scheda]:
    """I file li leggono i nostri lettori. Una fonte scritta da te, o con un suo chunk_size, si taglia da sé."""
    nome = str(fonte.metadata.get("file") or fonte.collection_name or getattr(fonte, "source_type", "testo"))
    nome, percorsi = nome.replace("string", "testo"), percorsi_di(fonte)
    nostra = isinstance(fonte, cast(type, classe_fonte()))
    di_serie = type(fonte).__module__.startswith("crewai.") and "chunk_size" not in fonte.model_fields_set
    if nostra or (di_serie and percorsi and all(Path(p).suffix.lower() in LETTORI for p in percorsi)):
        schede = []
        for percorso in percorsi if nostra else getattr(fonte, "safe_file_paths", percorsi):
            file = (raccolta.cartella / percorso if isinstance(percorso, str) else percorso).resolve()
            dentro = file.relative_to(raccolta.cartella) if file.is_relative_to(raccolta.cartella) else file.name
            schede += raccolta.documenti() if file == raccolta.cartella else schede_del_file(file, dentro)
        if "chunk_size" not in fonte.model_fields_set:
            return schede
        passo = fonte.chunk_size
        return [s._replace(testo=s.testo[i : i + passo]) for s in schede for i in range(0, len(s.testo), passo)]
    if di_serie and isinstance(testo := getattr(fonte, "content", None), str):
        return taglia_testo(nome, testo)
    pezzi: list[str] = []
    fonte.model_copy(update={"chunks": [], "storage": SimpleNamespace(save=pezzi.extend)}).add()
    return [s for pezzo in pezzi for s in taglia_testo(Path(percorsi[0]).name if len(percorsi) == 1 else nome, pezzo)]


def schede_del_file(percorso: Path, nome: str | Path) -> list[Scheda]:
    if percorso.is_dir():
        return [s for f in visibili(percorso) for s in schede_del_file(f, Path(nome) / f.relative_to(percorso))]
    if not percorso.exists():
        raise Errore(f"Non trovo {percorso}: in file_paths i nomi partono dalla cartella dei documenti.")
    return schede_lette(percorso, Path(nome).as_posix(), misure_di(percorso))


@lru_cache(maxsize=256)
def schede_lette(file: Path, nome: str, misure: tuple[int, ...]) -> list[Scheda]:
    letto = leggi_documento(file, nome)
    for avviso in letto.avvisi:
        avvisa_una_volta(avviso)
    return letto.schede
