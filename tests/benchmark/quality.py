"""How often the right passage, or the right fact, is found."""

import json
import re
from itertools import accumulate
from math import inf

from support.home import DATA, RECEPTION, ROOT

from attrezzi.documenti.schede import Scheda
from attrezzi.uscita.prova import giusta

PLAIN = ROOT / "tests" / "benchmark" / "plain_crew.py"


def flat(text):
    return " ".join(text.split())


def plain_share(home, folder, questions, evidence):
    """The share of questions with one of their pieces of evidence in plain CrewAI's first 3,000
    characters.
    """
    output = home.run(PLAIN, "search", folder, stdin="\n".join(questions), timeout=3600).stdout
    contexts = [flat(json.loads(line)[:3000]) for line in output.splitlines()]
    return sum(
        any(flat(e) in text for e in wanted)
        for text, wanted in zip(contexts, evidence, strict=True)
    ) / len(questions)


def gym_questions():
    rows = map(json.loads, (DATA / "palestra.domande.jsonl").read_text("utf-8").splitlines())
    return [row for row in rows if row["evidence"]]


def passage_shares(home, folder, questions, is_right):
    """Of the search's ranking: the shares with the right passage first, within 1,000 and 3,000
    characters; and among the passages that the model is given by default.
    """

    def reach(*options):
        asked = "\n".join(questions)
        answers = home.lines(
            RECEPTION,
            "--cartella",
            folder,
            "--cerca",
            "--chat",
            *options,
            stdin=asked,
            timeout=3600,
        )
        for n, passages in enumerate(answer["schede"] for answer in answers):
            lengths = accumulate(len(passage["testo"]) for passage in passages)
            places = zip(range(len(passages)), lengths, passages, strict=True)
            yield next(
                ((rank, length) for rank, length, passage in places if is_right(n, passage)),
                (inf, inf),
            )

    ranked, given = list(reach("--schede", 25)), list(reach())
    hits = [
        (r == 0, n <= 1000, n <= 3000, g < inf)
        for (r, n), (g, _) in zip(ranked, given, strict=True)
    ]
    return [sum(column) / len(questions) for column in zip(*hits, strict=True)]


def gym_shares(home):
    rows = gym_questions()

    def is_right(n, passage):
        return giusta(Scheda(**passage), {key: value for key, value in rows[n].items() if value})

    return passage_shares(home, DATA / "palestra", [row["q"] for row in rows], is_right)


def squad_shares(home, plain_home, file):
    """Ours and plain CrewAI's.

    Evidence is an answer with up to 30 characters of its sentence on each side.
    """
    squad = json.loads(file.read_text("utf-8"))
    paragraphs = {passage["id"]: passage["text"] for passage in squad["passages"]}
    for article in {id_.split("-")[0] for id_ in paragraphs}:
        home.write(
            f"squad/{article}.txt",
            "\n\n".join(t for id_, t in paragraphs.items() if id_.startswith(article)),
        )
    questions = [flat(question["q"]) for question in squad["questions"]]
    evidence = [
        [
            found
            for answer in question["answers"]
            for found in re.findall(
                rf"[^.!?;]{{0,30}}{re.escape(answer)}[^.!?;]{{0,30}}",
                paragraphs[question["passage_id"]],
            )
        ]
        for question in squad["questions"]
    ]
    ours = passage_shares(
        home, "squad", questions, lambda n, p: any(flat(e) in flat(p["testo"]) for e in evidence[n])
    )
    return ours, plain_share(plain_home, home.path / "squad", questions, evidence)


def recall_counts(home):
    """Answerable queries; those with the right fact in the first five; stale facts alone; other
    members' facts.
    """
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
                    bool(query["stale"])
                    and query["stale"] in everything
                    and query["expected"] not in everything
                )
    return answerable, right, stale_alone, foreign
