"""Makes a write that is retried only once."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Self

from assistant.core.errors import InputError
from assistant.core.memory import Memory
from assistant.profile import Profile
from assistant.store.serving import idempotency


@dataclass(frozen=True)
class Ticket:
    """Digests of a caller's key and of its request. Without the key, neither tells what was said."""

    key: str
    request: str

    @classmethod
    def of(cls, key: str, request: bytes) -> Self:
        secret = key.encode()
        return cls(hashlib.sha256(secret).hexdigest(), hashlib.sha256(secret + b"\n" + request).hexdigest())

    def outcome(self, profile: Profile) -> dict[str, Any] | None:
        found = idempotency.find(profile.database, self.key)
        if found and found[0] != self.request:
            raise InputError("serve.key_reused")
        return found[1] if found else None

    def keep(self, profile: Profile, outcome: dict[str, Any]) -> None:
        idempotency.keep(profile.database, self.key, self.request, outcome)


def written_once(profile: Profile, ticket: Ticket | None, write: Callable[[], list[Memory]]) -> list[Memory]:
    """The write and the note of its key are one transaction. A repeat gets the memories as they are now."""
    if ticket is None:
        return write()
    with profile.database.transaction():
        if outcome := ticket.outcome(profile):
            return [profile.store.get(memory_id) for memory_id in outcome["ids"]]
        memories = write()
        ticket.keep(profile, {"ids": [memory.id for memory in memories]})
    return memories


def answered_once(
    profile: Profile, ticket: Ticket, answer: Callable[[int], dict[str, Any]]
) -> dict[str, Any]:
    """`answer` is given the conversation. The caller lets one turn at a time use a ticket or a conversation.

    A turn is many transactions, so its key is noted first. One that broke off is taken again only if it
    wrote nothing.
    """
    database, context = profile.database, profile.context
    with database.transaction():
        if outcome := ticket.outcome(profile):
            mark, ended = idempotency.TurnStart(**outcome["mark"]), outcome.get("ended")
            if (written := idempotency.written_since(database, mark)) or ended:
                return _repeated(profile, mark, ended, written)
        mark = idempotency.mark(database, context.conversation, context.now())
        ticket.keep(profile, {"mark": asdict(mark)})
    answered = answer(mark.conversation)
    if answered["status"] != "error" or answered["saved"]:
        ended = {name: answered[name] for name in ("status", "mode", "usage")}
        ticket.keep(profile, {"mark": asdict(mark), "ended": ended})
    return answered


def _repeated(
    profile: Profile, mark: idempotency.TurnStart, ended: dict[str, Any] | None, written: list[int]
) -> dict[str, Any]:
    numbers = ", ".join(f"#{memory_id}" for memory_id in written)
    broken = {
        "answer": profile.context.say("serve.erased_turn" if ended else "serve.broke_off", ids=numbers),
        "status": "stopped",
        "mode": "offline",
        "conversation": mark.conversation,
        "saved": written,
        "cited": [],
        "warnings": [],
        "steps": [],
        "cards": [],
        "usage": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0},
        "pending": None,
    }
    return broken | ended | (idempotency.turn_after(profile.database, mark) or {}) if ended else broken
