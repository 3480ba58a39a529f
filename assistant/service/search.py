"""Finding memories."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from assistant.dates import parse_period
from assistant.memory import Filters, Kind
from assistant.profile import Profile

if TYPE_CHECKING:
    from assistant.search.ranking import Hit


def filters_of(
    profile: Profile,
    tags: Iterable[str] = (),
    kind: Kind | None = None,
    since: str | None = None,
    until: str | None = None,
    everything: bool = False,
) -> Filters:
    """Filters from a caller's words for the days."""
    now = profile.context.now()
    return Filters(
        tags=tuple(tags),
        kinds=(kind,) if kind else (),
        since=parse_period(since, now, past=True).first if since else None,
        until=parse_period(until, now).last if until else None,
        include_inactive=everything,
    )


def search(profile: Profile, query: str, filters: Filters, limit: int) -> "list[Hit]":
    profile.warm_up()  # The models load while the search is imported.
    from assistant.search import ranking

    return ranking.search(profile, query, filters, limit)
