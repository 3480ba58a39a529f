"""Reads the labelled messages. `messages/README.md` describes the notation."""

import re
import sys
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from assistant.understand.labels import FLAGS, OPERATIONS, TAGS

_SPAN = re.compile(r"\[(\w+) ([^\[\]]+)\]")


@dataclass(frozen=True)
class Part:
    """One request. Its pieces are (tag, words), with an empty tag between spans."""

    operation: str
    flags: tuple[str, ...]
    pieces: tuple[tuple[str, str], ...]

    @property
    def text(self) -> str:
        return "".join(words for _, words in self.pieces)


@dataclass(frozen=True)
class Example:
    parts: tuple[Part, ...]
    after: str = ""
    """The operation of the turn before."""
    marks_people: bool = True
    marks_spans: bool = True


def read_line(line: str) -> Example:
    after = ""
    if line.startswith("@"):
        after, _, line = line[1:].partition(" ")
        _check([after], OPERATIONS)
    return Example(tuple(map(_read_part, line.split("||"))), after)


def read_lot(path: Path) -> list[Example]:
    examples, faults = [], []
    lines = path.read_text(encoding="utf-8").splitlines()
    marks = {
        f"marks_{what.lower()}": f"# {what} are not marked." not in lines for what in ("People", "Spans")
    }
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith("#"):
            try:
                examples.append(replace(read_line(line), **marks))
            except ValueError as fault:
                faults.append(f"{path}:{number}: {fault}")
    if faults:
        raise ValueError("\n".join(faults))
    return examples


def _read_part(written: str) -> Part:
    labels, _, text = (side.strip() for side in written.partition("|"))
    if not (labels and text) or re.search(r"[\[\]|]", _SPAN.sub("", text)):
        raise ValueError("expected `operation | text`, with spans that close and do not nest")
    operation, *flags = labels.split()
    split = ["", *_SPAN.split(text)]
    pieces = [(split[0], split[1])]
    for at in range(2, len(split), 3):
        pieces += [(split[at], split[at + 1]), ("", split[at + 2])]
    _check(operation.split("/"), OPERATIONS)
    _check(flags, FLAGS)
    _check([tag for tag, _ in pieces if tag], TAGS)
    return Part(operation, tuple(flags), tuple(piece for piece in pieces if piece[1]))


def _check(labels: list[str], known: tuple[str, ...]) -> None:
    if unknown := [label for label in labels if label not in known]:
        raise ValueError(f"unknown label {unknown[0]!r}")


def main() -> None:
    try:
        examples = [example for name in sys.argv[1:] for example in read_lot(Path(name))]
    except ValueError as faults:
        sys.exit(str(faults))
    parts = [part for example in examples for part in example.parts]
    print(len(examples), "messages")
    print(dict(Counter(part.operation for part in parts).most_common()))
    print(dict(Counter(flag for part in parts for flag in part.flags).most_common()))
    print(dict(Counter(tag for part in parts for tag, _ in part.pieces if tag).most_common()))


if __name__ == "__main__":
    main()
