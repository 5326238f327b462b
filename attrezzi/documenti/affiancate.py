"""Più tabelle una accanto all'altra, come in un listino che deve stare in una pagina."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from attrezzi.documenti.colonne import Celle, distinte, e_gia_un_dato

RIGHE_DI_TITOLI = 5  # al più, sopra i nomi delle colonne


def separa_affiancate(tabella: dict[int, Celle]) -> Iterator[dict[int, Celle]]:
    """Dove i nomi delle colonne ricominciano da capo, comincia un'altra tabella."""
    righe = list(tabella.values())
    intestazione, inizi = intestazione_ripetuta(righe)
    if not inizi:
        yield tabella
        return
    ultima_colonna = max(max(celle) for celle in righe)
    for inizio, fine in pairwise([*inizi, ultima_colonna + 1]):
        parte = {}
        for n, (posto, celle) in enumerate(tabella.items()):
            sue = {colonna: testo for colonna, testo in celle.items() if inizio <= colonna < fine}
            titolo_di_tutte = n < intestazione and len(distinte(celle)) == 1
            if titolo_di_tutte:
                parte[posto] = {inizio: distinte(celle)[0]}
            elif sue:
                parte[posto] = sue
        yield parte


def intestazione_ripetuta(righe: list[Celle]) -> tuple[int, list[int]]:
    """La riga con i nomi, e la colonna da cui comincia ogni tabella. Nessuna, se è una sola."""
    for n, (riga, sotto) in enumerate(pairwise(righe[: RIGHE_DI_TITOLI + 2])):
        inizi = dove_ricomincia(riga)
        if not inizi or e_gia_un_dato(riga, sotto):
            continue
        sopra_solo_titoli = all(len(distinte(celle)) <= len(inizi) for celle in righe[:n])
        # Una colonna più a sinistra, con o senza nome, dice di che cosa parla l'intera riga.
        niente_a_sinistra = all(min(celle) >= inizi[0] for celle in righe)
        if sopra_solo_titoli and niente_a_sinistra:
            return n, inizi
    return 0, []


def dove_ricomincia(riga: Celle) -> list[int]:
    """In «Corso, Prezzo, Corso, Prezzo», le due colonne di «Corso»."""
    nomi = list(riga.values())
    volte = nomi.count(nomi[0])
    primi_nomi = nomi[: len(nomi) // volte]
    if volte == 1 or len(primi_nomi) == 1 or nomi != primi_nomi * volte:
        return []
    return list(riga)[:: len(primi_nomi)]
