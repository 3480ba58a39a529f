"""Reads iCalendar. A moved occurrence becomes a skipped day and a memory of its own."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from assistant.core.agenda import CARRIED
from assistant.core.catalogue import Phrase
from assistant.core.dates import Period, checked_schedule, occurrences
from assistant.core.dates.schedule import DAY
from assistant.core.errors import InputError
from assistant.core.memory import MAX_TEXT
from assistant.core.text import shortened
from assistant.files.transfer.entries import UNREAD_PARTS, Entry, Origin, Values, digest, is_unique
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.sources.calendar_times import Zones, duration, rule_of
from assistant.files.transfer.sources.content_lines import Component, Properties, components

_KINDS = {"VEVENT": "event", "VTODO": "todo", "VJOURNAL": "note"}
_UID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_OURS = "X-ASSISTANT-MEMORY"
_OUR_FIELDS = ("text", *CARRIED)
_WITH_NO_PLACE = ("ATTACH", "IMAGE", "GEO", "RESOURCES", "RELATED-TO", "PERCENT-COMPLETE")
_MOST_NAMED = 20
_Span = tuple[date, date | None]
_MORNING = timedelta(hours=9)  # From when the notice of a whole day is counted.


def read_calendar(reading: Reading) -> Iterator[Entry]:
    """A first pass finds the zones and the exceptions, which may stand anywhere in the file."""
    calendar = _Calendar(reading)
    for component in components(reading, (*_KINDS, "VTIMEZONE")):
        with suppress(InputError):  # The second pass names it.
            calendar.survey(component)
    if not calendar.is_a_calendar:
        raise InputError("transfer.not_of_its_kind", name=reading.file.name, kind="iCalendar")
    for component in components(reading, tuple(_KINDS)):
        if component.name:
            yield from calendar.entries(component)


class _Calendar:
    def __init__(self, reading: Reading) -> None:
        self.is_a_calendar = False
        self._reading = reading
        self._zones = Zones(reading.context.zone)
        self._is_ours = False
        self._exceptions: defaultdict[str, list[Properties]] = defaultdict(list)
        self._revisions: dict[tuple[str, str], int] = {}
        self._our_uids: set[str] = set()

    def survey(self, component: Component) -> None:
        if not component.name:
            name, _, value = component.source[0].partition(":")
            self.is_a_calendar |= value.strip().upper() == "VCALENDAR"
            self._is_ours |= name == "PRODID" and "personal-knowledge-assistant" in value
            if name.upper().startswith("X-WR-TIMEZONE"):
                self._zones.state_home(value)
            return
        self.is_a_calendar, event = True, Properties(component.source)
        if component.name == "VTIMEZONE":
            self._zones.define(event.text("TZID"), component.source)
        elif (uid := event.text("UID")) and component.is_whole:
            instance = (uid, event.text("RECURRENCE-ID"))
            self._revisions[instance] = max(self._revisions.get(instance, 0), _revision(event))
            if instance[1]:
                event.lines, event.inner = {"RECURRENCE-ID": event.all("RECURRENCE-ID")}, []
                self._exceptions[uid].append(event)

    def entries(self, component: Component) -> Iterator[Entry]:
        entry, self._zones.caveats = Entry("line", component.number), {}
        try:
            event = Properties(component.source)
            entry = replace(entry, origin=self._origin(event))
            if not component.is_whole:
                raise InputError("transfer.cut_off", kind=component.name)
            yield from self._read(event, _KINDS[component.name], entry)
        except (InputError, OverflowError) as error:
            cause = error.phrase if isinstance(error, InputError) else Phrase("transfer.out_of_range")
            # Nothing that it brought before is dropped because it cannot be read now.
            yield replace(entry, fault=cause, origin=entry.origin and replace(entry.origin, family=None))

    def _origin(self, event: Properties) -> Origin:
        uid, instance = event.text("UID"), event.first("RECURRENCE-ID")
        if not uid:
            return Origin(digest("event", event.text("SUMMARY"), event.text("DTSTART", "DUE")))
        modified = event.text("LAST-MODIFIED") or None
        name = None if is_unique(uid) else uid
        if instance:
            moment = self._zones.moment(instance)
            key = digest("event", uid, str(_in(moment, UTC)))
            family = digest("event", uid) if (uid, "") in self._revisions else key
            return Origin(key, family, modified=modified, name=name)
        key = digest("our event" if self._is_ours else "event", uid)
        return Origin(key, key, uid=uid if _UID.fullmatch(uid) else None, modified=modified, name=name)

    def _read(self, event: Properties, kind: str, entry: Entry) -> Iterator[Entry]:
        assert entry.origin
        origin = entry.origin
        if _revision(event) < self._revisions.get((event.text("UID"), event.text("RECURRENCE-ID")), 0):
            yield replace(entry, skipped="outdated", origin=None)
            return
        if event.text("STATUS").upper() == "CANCELLED":
            title = {"text": event.text("SUMMARY")}
            yield replace(entry, values=title, skipped="cancelled", origin=replace(origin, key=""))
            return
        values = self._described(event, kind)
        if self._is_ours and (record := _record(event)):
            yield self._our_own(entry, values, record)
            return
        caveats = [Phrase("transfer.line_unread", text=line) for line in event.unreadable]
        line = event.first("DUE", "DTSTART") if kind == "todo" else event.first("DTSTART")
        if line is None and kind == "event":
            raise InputError("transfer.no_start", title=shortened(values["text"], 60))
        extra: list[_Span] = []
        repeating: Values | None = {}
        if line:
            start = self._zones.moment(line)
            if isinstance(start, datetime):
                start = self._zones.placed(start, repeats=bool(event.first("RRULE")))
            end = self._end(event, start) if kind == "event" else None
            if event.text("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE" and _clock(start) == time.min:
                start, end = _day(start), end and _day(end)
            begun = self._zones.moment(first) if (first := event.first("DTSTART")) else start
            minutes, moments = self._alarms(event, begun, start, end)
            values |= self._span(start, end) | {"remind": minutes}
            if _day(start) < self._reading.context.now().date():  # Or it would count as said today.
                values.setdefault("said_at", values["when"])
            later = (_day(start) - _day_in(begun, ZoneInfo(values["zone"]))).days if kind == "todo" else 0
            repeating, extra = self._repeats(event, (start, end), later, values, caveats)
            values |= repeating or {}
            for moment in moments:
                if moment > self._reading.context.now():
                    yield self._once(entry, values | {"remind": [0]}, moment, None, ("alarm", str(moment)))
                else:
                    caveats.append(_caveat("alarm_not_kept", values, moment=f"{moment:%Y-%m-%d %H:%M}"))
        if repeating is None:
            yield replace(entry, skipped="outdated", origin=replace(origin, key=""))
        else:
            yield replace(entry, values=values, caveats=(*caveats, *self._zones.caveats.values()))
        yield from (self._once(entry, values, start, end) for start, end in extra)

    def _once(
        self, entry: Entry, values: Values, start: date, end: date | None, name: tuple[str, ...] = ()
    ) -> Entry:
        """A memory of its own, for a moment that the event's rule does not give."""
        assert entry.origin
        values = values | {"repeats": None, "skipped": []} | self._span(start, end)
        key = digest(entry.origin.key, *name or [values["when"]])
        return replace(entry, values=values, origin=replace(entry.origin, key=key, uid=None))

    def _our_own(self, entry: Entry, values: Values, record: Values) -> Entry:
        """What a calendar has no words for is in a property of ours. A lunar date is written many times."""
        uid = str(record.get("uid"))
        if uid in self._our_uids:
            return replace(entry, origin=None)
        self._our_uids.add(uid)
        vague = f" ({'/'.join(str(record[name]) for name in ('when', 'until') if record.get(name))})"
        values = {"text": values["text"].removesuffix(vague), "said_at": values.get("said_at")}
        values |= {name: record[name] for name in _OUR_FIELDS if name in record}
        assert entry.origin
        key = digest("our event", uid)
        return replace(entry, values=values, origin=replace(entry.origin, key=key, family=key, uid=uid[:100]))

    def _described(self, event: Properties, kind: str) -> Values:
        say = self._reading.context.say
        for name in filter(event.first, _WITH_NO_PLACE):
            self._reading.report.ignore(name)
        people = event.all("ORGANIZER", "ATTENDEE")
        names = [*dict.fromkeys(each.parameters.get("CN") or each.text.rpartition(":")[2] for each in people)]
        if names[_MOST_NAMED:]:
            names[_MOST_NAMED:] = [f"+{len(names) - _MOST_NAMED}"]
        lines = [
            event.text("SUMMARY") or say("transfer.untitled"),
            event.text("LOCATION"),
            names and say("transfer.with_people", names=", ".join(names)),
            *(_plain(line.text) for line in event.all("DESCRIPTION", "COMMENT", "CONTACT", "URL")),
        ]
        is_done = event.text("STATUS").upper() == "COMPLETED" or bool(event.first("COMPLETED"))
        priority = event.text("PRIORITY")
        values = UNREAD_PARTS | {
            "text": "\n".join(dict.fromkeys(str(line) for line in lines if line))[: MAX_TEXT + 1],
            "kind": kind,
            "status": "done" if is_done else "active",
            "tags": [tag for line in event.all("CATEGORIES") for tag in line.parts(",")],
            "importance": {"1": 5, "2": 4, "3": 4, "4": 4, "9": 2}.get(priority),
            "source": None if kind == "note" else "iCalendar",
            "when": None,
        }
        with suppress(InputError):
            if created := event.first("CREATED", "LAST-MODIFIED"):
                values["said_at"] = self._zones.moment(created).isoformat()
                values["zone"] = self._zones.home.key
        return values

    def _end(self, event: Properties, start: date) -> date | None:
        if line := event.first("DTEND"):
            return self._zones.moment(line, floating=getattr(start, "tzinfo", None))
        return start + duration(event.text("DURATION")) if event.first("DURATION") else None

    def _span(self, start: date, end: date | None) -> Values:
        """A calendar's end is not part of the event. Ours is, where it is a day."""
        if not isinstance(start, datetime):
            last = end and (_day(end) - DAY if _clock(end) in (None, time.min) else _day(end))
            until = last.isoformat() if last and last > start else None
            return {"when": start.isoformat(), "until": until, "zone": self._zones.home.key}
        end = end and _timed(end, start).astimezone(start.tzinfo)
        until = end.isoformat() if end and end > start else None
        return {"when": start.isoformat(), "until": until, "zone": str(start.tzinfo)}

    def _alarms(
        self, event: Properties, begun: date, start: date, end: date | None
    ) -> tuple[list[int], list[datetime]]:
        """Minutes before each occurrence, and the alarms of a repeating event that are for one moment alone.

        A to-do's `start` is when it is due, but its alarms count from when it is `begun`.
        """
        begins = _timed(start, datetime.now(self._zones.home))
        counted_from = begins if isinstance(start, datetime) else begins + _MORNING
        minutes, moments = set(), []
        for alarm in event.inner:
            for trigger in alarm.get("TRIGGER", ()):
                if "P" in trigger.raw.upper():
                    is_from_end = trigger.parameters.get("RELATED", "").upper() == "END"
                    rings = _timed((end or start) if is_from_end else begun, begins) + duration(trigger.raw)
                else:
                    rings = _timed(self._zones.moment(trigger), begins)
                # Apple writes "no alarm" as one in 1976.
                if any(action.text.upper() == "NONE" for action in alarm.get("ACTION", ())):
                    continue
                if "P" not in trigger.raw.upper() and event.first("RRULE"):
                    moments.append(rings.astimezone(begins.tzinfo))
                else:
                    minutes.add((counted_from - rings) // timedelta(minutes=1))
        # The first release gave every event an alarm.
        return ([], []) if self._is_ours else (sorted(minutes), moments)

    def _repeats(
        self, event: Properties, span: _Span, later: int, values: Values, caveats: list[Phrase]
    ) -> tuple[Values | None, list[_Span]]:
        """The rule with its skipped days, and the start and end of each occurrence that it does not give.

        There is None in place of the rule if the event does not repeat, and its own day is left out.
        """
        if instance := event.first("RECURRENCE-ID"):
            if "RANGE" in instance.parameters:
                caveats.append(_caveat("range_not_kept", values))
            return {}, []
        (start, end), zone, rules = span, ZoneInfo(values["zone"]), event.all("RRULE")
        others = self._exceptions.get(event.text("UID"), ())
        lines = [*event.all("EXDATE"), *(line for other in others for line in other.all("RECURRENCE-ID"))]
        gone = {self._zones.moment(line, part, zone) for line in lines for part in line.parts(",") if part}
        extra = [each for each in self._added(event, start, end, zone) if each[0] != start]
        # Leaving out an added occurrence spares the rule's own on that day, at another time.
        apart = {first for first, _ in extra if _clock(first) != _clock(start)}
        days = {_day_in(moment, zone) + later * DAY for moment in gone - apart}
        schedule, lost = None, [*rules[1:], *event.all("EXRULE")]
        if rules:
            try:
                rule = rule_of(rules[0].raw, start, later)
                schedule = checked_schedule(values["when"], None, zone.key, rule)
            except (ValueError, InputError):
                lost.append(rules[0])
                values["text"] += f"\n{rules[0].name}:{rules[0].raw}"
        caveats += [_caveat("rule_not_kept", values, rule=shortened(f"{e.name}:{e.raw}", 120)) for e in lost]

        def is_given(moment: date) -> bool:
            day = _day_in(moment, zone)
            found = occurrences(schedule, Period(day, day), zone) if schedule else []
            return any(each.when == _in(moment, zone).isoformat() for each in found)

        if schedule and not is_given(start) and _day(start) not in days:
            extra.append(span)  # The start counts as an occurrence, whatever the rule says.
        kept = [
            (at, till) for at, till in extra if gone.isdisjoint({at, _day_in(at, zone)}) and not is_given(at)
        ]
        if schedule is None:
            return None if _day(start) in days else {}, kept
        return {"repeats": schedule.repeats, "skipped": sorted(map(str, days))}, kept

    def _added(self, event: Properties, start: date, end: date | None, zone: ZoneInfo) -> Iterator[_Span]:
        like = _timed(start, datetime.now(zone))
        length = _timed(end, like).astimezone(UTC) - like.astimezone(UTC) if end else None
        for line in event.all("RDATE"):
            for first, _, last in (part.partition("/") for part in line.parts(",") if part):
                begins = _in(self._zones.moment(line, first, zone), zone)
                if "P" in last.upper():
                    yield begins, begins + duration(last)
                elif last:
                    yield begins, self._zones.moment(line, last, zone)
                else:
                    yield begins, begins + length if length else None


def _caveat(key: str, event: Values, **values: str) -> Phrase:
    return Phrase(f"transfer.{key}", title=shortened(event["text"].partition("\n")[0], 60), **values)


def _revision(event: Properties) -> int:
    number = event.text("SEQUENCE")
    return int(number) if number.isdecimal() and len(number) < 18 else 0


def _record(event: Properties) -> Values | None:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(event.text(_OURS)), dict):
            return record
    return None


def _plain(description: str) -> str:
    """Google Calendar keeps descriptions as HTML."""
    if not re.search(r"<br ?/?>|</(?:a|b|p|u|i|li|span|div)>", description):
        return description
    from assistant.files.notes.readers.hypertext import plain_text

    return plain_text(description.replace("\n", "<br>"))


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _clock(moment: date) -> time | None:
    return moment.time() if isinstance(moment, datetime) else None


def _in(moment: date, zone: tzinfo) -> date:
    return moment.astimezone(zone) if isinstance(moment, datetime) else moment


def _day_in(moment: date, zone: ZoneInfo) -> date:
    return _day(_in(moment, zone))


def _timed(moment: date, like: datetime) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time.min, like.tzinfo)
