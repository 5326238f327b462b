"""Concurrent writers and `kill -9` lose nothing that was acknowledged."""

import random
import time

import pytest

WRITER = """
import sys
import memoria_demo as demo

person = demo.Persona("Anna", demo.Modello())
for n in range(int(sys.argv[2])):
    text = f"{sys.argv[1]} {n}"
    demo.ricorda(person, [text])
    demo.annota_turno(person, "user", text)
    demo.cambia_preferenze(person, None, [text])
    print(text, flush=True)
"""


def stored(home):
    """What is there three times over: as a fact, as a turn and as a topic."""
    [person] = home.memory("esporta", "--socio", "Anna")
    facts, turns = (
        {fact["testo"] for fact in person["ricordi"]},
        {turn["message"] for turn in person["archivio"]},
    )
    assert len(turns) == len(person["archivio"])
    return facts & turns & set(person["user_preferences"]["favorite_topics"])


@pytest.mark.parametrize(("model", "writes"), [("nessuno", 20), ("ollama/chat", 3)])
def test_eight_writers_lose_nothing(home, server, model, writes):
    writers = [
        home.start("-c", WRITER, f"writer{n}", writes, env={"MODEL": model}) for n in range(8)
    ]
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [("", 0)] * 8
    assert len(stored(home)) == 8 * writes
    assert len(set(server.embedded)) == (0 if model == "nessuno" else 8 * writes)


@pytest.mark.parametrize(("model", "rounds"), [("nessuno", 20), ("ollama/chat", 3)])
def test_kill_9_leaves_every_acknowledged_write(home, model, rounds):
    rng, acknowledged = random.Random(4), set()
    for n in range(rounds):
        with home.start("-c", WRITER, f"round{n}", 10_000, env={"MODEL": model}) as writer:
            acknowledged.add(writer.stdout.readline().strip())
            time.sleep(rng.uniform(0, 0.15))
            writer.kill()
            acknowledged.update(line[:-1] for line in writer.stdout if line.endswith("\n"))
        assert acknowledged <= stored(home)
    [answer] = home.memory("cerca", "--socio", "Anna", "round0 0", env={"MODEL": model})
    assert answer["ricordi"][0]["testo"] == "round0 0"
