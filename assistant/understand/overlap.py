"""Small questions about wording that both planners ask. The templates are in `data/language/cues.toml`."""

from assistant.core.text import folded, has_han
from assistant.understand import templates
from assistant.understand.sentence import Sentence, is_somebody
from assistant.understand.terms import terms
from assistant.understand.vocabulary import plain

_POSITIONS = ("first", "second", "third")


def says(cue: str, text: str) -> bool:
    return templates.shows(f"cues.{cue}", text)


def without(cue: str, text: str) -> str:
    return " ".join(templates.split(f"cues.{cue}", folded(text)))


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
    named = follow_up
    for found in reversed(templates.find_all("cues.personal", follow_up)):
        named = named[: found.start] + (f"{name}'s" if found.slots else name) + named[found.end :]
    return named if named != follow_up and not says("pronoun", named) else None


def swap_in(correction: str) -> tuple[str, str] | None:
    """The wrong words and the right ones in "Sam, not Tom" or 不是海鲜，是虾."""
    found = templates.fit("cues.swap", correction)
    return (found.slots["wrong"], found.slots["right"]) if found and len(found.slots) == 2 else None


def position_named(text: str) -> int | None:
    """0 for "the first one", and so on."""
    return next((position for position, cue in enumerate(_POSITIONS) if says(cue, text)), None)


def clauses(text: str) -> list[str]:
    lines = folded(text).splitlines()
    return [part for line in lines for part in templates.split("cues.clause_break", line) if part]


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
    subject = (templates.match("cues.own_subject", folded(correction)) or {}).get("subject", "")
    return "" if says("pronoun", subject) else subject
