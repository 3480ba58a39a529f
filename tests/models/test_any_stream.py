"""Whatever a server streams, the reader refuses an event or gives a reply that can be shown and sent back."""

import json
import random

from assistant.remote.llm.pieces import from_event
from assistant.remote.llm.reply import PartialReply

WORDS = [
    *("<think>", "</think>", "[THINK]", "[/THINK]", "</th", "ink>", "<", "[", "`", " ", "\n", "a", "好"),
    *("{", "}", '{"a": 1}', '"a"', ":", "1e999", "NaN", "\\", "\\u0000", "\\ud83d", "\ud83d", "\x00"),
]


def events(seed):
    pick = random.Random(seed).choice

    def text():
        return "".join(pick(WORDS) for _ in range(pick(range(4))))

    def fields(**makers):
        """Each field is absent, right or, now and then, of a wrong type."""
        odd = [None, None, 0, -1, 2**70, 1.5, float("nan"), True, "", "x", [], [None], {}, {"a": []}]
        chosen = (name for name in makers if pick([True, True, False]))
        return {name: makers[name]() if pick(range(25)) else pick(odd) for name in chosen}

    def some(make):
        return lambda: [make() for _ in range(pick([1, 1, 2]))]

    def among(*values):
        return lambda: pick(values)

    def call():
        return fields(
            index=among(0, 0, 1),
            id=among("a", "b", "\ud83d"),
            function=lambda: fields(name=among("add", "add", "find", "\x00"), arguments=text),
            extra_content=lambda: {text(): text()},
        )

    def detail():
        kinds = among("reasoning.text", "reasoning.summary", "reasoning.encrypted")
        return fields(type=kinds, index=among(0, 1), text=text, summary=text, signature=text)

    def block():
        return fields(text=text, thinking=some(lambda: fields(text=text)))

    def delta():
        content = pick([text, text, text, some(block)])
        if pick(range(3)):
            return fields(content=content)
        rest = {"reasoning_details": some(detail), "tool_calls": some(call)}
        return fields(
            content=content, reasoning=text, reasoning_content=text, refusal=among(None, text()), **rest
        )

    def choice():
        return fields(delta=delta, finish_reason=among(*[None] * 8, "stop", "length", text()))

    def usage():
        return fields(prompt_tokens=among(0, 9), completion_tokens=among(0, 9))

    return [fields(choices=some(choice), usage=usage) for _ in range(pick(range(20)))]


def check(seed):
    shown = []
    draft = PartialReply(shown.append, None, shown.clear)
    for event in events(seed):
        try:
            piece = from_event(event)
        except ValueError:
            continue
        draft.add(piece)
    reply = draft.finish({"a"})
    assert "".join(shown).rstrip() == reply.text
    assert len({"a", *(call.id for call in reply.calls)}) == len(reply.calls) + 1
    assert reply.cut_off == (draft.finish_reason != "stop")
    sent = [reply.text, reply.reasoning, reply.message.additional_kwargs, reply.message.tool_calls]
    json.dumps(sent, ensure_ascii=False, allow_nan=False).encode()


def test_any_stream_gives_a_reply_that_can_be_sent_back():
    for seed in range(500):
        check(seed)
