"""Every lesson, as a lone copy, shows what it teaches; so does the guide's solution to its
exercise.
"""

import json
import re

import pytest
from support import office
from support.home import MEMORY, RECEPTION, ROOT, Home
from support.network import watched
from support.server import ModelServer, default_reply, prompt_of

LESSONS = {int(file.name[:2]): file for file in sorted((ROOT / "lezioni").glob("*.py"))}
GUIDE = (ROOT / "docs/guida.md").read_text("utf-8")


@pytest.fixture(params=["ollama", "openai"])
def provider(request, openai):
    """OpenAI's address comes from OPENAI_API_BASE here, the variable that is easy to miss."""
    base = {"OPENAI_BASE_URL": None, "OPENAI_API_BASE": openai["OPENAI_BASE_URL"]}
    return openai | base if request.param == "openai" else {}


def changed(source, old, new):
    assert source.count(old) == 1
    return source.replace(old, new)


def solution(number):
    source = LESSONS[number].read_text("utf-8")
    section = GUIDE.split(f"\n## {number}. ")[1].split("\n## ")[0]
    for old, new in re.findall(
        r"(?m)^-(.*)\n((?:\+.*\n)+)", section.split("```diff")[1].split("```")[0]
    ):
        source = changed(source, old, re.sub(r"(?m)^\+", "", new).rstrip("\n"))
    return source


@pytest.fixture
def lesson(tmp_path, server):
    """Runs alone in an empty folder.

    With Ollama, an OpenAI key is set too, and its server must hear nothing.
    """
    decoy = ModelServer()
    ollama = {"MODEL": "ollama/chat", "EMBEDDER": "embed", "OLLAMA_HOST": server.url}
    home = Home(
        tmp_path / "empty", **ollama, OPENAI_API_KEY="sk-test", OPENAI_BASE_URL=f"{decoy.url}/v1"
    )
    for script in (RECEPTION, MEMORY):
        (home.path / script).unlink()

    def run(number, env=None, *arguments, source=None, code=0):
        """What it prints, cut at its === headings."""
        script = home.write("lezione.py", source or LESSONS[number].read_text("utf-8"))
        with watched(home) as (settings, contacted):
            child = home.start(script, *arguments, env=(env or {}) | settings)
            screen, errors = child.communicate(timeout=300)
        assert child.returncode == code, screen + errors
        assert contacted <= {server.url} and decoy.paths == [] and not home.knowledge.exists()
        assert source or not re.search("(?i)tracing|Traceback", screen + errors)
        return re.split(r"(?m)^=== .* ===$", screen + errors * bool(code))

    run.home = home
    yield run
    decoy.stop()


def test_1_the_rules_reach_the_model_only_with_knowledge(lesson, server, provider):
    _, without, with_rules = lesson(1, provider)
    assert (
        "Art. 3" not in without + server.prompts[0]
        and "Art. 3" in with_rules
        and "Art. 3" in server.prompts[-1]
    )
    assert len(server.chats) == 3


def test_1_a_learners_files_and_edits_stay_and_the_old_text_goes(lesson):
    lesson(1)
    folder = lesson.home.path / "dati_lezioni/01_knowledge/knowledge"
    (folder / "mio.txt").write_text("Un mio appunto.")
    (folder / "regolamento.txt").write_text("Art. 9 - Un ospite paga 11 euro.")
    given = lesson(1)[2]
    assert "11 euro" in given and "8 euro" not in given and (folder / "mio.txt").exists()


def test_a_lesson_takes_ollama_host_as_a_bare_port(lesson, server):
    assert "Art. 3" in lesson(1, {"OLLAMA_HOST": f":{server.server_port}"})[2]


def test_2_the_question_lands_beside_the_guest_rule(lesson, server, provider):
    [screen] = lesson(2, provider)
    assert re.findall(r"(?m)^(.)  [+-]\d", screen)[:2] == ["?", "A"] and server.chats == []
    assert sorted(re.sub(r"[^?A-E]", "", screen.split("+---", 1)[1])) == list("?ABCDE")


