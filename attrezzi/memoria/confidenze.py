"""I pezzi di un messaggio che possono essere fatti, e la
regola che vale quando manca un modello.
"""

from __future__ import annotations

import re

from attrezzi.base.convenevoli import convenevole
from attrezzi.base.dizionario import esiste, lemma
from attrezzi.base.parole import PAROLE_VUOTE, frasi_di, parole
from attrezzi.memoria.richieste import puo_chiedere_di_dimenticare
from attrezzi.memoria.segreti import puo_dire_un_segreto

# In chat il punto di domanda spesso manca, e anche la virgola: «ho il mensile posso sospenderlo».
APRONO = r"(?<!non )\b(?:posso|potrei|quant[aeio]|c['’]è|vorrei sapere)\b"
CHIEDONO = (
    rf"{APRONO}|(?<!non )\b(?:può|puoi|a che|potete|avete|siete|fate|mi (?:dici|dai|sai|\w+te))\b"
)
PAUSA = re.compile(
    rf"(?i),? (?:e|ma|quindi) (?=[^,;:]{{0,80}}(?:{CHIEDONO}))"
    rf"|[,;:] |(?<=\?) |[ ,;:.…–-]{{1,5}}(?={APRONO})"
)
INTERROGATIVI = r"chi|che|cos[a'’]|com[e'’]|dov[e'’]|quando|perch[eé]|qual[ei]?|how|what|when|where"
SEMBRA_UNA_DOMANDA = re.compile(rf"(?i)^(?:e |ma |a |di )?(?:{INTERROGATIVI})\b|{CHIEDONO}")
PRIMA_PERSONA = {"ho", "sono", "mi", "io", "vorrei", "am", "have"}
POSSESSIVI = {"mio", "mia", "miei", "mie", "my"}
PAROLE_CON_UN_POSSESSIVO = 4  # «mia sorella» da solo non dice niente
PAROLE_DI_UN_DISCORSO = 6  # una ricerca, come «prezzo sauna», ne ha meno
PAROLE_DI_UNA_FRASE_SEMPLICE = 12
APRONO_UNA_SUBORDINATA = {"che", "se"}


def pezzi_senza_domanda(
    messaggio: str, minimo_di_parole: int = 2, frasi_intere: bool = False
) -> list[str]:
    """Una frase chiusa da un punto resta intera.

    Le altre si dividono dove può cominciare una domanda, a meno che si vogliano tutte intere.
    """
    pezzi = []
    for riga in messaggio.split("\n"):
        for frase in frasi_di(riga):
            if frasi_intere or e_chiusa(frase):
                pezzi.append(frase)
            else:
                pezzi += riuniti(frase)
    lunghi_abbastanza = [pezzo for pezzo in pezzi if len(parole(pezzo)) >= minimo_di_parole]
    return [pezzo for pezzo in lunghi_abbastanza if not convenevole(pezzo)]


def e_chiusa(frase: str) -> bool:
    return frase.endswith((".", "!")) and "?" not in frase


def riuniti(frase: str) -> list[str]:
    """I pezzi senza «?».

    Due affermazioni vicine restano insieme: «non ho l'annuale, ho il mensile».
    """
    tenuti = []
    inizio = None  # dove comincia l'affermazione in corso
    fine_della_pausa = 0
    for pausa in [*PAUSA.finditer(frase), None]:
        fine = pausa.start() if pausa else len(frase)
        pezzo = frase[fine_della_pausa:fine]
        if "?" in pezzo:
            inizio = None
        elif not afferma(pezzo):
            inizio = None
            if "?" not in frase:  # se no è la prima di due domande
                tenuti.append(pezzo)
        elif inizio is None:
            inizio = fine_della_pausa
            tenuti.append(pezzo)
        else:
            tenuti[-1] = frase[inizio:fine]
        fine_della_pausa = pausa.end() if pausa else fine
    return tenuti


def afferma(pezzo: str) -> bool:
    if pezzo.lower().startswith("se "):  # un'ipotesi
        return False
    return e_chiusa(pezzo) or not SEMBRA_UNA_DOMANDA.search(pezzo)


def e_un_discorso(messaggio: str) -> bool:
    """Vero se non è una domanda, né un saluto, né qualche parola da cercare."""
    if "?" in messaggio or SEMBRA_UNA_DOMANDA.match(messaggio) or convenevole(messaggio):
        return False
    return len(parole(messaggio)) >= PAROLE_DI_UN_DISCORSO


def e_semplice(frase: str) -> bool:
    """Corta e senza subordinate. In una più complessa, dietro un fatto può esserci di tutto."""
    dette = parole(frase)
    return len(dette) <= PAROLE_DI_UNA_FRASE_SEMPLICE and APRONO_UNA_SUBORDINATA.isdisjoint(dette)


def affermazioni(messaggio: str) -> list[str]:
    return [pezzo for pezzo in pezzi_senza_domanda(messaggio) if afferma(pezzo)]


def parla_di_se(pezzo: str) -> bool:
    """Vero per una frase in prima persona.

    «Prezzo sauna» non è una frase: non ha parole di legame.
    """
    dette = parole(pezzo)
    if PRIMA_PERSONA.intersection(dette):
        return True
    if POSSESSIVI.intersection(dette):
        return len(dette) >= PAROLE_CON_UN_POSSESSIVO
    e_una_frase = any(parola in PAROLE_VUOTE or parola.isdigit() for parola in dette)
    return e_una_frase and any(puo_essere_un_mio_verbo(parola) for parola in dette)


def puo_essere_un_mio_verbo(parola: str) -> bool:
    """«Vengo» sì. Anche «abito» e «lavoro», che per il dizionario sono prima di tutto dei nomi."""
    if not parola.endswith("o") or parola in PAROLE_VUOTE:
        return False
    tema = parola.removesuffix("o").removesuffix("i")
    return lemma(parola).endswith("re") or esiste(f"{tema}iamo")


def sembra_un_fatto(pezzo: str) -> bool:
    return afferma(pezzo) and parla_di_se(pezzo)


def detto_di_se(messaggio: str) -> list[str]:
    """Le frasi in cui chi scrive afferma qualcosa di sé, con le sue parole."""
    if puo_chiedere_di_dimenticare(messaggio) or puo_dire_un_segreto(messaggio):
        return []
    return [pezzo for pezzo in pezzi_senza_domanda(messaggio) if sembra_un_fatto(pezzo)]
