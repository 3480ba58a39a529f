"""The tools that show what was changed and take a change back."""

from pydantic import Field

from assistant.core.catalogue import Phrase
from assistant.core.steps import Result
from assistant.operations.history import changes
from assistant.operations.tool import Arguments, Caller, Id, Reach, tool
from assistant.render.cards import change_card
from assistant.store import history
from assistant.store.history import Change


class ListChanges(Arguments):
    limit: int = Field(5, ge=1, le=100)


@tool(reach=Reach.USER)
def list_changes(caller: Caller, given: ListChanges) -> Result[list[Change]]:
    wording, found = caller.wording, changes.recent(caller.profile, given.limit)
    text = "\n".join(changes.told(change, wording) for change in found) or wording.say("changes.none")
    shown = [memory for change in found for memory in change.after[: changes.MOST_SHOWN]]
    return Result(text, found, shown=shown, cards=[change_card(change, wording) for change in found])


class RevertChange(Arguments):
    id: Id


def _may_revert(caller: Caller, given: RevertChange) -> Phrase:
    change = history.revertible(caller.profile.store, given.id)
    return Phrase("changes.may_revert", change=changes.told(change, caller.wording))


@tool(
    "overwrite",
    guard=_may_revert,
    command=lambda given: f"assistant changes --revert {given.id}",
    reach=Reach.USER,
)
def revert_change(caller: Caller, given: RevertChange) -> Result[None]:
    memories = changes.revert(caller.profile, given.id)
    return Result(changes.told_back(memories, caller.wording), written=memories)
