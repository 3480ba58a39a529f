"""Memories, the agenda and changes as cards."""

from collections.abc import Iterable
from dataclasses import replace

from assistant.core.agenda import Agenda
from assistant.core.cards import AgendaCard, Card, ChangeCard, SavedCard, ShownMemory
from assistant.core.memory import FIELDS, Memory
from assistant.render.quotes import Wording
from assistant.store.history import Change


def shown(memories: Iterable[Memory], wording: Wording) -> list[ShownMemory]:
    return [
        ShownMemory(
            **{name: getattr(m, name) for name in FIELDS}, shown=wording.text(m), date=wording.when(m)
        )
        for m in memories
    ]


def agenda_card(agenda: Agenda, wording: Wording, most: int | None = None) -> AgendaCard:
    return AgendaCard(
        first=str(agenda.period.first),
        last=str(agenda.period.last),
        due=[replace(each, date=wording.occurrence(each)) for each in shown(agenda.due[:most], wording)],
        overdue=shown(agenda.overdue[:most], wording),
        undated=shown(agenda.undated[:most], wording),
    )


def change_card(change: Change, wording: Wording) -> ChangeCard:
    return ChangeCard(
        id=change.id,
        at=change.at,
        action=change.action,
        message=change.message,
        before=shown(change.before, wording),
        after=shown(change.after, wording),
    )


def write_cards(change: Change, wording: Wording) -> list[Card]:
    """What was told and saved, and then what that changed."""
    is_telling = change.action in ("add", "replace") or not change.before
    saved = shown([*change.added, *change.repeated] if is_telling else [], wording)
    new = {memory.id for memory in change.added}
    cards: list[Card] = [SavedCard(memory=each, is_new=each.id in new, change=change.id) for each in saved]
    return [*cards, change_card(change, wording)] if change.before else cards
