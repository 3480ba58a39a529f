"""Counts what a profile holds."""

from typing import Any

from assistant.profile import Profile
from assistant.store.upkeep.checks import census


def statistics(profile: Profile) -> dict[str, Any]:
    folder = profile.settings.profile_folder
    return {
        "profile": profile.settings.profile,
        **census(profile.database),
        "folder": str(folder),
        "bytes": sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()),
    }
