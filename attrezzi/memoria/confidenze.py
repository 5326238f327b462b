"""Quali parole di un messaggio si ricordano: tutte, tranne domande, richieste, ipotesi e convenevoli."""

from __future__ import annotations

import re

from attrezzi.base.convenevoli import CONVENEVOLI, convenevole
from attrezzi.base.parole import frasi_di, parole, radici
from attrezzi.memoria.richieste import richiesta_di_oblio

# Sono regole di grammatica, non di argomento. In chat il punto di domanda spesso manca.
PREPOSIZIONI = r"(?:ad?|d[ai]|in|con|col|su|per|tra|fino|entro|(?:a|da|ne|su)(?:l|ll[aeo]?|i|gli))\b"
INTERROGATIVI = r"(?:chi|che|cos[a'’]|com[e'’]|dov[e'’]|quando|perch[eé]|qual[ei]?|qn[td])(?:\b|(?<=['’]))"
NON_DIPENDE = r"(?<!non )(?<!che )(?<!quando )\b"  # «non posso» e «quando posso» non chiedono niente
APRE_UNA_RICHIESTA = (
    rf"{NON_DIPENDE}(?:posso|potrei|quant[aeio'’]|c['’]è|(?:vorrei|volevo|voglio) (?:sapere|chiedere))(?:\b|(?<=['’]))"
)
RICHIESTA = (
    rf"(?:{APRE_UNA_RICHIESTA}|{NON_DIPENDE}(?:può|puoi|possono|possiamo|potete|potrebbe|avete|siete|ci sono)\b"
    r"|\bmi (?:dai|dici|dica|spieghi|consigli|ricordi|\w+te)\b|\b(?:sapere|una domanda|dimmi|ditemi)\b"
    r"|\bho (?:\w+ )?diritto\b)"
)
APRE_UNA_DOMANDA = (
    rf"(?:e |ma |ciao |{PREPOSIZIONI} )*(?:{INTERROGATIVI}|(?!estate)\w+[ae]te\b|serve\b|bisogna\b"
    r"|(?:how|what|when|where|which|who|why|is|are|can|could|do|does)\b)"
)


def detto_di_se(messaggio: str) -> list[str]:
    """Le frasi in cui chi scrive afferma qualcosa, con le sue parole."""
    frasi = [frase for riga in messaggio.split("\n") for frase in frasi_di(riga) if not richiesta_di_oblio(frase)]
    fatti = [fatto for frase in frasi for fatto in affermazioni(frase)]
    di_cortesia = set(" ".join(CONVENEVOLI.values()).split())
    return [f for f in fatti if len(set(parole(f)) - di_cortesia) > 1 and radici(f) and not convenevole(f)]


def affermazioni(frase: str) -> list[str]:
    """Ciò che resta di una frase, tolti i pezzi che chiedono qualcosa e le ipotesi."""
    congiunzione = rf",? (?:e|ma|quindi|però) (?=[^,;:]{{0,80}}(?:{RICHIESTA}|\b{INTERROGATIVI}.*\?))"
    pause = rf"(?i)({congiunzione}|[,;:] |(?<=\?) |[ ,;:.!…–-]{{1,5}}(?={APRE_UNA_RICHIESTA}))"
    pezzi = ["", *re.split(pause, frase)]
    tenute = [""]
    for pausa, pezzo in zip(pezzi[::2], pezzi[1::2], strict=True):
        if re.match(r"(?i)(e |ma )?(se|if)\b", pezzo):  # da qui in poi è un'ipotesi
            break
        # «Quando piove vengo in auto» e «come sapete mi alleno» cominciano come domande, ma non lo sono.
        premette = frase[-1] in ".!" or re.match(r"(?i)(quando|come) (\w+ )+(vengo|vado|faccio|mi \w+o)\b", pezzo)
        interroga = re.match(APRE_UNA_DOMANDA, pezzo, re.IGNORECASE) and not premette
        if interroga or re.search(rf"(?i)\?|{RICHIESTA}", pezzo):
            # «Con il mio abbonamento, posso...» è solo l'inizio della domanda.
            if re.fullmatch(rf"(?i)({PREPOSIZIONI}|(?:il|la|lo|i|le|gli)\b)((?! (ho|sono|è) ) \S+){{1,3}}", tenute[-1]):
                tenute.pop()
            tenute.append("")
        else:
            tenute[-1] += pausa + pezzo if tenute[-1] else pezzo
    return tenute
