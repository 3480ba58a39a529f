"""A chat app sends the whole chat with each message, and sends it again for a retry or for Regenerate."""

import hmac
import json
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from assistant.core.text import well_formed
from assistant.operations.idempotency import Ticket
from assistant.profile import Profile
from assistant.store.conversations import Conversation, PastTurn
from assistant.store.serving import idempotency, resent

COMPARED_TURNS = 10
RETRY_WINDOW = timedelta(hours=1)
"""Later than this, "coffee £3" in a new chat is another coffee."""
_REASONING = re.compile(r'\A\s*(?:<think>.*?</think>|<details type="reasoning".*?</details>)', re.DOTALL)

Exchange = tuple[str, str]
"""A message and its answer, as the app has them."""


def conversation_of(profile: Profile, exchanges: Sequence[Exchange]) -> int | None:
    """The conversation that ends in these exchanges. If none does, a new one with those that may be kept."""
    database = profile.database
    if not (told := [_cleaned(exchange) for exchange in exchanges[-COMPARED_TURNS:]]):
        return None

    def likeness(candidate: int) -> int:
        turns = Conversation(database, candidate).last_turns(len(told))
        same = [_is(turn, exchange) for turn, exchange in zip(turns[::-1], told[::-1], strict=False)]
        return sum(same) if any(same[:1]) else 0

    best = max(resent.ending_with(database, told[-1][0]), key=likeness, default=None)
    if best is not None and likeness(best):
        return best
    conversation, log_days = Conversation(database), profile.settings.log_days
    with database.transaction():
        for exchange in told:
            if known := _known(profile, exchange):
                conversation.record(known, [], resent.memories_seen(database, known.id), log_days)
                resent.copy_notes_quoted(database, known.id)
            # Nothing is kept of an erased turn, so it cannot be told from one that took place elsewhere.
            elif not resent.has_erased(database):
                conversation.record(PastTurn(profile.context.now(), *exchange), [], [], log_days)
    return conversation.id


def ticket_for(secret: str, exchanges: Sequence[Exchange], message: str) -> Ticket:
    """The same for the same request. Without the secret, it gives no way to guess at a short message."""
    key = hmac.new(secret.encode(), json.dumps([exchanges, message]).encode(), "sha256").hexdigest()
    return Ticket.of(key, b"")


def is_repeat(profile: Profile, ticket: Ticket) -> bool:
    """Whether the request has been acted on already. If not, its ticket is free to be used."""
    if (outcome := ticket.outcome(profile)) is None:
        return False
    if until := outcome.get("until"):
        still_counts = profile.context.now() < datetime.fromisoformat(until)
    else:
        still_counts = "until" in outcome or _wrote(profile, outcome)  # It broke off.
    if not still_counts:
        idempotency.drop(profile.database, ticket.key)
    return still_counts


def settle(profile: Profile, ticket: Ticket, exchanges: Sequence[Exchange], answer: dict[str, Any]) -> None:
    """Keeps the ticket of a request that changed something. A question is answered afresh each time."""
    outcome = ticket.outcome(profile)
    if not (outcome and (answer["saved"] or _wrote(profile, outcome))):
        return idempotency.drop(profile.database, ticket.key)
    # An answer that saved something has its number in it, so a chat that holds one never occurs again.
    earlier = (_known(profile, _cleaned(exchange)) for exchange in exchanges[-COMPARED_TURNS:])
    is_unique = any(turn and any(f"#{number}" in turn.answer for number in turn.saved) for turn in earlier)
    until = None if is_unique else (profile.context.now() + RETRY_WINDOW).isoformat()
    return ticket.keep(profile, outcome | {"until": until})


def _wrote(profile: Profile, outcome: dict[str, Any]) -> bool:
    return bool(idempotency.written_since(profile.database, idempotency.TurnStart(**outcome["mark"])))


def _known(profile: Profile, exchange: Exchange) -> PastTurn | None:
    return next((turn for turn in resent.saying(profile.database, exchange[0]) if _is(turn, exchange)), None)


def _is(turn: PastTurn, exchange: Exchange) -> bool:
    """Apps put the reasoning before an answer, each in its own way, and warnings follow it."""
    said, echoed = exchange

    return turn.message == said and f" {' '.join(turn.answer.split())} " in f" {' '.join(echoed.split())} "


def _cleaned(exchange: Exchange) -> Exchange:
    return well_formed(exchange[0].strip()), well_formed(_REASONING.sub("", exchange[1]).strip())
