"""Everything the product itself says, in Chinese and English.

The key `weather.unknown_place` is the entry `unknown_place` in `data/messages/weather.toml`.
"""

import locale
import os
from collections.abc import Mapping
from typing import Literal

from assistant.core.resources import table

Language = Literal["en", "zh"]


class Phrase:
    """Something to say, for code that does not know the reader's language. Values may be phrases."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def __repr__(self) -> str:
        return f"Phrase({self.key!r}, {self.values!r})"

    def say(self, lang: Language) -> str:
        return say(lang, self.key, **self.values)


def say(lang: Language, key: str, /, **values: object) -> str:
    """The catalogue's entry, filled in. An entry's `en_one` form, if any, serves a `count` of 1."""
    area, name = key.split(".")
    entry = table(f"data/messages/{area}.toml")[name]
    template: str = entry.get(f"{lang}_one", entry[lang]) if values.get("count") == 1 else entry[lang]
    return template.format_map({k: v.say(lang) if isinstance(v, Phrase) else v for k, v in values.items()})


def system_language(environment: Mapping[str, str] = os.environ) -> Language:
    names = (environment.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def wanted_language(environment: Mapping[str, str]) -> Language:
    """For what is said before the settings are read, or when they cannot be."""
    return system_language(
        {**environment, "LC_ALL": environment.get("ASSISTANT_LANG") or environment.get("LC_ALL", "")}
    )
