"""--prova: un voto alle risposte, con domande di cui si conosce l'esito."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.terminale import MESSAGGI, avvisa, mostra
from attrezzi.base.testo import Json, frase_valida, pulisci
from attrezzi.reception.pratica import Pratica
from attrezzi.uscita.voti import (
    SULLA_FONTE,
    come_lista,
    giusta,
    lo_dice,
    tutte_giuste,
    utile_o_fuorviante,
    va_letta,
)

ATTESI = ("evidence", "file", "article", "answer", "holds")
ANCHE_LISTE = ("evidence", "holds")
MISURE = {
    "scheda_prima": "Scheda giusta al primo posto",
    "scheda_entro_1000": "Scheda giusta entro 1.000 caratteri",
    "scheda_trovata": "Scheda giusta trovata",
    "fonte_giusta": "Fonte giusta citata",
    "non_trovato_giusto": "«Non trovato» quando serve",
    "non_trovato_falso": "«Non trovato» a torto (meno è meglio)",
    "risposte_utili": "Risposte utili",
    "risposte_intere": "Risposte intere",
    "risposte_fuorvianti": "Risposte fuorvianti (meno è meglio)",
}
DA_SUPERARE = (
    "scheda_trovata",
    "fonte_giusta",
    "non_trovato_giusto",
    "risposte_utili",
    "risposte_intere",
)


def leggi_prove(file: Path) -> list[Json]:
    """Le domande di --prova, una per riga, controllate tutte prima di cominciare."""
    prove = []
    for n, riga in enumerate(leggi_file(file).split("\n"), start=1):
        try:
            if riga.strip():
                prove.append(leggi_prova(json.loads(riga)))
        except (ValueError, KeyError, TypeError, AttributeError, ErroreDiUso) as errore:
            raise Errore(
                f'Non capisco la riga {n} di {file}: scrivila come {{"q": "...", "article": "3"}}.'
            ) from errore
    if not prove:
        raise Errore(f"In {file} non ci sono domande: scrivine una per riga.")
    return prove


def leggi_prova(scritta: Json) -> Json:
    """La domanda, con ciò che ci si aspetta.

    Se resta solo la domanda, ci si aspetta «non trovato».
    """
    if not scritta.keys() & {*ATTESI, "kind"}:
        raise ValueError
    prova: Json = {"q": frase_valida(scritta["q"])}
    for voce in ATTESI:
        valore = scritta.get(voce)
        if isinstance(valore, list) and voce in ANCHE_LISTE:
            atteso: str | list[str] = [testo for testo in map(testo_atteso, valore) if testo]
        else:
            atteso = testo_atteso(valore)
        if atteso and not str(scritta.get("kind")).startswith("unanswerable"):
            prova[voce] = atteso
    return prova


def testo_atteso(valore: object) -> str:
    if isinstance(valore, bool | list | dict):
        raise ValueError
    return "" if valore is None else pulisci(str(valore)).strip()


def misura(pratica: Pratica, prova: Json, solo_schede: bool, con_risposte: bool) -> dict[str, bool]:
    """Le misure che valgono per questa domanda."""
    esiti = {}
    if prova.keys() & SULLA_FONTE:
        lunghezze = accumulate(len(scheda.testo) for scheda in pratica.schede)
        fin_qui = zip(pratica.schede, lunghezze, strict=True)
        esiti["scheda_prima"] = any(giusta(scheda, prova) for scheda in pratica.schede[:1])
        in_cima = [scheda for scheda, caratteri in fin_qui if caratteri <= 1000]
        esiti["scheda_entro_1000"] = tutte_giuste(in_cima, prova)
        esiti["scheda_trovata"] = tutte_giuste(pratica.schede, prova)
    if solo_schede:
        return esiti
    senza_risposta = prova.keys() == {"q"}
    nome = "non_trovato_giusto" if senza_risposta else "non_trovato_falso"
    esiti[nome] = pratica.esito == "non_trovato"
    if prova.keys() & SULLA_FONTE:
        esiti["fonte_giusta"] = tutte_giuste(pratica.fonti, prova)
    if con_risposte and ("answer" in prova or senza_risposta):
        esiti["risposte_utili"], esiti["risposte_fuorvianti"] = utile_o_fuorviante(pratica, prova)
    if "holds" in prova:
        da_dire = come_lista(prova["holds"])
        esiti["risposte_intere"] = all(lo_dice(pratica.risposta, cosa) for cosa in da_dire)
    return esiti


def metti_alla_prova(
    prove: list[Json], chiedi: Callable[[str], Pratica], solo_schede: bool
) -> Json:
    """--prova: fa ogni domanda e conta quante volte scheda, fonte e «non trovato» sono giusti."""
    conti: dict[str, list[bool]] = defaultdict(list)
    sbagliate = []
    da_leggere = []
    con_risposte = any("answer" in prova for prova in prove)
    for n, prova in enumerate(prove, start=1):
        if MESSAGGI.is_terminal:
            avvisa(f"{n}/{len(prove)}  {prova['q']}", "dim")
        pratica = chiedi(prova["q"])
        esiti = misura(pratica, prova, solo_schede, con_risposte)
        for nome, esito in esiti.items():
            conti[nome].append(esito)
        if fallite := [nome for nome in DA_SUPERARE if esiti.get(nome) is False]:
            sbagliate.append(voce_sbagliata(pratica, prova, fallite[0]))
        if "risposte_utili" in esiti and va_letta(pratica, prova):
            da_leggere.append(voce_da_leggere(pratica, prova, esiti["risposte_utili"]))
    punteggi = {
        nome: {"giuste": sum(conti[nome]), "totale": len(conti[nome])}
        for nome in MISURE
        if conti[nome]
    }
    pagella: Json = {"punteggi": punteggi, "sbagliate": sbagliate}
    if da_leggere:
        pagella["da_leggere"] = da_leggere
    return pagella


def voce_da_leggere(pratica: Pratica, prova: Json, utile: bool) -> Json:
    return {
        "domanda": prova["q"],
        "attesa": prova["answer"],
        "risposta": pratica.risposta,
        "utile": utile,
    }


def voce_sbagliata(pratica: Pratica, prova: Json, fallita: str) -> Json:
    attese = [
        f"{voce}: {' + '.join(come_lista(valore))}" for voce, valore in prova.items() if voce != "q"
    ]
    citate = [scheda.fonte for scheda in pratica.fonti]
    voce = {
        "domanda": prova["q"],
        "misura": fallita,
        "attesa": ", ".join(attese) or "non trovato",
        "citate": citate,
    }
    if prova.keys() & {"answer", "holds"} and pratica.esito == "risposta":
        voce["risposta"] = pratica.risposta
    return voce


def stampa_pagella(pagella: Json) -> None:
    for nome, conto in pagella["punteggi"].items():
        mostra(
            f"{MISURE[nome]:<38}{conto['giuste']:>4}/{conto['totale']:<4}"
            f" {conto['giuste'] / conto['totale']:.0%}"
        )
    for voce in pagella["sbagliate"]:
        mostra(f"\nSbagliata: {voce['domanda']}", "yellow")
        mostra(f"  attesa: {voce['attesa']}")
        mostra(f"  ottenuta: {'; '.join(voce['citate']) or 'non trovato'}")
        if "risposta" in voce:
            mostra(f"  risposta: {voce['risposta']}")
    for voce in pagella.get("da_leggere", []):
        mostra(f"\nDa leggere: {voce['domanda']}", "yellow")
        mostra(f"  attesa: {voce['attesa']}")
        mostra(f"  risposta: {voce['risposta']}")
        voto = "utile" if voce["utile"] else "fuorviante"
        mostra(f"  L'ho contata come {voto}, ma dalle sole parole non posso esserne sicuro.")
