"""The reminders that rang last, which are what a bare "done" or "snooze" means."""

import json
from collections.abc import Iterable
from datetime import datetime, timedelta

from assistant.core.memory import Memory, Status
from assistant.operations.agenda.recurring import mark_of
from assistant.operations.agenda.scheduling import alarms
from assistant.profile import Profile

IN_MIND = timedelta(hours=12)
MOST = 10
_UNSENT = timedelta(hours=2)


def note_rung(profile: Profile, occurrences: Iterable[Memory]) -> None:
    if days := {memory.id: mark_of(memory.schedule) for memory in occurrences if memory.schedule}:
        noted = {"at": profile.context.now().isoformat(), "days": [*days.items()][-MOST:]}
        profile.database.set_meta("last_rung", json.dumps(noted))


def just_rung(profile: Profile, since: datetime | None = None) -> dict[Memory, str]:
    """Those that are still open, each with the day of the occurrence that rang."""
    now, stored = profile.context.now(), profile.database.meta("last_rung")
    at, days = now - 2 * IN_MIND, dict[int, str]()
    if stored:
        noted = json.loads(stored)
        at, days = datetime.fromisoformat(noted["at"]), dict(noted["days"])
    # With no server, the user's own calendar may have rung it.
    for alarm in alarms(profile, max(at, now - _UNSENT), now)[-1:]:
        if schedule := alarm.occurrence.schedule:
            at, days = alarm.at, {alarm.occurrence.id: mark_of(schedule)}
    if abs(now - at) > IN_MIND or (since and at <= since):
        return {}
    return {
        memory: days[memory.id][:10]
        for memory in profile.store.many(days)
        if memory.status is Status.ACTIVE and days[memory.id] not in (*memory.done_on, *memory.skipped)
    }
