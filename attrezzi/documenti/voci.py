"""Le voci di un elenco, e le parole che lo aprono.

«Fumare» dice una cosa sotto «È vietato:», e il contrario sotto «È permesso:».
"""

from __future__ import annotations

import re
from typing import NamedTuple

from attrezzi.base.parole import frasi_di

# Un segno qualunque, anche di quelli che in Word sono un disegno; non «€», una parentesi o un «<».
UN_PALLINO = r"[^\w\s€$£%&#+=<>≤≥()\[\]«»\"“”'’.,;:!?/]"
# «- », «a) », «2. »
SEGNO_DI_UNA_VOCE = re.compile(rf" *(?:{UN_PALLINO}|\(?(?:[a-z]|\d{{1,2}})[.)]) +")
RIGA_CORTA = 0.6  # rispetto alla più lunga: una riga che finisce prima è andata a capo apposta
FINE_DI_UNA_FRASE = (".", ";", "!", "?")
LUNGHEZZA_DI_UNA_APERTURA = 300  # al più: va ripetuta davanti alle voci


class Elenco(NamedTuple):
    segno: str  # «-», «a)» oppure «1.»
    aperture: list[str]  # quelle degli elenchi che lo contengono, e poi la sua


def aperture(testo: str) -> dict[int, list[str]]:
    """Per il punto in cui comincia ogni voce, ciò che apre il suo elenco e quelli attorno."""
    trovate = {}
    elenchi: list[Elenco] = []
    sopra = ""  # l'ultima voce, o l'ultimo capoverso
    sopra_una_voce = False
    a_capo_apposta = False
    corta = RIGA_CORTA * max(map(len, testo.split("\n")))
    for riga in re.finditer(r"\S.*", testo):
        if segno := SEGNO_DI_UNA_VOCE.match(riga[0]):
            elenchi = con_la_voce(elenchi, tipo_di_segno(segno[0]), sopra, sopra_una_voce)
            trovate[riga.start() + segno.end()] = elenchi[-1].aperture
            sopra = riga[0][segno.end() :]
            sopra_una_voce = True
        elif riga[0][0].isupper() and (sopra_una_voce or a_capo_apposta):
            elenchi = []  # forse è ancora la voce di prima, ma un'apertura sbagliata fa più danno
            sopra = riga[0]
            sopra_una_voce = False
        else:
            sopra += f"\n{riga[0]}"
        a_capo_apposta = e_finita(riga[0]) or len(riga[0]) < corta
    return trovate


def con_la_voce(elenchi: list[Elenco], segno: str, sopra: str, e_una_voce: bool) -> list[Elenco]:
    """Gli elenchi aperti, dal più esterno, dopo una voce che ha quel segno."""
    con_i_due_punti = sopra.rstrip().endswith(":")
    segni = [elenco.segno for elenco in elenchi]
    if segno in segni:
        posto = segni.index(segno)
        if not con_i_due_punti:
            return elenchi[: posto + 1]
        elenchi = elenchi[:posto]
    apre = con_i_due_punti or not (e_una_voce or e_finita(sopra))
    apertura = ultima_frase(sopra) if apre else ""
    if not apertura:  # può essere il comma dopo, e non un elenco interno: non eredita niente
        return [*elenchi, Elenco(segno, [])]
    esterne = elenchi[-1].aperture if elenchi else []
    return [*elenchi, Elenco(segno, [*esterne, apertura])]


def tipo_di_segno(segno: str) -> str:
    """Uguale per «a)» e «b)», e per «1.» e «12.»."""
    return re.sub(r"\d+", "1", re.sub(r"[a-z]", "a", segno.strip()))


def e_finita(testo: str) -> bool:
    return not testo or testo.rstrip().endswith(FINE_DI_UNA_FRASE)


def ultima_frase(testo: str) -> str:
    frase = "".join(frasi_di(" ".join(testo.split()))[-1:])
    return frase if len(frase) <= LUNGHEZZA_DI_UNA_APERTURA else ""
