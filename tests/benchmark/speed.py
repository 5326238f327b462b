"""Time, memory and calls. Each function yields rows: measure, plain CrewAI, ours, target."""

import os
import random
import subprocess
import time
from itertools import accumulate
from statistics import median

from benchmark.quality import PLAIN, gym_questions
from support.home import DATA, MEMORY, RECEPTION, ROOT, reply

QUESTION = "Ho il trimestrale: posso portare un ospite in sala pesi?"


def measure(home, *arguments, code=0, **options):
    """Seconds and peak memory of a whole process."""
    start = time.perf_counter()
    with open(os.devnull, "r+") as nowhere:
        process = home.start(*arguments, stdin=nowhere, stdout=nowhere, stderr=nowhere, **options)
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == code, arguments
    return time.perf_counter() - start, usage.ru_maxrss


def typical(home, *arguments, **options):
    return median(measure(home, *arguments, **options)[0] for _ in range(5))


def later_question(home, server, questions, *arguments):
    """The median time of a --chat question after the first, less the server's."""
    times = []
    with home.start(RECEPTION, "--chat", "--json", *arguments) as chat:
        for question in questions:
            server.forget()
            start = time.perf_counter()
            reply(chat, question)
            times.append(time.perf_counter() - start - server.seconds)
    return median(times[1:])


def against_plain(home, plain_home, server):
    folder = home.write(
        "rules/regolamento.txt", (DATA / "palestra" / "regolamento.txt").read_bytes()
    ).parent
    ours = (RECEPTION, "--cartella", folder, QUESTION)
    runs = [
        (measure(plain_home, PLAIN, "ask", folder, QUESTION), measure(home, *ours))
        for _ in range(6)
    ][1:]
    (plain_time, plain_peak), (our_time, our_peak) = (
        map(median, zip(*side, strict=True)) for side in zip(*runs, strict=True)
    )
    yield (
        "Whole process, a chat model that answers at once",
        f"1 ({plain_time:.1f} s)",
        f"{our_time / plain_time:.2f}",
        "at most 0.25",
    )
    yield "Peak memory, warm question", "1", f"{our_peak / plain_peak:.2f}", "at most 1.2"

    def calls(where, *arguments):
        server.forget()
        measure(where, *arguments)
        return (
            f"{len(server.chats)} + {len(server.readings)} of one word"
            if server.readings
            else len(server.chats)
        )

    yield (
        "Chat calls a question",
        calls(plain_home, PLAIN, "ask", folder, QUESTION),
        calls(home, *ours),
        "",
    )
    with_memory = (
        calls(plain_home, PLAIN, "remember", folder, QUESTION),
        calls(home, *ours, "--socio", "Anna"),
    )
    yield "Chat calls a question, with memory", *with_memory, ""


def with_a_real_model(home, plain_home):
    """Three different questions a side, each a new process, after one that is not timed."""
    folder = home.write(
        "rules/regolamento.txt", (DATA / "palestra" / "regolamento.txt").read_bytes()
    ).parent
    questions = [
        "Serve il lucchetto?",
        QUESTION,
        "Quanto costa il duplicato del badge?",
        "A che ora aprite la domenica?",
    ]
    ours = [measure(home, RECEPTION, "--cartella", folder, question)[0] for question in questions]
    plain = median(
        [measure(plain_home, PLAIN, "ask", folder, question)[0] for question in questions][1:]
    )
    yield (
        "Whole process, real chat model",
        f"1 ({plain:.0f} s)",
        f"{median(ours[1:]) / plain:.2f}",
        "at most 0.25",
    )


def against_release(home, old_home, revision):
    """Start-up of today's scripts and of those of a git revision, in alternating runs."""
    for script in (RECEPTION, MEMORY):
        old_home.write(
            script, subprocess.check_output(["git", "show", f"{revision}:{script}"], cwd=ROOT)
        )
    for name, arguments, env, runs in [
        ("`--help`", [RECEPTION, "--help"], {}, 21),
        ("An answer without a model", [RECEPTION], {"MODEL": "nessuno"}, 21),
        ("An answer with a scripted model", [RECEPTION], {}, 8),
        ("`memoria_demo.py preferenze`", [MEMORY, "preferenze"], {}, 21),
    ]:
        times = [
            [measure(where, *arguments, env=env)[0] for where in (home, old_home)]
            for _ in range(runs)
        ][1:]
        new, old = map(median, zip(*times, strict=True))
        yield f"{name}, against {revision}", "", f"{new / old:.2f} ({new:.2f} s)", "at most 1.1"


