"""La memoria di una persona: che cosa le torna in mente davanti a una domanda."""

from __future__ import annotations

import re
from functools import cache, cached_property
from typing import TYPE_CHECKING

from attrezzi.base.punteggi import IndiceParole, fondi
from attrezzi.base.terminale import avvisa
from attrezzi.memoria.archivio import FATTI, Ricordo
from attrezzi.memoria.ascolto import Ascolto
from attrezzi.memoria.memory import classe_memory
from attrezzi.memoria.vettori import CassettoConVettori
from attrezzi.modelli.embedder import TestoRifiutato

if TYPE_CHECKING:
    import crewai


PERTINENTI, MAX_RICORDI = 5, 15  # i ricordi scelti dalla domanda, e il totale con quelli detti dopo
RICORDI_NEL_PROMPT = 10  # meno di quelli che mostra «cerca», perché ognuno costa tempo al modello
# «Sono passata all'annuale» può superare «ho il trimestrale» senza avere con esso una parola in comune.
CAMBIAMENTO = re.compile(
    r"(?i)\b(ora|adesso|ormai|invece|non (\w+ ){1,3}più|(cambi|pass|torn|divent)at[oaie]|smesso|disdetto|sostituito)\b"
)


class Persona(CassettoConVettori):
    @cached_property
    def ascolto(self) -> Ascolto:
        return Ascolto(self)

    @cached_property
    def memoria(self) -> crewai.Memory:
        """La Memory di CrewAI che cerca tra i suoi ricordi."""
        return classe_memory()(llm=self.modello.llm, persona=self)

    def richiama(self, domanda: str, scope: str = FATTI, quanti: int = MAX_RICORDI) -> list[Ricordo]:
        """I ricordi più pertinenti, dal migliore, seguiti da quelli che potrebbero averli superati."""
        vicini = {}
        if self.modello.acceso and self.ricordi(scope):
            try:
                trovati = self.memoria.recall(domanda, scope=scope, limit=40, depth="shallow")
                vicini = {trovato.record.id: trovato.score for trovato in trovati}
            except TestoRifiutato:
                avvisa("L'embedder non accetta questo messaggio: cerco i ricordi per parole.")
        ricordi = self.ricordi(scope)  # solo ora: ciò che è stato cancellato durante l'attesa non c'è più
        per_parole = IndiceParole(ricordo.testo for ricordo in ricordi)
        per_significato = {i: vicini[ricordo.id] for i, ricordo in enumerate(ricordi) if ricordo.id in vicini}
        punteggi = fondi(per_significato, per_parole.cerca(domanda))
        scelti = sorted(punteggi, key=lambda i: (punteggi[i], i), reverse=True)[: min(PERTINENTI, quanti)]
        scelti += sorted(self.detti_dopo(scelti, ricordi, per_parole, quanti), key=lambda i: -punteggi.get(i, 0))
        return [ricordi[i]._replace(punteggio=round(punteggi.get(i, 0.0), 3)) for i in scelti]

    def detti_dopo(
        self, scelti: list[int], ricordi: list[Ricordo], per_parole: IndiceParole, quanti: int = MAX_RICORDI
    ) -> list[int]:
        """I fatti cambiano: a turno, ogni ricordo porta con sé il più affine tra quelli più recenti."""
        # Ha un vantaggio chi annuncia un cambiamento, e chi è tra gli ultimi venti, che è più facile valga ancora.
        vantaggi = [
            0.3 * bool(CAMBIAMENTO.search(ricordo.testo)) + 0.4 * max(0, 1 - (len(ricordi) - 1 - i) / 20)
            for i, ricordo in enumerate(ricordi)
        ]

        @cache
        def successivi(vecchio: int) -> list[int]:
            dopo = range(vecchio + 1, len(ricordi))
            vettori = {i: self.vettori[ricordi[i].id] for i in [vecchio, *dopo] if ricordi[i].id in self.vettori}
            suo = vettori.pop(vecchio, None)
            per_significato = {} if suo is None else {i: float(suo @ altro) for i, altro in vettori.items()}
            in_comune = {i: p for i, p in per_parole.cerca(ricordi[vecchio].testo).items() if i in dopo}
            affinita = fondi(per_significato, in_comune)
            return sorted(dopo, key=lambda i: (affinita.get(i, 0) + vantaggi[i], i), reverse=True)

        presi, coda = list(scelti), list(scelti)
        while coda and len(presi) < quanti:
            vecchio = coda.pop(0)
            if (nuovo := next((i for i in successivi(vecchio) if i not in presi), None)) is not None:
                presi.append(nuovo)
                coda += [vecchio, nuovo]
        return presi[len(scelti) :]
