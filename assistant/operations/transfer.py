"""Bringing files in, and taking memories out."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, Any, TextIO

from assistant.core.catalogue import Language, Phrase, say
from assistant.core.text import shortened
from assistant.files.transfer import export
from assistant.files.transfer.entries import Entry
from assistant.files.transfer.report import Report
from assistant.profile import Profile

COUNTS = ("added", "updated", "removed", "known", "kept", "skipped", "failed")


def export_to(profile: Profile, target: Path | TextIO, form: str | None) -> None:
    """A file is whole or absent, and takes its form from its ending unless one is named."""
    if isinstance(target, Path):
        export.write_file(profile, target, form)
    else:
        export.write(profile, target, form)


def bring_in(
    profile: Profile,
    source: Path | IO[bytes],
    *,
    dry_run: bool = False,
    index: bool = True,
    day_first: bool | None = None,
    encoding: str | None = None,
    columns: Sequence[str] = (),
    on_saved: Callable[[Report], None] = lambda report: None,
) -> Report:
    """`on_saved` gets the report before the long wait for indexing."""
    from assistant.files.notes.formats import checked_encoding
    from assistant.files.transfer.formats import read_entries
    from assistant.files.transfer.importer import Importer
    from assistant.files.transfer.reading import Options
    from assistant.files.transfer.tables.columns import checked_roles
    from assistant.index.vectors import import_under_way

    context, importer = profile.context, Importer(profile.store, dry_run)
    options, report = (
        Options(day_first, checked_encoding(encoding), checked_roles(list(columns))),
        importer.report,
    )
    try:
        with (
            import_under_way(profile.database),
            closing(read_entries(source, context, options, report)) as entries,
        ):
            importer.run(entries)
    except BaseException:
        if report.changed and not dry_run:
            context.warn(Phrase("transfer.stopped", count=report.changed))
        raise
    on_saved(report)
    if report.changed and index and not dry_run:
        context.inform(Phrase("transfer.indexing"))
        profile.catch_up()
    return report


def report_json(report: Report, lang: Language, dry_run: bool) -> dict[str, Any]:
    tables = [
        {"file": t.file, "read_as": t.read_as, "columns": [{"column": c, "role": r} for c, r in t.roles]}
        for t in report.tables
    ]
    return {
        **{name: getattr(report, name) for name in COUNTS},
        "reasons": report.reasons,
        "errors": [_fault_json(entry, lang) for entry in report.faults],
        "warnings": [_fault_json(entry, lang) for entry in report.caveats],
        "ignored": [shortened(name, 40) for name in report.ignored],
        "unread": report.unread,
        "encodings": report.encodings,
        "tables": tables,
        "dry_run": dry_run,
    }


def _fault_json(entry: Entry, lang: Language) -> dict[str, object]:
    message = say(lang, f"transfer.at_{entry.unit}", number=entry.number, cause=entry.fault)
    if entry.file and entry.file not in message:
        message = say(lang, "transfer.in_file", name=entry.file, fault=message)
    place: dict[str, int] = {"line": 1} if entry.unit == "file" else {entry.unit: entry.number}
    return {**place, "file": entry.file, "message": message}
