"""The tool that gets the weather."""

from pydantic import Field

from assistant.agent.tool import Arguments, Caller, Reach, tool
from assistant.catalogue import Phrase
from assistant.service import weather
from assistant.steps import Pending, Result
from assistant.weather import Report


class GetWeather(Arguments):
    city: str
    date: str | None = None
    days: int | None = Field(None, ge=1, le=31)


@tool(is_remote=True)
def get_weather(caller: Caller, given: GetWeather) -> Result[Report]:
    context = caller.profile.context
    place = given.city or context.settings.city
    if not place:
        pending = Pending(context.say("agent.which_city"))
        return Result(context.say("agent.no_city"), failed=True, pending=pending)
    report = weather.forecast(context, place, given.date, given.days)
    return Result(report.text(context.lang), report)


class KeepHomeCity(Arguments):
    city: str


@tool("write", guard=lambda caller, given: Phrase("search.keep_city", city=given.city), reach=Reach.USER)
def keep_home_city(caller: Caller, given: KeepHomeCity) -> Result[None]:
    weather.keep_home_city(caller.profile.context, given.city)
    return Result(caller.wording.say("search.city_kept", city=given.city))
