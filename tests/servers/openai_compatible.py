"""A loopback server for OpenAI's chat completions and embeddings, with scripted replies."""

import base64
import hashlib
import itertools
import json
import math
import re
import struct
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler

from tests.servers.loopback import LoopbackServer

KEY = "sk-loopback-5f1d0c7e9a4b"
PIECE = 5


@dataclass(frozen=True)
class Reply:
    text: str = ""
    reasoning: str | None = None
    calls: tuple[tuple[str, str], ...] = ()
    finish_reason: str | None = "stop"
    deltas: tuple[dict, ...] | None = None


@dataclass(frozen=True)
class Failure:
    status: int
    message: str
    retry_after: object = None
    code: str | None = None
    body: object = None


@dataclass(frozen=True)
class Hang:
    after: str | None


def says(text, reasoning=None, finish_reason="stop"):
    """With no `finish_reason`, the stream breaks off."""
    return Reply(text, reasoning, (), finish_reason)


def calls(name, arguments, text="", reasoning=None, finish_reason="tool_calls"):
    """`arguments` is a dict, or a string that is sent as it is."""
    return calls_many((name, arguments), text=text, reasoning=reasoning, finish_reason=finish_reason)


def calls_many(*pairs, text="", reasoning=None, finish_reason="tool_calls"):
    """Each pair is a tool's name and its arguments."""
    raw = tuple((name, a if isinstance(a, str) else json.dumps(a, ensure_ascii=False)) for name, a in pairs)
    return Reply(text, reasoning, raw, finish_reason)


def streams(*deltas, finish_reason="stop"):
    """Exactly these deltas, for a server's own dialect."""
    return Reply(finish_reason=finish_reason, deltas=deltas)


def fails(status, retry_after=None, message="The request failed.", code=None, body=None):
    """`body` is sent in place of OpenAI's form of an error."""
    return Failure(status, message, retry_after, code, body)


def hangs(after=None):
    """No response at all or, `after` some text, only the keep-alive comments of a busy server."""
    return Hang(after)


def vector_of(text, model, dimensions=384):
    """Texts that share words or Chinese characters point the same way; each model has its own space."""
    vector = [0.0] * dimensions
    for token in re.findall(r"[a-z0-9]+|\w", text.lower()) or [text]:
        digest = hashlib.sha256(f"{model} {token}".encode()).digest()
        vector[int.from_bytes(digest[:4]) % dimensions] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


class ModelServer(LoopbackServer):
    """The options are plain attributes, which a test may also change while the server runs."""

    def __init__(self, *, dimensions=384, strict_embeddings=False, fail_on=None, demands_reasoning=False):
        super().__init__(_Handler, "/v1")
        self.dimensions = dimensions
        self.strict_embeddings = strict_embeddings  # Only strings, and ten at most.
        self.fail_on = fail_on  # A batch is refused if one of its texts holds this word.
        self.embedding_failure = None  # A `fails(...)` that answers every request to embed.
        self.demands_reasoning = demands_reasoning
        self.context = None  # Tokens beyond which a prompt is cut to half of it, as Ollama does.
        self.requests = []
        self.headers = []  # Of every request, with names in lower case.
        self.embedded = []
        self.serial = itertools.count(1)
        self._lock = threading.Lock()
        self.script()

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY, "ASSISTANT_MODEL": "openai:scripted"}

    def script(self, *replies, repeat_last=False):
        """Sets the next replies. A callable is given the request's body and returns one."""
        self._replies, self._repeat_last = list(replies), repeat_last

    def reply_to(self, body):
        with self._lock:
            self.requests.append(body)
            if fault := self._fault_in(body):
                return fails(400, message=fault)
            if not self._replies:
                return fails(400, message="The script has no reply left.")
            stays = self._repeat_last and len(self._replies) == 1
            reply = self._replies[0] if stays else self._replies.pop(0)
        return reply(body) if callable(reply) else reply

    def _fault_in(self, body):
        if body.get("tools") == []:
            return "'tools' must not be empty."
        unanswered = []
        for message in body["messages"]:
            if message["role"] == "tool":
                if message["tool_call_id"] not in unanswered:
                    return "A tool message must answer a preceding tool call."
                unanswered.remove(message["tool_call_id"])
                continue
            if unanswered:
                break
            for call in message.get("tool_calls") or []:
                unanswered.append(call["id"])
                if self.demands_reasoning and not message.get("reasoning_content"):
                    return "The reasoning_content of a tool call must be passed back."
                try:
                    json.loads(call["function"]["arguments"])
                except ValueError:
                    return "The arguments of a tool call must be valid JSON."
        return f"No tool message answers {', '.join(unanswered)}." if unanswered else None

    def embeddings_for(self, body):
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        if self.embedding_failure:
            return self.embedding_failure
        if not texts or not all(texts):
            return fails(400, message="The input must not be empty.")
        if self.strict_embeddings and not all(isinstance(text, str) for text in texts):
            return fails(400, message="The input must be a string or a list of strings.")
        if self.strict_embeddings and len(texts) > 10:
            return fails(400, message="The batch size must not be larger than 10.")
        if self.fail_on and any(self.fail_on in text for text in texts):
            return fails(400, message="The input cannot be embedded.")
        self.embedded.extend(texts)
        vectors = [vector_of(str(text), body["model"], self.dimensions) for text in texts]
        if body.get("encoding_format") == "base64":
            vectors = [base64.b64encode(struct.pack(f"<{len(v)}f", *v)).decode() for v in vectors]
        return {
            "object": "list",
            "model": body["model"],
            "data": [{"object": "embedding", "index": i, "embedding": v} for i, v in enumerate(vectors)],
            "usage": {"prompt_tokens": _tokens(texts), "total_tokens": _tokens(texts)},
        }


