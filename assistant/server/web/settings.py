"""What the app's Settings show and change: the model and the backups."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from assistant.core.config import Address, Settings
from assistant.core.errors import InputError
from assistant.operations import models
from assistant.operations.upkeep import copies
from assistant.operations.upkeep.copies import BackupStatus
from assistant.remote.llm.providers import chosen_model, endpoint, presets
from assistant.server.routes.callers import Addressed, Calling

router = APIRouter()


class ModelInUse(BaseModel):
    name: str
    host: str
    is_local: bool


class KnownProvider(BaseModel):
    name: str
    title: str
    model: str | None
    base_url: str | None
    needs_key: bool


class ModelStatus(BaseModel):
    model: ModelInUse | None = Field(description="Null in offline mode.")
    providers: list[KnownProvider]


class ModelChoice(Addressed):
    provider: str = Field(max_length=100)
    model: str = Field("", max_length=200)
    base_url: Address | None = Field(None, max_length=2000)
    key: str = Field("", max_length=2000)


def _status(settings: Settings) -> ModelStatus:
    known = [
        KnownProvider(name=name, title=p.title, model=p.model, base_url=p.base_url, needs_key=p.needs_key)
        for name, p in presets().items()
    ]
    if not (spec := chosen_model(settings)):
        return ModelStatus(model=None, providers=known)
    target = endpoint(settings, spec)
    return ModelStatus(
        model=ModelInUse(name=spec, host=target.host, is_local=target.is_local), providers=known
    )


@router.get("/v1/settings/model")
def show_model(caller: Calling) -> ModelStatus:
    return _status(caller.context().settings)


@router.put("/v1/settings/model")
def connect_model(caller: Calling, body: ModelChoice) -> ModelStatus:
    """As `assistant setup`. Every profile's words would go there, so only `assistant web`'s browser may."""
    if not (caller.device and caller.device.is_owner):
        raise InputError("devices.not_allowed")
    if body.provider not in presets():
        raise InputError("serve.bad_field", field="provider", cause=body.provider)
    models.connect(caller.context(body), body.provider, body.model.strip(), body.base_url, body.key.strip())
    return _status(caller.context(body).settings)


@router.get("/v1/backups")
def show_backups(caller: Calling) -> BackupStatus:
    return copies.status(caller.profile())


@router.post("/v1/backups")
def back_up(caller: Calling) -> BackupStatus:
    """Makes the day's backup again, and the encrypted copy if those are set up."""
    return copies.back_up_now(caller.profile())
