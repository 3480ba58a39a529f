"""Who a request is for, and under which key."""

from typing import Annotated, Any

from fastapi import Depends, Header, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.operations.idempotency import Ticket
from assistant.profile import Profile
from assistant.server.state import State

Id = Annotated[int, Field(ge=1, lt=2**63)]


class Addressed(BaseModel):
    """A body may say these too, in place of the query."""

    model_config = ConfigDict(extra="forbid")

    profile: str | None = None
    zone: str | None = None
    lang: str | None = None


class Caller:
    def __init__(self, request: Request, named: Addressed) -> None:
        self.state: State = request.app.state.shared
        self._request, self._named = request, named

    def context(self, body: Addressed | None = None, **more: Any) -> Context:
        said = body.model_dump(include=set(Addressed.model_fields), exclude_none=True) if body else {}
        named = self._named.model_dump() | said
        if device := self._request.scope.get("device"):
            if named["profile"] not in (None, device.profile):
                raise InputError("devices.not_allowed")
            named["profile"] = device.profile
        settings = self.state.settings(**named)
        self._request.scope["lang"] = settings.lang
        return Context(settings, **more)

    def profile(self, body: Addressed | None = None, **more: Any) -> Profile:
        return self.state.profiles.open(self.context(body, **more))


async def _caller(
    request: Request,
    profile: Annotated[str | None, Query(description="A separate memory.")] = None,
    zone: Annotated[str | None, Query(description="Such as `Asia/Shanghai`.")] = None,
    lang: Annotated[str | None, Query(description="`zh` or `en`.")] = None,
) -> Caller:
    return Caller(request, Addressed(profile=profile, zone=zone, lang=lang))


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


Calling = Annotated[Caller, Depends(_caller)]
Once = Annotated[Ticket | None, Depends(_ticket)]
