"""The scripted server in front of a real Ollama, able to record what it answers."""

import json
import sqlite3
import threading
import urllib.request

from support.server import ON_A_MEMBER, ModelServer, prompt_of

LISTENER = "listener"  # the real model reads a member's messages, and the answers come at once


class RealServer(ModelServer):
    """Embeddings are real.

    So are the replies of `chat`, if named; the model "chat" answers at once.
    """

    def __init__(self, ollama, embedder, chat=None, record=":memory:"):
        super().__init__()
        self.ollama, self.real_chat, self.replay = ollama, chat, True
        self.models |= {
            embedder: {"capabilities": ["embedding"]},
            chat or "chat": {"capabilities": ["completion"]},
        }
        self.version = json.load(urllib.request.urlopen(f"{ollama}/api/version"))["version"]
        self.models[LISTENER] = {"capabilities": ["completion"]}
        self.recorded, self.lock = (
            sqlite3.connect(record, check_same_thread=False),
            threading.Lock(),
        )
        self.recorded.execute("CREATE TABLE IF NOT EXISTS replies (request PRIMARY KEY, reply)")

    def forward(self, path, body):
        key = json.dumps([path, body], sort_keys=True)
        with self.lock:
            if self.replay and (
                row := self.recorded.execute(
                    "SELECT reply FROM replies WHERE request = ?", [key]
                ).fetchone()
            ):
                return json.loads(row[0])
            reply = urllib.request.urlopen(
                urllib.request.Request(self.ollama + path, json.dumps(body).encode())
            ).read()
            with self.recorded:
                self.recorded.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", [key, reply])
        return json.loads(reply)

    def vectors(self, body):
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        self.batches.append(texts)
        return [
            self.forward("/api/embed", {"model": body["model"], "input": text})["embeddings"][0]
            for text in texts
        ]

    def native_chat(self, body):
        if body["model"] != self.real_chat:
            return super().native_chat(body)
        self.chats.append(body)
        return 200, self.forward("/api/chat", body)

    def chat(self, body):
        if body["model"] == LISTENER and prompt_of(body).startswith(ON_A_MEMBER):
            body = body | {"model": self.real_chat}
        if body["model"] != self.real_chat:
            return super().chat(body)
        (self.readings if body.get("logprobs") else self.chats).append(body)
        return self.forward("/v1/chat/completions", body)
