"""A folder with lone copies of the scripts, run as a user runs them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
RECEPTION, MEMORY = "reception_palestra.py", "memoria_demo.py"
SETTING = re.compile(
    r"(?i)MODEL$|EMBEDDER$|FINESTRA$|ATTESA_|OLLAMA_|OPENAI_|CREWAI_|OTEL_|CHROMA_"
    r"|PYTHON_DOTENV|PYTHONDONTWRITE|FORCE_COLOR|\w+_PROXY$"
)


class Home:
    def __init__(self, path, **settings):
        self.path, self.settings = path, settings
        self.knowledge, self.data = path / "knowledge", path / ".crewai"
        path.mkdir(parents=True, exist_ok=True)
        for script in (RECEPTION, MEMORY):
            shutil.copy(ROOT / script, path)

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def environment(self, **settings):
        clean = {name: value for name, value in os.environ.items() if not SETTING.match(name)}
        return {
            name: value
            for name, value in (clean | self.settings | settings).items()
            if value is not None
        }

    def start(self, *arguments, env=None, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        options = {"cwd": self.path, "encoding": "utf-8", **pipes, **options}
        return subprocess.Popen(
            [sys.executable, *map(str, arguments)], env=self.environment(**env or {}), **options
        )

    def run(self, *arguments, stdin=None, code=0, timeout=300, **options):
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout)
            finally:
                process.kill()
        assert process.returncode == code, f"exit {process.returncode}\n{out}\n{err}"
        assert "Traceback" not in f"{out}{err}" and "imprevisto" not in str(err), err
        return subprocess.CompletedProcess(arguments, code, out, err)

    def lines(self, *arguments, **options):
        return [
            json.loads(line)
            for line in self.run(*arguments, "--json", **options).stdout.splitlines()
        ]

    def ask(self, *arguments, **options):
        [answer] = self.lines(RECEPTION, *arguments, **options)
        return answer

    def memory(self, *arguments, **options):
        return self.lines(MEMORY, *arguments, **options)

    def fails(self, *arguments, code=1, **options):
        """The error message of a run that must stop without printing a result."""
        result = self.run(*arguments, code=code, **options)
        assert result.stdout == ""
        return result.stderr

    def holding(self, text):
        """The stored files whose name or bytes hold the text."""
        forms = {text.encode().lower(), json.dumps(text)[1:-1].encode().lower()}
        stored = {
            file: os.fsencode(file.name) + (file.read_bytes() if file.is_file() else b"")
            for file in self.data.rglob("*")
        }
        return [
            file
            for file, content in stored.items()
            if any(form in content.lower() for form in forms)
        ]


def reply(process, line):
    """Types one line into an open `--chat --json` and reads the answer."""
    print(line, file=process.stdin, flush=True)
    answer = process.stdout.readline()
    assert answer, process.stderr.read()
    return json.loads(answer)
