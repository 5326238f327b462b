"""What is erased leaves the disk, and nothing else does."""

import sqlite3
from contextlib import closing

import pytest
from support.home import MEMORY, RECEPTION
from support.terminal import on_terminal

from reception_palestra import crea_crew

OFF = {"MODEL": "nessuno"}
SECRET = "Mia sorella si chiama Petronilla."


def left_by_another_crew(home, text):
    with closing(sqlite3.connect(home.data / "latest_kickoff_task_outputs.db")) as db, db:
        db.execute(
            "INSERT INTO latest_kickoff_task_outputs (task_id, inputs) VALUES ('t', ?)", [text]
        )


def test_a_forgotten_fact_is_nowhere_in_a_store_of_200(home, server):
    anna = "--socio", "Anna"
    facts = [f"Ho vinto la medaglia {n}." for n in range(199)]
    stored = home.memory("ricorda", *anna, *facts[:100], SECRET, *facts[100:])
    server.replies = ["Che bel nome, Petronilla!", "Bene.", "Si chiama Petronilla.", "Bene."]
    home.memory(
        "chat",
        *anna,
        stdin="\n".join([SECRET, "Tutto bene?", "Come si chiama mia sorella?", *["E poi?"] * 3]),
    )
    server.replies = []
    home.ask(*anna, "Può venire mia sorella?")
    assert SECRET in server.prompts[-1] and any(
        "lancedb" in str(file) for file in home.holding("Petronilla")
    )
    left_by_another_crew(home, SECRET)

    home.memory("dimentica", *anna, stored[100]["id"])
    assert home.holding("Petronilla") == []
    [exported] = home.memory("esporta", *anna)
    assert [(f["id"], f["data"]) for f in exported["ricordi"]] == [
        (f["id"], f["data"]) for f in stored[:100] + stored[101:]
    ]
    assert len(exported["archivio"]) == 9
    assert home.memory("cerca", *anna, "medaglia 7")[0]["ricordi"][0]["testo"] == facts[7]
    assert home.holding("Petronilla") == []


def test_an_id_that_is_not_yours_erases_nothing(bare):
    [own] = bare.memory("ricorda", "--socio", "Rossi", SECRET)
    [other] = bare.memory("ricorda", "--socio", "Rossini", SECRET)
    assert other["id"] in bare.fails(
        MEMORY, "dimentica", "--socio", "Rossi", own["id"], other["id"]
    )
    bare.fails(MEMORY, "dimentica", "--socio", "Rossi", code=2)
    assert len(bare.holding("Petronilla")) == 2


@pytest.mark.parametrize(
    "erase", [[MEMORY, "dimentica", "--tutto"], [RECEPTION, "--azzera", "memory"]]
)
def test_a_whole_person_leaves_and_the_others_stay(home, closed_url, erase):
    home.memory("ricorda", "--socio", "Bellandinis", "Ho un cane.", env=OFF)
    other = home.memory("esporta", "--socio", "Bellandinis")
    who = "--socio", "Bellandini"
    home.memory("chat", *who, stdin=SECRET)
    home.ask(*who, "Petronilla può venire?")
    left_by_another_crew(home, SECRET)
    assert "--si" in home.fails(*erase, *who) and home.holding("Petronilla")
    home.run(*erase, *who, "--si", env={"OLLAMA_HOST": closed_url})
    assert (
        home.memory("cerca", *who, "sorella", env=OFF)[0]["ricordi"]
        == home.memory("storia", *who)
        == []
    )
    assert home.holding("Petronilla") == home.holding("bellandini-") == []
    assert home.memory("esporta", "--socio", "Bellandinis") == other


def test_erasing_everyone_asks_first(bare):
    for name in ("Anna", "Marco"):
        bare.memory("ricorda", "--socio", name, SECRET)
    code, screen = on_terminal(bare, RECEPTION, "--azzera", "all", typed="\n")
    assert code == 1 and "tutte le persone" in screen and len(bare.holding("Petronilla")) == 2
    assert on_terminal(bare, RECEPTION, "--azzera", "all", typed="s\n")[0] == 0
    assert bare.holding("Petronilla") == []


def test_reset_memories_erases_a_member_from_python(here):
    here.memory("ricorda", "--socio", "Marco", "Ho un cane.", env=OFF)
    crew = crea_crew(socio="Anna")
    crew.kickoff(inputs={"domanda": SECRET})
    assert crew.memory.recall("sorella", depth="shallow")[0].record.content == SECRET
    crew.reset_memories(command_type="memory")
    assert here.holding("Petronilla") == [] and here.holding("cane")
    assert crew.kickoff(inputs={"domanda": "Può venire mia sorella?"}).json_dict["ricordi"] == []


@pytest.mark.parametrize("storage", [".", "knowledge", "knowledge/dati"])
def test_stored_data_beside_the_documents_is_not_read_as_one_nor_erases_them(bare, storage):
    bare.settings["CREWAI_STORAGE_DIR"] = storage
    rules = bare.write("knowledge/regole.txt", "La sala apre presto.")
    bare.memory("preferenze", "--socio", "Anna", "--argomento", "Petronilla")
    for _ in range(2):
        assert bare.ask("--socio", "Marco", "Petronilla?")["schede"] == []
    bare.ask("--azzera", "all", "--si")
    assert rules.exists()
