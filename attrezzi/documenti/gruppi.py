"""Le righe di una tabella che non sono dati, ma dicono di che cosa parlano quelle sotto."""

from __future__ import annotations

from attrezzi.base.giorni import GIORNI
from attrezzi.documenti.colonne import Celle, distinte

LUNGHEZZA_DI_UN_GRUPPO = 60
LUNGHEZZA_DEI_TITOLI = 150  # se non finiscono come una frase


def trova_gruppi(tabella: dict[int, Celle], inizio: int, colonne: Celle) -> dict[int, str]:
    """Per ognuna di quelle righe, il nome del gruppo che apre. Vale fino al prossimo."""
    gruppi = {}
    for i, (posto, celle) in enumerate(tabella.items()):
        if not apre_un_gruppo(celle, tabella.get(posto + 1, {}), tra_i_dati=i >= inizio):
            continue
        gruppi[posto] = distinte(celle)[0]
        sopra = tabella.get(posto - 1, {})
        if i <= inizio or not fa_da_nome(sopra):
            continue
        # Il nome prende due righe. Ma attaccata ai dati di prima, quella sopra è una loro nota.
        staccata = tabella.get(posto - 2, colonne) == colonne
        if staccata or sopra == celle:
            nome = " ".join(dict.fromkeys([*sopra.values(), *celle.values()]))
            gruppi[posto - 1] = nome
            gruppi[posto] = nome
    return gruppi


def apre_un_gruppo(celle: Celle, sotto: Celle, tra_i_dati: bool) -> bool:
    """Un giorno, o una riga tutta unita, subito sopra dei dati."""
    testo, *altri = distinte(celle)
    if altri or len(distinte(sotto)) < 2:
        return False
    e_un_giorno = testo.lower().startswith(GIORNI) and len(testo) <= LUNGHEZZA_DI_UN_GRUPPO
    return e_un_giorno or (tra_i_dati and fa_da_nome(celle))


def fa_da_nome(celle: Celle) -> bool:
    tutta_unita = len(celle) > 1 and len(distinte(celle)) == 1
    if not tutta_unita:
        return False
    testo = distinte(celle)[0]
    massimo = LUNGHEZZA_DI_UN_GRUPPO if testo.endswith((".", "!", "?")) else LUNGHEZZA_DEI_TITOLI
    return len(testo) <= massimo
