import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, ToolMessage

from assistant.core.errors import SettingError, UnavailableError
from assistant.remote.llm.pieces import ReplyPiece, from_message
from assistant.remote.llm.reply import PartialReply, strict_arguments
from tests.servers.openai_compatible import calls, calls_many, fails, says, streams

ASK = [HumanMessage("hello")]
PARAMETERS = {"type": "object", "properties": {"fact": {"type": "string"}}, "required": ["fact"]}
TOOLS = [{"type": "function", "function": {"name": "add", "description": "Saves.", "parameters": PARAMETERS}}]


def answered(completion, history=ASK):
    return [*history, completion.message, *(ToolMessage("ok", tool_call_id=c.id) for c in completion.calls)]


def piece(arguments, name=None, **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **fields}]}


def test_text_and_reasoning_stream_apart_with_usage(model_server, connect):
    model_server.script(says("你的护照在保险箱里。Safe!", reasoning="The passport moved."))
    text, reasoning = [], []
    reply = connect().complete(ASK, [], on_text=text.append, on_reasoning=reasoning.append)
    assert len(text) > 1
    assert "".join(text) == reply.text == reply.message.content == "你的护照在保险箱里。Safe!"
    assert "".join(reasoning) == reply.reasoning == "The passport moved."
    assert reply.input_tokens > 0 and reply.output_tokens > 0 and not reply.cut_off
    assert not {"temperature", "tools"} & model_server.requests[0].keys()


def test_a_configured_temperature_and_the_tools_are_sent(model_server, connect):
    model_server.script(says("hi"))
    connect(temperature=0).complete(ASK, TOOLS)
    assert (model_server.requests[0]["temperature"], model_server.requests[0]["tools"]) == (0, TOOLS)


def test_parallel_calls_keep_their_order(model_server, connect):
    model_server.script(calls_many(("add", {"fact": "我对花生过敏"}), ("agenda", "")))
    reply = connect().complete(ASK, TOOLS)
    assert [(c.name, c.arguments) for c in reply.calls] == [("add", {"fact": "我对花生过敏"}), ("agenda", {})]


@pytest.mark.parametrize(
    "raw",
    [
        '{"fact": "I am allergic to pea',
        "{'fact': 'x'}",
        '["x"]',
        "null",
        '{"a": 1}{"a": 1}',
        '{"n": NaN}',
        '{"n": 1e999}',
        '{"fact": "\\ud83d"}',
    ],
)
def test_bad_arguments_are_never_completed_and_the_conversation_goes_on(model_server, connect, raw):
    model_server.script(calls("add", raw, finish_reason="length"), says("sorry"))
    client = connect()
    reply = client.complete(ASK, TOOLS)
    assert (reply.calls[0].arguments, reply.calls[0].raw, reply.cut_off) == (None, raw, True)
    assert client.complete(answered(reply), TOOLS).text == "sorry"
    assert model_server.requests[1]["messages"][1]["tool_calls"][0]["function"]["arguments"] == "{}"


@settings(derandomize=True, max_examples=50)
@given(st.dictionaries(st.text(max_size=5), st.text(max_size=9) | st.integers(), max_size=3))
def test_only_whole_arguments_parse(arguments):
    raw = json.dumps(arguments)
    assert strict_arguments(raw) == arguments
    assert all(strict_arguments(raw[:end]) is None for end in range(1, len(raw)))


@pytest.mark.parametrize(
    "deltas",
    [
        [piece('{"n": 1}', "add"), piece('{"n": 2}', "add")],
        [piece('{"n": 1}', "add", index=0, id="a"), piece('{"n": 2}', "add", index=0, id="b")],
        [piece('{"n": 1}', "add", index=0, id="a"), piece('{"n": 2}', "add", index=1, id="a")],
        [
            piece('{"n"', "add", index=0, id="a"),
            piece('{"n"', "add", index=1, id="b"),
            piece(": 1}", "add", index=0, id="a"),
            piece(": 2}", "", index=1, id=""),
        ],
    ],
    ids=["no index or id", "one index", "one id", "interleaved with repeated names"],
)
def test_calls_are_told_apart_in_every_dialect(model_server, connect, deltas):
    model_server.script(streams(*deltas), repeat_last=True)
    client = connect()
    first = client.complete(ASK, TOOLS)
    second = client.complete(answered(first), TOOLS)
    assert [(call.name, call.arguments) for call in first.calls] == [("add", {"n": 1}), ("add", {"n": 2})]
    assert len({call.id for call in first.calls + second.calls}) == 4


