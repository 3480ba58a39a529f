"""A total as a card, which is also the JSON of `totals`."""

from assistant.core.cards import TotalCard, TotalFigure, TotalGroup
from assistant.core.structure import json_number
from assistant.operations.money.accounts import memories_of
from assistant.operations.money.figures import Figure, Totals
from assistant.operations.money.wording import headline
from assistant.profile import Profile
from assistant.render.quotes import Wording


def total_card(profile: Profile, totals: Totals, latest: int = 0) -> TotalCard:
    """With `latest`, it lists only so many of the entries."""
    return TotalCard(
        text="\n".join(headline(totals, Wording.of(profile.context))),
        totals=_figures(totals.figures),
        entries=memories_of(profile, totals.entries[-latest:]),
        groups=[TotalGroup(name=name, totals=_figures(each)) for name, each in totals.groups.items()],
        unread=totals.unread,
        find=totals.query.find,
        flow=totals.query.flow,
    )


def _figures(figures: list[Figure]) -> list[TotalFigure]:
    return [TotalFigure(value=json_number(each.value), unit=each.unit, count=each.count) for each in figures]
