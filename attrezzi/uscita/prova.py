"""--prova: un voto alle risposte, con domande di cui si conosce l'esito."""

from __future__ import annotations

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.numeri import NON_NUMERI, numeri
from attrezzi.base.parole import parole, radici
from attrezzi.base.terminale import MESSAGGI, avvisa, mostra
from attrezzi.base.testo import Json, frase_valida, pulisci
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.pratica import Pratica
from attrezzi.reception.senso import tono

ATTESI = ("evidence", "file", "article", "answer")
MISURE = {
    "scheda_prima": "Scheda giusta al primo posto",
    "scheda_entro_1000": "Scheda giusta entro 1.000 caratteri",
    "scheda_trovata": "Scheda giusta trovata",
    "fonte_giusta": "Fonte giusta citata",
    "non_trovato_giusto": "«Non trovato» quando serve",
    "risposte_utili": "Risposte utili",
    "risposte_fuorvianti": "Risposte fuorvianti (meno è meglio)",
}


def leggi_prove(file: Path) -> list[dict[str, str]]:
    """Le domande di --prova, una per riga, controllate tutte prima di cominciare."""
    prove = []
    for n, riga in enumerate(leggi_file(file).split("\n"), start=1):
        try:
            if riga.strip():
                prova = json.loads(riga)
                attesi = {k: pulisci(str(prova[k])).strip() for k in ATTESI if prova.get(k) not in (None, "")}
                if not prova.keys() & {*ATTESI, "kind"} or isinstance(prova.get("answer"), bool | list | dict):
                    raise ValueError
                senza_risposta = str(prova.get("kind")).startswith("unanswerable")
                prove.append({"q": frase_valida(prova["q"]), **({} if senza_risposta else attesi)})
        except (ValueError, KeyError, TypeError, AttributeError, ErroreDiUso) as errore:
            raise Errore(
                f'Non capisco la riga {n} di {file}: scrivila come {{"q": "...", "article": "3"}}.'
            ) from errore
    if not prove:
        raise Errore(f"In {file} non ci sono domande: scrivine una per riga.")
    return prove


def giusta(scheda: Scheda, prova: dict[str, str]) -> bool:
    """Dice se la scheda è quella attesa. Di una riga di tabella basta che ci siano tutte le celle."""
    testo = f" {' '.join(parole(scheda.testo))} "
    celle = [" ".join(parole(cella)) for cella in re.split("[;|]", prova.get("evidence", ""))]
    return (
        prova.get("file", scheda.file) in (scheda.file, Path(scheda.file).name)
        and prova.get("article", scheda.articolo) == scheda.articolo
        and all(cella in testo for cella in celle)
    )


def utile_o_fuorviante(pratica: Pratica, prova: dict[str, str]) -> tuple[bool, bool]:
    """Utile: la risposta o la regola giusta, un «non trovato» dovuto. Fuorviante: parole del modello sbagliate."""
    if "answer" not in prova:
        return pratica.esito == "non_trovato", pratica.esito == "risposta"
    attesa, detta = prova["answer"], pratica.risposta
    if parole(attesa) in (["si"], ["no"]):
        esatta = (tono(detta) == "no") == (parole(attesa) == ["no"])
        sbagliata = not esatta
    elif attesi := set(dict(numeri(attesa))):
        detti = set(dict(numeri(NON_NUMERI.sub(" ", detta)))) - (set(dict(numeri(prova["q"]))) - attesi)
        esatta, sbagliata = attesi <= detti, not attesi <= detti and bool(detti or tono(detta) == "sì")
    else:
        esatta = set(radici(attesa)) <= set(radici(detta))
        sbagliata = not esatta
    regola = any(giusta(fonte, prova) for fonte in pratica.fonti) if len(prova) > 2 else esatta
    if pratica.esito != "risposta":
        return pratica.esito == "estratto" and regola, False
    return esatta or (regola and not sbagliata), sbagliata


def metti_alla_prova(prove: list[dict[str, str]], chiedi: Callable[[str], Pratica], solo_schede: bool) -> Json:
    """--prova: fa ogni domanda e conta quante volte scheda, fonte e «non trovato» sono giusti."""
    conti: dict[str, list[bool]] = defaultdict(list)
    sbagliate, con_risposte = [], not solo_schede and any("answer" in prova for prova in prove)
    for n, prova in enumerate(prove, start=1):
        if MESSAGGI.is_terminal:
            avvisa(f"{n}/{len(prove)}  {prova['q']}", "dim")
        pratica, esiti = chiedi(prova["q"]), {}
        if prova.keys() - {"q", "answer"}:
            fin_qui = zip(pratica.schede, accumulate(len(scheda.testo) for scheda in pratica.schede), strict=True)
            caratteri = next((quanti for scheda, quanti in fin_qui if giusta(scheda, prova)), math.inf)
            conti["scheda_prima"].append(any(giusta(scheda, prova) for scheda in pratica.schede[:1]))
            conti["scheda_entro_1000"].append(caratteri <= 1000)
            esiti["scheda_trovata"] = caratteri < math.inf
            if not solo_schede:
                esiti["fonte_giusta"] = any(giusta(scheda, prova) for scheda in pratica.fonti)
        elif not (solo_schede or "answer" in prova):
            esiti["non_trovato_giusto"] = pratica.esito == "non_trovato"
        if con_risposte and ("answer" in prova or len(prova) == 1):
            esiti["risposte_utili"], fuorviante = utile_o_fuorviante(pratica, prova)
            conti["risposte_fuorvianti"].append(fuorviante)
        for misura, riuscita in esiti.items():
            conti[misura].append(riuscita)
        if fallite := [misura for misura, riuscita in esiti.items() if not riuscita]:
            citate = [scheda.fonte for scheda in pratica.fonti]
            attesa = ", ".join(f"{k}: {v}" for k, v in prova.items() if k != "q") or "non trovato"
            sbagliate.append({"domanda": prova["q"], "misura": fallite[0], "attesa": attesa, "citate": citate})
            sbagliate[-1] |= {"risposta": pratica.risposta} if "answer" in prova and pratica.esito == "risposta" else {}
    punteggi = {
        misura: {"giuste": sum(conti[misura]), "totale": len(conti[misura])} for misura in MISURE if conti[misura]
    }
    return {"punteggi": punteggi, "sbagliate": sbagliate}


def stampa_pagella(pagella: Json) -> None:
    for misura, conto in pagella["punteggi"].items():
        mostra(f"{MISURE[misura]:<38}{conto['giuste']:>4}/{conto['totale']:<4} {conto['giuste'] / conto['totale']:.0%}")
    for voce in pagella["sbagliate"]:
        mostra(f"\nSbagliata: {voce['domanda']}", "yellow")
        mostra(f"  attesa: {voce['attesa']}\n  ottenuta: {'; '.join(voce['citate']) or 'non trovato'}")
        if "risposta" in voce:
            mostra(f"  risposta: {voce['risposta']}")
