"""Saluti, ringraziamenti e richieste di aiuto: messaggi che non hanno niente da cercare né da ricordare."""

from __future__ import annotations

from attrezzi.base.parole import PAROLE_VUOTE, parole

CONVENEVOLI = {
    "aiuto": "aiuto aiutami aiutarmi help",
    "grazie": "grazie ringrazio thanks thank gentile gentilissimo gentilissima gentilissimi ok okay perfetto capito",
    "congedo": "arrivederci arrivederla buonanotte presto vediamo serata giornata feste bye goodbye see",
    "saluto": "ciao salve buongiorno buonasera buondi buon buona ehi hey hi hello scusa scusi scusate",
}
RIEMPITIVI = """tutti tutto mille tante tanto molto ancora buone pomeriggio giorno sera lavoro va stai state favore dopo
    domani bene prossima chiaro d accordo infinite serve bisogno puoi there you a lot very much good morning tomorrow"""


def convenevole(messaggio: str) -> str:
    """Che tipo di convenevole è il messaggio; niente, se dice anche altro."""
    dette = set(parole(messaggio))
    tipi = [tipo for tipo, voci in CONVENEVOLI.items() if dette & set(voci.split())]
    altre = dette - set(" ".join([*CONVENEVOLI.values(), RIEMPITIVI]).split()) - PAROLE_VUOTE
    chiede = dette & {"quando", "quanto", "dove", "quale", "quali", "non", "siete"}
    if "?" in messaggio and dette & set("domani dopo sera serata giorno giornata pomeriggio presto feste".split()):
        return ""  # «ok, e in serata?»
    return tipi[0] if tipi and not altre and (not chiede or tipi[0] == "aiuto" or "grazie" in dette) else ""
