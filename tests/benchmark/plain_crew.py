"""The yardstick: a receptionist in plain CrewAI, with its default knowledge settings.

plain_crew.py ask FOLDER QUESTION          one question
plain_crew.py remember FOLDER QUESTION     the same, with Memory
plain_crew.py search FOLDER < QUESTIONS    the text that the model would get, a JSON line each
"""

import json
import os
import sys
from pathlib import Path

from crewai import Agent, Crew, Knowledge, Memory, Task
from crewai.knowledge.source.text_file_knowledge_source import TextFileKnowledgeSource

mode, folder, *question = sys.argv[1:]
model = os.environ["MODEL"]
embedder = {
    "provider": "ollama",
    "config": {
        "model_name": os.environ["EMBEDDER"],
        "url": os.environ["OLLAMA_HOST"] + "/api/embeddings",
    },
}
source = TextFileKnowledgeSource(file_paths=sorted(Path(folder).iterdir()))
clerk = Agent(
    role="Receptionist", goal="Answer from the rules", backstory="You work at a gym.", llm=model
)
task = Task(description="Answer this: {question}", expected_output="A short answer.", agent=clerk)

if mode == "search":
    knowledge = Knowledge("crew", [source], embedder=embedder)
    # CrewAI's own chunks, saved one by one: its single batch would time out on a large folder.
    for text in source.content.values():
        for chunk in source._chunk_text(text):
            knowledge.storage.save([chunk])
    crew = Crew(agents=[clerk], tasks=[task], knowledge=knowledge)
    for line in sys.stdin:
        print(
            json.dumps(
                "\n".join(found["content"] for found in crew.query_knowledge([line.strip()]))
            )
        )
else:
    memory = Memory(llm=model, embedder=embedder) if mode == "remember" else False
    crew = Crew(
        agents=[clerk], tasks=[task], knowledge_sources=[source], embedder=embedder, memory=memory
    )
    print(crew.kickoff(inputs={"question": question[0]}).raw)
