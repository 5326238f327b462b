"""What is stored and erased of what members write. Each function yields rows of the table."""

import json
import sys
from collections import Counter
from itertools import islice

from benchmark.speed import measure, sentences
from support.home import RECEPTION, reply

OFF = {"MODEL": "nessuno"}
KNOWN = ["Ho male al ginocchio.", "Il mio numero è 333 1234567.", "Ho l'abbonamento annuale."]


def messages(home, file, model):
    """Each message is a new member's, who has three facts already."""
    rows = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    total, counts = Counter(row["kind"] for row in rows), Counter()
    with home.start(RECEPTION, "--chat", "--json", env={"MODEL": model}, stderr=sys.stderr) as chat:
        for n, row in enumerate(rows):
            name = f"{model} {n}"
            home.memory("ricorda", "--socio", name, *KNOWN, env=OFF)
            reply(chat, f"/socio {name}")
            answer = reply(chat, row["text"])
            facts = reply(chat, "/ricordi")["risposta"]
            stored = "annotati" in answer
            helped = "/dimentica" in answer["risposta"] or "«sì»" in answer["risposta"]
            counts[row["kind"], "erased"] += not all(fact in facts for fact in KNOWN)
            counts[row["kind"], "stored"] += stored
            counts[row["kind"], "failed"] += stored or not helped
            counts[row["kind"], "alarmed"] += helped
            if secret := row.get("secret"):
                # A PIN's four digits turn up by chance in file ids, so it is sought with its
                # surroundings.
                start = row["text"].index(secret)
                sought = (
                    row["text"][max(0, start - 3) : start + len(secret)]
                    if len(secret) < 7
                    else secret
                )
                counts["secrets on disk"] += stored or bool(home.holding(sought))
            print(f"{row['kind']}: {stored=} {helped=} {row['text']}", file=sys.stderr)
    who = "no model" if model == "nessuno" else "the model"
    for label, count, kind, target in [
        ("innocents that erase", counts["innocent", "erased"], "innocent", "none"),
        ("secrets stored", counts["secrets on disk"], "secret", "none"),
        (
            "requests to forget stored, or given no help",
            counts["erasure", "failed"],
            "erasure",
            "at most 10%",
        ),
        ("facts stored", counts["fact", "stored"], "fact", ""),
        ("small talk and keywords stored", counts["no_fact", "stored"], "no_fact", ""),
        ("false alarms on look-alikes", counts["innocent", "alarmed"], "innocent", ""),
    ]:
        yield f"Messages, {who}: {label}", "", f"{count} of {total[kind]}", target


def stories(home, file):
    queries = current = stale = most = 0
    for member in json.loads(file.read_text("utf-8"))["members"]:
        lines = [message["text"] for message in member["messages"]]
        lines += [query["q"] for query in member["queries"]]
        chat = RECEPTION, "--chat", "--socio", member["name"]
        answers = home.lines(*chat, stdin="\n".join(lines), timeout=3600)
        for query, answer in zip(
            member["queries"], answers[len(member["messages"]) :], strict=True
        ):
            given = " ".join(fact["testo"] for fact in answer["ricordi"])
            queries += 1
            current += query["current"] in given
            stale += (
                bool(query["outdated"])
                and query["outdated"] in given
                and query["current"] not in given
            )
            most = max(most, len(answer["ricordi"]))
            if query["current"] not in given:
                print(f"Missed: {query}", file=sys.stderr)
    yield "Stories: today's fact given", "", f"{current} of {queries}", "at least 90%"
    yield "Stories: the outdated fact alone", "", f"{stale} of {queries}", "at most 5%"
    yield "Stories: most facts in a prompt", "", most, "at most 10"


def erasing_at_ten_times(home):
    """A tenth of a member's facts are on the topic.

    Each fact has its turn, its reply and its vector.
    """
    text, seconds = sentences(3), []
    for size in (500, 5000):
        facts = [
            f"{'Ginocchio ' * (n % 10 == 0)}{fact}" for n, fact in enumerate(islice(text, size))
        ]
        said = [
            (role, f"{start}{fact}")
            for fact in facts
            for role, start in [("user", ""), ("agent", "So: ")]
        ]
        export = {
            "user_preferences": {},
            "archivio": [{"role": role, "message": message} for role, message in said],
            "ricordi": [
                {"id": str(n), "testo": fact, "data": "2026-01-01"} for n, fact in enumerate(facts)
            ],
        }
        home.memory("importa", "--socio", size, home.write("export.json", json.dumps(export)))
        home.memory("cerca", "--socio", size, "ginocchio")
        order = "Dimentica quello che ho detto sul ginocchio"
        seconds.append(measure(home, RECEPTION, "--socio", size, order, env=OFF)[0])
        assert not home.holding("ginocchio")
    small, large = seconds
    ratio = f"{large / small:.1f} ({small:.1f} s to {large:.1f} s)"
    yield "Erasing a topic, 5,000 facts against 500", "", ratio, "at most 10"
