"""I passi di --spiega come dati, per chi li mostra altrove: per esempio in una pagina web."""

from __future__ import annotations

from attrezzi.base.terminale import MESSAGGI
from attrezzi.base.testo import Json
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.lezione import SCHEDE_IN_VISTA, Lezione


class Racconto(Lezione):
    """Assegnalo a banco.lezione prima di una domanda; dopo, leggi `passi`."""

    def __init__(self) -> None:
        super().__init__(MESSAGGI)
        self.passi: list[Json] = []

    def passo(self, titolo: str, spiegazione: str) -> None:
        self.passi.append({"titolo": titolo, "righe": [spiegazione.strip()], "barre": []})

    def scrivi(self, testo: str, stile: str = "") -> None:
        self.passi[-1]["righe"].append(testo.strip())

    def mostra_il_prompt(self, prompt: str) -> None:
        self.passi[-1]["prompt"] = prompt

    def barre(
        self, classifica: list[Scheda], scelte: list[Scheda], coseni: dict[str, float]
    ) -> None:
        testi_scelti = {scheda.testo for scheda in scelte}
        for scheda in classifica[:SCHEDE_IN_VISTA]:
            barra = scheda.in_json()
            barra["scelta"] = scheda.testo in testi_scelti
            barra["coseno"] = coseni.get(scheda.testo)
            self.passi[-1]["barre"].append(barra)
