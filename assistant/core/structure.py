"""What sits beside a memory's sentence, so that lists, totals and people can be worked out exactly."""

from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any, Literal, Self

Flow = Literal["spent", "earned", "lent", "borrowed", "measured", "counted"]
"""`lent` raises what the other party owes the user, and `borrowed` lowers it: repaying is either."""

REPAYMENT, IN_FULL, BALANCE = "repayment", "repaid in full", "balance"
"""Topics that say what kind of entry a loan's is. One repaid in full has the value 0."""

USER = "me"
"""The subject of what users say of themselves."""


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal
    unit: str | None = None
    topic: str | None = None
    party: str | None = None
    flow: Flow = "spent"

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        named = {name: values[name] for name in ("unit", "topic", "party", "flow") if values.get(name)}
        return cls(Decimal(str(values.get("exact", values["value"]))), **named)

    def as_json(self) -> dict[str, Any]:
        """`exact` is there only for a value with more digits than a JSON number is sure to keep."""
        values = {part.name: getattr(self, part.name) for part in fields(self)}
        values["value"] = json_number(self.value)
        is_exact = Decimal(str(float(self.value))) == self.value
        return values if is_exact else values | {"exact": str(self.value)}


def json_number(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)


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
