"""The agenda, lists, totals, people and the weather. Each body is the command's JSON."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field

from assistant.core.cards import AgendaCard, ListCard, PersonCard, TotalCard, WeatherCard
from assistant.core.errors import InputError
from assistant.core.memory import Memory
from assistant.operations.agenda import scheduling
from assistant.operations.daily import review
from assistant.operations.daily.brief import brief
from assistant.operations.idempotency import written_once
from assistant.operations.lists import editing
from assistant.operations.lists.editing import list_card
from assistant.operations.money import accounts, figures
from assistant.operations.money.queries import query_of
from assistant.operations.people import directory
from assistant.operations.people.records import person_card
from assistant.operations.weather.forecasts import forecast, weather_card
from assistant.profile import Profile
from assistant.render.cards import agenda_card
from assistant.render.quotes import Wording
from assistant.server import keys, schemas
from assistant.server.replies import Json, array
from assistant.server.routes.callers import Addressed, Calling, HttpCaller, Once, Paging, Words

router = APIRouter()
Days = Annotated[int | None, Query(ge=1, le=10**6)]
Start = Annotated[str | None, Query(alias="from", max_length=200)]


class ListChange(Addressed):
    """An item is named by its words or as `#id`."""

    add: list[str] = Field([], max_length=500)
    done: list[str] = Field([], max_length=500)
    remove: list[str] = Field([], max_length=500)
    clear: bool = False


@router.get("/v1/agenda", response_model=list[Memory])
def show_agenda(caller: Calling, page: Paging, start: Start = None, days: Days = None) -> Json:
    """One entry for each occurrence."""
    return page.of(scheduling.due_from(caller.profile(), start, days).due)


@router.get("/v1/agenda/card", response_model=AgendaCard)
def show_whole_agenda(caller: Calling, start: Start = None, days: Days = None) -> Json:
    """Likewise, with the overdue and undated to-dos."""
    profile = caller.profile()
    return Json(agenda_card(scheduling.due_from(profile, start, days), Wording.of(profile.context)))


@router.get("/v1/brief", response_model=schemas.DigestBody)
def show_brief(caller: Calling) -> Json:
    return Json(brief(caller.profile()))


@router.get("/v1/review", response_model=schemas.DigestBody)
def show_review(caller: Calling, since: Words = None, until: Words = None) -> Json:
    profile = caller.profile()
    return Json(review.summarised(profile, review.period_of(profile, since, until)))


@router.get("/v1/lists", response_model=list[schemas.ListSummary] | list[Memory])
def name_lists(caller: Calling, page: Paging, name: Words = None) -> Json:
    """Every list and how much is open on it or, with `name`, that list's open items."""
    if name is not None:
        return show_list(caller, page, name)
    return page.of(editing.summaries(caller.profile()))


@router.get("/v1/lists/{name:path}", response_model=list[Memory])
def show_list(caller: Calling, page: Paging, name: str) -> Json:
    profile = caller.profile()
    return page.of(_listing(caller, profile, editing.named(profile, name)).memories)


@router.get("/v1/list-cards", response_model=list[ListCard])
def show_lists(caller: Calling) -> Json:
    """Every list with its first 500 open items, the one last added to first."""
    profile = caller.profile()
    names = [caller.only_list] if caller.only_list else editing.overview(profile)
    return array(list_card(_listing(caller, profile, n), Wording.of(profile.context), 500) for n in names)


def _listing(caller: HttpCaller, profile: Profile, name: str) -> editing.Listing:
    listing = editing.edit(profile, name)
    listing.open = [item for item in listing.open if not (caller.only_list and item.memory.private)]
    return listing


