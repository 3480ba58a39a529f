"""`doctor`: checks each part, and says how to mend it."""

from typing import Annotated

import typer

from assistant.catalogue import Phrase
from assistant.cli.session import AsJson, session_of


def doctor(
    context: typer.Context,
    fix: Annotated[bool, typer.Option("--fix", help="Rebuild the index and embed what is pending.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the record, the index, the embedder, the model and the weather service."""
    from assistant.service.upkeep import examine

    session = session_of(context)
    terminal, checks = session.terminal, []
    for finding in examine(session.context, fix):
        detail = finding.detail.say(terminal.lang)
        checks.append({"part": finding.part, "ok": finding.ok, "detail": detail})
        if not as_json:
            line = terminal.say(
                "doctor.fine" if finding.ok else "doctor.wrong",
                part=Phrase(f"doctor.part_{finding.part}"),
                detail=detail,
            )
            terminal.print(line, "" if finding.ok else "red")
    is_well = all(check["ok"] for check in checks)
    if as_json:
        terminal.json({"ok": is_well, "checks": checks})
    if not is_well:
        raise typer.Exit(1)


COMMANDS = {"doctor": doctor}
