"""Runs the two scripts beside plain CrewAI and prints a Markdown table. See docs/benchmarks.md."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[1]), str(Path(__file__).parents[2])]

from benchmark import quality, speed  # noqa: E402
from support.home import DATA, Home  # noqa: E402
from support.server import ModelServer  # noqa: E402

from reception_palestra import indirizzo  # noqa: E402

PARTS = ["quality", "speed", "scale"]


def rows(work, parts, embedder, squad):
    real, scripted = ModelServer(real_ollama=indirizzo("OLLAMA_HOST", 11434)), ModelServer()
    real.models[embedder] = {"capabilities": ["embedding"]}

    def homes(name):
        settings = {"MODEL": "ollama/chat", "EMBEDDER": embedder, "OLLAMA_HOST": real.url}
        plain = work / f"{name}-plain"
        # CREWAI_TESTING spares the plain crew its tracing prompt, which would be timed.
        quiet = dict.fromkeys(["CREWAI_DISABLE_TELEMETRY", "CREWAI_DISABLE_VERSION_CHECK", "CREWAI_TESTING"], "true")
        return Home(work / name, **settings), Home(plain, CREWAI_STORAGE_DIR=str(plain / "data"), **settings, **quiet)

    def scripted_home(name):
        return Home(work / name, MODEL="ollama/chat", EMBEDDER="embed", OLLAMA_HOST=scripted.url)

    if "quality" in parts:
        home, plain_home = homes("gym")
        questions = quality.gym_questions()
        asked, evidence = [row["q"] for row in questions], [[row["evidence"]] for row in questions]
        plain = quality.plain_share(plain_home, DATA / "palestra", asked, evidence)
        first, within_1000, within_3000 = quality.gym_shares(home)
        yield "Right passage first, gym", "", f"{first:.3f}", "at least 0.60"
        yield "Within 1,000 characters, gym", "", f"{within_1000:.3f}", "at least 0.85"
        yield "Within 3,000 characters, gym", f"{plain:.3f}", f"{within_3000:.3f}", "at least 0.96"
        text_only = quality.gym_shares(home, (".txt", ".md"))[2]
        yield "Within 3,000 characters, gym's text and Markdown", "", f"{text_only:.3f}", "at least 0.95"
        answerable, right, stale_alone, foreign = quality.recall_counts(home)
        yield "Right fact among the first five", "", f"{right} of {answerable}", "at least 95%"
        yield "Old facts without the new; other members' facts", "", f"{stale_alone}; {foreign}", "0; 0"
    if squad:
        ours, plain = quality.squad_shares(*homes("squad"), squad)
        yield "Within 3,000 characters, SQuAD-it", f"{plain:.3f}", f"{ours:.3f}", "at least 0.90"
    if "speed" in parts:
        yield from speed.against_plain(*homes("speed"), real)
        yield from speed.against_import(scripted_home("import"), scripted)
    if "scale" in parts:
        yield from speed.at_ten_times(scripted_home("scale"), scripted)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="the parts to run")
parser.add_argument("--embedder", default=os.environ.get("EMBEDDER", "minilm-multi"), help="a model of your Ollama")
parser.add_argument("--squad", type=Path, help="SQuAD-it, in the shape that docs/benchmarks.md gives")
options = parser.parse_args()
print("| Measure | Plain CrewAI | Ours | Target |\n|---|---|---|---|")
with tempfile.TemporaryDirectory() as scratch:
    for row in rows(Path(scratch), options.only, options.embedder, options.squad):
        print("|", " | ".join(map(str, row)), "|", flush=True)
