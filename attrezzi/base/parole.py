"""Parole, frasi e la ricerca per parole."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from Stemmer import Stemmer

PAROLE_VUOTE = set(
    """a ad agli ai al all alla alle allo anche c che chi ci coi col come con cosa cui d da dagli dai dal dall
    dalla dalle dallo degli dei del dell della delle dello di dove e ed era essere fra gli ha hai hanno ho i il
    in io l la le lei li lo loro lui ma me mi mia mie miei mio ne negli nei nel nell nella nelle nello noi non
    o per perche piu puo qual quale quali quando quanta quante quanti quanto quel quella quello questa questo
    se si sia siamo siete sono su sua sue sugli sui sul sull sulla sulle sullo suo suoi te ti tra tu tua tuo
    un una uno vi voi""".split()
)
RADICI = Stemmer("italian")


def parole(testo: str) -> list[str]:
    """Le parole di un testo, in minuscolo e senza accenti."""
    return re.findall(r"[^\W_]+", re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", testo.casefold())))


@lru_cache(maxsize=4096)
def radici(testo: str) -> list[str]:
    """Le parole che contano, ridotte alla radice: «ospite» e «ospiti» diventano uguali."""
    return RADICI.stemWords([parola for parola in parole(testo) if parola not in PAROLE_VUOTE])


class IndiceParole:
    """La ricerca per parole (BM25): una parola rara pesa più di una comune."""

    def __init__(self, testi: Iterable[str]) -> None:
        conteggi = [Counter(radici(testo)) for testo in testi]
        self.quanti = len(conteggi)
        media = sum(conteggio.total() for conteggio in conteggi) / self.quanti or 1
        self.dove: dict[str, dict[int, float]] = defaultdict(dict)
        for i, conteggio in enumerate(conteggi):
            freno = 0.3 + 0.9 * conteggio.total() / media  # un testo lungo ha più parole solo perché è lungo
            for radice, volte in conteggio.items():
                self.dove[radice][i] = 2.2 * volte / (volte + freno)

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
    punteggi = defaultdict(float, {i: 0.6 * punteggio for i, punteggio in per_parole.items()})
    # Ogni embedder ha la sua scala: la si stende dal testo più lontano (0) al più vicino (1).
    lontano, vicino = min(per_significato.values(), default=0), max(per_significato.values(), default=0)
    for i, somiglianza in per_significato.items():
        punteggi[i] += 0.4 * (1 - (vicino - somiglianza) / (vicino - lontano or 1))
    massimo = max([1, *punteggi.values()])
    return {i: punteggi[i] / massimo for i in sorted(punteggi, key=lambda i: -punteggi[i])[:100]}
