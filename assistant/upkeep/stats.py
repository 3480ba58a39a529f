"""Counts what a profile holds."""

from typing import Any

from assistant.profile import Profile


def statistics(profile: Profile) -> dict[str, Any]:
    """Kinds and tags are counted over active memories."""
    database, folder = profile.database, profile.settings.profile_folder

    def counts(column: str, source: str) -> dict[str, int]:
        rows = database.rows(f"SELECT {column}, count(*) FROM {source} GROUP BY 1 ORDER BY 2 DESC, 1")
        return {row[0]: row[1] for row in rows}

    statuses = counts("status", "memories")
    return {
        "profile": profile.settings.profile,
        "total": sum(statuses.values()),
        "statuses": statuses,
        "kinds": counts("kind", "memories WHERE status = 'active'"),
        "tags": counts("value", "memories, json_each(tags) WHERE status = 'active'"),
        "first_said": database.value("SELECT min(said_day) FROM memories"),
        "last_said": database.value("SELECT max(said_day) FROM memories"),
        "unembedded": database.value("SELECT count(*) FROM unembedded"),
        "embedder": database.meta("embedder"),
        "folder": str(folder),
        "bytes": sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()),
    }
