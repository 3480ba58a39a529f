"""Checks a photo or a PDF, and makes it fit to keep: upright, of a useful size, and without its location."""

import base64
import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant.core.errors import InputError
from assistant.core.memory import MAX_TEXT, PDF, SUFFIXES, Attachment
from assistant.core.text import printable, well_formed
from assistant.store.sources.attachments import digest_of

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

MOST_MB, MOST_FILES = 25, 20
"""For one file as it comes, and for all of a memory's as they are kept."""
MOST_MEGAPIXELS, MOST_PAGES = 64, 50
KEPT_PIXELS = 5_000_000
NARROWEST, LONGEST = 1000, 16_000
"""A long screenshot would be too narrow to read at `KEPT_PIXELS`."""
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "GIF")
_PICTURE_SUFFIX = re.compile(r"(?i)\.(jpe?g|png|webp|gif|hei[cf])$")


@dataclass(frozen=True)
class Upload:
    attachment: Attachment
    data: bytes


def from_paths(paths: list[Path]) -> list[Upload]:
    if len(paths) > MOST_FILES:
        raise InputError("attachments.too_many", files=MOST_FILES, limit=MOST_MB)
    uploads = []
    for path in paths:
        if not path.is_file():
            raise InputError("attachments.no_file", path=path)
        with path.open("rb") as file:
            uploads.append(prepared(path.name, file.read(MOST_MB * 10**6 + 1)))
    return uploads


def prepared(name: str, data: bytes) -> Upload:
    """Its bytes decide its type, since a picture often bears another format's suffix."""
    kind = type_of(name, data)
    if kind != PDF:
        with _picture(name, data) as picture:
            kind, data = _encoded(_legible(picture), is_drawn=kind == "image/png")
    return Upload(Attachment(digest_of(data), safe_name(name, kind), kind, len(data)), data)


def imported(values: dict[str, Any]) -> Upload:
    """From an export, whose files were prepared when they were first kept. A table has no `data`."""
    digest, kind, size, text = (values.get(key) for key in ("id", "type", "bytes", "text"))
    name = str(values.get("name"))[:200]
    with suppress(ValueError, TypeError):
        data = base64.b64decode(values.get("data", ""), validate=True)
        is_sound = (digest_of(data), type_of(name, data)) == (digest, kind) if data else True
        if is_sound and re.fullmatch("[0-9a-f]{64}", str(digest)) and kind in SUFFIXES:
            text = None if text is None else well_formed(str(text)[:MAX_TEXT])
            size = len(data) or int(str(size))
            return Upload(Attachment(str(digest), safe_name(name, kind), kind, size, text), data)
    raise InputError("attachments.unknown_kind", name=name)


def type_of(name: str, data: bytes) -> str:
    """Refuses a file that is past a limit, or is not what it claims, without decoding it."""
    if len(data) > MOST_MB * 10**6:
        raise InputError("attachments.too_large", name=name, limit=MOST_MB)
    if data.lstrip().startswith(b"%PDF-") and not _PICTURE_SUFFIX.search(name):
        _check_pdf(name, data)
        return PDF
    if name.lower().endswith(".pdf"):
        raise InputError("attachments.unknown_kind", name=name)
    with _picture(name, data) as picture:
        return picture.get_format_mimetype() or ""


def safe_name(name: str, kind: str) -> str:
    """One that any system can save under, with the suffix of its type."""
    last = re.split(r"[/\\]", printable(name))[-1]
    stem, suffix = Path(re.sub(r'[<>:"|?*\t\n]', "_", last).strip(". ") or "photo").stem, Path(last).suffix
    is_right = suffix.lower().replace("jpeg", "jpg") == SUFFIXES[kind]
    return stem[:60] + (suffix if is_right else SUFFIXES[kind])


def thumbnail(path: Path, side: int) -> bytes:
    with _picture(path.name, path.read_bytes()) as picture:
        picture.thumbnail((side, side))
        return _encoded(picture.convert("RGB"), is_drawn=False)[1]


@contextmanager
def _picture(name: str, data: bytes) -> Iterator["ImageFile"]:
    from PIL import Image
    from pillow_heif import register_heif_opener

    register_heif_opener()
    # It remarks on odd metadata, and on what is refused here.
    warnings.filterwarnings("ignore", module="PIL")
    too_many = InputError("attachments.too_many_pixels", name=name, limit=MOST_MEGAPIXELS)
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as picture:
            if picture.width * picture.height // 10**6 > MOST_MEGAPIXELS:
                raise too_many
            yield picture
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise too_many from error
    except Exception as error:  # Decoders fail in many ways on a damaged file.
        raise InputError("attachments.unknown_kind", name=name) from error


def _legible(picture: "Image") -> "Image":
    """A new picture, which has the pixels and their colour profile and nothing else of the old."""
    from PIL import Image, ImageOps

    profile = picture.info.get("icc_profile") if picture.mode.startswith("RGB") else None
    scale = max((KEPT_PIXELS / (picture.width * picture.height)) ** 0.5, NARROWEST / min(picture.size))
    side = min(round(max(picture.size) * scale), LONGEST)
    if picture.mode == "I;16":  # Converting it would clip, and leave it white.
        picture = picture.point(lambda value: value / 256)
    if picture.mode != "RGB":
        picture = picture.convert("RGBA")
    picture.thumbnail((side, side), Image.Resampling.LANCZOS)
    picture = ImageOps.exif_transpose(picture)
    plain = Image.new("RGB", picture.size, "white")
    plain.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    plain.info["icc_profile"] = profile
    return plain


def _encoded(picture: "Image", is_drawn: bool) -> tuple[str, bytes]:
    """A screenshot stays a PNG, unless that is much the larger."""
    profile, jpeg, png = picture.info.get("icc_profile"), io.BytesIO(), io.BytesIO()
    picture.save(jpeg, "JPEG", quality=85, icc_profile=profile)
    if is_drawn:
        picture.save(png, "PNG", icc_profile=profile)
        if png.tell() < 2 * jpeg.tell():
            return "image/png", png.getvalue()
    return "image/jpeg", jpeg.getvalue()


def _check_pdf(name: str, data: bytes) -> None:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It logs every flaw that it gets past.
    try:
        pages = len(pypdf.PdfReader(io.BytesIO(data)).pages)
    except pypdf.errors.FileNotDecryptedError:  # Banks send these. It is kept, and cannot be read.
        return
    except Exception as error:
        raise InputError("attachments.unknown_kind", name=name) from error
    if pages > MOST_PAGES:
        raise InputError("attachments.too_many_pages", name=name, limit=MOST_PAGES)
