"""Due file che danno alla stessa voce prezzi diversi."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple

from attrezzi.base.numeri import numeri
from attrezzi.base.parole import piene
from attrezzi.documenti.frasi import frasi_della_scheda, proposizioni
from attrezzi.documenti.schede import Scheda

# «Quanto pago?». Sposta solo l'ordine delle schede.
CHIEDE_UN_PREZZO = re.compile(
    r"(?i)\b(cost[aoi]\w*|prezz[oi]|tariff[ae]|quanto (\w+ ){0,3}(pag|spend|vien|è)\w*)"
)


def prezzi_in(testo: str) -> set[str]:
    return {numero for numero, tipo in numeri(testo) if tipo == "prezzo"}


class Prezzata(NamedTuple):
    """Una voce che ha un prezzo."""

    nome: set[str]  # le parole che le danno il nome
    intorno: set[str]  # quelle, con il titolo sotto cui sta
    prezzi: set[str]


def voci_di(scheda: Scheda) -> list[Prezzata]:
    if scheda.riga:
        prima, *altre = scheda.testo.split("\n")[-1].split("; ")
        senza_cifre = itertools.takewhile(lambda cella: not any(map(str.isdigit, cella)), altre)
        nome = piene(" ".join(cella.rpartition(": ")[2] for cella in [prima, *senza_cifre]))
        voci = [Prezzata(nome, nome | piene(" ".join(scheda.titoli)), prezzi_in(scheda.testo))]
    else:
        frasi = frasi_della_scheda(scheda)
        titolo = piene(scheda.testo.partition(frasi[0])[0])
        voci = []
        for frase in frasi:
            for pezzo in proposizioni(frase.replace(": ", " ")):
                sue = piene(pezzo)
                voci.append(Prezzata(sue or titolo, sue | titolo, prezzi_in(pezzo)))
    return [voce for voce in voci if voce.prezzi]


def in_contrasto(scheda: Scheda, altre: Iterable[Scheda], domanda: str) -> list[Scheda]:
    """Le schede di altri file che, a una voce nominata dalla domanda, danno un altro prezzo."""
    chieste = piene(domanda)
    voci = [voce for voce in voci_di(scheda) if voce.intorno & chieste]
    if not voci:
        return []
    massimo = max(len(voce.intorno & chieste) for voce in voci)
    voci = [voce for voce in voci if len(voce.intorno & chieste) == massimo]
    trovate = []
    for altra in altre:
        if altra.file == scheda.file:
            continue
        sue = [sua for sua in voci_di(altra) if sua.intorno & chieste]
        for voce in voci:
            stesse = [
                sua for sua in sue if stessa_voce(voce.nome, voce.intorno, sua.nome, sua.intorno)
            ]
            if stesse and not any(voce.prezzi & sua.prezzi for sua in stesse):
                trovate.append(altra)
    return list(dict.fromkeys(trovate))


def stessa_voce(
    nome: set[str], intorno: set[str], altro_nome: set[str], altro_intorno: set[str]
) -> bool:
    """«Mensile» e «abbonamento mensile» sì; «mensile studenti» e «mensile mattina» no."""
    return bool(nome & altro_nome) and (nome <= altro_intorno or altro_nome <= intorno)
