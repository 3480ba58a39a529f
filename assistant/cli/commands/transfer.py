"""`memory export` and `memory import`."""

import io
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from assistant.catalogue import Phrase
from assistant.cli.session import AsJson, Session, session_of
from assistant.errors import InputError
from assistant.files import replacing
from assistant.text import shortened

if TYPE_CHECKING:
    from assistant.transfer.entries import Entry
    from assistant.transfer.importer import Tally

_FAULTS_SHOWN = 20


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    MARKDOWN = "markdown"


_BY_SUFFIX = {".csv": Format.CSV, ".md": Format.MARKDOWN, ".markdown": Format.MARKDOWN}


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
    from assistant.transfer.export import write_csv, write_jsonl, write_markdown

    session = session_of(context)
    store = session.profile.store
    output = None if output == Path("-") else output
    with _standard_output() if output is None else _file(output, session) as out:
        match form or _BY_SUFFIX.get(output.suffix.lower() if output else ""):
            case Format.CSV:
                write_csv(store, out)
            case Format.MARKDOWN:
                write_markdown(store, out, session.wording)
            case _:
                write_jsonl(store, out)
    if output:
        session.terminal.inform(Phrase("transfer.exported", path=output))


@contextmanager
def _standard_output() -> Iterator[TextIO]:
    """UTF-8 with the line ends as written, whatever the console's habits."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    yield sys.stdout
    sys.stdout.flush()


@contextmanager
def _file(path: Path, session: Session) -> Iterator[TextIO]:
    target = path.resolve()
    is_special = target.exists() and not target.is_file()
    if is_special or not target.parent.is_dir() or target.parent == session.settings.profile_folder.resolve():
        raise InputError("transfer.bad_output", path=path)
    with replacing(target) as part, part.open("w", encoding="utf-8", newline="") as out:
        yield out


def import_file(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file, a zip, or - for standard input.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and count, but save nothing.")] = False,
    no_index: Annotated[bool, typer.Option("--no-index", help="Leave indexing to the next search.")] = False,
    day_first: Annotated[
        bool | None,
        typer.Option("--day-first/--month-first", help="How to read 3/4/2026. Default: as the file shows."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Bring in JSONL, CSV, or an export from ChatGPT, Claude or mem0. Nothing is added twice."""
    from assistant.index.vectors import import_under_way
    from assistant.transfer.importer import Importer
    from assistant.transfer.sources import read_entries

    session = session_of(context)
    terminal = session.terminal
    importer = Importer(session.profile.store, dry_run)
    try:
        with (
            import_under_way(session.profile.database),
            closing(
                read_entries(sys.stdin.buffer if file == Path("-") else file, terminal, day_first)
            ) as entries,
        ):
            tally = importer.run(entries)
    except BaseException:
        if importer.tally.added and not dry_run:
            terminal.warn(Phrase("transfer.stopped", count=importer.tally.added))
        raise
    _report(session, tally, dry_run, as_json)
    if tally.added and not dry_run and not no_index:
        terminal.inform(Phrase("transfer.indexing"))
        session.profile.catch_up()
    if tally.failed:
        raise typer.Exit(1)


def _report(session: Session, tally: "Tally", dry_run: bool, as_json: bool) -> None:
    terminal = session.terminal
    errors = [_error(session, entry) for entry in tally.faults]
    for error in errors[:_FAULTS_SHOWN]:
        terminal.aside(str(error["message"]), "red")
    if tally.failed > _FAULTS_SHOWN:
        terminal.aside(terminal.say("transfer.more_faults", count=tally.failed - _FAULTS_SHOWN), "red")
    ignored = [shortened(name, 40) for name in tally.ignored]
    if ignored:
        terminal.warn(Phrase("transfer.ignored", names=", ".join(ignored)))
    counts = {name: getattr(tally, name) for name in ("added", "known", "skipped", "failed")}
    if as_json:
        terminal.json(counts | {"errors": errors, "ignored": ignored, "dry_run": dry_run})
        return
    sentences = [
        terminal.say("transfer.would_add" if dry_run else "transfer.added", count=counts.pop("added"))
    ]
    sentences += [terminal.say(f"transfer.{name}", count=count) for name, count in counts.items() if count]
    terminal.print("\n".join(sentences))


def _error(session: Session, entry: "Entry") -> dict[str, object]:
    message = session.terminal.say(f"transfer.at_{entry.unit}", number=entry.number, cause=entry.fault)
    if entry.file:
        message = session.terminal.say("transfer.in_file", name=entry.file, fault=message)
    return {entry.unit: entry.number, "file": entry.file, "message": message}


COMMANDS = {"memory export": export, "memory import": import_file}
