"""Small questions about wording that both planners ask. The patterns are in `data/planner.toml`."""

import re

from assistant.language.sentence import Sentence, is_somebody
from assistant.language.terms import terms
from assistant.language.vocabulary import plain
from assistant.resources import table
from assistant.text import folded, has_han


def _found(pattern: str, text: str) -> bool:
    return re.search(pattern, folded(text).replace("’", "'"), re.VERBOSE) is not None


def says(cue: str, text: str) -> bool:
    return _found(table("data/planner.toml")[cue], text)


def without(cue: str, text: str) -> str:
    return re.sub(table("data/planner.toml")[cue], " ", folded(text), flags=re.VERBOSE)


def says_more_than(cue: str, text: str) -> bool:
    return any(word.role == "content" for word in Sentence(without(cue, text)).words)


def about_another(question: str, follow_up: str) -> str | None:
    """The question with its person changed, if the follow-up names only another: "and Anna?"."""
    asked, named = Sentence(question), [word for word in Sentence(follow_up).words if word.role == "content"]
    if len(asked.people) != 1 or len(named) != 1:
        return None
    old, new = asked.people[0], named[0]
    is_anybody = is_somebody(new) or (old.is_name and not new.senses and len(asked.words) > 1)
    name = new.text.title() if old.is_name else new.text
    return plain(question)[: old.start] + name + plain(question)[old.end :] if is_anybody else None


def about_the_same(question: str, follow_up: str) -> str | None:
    """The follow-up with the question's one person in place of "he" or "her", if it leans on no more."""
    people = Sentence(question).people
    if len(people) != 1:
        return None
    name = people[0].text.title() if people[0].is_name else people[0].text
    personal = re.compile(table("data/planner.toml")["personal"], re.VERBOSE | re.I)
    named, count = personal.subn(lambda match: f"{name}'s" if match["whose"] else name, follow_up)
    return named if count and not says("pronoun", named) else None


def swap_in(correction: str) -> tuple[str, str] | None:
    """The wrong words and the right ones in "Sam, not Tom" or 不是海鲜，是虾."""
    return _parts("swaps", correction, "wrong", "right")


def _parts(cue: str, text: str, first: str, second: str) -> tuple[str, str] | None:
    patterns = table("data/planner.toml")[cue]
    matches = (re.fullmatch(pattern, text.rstrip(".。!！"), re.VERBOSE | re.I) for pattern in patterns)
    return next(((match[first], match[second]) for match in matches if match), None)


def position_named(text: str) -> int | None:
    """0 for "the first one", and so on."""
    patterns = table("data/planner.toml")["positions"]
    return next((position for position, pattern in enumerate(patterns) if _found(pattern, text)), None)


def clauses(text: str) -> list[str]:
    return [
        part
        for part in re.split(table("data/planner.toml")["clause_break"], folded(text), flags=re.X)
        if part
    ]


def words(text: str) -> set[str]:
    """The terms that are long enough to mean something by themselves."""
    return {
        term for term in terms(text) if len(term) > 2 or term.isdigit() or (len(term) == 2 and has_han(term))
    }


def share_in(part: str, whole: str) -> float:
    """How much of `part`'s wording `whole` holds, from 0 to 1."""
    wanted = words(part)
    return len(wanted & words(whole)) / len(wanted) if wanted else 0.0


def subject_of(correction: str) -> str:
    """ "the report" in "the report is due on Monday". Empty for "it's on Monday" and for a bare value."""
    found = re.match(table("data/planner.toml")["own_subject"], folded(correction), re.VERBOSE)
    return found["subject"] if found and not says("pronoun", found["subject"]) else ""
