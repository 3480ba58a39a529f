"""The standard streams as they really come: closed, broken, never ending, or in another encoding."""

import codecs
import gc
import io
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, NoReturn, cast

from assistant.core.text import encoding_of

PATIENCE_SECONDS = 0.7
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def prepare() -> None:
    """A scheduler may close any of them."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115, PTH123
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def silence(stream: IO[Any]) -> None:
    """Discards what a broken stream still holds and is given later, which Python would complain of."""
    with suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())


def flush() -> bool:
    """Returns whether the results reached whoever still wanted them."""
    delivered = True
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError as error:
            delivered &= stream is sys.stderr or isinstance(error, BrokenPipeError)
            silence(stream)
    return delivered


def leave(code: int) -> NoReturn:
    """Ends the process, whose work is on disk, without a slow sweep of its memory."""
    code = code if flush() else code or 1
    if any(thread.daemon for thread in threading.enumerate()):
        # A model may still be loading, and Python's shutdown would crash its native code.
        os._exit(code)
    gc.freeze()
    sys.exit(code)


def key() -> str:
    """One key pressed, or "" at the end of input."""
    import typer

    try:
        return typer.getchar()
    except EOFError:
        return ""


def piped(most: int, on_waiting: Callable[[], None]) -> bytes:
    """Standard input, up to one byte more than `most`. Some programs leave the pipe open for ever."""
    timer = threading.Timer(PATIENCE_SECONDS, on_waiting)
    timer.start()
    try:
        return sys.stdin.buffer.read(most + 1)
    finally:
        timer.cancel()


def lines(longest: int) -> Iterator[str]:
    """Lines of piped input. Of one past the limit, only enough is kept to be refused."""
    text, local = cast(io.TextIOWrapper, sys.stdin), sys.stdin.encoding
    is_wide = isinstance(text.buffer, io.BufferedReader) and text.buffer.peek(2)[:2] in _UTF_16
    text.reconfigure(encoding="utf-16" if is_wide else "utf-8", errors="surrogateescape")
    while line := text.readline(longest + 2):
        rest = line
        while len(rest) > longest + 1 and not rest.endswith("\n"):
            rest = text.readline(longest + 2)
        data = line.encode(errors="surrogateescape")
        yield line if len(line) > longest + 1 else data.decode(encoding_of(data, local) or "utf-8", "replace")
