"""Parts the answer from reasoning that a model writes in its text, wherever the stream splits a tag."""

from collections.abc import Callable

from assistant.core.resources import table
from assistant.core.text import well_formed

Listener = Callable[[str], None]


def reasoning_tags() -> dict[str, str]:
    """Each opening tag with its closing one."""
    return dict(table("data/model_replies.toml")["reasoning_tags"])


class TextCollector:
    """Collects the answer or the reasoning, and passes it on from its first visible character."""

    def __init__(self, listener: Listener | None) -> None:
        self._listener = listener
        self.pieces: list[str] = []

    def add(self, piece: str) -> None:
        if piece := well_formed(piece if self.pieces else piece.lstrip()):
            self.pieces.append(piece)
            if self._listener:
                self._listener(piece)

    def __str__(self) -> str:
        return "".join(self.pieces).rstrip()


class TagReader:
    """Reasoning leads the text, and ends at its closing tag.

    Some chat templates put the opening tag in the prompt. What looked like the answer then proves to be
    reasoning, and `on_void` is called. `quoted` says that a lone closing tag may just be a quotation.
    """

    def __init__(
        self, text: TextCollector, reasoning: TextCollector, on_void: Callable[[], None], quoted: bool
    ) -> None:
        self._text, self._reasoning, self._on_void, self._quoted = text, reasoning, on_void, quoted
        self._tags = reasoning_tags()
        self._channel: TextCollector | None = None
        self._awaited: list[str] = []
        self._held = ""

    def add(self, piece: str) -> None:
        self._held += piece
        if self._channel is None and not self._start():
            return
        held = self._held
        if found := [(held.find(tag), tag) for tag in self._awaited if tag in held]:
            at, tag = min(found)
            self._awaited = []
            is_in_code = (held[:at] or "".join(self._text.pieces[-1:])).endswith("`")
            if self._channel is self._reasoning or not (tag in self._tags or is_in_code):
                self._close(held[:at])
                held = held[at + len(tag) :]
        begun = (n for tag in self._awaited for n in range(1, len(tag)) if held.endswith(tag[:n]))
        end = len(held) - max(begun, default=0)
        (self._channel or self._text).add(held[:end])
        self._held = held[end:]

    def flush(self) -> None:
        (self._channel or self._text).add(self._held)
        self._held = ""

    def _start(self) -> bool:
        self._held = held = self._held.lstrip()
        if any(tag.startswith(held) for tag in self._tags):
            return False
        if opening := next(filter(held.startswith, self._tags), None):
            self._channel, self._awaited = self._reasoning, [self._tags[opening]]
            self._held = held.removeprefix(opening)
        else:
            self._channel = self._text
            # An opening tag further on shows that the answer is about tags.
            if not (self._quoted or self._reasoning.pieces):
                self._awaited = [*self._tags, *self._tags.values()]
        return True

    def _close(self, thought: str) -> None:
        if shown := "".join(self._text.pieces):
            self._text.pieces.clear()
            self._on_void()
        self._reasoning.add(shown + thought)
        self._channel = self._text
