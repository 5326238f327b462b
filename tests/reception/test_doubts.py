"""How sure a reading must be, given the ways in which a small model's readings lean."""

import pytest
from support.server import cite, reads

import reception_palestra as reception

PRICE = "paga 8 euro"
BAN = "Chi ha il mensile o il trimestrale non può portare ospiti."
WITH_THE_PLAN = "Ho il trimestrale: posso portare un ospite?"
GIVES_UP = '{"frasi": ["nessuna"], "risposta": "non trovato"}'
SURE_NO = {"Yes": 0.05, "No": 0.85, "Unknown": 0.1}
NOT_SAID = {"Yes": 0.1, "No": 0.3, "Unknown": 0.6}


def ask(question, **options):
    return reception.crea_crew(**options).kickoff(inputs={"domanda": question}).json_dict


@pytest.mark.parametrize(
    ("reply", "confirms", "outcome"),
    [
        ("L'ospite paga 8 euro.", 0.6, "risposta"),
        ("L'ospite paga 8 euro per la sauna.", 0.9, "estratto"),
        ("L'ospite paga 8 euro per la sauna.", 0.98, "risposta"),
        ("Sì, l'ospite paga 8 euro.", 0.9, "estratto"),
        ("Sì, l'ospite paga 8 euro.", 0.98, "risposta"),
    ],
)
def test_a_yes_or_a_word_lent_by_the_question_needs_a_sure_reading(
    here, server, reply, confirms, outcome
):
    server.replies, server.reader = [cite(PRICE, reply)], reads(confirms=confirms)
    answer = ask("Un ospite paga per la sauna?")
    assert answer["esito"] == outcome and PRICE in answer["risposta"]
    assert outcome == "risposta" or "sauna" not in answer["risposta"]


@pytest.mark.parametrize(
    ("reply", "lent"),
    [
        ("Gli ospiti pagano 8 euro.", set()),
        ("Al bancone si versano 8 euro.", set()),
        ("Le saune costano 8 euro.", {"saun"}),
    ],
)
def test_a_word_is_lent_if_the_question_has_it_and_the_source_does_not(reply, lent):
    found = reception.parole_in_prestito(reply, "L'ospite paga 8 euro.", "Sauna per un ospite?")
    assert found == lent


@pytest.mark.parametrize(
    ("reply", "reader", "passes"),
    [
        ("No, con il trimestrale non si può.", {}, True),
        ("Con il mensile o il trimestrale non si portano ospiti.", {}, True),
        ("Con il mensile o il trimestrale non si portano ospiti.", {"alone": 0.1}, False),
        ("Con il mensile o il trimestrale non si portano ospiti.", {"allows": NOT_SAID}, False),
        ("Sì, con il mensile o il trimestrale si portano ospiti.", {}, False),
        ("Per ogni ingresso si pagano 8 euro in reception.", {}, False),
    ],
)
def test_a_reply_that_reports_a_ban_is_judged_on_its_statements(
    here, server, reply, reader, passes
):
    server.replies = [cite([BAN, PRICE], reply)]
    server.reader = reads(confirms=0.2, **{"allows": SURE_NO, "forced": 0.3} | reader)
    answer = ask(WITH_THE_PLAN)
    assert answer["risposta"].startswith(reply) == passes
    assert passes or BAN in answer["risposta"]


@pytest.mark.parametrize(("alone", "passes"), [(0.6, False), (0.9, True)])
def test_a_ban_told_in_the_questions_words_needs_sure_statements(here, server, alone, passes):
    reply = "No, con il trimestrale non puoi portare tua sorella."
    server.replies = [cite(BAN, reply)]
    server.reader = reads(confirms=0.2, allows=SURE_NO, alone=alone)
    answer = ask(reception.DOMANDA)
    assert answer["risposta"].startswith(reply if passes else f"No. «{BAN}»")


@pytest.mark.parametrize(
    ("reply", "fresh", "outcome"),
    [
        ("Gli ospiti non sono ammessi.", SURE_NO, "estratto"),
        ("Gli ospiti non sono ammessi.", NOT_SAID, "non_trovato"),
        ("non trovato", SURE_NO, "estratto"),
        ("non trovato", NOT_SAID, "non_trovato"),
    ],
)
def test_a_cited_ban_is_shown_though_the_reader_says_that_it_settles_nothing(
    here, server, reply, fresh, outcome
):
    server.replies, server.reader = [cite(BAN, reply)], reads(answers=0.02, allows=fresh)
    answer = ask(WITH_THE_PLAN)
    assert answer["esito"] == outcome and (BAN in answer["risposta"]) == (outcome == "estratto")


@pytest.mark.parametrize(
    ("any_row", "that_row", "outcome"),
    [(0.25, 0.35, "non_trovato"), (0.05, 0.35, "estratto"), (0.4, 0.55, "estratto")],
)
def test_a_row_that_was_not_cited_must_stand_out_from_the_others(
    here, home, server, any_row, that_row, outcome
):
    rows = [f"Bibita {letter};{price},00" for price, letter in enumerate("ABCDEFGH", start=1)]
    home.write("bar/listino.csv", "\n".join(["Voce;Prezzo (€)", *rows]))
    server.replies, server.other_words = [GIVES_UP], "Bibita C"
    server.reader = reads(answers=lambda prompt: that_row if "Bibita C" in prompt else any_row)
    answer = ask("Quanto costa la bibita della casa?", cartella=home.path / "bar")
    assert answer["esito"] == outcome
    assert ("Bibita C" in answer["risposta"]) == (outcome == "estratto")
