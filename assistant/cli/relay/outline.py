"""The few settings that say where a command runs. Reading them all takes longer than a server's answer."""

import os
import tomllib
from contextlib import suppress
from pathlib import Path

import platformdirs

from assistant.core.catalogue import Language, say
from assistant.core.text import decode


class Outline:
    """A fault in the settings is left for `load_settings` to word."""

    def __init__(self) -> None:
        exported = {
            name.lower().removeprefix("assistant_"): value.strip()
            for name, value in os.environ.items()
            if value and name.lower().startswith("assistant_")
        }
        usual = platformdirs.user_data_path("personal-knowledge-assistant", appauthor=False)
        self.home = Path(exported.get("home") or usual).expanduser().absolute()
        self._values = _saved(self.home / "config.toml") | exported

    def get(self, name: str) -> str | None:
        return self._values.get(name) or None

    @property
    def is_resident(self) -> bool:
        return (self.get("resident") or "").lower() not in ("false", "f", "no", "n", "off", "0")

    @property
    def locale(self) -> Language:
        return _language(next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), ""))

    def say(self, key: str, /, **values: object) -> str:
        return say(_language(self.get("lang") or self.locale), key, **values)


def _language(name: str) -> Language:
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def _saved(path: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        data = path.read_bytes()
        try:
            values = tomllib.loads(data.decode())
        except ValueError:
            values = tomllib.loads("\n".join((decode(data) or "").splitlines()))
        return {key.strip().lower().removeprefix("assistant_"): str(v).strip() for key, v in values.items()}
    return {}
