"""Each script stands alone."""

import ast
import re
import sys
from importlib.metadata import packages_distributions

import pytest
import tomli
from support.home import MEMORY, RECEPTION, ROOT

PROJECT = tomli.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def source(script):
    return (ROOT / script).read_text("utf-8")


@pytest.mark.parametrize("script", [RECEPTION, MEMORY])
def test_the_header_lists_what_is_imported_and_agrees_with_pyproject(script):
    header = tomli.loads(re.sub(r"(?m)^# ", "", source(script).split("# ///")[1].removeprefix(" script")))
    assert header["requires-python"] == PROJECT["project"]["requires-python"]
    assert header["tool"]["uv"]["exclude-newer"] == PROJECT["tool"]["uv"]["exclude-newer"]
    assert "crewai[tools]==1.15.21" in header["dependencies"]
    assert set(header["dependencies"]) <= set(PROJECT["project"]["dependencies"])
    listed = {re.match(r"[\w-]+", name)[0] for name in header["dependencies"]}
    imported = {module.split(".")[0] for module in re.findall(r'importa_modulo\("(.+?)"', source(script))}
    for node in ast.walk(ast.parse(source(script))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported.add((getattr(node, "module", None) or node.names[0].name).split(".")[0])
    owners = packages_distributions()
    for module in imported - sys.stdlib_module_names:
        assert listed & {owner.lower() for owner in owners.get(module, [module])}, module


def test_importing_has_no_side_effect(bare):
    bare.write(".env", "MODEL=ollama/chat")
    before = set(bare.path.iterdir())
    program = "import os; env = dict(os.environ); import reception_palestra, memoria_demo; print(env == os.environ)"
    result = bare.run("-B", "-c", program)
    assert (result.stdout, result.stderr) == ("True\n", "") and set(bare.path.iterdir()) == before


@pytest.mark.parametrize("script", [RECEPTION, MEMORY])
def test_a_reader_meets_the_crew_in_the_first_150_lines(script):
    opening = "\n".join(source(script).splitlines()[:150])
    assert all(f"= {name}(" in opening for name in ("Agent", "Task", "Crew"))


def test_usage_errors_are_in_italian(bare):
    assert "tra virgolette" in bare.fails(RECEPTION, "quanto", "costa", code=2)
    assert "manca TESTO" in bare.fails(MEMORY, "ricorda", code=2)
