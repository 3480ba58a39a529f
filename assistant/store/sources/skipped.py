"""Why a file was not read. The record keeps it, so that the file is not tried again until it changes."""

from assistant.core.catalogue import Phrase


class SkippedError(Exception):
    """A file, folder or page cannot be read. The cause names a `cause_` entry of the catalogue."""

    def __init__(self, cause: str, detail: object = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = str(detail)

    @property
    def phrase(self) -> Phrase:
        return Phrase(f"notes.cause_{self.cause}", detail=self.detail)
