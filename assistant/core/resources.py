"""Finds the `data/` and `prompts/` folders that ship with the package."""

import tomllib
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

_PACKAGE = Path(__file__).parent.parent
# A wheel carries both folders inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "prompts").is_dir() else _PACKAGE.parent


def shipped(name: str) -> Path:
    """The path of a shipped file, such as `data/places.tsv`."""
    return _ROOT / name


@cache
def table(name: str) -> dict[str, Any]:
    """The contents of a shipped TOML file. Callers share it and must not change it."""
    return tomllib.loads(shipped(name).read_text(encoding="utf-8"))


def prompt(name: str, /, **values: object) -> str:
    """`prompts/<name>.md` with its `$variables` filled in. A missing variable is an error."""
    return Template(shipped(f"prompts/{name}.md").read_text(encoding="utf-8")).substitute(values).strip()


def prompt_piece(name: str, /, **values: object) -> str:
    """An entry of `prompts/turn.toml`, filled in likewise."""
    return Template(table("prompts/turn.toml")[name]).substitute(values)
