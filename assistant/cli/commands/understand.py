"""The `understand` command."""

from typing import Annotated

import typer

from assistant.cli.session import AsJson, Session


def understand(
    session: Session,
    text: Annotated[str, typer.Argument(help="A message, as you would say it in the chat.")],
    as_json: AsJson = False,
) -> None:
    """Show how a message is read. It changes nothing."""
    from assistant.operations.understanding import reading_of

    requests = [request.as_json() for request in reading_of(session.profile, text)]
    if as_json:
        session.terminal.json_array(requests)
        return
    for request in requests:
        session.terminal.print(f"{request.pop('operation')} ({request.pop('confidence'):.0%})")
        for name, value in request.items():
            parts = value.values() if isinstance(value, dict) else [value]
            if any(parts) and name != "is_sure":
                session.terminal.print(f"  {name}: {_plain(value)}")


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(_plain(part) for part in value.values() if part)
    return ", ".join(map(_plain, value)) if isinstance(value, list | tuple) else str(value)
