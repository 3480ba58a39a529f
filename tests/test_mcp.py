"""The MCP server, as the official client sees it."""

import json
import os
import subprocess

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.shared.message import SessionMessage

from assistant.server.mcp_server import MemoryServer
from tests.conftest import COMMAND


def connect(*options, **settings):
    return Client(
        StdioServerParameters(command=COMMAND, args=["mcp", *options], env=dict(os.environ)), **settings
    )


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.is_error, result.content[0].text


def test_a_client_saves_and_finds_while_a_chat_is_open():
    with subprocess.Popen([COMMAND, "chat", "--json"], stdin=-1, stdout=-1, encoding="utf-8") as chat:

        def say(message):
            print(message, file=chat.stdin, flush=True)
            return json.loads(chat.stdout.readline())

        async def use():
            async with connect() as client:
                hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
                reading = {name for name in hints if hints[name].read_only_hint}
                destructive = {name for name in hints if hints[name].destructive_hint}
                assert reading >= {"search_memory", "get_weather", "list_agenda"}
                assert destructive >= {"forget_memory", "update_memory"}
                assert "add_memory" not in reading | destructive and not reading & destructive
                assert await call(client, "add_memory", fact="我对花生过敏") == (
                    False,
                    "Saved #2 我对花生过敏",
                )
                assert "Orange" in (await call(client, "search_memory", query="my pets"))[1]
                assert "°C" in (await call(client, "get_weather", city="Paris"))[1]
                for tool, arguments in (
                    ("add_memory", {}),
                    ("get_weather", {"city": "Qzx"}),
                    ("forget_memory", {"id": 1}),
                ):
                    assert (await call(client, tool, **arguments))[0]

        assert say("I have a cat named Orange")["saved"] == [1]
        anyio.run(use)
        assert say("我对什么过敏")["cited"] == [2]
        assert say("What is my cat called?")["cited"] == [1]


def test_read_only_offers_and_runs_no_write(cli):
    async def use():
        async with connect("--read-only") as client:
            assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)
            for name in ("add_memory", "no_such_tool"):
                with pytest.raises(MCPError, match=f"Unknown tool: {name}") as caught:
                    await call(client, name, fact="My bike is green")
                assert caught.value.code == types.INVALID_PARAMS

    anyio.run(use)
    assert cli("memory", "list", "--json").json == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_forgetting_asks_the_user_through_the_client(cli, mode):
    for text in ("red kite", "blue kite"):
        cli("memory", "add", text)

    async def answer(context, question):
        return types.ElicitResult(action="accept" if "red kite" in question.message else "decline")

    async def use():
        async with connect(mode=mode, elicitation_callback=answer) as client:
            assert [(await call(client, "forget_memory", id=number))[0] for number in (1, 2)] == [False, True]

    anyio.run(use)
    assert [memory["text"] for memory in cli("memory", "list", "--json").json] == ["blue kite"]


def test_a_client_that_only_opens_addresses_is_sent_no_form(cli, profile):
    cli("memory", "add", "red kite")

    async def use():
        server = MemoryServer(profile, read_only=False).server
        to_server, reading = anyio.create_memory_object_stream(5)
        writing, from_server = anyio.create_memory_object_stream(5)
        hello = {"protocolVersion": "2025-11-25", "clientInfo": {"name": "test", "version": "1"}}
        async with anyio.create_task_group() as tasks, to_server:

            async def request(method, **params):
                sent = types.JSONRPCRequest(jsonrpc="2.0", id=method, method=method, params=params)
                await to_server.send(SessionMessage(sent))
                return (await from_server.receive()).message

            tasks.start_soon(server.run, reading, writing, server.create_initialization_options())
            await request("initialize", capabilities={"elicitation": {"url": {}}}, **hello)
            ready = types.JSONRPCNotification(jsonrpc="2.0", method="notifications/initialized")
            await to_server.send(SessionMessage(ready))
            return await request("tools/call", name="forget_memory", arguments={"id": 1})

    assert "needs the user's yes" in anyio.run(use).result["content"][0]["text"]
    assert len(cli("memory", "list", "--json").json) == 1
