"""Il quarto passo: cercare per significato, per parole e per numero."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import cached_property

from attrezzi.base.errori import ErroreDiUso
from attrezzi.base.numeri import articoli_nominati
from attrezzi.base.parole import IndiceParole, fondi
from attrezzi.base.predefiniti import SPAZIO_SCHEDE
from attrezzi.base.terminale import avvisa
from attrezzi.base.testo import conta_token, impronta
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.schedario import Schedario, vicinanza


class Ricerca:
    """Mette in fila le schede dei documenti e delle promozioni, dalla più utile."""

    def __init__(self, schedario: Schedario, promozioni: list[Scheda]) -> None:
        self.schedario, self.modello = schedario, schedario.modello
        self.documenti, self.promozioni = schedario.schede, promozioni
        self.schede = self.documenti + promozioni
        self.per_parole = IndiceParole(scheda.da_indicizzare for scheda in self.schede)
        self.posti = defaultdict(list)  # dall'id in Chroma, o dal numero di articolo, alle schede
        for i, scheda in enumerate(self.documenti):
            self.posti[impronta(scheda.da_indicizzare)].append(i)
            self.posti[f"art. {scheda.articolo}"].append(i)

    def classifica(self, domanda: str, precedente: str = "", peso: float = 0) -> list[Scheda]:
        """Le schede con il loro punteggio; `peso` dice quanto conta la domanda precedente."""
        punteggi = self.punteggi(domanda)
        if punteggi and precedente and peso and (di_prima := self.punteggi(precedente)):
            scala = peso * max(punteggi.values()) / max(di_prima.values())
            punteggi = {i: (punteggi.get(i, 0) + scala * di_prima.get(i, 0)) / (1 + peso) for i in punteggi | di_prima}
        if numeri := articoli_nominati(domanda):
            per_numero = [i for numero in numeri for i in self.posti.get(f"art. {numero}", [])]
            if not per_numero and not any(numeri & articoli_nominati(self.schede[i].testo) for i in punteggi):
                return []  # quell'articolo non esiste
            in_cima = {i: 0.9 + 0.1 * punteggi.get(i, 0) for i in per_numero}
            punteggi = {i: 0.89 * punteggio for i, punteggio in punteggi.items()} | in_cima
        ordine = sorted(punteggi, key=lambda i: (-punteggi[i], i))
        return [self.schede[i]._replace(punteggio=round(punteggi[i], 3)) for i in ordine]

    def punteggi(self, domanda: str) -> dict[int, float]:
        return fondi(self.per_significato(domanda) if self.modello.acceso else {}, self.per_parole.cerca(domanda))

    def per_significato(self, domanda: str) -> dict[int, float]:
        """Le cento schede più vicine alla domanda, con la loro vicinanza."""
        vettore = self.modello.vettore(domanda)
        vicine = self.schedario.usa_chroma(lambda r: r.query([vettore], n_results=100, include=["distances"]))
        distanze = zip(vicine["ids"][0], vicine["distances"][0], strict=True)
        punteggi = {i: min(1, 1 - distanza / 2) for id_, distanza in distanze for i in self.posti.get(id_, [])}
        for i, altro in enumerate(self.vettori_promozioni, start=len(self.documenti)):
            punteggi[i] = vicinanza(vettore, altro)
        return punteggi

    @cached_property
    def vettori_promozioni(self) -> list[list[float]]:
        """Valgono per questa esecuzione, quindi non entrano in Chroma."""
        return self.modello.vettori([scheda.da_indicizzare for scheda in self.promozioni]) if self.promozioni else []


def scegli(classifica: list[Scheda], quante: int, soglia: float, token: int) -> list[Scheda]:
    """Le migliori sopra la soglia: `quante`, oppure (con zero) quelle che stanno in SPAZIO_SCHEDE."""
    scelte: list[Scheda] = []
    caratteri = math.inf if quante else SPAZIO_SCHEDE
    for scheda in classifica[: quante or None]:
        if scheda.punteggio < soglia or len(scheda.testo) > caratteri:
            continue
        if (costo := conta_token(nel_prompt("S00", scheda))) <= token:
            scelte.append(scheda)
            caratteri, token = caratteri - len(scheda.testo), token - costo
        elif not scelte:
            raise ErroreDiUso("La domanda non lascia spazio ai documenti nel prompt: accorciala.")
        elif quante:
            avvisa(f"Nella finestra del modello entrano solo {len(scelte)} schede.")
            break
    return scelte


def nel_prompt(sigla: str, scheda: Scheda) -> str:
    return f"\n[{sigla}] ({scheda.fonte})\n{scheda.testo}\n"
