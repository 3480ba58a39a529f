"""`doctor`: checks each part, and says how to mend it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.catalogue import Phrase
from assistant.cli.session import AsJson, Session, session_of
from assistant.errors import AssistantError, UnavailableError, explained

if TYPE_CHECKING:
    from assistant.config import Settings
    from assistant.upkeep.health import Finding

TRIAL_PLACE = "London"


def doctor(
    context: typer.Context,
    fix: Annotated[bool, typer.Option("--fix", help="Rebuild the index and embed what is pending.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the record, the index, the embedder, the model and the weather service."""
    session = session_of(context)
    terminal, checks = session.terminal, []
    for finding in _findings(session, fix):
        detail = finding.detail.say(terminal.lang)
        checks.append({"part": finding.part, "ok": finding.ok, "detail": detail})
        if not as_json:
            line = terminal.say(
                "doctor.fine" if finding.ok else "doctor.wrong",
                part=Phrase(f"doctor.part_{finding.part}"),
                detail=detail,
            )
            terminal.print(line, "" if finding.ok else "red")
    is_well = all(check["ok"] for check in checks)
    if as_json:
        terminal.json({"ok": is_well, "checks": checks})
    if not is_well:
        raise typer.Exit(1)


def _findings(session: Session, fix: bool) -> Iterator["Finding"]:
    from assistant.upkeep.health import Finding, Health, examined

    settings = session.settings
    try:
        profile = session.profile
    except (AssistantError, OSError) as error:
        yield Finding("record", False, explained(error))
    else:
        yield from Health(profile, fix).findings()
    yield examined("model", lambda: _model(settings))
    yield examined("weather", lambda: _weather(settings))


def _model(settings: "Settings") -> Phrase:
    from assistant.llm.providers import chosen_model

    spec = chosen_model(settings)
    if spec is None:
        return Phrase("doctor.offline")
    import time

    from langchain_core.messages import HumanMessage

    from assistant.llm.client import ModelClient
    from assistant.resources import prompt

    client = ModelClient(settings, spec)
    try:
        client.complete(
            [HumanMessage(prompt("doctor_check"))], [], deadline=time.monotonic() + settings.timeout
        )
    except UnavailableError as error:
        raise UnavailableError("doctor.model_bad", cause=error.phrase) from error
    return Phrase("doctor.model_ok", model=spec, host=client.endpoint.host)


def _weather(settings: "Settings") -> Phrase:
    from assistant.weather import Weather

    try:
        Weather(settings).report(settings.city or TRIAL_PLACE)
    except UnavailableError as error:
        raise UnavailableError("doctor.weather_bad", cause=error.phrase) from error
    return Phrase("doctor.weather_ok", place=settings.city or TRIAL_PLACE)


COMMANDS = {"doctor": doctor}
