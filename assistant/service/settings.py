"""The settings in force, in a form that is safe to show."""

import re

from assistant.config import Settings
from assistant.llm.providers import URL_VARIABLE, presets, variable


def described(settings: Settings) -> dict[str, dict[str, object]]:
    """Each setting's value and origin."""
    entries: list[tuple[str, object, str]] = []
    for name, value in settings.model_dump(mode="json").items():  # Dumping masks the keys.
        parts = {f"{name}.{key}": part for key, part in value.items()} if isinstance(value, dict) else {}
        entries += [(key, part, settings.origin(key)) for key, part in (parts or {name: value}).items()]
    if url := variable(settings, URL_VARIABLE):
        entries.append((URL_VARIABLE, url, "environment"))
    for preset in presets().values():
        if preset.key_variable and variable(settings, preset.key_variable):
            entries.append((preset.key_variable, "*" * 10, "environment"))
    return {name: {"value": _masked(value), "origin": origin} for name, value, origin in entries}


def _masked(value: object) -> object:
    """An address may hold a password, or a key in its query."""
    if isinstance(value, dict):
        return {name: _masked(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_masked, value))
    if not (isinstance(value, str) and "://" in value):
        return value
    return re.sub(r"\?.+", "?***", re.sub(r"://[^/]*@", "://***@", value))
