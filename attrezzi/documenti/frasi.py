"""Le frasi di una scheda, e i loro pezzi."""

from __future__ import annotations

import re

from attrezzi.base.giorni import per_esteso
from attrezzi.base.parole import frasi_di, parole
from attrezzi.base.punteggi import IndiceParole
from attrezzi.documenti.schede import Riga, Scheda
from attrezzi.documenti.struttura import intestazione

# In un listino scritto a mano ogni voce finisce con il suo numero, senza un punto.
FINE_VOCE = r"(?:(?<=[\d€])|(?<=euro)) *\n(?=[A-ZÀ-Ù])"


def frasi_della_scheda(scheda: Scheda) -> list[str]:
    """Le frasi tra cui si sceglie quella che decide, così come sono scritte. Una riga di tabella resta intera."""
    if scheda.riga:
        return [scheda.testo]
    testa = intestazione(Riga(scheda.testo.split("\n")[0], articolo=scheda.articolo)) if scheda.articolo else ""
    testa = testa if re.match(r"(?i)\W*art", testa) else "".join(t for t in scheda.titoli[-1:] if not scheda.articolo)
    testa = testa if re.match(rf"{re.escape(testa)}(\n|(?<=\.) )", scheda.testo) else ""
    frasi = []
    for blocco in re.split(rf"\n\s*\n(?![a-zà-ù])|(?:^|\n)\s*[-*•] |{FINE_VOCE}", scheda.testo[len(testa) :]):
        fine = 0
        for frase in frasi_di(su_una_riga := blocco.replace("\n", " ")):
            inizio = su_una_riga.index(frase, fine)
            frasi.append(blocco[inizio : (fine := inizio + len(frase))])
    return [frase for frase in frasi if parole(frase)] or [scheda.testo]


def frase_piu_vicina(scheda: Scheda, testo: str) -> str:
    """La frase che ha più parole in comune con il testo; tutta la scheda, se nessuna ne ha."""
    frasi = frasi_della_scheda(scheda)
    punteggi = IndiceParole(map(per_esteso, frasi)).cerca(testo)
    return frasi[max(punteggi, key=lambda i: punteggi[i])] if punteggi else scheda.testo


def proposizioni(testo: str) -> list[str]:
    """Divide alla punteggiatura, a «ma» e a «mentre», e a una «e» che porta un altro numero."""
    pause = r"[,;:.!?](?!\d)(?<!art\.)|\s(?:ma|mentre|invece|però)\s|\s(?:e|più)\s(?=\d+(?:,\d+)? ?(?:€|euro))"
    return [pezzo.strip() for pezzo in re.split(rf"(?i){pause}", testo) if pezzo.strip()]
