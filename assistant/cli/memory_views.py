"""Draws memories as tables."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from assistant.cli.terminal import Terminal, literal
from assistant.core.memory import Kind, Memory, Status
from assistant.core.text import shortened
from assistant.render.current import shown_text
from assistant.render.quotes import Wording

if TYPE_CHECKING:
    from assistant.search.ranking import Hit


class MemoryViews:
    def __init__(self, terminal: Terminal, wording: Wording) -> None:
        self.terminal = terminal
        self.wording = wording

    def listing(self, memories: Iterable[Memory], title: str = "") -> None:
        rows = [(m.id, self.cell(m), self.wording.when(m), self.wording.said(m)) for m in memories]
        self.terminal.table(["memory.id", "memory.text", "memory.when", "memory.said_at"], rows, title)

    def hits(self, hits: "list[Hit]", explain: bool) -> None:
        rows = []
        for hit in hits:
            memory, cell = hit.memory, self.cell(hit.memory)
            if explain:
                reasons = (
                    f"{self.terminal.say(f'search.{name}')} {gain:+.2f}" for name, gain in hit.reasons.items()
                )
                cell.append(f"\n{' · '.join(reasons)}", "cyan")
            rows.append(
                (memory.id, cell, self.wording.when(memory), self.wording.said(memory), f"{hit.score:.2f}")
            )
        self.terminal.table(
            ["memory.id", "memory.text", "memory.when", "memory.said_at", "memory.score"], rows
        )

    def cell(self, memory: Memory) -> Text:
        """The text, followed by whatever sets the memory apart."""
        text = shortened(shown_text(memory, self.wording.lang), 300)
        if memory.speaker:
            text = self.terminal.say("memory.spoken", speaker=memory.speaker, text=text)
        marks = [f"#{tag}" for tag in memory.tags] + [each.name for each in memory.attachments]
        if memory.kind is Kind.TODO:
            marks.append(self.terminal.say("memory.kind_todo"))
        if memory.list:
            marks.append(f"{self.terminal.say('store.field_list')} {memory.list}")
        if memory.pinned:
            marks.append(self.terminal.say("memory.pinned"))
        if memory.private:
            marks.append(self.terminal.say("privacy.private"))
        if memory.status is not Status.ACTIVE:
            marks.append(self.terminal.say(f"memory.status_{memory.status}"))
        if memory.kind is Kind.NOTE and memory.source:
            marks.append(memory.source)
        return literal(text) + literal(f"  {' · '.join(marks)}" if marks else "", "dim")

    def details(self, memory: Memory) -> None:
        from assistant.operations.money.wording import described

        say = self.terminal.say
        values = memory.as_json() | {
            "kind": say(f"memory.kind_{memory.kind}"),
            "status": say(f"memory.status_{memory.status}"),
            "tags": ", ".join(memory.tags),
            "done_on": ", ".join(memory.done_on),
            "pinned": memory.pinned and say("memory.yes"),
            "private": memory.private and say("memory.yes"),
            "when": self.wording.when(memory),
            **dict.fromkeys(["until", "zone", "repeats", "given", "attachments"]),
        }
        structure = {
            "repeated_on": ", ".join(memory.repeated_on),
            "skipped": ", ".join(memory.skipped),
            "remind": ", ".join(map(str, memory.remind)),
            "list": memory.list,
            "amounts": described(memory, self.wording),
            "claims": "\n".join(
                say("store.retired_claim" if claim.retired else "store.claim", **asdict(claim))
                for claim in memory.claims
            ),
            "about": ", ".join(memory.about),
        }
        files = [
            say("attachments.line", name=each.name, kilobytes=f"{each.bytes // 1000 + 1:,}")
            + f"\n{say('attachments.unread') if each.text is None else each.text}".rstrip()
            for each in memory.attachments
        ]
        self.pairs(
            {
                say("privacy.field" if name == "private" else f"memory.{name}"): value
                for name, value in values.items()
                if value and name not in structure
            }
            | {say(f"store.field_{name}"): value for name, value in structure.items() if value}
            | ({say("attachments.field"): "\n\n".join(files)} if files else {})
        )

    def pairs(self, values: dict[str, object]) -> None:
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="dim", no_wrap=True)
        grid.add_column(overflow="fold")
        for name, value in values.items():
            grid.add_row(literal(name), literal(value))
        self.terminal.out.print(grid)