def test_3_one_chunk_then_pieces_then_articles_then_the_old_price_and_its_mend(
    lesson, server, provider
):
    server.replies = ["ospite paga"]
    _, whole, pieces, overlapping, articles, edited, mended, given = lesson(3, provider)
    assert (
        whole.count("[") == 1
        and whole.count("Art.") == 3
        and articles.count("[") == articles.count("Art.") == 2
    )
    assert "ospite, che paga 8" not in pieces and "ospite, che paga 8" in overlapping
    assert (
        "paga 8" in edited
        and "paga 10" in edited
        and "paga 8" not in mended
        and "paga 10" in mended
    )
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


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [({"EMBEDDER": "assente"}, "ollama pull assente"), ({"EMBEDDER": "a-CLOUD"}, "cloud")],
)
def test_5_checks_ollama_first(lesson, settings, remedy):
    [message] = lesson(5, settings, code=1)
    assert remedy in message and len(message.splitlines()) == 1


def test_6_the_second_run_reads_what_the_first_wrote(lesson, server, provider):
    [first], [second] = lesson(6, provider), lesson(6, provider)
    assert "(niente)" in first and "user: Ciao! Il mio sport è il canottaggio." in second
    assert "canottaggio" in server.prompts[1] and len(server.chats) == 2


def test_7_recall_the_scope_trap_the_crew_the_second_run_and_the_reset(lesson, server, provider):
    _, broken, trap, crew = lesson(7, provider)
    assert "tapis roulant" in broken.strip().splitlines()[0] and "Rossini" in trap
    assert "trimestrale" in crew and "trimestrale" in server.prompts[-1]
    if not provider:
        assert (
            "volte scorse: 3" in lesson(7)[0] and "volte scorse: 0" in lesson(7, None, "azzera")[0]
        )


@pytest.mark.parametrize(
    ("number", "old", "new"),
    [
        (7, "memory=memoria", "memory=True"),
        (10, "memoria = Memory(llm=MODELLO, ", "memoria = Memory("),
    ],
)
def test_a_forgotten_parameter_sends_nothing_to_openai(lesson, number, old, new):
    assert "Risposta:" in "".join(
        lesson(number, source=changed(LESSONS[number].read_text("utf-8"), old, new))
    )


def test_8_knowledge_and_memory_in_one_call(lesson, server, provider):
    _, first, second = lesson(8, provider)
    assert "(niente)" in first and len(server.chats) == 2
    assert all(
        text in second and text in server.prompts[1] for text in ("Sono celiaca.", "senza glutine")
    )


def test_9_the_sample_then_a_file_of_your_own(lesson, server, provider):
    server.replies = ["vetro porta fuori"]
    assert "martedì" in lesson(9, provider)[0] and "martedì" in server.prompts[-1]
    office.pdf(lesson.home.path / "le mie regole.pdf", "La sauna costa 12 euro.")
    lesson(9, provider, "le mie regole.pdf", "Quanto costa la sauna?")
    assert "12 euro" in server.prompts[-1] and "martedì" not in server.prompts[-1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "Non trovo"), (b" ", "non c'è testo"), ("è".encode("cp1252"), "UTF-8")],
)
def test_9_a_file_that_cannot_be_read_gets_its_cause(lesson, content, cause):
    if content:
        lesson.home.write("mio.txt", content)
    assert cause in lesson(9, None, "mio.txt", "Che cosa dice?", code=1)[0]


def remembering(body):
    """A model that answers CrewAI's request for what is worth saving."""
    if "ExtractedMemories" in json.dumps(body.get("response_format")):
        return json.dumps({"memories": ["Il corso di Ada è il martedì."]})
    return (
        default_reply(body) if "suggested_scope" not in json.dumps(body) else json.dumps(ANALYSIS)
    )


ANALYSIS = {"suggested_scope": "/corsi", "categories": [], "importance": 0.5}
LINKS = {
    "Ada frequenta": ("Ada", "frequenta", "Pilates"),
    "Bruno frequenta": ("Ada", "conosce", "Zeno"),
    "Pilates si tiene": ("Pilates", "si tiene in", "Sala Verde"),
}


def linking(body):
    for sentence, link in LINKS.items():
        if "Scomponi" in prompt_of(body) and sentence in prompt_of(body):
            return json.dumps(dict(zip(["soggetto", "relazione", "oggetto"], link, strict=True)))
    return "Non so."