def against_import(home, server):
    unit = typical(
        home,
        "-c",
        "import crewai",
        env={"CREWAI_STORAGE_DIR": str(home.data), "CREWAI_DISABLE_TELEMETRY": "true"},
    )
    yield "`import crewai`", f"1 ({unit:.1f} s)", "", ""
    for name, seconds in {
        "`--help`": typical(home, RECEPTION, "--help"),
        "A setup error (model not pulled)": typical(
            home, RECEPTION, code=1, env={"MODEL": "ollama/missing"}
        ),
        "An answer without a model": typical(home, RECEPTION, env={"MODEL": "nessuno"}),
    }.items():
        yield f"{name}, against that import", "", f"{seconds / unit:.2f}", "at most 0.2"
    questions = [row["q"] for row in gym_questions()[:21]]
    later = later_question(home, server, questions, "--cartella", DATA / "palestra")
    yield (
        "A later `--chat` question, against that import",
        "",
        f"{later / unit:.3f}",
        "at most 0.05",
    )


def a_day_at_the_desk(home):
    """Resident memory of one chat after 100 questions, when its caches are warm, and after 300."""
    questions = [row["q"] for row in gym_questions()]
    resident = {}
    with home.start(RECEPTION, "--chat", "--json", "--cartella", DATA / "palestra") as chat:
        for n in range(1, 301):
            assert "errore" not in reply(chat, questions[n % len(questions)])
            if n in (100, 300):
                resident[n] = int(
                    subprocess.check_output(["ps", "-o", "rss=", "-p", str(chat.pid)])
                )
    yield (
        "One chat: memory after 300 questions, against 100",
        "",
        f"{resident[300] / resident[100]:.3f}",
        "flat",
    )


def sentences(seed):
    """Endless sentences of made-up words, a few common and most rare, as in real text."""
    rng = random.Random(0)
    words = [
        "".join(rng.choice("bcdfglmnprstv") + rng.choice("aeiou") for _ in range(3))
        for _ in range(30_000)
    ]
    weights = list(accumulate(1 / (rank + 10) for rank in range(len(words))))
    rng.seed(seed)
    while True:
        yield " ".join(rng.choices(words, cum_weights=weights, k=10)).capitalize() + "."


def at_ten_times(home, server):
    text, asked = sentences(1), sentences(2)
    questions = [next(asked) for _ in range(41)]
    indexing, chat, recall = [], [], []
    for pages in (300, 3000):  # a page is five articles, about 2,500 characters
        for part in range(pages // 100):
            articles = (
                f"Art. {n} - " + " ".join(next(text) for _ in range(7)) for n in range(1, 501)
            )
            home.write(f"pages{pages}/part{part}.txt", "\n\n".join(articles))
        indexing.append(
            measure(home, RECEPTION, "--cartella", f"pages{pages}", "--cerca", questions[0])[0]
        )
        chat.append(later_question(home, server, questions, "--cartella", f"pages{pages}"))
    storing = []
    for facts in (200, 2000):
        storing.append(
            measure(home, MEMORY, "ricorda", "--socio", facts, *(next(text) for _ in range(facts)))[
                0
            ]
        )
        with home.start(MEMORY, "cerca", "--json", "--socio", facts, *questions) as search:
            moments = [time.perf_counter() for _ in search.stdout]
        recall.append(
            median(after - before for before, after in zip(moments, moments[1:], strict=False))
        )
    for name, (small, large), target in [
        ("First indexing, 3,000 pages against 300", indexing, 12),
        ("A later `--chat` question, 3,000 pages against 300", chat, 3),
        ("First indexing, 2,000 facts against 200", storing, 12),
        ("A recall, 2,000 facts against 200", recall, 3),
    ]:
        yield name, "", f"{large / small:.1f} ({small:.2f} s to {large:.2f} s)", f"at most {target}"
