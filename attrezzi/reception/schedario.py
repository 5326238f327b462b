"""Il secondo e il terzo passo.

Gli embedding delle schede, in uno schedario sempre al passo con i file.
"""

from __future__ import annotations

import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from attrezzi.base.disco import elimina
from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import dati, impostazione
from attrezzi.base.lucchetti import lucchetto
from attrezzi.base.terminale import Voce, a_lotti, avvisa
from attrezzi.base.testo import impronta
from attrezzi.documenti.cartella import elenca_documenti, leggi_cartella
from attrezzi.documenti.schede import Scheda
from attrezzi.modelli.modello import Modello
from attrezzi.reception.chroma import apri_chroma, chiudi_chroma, errore_chroma, sigilla

if TYPE_CHECKING:
    import chromadb


def calcola_embedding(
    modello: Modello, testi: dict[str, str]
) -> Iterator[tuple[list[str], list[list[float]]]]:
    """Gli id e i vettori dei testi, pochi alla volta.

    Tutti insieme, un computer lento andrebbe in timeout.
    """
    for ids in a_lotti(list(testi), "Calcolo gli embedding", 16):
        yield ids, modello.vettori([testi[id_] for id_ in ids])


def vicinanza(uno: list[float], altro: list[float]) -> float:
    """Quanto si somigliano due vettori, da 0 a 1. È il punteggio di CrewAI: (1 + coseno) / 2."""
    prodotto = sum(x * y for x, y in zip(uno, altro, strict=True))
    return (1 + prodotto / (math.hypot(*uno) * math.hypot(*altro) or 1)) / 2


class Schedario:
    """Le schede di una cartella, e i loro vettori in Chroma."""

    def __init__(self, cartella: Path, modello: Modello) -> None:
        self.cartella = cartella
        self.modello = modello
        # Così l'indice segue il progetto, se lo sposti.
        nome = str(cartella).removeprefix(str(dati().parent))
        self.deposito = dati() / "indici" / impronta(nome)
        self.lucchetto = lucchetto(nome)
        # Uguale su tutti i computer, per CHROMA_URL.
        self.prefisso = f"knowledge-{impronta(cartella.name)}"
        self.svuota()

    def svuota(self) -> None:
        self.letti: dict[Path, tuple[int, ...]] | None = None
        self.schede: list[Scheda] = []
        self.testi: list[str] = []  # quelli che Chroma deve avere
        self.raccolta: chromadb.Collection | None = None
        self.incompleti: list[str] = []  # i file di cui qualcosa non è stato letto
        self.calcolati = 0

    def usa(self, modello: Modello) -> None:
        """Passa a un altro embedder, che ha la sua raccolta."""
        if modello is not self.modello:
            self.modello = modello
            self.raccolta = None

    def leggi(self) -> list[Scheda]:
        """Le schede di adesso. Si rileggono solo i file cambiati."""
        trovati = elenca_documenti(self.cartella)
        if trovati != self.letti:
            with self.lucchetto:
                letti = leggi_cartella(self.cartella, trovati, self.deposito)
            self.schede = [scheda for letto in letti for scheda in letto.schede]
            self.letti = trovati
            self.incompleti = [letto.file for letto in letti if letto.avvisi]
        return self.schede

    def archivia(self, testi: list[str]) -> None:
        """Fa in modo che Chroma abbia i vettori di questi testi, e nessun altro."""
        self.modello.verifica()
        self.calcolati = 0
        # Un server può cambiarlo anche un altro computer.
        if testi != self.testi or impostazione("CHROMA_URL"):
            self.testi = testi
            self.raccolta = None
        self.usa_chroma(lambda raccolta: None)  # per allinearla basta aprirla

    def allinea(self) -> chromadb.Collection:
        """Apre la raccolta, toglie i vettori superati e aggiunge quelli che mancano."""
        # Ogni embedder ha la sua raccolta, perché i loro vettori non si possono confrontare.
        nome = f"{self.prefisso}-{self.modello.firma}"
        chroma = apri_chroma(self.deposito, self.modello.attesa)
        raccolta = chroma.get_or_create_collection(
            nome, embedding_function=None, metadata={"hnsw:space": "cosine"}
        )
        # L'id è l'impronta del testo: una scheda modificata risulta nuova, le altre si riconoscono.
        voluti = {impronta(testo): testo for testo in self.testi}
        presenti = set(raccolta.get(include=[])["ids"])
        for ids in a_lotti(sorted(presenti - voluti.keys()), "Tolgo le schede superate", 1000):
            raccolta.delete(ids=ids)
        sigilla(self.deposito)
        nuovi = {id_: testo for id_, testo in voluti.items() if id_ not in presenti}
        for ids, vettori in calcola_embedding(self.modello, nuovi):
            # subito: se interrompi, si riparte da qui.
            raccolta.upsert(ids=ids, embeddings=cast(Any, vettori))
            sigilla(self.deposito)
        self.calcolati += len(nuovi)
        return raccolta

    def usa_chroma(self, operazione: Callable[[Any], Voce], riprova: bool = True) -> Voce:
        """Esegue un'operazione sulla raccolta.

        Se è rovinata la rifà: la verità sono i documenti.
        """
        with self.lucchetto:
            try:
                self.raccolta = self.raccolta or self.allinea()
                return operazione(self.raccolta)
            except (Errore, KeyboardInterrupt):
                raise
            except BaseException as errore:  # anche i «panic» di Chroma, che non sono Exception
                self.raccolta = None
                if impostazione("CHROMA_URL"):
                    raise errore_chroma(errore) from errore
                if not riprova:
                    raise OSError(f"{self.deposito}: {errore}") from errore
            with tempfile.TemporaryFile(dir=dati() / "indici") as prova:
                # Se il guasto è un disco pieno, ci si ferma qui e l'indice resta.
                prova.write(bytes(2_000_000))
            avvisa("L'indice era rovinato: lo ricostruisco dai documenti.")
            chiudi_chroma()
            elimina(self.deposito / "chroma")
            return self.usa_chroma(operazione, riprova=False)

    def azzera(self) -> None:
        """Cancella schede e vettori; i documenti restano."""
        with self.lucchetto:
            self.svuota()
            chiudi_chroma()
            elimina(self.deposito)
            if impostazione("CHROMA_URL"):
                try:
                    server = apri_chroma(self.deposito, self.modello.attesa)
                    for raccolta in server.list_collections():
                        if raccolta.name.startswith(self.prefisso):
                            server.delete_collection(raccolta.name)
                except Exception as errore:
                    raise errore_chroma(errore) from errore
