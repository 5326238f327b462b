"""I totali: un prezzo che nei documenti non c'è vale solo se il codice sa rifare il conto."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, permutations, product

from attrezzi.base.numeri import NON_NUMERI, numeri
from attrezzi.reception.prezzi import prezzi_in
from attrezzi.reception.valori import Bozza

MAX_ADDENDI = 3
MAX_PREZZI = 6  # tra troppi prezzi, qualche conto torna per caso

# Quante volte, e quale prezzo; le volte sono negative se si toglie.
Addendi = tuple[tuple[int, Decimal], ...]


def conto_di(bozza: Bozza, domanda: str) -> str:
    """Il conto che dà l'unico prezzo nuovo della risposta, come «3 × 8 euro + 20 euro = 44 euro».

    Se no, niente.

    Deve usare tutte le quantità della domanda, e tutti i prezzi delle fonti che la risposta ripete.
    """
    citati = {prezzo for citazione in bozza.citazioni for prezzo in prezzi_in(citazione.frase)}
    detti = prezzi_in(bozza.risposta)
    nuovi = detti - citati - prezzi_in(domanda)
    disponibili = citati | prezzi_in(domanda)
    if len(nuovi) != 1 or len(disponibili) > MAX_PREZZI:
        return ""
    [totale] = nuovi
    ripetuti = set(map(in_decimale, detti & citati))
    for addendi in conti_possibili(
        sorted(map(in_decimale, disponibili), reverse=True), quantita_in(domanda)
    ):
        usati = {prezzo for _, prezzo in addendi}
        if ripetuti <= usati and sum(volte * prezzo for volte, prezzo in addendi) == in_decimale(
            totale
        ):
            return f"{conto_scritto(addendi)} = {totale} euro"
    return ""


def in_decimale(numero: str) -> Decimal:
    return Decimal(numero.replace(",", "."))


def quantita_in(domanda: str) -> list[int]:
    tutti = numeri(NON_NUMERI.sub(" ", domanda))
    trovate = [numero for numero, tipo in tutti if tipo not in ("prezzo", "orario")]
    return [int(numero) for numero in trovate if numero.isdecimal() and int(numero) > 1]


def conti_possibili(prezzi: list[Decimal], quantita: list[int]) -> Iterator[Addendi]:
    """Le somme di pochi prezzi, e le differenze tra due, con ogni quantità usata una volta."""
    for quanti in range(max(1, len(quantita)), MAX_ADDENDI + 1):
        fattori = quantita + [1] * (quanti - len(quantita))
        for scelti, volte in product(combinations(prezzi, quanti), permutations(fattori)):
            yield tuple(zip(volte, scelti, strict=True))
            if quanti == 2:
                yield (volte[0], scelti[0]), (-volte[1], scelti[1])
                yield (volte[1], scelti[1]), (-volte[0], scelti[0])


def conto_scritto(addendi: Addendi) -> str:
    pezzi = []
    for volte, prezzo in addendi:
        pezzi.append("+" if volte > 0 else "-")
        if abs(volte) > 1:
            pezzi.append(f"{abs(volte)} ×")
        pezzi.append(f"{prezzo} euro".replace(".", ","))
    return " ".join(pezzi[1:])
