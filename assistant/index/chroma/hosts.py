"""Where the vector index lives: in the profile's folder or on a server."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from assistant.core.config import Settings
from assistant.index.chroma.folder import ChromaFolder
from assistant.store.database import Database

if TYPE_CHECKING:
    from chromadb.api import ClientAPI


class Host(Protocol):
    name: str

    def client(self) -> AbstractContextManager["ClientAPI"]:
        """Chroma, while no other process on this profile has it. Raises UnavailableError."""

    def is_open(self, client: "ClientAPI") -> bool:
        """Whether a client of an earlier use may still be read from, with no lock."""

    def close(self) -> None:
        """Lets go of what is kept between uses. Further use opens it again."""


def host_of(settings: Settings, database: Database) -> Host:
    if settings.chroma_url is None:
        return ChromaFolder(database)
    from assistant.index.chroma.server import ChromaServer

    return ChromaServer(database, settings.chroma_url, settings.chroma_token)
