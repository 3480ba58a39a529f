"""The settings in force, connecting a model, and accounting for its use."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from pydantic import SecretStr

from assistant.core.catalogue import Phrase
from assistant.core.config import Settings, save_settings
from assistant.core.context import Context
from assistant.core.errors import AssistantError, SettingError, StoreError
from assistant.core.resources import prompt
from assistant.remote.llm.providers import (
    OFFLINE,
    URL_VARIABLE,
    Endpoint,
    chosen_model,
    endpoint,
    model_at_hand,
    preset_of,
    presets,
    variable,
)

if TYPE_CHECKING:
    from assistant.profile import Profile

_CHECK_PARAMETERS = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
_CHECK_TOOL = {"type": "function", "function": {"name": "confirm", "parameters": _CHECK_PARAMETERS}}


def consented_model(context: Context, confirm: Callable[[str], bool] | None) -> str | None:
    """The chosen model. A key that is merely in the environment is used only after a yes, which is kept.

    `confirm` is None where nobody can be asked.
    """
    settings = context.settings
    if (spec := model_at_hand(settings)) is None:
        return chosen_model(settings)
    if confirm is None:
        context.warn(Phrase("privacy.key_unused", model=spec))
        return None
    agrees = confirm(context.say("privacy.may_send", model=spec, host=endpoint(settings, spec).host))
    save_settings(settings, model=spec if agrees else OFFLINE)
    if not agrees:
        context.inform(Phrase("privacy.stays_offline"))
    return spec if agrees else None


def announce(profile: "Profile", target: Endpoint) -> None:
    """Tells the user, once for each host, that their memories are about to leave the machine."""
    told = f"told_of:{target.host}"
    if not target.is_local and not profile.database.meta(told):
        profile.context.warn(Phrase("agent.first_use", host=target.host, model=target.model))
        with suppress(StoreError):  # Asking must work on a full disk.
            profile.database.set_meta(told, "yes")


def log_usage(
    profile: "Profile", target: Endpoint, model_calls: int, input_tokens: int, output_tokens: int
) -> None:
    from assistant.store.conversations import count_usage

    if model_calls:
        day, model = profile.context.now().date(), f"{target.provider}:{target.model}"
        with suppress(StoreError):
            count_usage(profile.database, day, model, model_calls, input_tokens, output_tokens)


def has_saved_key(settings: Settings, provider: str, base_url: str | None) -> bool:
    """A key saved for one address is never tried on another."""
    return provider in settings.keys and not _is_new(settings, provider, base_url)


def connect(context: Context, provider: str, name: str, base_url: str | None, key: str) -> str:
    """Tries a tool call, and saves the settings only if it works. Returns the model's full name."""
    settings, spec = context.settings, f"{provider}:{name or preset_of(provider).model or ''}"
    changes: dict[str, dict[str, str]] = {}
    if base_url and _is_new(settings, provider, base_url):
        changes["base_urls"] = {provider: base_url}
    if key or (provider in settings.keys and changes):
        changes["keys"] = {provider: key}
    _try_tool_call(context, _candidate(settings, spec, changes), spec)
    save_settings(settings, model=spec, **changes)
    if settings.origin("model") == "environment" and settings.model != spec:
        context.warn(Phrase("setup.overridden", variable="ASSISTANT_MODEL"))
    return spec


def _is_new(settings: Settings, provider: str, base_url: str | None) -> bool:
    return bool(base_url) and base_url != settings.base_urls.get(provider, preset_of(provider).base_url)


def _candidate(settings: Settings, spec: str, changes: dict[str, dict[str, str]]) -> Settings:
    """The settings as they will be once saved, provided that the environment lets them take effect."""
    keys = {provider: SecretStr(key) for provider, key in changes.get("keys", {}).items()}
    base_urls = settings.base_urls | changes.get("base_urls", {})
    candidate = settings.changed(keys=settings.keys | keys, base_urls=base_urls)
    target = endpoint(candidate, spec)
    if changes and target.url_setting == URL_VARIABLE:
        raise SettingError("setup.overridden", variable=URL_VARIABLE)
    if any(key and key != target.key for key in keys.values()):
        raise SettingError("setup.overridden", variable=target.key_setting)
    return candidate


def _try_tool_call(context: Context, settings: Settings, spec: str) -> None:
    from langchain_core.messages import HumanMessage, ToolMessage

    from assistant.remote.llm.client import ModelClient

    try:
        client = ModelClient(settings, spec)
        context.inform(Phrase("setup.trying", model=spec, host=client.endpoint.host))
        request, deadline = HumanMessage(prompt("setup_check")), time.monotonic() + settings.time_limit
        complete = partial(
            client.complete, on_retry=context.inform, deadline=deadline, cancelled=context.cancelled
        )
        reply = complete([request], [_CHECK_TOOL])
        if not any(call.name == "confirm" and call.arguments for call in reply.calls):
            raise SettingError("setup.no_tool_call", model=spec)
        # Some servers make a call well, and then refuse its result.
        results = [ToolMessage(call.raw, tool_call_id=call.id) for call in reply.calls]
        complete([request, reply.message, *results], [_CHECK_TOOL])
    except AssistantError as error:
        cause = error.phrase
        if cause.key in ("models.key_refused", "models.not_found"):  # These name settings not yet saved.
            cause = Phrase(cause.key.replace("models", "setup"), **cause.values)
        raise SettingError("setup.not_saved", cause=cause) from None
    where = "setup.stays_here" if client.endpoint.is_local else "setup.leaves"
    context.inform(Phrase(where, host=client.endpoint.host))


def described(settings: Settings) -> dict[str, dict[str, object]]:
    """Each setting's value and origin."""
    entries: list[tuple[str, object, str]] = []
    for name, value in settings.model_dump(mode="json").items():  # Dumping masks the keys.
        parts = {f"{name}.{key}": part for key, part in value.items()} if isinstance(value, dict) else {}
        entries += [(key, part, settings.origin(key)) for key, part in (parts or {name: value}).items()]
    if url := variable(settings, URL_VARIABLE):
        entries.append((URL_VARIABLE, url, "environment"))
    for preset in presets().values():
        if preset.key_variable and variable(settings, preset.key_variable):
            entries.append((preset.key_variable, "*" * 10, "environment"))
    return {name: {"value": _masked(value), "origin": origin} for name, value, origin in entries}


def _masked(value: object) -> object:
    """An address may hold a password, or a key in its query."""
    if isinstance(value, dict):
        return {name: _masked(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_masked, value))
    if not (isinstance(value, str) and "://" in value):
        return value
    return re.sub(r"\?.+", "?***", re.sub(r"://[^/]*@", "://***@", value))
