"""A loopback push service (RFC 8030) that checks the sender (RFC 8292) and decrypts as a browser would."""

import base64
import hmac
import json
import re
import secrets
from http.server import BaseHTTPRequestHandler

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.servers.loopback import LoopbackServer


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


def _encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _key_at(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def _derived(salt, secret, info):
    return hmac.digest(hmac.digest(salt, secret, "sha256"), info + b"\1", "sha256")


class PushRelay(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.received, self.status, self.server_key = [], 201, None
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), secrets.token_bytes(16)
        self._point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)

    def subscription(self, server_key):
        self.server_key = server_key
        keys = {"p256dh": _encoded(self._point), "auth": _encoded(self._auth)}
        return {"endpoint": f"{self.url}/push/1", "expirationTime": None, "keys": keys}

    def take(self, headers, body):
        token, key = re.fullmatch(r"vapid t=(\S+), k=(\S+)", headers["Authorization"]).groups()
        jwt.decode(token, _key_at(decoded(key)), ["ES256"], {"require": ["exp", "sub"]}, audience=self.url)
        assert key == self.server_key and int(headers["TTL"]) > 0
        assert headers["Content-Encoding"] == "aes128gcm" and len(body) <= 4096
        salt, sender, sealed = body[:16], body[21:86], body[86:]
        shared = self._key.exchange(ec.ECDH(), _key_at(sender))
        secret = _derived(self._auth, shared, b"WebPush: info\0" + self._point + sender)
        cipher = AESGCM(_derived(salt, secret, b"Content-Encoding: aes128gcm\0")[:16])
        plain = cipher.decrypt(_derived(salt, secret, b"Content-Encoding: nonce\0")[:12], sealed, None)
        self.received.append(json.loads(plain.rstrip(b"\0").removesuffix(b"\2")))


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        owner, body = self.server.owner, self.rfile.read(int(self.headers["Content-Length"]))
        if owner.status == 201:
            owner.take(self.headers, body)
        self.send_response(owner.status)
        self.send_header("Content-Length", "0")
        self.end_headers()
