"""Saving, finding and changing memories, and taking changes back. Each body is the command's JSON."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from assistant.core.cards import ChangeCard
from assistant.core.errors import InputError
from assistant.core.memory import Kind, Memory, Status
from assistant.operations.agenda import recurring, scheduling
from assistant.operations.history import changes
from assistant.operations.idempotency import written_once
from assistant.operations.lists import editing
from assistant.operations.memories import saving
from assistant.operations.memories.structure import MOST_PARTS, GivenAmount, GivenClaim, Name
from assistant.operations.recall import search
from assistant.operations.upkeep import duplicates, purge, stats
from assistant.profile import Profile
from assistant.render.cards import change_card
from assistant.render.quotes import Wording
from assistant.server import schemas
from assistant.server.replies import Json, array
from assistant.server.routes.callers import Addressed, Calling, Id, Offset, Once, Paging, PathId, Words

router = APIRouter()
Tags = Annotated[list[str] | None, Query(alias="tag")]
Everything = Annotated[bool, Query(alias="all", description="Also done, replaced and forgotten memories.")]


@dataclass(frozen=True, kw_only=True)
class ScoredMemory(Memory):
    score: float


class HeldClaim(GivenClaim):
    retired: bool = False


class MemoryFields(Addressed):
    """`amounts`, `claims`, `about` and `list` take the place of whatever was read from the text."""

    tags: list[str] | None = None
    kind: Kind | None = None
    when: str | None = Field(None, max_length=200, description="The date, in place of any in the text.")
    importance: int | None = Field(None, ge=1, le=5)
    pinned: bool | None = None
    private: bool | None = None
    replaces: Id | None = None
    remind: str | None = Field(None, max_length=200, description="How long before, such as `3 days`.")
    amounts: list[GivenAmount] | None = Field(None, max_length=MOST_PARTS)
    claims: list[HeldClaim] | None = Field(None, max_length=MOST_PARTS)
    about: list[Name] | None = Field(None, max_length=100, description="The people whom it is about.")
    list_name: str | None = Field(None, alias="list", description="Empty or null for no list.")

    def edit(self, profile: Profile) -> saving.Edit:
        values = self.model_dump(exclude={*Addressed.model_fields, "list_name"})
        if self.amounts is not None:
            values["amounts"] = tuple(each.amount() for each in self.amounts)
        if self.claims is not None:
            values["claims"] = tuple(replace(each.claim(), retired=each.retired) for each in self.claims)
        if "list_name" in self.model_fields_set:
            values["list"] = editing.named(profile, self.list_name) if self.list_name else ""
        return saving.Edit(**values)


class NewMemory(MemoryFields):
    text: str


class MemoryChange(MemoryFields):
    text: str | None = None
    no_date: bool = False
    skip: str | None = Field(None, max_length=200)
    end: str | None = Field(None, max_length=200)


class DoneRequest(Addressed):
    on: str | None = Field(
        None, max_length=200, description="Which occurrence: a day, or `2026-03-10T20:00`."
    )


class Snooze(Addressed):
    until: str | None = Field(None, max_length=200, description="Such as `Friday` or `10 minutes`.")
    on: str | None = Field(None, max_length=200, description="With `until`, the occurrence to move.")


class PairDecision(Addressed):
    older: Id
    newer: Id
    keep: Literal["older", "newer", "both"]


@router.get("/v1/memories", response_model=list[Memory])
def list_memories(
    caller: Calling, page: Paging, tags: Tags = None, kind: Kind | None = None, everything: Everything = False
) -> Json:
    """Newest first."""
    profile = caller.profile()
    filters = search.filters_of(profile, tags or (), kind, everything=everything)
    return array(saving.newest(profile, filters, page.limit, page.offset), saving.count(profile, filters))


@router.post("/v1/memories", response_model=Memory)
def add_memory(caller: Calling, ticket: Once, body: NewMemory) -> Json:
    profile = caller.profile(body)
    given = body.edit(profile)
    saved = written_once(profile, ticket, lambda: [saving.add(profile, body.text, given).added.memory])
    return Json(saved[0])


@router.get("/v1/memories/{id}", response_model=Memory)
def show_memory(caller: Calling, id: PathId) -> Json:
    return Json(saving.show(caller.profile(), id))


@router.patch("/v1/memories/{id}", response_model=Memory)
def edit_memory(caller: Calling, ticket: Once, id: PathId, body: MemoryChange) -> Json:
    """What is left out stays. A new `when` is written into the text too, where that names a date."""
    profile = caller.profile(body)
    if body.no_date and body.when is not None:
        raise InputError("memory.contradictory")
    given = body.edit(profile)
    return Json(written_once(profile, ticket, lambda: [saving.edit(profile, id, given)])[0])


@router.delete("/v1/memories/{id}", response_model=list[Memory])
def forget_memory(caller: Calling, ticket: Once, id: PathId) -> Json:
    """Sets it aside. `restore` brings it back."""
    profile = caller.profile()
    return array(written_once(profile, ticket, lambda: saving.forget(profile, [id])))


@router.get("/v1/memories/{id}/history", response_model=list[Memory])
def memory_history(caller: Calling, id: PathId, page: Paging) -> Json:
    """Its earlier wordings and replacements, oldest first."""
    return page.of(saving.versions(caller.profile(), id))


@router.post("/v1/memories/{id}/done", response_model=Memory)
def mark_done(caller: Calling, ticket: Once, id: PathId, body: DoneRequest | None = None) -> Json:
    """Of something that repeats, one occurrence."""
    profile = caller.profile(body)
    day = recurring.day_named(body.on if body else None, profile.context.now())
    done = written_once(profile, ticket, lambda: [scheduling.mark_done(profile, id, day)[0]])
    return Json(done[0])


@router.post("/v1/memories/{id}/snooze", response_model=Memory)
def snooze(caller: Calling, ticket: Once, id: PathId, body: Snooze | None = None) -> Json:
    """By default for a day. Of something that repeats, it returns the occurrence that was put off."""
    profile, until = caller.profile(body), body.until if body else None

    def put_off() -> list[Memory]:
        if body and body.on and until:
            return scheduling.move_one(profile, id, until, body.on).written
        return scheduling.snooze(profile, id, until).written

    return Json(written_once(profile, ticket, put_off)[-1])


@router.post("/v1/memories/{id}/restore", response_model=Memory)
def restore_memory(caller: Calling, ticket: Once, id: PathId, body: Addressed | None = None) -> Json:
    """Makes a forgotten, done or replaced memory active again."""
    profile = caller.profile(body)
    return Json(written_once(profile, ticket, lambda: [saving.restore(profile, id)])[0])


@router.post("/v1/memories/{id}/purge", response_model=schemas.PurgeBody)
def purge_memory(caller: Calling, id: PathId, body: Addressed | None = None) -> Json:
    """Erases it and every copy of its words, for good."""
    return Json(purge.purge(caller.profile(body).store, [id]))


@router.get("/v1/search", response_model=list[ScoredMemory])
def search_memories(
    caller: Calling,
    q: str = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 5,
    offset: Offset = 0,
    about: Words = None,
    tags: Tags = None,
    kind: Kind | None = None,
    since: Words = None,
    until: Words = None,
    everything: Everything = False,
) -> Json:
    """The best first."""
    profile = caller.profile()
    filters = search.filters_of(profile, tags or (), kind, since, until, everything)
    found = search.search(profile, q, filters, limit, offset, about)
    return array((hit.memory.as_json() | {"score": round(hit.score, 4)} for hit in found.hits), found.total)


@router.get("/v1/stats", response_model=schemas.StatsBody)
def count_memories(caller: Calling) -> Json:
    return Json(stats.statistics(caller.profile()))


@router.get("/v1/duplicates", response_model=list[duplicates.Pair])
def list_duplicates(caller: Calling, page: Paging) -> Json:
    """Memories that look alike, the likest first."""
    return page.of(duplicates.look_alikes(caller.profile()))


@router.post("/v1/duplicates", response_model=list[Memory])
def settle_duplicates(caller: Calling, ticket: Once, body: PairDecision) -> Json:
    """Merges two memories into the one to keep, or remembers that they are two. Returns what is kept."""
    profile = caller.profile(body)

    def settle() -> list[Memory]:
        older, newer = saving.show(profile, body.older), saving.show(profile, body.newer)
        if older == newer or {older.status, newer.status} != {Status.ACTIVE}:
            raise InputError("serve.not_a_pair")
        kept = {"older": older, "newer": newer}.get(body.keep)
        merged = duplicates.decide(profile.store, duplicates.Pair(older, newer, 1), kept)
        return [merged] if merged else [older, newer]

    return array(written_once(profile, ticket, settle))


@router.post("/v1/undo", response_model=list[Memory])
def undo(caller: Calling, ticket: Once, body: Addressed | None = None) -> Json:
    """Takes back the last change, and returns its memories as they now are."""
    profile = caller.profile(body)
    return array(written_once(profile, ticket, lambda: saving.undo(profile).memories))


@router.get("/v1/changes", response_model=list[ChangeCard])
def list_changes(caller: Calling, page: Paging, since: Words = None) -> Json:
    """Changes to memories that existed, newest first, less those that were taken back."""
    profile = caller.profile()
    # They are not counted, since that would read every version of every memory.
    found = islice(changes.listed(profile, since), page.offset, page.limit and page.offset + page.limit)
    return array(change_card(change, Wording.of(profile.context)) for change in found)


@router.post("/v1/changes/{id}/revert", response_model=list[Memory])
def revert_change(caller: Calling, ticket: Once, id: PathId, body: Addressed | None = None) -> Json:
    """Takes back that change alone, and returns its memories as they now are."""
    profile = caller.profile(body)
    return array(written_once(profile, ticket, lambda: changes.revert(profile, id)))
