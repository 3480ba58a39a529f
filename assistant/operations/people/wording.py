"""Puts relations and cards into words."""

from assistant.core.catalogue import Language, say
from assistant.core.structure import USER
from assistant.understand.reader.relations import details, relation


def label(name: str, lang: Language) -> str:
    if between := relation(name):
        return between.word(lang == "zh")
    return say(lang, f"people.{name.replace(' ', '_')}") if name in details() else name


def roles(held: list[tuple[str, str]], lang: Language) -> str:
    """Such as "your brother, Lena's husband"."""
    keys = ((name, "people.yours" if other == USER else "people.theirs", other) for name, other in held)
    worded = (say(lang, key, relation=label(name, lang), name=other) for name, key, other in keys)
    return say(lang, "people.separator").join(worded)
