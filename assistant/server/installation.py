"""The user service that starts the server at login: systemd's, or launchd's."""

import plistlib
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from assistant.core.config import Settings, save_settings
from assistant.core.config_sources import APP
from assistant.core.disk import private_folder, replacing
from assistant.core.errors import InputError
from assistant.server import address

# A service starts with next to no environment.
_CARRIED = ("PATH", "LANG", "LC_ALL", "TZ", "XDG_CACHE_HOME", "DISPLAY", "WAYLAND_DISPLAY")
_SAVED = ("notify", "hosts", "brief_at")


@dataclass(frozen=True)
class ServiceFile:
    path: Path
    start: str
    """The command that starts it, now and at each login."""
    stop: str


def service(settings: Settings, platform: str = sys.platform) -> ServiceFile:
    if platform == "darwin":
        path = Path.home() / "Library/LaunchAgents" / f"{APP}.plist"
        return ServiceFile(path, f"launchctl load -w {shlex.quote(str(path))}", f"launchctl remove {APP}")
    if platform != "linux":
        raise InputError("serve.no_service")
    folder = Path(settings.environment.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    start = "systemctl --user daemon-reload && systemctl --user enable --now assistant"
    return ServiceFile(folder / "systemd/user/assistant.service", start, "systemctl --user stop assistant")


def install(settings: Settings, host: str, port: int, platform: str = sys.platform) -> ServiceFile:
    """Also moves the server's own settings from the environment to `config.toml`."""
    where = service(settings, platform)
    command = [sys.executable, "-P", "-m", "assistant", "serve", "--host", host, "--port", str(port)]
    variables = {name: value for name in _CARRIED if (value := settings.environment.get(name))}
    variables["ASSISTANT_HOME"] = str(settings.home)
    log = private_folder(settings.home) / address.LOG
    private_folder(where.path.parent)
    with replacing(where.path) as part:
        part.write_bytes(
            _agent(command, variables, log) if platform == "darwin" else _unit(command, variables)
        )
    exported = {name.upper(): value for name, value in settings.environment.items()}
    if moved := [name for name in _SAVED if settings.origin(name) == "environment"]:
        save_settings(settings, **{name: exported[f"ASSISTANT_{name.upper()}"] for name in moved})
    return where


def left_behind(settings: Settings) -> list[str]:
    """The variables of this shell that the service will not have."""
    kept = {f"ASSISTANT_{name.upper()}" for name in ("home", *_SAVED)}
    names = (name for name, value in settings.environment.items() if value and name not in kept)
    return sorted(
        name for name in names if name.startswith(("ASSISTANT_", "OPENAI_")) or name.endswith("_API_KEY")
    )


def uninstall(settings: Settings) -> ServiceFile | None:
    where = service(settings)
    if not where.path.exists():
        return None
    (where.path.parent / "default.target.wants" / where.path.name).unlink(missing_ok=True)
    where.path.unlink()
    return where


def _agent(command: list[str], variables: dict[str, str], log: Path) -> bytes:
    return plistlib.dumps(
        {
            "Label": APP,
            "ProgramArguments": command,
            "EnvironmentVariables": variables,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "StandardErrorPath": str(log),
        }
    )


def _unit(command: list[str], variables: dict[str, str]) -> bytes:
    lines = [
        "[Unit]",
        "Description=Personal knowledge assistant",
        "",
        "[Service]",
        "ExecStart=" + " ".join(_quoted(word).replace("$", "$$") for word in command),
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()),
        "Restart=on-failure",
        "RestartSec=5",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join([*lines, ""]).encode(errors="surrogateescape")


def _quoted(word: str) -> str:
    return '"' + word.translate(str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})) + '"'
