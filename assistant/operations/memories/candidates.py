"""Which stored memories a new statement updates, or a few words mean."""

from assistant.core.memory import Filters, Kind, Memory
from assistant.operations.people.values import stands_apart
from assistant.profile import Profile
from assistant.search.recall import age, is_due_in, worded_like
from assistant.search.updates import Statement, holds_two_plans, referring, undated, updating
from assistant.search.verdict import EXCERPT
from assistant.understand.dates import read_period
from assistant.understand.sentence import Sentence


def related(profile: Profile, memory: Memory) -> list[Memory]:
    """The user's older active memories that this one may update, likeliest first."""
    new = Statement(memory)
    others = worded_like(profile, new.content, Filters())
    older = [other for other in others if age(other) < age(memory) and not holds_two_plans(other)]
    older = [other for other in older if not stands_apart(other, memory)]
    scores = {other: updating(new, Statement(other)) for other in older}
    likely = sorted(filter(scores.get, older), key=lambda other: (scores[other], age(other)), reverse=True)
    return likely[:2]


def meant(profile: Profile, words: str, filters: Filters) -> list[Memory]:
    """The memories that words such as "bought the power bank" refer to: one if clear, several if not."""
    now, words = profile.store.clock(), words[:EXCERPT]
    reading = read_period(words, now)
    gist = Sentence(f"{words[: reading.start]} ~ {words[reading.end :]}" if reading else words)
    candidates = worded_like(profile, gist.words, filters)
    scores = {
        memory: referring(gist, Sentence(undated(memory.text[:EXCERPT], memory))) for memory in candidates
    }
    fitting = sorted(filter(scores.get, candidates), key=lambda memory: -scores[memory])
    if reading:
        # The past tense of "was cancelled" says nothing of which Friday is meant.
        named = read_period(words[reading.start : reading.end], now) or reading
        then = [m for m in fitting if is_due_in(m, named.period) or is_due_in(m, reading.period)]
        # "Paid the rent today" says when it was done, but "Friday's meeting" says which.
        is_when_done = named.period.first <= now.date()
        fitting = then or [m for m in fitting if not m.when or (is_when_done and m.kind is Kind.TODO)]
    return fitting[:5]
