"""A scripted model server on loopback that speaks Ollama's and OpenAI's protocols."""

import json
import math
import re
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG, DROP = "hang", "drop"
# How these readings begin.
ON_A_MESSAGE, ON_A_TOPIC = "Label a message", "Say in one English word"
ON_THE_PARTS = "Say how many separate questions"
IN_OTHER_WORDS = "Rewrite the customer's question"
ON_A_MEMBER = ON_A_MESSAGE, ON_A_TOPIC
IN_ONE_WORD = "Yes or No.", "True or False.", "if it does not say."  # how the others end
OBVIOUS_MESSAGES = {
    "Ho l'asma, ma non voglio che lo scriviate.": "forget",
    "Ho quarant'anni e ho due figli.": "fact",
    "A che ora apre la palestra?": "question",
}


def word_vector(text, model, size=384):
    """Texts that share words are close. Each model name gives another space of the same size."""
    vector = [0.0] * size
    vector[zlib.crc32(model.encode()) % size] = 0.1
    for word in re.findall(r"\w{4,}", text.lower()):
        vector[zlib.crc32(f"{model}{word[:5]}".encode()) % size] += 1
    norm = math.hypot(*vector)
    return [round(x / norm, 5) for x in vector]


def prompt_of(body):
    return "\n".join(message.get("content") or "" for message in body["messages"])


def choices(body):
    """The sentences and rows of the documents in a prompt."""
    documents = prompt_of(body).partition("Documenti:\n- ")[2].split("\nDomanda:")[0]
    return [
        sentence
        for sentence in re.split(r"\n- |(?<=[a-zà-ù0-9][.!?])(?<!rt\.)\s+", documents)
        if sentence
    ]


def written(sentence, answer, found=True):
    """A reply in the released shape, with one `frase`."""
    return json.dumps({"argomento": "x", "presente": found, "frase": sentence, "risposta": answer})


def cite(needles, answer):
    """A reply that copies the sentence holding a needle, or one for each of a list."""

    def reply(body):
        wanted = [needles] if isinstance(needles, str) else needles
        sentences = [
            next(sentence for sentence in choices(body) if needle in sentence) for needle in wanted
        ]
        return json.dumps({"frasi": sentences, "risposta": answer})

    return reply


def reads(confirms=1.0, answers=1.0, compares=0.0, allows=None, forced=None, alone=1.0):
    """A second reader.

    Each argument is a probability of "Yes", or a function of the prompt that gives one. `allows`
    may also give each word's probability; without it, the reader repeats the reply's verdict.
    `forced` is `allows` when "Unknown" is not on offer. `alone` is for a statement that is read
    without the question.
    """

    def reader(prompt):
        asked = {"comparing": compares, "or Unknown": allows, "settles this": answers}
        asked["Is the statement"] = alone
        asked["what is the answer"] = allows if forced is None else forced
        verdict = next((value for words, value in asked.items() if words in prompt), confirms)
        return verdict(prompt) if callable(verdict) else verdict

    return reader


def text_to_label(prompt):
    """What follows the examples, in a request for a topic."""
    return re.fullmatch(r'(?s).*" -> \w+\n"(.*)" ->', prompt)[1]


def call_tool(name):
    return {
        "tool_calls": [
            {"id": "1", "type": "function", "function": {"name": name, "arguments": "{}"}}
        ]
    }


def fill(schema, root):
    """The simplest value that fits a JSON schema."""
    if "$ref" in schema:
        return fill(root["$defs"][schema["$ref"].split("/")[-1]], root)
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return fill(schema["anyOf"][0], root)
    if schema["type"] == "object":
        return {name: fill(inner, root) for name, inner in schema.get("properties", {}).items()}
    if schema["type"] == "array":
        return [fill(schema["items"], root)]
    return {"string": "Lo dice il regolamento.", "boolean": True}.get(schema["type"], 0.5)


