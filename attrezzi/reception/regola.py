"""Le parole testuali di una regola, accanto a una risposta che ne dice troppo poco."""

from __future__ import annotations

from attrezzi.reception.bozza import segni
from attrezzi.reception.somme import conto_di
from attrezzi.reception.valori import Bozza, Citazione, Fascicolo

QUOTA_DA_RIPETERE = 0.5  # di una frase: con meno, può essere rimasta fuori una condizione


def con_la_regola(bozza: Bozza, fascicolo: Fascicolo) -> str:
    """La risposta, seguita dal conto rifatto e dalle frasi che non ha già detto."""
    risposta = bozza.risposta
    detti = segni(risposta)
    noti = detti | segni(fascicolo.quesito.capita)
    da_aggiungere = []
    for citazione in bozza.citazioni:
        suoi = segni(citazione.frase)
        poco_detta = len(suoi & noti) < QUOTA_DA_RIPETERE * len(suoi) and not citazione.scheda.riga
        decisiva = citazione in bozza.copiate or citazione in fascicolo.trovato.sulla_data
        if not detti or (poco_detta and decisiva):
            da_aggiungere.append(tra_virgolette(citazione))
    if conto := conto_di(bozza, fascicolo.quesito.testo):
        da_aggiungere.insert(0, f"Il conto: {conto}.")
    if da_aggiungere and risposta[-1].isalnum():
        risposta += "."
    return " ".join([risposta, *da_aggiungere])


def tra_virgolette(citazione: Citazione) -> str:
    return f"«{' '.join(citazione.frase.split())}»"
