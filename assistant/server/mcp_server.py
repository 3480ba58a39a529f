"""Serves the memory and weather tools to other programs, over MCP."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from assistant import __version__
from assistant.agent.report.tool import report
from assistant.core.errors import AssistantError
from assistant.core.resources import prompt
from assistant.core.steps import Call, Result
from assistant.operations.recall.search import embedding_behind
from assistant.operations.registry import registry
from assistant.operations.tool import Caller, Reach, Tool
from assistant.profile import Profile

_NO_FIELDS: dict[str, Any] = {"type": "object", "properties": {}}


class MemoryServer:
    """`server` speaks the protocol, over any transport. Over HTTP, each request chooses its profile."""

    def __init__(self, profile: Profile | Callable[[Any], Profile], read_only: bool) -> None:
        self._profile_for = profile if callable(profile) else lambda request: profile
        self._read_only = read_only
        self.server: Server[Any] = Server(
            "assistant",
            version=__version__,
            instructions=prompt("mcp"),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    async def serve_stdio(self) -> None:
        profile = self._profile_for(None)
        async with stdio_server() as (reading, writing):
            profile.warm_up()
            with embedding_behind(profile):
                await self.server.run(reading, writing, self.server.create_initialization_options())

    async def _offered(self, context: ServerRequestContext[Any]) -> tuple[Profile, dict[str, Tool[Any, Any]]]:
        try:
            profile = await anyio.to_thread.run_sync(self._profile_for, context.request)
        except AssistantError as error:
            raise MCPError(types.INVALID_REQUEST, str(error)) from error
        offered = [*registry(profile.settings, Reach.MCP).values(), report]
        return profile, {tool.name: tool for tool in offered if tool.level == "read" or not self._read_only}

    async def _list_tools(
        self, context: ServerRequestContext[Any], parameters: object
    ) -> types.ListToolsResult:
        _, tools = await self._offered(context)
        listed = [
            types.Tool(
                name=tool.name,
                description=tool.words["use"],
                input_schema=tool.schema(),
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.level == "read",
                    destructive_hint=tool.level in ("overwrite", "destructive"),
                    open_world_hint=tool.is_remote,
                ),
            )
            for tool in tools.values()
        ]
        return types.ListToolsResult(tools=listed)

    async def _call_tool(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        profile, tools = await self._offered(context)
        tool, say = tools.get(call.name), profile.context.say
        if tool is None:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {call.name}")
        result = await self._perform(profile, tool, Call(call.name, call.arguments or {}))
        pending, capabilities = result.pending, context.session.client_capabilities
        modes = capabilities.elicitation if capabilities else None
        # A client that names no mode predates them, and has forms.
        if pending and pending.options and modes and (modes.form or not modes.url):
            reply = (call.input_responses or {}).get("confirm")
            # Older protocols let a server ask in mid-call; the newer has the client call again.
            if context.session.can_send_request:
                reply = await context.session.elicit_form(pending.question, _NO_FIELDS, context.request_id)
            if not isinstance(reply, types.ElicitResult):
                form = types.ElicitRequestFormParams(message=pending.question, requested_schema=_NO_FIELDS)
                return types.InputRequiredResult(input_requests={"confirm": types.ElicitRequest(params=form)})
            if reply.action != "accept":
                return _result(say("agent.declined"), failed=True)
            result = await self._perform(profile, tool, pending.options[0].calls[0])
        return _result(result.for_a_model, result.failed)

    async def _perform(self, profile: Profile, tool: Tool[Any, Any], call: Call) -> Result[Any]:
        request = profile.context.anew()
        try:
            # A write is always seen through, but a long read ends when the client gives up on it.
            reads = tool.level == "read"
            return await anyio.to_thread.run_sync(
                self._run, profile.within(request), tool, call, abandon_on_cancel=reads
            )
        except anyio.get_cancelled_exc_class():
            request.cancelled.set()
            raise

    def _run(self, profile: Profile, tool: Tool[Any, Any], call: Call) -> Result[Any]:
        profile.back_up_if_due()  # A server stays up for days.
        try:
            result = tool.run(Caller(profile.for_a_model()), call)
        except AssistantError as error:
            return Result(error.phrase.say(profile.context.lang), failed=True)
        return replace(result, hint="\n".join(filter(None, [result.hint, *profile.context.warned()])))


def _result(text: str, failed: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)
