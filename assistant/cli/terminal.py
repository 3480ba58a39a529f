"""The two output streams. Results go to stdout; traces, progress and warnings to stderr."""

import errno
import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from assistant.cli import streams
from assistant.core.catalogue import Language, Phrase, say
from assistant.core.context import Audience
from assistant.core.text import has_han, printable

if TYPE_CHECKING:
    from assistant.server.routes.commands import CommandSender

# JSON may hold these raw, but a terminal would obey them or a line reader split at them.
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_YES = "yｙ是好对對要行可嗯确確"  # The first character of each way to say it.


def literal(text: object, style: str = "") -> Text:
    """Text that is drawn as it is: never markup, never an escape code."""
    return Text(printable(str(text)), style=style)


def json_line(value: object) -> str:
    """Of plain values, and of anything that has `as_json`."""
    dumped = partial(json.dumps, value, default=lambda each: each.as_json())
    line = _RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", dumped(ensure_ascii=False))
    try:
        line.encode(sys.stdout.encoding)
    except UnicodeEncodeError:
        return dumped()
    return line


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")


def _console(sender: "CommandSender | None", *, stderr: bool) -> Console:
    options: dict[str, Any] = {"stderr": stderr, "markup": False, "emoji": False, "highlight": False}
    if sender:
        screen, file = sender.screen, sender.stderr if stderr else sender.stdout
        options.update(file=file, width=screen.columns, height=screen.lines, _environ=screen.variables)
    if not (sys.stderr if stderr else sys.stdout).isatty():
        options["width"] = 1000  # In a pipe, a row stays on one line, so that grep finds it.
    return _Console(**options)


def _print(console: Console, text: str, style: str) -> None:
    # Rich breaks lines at spaces, which suits Chinese badly. The terminal breaks them anywhere.
    console.print(literal(text, style), soft_wrap=not console.is_terminal or has_han(text))


class Terminal(Audience):
    def __init__(self, lang: Language, sender: "CommandSender | None" = None) -> None:
        self.lang = lang
        self.out = _console(sender, stderr=False)
        self.err = _console(sender, stderr=True)
        self._key = sender.key if sender else streams.key

    @property
    def interactive(self) -> bool:
        """Whether there is somebody to ask."""
        return sys.stdin.isatty() and sys.stderr.isatty()

    def say(self, key: str, /, **values: object) -> str:
        return say(self.lang, key, **values)

    def print(self, text: str, style: str = "") -> None:
        _print(self.out, text, style)

    def tell(self, key: str, /, **values: object) -> None:
        """Prints a result from the catalogue."""
        self.print(self.say(key, **values))

    def aside(self, text: str, style: str = "dim") -> None:
        try:
            _print(self.err, text, style)
        except OSError:  # Nobody reads the remarks, which is no reason to stop the work.
            streams.silence(sys.stderr)

    def json(self, value: object) -> None:
        print(json_line(value), flush=True)

    def json_array(self, values: Iterable[object]) -> None:
        """Prints an array without holding it in memory."""
        separator = "["
        for value in values:
            sys.stdout.write(separator + json_line(value))
            separator = ",\n "
        print("[]" if separator == "[" else "]", flush=True)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
        """Headings are catalogue keys. Cells wrap and are never cut; empty columns are left out."""
        cells = [[cell if isinstance(cell, Text) else literal(cell) for cell in row] for row in rows]
        kept = [column for column in range(len(headings)) if any(row[column] for row in cells)]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in kept:
            is_short = max(row[column].cell_len for row in cells) <= 10 and self.out.width >= 60
            table.add_column(self.say(headings[column]), overflow="fold", no_wrap=is_short)
        for row in cells:
            table.add_row(*(row[column] for column in kept))
        if title:
            self.print(title, "bold")
        self.out.print(table)

    def ask(self, question: str) -> str:
        """A line typed in answer, or "" at the end of input."""
        self.err.print(literal(f"{question} ", "bold"), end="")
        return sys.stdin.readline().strip()

    def prompt(self, key: str, default: str | None = None, hidden: bool = False, **values: object) -> str:
        """Asks the catalogue's question until there is an answer or a default."""
        try:
            answer = typer.prompt(
                self.say(key, **values), default, hide_input=hidden, show_default=bool(default), err=True
            )
        except typer.Abort:
            raise KeyboardInterrupt from None
        return str(answer)

    def confirm(self, question: str) -> bool:
        """One key answers. With nobody to ask, the answer is no."""
        return self.choose(f"{question} [y/N]", _YES) is not None

    def choose(self, question: str, keys: str) -> str | None:
        """Waits for one key, and returns it if it is among `keys`."""
        if not self.interactive:
            return None
        self.err.print(literal(f"{question} ", "bold"), end="")
        key = self._key().lower()[:1]
        chosen = key if key and key in keys else None
        self.err.print(chosen or "")
        return chosen

    def warn(self, phrase: Phrase) -> None:
        self.aside(phrase.say(self.lang), "yellow")

    def inform(self, phrase: Phrase) -> None:
        self.aside(phrase.say(self.lang))

    @contextmanager
    def progress(self, label: Phrase, total: int | None) -> Iterator[Callable[[int], None]]:
        """Quick work shows nothing. Longer work gets a bar or, without a terminal, one line."""
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
        bar = Progress(
            *columns, TimeRemainingColumn(), console=self.err, transient=True, redirect_stdout=False
        )
        task = bar.add_task(printable(label.say(self.lang)), total=total)
        started, shown = time.monotonic(), False

        def advance(amount: int) -> None:
            nonlocal shown
            bar.advance(task, amount)
            is_long = (total or 0) >= 500 or time.monotonic() - started > 1
            if is_long and not shown and not bar.finished:
                shown = True
                if self.err.is_terminal:
                    bar.start()
                else:
                    self.inform(label)

        try:
            advance(0)
            yield advance
        finally:
            if bar.live.is_started:
                bar.stop()
