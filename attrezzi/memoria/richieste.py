"""Le richieste di dimenticare: l'ordine esatto, e tutto ciò che potrebbe esserne una."""

from __future__ import annotations

import re
from typing import NamedTuple

from attrezzi.base.dizionario import e_un_verbo, esiste, lemma
from attrezzi.base.parole import parole

PER_FAVORE = r"per (?:favore|piacere|cortesia)|cortesemente|gentilmente|prego|please"
# I due ordini si confrontano con il messaggio intero, in minuscolo e senza accenti.
CORTESIA = rf"(?: ?\b(?:{PER_FAVORE}|grazie)\b ?)?"
ORDINE = r"(?:dimentic(?:a|hi|ate)|cancell(?:a|i|ate)|elimin(?:a|i|ate))"
# «Dimentica quello che ho detto sul ginocchio»
ORDINE_SU_UN_ARGOMENTO = re.compile(
    rf"{CORTESIA}{ORDINE} (?:tutto )?(?:quello|quel|cio) che (?:[tv]i |le )?ho (?:detto|scritto)"
    rf"(?: (?:su\w*|di|de\w+|riguardo|a proposito) (?P<argomento>.+?))?{CORTESIA}"
)
# «Cancella tutti i miei dati», «dimentica tutto», «dimenticami»
ORDINE_SU_TUTTO = re.compile(
    rf"{CORTESIA}{ORDINE}(?:mi| tutto| (?:tutti )?i miei dati(?: personali)?){CORTESIA}"
)
# Non è più un ordine netto.
RISERVE = {"ma", "non", "no", "se", "tranne", "eccetto", "salvo", "pero", "anzi"}

# Basta una parola che cominci così. La rete è larga apposta: da qui non si cancella mai niente.
INIZI_SOSPETTI = tuple(
    """dimentic scord cancel elimin rimuov rimoz rimoss togl tolt salva salvi conserv memori
    registra annota archivi tenere tenet tenia tenga tenert ricordar ricordia traccia dati privacy
    gdpr consenso oblio forget delet eras remov wipe store save""".split()
)
# Chi torna su ciò che ha detto, o su di sé: «te l'ho raccontato», «non dovevo dirlo».
TORNA_SUL_DETTO = re.compile(
    r"\b(?:ho|abbia|avessi|avevo|aver\w*) (?:\w+"
    r" )?(?:dett|scritt|raccontat|confidat|parlat)[oaie]\b"
    r"|\bdir(?:te|ve|glie)?l[oa]\b|\b(?:di|su) me\b|\bi (?:said|told|wrote)\b|\babout me\b"
)

# Un fatto descrive. Una richiesta, qualunque verbo usi, si rivolge a qualcuno o rifiuta qualcosa.
SECONDA_PERSONA = {"tu", "ti", "te", "lei", "voi", "vi", "ve", "you"}
VERBO_AL_VOI = re.compile(r"(?P<verbo>\w+[aei]te)(?:mi|ci)?")  # «fate», «ditemi»
CON_UN_PRONOME = re.compile(r"(?P<verbo>\w{3,}?)(?:[mtcv]e|glie)?(?:l[oaie]|ne)")  # «portamelo»
VOLONTA = {"volere", "dovere", "preferire"}


class Richiesta(NamedTuple):
    tutto: bool
    argomento: str  # se manca, e non è «tutto», si intende l'ultima cosa detta


def richiesta_di_oblio(messaggio: str) -> Richiesta | None:
    """Solo un ordine netto, scritto in una delle due forme."""
    dette = parole(messaggio)
    if "?" in messaggio or RISERVE.intersection(dette):
        return None
    testo = " ".join(dette)
    if ordine := ORDINE_SU_UN_ARGOMENTO.fullmatch(testo):
        return Richiesta(tutto=False, argomento=ordine["argomento"] or "")
    if ORDINE_SU_TUTTO.fullmatch(testo):
        return Richiesta(tutto=True, argomento="")
    return None


def puo_chiedere_di_dimenticare(messaggio: str) -> bool:
    """Vero se parla di cancellare, di conservare o di ciò che ha detto, in qualunque senso."""
    dette = parole(messaggio)
    if any(parola.startswith(INIZI_SOSPETTI) for parola in dette):
        return True
    return bool(TORNA_SUL_DETTO.search(" ".join(dette)))


def ha_la_forma_di_una_richiesta(frase: str) -> bool:
    """Per quando non c'è un modello che la legga."""
    dette = parole(frase)
    if re.search(rf"\b(?:{PER_FAVORE})\b", " ".join(dette)):
        return True
    if "non" in dette and VOLONTA.intersection(map(lemma, dette)):
        return True
    return any(si_rivolge_a_qualcuno(parola) for parola in dette)


def si_rivolge_a_qualcuno(parola: str) -> bool:
    if parola in SECONDA_PERSONA:
        return True
    if al_voi := VERBO_AL_VOI.fullmatch(parola):
        return e_un_verbo(al_voi["verbo"])
    composta = CON_UN_PRONOME.fullmatch(parola)
    if not composta or esiste(parola):  # «tavolo» non è un verbo con il suo pronome
        return False
    return any(e_un_verbo(composta["verbo"] + fine) for fine in ("", "e", "re"))
