"""Web Push: notifications that the browser's maker relays, encrypted for one device.

pywebpush would do this, but it needs a package that has no wheel.
"""

import base64
import json
import secrets
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from assistant.core.errors import InputError
from assistant.operations.devices import register
from assistant.operations.devices.register import PushKeys, Subscription

TIMEOUT_SECONDS = 15
KEPT_SECONDS = 86_400
"""How long the relay holds a notification for a phone that is off."""
_RECORD = 4096  # Bytes. A relay need take no more.
_LONGEST_BODY = 3000
_SENDER = "mailto:assistant@example.com"  # Relays require an address, and the user's is not theirs to know.
_CURVE = ec.SECP256R1()


def public_key(home: Path) -> str:
    """What a browser subscribes with, so that only this server can notify it."""
    return base64.urlsafe_b64encode(_point(_signer(home))).decode().rstrip("=")


def subscribe(home: Path, device_id: int, subscription: Subscription | None) -> None:
    """None ends the device's notifications."""
    if subscription:
        _check(subscription)
    with register.editing(home) as kept:
        for device in kept.devices:
            if device.id == device_id:
                device.push = subscription
            elif subscription and device.push and device.push.endpoint == subscription.endpoint:
                device.push = None  # The same browser, under a key that it has lost.


def send(home: Path, device_id: int, title: str, body: str, memory_id: int | None = None) -> bool:
    """A subscription that the relay no longer knows is dropped."""
    if not (to := next((d.push for d in register.read(home).devices if d.id == device_id), None)):
        return False
    while len(json.dumps(body, ensure_ascii=False).encode()) > _LONGEST_BODY:
        body = body[: len(body) * 9 // 10] + "…"
    notice = json.dumps({"title": title, "body": body, "memory": memory_id}, ensure_ascii=False).encode()
    relay = urlsplit(to.endpoint)
    claims = {"aud": f"{relay.scheme}://{relay.netloc}", "exp": int(time.time()) + 3600, "sub": _SENDER}
    headers = {
        "Authorization": f"vapid t={jwt.encode(claims, _signer(home), 'ES256')}, k={public_key(home)}",
        "Content-Encoding": "aes128gcm",
        "TTL": str(KEPT_SECONDS),
        "Urgency": "high",
    }
    sealed = encrypted(notice, to.keys, ec.generate_private_key(_CURVE), secrets.token_bytes(16))
    try:
        reply = httpx.post(to.endpoint, content=sealed, headers=headers, timeout=TIMEOUT_SECONDS)
    except httpx.HTTPError:
        return False
    if reply.status_code in (404, 410):
        subscribe(home, device_id, None)
    return reply.is_success


def encrypted(plain: bytes, keys: PushKeys, sender: ec.EllipticCurvePrivateKey, salt: bytes) -> bytes:
    """RFC 8291, in a single record. The sender's key and the salt are new for each message."""
    theirs, ours = _decoded(keys.p256dh), _point(sender)
    shared = sender.exchange(ec.ECDH(), ec.EllipticCurvePublicKey.from_encoded_point(_CURVE, theirs))
    secret = HKDF(SHA256(), 32, _decoded(keys.auth), b"WebPush: info\0" + theirs + ours).derive(shared)
    key = HKDF(SHA256(), 16, salt, b"Content-Encoding: aes128gcm\0").derive(secret)
    nonce = HKDF(SHA256(), 12, salt, b"Content-Encoding: nonce\0").derive(secret)
    header = salt + _RECORD.to_bytes(4) + bytes([len(ours)]) + ours
    return header + AESGCM(key).encrypt(nonce, plain + b"\2", None)


def _check(subscription: Subscription) -> None:
    try:
        address = httpx.URL(subscription.endpoint)
        ec.EllipticCurvePublicKey.from_encoded_point(_CURVE, _decoded(subscription.keys.p256dh))
        has_secret = len(_decoded(subscription.keys.auth)) == 16
    except (ValueError, httpx.InvalidURL) as error:
        raise InputError("devices.bad_subscription") from error
    is_here = address.scheme == "http" and address.host in ("127.0.0.1", "::1", "localhost")
    if not (has_secret and (is_here or (address.scheme == "https" and address.host))):
        raise InputError("devices.bad_subscription")


def _signer(home: Path) -> ec.EllipticCurvePrivateKey:
    with register.editing(home) as kept:
        if not kept.push_key:
            kept.push_key = f"{ec.generate_private_key(_CURVE).private_numbers().private_value:x}"
    return ec.derive_private_key(int(kept.push_key, 16), _CURVE)


def _point(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def _decoded(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")
