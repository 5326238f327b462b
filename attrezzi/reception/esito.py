"""Rispondi: le parole del modello, la regola com'è scritta, oppure «non trovato»."""

from __future__ import annotations

from attrezzi.reception.estratti import estratto_da
from attrezzi.reception.regola import tra_virgolette
from attrezzi.reception.valori import Esito, Fascicolo, Giudizio, fonti_di

PREZZI_DIVERSI = "I documenti danno prezzi diversi: chiedi al personale quale vale."
MAX_INCOMPLETI = 5


def componi_esito(giudizio: Giudizio, fascicolo: Fascicolo, se_manca: str) -> Esito:
    citazioni = tuple(dict.fromkeys(giudizio.citazioni + giudizio.aggiunte))
    fonti = fonti_di(citazioni)
    if not fonti:
        esito = non_trovato(se_manca, fascicolo, giudizio.motivo)
        return esito._replace(riformulata=giudizio.riformulata)

    # Se i file non sono d'accordo su un prezzo, non sceglie il modello: il socio li vede tutti.
    diverse = [altra for scheda, altra in fascicolo.contrasti if scheda in fonti]
    if diverse:
        for altra in diverse:
            if altra not in fonti:
                citazioni += (estratto_da(altra, fascicolo.quesito.capita),)
        tipo = "estratto"
        righe = [PREZZI_DIVERSI, *(f"{fonte.file}: {fonte.testo}" for fonte in fonti_di(citazioni))]
    elif giudizio.risposta:
        tipo = "risposta"
        righe = [giudizio.risposta, *map(tra_virgolette, giudizio.aggiunte)]
    else:
        tipo = "estratto"
        righe = [fonte.testo for fonte in fonti]
    mancanti = [
        f"Su «{parte.rstrip('?')}» non ho trovato niente: chiedi al personale."
        for parte in giudizio.aperte
    ]
    avvisi = [PREZZI_DIVERSI] if diverse else []
    avviso = "\n".join(avvisi + mancanti)
    testo = "\n".join(righe + mancanti)
    esito = Esito(tipo, testo, citazioni, avviso, giudizio.motivo, giudizio.aperte)
    return esito._replace(riscritta=giudizio.riscritta, riformulata=giudizio.riformulata)


def non_trovato(risposta: str, fascicolo: Fascicolo, motivo: str) -> Esito:
    if incompleti := fascicolo.trovato.incompleti[:MAX_INCOMPLETI]:
        risposta += f" Una parte dei documenti non è stata letta: {', '.join(incompleti)}."
    piu_vicina = next(iter(fascicolo.trovato.classifica), None)
    return Esito("non_trovato", risposta, motivo=motivo, forse=piu_vicina)
