"""The tool that adds up, counts and compares amounts."""

from assistant.core.steps import Result
from assistant.operations.money import accounts
from assistant.operations.money.figures import By, Direction, Find, Totals
from assistant.operations.money.queries import query_of
from assistant.operations.money.wording import MOST_ENTRIES, told
from assistant.operations.tool import Arguments, Caller, tool


class Total(Arguments):
    topic: str | None = None
    person: str | None = None
    since: str | None = None
    until: str | None = None
    find: Find | None = None
    flow: Direction | None = None
    unit: str | None = None
    by: By | None = None
    tag: str | None = None
    tax_year: str | None = None


@tool()
def total(caller: Caller, given: Total) -> Result[Totals]:
    totals = accounts.total(caller.profile, query_of(caller.profile.context, **given.model_dump()))
    card = accounts.total_card(caller.profile, totals, MOST_ENTRIES)
    return Result(told(totals, caller.wording), totals, shown=[*card.entries, *card.unread], cards=[card])
