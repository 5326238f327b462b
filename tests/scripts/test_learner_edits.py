"""Each parameter at the top of a script decides what happens: a lone copy is edited as a learner
would edit it.
"""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import office
from support.home import MEMORY, RECEPTION
from support.server import ModelServer, call_tool, cite, prompt_of, reads, written

import memoria_demo
from reception_palestra import Errore, crea_crew

SAUNA = "La sauna costa 12 euro."
STRING = f"StringKnowledgeSource(content={SAUNA!r})"
WITH_STRINGS = (
    "    from crewai import Process, Task\n",
    (
        "    from crewai import Process, Task\n"
        "    from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource\n"
    ),
)
PDF = "from crewai.knowledge.source.pdf_knowledge_source import PDFKnowledgeSource"


def edit(home, *pairs, script=RECEPTION):
    top, foot = (home.path / script).read_text("utf-8").split("# region", 1)
    for old, new in pairs:
        assert old in top
        top = top.replace(old, new, 1)
    home.write(script, f"{top}# region{foot}")


def ask(crew, question, **inputs):
    return crew.kickoff(inputs={"domanda": question, **inputs}).json_dict


def test_the_crew_is_the_chapters(here):
    import crewai
    from crewai.knowledge.source.text_file_knowledge_source import TextFileKnowledgeSource

    crew = crea_crew()
    [source] = crew.knowledge_sources
    assert isinstance(crew, crewai.Crew) and isinstance(source, TextFileKnowledgeSource)
    assert (
        isinstance(crew.memory, crewai.Memory) and crew.embedder["config"]["model_name"] == "embed"
    )
    ask(crew, "Serve il lucchetto?")
    assert not (here.data / "chroma.sqlite3").exists()  # CrewAI's own storage never takes over


@pytest.mark.parametrize(
    ("edits", "file"),
    [
        ([WITH_STRINGS, ("[regolamento]", f"[regolamento, {STRING}]")], "testo"),
        (
            [WITH_STRINGS, ("llm=MODELLO,\n", f"llm=MODELLO, knowledge_sources=[{STRING}],\n")],
            "testo",
        ),
        (
            [
                ("    import crewai\n", f"    import crewai\nfrom pathlib import Path\n{PDF}\n"),
                (
                    "[regolamento]",
                    "[regolamento, PDFKnowledgeSource(file_paths=[Path('sauna.pdf')])]",
                ),
            ],
            "sauna.pdf",
        ),
    ],
)
def test_an_added_source_joins_the_rules_and_is_embedded_once(home, server, edits, file):
    office.pdf(home.path / "sauna.pdf", SAUNA)
    edit(home, *edits)
    server.replies = [cite("sauna", "Costa 12 euro."), cite("non può", "No.")]
    sauna = home.ask("Quanto costa la sauna?")
    assert (sauna["esito"], sauna["fonti"][0]["file"], sauna["fonti"][0]["testo"]) == (
        "risposta",
        file,
        SAUNA,
    )
    server.forget()
    assert (
        home.ask()["fonti"][0]["articolo"] == "3" and len(server.embedded) == len(server.chats) == 1
    )


def test_file_paths_decides_which_files_are_read(here):
    here.write("knowledge/sauna.txt", SAUNA)
    crew = crea_crew(schede=10)
    crew.knowledge_sources[0].file_paths = ["sauna.txt"]
    assert [passage["file"] for passage in ask(crew, "Serve il lucchetto?")["schede"]] == [
        "sauna.txt"
    ]
    crew.knowledge_sources[0].file_paths = ["assente.txt"]
    with pytest.raises(Errore, match="assente.txt"):
        ask(crew, "Serve il lucchetto?")


def test_knowledge_config_decides_how_many_and_its_unwritten_threshold_drops_nothing(here):
    crew = crea_crew()
    from crewai.knowledge.knowledge_config import KnowledgeConfig

    for config, count in [
        ({"results_limit": 2}, 2),
        ({"results_limit": 1, "score_threshold": 0.35}, 1),
    ]:
        crew.agents[0].knowledge_config = KnowledgeConfig(**config)
        assert len(ask(crew, "Che ne dici?")["schede"]) == count


def test_a_source_of_your_own_class_is_cut_by_its_own_code(here):
    crew = crea_crew()
    from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource

    class Shouted(StringKnowledgeSource):
        def add(self):
            self.storage.save([self.content.upper()])

    crew.knowledge_sources.append(Shouted(content=SAUNA))
    assert ask(crew, "Quanto costa la sauna?")["schede"][0]["testo"] == SAUNA.upper()


