"""Replays the conversations in this folder offline, from Tuesday 12 January 2027.

A block is one conversation. After `=>` come the words that the reply must hold, and after `!` those that it
must not. `;` parts words and `|` alternatives. A line such as `@2027-02-01` moves the clock.
"""

from pathlib import Path

import pytest

from assistant.core.text import has_han
from benchmarks.lives import Reply

BLOCKS = [
    pytest.param(lines, id=f"{path.stem}: {lines[0][:40]}")
    for path in sorted(Path(__file__).parent.glob("*.txt"))
    for block in path.read_text("utf-8").split("\n\n")
    if (lines := [line for line in block.splitlines() if not line.startswith("#")])
]


@pytest.mark.parametrize("lines", BLOCKS)
def test_each_reply_holds_what_it_should(say, zone, lines):
    wrong, day = [], "2027-01-12"
    zone("Asia/Shanghai" if has_han("".join(lines)) else "Europe/London")
    for line in lines:
        if line.startswith("@"):
            day = line[1:]
            continue
        message, _, expected = line.partition(" => ")
        must, _, must_not = expected.partition("!")
        reply = Reply(day, message, say(message, on=day).answer, "", must, must_not)
        wrong += [] if reply.is_right else [f"{line}\n{reply.answer}"]
    assert not wrong, "\n".join(wrong)