def test_reasoning_content_goes_back_to_a_server_that_demands_it(model_server, connect):
    model_server.demands_reasoning = True
    model_server.script(calls("add", {"fact": "x"}, reasoning="Worth keeping."), says("done"))
    client = connect()
    assert client.complete(answered(client.complete(ASK, TOOLS)), TOOLS).text == "done"
    assert model_server.requests[1]["messages"][1]["reasoning_content"] == "Worth keeping."


def test_such_a_server_also_accepts_a_call_made_without_reasoning(model_server, connect):
    model_server.demands_reasoning = True
    model_server.script(says("done"))
    call = AIMessage("", tool_calls=[{"id": "c", "name": "add", "args": {}}])
    assert connect().complete([*ASK, call, ToolMessage("ok", tool_call_id="c")], TOOLS).text == "done"


@pytest.mark.parametrize("delta", [{"reasoning": "hm"}, {"reasoning": "hm", "reasoning_content": "hm"}])
def test_reasoning_is_read_once_from_either_field(model_server, connect, delta):
    model_server.script(streams(delta, {"content": "yes"}))
    reply = connect().complete(ASK, [])
    assert (reply.reasoning, reply.text) == ("hm", "yes")


@settings(derandomize=True, max_examples=200)
@given(
    st.sampled_from(
        [
            ("\n<think>a < b </thin</think>\n\nUse <think> tags.", "a < b </thin", "Use <think> tags."),
            ("<think></think>yes", "", "yes"),
            ("<think>never closed", "never closed", ""),
            ("<this> is text", "", "<this> is text"),
            ("<", "", "<"),
            ("So, the safe.\n</think>\n\nIn the safe.", "So, the safe.", "In the safe."),
            ("</think>yes", "", "yes"),
            ("[THINK]hm[/THINK]yes [1]", "hm", "yes [1]"),
            ("Wrap it in <think> and </think>.", "", "Wrap it in <think> and </think>."),
            ("End it with `</think>` there.", "", "End it with `</think>` there."),
        ]
    ),
    st.sets(st.integers(0, 50)),
)
def test_think_tags_mark_reasoning_wherever_the_stream_splits(case, cuts):
    content, reasoning, text = case
    shown = []
    draft = PartialReply(shown.append, None, shown.clear)
    for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
        draft.add(ReplyPiece(content[start:end]))
    reply = draft.finish(set())
    assert (reply.reasoning, reply.text, "".join(shown)) == (reasoning, text, text)


@pytest.mark.parametrize(("field", "value"), [("reasoning_effort", "none"), ("stream_options", None)])
def test_a_request_is_adapted_to_a_refusal_once_and_for_all(model_server, connect, field, value):
    refusal = fails(400, message=f"{field} is not supported like this.")
    model_server.script(lambda body: says("ok") if body.get(field) == value else refusal, repeat_last=True)
    client = connect(retries=0)
    assert [client.complete(ASK, TOOLS).text for _ in range(2)] == ["ok", "ok"]
    assert len(model_server.requests) == 3


def test_a_provider_without_a_preset_is_reached_through_its_langchain_package(
    model_server, connect, monkeypatch
):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model_server.url.removesuffix("/v1"))
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    model_server.script(calls("add", {"fact": "x"}))
    reply = connect("azure_openai:mine", keys={"azure_openai": "azure-key"}).complete(ASK, TOOLS)
    assert reply.calls[0].arguments == {"fact": "x"}
    assert model_server.headers[0]["api-key"] == "azure-key"


@pytest.mark.parametrize(
    ("spec", "words"),
    [("upstage:solar", "pip install 'langchain-upstage'"), ("deepsek:chat", "'deepsek' in ASSISTANT_MODEL")],
)
def test_a_missing_package_or_unknown_provider_is_named(connect, spec, words):
    with pytest.raises(SettingError, match=words):
        connect(spec)


def test_a_providers_own_blocks_are_kept_without_empty_ones():
    thinking = {"type": "reasoning", "reasoning": "hm", "extras": {"signature": "s"}, "index": 0}
    text = {"type": "text", "text": "Yes.", "index": 1}
    draft = PartialReply(None, None)
    for content in ("", [thinking], [text]):
        draft.add(from_message(AIMessageChunk(content)))
    reply = draft.finish(set())
    assert (reply.message.content, reply.reasoning, reply.text) == ([thinking, text], "hm", "Yes.")


