"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.catalogue import Phrase


def report(
    session: Session,
    topic: Annotated[list[str], typer.Argument(metavar="TOPIC", help="What to report on.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a Markdown file.")
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Use no model: list the sources.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a report on a topic, citing your memories and notes. With no model, list them."""
    from assistant.agent.report import file, write_report

    if target := None if output in (None, Path("-")) else output:
        file.check_target(target)  # Before the work, which may be long and paid for.
    model = None if offline else session.model()
    written = write_report(session.profile, " ".join(topic), model)
    if as_json:
        session.terminal.json(written)
    elif not target:
        session.terminal.print(written.text)
    if target:
        file.save(written.text, target)
        session.terminal.inform(Phrase("report.saved", path=target))
