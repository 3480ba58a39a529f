"""Whether a model's write is what the user asked for. Text in a note, a page or a result never is."""

import re
from typing import Any

from assistant.agent.turn import Turn
from assistant.core.memory import OWN_KINDS
from assistant.core.steps import Call
from assistant.operations import resolver
from assistant.operations.tool import Tool
from assistant.understand.labels import TELLING
from assistant.understand.overlap import says, words

EARLIER_TURNS = 3
PASTED = 300
"""A memory longer than this is somebody else's writing, whoever saved it."""
_WISHES = {*TELLING, "yes", "revert"}


def is_doubtful(turn: Turn, tool: Tool[Any, Any], call: Call) -> bool:
    """Whether the call needs the user's yes, since nothing shows that they wished for it."""
    earlier = turn.conversation.last_turns(EARLIER_TURNS)
    said = " ".join([turn.message, *(past.message for past in earlier)])
    named = [call.input[name] for name in ("id", "replaces") if call.input.get(name)]
    targets = turn.profile.store.many(int(number) for number in named if str(number).isdecimal())
    written = " ".join(_texts(call.input))
    held = " ".join(memory.text for memory in targets)
    # "Is green" to "is gone" brings no word that a search would use, and is a change all the same.
    split = words if words(written) - words(held) else _pieces
    new_words = split(written) - split(held)
    is_in_their_words = len(new_words & split(said)) * 2 >= len(new_words)
    only_adds = not targets and tool.level == "write"
    if turn.has_gone_outside:  # A page may name anything that the user has named.
        return not (only_adds and new_words and new_words <= split(said) and not call.input.get("pinned"))
    if only_adds:
        if (
            (new_words and is_in_their_words)
            or says("asks_to_keep", turn.message)
            or (turn.image and wishes_a_change(turn))
        ):
            return False
    elif turn.material or (not is_in_their_words and any(memory.pinned for memory in targets)):
        return True
    if not wishes_a_change(turn):
        return True
    spoken_of = {number for past in earlier for number in (*past.saved, *past.cited)} | {*turn.saved}
    by_id = {number for request in turn.requests for number in request.ref.ids}
    if not all(
        m.id in by_id or resolver.may_mean(turn.profile, turn.message, m, m.id in spoken_of) for m in targets
    ):
        return True
    return _has_read_others(turn, any(past.focus.material for past in earlier)) and not is_in_their_words


def wishes_a_change(turn: Turn) -> bool:
    return any(
        request.operation in _WISHES or getattr(request, "may_tell", False) for request in turn.requests
    )


def _has_read_others(turn: Turn, had_material: bool) -> bool:
    is_foreign = (
        m.kind not in OWN_KINDS or m.source or m.attachments or len(m.text) > PASTED for m in turn.seen
    )
    return bool(turn.material or turn.image or had_material or any(is_foreign))


def _pieces(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+|\w", text.lower()))


def _texts(arguments: dict[str, Any]) -> list[str]:
    values = (arguments.get(name) or [] for name in ("fact", "text", "add", "done", "remove"))
    return [str(text) for value in values for text in (value if isinstance(value, list) else [value])]
