"""Saluti, ringraziamenti e richieste di aiuto: messaggi che non
hanno niente da cercare né da ricordare.
"""

from __future__ import annotations

from attrezzi.base.parole import PAROLE_VUOTE, parole

CONVENEVOLI = {
    "aiuto": "aiuto aiutami aiutarmi help",
    "grazie": (
        "grazie ringrazio thanks thank gentile gentilissimo gentilissima gentilissimi ok okay"
        " perfetto capito"
    ),
    "congedo": (
        "arrivederci arrivederla buonanotte presto vediamo serata giornata feste bye goodbye see"
    ),
    "saluto": (
        "ciao salve buongiorno buonasera buondi buon buona ehi hey hi hello scusa scusi scusate"
    ),
}
RIEMPITIVI = """tutti tutto mille tante tanto molto ancora buone pomeriggio giorno sera
    lavoro va stai state favore dopo domani bene prossima chiaro d accordo infinite
    serve bisogno puoi there you a lot very much good morning tomorrow"""


CHIEDONO_QUALCOSA = {"quando", "quanto", "dove", "quale", "quali", "non", "siete"}
MOMENTI = set("domani dopo sera serata giorno giornata pomeriggio presto feste".split())


def convenevole(messaggio: str) -> str:
    """Che tipo di convenevole è il messaggio; niente, se ha anche una sola parola in più."""
    dette = set(parole(messaggio))
    tipi = [tipo for tipo, voci in CONVENEVOLI.items() if dette & set(voci.split())]
    di_cortesia = " ".join([*CONVENEVOLI.values(), RIEMPITIVI]).split()
    if not tipi or dette.difference(di_cortesia, PAROLE_VUOTE):
        return ""
    if "?" in messaggio and dette & MOMENTI:  # «ok, e in serata?»
        return ""
    if dette & CHIEDONO_QUALCOSA and tipi[0] != "aiuto" and "grazie" not in dette:
        return ""
    return tipi[0]
