"""`memory export` and `memory import`."""

import io
import sys
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.catalogue import Phrase
from assistant.core.text import shortened

if TYPE_CHECKING:
    from assistant.cli.terminal import Terminal
    from assistant.files.transfer.report import Report
    from assistant.files.transfer.statements.questions import DoubtError

_MOST_SHOWN = 20


def export(
    session: Session,
    form: Annotated[
        Literal["jsonl", "csv", "markdown"] | None,
        typer.Option("--format", case_sensitive=False, help="Default: by the file's ending, else jsonl."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a private file, not stdout.")
    ] = None,
) -> None:
    """Write out every memory. JSONL loses nothing, CSV is for spreadsheets, Markdown for reading."""
    from assistant.operations.transfer import export_to

    if output and output != Path("-"):
        export_to(session.profile, output, form)
        session.terminal.inform(Phrase("transfer.exported", path=output))
        return
    if isinstance(sys.stdout, io.TextIOWrapper):  # UTF-8 and these line ends, whatever the console's habits.
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    export_to(session.profile, sys.stdout, form)
    sys.stdout.flush()


def import_file(
    session: Session,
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
    positive: Annotated[
        Literal["spent", "earned"] | None,
        typer.Option(help="What a statement's sums above zero are. Default: as its rows show."),
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, typer.Option(help="How to read 1.250 in a statement.")
    ] = None,
    date: Annotated[
        str | None,
        typer.Option(
            "--date",
            metavar="DATE",
            help="The day of a statement that has no dates, or its last if it has no years.",
        ),
    ] = None,
    account: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose statement it is. Default: told by its rows.")
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option("--tag", metavar="TAG", help="A tag for all that is added.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Bring in statements, calendars, contacts, notes, tables and chats. Nothing is added twice."""
    from assistant.files.transfer.statements.questions import DoubtError
    from assistant.operations.transfer import bring_in

    report = None
    told: dict[str, Any] = {"day_first": day_first, "positive": positive, "decimal": decimal, "date": date}
    columns = column or []
    while report is None:
        try:
            report = bring_in(
                session.profile,
                sys.stdin.buffer if file == Path("-") else file,
                dry_run=dry_run,
                index=not no_index,
                encoding=encoding,
                columns=columns,
                account=account,
                tags=tag or (),
                on_saved=lambda report: _report(session.terminal, report, dry_run, as_json),
                **told,
            )
        except DoubtError as doubt:
            can_ask = session.terminal.interactive and not as_json and file != Path("-")
            if not (can_ask and (answer := _answer(session.terminal, doubt))):
                raise
            columns += answer.pop("columns", [])
            told |= answer
    if report.failed:
        raise typer.Exit(1)


def _answer(terminal: "Terminal", doubt: "DoubtError") -> dict[str, Any] | None:
    """Shows the first rows, and asks. A doubt with no answers to choose from is about the date."""
    for row in doubt.rows:
        terminal.aside(" | ".join(shortened(cell, 30) for cell in row), "")
    question = terminal.say(f"{doubt.phrase.key}_asked", **doubt.phrase.values)
    answers = dict(zip("123456789", doubt.answers, strict=False))
    if not answers:
        return {"date": day} if (day := terminal.ask(question)) else None
    choices = "  ".join(f"[{key}] {label.say(terminal.lang)}" for key, (label, _) in answers.items())
    chosen = terminal.choose(f"{question}\n{choices}", "".join(answers))
    return answers[chosen][1] if chosen else None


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
            prefix = "would_be_" if dry_run and name in ("updated", "removed") else ""
            lines.append(terminal.say(f"transfer.{prefix}{name}", count=count))
    lines += [terminal.say(f"transfer.touched_{each['outcome']}", **each) for each in values["changes"]]
    summaries = [line for each in values["statements"] for line in _summary(terminal, each)]
    terminal.print("\n".join(summaries + lines))


def _summary(terminal: "Terminal", statement: dict[str, Any]) -> list[str]:
    from assistant.operations.money.wording import written

    def shown(value: float, unit: str | None) -> str:
        return written(Decimal(str(value)), unit, terminal.lang)

    name = statement["file"] + (f" ({statement['layout']})" if statement["layout"] else "")
    say, lines = terminal.say, []
    for money in statement["money"]:
        sums = {key: shown(value, money["unit"]) for key, value in money.items() if key != "unit"}
        lines.append(say("statements.money", money_in=sums["in"], **sums))
        lines += [say(f"statements.{key}", figure=sums[key]) for key in ("refunded", "pending") if money[key]]
    for each in statement["left_out"]:
        lines.append(say(f"statements.left_{each['reason']}", figure=shown(each["value"], each["unit"])))
    if statement["balances_checked"]:
        lines.append(say("statements.balanced", count=statement["balances_checked"]))
    heading = [say("statements.period", name=name, **statement)] if statement["first"] else []
    return heading + [f"  {line}" for line in lines]


def _how_it_was_read(terminal: "Terminal", report: "Report") -> None:
    for table in report.tables[:_MOST_SHOWN]:
        roles = ", ".join(f"{shortened(each['column'], 40)}={each['role']}" for each in table["columns"])
        read_as = Phrase(f"transfer.as_{table['read_as']}")
        terminal.inform(Phrase("transfer.columns", name=table["file"], read_as=read_as, roles=roles))
    for name, encoding in islice(report.encodings.items(), _MOST_SHOWN):
        terminal.inform(Phrase("notes.encoding", name=name, encoding=encoding))
    if report.unread:
        names = ", ".join(report.unread[:5]) + ("…" if report.unread[5:] else "")
        terminal.inform(Phrase("transfer.unread", count=len(report.unread), names=names))
