"""Where notes are: real paths and web addresses, and the files that a folder holds."""

import os
import re
import stat
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from urllib.parse import unquote

from assistant.core.text import well_formed
from assistant.files.notes.formats import format_of, is_media
from assistant.store.sources.skipped import SkippedError

# Beside hidden names: Word's lock files, and what systems and tools leave in folders.
_PASSED_OVER = re.compile(
    r"\..*|~\$.*|node_modules|__pycache__|__MACOSX|\$RECYCLE\.BIN|lost\+found|Thumbs\.db|desktop\.ini",
    re.DOTALL,
)
_OUTLINER_COPIES = re.compile(r"(?:^|[/\\])logseq[/\\](?:bak|version-files|\w+\.(?:edn|css|js))(?:[/\\]|$)")
_TEMPLATES = re.compile(r"[\W\d_]*(?:templates?|templater|模板|模版)", re.IGNORECASE)
_JUNCTION = 0xA0000003  # Windows' other kind of link to a folder.


def is_address(location: str) -> bool:
    return location[:8].lower().startswith(("http://", "https://"))


def location_of(given: str) -> str:
    """One spelling for each place, however it was typed."""
    if is_address(given.strip()):
        return given.strip().partition("#")[0]
    return os.path.realpath(os.path.expanduser(given))  # noqa: PTH111 (Path's raises for an unknown ~name)


def name_of(location: str) -> str:
    """What to call a document that has no title of its own."""
    if is_address(location):
        return unquote(location.partition("?")[0].rstrip("/").rpartition("/")[2])
    return well_formed(Path(location).stem)


def covers(source: str, location: str) -> bool:
    return location == source or (
        not is_address(source) and location.startswith(source.rstrip(os.sep) + os.sep)
    )


def reaches(source: str, location: str) -> bool:
    """Whether a scan of the source would read that file."""
    if location == source or not covers(source, location):
        return location == source
    inside = Path(location).relative_to(source)
    return format_of(location) is not None and not is_passed_over(inside) and not is_among_templates(inside)


def is_passed_over(path: PurePath) -> bool:
    """Whether a system or an editor keeps it for itself."""
    return any(map(_PASSED_OVER.fullmatch, path.parts)) or _OUTLINER_COPIES.search(str(path)) is not None


def is_among_templates(path: PurePath) -> bool:
    return any(map(_TEMPLATES.fullmatch, path.parts[:-1]))


def is_template(location: str) -> bool:
    return re.search(r"\btemplate\b|模[板版]$", name_of(location), re.IGNORECASE) is not None


@dataclass
class Scan:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    skipped: dict[str, SkippedError] = field(default_factory=dict)

    def add(self, source: str, data_folder: str, drives: list[str]) -> list[str]:
        """Finds the source's files. No link is followed, so none leads out of it or in a circle.

        `drives` are the folders inside it where one was mounted before. It returns those of now.
        """
        pending, drives = [source], [drive for drive in drives if _is_away(Path(drive))]
        self.skipped |= dict.fromkeys(drives, SkippedError("unmounted"))
        while pending:
            location = pending.pop()
            try:
                found = os.stat(location, follow_symlinks=location == source)  # noqa: PTH116 (Path costs 3 times)
                if stat.S_ISLNK(found.st_mode) or getattr(found, "st_reparse_tag", 0) == _JUNCTION:
                    if not covers(source, os.path.realpath(location)):
                        raise SkippedError("link")
                elif not stat.S_ISDIR(found.st_mode):
                    self._add_file(location, found, named=location == source)
                elif location != source and _TEMPLATES.fullmatch(Path(location).name):
                    raise SkippedError("templates")
                elif location != data_folder:
                    drives += [location] if location != source and os.path.ismount(location) else []
                    with os.scandir(location) as entries:
                        pending += [entry.path for entry in entries if not _is_kept_aside(entry)]
            except SkippedError as error:
                self.skipped[location] = error
            except FileNotFoundError:
                continue
            except OSError as error:
                self.skipped[location] = SkippedError("unreadable", error.strerror)
        return drives

    def _add_file(self, location: str, found: os.stat_result, named: bool) -> None:
        if not stat.S_ISREG(found.st_mode):
            raise SkippedError("special")
        if format_of(location) is None and (is_media(location) or not named):
            raise SkippedError("media" if is_media(location) else "unsupported")
        self.files[location] = found


def _is_kept_aside(entry: os.DirEntry[str]) -> bool:
    return bool(_PASSED_OVER.fullmatch(entry.name) or _OUTLINER_COPIES.search(entry.path))


def identity_of(source: str, before: str | None) -> str:
    """Names the folder that is or holds the source. Raises SkippedError if that folder is away.

    A drive that is not mounted leaves an empty folder, but not the one that was there before.
    """
    path = Path(source)
    try:
        is_folder = path.is_dir() or (not path.exists() and (before or "folder").startswith("folder"))
        folder = path if is_folder else path.parent
        found = folder.stat()
        identity = f"{'folder' if is_folder else 'file'} {found.st_dev} {found.st_ino}"
        if before not in (None, identity) and not path.is_file() and _is_bare(folder):
            raise SkippedError("unmounted")
    except (FileNotFoundError, NotADirectoryError) as error:
        raise SkippedError("missing") from error
    except OSError as error:
        raise SkippedError("unreadable", error.strerror) from error
    return identity


def _is_away(drive: Path) -> bool:
    try:
        return not os.path.ismount(drive) and _is_bare(drive)
    except OSError:
        return True


def _is_bare(folder: Path) -> bool:
    return all(_PASSED_OVER.fullmatch(entry.name) for entry in folder.iterdir())
