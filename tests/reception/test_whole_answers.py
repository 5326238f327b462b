"""Every part answered, sums redone, conditions kept, and no "non trovato" before a second look."""

import json
import random
import re
from types import SimpleNamespace

import pytest
from benchmark.answers import with_wrong_totals
from support.home import DATA, RECEPTION
from support.server import cite, prompt_of, reads, written
from support.terminal import on_terminal

import reception_palestra as reception

GYM = DATA / "palestra"
COMPOUND = [
    json.loads(line) for line in (DATA / "palestra.composte.jsonl").read_text("utf-8").splitlines()
]
RULE = "Chi ha il mensile o il trimestrale non può portare ospiti."
LOCK = "Ognuno usa il proprio lucchetto e svuota l'armadietto entro sera."
TWO_PARTS = "Quanto paga un ospite? Serve il lucchetto?"


def ask(question, **options):
    return reception.crea_crew(**options).kickoff(inputs={"domanda": question}).json_dict


def shares_a_word(prompt):
    document, _, asked = prompt.partition("A customer asked:")
    return bool(reception.piene(document) & reception.piene(asked.split("\n")[0]))


def compares(prompt):
    return "rispetto" in prompt


def replied(desk, reply):
    """The case after a written reply that quotes the sentences holding its evidence."""
    case = desk.prepara(reply["q"])
    cards = [
        next(c for c in case.schede if reception.giusta(c, {"evidence": e}))
        for e in reply["evidence"]
    ]
    quotes = list(map(reception.frase_piu_vicina, cards, reply["evidence"]))
    desk.controlla(
        SimpleNamespace(raw=json.dumps({"frasi": quotes, "risposta": reply["risposta"]}))
    )
    return case


@pytest.fixture
def desk(here):
    desk = reception.Banco(GYM, schede=12)
    desk.indicizza()
    return desk


def test_the_exact_checks_let_every_right_compound_reply_through(desk, server):
    server.reader = reads(
        answers=lambda prompt: not re.search(r'asked: "(c.è il wifi|fate anche)', prompt),
        compares=compares,
    )
    for reply in COMPOUND:
        case = replied(desk, reply)
        assert case.esito == "risposta", (reply["q"], case.motivo)
        assert all(reception.lo_dice(case.risposta, wanted) for wanted in reply["holds"]), (
            case.risposta
        )
        assert bool(case.aperte) == (reply["kind"] == "half_answerable"), case.risposta


def test_a_wrong_total_gives_way_to_the_rows_even_if_the_model_would_confirm_it(desk, server):
    server.reader = reads(compares=compares)
    for reply in with_wrong_totals():
        case = replied(desk, reply)
        assert case.esito == "estratto" and reception.tutte_giuste(case.fonti, reply), reply[
            "risposta"
        ]


def test_any_total_of_two_prices_passes_with_its_arithmetic_and_its_neighbour_does_not():
    rng = random.Random(3)
    for _ in range(100):
        fee, each, times = rng.randrange(101, 900), rng.randrange(1001, 5000), rng.randrange(2, 9)
        fee_text, each_text, right, wrong = (
            f"{n / 100:.2f}".replace(".", ",")
            for n in (fee, each, fee + each * times, fee + each * times + 1)
        )
        row = reception.Scheda("f.txt", None, f"Tessera {fee_text} euro, lezione {each_text} euro.")
        quoted, question = (
            (reception.Citazione(row, row.testo),),
            f"Quanto costano {times} lezioni con la tessera?",
        )
        assert f"{times} × " in reception.conto_di(
            reception.Bozza(f"In tutto {right} euro.", quoted), question
        )
        assert (
            reception.conto_di(reception.Bozza(f"In tutto {wrong} euro.", quoted), question) == ""
        )


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        (TWO_PARTS, ["Quanto paga un ospite?", "Serve il lucchetto?"]),
        (
            "Quando c'è yoga, e quanto costa la sauna?",
            ["Quando c'è yoga", "quanto costa la sauna?"],
        ),
        ("Posso portare un amico e quanto paga?", []),
        ("Ho 15 anni e vorrei iscrivermi, posso?", []),
        ("Posso entrare alle sette e mezza?", []),
        ("Serve il lucchetto? Grazie mille", []),
    ],
)
def test_the_parts_of_a_question(question, parts):
    assert list(reception.parti_della_domanda(question)) == parts


def test_both_parts_are_cited_and_highlighted(home, server):
    server.replies = [
        cite(["paga 8", "lucchetto"], "L'ospite paga 8 euro. Ognuno usa il proprio lucchetto.")
    ]
    answer = home.ask(TWO_PARTS)
    assert [source["articolo"] for source in answer["fonti"]] == ["3", "5"]
    assert all(
        source["frase"] == source["frasi"][0] and source["frase"] in source["testo"]
        for source in answer["fonti"]
    )
    screen = on_terminal(home, RECEPTION, TWO_PARTS)[1]
    assert f"\x1b[1;33m{LOCK}" in screen and "\x1b[1;33mPortare un ospite" in screen


