"""A count must stay with the thing that it counts."""

import random

import pytest

from attrezzi.documenti.schede import Scheda
from attrezzi.reception.controllo import invenzioni

THINGS = ["notti", "giorni", "ingressi", "lezioni", "ospiti", "asciugamani", "corsie"]
IN_WORDS = dict(enumerate("due tre quattro cinque".split(), start=2))


def reason(reply, text, question="Che cosa comprende?"):
    return invenzioni(reply, [Scheda("regole.txt", None, text)], question)


@pytest.mark.parametrize("seed", range(40))
def test_right_counts_pass_and_swapped_ones_do_not(seed):
    draw = random.Random(seed)
    one, other = draw.sample(THINGS, 2)
    first, second = (draw.choice([n, IN_WORDS[n]]) for n in draw.sample(sorted(IN_WORDS), 2))
    joint = draw.choice([" e ", ", oltre a ", ". Ci sono poi "])
    text = f"Il pacchetto comprende {first} {one}{joint}{second} {other}."
    assert reason(f"Hai {first} {one}.", text) == ""
    assert reason(f"Hai {second} {other} e {first} {one}.", text) == ""
    assert "numero" in reason(f"Hai {second} {one}.", text)
    assert "numero" in reason(f"Hai {first} {one} e {first} {other}.", text)


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("Una squadra ha da 5 a 10 giocatori.", "Servono almeno 5 giocatori."),
        ("Una squadra ha 10 giocatori e 2 dirigenti.", "Sono 10 atleti."),
        ("Posti: 12. Ogni corso ha 12 lezioni, e 4 posti per i ritardatari.", "Ha 12 posti."),
        ("Hai 3 ingressi e 2 lezioni; in estate 3 lezioni.", "In estate hai 3 lezioni."),
        ("Ogni socio porta un ospite, 2 volte al mese.", "Puoi portare un ospite."),
    ],
)
def test_a_count_that_the_text_may_give_is_left_to_the_reader(text, reply):
    assert reason(reply, text) == ""


def test_the_members_own_count_can_be_repeated():
    text = "Il soggiorno è di 3 giorni e 2 notti."
    assert reason("Non 3 notti, ma 2.", text, "Sono 3 notti?") == ""
    assert "conta un'altra cosa: 3" in reason("Sono 3 notti.", text, "Quante notti sono?")
