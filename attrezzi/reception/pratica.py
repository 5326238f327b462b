"""Tutto ciò che riguarda una domanda, e solo quella."""

from __future__ import annotations

import re
from contextvars import ContextVar
from functools import cached_property

from attrezzi.base.predefiniti import NON_TROVATO
from attrezzi.base.testo import Json
from attrezzi.documenti.frasi import frase_piu_vicina, frasi_della_scheda
from attrezzi.documenti.schede import Scheda
from attrezzi.memoria.archivio import Ricordo

NESSUNA = "nessuna"  # la «frase» con cui il modello dice che i documenti non rispondono


class Pratica:
    """Una domanda, ciò che si è trovato e la risposta. Finché il modello non fa di meglio, è un estratto."""

    def __init__(self, domanda: str, schede: list[Scheda], ricordi: list[Ricordo], contesto: str) -> None:
        self.domanda, self.schede, self.ricordi, self.contesto = domanda, schede, ricordi, contesto
        self.capita = domanda  # senza refusi, e con il giorno al posto di «domani»
        self.sigle = {f"S{n}": scheda for n, scheda in enumerate(schede, start=1)}
        self.contrasti: dict[Scheda, list[Scheda]] = {}  # per ogni scheda, quelle che danno un altro prezzo
        self.incompleti: list[str] = []  # i file letti solo in parte
        self.frasi: dict[Scheda, str] = {}  # in ogni fonte, la frase scelta dal modello
        self.altri: list[tuple[str, str]] = []  # chi ha svolto gli altri compiti della crew, e che cosa ha scritto
        self.da_dire: list[str] = []
        self.respinte, self.motivo = 0, ""
        self.serve_il_modello = bool(schede)
        self.chiudi(schede[:1])

    def chiudi(self, fonti: list[Scheda], risposta: str = "") -> None:
        """Se i file non sono d'accordo su un prezzo, non sceglie il modello: il socio li vede tutti."""
        diverse = [altra for fonte in fonti[:1] for altra in self.contrasti.get(fonte, [])]
        self.fonti, risposta = list(dict.fromkeys(fonti + diverse)), "" if diverse else risposta
        self.esito = "non_trovato" if not fonti else "risposta" if risposta else "estratto"
        self.risposta = (risposta or fonti[0].testo) if fonti else NON_TROVATO
        self.avviso = "I documenti danno prezzi diversi: chiedi al personale quale vale." if diverse else ""
        if diverse:
            self.risposta = "\n".join([self.avviso, *(f"{fonte.file}: {fonte.testo}" for fonte in self.fonti)])
        if self.incompleti and not fonti:
            self.risposta += f" Una parte dei documenti non è stata letta: {', '.join(self.incompleti[:5])}."

    def di(self, risposta: str) -> None:
        """Una risposta che non viene dai documenti né dal modello, come un saluto."""
        self.fonti, self.esito, self.risposta, self.serve_il_modello = [], "risposta", risposta, False

    def elenca(self) -> None:
        self.chiudi(self.schede)
        self.risposta, self.serve_il_modello = "\n".join(scheda.testo for scheda in self.schede), False

    @cached_property
    def scelte(self) -> dict[str, tuple[Scheda, str]]:
        """Le frasi che il modello può copiare. Uno schema di OpenAI non ammette virgolette né a capo."""
        scelte: dict[str, tuple[Scheda, str]] = {}
        for scheda in self.schede:
            for frase in frasi_della_scheda(scheda):
                # Chi comincia a copiare una riga dal suo primo valore finirebbe, se no, su un'altra frase.
                for scritta in [frase, *re.findall(r"(?m)^[^:;\n]+: (.+; .+)", frase if scheda.riga else "")]:
                    scelte.setdefault(" ".join(re.sub(r'["\\\0-\x1f]', " ", scritta).split()), (scheda, frase))
        return scelte

    def frase_di(self, fonte: Scheda) -> str:
        return self.frasi.get(fonte) or frase_piu_vicina(fonte, self.capita)

    def in_json(self) -> Json:
        fonti = [scheda.in_json() | {"frase": self.frase_di(scheda)} for scheda in self.fonti]
        altri = [{"agente": agente, "testo": testo} for agente, testo in self.altri]
        return {
            "domanda": self.domanda,
            "risposta": self.risposta,
            "esito": self.esito,
            "fonti": [{voce: valore for voce, valore in fonte.items() if voce != "punteggio"} for fonte in fonti],
            "schede": [scheda.in_json() for scheda in self.schede],
            "ricordi": [ricordo._asdict() for ricordo in self.ricordi],
        } | {voce: valore for voce, valore in {"altri": altri, "avvisi": self.da_dire}.items() if valore}


IN_CORSO: ContextVar[Pratica] = ContextVar("pratica")  # ogni thread ha la sua
