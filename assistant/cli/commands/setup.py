"""The commands that connect a model and show the settings."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from assistant.catalogue import Phrase
from assistant.cli.session import AsJson, session_of
from assistant.errors import InputError, SettingError

if TYPE_CHECKING:
    from assistant.cli.terminal import Terminal
    from assistant.config import Settings
    from assistant.llm.providers import Preset

_CHECK_PARAMETERS = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
_CHECK_TOOL = {"type": "function", "function": {"name": "confirm", "parameters": _CHECK_PARAMETERS}}


def setup(
    context: typer.Context,
    model: Annotated[
        str | None, typer.Option(metavar="PROVIDER[:MODEL]", help="Use this model, in place of the menu.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The server's address, in place of the preset's.")
    ] = None,
    key_stdin: Annotated[bool, typer.Option("--key-stdin", help="Read the API key from a pipe.")] = False,
) -> None:
    """Connect a model: try a tool call, and save the settings only if it works."""
    from assistant.config import save_settings
    from assistant.llm.providers import preset_of, presets, split_spec

    session = session_of(context)
    settings, terminal = session.settings, session.terminal
    asks = terminal.interactive
    if not model and not asks:
        raise InputError("setup.no_terminal")
    provider, name = split_spec(model) if model else (_pick_provider(terminal, presets()), "")
    preset = preset_of(provider)
    known_url = settings.base_urls.get(provider, preset.base_url)
    if asks and not base_url and provider in presets() and not (model and known_url):
        base_url = _ask(terminal, Phrase("setup.ask_address"), known_url)
    if asks and not name:
        name = _ask(terminal, Phrase("setup.ask_model"), preset.model)
    spec = f"{provider}:{name or preset.model or ''}"

    changes: dict[str, dict[str, str]] = {}
    if base_url and base_url != known_url:
        changes["base_urls"] = {provider: base_url}
    # A key saved for one address is never tried on another.
    has_key = provider in settings.keys and not changes
    key = sys.stdin.read().strip() if key_stdin and not asks else _ask_key(terminal, preset, has_key)
    if key or (provider in settings.keys and not has_key):
        changes["keys"] = {provider: key}

    _try_tool_call(terminal, _candidate(settings, spec, changes), spec)
    save_settings(settings, model=spec, **changes)
    terminal.tell("setup.saved", model=spec, path=settings.config_file)
    if settings.origin("model") == "environment" and settings.model != spec:
        terminal.warn(Phrase("setup.overridden", variable="ASSISTANT_MODEL"))


def _ask(terminal: "Terminal", question: Phrase, default: str | None = None, *, hidden: bool = False) -> str:
    try:
        answer = typer.prompt(
            question.say(terminal.lang), default, hide_input=hidden, show_default=bool(default), err=True
        )
    except typer.Abort:
        raise KeyboardInterrupt from None
    return str(answer).strip()


def _pick_provider(terminal: "Terminal", presets: "dict[str, Preset]") -> str:
    from assistant.llm.providers import split_spec
    from assistant.text import folded

    numbered = {str(number): name for number, name in enumerate(presets, 1)}
    for number, name in numbered.items():
        title = presets[name].title if presets[name].base_url else terminal.say("setup.other_server")
        terminal.aside(f"{number}. {title}", "")
    while True:
        answer = folded(_ask(terminal, Phrase("setup.ask_provider", count=len(numbered))))
        provider, model = split_spec(numbered.get(answer, answer))
        if answer and provider in presets and not model:
            return provider


def _ask_key(terminal: "Terminal", preset: "Preset", has_key: bool) -> str:
    from assistant.llm.providers import variable

    if variable(preset.key_variable):
        terminal.inform(Phrase("setup.key_from", variable=preset.key_variable))
        return ""
    if not terminal.interactive:
        return ""
    question = "ask_key_again" if has_key else "ask_key" if preset.needs_key else "ask_key_if_any"
    return _ask(terminal, Phrase(f"setup.{question}"), None if question == "ask_key" else "", hidden=True)


def _candidate(settings: "Settings", spec: str, changes: dict[str, dict[str, str]]) -> "Settings":
    """The settings as they will be once saved, provided that the environment lets them take effect."""
    from pydantic import SecretStr

    from assistant.llm.providers import URL_VARIABLE, endpoint

    keys = {provider: SecretStr(key) for provider, key in changes.get("keys", {}).items()}
    base_urls = settings.base_urls | changes.get("base_urls", {})
    candidate = settings.model_copy(update={"keys": settings.keys | keys, "base_urls": base_urls})
    target = endpoint(candidate, spec)
    if changes and target.url_setting == URL_VARIABLE:
        raise SettingError("setup.overridden", variable=URL_VARIABLE)
    if any(key and key != target.key for key in keys.values()):
        raise SettingError("setup.overridden", variable=target.key_setting)
    return candidate


def _try_tool_call(terminal: "Terminal", settings: "Settings", spec: str) -> None:
    import time

    from langchain_core.messages import HumanMessage, ToolMessage

    from assistant.errors import AssistantError
    from assistant.llm.client import ModelClient
    from assistant.resources import prompt

    try:
        client = ModelClient(settings, spec)
        terminal.inform(Phrase("setup.trying", model=spec, host=client.endpoint.host))
        request, deadline = HumanMessage(prompt("setup_check")), time.monotonic() + settings.time_limit
        options: dict[str, Any] = {"on_retry": terminal.inform, "deadline": deadline}
        reply = client.complete([request], [_CHECK_TOOL], **options)
        if not any(call.name == "confirm" and call.arguments for call in reply.calls):
            raise SettingError("setup.no_tool_call", model=spec)
        # Some servers make a call well, and then refuse its result.
        results = [ToolMessage(call.raw, tool_call_id=call.id) for call in reply.calls]
        client.complete([request, reply.message, *results], [_CHECK_TOOL], **options)
    except AssistantError as error:
        cause = error.phrase
        if cause.key in ("models.key_refused", "models.not_found"):  # These name settings not yet saved.
            cause = Phrase(cause.key.replace("models", "setup"), **cause.values)
        raise SettingError("setup.not_saved", cause=cause) from None
    where = "setup.stays_here" if client.endpoint.is_local else "setup.leaves"
    terminal.inform(Phrase(where, host=client.endpoint.host))


def config(context: typer.Context, as_json: AsJson = False) -> None:
    """Show each setting, its value and where it came from. Keys are never shown."""
    session = session_of(context)
    terminal, found = session.terminal, _described(session.settings)
    if as_json:
        terminal.json(found)
        return
    rows = [
        (
            name,
            "" if entry["value"] is None else entry["value"],
            terminal.say(f"setup.from_{entry['origin']}"),
        )
        for name, entry in found.items()
    ]
    terminal.table(("setup.setting", "setup.value", "setup.origin"), rows)
    terminal.inform(Phrase("setup.file_is", path=session.settings.config_file))


def _described(settings: "Settings") -> dict[str, dict[str, object]]:
    import re

    from assistant.llm.providers import URL_VARIABLE, presets, variable

    entries: list[tuple[str, object, str]] = []
    for name, value in settings.model_dump(mode="json").items():  # Dumping masks the keys.
        parts = {f"{name}.{key}": part for key, part in value.items()} if isinstance(value, dict) else {}
        entries += [(key, part, settings.origin(key)) for key, part in (parts or {name: value}).items()]
    if url := variable(URL_VARIABLE):
        entries.append((URL_VARIABLE, url, "environment"))
    for preset in presets().values():
        if preset.key_variable and variable(preset.key_variable):
            entries.append((preset.key_variable, "*" * 10, "environment"))

    def masked(value: object) -> object:
        """An address may hold a password."""
        return re.sub(r"://[^/]*@", "://***@", value) if isinstance(value, str) else value

    return {name: {"value": masked(value), "origin": origin} for name, value, origin in entries}


COMMANDS = {"setup": setup, "config": config}
