"""The surprises that the guide names, against CrewAI with nothing of ours in it."""

import json

import pytest

SETUP = """
import json, os
from pathlib import Path
from crewai import Agent, Crew, Memory, Task
from crewai.knowledge.source.text_file_knowledge_source import TextFileKnowledgeSource

url = os.environ["OLLAMA_HOST"] + "/api/embeddings"
embedder = {"provider": "ollama", "config": {"model_name": "embed", "url": url}}

def ask():
    agent = Agent(role="r", goal="g", backstory="b", llm="ollama/chat")
    task = Task(description="ospite", expected_output="x", agent=agent)
    source = TextFileKnowledgeSource(file_paths=["regolamento.txt"])
    crew = Crew(agents=[agent], tasks=[task], knowledge_sources=[source], embedder=embedder)
    return crew.kickoff().raw

def remember(facts):
    memory = Memory(llm="ollama/chat", embedder=embedder)
    options = dict(categories=[], importance=0.5)
    return memory, [memory.remember(text, scope=scope, **options) for scope, text in facts.items()]
"""


@pytest.fixture
def plain(home, tmp_path):
    """Runs the lines after SETUP, and returns the value of the last."""

    def run(*lines):
        quiet = dict.fromkeys(
            ["CREWAI_DISABLE_TELEMETRY", "CREWAI_DISABLE_VERSION_CHECK", "CREWAI_TESTING"], "true"
        )
        user = dict.fromkeys(["HOME", "XDG_DATA_HOME"], str(tmp_path / "user"))
        program = "\n".join(
            [SETUP, *lines[:-1], f"Path('result.json').write_text(json.dumps({lines[-1]}))"]
        )
        home.start("-c", program, env=quiet | user).communicate()
        return json.loads((home.path / "result.json").read_text())

    return run


def stored(tmp_path):
    return b"".join(
        file.read_bytes() for file in (tmp_path / "user").rglob("*.lance") if file.is_file()
    )


def test_memory_is_not_kept_in_dot_crewai(home, plain, tmp_path):
    plain("remember({'/a': 'Petronilla'})", "0")
    assert b"Petronilla" in stored(tmp_path) and not home.data.exists()


def test_chunks_are_4000_characters_so_the_rules_are_one(home, server, plain):
    assert (
        plain("ask()", "TextFileKnowledgeSource(file_paths=['regolamento.txt']).chunk_size") == 4000
    )
    assert [text for text in set(server.embedded) if "Art." in text] == [
        home.rules.read_text("utf-8")
    ]


def test_an_edited_file_leaves_its_old_text_in_the_prompt(server, plain):
    server.replies = ["ospite euro"]
    edit = (
        "file = Path('knowledge/regolamento.txt');"
        " file.write_bytes(file.read_bytes().replace(b'paga 8', b'paga 9'))"
    )
    plain("ask()", edit, "ask()")
    assert "paga 8" in server.prompts[-1] and "paga 9" in server.prompts[-1]


def test_a_failed_embedder_still_gives_an_answer(server, plain):
    del server.models["embed"]
    server.replies = ["Lo dice l'articolo 7."]
    assert plain("ask()") == "Lo dice l'articolo 7." and "Art. 3" not in server.prompts[-1]


def test_scopes_match_by_prefix(plain):
    found = (
        "[m.record.content for m in memory.recall('cane', scope='/socio/rossi', depth='shallow')]"
    )
    assert plain("memory, _ = remember({'/socio/rossini': 'Ho un cane'})", found) == ["Ho un cane"]


def test_forget_leaves_the_text_on_disk(plain, tmp_path):
    assert (
        plain(
            "memory, [fact] = remember({'/a': 'Petronilla'})", "memory.forget(record_ids=[fact.id])"
        )
        == 1
    )
    assert b"Petronilla" in stored(tmp_path)
