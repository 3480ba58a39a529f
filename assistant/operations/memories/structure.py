"""Amounts and claims as a model or a route gives them, in place of what would be read from the text."""

from decimal import Decimal
from typing import Annotated

from pydantic import ConfigDict, Field

from assistant.core.memory import MAX_TAG
from assistant.core.structure import USER, Amount, Claim, Flow
from assistant.operations.tool import Arguments

Name = Annotated[str, Field(min_length=1, max_length=MAX_TAG)]
MOST_PARTS = 100
_THE_USER = ("me", "i", "user", "the user", "我", "用户")


class GivenAmount(Arguments):
    model_config = ConfigDict(extra="ignore")

    value: Decimal = Field(gt=-(10**18), lt=10**18, decimal_places=18)
    unit: Name | None = None
    topic: Name | None = None
    party: Name | None = None
    flow: Flow = "spent"

    def amount(self) -> Amount:
        from assistant.understand.reader.quantities import unit_named

        unit = self.unit and (unit_named(self.unit) or self.unit)
        return Amount(self.value, unit, self.topic and self.topic.lower(), self.party, self.flow)


class GivenClaim(Arguments):
    subject: Name
    relation: Name
    value: str = Field(min_length=1, max_length=2000)

    def claim(self) -> Claim:
        """In the table's own terms, so that "mum" and "mother" are one relation."""
        from assistant.understand.reader.relations import details, relation

        name = self.relation.lower().replace("_", " ")
        between = None if name in details() else relation(name)
        subject = USER if self.subject.lower() in _THE_USER else self.subject
        return Claim(subject, between.name if between else name, self.value)
