"""The tool that lists what is due."""

from pydantic import Field

from assistant.core.agenda import Agenda
from assistant.core.steps import Result
from assistant.operations.agenda import scheduling
from assistant.operations.tool import Arguments, Caller, tool


class ListAgenda(Arguments):
    date: str | None = None
    days: int | None = Field(None, ge=1)


@tool()
def list_agenda(caller: Caller, given: ListAgenda) -> Result[Agenda]:
    found = scheduling.due_in(caller.profile, given.date, given.days)
    return Result(caller.wording.agenda(found), found, shown=[*found.due, *found.overdue, *found.undated])
