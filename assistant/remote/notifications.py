"""Sends a notification to an Apprise address."""

import time
from collections.abc import Iterator
from typing import Any

import apprise
import requests

CONNECT_SECONDS = 10.0
ANSWER_SECONDS = 30.0
_MOST_BYTES = 2048  # WeCom's limit. Apprise counts characters, of which a Chinese one is three bytes.


def send(address: str, title: str, body: str) -> bool:
    """Whether it was delivered."""
    service = apprise.Apprise()
    if not service.add(address):
        return False
    target: Any = next(iter(service))
    # Apprise waits four seconds, and a slower receiver would get another copy with each retry.
    if "rto=" not in address:
        target.socket_read_timeout = ANSWER_SECONDS
    if "cto=" not in address:
        target.socket_connect_timeout = min(CONNECT_SECONDS, target.socket_read_timeout / 2)
    started = time.monotonic()
    if (kind := type(target).__name__) in ("NotifyWeComBot", "NotifyDingTalk"):
        pieces = _pieces(f"{title}\n{body}")
        is_sent = all(_to_a_robot(target, piece, kind == "NotifyDingTalk") for piece in pieces)
    else:  # Told that it is text, Apprise escapes it for services that read HTML or Markdown.
        is_sent = bool(service.notify(body, title, body_format="text"))
    # Waiting out the whole time means that the receiver took the message, and has yet to answer.
    return is_sent or time.monotonic() - started >= target.socket_read_timeout


def _to_a_robot(target: Any, text: str, is_dingtalk: bool) -> bool:
    """These two answer a refusal with status 200 and an `errcode`, which Apprise does not read."""
    message: dict[str, Any] = {"msgtype": "text", "text": {"content": text}}
    url = target.notify_url.format(token=target.token) if is_dingtalk else target.api_url
    if is_dingtalk:
        message["at"] = {"atMobiles": target.targets}
        if target.secret:
            timestamp, signature = target.get_signature()
            url += f"&timestamp={timestamp}&sign={signature}"  # The signature comes escaped.
    try:
        reply = requests.post(
            url, json=message, timeout=target.request_timeout, verify=target.verify_certificate
        )
        answer = reply.json()
    except requests.RequestException:
        return False
    return reply.ok and isinstance(answer, dict) and answer.get("errcode") == 0


def _pieces(text: str) -> Iterator[str]:
    """The text in pieces that fit, parted at a line's end where there is one."""
    while text:
        piece = text.encode()[:_MOST_BYTES].decode(errors="ignore")
        if piece != text and "\n" in piece[len(piece) // 2 :]:
            piece = piece[: piece.rindex("\n") + 1]
        yield piece
        text = text[len(piece) :]
