"""Il «Sì» o il «No» che apre una risposta, messo alla prova di una lettura che non l'ha visto.

Davanti a una risposta già scritta un modello piccolo tende a confermare un sì e a dubitare di un
no; e tra un permesso e un divieto vede solo il permesso. Per questo risponde da capo, una frase
alla volta.
"""

from __future__ import annotations

import re

from attrezzi.base.parole import parole
from attrezzi.reception.bozza import MAX_FRASI
from attrezzi.reception.note import domanda_intera
from attrezzi.reception.rilettura import Rilettore, come_documento
from attrezzi.reception.valori import Bozza, Citazione, Quesito, fonti_di

DICE_SI = r"(?i)\W*(s[ìí]|si'|si(?=\W*$|[,.!:])|certo|certamente|yes)(?!\w)"  # non «Si paga»
DA_CAPO = """Document:
{documento}
A customer asked: "{domanda}"

According to the document, what is the answer? Reply Yes or No."""
NO_SICURO_SOTTO = 0.05  # la probabilità del sì


def dice_si(bozza: Bozza) -> bool:
    return bool(re.match(DICE_SI, bozza.risposta))


def dice_no(bozza: Bozza) -> bool:
    return parole(bozza.risposta)[:1] == ["no"]


def si_smentito(bozza: Bozza, quesito: Quesito, rilettore: Rilettore) -> bool:
    """Vero se la risposta comincia con un sì, e una delle sue frasi dice di no."""
    if not dice_si(bozza):
        return False
    return frase_che_nega(bozza, quesito, rilettore) is not None


def ragione_del_no(bozza: Bozza, quesito: Quesito, rilettore: Rilettore) -> Citazione | None:
    """Se la risposta comincia con un no, la frase che lo dice anche da sola."""
    if not dice_no(bozza):
        return None
    return frase_che_nega(bozza, quesito, rilettore)


def frase_che_nega(bozza: Bozza, quesito: Quesito, rilettore: Rilettore) -> Citazione | None:
    if quesito.parti:  # non si sa a quale parte vada il sì, o il no
        return None
    fonti = fonti_di(bozza.citazioni)
    accanto = [citazione for citazione in bozza.copiate if citazione.scheda in fonti]
    for citazione in list(dict.fromkeys([*bozza.citazioni, *accanto]))[:MAX_FRASI]:
        documento = come_documento([citazione])
        richiesta = DA_CAPO.format(documento=documento, domanda=domanda_intera(quesito))
        if rilettore(richiesta) < NO_SICURO_SOTTO:
            return citazione
    return None
