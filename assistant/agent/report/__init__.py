"""A report on a topic, from what the user has saved. Every front end calls `write_report`."""

from dataclasses import dataclass
from typing import Any

from assistant.agent.report import sources
from assistant.agent.turn import Usage
from assistant.core.errors import InputError
from assistant.core.memory import Memory
from assistant.core.text import printable, well_formed
from assistant.operations.recall.search import related
from assistant.profile import Profile
from assistant.understand.secrets import is_secret

LONGEST_TOPIC = 300
MOST_SOURCES = 100


@dataclass(frozen=True)
class TopicReport:
    text: str
    cited: list[int]
    warnings: list[str]
    seen: list[Memory]
    """Every memory that went into it, cited or not."""

    def as_json(self) -> dict[str, Any]:
        return {"text": self.text, "cited": self.cited, "warnings": self.warnings}


def write_report(profile: Profile, topic: str, model: str | None, usage: Usage | None = None) -> TopicReport:
    """With no `model`, the sources alone. Model calls are added to `usage` or, without one, logged."""
    context, topic = profile.context, " ".join(well_formed(topic).split())
    if not topic or len(topic) > LONGEST_TOPIC:
        raise InputError("report.bad_topic", limit=LONGEST_TOPIC)
    if model and is_secret(topic) and not profile.settings.share_private:
        model = None
    profile = profile.for_a_model() if model else profile
    found = related(profile, topic, MOST_SOURCES + 1)
    seen, body, cited = found[:MOST_SOURCES], "", []
    pages: list[str] = []
    if model:
        from assistant.agent.report.team import run_team

        outcome = run_team(profile, topic, model, seen, usage)
        seen = profile.store.many(sources.memory_ids(outcome.sources))
        body, cited = outcome.text, sources.memory_ids(outcome.cited)
        pages = [line for key, line in outcome.sources.items() if not key.startswith("#")]
    if not body:
        listed = seen if model is None else sources.worth_listing(seen, found)
        body, cited = sources.listing(context, listed, pages)
        if len(found) > MOST_SOURCES:
            body += "\n\n" + context.say("report.only_the_closest", count=MOST_SOURCES)
    return TopicReport(printable(f"# {topic}\n\n{body}"), cited, context.warned(), seen)
