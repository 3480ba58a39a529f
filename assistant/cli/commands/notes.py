"""The `notes` commands."""

from collections import Counter
from itertools import islice
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.catalogue import Phrase

if TYPE_CHECKING:
    from assistant.cli.terminal import Terminal
    from assistant.operations.notes import Outcome

# More files than this, of a kind that is never read, are summed up in one line.
NAMED_AT_MOST = 10


def add(
    session: Session,
    path: Annotated[str, typer.Argument(metavar="PATH_OR_URL", help="A folder, a file or a web page.")],
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of its text files, such as big5. Default: detected.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read Markdown, text, PDF, DOCX and HTML. The files are never changed."""
    from assistant.operations import notes

    _report(session.terminal, notes.add(session.profile, path, encoding), as_json)


def sync(session: Session, as_json: AsJson = False) -> None:
    """Follow edits, renames and deletions in everything that was added."""
    from assistant.operations import notes

    if (outcome := notes.sync(session.profile)) or as_json:
        _report(session.terminal, outcome or notes.Outcome(), as_json)
    else:
        session.terminal.tell("notes.none_yet")


def listing(session: Session, as_json: AsJson = False) -> None:
    """List the folders, files and pages that were added."""
    from assistant.operations import notes

    terminal, holdings = session.terminal, notes.holdings(session.profile)
    if as_json:
        terminal.json_array(notes.holding_json(holding, terminal.lang) for holding in holdings)
    elif not holdings:
        terminal.tell("notes.none_yet")
    else:
        rows = []
        for holding in holdings:
            source = holding.source
            synced_at = (source.synced_at or "")[:16].replace("T", " ")
            problem = source.problem.phrase.say(terminal.lang) if source.problem else ""
            rows.append((source.location, holding.files, holding.passages, synced_at, problem))
        headings = ["notes.source", "notes.files", "notes.passages", "notes.synced_at", "notes.problem"]
        terminal.table(headings, rows)


def remove(
    session: Session,
    path: Annotated[str, typer.Argument(metavar="PATH", help="As `notes list` shows it.")],
    as_json: AsJson = False,
) -> None:
    """Stop following a folder, file or page, and drop its passages. The files stay."""
    from assistant.operations import notes

    terminal, dropped = session.terminal, notes.remove(session.profile, path)
    if as_json:
        terminal.json(notes.holding_json(dropped, terminal.lang))
    else:
        terminal.tell("notes.dropped", path=dropped.source.location, count=dropped.passages)


def show(
    session: Session,
    words: Annotated[list[str], typer.Argument(metavar="NOTE", help="Its name, its path or a passage's id.")],
    as_json: AsJson = False,
) -> None:
    """Print a note whole."""
    from assistant.operations import notes

    note = notes.show(session.profile, " ".join(words))
    if as_json:
        session.terminal.json(notes.note_json(note))
    else:
        session.terminal.print(note.text)


def _report(terminal: "Terminal", outcome: "Outcome", as_json: bool) -> None:
    from assistant.operations.notes import outcome_json

    _name_skipped(terminal, outcome)
    for path, encoding in islice(outcome.encodings.items(), NAMED_AT_MOST):
        terminal.inform(Phrase("notes.encoding", name=path, encoding=encoding))
    if as_json:
        terminal.json(outcome_json(outcome, terminal.lang))
        return
    files = {name: len(getattr(outcome, name)) for name in ("added", "updated", "moved", "removed")}
    files |= {"unchanged": outcome.unchanged, "skipped": len(outcome.skipped)}
    parts = [terminal.say(f"notes.{name}", count=count) for name, count in files.items() if count]
    if parts:
        terminal.tell(
            "notes.summary", files=terminal.say("notes.comma").join(parts), count=outcome.passages_added
        )
    else:
        terminal.tell("notes.no_files")


def _name_skipped(terminal: "Terminal", outcome: "Outcome") -> None:
    never_read = {path for path, error in outcome.skipped.items() if error.cause in ("media", "unsupported")}
    summed_up = never_read - outcome.kept if len(never_read) > NAMED_AT_MOST else set()
    for path, error in sorted(outcome.skipped.items()):
        if path not in summed_up:
            key = "notes.skipped_but_kept" if path in outcome.kept else "notes.skipped_file"
            terminal.aside(terminal.say(key, path=path, cause=error.phrase), "yellow")
    if summed_up:
        suffixes = Counter(PurePath(path).suffix.lower() for path in sorted(summed_up))
        kinds = ", ".join(f"{count} {suffix}" for suffix, count in suffixes.most_common(NAMED_AT_MOST))
        terminal.inform(Phrase("notes.other_kinds", count=len(summed_up), kinds=kinds))