@router.patch("/v1/lists/{name:path}", response_model=list[Memory])
def edit_list(caller: Calling, ticket: Once, name: str, body: ListChange) -> Json:
    """Returns what remains."""
    profile = caller.profile(body)
    name = editing.named(profile, name)

    def change() -> list[Memory]:
        if not caller.only_list:
            return editing.edit(profile, name, body.add, body.done, body.remove, body.clear).written
        # Loose words, or clearing the list, could reach an item that this key cannot see.
        seen = _listing(caller, profile, name).open
        exact = {words for item in seen for words in (item.text, f"#{item.memory.id}")}
        if unknown := {*body.done, *body.remove} - exact:
            raise InputError("lists.no_such_item", item=min(unknown)[:80], name=name)
        removed = [f"#{item.memory.id}" for item in seen] if body.clear else body.remove
        return editing.edit(profile, name, body.add, body.done, removed).written

    written_once(profile, ticket, change)
    return array(_listing(caller, profile, name).memories)


@router.get("/v1/totals", response_model=TotalCard)
def add_up(
    caller: Calling,
    topic: Words = None,
    person: Annotated[str | None, Query(alias="with", max_length=200)] = None,
    since: Words = None,
    until: Words = None,
    by: figures.By | None = None,
    tag: Words = None,
    tax_year: Words = None,
    flow: Annotated[
        figures.Direction | None,
        Query(description="`lent` or `borrowed` gives the open balances, and `net` income less spending."),
    ] = None,
    limit: Annotated[int | None, Query(ge=1, le=10**9, description="List only the latest entries.")] = None,
) -> Json:
    profile = caller.profile()
    query = query_of(profile.context, topic, person, since, until, tax_year, tag, flow=flow, by=by)
    return Json(accounts.total_card(profile, accounts.total(profile, query), limit or 0))


@router.get("/v1/people", response_model=list[schemas.PersonSummary] | PersonCard)
def name_people(caller: Calling, page: Paging, name: Words = None) -> Json:
    """Everybody or, with `name`, that person's card."""
    if name is not None:
        return show_person(caller, page, name)
    return page.of(directory.everybody(caller.profile()))


@router.get("/v1/people/{name}", response_model=PersonCard)
def show_person(caller: Calling, page: Paging, name: str) -> Json:
    """The page is of their memories."""
    profile = caller.profile()
    person = directory.card(profile, name)
    card = person_card(replace(person, memories=[*page.cut(person.memories)]), Wording.of(profile.context))
    return Json(card, headers={"X-Total-Count": str(len(person.memories))})


@router.get("/v1/weather", response_model=WeatherCard)
def show_weather(
    caller: Calling,
    place: Words = None,
    date: Words = None,
    days: Annotated[int | None, Query(ge=1, le=31)] = None,
) -> Json:
    """By default, today in the home city."""
    context = caller.context()
    if not (place := place or context.settings.city):
        raise InputError("agent.no_city")
    return Json(weather_card(forecast(context, place, date, days), context.lang))


_NO_TOKEN: dict[str, Any] = {"security": []}


@router.get(
    "/calendar.ics",
    response_class=Response,
    responses=schemas.text_response("text/calendar"),
    openapi_extra=_NO_TOKEN,
)
def calendar_feed(
    caller: Calling, key: str = "", profile: str = "default", start: Start = None, days: Days = None
) -> Response:
    """Everything to come, for a calendar to subscribe to. Its key opens nothing else."""
    if not keys.same(key, keys.calendar_key(keys.token(caller.state.home), profile)):
        raise InputError("serve.bad_key")
    feed = scheduling.calendar(caller.profile(Addressed(profile=profile)).veiled(), start, days)
    return Response(feed, media_type="text/calendar", headers={"Cache-Control": "no-store"})


@router.get("/healthz", response_model=schemas.HealthBody, openapi_extra=_NO_TOKEN)
async def health() -> Json:
    return Json({"status": "ok"})


@router.get("/v1/status", response_model=schemas.StatusBody)
async def status(caller: Calling) -> Json:
    """Requests, failures and tokens since the start, and the latency of the last thousand requests."""
    return Json(caller.state.meter)
