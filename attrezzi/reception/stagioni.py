"""Un listino ripete le sue voci per ogni stagione: per una data ne vale una sola."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from attrezzi.base.giorni import MESI
from attrezzi.base.parole import piene, radici
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.calendario import Periodo, che_coprono, periodi_in


def di_stagione(
    schede: Sequence[Scheda], chiesti: tuple[Periodo, ...], oggi: date
) -> tuple[Scheda, ...]:
    """Toglie una scheda che parla di altre date, ma solo se ne ha una gemella per quelle chieste.

    Così una data che non è una stagione, come «aggiornato a marzo», non fa sparire niente.
    """
    if not chiesti:
        return tuple(schede)
    voci_coperte = set()
    per_altre_date = set()
    for scheda in schede:
        if che_coprono(scheda.con_i_titoli, chiesti, oggi):
            voci_coperte.add(voce_senza_date(scheda))
        elif periodi_in(scheda.con_i_titoli, oggi):
            per_altre_date.add(scheda)
    superate = {scheda for scheda in per_altre_date if voce_senza_date(scheda) in voci_coperte}
    return tuple(scheda for scheda in schede if scheda not in superate)


def voce_senza_date(scheda: Scheda) -> tuple[str, frozenset[str]]:
    """Ciò che due gemelle hanno uguale: il file, e le parole che non sono cifre né mesi."""
    mesi = radici(" ".join(MESI))
    return scheda.file, frozenset(piene(scheda.testo).difference(mesi))
