"""What requests to chat and embedding models share: the connection, retries and plain errors."""

import json
import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from typing import Any, TypeVar

import httpx2
import openai
from langchain_core.exceptions import ModelConnectionError, ModelError, ModelTimeoutError

from assistant.core.catalogue import Phrase
from assistant.core.errors import AssistantError, CancelledError, SettingError, UnavailableError
from assistant.core.text import printable, shortened
from assistant.remote.llm.providers import Endpoint, presets
from assistant.remote.llm.proxies import transport_for

T = TypeVar("T")
FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
_PLAIN_HEADERS = {"accept", "accept-encoding", "authorization", "connection", "host", "user-agent"}


class TransientError(UnavailableError):
    """A failure that may pass. `wait` is the server's own estimate of when, in seconds."""

    wait: float | None = None


class RefusedError(UnavailableError):
    """The server will not take this request, and `said` is all that it said of why."""

    said = ""


def connection_options(endpoint: Endpoint, timeout: float) -> dict[str, Any]:
    """Arguments for LangChain's OpenAI classes that leave them nothing to take from the environment."""
    # The client insists on a key, and would otherwise take OpenAI's.
    key = endpoint.key.get_secret_value() if endpoint.key else "none"
    own_headers = _openai_headers(endpoint) if endpoint.provider == "openai" else {}

    def set_headers(request: httpx2.Request) -> None:
        """The client adds those that this process's environment names, whoever the request is for."""
        for name in list(request.headers):
            if name not in _PLAIN_HEADERS and not name.startswith("content-"):
                del request.headers[name]
        request.headers.update(own_headers)

    transport = transport_for(endpoint.base_url or "", endpoint.environment)
    return {
        "model": endpoint.model,
        "base_url": endpoint.base_url,
        "api_key": key,
        "default_headers": {"Authorization": f"Bearer {key}"},
        "timeout": timeout,
        "max_retries": 0,
        "openai_proxy": None,
        "http_client": httpx2.Client(transport=transport, event_hooks={"request": [set_headers]}),
        "http_async_client": httpx2.AsyncClient(trust_env=False),
    }


def _openai_headers(endpoint: Endpoint) -> dict[str, str]:
    """Those that OpenAI's client takes from the environment."""
    named = endpoint.environment.get
    lines = (line.partition(":") for line in named("OPENAI_CUSTOM_HEADERS", "").splitlines())
    headers = {
        "OpenAI-Organization": named("OPENAI_ORG_ID") or named("OPENAI_ORGANIZATION"),
        "OpenAI-Project": named("OPENAI_PROJECT_ID"),
        **{
            name.strip(): value.strip() for name, _, value in lines if name.strip().lower() != "authorization"
        },
    }
    return {name: value for name, value in headers.items() if value}


@contextmanager
def connecting(endpoint: Endpoint) -> Iterator[None]:
    """Wraps the making of a LangChain model, to say which package or setting it lacks."""
    try:
        yield
    except Exception as error:
        package = re.search(r"pip install (?:-U )?([\w\[\]-]+)", str(error))
        if isinstance(error, ImportError) and package:
            raise SettingError(
                "models.needs_package", what=endpoint.preset.title, package=package[1]
            ) from None
        if re.match(r"Unsupported provider|Provider '.*' is not supported", str(error)):
            values = {"provider": endpoint.provider, "setting": endpoint.model_setting}
            raise SettingError("models.unknown_provider", **values) from None
        reason = _reason(error, endpoint)
        raise SettingError("models.cannot_start", provider=endpoint.preset.title, reason=reason) from None


@contextmanager
def requesting(endpoint: Endpoint) -> Iterator[None]:
    """Wraps a request. The original error is dropped, since a server may echo the key in it."""
    try:
        yield
    except Exception as error:  # Each provider's package has its own classes.
        raise _explained(error, endpoint) from None


