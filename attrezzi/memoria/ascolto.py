"""«Dimentica quello che ho detto...», scritto in una chat: lo esegue il codice, senza chiamare il modello."""

from __future__ import annotations

from collections.abc import Callable

from attrezzi.base.parole import parole, radici
from attrezzi.base.terminale import avvisa
from attrezzi.base.testo import elenco
from attrezzi.memoria.archivio import Ricordo
from attrezzi.memoria.cassetto import Cassetto
from attrezzi.memoria.oblio import cancella_persona, dimentica
from attrezzi.memoria.richieste import richiesta_di_oblio
from attrezzi.memoria.taccuino import storia


class Ascolto:
    def __init__(self, persona: Cassetto) -> None:
        self.persona = persona
        self.in_sospeso: Callable[[], str] | None = None  # ciò che aspetta un «sì» nel prossimo messaggio

    def rispondi(self, messaggio: str) -> str:
        """La risposta a una richiesta di dimenticare o alla sua conferma; niente, per ogni altro messaggio."""
        azione, self.in_sospeso, dette = self.in_sospeso, None, set(parole(messaggio))
        consensi = {"s", "si", "y", "yes", "confermo", "certo", "ok"}
        if azione and dette & consensi and dette <= consensi | {"grazie", "pure", "cancella", "tutto", "procedi"}:
            return azione()
        if azione and dette <= {"n", "no", "annulla", "grazie"}:
            return "Va bene: non ho cancellato niente."
        if azione:
            avvisa("Senza un «sì» non ho cancellato niente.")
        if not (richiesta := richiesta_di_oblio(messaggio)):
            return ""
        if not self.persona.cartella.exists():
            return "Con questo nome non ho salvato niente, quindi non c'è niente da cancellare."
        if richiesta.tutto:
            self.in_sospeso = lambda: cancella_persona(self.persona, True)[1]
            return "Cancello tutto ciò che ho salvato su di te? Non si torna indietro: per confermare scrivi «sì»."
        return self.dimentica_argomento(richiesta.argomento)

    def dimentica_argomento(self, argomento: str) -> str:
        volute, ricordi = set(radici(argomento)), self.persona.ricordi()
        messaggi = [t["message"] for t in storia(self.persona) if volute and volute <= set(radici(t["message"]))]
        in_comune = {ricordo: len(volute & set(radici(ricordo.testo))) for ricordo in ricordi}
        massimo = max(in_comune.values(), default=0)
        scelti = [ricordo for ricordo in ricordi if 0 < in_comune[ricordo] == massimo] if volute else ricordi[-1:]
        if scelti and (not volute or massimo < len(volute)):  # non è detto che siano quelli giusti
            self.in_sospeso = lambda: self.togli(scelti, messaggi)
            return elenco("Forse intendi:", scelti) + "Per cancellare scrivi «sì»."
        if scelti or messaggi:
            return self.togli(scelti, messaggi)
        return "Non ho cancellato niente: non trovo ricordi con quelle parole. Prova con le parole che avevi usato."

    def togli(self, ricordi: list[Ricordo], messaggi: list[str]) -> str:
        with self.persona.lucchetto:
            presenti = {ricordo.id for ricordo in self.persona.ricordi()}
            if self.persona.cartella.exists():
                dimentica(self.persona, [ricordo.id for ricordo in ricordi if ricordo.id in presenti], messaggi)
        return (
            elenco("Ho dimenticato:", ricordi).strip() or f"Ho cancellato i messaggi che ne parlavano: {len(messaggi)}."
        )
