"""chat, riassumi and crew."""

import random
import re

import pytest
from support.home import MEMORY
from support.server import DROP

import memoria_demo as demo


@pytest.mark.parametrize("command", [["chat"], ["riassumi", "a.txt"], ["crew", "nuoto"]])
def test_without_a_model_nothing_is_simulated(bare, command):
    assert "MODEL=" in bare.fails(MEMORY, *command, stdin="Ciao")


def test_chat_has_preferences_turns_and_facts_in_hand(home, server):
    home.memory("preferenze", "--lunghezza", "corti", "--argomento", "astronomia")
    server.replies = ["<think>Rifletto.</think>Piacere, sono un robot."]
    first = home.run(MEMORY, "chat", stdin="Sono allergica al lattice. Hai capito {tools}?\nesci\n")
    assert (
        first.stdout == "Piacere, sono un robot.\n"
        and "«Sono allergica al lattice.»" in first.stderr
    )
    home.memory("chat", stdin="Che guanti uso?")
    assert len(server.chats) == 2
    for expected in (
        "corto",
        "astronomia",
        "agent: Piacere",
        "Hai capito {tools}?",
        ": Sono allergica al lattice.\n",
    ):
        assert expected in server.prompts[1]
    assert [fact["testo"] for fact in home.memory("esporta")[0]["ricordi"]] == [
        "Sono allergica al lattice."
    ]


def test_a_long_chat_fits_the_window_and_a_cut_reply_is_flagged(here, server, capsys):
    person = demo.Persona(None, demo.Modello())
    server.replies = ["parola " * 200] * 6 + [("parola", "length")]
    for n in range(7):
        demo.rispondi(person, f"Ho {n} " + "cose da dire " * 150)
    assert max(map(demo.conta_token, server.prompts)) + demo.MAX_RISPOSTA <= 4096
    assert capsys.readouterr().err.count("ho interrotto") == 1


def test_a_long_text_is_summarised_whole_and_its_key_points_are_kept(here, server):
    sentences = [f"La frase numero {n} parla di sport." for n in range(2000)]
    here.memory("preferenze", "--lunghezza", "lungo")
    server.replies = [
        lambda body: f"- Il nuoto fa bene.\n- Parte {len(server.chats)} " + "riassunta " * 70
    ]
    person = demo.Persona(None, demo.Modello())
    result = demo.riassumi(person, here.write("sport.txt", " ".join(sentences)))
    sent = " ".join(server.prompts)
    assert re.findall(r"La frase numero \d+ parla di sport\.", sent) == sentences
    assert (
        all(f"Parte {n} " in sent for n in range(1, len(server.chats)))
        and "lungo" in server.prompts[-1]
    )
    assert max(map(demo.conta_token, server.prompts)) + demo.MAX_RISPOSTA <= 4096
    assert (
        demo.cerca(person, "nuoto")[0].testo
        == "Da sport.txt: Il nuoto fa bene."
        == result["ricordi"][0]["testo"]
    )
    assert person.richiama("nuoto") == []  # the desk gets only what the person said


def test_parts_add_up_to_the_text_and_fit():
    rng = random.Random(5)
    for _ in range(50):
        text = "".join(
            rng.choices(
                ["ciao", " ", ". ", "\n", "7", "è", "🙂" * 200, "x" * 900], k=rng.randint(1, 200)
            )
        )
        parts = demo.dividi(text, 2000)
        assert "".join(parts) == text and max(map(demo.conta_token, parts)) <= 2000


def test_a_second_crew_builds_on_the_first_with_a_private_scope(home, server):
    home.memory("ricorda", "Odio il nuoto.", env={"MODEL": "nessuno"})
    server.replies = [
        "1. Il nuoto allena il dorso.",
        "Guida al nuoto: entra piano.",
        "Un fatto nuovo.",
        "Altra guida.",
    ]
    [first] = home.memory("crew", "il nuoto")
    assert first["richiamati"] == {"Ricercatore": [], "Scrittore": []}
    assert first["salvati"] == {
        "Ricercatore": ["Il nuoto allena il dorso."],
        "Scrittore": [first["risposta"]],
    }
    screen = home.run(MEMORY, "crew", "il nuoto").stdout
    assert (
        screen.index("allena il dorso")
        < screen.index("Altra guida")
        < screen.index("Un fatto nuovo")
    )
    _, _, researcher, writer = server.prompts
    assert "dorso" in researcher and "dorso" not in writer and "entra piano" in writer
    assert "Odio" not in "".join(server.prompts)
    assert [fact["testo"] for fact in home.memory("cerca", "nuoto")[0]["ricordi"]] == [
        "Odio il nuoto."
    ]


@pytest.mark.parametrize("path", ["/api/embed", "/v1/chat/completions"])
def test_a_failing_server_stops_the_crew(home, server, path):
    server.fault = lambda asked, body: DROP if asked == path else None
    assert "ollama serve" in home.fails(MEMORY, "crew", "il nuoto")
    assert home.memory("esporta")[0]["ricordi"] == []
