"""In a reply that gives two rows' prices, each price must stay with its own row."""

from itertools import permutations

import pytest

from attrezzi.documenti.schede import Scheda
from attrezzi.reception.controllo import invenzioni

MENU = [
    ("la zuppa", "Zuppa di ceci e farro", "12"),
    ("la crostata alle more", "Crostata alle more del bosco", "7,50"),
    ("il tè", "Tè verde", "4"),
    ("pane e coperto", "Pane e coperto", "2"),
]
ROWS = ["{name}; € {price}", "Piatto: {name}; Prezzo (€): {price}", "{name}\n€ {price}"]
REPLIES = [
    "Per {one} spendi € {first} e per {other} € {second}.",
    "{one} costa {first} euro e {other} costa {second} euro.",
    "Paghi {first} euro per {one} e {second} euro per {other}.",
    "{one} viene {first}€ e {other} {second}€.",
    "Spendi € {first} per {one} e € {second} per {other}.",
    "{one} {first} euro, {other} {second} euro.",
]


@pytest.mark.parametrize("row", ROWS)
@pytest.mark.parametrize("reply", REPLIES)
def test_right_prices_pass_and_swapped_ones_do_not(row, reply):
    for pair in permutations(MENU, 2):
        (one, _, first), (other, _, second) = pair
        rows = [Scheda("menu", None, row.format(name=name, price=price)) for _, name, price in pair]
        question = f"Quanto costano {one} e {other}?"
        right = reply.format(one=one, other=other, first=first, second=second)
        swapped = reply.format(one=one, other=other, first=second, second=first)
        assert invenzioni(right, rows, question) == "", right
        assert "riguarda un'altra cosa" in invenzioni(swapped, rows, question), swapped
