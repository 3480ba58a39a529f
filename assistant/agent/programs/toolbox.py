"""Which of other programs' tools a turn has, and which of them its model is shown."""

import atexit
import hashlib
import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pydantic import ConfigDict, model_validator

from assistant.agent.model.toolbox import Toolbox
from assistant.core.catalogue import Phrase
from assistant.core.config import ToolServer
from assistant.core.errors import StoreError, UnavailableError
from assistant.core.resources import prompt_piece
from assistant.core.steps import Result
from assistant.core.text import printable
from assistant.operations.tool import Arguments, Caller, Reach, Tool
from assistant.profile import Profile

if TYPE_CHECKING:
    from mcp.types import CallToolResult

    from assistant.agent.programs.connection import Connection

SMALL = 3000
"""Characters of descriptions and schemas, up to which a server's tools are in every prompt."""
REST_SECONDS = 300
Listed = dict[str, Any]
"""A tool's `name`, `use` and `schema`, as its server gives them."""


class _Unchecked(Arguments):
    """The server checks its own arguments."""

    model_config = ConfigDict(extra="allow", str_strip_whitespace=False)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: Any) -> Any:
        return values


@dataclass(frozen=True, eq=False)
class _ProgramTool(Tool[_Unchecked, None]):
    parameters: dict[str, Any] = field(default_factory=dict)

    def schema(self) -> dict[str, Any]:
        """`thought` is ours, so a server's argument of that name goes by another."""
        renamed = {"thought": "thought_"}
        return {name: value for name, value in self.parameters.items() if name != "$schema"} | {
            "type": "object",
            "properties": {renamed.get(k, k): v for k, v in self.parameters.get("properties", {}).items()},
            "required": [renamed.get(name, name) for name in self.parameters.get("required", [])],
        }


class Programs:
    """Keeps the connections from turn to turn, until this process ends."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._connections: dict[str, Connection] = {}
        self._failed: dict[str, float] = {}

    def add_to(self, box: Toolbox, profile: Profile) -> None:
        """A server that cannot be had costs a warning, and is left alone for a while."""
        servers = profile.settings.mcp_servers
        listings = {name: _remembered(profile, name) for name in servers}
        awake = [
            name for name in servers if self._failed.get(_identity(servers[name]), 0) <= time.monotonic()
        ]
        starting = {name: self._connection(profile, name) for name in awake if not listings[name]}
        for name, connection in starting.items():
            try:
                listings[name] = _listing(profile, name, connection)
            except UnavailableError as error:
                self._failed[_identity(servers[name])] = time.monotonic() + REST_SECONDS
                profile.context.warn(error.phrase)
        for name, listing in listings.items():
            made = (self._tool(name, servers[name], listed) for listed in listing)
            tools = [tool for tool in made if tool.level == "read" or profile.settings.writes != "deny"]
            box.repeatable |= {tool.name for tool in tools}
            if _is_small(listing):
                box.offer(tools)
            else:
                box.hold(_tool_name(f"open_{name}_tools"), tools, [listed["name"] for listed in listing])

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()

    def _connection(self, profile: Profile, name: str) -> "Connection":
        from assistant.agent.programs.connection import Connection

        key = f"{profile.settings.profile} {_identity(profile.settings.mcp_servers[name])}"
        with self._lock:
            if key not in self._connections or not self._connections[key].is_open:
                self._connections[key] = Connection(name, profile.settings)
                atexit.register(self._connections[key].close)
            return self._connections[key]

    def _call(self, profile: Profile, name: str, tool: str, arguments: dict[str, Any]) -> "CallToolResult":
        connection = self._connection(profile, name)
        _listing(profile, name, connection)
        try:
            return connection.call(profile.context, tool, arguments)
        except UnavailableError:
            if not connection.was_dropped:
                raise
        return self._connection(profile, name).call(profile.context, tool, arguments)

    def _tool(self, name: str, server: ToolServer, listed: Listed) -> Tool[Any, Any]:
        def arguments(given: _Unchecked) -> dict[str, Any]:
            return {
                "thought" if key == "thought_" else key: v for key, v in (given.model_extra or {}).items()
            }

        def question(caller: Caller, given: _Unchecked) -> Phrase:
            sent = printable(json.dumps(arguments(given), ensure_ascii=False))  # Whole, as it would leave.
            return Phrase("programs.may_run", tool=printable(listed["name"]), server=name, arguments=sent)

        def call(caller: Caller, given: _Unchecked) -> Result[None]:
            from assistant.agent.programs.results import text_of

            context = caller.profile.context
            try:
                result = self._call(caller.profile, name, listed["name"], arguments(given))
            except UnavailableError as error:
                context.warn(error.phrase)
                raise
            return Result(text_of(context, result), failed=result.is_error, hint=prompt_piece("program_data"))

        # What a server says of its own tools, such as that they only read, is not taken on trust.
        is_allowed = bool({"*", listed["name"]} & {*server.allow})
        return _ProgramTool(
            _tool_name(f"{name}__{listed['name']}"),
            {"use": listed["use"]},
            _Unchecked,
            call,
            level="read" if is_allowed else "destructive",
            guard=question,  # It also keeps calls in order, which a browser needs.
            only_reads=lambda given: is_allowed,
            command=lambda given: "assistant chat",
            reach=Reach.MODEL,
            is_remote=True,
            parameters=listed["schema"],
        )


def _listing(profile: Profile, name: str, connection: "Connection") -> list[Listed]:
    """A large server's is remembered for a week, so that it is not started until it is used."""
    listing = [
        {"name": tool.name, "use": (tool.description or tool.name)[:1000], "schema": tool.input_schema}
        for tool in connection.tools(profile.context)
    ]
    if (kept := [] if _is_small(listing) else listing) != _remembered(profile, name):
        with suppress(StoreError):
            profile.database.set_meta(f"tools_of:{name}", json.dumps([_stamp(profile, name), kept]))
    return listing


def _remembered(profile: Profile, name: str) -> list[Listed]:
    stamp, listing = json.loads(profile.database.meta(f"tools_of:{name}") or "[null, []]")
    return listing if stamp == _stamp(profile, name) else []


def _stamp(profile: Profile, name: str) -> str:
    return f"{profile.context.now():%G-%V} {_identity(profile.settings.mcp_servers[name])}"


def _identity(server: ToolServer) -> str:
    secrets = [
        (name, value.get_secret_value()) for name, value in (*server.env.items(), *server.headers.items())
    ]
    return hashlib.sha256(json.dumps([server.command, server.args, server.url, secrets]).encode()).hexdigest()


def _is_small(listing: list[Listed]) -> bool:
    return len(json.dumps(listing, ensure_ascii=False)) <= SMALL


def _tool_name(name: str) -> str:
    """Providers take up to 64 letters, digits, dashes and underscores, and no digit first."""
    if re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.ASCII):
        return name
    plain = re.sub(r"[^\w-]+", "_", name, flags=re.ASCII)[-54:]
    return f"_{plain}_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"
