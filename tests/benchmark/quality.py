"""How often the right passage, or the right fact, is found."""

import json
import re

from support.home import DATA, RECEPTION, ROOT

PLAIN = ROOT / "tests" / "benchmark" / "plain_crew.py"


def flat(text):
    return " ".join(text.split())


def plain_share(home, folder, questions, evidence):
    """The share of questions with one of their pieces of evidence in plain CrewAI's first 3,000 characters."""
    output = home.run(PLAIN, "search", folder, stdin="\n".join(questions), timeout=3600).stdout
    contexts = [flat(json.loads(line)[:3000]) for line in output.splitlines()]
    return sum(any(flat(e) in text for e in wanted) for text, wanted in zip(contexts, evidence, strict=True)) / len(
        questions
    )


def gym_questions(suffixes=(".txt", ".md", ".csv")):
    rows = map(json.loads, (DATA / "palestra.domande.jsonl").read_text("utf-8").splitlines())
    return [row for row in rows if row["evidence"] and row["file"].endswith(suffixes)]


def gym_shares(home, suffixes=(".txt", ".md", ".csv")):
    """Our own `--prova` on the gym's files of these types: first, within 1,000 and within 3,000 characters."""
    folder = "gym" + "".join(suffixes)
    for file in (DATA / "palestra").iterdir():
        if file.suffix in suffixes:
            home.write(f"{folder}/{file.name}", file.read_bytes())
    questions = home.write("questions.jsonl", "\n".join(map(json.dumps, gym_questions(suffixes))))
    scores = home.ask("--cartella", folder, "--cerca", "--prova", questions)["punteggi"]
    return [score["giuste"] / score["totale"] for score in scores.values()]


def squad_shares(home, plain_home, file):
    """Ours and plain CrewAI's. Evidence is an answer with up to 30 characters of its sentence on each side."""
    squad = json.loads(file.read_text("utf-8"))
    paragraphs = {passage["id"]: passage["text"] for passage in squad["passages"]}
    for article in {id_.split("-")[0] for id_ in paragraphs}:
        home.write(f"squad/{article}.txt", "\n\n".join(t for id_, t in paragraphs.items() if id_.startswith(article)))
    questions = [flat(question["q"]) for question in squad["questions"]]
    evidence = [
        [
            found
            for answer in question["answers"]
            for found in re.findall(
                rf"[^.!?;]{{0,30}}{re.escape(answer)}[^.!?;]{{0,30}}", paragraphs[question["passage_id"]]
            )
        ]
        for question in squad["questions"]
    ]
    answers = home.lines(
        RECEPTION, "--cartella", "squad", "--cerca", "--chat", stdin="\n".join(questions), timeout=3600
    )
    hits = [
        any(flat(e) in flat(passage["testo"]) for passage in answer["schede"] for e in wanted)
        for answer, wanted in zip(answers, evidence, strict=True)
    ]
    return sum(hits) / len(hits), plain_share(plain_home, home.path / "squad", questions, evidence)


def recall_counts(home):
    """Answerable queries; those with the right fact in the first five; stale facts alone; other members' facts."""
    sample = json.loads((DATA / "ricordi.json").read_text("utf-8"))
    answerable = right = stale_alone = foreign = 0
    for member, facts in sample["members"].items():
        home.memory("ricorda", "--socio", member, *facts, env={"MODEL": "nessuno"})
    for member, facts in sample["members"].items():
        queries = [query for query in sample["queries"] if query["member"] == member]
        answers = home.memory("cerca", "--socio", member, *(query["q"] for query in queries))
        for query, answer in zip(queries, answers, strict=True):
            texts = [fact["testo"] for fact in answer["ricordi"]]
            foreign += len(set(texts) - set(facts))
            if query["expected"]:
                answerable += 1
                right += query["expected"] in " ".join(texts[:5])
                everything = " ".join(texts)
                stale_alone += (
                    bool(query["stale"]) and query["stale"] in everything and query["expected"] not in everything
                )
    return answerable, right, stale_alone, foreign
