"""Replays the conversations in this folder offline, from Tuesday 12 January 2027.

A block is one conversation. After `=>` come the words that the reply must hold, and after `!` those that it
must not. `;` parts words and `|` alternatives. A line such as `@2027-02-01` moves the clock.

A trained parser misreads some wordings, and other ones after each training, so most files are scored by their
share of right replies. The manual's examples and the cases of answering and of doing no harm must all pass.
"""

from pathlib import Path

import pytest

from assistant.core.text import has_han
from benchmarks.lives import replayed

LEAST_SHARE = {"manual": 1, "do_no_harm": 1, "answers": 1, "reading": 0.9, "amounts": 0.9}
USUAL_SHARE = 0.75
"""Floors, just under what the shipped models get. They catch a regression, and are no target."""


def rows_of(block):
    at = "2027-01-12T09:00"
    for line in block.splitlines():
        if line.startswith("@"):
            at = line[1:] if "T" in line else f"{line[1:]}T09:00"
        elif not line.startswith("#"):
            message, _, expected = line.partition(" => ")
            yield at, message, "", *expected.partition("!")[::2]


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.txt")), ids=lambda path: path.stem)
def test_the_replies_hold_what_they_should(path):
    checked = [
        reply
        for block in path.read_text("utf-8").split("\n\n")
        for reply in replayed(
            rows_of(block), "Asia/Shanghai" if has_han(block) else "Europe/London", pause=None
        )
        if reply.must or reply.must_not
    ]
    wrong = [f"{reply.message}\n{reply.answer}" for reply in checked if not reply.is_right]
    assert checked
    assert 1 - len(wrong) / len(checked) >= LEAST_SHARE.get(path.stem, USUAL_SHARE), "\n\n".join(wrong)
