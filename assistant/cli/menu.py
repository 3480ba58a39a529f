"""Every command, under the heading that `--help` gives it."""

import inspect
import os
from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperGroup

from assistant.cli.commands import (
    agenda,
    changes,
    daily,
    devices,
    evaluation,
    lists,
    notes,
    people,
    records,
    report,
    serve,
    setup,
    talk,
    totals,
    understand,
    upkeep,
    weather,
)
from assistant.cli.commands.memory import duplicates, inspection, transfer, writing
from assistant.core.catalogue import say, wanted_language

Command = Callable[..., None]


def _add(group: typer.Typer, name: str, command: Command) -> None:
    """A command's first parameter is the session, which Typer carries in its context."""

    def run(context: typer.Context, **given: Any) -> None:
        command(context.obj, **given)

    context, _ = inspect.signature(run).parameters.values()
    _, *options = inspect.signature(command).parameters.values()
    run.__signature__ = inspect.Signature([context, *options])  # type: ignore[attr-defined]
    group.command(name, help=inspect.getdoc(command))(run)


def _group(purpose: str, commands: dict[str, Command]) -> typer.Typer:
    group = typer.Typer(no_args_is_help=True, help=purpose)
    for name, command in commands.items():
        _add(group, name, command)
    return group


_MEMORY = _group(
    "Save, find and change memories directly.",
    {
        "add": writing.add,
        "search": inspection.search,
        "list": inspection.listing,
        "show": inspection.show,
        "edit": writing.edit,
        "history": inspection.history,
        "forget": writing.forget,
        "restore": writing.restore,
        "import": transfer.import_file,
        "export": transfer.export,
        "duplicates": duplicates.duplicates,
        "stats": inspection.stats,
    },
)
_NOTES = _group(
    "Make your own files and web pages searchable.",
    {"add": notes.add, "sync": notes.sync, "list": notes.listing, "remove": notes.remove, "show": notes.show},
)
_EVAL = _group("Measure search and the agent.", {"recall": evaluation.recall, "agent": evaluation.agent})

MENU: dict[str, dict[str, Command | typer.Typer]] = {
    "daily_use": {
        "chat": talk.chat,
        "ask": talk.ask,
        "brief": daily.brief,
        "agenda": agenda.agenda,
        "done": agenda.done,
        "lists": lists.lists,
        "weather": weather.weather,
        "undo": writing.undo,
        "changes": changes.changes,
    },
    "what_it_knows": {
        "people": people.people,
        "totals": totals.totals,
        "review": daily.review,
        "report": report.report,
        "memory": _MEMORY,
        "notes": _NOTES,
        "conversations": records.conversations,
    },
    "connections": {
        "web": devices.web,
        "pair": devices.pair,
        "devices": devices.devices,
        "serve": serve.serve,
        "remind": serve.remind,
        "setup": setup.setup,
        "mcp": serve.mcp,
    },
    "upkeep": {
        "backup": upkeep.backup,
        "doctor": upkeep.doctor,
        "config": setup.config,
        "profiles": upkeep.profiles,
        "logs": records.logs,
        "usage": records.usage,
        "understand": understand.understand,
        "eval": _EVAL,
    },
}


class Menu(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        lang, width = wanted_language(os.environ), max(map(len, self.commands))
        for heading, commands in MENU.items():
            with formatter.section(say(lang, f"menu.{heading}")):
                formatter.write_dl([(name.ljust(width), say(lang, f"menu.{name}")) for name in commands])


def application() -> typer.Typer:
    app = typer.Typer(cls=Menu, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    for commands in MENU.values():
        for name, command in commands.items():
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name)
            else:
                _add(app, name, command)
    return app
