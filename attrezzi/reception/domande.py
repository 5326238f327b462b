"""Che cosa si capisce di una domanda dalla sua grammatica e dalle parole dei documenti."""

from __future__ import annotations

import re
from itertools import islice

from attrezzi.base.parole import piene, radici
from attrezzi.base.punteggi import IndiceParole
from attrezzi.documenti.frasi import proposizioni
from attrezzi.memoria.confidenze import PREPOSIZIONI

CHIEDE_UN_DATO = (
    r"(?i)\b(?:quant[aeio]?|qn[td]|quando|dove?|qual[ei]?|come?|cosa?|perch[eé]|che or[ae]|wh\w+|how)\b"
    rf"|(?:^|\b{PREPOSIZIONI} )(?:che|chi)\b"
)
CHIEDE_UN_PERMESSO = (
    r"(?i)\b(poss\w+|potrei|pu[òo]|puoi|devo|c['’]è|ci sono|avete|siete|serv[eo]\w*|bisogna|can|do|is)\b"
)
PER_SAPERE = r"(?i)\b(sapere|chiedere|dir(e|mi)|spiegar\w+|legger\w+|mi (dite|spiegate|leggete))\b"
ELENCO_DI_VOCI = r"\b\w+(?:(?:, | [eo] )(?:il |l[aeo] |l['’])?\w+)+"
UN_NOME = (
    r"(?i)\b(?:il|l[aeo]?|i|gli|un[ao]?|di|a|per|con|che|quale|(?:de|a|da|ne|su)(?:l|ll[aeo]?|i|gli))[ '’](?=(\w+))"
)


def alternative(documenti: IndiceParole, una: str, altre: set[str]) -> set[str]:
    """Quali delle altre radici stanno, da qualche parte, al posto della prima: «mensile» e «annuale» lo fanno.

    Vuol dire subito dopo la stessa parola («abbonamento», «Corso:», «euro per»), o in uno stesso elenco.
    """

    def posti(radice: str) -> set[str]:
        trovati = set()
        for testo in (documenti.testi[i] for i in islice(documenti.dove.get(radice, {}), 30)):
            for prima, dopo in re.findall(
                r"\b(?=([^\W\d]+)(?::? |(?<=euro) per (?:il |l[ao] |l['’]))([^\W\d]+))", testo
            ):
                trovati |= set(radici(prima)) if radici(dopo) == [radice] else set()
            trovati |= {voci for voci in re.findall(ELENCO_DI_VOCI, testo) if radice in radici(voci)}
        return trovati

    suoi = posti(una)
    return {altra for altra in altre if suoi & posti(altra)}


def nomi_ignoti(domanda: str, documenti: IndiceParole) -> set[str]:
    """Le cose che la domanda nomina, dopo un articolo o una preposizione, e i documenti mai."""
    return piene(" ".join(re.findall(UN_NOME, domanda))) - documenti.dove.keys()


def domanda_aperta(domanda: str) -> bool:
    """Vero se la domanda chiede quanto, quando, dove... e nessuna sua parte vuole un sì o un no."""
    return bool(re.search(CHIEDE_UN_DATO, domanda)) and not domanda_chiusa(domanda)


def domanda_chiusa(domanda: str) -> bool:
    """Vero se una parte della domanda comincia a chiedere, come «posso...», prima di ogni «quanto» o «quando»."""
    inizi = [re.split(CHIEDE_UN_DATO, pezzo)[0] for pezzo in proposizioni(domanda)]
    if re.search(CHIEDE_UN_DATO, domanda):
        return any(re.search(CHIEDE_UN_PERMESSO, inizio) and not re.search(PER_SAPERE, inizio) for inizio in inizi)
    un_verbo = r"(?i)\b(è|e'|sono|va|vanno|vale|costa|si \w+|\w+[aei]te|vero|giusto|compres\w|inclus\w)(?!\w)"
    chiede = re.search(CHIEDE_UN_PERMESSO, domanda) or ("?" in domanda and re.search(un_verbo, domanda))
    return bool(chiede) and (not re.search(PER_SAPERE, domanda) or " se " in domanda)
