"""The keyword index: how text is cut into terms, and which memories hold them."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

from assistant.memory.database import Database
from assistant.memory.model import Filters, Kind, Memory
from assistant.resources import table
from assistant.text import HAN, folded

WORDS = "data/search_words.toml"
OWN_KINDS = (Kind.FACT, Kind.EVENT, Kind.TODO)
"""What the user said in order to have it kept, as against files and imported conversations."""

RANKED_ROWS = 2000
"""About how many rows a search may rank. Terms that would bring more only narrow the choice."""
LONGEST_WORD = 64

# Marks are indexed beside a memory's terms. No text yields a term with this sign.
_MARK = "§"
_OWN = _MARK * 2
_RUNS = re.compile(f"([{HAN}]+)|([^\\W_{HAN}]+)")
_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")
_GROUPED_DIGITS = re.compile(r"(?<!\d)\d++(?:[- ]\d{2,}+)++")
_ACCENTS = re.compile("[\u0300-\u036f]")


def terms(text: str) -> list[str]:
    """Stems of words; for Chinese, which has no spaces, characters and pairs of them."""
    return [term for word in words(text) for term in terms_of(word)]


def words(text: str) -> Iterator[str]:
    """What `terms` are made from, folded but not yet stemmed."""
    text = folded(text)
    for chinese, word in _RUNS.findall(text):
        if word:
            yield word[:LONGEST_WORD]
        else:
            yield from chinese
            yield from map("".join, pairwise(chinese))
    # People group the digits of one phone number in many ways.
    for number in _GROUPED_DIGITS.findall(text):
        yield re.sub("[- ]", "", number)[:LONGEST_WORD]


@lru_cache(maxsize=50_000)
def terms_of(word: str) -> tuple[str, ...]:
    """A word's stem or, for such as inv20417, the word and its parts."""
    parts = _LETTERS_OR_DIGITS.findall(word)
    if len(parts) > 1:
        return word, *map(_stem, parts)
    return (_stem(word),)


def best_start(text: str, length: int, weights: Mapping[str, float]) -> int:
    """Where the stretch of this length begins that holds the most weight of these terms."""
    if len(text) <= length:
        return 0
    starts = range(0, len(text) - length // 2, length // 2)
    return max(starts, key=lambda at: sum(weights.get(t, 0) for t in set(terms(text[at : at + length]))))


def _stem(word: str) -> str:
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    if not plain.isascii():
        return plain
    stem: str = _stemmer().stemWord(_base_forms().get(plain, plain))
    return _usual_stems().get(stem, stem)


@cache
def _stemmer() -> Any:
    import Stemmer

    return Stemmer.Stemmer("english")


@cache
def _base_forms() -> dict[str, str]:
    groups = [group.split() for group in table(WORDS)["irregular"].split(",")]
    return {form: group[0] for group in groups for form in group}


@cache
def _usual_stems() -> dict[str, str]:
    groups = [_stemmer().stemWords(group.split()) for group in table(WORDS)["same"].split(",")]
    return {stem: group[0] for group in groups for stem in group}


def spoken_by(term: str) -> str:
    """The mark on messages whose speaker has this term in their name."""
    return _MARK + term


def index(database: Database, memory: Memory) -> None:
    found = terms(" ".join([memory.text, *memory.tags]))
    if memory.kind in OWN_KINDS:
        found.append(_OWN)
    if memory.speaker and memory.speaker not in table(WORDS)["speakers"]["user"]:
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


def candidates(database: Database, counts: dict[str, int], filters: Filters, limit: int) -> set[int]:
    """Memories worth scoring for terms with these numbers of holders.

    The user's own are sought apart, so that no number of notes can crowd them out.
    """
    rarest_first = sorted(filter(counts.get, counts), key=counts.__getitem__)
    affordable = sum(rows <= RANKED_ROWS for rows in accumulate(counts[term] for term in rarest_first))
    rare, common = rarest_first[:affordable], rarest_first[affordable:]
    condition, parameters = filters.sql()

    def matching(joint: str, sought: list[str], order: str) -> set[int]:
        found: set[int] = set()
        expression = joint.join(f'"{term}"' for term in sought)
        for each in (expression, f'"{_OWN}" AND ({expression})') if sought else ():
            rows = database.rows(
                f"""SELECT memories.id FROM keywords CROSS JOIN memories ON memories.id = keywords.rowid
                    WHERE keywords MATCH ? AND {condition} ORDER BY {order} LIMIT ?""",
                [each, *parameters, limit],
            )
            found.update(row[0] for row in rows)
            if len(rows) < limit:
                break
        return found

    # Taking the newest lets the index stop at the limit, however many rows match.
    newest = "keywords.rowid DESC"
    found = matching(" OR ", rare, "keywords.rank") | matching(" AND ", common[:3], newest)
    return found if len(found) >= limit else found | matching(" OR ", common, newest)
