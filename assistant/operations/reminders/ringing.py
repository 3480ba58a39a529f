"""Sends the alarms that are due, each once to each channel."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from assistant.core.catalogue import Phrase
from assistant.core.context import Context
from assistant.core.dates import precision
from assistant.core.errors import SettingError
from assistant.core.memory import Kind, Memory
from assistant.core.text import printable, shortened
from assistant.operations.agenda import recurring
from assistant.operations.agenda.recurring import Alarm
from assistant.operations.reminders.channels import channels
from assistant.operations.reminders.latest import note_rung
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.store.locks import locked
from assistant.store.serving import rings

ON_TIME = timedelta(minutes=10)
"""Longer than the gap between two runs from cron."""
MOST_LATE = 5
"""More than this many that were missed today join the summary."""
SUMMARY_LINES = 10
_FIRST_LOOK = timedelta(days=31)
_LONGEST_LOOK = timedelta(days=366)
_ZONES_APART = timedelta(days=2)
"""A change of zone can move a whole day's alarm this far into what is settled."""
_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)


@dataclass
class Rung:
    sent: list[Memory] = field(default_factory=list)
    """With the `when` of the occurrence, whether sent alone or in a summary."""
    has_failed: bool = False
    coming: datetime | None = None
    """The next alarm, if it is within a day."""


def ring(profile: Profile) -> Rung:
    """With nowhere to send them, what is due raises SettingError and stays due."""
    with ringing_lock(profile):
        return _Round(profile).run()


def ringing_lock(profile: Profile) -> AbstractContextManager[None]:
    """The server and cron may both be sending."""
    database = profile.database
    return locked(database.path.with_name("ringing.lock"), database.timeout, profile.context, database.busy())


def next_alarm(profile: Profile, written: Iterable[Memory]) -> datetime | None:
    """The first alarm of those among the memories that the user would call reminders."""
    now = profile.context.now()
    asked_for = (m for m in written if m.when and (m.kind is Kind.TODO or m.remind))
    return min(filter(None, (recurring.next_alarm(memory, now) for memory in asked_for)), default=None)


def record_cron_run(profile: Profile) -> None:
    if not _is_within(profile, "remind_ran_at", _HOUR):
        profile.database.set_meta("remind_ran_at", profile.context.now().isoformat())


def has_cron(profile: Profile) -> bool:
    """Whether `assistant remind` has lately run, with somewhere to send."""
    return _is_within(profile, "remind_ran_at", _DAY + _HOUR)


def _is_within(profile: Profile, key: str, length: timedelta) -> bool:
    at = profile.database.meta(key)
    return at is not None and abs(profile.context.now() - datetime.fromisoformat(at)) < length


def _key(alarm: Alarm) -> rings.Key:
    """The same in every zone: a whole day rings by the clock on the wall, and a time at an instant."""
    schedule = alarm.occurrence.schedule
    assert schedule
    at = alarm.at.astimezone(UTC) if precision(schedule) == "time" else alarm.at
    return alarm.occurrence.id, f"{schedule.when} {at:%Y-%m-%dT%H:%M}"


