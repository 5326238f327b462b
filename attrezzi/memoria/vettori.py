"""La copia dei ricordi in LanceDB.

Si può sempre buttare e rifare: è così che un ricordo lascia davvero il disco.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from attrezzi.base.disco import elimina
from attrezzi.base.privati import compatta, vettori_in
from attrezzi.base.terminale import Voce, a_lotti, avvisa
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
        # I ricordi che l'embedder non accetta: si trovano per parole.
        self.rifiutati: set[str] = set()

    def indice(self, riprova: bool = True) -> LanceDBStorage | None:
        """Apre LanceDB e vi aggiunge i ricordi che mancano.

        Se è rovinato, o non torna con l'archivio, lo rifà.
        """
        return self.usa_indice(lambda indice: indice, riprova)

    def cerca_vettore(
        self, vettore: list[float], **filtri: Any
    ) -> list[tuple[MemoryRecord, float]]:
        """La ricerca che Memory.recall fa in LanceDB, sempre sui dati di adesso."""
        return self.usa_indice(lambda indice: indice.search(vettore, **filtri)) or []

    def usa_indice(
        self, operazione: Callable[[LanceDBStorage], Voce], riprova: bool = True
    ) -> Voce | None:
        """Porta l'indice al passo ed esegue l'operazione.

        Mentre l'embedder lavora, il lucchetto resta aperto.
        """
        self.modello.verifica()
        prepara_crewai()
        importa_modulo("lancedb")
        try:
            while True:
                with self.lucchetto:
                    indice, tutti = self.apri_indice()
                    gia_fatti = self.vettori.keys() | self.rifiutati
                    mancanti = [id_ for id_ in tutti if id_ not in gia_fatti]
                    if not mancanti:
                        return operazione(indice) if indice else None
                for ids in a_lotti(mancanti, "Calcolo gli embedding dei ricordi", 32):
                    self.aggiungi(self.calcola({id_: tutti[id_][0] for id_ in ids}))
        except (RuntimeError, ValueError, OSError) as errore:
            if not riprova:
                raise OSError(f"{self.cartella}: {errore}") from errore
        with self.lucchetto:
            elimina(self.cartella / "lancedb")
        return self.usa_indice(operazione, riprova=False)

    def aggiungi(self, calcolati: dict[str, list[float]]) -> None:
        """Salva i vettori dei ricordi che, nel frattempo, nessuno ha cancellato o già aggiunto."""
        from crewai.memory.types import MemoryRecord

        with self.lucchetto:
            indice, tutti = self.apri_indice()
            voci = []
            for id_, vettore in calcolati.items():
                if id_ in tutti and id_ not in self.vettori:
                    testo, scope = tutti[id_]
                    voci.append(MemoryRecord(id=id_, content=testo, scope=scope, embedding=vettore))
            if indice and voci:
                indice.save(voci)
                compatta(indice)

    def apri_indice(self) -> tuple[LanceDBStorage | None, dict[str, tuple[str, str]]]:
        """L'indice, con testo e scope di ogni ricordo dell'archivio."""
        from crewai.memory.storage.lancedb_storage import LanceDBStorage

        with self.archivio() as db:
            righe = db.execute("SELECT id, testo, scope FROM ricordi").fetchall()
        tutti = {id_: (testo, scope) for id_, testo, scope in righe}
        cartella = self.cartella / "lancedb" / self.modello.firma
        indice = LanceDBStorage(cartella, compact_every=0) if tutti else None
        self.vettori = vettori_in(indice) if indice else {}
        if self.vettori.keys() - tutti.keys():
            raise ValueError("l'indice ha ricordi che l'archivio non ha")
        return indice, tutti

    def calcola(self, testi: dict[str, str]) -> dict[str, list[float]]:
        """Il vettore di ogni testo che l'embedder accetta."""
        try:
            return dict(zip(testi, self.modello.vettori(list(testi.values())), strict=True))
        except Guasto as guasto:
            if not isinstance(guasto, TestoRifiutato) and guasto.codice not in (400, 422, 500):
                raise
        if len(testi) > 1:
            vettori: dict[str, list[float]] = {}
            for id_, testo in testi.items():  # uno alla volta, per trovare quello rifiutato
                vettori |= self.calcola({id_: testo})
            return vettori
        # Se rifiuta anche questo, il guasto è suo e non del ricordo.
        self.modello.vettori(["prova"])
        self.rifiutati.update(testi)
        avvisa(
            f"L'embedder non accetta il ricordo {''.join(testi)}: resta salvato, e lo cerco per"
            " parole."
        )
        return {}
