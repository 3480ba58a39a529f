"""What every reader makes of a file, and how it says that it cannot."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from assistant.catalogue import Phrase


class SkippedError(Exception):
    """A file, folder or page cannot be read. The cause names a `cause_` entry of the catalogue."""

    def __init__(self, cause: str, detail: object = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = str(detail)

    @property
    def phrase(self) -> Phrase:
        return Phrase(f"notes.cause_{self.cause}", detail=self.detail)


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class Section:
    text: str
    headings: tuple[str, ...] = ()
    """Outermost first."""
    page: int | None = None


@dataclass(frozen=True)
class Document:
    sections: list[Section]
    title: str = ""
    tags: tuple[str, ...] = ()
    written: datetime | None = None


def outlined(blocks: Iterable[Heading | str], title: str = "") -> Document:
    """Groups paragraphs under their headings. A sole top heading that opens the text is its title."""
    kept = [block for block in blocks if (block.text if isinstance(block, Heading) else block.strip())]
    tops = [block for block in kept if isinstance(block, Heading) and block.level == 1]
    if len(tops) == 1 and kept[0] is tops[0] and tops[0].text.casefold().startswith(title.casefold()):
        title, kept = tops[0].text, kept[1:]
    groups: list[tuple[list[Heading], list[str]]] = [([], [])]
    for block in kept:
        if isinstance(block, Heading):
            groups.append(([*(above for above in groups[-1][0] if above.level < block.level), block], []))
        else:
            groups[-1][1].append(block)
    sections = [
        Section("\n\n".join(texts), tuple(heading.text for heading in path)) for path, texts in groups
    ]
    return Document(sections, title)