def test_a_part_that_the_model_skips_gets_its_rule(here, server):
    server.replies, server.reader = [cite("paga 8", "Paga 8 euro.")], reads(answers=shares_a_word)
    answer = ask(TWO_PARTS)
    assert answer["esito"] == "risposta" and answer["risposta"].endswith(f"«{LOCK}»")


def test_a_part_that_the_documents_leave_open_is_named_and_the_models_guess_is_dropped(
    here, server
):
    server.replies = [cite("paga 8", "L'ospite paga 8 euro. Sì, il wifi è gratuito.")]
    server.reader = reads(answers=shares_a_word)
    answer = ask("Quanto paga un ospite? E c'è il wifi?")
    assert answer["senza_risposta"] == ["c'è il wifi?"] and "gratuito" not in answer["risposta"]
    assert "8 euro" in answer["risposta"] and "«c'è il wifi» non ho trovato" in answer["risposta"]


def test_without_a_model_each_part_gets_its_passage(bare):
    answer = bare.ask(f"{TWO_PARTS} E c'è il wifi?")
    assert {"3", "5"} <= {source["articolo"] for source in answer["fonti"]}
    assert answer["senza_risposta"] == ["c'è il wifi?"]


@pytest.mark.parametrize("bare_reply", ["No.", "no", "No [S1]."])
def test_a_bare_no_comes_with_its_reason(here, server, bare_reply):
    server.replies = [cite(RULE, bare_reply)]
    assert ask(reception.DOMANDA)["risposta"].capitalize() == f"No. «{RULE}»".capitalize()


def test_a_reply_that_leaves_out_the_condition_is_followed_by_the_rule(here, server):
    server.replies = [cite(["qualunque abbonamento", "6 euro"], "Sì, puoi portarla e paga 6 euro.")]
    assert "ai corsi del sabato" in ask(reception.DOMANDA, cartella=GYM)["risposta"]


def test_a_paraphrased_quote_is_resolved_and_padding_is_not_cited(here, server):
    quotes = [
        "Con il mensile o il trimestrale non si può portare ospiti",
        LOCK,
        "Le sorelle entrano gratis.",
    ]
    server.replies = [json.dumps({"frasi": quotes, "risposta": "No."})]
    assert [source["frasi"] for source in ask(reception.DOMANDA, schede=6)["fonti"]] == [[RULE]]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Art. 4 - Cani. Restano fuori.", ["Restano fuori."]),
        ("Art. 4\n1. Si paga prima.\n2. Si entra dopo.", ["Si paga prima.", "Si entra dopo."]),
        (
            "Art. 4 - Cani.\n4. Restano fuori, dice il dott. Neri.",
            ["Restano fuori, dice il dott. Neri."],
        ),
        (
            "Art 4 Tutti i cani restano\nfuori dalla sala.",
            ["Tutti i cani restano\nfuori dalla sala."],
        ),
    ],
)
def test_a_heading_or_a_list_number_is_not_a_sentence(text, sentences):
    assert reception.frasi_della_scheda(reception.Scheda("f.txt", "4", text)) == sentences


@pytest.mark.parametrize("reply", [cite("", "non trovato"), written("nessuna", "")])
def test_a_model_that_gives_up_too_soon_is_asked_again_passage_by_passage(here, server, reply):
    server.replies, server.reader = (
        [reply],
        reads(answers=lambda prompt: 0.9 * ("proprio lucchetto" in prompt)),
    )
    answer = ask("Devo comprare un lucchetto?")
    assert answer["esito"] == "estratto" and answer["fonti"][0]["articolo"] == "5"


def test_non_trovato_shows_the_nearest_passage_apart_from_the_sources(home, server):
    server.replies = [cite("", "non trovato")]
    answer = home.ask("Quanto costa un lucchetto nuovo?")
    assert (answer["esito"], answer["fonti"], answer["forse_ti_serve"]["articolo"]) == (
        "non_trovato",
        [],
        "5",
    )
    assert len(server.readings) <= 4
    assert (
        "Forse ti serve regolamento.txt, art. 5"
        in home.run(RECEPTION, "Quanto costa un lucchetto nuovo?").stdout
    )


def test_the_second_reading_knows_the_member_and_the_question_before(here, server):
    crew = reception.crea_crew(socio="Anna")
    for message in ("Ho il trimestrale.", "Posso portare un ospite?", "e il sabato?"):
        crew.kickoff(inputs={"domanda": message})
    assert "Ho il trimestrale. Posso portare un ospite? e il sabato?" in prompt_of(
        server.readings[-1]
    )


def test_the_values_of_the_pipeline_are_frozen(here):
    desk = reception.Banco()
    desk.indicizza()
    path = desk.prepara(TWO_PARTS).percorso
    assert hash(path.fascicolo) and hash(path.estratto)  # nothing inside is a list or a dict
    with pytest.raises(AttributeError):
        path.fascicolo.schede = ()