def test_the_embedder_of_the_crew_and_that_of_the_memory_are_the_ones_called(home, server):
    spec = '{"provider": "ollama", "config": {"model_name": "%s"}}'
    edit(
        home,
        ("embedder=EMBEDDER,\n", f"embedder={spec % 'other-embed'},\n"),
        ("embedder=EMBEDDER)", f"embedder={spec % 'embeddinggemma'})"),
    )
    called = {}
    server.fault = lambda path, body: (
        called.update({body["input"][0]: body["model"]}) if "input" in body else None
    )
    home.ask("--socio", "Anna", "Ho il mensile.")
    assert (
        called["Ho il mensile."] == "other-embed"
        and called["title: none | text: Ho il mensile."] == "embeddinggemma"
    )
    del server.models["other-embed"]
    assert "ollama pull other-embed" in home.fails(RECEPTION)


def test_remember_and_forget_work_on_a_member_and_are_refused_without_one(here, server):
    crew = crea_crew(socio="Anna")
    record = crew.memory.remember("Ho un cane di nome Petronilla.")
    assert [found.record.id for found in crew.memory.recall("cane")] == [
        record.id
    ] and server.chats == []
    assert [kept.content for kept in crew.memory.list_records()] == [record.content]
    assert (
        ask(crew, "Può entrare il cane?")["ricordi"][0]["id"] == record.id
        and "Petronilla" in server.prompts[0]
    )
    assert (
        crew.memory.forget(record_ids=[]) == 0 and crew.memory.forget(record_ids=[record.id]) == 1
    )
    assert here.holding("Petronilla") == []
    with pytest.raises(Errore, match="socio="):
        crea_crew().memory.remember("Di chi sono?")


@pytest.mark.parametrize(
    ("memory", "facts"), [("True", 1), ("__import__('crewai').Memory()", 1), ("False", 0)]
)
def test_any_memory_stays_on_ollama_and_with_its_member(home, server, memory, facts):
    decoy = ModelServer()
    edit(home, ("memory=Memory(llm=MODELLO, embedder=EMBEDDER)", f"memory={memory}"))
    answer = home.ask(
        "--socio",
        "Anna",
        "Ho il mensile.",
        env={"OPENAI_API_KEY": "x", "OPENAI_BASE_URL": decoy.url},
    )
    decoy.stop()
    assert (
        len(answer["ricordi"])
        == len(home.memory("esporta", "--socio", "Anna")[0]["ricordi"])
        == facts
    )
    assert decoy.paths == [] and len(server.chats) == 1


def test_kickoff_for_each_gives_each_question_its_own_passages(here, server):
    questions = ["Quanto paga un ospite?", "E il lucchetto?"]
    results = crea_crew(socio="Anna", schede=1).kickoff_for_each(
        [{"domanda": question} for question in questions]
    )
    assert [result.json_dict["schede"][0]["articolo"] for result in results] == ["3", "5"]
    assert "ospite" not in server.prompts[1] and server.prompts[1].endswith(questions[1])
    topics = memoria_demo.crea_crew().kickoff_for_each(
        [{"argomento": "nuoto"}, {"argomento": "corsa"}]
    )
    assert (
        topics[1].json_dict["richiamati"] == topics[0].json_dict["salvati"]
        and "corsa" in server.prompts[-1]
    )


def test_a_second_agent_has_knowledge_and_memory_and_is_printed_as_unchecked(home, server):
    second = f"""    traduttore = Agent(role="Traduttore", goal="g", backstory="b",
        knowledge_sources=[{STRING}])
    traduzione = Task(description="Traduci in inglese.", expected_output="e", agent=traduttore)
    crew = Crew("""
    edit(
        home,
        WITH_STRINGS,
        ("    crew = Crew(", second),
        ("[addetto]", "[addetto, traduttore]"),
        ("[risposta]", "[risposta, traduzione]"),
    )
    home.memory("ricorda", "--socio", "Anna", "Ho il mensile.", env={"MODEL": "nessuno"})
    server.replies = [cite("non può", "No."), "No guests."]
    screen = home.run(RECEPTION, "--socio", "Anna", "Posso portare ospiti in sauna?").stdout
    assert (
        "Risposta: No." in screen and "Traduttore (testo non controllato):\n  No guests." in screen
    )
    first, translation = server.prompts
    assert (
        all(text in translation for text in ("Art. 3", "Ho il mensile.", SAUNA, "No."))
        and SAUNA not in first
    )


