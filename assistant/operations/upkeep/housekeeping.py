"""Looking after a profile: backups, erasure, look-alikes, counts and checks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant.core.config import Settings
from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.core.memory import Memory
from assistant.operations.upkeep import stats
from assistant.profile import Profile, record_path
from assistant.store.upkeep import checks, restoring
from assistant.store.upkeep.backups import STAMP, obstacle_to_replacing

if TYPE_CHECKING:
    from assistant.operations.upkeep.duplicates import Pair
    from assistant.operations.upkeep.health import Finding
    from assistant.operations.upkeep.purge import Purged


@dataclass(frozen=True)
class Copied:
    file: Path
    memories: int
    displaced: Path | None = None


def back_up(profile: Profile, target: Path) -> Copied:
    """Writes a backup to the file, or into the folder."""
    settings, database = profile.settings, profile.database
    target = target.expanduser().resolve()
    if target.is_dir():
        target /= f"assistant-{settings.profile_folder.name}-{settings.clock():{STAMP}}.db"
    if target.is_relative_to((settings.home / "profiles").resolve()) or (
        target.exists() and target.samefile(database.path)
    ):
        raise InputError("upkeep.inside_the_profiles", path=target)
    if not target.parent.is_dir():
        raise InputError("upkeep.no_folder", folder=target.parent)
    if target.exists() and (obstacle := obstacle_to_replacing(target, database.connection)):
        raise InputError(f"upkeep.{obstacle}", path=target)
    database.copy_to(target)
    return Copied(target, checks.count(database, "memories"))


def restore(context: Context, source: Path) -> Copied:
    """It takes no open profile, since the record may be too damaged to open."""
    settings = context.settings
    displaced = restoring.restore(record_path(settings), source.expanduser(), settings.lock_timeout, context)
    with closing(Profile(context)) as profile:
        return Copied(source, checks.count(profile.database, "memories"), displaced)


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
