"""The `weather` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session, session_of
from assistant.errors import InputError

if TYPE_CHECKING:
    from assistant.cli.terminal import Terminal
    from assistant.weather import Report, Weather

_COLUMNS = [f"weather.column_{name}" for name in ("day", "conditions", "temperature", "rain", "wind")]


def weather(
    context: typer.Context,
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
    """Show the forecast, up to 15 days ahead, with advice."""
    from assistant.weather import Weather
    from assistant.when import parse_period

    session = session_of(context)
    period = None if when is None else parse_period(when, session.settings.clock())
    length = (period.last - period.first).days + 1 if period else 1
    service = Weather(session.settings)
    name = " ".join(place) if place else _home_city(session, service)
    report = service.report(name, period.first if period else None, days or length)
    if as_json:
        session.terminal.json(report.as_json(session.settings.lang))
    else:
        _draw(session.terminal, report)


def _home_city(session: Session, service: "Weather") -> str:
    from assistant.config import save_settings

    settings, terminal = session.settings, session.terminal
    if settings.city:
        return settings.city
    if not terminal.interactive:
        raise InputError("weather.no_city")
    city: str = typer.prompt(terminal.say("weather.ask_city"), prompt_suffix=" ", err=True).strip()
    found = service.locate(city)  # A name that finds nothing is not kept.
    save_settings(settings, city=city)
    terminal.aside(
        terminal.say("weather.city_kept", place=found.label(terminal.lang), path=settings.config_file)
    )
    return city


def _draw(terminal: "Terminal", report: "Report") -> None:
    lang = terminal.lang
    terminal.print(report.heading(lang), "bold")
    if report.days:
        terminal.table(_COLUMNS, [day.cells(lang) for day in report.days])
        terminal.print("")
    for line in (*report.advice(lang), *report.gaps(lang)):
        terminal.print(line)
    if report.days:
        terminal.print(terminal.say("weather.credit"), "dim")
