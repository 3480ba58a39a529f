import os
import signal
import threading
import time
import traceback
from email.utils import formatdate

import pytest
from langchain_core.messages import HumanMessage
from langchain_core.tracers.langchain import wait_for_all_tracers
from langsmith.utils import get_env_var

from assistant.core.config import load_settings
from assistant.core.errors import AssistantError, CancelledError, SettingError, UnavailableError
from assistant.remote.llm.client import ModelClient
from assistant.remote.llm.providers import presets
from tests.servers.openai_compatible import KEY, ModelServer, calls, fails, hangs, says
from tests.servers.socks import SocksProxy

ASK = [HumanMessage("hello")]


def relayed(raw):
    return {"error": {"code": 400, "message": "Provider returned error", "metadata": {"raw": raw}}}


@pytest.fixture
def waits():
    """Stands for the event that a retry waits on, and lists the waits in place of making them."""

    class Waits(list):
        wait = list.append

        def is_set(self):
            return False

        def __bool__(self):
            return True

    return Waits()


@pytest.mark.parametrize(
    ("status", "setting"), [(401, "OPENAI_API_KEY"), (403, "OPENAI_API_KEY"), (404, "ASSISTANT_MODEL")]
)
def test_a_wrong_setting_is_named_without_retries(model_server, connect, status, setting):
    model_server.script(fails(status), repeat_last=True)
    with pytest.raises(SettingError, match=setting):
        connect().complete(ASK, [])
    assert len(model_server.requests) == 1


@pytest.mark.parametrize("status", [400, 401, 403, 404, 429, 500])
@pytest.mark.parametrize("padding", [0, 180])
def test_an_echoed_key_reaches_no_message_or_traceback(model_server, connect, status, padding):
    model_server.script(fails(status, message=f"{'.' * padding}\x1b[2J\nBad key{KEY}"), repeat_last=True)
    notices = []
    with pytest.raises(AssistantError) as caught:
        connect(retries=1).complete(ASK, [], on_retry=notices.append)
    shown = "".join(traceback.format_exception(caught.value)) + caught.value.phrase.say("zh") + repr(notices)
    assert KEY[:6] not in shown
    assert str(caught.value).isprintable()


@pytest.mark.parametrize(
    "fault",
    [
        fails(429),
        fails(503),
        hangs(),
        hangs(after="Well"),
        says("half an ans", finish_reason=None),
        calls("add", {"fact": "x"}, finish_reason=None),
        says("half an ans", finish_reason="insufficient_system_resource"),
        says("half an ans", finish_reason="network_error"),
        {"not": "a stream"},
    ],
)
def test_a_passing_fault_is_retried_and_leaves_no_trace(model_server, connect, fault):
    model_server.script(fault, says("whole"))
    notices = []
    reply = connect(timeout=1).complete(ASK, [], on_retry=notices.append)
    assert (reply.text, reply.calls) == ("whole", [])
    assert "Trying again" in notices[0].say("en")


def test_retries_back_off_and_then_give_up(model_server, connect, waits):
    model_server.script(fails(500, message="Overloaded."), repeat_last=True)
    with pytest.raises(UnavailableError, match="500: Overloaded"):
        connect(retries=3).complete(ASK, [], cancelled=waits)
    assert len(model_server.requests) == 4
    assert waits[0] < waits[1] < waits[2]


def test_retry_after_is_honoured_as_seconds_or_a_date(model_server, connect, waits):
    soon = formatdate(time.time() + 40, usegmt=True)
    model_server.script(fails(429, 7), fails(503, soon), fails(429, "soon"), says("ok"))
    assert connect(retries=3).complete(ASK, [], cancelled=waits).text == "ok"
    assert waits[0] == 7 and 20 < waits[1] <= 40 and waits[2] < 1


@pytest.mark.parametrize(("retry_after", "seconds_left"), [(30, 20), (3600, None)])
def test_a_wait_that_is_too_long_is_not_begun(model_server, connect, waits, retry_after, seconds_left):
    model_server.script(fails(429, retry_after), says("late"))
    with pytest.raises(UnavailableError, match="limiting"):
        connect().complete(
            ASK, [], deadline=seconds_left and time.monotonic() + seconds_left, cancelled=waits
        )
    assert waits == []


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (fails(400, message="This model takes no images."), "takes no images"),
        (fails(402), "no credit"),
        (fails(429, code="insufficient_quota"), "no credit"),
        (fails(429, body={"error": {"code": "1113", "message": "余额不足，请充值。"}}), "no credit.*请充值"),
        (fails(429, body={"error": {"type": "exceeded_current_quota_error", "message": "x"}}), "no credit"),
        (fails(400, code="Arrearage"), "no credit"),
        (fails(400, message="Your credit balance is too low to access the API."), "no credit"),
        (fails(400, body=[{"error": {"code": 400, "message": "Bad schema."}}]), r"\(Bad schema\)"),
        (fails(400, body={"error": "no tools here"}), r"\(no tools here\)"),
        (fails(422, body={"detail": [{"msg": "Field required"}]}), r"\(Field required\)"),
        (fails(400, body=relayed("Too long")), r"\(Too long\)"),
        (fails(400, body=relayed('[{"error": {"message": "Too long"}}]')), r"\(Too long\)"),
    ],
)
def test_a_lasting_refusal_gives_its_reason_without_retries(model_server, connect, fault, words):
    model_server.script(fault, says("unreached"))
    with pytest.raises(UnavailableError, match=words):
        connect().complete(ASK, [])


