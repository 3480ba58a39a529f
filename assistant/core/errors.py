"""Errors, named by who can fix them. Each carries one sentence from the catalogue."""

from assistant.core.catalogue import Phrase


class AssistantError(Exception):
    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.phrase = Phrase(key, **values)

    def __str__(self) -> str:
        return self.phrase.say("en")


class InputError(AssistantError):
    """Whoever gave the input, the user or the model, can correct it."""


class SettingError(AssistantError):
    """The user can correct a setting."""


class UnavailableError(AssistantError):
    """A service, the embedder or the index cannot be had just now; the rest goes on without it."""


class StoreError(AssistantError):
    """The record cannot be read or written."""


class CancelledError(BaseException):
    """Whoever made the request has left. Like Ctrl-C, it passes every handler of errors."""


def explained(error: Exception) -> Phrase:
    """The sentence for any error, ours or not."""
    if isinstance(error, AssistantError):
        return error.phrase
    if isinstance(error, OSError) and error.strerror:
        return Phrase(
            "cli.system_error", cause=": ".join(map(str, filter(None, [error.filename, error.strerror])))
        )
    return Phrase("cli.unexpected", cause=f"{type(error).__name__}: {error}")
