"""People: who is who, what holds of them now, and the answers to questions about them."""

from assistant.operations.people.records import Detail, is_anothers_habit, names_of, told_of
from assistant.operations.people.values import Retired, retire_outdated, stands_apart

__all__ = ["Detail", "Retired", "is_anothers_habit", "names_of", "retire_outdated", "stands_apart", "told_of"]
