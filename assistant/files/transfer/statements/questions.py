"""What a table leaves in doubt, and the user's answers, which are remembered for its layout."""

from collections.abc import Iterable
from typing import Any

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError

Answer = tuple[Phrase, dict[str, Any]]
"""A label, with the arguments of the import that it stands for."""

_CHOICES: dict[str, dict[str, dict[str, Any]]] = {
    "which_order": {"day_first": {"day_first": True}, "month_first": {"day_first": False}},
    "which_way": {flow: {"positive": flow} for flow in ("spent", "earned")},
    "which_mark": {mark: {"decimal": mark} for mark in ("point", "comma")},
}


class DoubtError(InputError):
    """A statement could be read in several ways."""

    rows: Iterable[list[str]] = ()
    answers: Iterable[Answer] = ()


class Questions:
    def __init__(self, name: str, shown: list[list[str]], answers: dict[str, Any]) -> None:
        self.name, self._shown, self.answers = name, shown, answers
        self.is_as_before = False
        """Whether an earlier answer was used."""

    def settled(self, name: str, told: Any, shown: Any) -> Any:
        """What the user says now, else what the file shows, else what they said of this layout before."""
        if told is not None:
            self.answers[name] = told
        elif shown is not None:
            return shown
        self.is_as_before |= told is None and name in self.answers
        return self.answers.get(name)

    def doubt(self, key: str, *answers: Answer, **values: object) -> DoubtError:
        doubt = DoubtError(f"statements.{key}", name=self.name, **values)
        fixed = ((Phrase(f"statements.answer_{name}"), each) for name, each in _CHOICES.get(key, {}).items())
        doubt.rows, doubt.answers = self._shown, [*answers, *fixed]
        return doubt


def as_role(label: str, position: int, role: str, **values: object) -> Answer:
    return Phrase(f"statements.answer_{label}", **values), {"columns": [f"{position + 1}={role}"]}