def test_10_what_the_crew_saved_is_there_on_the_second_run(lesson, server, provider):
    server.replies = [remembering]
    _, before, _, saved = lesson(10, provider)
    assert not before.strip() and "martedì" in saved
    _, before, now, _ = lesson(10, provider)
    assert "martedì" in before and "In che giorno" in now and "martedì" in now


def test_11_each_agent_reads_its_own_branch(lesson, server, provider):
    _, _, therapist, clerk = lesson(11, provider)
    assert "spalla" in therapist and "alle 18" not in therapist
    assert "alle 18" in clerk and "spalla" not in clerk + server.prompts[-1]


def test_12_the_notebook_moves_in_once_and_only_matching_turns_reach_the_model(lesson, server):
    lesson(6)
    assert (
        "archivio: 6. Trovati con «ginocchio»: 2" in lesson(12)[0]
        and "piscina" not in server.prompts[-1]
    )
    assert (
        "archivio: 7" in lesson(12, None, "canottaggio")[0] and "Il mio sport" in server.prompts[-1]
    )


def test_13_links_are_checked_against_the_text_and_followed(lesson, server, provider):
    server.replies = [linking]
    refused, stored, _ = lesson(13, provider)
    assert (
        "zeno" in refused
        and "zeno" not in stored
        and "pilates si tiene in sala verde" in server.prompts[-1]
    )


SOLVED = {
    1: lambda parts: "OPENAI_API_KEY" in parts[2] and "Art. 3" not in parts[2],
    2: lambda parts: re.findall(r"(?m)^(.)  [+-]\d", parts[0])[:2] == ["?", "E"],
    3: lambda parts: "ha ricevuto: None" in parts[7] and "Risposta:" in parts[7],
    4: lambda parts: "VAPORE" in parts[2],
    5: lambda parts: "inventati: 15" in parts[1] and "Risposta: Non lo so." in parts[1],
    6: lambda parts: "canottaggio" not in parts[0],
    7: lambda parts: "trimestrale" in parts[2] and "Rossini" not in parts[2],
    8: lambda parts: "Sono celiaca" in parts[1] and "Sono celiaca" not in parts[2],
    9: lambda parts: "sauna 12" in parts[0],
    10: lambda parts: "martedì" in parts[3],
    11: lambda parts: "spalla" in parts[2] and "alle 18" in parts[2] and "spalla" not in parts[3],
    12: lambda parts: "«nuoto»: 0" in parts[0],
    13: lambda parts: "pilates" in parts[2] and "verde" not in parts[2],
}
REPLIES = {5: ["cerca", "Paga 15 euro.", "Non lo so."], 10: [remembering], 13: [linking]}


@pytest.mark.parametrize("number", LESSONS)
def test_the_solution_does_what_the_guide_says(lesson, server, number):
    server.replies = list(REPLIES.get(number, []))
    arguments = (
        [lesson.home.write("listino.csv", "voce,euro\nsauna,12"), "La sauna?"]
        if number == 9
        else []
    )
    runs = [
        lesson(number, None, *arguments, source=solution(number))
        for _ in range(3 if number == 6 else 1)
    ]
    assert SOLVED[number](runs[-1])


def set_up(number):
    """The lines before the subject, without those that name the lesson."""
    lines = LESSONS[number].read_text("utf-8").split("# ── La lezione")[0].splitlines()
    assert len(lines) < 25
    return [line.replace(LESSONS[number].stem, "").split("  # ")[0] for line in lines[6:]]


@pytest.mark.parametrize("number", LESSONS)
def test_a_lesson_is_short_public_and_says_what_is_missing(home, number):
    source = LESSONS[number].read_text("utf-8")
    assert len(source.splitlines()) <= 120 and not re.search(
        r"\._[a-z]|attrezzi\.|rmtree|rmdir|unlink", source
    )
    assert (
        set_up(number) == set_up(1)
        and "prevedi" in source
        and source.splitlines()[-1].startswith("# Esercizio")
    )
    script = home.write("lezione.py", source)
    for model in ("nessuno", "hosted_vllm/chat", "openai/smollm3", "ollama/gpt-oss:120b-CLOUD"):
        [message] = home.fails(
            script, env={"MODEL": model, "OPENAI_API_KEY": "sk-test"}
        ).splitlines()
        assert "MODEL=" in message
    assert "MODEL=" in home.fails(script, env={"MODEL": None})
