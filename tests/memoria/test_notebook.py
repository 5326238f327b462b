"""The JSON notebook, the SQLite archive, export and import."""

import json
import sqlite3
from contextlib import closing

import pytest
from support.home import MEMORY

import memoria_demo as demo

NOTEBOOK = ".crewai/memory/personale/agent_memory.json"
OLD_NOTEBOOK = {
    "user_preferences": {
        "summary_length": "medium",
        "favorite_topics": ["caffè"],
        "last_seen": "2026-03-26T10:30:00",
    },
    "conversation_history": (
        [
            {"role": "user", "message": "ok"},
            {"role": "agent", "message": "Bene."},
        ]
        * 7
    ),
}


def test_the_notebook_has_the_articles_keys_and_is_edited_by_hand(bare):
    bare.memory(
        "preferenze", "--lunghezza", "Corti", "--argomento", "caffè", "--argomento", "Caffè"
    )
    file = bare.path / NOTEBOOK
    text = file.read_text("utf-8")
    assert "caffè" in text and list(json.loads(text)) == [
        "user_preferences",
        "conversation_history",
    ]
    file.write_text(text.replace('"corto"', '"long", "colore": "blu"'), "utf-8")
    [preferences] = bare.memory("preferenze", "--argomento", "nuoto")
    assert preferences.pop("last_seen")
    assert preferences == {
        "summary_length": "lungo",
        "colore": "blu",
        "favorite_topics": ["caffè", "nuoto"],
    }
    assert "corto, medio o lungo" in bare.fails(
        MEMORY, "preferenze", "--lunghezza", "enorme", code=2
    )


@pytest.mark.parametrize(
    "damaged",
    [
        "",
        '{"user_preferences": {',
        "[]",
        '{"user_preferences": 3}',
        '{"conversation_history": [{"role": "user"}]}',
        '{"conversation_history": {}}',
        '{"user_preferences": {"summary_length": "boh"}}',
        '{"altro": 1}',
        '{"user_preferences": {"favorite_topics": [1]}}',
        '{"user_preferences": {}, "ricordi": [{"id": "a"}]}',
    ],
)
def test_a_damaged_notebook_is_named_and_kept_and_never_imported(bare, damaged):
    file = bare.write(NOTEBOOK, damaged)
    assert "agent_memory.json" in bare.fails(MEMORY, "preferenze", "--lunghezza", "corto")
    assert "agent_memory.json" in bare.fails(MEMORY, "importa", file, "--socio", "Anna")
    assert file.read_text() == damaged and bare.holding("anna") == []


def test_a_damaged_archive_is_named_and_kept(bare):
    file = bare.write(".crewai/memory/personale/archivio.db", b"\xff" * 5000)
    assert "archivio.db" in bare.fails(MEMORY, "ricorda", "Sono mancina.")
    assert file.read_bytes() == b"\xff" * 5000


def test_no_turn_is_lost_and_storia_wants_all_the_words(here):
    person = demo.Persona(None, demo.Modello("nessuno"))
    messages = [
        "Perché l'etica è 100% utile?",
        "Solo etica.",
        "Poetica utile.",
        *(f"turno {n}" for n in range(20)),
    ]
    for message in messages:
        demo.annota_turno(person, "user", message)
    recent = json.loads((here.path / NOTEBOOK).read_text("utf-8"))["conversation_history"]
    assert [turn["message"] for turn in recent] == messages[-10:]
    assert [turn["message"] for turn in here.memory("storia")] == messages
    for words in (["UTILE", "etica"], ["perche"], ["%"]):
        assert [turn["message"] for turn in here.memory("storia", *words)] == messages[:1]
    assert here.memory("storia", '" OR 1=1 --') == []


@pytest.mark.parametrize("how", ["imported", "dropped in"])
def test_the_articles_own_file_is_read_whole(bare, how):
    file = bare.write(
        "agent_memory.json" if how == "imported" else NOTEBOOK, json.dumps(OLD_NOTEBOOK)
    )
    for _ in range(2):
        (
            bare.memory("importa", file)
            if how == "imported"
            else bare.memory("preferenze", "--argomento", "caffè")
        )
    [exported] = bare.memory("esporta")
    assert exported["user_preferences"]["summary_length"] == "medio"
    assert (len(exported["conversation_history"]), len(exported["archivio"])) == (10, 14)


def test_export_then_import_gives_the_same_person(home, tmp_path):
    anna = "--socio", "Anna"
    home.memory("preferenze", *anna, "--lunghezza", "lungo", "--argomento", "età")
    home.memory("chat", *anna, stdin="".join(f"Ho {n} medaglie.\n" for n in range(7)))
    home.memory("crew", *anna, "il nuoto")
    file = home.write("anna.json", home.run(MEMORY, "esporta", *anna).stdout)
    before = json.loads(file.read_text("utf-8"))
    assert (len(before["archivio"]), len(before["ricordi"])) == (14, 9)
    elsewhere = {"CREWAI_STORAGE_DIR": str(tmp_path / "empty")}
    for _ in range(2):
        home.memory("importa", *anna, file, env=elsewhere)
        assert home.memory("esporta", *anna, env=elsewhere) == [before]
    assert home.memory("cerca", *anna, "medaglie", env=elsewhere)[0]["ricordi"]


def test_a_newer_format_is_refused(bare):
    bare.memory("ricorda", "Sono mancina.")
    [exported] = bare.memory("esporta")
    newer = bare.write("a.json", json.dumps(exported | {"versione_formato": 2}))
    assert "più recente" in bare.fails(MEMORY, "importa", newer)
    with closing(sqlite3.connect(bare.data / "memory/personale/archivio.db")) as db:
        db.execute("PRAGMA user_version = 2")
    for command in (["preferenze"], ["cerca", "mano"], ["ricorda", "Ho un cane."]):
        assert "più recente" in bare.fails(MEMORY, *command)
