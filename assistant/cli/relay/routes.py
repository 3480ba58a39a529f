"""Which commands a server may run."""

from collections.abc import Sequence

INSTANT = ("ask", "chat", "memory search")
"""These are slow to start, so they go through this machine's server if it is up."""
REMOTE = (
    *INSTANT,
    *("agenda", "brief", "changes", "conversations", "done", "lists", "logs", "people", "report", "review"),
    *("totals", "undo", "usage", "weather", "notes list", "notes show"),
    *(f"memory {name}" for name in ("add", "edit", "forget", "history", "list", "restore", "show", "stats")),
)
ALWAYS_HERE = ("config",)
FILE_OPTIONS = ("--attach", "--image", "--save-to", "--output", "-o")


def command_of(arguments: Sequence[str]) -> str:
    """Such as `memory search`. Any option before it but `--profile` is given in its place."""
    words = list(arguments)
    while words and words[0].partition("=")[0] == "--profile":
        del words[: 1 if "=" in words[0] else 2]
    return " ".join(words[: 2 if words[:1] in (["memory"], ["notes"], ["eval"]) else 1])


def obstacle(arguments: Sequence[str], is_local: bool) -> str | None:
    """The command or option that a server does not take, if there is one."""
    if (command := command_of(arguments)) not in REMOTE:
        return command
    refused = FILE_OPTIONS if is_local else (*FILE_OPTIONS, "--model")
    names = (word.partition("=")[0] if word.startswith("--") else word[:2] for word in arguments)
    return next((name for name in names if name in refused), None)
