"""A question about a date brings in what is written for that date."""

import random
from datetime import date, timedelta

import pymupdf
import pytest
from support.home import RECEPTION
from support.server import cite
from support.terminal import on_terminal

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
        ("dal 25/11/26 al 20/12/26", ["dal 25 novembre al 20 dicembre"]),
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


def ways_to_write(day):
    in_words = f"{day.day} {MESI[day.month - 1]}"
    forms = ["%d/%m", "%d/%m/%y", "%d/%m/%Y", "%d.%m.%y", f"{in_words} %Y"]
    return [in_words, f"{day.day}/{day.month}", *map(day.strftime, forms)]


def test_any_range_covers_its_days_and_no_others():
    rng = random.Random(4)
    for _ in range(100):
        start = TODAY + timedelta(rng.randrange(365))
        end = start + timedelta(rng.randrange(1, 60))
        first, last = (rng.choice(ways_to_write(day)) for day in (start, end))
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


def test_a_year_in_two_digits_supports_the_same_in_four():
    source = [reception.Scheda("f.txt", None, "Chiuso dal 26/12/26 all'8/01/27.")]
    assert not reception.invenzioni("Dal 26 dicembre 2026 all'8 gennaio 2027.", source, "Quando?")
    assert reception.invenzioni("Dal 26 dicembre 2025 all'8 gennaio 2027.", source, "Quando?")


def table(heading, single, double):
    rows = f"| Camera | Prezzo |\n|---|---|\n| Singola | {single} € |\n| Doppia | {double} € |"
    return f"## {heading}\n\n{rows}\n\n"


UNDER_HEADINGS = table("Dal 7/01/27 al 30/04/27", 40, 60) + table("Dal 20/12/26 al 6/01/27", 55, 75)
IN_CELLS = """| Camera | Periodo | Prezzo |
|---|---|---|
| Doppia | dal 7 gennaio al 30 aprile | 60 € |
| Doppia | dal 20 dicembre al 6 gennaio | 75 € |
"""


@pytest.mark.parametrize("prices", [UNDER_HEADINGS, IN_CELLS], ids=["headings", "cells"])
@pytest.mark.parametrize(
    ("when", "given"),
    [
        ("a Capodanno", {"75"}),
        ("a febbraio", {"60"}),
        ("a gennaio", {"60", "75"}),
        ("a luglio", {"60", "75"}),
        ("", {"60", "75"}),
    ],
)
def test_a_date_keeps_only_its_own_seasons_row(bare, prices, when, given):
    bare.write("albergo/listino.md", prices)
    answer = bare.ask(f"Quanto costa la doppia {when}?", "--cartella", "albergo", "--schede", "9")
    rows = " ".join(passage["testo"] for passage in answer["schede"])
    assert {price for price in ("60", "75") if price in rows} == given


def test_a_dated_passage_with_no_twin_stays_for_any_date(bare):
    extras = "## Aggiornato a giugno\n\nLa colazione costa 9 euro."
    bare.write("albergo/listino.md", UNDER_HEADINGS + extras)
    answer = bare.ask("Quanto costa la colazione a febbraio?", "--cartella", "albergo")
    assert "9 euro" in answer["risposta"]


@pytest.mark.parametrize(
    ("when", "price", "note"),
    [
        ("a Capodanno", 75, "Il 1 gennaio è nel periodo dal 20 dicembre al 6 gennaio."),
        ("a marzo", 60, "al 31 marzo sono nel periodo dal 7 gennaio al 30 aprile."),
    ],
)
def test_the_model_is_told_the_season_of_a_heading(here, server, when, price, note):
    here.write("albergo/listino.md", UNDER_HEADINGS)
    server.replies = [cite("Doppia", f"La doppia costa {price} euro.")]
    crew = reception.crea_crew(cartella=here.path / "albergo")
    answer = crew.kickoff(inputs={"domanda": f"Quanto costa la doppia {when}?"}).json_dict
    assert answer["esito"] == "risposta" and note in server.prompts[0]


@pytest.mark.parametrize(
    ("quote", "reply", "passes"),
    [
        ("Il circolo è aperto tutti i giorni.", "Sì, il circolo è aperto tutti i giorni.", False),
        ("Chiuso dal 5 al 18 agosto", "No, è chiuso dal 5 al 18 agosto.", True),
    ],
)
def test_a_closure_just_above_a_table_still_binds_the_reply(here, server, quote, reply, passes):
    pdf_with_table(here, "Chiuso dal 5 al 18 agosto")
    here.write("circolo/regole.txt", "Il circolo è aperto tutti i giorni.")
    server.replies = [cite(quote, reply)] * 2
    crew = reception.crea_crew(cartella=here.path / "circolo")
    answer = crew.kickoff(inputs={"domanda": "Il circolo è aperto il 12 agosto?"}).json_dict
    assert (answer["esito"] == "risposta") == passes
    assert "dal 5 al 18 agosto" in answer["risposta"]


def test_a_row_under_a_short_season_need_not_cite_its_heading_too(here, server):
    pdf_with_table(here, "Tariffe dal 5 al 18 agosto")
    server.replies = ['{"frasi": ["Tennis; 14 euro"], "risposta": "Il tennis costa 14 euro."}']
    crew = reception.crea_crew(cartella=here.path / "circolo")
    answer = crew.kickoff(inputs={"domanda": "Quanto costa il tennis il 12 agosto?"}).json_dict
    assert (answer["esito"], answer["risposta"]) == ("risposta", "Il tennis costa 14 euro.")


def pdf_with_table(here, heading):
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((50, 50), heading)
    for y, item, price in [(66, "Tennis", "14 euro"), (82, "Padel", "20 euro")]:
        page.insert_text((50, y), item)
        page.insert_text((300, y), price)
    (here.path / "circolo").mkdir()
    document.save(here.path / "circolo" / "listino.pdf")


def test_the_wait_shows_what_is_written_for_the_date(home, server):
    home.rules.write_text(CLUB)
    server.replies = [cite("Niente partite", "No.")]
    _, screen = on_terminal(home, RECEPTION, "Il circolo è aperto a Ferragosto?")
    assert "Intanto, da regolamento.txt, art. 40" in screen
