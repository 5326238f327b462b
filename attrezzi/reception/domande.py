"""Che cosa si capisce di una domanda dalla sua grammatica e dalle parole dei documenti."""

from __future__ import annotations

import re
from itertools import islice

from attrezzi.base.parole import parole, piene, radici
from attrezzi.base.punteggi import IndiceParole
from attrezzi.documenti.frasi import proposizioni
from attrezzi.memoria.confidenze import INTERROGATIVI, PREPOSIZIONI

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


def domanda_chiusa(domanda: str) -> bool:
    """Vero se almeno una parte della domanda vuole un sì o un no."""
    aperta = rf"(?i)({PREPOSIZIONI} |e |ma |ciao )*({INTERROGATIVI}|quant[aeio'’]|wh\w+|how\b|mi \w+(i|te)\b|dimmi)"
    pezzi = [pezzo for pezzo in proposizioni(domanda) if parole(pezzo)]
    chiusi = [pezzo for pezzo in pezzi if not re.match(aperta, pezzo)]
    chiede = r"(?i)\b(poss\w+|pu[òo]|puoi|devo|c['’]è|avete|serve|bisogna|è (possibile|permesso)|vero|giusto|can|do)\b"
    in_fondo = r"(?i)\b(quanto|quando|dove)\b"
    return any(re.search(chiede, pezzo) for pezzo in chiusi) or (
        chiusi == pezzi and len(parole(domanda)) > 2 and "?" in domanda and not re.search(in_fondo, domanda)
    )
