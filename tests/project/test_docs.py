"""The commands in the README and the guide run, and print what the pages say."""

import re
import shlex
import shutil

import pytest
from support.home import MEMORY, RECEPTION, ROOT
from support.server import cite

# This suite, the reader's own Ollama, and tests/web.
ELSEWHERE = ("uv run pytest", "ollama pull ", "uv run reception_web.py")
GUIDE = (ROOT / "docs/guida.md").read_text("utf-8")
SCRIPTS = RECEPTION, MEMORY, "reception_web.py"
SOURCE = re.sub(r'"\s*\n\s*f?"', "", "".join((ROOT / s).read_text("utf-8") for s in SCRIPTS))


@pytest.fixture
def checkout(bare, server):
    shutil.copytree(ROOT / "knowledge", bare.knowledge)
    shutil.copytree(
        ROOT / "lezioni", bare.path / "lezioni", ignore=shutil.ignore_patterns("dati_lezioni")
    )
    for name in (".env.example", "domande_di_prova.jsonl", "docs/make_picture.py"):
        bare.write(name, (ROOT / name).read_bytes())
    server.models["qwen2.5:7b"] = server.models["chat"]
    bare.settings.update(OLLAMA_HOST=server.url, COLUMNS="100")
    return bare


def run(home, command):
    """Runs `uv run SCRIPT …` with this environment's Python."""
    result = home.run(*shlex.split(command)[2:], stdin="Serve il lucchetto?")
    return result.stderr + result.stdout


def without_dates(text):
    return re.sub(r"\[[0-9a-f]{10}\]|\d+[-/]\d+[-/]\d+( \d+:\d+)?|127\.0\.0\.1:\d+", "#", text)


def test_the_guides_desk(checkout, server):
    shutil.copy(checkout.path / ".env.example", checkout.path / ".env")
    steps = re.findall(
        r"(?ms)^\$ (.+?)\n(.*?)(?=^\$ |^```)", GUIDE.split("## Dalle lezioni al banco")[1]
    )
    assert len(steps) > 6
    server.replies = [cite("non può", "No.")]
    for command, shown in steps:
        printed = without_dates(run(checkout, command))
        # Scores and the model's words depend on the model; the rest does not.
        for line in without_dates(shown).splitlines():
            assert line in printed or re.search(r"\[…\]|\d\.\d\d|^Risposta|minilm|scelte", line), (
                command
            )


@pytest.mark.parametrize(
    "section", re.findall(r"(?s)\n## \d+\. .*?</details>", GUIDE), ids=lambda text: text[4:6]
)
def test_the_guide_quotes_each_lesson_as_it_is(section):
    source = (ROOT / re.search(r"uv run (\S+)", section)[1]).read_text("utf-8")
    quoted = section.split("```python\n")[1].split("```")[0].splitlines()
    assert quoted and [line for line in quoted if line not in source] == []


def test_the_guides_map_points_at_the_right_lines():
    places = re.findall(r"\[(\d+)\]\(\.\./(\w+\.py)#L\1\) `(.+?)`", GUIDE)
    assert len(places) == GUIDE.count("#L") > 10
    for line, script, text in places:
        assert text in (ROOT / script).read_text("utf-8").splitlines()[int(line) - 1]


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
    [example] = re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs/reference.md").read_text("utf-8")
    )
    result = home.run("-c", example)
    assert "'articolo': '3'" in result.stdout and result.stderr == ""


def test_the_guide_names_real_messages():
    messages = re.findall(r"(?m)^\| `(.+?)` \|", GUIDE.split("## Se qualcosa va storto")[1])
    assert messages and all(
        part in SOURCE for message in messages for part in message.split("`, `")
    )


def test_the_reference_lists_every_public_name():
    import memoria_demo
    import reception_palestra

    section = (ROOT / "docs/reference.md").read_text("utf-8").split("### Public names")[1]
    listed = set(re.findall(r"`(\w+)`", section.split("\n## ")[0])) - {"__all__"}
    assert listed == {*reception_palestra.__all__, *memoria_demo.__all__}
