"""La copia dei ricordi in LanceDB. Si può sempre buttare e rifare: è così che un ricordo lascia davvero il disco."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from attrezzi.base.disco import elimina
from attrezzi.base.privati import compatta, vettori_in
from attrezzi.base.terminale import a_lotti, avvisa
from attrezzi.memoria.cassetto import Cassetto
from attrezzi.modelli.avvio_crewai import importa_modulo, prepara_crewai
from attrezzi.modelli.embedder import TestoRifiutato
from attrezzi.modelli.modello import Modello
from attrezzi.modelli.server import Guasto

if TYPE_CHECKING:
    import numpy
    from crewai.memory.storage.lancedb_storage import LanceDBStorage
    from crewai.memory.types import MemoryRecord


class CassettoConVettori(Cassetto):
    def __init__(self, nome: str | None, modello: Modello) -> None:
        super().__init__(nome)
        self.modello = modello
        self.vettori: dict[str, numpy.ndarray] = {}
        self.rifiutati: set[str] = set()  # i ricordi che l'embedder non accetta: si trovano per parole

    def indice(self, riprova: bool = True) -> LanceDBStorage | None:
        """Aggiunge a LanceDB i ricordi che mancano. Mentre l'embedder lavora, il lucchetto resta aperto."""
        self.modello.verifica()
        prepara_crewai()
        importa_modulo("lancedb")
        from crewai.memory.types import MemoryRecord

        with self.lucchetto:
            indice, tutti = self.apri_indice(riprova)
        mancanti = [id_ for id_ in tutti if id_ not in self.vettori and id_ not in self.rifiutati]
        for ids in a_lotti(mancanti, "Calcolo gli embedding dei ricordi", 32):
            calcolati = self.calcola({id_: tutti[id_][0] for id_ in ids})
            with self.lucchetto:  # nel frattempo qualcuno può averli cancellati, o già aggiunti
                indice, adesso = self.apri_indice(riprova)
                nuovi = [id_ for id_ in calcolati if id_ in adesso and id_ not in self.vettori]
                if indice and nuovi:
                    voci = [(id_, *adesso[id_], calcolati[id_]) for id_ in nuovi]
                    indice.save([MemoryRecord(id=i, content=t, scope=s, embedding=v) for i, t, s, v in voci])
                    compatta(indice)
        return indice

    def apri_indice(self, riprova: bool = True) -> tuple[LanceDBStorage | None, dict[str, tuple[str, str]]]:
        """L'indice, con testo e scope di ogni ricordo dell'archivio. Se i due non tornano, l'indice si butta."""
        from crewai.memory.storage.lancedb_storage import LanceDBStorage

        with self.archivio() as db:
            tutti = {id_: (testo, scope) for id_, testo, scope in db.execute("SELECT id, testo, scope FROM ricordi")}
        self.vettori = {}
        if not tutti:
            return None, {}
        try:
            indice = LanceDBStorage(self.cartella / "lancedb" / self.modello.firma, compact_every=0)
            self.vettori = vettori_in(indice)
            if self.vettori.keys() - tutti.keys():
                raise ValueError("l'indice ha ricordi che l'archivio non ha")
            return indice, tutti
        except (RuntimeError, ValueError, OSError) as errore:
            if not riprova:
                raise OSError(f"{self.cartella}: {errore}") from errore
        elimina(self.cartella / "lancedb")
        return self.apri_indice(riprova=False)

    def calcola(self, testi: dict[str, str]) -> dict[str, list[float]]:
        """Il vettore di ogni testo che l'embedder accetta."""
        try:
            return dict(zip(testi, self.modello.vettori(list(testi.values())), strict=True))
        except Guasto as guasto:
            if not isinstance(guasto, TestoRifiutato) and guasto.codice not in (400, 422, 500):
                raise
        if len(testi) > 1:
            return {id_: v for voce in testi.items() for id_, v in self.calcola(dict([voce])).items()}
        self.modello.vettori(["prova"])  # se rifiuta anche questo, il guasto è suo e non del ricordo
        self.rifiutati.update(testi)
        avvisa(f"L'embedder non accetta il ricordo {''.join(testi)}: resta salvato, e lo cerco per parole.")
        return {}

    def cerca_vettore(self, vettore: list[float], **filtri: Any) -> list[tuple[MemoryRecord, float]]:
        """La ricerca che Memory.recall fa in LanceDB, sempre sui dati di adesso."""
        if not self.cartella.exists():
            return []
        self.indice()
        with self.lucchetto:
            indice, _ = self.apri_indice()
            return indice.search(vettore, **filtri) if indice else []
