"""The tool that lists what is due."""

from pydantic import Field

from assistant.core.agenda import Agenda
from assistant.core.steps import Result
from assistant.operations.agenda import scheduling
from assistant.operations.tool import Arguments, Caller, tool
from assistant.render.cards import agenda_card
from assistant.render.quotes import MOST_LINES


class ListAgenda(Arguments):
    date: str | None = None
    days: int | None = Field(None, ge=1)


@tool()
def list_agenda(caller: Caller, given: ListAgenda) -> Result[Agenda]:
    found = scheduling.due_in(caller.profile, given.date, given.days)
    shown, card = [*found.due, *found.overdue, *found.undated], agenda_card(found, caller.wording, MOST_LINES)
    return Result(caller.wording.agenda(found), found, shown=shown, cards=[card])
