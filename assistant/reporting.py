"""How libraries tell whoever is watching about warnings and long work, without printing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from assistant.catalogue import Phrase


class Reporter:
    """Keeps warnings and shows nothing. The command line overrides it to draw."""

    def __init__(self) -> None:
        self.warnings: list[Phrase] = []

    def warn(self, phrase: Phrase) -> None:
        """Something went less well than asked."""
        self.warnings.append(phrase)

    def inform(self, phrase: Phrase) -> None:
        """Something worth knowing that is no fault, such as why there is a wait."""

    @contextmanager
    def progress(self, label: Phrase, total: int | None) -> Iterator[Callable[[int], None]]:
        """Wraps long work. Call the yielded function with each amount done."""
        yield lambda amount: None
