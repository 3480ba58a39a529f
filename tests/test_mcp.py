"""The MCP server, as the official client sees it."""

import json
import os
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters, types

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
                assert {name for name in hints if hints[name].read_only_hint} == {
                    "search_memory",
                    "get_weather",
                    "list_agenda",
                }
                assert [name for name in hints if hints[name].destructive_hint] == ["forget_memory"]
                assert await call(client, "add_memory", fact="我对花生过敏") == (
                    False,
                    "Saved #2 我对花生过敏",
                )
                assert "Orange" in (await call(client, "search_memory", query="my pets"))[1].splitlines()[0]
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
            assert (await call(client, "add_memory", fact="My bike is green"))[0]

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
