"""Bringing files in, and taking memories out."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, TextIO

from assistant.core.catalogue import Phrase
from assistant.files.transfer import export
from assistant.files.transfer.report import Report
from assistant.profile import Profile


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
