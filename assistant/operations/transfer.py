"""Bringing files in, and taking memories out."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TextIO

from assistant.core.catalogue import Language, Phrase, say
from assistant.core.memory import checked_tags
from assistant.core.structure import json_number
from assistant.core.text import shortened, well_formed
from assistant.files.transfer import export
from assistant.files.transfer.entries import Entry
from assistant.files.transfer.report import Report
from assistant.profile import Profile
from assistant.store.memories import Store

if TYPE_CHECKING:
    from assistant.files.transfer.statements.payments import Summary

_SHOWN = 80
COUNTS = ("added", "updated", "removed", "linked", "known", "kept", "skipped", "failed")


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
    positive: str | None = None,
    decimal: str | None = None,
    date: str | None = None,
    account: str | None = None,
    tags: Sequence[str] = (),
    on_saved: Callable[[Report], None] = lambda report: None,
) -> Report:
    """`on_saved` gets the report before the long wait for indexing.

    A statement that could be read in several ways raises DoubtError, whose answers are arguments of this.
    """
    from assistant.files.notes.formats import checked_encoding
    from assistant.files.transfer.formats import read_entries
    from assistant.files.transfer.importer import Importer
    from assistant.files.transfer.reading import Options
    from assistant.files.transfer.tables.columns import checked_roles
    from assistant.index.vectors import import_under_way
    from assistant.store.sources.imports import Imports
    from assistant.store.sources.rehearsal import Rehearsal
    from assistant.understand.dates import parse_period

    context = profile.context
    options = Options(
        day_first,
        checked_encoding(encoding),
        checked_roles(list(columns)),
        positive,
        decimal and {"point": ".", "comma": ","}[decimal],
        parse_period(date, context.now(), past=True).last if date else None,
        account and shortened(well_formed(account), _SHOWN),
        checked_tags(tags),
        Imports(profile.store).answers,
    )
    with ExitStack() as stack:
        if dry_run:
            store = Store(stack.enter_context(closing(Rehearsal(profile.database))), context.now)
        else:
            store = profile.store
            stack.enter_context(import_under_way(profile.database))
        importer = Importer(store, context, options, dry_run)
        report = importer.report
        try:
            importer.run(stack.enter_context(closing(read_entries(source, context, options, report))))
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
    return {
        **{name: getattr(report, name) for name in (*COUNTS, "reasons", "unread", "encodings", "tables")},
        "errors": [_fault_json(entry, lang) for entry in report.faults],
        "warnings": [_fault_json(entry, lang) for entry in report.caveats],
        "ignored": [shortened(name, 40) for name in report.ignored],
        "statements": [_statement_json(each) for each in report.statements],
        "changes": report.changes,
        "dry_run": dry_run,
    }


def _statement_json(summary: "Summary") -> dict[str, Any]:
    is_dated = summary.first <= summary.last
    return {
        "file": summary.file,
        "layout": summary.layout,
        "first": str(summary.first) if is_dated else None,
        "last": str(summary.last) if is_dated else None,
        "money": [
            {"unit": unit} | {name: json_number(value) for name, value in sums.items()}
            for unit, sums in summary.money.items()
        ],
        "left_out": [
            {"reason": reason, "count": count, "value": json_number(value), "unit": unit}
            for (reason, unit), (count, value) in summary.left_out.items()
        ],
        "balances_checked": summary.balances_checked,
    }


def _fault_json(entry: Entry, lang: Language) -> dict[str, object]:
    message = say(lang, f"transfer.at_{entry.unit}", number=entry.number, cause=entry.fault)
    if entry.file and entry.file not in message:
        message = say(lang, "transfer.in_file", name=entry.file, fault=message)
    place: dict[str, int] = {"line": 1} if entry.unit == "file" else {entry.unit: entry.number}
    return {**place, "file": entry.file, "message": message}
