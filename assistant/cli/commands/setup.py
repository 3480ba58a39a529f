"""The commands that connect a model and show the settings."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError

if TYPE_CHECKING:
    from assistant.cli.terminal import Terminal
    from assistant.core.config import Settings
    from assistant.remote.llm.providers import Preset


def setup(
    session: Session,
    model: Annotated[
        str | None, typer.Option(metavar="PROVIDER[:MODEL]", help="Use this model, in place of the menu.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The server's address, in place of the preset's.")
    ] = None,
    key_stdin: Annotated[bool, typer.Option("--key-stdin", help="Read the API key from a pipe.")] = False,
) -> None:
    """Connect a model: try a tool call, and save the settings only if it works."""
    from assistant.operations.models import connect, has_saved_key
    from assistant.remote.llm.providers import preset_of, presets, split_spec

    settings, terminal = session.settings, session.terminal
    asks = terminal.interactive
    if not model and not asks:
        raise InputError("setup.no_terminal")
    provider, name = split_spec(model) if model else (_pick_provider(terminal, presets()), "")
    preset = preset_of(provider)
    known_url = settings.base_urls.get(provider, preset.base_url)
    if asks and not base_url and provider in presets() and not (model and known_url):
        base_url = terminal.prompt("setup.ask_address", known_url).strip()
    if asks and not name:
        name = terminal.prompt("setup.ask_model", preset.model).strip()
    if key_stdin and not asks:
        key = sys.stdin.read().strip()
    else:
        key = _ask_key(terminal, settings, preset, has_saved_key(settings, provider, base_url))
    spec = connect(session.context, provider, name, base_url, key)
    terminal.tell("setup.saved", model=spec, path=settings.config_file)


def _pick_provider(terminal: "Terminal", presets: "dict[str, Preset]") -> str:
    from assistant.core.text import folded
    from assistant.remote.llm.providers import split_spec

    numbered = {str(number): name for number, name in enumerate(presets, 1)}
    for number, name in numbered.items():
        title = presets[name].title if presets[name].base_url else terminal.say("setup.other_server")
        terminal.aside(f"{number}. {title}", "")
    while True:
        answer = folded(terminal.prompt("setup.ask_provider", count=len(numbered)).strip())
        provider, model = split_spec(numbered.get(answer, answer))
        if answer and provider in presets and not model:
            return provider


def _ask_key(terminal: "Terminal", settings: "Settings", preset: "Preset", has_key: bool) -> str:
    from assistant.remote.llm.providers import variable

    if variable(settings, preset.key_variable):
        terminal.inform(Phrase("setup.key_from", variable=preset.key_variable))
        return ""
    if not terminal.interactive:
        return ""
    question = "ask_key_again" if has_key else "ask_key" if preset.needs_key else "ask_key_if_any"
    return terminal.prompt(f"setup.{question}", None if question == "ask_key" else "", hidden=True).strip()


def config(session: Session, as_json: AsJson = False) -> None:
    """Show each setting, its value and where it came from. Keys are never shown."""
    from assistant.operations.models import described

    terminal, found = session.terminal, described(session.settings)
    if as_json:
        terminal.json(found)
        return
    rows = [
        (name, "" if each["value"] is None else each["value"], terminal.say(f"setup.from_{each['origin']}"))
        for name, each in found.items()
    ]
    terminal.table(("setup.setting", "setup.value", "setup.origin"), rows)
    terminal.inform(Phrase("setup.file_is", path=session.settings.config_file))
