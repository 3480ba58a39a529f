"""The tools that give the day's brief and a period's review."""

from assistant.core.steps import Result
from assistant.operations.tool import Arguments, Caller, tool


@tool(is_remote=True)
def brief(caller: Caller, given: Arguments) -> Result[None]:
    from assistant.operations.daily import brief as service

    digest = service.brief(caller.profile)
    return Result(digest.text, shown=digest.shown)


class Review(Arguments):
    since: str | None = None
    until: str | None = None


@tool()
def review(caller: Caller, given: Review) -> Result[None]:
    from assistant.operations.daily import review as service

    digest = service.review(caller.profile, service.period_of(caller.profile, given.since, given.until))
    return Result(digest.text, shown=digest.shown)
