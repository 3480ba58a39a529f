"""Answers a question from memories, knowing who is who."""

from dataclasses import dataclass, replace
from typing import Any

from assistant.core.catalogue import Language, say
from assistant.core.memory import Filters, Memory
from assistant.core.text import has_han
from assistant.operations.people.directory import current_card
from assistant.operations.people.identities import Identities
from assistant.operations.people.questions import Inquiry, inquire
from assistant.operations.people.records import PersonRecord
from assistant.profile import Profile
from assistant.search.question import AskedQuestion, subject_of
from assistant.search.recall import Recall, in_order, recall
from assistant.store import lookups
from assistant.store.structure import claims
from assistant.understand.encoder import labels_of
from assistant.understand.labels import KEPT

MOST_NAMES = 3


@dataclass(frozen=True, kw_only=True)
class Personal(Recall):
    """The answer to a question about somebody who is known."""

    names: list[str]
    links: list[Memory]
    """Those of the offered memories that only show who was meant."""
    cards: list[PersonRecord]

    def name(self, lang: Language) -> str:
        return say(lang, "people.separator").join(self.names)

    def summary(self, lang: Language) -> list[str]:
        """The cards' values or, after a question, who was meant."""
        lines = [line for card in self.cards for line in card.lines(lang)]
        return lines or [say(lang, "people.meant", name=self.name(lang))]


def answers(
    profile: Profile,
    query: str,
    filters: Filters,
    about: str | None = None,
    limit: int | None = None,
    offset: int = 0,
    everything: bool = False,
    former: bool = False,
) -> Recall:
    """A page of what answers the query or, with none, of what passes the filters or is about the person."""
    inquiry = inquire(Identities(profile.store), query, about) if query or about else None
    text = inquiry.text if inquiry else f"{about or ''} {query}".strip()
    asked = AskedQuestion(text, profile.context.now(), everything or bool(about and not query), former)
    if not inquiry:
        return _with_replies(profile, recall(profile, asked, filters, limit, offset))
    if not query:
        return _cards(profile, inquiry, filters).page(limit, offset)
    called = inquiry.called()
    asked.reworded = {memory: inquiry.with_name(name) for memory, name in called.items()}
    names = [name for name in dict.fromkeys(called.values()) if name != inquiry.words]
    asked.also_sought = " ".join(names[:MOST_NAMES])
    is_only_about_them = not subject_of(asked.undated(inquiry.with_name(" ")))
    if inquiry.wants_a_name and (introductions := inquiry.introductions()):
        # Somebody else may hold the role by now, in words that made no claim to it.
        asked.reworded, asked.also_sought = {}, ""
        current = recall(profile, asked, filters) if inquiry.reference.path else None
        is_news = current and current.time_labels.get(introductions[0].id) == "earlier"
        found = current if current and is_news else Recall("answer", introductions, [])
    elif is_only_about_them and (asked.is_for_a_set or asked.period) and called:
        found = in_order(profile, asked, _passing(profile, [*called], filters), []).page(limit, offset)
    else:
        found = _with_replies(profile, recall(profile, asked, filters, limit, offset))
    is_whole, is_described = not (found.before or found.after), inquiry.words not in f"{about} {query}"
    renamed = [
        m for m in found.offered if is_whole and m in called and (is_described or called[m] != inquiry.words)
    ]
    links = [m for m in inquiry.links(renamed) if m not in found.offered] if renamed else []
    whole: dict[str, Any] = vars(found) | {"offered": [*found.offered, *links]}
    return Personal(**whole, names=inquiry.names, links=links, cards=[])


def _cards(profile: Profile, inquiry: Inquiry, filters: Filters) -> Personal:
    cards = [
        current_card(profile, inquiry.identities, route, has_han(inquiry.text)) for route in inquiry.routes
    ]
    links = [link for card in cards for link in card.links]
    told = _passing(profile, [memory for card in cards for memory in card.memories], filters)
    offered = [*dict.fromkeys([*told, *links])]
    return Personal(
        "answer" if offered else "nothing",
        offered,
        [],
        is_a_set=True,
        names=inquiry.names,
        links=[],
        cards=cards,
    )


def _passing(profile: Profile, memories: list[Memory], filters: Filters) -> list[Memory]:
    kept = claims.passing(profile.database, [memory.id for memory in memories], filters)
    return [memory for memory in memories if memory.id in kept]


def _with_replies(profile: Profile, found: Recall) -> Recall:
    """An imported question matches a question well, but what answers it is the next message."""
    if found.is_a_set or found.after:  # The next page starts at the count of this one.
        return found
    quoted = []
    for memory in found.offered:
        quoted.append(memory)
        parts = (memory.thread and labels_of(memory.text)) or []
        if memory.thread and (not parts or parts[-1].operation not in KEPT):
            quoted += profile.store.many(lookups.thread(profile.database, memory.thread, memory.id, limit=1))
    return replace(found, offered=[*dict.fromkeys(quoted)])
