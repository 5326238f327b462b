"""Il quarto passo: cercare per significato, per parole e per numero."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from attrezzi.base.giorni import con_i_giorni, per_esteso
from attrezzi.base.numeri import articoli_nominati
from attrezzi.base.parole import piene
from attrezzi.base.punteggi import IndiceParole, fondi
from attrezzi.base.terminale import avvisa
from attrezzi.documenti.frasi import titolo_in_testa
from attrezzi.documenti.schede import Scheda
from attrezzi.memoria.archivio import Ricordo
from attrezzi.modelli.embedder import TestoRifiutato
from attrezzi.reception.calendario import GIORNI_DI_UNA_ECCEZIONE, periodi_chiesti, periodi_in
from attrezzi.reception.lessico import Lessico
from attrezzi.reception.prezzi import CHIEDE_UN_PREZZO, prezzi_in
from attrezzi.reception.schedario import Schedario
from attrezzi.reception.significato import Significato
from attrezzi.reception.sinonimi import leggi_sinonimi

if TYPE_CHECKING:
    import numpy

PESO_DELLA_LUNGHEZZA = 0.4  # poco: un articolo è lungo perché contiene più regole
QUOTA_DI_UNA_RARA = 0.8  # rispetto alla scheda migliore
QUOTA_DI_UNA_DATA = 0.9
SCHEDE_PER_DATA = 3
# Il punteggio minimo di un articolo chiesto per numero; le altre schede restano sotto.
PER_NUMERO = 0.9
FONDO_DELLA_SCALA = 0.75  # così il solo significato vale fino a 0.4, e supera lo 0.35 del corso

# Per le schede che nominano ciò che il socio ha detto di sé.
SCHEDE_DEL_SOCIO = 2
PAROLE_DI_UN_FATTO = 0.3  # la parte che una scheda ne deve avere
PLAUSIBILE = 0.6  # rispetto alla scheda migliore
CALO_CON_L_ETA = 0.95  # per ogni fatto detto dopo
SOPRA_LA_MIGLIORE = 1.05
SOTTO_LA_MIGLIORE = 0.95
FATTI_RECENTI = 50


class Ricerca:
    """Mette in fila le schede dei documenti e delle promozioni, dalla più utile."""

    def __init__(
        self, schedario: Schedario, promozioni: list[Scheda], documenti: list[Scheda] | None = None
    ) -> None:
        self.schedario = schedario
        self.modello = schedario.modello
        self.documenti = schedario.schede if documenti is None else documenti
        self.promozioni = promozioni
        self.schede = self.documenti + promozioni
        self.per_parole = IndiceParole(map(parole_da_cercare, self.schede), PESO_DELLA_LUNGHEZZA)
        self.lessico = Lessico(self.per_parole, leggi_sinonimi())
        self.posti = defaultdict(list)  # dal numero di un articolo alle sue schede
        for i, scheda in enumerate(self.documenti):
            self.posti[f"art. {scheda.articolo}"].append(i)
        self.con_articoli = {scheda.file for scheda in self.documenti if scheda.articolo}

    def classifica(
        self, domanda: str, precedente: str = "", peso: float = 0, fatti: Sequence[str] = ()
    ) -> list[Scheda]:
        """Le schede con il loro punteggio; `peso` dice quanto
        conta la domanda precedente, `fatti` chi domanda.
        """
        punteggi = self.punteggi(domanda)
        if punteggi and precedente and peso:
            punteggi = mescolati(punteggi, self.punteggi(precedente), peso)
        punteggi |= self.del_socio(domanda, punteggi, fatti)
        if numeri := articoli_nominati(domanda):
            per_numero = [i for numero in numeri for i in self.posti.get(f"art. {numero}", [])]
            if not per_numero and not any(
                numeri & articoli_nominati(self.schede[i].testo) for i in punteggi
            ):
                return []  # quell'articolo non esiste
            in_cima = {i: PER_NUMERO + (1 - PER_NUMERO) * punteggi.get(i, 0) for i in per_numero}
            punteggi = {i: (PER_NUMERO - 0.01) * punteggio for i, punteggio in punteggi.items()}
            punteggi |= in_cima
        ordine = sorted(punteggi, key=lambda i: (-punteggi[i], i))
        return [self.schede[i]._replace(punteggio=round(punteggi[i], 3)) for i in ordine]

    def capita(self, domanda: str) -> str:
        """La domanda con le parole dei documenti: senza
        refusi, e con il giorno al posto di «domani».
        """
        return self.lessico.senza_refusi(con_i_giorni(domanda))

    def punteggi(self, domanda: str) -> dict[int, float]:
        per_significato = {}
        try:
            if self.modello.acceso:
                per_significato = self.per_significato(con_i_giorni(domanda))
        except TestoRifiutato:
            avvisa("L'embedder non accetta questa domanda: cerco per parole.")
        capita = per_esteso(self.capita(domanda))
        punteggi = fondi(per_significato, self.lessico.cerca(capita))
        scala = 1 / max([FONDO_DELLA_SCALA, *punteggi.values()])
        for i in punteggi:
            punteggi[i] *= scala
            scheda = self.schede[i]
            ha_un_posto = scheda.articolo or scheda.riga or scheda.titolo
            fuori = scheda.file in self.con_articoli and not ha_un_posto
            if fuori or not piene(scheda.testo):
                punteggi[i] /= 2  # in un regolamento, fuori dagli articoli stanno titoli e saluti
        punteggi |= self.per_parole_rare(capita, punteggi)
        return punteggi | self.per_data(domanda, punteggi)

    def per_parole_rare(self, domanda: str, punteggi: dict[int, float]) -> dict[int, float]:
        """Una parola rara tiene in gara la sua scheda,
        anche se è lunga e parla soprattutto d'altro.
        """
        minimo = QUOTA_DI_UNA_RARA * max(punteggi.values(), default=0)
        in_gara = {}
        for schede in self.lessico.dove_sono_le_rare(domanda):
            migliore = max(sorted(schede), key=lambda i: punteggi.get(i, 0))
            in_gara[migliore] = max(punteggi.get(migliore, 0), minimo)
        return in_gara

    def per_data(self, domanda: str, punteggi: dict[int, float]) -> dict[int, float]:
        """Porta in alto le schede che coprono una data
        chiesta: prima una chiusura, poi una stagione.
        """
        periodi = periodi_chiesti(domanda, date.today())
        chiesti = {giorno for periodo in periodi for giorno in periodo.giorni}
        di_stagione: dict[int, bool] = {}
        for i, giorni in self.periodi if chiesti else []:
            if giorni & chiesti:
                di_stagione[i] = di_stagione.get(i, True) and len(giorni) > GIORNI_DI_UNA_ECCEZIONE
        prime = sorted(di_stagione, key=lambda i: (di_stagione[i], -punteggi.get(i, 0)))[
            :SCHEDE_PER_DATA
        ]
        minimo = QUOTA_DI_UNA_DATA * max(punteggi.values(), default=1)
        return {i: max(punteggi.get(i, 0), minimo - posto / 100) for posto, i in enumerate(prime)}

    @cached_property
    def periodi(self) -> list[tuple[int, set[tuple[int, int]]]]:
        """I giorni di ogni periodo nominato, con il posto della sua scheda."""
        oggi = date.today()
        periodi = []
        for i, scheda in enumerate(self.schede):
            for periodo in periodi_in(scheda.con_i_titoli, oggi):
                periodi.append((i, periodo.giorni))
        return periodi

    def del_socio(
        self, domanda: str, punteggi: dict[int, float], fatti: Sequence[str]
    ) -> dict[int, float]:
        """Tra le schede già plausibili, porta in alto le due che
        nominano ciò che il socio ha detto di avere.
        """
        migliore = max(punteggi.values(), default=0.3)
        chiede_un_prezzo = CHIEDE_UN_PREZZO.search(domanda)
        affini: dict[int, float] = {}
        for eta, fatto in enumerate(reversed(fatti)):
            for i, quanto in self.nominate_da(fatto).items():
                ha_il_prezzo = chiede_un_prezzo and prezzi_in(self.schede[i].testo)
                if ha_il_prezzo or punteggi.get(i, 0) > PLAUSIBILE * migliore:
                    affinita = (punteggi.get(i, 0) + 0.1) * min(1, 2 * quanto) * CALO_CON_L_ETA**eta
                    affini[i] = max(affini.get(i, 0), affinita)
        if not affini:
            return {}
        # Vanno prime solo se si chiede un prezzo senza nominare niente che stia nei documenti.
        vaga = chiede_un_prezzo and not piene(self.capita(domanda)) & self.per_parole.dove.keys()
        tetto = SOPRA_LA_MIGLIORE if vaga else SOTTO_LA_MIGLIORE
        alzate = {}
        for posto, i in enumerate(
            heapq.nlargest(SCHEDE_DEL_SOCIO, affini, key=lambda i: affini[i])
        ):
            alzate[i] = min(1, max(punteggi.get(i, 0), migliore * (tetto - posto / 50)))
        return alzate

    def nominate_da(self, fatto: str) -> dict[int, float]:
        """Le schede che hanno una buona parte delle parole di un fatto."""
        trovate = self.per_parole.cerca(fatto)
        migliori = heapq.nlargest(10, trovate, key=lambda i: trovate[i])
        return {i: trovate[i] for i in migliori if trovate[i] > PAROLE_DI_UN_FATTO}

    def con_un_prezzo(self, ricordi: list[Ricordo]) -> list[Ricordo]:
        """Gli ultimi due ricordi che nominano qualcosa di cui i documenti danno il prezzo."""
        trovati = []
        for ricordo in ricordi[-FATTI_RECENTI:]:
            if any(prezzi_in(self.schede[i].testo) for i in self.nominate_da(ricordo.testo)):
                trovati.append(ricordo)
        return trovati[-SCHEDE_DEL_SOCIO:]

    @cached_property
    def significato(self) -> Significato:
        """Solo con un embedder: dividere in frasi ogni scheda costa tempo."""
        return Significato(self.schedario, self.documenti, self.promozioni)

    def per_significato(self, domanda: str) -> dict[int, float]:
        """Le schede più vicine alla domanda."""
        return self.significato.cerca(domanda)

    def vicine(self, domanda: str) -> dict[int, numpy.ndarray]:
        """I vettori delle schede che Chroma trova più vicine, e quelli delle promozioni."""
        trovati = self.significato.da_chroma(self.modello.vettore(domanda))
        return self.significato.delle_schede_intere(trovati)

    @property
    def centro(self) -> numpy.ndarray:
        return self.significato.centro

    @property
    def vettori_promozioni(self) -> list[list[float]]:
        return self.significato.vettori_promozioni


def mescolati(
    punteggi: dict[int, float], di_prima: dict[int, float], peso: float
) -> dict[int, float]:
    """La media pesata con i punteggi della domanda precedente, portati alla stessa scala."""
    if not di_prima:
        return punteggi
    scala = peso * max(punteggi.values()) / (max(di_prima.values()) or 1)
    media = {}
    for i in punteggi | di_prima:
        media[i] = (punteggi.get(i, 0) + scala * di_prima.get(i, 0)) / (1 + peso)
    return media


def parole_da_cercare(scheda: Scheda) -> str:
    """Il testo, con il suo titolo una volta di più: è il titolo a dire di che cosa parla."""
    titolo = "" if scheda.riga else titolo_in_testa(scheda)
    # Se «€» non contasse, in un listino «costa» sarebbe rara e vincerebbe la nota che la usa.
    testo = scheda.da_indicizzare.replace("€", " euro ")
    return per_esteso(f"{testo}\n{titolo}")
