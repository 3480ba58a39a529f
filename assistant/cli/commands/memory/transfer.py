"""`memory export` and `memory import`."""

import io
import sys
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, session_of
from assistant.core.catalogue import Phrase
from assistant.core.text import shortened

if TYPE_CHECKING:
    from assistant.cli.terminal import Terminal
    from assistant.files.transfer.report import Report

_MOST_SHOWN = 20


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    MARKDOWN = "markdown"


def export(
    context: typer.Context,
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Default: by the file's ending, else jsonl."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a private file, not stdout.")
    ] = None,
) -> None:
    """Write out every memory. JSONL loses nothing, CSV is for spreadsheets, Markdown for reading."""
    from assistant.operations.transfer import export_to

    session = session_of(context)
    if output and output != Path("-"):
        export_to(session.profile, output, form)
        session.terminal.inform(Phrase("transfer.exported", path=output))
        return
    if isinstance(sys.stdout, io.TextIOWrapper):  # UTF-8 and these line ends, whatever the console's habits.
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    export_to(session.profile, sys.stdout, form)
    sys.stdout.flush()


def import_file(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A file, folder or zip, or - for standard input.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and count, but save nothing.")] = False,
    no_index: Annotated[bool, typer.Option("--no-index", help="Leave indexing to the next search.")] = False,
    day_first: Annotated[
        bool | None,
        typer.Option("--day-first/--month-first", help="How to read 3/4/2026. Default: as the file shows."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADING=ROLE", help="How to read a column, such as Paid=amount."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as big5. Default: detected.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Bring in calendars, contacts, notes, tables and other assistants' exports. Nothing is added twice."""
    from assistant.operations.transfer import bring_in

    session = session_of(context)
    report = bring_in(
        session.profile,
        sys.stdin.buffer if file == Path("-") else file,
        dry_run=dry_run,
        index=not no_index,
        day_first=day_first,
        encoding=encoding,
        columns=column or (),
        on_saved=lambda report: _report(session.terminal, report, dry_run, as_json),
    )
    if report.failed:
        raise typer.Exit(1)


def _report(terminal: "Terminal", report: "Report", dry_run: bool, as_json: bool) -> None:
    from assistant.operations.transfer import COUNTS, report_json

    values = report_json(report, terminal.lang, dry_run)
    for name, total, style in (("errors", report.failed, "red"), ("warnings", report.caveat_count, "yellow")):
        for fault in values[name][:_MOST_SHOWN]:
            terminal.aside(fault["message"], style)
        if total > _MOST_SHOWN:
            terminal.aside(terminal.say("transfer.more_faults", count=total - _MOST_SHOWN), style)
    if values["ignored"]:
        terminal.warn(Phrase("transfer.ignored", names=", ".join(values["ignored"])))
    _how_it_was_read(terminal, report)
    if as_json:
        terminal.json(values)
        return
    counts = {name: values[name] for name in COUNTS}
    lines = [terminal.say("transfer.would_add" if dry_run else "transfer.added", count=counts.pop("added"))]
    for name, count in counts.items():
        if name == "skipped":
            lines += [
                terminal.say(f"transfer.skipped_{why}", count=each) for why, each in report.reasons.items()
            ]
        elif count:
            is_a_change = name in ("updated", "removed")
            lines.append(
                terminal.say(f"transfer.{'would_be_' if dry_run and is_a_change else ''}{name}", count=count)
            )
    terminal.print("\n".join(lines))


def _how_it_was_read(terminal: "Terminal", report: "Report") -> None:
    for table in report.tables[:_MOST_SHOWN]:
        roles = ", ".join(f"{shortened(column, 40)}={role}" for column, role in table.roles)
        read_as = Phrase(f"transfer.as_{table.read_as}")
        terminal.inform(Phrase("transfer.columns", name=table.file, read_as=read_as, roles=roles))
    for name, encoding in islice(report.encodings.items(), _MOST_SHOWN):
        terminal.inform(Phrase("notes.encoding", name=name, encoding=encoding))
    if report.unread:
        names = ", ".join(report.unread[:5]) + ("…" if report.unread[5:] else "")
        terminal.inform(Phrase("transfer.unread", count=len(report.unread), names=names))
