"""The `weather` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.errors import InputError

if TYPE_CHECKING:
    from assistant.cli.terminal import Terminal
    from assistant.remote.weather import WeatherReport

_COLUMNS = [f"weather.column_{name}" for name in ("day", "conditions", "temperature", "rain", "wind")]


def weather(
    session: Session,
    place: Annotated[
        list[str] | None, typer.Argument(metavar="[PLACE]", help="Default: your home city.")
    ] = None,
    when: Annotated[
        str | None, typer.Option("--date", metavar="DATE", help="A day or a period. Default: today.")
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: 1, or the length of the period.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the forecast with advice; for days far ahead the usual weather, and for past days the record."""
    from assistant.operations.weather.forecasts import forecast

    report = forecast(session.context, " ".join(place) if place else _home_city(session), when, days)
    if as_json:
        session.terminal.json(report.as_json(session.terminal.lang))
    else:
        _draw(session.terminal, report)


def _home_city(session: Session) -> str:
    from assistant.operations.weather.forecasts import keep_home_city

    settings, terminal = session.settings, session.terminal
    if settings.city:
        return settings.city
    if not terminal.interactive:
        raise InputError("weather.no_city")
    city = terminal.prompt("weather.ask_city").strip()
    found = keep_home_city(session.context, city)
    terminal.aside(
        terminal.say("weather.city_kept", place=found.label(terminal.lang), path=settings.config_file)
    )
    return city


def _draw(terminal: "Terminal", report: "WeatherReport") -> None:
    lang = terminal.lang
    terminal.print(report.heading(lang), "bold")
    for line in report.record(lang):
        terminal.print(line)
    if report.days:
        terminal.table(_COLUMNS, [day.cells(lang) for day in report.days])
        terminal.print("")
    for line in (*report.advice(lang), *report.gaps(lang)):
        terminal.print(line)
    if report.has_figures:
        terminal.print(terminal.say("weather.credit"), "dim")
