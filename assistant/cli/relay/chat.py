"""A chat whose prompt is here, and whose lines a server answers one by one."""

import sys
from contextlib import suppress
from typing import Any

from assistant.cli.relay.client import Client
from assistant.core.catalogue import say


def chat(client: Client) -> int | None:
    place: dict[str, Any] = {"step": "open"}
    if (code := client.run(place)) != 0:
        return code
    from assistant.cli.prompt import converse
    from assistant.cli.relay.link import BrokenOffError, NotTakenError

    history, commands = place.pop("history"), place.pop("commands")

    def forecast() -> None:
        def remark(data: bytes) -> None:  # As text, which the prompt makes room for.
            sys.stderr.write(data.decode(sys.stdout.encoding, "replace"))

        with suppress(NotTakenError, BrokenOffError):
            if link := client.link():
                link.run(client.arguments, place | {"step": "forecast"}, remark)

    def handle(line: str) -> None:
        place.update(step="line", line=line)
        try:
            needs_this_folder = line.startswith(("/edit", "/attach")) or "--save-to" in line
            if (needs_this_folder and not client.remote) or client.run(place) is None:
                _here(client.arguments, place)
        except KeyboardInterrupt:
            print(say(place["lang"], "chat.interrupted"), file=sys.stderr)
        print(file=sys.stderr)

    converse(history, commands, handle, forecast)
    return 0


def _here(arguments: list[str], place: dict[str, Any]) -> None:
    from assistant.cli.main import run
    from assistant.cli.session import Session

    session = Session()
    session.chat = place
    try:
        run(arguments, session)
    finally:
        session.close()
