"""JSON, and errors in OpenAI's form, which every client of either protocol can read."""

import json
import logging
import traceback
from collections.abc import Iterable
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from assistant.core.catalogue import Language, Phrase
from assistant.core.errors import AssistantError, InputError, explained
from assistant.core.text import well_formed

_STATUSES = {
    "memory.unknown_id": 404,
    "agent.unknown_conversation": 404,
    "people.unknown": 404,
    "upkeep.no_profile": 404,
    "changes.unknown": 404,
    "changes.already_undone": 409,
    "changes.overtaken": 409,
    "serve.only_here": 403,
    "memory.too_long": 413,
    "agent.too_long": 413,
    "serve.too_large": 413,
    "attachments.too_large": 413,
    "attachments.too_many": 413,
    "attachments.too_many_pages": 413,
    "attachments.too_many_pixels": 413,
    "attachments.unknown": 404,
    "attachments.lost": 404,
    "attachments.nothing_proposed": 409,
    "serve.bad_field": 422,
    "serve.key_reused": 422,
    "serve.no_token": 401,
    "serve.bad_key": 401,
    "devices.bad_code": 401,
    "devices.not_paired": 401,
    "devices.not_allowed": 403,
    "devices.no_device": 403,
    "devices.unknown": 404,
    "serve.bad_host": 403,
    "serve.bad_origin": 403,
    "serve.busy": 429,
    "serve.stopping": 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


def encoded(value: object) -> bytes:
    """Of plain values, and of anything that has `as_json`."""
    return well_formed(json.dumps(value, ensure_ascii=False, default=lambda each: each.as_json())).encode()


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return encoded(content)


def array(entries: Iterable[Any], total: int | None = None) -> Json:
    """`total` counts the entries of every page."""
    return Json([*entries], headers=None if total is None else {"X-Total-Count": str(total)})


def failure(error: Exception, lang: Language) -> Json:
    if isinstance(error, HTTPException):
        return _error(error.status_code, error.detail, "http")
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        path = fault["loc"][:1] if fault["type"] == "json_invalid" else fault["loc"][1:] or fault["loc"]
        error = InputError("serve.bad_field", field=".".join(map(str, path)), cause=fault["msg"])
    phrase: Phrase = explained(error)
    if not isinstance(error, AssistantError):
        log_fault(error)
    usual = 400 if isinstance(error, InputError) else 503 if isinstance(error, AssistantError) else 500
    return _error(_STATUSES.get(phrase.key, usual), phrase.say(lang), phrase.key, phrase.values.get("field"))


def log_fault(error: BaseException) -> None:
    """Where it arose, but not what it says: that may quote a memory, and no purge reaches a log."""
    where = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("assistant").error("%s\n%s", type(error).__name__, where)


def _error(status: int, message: str, code: str, field: object = None) -> Json:
    kind = "invalid_request_error" if status < 500 else "server_error"
    body = {"error": {"message": message, "type": kind, "code": code, "param": field}}
    return Json(body, status, _HEADERS.get(status))
