"""Dalle parole di chi domanda a quelle dei documenti: lemmi, sinonimi e refusi."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from attrezzi.base.dizionario import esiste, lemma
from attrezzi.base.parole import parole, piene, radici
from attrezzi.base.punteggi import IndiceParole
from attrezzi.reception.sinonimi import Sinonimi

PESO_DI_UN_SINONIMO = 0.85  # la parola stessa vale 1
PESO_DEGLI_ALTRI = 0.3  # in un testo che ha più sinonimi, tolto il migliore
TESTI_DI_UNA_RARA = 2
PESO_DI_UNA_LEGGERA = 0.3  # come «serve» o «posso», che in pochi documenti sembrerebbero rare
LETTERE_IN_COMUNE = 3  # le altre forme di una parola si cercano tra quelle che cominciano così
PAROLA_SCRITTA = r"[^\W_]+"
PAROLA_LUNGA = r"[^\W\d_]{5,}"  # in una più corta, cambiare una lettera dà troppe altre parole


def radice_del_lemma(parola: str) -> str:
    """Uguale per tutte le forme di una parola, anche irregolari."""
    return " ".join(radici(lemma(parola))) or parola


class Lessico:
    """Le parole di un indice, con i modi in cui una domanda può dirle."""

    def __init__(self, indice: IndiceParole, sinonimi: Sinonimi) -> None:
        self.indice = indice
        self.sinonimi = sinonimi

    @cached_property
    def per_inizio(self) -> dict[str, list[str]]:
        """Le parole dei testi, divise secondo le prime lettere."""
        scritte = {parola for testo in self.indice.testi for parola in testo.lower().split()}
        gruppi: dict[str, list[str]] = defaultdict(list)
        for parola in sorted(set(re.findall(PAROLA_SCRITTA, " ".join(scritte)))):
            gruppi[parola[:LETTERE_IN_COMUNE]].append(parola)
        return dict(gruppi)

    @cached_property
    def gruppi_di_sinonimi(self) -> dict[str, list[str]]:
        gruppi: dict[str, list[str]] = defaultdict(list)
        for gruppo in self.sinonimi:
            for parola in gruppo:
                gruppi[radice_del_lemma(parola)] += gruppo
        return dict(gruppi)

    def forme(self, parola: str) -> set[str]:
        """Le radici di una parola e delle altre sue forme che i testi usano."""
        simili = self.per_inizio.get(lemma(parola)[:LETTERE_IN_COMUNE], [])
        stesse = [altra for altra in simili if lemma(altra) == lemma(parola)]
        return set(radici(" ".join([parola, lemma(parola), *stesse])))

    def testi_con(self, radici_cercate: set[str]) -> dict[int, float]:
        testi: dict[int, float] = {}
        for radice in radici_cercate:
            for i, frequenza in self.indice.dove.get(radice, {}).items():
                testi[i] = max(testi.get(i, 0), frequenza)
        return testi

    def cerca_parola(self, parola: str) -> tuple[float, dict[int, float]]:
        """Quanto pesa una parola, e quanto di quel peso ha ogni
        testo: per la parola stessa, o per i suoi sinonimi.
        """
        viste = self.forme(parola)
        con_la_parola = self.testi_con(viste)
        con_i_sinonimi = []
        for sinonimo in self.gruppi_di_sinonimi.get(radice_del_lemma(parola), []):
            con_i_sinonimi.append(self.testi_con(self.forme(sinonimo) - viste))
            viste |= self.forme(sinonimo)
        # È rara l'idea, non la parola: «costa» non lo è, se ogni riga del listino dice «prezzo».
        peso = self.indice.rarita(self.testi_con(viste))
        if not piene(parola) and parola.isalpha() and not con_i_sinonimi:
            peso *= PESO_DI_UNA_LEGGERA
        indizi = {i: [peso * frequenza] for i, frequenza in con_la_parola.items()}
        for testi in con_i_sinonimi:
            for i, frequenza in testi.items():
                indizi.setdefault(i, []).append(PESO_DI_UN_SINONIMO * peso * frequenza)
        punteggi = {}
        for i, suoi in indizi.items():
            punteggi[i] = max(suoi) + PESO_DEGLI_ALTRI * (sum(suoi) - max(suoi))
        return peso, punteggi

    def cerca(self, domanda: str) -> dict[int, float]:
        """Come IndiceParole.cerca, ma una parola trova anche le sue forme e i suoi sinonimi."""
        scritte = re.findall(PAROLA_SCRITTA, domanda.lower())
        da_cercare = {" ".join(radici(parola)): parola for parola in scritte}
        da_cercare.pop("", None)  # articoli e preposizioni
        trovate = [self.cerca_parola(parola) for parola in da_cercare.values()]
        totale = sum(peso for peso, _ in trovate)
        punteggi: dict[int, float] = defaultdict(float)
        for _, testi in trovate:
            for i, quanto in testi.items():
                punteggi[i] += quanto / totale
        return punteggi

    def dove_sono_le_rare(self, domanda: str) -> list[set[int]]:
        """Per ogni parola della domanda che sta in pochissimi testi, quei testi."""
        scritte = re.findall(PAROLA_SCRITTA, domanda.lower())
        piene_di_senso = [parola for parola in scritte if piene(parola)]
        gruppi = [set(self.testi_con(self.forme(parola))) for parola in piene_di_senso]
        return [testi for testi in gruppi if 0 < len(testi) <= TESTI_DI_UNA_RARA]

    def senza_refusi(self, domanda: str) -> str:
        """Al posto di una parola che non esiste, quella dei
        testi che ne differisce per una lettera.
        """
        return re.sub(PAROLA_LUNGA, lambda trovata: self.corretta(trovata[0]), domanda)

    def corretta(self, scritta: str) -> str:
        if all(radice in self.indice.dove for radice in radici(scritta)):
            return scritta
        from rapidfuzz import distance, process

        parola = "".join(parole(scritta))
        simili = []
        for inizio, gruppo in self.per_inizio.items():
            if inizio[0] == parola[:1]:
                simili += gruppo
        vicina = process.extractOne(parola, simili, scorer=distance.OSA.distance, score_cutoff=1)
        return vicina[0] if vicina and not esiste(scritta) else scritta
