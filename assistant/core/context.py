"""What goes with one request, so that two requests in one process never see each other."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Self
from zoneinfo import ZoneInfo

from assistant.core.catalogue import Language, Phrase, say
from assistant.core.config import Settings
from assistant.core.errors import CancelledError
from assistant.core.reporting import Reporter

if TYPE_CHECKING:
    from assistant.core.steps import Call, Step


class Audience(Reporter):
    """Whoever follows a request. This one sees nothing and cannot be asked."""

    can_be_asked = False
    """In the middle of a turn."""
    will_reply = False
    """With their next message, so that a turn which ends in a question has not failed."""

    def confirm(self, question: str) -> bool:
        return False

    def ask(self, question: str) -> str:
        return ""

    def on_call(self, call: "Call") -> None: ...

    def on_step(self, step: "Step") -> None: ...

    def on_reasoning(self, piece: str) -> None: ...

    def on_text(self, piece: str) -> None:
        """A piece of what may be the answer. A call or a retry voids the pieces so far."""

    def on_retry(self, why: Phrase) -> None: ...


@dataclass(frozen=True)
class Context(Reporter):
    """The settings hold the caller's zone, clock and keys."""

    settings: Settings
    audience: Audience = field(default_factory=Audience)
    spoken: Language | None = None
    """The language of the message being answered, which outranks the settings'."""
    conversation: int | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)
    warnings: list[Phrase] = field(default_factory=list)

    @property
    def lang(self) -> Language:
        return self.spoken or self.settings.lang

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.zone

    def now(self) -> datetime:
        return self.settings.clock()

    def say(self, key: str, /, **values: object) -> str:
        return say(self.lang, key, **values)

    def anew(self) -> Self:
        """The same caller's next request."""
        return replace(self, cancelled=threading.Event(), warnings=[])

    def check(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError

    def warned(self) -> list[str]:
        return [warning.say(self.lang) for warning in self.warnings]

    def warn(self, phrase: Phrase) -> None:
        if phrase.say(self.lang) not in self.warned():
            self.warnings.append(phrase)
            self.audience.warn(phrase)

    def inform(self, phrase: Phrase) -> None:
        self.audience.inform(phrase)

    def progress(self, label: Phrase, total: int | None) -> AbstractContextManager[Callable[[int], None]]:
        return self.audience.progress(label, total)
