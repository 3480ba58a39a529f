"""Settings: a flag, then the environment, then `config.toml`, then the default."""

import json
import os
import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime, time
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_origin
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    SecretStr,
    ValidationError,
)

from assistant.core.catalogue import Language, Phrase, system_language
from assistant.core.config_sources import APP, exported, field_name, home_in, saved, text_of, usual_home
from assistant.core.disk import private_folder, replacing
from assistant.core.errors import SettingError
from assistant.core.zone import zone_name

Origin = Literal["flag", "environment", "file", "default"]


def _lowercase(value: object) -> object:
    return unicodedata.normalize("NFKC", value).strip().lower() if isinstance(value, str) else value


def _language(value: object) -> object:
    """Reads `zh_CN.UTF-8` and `en-GB` as their languages."""
    return re.split(r"[-_.]", value.strip().lower())[0] if isinstance(value, str) else value


def _web_address(value: str) -> str:
    if not re.match(r"https?://[^\s/]+", value):
        raise ValueError("it should start with http:// or https://")
    return value


Word = BeforeValidator(_lowercase)
Provider = Annotated[str, Word]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Address = Annotated[str, AfterValidator(_web_address)]


class Price(BaseModel):
    """What a million tokens cost."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ToolServer(BaseModel):
    """Another program's tools, over MCP: `command` and `args`, or `url`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    command: str | None = None
    args: list[str] = []
    env: dict[str, SecretStr] = {}
    url: Address | None = None
    headers: dict[str, SecretStr] = {}
    allow: list[str] = []
    """The tools that need no yes; `*` is all of them."""


