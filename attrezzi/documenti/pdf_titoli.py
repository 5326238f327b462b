"""Le linee corte sopra una tabella di un PDF, che dicono di chi o di che cosa sono i prezzi."""

from __future__ import annotations

import re
from itertools import pairwise

from attrezzi.base.numeri import numeri
from attrezzi.documenti.pdf_parole import PASSO_DI_UN_PARAGRAFO, Linea, Pezzo, in_linee
from attrezzi.documenti.pdf_tabelle import STACCO, TabellaPdf, passo_tra, spazio_tra
from attrezzi.documenti.schede import TITOLI_DI_UNA_SCHEDA

# «Adulti», «Tariffe 2026»; non una frase, né il seguito di una.
FORMA_DI_UN_TITOLO = re.compile(r"[A-ZÀ-Ù].{0,59}(?<![.,;])")


def titolo_della_tabella(tabella: TabellaPdf, pagina: list[Pezzo]) -> str:
    """Dal titolo più lontano al più vicino: «ADULTI › Mattina». Niente, se non ne ha."""
    sopra = in_linee(pezzo for pezzo in pagina if pezzo.centro[1] < tabella.area.alto)
    dentro = in_linee(pezzo for pezzo in pagina if pezzo.centro[1] >= tabella.area.alto)
    linee = dentro[:1]  # la prima riga della tabella, a cui si mettono davanti i titoli
    while sopra and len(linee) <= TITOLI_DI_UNA_SCHEDA and fa_da_titolo(sopra[-1], linee[0]):
        linee.insert(0, sopra.pop())
    for n in range(len(linee) - 1, 0, -1):
        if sopra and stanno_con_la_prima([sopra[-1], *linee[:n]], linee[n]):
            linee = linee[n:]
            break
    return " › ".join(linea[0].testo for linea in linee[:-1])


def fa_da_titolo(linea: Linea, sotto: Linea) -> bool:
    """Una linea con un prezzo è un'altra voce: come titolo, lo presterebbe a quelle sotto."""
    testo = linea[0].testo
    if len(linea) > 1 or spazio_tra(linea, sotto) > STACCO:
        return False
    ha_un_prezzo = any(tipo == "prezzo" or "," in numero for numero, tipo in numeri(testo))
    return bool(FORMA_DI_UN_TITOLO.fullmatch(testo)) and not ha_un_prezzo


def stanno_con_la_prima(linee: list[Linea], sotto: Linea) -> bool:
    """Come la descrizione di una voce. Un titolo sta invece con ciò che lo segue."""
    passo = max(passo_tra(una, altra) for una, altra in pairwise(linee))
    return PASSO_DI_UN_PARAGRAFO * passo < passo_tra(linee[-1], sotto)


def sta_con_quella_sopra(sopra: Linea, linea: Linea, sotto: Linea) -> bool:
    return stanno_con_la_prima([sopra, linea], sotto)
