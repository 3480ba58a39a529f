"""The tools that a turn's model has, and those of them that it is shown. Each costs tokens on every call."""

from typing import Any

from assistant.agent.turn import Turn
from assistant.core.resources import prompt_piece
from assistant.core.steps import Result
from assistant.core.text import shortened
from assistant.operations.registry import registry
from assistant.operations.tool import Arguments, Caller, Reach, Tool

NOT_FOR_A_QUESTION = (
    "add_memory",
    "edit_list",
    "update_memory",
    "forget_memory",
    "run_python",
    "brief",
    "review",
)
NOT_FOR_A_RECALL = ("total", "work_out_date", "calculate")


class Toolbox:
    def __init__(self, turn: Turn) -> None:
        self.tools: dict[str, Tool[Any, Any]] = {}
        self.offered: dict[str, Tool[Any, Any]] = {}
        self.repeatable: set[str] = set()
        """The same call may be meant again: a browser's page has moved on."""
        own = registry(turn.profile.settings, Reach.MODEL)
        only_recalls = all(each.operation == "recall" and each.is_sure for each in turn.requests)
        spared = (*(NOT_FOR_A_RECALL if only_recalls else ()), *NOT_FOR_A_QUESTION) if turn.only_asks else ()
        if any(each.operation == "list_show" for each in turn.requests):
            spared = tuple(name for name in spared if name != "edit_list")
        # Those that every turn has come first, where a local model keeps them read.
        rare = [own.pop(name) for name in (*NOT_FOR_A_RECALL, *NOT_FOR_A_QUESTION) if name in own]
        self.offer([*own.values(), *(tool for tool in rare if tool.name not in spared)])
        self.hold("more_tools", [tool for tool in rare if tool.name in spared])

    def offer(self, tools: list[Tool[Any, Any]]) -> None:
        self.tools |= {tool.name: tool for tool in tools}
        self.offered |= {tool.name: tool for tool in tools}

    def hold(self, opener: str, tools: list[Tool[Any, Any]], names: list[str] | None = None) -> None:
        """Offers only their names, in a tool that brings them."""

        def bring(caller: Caller, given: Arguments) -> Result[None]:
            self.offer(tools)
            return Result(caller.profile.context.say("programs.opened"))

        if tools:
            self.tools |= {tool.name: tool for tool in tools}
            listed = shortened(", ".join(names or [tool.name for tool in tools]), 500)
            use = prompt_piece("more_tools", names=listed)
            self.offer([Tool(opener, {"use": use}, Arguments, bring, reach=Reach.MODEL)])
