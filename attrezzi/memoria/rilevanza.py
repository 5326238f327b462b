"""Quali ricordi contano per una domanda, secondo il modello.

L'embedder non sa che «sono celiaca» c'entra con le barrette del bar; il modello spesso sì.
"""

from __future__ import annotations

import string
from collections import defaultdict

from attrezzi.base.testo import conta_token
from attrezzi.memoria.archivio import Ricordo, in_ordine
from attrezzi.modelli.chat import senza_ragionamento
from attrezzi.modelli.modello import Modello
from attrezzi.modelli.si_o_no import prime_parole

QUALE_CONTA = (
    "A customer told us these things, oldest first:\n{ricordi}\n\n"
    'The customer now asks: "{domanda}"\n'
    "Which of those things matters most for the answer? Reply with its letter only."
)
RICORDI_DA_FAR_LEGGERE = 20  # a ognuno tocca una lettera
RICORDI_INDICATI = 2  # pochi: se il modello sbaglia, gli altri posti restano alla ricerca


def indicati_dal_modello(modello: Modello, domanda: str, ricordi: list[Ricordo]) -> list[str]:
    """Gli id dei ricordi che il modello indica, dal più probabile. Può non indicarne nessuno."""
    spazio = modello.spazio - conta_token(QUALE_CONTA + domanda)
    per_lettera = dict(zip(string.ascii_uppercase, in_ordine(ricordi, spazio), strict=False))
    if not per_lettera:
        return []
    righe = [f"{lettera}. {ricordo.testo}" for lettera, ricordo in per_lettera.items()]
    richiesta = QUALE_CONTA.format(ricordi="\n".join(righe), domanda=domanda)

    voti: dict[str, float] = defaultdict(float)
    for risposta, probabilita in risposte_possibili(modello, richiesta).items():
        lettera = risposta.strip(string.punctuation + string.whitespace)
        if lettera in per_lettera:
            voti[per_lettera[lettera].id] += probabilita
    classifica = sorted(voti, key=lambda id_del_ricordo: -voti[id_del_ricordo])
    return classifica[:RICORDI_INDICATI]


def risposte_possibili(modello: Modello, richiesta: str) -> dict[str, float]:
    """Un server tuo ne dà diverse, con la loro probabilità. Gli altri, una sola."""
    modello.verifica()
    if modello.in_casa and not modello.ragiona_sempre:
        inizi = prime_parole(modello, richiesta)
        if inizi:
            return inizi
    return {senza_ragionamento(str(modello.llm.call(richiesta))): 1.0}
