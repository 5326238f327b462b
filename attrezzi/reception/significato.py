"""La ricerca per significato, tra i vettori delle schede e quelli delle loro frasi."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from attrezzi.base.punteggi import unitario
from attrezzi.base.testo import impronta
from attrezzi.documenti.frasi import frasi_della_scheda
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.schedario import Schedario, vicinanza

if TYPE_CHECKING:
    import numpy

CANDIDATE = 300  # le schede e le frasi che si chiedono a Chroma
POCHE_SCHEDE = 8  # con meno, non si può dire che cosa è comune a tutte
CAMPIONE = 300


def testi_da_indicizzare(scheda: Scheda) -> list[str]:
    """La scheda intera, e poi le sue frasi.

    Il vettore di un articolo è una media delle sue regole, e somiglia poco a ciascuna.
    """
    frasi = [" ".join(frase.split()) for frase in frasi_della_scheda(scheda)]
    return [scheda.da_indicizzare, *frasi] if len(frasi) > 1 else [scheda.da_indicizzare]


class Significato:
    """Ogni scheda ha il suo posto: prima quelle dei documenti, poi le promozioni."""

    def __init__(
        self, schedario: Schedario, documenti: list[Scheda], promozioni: list[Scheda]
    ) -> None:
        self.schedario = schedario
        self.modello = schedario.modello
        self.documenti = documenti
        self.promozioni = promozioni
        self.testi: list[str] = []  # quelli che Chroma deve avere
        self.posti = defaultdict(list)  # da un id in Chroma alle schede che hanno quel testo
        for i, scheda in enumerate(documenti):
            for testo in testi_da_indicizzare(scheda):
                self.testi.append(testo)
                self.posti[impronta(testo)].append(i)

    def cerca(self, domanda: str) -> dict[int, float]:
        """Di ogni scheda vicina, la media tra il suo punteggio e quello del suo pezzo migliore."""
        vettore = self.modello.vettore(domanda)
        trovati = self.da_chroma(vettore)
        intere = self.delle_schede_intere(trovati)
        punteggi = {i: self.punteggio(vettore, suo) for i, suo in intere.items()}
        migliori = dict(punteggi)
        lontano = min(punteggi.values(), default=0)  # per una scheda che Chroma non ha dato
        for id_, suo in trovati.items():
            for i in self.posti[id_]:
                migliori[i] = max(migliori.get(i, 0), self.punteggio(vettore, suo))
        return {i: (punteggi.get(i, lontano) + migliore) / 2 for i, migliore in migliori.items()}

    def punteggio(self, della_domanda: list[float], altro: numpy.ndarray) -> float:
        """Chi somiglia un po' a tutto, come un titolo, perde quel po'."""
        if len(self.documenti) + len(self.promozioni) < POCHE_SCHEDE:
            return vicinanza(della_domanda, altro.tolist())
        direzione = unitario(della_domanda) - self.centro
        return (1 + float(altro @ direzione)) / 2

    def da_chroma(self, vettore: list[float]) -> dict[str, numpy.ndarray]:
        """I vettori più vicini, con il loro id."""
        if not self.documenti:
            return {}
        vicini = self.schedario.usa_chroma(
            lambda raccolta: raccolta.query([vettore], n_results=CANDIDATE, include=["embeddings"])
        )
        coppie = zip(vicini["ids"][0], vicini["embeddings"][0], strict=True)
        return {id_: unitario(altro) for id_, altro in coppie if id_ in self.posti}

    def delle_schede_intere(self, trovati: dict[str, numpy.ndarray]) -> dict[int, numpy.ndarray]:
        """Tra i vettori trovati, quelli che non sono di una frase; e quelli delle promozioni."""
        vettori = dict(enumerate(map(unitario, self.vettori_promozioni), start=len(self.documenti)))
        for id_, vettore in trovati.items():
            for i in self.posti[id_]:
                if id_ == impronta(self.documenti[i].da_indicizzare):
                    vettori[i] = vettore
        return vettori

    @cached_property
    def centro(self) -> numpy.ndarray:
        """Il vettore medio di un campione di testi, sempre lo stesso."""
        ids = sorted(self.posti)[:CAMPIONE]
        campione = []
        if ids:
            letti = self.schedario.usa_chroma(
                lambda raccolta: raccolta.get(ids, include=["embeddings"])
            )
            campione = letti["embeddings"]
        vettori = [unitario(vettore) for vettore in [*campione, *self.vettori_promozioni]]
        return sum(vettori[1:], vettori[0]) / len(vettori)

    @cached_property
    def vettori_promozioni(self) -> list[list[float]]:
        """Valgono per questa esecuzione, quindi non entrano in Chroma."""
        testi = [scheda.da_indicizzare for scheda in self.promozioni]
        return self.modello.vettori(testi) if testi else []
