"""What the chapter has its reader do works on the top of the reception."""

import json

import pytest
from scripts.test_learner_edits import edit
from support.home import MEMORY, RECEPTION
from support.server import ModelServer

OWN_TASK = (
    'Task(description="Un socio chiede: {domanda}", expected_output="Due frasi.", agent=addetto)'
)
PLAIN = "Un ospite paga 8 euro."


def result_of(home, *lines, **options):
    """The value of the last line, in a program beside the script."""
    program = "\n".join(["import json", *lines[:-1], f"print(json.dumps({lines[-1]}))"])
    return json.loads(home.run("-c", program, **options).stdout)


@pytest.mark.parametrize("script", ["reception_palestra", "memoria_demo"])
@pytest.mark.parametrize(
    "encoding", [None, "utf-8-sig", "utf-16"], ids=["environment", "bom", "utf-16"]
)
def test_modello_and_embedder_are_the_ones_that_run(home, server, script, encoding):
    if encoding:
        home.write(".env", f"MODEL={home.settings.pop('MODEL')}\r\n".encode(encoding))
    model, embedder = result_of(
        home, f"from {script} import MODELLO, EMBEDDER", "[MODELLO, EMBEDDER]"
    )
    assert model == "ollama/chat"
    assert embedder == {"provider": "ollama", "config": {"model_name": "embed", "url": server.url}}


def test_a_broken_env_stops_the_question_and_not_the_import(home):
    home.write(".env", "MODEL ollama/chat")
    assert result_of(home, "import reception_palestra", "1") == 1
    assert "riga 1" in home.fails(RECEPTION)


@pytest.mark.parametrize("script", [RECEPTION, MEMORY])
def test_a_name_written_in_modello_wins_over_the_settings(home, server, script):
    server.models["mine"] = server.models["chat"]
    edit(home, ('os.getenv("MODEL", MODELLO_PREDEFINITO)', '"ollama/mine"'), script=script)
    home.run(script, *["crew", "nuoto"] * (script == MEMORY))
    assert {request["model"] for request in server.chats + server.readings} == {"mine"}


def test_a_desk_with_its_own_model_sends_nothing_to_that_of_the_settings(home, server):
    decoy = ModelServer()
    settings = {"MODEL": "openai/gpt-4.1-mini", "OPENAI_API_KEY": "x", "OPENAI_BASE_URL": decoy.url}
    outcome = result_of(
        home,
        "from reception_palestra import Banco, Modello, crea_crew",
        "crew = crea_crew(Banco(socio='Anna', modello=Modello('ollama/chat')))",
        "crew.kickoff(inputs={'domanda': 'Ho il mensile. Serve il lucchetto?'}).json_dict['esito']",
        env=settings,
    )
    decoy.stop()
    assert outcome == "risposta" and decoy.paths == []


def test_the_imported_crew_answers_and_its_knowledge_is_reset(home, server):
    article = result_of(
        home,
        "from reception_palestra import crew",
        "crew.reset_memories(command_type='knowledge')",
        "crew.kickoff(inputs={'domanda': 'Serve il lucchetto?'})",
        "crew.reset_memories(command_type='knowledge')",
        "crew.reset_memories(command_type='memory')",
        "crew.kickoff(inputs={'domanda': 'Serve il lucchetto?'}).json_dict['fonti'][0]['articolo']",
    )
    assert article == "5" and len([text for text in server.embedded if "Art. 5" in text]) == 2


@pytest.mark.parametrize(
    "crew",
    [
        f"crew.tasks = [{OWN_TASK}]",
        (
            "crew.tasks = [Task(description='Quanto paga un ospite?', expected_output='Due frasi.',"
            " agent=addetto)]"
        ),
        (
            f"crew = Crew(agents=[addetto], tasks=[{OWN_TASK}], knowledge_sources=[regolamento],"
            " embedder=EMBEDDER)"
        ),
    ],
    ids=["on our crew", "with no placeholder", "on CrewAI's crew"],
)
def test_a_task_with_no_schema_gives_a_plain_answer_from_the_documents(home, server, crew):
    server.replies = [PLAIN]
    inputs = "{'domanda': 'Quanto paga un ospite?'}" if "{domanda}" in crew else "None"
    names = "from reception_palestra import EMBEDDER, addetto, crew, regolamento"
    assert (
        result_of(home, names, "from crewai import Crew, Task", crew, f"crew.kickoff({inputs}).raw")
        == PLAIN
    )
    assert "paga 8 euro" in server.prompts[-1] and "response_format" not in server.chats[-1]


def test_at_the_desk_a_plain_answer_is_shown_as_unchecked_under_the_rule(home, server):
    edit(home, ("    crew = Crew(", f"    risposta = {OWN_TASK}\n    crew = Crew("))
    server.replies = [PLAIN]
    screen = home.run(RECEPTION, "Quanto paga un ospite?").stdout
    assert (
        "Estratto da regolamento.txt, art. 3" in screen
        and f"(testo non controllato):\n  {PLAIN}" in screen
    )


@pytest.mark.parametrize(
    ("reply", "outcome"), [(PLAIN, "risposta"), ("Un ospite paga 9 euro.", "estratto")]
)
def test_the_guardrail_checks_a_plain_answer_too(home, server, reply, outcome):
    edit(home, ("        response_model=Risposta,\n", ""), ("=ISTRUZIONI", '="Una frase."'))
    server.replies = [reply]
    answer = home.ask("Quanto paga un ospite?")
    assert (answer["esito"], answer["fonti"][0]["articolo"]) == (
        outcome,
        "3",
    ) and "9 euro" not in answer["risposta"]


def test_verbose_at_the_top_shows_crewais_panels(home):
    edit(home, ("verbose=False,\n", "verbose=True,\n"))
    assert "Crew Execution" in home.run(RECEPTION).stdout


def test_the_released_fronts_still_run(home, server):
    program = """
import reception_palestra as r
makers = r.classe_fonte, r.classe_agent, r.classe_memory, r.classe_crew_del_banco
assert all(callable(make()) for make in makers)
r.esegui(r.opzioni_della_reception(None).parse_args(["Serve il lucchetto?"]))
import memoria_demo as m
m.esegui(m.opzioni_della_memoria(None).parse_args(["crew", "nuoto"]))
"""
    screen = home.run("-c", program).stdout
    assert "Fonte: regolamento.txt, art. 5" in screen and "Ricercatore ha salvato" in screen
