"""I primi tre passi, per tutte le fonti di un banco: i documenti, le
promozioni e ciò che aggiunge la crew.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from attrezzi.base.impostazioni import casa
from attrezzi.base.testo import Json, pulisci
from attrezzi.documenti.cartella import visibili
from attrezzi.documenti.resoconto import leggi_comunque, resoconto_di
from attrezzi.documenti.schede import Scheda
from attrezzi.documenti.taglia import taglia
from attrezzi.documenti.testuali import da_prosa
from attrezzi.modelli.modello import Modello
from attrezzi.reception.esempio import crea_esempio
from attrezzi.reception.ricerca import Ricerca
from attrezzi.reception.schedario import Schedario
from attrezzi.reception.sinonimi import leggi_sinonimi

if TYPE_CHECKING:
    import crewai


# La fonte con questo nome vale per un'esecuzione sola, e non viene salvata.
PROMOZIONI = "promozioni"


class Raccolta:
    def __init__(self, cartella: str | Path | None, promozioni: str, modello: Modello) -> None:
        self.modello = modello
        self.cartella = Path(cartella or casa() / "knowledge").expanduser().resolve()
        self.schedario = Schedario(self.cartella, modello)
        self.esempio = cartella is None  # solo in knowledge/ può nascere il regolamento di esempio
        self.knowledge: list[crewai.Knowledge] = []  # quelle della crew e dei suoi agenti
        self.testi: list[str] = []
        self.promuovi(promozioni)

    def promuovi(self, testo: str) -> None:
        self.promozioni = pulisci(testo).strip()
        self.ricerca: Ricerca | None = None
        for fonte in (fonte for knowledge in self.knowledge for fonte in knowledge.sources):
            if fonte.metadata.get("file") == PROMOZIONI:
                cast(Any, fonte).content = self.promozioni

    def prepara_la_cartella(self) -> None:
        if self.esempio:
            crea_esempio(self.schedario)
            self.esempio = False

    def documenti(self) -> list[Scheda]:
        self.prepara_la_cartella()
        return self.schedario.leggi()

    def letti(self) -> list[Json]:
        """Ciò che --letti --json dice di ogni file, e in «brani» le sue schede."""
        self.prepara_la_cartella()
        resoconti = []
        for file in visibili(self.cartella):
            letto, _ = leggi_comunque(file, self.cartella)
            brani = [scheda.in_json() for scheda in letto.schede]
            resoconti.append(resoconto_di(letto) | {"brani": brani})
        return resoconti

    def leggi(self) -> list[str]:
        """Passo 1: aggiorna le schede e restituisce i testi da indicizzare."""
        return self.usa(self.documenti() + taglia_testo(PROMOZIONI, self.promozioni))

    def usa(self, schede: list[Scheda]) -> list[str]:
        """Prepara la ricerca tra queste schede, se non sono quelle di prima."""
        documenti = [scheda for scheda in schede if scheda.file != PROMOZIONI]
        promozioni = [scheda for scheda in schede if scheda.file == PROMOZIONI]
        adesso = self.schedario.modello, documenti + promozioni, leggi_sinonimi()
        if (
            not self.ricerca
            or (self.ricerca.modello, self.ricerca.schede, self.ricerca.lessico.sinonimi) != adesso
        ):
            self.ricerca = Ricerca(self.schedario, promozioni, documenti)
            if self.ricerca.modello.acceso:
                self.testi = self.ricerca.significato.testi
            else:
                self.testi = [scheda.da_indicizzare for scheda in documenti]
        return self.testi

    def indicizza(self) -> None:
        """I passi da 1 a 3, per quando la crew non serve."""
        testi = self.leggi()
        if self.modello.acceso:
            self.schedario.archivia(testi)


def taglia_testo(nome: str, testo: str) -> list[Scheda]:
    return taglia(nome, list(da_prosa(pulisci(testo)))) if testo.strip() else []
