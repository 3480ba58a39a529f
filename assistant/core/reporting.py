"""How libraries tell whoever is watching about warnings and long work, without printing."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from assistant.core.catalogue import Phrase


class Reporter:
    """Shows nothing. A request's context is one, and passes on what it is told."""

    def warn(self, phrase: Phrase) -> None:
        """Something went less well than asked."""

    def inform(self, phrase: Phrase) -> None:
        """Something worth knowing that is no fault, such as why there is a wait."""

    def progress(self, label: Phrase, total: int | None) -> AbstractContextManager[Callable[[int], None]]:
        """Wraps long work. Call the yielded function with each amount done."""
        return nullcontext(lambda amount: None)
