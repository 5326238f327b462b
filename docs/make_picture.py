"""Redraws docs/spiega.svg from a real run on the sample, with the model that MODEL picks."""

import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

ROOT = Path(__file__).parents[1]
ARGUMENTS = ["reception_palestra.py", "--spiega", "--schede", "1"]
WIDTH = 120


def main(target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        settings = {
            "FORCE_COLOR": "1",
            "TERM": "xterm-256color",
            "COLUMNS": str(WIDTH),
            "PYTHONUTF8": "1",
        }
        env = {**os.environ, **settings, "CREWAI_STORAGE_DIR": f"{scratch}/.crewai"}
        run = subprocess.run(
            [sys.executable, *ARGUMENTS], cwd=ROOT, env=env, encoding="utf-8", capture_output=True
        )
    if run.returncode:
        sys.exit(run.stderr)
    console = Console(record=True, width=WIDTH, file=io.StringIO())
    console.print(Text.from_ansi(run.stdout.strip()))
    picture = console.export_svg(
        title=f"uv run {subprocess.list2cmdline(ARGUMENTS)}", unique_id="spiega"
    )
    # No fonts from the network.
    target.write_text(re.sub(r"(?s)@font-face \{.*?\}", "", picture), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs" / "spiega.svg")
