"""A sentence as it holds today."""

from assistant.core.catalogue import Language, say
from assistant.core.memory import Memory, Status


def shown_text(memory: Memory, lang: Language) -> str:
    """The text without a retired value, and led by whom its "she" means. A replaced memory is history."""
    given = given_names(memory)
    is_outdated = memory.status is not Status.REPLACED and any(claim.retired for claim in memory.claims)
    if not (given or is_outdated):
        return memory.text
    from assistant.understand.reader.claims import current_text, reading

    text = (
        current_text(memory.text, memory.claims, given, say(lang, "people.no_longer"))
        if is_outdated
        else memory.text
    )
    is_unnamed = given and reading(memory.text, given).borrowed and given[0].lower() not in text.lower()
    return say(lang, "people.said_of", text=text, name=given[0]) if is_unnamed else text


def given_names(memory: Memory) -> tuple[str, ...]:
    """Those that the reader was given with the text, the pronouns' first."""
    return memory.about if "about" in memory.given else ()
