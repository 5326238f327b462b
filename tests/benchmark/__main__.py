"""Runs the two scripts beside plain CrewAI and prints a Markdown table. See docs/benchmarks.md."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[1]), str(Path(__file__).parents[2])]

from benchmark import answers, members, quality, speed  # noqa: E402
from benchmark.real import LISTENER, RealServer  # noqa: E402
from support.home import DATA, Home  # noqa: E402
from support.server import ModelServer  # noqa: E402

from attrezzi.base.indirizzi import indirizzo  # noqa: E402

PARTS = [
    "quality",
    "memory",
    "answers",
    "replies",
    "compound",
    "day",
    "real-speed",
    "speed",
    "start-up",
    "scale",
    "erasing",
]
# CREWAI_TESTING spares the plain crew its tracing prompt, which would be timed.
QUIET = dict.fromkeys(
    ["CREWAI_DISABLE_TELEMETRY", "CREWAI_DISABLE_VERSION_CHECK", "CREWAI_TESTING"], "true"
)


def rows(work, options):
    ollama, parts, scripted = indirizzo("OLLAMA_HOST", 11434), options.only, ModelServer()
    real = RealServer(ollama, options.embedder, options.chat, options.record)

    def homes(name, chat="chat", url=real.url):
        settings = {"MODEL": f"ollama/{chat}", "EMBEDDER": options.embedder, "OLLAMA_HOST": url}
        plain = work / f"{name}-plain"
        return Home(work / name, **settings), Home(
            plain, CREWAI_STORAGE_DIR=str(plain / "data"), **settings, **QUIET
        )

    def scripted_home(name):
        return Home(work / name, MODEL="ollama/chat", EMBEDDER="embed", OLLAMA_HOST=scripted.url)

    if "quality" in parts:
        home, plain_home = homes("gym")
        questions = quality.gym_questions()
        asked, evidence = [row["q"] for row in questions], [[row["evidence"]] for row in questions]
        plain = quality.plain_share(plain_home, DATA / "palestra", asked, evidence)
        first, within_1000, within_3000, given = quality.gym_shares(home)
        yield "Right passage first, gym", "", f"{first:.3f}", "at least 0.60"
        yield "Within 1,000 characters, gym", "", f"{within_1000:.3f}", "at least 0.90"
        yield "Within 3,000 characters, gym", f"{plain:.3f}", f"{within_3000:.3f}", "at least 0.96"
        yield "Among those given to a local model, gym", "", f"{given:.3f}", ""
        yield from answers.everyday(home, "Everyday questions", DATA / "palestra.quotidiane.jsonl")
    if options.squad:
        (_, _, within_3000, given), plain = quality.squad_shares(*homes("squad"), options.squad)
        yield (
            "Within 3,000 characters, SQuAD-it",
            f"{plain:.3f}",
            f"{within_3000:.3f}",
            "at least 0.90",
        )
        yield "Among those given to a local model, SQuAD-it", "", f"{given:.3f}", ""
    if "memory" in parts:
        yield from members.stories(homes("stories", LISTENER)[0], DATA / "storie.json")
        answerable, right, stale_alone, foreign = quality.recall_counts(homes("facts")[0])
        yield (
            "`cerca`: right fact among the first five",
            "",
            f"{right} of {answerable}",
            "at least 95%",
        )
        yield (
            "`cerca`: old facts without the new; other members' facts",
            "",
            f"{stale_alone}; {foreign}",
            "0; 0",
        )
    if "answers" in parts:
        yield from answers.real_answers(
            homes("answers", options.chat)[0], "Sample documents", answers.SAMPLES
        )
    if "replies" in parts:
        gym = [(answers.GYM, DATA / "palestra.repliche.jsonl")]
        yield from answers.written_replies(
            homes("replies", options.chat)[0], "Written replies, gym", gym
        )
    if "compound" in parts:
        yield from answers.compound_replies(homes("compound", options.chat)[0])
    if options.unmet:
        home = homes("unmet", options.chat)[0]
        if sets := answers.sets_in(options.unmet, ".jsonl"):
            yield from answers.real_answers(home, "Unmet documents", sets)
        if sets := answers.sets_in(options.unmet, ".repliche.jsonl"):
            yield from answers.written_replies(home, "Unmet written replies", sets)
        if (file := options.unmet.resolve() / "quotidiane.jsonl").exists():
            yield from answers.everyday(home, "Fresh everyday questions", file)
    if options.members:
        folder = options.members.resolve()
        home = homes("members", LISTENER)[0]
        yield from members.messages(home, folder / "messaggi.jsonl", "nessuno")
        yield from members.messages(home, folder / "messaggi.jsonl", f"ollama/{LISTENER}")
        yield from members.stories(homes("fresh-stories", LISTENER)[0], folder / "storie.json")
    if "erasing" in parts:
        yield from members.erasing_at_ten_times(scripted_home("erasing"))
    if "day" in parts:
        yield from speed.a_day_at_the_desk(scripted_home("day"))
    if "real-speed" in parts:
        yield from speed.with_a_real_model(*homes("real-speed", options.chat, ollama))
    if "speed" in parts:
        real.replay = False
        yield from speed.against_plain(*homes("speed"), real)
        yield from speed.against_import(scripted_home("import"), scripted)
    if "start-up" in parts:
        yield from speed.against_release(
            scripted_home("new"), scripted_home("old"), options.release
        )
    if "scale" in parts:
        yield from speed.at_ten_times(scripted_home("scale"), scripted)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="the parts to run")
parser.add_argument(
    "--embedder", default=os.environ.get("EMBEDDER", "minilm-multi"), help="a model of your Ollama"
)
parser.add_argument("--chat", default="smollm3", help="a chat model of your Ollama")
parser.add_argument(
    "--record", default=":memory:", help="a file that keeps the models' replies, for the next run"
)
parser.add_argument(
    "--release", default="70c7cea", help="the git revision that start-up is compared with"
)
parser.add_argument("--unmet", type=Path, help="documents and questions that the code has not met")
parser.add_argument("--members", type=Path, help="fresh messaggi.jsonl and storie.json")
parser.add_argument(
    "--squad", type=Path, help="SQuAD-it, in the shape that docs/benchmarks.md gives"
)
print("| Measure | Plain CrewAI | Ours | Target |\n|---|---|---|---|")
with tempfile.TemporaryDirectory() as scratch:
    for row in rows(Path(scratch), parser.parse_args()):
        print("|", " | ".join(map(str, row)), "|", flush=True)
