"""Writes docs/reference.md from the commands and settings: `make reference`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main

from assistant.cli.main import app
from assistant.core.config import Settings

PAGE = Path(__file__).parent.parent / "docs/reference.md"
OPENING = """\
# Reference

Generated from the code by `make reference`. The JSON that commands print is in
[Scripting](scripting.md).
"""
SETTINGS = """\
## Settings

A flag comes first, then the environment (`ASSISTANT_<NAME>`), then `config.toml` in the data folder,
then the default. `assistant config` shows each value and where it came from. Providers' keys and
`OPENAI_BASE_URL` are in [Models](models.md). The time zone is `TZ`, or the system's.

| Name | Default | Meaning |
|---|---|---|"""


def commands(command: Any, path: str) -> Iterator[str]:
    context = typer.Context(command, info_name=path, terminal_width=100)
    children = getattr(command, "commands", {})
    if not children or path == "assistant":
        yield f"### {path}\n\n{' '.join(command.help.split())}\n"
        yield f"`{' '.join([path, *command.collect_usage_pieces(context)])}`\n"
        records = (parameter.get_help_record(context) for parameter in command.params)
        rows = [[cell.replace("|", "\\|") for cell in record] for record in records if record]
        if rows:
            yield "| Argument | Meaning |\n|---|---|"
            yield from (f"| `{name}` | {meaning} |" for name, meaning in rows)
            yield ""
    for name, child in children.items():
        yield from commands(child, f"{path} {name}")


def settings() -> Iterator[str]:
    for name, field in Settings.model_fields.items():
        has_default = field.default_factory is None and field.default not in (None, {})
        default = f"`{json.dumps(field.default)}`" if has_default else ""
        yield f"| `{name}` | {default} | {field.description} |"


def page() -> str:
    listed = commands(typer.main.get_command(app), "assistant")
    return "\n".join([OPENING, SETTINGS, *settings(), "\n## Commands\n", *listed])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
