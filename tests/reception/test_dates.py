"""A question about a date brings in what is written for that date."""

import random
from datetime import date, timedelta

import pytest
from support.server import cite

import reception_palestra as reception
from attrezzi.base.giorni import MESI
from attrezzi.reception.calendario import Periodo, che_coprono, periodi_in

TODAY = date(2027, 1, 10)
CLUB = "\n\n".join(
    [
        "Art. 1 - Apertura. Il circolo è aperto tutti i giorni.",
        *(
            f"Art. {n} - Campo {n}. Il campo è aperto ai soci, e si gioca con le scarpe adatte."
            for n in range(2, 40)
        ),
        "Art. 40 - Pause. Niente partite a Capodanno e dal 5 al 18 agosto.",
    ]
)


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("dal 5 al 18 agosto", ["dal 5 agosto al 18 agosto"]),
        ("tra il 5 e il 18 agosto", ["dal 5 agosto al 18 agosto"]),
        ("dal 24 dicembre al 6 gennaio", ["dal 24 dicembre al 6 gennaio"]),
        ("dal 8/6 all'11/9/2026", ["dal 8 giugno al 11 settembre"]),
        ("il 7 e l'8 dicembre", ["7 dicembre", "8 dicembre"]),
        ("il 1° maggio, il 25 dic. e il 12.08.2027", ["1 maggio", "25 dicembre", "12 agosto"]),
        ("da giugno a settembre", ["dal 1 giugno al 30 settembre"]),
        ("a Pasqua, a Pasquetta e a Ferragosto", ["28 marzo", "29 marzo", "15 agosto"]),
        ("on Christmas Day or August 12th", ["25 dicembre", "12 agosto"]),
        ("il 31 febbraio, alle 9.30, per 12,50 euro", []),
    ],
)
def test_the_periods_in_a_text(text, periods):
    assert list(map(str, periodi_in(text, TODAY))) == periods


def test_any_range_covers_its_days_and_no_others():
    rng = random.Random(4)
    for _ in range(100):
        start = TODAY + timedelta(rng.randrange(365))
        end = start + timedelta(rng.randrange(1, 60))
        first, last = (
            rng.choice([f"{d.day} {MESI[d.month - 1]}", f"{d.day}/{d.month}"]) for d in (start, end)
        )
        for day, covered in [
            (start, True),
            (end, True),
            (start - timedelta(1), False),
            (end + timedelta(1), False),
        ]:
            assert (
                bool(che_coprono(f"Chiuso dal {first} al {last}.", (Periodo(day, day),), TODAY))
                == covered
            )


@pytest.mark.parametrize("when", ["il 1 gennaio", "il 12 agosto", "a Ferragosto", "il 18/8"])
def test_open_every_day_does_not_pass_for_a_day_of_closure(here, server, when):
    here.write("club/regole.txt", CLUB)
    server.replies = [cite("tutti i giorni", "Sì, il circolo è aperto tutti i giorni.")]
    crew = reception.crea_crew(cartella=here.path / "club")
    answer = crew.kickoff(inputs={"domanda": f"Il circolo è aperto {when}?"}).json_dict
    assert answer["esito"] == "estratto" and answer["fonti"][0]["articolo"] == "40"


def test_another_day_passes_and_the_model_is_told_which_period_holds_a_date(here, server):
    here.write("club/regole.txt", CLUB)
    server.replies = [
        cite("tutti i giorni", "Sì, è aperto tutti i giorni."),
        cite("Niente", "No, il 12 agosto no."),
    ]
    crew = reception.crea_crew(cartella=here.path / "club")
    for day in (19, 12):
        assert (
            crew.kickoff(inputs={"domanda": f"Il circolo è aperto il {day} agosto?"}).json_dict[
                "esito"
            ]
            == "risposta"
        )
    assert "Il 12 agosto è nel periodo dal 5 agosto al 18 agosto." in server.prompts[1]


def test_without_a_model_the_closure_comes_first(bare):
    bare.write("knowledge/regole.txt", CLUB)
    assert bare.ask("Siete aperti a Ferragosto?")["fonti"][0]["articolo"] == "40"