class _Round:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._database, self._now = profile, profile.database, profile.context.now()
        self._channels = channels(profile.settings)
        self._settled = rings.settled(self._database)
        start = min(self._settled, self._now) - _ZONES_APART if self._settled else self._now - _FIRST_LOOK
        self._after = max(start, self._now - _LONGEST_LOOK)
        self._rung = rings.rung(self._database, self._after - _ZONES_APART, self._now + ON_TIME)

    def run(self) -> Rung:
        due, coming = self._due()
        if not self._channels:
            if due:
                raise SettingError("remind.nowhere_for", count=len({alarm.occurrence.id for alarm in due}))
            return Rung()
        result = Rung(coming=coming)
        sent: dict[tuple[int, str | None], Memory] = {}
        for channel in self._channels:
            owed = [alarm for alarm in due if channel.id not in self._rung[_key(alarm)]]
            for title, body, alarms in _notices(self._profile.context, self._now, owed):
                ids = {alarm.occurrence.id for alarm in alarms}
                if not channel.send(self._profile.settings, title, body, min(ids) if len(ids) == 1 else None):
                    result.has_failed = True
                    self._profile.context.warn(Phrase("remind.not_sent", channel=channel.name))
                    break
                self._record(alarms, channel.id)
                sent |= {(a.occurrence.id, a.occurrence.when): a.occurrence for a in alarms}
        self._settle(due)
        result.sent = list(sent.values())
        note_rung(self._profile, result.sent)
        return result

    def _due(self) -> tuple[list[Alarm], datetime | None]:
        """The alarms to send now, and the time of the next within a day."""
        now, until = self._now.timestamp(), self._now + _DAY
        due, coming = [], []
        for memory in list(rings.candidates(self._profile.store, self._after.date(), until.date())):
            set_at = rings.set_at(self._database, memory)
            # What seems not to have been set yet was set under a clock that was ahead.
            set_at = self._after if set_at > self._now + ON_TIME else set_at
            for alarm in recurring.alarms(memory, self._after, until, set_at):
                if alarm.at.timestamp() > now:
                    coming.append(alarm.at)
                elif rings.FINISHED not in self._rung[_key(alarm)]:
                    due.append(alarm)
        return sorted(due, key=lambda a: (a.at.timestamp(), a.occurrence.id)), min(coming, default=None)

    def _record(self, alarms: list[Alarm], channel: str) -> None:
        if alarms:
            rings.record(self._database, [(_key(alarm), alarm.at) for alarm in alarms], channel, self._now)
        for alarm in alarms:
            self._rung[_key(alarm)].add(channel)

    def _settle(self, due: list[Alarm]) -> None:
        """A channel that fails is tried for a day, or for as long as no other has had the alarm."""
        wanted = {channel.id for channel in self._channels}

        def is_finished(alarm: Alarm) -> bool:
            reached = self._rung[_key(alarm)]
            return wanted <= reached or bool(reached and self._now - alarm.at > _DAY)

        self._record([alarm for alarm in due if is_finished(alarm)], rings.FINISHED)
        until = next((alarm.at for alarm in due if not is_finished(alarm)), self._now)
        if self._settled is None or abs(until - self._settled) > _HOUR:
            # Notes outlast the longest look back, and one jump of the clock cannot sweep them away.
            oldest = min(until, self._settled or until) - _LONGEST_LOOK - 2 * _ZONES_APART
            rings.settle(self._database, until, oldest)


def _notices(context: Context, now: datetime, owed: list[Alarm]) -> Iterator[tuple[str, str, list[Alarm]]]:
    """Each notification's title and body, and the alarms that it stands for."""
    wording = Wording.of(context)

    def line(alarm: Alarm, length: int) -> str:
        text = printable(shortened(wording.text(alarm.occurrence), length))
        if alarm.occurrence.private:  # It still rings. The user looks it up.
            text = context.say("privacy.reminder", id=alarm.occurrence.id)
        when = wording.occurrence(alarm.occurrence)
        return text if when in text else context.say("remind.line", text=text, when=when)

    def is_late(alarm: Alarm) -> bool:
        return now.timestamp() - alarm.at.timestamp() > ON_TIME.total_seconds()

    by_occurrence: dict[tuple[int, str | None], list[Alarm]] = {}
    for alarm in owed:
        by_occurrence.setdefault((alarm.occurrence.id, alarm.occurrence.when), []).append(alarm)
    groups = list(by_occurrence.values())
    late = [group for group in groups if is_late(group[-1]) and group[-1].at.date() == now.date()]
    alone = [*(late if len(late) <= MOST_LATE else ()), *(g for g in groups if not is_late(g[-1]))]
    if backlog := [group for group in groups if group not in alone]:
        latest = list({group[-1].occurrence.id: group[-1] for group in backlog}.values())
        lines = [line(alarm, 80) for alarm in latest[-SUMMARY_LINES:]]
        if len(latest) > SUMMARY_LINES:
            lines.append(context.say("remind.more", count=len(latest) - SUMMARY_LINES))
        title = context.say("remind.missed", count=len(latest))
        yield title, "\n".join(lines), [alarm for group in backlog for alarm in group]
    for group in alone:
        last = group[-1]
        title = context.say("remind.late" if is_late(last) else "remind.title", time=f"{last.at:%H:%M}")
        yield title, line(last, 500), group
