"""Chooses an answer's cards: what was written, what the reply rests on, and what it asks."""

from collections.abc import Sequence
from dataclasses import replace

from assistant.agent.turn import Turn
from assistant.core.cards import (
    Card,
    ListCard,
    MemoriesCard,
    QuestionCard,
    QuestionOption,
    SavedCard,
    WeatherCard,
    memories_in,
)
from assistant.core.steps import Pending, Result
from assistant.profile import Profile
from assistant.render.cards import shown, write_cards
from assistant.render.quotes import Wording
from assistant.store import history


def turn_cards(turn: Turn, message: str) -> list[Card]:
    """`message` is the one that asked for the turn's changes."""
    results = [step.result for step in turn.steps if _is_drawn_on(turn, step.result)]
    return cards_for(turn.profile, results, turn.cited, turn.focus.pending, message)


def _is_drawn_on(turn: Turn, result: Result[object]) -> bool:
    """A plan may look something up and then leave it out of its reply."""
    quoted = {memory.id for memory in result.shown}
    if result.written or result.text in turn.answer:
        return True
    if turn.mode == "model":  # It sums up in words of its own.
        return not turn.cited or not quoted or not quoted.isdisjoint(turn.cited)
    has_weather = any(isinstance(card, WeatherCard) for card in result.cards)
    return has_weather or (bool(quoted) and quoted <= set(turn.cited))


def cards_for(
    profile: Profile,
    results: Sequence[Result[object]],
    cited: Sequence[int],
    pending: Pending | None,
    message: str | None = None,
) -> list[Card]:
    """`results` are those that the reply draws on. The writes are all that this request has made."""
    wording, store = Wording.of(profile.context), profile.store
    read = list({_subject(card): card for result in results for card in result.cards}.values())
    lists = {memory.id: card for card in read if isinstance(card, ListCard) for memory in memories_in(card)}
    written: list[Card] = []
    for change in history.just_made(store):
        for card in write_cards(replace(change, message=message), wording):
            if not (isinstance(card, SavedCard) and card.memory.id in lists):
                written.append(card)
            elif card.is_new:
                lists[card.memory.id].change = card.change
    asked = [_question(profile, pending)] if pending else []
    drawn = {memory.id for memory in memories_in([*written, *read, *asked])}
    others = shown(store.many(each for each in dict.fromkeys(cited) if each not in drawn), wording)
    return [*written, *([MemoriesCard(memories=others)] if others else []), *read, *asked]


def _subject(card: Card) -> str:
    """A list that was read and then changed is drawn once, as it ended."""
    return card.name if isinstance(card, ListCard) else repr(card)


def _question(profile: Profile, pending: Pending) -> QuestionCard:
    wording = Wording.of(profile.context)
    yes, no = (
        QuestionOption(label=word, reply=word) for word in map(wording.say, ("changes.yes", "changes.no"))
    )
    named = profile.store.many(option.memory_id for option in pending.options if option.memory_id)
    options = [QuestionOption(label=m.shown, reply=f"#{m.id}", memory=m) for m in shown(named, wording)]
    if len(pending.options) == 1:
        options = [yes]
    return QuestionCard(question=pending.question, options=[*options, no] if options else [])
