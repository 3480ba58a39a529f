"""Reads the text in pictures and PDFs on this machine. It needs the extra `photos`."""

import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache
from importlib.util import find_spec
from itertools import islice
from math import atan2, cos, dist, inf, sin
from pathlib import Path
from statistics import mean, median
from typing import TYPE_CHECKING, Any

from assistant.core.catalogue import Phrase
from assistant.core.context import Context
from assistant.core.errors import StoreError
from assistant.core.memory import MAX_TEXT, PDF
from assistant.core.text import well_formed
from assistant.store.memories import Store
from assistant.store.sources import attachments

if TYPE_CHECKING:
    from PIL.Image import Image

WHILE_WAITING = 3
"""How much is read while somebody waits for an answer, at about two seconds a page."""
PIXELS, NARROWEST, LONGEST = 2_500_000, 736, 8000
"""The sizes at which a page is read. The detector would stretch a narrower one, without limit."""
A_CAPTION = 40
"""A page with fewer characters than this may be a scan, stamped by the scanner."""
_lock = threading.RLock()  # PDFium is not safe in two threads.


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "pypdfium2")))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    one_core = {"EngineConfig.onnxruntime.intra_op_num_threads": 1}  # The others are for requests.
    return RapidOCR(params={"Global.log_level": "critical", "Global.max_side_len": LONGEST, **one_core})


def text_in(picture: "Image") -> str:
    """A line for each printed row, so that a price stays beside its label."""
    from PIL import Image

    width, height = picture.size
    scale = max((PIXELS / (width * height)) ** 0.5, NARROWEST / min(width, height))
    scale = min(scale, LONGEST / max(width, height), 1 if min(width, height) > NARROWEST else 2)
    picture = picture.convert("RGB").resize((round(width * scale) or 1, round(height * scale) or 1))
    page = Image.new("RGB", (max(picture.width, NARROWEST), max(picture.height, NARROWEST)), "white")
    page.paste(picture)
    with _lock:
        found = _engine()(page)
        if found.txts and (degrees := _turned_by(found)):
            found = _engine()(page.rotate(degrees, expand=True))
    return _in_rows(found.boxes.tolist(), found.txts) if found.txts else ""


def _turned_by(found: Any) -> int:
    """How far clockwise the paper lies, by its longest lines. A camera that points down cannot tell."""
    from rapidocr.utils.process_img import get_rotate_crop_image

    longest = sorted(found.boxes, key=lambda box: -dist(box[0], box[2]))[:7]
    is_sideways = median(dist(box[0], box[3]) / dist(box[0], box[1]) for box in longest) > 1.5
    # A tall crop comes turned a quarter anticlockwise, so that the classifier has only two ways to tell.
    crops = [get_rotate_crop_image(found.img, box.astype("float32")) for box in longest]
    votes = [score if way == "180" else 1 - score for way, score in _engine().text_cls(crops).cls_res]
    return (90 if is_sideways else 0) + (180 if mean(votes) > 0.6 else 0)


def _in_rows(boxes: list[list[list[float]]], texts: list[str]) -> str:
    """Each box is four corners, clockwise from the top left. Their tilt is the paper's."""
    longest = sorted(boxes, key=lambda box: -dist(box[0], box[1]))[: len(boxes) // 3 + 1]
    tilt = median(atan2(right[1] - left[1], right[0] - left[0]) for left, right, *_ in longest)
    pieces = []
    for box, text in zip(boxes, texts, strict=True):
        x, y = (sum(corner[axis] for corner in box) / 4 for axis in (0, 1))
        pieces.append((y * cos(tilt) - x * sin(tilt), x * cos(tilt) + y * sin(tilt), text.strip()))
    leeway = median(dist(box[0], box[3]) for box in boxes) / 2
    rows: list[list[tuple[float, float, str]]] = []
    for piece in sorted(pieces):
        if not rows or piece[0] - rows[-1][0][0] > leeway:
            rows.append([])
        rows[-1].append(piece)
    return "\n".join(" ".join(text for _, _, text in sorted(row, key=lambda p: p[1])) for row in rows)


def pdf_pages(source: Path | bytes, most_scans: float) -> list[str] | None:
    """Each page's own text or, for a scan, what it shows. None if there are more scans than that."""
    import pypdfium2

    with _lock, closing(pypdfium2.PdfDocument(source)) as document:
        texts = [page.get_textpage().get_text_bounded().replace("\r\n", "\n") for page in document]
        scans = [
            number
            for number, text in enumerate(texts)
            if len(text.strip()) < A_CAPTION
            and any(document[number].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
        ]
        if len(scans) > most_scans:
            return None
        for number in scans:
            width, height = document[number].get_size()
            scale = min((PIXELS / (width * height)) ** 0.5, LONGEST / max(width, height))
            texts[number] = text_in(document[number].render(scale).to_pil()) or texts[number]
    return texts


def _text_of(path: Path, kind: str, most_scans: float) -> str | None:
    from PIL import Image

    try:
        if kind == PDF:
            pages = pdf_pages(path, most_scans)
            return None if pages is None else "\n\n".join(pages)
        with Image.open(path) as picture:
            return text_in(picture)
    except (ImportError, MemoryError):
        return None
    except Exception:  # A locked or damaged file says nothing, and must not fail every search after it.
        return ""


def reading(store: Store, ids: list[int] | None = None, most_scans: float = inf) -> Iterator[str]:
    """Reads one unread file at each step, and yields its text. They are these memories', or else any."""
    ids = attachments.unread(store) if ids is None else ids
    if not ids or store.database.unwritable or not is_installed():
        return
    for memory in (each for memory_id in ids for each in store.many([memory_id])):
        for file in memory.attachments:
            path = attachments.path_of(store.database.path, file.id)
            is_due = file.text is None and path.exists()
            if is_due and (text := _text_of(path, file.type, most_scans)) is not None:
                attachments.note_text(store, memory.id, file.id, well_formed(text.strip()[:MAX_TEXT]))
                yield text


def before_a_search(store: Store, context: Context, is_read_behind: bool) -> None:
    """Reads the newest few, unless a server is doing that, and says so if more are waiting."""
    if not is_read_behind:
        with suppress(StoreError):  # A busy record only puts it off.
            list(islice(reading(store), WHILE_WAITING))
    if attachments.unread(store) and is_installed():
        context.warn(Phrase("attachments.still_reading"))
