"""Lists the changes to memories that existed, and takes any one of them back."""

from collections.abc import Iterator
from itertools import islice

from assistant.core.memory import Memory
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.store import history
from assistant.store.history import Change
from assistant.understand.dates import parse_period

MOST_SHOWN = 5
"""Memories named for one change."""


def listed(profile: Profile, since: str | None = None) -> Iterator[Change]:
    """Newest first, without those that were taken back."""
    first = parse_period(since, profile.context.now(), past=True).first if since else None
    return history.changes(profile.store, first)


def recent(profile: Profile, limit: int = 50) -> list[Change]:
    return list(islice(listed(profile), limit))


def revert(profile: Profile, change_id: int) -> list[Memory]:
    return history.revert(profile.store, change_id)


def told(change: Change, wording: Wording) -> str:
    """When it was made and on which words, then a line for each memory."""
    action, at = wording.say(f"memory.action_{change.action}"), change.at[:16].replace("T", " ")
    key = "changes.heading_said" if change.message else "changes.heading"
    heading = wording.say(
        key, id=change.id, at=at, action=action, message=" ".join((change.message or "").split())[:200]
    )
    lines = [_difference(old, new, wording) for old, new in zip(change.before, change.after, strict=False)]
    lines += [wording.say("changes.added", memory=wording.brief(memory)) for memory in change.added]
    return "\n  ".join([heading, *_first_of(lines, wording)])


def told_back(memories: list[Memory], wording: Wording) -> str:
    lines = [_as_it_is(memory, wording) for memory in memories]
    return "\n".join([wording.say("changes.reverted"), *_first_of(lines, wording)])


def _difference(old: Memory, new: Memory, wording: Wording) -> str:
    if wording.brief(old) != wording.brief(new):
        return f"{wording.brief(old)} → {wording.brief(new)}"
    if old.status != new.status:
        return _as_it_is(new, wording)
    return wording.say("memory.edited", memory=wording.brief(new))


def _as_it_is(memory: Memory, wording: Wording) -> str:
    status = wording.say(f"memory.status_{memory.status}")
    return wording.say("memory.now", status=status, memory=wording.brief(memory))


def _first_of(lines: list[str], wording: Wording) -> list[str]:
    more = len(lines) - MOST_SHOWN
    return lines[:MOST_SHOWN] + [wording.say("memory.and_more", count=more)] * (more > 0)
