"""La ricerca per parole, e come si unisce a quella per significato."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Sized
from typing import TYPE_CHECKING

from attrezzi.base.parole import radici

if TYPE_CHECKING:
    import numpy

PESO_DELLE_PAROLE = 0.7
PESO_DEL_SIGNIFICATO = 0.3
ESPONENTE_DELLE_PAROLE = 1.5  # toglie peso a una parola sola in comune, che spesso è un caso
SATURAZIONE = 1.2  # il «k1» di BM25: ripetere una parola conta sempre meno
IN_CLASSIFICA = 100


class IndiceParole:
    """La ricerca per parole (BM25): una parola rara pesa più di una comune."""

    def __init__(self, testi: Iterable[str], peso_della_lunghezza: float = 0.75) -> None:
        self.testi = list(testi)
        conteggi = [Counter(radici(testo)) for testo in self.testi]
        self.quanti = len(conteggi)
        media = sum(conteggio.total() for conteggio in conteggi) / max(1, self.quanti) or 1
        self.dove: dict[str, dict[int, float]] = defaultdict(dict)
        for i, conteggio in enumerate(conteggi):
            # Un testo lungo ha più parole solo perché è lungo.
            freno = SATURAZIONE * (1 + peso_della_lunghezza * (conteggio.total() / media - 1))
            for radice, volte in conteggio.items():
                self.dove[radice][i] = (SATURAZIONE + 1) * volte / (volte + freno)

    def cerca(self, domanda: str) -> dict[int, float]:
        """Quanta parte della domanda c'è in ogni testo: circa 1 se c'è tutta."""
        trovate = [self.dove.get(radice, {}) for radice in sorted(set(radici(domanda)))]
        totale = sum(map(self.rarita, trovate))
        punteggi: dict[int, float] = defaultdict(float)
        for testi in trovate:
            quota = self.rarita(testi) / totale
            for i, frequenza in testi.items():
                punteggi[i] += quota * frequenza
        return punteggi

    def rarita(self, testi: Sized) -> float:
        """Quanto pesa una parola che compare in questi testi."""
        return math.log((self.quanti + 1) / (len(testi) + 0.5))


def fondi(per_significato: dict[int, float], per_parole: dict[int, float]) -> dict[int, float]:
    """I testi migliori, con un punteggio da 0 a 1 che unisce le due ricerche."""
    punteggi: dict[int, float] = defaultdict(float)
    for i, punteggio in per_parole.items():
        punteggi[i] = PESO_DELLE_PAROLE * punteggio**ESPONENTE_DELLE_PAROLE
    # Ogni embedder ha la sua scala: la si stende dal testo più lontano (0) al più vicino (1).
    lontano = min(per_significato.values(), default=0)
    vicino = max(per_significato.values(), default=0)
    for i, somiglianza in per_significato.items():
        distanza = (vicino - somiglianza) / (vicino - lontano or 1)
        punteggi[i] += PESO_DEL_SIGNIFICATO * (1 - distanza)
    massimo = max([1, *punteggi.values()])
    migliori = sorted(punteggi, key=lambda i: -punteggi[i])[:IN_CLASSIFICA]
    return {i: punteggi[i] / massimo for i in migliori}


def unitario(vettore: Sequence[float]) -> numpy.ndarray:
    import numpy

    return numpy.asarray(vettore) / (numpy.linalg.norm(vettore) or 1)
