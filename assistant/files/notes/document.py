"""What every reader makes of a file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime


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
    aliases: tuple[str, ...] = ()
    encoding: str | None = field(default=None, compare=False)
    """That of its file, unless it is UTF-8."""

    @property
    def text(self) -> str:
        """All that is below the title, with headings marked as in Markdown."""
        parts = []
        for section in self.sections:
            parts += [f"#{'#' * len(section.headings)} {name}" for name in section.headings[-1:]]
            parts.append(section.text.strip("\n"))
        lines = (line.rstrip() for line in "\n\n".join(parts).splitlines())
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def tick_box(is_ticked: bool) -> str:
    return "[x]" if is_ticked else "[ ]"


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
