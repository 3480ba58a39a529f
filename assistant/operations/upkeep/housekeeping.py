"""Looking after a profile: erasure, look-alikes, counts and checks."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from assistant.core.config import Settings
from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.core.memory import Memory
from assistant.operations.upkeep import stats
from assistant.profile import Profile

if TYPE_CHECKING:
    from assistant.operations.upkeep.duplicates import Pair
    from assistant.operations.upkeep.health import Finding
    from assistant.operations.upkeep.purge import Purged


def purge(profile: Profile, ids: Iterable[int], agrees: Callable[[list[Memory]], bool]) -> "Purged":
    from assistant.operations.upkeep import purge

    ids = list(ids)
    if (memories := purge.purgeable(profile.store, ids)) and not agrees(memories):
        raise InputError("upkeep.not_erased")
    return purge.purge(profile.store, ids)


def examine(context: Context, fix: bool) -> Iterator["Finding"]:
    from assistant.operations.upkeep.health import findings

    return findings(context, fix)


def statistics(profile: Profile) -> dict[str, Any]:
    return stats.statistics(profile)


def profiles(settings: Settings) -> list[dict[str, Any]]:
    folders = {
        settings.model_copy(update={"profile": name}).profile_folder: name
        for name in sorted({*settings.profile_names(), settings.profile})
    }
    return [
        {"name": name, "current": folder == settings.profile_folder, "folder": str(folder)}
        for folder, name in folders.items()
    ]


def look_alikes(profile: Profile) -> "list[Pair]":
    from assistant.operations.upkeep import duplicates

    return duplicates.look_alikes(profile)


def is_undecided(profile: Profile, pair: "Pair") -> bool:
    from assistant.operations.upkeep import duplicates

    return duplicates.is_undecided(profile.store, pair)


def decide(profile: Profile, pair: "Pair", kept: Memory | None) -> Memory | None:
    """Merges the pair into the one that is kept or, with none, remembers that they are two."""
    from assistant.operations.upkeep import duplicates

    if kept is None:
        duplicates.keep_apart(profile.store, pair)
        return None
    other = pair.older if kept.id == pair.newer.id else pair.newer
    return duplicates.merge(profile.store, kept.id, other.id)
