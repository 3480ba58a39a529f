"""Lists the profiles, and counts what one holds."""

from typing import Any

from assistant.core.config import Settings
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


def profiles(settings: Settings) -> list[dict[str, Any]]:
    folders = {
        settings.changed(profile=name).profile_folder: name
        for name in sorted({*settings.profile_names(), settings.profile})
    }
    return [
        {"name": name, "current": folder == settings.profile_folder, "folder": str(folder)}
        for folder, name in folders.items()
    ]
