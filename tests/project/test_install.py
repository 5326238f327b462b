"""Installed as users install it, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support.home import MEMORY, RECEPTION, ROOT

pytestmark = pytest.mark.install


def run(home, *command, cwd=None, **settings):
    env = home.environment(VIRTUAL_ENV=None, PYTHONPATH=None, **settings)
    result = subprocess.run(
        list(map(str, command)), cwd=cwd or home.path, env=env, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(("origin", "python"), [("wheel", "3.10"), ("git", "3.13")])
def test_the_commands_work_in_the_current_folder(home, tmp_path, origin, python):
    python = (
        python if run(home, "uv", "python", "list", "--only-installed", python) else sys.executable
    )
    package = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        run(home, "uv", "build", "--wheel", "--out-dir", tmp_path / "dist", cwd=ROOT)
        [package] = (tmp_path / "dist").glob("*.whl")
    tools = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    run(home, "uv", "tool", "install", "--python", python, package, **tools)
    for script in (RECEPTION, MEMORY):
        os.remove(home.path / script)
    home.write(".env", "".join(f"{name}={value}\n" for name, value in home.settings.items()))
    home.settings.clear()
    run(home, tmp_path / "bin/memoria-demo", "ricorda", "--socio", "Anna", "Gioco a tennis.")
    answer = json.loads(
        run(home, tmp_path / "bin/reception-palestra", "--socio", "Anna", "--json", "Lucchetto?")
    )
    assert (answer["esito"], answer["fonti"][0]["file"]) == ("risposta", "regolamento.txt")
    assert answer["ricordi"][0]["testo"] == "Gioco a tennis." and home.holding("tennis")
    assert "--porta" in run(home, tmp_path / "bin/reception-web", "--help")
    shutil.rmtree(tmp_path / "tools")


@pytest.mark.parametrize(("script", "expected"), [(RECEPTION, "art. 3"), (MEMORY, "prima volta")])
def test_uv_runs_a_lone_copy(bare, script, expected):
    assert expected in run(bare, "uv", "run", script)


@pytest.mark.parametrize("script", [RECEPTION, MEMORY])
@pytest.mark.parametrize("python", ["3.10", "3.13"])
@pytest.mark.parametrize(
    "platform", ["x86_64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
)
def test_the_header_resolves_to_wheels(bare, script, python, platform):
    target = "--python-version", python, "--python-platform", platform, "--only-binary", ":all:"
    assert "crewai==1.15.21" in run(
        bare, "uv", "pip", "compile", script, *target, MACOSX_DEPLOYMENT_TARGET="14.0"
    )
