"""The tool that lists what is due."""

from pydantic import Field

from assistant.agent.tool import Arguments, Caller, tool
from assistant.knowledge.agenda import Agenda
from assistant.service import agenda
from assistant.steps import Result


class ListAgenda(Arguments):
    date: str | None = None
    days: int | None = Field(None, ge=1)


@tool()
def list_agenda(caller: Caller, given: ListAgenda) -> Result[Agenda]:
    found = agenda.due_in(caller.profile, given.date, given.days)
    return Result(caller.wording.agenda(found), found, shown=[*found.due, *found.overdue, *found.undated])
