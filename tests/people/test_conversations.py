"""Questions about people, asked offline after a few statements. `conversations/` explains its notation."""

from pathlib import Path

import pytest

from benchmarks.lives import Reply

BLOCKS = [
    [line for line in block.splitlines() if not line.startswith("#")]
    for path in sorted(Path(__file__).with_name("conversations").glob("*.txt"))
    for block in path.read_text("utf-8").split("\n\n")
]


@pytest.mark.parametrize("lines", list(filter(None, BLOCKS)), ids=lambda lines: lines[0][:40])
def test_each_reply_holds_what_it_should(say, lines):
    wrong = []
    for line in lines:
        message, _, expected = line.partition(" => ")
        must, _, must_not = expected.partition("!")
        reply = Reply("", message, say(message).answer, "people", must, must_not)
        wrong += [] if reply.is_right else [f"{line}\n{reply.answer}"]
    assert not wrong, "\n".join(wrong)
