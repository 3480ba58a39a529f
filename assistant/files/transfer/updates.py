"""Brings a memory up to date with its source, and keeps what the user has changed in it since."""

from dataclasses import replace
from typing import Any

from assistant.core.memory import MAX_TAGS, PARTS, Memory, Status
from assistant.files.transfer.entries import digest

State = dict[str, Any]
"""What the source said of a memory: a digest for each group of fields, and the members of each set."""

# The fields of a group come all from the source or all from the user.
_GROUPS = {
    "words": ("text", "given", *PARTS),
    "date": ("when", "until", "zone", "repeats"),
    **{name: (name,) for name in ("status", "kind", "importance", "pinned", "remind")},
}
_SETS = ("tags", "skipped", "done_on")


def state_of(memory: Memory) -> State:
    current = tuple(replace(claim, retired=False) for claim in memory.claims)
    values = replace(memory, claims=current).as_json()
    values |= {part: None for part in PARTS if part not in memory.given}  # Those follow the text.
    groups = {group: digest(*(str(values[name]) for name in names))[:12] for group, names in _GROUPS.items()}
    return groups | {name: values[name] for name in _SETS}


def merged(memory: Memory, was: State, offered: Memory) -> tuple[Memory, bool]:
    """The memory with the source's changes, and whether one of them lost to the user's."""
    mine, new = state_of(memory), state_of(offered)
    if memory.status in (Status.FORGOTTEN, Status.REPLACED) and mine["status"] != was["status"]:
        return memory, False
    changed = [group for group in _GROUPS if was[group] != new[group] != mine[group]]
    taken = [group for group in changed if mine[group] == was[group]]
    values = {name: getattr(offered, name) for group in taken for name in _GROUPS[group]}
    for name in _SETS:
        dropped, gained = {*was[name]} - {*new[name]}, [each for each in new[name] if each not in was[name]]
        members = dict.fromkeys(each for each in (*mine[name], *gained) if each not in dropped)
        values[name] = tuple(members)[:MAX_TAGS] if name == "tags" else tuple(sorted(members))
    return replace(memory, **values), taken != changed


def is_untouched(memory: Memory, was: State) -> bool:
    mine = state_of(memory)
    return all(mine[group] == was[group] for group in ("words", "date", "status"))
