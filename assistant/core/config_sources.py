"""Where settings come from, before they are checked. It loads quickly, for commands that a server runs."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import platformdirs

from assistant.core.catalogue import Phrase
from assistant.core.errors import SettingError
from assistant.core.text import decode

APP = "personal-knowledge-assistant"


def usual_home() -> Path:
    return platformdirs.user_data_path(APP, appauthor=False)


def home_in(values: Mapping[str, object]) -> Path:
    return Path(str(values.get("home") or usual_home())).expanduser().absolute()


def exported(variables: Mapping[str, str]) -> dict[str, str]:
    """The `ASSISTANT_` variables that are set, by the names of their settings."""
    ours = (name for name in variables if name.lower().startswith("assistant_") and variables[name])
    return {name.lower().removeprefix("assistant_"): variables[name] for name in ours}


def field_name(key: str) -> str:
    """`City`, `ASSISTANT_CITY` and `chroma-url` all name a setting."""
    return key.strip().lower().replace("-", "_").removeprefix("assistant_")


def text_of(path: Path) -> str:
    data = path.read_bytes() if path.is_file() else b""
    # TOML is UTF-8, and loading the detector for it would take a third of a quick command's time.
    is_as_specified = b"\0" not in data and data.decode(errors="ignore").encode() == data
    text = data.decode("utf-8-sig") if is_as_specified else decode(data)
    if text is None:
        raise SettingError("settings.bad_file", path=path, cause=Phrase("settings.binary"))
    return "\n".join(text.splitlines()) + "\n" if text else ""


def saved(path: Path) -> dict[str, Any]:
    """What `config.toml` sets."""
    try:
        values = tomllib.loads(text_of(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingError("settings.bad_file", path=path, cause=error) from error
    return {field_name(key): value for key, value in values.items() if value != ""}
