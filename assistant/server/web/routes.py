"""Pairing, devices and their notifications."""

from typing import Annotated

import segno
from fastapi import APIRouter, Depends, Path, Request, Response
from pydantic import BaseModel, Field

from assistant.core.errors import InputError, UnavailableError
from assistant.operations.devices import pairing, push
from assistant.operations.devices.pairing import ListedDevice, PairingCode
from assistant.operations.devices.register import Device, Grant, Subscription
from assistant.operations.lists import editing
from assistant.server.routes.callers import Addressed, Calling
from assistant.server.web import access, authority, network

router = APIRouter()


async def _device(caller: Calling) -> Device:
    if caller.device is None:
        raise InputError("devices.no_device")
    return caller.device


Paired = Annotated[Device, Depends(_device)]


class PairRequest(BaseModel):
    code: str = Field("", max_length=100)
    name: str = Field("", max_length=100, description="What `assistant devices` will call it.")


class OwnDevice(ListedDevice):
    is_owner: bool


class InviteRequest(Addressed):
    list: str | None = Field(None, max_length=200, description="The one list that the key will open.")


class DrawnCode(PairingCode):
    qr: str = Field(description="The address as a QR code, in a `data:` address.")
    fingerprint: str | None = Field(description="Of the authority that the phone must trust, if any.")


class PushKey(BaseModel):
    key: str


def _own(device: Device) -> OwnDevice:
    return OwnDevice(**ListedDevice.of(device).model_dump(), is_owner=device.is_owner)


@router.post("/v1/pair", openapi_extra={"security": []})
def pair(caller: Calling, request: Request, response: Response, body: PairRequest) -> OwnDevice:
    """Trades a code from `assistant pair` for a key, which is set as a cookie."""
    origin, old_key = request.headers.get("origin"), request.cookies.get(access.COOKIE, "")
    device, key = pairing.redeem(caller.state.home, body.code, body.name, origin, old_key)
    access.give_key(response, device, key)
    return _own(device)


@router.get("/v1/device")
def show_device(device: Paired, request: Request, response: Response) -> OwnDevice:
    """The device that asks. Its cookie is renewed."""
    access.give_key(response, device, request.cookies[access.COOKIE])
    return _own(device)


@router.delete("/v1/device")
def sign_out(caller: Calling, device: Paired, response: Response) -> ListedDevice:
    response.delete_cookie(access.COOKIE)
    return pairing.revoke(caller.state.home, device.id)


@router.get("/v1/device/push")
def show_push_key(caller: Calling, device: Paired) -> PushKey:
    """The `applicationServerKey` to subscribe with."""
    return PushKey(key=push.public_key(caller.state.home))


@router.put("/v1/device/push", status_code=204)
def subscribe(caller: Calling, device: Paired, body: Subscription) -> None:
    push.subscribe(caller.state.home, device.id, body)


@router.delete("/v1/device/push", status_code=204)
def unsubscribe(caller: Calling, device: Paired) -> None:
    push.subscribe(caller.state.home, device.id, None)


@router.post("/v1/device/push/test", status_code=204)
def try_push(caller: Calling, device: Paired) -> None:
    say = caller.context().say
    if not push.send(caller.state.home, device.id, say("devices.trial_title"), say("devices.trial")):
        raise UnavailableError("devices.not_pushed")


@router.get("/v1/devices")
def list_devices(caller: Calling) -> list[ListedDevice]:
    return pairing.listed(caller.state.home, caller.context().settings.profile)


@router.post("/v1/devices")
def invite_device(caller: Calling, body: InviteRequest) -> DrawnCode:
    """A code for another device. A phone invites to its own address, so it opens no new way in."""
    profile, asking = caller.profile(body), caller.device
    home, name = caller.state.home, None if body.list is None else editing.named(profile, body.list)
    if asking and not asking.is_owner:
        grant = Grant(profile=asking.profile, list=name, origin=asking.origin, is_direct=asking.is_direct)
    else:
        grant = network.grant_for(profile.settings, name, None)
    code = pairing.invite(home, grant)
    drawn = segno.make_qr(code.url).svg_data_uri(light="white", omitsize=True)
    mark = authority.fingerprint(home) if grant.is_direct else None
    return DrawnCode(**code.model_dump(), qr=drawn, fingerprint=mark)


@router.delete("/v1/devices/{id}")
def revoke_device(caller: Calling, id: Annotated[int, Path(ge=0)]) -> ListedDevice:
    return pairing.revoke(caller.state.home, id, caller.context().settings.profile)


@router.get("/authority.crt", include_in_schema=False)
def download_authority(caller: Calling) -> Response:
    if not authority.hosts(caller.state.home):
        return Response(status_code=404)
    return Response(authority.public_pem(caller.state.home), media_type="application/x-x509-ca-cert")
