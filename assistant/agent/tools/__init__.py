"""The registry. A module here declares a family of tools, whose words are in `prompts/tools/`."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from assistant.agent.tool import Reach, Tool
from assistant.config import Settings


@cache
def _declared() -> list[Tool[Any, Any]]:
    modules = (import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    return list(dict.fromkeys(t for module in modules for t in vars(module).values() if isinstance(t, Tool)))


def registry(settings: Settings, reach: Reach) -> dict[str, Tool[Any, Any]]:
    """The tools that reach so far, by name. Only the user is told why a write is denied."""
    hides_writes = settings.writes == "deny" and reach > Reach.USER
    return {
        tool.name: tool
        for tool in _declared()
        if tool.reach >= reach and tool.enabled(settings) and (tool.level == "read" or not hides_writes)
    }
