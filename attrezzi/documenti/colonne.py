"""Quale riga di una tabella dà i nomi alle colonne."""

from __future__ import annotations

import re
from itertools import pairwise

Celle = dict[int, str]  # le celle piene di una riga, ognuna con la sua colonna

NUMERO_NON_ANNO = re.compile(r"\b(?!20\d\d\b)\d+")  # «45», ma non «2027»
PAROLE_DI_UN_NOME = 6  # una cella che ne ha di più è una frase


def distinte(celle: Celle) -> list[str]:
    """Le celle unite valgono per una."""
    return list(dict.fromkeys(celle.values()))


def forma(cella: str) -> str:
    """Una cella con # al posto dei numeri. Un anno resta: può essere il nome di una colonna."""
    return NUMERO_NON_ANNO.sub("#", cella)


def solo_nomi(celle: Celle) -> bool:
    return not any(carattere.isdigit() for cella in celle.values() for carattere in cella)


def trova_colonne(righe: list[Celle]) -> tuple[int, Celle]:
    """Dove comincia la tabella, sotto gli eventuali titoli, e i nomi delle colonne se li ha."""
    meta = max((len(distinte(riga)) for riga in righe), default=0) / 2
    for i, (riga, sotto) in enumerate(pairwise(righe)):
        if nomi := su_due_righe(riga, sotto, e_la_prima=i == 0):
            return i + 1, nomi
        e_un_titolo = len(distinte(riga)) <= meta or (solo_nomi(sotto) and max(sotto) > max(riga))
        if not e_un_titolo:
            return i, {} if e_gia_un_dato(riga, sotto) else riga
    return 0, {}


def e_gia_un_dato(riga: Celle, sotto: Celle) -> bool:
    """Come «Mensile; 45» sopra «Annuale; 400», o «Arrivo; dalle 15:00» in un elenco di voci."""
    if any(cella != forma(cella) == forma(sotto.get(c, "")) for c, cella in riga.items()):
        return True
    if len(riga) != 2:
        return False
    voce, valore = riga.values()
    continua_la_voce = voce[0].isupper() and valore[0].islower() and " " in valore
    return "#" in forma(valore) or continua_la_voce or len(valore.split()) > PAROLE_DI_UN_NOME


def su_due_righe(riga: Celle, sotto: Celle, e_la_prima: bool) -> Celle:
    """I nomi di un'intestazione come «Prezzo» sopra «Soci» e «Ospiti»; niente, se non lo è."""
    prima = min(riga | sotto)
    if prima not in sotto and solo_nomi(sotto):
        riga = distesa(riga, sotto)
    divisa = any(riga[c] == riga.get(c + 1) and sotto.get(c) != sotto.get(c + 1) for c in riga)
    if not divisa or (len(distinte(riga)) == 1 and prima in riga):
        return {}
    stessa_voce = prima not in sotto or sotto[prima] == riga.get(prima) == forma(sotto[prima])
    if not (solo_nomi(sotto) or (stessa_voce and e_la_prima)):
        return {}
    nomi = {}
    for c, nome in sorted((riga | sotto).items()):
        nomi[c] = nome if riga.get(c, nome) == nome else f"{riga[c]} {nome}"
    return nomi


def distesa(riga: Celle, sotto: Celle) -> Celle:
    """Chi non unisce le celle lascia vuote quelle a destra del nome: vale anche per loro."""
    piena = dict(riga)
    for c in sorted(sotto):
        if c not in piena and c - 1 in piena and c - 1 in sotto:
            piena[c] = piena[c - 1]
    return piena


def nuove_colonne(riga: Celle, sotto: Celle, sopra: list[Celle]) -> bool:
    """Vero per una riga di nomi che ne ripete uno di sopra, o che passa tra prezzi e orari."""
    dati_sotto = tipi_di_dato([sotto])
    dati_sopra = tipi_di_dato(sopra)
    if tipi_di_dato([riga]) or not (dati_sotto and dati_sopra):
        return False
    _, nomi_sopra = trova_colonne(sopra)
    if set(riga.values()) & set(nomi_sopra.values()):
        return True
    return ("orari" in dati_sotto) != ("orari" in dati_sopra)


def tipi_di_dato(righe: list[Celle]) -> set[str]:
    forme = [forma(cella) for celle in righe for cella in celle.values()]
    return {"orari" if "#:#" in cella else "numeri" for cella in forme if "#" in cella}
