"""Quali parole di un messaggio vale la pena ricordare."""

from __future__ import annotations

import re

from attrezzi.base.parole import parole, radici

# Regole di grammatica, non di argomento: chi chiede qualcosa, e chi invece parla di sé.
IL_LO_LA = r"(?:il|l[aeo]?|i|gli|un[ao]?)\b"
PREPOSIZIONI = r"(?:ad?|d[ai]|in|con|su|per|tra|fino|entro|(?:a|da|ne|su)(?:l|ll[aeo]?|i|gli))\b"
INTERROGATIVI = r"(?:chi|che|cosa|come|dove|quando|perch[eé]|qual[ei]?)\b"
NON_DIPENDE = r"(?<!non )(?<!che )(?<!quando )\b"  # «non posso» e «quando posso» non chiedono niente
APRE_UNA_RICHIESTA = rf"{NON_DIPENDE}(?:posso|potrei|vorrei|volevo|quant[aeio]|c['’]è)\b"
RICHIESTA = (
    rf"(?:{APRE_UNA_RICHIESTA}|{NON_DIPENDE}(?:può|puoi|possono|possiamo|potete|potrebbe|avete)\b"
    r"|\b(?:mi \w+(?:i|te)|sapere|chied\w+|una domanda)\b)"  # «mi dici», «mi spiegate»
)
# Ciò che può stare davanti al verbo: «non», «da gennaio», «visto che».
PREMESSA = rf"((non|ora|adesso|oggi|siccome|\w+to che|\w+mente|il \w+dì|(ogni|{PREPOSIZIONI}) (?!il |l[aeo] )\w+) )"
VERBO_IN_O = rf"(?!{PREPOSIZIONI}|ciao|buon|mio|\w+ario|sono)\w{{2,}}[oò] (?!de[il]|grazie)"
PRIMA_PERSONA = [
    r"\b(io|mi|ho|ero|avevo|sto|faccio|vado|vengo|voglio|\w+iamo|\w+isco|sono \w+[ao])\b",
    rf"(^|[,;:] ){PREMESSA}{{0,3}}sono (?!(?-i:[a-z]+i)\b)",  # ma non «sono ammessi»
    rf"(^|[,;:] ){PREMESSA}{{1,3}}{VERBO_IN_O}",  # «da gennaio pago...»
    rf"(^|[,;:] ){VERBO_IN_O}({IL_LO_LA}|{PREPOSIZIONI}|\d\S* \w)",  # «abito in...», ma non «sconto studenti»
    rf"^{VERBO_IN_O}((\S+ ){{2}}|[^,]*[.!]$)",  # lo stesso, in una frase lunga o finita
    rf"(^|[,;:] )({IL_LO_LA} )?(mi[aeo]|miei)( \S+){{3}}",  # «il mio corso è...»
    r"\b(mi[aeo]|miei)\b.*[.!]$",
]


def detto_di_se(messaggio: str) -> list[str]:
    """Le frasi in cui chi scrive afferma qualcosa di sé, con le sue parole e senza le domande."""
    frasi = re.split(r"(?<=[.!?])(?<![Aa]rt\.)\s+|\n", messaggio)
    return [
        fatto
        for frase in frasi
        for fatto in affermazioni(frase.strip())
        if len(parole(fatto)) > 1 and radici(fatto) and re.search("|".join(PRIMA_PERSONA), fatto, re.IGNORECASE)
    ]


def affermazioni(frase: str) -> list[str]:
    """Ciò che resta di una frase, tolti i pezzi che chiedono qualcosa e le ipotesi."""
    congiunzione = rf",? (?:e|ma|quindi|però) (?=[^,;:]{{0,80}}(?:{RICHIESTA}|\b{INTERROGATIVI}.*\?))"
    pezzi = ["", *re.split(rf"(?i)({congiunzione}|[,;:] |[ ,;:.!…–-]{{1,5}}(?={APRE_UNA_RICHIESTA}))", frase)]
    tenute = [""]
    for pausa, pezzo in zip(pezzi[::2], pezzi[1::2], strict=True):
        if re.match(r"(?i)(e |ma )?se\b", pezzo):  # da qui in poi è un'ipotesi
            break
        interroga = re.match(rf"(?i)(e |ma |{PREPOSIZIONI} )*{INTERROGATIVI}", pezzo) and frase[-1] not in ".!"
        if interroga or re.search(rf"(?i)\?|{RICHIESTA}", pezzo):
            tenute.append("")
        else:
            tenute[-1] += pausa + pezzo if tenute[-1] else pezzo
    return tenute
