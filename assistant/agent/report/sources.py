"""A report's sources: listing them, and checking a draft's citations against them."""

import re
from collections.abc import Iterable
from datetime import date
from zoneinfo import ZoneInfo

from assistant.core.context import Context
from assistant.core.dates import extent
from assistant.core.memory import Kind, Memory
from assistant.render.quotes import Wording

Sources = dict[str, str]
"""A line for each, by the way it is cited: `#12`, or a page's address."""

_CITATION = re.compile(r"(?<![&#])#[0-9]+|https?://[!-~]+")
_SENTENCE = re.compile(
    r"[^\n]+?(?:(?:[.!?](?=\s|[\[(]#)|[。！？])(?:\s?[\[(（]#[^\])）\n]*[\])）])*|$)", re.MULTILINE
)


def quoted(context: Context, memories: Iterable[Memory], about: str) -> Sources:
    wording = Wording.of(context)
    return {f"#{memory.id}": wording.quote(memory, about) for memory in memories}


def memory_ids(keys: Iterable[str]) -> list[int]:
    return [int(key[1:]) for key in keys if key.startswith("#")]


def worth_listing(seen: list[Memory], related: list[Memory]) -> list[Memory]:
    """Without a draft, the researchers' weak hits are left out, unless there is nothing else."""
    return [memory for memory in seen if memory in related] or seen


def listing(context: Context, memories: list[Memory], pages: list[str]) -> tuple[str, list[int]]:
    """The sources by kind and then by date, and their ids in that order."""
    kinds, wording = list(Kind), Wording.of(context)
    ordered = sorted(memories, key=lambda m: (kinds.index(m.kind), _day(m, context.zone), m.when or "", m.id))
    groups: dict[str, list[str]] = {}
    for memory in ordered:
        groups.setdefault(f"report.kind_{memory.kind}", []).append(wording.quote(memory))
    sections = [
        section(context.say(key), lines) for key, lines in (groups | {"report.web": pages}).items() if lines
    ]
    return "\n\n".join(sections) or context.say("report.nothing"), [memory.id for memory in ordered]


def section(title: str, lines: Iterable[str]) -> str:
    return "\n".join([f"## {title}\n", *(f"- {line}" for line in lines)])


def _day(memory: Memory, zone: ZoneInfo) -> date:
    return (
        extent(memory.schedule, zone).first if memory.schedule else memory.last_said.astimezone(zone).date()
    )


def citations(text: str, sources: Sources) -> tuple[list[str], list[str]]:
    """Those that exist, and those that do not. An order's `#4411` that a source holds is neither."""
    in_sources = {_trimmed(found) for line in sources.values() for found in _CITATION.findall(line)}
    pages = {_trimmed(key): key for key in sources}
    named = dict.fromkeys(map(_trimmed, _CITATION.findall(text)))
    invented = [key for key in named if key not in pages and key not in in_sources]
    return [pages[key] for key in named if key in pages], invented


def _trimmed(citation: str) -> str:
    """An address without the Markdown and punctuation around it."""
    return re.split(r"\]\(|\]\[|[<>\"]", citation)[0].rstrip(".,;:!?)]*_'")


def without(text: str, invented: list[str]) -> str:
    """The text without the sentences that rest on these citations."""

    def kept(sentence: re.Match[str]) -> str:
        is_unfounded = any(_trimmed(found) in invented for found in _CITATION.findall(sentence[0]))
        return "" if is_unfounded else sentence[0]

    return re.sub(r"\n{3,}", "\n\n", _SENTENCE.sub(kept, text)).strip()
