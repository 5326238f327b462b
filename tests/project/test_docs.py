"""The commands in the README and the guide run, and print what the pages say."""

import re
import shlex
import shutil

import pytest
from dotenv import dotenv_values
from support.home import MEMORY, RECEPTION, ROOT

ELSEWHERE = ("uv run pytest", "ollama pull ")  # this suite, and the reader's own Ollama
GUIDE = (ROOT / "docs/guida.md").read_text("utf-8")
SOURCE = "".join((ROOT / script).read_text("utf-8") for script in (RECEPTION, MEMORY))


@pytest.fixture
def checkout(bare, server):
    shutil.copytree(ROOT / "knowledge", bare.knowledge)
    for name in (".env.example", "domande_di_prova.jsonl", "docs/make_picture.py"):
        bare.write(name, (ROOT / name).read_bytes())
    server.models["qwen2.5:7b"] = server.models["chat"]
    bare.settings.update(OLLAMA_HOST=server.url, COLUMNS="100")
    return bare


def run(home, command):
    """Runs `[echo TEXT |] [NAME=VALUE] uv run [--env-file FILE] SCRIPT …` with this environment's Python."""
    words = shlex.split(command)
    before, after = words[: words.index("uv")], words[words.index("uv") + 2 :]
    env = {}
    if after[0] == "--env-file":
        env, after = dict(dotenv_values(home.path / after[1])), after[2:]
    overrides = dict(word.split("=") for word in before if "=" in word)
    typed = before[1] if "echo" in before else "Serve il lucchetto?"
    result = home.run(*after, env=env | overrides, stdin=typed, code=1 if overrides else 0)
    return result.stderr + result.stdout


def without_dates(text):
    return re.sub(r"\[[0-9a-f]{10}\]|\d+[-/]\d+[-/]\d+( \d+:\d+)?|127\.0\.0\.1:\d+", "#", text)


def test_the_guide(checkout):
    steps = re.findall(r"(?ms)^\$ (.+?)\n(.*?)(?=^\$ |^```)", GUIDE)
    assert len(steps) > 12
    for command, shown in steps:
        printed = without_dates(run(checkout, command))
        for line in without_dates(shown).splitlines():
            # Scores and the model's words depend on the model; headings and errors do not.
            if line != "[…]" and ("--env-file" not in command or re.match(r"\d\. |Errore|Domanda|  Schede", line)):
                assert line in printed, command


def test_the_readme(checkout, server):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))
    for command in "".join(blocks).splitlines():
        if command.startswith("cp "):
            shutil.copy(*(checkout.path / name for name in command.split()[1:]))
        elif not command.startswith(ELSEWHERE):
            assert run(checkout, command).strip()
    assert {request["model"] for request in server.chats} == {"qwen2.5:7b"}
    run(checkout, "uv run docs/make_picture.py")
    assert "Rispondi" in (checkout.path / "docs/spiega.svg").read_text("utf-8")


def test_the_references_python_example(home):
    [example] = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/reference.md").read_text("utf-8"))
    result = home.run("-c", example)
    assert "'articolo': '3'" in result.stdout and result.stderr == ""


def test_the_guide_names_real_functions_and_real_messages():
    for paragraph in re.findall(r"(?m)^\*\*Leggi\*\*[^:\n]+", GUIDE):
        for name in re.findall(r"`(?:\w+\.)?(\w+)(?<!\.py)`", paragraph):
            assert f"def {name}(" in SOURCE
    messages = re.findall(r"(?m)^\| `(.+?)` \|", GUIDE.split("## Se qualcosa va storto")[1])
    assert messages and all(part in SOURCE for message in messages for part in message.split("`, `"))
