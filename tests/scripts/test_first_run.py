"""A lone copy of each script, with no key, no Ollama and no .env."""

import json
import re

import pytest
from support.home import MEMORY, RECEPTION, ROOT

STEPS = ["1. Taglia", "2. Calcola gli embedding", "3. Archivia", "4. Cerca", "5. Rispondi"]


def test_the_first_run_creates_the_sample_and_quotes_the_guest_rule(bare, tmp_path):
    result = bare.run(bare.path / RECEPTION, cwd=tmp_path)
    assert (
        "Estratto da regolamento_palestra.txt, art. 3" in result.stdout
        and "MODEL=" in result.stderr
    )
    for sample in (
        "knowledge/regolamento_palestra.txt",
        "knowledge/informazioni.md",
        "sinonimi.txt",
    ):
        assert (bare.path / sample).read_text("utf-8") == (ROOT / sample).read_text("utf-8")
    assert list(tmp_path.iterdir()) == [bare.path]


def test_the_shipped_folder_gives_the_same_extract(bare):
    answer = bare.ask("--cartella", ROOT / "knowledge")
    assert (answer["esito"], answer["fonti"][0]["articolo"]) == ("estratto", "3")


def test_the_sample_never_joins_an_owners_documents(bare):
    own = bare.write("knowledge/sede/mie.md", "Gli ospiti entrano di sabato.")
    assert bare.ask("Come si fa il tiramisù?")["esito"] == "non_trovato"
    assert list(bare.knowledge.rglob("*.*")) == [own]


def test_the_tour_remembers_its_first_run_and_leaves_your_memory_alone(bare):
    first, second = (bare.run(MEMORY).stdout for _ in range(2))
    assert "prima volta" in first and "Ci conosciamo" in second
    assert all(
        text in second for text in ("visita numero 1", "visita numero 2", "trimestrale", "annuale")
    )
    assert bare.memory("esporta")[0]["ricordi"] == []


def test_spiega_shows_the_five_steps_the_prompt_and_the_check(home):
    cold = home.run(RECEPTION, "--spiega").stdout
    marks = [cold.index(text) for text in [*STEPS, "Il prompt", "Controllo: superato", "Risposta:"]]
    assert marks == sorted(marks) and "16 calcolate ora, 0 riusate" in cold and "━" in cold
    assert re.search(r"coseno .*\n *\* +0\.\d\d +\S+ +\+0\.\d\d +Art", cold)
    warm = home.run(RECEPTION, "--spiega", "--json")
    assert (
        json.loads(warm.stdout)["esito"] == "risposta"
        and "0 calcolate ora, 16 riusate" in warm.stderr
    )


def test_verbose_panels_stay_out_of_the_json(home):
    result = home.run(RECEPTION, "--verbose", "--json")
    assert json.loads(result.stdout)["esito"] == "risposta" and "Crew Execution" in result.stderr


def test_a_cp1252_console_and_a_utf16_env(home):
    home.write(".env", "# unità\nMODEL=nessuno\n".encode("utf-16"))  # the environment wins
    home.write("knowledge/sauna.txt", "La sauna è lì → 🙂")
    console = {"env": {"PYTHONIOENCODING": "cp1252"}, "encoding": "cp1252"}
    assert (
        "Risposta:" in (screen := home.run(RECEPTION, "--spiega", "sauna", **console).stdout)
        and "è lì" in screen
    )
    answer = home.ask("--verbose", "--socio", "Anna", "Ho la sauna.", **console)
    assert answer["schede"][0]["testo"] == "La sauna è lì → 🙂"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_piped_questions_in_any_encoding(bare, encoding):
    typed = "Il lunedì?\r\nPerché?\r\n".encode(encoding)
    lines = bare.run(RECEPTION, "--chat", "--json", stdin=typed, encoding=None).stdout.splitlines()
    assert [json.loads(line)["domanda"] for line in lines] == ["Il lunedì?", "Perché?"]


@pytest.mark.parametrize(
    ("arguments", "model", "code"),
    [
        ([RECEPTION, "--help"], "ollama/chat", 0),
        ([RECEPTION], "ollama/assente", 1),
        ([RECEPTION, "--socio", "Anna"], "nessuno", 0),
        ([MEMORY], "nessuno", 0),
        ([MEMORY, "chat"], "ollama/assente", 1),
    ],
)
def test_help_setup_errors_and_no_model_do_not_import_crewai(home, arguments, model, code):
    imports = home.run("-X", "importtime", *arguments, code=code, env={"MODEL": model}).stderr
    assert "| rich" in imports and "| crewai" not in imports and "| chromadb" not in imports
