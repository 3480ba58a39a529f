"""A titled text in parts, which knows the memories that it shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from assistant.core.context import Context
from assistant.core.memory import Memory
from assistant.core.text import shortened
from assistant.render.current import shown_text


@dataclass
class Digest:
    context: Context
    title: str
    parts: list[tuple[str, list[str]]] = field(default_factory=list)
    """Each is a heading, which may be empty, and its lines."""
    shown: list[Memory] = field(default_factory=list)

    def add(
        self, key: str, memories: Sequence[Memory], line: Callable[[Memory], str], most: int, count: int = 0
    ) -> None:
        """A part with a line for each memory, unless there are none. `count` includes any not passed."""
        lines = [f"- {line(memory)}" for memory in memories[:most]]
        if left := max(count, len(memories)) - len(lines):
            lines.append(self.context.say("memory.and_more", count=left))
        if memories:
            self.parts.append((self.context.say(key), lines))
            self.shown += memories[:most]

    def line(self, memory: Memory, length: int = 70) -> str:
        return f"#{memory.id} {shortened(shown_text(memory, self.context.lang), length)}"

    @property
    def text(self) -> str:
        parts = ("\n".join(filter(None, [heading, *lines])) for heading, lines in self.parts)
        return "\n\n".join([self.title, *parts])

    def as_json(self) -> dict[str, object]:
        cited = list(dict.fromkeys(memory.id for memory in self.shown))
        sections = [{"heading": heading, "lines": lines} for heading, lines in self.parts]
        parts = {"title": self.title, "sections": sections}
        return {"text": self.text, **parts, "cited": cited, "warnings": self.context.warned()}
