"""Reads the matcher's examples, whose notation is in pairs/README.md. Run it to check some files."""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

MARKS = ("?", "?-", ">", ">-", "~", "~-", "%")


@dataclass
class Block:
    memory: str
    texts: defaultdict[str, list[str]]
    """By their marks."""


def lots_in(path: Path) -> list[list[Block]]:
    lots: list[list[Block]] = []
    of_the_set: list[str] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        mark, _, rest = line.strip().partition(" ")
        texts = [text.strip() for text in rest.split("|") if text.strip()]
        if mark == "#":
            lots.append([])
            of_the_set = []
        elif mark == "=":
            of_the_set = texts
        elif mark in MARKS and lots and lots[-1]:
            lots[-1][-1].texts[mark] += texts
        elif mark and (not lots or mark[0] in "?？>~～%" or "|" in line):
            raise ValueError(f"{path}:{number}: expected '# voice', a memory, or a mark and a space")
        elif mark:
            lots[-1].append(Block(line.strip(), defaultdict(list, {"?": [*of_the_set]})))
    return lots


if __name__ == "__main__":
    for name in sys.argv[1:]:
        blocks = [block for lot in lots_in(Path(name)) for block in lot]
        counts = Counter(mark for block in blocks for mark, texts in block.texts.items() for _ in texts)
        print(name, len(blocks), "memories;", ", ".join(f"{counts[mark]} {mark}" for mark in MARKS))
