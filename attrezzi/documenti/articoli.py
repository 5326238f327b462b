"""Dove comincia ogni articolo, e dove invece se ne cita soltanto uno."""

from __future__ import annotations

import re

from attrezzi.base.numeri import ARTICOLO, numero_articolo, valore
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.struttura import livello

# Dopo queste parole, o prima di quelle, «art. 4» è un rinvio.
PRIMA_DI_UN_RINVIO = re.compile(
    r"(?i)([(,'’]|\b(v|cfr)\.|\b(ved[ia]\w*|ex|anche|(precedent|successiv|seguent|citat|present)\w"
    r"|(a|da|de|ne|su)(l|i|gli)|gli|il|in|con|per|(?-i:a|da|di|e|o))\b:?)\s*$"
)
DOPO_UN_RINVIO = re.compile(r"[,;]| +(de[il]\b|dell|comma\b|co\.|lett\.|c\.[cp]\.|[eo] )")
VOCE_DI_INDICE = re.compile(r"(\.{4}|…|\t) *\d+$")  # «Quote ...... 2»
SEGUE_UN_TITOLO = re.compile(r"[ .:–—-]+[A-ZÀ-Ù(]")  # « - Pause»
SEGUE_UN_TRATTINO = re.compile(r"[*_]* *[-–—:]")  # «** -»
SEGUE_UNA_PAROLA = re.compile(r" +\w")
SEGUE_UNA_MINUSCOLA = re.compile(r" +[a-zà-ù]")
ART_SENZA_NUMERO = re.compile(r"(?i)[#*_ ]*art(\.|icolo)?( n\.)? *")  # «Art.», solo sulla riga
SEGNI_DI_MARKDOWN = "#*_ \t"
DA_GUARDARE_PRIMA = 40  # in caratteri
DA_GUARDARE_DOPO = 200
LUNGHEZZA_DI_UNA_VOCE = 80


def segna_articoli(righe: list[Riga]) -> list[Riga]:
    """Dà il numero alle righe che aprono un articolo, e va a capo se uno comincia a metà riga."""
    a_capo = set()
    for riga in righe:
        if trovato := ARTICOLO.match(riga.testo.lstrip(SEGNI_DI_MARKDOWN)):
            a_capo.add(numero_articolo(trovato))
    segnate = []
    ultimo = "0"
    sopra = ""  # la fine della riga di prima
    for riga in righe:
        inizio = 0
        articolo = None
        for trovato in () if riga.riga else ARTICOLO.finditer(riga.testo):
            numero = numero_articolo(trovato)
            if numero == ultimo or not apre_articolo(trovato, sopra, ultimo, numero in a_capo):
                continue
            davanti = riga.testo[inizio : trovato.start()]
            if any(carattere.isalnum() for carattere in davanti):
                segnate.append(riga._replace(testo=davanti, articolo=articolo))
                inizio = trovato.start()
            articolo = ultimo = numero
        segnate.append(riga._replace(testo=riga.testo[inizio:], articolo=articolo))
        sopra = "" if livello(riga) or riga.riga else riga.testo.strip()[-DA_GUARDARE_PRIMA:]
    return segnate


def apre_articolo(trovato: re.Match[str], sopra: str, ultimo: str, esiste_a_capo: bool) -> bool:
    """Distingue «Art. 4 - Pause» da «vedi art. 4», guardando che cosa c'è intorno."""
    prima = trovato.string[max(0, trovato.start() - DA_GUARDARE_PRIMA) : trovato.start()]
    dopo = trovato.string[trovato.end() : trovato.end() + DA_GUARDARE_DOPO]
    in_testa = not prima.strip(SEGNI_DI_MARKDOWN)
    if in_testa:
        prima = "" if "#" in prima else sopra
    e_un_rinvio = PRIMA_DI_UN_RINVIO.search(prima) or DOPO_UN_RINVIO.match(dopo)
    if e_un_rinvio or VOCE_DI_INDICE.search(dopo[:LUNGHEZZA_DI_UNA_VOCE]):
        return False

    maiuscolo = trovato[0][0] == "A"
    atteso = valore(trovato[1]) - int(ultimo.split("-")[0]) in (0, 1)
    if not in_testa:  # a metà riga servono tutti gli indizi
        return maiuscolo and atteso and not esiste_a_capo and bool(SEGUE_UN_TITOLO.match(dopo))
    if SEGUE_UN_TRATTINO.match(dopo):
        return True
    if prima[-1:].islower() and not maiuscolo:  # continua la frase della riga sopra
        return False
    continua_una_frase = SEGUE_UNA_PAROLA if prima else SEGUE_UNA_MINUSCOLA
    return atteso or not continua_una_frase.match(dopo)


def ricongiungi(righe: list[Riga]) -> list[Riga]:
    """Riporta accanto ad «Art.» il numero finito sulla riga dopo."""
    unite: list[Riga] = []
    sospeso = None  # la posizione di un «Art.» rimasto solo
    for riga in righe:
        testo = riga.testo.strip()
        if sospeso is not None and ARTICOLO.match(f"Art. {testo}"):
            sopra = unite[sospeso]
            unite[sospeso:] = [sopra._replace(testo=f"{sopra.testo.rstrip()} {testo}")]
        else:
            unite.append(riga)
        if testo:
            sospeso = len(unite) - 1 if ART_SENZA_NUMERO.fullmatch(riga.testo) else None
    return unite
