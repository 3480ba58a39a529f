"""Every tool, by name. Their words are in `prompts/tools/`."""

from functools import cache
from importlib import import_module
from typing import Any

from assistant.core.config import Settings
from assistant.operations.tool import Reach, Tool

_MODULES = (
    "agenda.tools",
    "attachments.tools",
    "money.tools",
    "utilities.arithmetic",
    "daily.tools",
    "history.tools",
    "lists.tools",
    "memories.tools",
    "utilities.python",
    "recall.tools",
    "time.tools",
    "weather.tools",
    "utilities.web",
)


@cache
def declared() -> list[Tool[Any, Any]]:
    modules = (import_module(f"{__package__}.{name}") for name in _MODULES)
    return list(dict.fromkeys(t for module in modules for t in vars(module).values() if isinstance(t, Tool)))


def registry(settings: Settings, reach: Reach) -> dict[str, Tool[Any, Any]]:
    """The tools that reach so far, by name. Only the user is told why a write is denied."""
    hides_writes = settings.writes == "deny" and reach > Reach.USER
    return {
        tool.name: tool
        for tool in declared()
        if tool.reach >= reach and tool.enabled(settings) and (tool.level == "read" or not hides_writes)
    }
