"""The tools that keep the files sent with a message, and that make the entry which one proposes."""

from assistant.core.catalogue import Phrase
from assistant.core.steps import Result
from assistant.operations.memories.saving import Edit
from assistant.operations.tool import Arguments, Caller, Id, Reach, tool


class KeepFiles(Arguments):
    text: str = ""


@tool(
    "write", guard=lambda caller, given: Phrase("attachments.may_keep"), reach=Reach.USER, needs_uploads=True
)
def keep_files(caller: Caller, given: KeepFiles) -> Result[None]:
    from assistant.operations.attachments import keeping

    saved = keeping.add(caller.profile, given.text, caller.uploads, Edit())
    return Result(saved.text, written=[saved.added.memory, *saved.outdated])


class AcceptProposal(Arguments):
    id: Id


@tool(
    "overwrite",
    guard=lambda caller, given: Phrase("attachments.may_accept", id=given.id),
    command=lambda given: f"assistant memory edit {given.id} --accept",
    reach=Reach.USER,
)
def accept_proposal(caller: Caller, given: AcceptProposal) -> Result[None]:
    from assistant.operations.attachments import keeping

    memory = keeping.accept(caller.profile, given.id)
    return Result(caller.wording.say("memory.saved", memory=caller.wording.brief(memory)), written=[memory])
