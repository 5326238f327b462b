"""Una domanda e la sua risposta, come le vede chi usa il banco."""

from __future__ import annotations

from attrezzi.base.testa import testa
from attrezzi.base.testo import Json
from attrezzi.documenti.frasi import frase_piu_vicina, frasi_della_scheda
from attrezzi.documenti.schede import Scheda
from attrezzi.memoria.archivio import Ricordo
from attrezzi.reception.esito import componi_esito
from attrezzi.reception.estratti import estratto_da
from attrezzi.reception.percorso import Percorso
from attrezzi.reception.riscrittura import Scrittore
from attrezzi.reception.valori import Esito, Fascicolo, Giudizio, Quesito, Trovato, fonti_di


class Pratica:
    """Una domanda, ciò che si è trovato e la risposta.

    Finché il modello non fa di meglio, è un estratto.
    """

    def __init__(
        self,
        domanda: str,
        schede: list[Scheda],
        ricordi: list[Ricordo],
        contesto: str,
        percorso: Percorso | None = None,
    ) -> None:
        self.domanda = domanda
        self.schede = schede
        self.ricordi = ricordi
        self.contesto = contesto
        self.percorso = percorso
        self.fascicolo = Fascicolo(Quesito(domanda, domanda), Trovato(), tuple(schede))
        # Chi ha svolto gli altri compiti della crew, e che cosa ha scritto.
        self.altri: list[tuple[str, str]] = []
        self.da_dire: list[str] = []
        self.annotati: list[Json] = []  # i fatti appena salvati
        self.non_salvato = ""  # se il messaggio non è stato salvato, il perché
        self.respinte = 0
        self.a_parole_sue = False  # vero se il compito non chiede al modello un JSON
        self.scrittore: Scrittore | None = None  # l'agente, se può fare un secondo tentativo
        if percorso:
            self.fascicolo = percorso.fascicolo
            self.registra(percorso.estratto)
        else:
            self.chiudi(schede[:1])
        self.serve_il_modello = bool(schede) and not self.fascicolo.trovato.elenco

    def registra(self, esito: Esito) -> None:
        self.esito = esito.tipo
        self.risposta = esito.risposta
        self.citazioni = esito.citazioni
        self.fonti = fonti_di(esito.citazioni)
        self.avviso = esito.avviso
        self.motivo = esito.motivo
        self.aperte = esito.aperte
        self.forse = esito.forse
        self.riscritta = esito.riscritta
        self.riformulata = esito.riformulata
        self.respinte += bool(esito.motivo)

    def chiudi(self, fonti: list[Scheda], risposta: str = "") -> None:
        """Con queste fonti. Senza `risposta` è un estratto."""
        citazioni = tuple(estratto_da(fonte, self.capita) for fonte in fonti)
        self.registra(
            componi_esito(Giudizio(risposta, citazioni), self.fascicolo, testa().NON_TROVATO)
        )

    def di(self, risposta: str) -> None:
        """Una risposta che non viene dai documenti né dal modello, come un saluto."""
        self.registra(Esito("risposta", risposta))
        self.serve_il_modello = False

    def elenca(self) -> None:
        self.chiudi(self.schede)
        self.serve_il_modello = False

    @property
    def per_il_socio(self) -> str:
        """La risposta, seguita dall'avviso che non deve sfuggirgli."""
        return f"{self.risposta}\n{self.non_salvato}" if self.non_salvato else self.risposta

    @property
    def capita(self) -> str:
        return self.fascicolo.quesito.capita

    @property
    def incompleti(self) -> list[str]:
        return list(self.fascicolo.trovato.incompleti)

    @property
    def contrasti(self) -> dict[Scheda, list[Scheda]]:
        """Per ogni scheda, quelle che danno un altro prezzo."""
        coppie = self.fascicolo.contrasti
        return {scheda: [altra for una, altra in coppie if una == scheda] for scheda in self.schede}

    @property
    def sigle(self) -> dict[str, Scheda]:
        return {
            f"S{numero}": scheda for numero, scheda in enumerate(self.fascicolo.schede, start=1)
        }

    @property
    def scelte(self) -> dict[str, tuple[Scheda, str]]:
        """Le frasi che il modello può citare, ognuna su una riga."""
        scelte = {}
        for scheda in self.schede:
            for frase in frasi_della_scheda(scheda):
                scelte[" ".join(frase.split())] = (scheda, frase)
        return scelte

    @property
    def frasi(self) -> dict[Scheda, str]:
        return {fonte: self.frase_di(fonte) for fonte in self.fonti}

    def frasi_citate(self, fonte: Scheda) -> list[str]:
        frasi = [citazione.frase for citazione in self.citazioni if citazione.scheda == fonte]
        return frasi or [frase_piu_vicina(fonte, self.capita)]

    def frase_di(self, fonte: Scheda) -> str:
        return self.frasi_citate(fonte)[0]

    def in_json(self) -> Json:
        fonti = []
        for fonte in self.fonti:
            fonti.append(
                senza_punteggio(fonte)
                | {"frase": self.frase_di(fonte), "frasi": self.frasi_citate(fonte)}
            )
        sempre = {
            "domanda": self.domanda,
            "risposta": self.per_il_socio,
            "esito": self.esito,
            "fonti": fonti,
            "schede": [scheda.in_json() for scheda in self.schede],
            "ricordi": [ricordo._asdict() for ricordo in self.ricordi],
        }
        a_volte = {
            "altri": [{"agente": agente, "testo": testo} for agente, testo in self.altri],
            "avvisi": [avviso for avviso in [*self.da_dire, self.non_salvato] if avviso],
            "annotati": self.annotati,
            "senza_risposta": list(self.aperte),
            "forse_ti_serve": senza_punteggio(self.forse) if self.forse else None,
        }
        return sempre | {voce: valore for voce, valore in a_volte.items() if valore}


def senza_punteggio(scheda: Scheda) -> Json:
    return {voce: valore for voce, valore in scheda.in_json().items() if voce != "punteggio"}
