"""Due file che danno alla stessa voce prezzi diversi."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable

from attrezzi.base.numeri import numeri
from attrezzi.base.parole import piene
from attrezzi.documenti.frasi import frasi_della_scheda, proposizioni
from attrezzi.documenti.schede import Scheda

CHIEDE_UN_PREZZO = re.compile(r"(?i)\b(cost[aoi]\w*|prezz[oi]|tariff[ae]|quanto (\w+ ){0,3}(pag|spend|vien|è)\w*)")


def prezzi_in(testo: str) -> set[str]:
    return {numero for numero, tipo in numeri(testo) if tipo == "prezzo"}


def voci_di(scheda: Scheda) -> list[tuple[set[str], set[str], set[str]]]:
    """Per ogni voce con un prezzo: le parole che le danno il nome, quelle che ha intorno, e i prezzi."""
    if scheda.riga:
        celle = scheda.testo.split("\n")[-1].split("; ")
        prima_del_prezzo = itertools.takewhile(lambda cella: not re.search(r"\d", cella), celle[1:])
        nome = piene(" ".join(cella.rpartition(": ")[2] for cella in [celle[0], *prima_del_prezzo]))
        return [(nome, nome | piene(" ".join(scheda.titoli)), prezzi)] if (prezzi := prezzi_in(scheda.testo)) else []
    frasi = frasi_della_scheda(scheda)
    testa = piene(scheda.testo.partition(frasi[0])[0])
    pezzi = [pezzo for frase in frasi for pezzo in proposizioni(frase.replace(": ", " "))]
    return [(piene(pezzo) or testa, piene(pezzo) | testa, prezzi) for pezzo in pezzi if (prezzi := prezzi_in(pezzo))]


def in_contrasto(scheda: Scheda, altre: Iterable[Scheda], domanda: str) -> list[Scheda]:
    """Le schede di altri file che, a una voce nominata dalla domanda, danno un altro prezzo."""
    chieste, trovate = piene(domanda), []
    voci = [voce for voce in voci_di(scheda) if voce[1] & chieste]
    voci = [voce for voce in voci if len(voce[1] & chieste) == max(len(intorno & chieste) for _, intorno, _ in voci)]
    for altra in (altra for altra in altre if voci and altra.file != scheda.file):
        for nome, intorno, prezzi in voci:
            stessi = [
                suoi_prezzi
                for suo_nome, suo_intorno, suoi_prezzi in voci_di(altra)
                if stessa_voce(nome, intorno, suo_nome, suo_intorno) and suo_intorno & chieste
            ]
            if stessi and not any(prezzi & suoi for suoi in stessi):
                trovate.append(altra)
    return list(dict.fromkeys(trovate))


def stessa_voce(nome: set[str], intorno: set[str], altro_nome: set[str], altro_intorno: set[str]) -> bool:
    """«Mensile» e «abbonamento mensile» sì; «mensile studenti» e «mensile mattina» no."""
    return bool(nome & altro_nome) and (nome <= altro_intorno or altro_nome <= intorno)
