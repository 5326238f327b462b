"""Each private API that attrezzi/base/privati.py leans on.

One of these fails first when a library changes.
"""

import ast
import re

import openpyxl
import pytest
from support.home import ROOT

import memoria_demo as demo
import reception_palestra as reception

PUBLIC = {"_replace", "_asdict", "_exit"}  # the standard library's, public despite their names


def test_no_other_module_touches_a_private_name():
    for file in (ROOT / "attrezzi").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
        names = {
            getattr(node, field, None) or "" for node in nodes for field in ("attr", "name", "arg")
        }
        assert file.name == "privati.py" or {n for n in names if re.match("_[a-z]", n)} <= PUBLIC, (
            file
        )


def test_the_hooks_exist_in_crewai_and_take_effect(here, server):
    crew = reception.crea_crew(socio="Anna")
    import crewai

    for ours, theirs in [
        (reception.GanciDellAgente, crewai.Agent),
        (reception.GanciDellaCrew, crewai.Crew),
    ]:
        assert all(
            callable(getattr(theirs, name)) for name in vars(ours) if re.match("_[a-z]", name)
        )
    crew.kickoff(inputs={"domanda": "Ho il mensile: Petronilla può venire?"})
    [request] = server.chats  # no call to rewrite the query
    assert "tools" not in request and server.prompts[0].index("- Art.") < server.prompts[0].index(
        "Domanda:"
    )
    assert here.holding("Petronilla") == []
    assert (
        reception.testo_originale(crew.tasks[0]) == "Domanda: {domanda}"
        and crew._memory is crew.memory
    )


def test_an_error_is_followed_by_no_warning_about_events(here, server, capfd):
    server.fault = lambda path, body: (500, {"error": "no"}) if "messages" in body else None
    with pytest.raises(reception.Errore):
        reception.crea_crew().kickoff()
    assert "vent" not in "".join(capfd.readouterr())


def test_lancedb_gives_its_vectors_and_is_kept_in_few_files(here):
    person = demo.Persona("Anna", demo.Modello())
    for n in range(20):
        demo.ricorda(person, [f"Ho la medaglia {n}."])
    assert [len(vector) for vector in demo.vettori_in(person.indice()).values()] == [384] * 20
    assert len([file for file in here.data.rglob("*.lance") if file.is_file()]) <= 17


def test_chroma_ignores_an_env_file_in_the_current_folder(here, monkeypatch):
    reception.importa_modulo("chromadb")
    monkeypatch.chdir(here.write(".env", "IS_PERSISTENT=1".encode("utf-16")).parent)
    assert not reception.impostazioni_di_chroma().is_persistent


def test_chroma_leaves_none_of_the_processs_memory_on_disk(home):
    # glibc then fills new memory with a pattern; otherwise it holds whatever was there before.
    used_memory = {"MALLOC_PERTURB_": "1"}
    before = home.ask("--cerca", "ospite", env=used_memory)
    files = [*home.data.rglob("data_level0.bin"), *home.data.rglob("length.bin")]
    assert [set(file.read_bytes()) for file in files] == [{0}, {0}]

    # An index that an earlier release left is cleaned too, and stays in use.
    files[0].write_bytes(b"Ho il diabete.".ljust(files[0].stat().st_size))
    index = files[0].parents[2]
    (index / "chroma" / "sigillo").write_text(reception.sigillo(index))
    assert home.ask("--cerca", "ospite") == before
    assert home.holding("diabete") == [] and files[0].exists()


def test_only_the_used_cells_of_a_sheet_are_visited():
    sheet = openpyxl.Workbook().active
    sheet["XFD1048576"] = 1
    assert list(reception.celle_usate(sheet)) == [(1048576, 16384)]


# limita_attesa: test_chroma_server.py's server that hangs. traduci_argparse: test_scripts.py's
# usage errors.