def _tokens(value):
    """Four bytes to a token, which is near the truth for English and for Chinese."""
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace")) // 4 + 1


def _usage(body, reply, context=None):
    given = _tokens([body["messages"], body.get("tools")])
    given = context // 2 if context and given > context else given
    written = _tokens([reply.text, reply.reasoning, reply.calls])
    return {"prompt_tokens": given, "completion_tokens": written, "total_tokens": given + written}


def _pieces(text):
    return [text[start : start + PIECE] for start in range(0, len(text or ""), PIECE)]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        self.owner = self.server.owner
        self.owner.headers.append({name.lower(): value for name, value in self.headers.items()})
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        routes = {"/v1/chat/completions": self.owner.reply_to, "/v1/embeddings": self.owner.embeddings_for}
        path = re.sub(r"^/openai/deployments/[^/]+(.*)\?.*", r"/v1\1", self.path)  # Azure's form.
        reply = routes[path](body) if path in routes else fails(404, message="Unknown path.")
        try:
            self._answer(body, reply)
        except ConnectionError:
            self.close_connection = True

    def _answer(self, body, reply):
        match reply:
            case dict():
                self._send(200, reply)
            case Failure():
                error = {"message": reply.message, "type": "request_error", "param": None, "code": reply.code}
                self._send(reply.status, reply.body or {"error": error}, reply.retry_after)
            case Hang(after=None):
                self.owner.closing.wait()
            case Hang():
                self._stream(body, says(reply.after, finish_reason=None))
                while not self.owner.closing.wait(0.05):
                    self.wfile.write(b": keep-alive\n\n")
            case Reply() if body.get("stream"):
                self._stream(body, reply)
            case Reply():
                self._send(200, self._whole(body, reply))

    def _send(self, status, value, retry_after=None):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(data)

    def _envelope(self, body, kind):
        serial = next(self.owner.serial)
        return {"id": f"chatcmpl-{serial}", "object": kind, "created": 1_770_000_000, "model": body["model"]}

    def _call(self, name, arguments):
        function = {"name": name, "arguments": arguments}
        return {"id": f"call_{next(self.owner.serial)}", "type": "function", "function": function}

    def _whole(self, body, reply):
        message = {"role": "assistant", "content": reply.text or None}
        if reply.reasoning:
            message["reasoning_content"] = reply.reasoning
        if reply.calls:
            message["tool_calls"] = [self._call(*pair) for pair in reply.calls]
        choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
        return {**self._envelope(body, "chat.completion"), "choices": [choice], "usage": _usage(body, reply)}

    def _deltas(self, reply):
        yield {"role": "assistant", "content": ""}
        yield from ({"content": None, "reasoning_content": piece} for piece in _pieces(reply.reasoning))
        yield from ({"content": piece} for piece in _pieces(reply.text))
        for index, (name, arguments) in enumerate(reply.calls):
            yield {"tool_calls": [{"index": index, **self._call(name, "")}]}
            for piece in _pieces(arguments):
                yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}

    def _stream(self, body, reply):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        envelope = self._envelope(body, "chat.completion.chunk")

        def send(**fields):
            self.wfile.write(f"data: {json.dumps({**envelope, **fields})}\n\n".encode())

        for delta in self._deltas(reply) if reply.deltas is None else reply.deltas:
            send(choices=[{"index": 0, "delta": delta, "finish_reason": None}])
        if reply.finish_reason is None:
            return
        send(choices=[{"index": 0, "delta": {}, "finish_reason": reply.finish_reason}])
        if body.get("stream_options", {}).get("include_usage"):
            send(choices=[], usage=_usage(body, reply, self.owner.context))
        self.wfile.write(b"data: [DONE]\n\n")
