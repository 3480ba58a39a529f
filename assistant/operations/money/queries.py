"""Makes a query for a total from the words of a command, a route or a tool call."""

import re
from datetime import date, timedelta

from assistant.core.context import Context
from assistant.core.dates import Period
from assistant.core.errors import InputError
from assistant.operations.money.figures import By, Direction, Find, Query
from assistant.understand.dates import parse_period
from assistant.understand.reader.quantities import unit_named

# Where a person's tax year is not the calendar's, by the start of the zone's name.
_TAX_YEAR_STARTS = {
    "Europe/London": "04-06",
    "Australia/": "07-01",
    "Pacific/Auckland": "04-01",
    "Asia/Kolkata": "04-01",
    "Asia/Hong_Kong": "04-01",
    "Africa/Johannesburg": "03-01",
}
_TAX_YEAR = re.compile(r"this|last|((?:19|20)\d\d)(?:[-/]\d{2,4})?")


def query_of(
    context: Context,
    topic: str | None,
    person: str | None,
    since: str | None,
    until: str | None,
    tax_year: str | None,
    tag: str | None,
    *,
    flow: Direction | None,
    by: By | None,
    find: Find | None = None,
    unit: str | None = None,
) -> Query:
    period, unit = _period(context, since, until, tax_year), unit and (unit_named(unit) or unit)
    return Query(topic or "", person or "", period, find, flow, unit, by, tag or "")


def _period(context: Context, since: str | None, until: str | None, tax_year: str | None) -> Period | None:
    """From the first day that `since` names to the last that `until` does, or else the tax year's."""
    if not (since or until or tax_year):
        return None
    now = context.now()
    whole = _tax_year(context, tax_year) if tax_year else Period(date.min, date.max)
    first = parse_period(since, now, past=True).first if since else whole.first
    last = parse_period(until, now, past=True).last if until else whole.last
    if first > last:
        raise InputError("totals.backwards", since=first, until=last)
    return Period(first, last)


def _tax_year(context: Context, name: str) -> Period:
    """`this`, `last`, or the year in which it starts, as in 2025 or 2025/26."""
    if not (found := _TAX_YEAR.fullmatch(name.strip().lower())):
        raise InputError("totals.bad_tax_year", value=name[:40])
    usual = (start for zone, start in _TAX_YEAR_STARTS.items() if context.zone.key.startswith(zone))
    start, today = context.settings.tax_year_start or next(usual, "01-01"), context.now().date()
    current = today.year - (f"{today:%m-%d}" < start)
    year = int(found[1]) if found[1] else current - (found[0] == "last")
    first, following = (date.fromisoformat(f"{each}-{start}") for each in (year, year + 1))
    return Period(first, following - timedelta(days=1))
