"""The tool that adds up, counts and compares amounts."""

from assistant.core.steps import Result
from assistant.operations.money import accounts
from assistant.operations.money.card import total_card
from assistant.operations.money.figures import By, Direction, Find, Query, Totals
from assistant.operations.money.periods import period_of
from assistant.operations.money.wording import MOST_ENTRIES, told
from assistant.operations.tool import Arguments, Caller, tool
from assistant.profile import Profile
from assistant.understand.reader.quantities import unit_named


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

    def query(self, profile: Profile) -> Query:
        period = period_of(profile.context, self.since, self.until, self.tax_year)
        unit = self.unit and (unit_named(self.unit) or self.unit)
        return Query(
            self.topic or "", self.person or "", period, self.find, self.flow, unit, self.by, self.tag or ""
        )


@tool()
def total(caller: Caller, given: Total) -> Result[Totals]:
    totals = accounts.total(caller.profile, given.query(caller.profile))
    card = total_card(caller.profile, totals, MOST_ENTRIES)
    return Result(told(totals, caller.wording), totals, shown=[*card.entries, *card.unread], cards=[card])
