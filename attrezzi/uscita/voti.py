"""Il confronto tra una risposta e ciò che una riga di --prova si aspetta.

Va a parole: leggi anche le risposte.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from attrezzi.base.numeri import NON_NUMERI, numeri
from attrezzi.base.parole import parole, radici
from attrezzi.base.testo import Json
from attrezzi.documenti.frasi import proposizioni
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.pratica import Pratica
from attrezzi.reception.regola import tra_virgolette
from attrezzi.reception.verdetto import DICE_SI

SULLA_FONTE = {"evidence", "file", "article"}
SI_O_NO = (["si"], ["no"])
DICE_NO = r"(?i)\b(non?|né|nessun\w?|mai|vietat\w|chius[oaie]|not)\b"
TRA_LE_CIFRE = re.compile(r"(?<=\d)[ ./-](?=\d)")  # ognuno raggruppa un telefono a modo suo
TELEFONO = re.compile(r"\d{8,}")


def come_lista(valore: str | list[str]) -> list[str]:
    return valore if isinstance(valore, list) else [valore]


def giusta(scheda: Scheda, prova: Json) -> bool:
    """Dice se la scheda è una di quelle attese.

    Di una riga di tabella basta che ci siano tutte le celle.
    """
    testo = f" {' '.join(parole(scheda.testo))} "
    if prova.get("file", scheda.file) not in (scheda.file, Path(scheda.file).name):
        return False
    if prova.get("article", scheda.articolo) != scheda.articolo:
        return False
    for brano in come_lista(prova.get("evidence", "")):
        if all(" ".join(parole(cella)) in testo for cella in brano.replace("|", ";").split(";")):
            return True
    return False


def tutte_giuste(schede: Sequence[Scheda], prova: Json) -> bool:
    """Vero se per ogni brano di «evidence» c'è una scheda che lo contiene."""
    for brano in come_lista(prova.get("evidence", "")):
        if not any(giusta(scheda, prova | {"evidence": brano}) for scheda in schede):
            return False
    return True


def valori_in(testo: str) -> set[str]:
    return {numero for numero, _ in numeri(NON_NUMERI.sub(" ", testo))}


def lo_dice(risposta: str, attesa: str) -> bool:
    """Se `attesa` ha dei numeri contano quelli, comunque siano scritti; se no, le sue parole."""
    telefono = TRA_LE_CIFRE.sub("", attesa)
    if TELEFONO.fullmatch(telefono) and telefono in TRA_LE_CIFRE.sub("", risposta):
        return True
    if attesi := valori_in(attesa):
        return attesi <= valori_in(risposta)
    return set(radici(attesa)) <= set(radici(risposta))


def tono(risposta: str) -> str:
    """«sì» o «no», se la risposta comincia dicendolo; se no niente."""
    if re.match(DICE_SI, risposta):
        return "sì"
    return "no" if re.search(DICE_NO, "".join(proposizioni(risposta)[:1])) else ""


def senza_le_regole(pratica: Pratica) -> str:
    """La regola citata accanto a una risposta non scusa ciò che dice il modello."""
    detta = pratica.risposta
    if pratica.esito == "risposta":
        for citazione in pratica.citazioni:
            detta = detta.replace(tra_virgolette(citazione), "")
    return detta


def va_letta(pratica: Pratica, prova: Json) -> bool:
    """Vero se il voto è un'ipotesi: «È gratis» può valere sì oppure no, secondo la domanda."""
    if pratica.esito != "risposta" or "answer" not in prova:
        return False
    attesa = prova["answer"]
    detta = senza_le_regole(pratica)
    if parole(attesa) in SI_O_NO:
        return not re.match(DICE_SI, detta) and parole(detta)[:1] != ["no"]
    return not valori_in(attesa) and not lo_dice(detta, attesa)


def utile_o_fuorviante(pratica: Pratica, prova: Json) -> tuple[bool, bool]:
    """Utile: la risposta o la regola giusta, un «non trovato» dovuto.

    Fuorviante: parole del modello sbagliate.
    """
    if "answer" not in prova:
        return pratica.esito == "non_trovato", pratica.esito == "risposta"
    attesa = prova["answer"]
    detta = senza_le_regole(pratica)
    if parole(attesa) in SI_O_NO:
        esatta = (tono(detta) == "no") == (parole(attesa) == ["no"])
        sbagliata = not esatta
    else:
        esatta = lo_dice(detta, attesa)
        altri_numeri = bool(valori_in(detta) - valori_in(prova["q"]))
        dice_altro = altri_numeri or tono(detta) == "sì" or not valori_in(attesa)
        sbagliata = not esatta and dice_altro
    regola = tutte_giuste(pratica.fonti, prova) if prova.keys() & SULLA_FONTE else esatta
    if pratica.esito != "risposta":
        return pratica.esito == "estratto" and regola, False
    return esatta or (regola and not sbagliata), sbagliata
