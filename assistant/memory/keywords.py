"""The keyword index: how text is cut into terms, and BM25 over them."""

import re
from functools import cache
from itertools import pairwise
from typing import Any

from assistant.memory.database import Database
from assistant.memory.model import Filters, Memory
from assistant.text import HAN, folded

_RUNS = re.compile(f"([{HAN}]+)|([^\\W_{HAN}]+)")


@cache
def _stemmer() -> Any:
    import Stemmer

    return Stemmer.Stemmer("english")


def terms(text: str) -> list[str]:
    """Stems of words; for Chinese, which has no spaces, characters and pairs of them."""
    found: list[str] = []
    for chinese, word in _RUNS.findall(folded(text)):
        if word:
            found.append(_stemmer().stemWord(word))
        else:
            found += [*chinese, *map("".join, pairwise(chinese))]
    return found


def index(database: Database, memory: Memory) -> None:
    database.execute(
        "INSERT OR REPLACE INTO keywords (rowid, terms) VALUES (?, ?)",
        [memory.id, " ".join(terms(" ".join([memory.text, *memory.tags])))],
    )


def matches(database: Database, query: str, filters: Filters, limit: int) -> dict[int, float]:
    """The best scores by memory id."""
    expression = " OR ".join(f'"{term}"' for term in list(dict.fromkeys(terms(query)))[:200])
    if not expression:
        return {}
    condition, parameters = filters.sql()
    rows = database.rows(
        f"""SELECT memories.id, -keywords.rank FROM keywords CROSS JOIN memories ON memories.id = keywords.rowid
            WHERE keywords MATCH ? AND {condition} ORDER BY keywords.rank LIMIT ?""",
        [expression, *parameters, limit],
    )
    return {memory_id: score for memory_id, score in rows}
