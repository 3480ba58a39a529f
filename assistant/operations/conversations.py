"""Earlier conversations, their steps and what they cost."""

from collections.abc import Iterator
from typing import Any

from assistant.profile import Profile
from assistant.store import conversations
from assistant.store.conversations import Conversation


def resumed(profile: Profile, conversation_id: int | None, latest: bool = False) -> int | None:
    """The conversation to go on with, once it is known to exist."""
    database = profile.database
    return conversations.latest_id(database) if latest else Conversation.known(database, conversation_id).id


def listed(profile: Profile, limit: int | None, offset: int = 0) -> Iterator[dict[str, Any]]:
    return conversations.conversations(profile.database, limit, offset)


def count(profile: Profile) -> int:
    return conversations.count(profile.database)


def turn_ids(profile: Profile, conversation_id: int) -> list[int]:
    resumed(profile, conversation_id)
    return conversations.turns(profile.database, conversation_id)


def turn(profile: Profile, turn_id: int) -> dict[str, Any]:
    return conversations.turn_json(profile.database, turn_id)


def recent_messages(profile: Profile, count: int) -> list[str]:
    return conversations.recent_messages(profile.database, count)


def logged_steps(profile: Profile, conversation_id: int | None, limit: int | None) -> list[dict[str, Any]]:
    return conversations.logged_steps(profile.database, resumed(profile, conversation_id), limit)


def usage(profile: Profile) -> list[dict[str, Any]]:
    return conversations.usage_by_day(profile.database, profile.settings.prices)
