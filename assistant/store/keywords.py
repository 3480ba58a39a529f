"""The keyword index: which memories hold which terms."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate

from assistant.core.memory import OWN_KINDS, Filters, Kind, Memory
from assistant.store.database import Database
from assistant.store.filters import condition_of
from assistant.understand.terms import speakers, terms

RANKED_ROWS = 2000
"""About how many rows a search may rank. Terms that would bring more only narrow the choice."""
_LONGEST_ORIGINAL = 400

# Marks are indexed beside a memory's terms. No text yields a term with this sign.
_MARK = "§"
_OWN = _MARK * 2
# Taking the newest lets the index stop at the limit, however many rows match.
_NEWEST = "keywords.rowid DESC"


def spoken_by(term: str) -> str:
    """The mark on messages whose speaker has this term in their name."""
    return _MARK + term


def index(database: Database, memory: Memory) -> None:
    found = terms(" ".join([memory.searched, *memory.tags, *(each.name for each in memory.attachments)]))
    # What the user said is found by their own words, however it was stored.
    said = (memory.original or "")[:_LONGEST_ORIGINAL] if memory.kind is not Kind.TODO else ""
    beside = [*(memory.about if "about" in memory.given else ()), memory.list or "", said]
    found += sorted(set(terms(" ".join(beside))) - set(found))
    if memory.kind in OWN_KINDS:
        found.append(_OWN)
    if memory.speaker and memory.speaker not in speakers("user"):
        found += [spoken_by(term) for term in terms(memory.speaker) if len(term) > 1]
    database.execute(
        "INSERT OR REPLACE INTO keywords (rowid, terms) VALUES (?, ?)", [memory.id, " ".join(found)]
    )


def indexed(database: Database, memory_ids: Iterable[int]) -> dict[int, Counter[str]]:
    """How often each memory holds each of its terms and marks."""
    rows = database.rows(
        "SELECT rowid, terms FROM keywords WHERE rowid IN (SELECT value FROM json_each(?))",
        [json.dumps(list(memory_ids))],
    )
    return defaultdict(Counter, {memory_id: Counter(held.split()) for memory_id, held in rows})


def holders(database: Database, terms: Iterable[str]) -> dict[str, int]:
    """How many memories hold each term."""
    return {
        term: database.value("SELECT doc FROM keyword_counts WHERE term = ?", [term]) or 0 for term in terms
    }


def holding_each(database: Database, groups: Iterable[set[str]], filters: Filters, limit: int) -> list[int]:
    """The memories that hold a term of every group, newest first."""
    either = [" OR ".join(f'"{term}"' for term in group) for group in groups if group]
    expression = " AND ".join(f"({each})" for each in either)
    return _matching(database, expression, filters, _NEWEST, limit) if either else []


def _matching(database: Database, expression: str, filters: Filters, order: str, limit: int) -> list[int]:
    condition, parameters = condition_of(filters)
    return database.column(
        f"""SELECT memories.id FROM keywords CROSS JOIN memories ON memories.id = keywords.rowid
            WHERE keywords MATCH ? AND {condition} ORDER BY {order} LIMIT ?""",
        [expression, *parameters, limit],
    )


def candidates(database: Database, counts: dict[str, int], filters: Filters, limit: int) -> set[int]:
    """Memories worth scoring for terms with these numbers of holders.

    The user's own are sought apart, so that no number of notes can crowd them out.
    """
    rarest_first = sorted(filter(counts.get, counts), key=counts.__getitem__)
    affordable = sum(rows <= RANKED_ROWS for rows in accumulate(counts[term] for term in rarest_first))
    rare, common = rarest_first[:affordable], rarest_first[affordable:]

    def matching(joint: str, sought: list[str], order: str) -> set[int]:
        found: set[int] = set()
        expression = joint.join(f'"{term}"' for term in sought)
        for each in (expression, f'"{_OWN}" AND ({expression})') if sought else ():
            found.update(rows := _matching(database, each, filters, order, limit))
            if len(rows) < limit:
                break
        return found

    found = matching(" OR ", rare, "keywords.rank") | matching(" AND ", common[:3], _NEWEST)
    return found if len(found) >= limit else found | matching(" OR ", common, _NEWEST)
