"""The places that keep encrypted backups: a folder, or a WebDAV server."""

import filecmp
import netrc
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from assistant.core.catalogue import Phrase
from assistant.core.disk import flush_to_disk
from assistant.core.errors import InputError, UnavailableError, explained

if TYPE_CHECKING:
    from webdav4.client import Client

CONNECT_SECONDS, SILENT_SECONDS = 10, 60
_CAUSES = {401: "copies.refused", 403: "copies.refused", 404: "copies.not_there", 507: "copies.full"}


def is_webdav(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def checked_address(address: str) -> str:
    """A folder's whole path, or a WebDAV address that can be used."""
    address = address.strip()
    if address and "://" not in address:
        return str(Path(address).expanduser().absolute())
    with suppress(ValueError):
        parts = urlsplit(address)
        if is_webdav(address) and parts.hostname and parts.port != 0 and not (parts.query or parts.fragment):
            return address.rstrip("/")
    raise InputError("copies.bad_target")


def shown(address: str) -> str:
    """The address without its user and password."""
    if not is_webdav(address):
        return address
    parts = urlsplit(address)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def login(address: str) -> tuple[str, str] | None:
    """The user and password in a WebDAV address or, if it has no password, in the user's netrc file."""
    parts = urlsplit(address)
    user = unquote(parts.username or "")
    if parts.password is None:
        path = Path(os.environ.get("NETRC") or Path.home() / ".netrc")
        try:
            # Not `authenticators`, which would send this server the `default` entry's password.
            entry = netrc.netrc(path).hosts.get(parts.hostname or "") if path.exists() else None
        except (netrc.NetrcParseError, OSError, ValueError):
            raise InputError("copies.bad_netrc", path=path) from None  # The parser's error quotes the file.
        if entry and user in ("", entry[0]):
            return entry[0], entry[2]
    return (user, unquote(parts.password or "")) if user else None


@contextmanager
def opened(address: str) -> Iterator["Target"]:
    """Within it, a failure of the target is an UnavailableError."""
    if not is_webdav(address):
        try:
            yield _Folder(Path(address))
        except OSError as error:
            raise UnavailableError("copies.failed", target=address, cause=explained(error)) from error
        return
    from xml.etree.ElementTree import ParseError

    import httpx
    from webdav4.client import Client, ClientError, InsufficientStorage, ResourceNotFound

    from assistant.remote.llm.providers import is_local

    try:
        client = Client(
            shown(address),
            auth=login(address),
            retry=False,
            timeout=httpx.Timeout(SILENT_SECONDS, connect=CONNECT_SECONDS),
            transport=httpx.HTTPTransport() if is_local(address) else None,  # Never through a proxy.
        )
        with client.http:
            yield _WebDav(client)
    except (ClientError, httpx.HTTPError, httpx.InvalidURL, ParseError, ValueError, OSError) as error:
        status = getattr(getattr(error, "response", None), "status_code", 0)
        status = {ResourceNotFound: 404, InsufficientStorage: 507}.get(type(error), status)
        other = Phrase("copies.no_answer", cause=str(error).partition("\n")[0] or type(error).__name__)
        cause = Phrase(_CAUSES[status]) if status in _CAUSES else other
        raise UnavailableError("copies.failed", target=shown(address), cause=cause) from error


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def create(self) -> None:
        """Makes the last part of the path, if it is missing."""
        self._path.mkdir(mode=0o700, exist_ok=True)

    def names(self) -> list[str]:
        return [path.name for path in self._path.iterdir()]

    def put(self, file: Path, name: str) -> None:
        shutil.copyfile(file, self._path / name)
        flush_to_disk(self._path / name)

    def get(self, name: str, file: Path) -> None:
        shutil.copyfile(self._path / name, file)

    def rename(self, name: str, new_name: str) -> None:
        (self._path / name).rename(self._path / new_name)
        with suppress(OSError):  # Network drives may refuse to flush a folder.
            flush_to_disk(self._path)

    def delete(self, name: str) -> None:
        (self._path / name).unlink(missing_ok=True)


class _WebDav:
    def __init__(self, client: "Client") -> None:
        self._client = client

    def create(self) -> None:
        from webdav4.client import ResourceNotFound

        try:
            self.names()
        except ResourceNotFound:
            self._client.mkdir("")

    def names(self) -> list[str]:
        return [str(name) for name in self._client.ls("", detail=False)]

    def put(self, file: Path, name: str) -> None:
        self._client.upload_file(file, name, overwrite=True)

    def get(self, name: str, file: Path) -> None:
        # The library's own download resumes a broken one for ever, and follows no redirect.
        address = self._client.join_url(name)
        with self._client.http.stream("GET", address, follow_redirects=True) as reply, file.open("wb") as out:
            out.writelines(reply.raise_for_status().iter_bytes())

    def rename(self, name: str, new_name: str) -> None:
        self._client.move(name, new_name)

    def delete(self, name: str) -> None:
        self._client.remove(name)


Target = _Folder | _WebDav


def put_checked(target: Target, file: Path, name: str, part: str) -> None:
    """Sends the file as `part`, and gives it its name only once it has been read back the same."""
    read_back = file.with_name("read")
    try:
        target.put(file, part)
        target.get(part, read_back)
        if not filecmp.cmp(file, read_back, shallow=False):
            raise UnavailableError("copies.differs")
        target.rename(part, name)
    except Exception:
        with suppress(Exception):  # The first failure is the one to tell of.
            target.delete(part)
        raise
