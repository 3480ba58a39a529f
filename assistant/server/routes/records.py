"""The routes that mirror commands. Each body is that command's JSON."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query, Response
from pydantic import Field

from assistant.core.errors import InputError
from assistant.core.memory import Filters, Kind, Memory
from assistant.operations.agenda import scheduling
from assistant.operations.daily.brief import brief
from assistant.operations.idempotency import written_once
from assistant.operations.lists import editing
from assistant.operations.memories import saving
from assistant.operations.money import accounts, figures
from assistant.operations.people import directory
from assistant.operations.recall import search
from assistant.server import keys
from assistant.server.replies import Json
from assistant.server.routes.callers import Addressed, Calling, Id, Once

router = APIRouter()
MemoryId = Annotated[int, Path(ge=0, lt=2**63)]
Tags = Annotated[list[str] | None, Query(alias="tag")]
Everything = Annotated[bool, Query(alias="all", description="Also done, replaced and forgotten memories.")]
Days = Annotated[int | None, Query(ge=1, le=10**6)]
Start = Annotated[str | None, Query(alias="from", max_length=200)]
Words = Annotated[str | None, Query(max_length=200)]


class _Fields(Addressed):
    tags: list[str] | None = None
    kind: Kind | None = None
    when: str | None = Field(None, max_length=200, description="The date, in place of any in the text.")
    importance: int | None = Field(None, ge=1, le=5)
    pinned: bool | None = None
    replaces: Id | None = None
    remind: str | None = Field(None, max_length=200, description="How long before, such as `3 days`.")

    def edit(self) -> saving.Edit:
        return saving.Edit(**self.model_dump(exclude=set(Addressed.model_fields)))


class NewMemory(_Fields):
    text: str


class MemoryChange(_Fields):
    text: str | None = None
    no_date: bool = False
    skip: str | None = Field(None, max_length=200)
    end: str | None = Field(None, max_length=200)


class ListChange(Addressed):
    add: list[str] = Field([], max_length=500)
    done: list[str] = Field([], max_length=500)
    remove: list[str] = Field([], max_length=500)
    clear: bool = False


def _array(found: Iterable[Memory]) -> Json:
    return Json([memory.as_json() for memory in found])


@router.get("/v1/memories", response_model=list[Memory])
def list_memories(
    caller: Calling,
    limit: Annotated[int | None, Query(ge=1, le=10**9)] = None,
    tags: Tags = None,
    kind: Kind | None = None,
    everything: Everything = False,
) -> Json:
    """Newest first."""
    filters = Filters(tags=tuple(tags or ()), kinds=(kind,) if kind else (), include_inactive=everything)
    return _array(saving.newest(caller.profile(), filters, limit))


@router.post("/v1/memories", response_model=Memory)
def add_memory(caller: Calling, ticket: Once, body: NewMemory) -> Json:
    profile = caller.profile(body)
    saved = written_once(profile, ticket, lambda: [saving.add(profile, body.text, body.edit()).added.memory])
    return Json(saved[0].as_json())


@router.get("/v1/memories/{id}", response_model=Memory)
def show_memory(caller: Calling, id: MemoryId) -> Json:
    return Json(saving.show(caller.profile(), id).as_json())


@router.patch("/v1/memories/{id}", response_model=Memory)
def edit_memory(caller: Calling, ticket: Once, id: MemoryId, body: MemoryChange) -> Json:
    profile = caller.profile(body)
    if body.no_date and body.when is not None:
        raise InputError("memory.contradictory")
    return Json(written_once(profile, ticket, lambda: [saving.edit(profile, id, body.edit())])[0].as_json())


@router.delete("/v1/memories/{id}", response_model=list[Memory])
def forget_memory(caller: Calling, ticket: Once, id: MemoryId) -> Json:
    """Sets it aside. `undo` brings it back."""
    profile = caller.profile()
    return _array(written_once(profile, ticket, lambda: saving.forget(profile, [id])))


@router.get("/v1/search", response_model=list[Memory])
def search_memories(
    caller: Calling,
    q: str = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 5,
    offset: Annotated[int, Query(ge=0, le=100_000)] = 0,
    about: Words = None,
    tags: Tags = None,
    kind: Kind | None = None,
    since: Words = None,
    until: Words = None,
    everything: Everything = False,
) -> Json:
    """The best first, each with its `score`. `X-Total-Count` says how many there are."""
    profile = caller.profile()
    filters = search.filters_of(profile, tags or (), kind, since, until, everything)
    found = search.search(profile, q, filters, limit, offset, about)
    hits = [hit.memory.as_json() | {"score": round(hit.score, 4)} for hit in found.hits]
    return Json(hits, headers={"X-Total-Count": str(found.total)})


@router.get("/v1/agenda", response_model=list[Memory])
def show_agenda(caller: Calling, start: Start = None, days: Days = None) -> Json:
    return _array(scheduling.due_from(caller.profile(), start, days).due)


@router.get("/v1/brief")
def show_brief(caller: Calling) -> Json:
    return Json(brief(caller.profile()).as_json())


@router.get("/v1/lists")
def name_lists(caller: Calling, name: Words = None) -> Json:
    """Every list and how much is open on it or, with `name`, that list's open items."""
    if name is not None:
        return show_list(caller, name)
    counts = sorted(editing.overview(caller.profile()).items())
    return Json([{"name": each, "open": count} for each, count in counts])


