"""Turns a `provider:model` name into the address and the key that belong to it."""

import ipaddress
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic import SecretStr

from assistant.core.config import Settings
from assistant.core.errors import SettingError
from assistant.core.resources import table

URL_VARIABLE = "OPENAI_BASE_URL"
OFFLINE = "offline"


@dataclass(frozen=True)
class Preset:
    """An entry of `data/providers.toml`, which explains the fields."""

    title: str
    base_url: str | None = None
    key_variable: str | None = None
    needs_key: bool = True
    model: str | None = None
    embedding_batch: int = 10
    aliases: tuple[str, ...] = ()
    no_credit: tuple[str, ...] = ()
    bad_key: tuple[str, ...] = ()
    context: int | None = None
    context_variable: str | None = None


@dataclass(frozen=True)
class Endpoint:
    """Where a model is served. Without a `base_url`, the provider's own LangChain package knows."""

    provider: str
    preset: Preset
    model: str
    base_url: str | None
    key: SecretStr | None
    embedding_batch: int
    # The names to give the user when one of these values proves wrong.
    key_setting: str
    url_setting: str
    model_setting: str
    environment: Mapping[str, str] = field(repr=False)

    @property
    def host(self) -> str:
        """Who receives the requests, in a form that is safe to show."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2] if self.base_url else self.preset.title

    @property
    def is_local(self) -> bool:
        """Whether requests stay on this machine."""
        return is_local(self.base_url or "")


def is_local(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost"
    return address.is_loopback or address.is_unspecified


def presets() -> dict[str, Preset]:
    return {name: Preset(**entry) for name, entry in table("data/providers.toml").items()}


def preset_of(provider: str) -> Preset:
    """Any other provider's key is looked for under the usual name, such as `ANTHROPIC_API_KEY`."""
    usual = Preset(provider, key_variable=f"{provider.upper().replace('-', '_')}_API_KEY", needs_key=False)
    return presets().get(provider, usual)


def variable(settings: Settings, name: str | None) -> str | None:
    """An environment variable's value, or None if it is unset or blank."""
    return settings.environment.get(name or "", "").strip() or None


def chosen_model(settings: Settings) -> str | None:
    """The model that answers, or None for offline mode. A key alone chooses none."""
    return settings.model if settings.model and settings.model.lower() != OFFLINE else None


def model_at_hand(settings: Settings) -> str | None:
    """A model that the environment's key would open, if the user has not yet said what they want."""
    openai = presets()["openai"]
    if settings.model or not variable(settings, openai.key_variable):
        return None
    return f"openai:{openai.model}"


def split_spec(spec: str) -> tuple[str, str]:
    """The provider and the model. The model is empty if only a preset is named."""
    name = unicodedata.normalize("NFKC", spec).strip()
    prefix, colon, model = name.partition(":")
    prefix = prefix.strip().lower()
    for provider, preset in presets().items():
        if prefix == provider or prefix in preset.aliases:
            return provider, model.strip()
    # A tagged name such as `qwen2.5:7b` has no provider in it. A mere word is taken for one, so that
    # a misspelt provider is an error and never sends anything to OpenAI.
    if colon and re.fullmatch(r"[a-z_-]+", prefix):
        return prefix, model.strip()
    return "openai", name


def endpoint(settings: Settings, spec: str) -> Endpoint:
    provider, model = split_spec(spec)
    preset = preset_of(provider)
    model_setting = _setting_that_names(settings, spec)
    if not (model := model or preset.model or ""):
        raise SettingError("models.no_model", provider=provider, setting=model_setting)

    names = (provider, *preset.aliases)
    base_url = next(filter(None, map(settings.base_urls.get, names)), preset.base_url)
    url_setting = f"base_urls.{provider}"
    saved_key = next((settings.keys[name] for name in names if name in settings.keys), None)
    if provider == "openai" and (elsewhere := _redirected(settings)):
        # The saved key belongs to the saved address, not to whatever the environment points at.
        saved_key = saved_key if elsewhere == _root(base_url or "") else None
        base_url, url_setting = elsewhere, URL_VARIABLE
    if base_url:
        base_url = _checked_address(base_url, url_setting)
    elif provider in presets():
        raise SettingError("models.no_address", setting=url_setting)

    key, key_setting = _key(settings, provider, preset, saved_key)
    if key is None and preset.needs_key and base_url == preset.base_url:
        raise SettingError("models.no_key", provider=preset.title, setting=key_setting)
    return Endpoint(
        provider=provider,
        preset=preset,
        model=model,
        base_url=base_url,
        key=key,
        embedding_batch=preset.embedding_batch if base_url == preset.base_url else Preset.embedding_batch,
        key_setting=key_setting,
        url_setting=url_setting,
        model_setting=model_setting,
        environment=settings.environment,
    )


def _root(url: str) -> str:
    """Providers' docs show the address of the chat route as often as that of the API."""
    return url.rstrip("/").removesuffix("/chat/completions")


def _redirected(settings: Settings) -> str | None:
    """`OPENAI_BASE_URL`, if it names some other server than OpenAI's."""
    url = _root(variable(settings, URL_VARIABLE) or "")
    return url if url and url != presets()["openai"].base_url else None


def _checked_address(url: str, setting: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"\s", url):
        raise SettingError("models.bad_address", setting=setting)
    return _root(url)


def _key(
    settings: Settings, provider: str, preset: Preset, saved: SecretStr | None
) -> tuple[SecretStr | None, str]:
    key, setting = variable(settings, preset.key_variable), preset.key_variable or f"keys.{provider}"
    if key is None and saved:
        key, setting = saved.get_secret_value().strip(), f"keys.{provider}"
    # An HTTP library would refuse such a header with an error that quotes it.
    if key and not re.fullmatch(r"[!-~]+", key):
        raise SettingError("models.malformed_key", setting=setting)
    return SecretStr(key) if key else None, setting


def _setting_that_names(settings: Settings, spec: str) -> str:
    names = ("model", "summary_model", "judge_model", "embeddings")
    name = next((name for name in names if getattr(settings, name) == spec), "model")
    return {"flag": f"--{name}", "file": f"{name} (config.toml)"}.get(
        settings.origin(name), f"ASSISTANT_{name.upper()}"
    )
