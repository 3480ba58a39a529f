"""Searches for what a question asks, in the light of the last one, and words the answer."""

import re
from collections.abc import Iterator

from assistant.agent.offline.saving import spoken_of
from assistant.agent.turn import Turn
from assistant.core.memory import Memory
from assistant.core.steps import Steps
from assistant.core.text import has_han
from assistant.operations.people.identities import Identities
from assistant.operations.people.questions import inquire, without_pronouns
from assistant.operations.people.records import named_in
from assistant.operations.recall.answers import Personal
from assistant.operations.recall.tools import search_memory
from assistant.search.question import subject_of
from assistant.search.recall import Recall
from assistant.store.conversations import Focus
from assistant.understand import templates

QUERY_LENGTH = 1000
NOTHING = Recall("nothing", [], [])
_YOURS = {"my": "your", "our": "your", "我们": "你们", "我": "你"}
_IT = re.compile(r"\b(?:it|that one|that|them|they)\b|它|[那这]个", re.I)


def answer(
    turn: Turn,
    question: str,
    *,
    everything: bool = False,
    card: bool = False,
    former: bool = False,
    follows_up: bool = False,
) -> Steps[tuple[Recall, list[str]]]:
    """What was found, and the lines of the reply. It sets the turn's focus and what it cites."""
    identities, question = Identities(turn.profile.store), question[:QUERY_LENGTH]
    query = without_pronouns(identities, question, spoken_of(turn, identities))
    if follows_up and query == question:
        query = _completed(turn, identities, question)
    inquiry = inquire(identities, query) if card else None
    flags = {"everything": everything or card or None, "former": former or None}
    asked = {"about": inquiry.words} if inquiry else {"query": query, **flags}
    result = yield from search_memory.step(turn.say("search.thought"), **asked)
    found = result.value or NOTHING
    people = found.names if isinstance(found, Personal) else []
    turn.focus = Focus("question", query, people=people, more=result.more)
    return found, quoted(turn, found, query) if result.value else [turn.outcome(result)]


def _completed(turn: Turn, identities: Identities, question: str) -> str:
    """A follow-up made whole: "and Anna's?" is the last question again, and "it" gets its subject."""
    previous = turn.previous
    earlier = (previous.focus.query or (previous.message if previous.saved else ""))[: QUERY_LENGTH // 2]
    new = (templates.match("search.and_for", question) or {}).get("other", question)
    old, named = (next(named_in(identities, text), None) for text in (earlier, new))
    if old and named and not subject_of(new[: named.mention.start] + new[named.mention.end :]):
        return (
            earlier[: old.mention.start]
            + new[named.mention.start : named.mention.end]
            + earlier[old.mention.end :]
        )
    if named and previous.focus.query and (own := re.search(r"\b(?:my|I)\b|我", earlier)):
        whose = new[named.mention.start : named.mention.end] + "'s" * (own[0] == "my")
        if not subject_of(new[: named.mention.start] + new[named.mention.end :]):
            return earlier[: own.start()] + whose + earlier[own.end() :]
    subject = " ".join(_telling_words(earlier))
    if subject and _IT.search(question):
        return _IT.sub(lambda _: subject, question, 1)
    is_a_fragment = new != question or len(subject_of(new)) <= 1
    return f"{subject} {new}".strip() if is_a_fragment else question


def _telling_words(text: str) -> Iterator[str]:
    for word in re.findall(r"[^\s,.?!，。？！]+", text):
        if kept := subject_of(word):
            yield "".join(kept) if has_han(word) else word


def quoted(turn: Turn, found: Recall, question: str = "") -> list[str]:
    """The lines of an answer from memories: the words first, then their source. One that is cut says so."""
    turn.cited += [memory.id for memory in found.offered]
    if not found.offered:
        return [turn.say("search.no_more") if found.before else _not_known(turn, question)]
    links = found.links if isinstance(found, Personal) else []
    answers = [memory for memory in found.offered if memory not in links]

    def line(memory: Memory) -> str:
        text, time_label = (
            turn.wording.sourced(memory, question or turn.message),
            found.time_labels.get(memory.id),
        )
        return turn.say(f"search.{time_label}", line=text) if time_label else text

    is_a_list = found.is_a_set or found.total > len(found.offered)
    lines = [("- " if is_a_list and found.total > 1 else "") + line(memory) for memory in answers]
    if found.confirms and not found.before:
        lines[0] = turn.say("search.confirmed", line=lines[0])
    if isinstance(found, Personal) and links:
        ids = turn.say("people.separator").join(f"#{link.id}" for link in links)
        lines.append(turn.say("people.going_by", name=found.name(turn.lang), ids=ids))
    left = [turn.say("search.left", count=found.after)] if found.after else []
    return [*_heading(turn, found, len(answers)), *lines, *left]


def _heading(turn: Turn, found: Recall, count: int) -> list[str]:
    if isinstance(found, Personal) and found.cards and not found.before:
        summary = found.summary(turn.lang)  # A bare name would only repeat the question.
        return [*summary, turn.say("people.told")] if summary != [found.name(turn.lang)] else []
    if found.before or found.after:
        return [turn.say("search.part", first=found.before + 1, last=found.before + count, total=found.total)]
    if found.verdict == "closest":
        return [turn.say("search.closest")]
    return [turn.say("search.in_order", count=count)] if found.is_a_set and count > 1 else []


def _not_known(turn: Turn, question: str) -> str:
    thing = (templates.match("search.thing", question) or {}).get("thing", "")
    is_a_name_for_it = re.match(r"(?i)(?:the|my|our) |\w+'s ", thing) or has_han(thing)
    if not is_a_name_for_it or len(thing) > 60 or has_han(thing) != (turn.lang == "zh"):
        return turn.say("search.nothing")
    yours = re.sub(r"(?i)\b(?:my|our)\b|我们?", lambda mine: _YOURS[mine[0].lower()], thing)
    return turn.say("search.nothing_on", thing=yours)
