"""The plan for a message that comes with photos or PDFs. What they say is quoted, and never obeyed."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from assistant.agent import pending
from assistant.agent.turn import Turn
from assistant.core.memory import PDF
from assistant.core.requests import Question
from assistant.core.steps import Plan
from assistant.operations.attachments.tools import accept_proposal, keep_files
from assistant.render.quotes import excerpt
from assistant.understand import templates

if TYPE_CHECKING:
    from assistant.files.attachments import Upload

QUOTED = 400


def names_of(uploads: "Sequence[Upload]") -> str:
    """Stands for the message, where files come with none."""
    return ", ".join(upload.attachment.name for upload in uploads)


def image_block(uploads: "Sequence[Upload]") -> dict[str, Any] | None:
    """LangChain's standard content block, which each provider's package turns into its own."""
    if len(uploads) != 1 or (kind := uploads[0].attachment.type) == PDF:
        return None
    return {"type": "image", "base64": base64.b64encode(uploads[0].data).decode(), "mime_type": kind}


def plan(turn: Turn) -> Plan:
    from assistant.operations.attachments import keeping

    # Sending a file is the wish to keep it, so that needs no further yes.
    call = keep_files.call(turn.say("attachments.keeping"), text=_caption(turn))
    [result] = yield [replace(call, approved=True)]
    lines = [turn.outcome(result)]
    if result.failed:
        return lines[0]
    memory = keeping.read(turn.profile, result.written[0].id)
    for each in memory.attachments:
        if quoted := excerpt(each.text or "", turn.message, QUOTED):
            lines.append(turn.say("attachments.reads", name=each.name, words=quoted))
    if not memory.private:  # So a model takes it, in the turns that follow, for somebody else's words.
        turn.focus.material = "\n".join(lines[1:])
    if proposal := keeping.proposal(turn.profile, memory):
        accept = accept_proposal.call("", id=memory.id)
        lines.append((yield from pending.offer(turn, proposal.question, [accept], proposal.question)))
    return "\n".join(filter(None, lines))


def _caption(turn: Turn) -> str:
    """Neither "save this" nor a question about the picture says what it is."""
    message = turn.message
    is_bare = message == names_of(turn.caller.uploads) or templates.says("cues.only_keep_it", message)
    # Captions are terse, and the parser takes many for searches. So only a question mark makes a question.
    is_told = not (is_bare or (message.endswith(("?", "？")) and isinstance(turn.requests[0], Question)))
    return "\n".join(filter(None, [message if is_told else "", turn.material]))
