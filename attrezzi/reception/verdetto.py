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
from attrezzi.reception.rilettura import (
    RISPONDE_DA_SOLA,
    Rilettore,
    come_documento,
    quanto_risponde,
)
from attrezzi.reception.valori import Bozza, Citazione, Quesito, fonti_di

DICE_SI = r"(?i)\W*(s[ìí]|si'|si(?=\W*$|[,.!:])|certo|certamente|yes)(?!\w)"  # non «Si paga»
# Senza la terza scelta, il modello dice di no anche davanti a una frase che parla d'altro.
DA_CAPO = """Document:
{documento}
A customer asked: "{domanda}"

What does the document answer? Reply Yes, No, or Unknown if it does not say."""
A_DUE_SCELTE = """Document:
{documento}
A customer asked: "{domanda}"

According to the document, what is the answer? Reply Yes or No."""
VERDETTO_CONFERMATO = 0.35  # su tre scelte: più che a caso
NO_SICURO = 2 / 3
FORSE_SI = 0.4  # con un sì così probabile, la frase non vale come un no
NO_SICURO_SOTTO = 0.05  # su due scelte, la probabilità del sì
NON_E_IL_VERDETTO = (
    "comincia con un sì o un no che, a una lettura da capo, le frasi citate non danno"
)


def dice_si(bozza: Bozza) -> bool:
    return bool(re.match(DICE_SI, bozza.risposta))


def dice_no(bozza: Bozza) -> bool:
    return parole(bozza.risposta)[:1] == ["no"]


def dubbio_sul_verdetto(
    bozza: Bozza, documento: str, quesito: Quesito, rilettore: Rilettore
) -> str:
    """Perché il sì o il no non regge; niente, se regge o se la risposta non ne dà uno."""
    if not (dice_si(bozza) or dice_no(bozza)):
        return ""
    # Non si sa a quale parte vada: basta che lo dia una.
    for parte in quesito.parti or [quesito.testo]:
        domanda = domanda_intera(quesito._replace(testo=parte))
        lettura = rilettore(DA_CAPO.format(documento=documento, domanda=domanda))
        concorda = lettura.si if dice_si(bozza) else lettura.no
        if concorda >= VERDETTO_CONFERMATO:
            break
    else:
        return NON_E_IL_VERDETTO
    if dice_si(bozza) and frase_che_nega(bozza, quesito, rilettore):
        return "comincia con un sì, ma una delle frasi citate dice di no"
    return ""


def frase_che_nega(bozza: Bozza, quesito: Quesito, rilettore: Rilettore) -> Citazione | None:
    if quesito.parti:  # non si sa a quale parte vada il sì, o il no
        return None
    fonti = fonti_di(bozza.citazioni)
    accanto = [citazione for citazione in bozza.copiate if citazione.scheda in fonti]
    for citazione in list(dict.fromkeys([*bozza.citazioni, *accanto]))[:MAX_FRASI]:
        if nega(come_documento([citazione]), domanda_intera(quesito), rilettore):
            return citazione
    return None


def nega(documento: str, domanda: str, rilettore: Rilettore) -> bool:
    """Vero se il documento dà un no sicuro.

    Se la domanda chiede anche altro, come un prezzo, il modello esita tra «no» e «non lo dice».
    Allora gli si chiede una cosa alla volta: sì o no? e il documento parla proprio di questo?
    """
    lettura = rilettore(DA_CAPO.format(documento=documento, domanda=domanda))
    if lettura.no >= NO_SICURO:
        return True
    if lettura.si >= FORSE_SI:
        return False
    if rilettore(A_DUE_SCELTE.format(documento=documento, domanda=domanda)).si >= NO_SICURO_SOTTO:
        return False
    return quanto_risponde(documento, domanda, rilettore, RISPONDE_DA_SOLA) > 0
