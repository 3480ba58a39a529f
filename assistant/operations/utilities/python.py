"""The tool that runs a model's Python, in a sandbox with no files and no network."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from assistant.core.context import Context
from assistant.core.errors import InputError, UnavailableError
from assistant.core.memory import OWN_KINDS, Memory
from assistant.core.steps import Result
from assistant.core.text import printable
from assistant.operations.recall.search import filters_of, related
from assistant.operations.tool import Arguments, Caller, Reach, tool
from assistant.store.structure.indexing import day_of

SECONDS = 5
MEGABYTES = 200
MOST_MEMORIES = 20_000
MOST_ON_A_TOPIC = 1000
_CLOSED_MODULES = ("socket", "urllib", "http", "requests", "subprocess", "shutil")


class Code(Arguments):
    code: str
    query: str | None = None
    since: str | None = None
    until: str | None = None


@tool(reach=Reach.MODEL, enabled=lambda settings: find_spec("pydantic_monty") is not None)
def run_python(caller: Caller, given: Code) -> Result[None]:
    context, memories = caller.profile.context, _chosen(caller, given) if "memories" in given.code else []
    output = printable(_output(context, given.code, [_as_data(memory) for memory in memories]))
    shown = output[:8000] + "…" * (len(output) > 8000)
    quoted = [memory for memory in memories if memory.text in shown]
    return Result(shown.strip() or context.say("programs.no_output"), shown=quoted)


def _chosen(caller: Caller, given: Code) -> list[Memory]:
    """Too many are refused, since a figure worked out from some of them would look whole."""
    profile, limit = caller.profile, MOST_ON_A_TOPIC if given.query else MOST_MEMORIES
    filters = replace(filters_of(profile, since=given.since, until=given.until), include_done=True)
    if given.query:
        memories = related(profile, given.query, limit + 1, filters)
    else:
        memories = list(profile.store.newest(replace(filters, kinds=OWN_KINDS), limit + 1))
    if len(memories) > limit:
        raise InputError("programs.too_many_memories", limit=limit)
    return sorted(memories, key=lambda memory: (day_of(memory), memory.id))


def _as_data(memory: Memory) -> dict[str, Any]:
    whole = memory.as_json()
    kept = ("id", "text", "kind", "status", "tags", "list", "amounts", "about")
    return {name: whole[name] for name in kept} | {"day": day_of(memory)}


def _output(context: Context, code: str, memories: list[dict[str, Any]]) -> str:
    import pydantic_monty as monty

    printed = monty.CollectString(max_bytes=1_000_000)
    limits = monty.ResourceLimits(max_feed_duration_secs=SECONDS, max_memory=MEGABYTES * 1_000_000)
    policy = monty.OSPolicy(datetime=context.now(), sleep="zero")
    try:
        with (
            monty.Monty(request_timeout=3 * SECONDS) as pool,
            pool.checkout(limits=limits, os_policy=policy) as box,
        ):
            value = box.feed_run(code, inputs={"memories": memories}, print_callback=printed)
            if value is not None:  # Printed in there too, since a small value can have an endless text.
                box.feed_run("print(value)", inputs={"value": value}, print_callback=printed)
    except (monty.MontyError, ValueError) as error:
        cause = error.exception() if isinstance(error, monty.MontyError) else error
        if isinstance(cause, TimeoutError) or getattr(error, "timed_out", False):
            raise InputError("programs.code_too_slow", seconds=SECONDS) from None
        if isinstance(cause, MemoryError):
            raise InputError("programs.code_too_large", megabytes=MEGABYTES) from None
        reaches_out = isinstance(cause, ImportError) and any(name in str(cause) for name in _CLOSED_MODULES)
        if isinstance(cause, OSError) or reaches_out:
            raise InputError("programs.code_denied", cause=printable(str(cause)[:200])) from None
        trace = error.display() if hasattr(error, "display") else str(error)
        raise InputError("programs.code_failed", cause=printable(trace[-1000:])) from None
    except (OSError, RuntimeError) as error:  # The sandbox's own program could not be started.
        raise UnavailableError("programs.code_failed", cause=error) from error
    return printed.output
