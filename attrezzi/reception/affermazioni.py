"""Che cosa afferma una risposta: il codice sceglie i pezzi, e il modello li rilegge."""

from __future__ import annotations

from attrezzi.base.giorni import per_esteso
from attrezzi.base.numeri import NON_NUMERI, in_cifre
from attrezzi.base.parole import parole, piene
from attrezzi.documenti.frasi import proposizioni
from attrezzi.reception.bozza import segni

# Una proposizione si rilegge da sola se ha almeno tante parole nuove, e sono almeno questa quota.
PAROLE_NUOVE = 2
QUOTA_DI_NUOVE = 0.5


def affermazioni_di(risposta: str, documento: str, domanda: str) -> list[str]:
    """La risposta, e poi ogni suo pezzo che non usa le parole del documento né della domanda.

    Un pezzo così può essere un'aggiunta, oppure la stessa cosa in altre parole. Dentro una frase
    quasi tutta vera, un modello piccolo non lo nota.
    """
    intera = senza_il_verdetto(risposta)
    if not intera:
        return []
    note = piene(per_esteso(f"{documento} {domanda}"))
    affermazioni = [intera]
    for pezzo in proposizioni(intera):
        if segni(pezzo) != segni(intera) and ha_parole_nuove(pezzo, note):
            affermazioni.append(pezzo)
    return affermazioni


def senza_il_verdetto(risposta: str) -> str:
    """Toglie un «Sì» o un «Purtroppo no» in apertura: lontano dalla domanda non dice niente."""
    for pezzo in proposizioni(risposta):
        if segni(pezzo):
            return risposta[risposta.index(pezzo) :]
    return ""


def ha_parole_nuove(pezzo: str, note: set[str]) -> bool:
    sue = piene(in_cifre(pezzo))
    nuove = sue - note
    return len(nuove) >= PAROLE_NUOVE and len(nuove) >= QUOTA_DI_NUOVE * len(sue)


def parole_in_prestito(risposta: str, documento: str, domanda: str) -> set[str]:
    """Le parole che la risposta prende dalla domanda, perché il documento non le ha.

    Possono essere sinonimi, oppure il modo in cui una regola su altro passa per quella chiesta.
    """
    riprese = piene(risposta) & piene(domanda)
    return riprese - piene(per_esteso(documento))


def con_i_numeri_in_cifre(testo: str) -> str:
    """Un modello piccolo non sa che le sette di sera sono le 19:00. Il codice sì."""
    senza_equivoci = NON_NUMERI.sub(" ", testo)
    gia_in_cifre = parole(in_cifre(senza_equivoci)) == parole(senza_equivoci)
    return testo if gia_in_cifre else in_cifre(testo)
