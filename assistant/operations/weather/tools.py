"""The tool that gets the weather."""

from pydantic import Field

from assistant.core.catalogue import Phrase
from assistant.core.steps import Pending, Result
from assistant.operations.tool import Arguments, Caller, Reach, tool
from assistant.operations.weather import forecasts
from assistant.remote.weather import WeatherReport


class GetWeather(Arguments):
    city: str
    date: str | None = None
    days: int | None = Field(None, ge=1, le=31)


@tool(is_remote=True)
def get_weather(caller: Caller, given: GetWeather) -> Result[WeatherReport]:
    context = caller.profile.context
    place = given.city or context.settings.city
    if not place:
        pending = Pending(context.say("agent.which_city"))
        return Result(context.say("agent.no_city"), failed=True, pending=pending)
    report = forecasts.forecast(context, place, given.date, given.days)
    return Result(report.text(context.lang), report, cards=[forecasts.weather_card(report, context.lang)])


class KeepHomeCity(Arguments):
    city: str


@tool("write", guard=lambda caller, given: Phrase("search.keep_city", city=given.city), reach=Reach.USER)
def keep_home_city(caller: Caller, given: KeepHomeCity) -> Result[None]:
    forecasts.keep_home_city(caller.profile.context, given.city)
    return Result(caller.wording.say("search.city_kept", city=given.city))
