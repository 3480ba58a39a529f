"""The reminders that rang last, which are what a bare "done" or "snooze" means."""

import json
from collections.abc import Iterable
from datetime import datetime, timedelta

from assistant.core.memory import Memory, Status
from assistant.operations.agenda.scheduling import alarms
from assistant.profile import Profile

IN_MIND = timedelta(hours=12)
MOST = 10
_UNSENT = timedelta(hours=2)


def note_rung(profile: Profile, occurrences: Iterable[Memory]) -> None:
    if days := {memory.id: (memory.when or "")[:10] for memory in occurrences}:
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
        at, days = alarm.at, {alarm.occurrence.id: (alarm.occurrence.when or "")[:10]}
    if now - at > IN_MIND or (since and at <= since):
        return {}
    return {
        memory: days[memory.id]
        for memory in profile.store.many(days)
        if memory.status is Status.ACTIVE and days[memory.id] not in (*memory.done_on, *memory.skipped)
    }
