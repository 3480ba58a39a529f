"""A period in review: what happened, was done and slipped, and its totals beside those before."""

import re
from dataclasses import replace
from datetime import date, timedelta

from assistant.core.catalogue import Phrase
from assistant.core.dates import Period, describe_period, extent, precision
from assistant.core.errors import InputError, SettingError, UnavailableError
from assistant.core.memory import Kind, Memory, Status
from assistant.core.resources import prompt
from assistant.operations.agenda import due, recurring
from assistant.operations.daily.digest import Digest
from assistant.operations.money import accounts
from assistant.operations.money.figures import Figure, Query
from assistant.operations.money.wording import written
from assistant.profile import Profile
from assistant.remote.weather.days import short_day
from assistant.store import diary
from assistant.understand.dates import parse_period

USUAL_DAYS = 7
_MOST_LINES, _MOST_TOPICS = 30, 6
_Days = dict[Memory, list[date]]


def period_of(profile: Profile, since: str | None, until: str | None) -> Period:
    """By default, the seven days that end today."""
    now = profile.context.now()
    last = parse_period(until, now, past=True).last if until else now.date()
    first = parse_period(since, now, past=True).first if since else _before(last, USUAL_DAYS - 1)
    if first > last:
        raise InputError("totals.backwards", since=first, until=last)
    if (last - first).days >= due.MAX_DAYS:
        raise InputError("agenda.too_long", days=due.MAX_DAYS)
    return Period(first, last)


def review(profile: Profile, period: Period) -> Digest:
    context = profile.context
    digest = Digest(context, context.say("daily.review", period=describe_period(period, context.lang)))
    happened, slipped = _happened_and_slipped(profile, period)
    done = {
        memory: [day for mark in memory.done_on if (day := date.fromisoformat(mark[:10])) in period]
        for memory in diary.ticked_in(profile.store, period)
    }
    for key, found in (("daily.happened", happened), ("daily.done", done), ("daily.slipped", slipped)):
        listed = (m for m in found if found is done or m not in done or m.repeats)
        _add(digest, key, {memory: found[memory] for memory in listed if found[memory]})
    _add_totals(digest, profile, period)
    if not digest.parts:
        digest.parts.append(("", [context.say("daily.nothing")]))
    return digest


def _happened_and_slipped(profile: Profile, period: Period) -> tuple[_Days, _Days]:
    zone, today = profile.context.zone, profile.context.now().date()
    so_far = Period(period.first, min(period.last, today))
    happened: _Days = {}
    slipped: _Days = {}
    for memory in diary.of_days(profile.store, so_far):
        is_a_todo = memory.kind is Kind.TODO
        if memory.schedule is None:
            if not is_a_todo:
                said = map(date.fromisoformat, (memory.said_at[:10], *memory.repeated_on))
                happened[memory] = [day for day in said if day in so_far][:1]
            continue
        occurrences = recurring.still_open(memory, so_far, zone)
        spans = [extent(replace(each, repeats=None), zone) for each in occurrences]
        if is_a_todo and memory.status is Status.ACTIVE:
            slipped[memory] = [span.last for span in spans if span.last in so_far and span.last < today]
        elif not is_a_todo and precision(memory.schedule) in ("day", "time"):
            happened[memory] = [span.first for span in spans]
    return happened, slipped


def _add(digest: Digest, key: str, days: _Days) -> None:
    """In date order. If not all fit, the weightiest are shown, and spending is left to the totals."""
    context = digest.context

    def line(memory: Memory) -> str:
        first, *more = days[memory]
        when = context.say("daily.times", count=len(more) + 1) if more else short_day(first, context.lang)
        return f"{when}  {digest.line(memory, 100)}"

    weightiest = sorted(days, key=lambda memory: (-memory.importance, bool(memory.amounts), not memory.when))
    digest.add(key, sorted(weightiest[:_MOST_LINES], key=days.__getitem__), line, _MOST_LINES, len(days))


def _add_totals(digest: Digest, profile: Profile, period: Period) -> None:
    context, earlier = profile.context, _period_before(period)

    def joined(figures: list[Figure]) -> str:
        each = (written(figure.value, figure.unit, context.lang) for figure in figures)
        return context.say("totals.comma").join(each) or "0"

    def line(name: str, now: list[Figure], before: list[Figure]) -> str:
        return context.say("daily.total", name=name, now=joined(now), before=joined(before))

    lines = []
    for flow in ("spent", "earned"):
        now, before = (
            accounts.total(profile, Query(period=p, flow=flow, by="topic")) for p in (period, earlier)
        )
        if now.figures or before.figures:
            lines.append("- " + line(context.say(f"daily.{flow}"), now.figures, before.figures))
        topics = sorted(filter(None, now.groups), key=lambda topic: -now.groups[topic][0].value)
        lines += [
            f"  - {line(name, now.groups[name], before.groups.get(name, []))}"
            for name in topics[:_MOST_TOPICS]
        ]
        if topics[_MOST_TOPICS:]:
            lines.append("  " + context.say("memory.and_more", count=len(topics) - _MOST_TOPICS))
    if lines:
        heading = context.say("daily.totals", period=describe_period(earlier, context.lang))
        digest.parts.append((heading, lines))


def _period_before(period: Period) -> Period:
    """As many days or, before whole months, as many months."""
    first, last = period.first, period.last
    months = (last.year - first.year) * 12 + last.month - first.month + 1
    if first.year > due.MAX_DAYS // 365 + 1 and period == Period.of_months(first.year, first.month, months):
        return Period.of_months(first.year, first.month - months, months)
    return Period(_before(first, (last - first).days + 1), _before(first, 1))


def _before(day: date, days: int) -> date:
    return day - timedelta(min(days, (day - date.min).days))


def summarised(profile: Profile, period: Period) -> Digest:
    """The review with a model's summary, if there is a model. One with a figure of its own is left out."""
    from assistant.remote.llm.providers import chosen_model

    context, digest = profile.context, review(profile, period)
    if not digest.shown or (spec := chosen_model(context.settings)) is None:
        return digest

    from langchain_core.messages import HumanMessage

    from assistant.operations.models import announce, log_usage
    from assistant.remote.llm.client import ModelClient

    try:
        client = ModelClient(context.settings, spec)
        announce(profile, client.endpoint)
        request = HumanMessage(prompt("review", review=review(profile.for_a_model(), period).text))
        reply = client.complete([request], [], cancelled=context.cancelled)
    except (SettingError, UnavailableError) as error:
        context.warn(Phrase("daily.no_summary", cause=error.phrase))
        return digest
    log_usage(profile, client.endpoint, 1, reply.input_tokens, reply.output_tokens)
    if not _figures(reply.text) <= _figures(digest.text):
        context.warn(Phrase("daily.no_summary", cause=Phrase("daily.other_figures")))
    elif reply.text.strip():
        digest.parts.append((context.say("daily.summary", model=spec), reply.text.strip().splitlines()))
    return digest


def _figures(text: str) -> set[float]:
    return {
        float(number.replace(",", "")) for number in re.findall(r"(?<![#\d])\d+(?:,\d{3})*(?:\.\d+)?", text)
    }
