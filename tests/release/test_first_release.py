"""What commits 6cc30d4 and 70c7cea offered still works, and what they stored still opens. record.py
wrote the data.
"""

import importlib
import json
import operator
import shutil
from types import SimpleNamespace

import pytest
from support.home import DATA, RECEPTION

from release.record import parameters

RELEASE = DATA / "release-1"
OFFERED, EXPORTS = (
    json.loads((RELEASE / f"{name}.json").read_text("utf-8")) for name in ("offered", "exports")
)
SECOND = json.loads((DATA / "release-2" / "offered.json").read_text("utf-8"))
OFF = {"MODEL": "nessuno"}


@pytest.fixture
def stored(home):
    shutil.copytree(RELEASE / "memory", home.data / "memory")
    return home


def who(name):
    return ["--socio", name] if name else []


@pytest.mark.parametrize("offered", [OFFERED, SECOND], ids=["6cc30d4", "70c7cea"])
@pytest.mark.parametrize("script", OFFERED["signatures"])
def test_every_released_call_still_binds(script, offered):
    module = importlib.import_module(script)
    for name, released in offered["signatures"][script].items():
        assert name.split(".")[0] in module.__all__
        today = (
            parameters(operator.attrgetter(name)(module)) if not name.startswith("Errore") else []
        )
        for (old_name, old_kind, old_default), (new_name, new_kind, new_default) in zip(
            released, today, strict=False
        ):
            assert (old_name, old_kind) == (new_name, new_kind) and old_default in (
                None,
                new_default,
            ), name
        assert len(today) >= len(released), name
        assert all(
            default or kind.startswith("VAR") for _, kind, default in today[len(released) :]
        ), name
    assert all(hasattr(module, name) for name in module.__all__)


def test_the_released_constants():
    import reception_palestra as reception

    assert (reception.LUNGHEZZA_SCHEDA, reception.MAX_RISPOSTA, reception.MAX_TESTO) == (
        800,
        600,
        10_000_000,
    )
    assert (
        reception.NON_TROVATO
        == "Non trovato nei documenti della palestra: chiedi al personale della reception."
    )
    assert (
        reception.DOMANDA.startswith("Ho l'abbonamento trimestrale")
        and reception.MODELLO == "openai/gpt-4.1-mini"
    )
    assert reception.LETTORI.keys() >= {
        ".txt",
        ".md",
        ".markdown",
        ".pdf",
        ".docx",
        ".csv",
        ".xlsx",
        ".json",
    }


@pytest.mark.parametrize("command", SECOND["flags"])
def test_every_released_flag_is_still_there(bare, command):
    shown = bare.run(*command.split(), "--help").stdout
    assert [
        flag
        for flag in OFFERED["flags"].get(command, []) + SECOND["flags"][command]
        if flag not in shown
    ] == []


@pytest.mark.parametrize("name", EXPORTS)
def test_a_stored_member_opens_whole_and_stays_whole_after_a_write(stored, name):
    assert stored.memory("esporta", *who(name)) == [EXPORTS[name]]
    [added] = stored.memory("ricorda", *who(name), "Gioco a tennis.", env=OFF)
    [after] = stored.memory("esporta", *who(name))
    after["ricordi"].remove(added | {"scope": "/persona/fatti"})
    assert after == EXPORTS[name]


def test_released_vectors_and_crew_notes_are_recalled(stored, server):
    answer = stored.ask(*who("Niccolò Rossi"), "Qual è il mio armadietto?")
    assert "Il mio armadietto è il 0." in [fact["testo"] for fact in answer["ricordi"]]
    assert "Ho il trimestrale." not in server.embedded
    [run] = stored.memory("crew", *who("Niccolò Rossi"), "il nuoto")
    assert run["richiamati"] == {
        "Ricercatore": ["Il nuoto allena il dorso."],
        "Scrittore": ["Entra in acqua piano."],
    }


def test_a_released_export_imports_whole(bare):
    export = EXPORTS["Niccolò Rossi"]
    counts = bare.memory("importa", *who("Niccolò Rossi"), bare.write("a.json", json.dumps(export)))
    assert counts == [{"ricordi": len(export["ricordi"]), "turni": len(export["archivio"])}]
    assert bare.memory("esporta", *who("Niccolò Rossi")) == [export]


def test_the_released_json_keys(stored):
    member = who("Rita D'Alvino")
    answer = stored.ask(*member, "Col trimestrale posso portare ospiti?", env=OFF)
    assert list(answer)[:6] == ["domanda", "risposta", "esito", "fonti", "schede", "ricordi"]
    assert answer["fonti"][0].keys() >= {"file", "articolo", "testo"}
    assert answer["schede"][0].keys() >= {"file", "articolo", "testo", "punteggio"}
    assert list(answer["ricordi"][0]) == ["id", "testo", "data", "punteggio"]
    assert list(stored.memory("cerca", *member, "armadietto", env=OFF)[0]) == ["domanda", "ricordi"]
    assert list(stored.memory("storia", *who("Niccolò Rossi"))[0]) == [
        "role",
        "message",
        "timestamp",
    ]
    fact = answer["ricordi"][0]["id"]
    assert stored.memory("dimentica", *member, fact) == [{"dimenticati": [fact]}]
    assert stored.memory("dimentica", *member, "--tutto", "--si") == [{"dimenticati": "tutto"}]
    assert stored.lines(RECEPTION, "--azzera", "all", "--si") == [{"azzerato": "all"}]


def test_the_released_steps_work_one_by_one(here):
    import reception_palestra as reception

    desk = reception.Banco(socio="Anna")
    desk.indicizza()
    case = desk.prepara("Serve il lucchetto?")
    assert case is desk.pratica and case.in_json()["fonti"][0]["articolo"] == "5"
    cited = SimpleNamespace(raw='{"fonti": ["S1"], "risposta": "Sì, il proprio lucchetto."}')
    assert desk.controlla(cited) == (True, "Sì, il proprio lucchetto.") and case.esito == "risposta"
    assert reception.scegli(desk.ricerca.classifica("lucchetto"), 1, 0, 1000)[0].articolo == "5"
    documents, _ = reception.crea_knowledge(desk)
    documents.add_sources()
    assert "lucchetto" in documents.query(["lucchetto"], score_threshold=0)[0]["content"]
    Agent, Task, Crew = reception.importa_crewai(desk.modello)
    agent = Agent(role="r", goal="g", backstory="b", llm=desk.modello.llm)
    task = Task(description="d", expected_output="e", agent=agent)
    assert Crew(agents=[agent], tasks=[task]).kickoff().raw == "Una risposta del modello."


def test_a_script_loaded_from_its_path_works(home):
    program = """
from importlib.util import module_from_spec, spec_from_file_location
runs = {"reception_palestra.py": {"domanda": "Lucchetto?"}}
runs["memoria_demo.py"] = {"argomento": "nuoto"}
for file, inputs in runs.items():
    spec = spec_from_file_location(f"copy_of_{file[:7]}", file)
    script = module_from_spec(spec)
    spec.loader.exec_module(script)
    print(script.crea_crew().kickoff(inputs=inputs).raw)
"""
    desk, memory = home.run("-c", program).stdout.splitlines()
    assert desk.startswith("Lo dice il regolamento.") and memory == "Una risposta del modello."
