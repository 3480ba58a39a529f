"""Answers the prompts that a chat app writes itself. They quote the chat, which must not be saved again."""

import json
import re
from collections.abc import Sequence

from assistant.core.catalogue import Language, say
from assistant.core.resources import table
from assistant.core.text import language_of, shortened

_TITLE_LENGTH = 30
_QUOTED_OPENING = re.compile(
    r'^(?:user: *|`{3}\n+(?=\S))(.+)|"mainText": *"([^"]+)', re.IGNORECASE | re.MULTILINE
)


def reply_to_an_app(messages: Sequence[tuple[str, str]], lang: Language) -> str | None:
    """The reply, if the app is speaking and not the user. Each message is a role and a text."""
    spoken = [(role, text) for role, text in messages if role in ("user", "assistant")]
    if not spoken:
        return None
    (first_role, first), (last_role, last) = messages[0], messages[-1]
    texts = {"last": last, "system": first if first_role == "system" and len(spoken) == 1 else ""}
    for prompt in table("data/chat_apps.toml")["prompt"]:
        text = texts[prompt.get("place", "last")].strip()
        if all(re.search(sign, text, re.IGNORECASE) for sign in prompt["signs"]):
            reply = prompt["reply"]
            break
    else:
        # With no new message of the user's, an instruction at the end can only be the app's.
        if not (last_role == "system" and spoken[-1][0] == "assistant"):
            return None
        reply = "summary"
    opening = _opening(spoken)
    lang = language_of(opening) or lang
    title = shortened(opening, _TITLE_LENGTH) or say(lang, "apps.title")
    if isinstance(reply, dict):
        return json.dumps(
            {key: title if key == "title" else v for key, v in reply.items()}, ensure_ascii=False
        )
    return {"title": title, "summary": say(lang, "apps.summary")}.get(reply, reply)


def _opening(spoken: list[tuple[str, str]]) -> str:
    """The user's first words, unless they are a secret: a title is on show in the app's list."""
    from assistant.understand.secrets import holds_secret

    if len(spoken) > 1:
        opening = next((text for role, text in spoken[:-1] if role == "user"), "")
    else:
        found = _QUOTED_OPENING.search(spoken[0][1])
        opening = found[1] or found[2] if found else ""
    return "" if holds_secret(opening) else opening
