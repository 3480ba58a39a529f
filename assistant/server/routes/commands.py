"""Runs a command line for another process, whose terminal is reached through the response.

Each line of the response is a word and a base64 value. `ready`, `read` and `key` await a reply. Nothing runs
before `ready` has its reply, so a caller who gave up waiting may safely run the command itself.
"""

import base64
import codecs
import io
import json
import os
import queue
import secrets
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from assistant.core.catalogue import Language
from assistant.core.config import Settings, load_settings
from assistant.core.context import Context
from assistant.core.errors import AssistantError, CancelledError, InputError
from assistant.profile import Profile
from assistant.server.routes.callers import Addressed, Calling
from assistant.server.routes.jobs import Job
from assistant.server.state import State

router = APIRouter(include_in_schema=False)
_BUFFER = 65_536
_Writes = Annotated[Literal["allow", "ask", "deny"], BeforeValidator(lambda word: str(word).lower())]
_STRICTER = ("allow", "ask", "deny")
# Libraries read these from the process, so a caller with other values would get another answer.
_PROCESS_WIDE = ("_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "XDG_CACHE_HOME", "HF_ENDPOINT", "HF_HUB_OFFLINE")


def _text_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError as error:
        raise ValueError(str(error)) from error
    return codecs.lookup(name).name


class Screen(BaseModel):
    terminals: tuple[bool, bool, bool] = (False, False, False)
    encoding: Annotated[str, AfterValidator(_text_encoding)] = "utf-8"
    columns: int = Field(default=80, ge=1, le=10_000)
    lines: int = Field(default=25, ge=1, le=10_000)
    variables: dict[str, str] = {}
    """Those that say which colours it has."""


class ChatStep(BaseModel):
    """A chat at a prompt keeps its own place, so that it holds no thread here and outlives the server."""

    model_config = ConfigDict(extra="forbid")

    step: str
    line: str = ""
    conversation: int | None = Field(None, ge=1, lt=2**63)
    detail: str | None = None
    lang: Language | None = None


class Command(Addressed):
    arguments: list[str]
    screen: Screen = Screen()
    locale: Language = "en"
    writes: _Writes = "allow"
    chat: ChatStep | None = None
    environment: dict[str, str] | None = None


class _Stream(io.RawIOBase):
    def __init__(self, sender: "CommandSender", number: int) -> None:
        self._sender, self._number = sender, number

    def isatty(self) -> bool:
        return self._sender.screen.terminals[self._number]

    def readable(self) -> bool:
        return self._number == 0

    def writable(self) -> bool:
        return self._number > 0

    def readinto(self, buffer: Any) -> int:
        data = self._sender.ask("read", str(len(buffer)).encode())[: len(buffer)]
        buffer[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        self._sender.send("out" if self._number == 1 else "err", bytes(data))
        return len(data)


class CommandSender:
    """The other process, as the command sees it."""

    def __init__(self, state: State, job: Job, command: Command, is_local: bool) -> None:
        self.state, self.cancelled, self.is_local = state, job.cancelled, is_local
        self.arguments, self.screen = command.arguments, command.screen
        self.chat = command.chat.model_dump() if command.chat else None
        self.replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._job = job
        own = state.settings(command.profile, command.zone, command.lang)
        self._zone = own.zone
        self.environment: Mapping[str, str] = command.environment or {
            **os.environ,
            "ASSISTANT_PROFILE": own.profile,
            "ASSISTANT_WRITES": max(own.writes, command.writes, key=_STRICTER.index),
            "LC_ALL": command.locale,
            **({"ASSISTANT_LANG": command.lang} if command.lang else {}),
        }
        encoding = self.screen.encoding
        self.stdin = io.TextIOWrapper(io.BufferedReader(_Stream(self, 0), _BUFFER), encoding, "replace")
        self.stdout, self.stderr = (
            io.TextIOWrapper(
                io.BufferedWriter(_Stream(self, number), _BUFFER), encoding, "replace", line_buffering=True
            )
            for number in (1, 2)
        )

    def settings(self, **flags: Any) -> Settings:
        return load_settings(self.environment, self._zone, **flags | {"home": self.state.home})

    def open(self, context: Context) -> Profile:
        return self.state.profiles.open(context)

    def send(self, word: str, value: bytes = b"") -> None:
        self._job.write(b"%s %s\n" % (word.encode(), base64.b64encode(value)))

    def ask(self, word: str, value: bytes = b"") -> bytes:
        self.send(word, value)
        while not self.cancelled.is_set():
            try:
                return self.replies.get(timeout=0.2)
            except queue.Empty:
                continue
        raise CancelledError

    def key(self) -> str:
        return self.ask("key").decode(errors="replace")

    def can_be_served(self) -> bool:
        """Whether it would get here just what it would get by itself. Other programs start in its folder."""
        try:
            settings = self.settings()
        except AssistantError:
            return False
        folder = settings.environment.get("ASSISTANT_EMBEDDER_FOLDER", "/")
        is_alike = _process_wide(self.environment) == _process_wide(os.environ)
        return is_alike and not settings.mcp_servers and not settings.server and folder.startswith("/")


def _process_wide(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name.upper().endswith(_PROCESS_WIDE)}


Runner = Callable[[CommandSender], int]


@router.post("/v1/commands")
async def run_command(caller: Calling, request: Request, command: Command) -> Job:
    state, run, waiting = caller.state, request.app.state.runner, request.app.state.senders
    # A Unix socket has no port and, to an older uvicorn, no address at all.
    is_local = (request.scope.get("server") or ("", None))[1] is None
    # Whoever could name a model's address would be sent the server's key.
    if command.environment is not None and not is_local:
        raise InputError("serve.no_settings")

    def work(job: Job) -> None:
        sender, name = CommandSender(state, job, command, is_local), secrets.token_urlsafe(16)
        if is_local and not sender.can_be_served():
            return sender.send("declined")
        waiting[name] = sender
        try:
            sender.ask("ready", name.encode())
            code = run(sender)
            sender.stdout.flush()
            sender.stderr.flush()
            state.meter.add(failures=code == 1)
            if sender.chat:
                sender.send("chat", json.dumps(sender.chat).encode())
            return sender.send("exit", str(code).encode())
        finally:
            del waiting[name]

    # As events, which proxies pass on at once.
    return Job(work, filler=b"wait \n")


@router.post("/v1/commands/{name}")
async def reply(request: Request, name: str) -> Response:
    sender = request.app.state.senders.get(name)
    if sender is None or not sender.replies.empty():
        return Response(status_code=404)
    sender.replies.put(await request.body())
    return Response(status_code=204)
