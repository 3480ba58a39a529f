"""Chooses where the vector index lives."""

from assistant.config import Settings
from assistant.memory.chroma_folder import ChromaFolder
from assistant.memory.database import Database
from assistant.memory.index import Host
from assistant.reporting import Reporter


def host_of(settings: Settings, database: Database, reporter: Reporter) -> Host:
    return ChromaFolder(database, settings.lock_timeout, reporter)
