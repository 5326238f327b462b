"""Un modello piccolo a volte prende una cifra da una frase, e ne copia un'altra."""

from __future__ import annotations

from attrezzi.base.numeri import NON_NUMERI, numeri
from attrezzi.reception.bozza import MAX_FRASI, appoggi_di, frasi_del_fascicolo
from attrezzi.reception.cifre import si_trova
from attrezzi.reception.note import domanda_intera
from attrezzi.reception.prezzi import prezzi_in
from attrezzi.reception.rilettura import (
    RISPONDE_DA_SOLA,
    Rilettore,
    come_documento,
    quanto_risponde,
)
from attrezzi.reception.valori import Bozza, Citazione, Fascicolo, Quesito, fonti_di


def con_le_frasi_delle_cifre(bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore) -> Bozza:
    """Cita l'unica frase del prompt che ha una cifra rimasta senza fonte, se risponde alla domanda.

    Non per un prezzo: in un listino, chi rilegge non distingue una voce da quella accanto.
    """
    if bozza.si_astiene:
        return bozza
    quesito = fascicolo.quesito
    testi = [quesito.testo, *(fonte.con_i_titoli for fonte in fonti_di(bozza.citazioni))]
    note = set(numeri("\n".join(testi)))
    dette = numeri(NON_NUMERI.sub(" ", bozza.risposta))
    senza_fonte = [cifra for cifra in dette if not si_trova(cifra, note)]
    if not senza_fonte:
        return bozza
    tutte = frasi_del_fascicolo(fascicolo)
    trovate = []
    for cifra in senza_fonte:
        sue = [citazione for citazione in tutte if si_trova(cifra, set(numeri(citazione.frase)))]
        if len(sue) == 1 and not prezzi_in(sue[0].frase) and risponde(sue[0], quesito, rilettore):
            trovate += sue
    if not trovate:
        return bozza
    # Prendono il posto di quelle copiate, che restano solo se spiegano il resto della risposta.
    citazioni = appoggi_di(bozza.risposta, quesito.capita, trovate[:MAX_FRASI], [], tutte)
    return bozza._replace(citazioni=tuple(citazioni), copiate=(*trovate, *bozza.copiate))


def risponde(citazione: Citazione, quesito: Quesito, rilettore: Rilettore) -> bool:
    """Alla domanda, o a una delle sue parti."""
    documento = come_documento([citazione])
    for parte in quesito.parti or [quesito.testo]:
        domanda = domanda_intera(quesito._replace(testo=parte))
        if quanto_risponde(documento, domanda, rilettore, RISPONDE_DA_SOLA):
            return True
    return False