def _explained(error: Exception, endpoint: Endpoint) -> AssistantError:
    host, reason = endpoint.host, _reason(error, endpoint)
    status = getattr(error, "status_code", None)
    if _shows(endpoint, "no_credit", error, reason) or status == 402:
        return UnavailableError("models.no_credit", host=host, reason=reason)
    if _shows(endpoint, "bad_key", error, reason) or status == 401:
        return SettingError("models.key_refused", host=host, setting=endpoint.key_setting)
    if status == 403:
        return SettingError("models.forbidden", host=host, setting=endpoint.key_setting, reason=reason)
    if status == 404:
        settings = {"setting": endpoint.model_setting, "url_setting": endpoint.url_setting}
        return SettingError("models.not_found", host=host, model=endpoint.model, **settings)
    if isinstance(status, int) and (status in (408, 429) or status >= 500):
        key = "models.busy" if status == 429 else "models.server_error"
        failure = TransientError(key, host=host, status=status, reason=reason)
        failure.wait = _retry_after(error)
        return failure
    if isinstance(error, ModelTimeoutError | openai.APITimeoutError | httpx2.TimeoutException):
        return TransientError("models.timed_out", host=host)
    if isinstance(error, ModelConnectionError | openai.APIConnectionError | ConnectionError):
        return TransientError("models.unreachable", host=host)
    if status or (isinstance(error, ModelError) and not error.is_retryable):
        refusal = RefusedError("models.refused", host=host, reason=reason)
        refusal.said = _without_keys(str(error), endpoint)
        return refusal
    return TransientError("models.unreadable", host=host, reason=reason)


def _shows(endpoint: Endpoint, fault: str, error: Exception, reason: str) -> bool:
    """By the preset's own signs. A server with none, or under OpenAI's name, may front any provider."""
    signs = getattr(endpoint.preset, fault) if endpoint.provider != "openai" else ()
    signs = signs or [sign for preset in presets().values() for sign in getattr(preset, fault)]
    codes = {str(getattr(error, name, None)) for name in ("code", "type")}
    return any(sign in codes or (" " in sign and sign in reason) for sign in signs)


def _stated(body: object, depth: int = 16) -> str:
    """The reason in an error's body. A gateway wraps the provider's own, as JSON or as text."""
    if not depth:
        return ""
    if isinstance(body, list):
        return next(filter(None, (_stated(entry, depth - 1) for entry in body)), "")
    if isinstance(body, dict):
        raw = body["metadata"].get("raw") if isinstance(body.get("metadata"), dict) else None
        return _stated([raw, *map(body.get, ("error", "message", "msg", "detail"))], depth - 1)
    if not isinstance(body, str):
        return ""
    try:
        return _stated(json.loads(body), depth - 1) or body
    except (ValueError, RecursionError):
        return body


def _reason(error: Exception, endpoint: Endpoint) -> str:
    reason = _without_keys(_stated(getattr(error, "body", None)) or str(error), endpoint)
    return printable(shortened(reason, 200)).rstrip(".。")


def _without_keys(reason: str, endpoint: Endpoint) -> str:
    # A provider's own package may have found a key by itself.
    keys = [value.strip() for name, value in endpoint.environment.items() if name.endswith("_API_KEY")]
    keys.append(endpoint.key.get_secret_value() if endpoint.key else "")
    for key in sorted(map(re.escape, filter(None, keys)), key=len, reverse=True):
        # A short stand-in for a key, such as "x", is also a part of ordinary words.
        reason = re.sub(key if len(key) > 6 else rf"\b{key}\b", "***", reason)
    return reason


def _retry_after(error: Exception) -> float | None:
    """The header holds either seconds or a date."""
    value = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    date = parsedate_tz(value)
    return max(mktime_tz(date) - time.time(), 0) if date else None


def retrying(
    attempt: Callable[[], T],
    retries: int,
    deadline: float | None,
    on_retry: Callable[[Phrase], None] | None = None,
    cancelled: threading.Event | None = None,
) -> T:
    """Repeats an attempt after each transient failure, unless the wait would be too long."""
    backoff = FIRST_WAIT
    for _ in range(retries):
        try:
            return attempt()
        except TransientError as failure:
            wait = backoff * random.uniform(0.75, 1) if failure.wait is None else failure.wait
            if wait > LONGEST_WAIT or (deadline is not None and time.monotonic() + wait >= deadline):
                raise
            if on_retry:
                on_retry(Phrase("models.retrying", cause=failure.phrase, seconds=f"{round(wait, 1):g}"))
            if (cancelled or threading.Event()).wait(wait):
                raise CancelledError from None
            backoff = min(backoff * 2, LONGEST_WAIT)
    return attempt()
