"""Serves the memory and weather tools to other programs, over MCP on stdio."""

from typing import Any

import anyio
import anyio.to_thread
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from assistant import __version__
from assistant.agent.arguments import description, faults, schema
from assistant.agent.tools import Tool, Tools
from assistant.agent.turn import Audience
from assistant.errors import AssistantError
from assistant.memory.profile import Profile
from assistant.resources import prompt, prompt_piece
from assistant.weather import Weather

_NOT_SERVED = ("calculate", "web_search")  # A client has its own.
_NO_FIELDS: dict[str, Any] = {"type": "object", "properties": {}}


class _QuestionError(Exception):
    """A tool needs the user's yes. It has changed nothing, and is run again with the answer."""


class _Client(Audience):
    def __init__(self, can_be_asked: bool, answer: bool | None) -> None:
        self.can_be_asked = can_be_asked
        self._answer = answer

    def confirm(self, question: str) -> bool:
        if self._answer is None:
            raise _QuestionError(question)
        return self._answer


class MemoryServer:
    def __init__(self, profile: Profile, read_only: bool) -> None:
        self._profile = profile
        self._read_only = read_only or profile.settings.writes == "deny"
        self._weather = Weather(profile.settings)
        self._one_at_a_time = anyio.Lock()

    async def serve(self) -> None:
        server: Server[Any] = Server(
            "assistant",
            version=__version__,
            instructions=prompt("mcp"),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        async with stdio_server() as (reading, writing):
            self._profile.warm_up()
            await server.run(reading, writing, server.create_initialization_options())

    def _tools(self, audience: Audience) -> dict[str, Tool]:
        offered = Tools(self._profile, self._weather, self._profile.settings.lang, audience).offered()
        served = (tool for tool in offered if tool.name not in _NOT_SERVED)
        return {tool.name: tool for tool in served if tool.level == "read" or not self._read_only}

    async def _list_tools(self, context: object, parameters: object) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=tool.name,
                description=description(tool.name),
                input_schema=schema(tool.name, tool.arguments),
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.level == "read",
                    destructive_hint=tool.level == "destructive",
                    open_world_hint=tool.name == "get_weather",
                ),
            )
            for tool in self._tools(Audience()).values()
        ]
        return types.ListToolsResult(tools=listed)

    async def _call_tool(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        capabilities = context.session.client_capabilities
        can_be_asked = capabilities is not None and capabilities.elicitation is not None
        given = (call.input_responses or {}).get("confirm")
        answer = given.action == "accept" if isinstance(given, types.ElicitResult) else None
        try:
            return await self._run(call, _Client(can_be_asked, answer))
        except _QuestionError as question:
            # Older protocols let a server ask in mid-call; the newer has the client call again.
            if context.session.can_send_request:
                reply = await context.session.elicit_form(str(question), _NO_FIELDS, context.request_id)
                return await self._run(call, _Client(can_be_asked, reply.action == "accept"))
            form = types.ElicitRequestFormParams(message=str(question), requested_schema=_NO_FIELDS)
            return types.InputRequiredResult(input_requests={"confirm": types.ElicitRequest(params=form)})

    async def _run(self, call: types.CallToolRequestParams, audience: Audience) -> types.CallToolResult:
        tool, lang = self._tools(audience).get(call.name), self._profile.settings.lang
        if tool is None:
            return _result(prompt_piece("not_offered"), failed=True)
        async with self._one_at_a_time:
            warnings = self._profile.reporter.warnings
            warnings.clear()
            await anyio.to_thread.run_sync(self._profile.back_up_if_due)  # A server stays up for days.
            try:
                arguments = tool.arguments.model_validate(call.arguments or {})
                result = await anyio.to_thread.run_sync(tool.function, arguments)
            except ValidationError as error:
                return _result(faults(error), failed=True)
            except AssistantError as error:
                return _result(error.phrase.say(lang), failed=True)
            return _result("\n".join([result.for_a_model, *(warning.say(lang) for warning in warnings)]))


def _result(text: str, failed: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)
