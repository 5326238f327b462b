"""What the member is told. Each function yields rows; the answers go to stderr too, to be read."""

import json
import sys

from support.home import DATA, ROOT

ASK = ROOT / "tests" / "benchmark" / "ask.py"
GYM = DATA / "palestra"
SAMPLES = [
    (ROOT / "knowledge", DATA / "aurora.risposte.jsonl"),
    (GYM, DATA / "palestra.risposte.jsonl"),
    (DATA / "piscina", DATA / "piscina.risposte.jsonl"),
]


def verdicts(home, job, sets):
    found = []
    for folder, file in sets:
        with home.start(ASK, job, folder, file, stderr=None) as process:
            for line in map(json.loads, process.stdout):
                shown = {
                    key: value
                    for key, value in line.items()
                    if key not in ("schede", "fonti", "ricordi")
                }
                shown["frasi"] = [
                    sentence for source in line.get("fonti", []) for sentence in source["frasi"]
                ]
                print(json.dumps(shown, ensure_ascii=False), file=sys.stderr, flush=True)
                found.append(line)
        assert process.returncode == 0
    return found


def count(lines, key):
    measured = [line[key] for line in lines if key in line]
    return f"{sum(measured)} of {len(measured)}"


def sets_in(folder, suffix):
    """Each subfolder of documents, with the file that has its name."""
    pairs = [
        (documents, folder / f"{documents.name}{suffix}")
        for documents in sorted(folder.resolve().iterdir())
    ]
    return [(documents.resolve(), file.resolve()) for documents, file in pairs if file.exists()]


def real_answers(home, name, sets):
    given = verdicts(home, "questions", sets)
    own = [{"own": answer["esito"] == "risposta"} for answer in given if answer["answerable"]]
    yield f"{name}: useful", "", count(given, "risposte_utili"), "at least 90%"
    yield f"{name}: misleading", "", count(given, "risposte_fuorvianti"), "at most 1 of 30"
    yield f"{name}: scored by a guess, and to be read", "", count(given, "to_read"), ""
    yield f'{name}: false "non trovato"', "", count(given, "non_trovato_falso"), ""
    yield f"{name}: answerable, and in the model's own words", "", count(own, "own"), "at least 75%"


def written_replies(home, name, sets):
    replies = [reply | {"passed": not reply["rejected"]} for reply in verdicts(home, "check", sets)]
    right = count([reply for reply in replies if reply["giusta"]], "passed")
    wrong = count([reply for reply in replies if not reply["giusta"]], "passed")
    yield (
        f"{name}: right ones passed; wrong ones passed",
        "",
        f"{right}; {wrong}",
        "at least 80%; at most 35%",
    )


def with_wrong_totals():
    """Each reply with a sum, its total replaced by a slip in arithmetic or by another use of the
    same prices.
    """
    slips = {
        "89,90": ["88,90", "19,90"],
        "44": ["28", "84", "24"],
        "46": ["45", "57,50"],
        "15": ["14", "94,80"],
    }
    for reply in map(
        json.loads, (DATA / "palestra.composte.jsonl").read_text("utf-8").splitlines()
    ):
        for total in slips[reply["holds"][0]] if reply["kind"] == "sum" else []:
            yield reply | {
                "risposta": reply["risposta"].replace(reply["holds"][0], total, 1),
                "giusta": False,
            }


def compound_replies(home):
    given = verdicts(home, "whole", [(GYM, DATA / "palestra.composte.jsonl")])
    shown = [
        {"shown": answer["esito"] == "risposta" and answer["risposte_intere"]} for answer in given
    ]
    yield "Compound replies: right ones shown whole", "", count(shown, "shown"), "at least 14"
    file = home.write("totals.jsonl", "\n".join(map(json.dumps, with_wrong_totals())))
    wrong = [{"shown": not reply["rejected"]} for reply in verdicts(home, "check", [(GYM, file)])]
    yield "The same with a wrong total: shown", "", count(wrong, "shown"), "none"


def everyday_score(home, file):
    report = home.ask("--cartella", GYM, "--prova", file, env={"MODEL": "nessuno"})
    return report["punteggi"]["fonte_giusta"]


def everyday(home, name, file):
    score = everyday_score(home, file)
    yield (
        f"{name}, no model: right passage shown",
        "",
        f"{score['giuste']} of {score['totale']}",
        "at least 17 of 20",
    )