@router.get("/v1/lists/{name}", response_model=list[Memory])
def show_list(caller: Calling, name: str) -> Json:
    profile = caller.profile()
    return _array(editing.edit(profile, editing.named(profile, name)).memories)


@router.patch("/v1/lists/{name}", response_model=list[Memory])
def edit_list(caller: Calling, ticket: Once, name: str, body: ListChange) -> Json:
    """Returns what remains."""
    profile = caller.profile(body)
    name = editing.named(profile, name)
    written_once(
        profile,
        ticket,
        lambda: editing.edit(profile, name, body.add, body.done, body.remove, body.clear).written,
    )
    return _array(editing.edit(profile, name).memories)


@router.get("/v1/totals")
def add_up(
    caller: Calling,
    topic: Words = None,
    person: Annotated[str | None, Query(alias="with", max_length=200)] = None,
    since: Words = None,
    until: Words = None,
    by: Literal["month", "topic"] | None = None,
) -> Json:
    profile = caller.profile()
    query = figures.Query(topic or "", person or "", accounts.period_of(profile, since, until), by=by)
    return Json(accounts.as_json(profile, accounts.total(profile, query)))


@router.get("/v1/people")
def name_people(caller: Calling, name: Words = None) -> Json:
    """Everybody or, with `name`, that person's card."""
    if name is not None:
        return show_person(caller, name)
    return Json([entry.as_json() for entry in directory.everybody(caller.profile())])


@router.get("/v1/people/{name}")
def show_person(caller: Calling, name: str) -> Json:
    return Json(directory.card(caller.profile(), name).as_json())


_NO_TOKEN: dict[str, Any] = {"security": []}


@router.get("/calendar.ics", response_class=Response, openapi_extra=_NO_TOKEN)
def calendar_feed(
    caller: Calling, key: str = "", profile: str = "default", start: Start = None, days: Days = None
) -> Response:
    """Everything to come, for a calendar to subscribe to. Its key opens nothing else."""
    if not keys.same(key, keys.calendar_key(keys.token(caller.state.home), profile)):
        raise InputError("serve.bad_key")
    feed = scheduling.calendar(caller.profile(Addressed(profile=profile)), start, days)
    return Response(feed, media_type="text/calendar", headers={"Cache-Control": "no-store"})


@router.get("/healthz", openapi_extra=_NO_TOKEN)
async def health() -> Json:
    return Json({"status": "ok"})


@router.get("/v1/status")
async def status(caller: Calling) -> Json:
    """Requests, failures and tokens since the start, and the latency of the last thousand requests."""
    return Json(caller.state.meter.as_json())
