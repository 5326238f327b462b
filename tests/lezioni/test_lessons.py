"""Every lesson, as a lone copy, shows what it teaches; so does the guide's solution to its exercise."""

import re

import pytest
from support.home import ROOT
from support.network import watched

LESSONS = {int(file.name[:2]): file for file in sorted((ROOT / "lezioni").glob("*.py"))}
GUIDE = (ROOT / "docs/guida.md").read_text("utf-8")


@pytest.fixture(params=["ollama", "openai"])
def provider(request, openai):
    """OpenAI's address comes from OPENAI_API_BASE here, the variable that is easy to miss."""
    base = {"OPENAI_BASE_URL": None, "OPENAI_API_BASE": openai["OPENAI_BASE_URL"]}
    return openai | base if request.param == "openai" else {}


@pytest.fixture
def lesson(home, server):
    def run(number, env=None, solved=False):
        """What it prints, cut at its === headings."""
        source = LESSONS[number].read_text("utf-8")
        section = GUIDE.split(f"\n## {number}. ")[1].split("\n## ")[0]
        for old, new in re.findall(r"(?m)^-(.*)\n((?:\+.*\n)+)", section.split("```diff")[1].split("```")[0]) * solved:
            assert source.count(old) == 1
            source = source.replace(old, re.sub(r"(?m)^\+", "", new).rstrip("\n"))
        with watched(home) as (settings, contacted):
            result = home.run(home.write("lezione.py", source), env=(env or {}) | settings)
        assert contacted == {server.url} and not re.search("(?i)╭|tracing", result.stdout + result.stderr)
        assert "ha ricevuto" in result.stdout and not home.data.exists() and len(list(home.knowledge.iterdir())) == 1
        return re.split(r"(?m)^=== .* ===$", result.stdout)

    return run


def test_1_the_rules_reach_the_model_only_with_knowledge(lesson, server, provider):
    _, without, with_rules = lesson(1, provider)
    assert "Art. 3" not in without + server.prompts[0] and "Art. 3" in with_rules and "Art. 3" in server.prompts[-1]
    assert len(server.chats) == 3


def test_2_the_question_lands_beside_the_guest_rule(lesson, server, provider):
    [screen] = lesson(2, provider)
    assert re.findall(r"(?m)^(.)  [+-]\d", screen)[:2] == ["?", "A"] and server.chats == []
    assert sorted(re.sub(r"[^?A-E]", "", screen.split("+---", 1)[1])) == list("?ABCDE")


def test_3_one_chunk_then_articles_then_the_old_price_and_its_mend(lesson, server, provider):
    server.replies = ["ospite paga"]
    _, whole, articles, edited, mended, given = lesson(3, provider)
    assert whole.count("[") == 1 and whole.count("Art.") == 3 and articles.count("[") == articles.count("Art.") == 2
    assert "paga 8" in edited and "paga 10" in edited and "paga 8" not in mended and "paga 10" in mended
    assert given.count("Art.") == server.prompts[-1].count("Art.") == 1


def test_4_every_format_is_read_and_the_agents_source_is_its_own(lesson, server, provider):
    _, clerk, trainer = lesson(4, provider)
    assert all(text in trainer for text in ("con il telo", "sauna 12", "yoga,sabato", "16:00"))
    assert "VAPORE" in clerk and "VAPORE" not in trainer + server.prompts[-1]


def test_5_a_silent_failure_a_stop_and_a_guardrail(lesson, server, provider):
    server.replies = ["cerca", "Paga 15 euro.", "cerca", "Paga 15 euro.", "cerca", "Paga 8 euro."]
    _, silent, stopped, guarded = lesson(5, provider)
    assert "nessun documento!" in silent and "Risposta: Paga 15 euro." in silent
    assert "Mi fermo" in stopped and "Risposta" not in stopped
    assert "inventati: 15" in guarded and "Risposta: Paga 8 euro." in guarded


def test_6_the_second_run_reads_what_the_first_wrote(lesson, server, provider):
    [first], [second] = lesson(6, provider), lesson(6, provider)
    assert "(niente)" in first and "user: Ciao! Il mio sport è il canottaggio." in second
    assert "canottaggio" in server.prompts[1] and len(server.chats) == 2


def test_7_recall_the_scope_trap_the_crew_and_the_reset(lesson, server, provider):
    _, broken, trap, crew, reset = lesson(7, provider)
    assert "tapis roulant" in broken.strip().splitlines()[0] and "Rossini" in trap
    assert "trimestrale" in crew and "trimestrale" in server.prompts[-1] and reset.strip() == "Niente."


def test_8_knowledge_and_memory_in_one_call(lesson, server, provider):
    _, first, second = lesson(8, provider)
    assert "(niente)" in first and len(server.chats) == 2
    assert all(text in second and text in server.prompts[1] for text in ("Sono celiaca.", "senza glutine"))


SOLVED = {
    1: lambda parts: "cani" in parts[2].split("ha ricevuto")[1] and "Art. 4" not in parts[1],
    2: lambda parts: re.findall(r"(?m)^(.)  [+-]\d", parts[0])[:2] == ["?", "E"],
    3: lambda parts: "ha ricevuto: None" in parts[5] and "Risposta:" in parts[5],
    4: lambda parts: "VAPORE" in parts[2],
    5: lambda parts: "inventati: 15" in parts[1] and "Risposta: Non lo so." in parts[1],
    6: lambda parts: "canottaggio" not in parts[0],
    7: lambda parts: "trimestrale" in parts[2] and "Rossini" not in parts[2],
    8: lambda parts: "Sono celiaca" in parts[1] and "Sono celiaca" not in parts[2],
}


@pytest.mark.parametrize("number", LESSONS)
def test_the_solution_does_what_the_guide_says(lesson, server, number):
    server.replies = ["cerca", "Paga 15 euro.", "Non lo so."] if number == 5 else []
    runs = [lesson(number, solved=True) for _ in range(3 if number == 6 else 1)]
    assert SOLVED[number](runs[-1])


@pytest.mark.parametrize("number", LESSONS)
def test_a_lesson_is_short_public_and_says_what_is_missing(home, closed_url, number):
    source = LESSONS[number].read_text("utf-8")
    assert len(source.splitlines()) <= 100 and not re.search(r"\._[a-z]|attrezzi\.", source)
    assert "prevedi" in source.split('"""')[1] and source.splitlines()[-1].startswith("# Esercizio")
    script = home.write("lezione.py", source)
    for settings, remedy in [
        ({"MODEL": None}, "MODEL="),
        ({"MODEL": "nessuno", "OPENAI_API_KEY": "sk-test"}, "MODEL="),
        ({"OLLAMA_HOST": closed_url}, "ollama serve"),
        ({"EMBEDDER": "assente"}, "ollama pull assente"),
        ({"MODEL": "ollama/gpt-oss:120b-CLOUD"}, "cloud"),
    ]:
        [message] = home.fails(script, env=settings).splitlines()
        assert remedy in message
