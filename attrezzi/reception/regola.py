"""Le parole testuali di una regola, accanto a una risposta che ne dice troppo poco."""

from __future__ import annotations

from attrezzi.base.parole import piene
from attrezzi.reception.bozza import segni
from attrezzi.reception.prezzi import prezzi_in
from attrezzi.reception.somme import conto_di
from attrezzi.reception.valori import Bozza, Citazione, Fascicolo

QUOTA_DA_RIPETERE = 0.5  # di una frase: con meno, può essere rimasta fuori una condizione


def con_la_regola(bozza: Bozza, fascicolo: Fascicolo) -> str:
    """La risposta, seguita dal conto rifatto e dalle frasi che non ha già detto."""
    risposta = bozza.risposta
    noti = segni(risposta) | segni(fascicolo.quesito.capita)
    secca = not piene(risposta)  # «Sì», «€ 13»: non si vede di che cosa parla
    da_aggiungere = []
    for citazione in bozza.citazioni:
        poco_detta = ne_tace_un_pezzo(citazione, noti) and not citazione.scheda.riga
        decisiva = citazione in bozza.copiate or citazione in fascicolo.trovato.sulla_data
        if secca or (poco_detta and decisiva):
            da_aggiungere.append(tra_virgolette(citazione))
    if conto := conto_di(bozza, fascicolo.quesito.testo):
        da_aggiungere.insert(0, f"Il conto: {conto}.")
    if da_aggiungere and risposta[-1].isalnum():
        risposta += "."
    return " ".join([risposta, *da_aggiungere])


def ne_tace_un_pezzo(citazione: Citazione, noti: frozenset[str]) -> bool:
    """Della frase, o delle parole che aprono il suo elenco."""
    for pezzo in citazione.per_intero:
        if len(segni(pezzo) & noti) < QUOTA_DA_RIPETERE * len(segni(pezzo)):
            return True
    return False


def tra_virgolette(citazione: Citazione) -> str:
    """Un prezzo sta sotto il suo titolo: la stessa voce, sotto un altro, può averne un altro."""
    titoli = citazione.scheda.titoli if prezzi_in(citazione.frase) else []
    frase = " ".join(citazione.per_intero)
    percorso = [titolo for titolo in titoli if titolo not in frase]
    return f"«{' › '.join([*percorso, frase])}»"