class Settings(BaseModel):
    """Each field is `ASSISTANT_<NAME>` in the environment and `<name>` in `config.toml`."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_default=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,  # The input may be a key.
    )

    home: Folder = Field(
        default_factory=usual_home,
        description="Holds all user data and `config.toml`. Default: the platform's data folder.",
    )
    profile: str = Field("default", min_length=1, max_length=60, description="A separate memory; any name.")
    lang: Annotated[Language, BeforeValidator(_language)] = Field(
        default_factory=system_language,
        description="`zh` or `en`, for tables, errors and weather. Default: the locale's.",
    )
    now: datetime | None = Field(None, description="An ISO time that stands for now, to replay a case.")

    city: str | None = Field(None, description="The place for weather questions that name none.")
    units: Annotated[Literal["metric", "imperial"], Word] = Field(
        "metric", description="`metric` or `imperial`."
    )
    forecast_url: Address = Field(
        "https://api.open-meteo.com/v1/forecast", description="Open-Meteo's forecast address."
    )
    geocoding_url: Address = Field(
        "https://geocoding-api.open-meteo.com/v1/search", description="Open-Meteo's place search address."
    )
    archive_url: Address = Field(
        "https://archive-api.open-meteo.com/v1/archive", description="Open-Meteo's archive address."
    )
    currency: str | None = Field(
        None, description="For an amount with no unit. Default: the one most used, else the locale's."
    )
    tax_year_start: str | None = Field(
        None,
        pattern=r"^(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$",
        description="The month and day on which a tax year starts, such as `04-06`. Default: by your zone.",
    )

    embeddings: str = Field("builtin", description="`builtin` or `provider:model`.")
    embedder_folder: Folder | None = Field(
        None, description="A local copy of the built-in embedder's files, in place of the download."
    )
    rerank: bool = Field(True, description="Reorder search results with a second small model.")
    chroma_url: Address | None = Field(None, description="A Chroma server in place of the embedded index.")
    chroma_token: SecretStr | None = Field(None, description="The token for that server, if it needs one.")
    lock_timeout: float = Field(30, gt=0, description="Seconds to wait for another process on the profile.")

    model: str | None = Field(None, description="`provider:model`, or `offline`, which is the default.")
    summary_model: str | None = Field(None, description="A cheaper model to summarise long conversations.")
    judge_model: str | None = Field(None, description="The model that scores answers in `eval agent`.")
    keys: dict[Provider, SecretStr] = Field({}, description="API keys by provider, as `setup` saves them.")
    base_urls: dict[Provider, Address] = Field(
        {}, description="Addresses by provider, in place of the presets'."
    )
    temperature: float | None = Field(None, ge=0, le=2, description="Sent to the model only if set.")
    timeout: float = Field(60, gt=0, le=86_400, description="Seconds to wait for a model to respond.")
    retries: int = Field(2, ge=0, description="Retries of a model call after a 429, a 5xx or a timeout.")
    max_steps: int = Field(8, ge=1, description="Rounds of tool calls in one turn.")
    time_limit: float = Field(180, gt=0, description="Seconds after which a turn must answer.")
    token_budget: int = Field(60_000, ge=1, description="Tokens after which a turn must answer.")
    writes: Annotated[Literal["allow", "ask", "deny"], Word] = Field(
        "allow", description="Whether the agent may change memories: `allow`, `ask` or `deny`."
    )
    share_private: bool = Field(
        False, description="Whether models and MCP clients may read private memories."
    )
    web_search: Annotated[Literal["off", "duckduckgo", "searxng"], Word] = Field(
        "off", description="`off`, `duckduckgo` or `searxng`."
    )
    searxng_url: Address | None = Field(None, description="The SearXNG server for web searches.")
    prices: dict[str, Price] = Field({}, description="Prices per million tokens by model, for `usage`.")
    log_days: int = Field(90, ge=1, description="Days for which step logs are kept.")
    mcp_servers: dict[str, ToolServer] = Field({}, description="Other programs' tools, by name.")

    notify: SecretStr | None = Field(
        None, description="Apprise addresses for reminders, separated by spaces."
    )
    desktop: bool = Field(True, description="Whether reminders also ring on this machine's desktop.")
    brief_at: time | None = Field(None, description="A time of day, such as `07:30`, to be sent the brief.")
    resident: bool = Field(True, description="Whether a command in a terminal starts the server.")
    server: Address | None = Field(None, description="A server elsewhere, in place of the local store.")
    token: SecretStr | None = Field(None, description="The token for that server.")
    hosts: str | None = Field(None, description="More names that the server answers to.")

    _origins: dict[str, Origin] = PrivateAttr(default_factory=dict)
    _environment: Mapping[str, str] | None = PrivateAttr(None)
    _zone: ZoneInfo | None = PrivateAttr(None)

    @property
    def environment(self) -> Mapping[str, str]:
        """The caller's variables, which hold the providers' keys. A server's caller is another process."""
        return os.environ if self._environment is None else self._environment

    @property
    def zone(self) -> ZoneInfo:
        return self._zone or local_zone()

    def changed(self, **values: object) -> Self:
        """A copy with other values, which are not checked."""
        return self.model_copy(update=values)

    def origin(self, name: str) -> Origin:
        """Where a setting came from, or one entry of a table, such as `keys.qwen`."""
        return self._origins.get(name.lower(), "default")

    @property
    def config_file(self) -> Path:
        return self.home / "config.toml"

    @property
    def profile_folder(self) -> Path:
        # Escaping dots and separators keeps every name inside the folder; `profile_names` undoes it.
        name = unicodedata.normalize("NFC", self.profile)
        escaped = re.sub(r"[^\w\-\x80-\U0010ffff]", lambda match: f"%{ord(match[0]):02X}", name)
        return self.home / "profiles" / escaped

    def profile_names(self) -> list[str]:
        from urllib.parse import unquote

        return sorted(unquote(path.parent.name) for path in self.home.glob("profiles/*/memory.db"))

    def clock(self) -> datetime:
        """Now, in the user's zone."""
        zone = self.zone
        if self.now is None:
            return datetime.now(zone).replace(microsecond=0)
        return self.now.astimezone(zone) if self.now.tzinfo else self.now.replace(tzinfo=zone)


