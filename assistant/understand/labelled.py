"""A stretch of a message with the labels that were found in it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True, slots=True)
class Span:
    tag: str
    start: int
    end: int
    text: str
    confidence: float = 1.0

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end

    def distance(self, other: "Span") -> int:
        return max(other.start - self.end, self.start - other.end)

    def shifted(self, by: int) -> "Span":
        return replace(self, start=self.start + by, end=self.end + by)


@dataclass(frozen=True)
class Labelled:
    """The words of one request. Its spans count from its own start."""

    text: str
    offset: int
    chances: Mapping[str, float]
    flags: Mapping[str, float] = field(default_factory=dict)
    spans: tuple[Span, ...] = ()
    people: tuple[Span, ...] = ()

    @property
    def operation(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)

    def chance_of(self, operations: Iterable[str]) -> float:
        return sum(self.chances.get(operation, 0) for operation in operations)

    def narrowed(self, operations: Iterable[str]) -> "Labelled":
        """The same words, given that they are one of these operations."""
        chances = {operation: self.chances.get(operation, 0) + 1e-9 for operation in operations}
        return replace(self, chances={name: each / sum(chances.values()) for name, each in chances.items()})

    def has(self, flag: str) -> bool:
        return self.flags.get(flag, 0) > 0.5

    def likeliest(self, flags: Iterable[str], at_least: float = 0.5) -> str | None:
        best = max(flags, key=lambda flag: self.flags.get(flag, 0))
        return best if self.flags.get(best, 0) >= at_least else None

    def tagged(self, *tags: str) -> list[Span]:
        return [span for span in self.spans if span.tag in tags]

    def texts(self, *tags: str) -> tuple[str, ...]:
        return tuple(span.text for span in self.tagged(*tags))

    def words(self, *tags: str) -> str:
        """All the spans with these tags, as one phrase."""
        return " ".join(self.texts(*tags))
