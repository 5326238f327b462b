"""Each script stands alone."""

import ast
import re
import shutil
import sys
from importlib.metadata import packages_distributions

import pytest
import tomli
from support.home import MEMORY, RECEPTION, ROOT

PROJECT = tomli.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def source(script):
    return (ROOT / script).read_text("utf-8")


@pytest.mark.parametrize(
    "script",
    [
        RECEPTION,
        MEMORY,
        "reception_web.py",
        *sorted(f"lezioni/{f.name}" for f in ROOT.glob("lezioni/*.py")),
    ],
)
def test_the_header_lists_what_is_imported_and_agrees_with_pyproject(script):
    header = tomli.loads(
        re.sub(r"(?m)^# ", "", source(script).split("# ///")[1].removeprefix(" script"))
    )
    assert header["requires-python"] == PROJECT["project"]["requires-python"]
    assert header["tool"]["uv"]["exclude-newer"] == PROJECT["tool"]["uv"]["exclude-newer"]
    assert "crewai[tools]==1.15.21" in header["dependencies"]
    assert set(header["dependencies"]) <= {
        *PROJECT["project"]["dependencies"],
        *PROJECT["dependency-groups"]["dev"],
    }
    listed = {re.match(r"[\w.-]+", name)[0] for name in header["dependencies"]}
    imported = {
        module.split(".")[0] for module in re.findall(r'importa_modulo\("(.+?)"', source(script))
    }
    for node in ast.walk(ast.parse(source(script))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported.add((getattr(node, "module", None) or node.names[0].name).split(".")[0])
    owners = packages_distributions()
    for module in imported - sys.stdlib_module_names - {"reception_palestra"}:
        assert listed & {owner.lower() for owner in owners.get(module, [module])}, module


def test_importing_has_no_side_effect(bare):
    bare.write(".env", "MODEL=ollama/chat")
    before = set(bare.path.iterdir())
    program = (
        "import os; env = dict(os.environ); import reception_palestra, memoria_demo; print(env =="
        " os.environ)"
    )
    result = bare.run("-B", "-c", program)
    assert (result.stdout, result.stderr) == ("True\n", "") and set(bare.path.iterdir()) == before


@pytest.mark.parametrize(
    ("script", "order"),
    [
        (
            RECEPTION,
            [
                "MODELLO =",
                "if modello.startswith",
                "= TextFileKnowledgeSource(",
                "= Agent(",
                "= Task(",
                "= Crew(",
                "knowledge_sources=[regolamento]",
                "memory=Memory(llm=",
                "crew.kickoff(",
            ],
        ),
        (
            MEMORY,
            [
                "MODELLO =",
                "if modello.startswith",
                "def cambia_preferenze",
                "def annota_turno",
                "= Memory(llm=",
                "= Agent(",
                "= Task(",
                "= Crew(",
                "crew.kickoff(",
            ],
        ),
    ],
)
def test_the_top_is_short_and_in_the_chapters_order(script, order):
    top = source(script).split("# region")[0]
    places = [top.rindex(text) for text in order]
    assert places == sorted(places) and len(top.splitlines()) <= 150


@pytest.fixture
def paste(bare):
    shutil.copytree(ROOT / "attrezzi", bare.path / "attrezzi")
    shutil.copy(ROOT / "pyproject.toml", bare.path)

    def paste(module="", added="", *flags, code=0):
        if module:
            bare.write(module, (bare.path / module).read_text("utf-8") + added)
        return bare.run("-m", "attrezzi.incolla", *flags, code=code).stderr

    return paste


def test_the_feet_are_fresh_and_a_stale_one_is_caught_and_mended(bare, paste):
    paste("", "", "--controlla")
    assert "vecchio" in paste("attrezzi/base/testo.py", "\nNUOVO = 1\n", "--controlla", code=1)
    paste()
    assert all(
        "\nNUOVO = 1\n" in (bare.path / script).read_text("utf-8") for script in (RECEPTION, MEMORY)
    )
    assert "def da_pdf" not in source(MEMORY)


@pytest.mark.parametrize(
    ("module", "added", "message"),
    [
        ("attrezzi/base/disco.py", "\ndef pulisci(): ...\n", "«pulisci» è definito due volte"),
        (MEMORY, "\ndef pulisci(): ...\n", "«pulisci» è definito due volte"),
        (MEMORY, "\nTURNI_RECENTI = 10\n", "«TURNI_RECENTI» è definito due volte"),
        ("attrezzi/base/disco.py", "\nfrom datetime import time\n", "«time» è definito due volte"),
        (
            "attrezzi/base/disco.py",
            "\nfrom attrezzi.reception.banco import Banco\n",
            "un verso solo",
        ),
    ],
)
def test_a_name_defined_twice_or_an_import_the_wrong_way_fails(paste, module, added, message):
    assert message in paste(module, added, code=1)


def test_usage_errors_are_in_italian(bare):
    assert "tra virgolette" in bare.fails(RECEPTION, "quanto", "costa", code=2)
    assert "manca TESTO" in bare.fails(MEMORY, "ricorda", code=2)


def test_the_web_page_needs_all_that_the_desk_needs_and_uses_only_its_public_names():
    import reception_palestra

    def needs(script):
        return set(re.findall(r'"(.+?)"', source(script).split("# ///")[1]))

    web = {"flask", "waitress", "werkzeug"}
    assert needs("reception_web.py") - web == needs(RECEPTION) and not web & needs(RECEPTION)
    used = set(re.findall(r"\breception\.(\w+)", source("reception_web.py")))
    assert used and used <= set(reception_palestra.__all__)