def local_zone() -> ZoneInfo:
    try:
        return ZoneInfo(zone_name())
    except (LookupError, ValueError, OSError) as error:
        raise SettingError("settings.bad_zone", value=os.environ.get("TZ", "")) from error


def cache_folder() -> Path:
    """Where downloaded models live. It holds nothing of the user's."""
    return platformdirs.user_cache_path(APP, appauthor=False)


def load_settings(
    environment: Mapping[str, str] | None = None, zone: ZoneInfo | None = None, **flags: object
) -> Settings:
    """The settings in force, by default for this process. A flag of None counts as not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    variables = os.environ if environment is None else environment
    from_variables = _exported(variables)
    path = home_in(from_variables | given) / "config.toml"
    layers: dict[Origin, dict[str, Any]] = {
        "default": {"lang": system_language(variables)},
        "file": _read(path),
        "environment": from_variables,
        "flag": given,
    }
    values, origins = _merged(layers)
    try:
        settings = Settings(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        entry = ".".join(map(str, fault["loc"][:2]))
        where = {
            "flag": f"--{name}",
            "environment": f"ASSISTANT_{name.upper()}",
            "file": Phrase("settings.in_file", name=entry, path=path),
        }[origins.get(entry.lower(), origins[name])]
        if fault["type"] == "extra_forbidden":
            raise SettingError("settings.unknown", where=where) from error
        cause = fault["msg"].removeprefix("Value error, ")
        raise SettingError("settings.bad_value", where=where, cause=cause) from error
    settings._origins, settings._environment, settings._zone = origins, environment, zone
    return settings


def _exported(variables: Mapping[str, str]) -> dict[str, Any]:
    """The settings among these variables. A table is given as JSON."""
    named = exported(variables)
    values: dict[str, Any] = {}
    for name, field in Settings.model_fields.items():
        if value := named.get(name):
            try:
                values[name] = json.loads(value) if get_origin(field.annotation) is dict else value
            except ValueError as error:
                cause = f"ASSISTANT_{name.upper()}: {error}"
                raise SettingError("settings.bad_environment", cause=cause) from error
    return values


def _merged(layers: dict[Origin, dict[str, Any]]) -> tuple[dict[str, Any], dict[str, Origin]]:
    """Later layers win, and in a table they win entry by entry."""
    values: dict[str, Any] = {}
    origins: dict[str, Origin] = {}
    for origin, layer in layers.items():
        for name, value in layer.items():
            origins[name] = origin
            if isinstance(value, dict):
                origins |= {f"{name}.{key}".lower(): origin for key in value}
                value = values[name] | value if isinstance(values.get(name), dict) else value
            values[name] = value
    return values, origins


def _read(path: Path) -> dict[str, Any]:
    values = saved(path)
    if "home" in values:
        raise SettingError("settings.home_in_file", path=path)
    for heading, entries in values.items():
        # A line added at the end of the file belongs to the last [table], whatever was meant.
        for name in entries if isinstance(entries, dict) else ():
            if field_name(name) in Settings.model_fields:
                raise SettingError("settings.in_table", name=name, heading=heading, path=path)
    return values


def save_settings(settings: Settings, **values: str | dict[str, str]) -> None:
    """Writes values to `config.toml`, keeping its comments. A dict adds to the table of that name."""
    import tomlkit

    document = tomlkit.parse(text_of(settings.config_file))
    for name, value in values.items():
        key = next((key for key in document if field_name(key) == name), name)
        if isinstance(value, dict):
            # Inline, so that a setting typed below it does not fall into it.
            document.setdefault(key, tomlkit.inline_table()).update(value)
        else:
            document[key] = value
    private_folder(settings.home)
    with replacing(settings.config_file.resolve()) as part:
        part.write_text(tomlkit.dumps(document), encoding="utf-8")