def test_a_closing_tag_that_the_prompt_holds_is_a_quotation(model_server, connect):
    model_server.script(says("You noted that </think> ends it."))
    assert connect().complete([HumanMessage("#3 </think> ends it")], []).text.startswith("You noted")


@pytest.mark.parametrize("reason", ["sensitive", "SAFETY", "refusal", "content_filter", "never_heard_of"])
def test_a_reply_is_whole_only_if_it_says_so(model_server, connect, reason):
    stopped = says("", finish_reason=reason), calls("add", {"fact": "x"}, finish_reason=reason)
    model_server.script(says("It is", finish_reason=reason), *stopped)
    client = connect()
    reply = client.complete(ASK, [])
    assert reply.cut_off and reason in reply.warnings[0].say("en")
    for _ in stopped:
        with pytest.raises(UnavailableError, match=reason):
            client.complete(ASK, TOOLS)


def test_a_refusal_is_shown_but_not_as_a_whole_answer(model_server, connect):
    model_server.script(streams({"refusal": "I can't"}, {"refusal": " help."}))
    reply = connect().complete(ASK, [])
    assert (reply.text, reply.cut_off) == ("I can't help.", True)


def test_a_call_cut_off_before_its_arguments_has_none(model_server, connect):
    model_server.script(calls("add", "", finish_reason="length"))
    assert connect().complete(ASK, TOOLS).calls[0].arguments is None


SIGNED = {"google": {"thought_signature": "c2ln"}}


@pytest.mark.parametrize(
    "deltas",
    [
        [piece("{}", "add", id="a", extra_content=SIGNED)],
        [piece("{}", "add", id="a", index=0), {"tool_calls": [{"extra_content": SIGNED}]}],
    ],
)
def test_geminis_signature_goes_back_with_its_call(model_server, connect, deltas):
    model_server.script(streams(*deltas, piece("{}", "agenda", id="b")), says("done"))
    client = connect("gemini", base_urls={"gemini": model_server.url})
    client.complete(answered(client.complete(ASK, TOOLS)), TOOLS)
    sent = model_server.requests[1]["messages"][1]
    assert [call.get("extra_content") for call in sent["tool_calls"]] == [SIGNED, None]
    assert sent.keys() == {"role", "content", "tool_calls"}


def test_openrouters_signed_reasoning_goes_back_in_whole_blocks(model_server, connect):
    block = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
    sealed = [{"type": "reasoning.encrypted", "data": data, "index": 0} for data in "xy"]
    parts = [block | {"text": "Let", "signature": ""}, block | {"text": " me"}, block | {"signature": "s"}]
    deltas = [{"reasoning_details": [part]} for part in parts + sealed]
    model_server.script(streams(*deltas, piece("{}", "add")), says("done"))
    client = connect()
    client.complete(answered(client.complete(ASK, TOOLS)), TOOLS)
    whole = block | {"text": "Let me", "signature": "s"}
    assert model_server.requests[1]["messages"][1]["reasoning_details"] == [whole, *sealed]


def test_content_in_blocks_is_parted_into_reasoning_and_text(model_server, connect):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
    model_server.script(streams({"content": [thinking]}, {"content": [{"type": "text", "text": "yes"}]}))
    reply = connect().complete(ASK, [])
    assert (reply.reasoning, reply.text) == ("hm", "yes")


def test_usage_in_increments_is_summed_and_running_totals_are_not():
    native, totals = PartialReply(), PartialReply()
    for given_, written in ((90, 4), (0, 6)):
        usage = {"input_tokens": given_, "output_tokens": written, "total_tokens": given_ + written}
        native.add(from_message(AIMessageChunk("a", usage_metadata=usage)))
    for tokens in ((90, 4), (90, 10)):
        totals.add(ReplyPiece("a", tokens=tokens))
    for reply in (native.finish(set()), totals.finish(set())):
        assert (reply.input_tokens, reply.output_tokens) == (90, 10)


@pytest.mark.parametrize(
    ("words", "context", "warns"),
    [(500, 4096, False), (5000, 4096, True), (5000, 16384, False), (9000, 8192, True)],
)
def test_a_prompt_that_ollama_cuts_names_the_variable(model_server, connect, words, context, warns):
    model_server.context = context
    model_server.script(says("hi"))
    client = connect("ollama", base_urls={"ollama": model_server.url})
    reply = client.complete([HumanMessage("word " * words)], [])
    assert ["OLLAMA_CONTEXT_LENGTH" in warning.say("en") for warning in reply.warnings] == [True] * warns
