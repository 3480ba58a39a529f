"""Rests a model that keeps failing to finish, so that it adds no delay to what offline mode can answer."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from assistant.agent.turn import Turn
from assistant.core.catalogue import Phrase

MOST_FAILURES = 3
REST = timedelta(minutes=30)
_BEYOND_OFFLINE = ("other", "chatter")


@dataclass
class Failures:
    count: int = 0
    """Turns in a row in which the model replied, and offline mode still had to answer."""
    last_failed: datetime | None = None

    def spare(self, turn: Turn) -> bool:
        """After its rest it gets one try."""
        if self.last_failed is None or self.count < MOST_FAILURES or turn.now - self.last_failed >= REST:
            return False
        return not (turn.material or turn.image or any(r.operation in _BEYOND_OFFLINE for r in turn.requests))

    def note(self, turn: Turn) -> None:
        if not turn.usage.model_calls:
            return
        if turn.mode == "model":
            self.count = 0
            return
        self.count, self.last_failed = self.count + 1, turn.now
        if self.count >= MOST_FAILURES:
            turn.context.warn(Phrase("agent.rested", count=self.count, minutes=REST // timedelta(minutes=1)))
