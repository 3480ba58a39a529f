"""Reads the page of memos that flomo exports."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup

from assistant.files.notes.readers.hypertext import plain_text
from assistant.files.transfer.entries import Entry, Origin, digest
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.sources.pages import note_entries

_TAG = re.compile(r"(?<!\S)#([^\s#]{1,100})")


def read_memos(reading: Reading) -> Iterator[Entry]:
    """A memo is known by the second at which it was made."""
    with reading.text() as text:
        memos = BeautifulSoup(text, "lxml").select("div.memo")
    for number, memo in enumerate(memos, 1):
        made, content = memo.select_one(".time"), memo.select_one(".content")
        said_at, body = made.get_text().strip() if made else None, plain_text(str(content or ""))
        if memo.select(".files *"):
            reading.report.ignore("attachments")
        key = digest("flomo", said_at or body)
        values = {"tags": _TAG.findall(body)[:20], "said_at": said_at}
        yield from note_entries(Entry("item", number, origin=Origin(key, key)), "", body, values)
