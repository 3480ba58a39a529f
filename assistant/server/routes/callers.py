"""Who a request is for, and under which key."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Header, Path, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.operations.devices.register import Device
from assistant.operations.idempotency import Ticket
from assistant.profile import Profile
from assistant.server.replies import Json, array
from assistant.server.state import State

Id = Annotated[int, Field(ge=1, lt=2**63)]
PathId = Annotated[int, Path(ge=0, lt=2**63)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
Words = Annotated[str | None, Query(max_length=200)]
T = TypeVar("T")
_SAID_AT = "When the user said it, if that was earlier. Its dates count from then."


def _in_living_memory(moment: datetime) -> datetime:
    if not 1971 <= moment.year <= 9000:
        raise ValueError("the year is out of range")
    return moment


SaidAt = Annotated[datetime, AfterValidator(_in_living_memory)]


class Addressed(BaseModel):
    """A body may say these too, in place of the query."""

    model_config = ConfigDict(extra="forbid")

    profile: str | None = None
    zone: str | None = None
    lang: str | None = None
    said_at: SaidAt | None = Field(default=None, description=_SAID_AT)


@dataclass(frozen=True)
class PageWanted:
    """`X-Total-Count` says how many there are in all."""

    limit: Annotated[int | None, Query(ge=1, le=10**9, description="Default: all.")] = None
    offset: Offset = 0

    def cut(self, whole: Sequence[T]) -> Sequence[T]:
        return whole[self.offset :][: self.limit]

    def of(self, whole: Sequence[Any]) -> Json:
        return array(self.cut(whole), len(whole))


class HttpCaller:
    def __init__(self, request: Request, named: Addressed) -> None:
        self.state: State = request.app.state.shared
        self._request, self._named = request, named
        self.device: Device | None = request.scope.get("device")
        self.only_list = self.device.list if self.device else None
        """Set for a key that opens one list, which is somebody else's and sees nothing private."""

    def context(self, body: Addressed | None = None, **more: Any) -> Context:
        said = body.model_dump(include=set(Addressed.model_fields), exclude_none=True) if body else {}
        named = self._named.model_dump() | said
        if device := self.device:
            if named["profile"] not in (None, device.profile):
                raise InputError("devices.not_allowed")
            named["profile"] = device.profile
        said_at = named.pop("said_at")
        settings = self.state.settings(**named)
        self._request.scope["lang"] = settings.lang
        if said_at:  # Never later than now, whatever the caller's clock says.
            settings = settings.changed(now=min(settings.changed(now=said_at).clock(), settings.clock()))
        return Context(settings, **more)

    def profile(self, body: Addressed | None = None, **more: Any) -> Profile:
        context = self.context(body, **more)
        name, is_reading = context.settings.profile, self._request.method == "GET"
        is_expected = name == self.state.first.profile or self.device
        if is_reading and not (is_expected or context.settings.profile_folder.exists()):
            raise InputError("upkeep.no_profile", name=name)
        # The profile stays open, and must not keep one request's `said_at` as its clock.
        timeless = replace(context, settings=context.settings.changed(now=self.state.first.now))
        return self.state.profiles.open(timeless).within(context)


async def _caller(
    request: Request,
    profile: Annotated[str | None, Query(description="A separate memory.")] = None,
    zone: Annotated[str | None, Query(description="Such as `Asia/Shanghai`.")] = None,
    lang: Annotated[str | None, Query(description="`zh` or `en`.")] = None,
    said_at: Annotated[SaidAt | None, Query(description=_SAID_AT)] = None,
) -> HttpCaller:
    return HttpCaller(request, Addressed(profile=profile, zone=zone, lang=lang, said_at=said_at))


async def _ticket(
    request: Request,
    idempotency_key: Annotated[
        str | None, Header(max_length=255, description="A request repeated with the same key is made once.")
    ] = None,
) -> Ticket | None:
    if not idempotency_key:
        return None
    return Ticket.of(
        idempotency_key, f"{request.method} {request.url.path}\n".encode() + await request.body()
    )


Calling = Annotated[HttpCaller, Depends(_caller)]
Paging = Annotated[PageWanted, Depends()]
Once = Annotated[Ticket | None, Depends(_ticket)]
