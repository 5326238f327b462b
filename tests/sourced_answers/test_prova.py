"""--prova: the owner's own check."""

import json

import pytest
from support.home import RECEPTION, ROOT
from support.server import cite

QUESTIONS = [
    {"q": "Quanto paga l'ospite?", "article": 3},
    {"q": "Serve il lucchetto?", "evidence": "il proprio  LUCCHETTO", "file": "regolamento.txt"},
    {"q": "C'è la piscina?", "article": None, "kind": "unanswerable_near"},
    {"q": "C'è il bar?", "kind": "unanswerable"},
]


def test_it_scores_passages_sources_and_refusals_and_lists_the_misses(home, server):
    file = home.write("prove.jsonl", "\r\n\r\n".join(map(json.dumps, QUESTIONS)).encode("utf-16"))
    server.replies = [
        cite("Art. 3", "Sì."),
        cite("Art. 1", "Sì."),
        '{"fonti": [], "risposta": ""}',
        cite("Art. 1", "Sì."),
    ]
    report = home.ask("--prova", file)
    scores = {name: (score["giuste"], score["totale"]) for name, score in report["punteggi"].items()}
    assert [scores[name] for name in ("scheda_trovata", "fonte_giusta", "non_trovato_giusto")] == [
        (2, 2),
        (1, 2),
        (1, 2),
    ]
    assert [miss["domanda"] for miss in report["sbagliate"]] == ["Serve il lucchetto?", "C'è il bar?"]
    assert "Quanto paga" not in server.prompts[1]


def test_the_shipped_questions_match_the_shipped_documents(bare):
    result = bare.run(RECEPTION, "--cartella", ROOT / "knowledge", "--prova", ROOT / "domande_di_prova.jsonl")
    assert next(line for line in result.stdout.splitlines() if "trovata" in line).endswith("100%")


@pytest.mark.parametrize("line", ["{", "[1]", '{"article": "1"}', '{"q": "Orari?"}', '{"q": 3, "article": "1"}'])
def test_a_bad_line_is_named_before_any_question_is_asked(home, server, line):
    assert "riga 2" in home.fails(
        RECEPTION, "--prova", home.write("prove.jsonl", f"{json.dumps(QUESTIONS[0])}\n{line}")
    )
    assert server.paths == []