def test_a_stopped_server_cannot_be_reached():
    with ModelServer() as stopped:
        client = ModelClient(load_settings(base_urls={"ollama": stopped.url}), "ollama:any")
    with pytest.raises(UnavailableError, match="cannot be reached"):
        client.complete(ASK, [])


def test_the_deadline_ends_a_wait_and_keeps_half_an_answer(model_server, connect):
    model_server.script(hangs(after=""), hangs(after="It is in the"))
    client = connect()
    with pytest.raises(UnavailableError, match="time limit"):
        client.complete(ASK, [], deadline=time.monotonic() + 1)
    reply = client.complete(ASK, [], deadline=time.monotonic() + 1)
    assert (reply.text, reply.cut_off) == ("It is in the", True)


def test_ctrl_c_interrupts_a_wait_and_the_client_still_works(model_server, connect):
    def interrupt(body):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return hangs()

    model_server.script(interrupt, says("again"))
    client = connect()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            client.complete(ASK, [])
    finally:
        signal.signal(signal.SIGINT, previous)
    assert client.complete(ASK, []).text == "again"


@pytest.mark.parametrize("provider", [name for name in presets() if name != "openai"])
@pytest.mark.parametrize("key", ["", "own-key"])
def test_nothing_of_openais_goes_to_another_provider(model_server, connect, monkeypatch, provider, key):
    for name in ("OPENAI_ORG_ID", "OPENAI_ORGANIZATION", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private\nAuthorization: Bearer private")
    monkeypatch.setenv("OPENAI_PROXY", model_server.url)
    with ModelServer() as other:
        other.script(says("hi"))
        connect(f"{provider}:m", base_urls={provider: other.url}, keys={provider: key}).complete(ASK, [])
    assert model_server.headers == []
    assert other.headers[0]["authorization"] == f"Bearer {key or 'none'}"
    assert "private" not in str(other.headers) and KEY not in str(other.headers)


def test_a_local_conversation_reaches_no_proxy_or_tracer(model_server, connect, monkeypatch):
    model_server.script(says("hi"))
    with ModelServer() as outside, monkeypatch.context() as patch:
        for name in [name for name in os.environ if name.lower() == "no_proxy"]:
            patch.delenv(name)
        for name in ("http_proxy", "LANGSMITH_ENDPOINT"):
            patch.setenv(name, outside.url.removesuffix("/v1"))
        patch.setenv("LANGSMITH_TRACING", "true")
        get_env_var.cache_clear()
        try:
            assert connect().complete(ASK, []).text == "hi"
            wait_for_all_tracers()
        finally:
            get_env_var.cache_clear()
    assert outside.headers == []


def test_a_provider_without_a_preset_has_its_key_named_and_every_key_hidden(
    model_server, connect, monkeypatch
):
    monkeypatch.setenv("OFFICE_API_KEY", "office-secret")
    model_server.script(fails(403, message=f"Neither office-secret nor {KEY}"))
    with pytest.raises(SettingError, match=r"Neither \*+ nor \*+\).* OFFICE_API_KEY"):
        connect("office:m", base_urls={"office": model_server.url}).complete(ASK, [])


def test_a_wrong_key_is_named_where_the_status_does_not_say_so(model_server, connect):
    model_server.script(fails(400, body=[{"error": {"message": "Please pass a valid API key"}}]))
    with pytest.raises(SettingError, match="GEMINI_API_KEY"):
        connect("gemini", base_urls={"gemini": model_server.url}).complete(ASK, [])


@pytest.mark.parametrize("reply", [hangs(), hangs(after="Well"), fails(429, retry_after=50)])
def test_cancelling_ends_any_wait(model_server, connect, reply):
    cancelled = threading.Event()

    def cancel_soon(body):
        threading.Timer(0.2, cancelled.set).start()
        return reply

    model_server.script(cancel_soon, says("unreached"))
    client = connect()
    for _ in range(2):  # Once cancelled, it sends nothing.
        with pytest.raises(CancelledError):
            client.complete(ASK, [], cancelled=cancelled)
    assert len(model_server.requests) == 1


def test_a_callers_variables_serve_in_place_of_the_processs(model_server, home, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "private")
    with ModelServer() as theirs:
        theirs.script(says("hi"))
        variables = {"OPENAI_BASE_URL": theirs.url, "OPENAI_API_KEY": "theirs", "OPENAI_PROJECT_ID": "p"}
        settings = load_settings(variables | {"ASSISTANT_HOME": str(home)})
        ModelClient(settings, "openai:m").complete(ASK, [])
    assert model_server.headers == [] and "private" not in str(theirs.headers)
    assert (theirs.headers[0]["authorization"], theirs.headers[0]["openai-project"]) == ("Bearer theirs", "p")


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_carries_the_request(model_server, home, scheme):
    model_server.script(says("hi"))
    with SocksProxy(model_server) as proxy:
        variables = {"ALL_PROXY": proxy.url.replace("http", scheme), "ASSISTANT_HOME": str(home)}
        settings = load_settings(variables, base_urls={"office": "http://model.test/v1"})
        assert ModelClient(settings, "office:m").complete(ASK, []).text == "hi"
    assert proxy.names == ["model.test"]
