"""Tutto ciò che riguarda una domanda, e solo quella."""

from __future__ import annotations

from typing import Any

from attrezzi.base.predefiniti import NON_TROVATO
from attrezzi.documenti.schede import Scheda
from attrezzi.memoria.persona import Ricordo


class Pratica:
    """Una domanda, ciò che si è trovato e la risposta. Finché il modello non fa di meglio, è un estratto."""

    def __init__(self, domanda: str, schede: list[Scheda], ricordi: list[Ricordo], contesto: str) -> None:
        self.domanda, self.schede, self.ricordi, self.contesto = domanda, schede, ricordi, contesto
        self.sigle = {f"S{n}": scheda for n, scheda in enumerate(schede, start=1)}
        self.respinte = 0
        self.aperta = False  # vero durante il kickoff
        self.chiudi(schede[:1])

    def chiudi(self, fonti: list[Scheda], risposta: str = "") -> None:
        self.fonti = fonti
        self.esito = "non_trovato" if not fonti else "risposta" if risposta else "estratto"
        self.risposta = (risposta or fonti[0].testo) if fonti else NON_TROVATO

    def in_json(self) -> dict[str, Any]:
        return {
            "domanda": self.domanda,
            "risposta": self.risposta,
            "esito": self.esito,
            "fonti": [{k: v for k, v in scheda.in_json().items() if k != "punteggio"} for scheda in self.fonti],
            "schede": [scheda.in_json() for scheda in self.schede],
            "ricordi": [ricordo._asdict() for ricordo in self.ricordi],
        }
