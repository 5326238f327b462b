"""La memoria di una persona: che cosa le torna in mente davanti a una domanda."""

from __future__ import annotations

import re
from functools import cache, cached_property
from typing import TYPE_CHECKING

from attrezzi.base.privati import vettori_in
from attrezzi.base.punteggi import IndiceParole, fondi
from attrezzi.base.terminale import avvisa
from attrezzi.memoria.archivio import FATTI, Ricordo
from attrezzi.memoria.ascolto import Ascolto
from attrezzi.memoria.cernita import cernita
from attrezzi.memoria.memory import classe_memory
from attrezzi.memoria.vettori import CassettoConVettori
from attrezzi.modelli.embedder import TestoRifiutato

if TYPE_CHECKING:
    import crewai


PERTINENTI = 6  # i ricordi scelti dalla domanda
MAX_RICORDI = 15  # con quelli detti dopo
PER_SIGNIFICATO = 40  # quanti se ne chiedono a Memory.recall
RICORDI_NEL_PROMPT = 10  # meno di quelli che mostra «cerca», perché ognuno costa tempo al modello
CANDIDATI = 30  # tra cui si scelgono quelli del prompt
CANDIDATI_PERTINENTI = 22  # gli altri sono quelli detti dopo

# I due vantaggi decidono solo chi prende un posto rimasto libero, quindi sbagliare costa poco.
VANTAGGIO_DEL_PIU_NUOVO = 0.4
RICORDI_RECENTI = 20  # lungo questi, il vantaggio cala fino a zero
VANTAGGIO_DI_UN_CAMBIAMENTO = 0.3
# «Sono passata all'annuale» supera «ho il trimestrale» senza avere una sua parola.
CAMBIAMENTO = re.compile(
    r"(?i)\b(ora|adesso|ormai|invece|non (\w+"
    r" ){1,3}più|(cambi|pass|torn|divent)at[oaie]|smesso|disdetto|sostituito)\b"
)


def vantaggio_di(ricordo: Ricordo, piu_nuovi: int) -> float:
    vantaggio = VANTAGGIO_DEL_PIU_NUOVO * max(0, 1 - piu_nuovi / RICORDI_RECENTI)
    if CAMBIAMENTO.search(ricordo.testo):
        vantaggio += VANTAGGIO_DI_UN_CAMBIAMENTO
    return vantaggio


class Persona(CassettoConVettori):
    @cached_property
    def ascolto(self) -> Ascolto:
        return Ascolto(self)

    @cached_property
    def memoria(self) -> crewai.Memory:
        """La Memory di CrewAI che cerca tra i suoi ricordi."""
        return classe_memory()(llm=self.modello.llm, persona=self)

    def per_il_prompt(self, messaggio: str, scope: str, quanti: int) -> list[Ricordo]:
        """Se ci stanno, il modello li riceve tutti: sa meglio della ricerca quali contano."""
        if not self.modello.acceso:
            return self.richiama(messaggio, scope, quanti)
        candidati = self.richiama(messaggio, scope, CANDIDATI, CANDIDATI_PERTINENTI)
        if len(candidati) <= quanti:
            return candidati
        try:
            return cernita(self, messaggio, candidati, quanti)
        except TestoRifiutato:  # l'ha già detto richiama
            return candidati[:quanti]

    def richiama(
        self,
        domanda: str,
        scope: str = FATTI,
        quanti: int = MAX_RICORDI,
        pertinenti: int = PERTINENTI,
    ) -> list[Ricordo]:
        """I ricordi più pertinenti, dal migliore, seguiti
        da quelli che potrebbero averli superati.
        """
        vicini = {}
        if self.modello.acceso and self.ricordi(scope):
            try:
                trovati = self.memoria.recall(
                    domanda, scope=scope, limit=PER_SIGNIFICATO, depth="shallow"
                )
                vicini = {trovato.record.id: trovato.score for trovato in trovati}
            except TestoRifiutato:
                avvisa("L'embedder non accetta questo messaggio: cerco i ricordi per parole.")
        # Solo ora: ciò che è stato cancellato durante l'attesa non c'è più.
        ricordi = self.ricordi(scope)
        per_parole = IndiceParole(ricordo.testo for ricordo in ricordi)
        per_significato = {i: vicini[r.id] for i, r in enumerate(ricordi) if r.id in vicini}
        punteggi = fondi(per_significato, per_parole.cerca(domanda))
        classifica = sorted(punteggi, key=lambda i: (punteggi[i], i), reverse=True)
        scelti = classifica[: min(pertinenti, quanti)]
        piu_nuovi = self.detti_dopo(scelti, ricordi, per_parole, quanti)
        scelti += sorted(piu_nuovi, key=lambda i: -punteggi.get(i, 0))
        return [ricordi[i]._replace(punteggio=round(punteggi.get(i, 0.0), 3)) for i in scelti]

    def detti_dopo(
        self,
        scelti: list[int],
        ricordi: list[Ricordo],
        per_parole: IndiceParole,
        quanti: int = MAX_RICORDI,
    ) -> list[int]:
        """I fatti cambiano: a turno, ogni ricordo porta con
        sé il più affine tra quelli più recenti.
        """
        vantaggi = [vantaggio_di(r, len(ricordi) - 1 - i) for i, r in enumerate(ricordi)]

        @cache
        def successivi(vecchio: int) -> list[int]:
            dopo = range(vecchio + 1, len(ricordi))
            trovati = per_parole.cerca(ricordi[vecchio].testo)
            in_comune = {i: punteggio for i, punteggio in trovati.items() if i in dopo}
            affinita = fondi(self.somiglianze(ricordi, vecchio), in_comune)
            return sorted(dopo, key=lambda i: (affinita.get(i, 0) + vantaggi[i], i), reverse=True)

        presi = list(scelti)
        coda = list(scelti)
        while coda and len(presi) < quanti:
            vecchio = coda.pop(0)
            nuovo = next((i for i in successivi(vecchio) if i not in presi), None)
            if nuovo is not None:
                presi.append(nuovo)
                coda += [vecchio, nuovo]
        return presi[len(scelti) :]

    def somiglianze(self, ricordi: list[Ricordo], vecchio: int) -> dict[int, float]:
        """Quanto ogni ricordo più recente somiglia a quello vecchio, se hanno un vettore."""
        suo = self.vettori.get(ricordi[vecchio].id)
        somiglianze = {}
        for i in range(vecchio + 1, len(ricordi)):
            altro = self.vettori.get(ricordi[i].id)
            if suo is not None and altro is not None:
                somiglianze[i] = float(suo @ altro)
        return somiglianze

    leggi_vettori = staticmethod(vettori_in)  # il nome che aveva nella prima versione
