"""The keyword index: how text is cut into terms, and BM25 over them."""

import math
import re
from collections.abc import Iterable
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


def rarity(database: Database, terms: Iterable[str]) -> dict[str, float]:
    """Each term's inverse document frequency: always above zero, and highest if no memory holds it."""
    total = database.value("SELECT count(*) FROM memories")
    counts = {term: database.value("SELECT doc FROM keyword_counts WHERE term = ?", [term]) for term in terms}
    return {term: math.log((total + 1) / ((count or 0) + 0.5)) for term, count in counts.items()}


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
