"""How a message is read, with what its user has taught."""

from assistant.core.memory import checked_text
from assistant.core.requests import Request
from assistant.profile import Profile
from assistant.store import lessons
from assistant.understand.parser import parse


def reading_of(profile: Profile, message: str, after: str = "") -> list[Request]:
    profile.obtain_parser()
    return parse(checked_text(message), after, lessons.taught(profile.database, message))
