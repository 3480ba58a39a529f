"""Draws a turn as it happens: the ReAct trace on stderr, and the reply on stdout."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal, NamedTuple

from rich.cells import cell_len, chop_cells
from rich.console import Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from assistant.agent.turn import Turn
from assistant.cli.terminal import Terminal, literal
from assistant.core.catalogue import Phrase
from assistant.core.context import Audience
from assistant.core.steps import Call, Step
from assistant.core.text import has_han, printable, shortened

Detail = Literal["none", "short", "whole"]
SHORT_LINES = 3
SHORT_LINE = 160
_LABELS = {"thought": "magenta", "action": "cyan", "action_input": "cyan", "observation": "green"}


class TraceRow(NamedTuple):
    label: str
    text: str
    suffix: str = ""
    failed: bool = False


class Trace(Audience):
    def __init__(self, terminal: Terminal, detail: Detail) -> None:
        self.terminal = terminal
        self.detail = detail
        self.can_be_asked = terminal.interactive
        self._text = self._reasoning = ""
        self._live: Live | None = None
        self._held: list[TraceRow] = []
        self._spinner = Spinner("dots", style="dim")
        self._started = time.monotonic()

    @contextmanager
    def following(self) -> Iterator[None]:
        """While a turn runs, a passing area under the trace shows what is streaming in."""
        self._text = self._reasoning = ""
        self._started = time.monotonic()
        if self.terminal.err.is_terminal:
            self._live = Live(
                console=self.terminal.err,
                get_renderable=self._arriving,
                transient=True,
                redirect_stdout=False,
            )
            self._live.start()
        try:
            yield
        except BaseException:
            self.settle()
            raise
        finally:
            if self._live:
                self._live.stop()

    def settle(self, answer: str = "") -> None:
        """Prints the rows that were held back, less the lines that the answer is about to say."""
        rows, self._held = self._held, []
        for row in rows:
            if row.label == "observation" and answer:
                lines = list(filter(None, row.text.splitlines()))
                new = [line for line in lines if line.strip("- ") not in answer]
                below = [self.terminal.say("chat.as_below")] * (new != lines)
                row = row._replace(text="\n".join(new + below))
            self.terminal.err.print(self._drawn(row), soft_wrap=not self.terminal.err.is_terminal)

    def reply(self, turn: Turn) -> None:
        terminal = self.terminal
        if self._reasoning and self.detail != "none":
            self._row("thought", self._reasoning)
        self.settle(turn.answer)
        if turn.mode == "model":  # The reply need not own up to a write.
            for step in turn.steps:
                if step.result.written and self.detail == "none":
                    terminal.aside(step.result.text)
        if turn.steps and self.detail != "none" and terminal.err.is_terminal:
            terminal.aside("")
        if turn.status == "error":
            terminal.aside(turn.answer, "red")
        elif turn.mode == "model" and terminal.out.is_terminal:
            terminal.out.print(_markdown(turn.answer))
        else:  # Offline answers quote the user's own text, which is not Markdown.
            terminal.print(turn.answer)

    def footer(self, turn: Turn) -> None:
        usage, say = turn.usage, self.terminal.say
        parts = [say("chat.offline")] if turn.mode == "offline" else []
        if usage.model_calls:
            parts.append(
                say("chat.spent", count=usage.model_calls, tokens=usage.input_tokens + usage.output_tokens)
            )
        self.terminal.aside(" · ".join([*parts, f"{time.monotonic() - self._started:.1f} s"]))

    def warn(self, phrase: Phrase) -> None:
        self.terminal.warn(phrase)

    def inform(self, phrase: Phrase) -> None:
        self.terminal.inform(phrase)

    def progress(self, label: Phrase, total: int | None) -> AbstractContextManager[Callable[[int], None]]:
        return self.terminal.progress(label, total)

    def on_call(self, call: Call) -> None:
        self._text = self._reasoning = ""
        if self.detail != "none":
            if call.thought:
                self._row("thought", call.thought)
            self._row("action", call.tool)
            self._row("action_input", json.dumps(call.input, ensure_ascii=False))

    def on_step(self, step: Step) -> None:
        if self.detail != "none":
            self._row("observation", step.result.text, f"  ({step.seconds:.2f} s)", step.result.failed)

    def on_reasoning(self, piece: str) -> None:
        self._reasoning += piece

    def on_text(self, piece: str) -> None:
        self._text += piece

    def on_retry(self, why: Phrase) -> None:
        self._text = self._reasoning = ""
        self.terminal.inform(why)

    def confirm(self, question: str) -> bool:
        with self._paused():
            return self.terminal.confirm(question)

    def ask(self, question: str) -> str:
        if not self.can_be_asked:
            return ""
        with self._paused():
            return self.terminal.ask(question)

    @contextmanager
    def _paused(self) -> Iterator[None]:
        if self._live:
            self._live.stop()
        self.settle()
        yield
        if self._live:
            self._live.start()

    def _arriving(self) -> RenderableType:
        """The tail of the trace and the reply so far, since only what fits the screen can be redrawn."""
        console = self.terminal.err
        if self._text:
            arriving: RenderableType = _markdown(self._text[-4000:])
        elif self._reasoning and self.detail != "none":
            arriving = literal(self._reasoning[-1000:], "dim italic")
        else:
            arriving = self._spinner
        whole = Group(*map(self._drawn, self._held), arriving)
        lines = console.render_lines(whole, console.options.update(height=None), pad=False)
        tail = lines[-max(console.height - 2, 1) :]
        return Text("\n").join(
            Text.assemble(*((part.text, part.style or "") for part in line)) for line in tail
        )

    def _row(self, label: str, text: str, suffix: str = "", failed: bool = False) -> None:
        """A short trace above a reply waits in the passing area until the reply is known."""
        self._held.append(TraceRow(label, text, suffix, failed))
        if not (self.detail == "short" and self.terminal.err.is_terminal and self.terminal.out.is_terminal):
            self.settle()

    def _drawn(self, row: TraceRow) -> RenderableType:
        label, text, suffix, failed = row
        say, lines = self.terminal.say, text.splitlines()
        if self.detail == "short":
            hidden = len(lines) - SHORT_LINES
            lines = [shortened(line, SHORT_LINE) for line in lines[:SHORT_LINES]]
            lines += [say("chat.more_lines", count=hidden)] if hidden > 0 else []
        console, name = self.terminal.err, literal(say(f"chat.{label}"), _LABELS[label])
        style, indent = "yellow" if failed else "dim", max(cell_len(say(f"chat.{each}")) for each in _LABELS)
        if not console.is_terminal:
            return name + ": " + literal("\n".join(lines) + suffix, style)
        room = max(console.width - indent - 2, 2)
        lines = [part for line in lines for part in (chop_cells(line, room) if has_han(line) else [line])]
        grid = Table.grid(padding=(0, 2))
        grid.add_column(width=indent, no_wrap=True)
        grid.add_column(overflow="fold")
        grid.add_row(name, literal("\n".join(lines) + suffix, style))
        return grid


def _markdown(text: str) -> RenderableType:
    from markdown_it import MarkdownIt
    from rich.markdown import Markdown

    # Addresses are shown and not hidden in links, <tags> stay text, and line breaks stay breaks.
    drawn = Markdown("", hyperlinks=False)
    drawn.parsed = (
        MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).parse(printable(text))
    )
    for token in (child for block in drawn.parsed for child in block.children or ()):
        if token.type == "softbreak":
            token.type = "hardbreak"
    return drawn
