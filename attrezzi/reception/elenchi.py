"""Le domande che vogliono un elenco intero, come «Quali corsi fate?»."""

from __future__ import annotations

import re
from pathlib import Path

from attrezzi.base.convenevoli import CONVENEVOLI
from attrezzi.base.giorni import GIORNI, giorni_in
from attrezzi.base.parole import piene, radici
from attrezzi.base.terminale import avvisa
from attrezzi.documenti.schede import Scheda

# «Quali corsi», «tutti i prezzi»
APRE_UN_ELENCO = re.compile(r"(?i)\b(quali|che \w+[ie]|elenc\w+|lista|tutt[ie] (i|gli|le))\b")
NOME_DI_COLONNA = re.compile(r"(?:^|\n|; )([^:;\n]+): ")  # «Corso: »
DA_ELENCO = (
    "offrite proponete organizzate tenete disponibili elenco elenca elencami lista mostrami dimmi"
    " sapere programma"
)
MAX_ELENCO = 60


def tutte_quelle_di(domanda: str, schede: list[Scheda]) -> list[Scheda]:
    """Le schede di un file, di un titolo, di una colonna o di una
    voce, se la domanda non nomina nient'altro.
    """
    giorni = giorni_in(domanda)
    servizio = set(radici(" ".join([DA_ELENCO, *GIORNI, *CONVENEVOLI.values()])))
    nomi = piene(domanda) - servizio or set(radici(domanda)) & set(radici("prezzi orari"))
    if not (nomi and APRE_UN_ELENCO.search(domanda)):
        return []

    def etichette(scheda: Scheda) -> str:
        colonne = NOME_DI_COLONNA.findall(scheda.testo) if scheda.riga else []
        prima_cella = scheda.testo.split("\n")[-1].split("; ")[0] if scheda.riga else ""
        return " ".join([Path(scheda.file).stem, scheda.titolo, *colonne, prima_cella])

    fuori_dagli_articoli = [scheda for scheda in schede if not scheda.articolo]
    gruppo = [s for s in fuori_dagli_articoli if nomi.issubset(radici(etichette(s)))]
    # Gli orari sono quelli di apertura, non una colonna.
    if nomi == set(radici("orari")) or len(gruppo) < 2:
        return []
    gruppo = [scheda for scheda in gruppo if not giorni or giorni & giorni_in(scheda.testo)]
    if len(gruppo) > MAX_ELENCO:
        avvisa(
            f"Le voci sono {len(gruppo)}: mostro le prime {MAX_ELENCO}. Le altre sono in"
            f" {gruppo[-1].file}."
        )
    return [scheda._replace(punteggio=1.0) for scheda in gruppo[:MAX_ELENCO]]
