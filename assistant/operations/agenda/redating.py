"""Memories that an earlier release dated otherwise than today's would. None is moved unasked."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from assistant.core.catalogue import Phrase
from assistant.core.dates import Schedule, is_over
from assistant.core.errors import InputError
from assistant.core.memory import Kind, Memory
from assistant.core.text import shortened
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.store.agenda import dated_by_an_earlier_release
from assistant.understand.dates import has_date_words


def differing(profile: Profile) -> list[tuple[Memory, Memory]]:
    """Each as it is stored, and with the date that its words would be given now."""
    store, now, found = profile.store, profile.context.now(), []
    for memory in list(dated_by_an_earlier_release(store)):
        if not has_date_words(memory.text):  # Any date that it has was given apart from its text.
            continue
        said = datetime.fromisoformat(memory.said_at).astimezone(ZoneInfo(memory.zone))
        schedule = store.told(memory.text, memory.kind, said).schedule
        if _matters(memory.schedule, schedule, now):
            kind = memory.kind if memory.kind is Kind.TODO else Kind.EVENT if schedule else Kind.FACT
            found.append((memory, replace(memory.scheduled(schedule), kind=kind)))
    return found


def _matters(old: Schedule | None, new: Schedule | None, now: datetime) -> bool:
    """The hour of a day that is over does not."""
    if old and new and old.when[:10] == new.when[:10] and not (old.repeats or new.repeats):
        return old != new and not (is_over(old, now) and is_over(new, now))
    return old != new


def report(profile: Profile) -> Phrase:
    found = differing(profile)
    return (
        Phrase("agenda.dates_differ", lines=_lines(profile, found)) if found else Phrase("agenda.dates_agree")
    )


def correct(profile: Profile, chosen: Collection[str]) -> Phrase:
    """Gives the memories with these numbers, or "all" that differ, today's reading, as one change."""
    for bad in (each for each in chosen if not re.fullmatch(r"all|#?\d{1,18}", each)):
        raise InputError("agenda.bad_redate", value=shortened(bad, 60))
    ids = None if "all" in chosen else {int(each.removeprefix("#")) for each in chosen}
    profile.obtain_parser()
    found = [pair for pair in differing(profile) if ids is None or pair[0].id in ids]
    if unlisted := {*(ids or ())} - {old.id for old, _ in found}:
        raise InputError("agenda.date_agrees", id=min(unlisted))
    if not found:
        return Phrase("agenda.dates_agree")
    with profile.store.one_change("edit") as change:
        for _, new in found:
            current = profile.store.changeable(new.id)
            profile.store.update(replace(current.scheduled(new.schedule), kind=new.kind), change)
    return Phrase("agenda.dates_corrected", lines=_lines(profile, found))


def _lines(profile: Profile, found: list[tuple[Memory, Memory]]) -> str:
    wording = Wording.of(profile.context)
    none = wording.say("agenda.no_date")
    return "\n".join(
        f"#{old.id} {shortened(old.text, 60)}: {wording.when(old) or none} → {wording.when(new) or none}"
        for old, new in found
    )
