"""Riconoscere una richiesta di dimenticare, e che cosa riguarda."""

from __future__ import annotations

import re
from typing import NamedTuple

from attrezzi.base.parole import parole, radici

CORTESIA = (
    r"(?:(?:ciao|scusa|senti|ok|ora|adesso|e|ma|anzi|per favore|per piacere|per cortesia|ti prego|vi prego|please) )*"
)
PREAMBOLO = (
    r"(?:(?:voglio|vorrei|desidero|chiedo|esigo|preferisco|ti chiedo|vi chiedo) (?:che (?:tu |voi |lei )?|di )?"
    r"|(?:mi )?(?:puoi|puo|potete|potresti|potreste|potrebbe|devi|deve|dovete|posso|come faccio a|come posso|di) )?"
)
DIMENTICA = r"(?:dimentic(?:a|hi|ate|hiate|are|ar)|scord(?:a|i|ate|iate|are|ar))(?:mi|ti|vi|lo|si|telo)?|forget"
CANCELLA = r"(?:cancell|elimin|rimuov|togli)(?:a|i|e|ate|ete|iate|are|ere)?(?:mi)?|delete|erase"
# Che cosa si può cancellare della memoria: «cancella la prenotazione» parla d'altro.
DELLA_MEMORIA = (
    r"\b(dati|my data|ricord[oi]|memoria|informazion[ei]|profilo|cronologia|dett[oa]|scritto|sai|sapete|said)\b"
)
PROPRIO_TUTTO = r"\b(tutt.|dati|data|ricordi|informazioni|profilo|everything|me|(la|mia) memoria)\b|\wmi\b"
CORNICE = """quello cio cose tutto tutta tutti tutte dati data ricordo ricordi memoria informazione informazioni profilo
    cronologia detto detta scritto raccontato sai sapete sa avete personali salvati salvato riguardo riguarda proposito
    circa fatto favore piacere cortesia grazie pure subito vostri vostra sistemi archivio riguardano prima appena
    what said about all my everything me please told you"""


class Richiesta(NamedTuple):
    tutto: bool
    argomento: str  # se manca, e non è «tutto», si intende l'ultima cosa detta


def richiesta_di_oblio(messaggio: str) -> Richiesta | None:
    """Solo un ordine o una preghiera: «ho dimenticato la password» e «non dimenticare» non lo sono."""
    for pezzo in re.split(r"[.;!?]\s|,\s(?=\D)", messaggio):
        testo = " ".join(parole(pezzo))
        if trovata := re.fullmatch(rf"{CORTESIA}{PREAMBOLO}(?:({DIMENTICA})|{CANCELLA})\b(.*)", testo):
            resto = trovata[2].split()
            argomento = " ".join(parola for parola in resto if radici(parola) and parola not in CORNICE.split())
            tutto = not argomento and bool(re.search(PROPRIO_TUTTO, testo))
            ordine = trovata[1] and not re.search(r"\b(posso|faccio)\b", testo[: trovata.start(1)])
            if ordine or re.search(DELLA_MEMORIA, testo) or (tutto and resto):
                return Richiesta(tutto, argomento)
    return None