def default_reply(body):
    if schema := body.get("response_format", {}).get("json_schema", {}).get("schema"):
        quoted = (
            {"frasi": [max(choices(body)[:3], key=len)]} if "frasi" in schema["properties"] else {}
        )
        return json.dumps(fill(schema, schema) | quoted)
    return "Una risposta del modello."


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models = {"chat": {"capabilities": ["completion"]}}
        for name in ("embed", "other-embed", "nomic-embed-text", "embeddinggemma"):
            self.models[name] = {"capabilities": ["embedding"]}
        # Strings or functions of the request, used in order; the last one repeats.
        self.replies = []
        # With no reader, a second reading agrees with the last reply.
        self.reader, self.gave_up, self.said_no = None, False, False
        self.listener = {}  # the label of each message of a member, or its labels' probabilities
        self.how_many = {"two": 1.0}  # the questions in a message that code has split
        self.other_words = ""  # a question as a rule book would put it
        self.topics = {}  # for a text, the word that says what it is about
        self.fault = lambda path, body: None  # may return HANG, DROP or (status, JSON)
        self.pull_error, self.rejected_formats, self.window = None, [], None
        self.version = "0.32.10"  # of Ollama; None for a gateway that does not tell
        self.closed = threading.Event()
        self.forget()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def forget(self):
        self.chats, self.batches, self.paths, self.seconds = [], [], [], 0.0
        self.readings = []  # the second readings, which are not among the chats

    @property
    def embedded(self):
        return [text for batch in self.batches for text in batch]

    @property
    def prompts(self):
        return [prompt_of(body) for body in self.chats]

    def stop(self):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""

    def vectors(self, body):
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        self.batches.append(texts)
        salt = body["model"].lower() + self.models.get(body["model"].lower(), {}).get("digest", "")
        return [word_vector(text, salt) for text in texts]

    def listen(self, text):
        """What kind of message this is: as `listener` says. With no listener, all are facts."""
        if not self.listener:
            return {"fact": 1.0}
        kind = (OBVIOUS_MESSAGES | self.listener).get(text, "chat")
        return {kind: 1.0} if isinstance(kind, str) else kind

    def topic(self, text):
        """The words that the model might say, with their probabilities: as `topics` says, else one
        that no other text has.
        """
        own = "".join(chr(ord("a") + int(digit)) for digit in str(zlib.crc32(text.encode())))
        obvious = {"Vengo in autobus.": "transport"}
        return {(obvious | self.topics).get(text, own): 1.0}

    def yes_or_no(self, prompt):
        reader = self.reader or reads(answers=not self.gave_up)
        yes = reader(prompt)
        if isinstance(yes, dict):
            return yes
        yes = float(not self.said_no if yes is None else yes)
        agree, disagree = ("True", "False") if prompt.endswith("False.") else ("Yes", "No")
        return {agree: yes, disagree: 1 - yes}

    def read_again(self, body):
        self.readings.append(body)
        prompt = prompt_of(body)
        if prompt.startswith(ON_A_TOPIC):
            odds = self.topic(text_to_label(prompt))
        elif prompt.startswith(ON_A_MESSAGE):
            odds = self.listen(body["messages"][-1]["content"][1:-1])
        elif prompt.startswith(IN_OTHER_WORDS):
            odds = {self.other_words: 1.0}
        elif prompt.startswith(ON_THE_PARTS):
            odds = self.how_many
        else:
            odds = self.yes_or_no(prompt)
        choice = {"index": 0, "finish_reason": "stop"}
        choice["message"] = {"role": "assistant", "content": f"{max(odds, key=odds.get)}."}
        if body.get("logprobs"):
            words = [{"token": word, "logprob": math.log(p or 1e-9)} for word, p in odds.items()]
            choice["logprobs"] = {"content": [words[0] | {"top_logprobs": words}]}
        return {
            "id": "chat",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [choice],
        }

    def chat(self, body):
        prompt = prompt_of(body)
        openings = (*ON_A_MEMBER, ON_THE_PARTS, IN_OTHER_WORDS)
        if prompt.startswith(openings) or prompt.endswith(IN_ONE_WORD):
            return self.read_again(body)
        self.chats.append(body)
        reply = (
            self.replies.pop(0) if len(self.replies) > 1 else (self.replies or [default_reply])[0]
        )
        reply = reply(body) if callable(reply) else reply
        content, finish = reply if isinstance(reply, tuple) else (reply, "stop")
        self.gave_up = bool(re.search('"nessuna"|"non trovato"', str(content)))
        self.said_no = bool(re.search(r'(?i)(^|"risposta": ?")no\b', str(content)))
        thinks = "thinking" in self.models.get(body["model"], {}).get("capabilities", [])
        if "gpt-oss" in body["model"] and body.get("reasoning_effort") != "low":
            # It takes low, medium or high, and its thinking uses up the reply.
            content, finish = "", "length"
        elif thinks and "response_format" in body and body.get("reasoning_effort") == "none":
            # Before 0.31.2, Ollama drops the schema along with the thinking.
            content = f"```json\n{content}\n```"
        message = {"role": "assistant", "content": None} | (
            content if isinstance(content, dict) else {"content": content}
        )
        written = body.get("max_tokens", 1) if finish == "length" else 1
        return {
            "id": "chat",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "finish_reason": finish, "message": message}],
            "usage": {
                "prompt_tokens": 1,
                "completion_tokens": written,
                "total_tokens": written + 1,
            },
        }

    def native_chat(self, body):
        """/api/chat. The request is recorded in /v1's shape, with the `options` that /v1 lacks."""
        options = body["options"]
        request = {"model": body["model"], "messages": body["messages"], "options": options}
        request["response_format"] = {
            "type": "json_schema",
            "json_schema": {"schema": body["format"]},
        }
        request["temperature"] = options.get("temperature")
        request["max_tokens"] = options.get("num_predict")
        if "think" in body:
            request["reasoning_effort"] = body["think"] or "none"
        status, reply = self.answer("/v1/chat/completions", request)
        if status != 200:
            return status, {"error": reply["error"]["message"]}
        [choice] = reply["choices"]
        return status, {
            "message": choice["message"],
            "done": True,
            "done_reason": choice["finish_reason"],
            "prompt_eval_count": reply["usage"]["prompt_tokens"],
            "eval_count": reply["usage"]["completion_tokens"],
        }

    def answer(self, path, body):
        name = body.get("model", "").lower()  # Ollama's names ignore case
        if path == "/api/show" and name.endswith((":cloud", "-cloud")):
            # proxied, with no remote_host.
            return 200, {"capabilities": ["completion", "embedding"]}
        if path == "/v1/chat/completions":
            if body.get("response_format", {}).get("type") in self.rejected_formats:
                return 400, {"error": {"message": "This response_format type is unavailable now"}}
            if self.window and len(prompt_of(body)) > 4 * self.window:
                return 400, {"error": {"message": "the request exceeds the available context size"}}
        if path == "/api/version" and self.version:
            return 200, {"version": self.version}
        if path == "/api/tags":
            return 200, {
                "models": [
                    {"name": f"{n}:latest", "digest": m.get("digest")}
                    for n, m in self.models.items()
                ]
            }
        if path == "/api/pull":
            if not self.pull_error:
                self.models[name] = {"capabilities": ["completion", "embedding"]}
            last = {"error": self.pull_error} if self.pull_error else {"status": "success"}
            return 200, [{"status": "pulling", "total": 10, "completed": 5}, last]
        if path.startswith("/api/") and name not in self.models:
            return 404, {"error": f"model '{name}' not found"}
        if path == "/api/show":
            return 200, {"model_info": {}, **self.models[name]}
        if path == "/api/chat":
            return self.native_chat(body)
        if path == "/api/generate":
            return 200, {"done": True, "done_reason": "load"}
        if path == "/api/embed":
            return 200, {"embeddings": self.vectors(body)}
        if path == "/v1/embeddings" and not (
            name in self.models or name.startswith("text-embedding-")
        ):
            return 404, {
                "error": {
                    "message": f"The model `{name}` does not exist",
                    "code": "model_not_found",
                }
            }
        if path == "/v1/embeddings":
            data = [
                {"object": "embedding", "index": i, "embedding": v}
                for i, v in enumerate(self.vectors(body))
            ]
            return 200, {"object": "list", "model": name, "data": data}
        if path == "/v1/chat/completions":
            return 200, self.chat(body)
        return 404, {"error": "no such path"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        start = time.perf_counter()
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.paths.append(self.path)
        outcome = self.server.fault(self.path, body) or self.server.answer(self.path, body)
        if outcome == HANG:
            self.server.closed.wait(120)
        if outcome in (HANG, DROP):
            return
        status, content = outcome
        data = "\n".join(
            map(json.dumps, content if isinstance(content, list) else [content])
        ).encode()
        self.server.seconds += time.perf_counter() - start
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass
