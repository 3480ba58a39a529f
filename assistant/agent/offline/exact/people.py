"""Statements whose pronouns mean somebody spoken of before, and questions about people."""

from dataclasses import replace
from functools import cached_property

from assistant.agent.offline.answers import Answers
from assistant.agent.offline.changes import Changes
from assistant.agent.turn import Turn
from assistant.core.memory import Memory
from assistant.core.steps import Plan
from assistant.core.text import has_han
from assistant.operations.people.descriptions import described
from assistant.operations.people.identities import Circle
from assistant.operations.people.questions import Inquiry, Personal, inquire
from assistant.operations.people.records import Named, meant_by, named_in, routes_to, salient
from assistant.operations.recall.tools import search_memory
from assistant.understand import templates
from assistant.understand.intents import Intent, Request
from assistant.understand.reader.claims import reading

TURNS_BACK = 3
MOST_QUOTED, MOST_NEAR = 40, 3
_READ = (Intent.statement, Intent.todo, Intent.question, Intent.unclear, Intent.task, Intent.chatter)


def handle(turn: Turn, request: Request) -> Plan | None:
    if len(request.text) > templates.LONGEST_TEXT or request.about_packing or request.ids:
        return None
    if request.intent not in _READ:
        return None
    reader = _Reader(turn, request)
    return reader.description() or reader.terse() or reader.statement() or reader.question()


class _Reader:
    """Each public method gives the plan for one kind of message, or None if it is not of that kind."""

    def __init__(self, turn: Turn, request: Request) -> None:
        self.turn, self.request, self.text = turn, request, request.text
        self.circle = Circle(turn.profile.store)

    def description(self) -> Plan | None:
        """ "The one who is 34, what is their hobby?" is one question, though it opens like a statement."""
        turn, last = self.turn, self.turn.requests[-1]
        if last.intent is not Intent.question and not last.text.endswith(("?", "？")):
            return None
        if described(self.circle, last.text):
            return self._answer(last.text, None) if self.request is last else None
        if not turn.requests[1:] or not described(self.circle, turn.message):
            return None
        self.text = turn.message
        return self._quoting(turn.message) if self.request is last else _silence()

    def terse(self) -> Plan | None:
        """ "Ivo's number" asks, though no word in it says so."""
        named = self._named()[:1]
        framed = _framed(self.text, named)
        if not (named and (templates.says("people.terse", framed) or templates.says("people.card", framed))):
            return None
        self.request = replace(self.request, intent=Intent.question)
        return self.question() or (
            Answers(self.turn).answer(self.request) if self.turn.mode == "offline" else None
        )

    def statement(self) -> Plan | None:
        """Gives the save what the sentence does not tell: whom "she" means, and which words are names."""
        turn, request, known = self.turn, self.request, self.circle.known
        is_told = request.intent in (Intent.statement, Intent.todo)
        if turn.mode == "model" or not (is_told or not templates.find("people.asking", request.said)):
            return None
        informed, meant = reading(self.text, (), known), None
        adds_a_detail = turn.previous.saved and templates.says("people.adds_a_detail", self.text)
        if pronoun := informed.wanted or (not informed.people and adds_a_detail and "they"):
            meant = meant_by(self.circle, pronoun, self._recent)
        if meant:
            informed = reading(self.text, (meant.written(informed.is_chinese),), known)
        alone = reading(self.text)
        is_informed = informed.about and (informed.about, informed.claims) != (alone.about, alone.claims)
        if is_told:
            return Changes(turn).save(request, informed.about) if is_informed else None
        if not informed.claims or request.intent in (Intent.task, Intent.chatter):
            return None
        told = replace(request, intent=Intent.statement)
        return Changes(turn).save(told, informed.about if is_informed else ())

    def question(self) -> Plan | None:
        if self.request.intent in (Intent.statement, Intent.todo):
            return None
        if having := templates.match("people.having", self.text):
            chinese = has_han(self.text)
            about = having["owner"] + ("的" if chinese else "'s ") + having["who"]
            if routes_to(self.circle, about):
                self.text = f"{about}是谁" if chinese else f"who is {about}"
        everybody = self._named()
        if not (everybody and everybody[0].routes):
            return None
        named = everybody[0]
        about, framed = self._words_for(named), _framed(self.text, [named])
        if templates.says("people.card", framed) or (framed.strip("?？") == "@" and not named.reference.path):
            return self._card(about) if inquire(self.circle, about, "") else None
        several = [each for each in everybody if each.routes]
        if several[1:] and templates.find("people.several", _framed(self.text, several)):
            about = " & ".join(map(self._words_for, several))
        return self._answer(about, named)

    def _named(self) -> list[Named]:
        found = named_in(self.circle, self.text, self._recent)
        return [each for each in found if each.routes or each.mention.is_sure]

    def _words_for(self, named: Named) -> str:
        mention = named.mention
        return (
            self.text[mention.start : mention.end]
            if mention.role
            else named.reference.written(has_han(self.text))
        )

    @cached_property
    def _recent(self) -> list[str]:
        """Those last spoken of, the likeliest meaning of a pronoun first."""
        turn, circle = self.turn, self.circle

        def in_memories(ids: list[int]) -> list[str]:
            return [name for m in circle.store.many(ids[::-1]) for name in salient(circle, m.text, m.about)]

        found = in_memories(turn.saved)
        for past in reversed(turn.conversation.last_turns(TURNS_BACK)):
            found += past.focus.people or in_memories(past.saved) or salient(circle, past.message, ())
        return found

    def _answer(self, about: str, named: Named | None) -> Plan | None:
        found = inquire(self.circle, about, self.text)
        if found is None:
            return None
        is_indirect = named is None or bool(found.links) or found.wants_a_name or found.confirms
        if found.answers and (found.detail or is_indirect):
            return self._quoting(about)
        if self.turn.mode == "model" or self.request.intent is not Intent.question:
            return None
        if named is None:
            return self._quoting(about) if found.detail else None
        return self._searching(about, found, named)

    def _quoting(self, about: str) -> Plan:
        turn, query = self.turn, None if about == self.text else self.text
        result = yield from search_memory.step(
            turn.say("people.thought", name=about), query=query, about=about
        )
        if not isinstance(result.value, Personal):
            return turn.quoting(result)
        found = result.value.inquiry
        turn.focus.topic, turn.focus.query, turn.focus.people = "question", self.text, found.references
        lines = [turn.say("search.confirmed")] * found.confirms
        if found.answers:
            lines += self._quotes(turn.say("planner.answer", count=len(found.answers)), found.answers)
        elif not found.memories or found.is_exact:
            return turn.say("planner.nothing")
        else:
            near = (found.near or found.memories)[:MOST_NEAR]
            lines += self._quotes(turn.say("people.not_sure", name=found.name), near)
        return "\n".join([*lines, *self._links(found)])

    def _searching(self, about: str, found: Inquiry, named: Named) -> Plan:
        """The general search knows notes and paraphrases. It is asked as typed, then by each other name."""
        turn, mention, already = self.turn, named.mention, len(self.turn.cited)
        others = [name for name in found.names if name.lower() not in self.text.lower()][:2]
        reworded = [f"{self.text[: mention.start]}{name}{self.text[mention.end :]}" for name in others]
        # A sentence that only says who somebody is holds the question's words, and not its answer.
        leading = self.circle.store.many(link for route in found.routes for link in route.links)
        way = {memory.id for memory in leading if memory not in found.near and len(found.memories) > 1}
        closest: tuple[str, list[int]] | None = None
        for text in (self.text, *reworded):
            reply = yield from Answers(turn).answer(replace(self.request, text=text))
            cited = self.circle.store.many(turn.cited[already:])
            turn.focus.people = found.references
            is_sure = any(getattr(step.result.value, "verdict", "") == "answer" for step in turn.steps[-2:])
            is_only_the_way = bool(cited) and {memory.id for memory in cited} <= way
            if not (is_only_the_way or any(map(found.is_beside_the_point, cited))):
                is_theirs = {memory.id for memory in cited} <= {memory.id for memory in found.memories}
                if is_sure and cited and (is_theirs or (text == self.text and not found.answers)):
                    return "\n".join([reply, *self._links(found)]) if is_theirs else reply
                closest = closest or ((reply, turn.cited[already:]) if text == self.text else None)
            del turn.cited[already:]
        has_more = found.answers or found.near or (found.links and mention.is_sure)
        if closest and not has_more:
            turn.cited += closest[1]
            return closest[0]
        return (yield from self._quoting(about))

    def _card(self, about: str) -> Plan:
        turn = self.turn
        result = yield from search_memory.step(turn.say("people.thought", name=about), about=about)
        if not isinstance(result.value, Personal):
            return turn.quoting(result)
        lines = []
        for card in result.value.cards:
            lines += card.lines(turn.lang)
            lines += self._quotes(turn.say("people.told"), [*card.links, *card.memories])
        turn.focus.people = result.value.inquiry.references
        return "\n".join(lines)

    def _links(self, found: Inquiry) -> list[str]:
        links = [link for link in found.links if link.id not in self.turn.cited]
        return self._quotes(self.turn.say("people.going_by", name=found.name), links)

    def _quotes(self, heading: str, memories: list[Memory]) -> list[str]:
        turn, shown, left = self.turn, memories[:MOST_QUOTED], len(memories[MOST_QUOTED:])
        turn.cited += [memory.id for memory in shown]
        lines = [f"- {turn.wording.quote(memory, about=turn.message)}" for memory in shown]
        return [heading, *lines, *[turn.say("memory.and_more", count=left)] * bool(left)] if memories else []


def _framed(text: str, people: list[Named]) -> str:
    for mention in (named.mention for named in reversed(people)):
        text = f"{text[: mention.start]}@{text[mention.end :]}"
    return text


def _silence() -> Plan:
    yield from ()
    return ""
