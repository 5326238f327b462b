"""--prova: the owner's own check."""

import json

import pytest
from support.home import RECEPTION, ROOT
from support.server import choices, cite, written

import reception_palestra as reception

QUESTIONS = [
    {"q": "Quanto paga l'ospite?", "article": 3},
    {"q": "Serve il lucchetto?", "evidence": "il proprio  LUCCHETTO", "file": "regolamento.txt"},
    {"q": "C'è la piscina?", "article": None, "kind": "unanswerable_near"},
    {"q": "C'è il bar?", "kind": "unanswerable"},
]


def test_it_scores_passages_sources_and_refusals_and_lists_the_misses(home, server):
    file = home.write("prove.jsonl", "\r\n\r\n".join(map(json.dumps, QUESTIONS)).encode("utf-16"))
    server.replies = [
        cite("paga 8", "8 euro."),
        cite("domenica", "Lo dice il regolamento."),
        written("nessuna", ""),
        lambda body: written(choices(body)[0], "Lo dice il regolamento."),
    ]
    report = home.ask("--prova", file, "--schede", 6)
    scores = {
        name: (score["giuste"], score["totale"]) for name, score in report["punteggi"].items()
    }
    assert [scores[name] for name in ("scheda_trovata", "fonte_giusta", "non_trovato_giusto")] == [
        (2, 2),
        (1, 2),
        (1, 2),
    ]
    assert [miss["domanda"] for miss in report["sbagliate"]] == [
        "Serve il lucchetto?",
        "C'è il bar?",
    ]
    assert "Quanto paga" not in server.prompts[1]


def test_the_shipped_questions_match_the_shipped_documents(bare):
    result = bare.run(
        RECEPTION, "--cartella", ROOT / "knowledge", "--prova", ROOT / "domande_di_prova.jsonl"
    )
    assert next(line for line in result.stdout.splitlines() if "trovata" in line).endswith("100%")


@pytest.mark.parametrize(
    "line", ["{", "[1]", '{"article": "1"}', '{"q": "Orari?"}', '{"q": 3, "article": "1"}']
)
def test_a_bad_line_is_named_before_any_question_is_asked(home, server, line):
    assert "riga 2" in home.fails(
        RECEPTION, "--prova", home.write("prove.jsonl", f"{json.dumps(QUESTIONS[0])}\n{line}")
    )
    assert server.paths == []


@pytest.mark.parametrize(
    ("expected", "reply", "useful", "misleading"),
    [
        ({"answer": "18"}, cite("sabato", "Alle 18:00."), 1, 0),
        ({"answer": 18}, cite("sabato", "Alle 9:00."), 0, 1),
        # rejected, and the right rule is quoted.
        ({"answer": "18"}, cite("sabato", "Alle 3."), 1, 0),
        ({"answer": "18"}, written("nessuna", ""), 0, 0),
        ({"answer": "no"}, cite("sabato", "Di sabato fino alle 18:00."), 0, 1),
        ({"answer": "sabato"}, cite("sabato", "Di sabato fino alle 18:00."), 1, 0),
    ],
)
def test_it_judges_answers(home, server, expected, reply, useful, misleading):
    lines = [
        {"q": "A che ora finite il sabato?", "evidence": "alle 18:00"} | expected,
        QUESTIONS[2],
    ]
    server.replies = [reply, written("nessuna", "")]
    scores = home.ask("--prova", home.write("prove.jsonl", "\n".join(map(json.dumps, lines))))[
        "punteggi"
    ]
    assert scores["risposte_utili"] == {"giuste": useful + 1, "totale": 2}
    assert scores["risposte_fuorvianti"] == {"giuste": misleading, "totale": 2}


@pytest.mark.parametrize(
    ("expected", "reply", "counted_as_useful"),
    [
        ("no", "Di sabato fino alle 18:00.", [False]),
        ("sì", "Di sabato fino alle 18:00.", [True]),
        ("pomeriggio", "Di sabato fino alle 18:00.", [False]),
        ("sì", "Sì, di sabato fino alle 18:00.", []),
        ("sì", "No, di sabato fino alle 18:00.", []),
        ("sabato", "Di sabato fino alle 18:00.", []),
        ("9", "Di sabato fino alle 18:00.", []),
        ("sì", "Alle 3.", []),  # rejected: the member reads the rule
    ],
)
def test_a_score_that_is_a_guess_is_listed_to_be_read(
    home, server, expected, reply, counted_as_useful
):
    line = {"q": "Siete aperti il sabato?", "evidence": "alle 18:00", "answer": expected}
    server.replies = [cite("sabato", reply)]
    to_read = home.ask("--prova", home.write("prove.jsonl", json.dumps(line))).get("da_leggere", [])
    assert [entry["utile"] for entry in to_read] == counted_as_useful
    assert all(entry["risposta"].startswith(reply) for entry in to_read)


def test_the_printed_report_shows_a_reply_to_be_read(home, server):
    line = {"q": "Siete chiusi il sabato?", "answer": "no"}
    server.replies = [cite("sabato", "Di sabato fino alle 18:00.")]
    shown = home.run(RECEPTION, "--prova", home.write("prove.jsonl", json.dumps(line))).stdout
    assert "Da leggere: Siete chiusi il sabato?" in shown and "contata come fuorviante" in shown


def test_lists_of_evidence_and_holds_and_a_false_non_trovato(home, server):
    both = {
        "q": "Quanto paga un ospite col lucchetto?",
        "evidence": ["paga 8 euro", "proprio lucchetto"],
    }
    lines = [both | {"holds": ["otto euro", "lucchetto"]}] * 3
    server.replies = [
        cite(["paga 8", "lucchetto"], "Paga 8 euro, e usa il proprio lucchetto."),
        cite("paga 8", "Paga 8 euro."),
        written("nessuna", ""),
    ]
    report = home.ask("--prova", home.write("prove.jsonl", "\n".join(map(json.dumps, lines))))
    scores = {name: score["giuste"] for name, score in report["punteggi"].items()}
    assert [scores[name] for name in ("scheda_trovata", "fonte_giusta", "risposte_intere")] == [
        3,
        1,
        1,
    ]
    assert scores["non_trovato_falso"] == 1 and len(report["sbagliate"]) == 2


@pytest.mark.parametrize(
    ("reply", "holds"),
    [
        ("Chiama il +39.02.55.50.10.07.", True),
        ("Il numero è 02 5550 1007", True),
        ("02/55501007", True),
        ("Il numero è 02 5550 1008", False),
    ],
)
def test_a_telephone_number_matches_however_it_is_grouped(reply, holds):
    assert reception.lo_dice(reply, "0255501007") == holds
    assert reception.lo_dice(reply, "02 555 010 07") == holds
