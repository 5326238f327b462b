"""La ricerca per parole, e come si unisce a quella per significato."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby

from attrezzi.base.parole import parole, radici


class IndiceParole:
    """La ricerca per parole (BM25): una parola rara pesa più di una comune."""

    def __init__(self, testi: Iterable[str]) -> None:
        self.testi = list(testi)
        conteggi = [Counter(radici(testo)) for testo in self.testi]
        self.quanti = len(conteggi)
        media = sum(conteggio.total() for conteggio in conteggi) / max(1, self.quanti) or 1
        self.dove: dict[str, dict[int, float]] = defaultdict(dict)
        for i, conteggio in enumerate(conteggi):
            freno = 0.3 + 0.9 * conteggio.total() / media  # un testo lungo ha più parole solo perché è lungo
            for radice, volte in conteggio.items():
                self.dove[radice][i] = 2.2 * volte / (volte + freno)

    @cached_property
    def vocabolario(self) -> dict[str, list[str]]:
        """Le parole dei testi, divise per iniziale."""
        tutte = sorted(set(parole(" ".join({parola for testo in self.testi for parola in testo.split()}))))
        return {iniziale: list(gruppo) for iniziale, gruppo in groupby(tutte, key=lambda parola: parola[0])}

    def senza_refusi(self, domanda: str) -> str:
        """Al posto di una parola lunga che i testi non hanno, quella che ne differisce per una lettera."""

        def corretta(trovata: re.Match[str]) -> str:
            if all(radice in self.dove for radice in radici(trovata[0])):
                return trovata[0]
            from rapidfuzz import distance, process

            parola = "".join(parole(trovata[0]))
            simili = self.vocabolario.get(parola[:1], [])
            vicina = process.extractOne(parola, simili, scorer=distance.OSA.distance, score_cutoff=1)
            return vicina[0] if vicina else trovata[0]

        return re.sub(r"[^\W\d_]{5,}", corretta, domanda)

    def cerca(self, domanda: str) -> dict[int, float]:
        """Quanta parte della domanda c'è in ogni testo: circa 1 se c'è tutta."""
        trovate = [self.dove.get(radice, {}) for radice in sorted(set(radici(domanda)))]
        pesi = [math.log((self.quanti + 1) / (len(testi) + 0.5)) for testi in trovate]
        punteggi: dict[int, float] = defaultdict(float)
        for testi, peso in zip(trovate, pesi, strict=True):
            quota = peso / sum(pesi)
            for i, frequenza in testi.items():
                punteggi[i] += quota * frequenza
        return punteggi


def fondi(per_significato: dict[int, float], per_parole: dict[int, float]) -> dict[int, float]:
    """I cento testi migliori, con un punteggio da 0 a 1 che unisce le due ricerche."""
    # L'esponente toglie peso a una parola sola in comune, che spesso è un caso.
    punteggi = defaultdict(float, {i: 0.7 * punteggio**1.5 for i, punteggio in per_parole.items()})
    # Ogni embedder ha la sua scala: la si stende dal testo più lontano (0) al più vicino (1).
    lontano, vicino = min(per_significato.values(), default=0), max(per_significato.values(), default=0)
    for i, somiglianza in per_significato.items():
        punteggi[i] += 0.3 * (1 - (vicino - somiglianza) / (vicino - lontano or 1))
    massimo = max([1, *punteggi.values()])
    return {i: punteggi[i] / massimo for i in sorted(punteggi, key=lambda i: -punteggi[i])[:100]}