def test_a_plain_crewai_agent_gets_the_crews_knowledge_and_memory(here, server):
    crew = crea_crew(socio="Anna")
    from crewai import Agent, Task

    crew.memory.remember("Ho il mensile.")
    crew.agents.append(Agent(role="Revisore", goal="g", backstory="b", llm=crew.agents[0].llm))
    crew.tasks.append(Task(description="Rileggi.", expected_output="e", agent=crew.agents[1]))
    server.replies = [cite("lucchetto", "Sì."), "lucchetto", "Va bene."]
    assert ask(crew, "Serve il lucchetto?")["altri"] == [
        {"agente": "Revisore", "testo": "Va bene."}
    ]
    assert "Art. 5" in server.prompts[-1] and "Ho il mensile." in server.prompts[-1]
    assert here.holding("Va bene") == []


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Restano 37 posti.", "risposta"),
        (written("nessuna", "37 posti."), "risposta"),
        ("Restano 40 posti.", "estratto"),
    ],
)
def test_a_tools_result_is_a_source(here, server, reply, outcome):
    crew = crea_crew()
    from crewai.tools import tool

    @tool("posti_liberi")
    def seats() -> str:
        """Quanti posti restano."""
        return "37 posti"

    crew.agents[0].tools = [seats]
    server.replies, server.reader = [call_tool("posti_liberi"), reply], reads()
    answer = ask(crew, "Quanti posti restano?")
    assert answer["esito"] == outcome and "strumento posti_liberi" in [
        source["file"] for source in answer["fonti"]
    ]


def test_other_placeholders_and_other_names_for_the_question(here, server):
    crew = crea_crew()
    assert (
        crew.kickoff(inputs={"question": "Serve il lucchetto?"}).json_dict["fonti"][0]["articolo"]
        == "5"
    )
    with pytest.raises(Errore, match="richiesta"):
        crew.kickoff(inputs={"richiesta": "Serve il lucchetto?"})
    crew = crea_crew()
    crew.tasks[0].description = "Rispondi a {nome}: {domanda}"
    ask(crew, "Serve il lucchetto?", nome="Ada")
    assert server.prompts[-1].endswith("Rispondi a Ada: Serve il lucchetto?")


def test_one_crew_in_two_threads_or_coroutines(here, server):
    crew, questions = (
        crea_crew(schede=1),
        {"Quanto paga un ospite?": "3", "Serve il lucchetto?": "5"},
    )
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda question: ask(crew, question), list(questions) * 10))

    async def together():
        return await asyncio.gather(
            *(crew.akickoff({"domanda": question}) for question in questions)
        )

    answers += [result.json_dict for result in asyncio.run(together())]
    assert [(a["domanda"], a["fonti"][0]["articolo"]) for a in answers] == list(
        questions.items()
    ) * 11


def test_without_a_member_no_visitor_meets_the_one_before(here, server):
    crew = crea_crew()
    ask(crew, "Petronilla è incinta: può sospendere?")
    ask(crew, "E il sabato?")
    assert "Petronilla" not in prompt_of(server.chats[1])


def test_one_constant_names_the_business(home, server):
    edit(home, ('ATTIVITA = "palestra"', 'ATTIVITA = "pizzeria"'))
    home.rules.write_text("La margherita costa 7 euro.")
    server.replies = [written("nessuna", "")]
    answers = home.lines(RECEPTION, "--chat", stdin="ciao\naiuto\nFate il sushi?\n")
    assert "pizzeria" in answers[2]["risposta"] and "palestra" not in json.dumps(
        [answers, server.chats]
    )


def test_the_default_at_the_top_is_used_when_model_is_unset(home, server):
    edit(home, ('"openai/gpt-4.1-mini"', '"ollama/chat"'))
    assert home.ask(env={"MODEL": None})["schede"] and len(server.chats) == 1


def test_a_third_agent_in_memoria_demo_recalls_and_saves(home, server):
    third = """    critico = Agent(role="Critico", goal="g", backstory="b",
        memory=memoria.scope("/agent/critico"))
    voto = Task(description="Dai un voto.", expected_output="e", agent=critico)
    crew = Crew("""
    pairs = (
        ("    crew = Crew(", third),
        ("scrittore],", "scrittore, critico],"),
        ("guida],", "guida, voto],"),
    )
    edit(home, *pairs, script=MEMORY)
    [first], [second] = (home.memory("crew", "nuoto") for _ in range(2))
    assert second["richiamati"]["Critico"] == first["salvati"]["Critico"] != []
    assert "/agent/critico" in [fact["scope"] for fact in home.memory("esporta")[0]["ricordi"]]


def test_as_a_library_it_leaves_the_host_as_it_was(home):
    program = """
import gc, os, sys, dotenv
moves = []
sys.addaudithook(lambda event, arguments: event == "os.chdir" and moves.append(arguments))
gc.disable()
before = gc.get_threshold(), gc.get_freeze_count()
from reception_palestra import crea_crew
crea_crew(socio="Anna").kickoff(inputs={"domanda": "Ho il mensile."})
assert (gc.get_threshold(), gc.get_freeze_count()) == before and not gc.isenabled() and not moves
assert dotenv.load_dotenv("host.env") and os.environ["HOST_SETTING"] == "1"
"""
    home.write("host.env", "HOST_SETTING=1")
    home.run("-c", program)
    assert home.holding("Ho il mensile")
