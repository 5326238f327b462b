"""--prova: un voto alle risposte, con domande di cui si conosce l'esito."""

from __future__ import annotations

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.parole import parole
from attrezzi.base.terminale import MESSAGGI, avvisa, mostra
from attrezzi.base.testo import frase_valida, pulisci
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.pratica import Pratica

MISURE = {
    "scheda_prima": "Scheda giusta al primo posto",
    "scheda_entro_1000": "Scheda giusta entro 1.000 caratteri",
    "scheda_trovata": "Scheda giusta trovata",
    "fonte_giusta": "Fonte giusta citata",
    "non_trovato_giusto": "«Non trovato» quando serve",
}


def leggi_prove(file: Path) -> list[dict[str, Any]]:
    """Le domande di --prova, una per riga, controllate tutte prima di cominciare."""
    prove = []
    for n, riga in enumerate(leggi_file(file).split("\n"), start=1):
        try:
            if riga.strip():
                prova = json.loads(riga)
                attesi = {k: pulisci(str(prova[k])).strip() for k in ("evidence", "file", "article") if prova.get(k)}
                if not prova.keys() & {"evidence", "file", "article", "kind"}:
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


def giusta(scheda: Scheda, prova: dict[str, Any]) -> bool:
    """Dice se la scheda è quella attesa. Di una riga di tabella basta che ci siano tutte le celle."""
    testo = f" {' '.join(parole(scheda.testo))} "
    celle = [" ".join(parole(cella)) for cella in re.split("[;|]", prova.get("evidence", ""))]
    return (
        prova.get("file", scheda.file) in (scheda.file, Path(scheda.file).name)
        and prova.get("article", scheda.articolo) == scheda.articolo
        and all(cella in testo for cella in celle)
    )


def metti_alla_prova(
    prove: list[dict[str, Any]], chiedi: Callable[[str], Pratica], solo_schede: bool
) -> dict[str, Any]:
    """--prova: fa ogni domanda e conta quante volte scheda, fonte e «non trovato» sono giusti."""
    conti: dict[str, list[bool]] = defaultdict(list)
    sbagliate = []
    for n, prova in enumerate(prove, start=1):
        if MESSAGGI.is_terminal:
            avvisa(f"{n}/{len(prove)}  {prova['q']}", "dim")
        pratica, esiti = chiedi(prova["q"]), {}
        if len(prova) > 1:
            fin_qui = zip(pratica.schede, accumulate(len(scheda.testo) for scheda in pratica.schede), strict=True)
            caratteri = next((quanti for scheda, quanti in fin_qui if giusta(scheda, prova)), math.inf)
            conti["scheda_prima"].append(any(giusta(scheda, prova) for scheda in pratica.schede[:1]))
            conti["scheda_entro_1000"].append(caratteri <= 1000)
            esiti["scheda_trovata"] = caratteri < math.inf
            if not solo_schede:
                esiti["fonte_giusta"] = any(giusta(scheda, prova) for scheda in pratica.fonti)
        elif not solo_schede:
            esiti["non_trovato_giusto"] = pratica.esito == "non_trovato"
        for misura, riuscita in esiti.items():
            conti[misura].append(riuscita)
        if fallite := [misura for misura, riuscita in esiti.items() if not riuscita]:
            citate = [scheda.fonte for scheda in pratica.fonti]
            attesa = ", ".join(f"{k}: {v}" for k, v in prova.items() if k != "q") or "non trovato"
            sbagliate.append({"domanda": prova["q"], "misura": fallite[0], "attesa": attesa, "citate": citate})
    punteggi = {
        misura: {"giuste": sum(conti[misura]), "totale": len(conti[misura])} for misura in MISURE if conti[misura]
    }
    return {"punteggi": punteggi, "sbagliate": sbagliate}


def stampa_pagella(pagella: dict[str, Any]) -> None:
    for misura, conto in pagella["punteggi"].items():
        mostra(f"{MISURE[misura]:<38}{conto['giuste']:>4}/{conto['totale']:<4} {conto['giuste'] / conto['totale']:.0%}")
    for voce in pagella["sbagliate"]:
        mostra(f"\nSbagliata: {voce['domanda']}", "yellow")
        mostra(f"  attesa: {voce['attesa']}\n  ottenuta: {'; '.join(voce['citate']) or 'non trovato'}")
