"""What sits beside a memory's sentence, so that lists, totals and people can be worked out exactly."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

Flow = Literal["spent", "earned", "lent", "borrowed", "measured", "counted"]
"""`lent` raises what the other party owes the user, and `borrowed` lowers it: repaying is either."""

USER = "me"
"""The subject of what users say of themselves."""


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal
    unit: str | None = None
    topic: str | None = None
    party: str | None = None
    flow: Flow = "spent"


@dataclass(frozen=True, slots=True)
class Claim:
    subject: str
    relation: str
    value: str
    retired: bool = False
    """A later claim has taken its place. What else the sentence says stays true."""


@dataclass(frozen=True, slots=True)
class Structure:
    list: str | None = None
    amounts: tuple[Amount, ...] = ()
    claims: tuple[Claim, ...] = ()
    about: tuple[str, ...] = ()
