"""The commands that read memories."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.cli import attachments
from assistant.cli.session import AsJson, MemoryId, Session
from assistant.core.catalogue import Phrase
from assistant.core.memory import Filters, Kind

ROWS_IN_A_TABLE = 30

Tags = Annotated[list[str] | None, typer.Option("--tag", metavar="T", help="Only with this tag.")]
KindOf = Annotated[Kind | None, typer.Option(case_sensitive=False, help="Only this kind.")]
Everything = Annotated[bool, typer.Option("--all", help="Include done, replaced and forgotten memories.")]


def search(
    session: Session,
    query: Annotated[str, typer.Argument(help="Leave it out to list by the filters, in date order.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="How many to show.")] = 5,
    offset: Annotated[int, typer.Option(min=0, max=10**9, metavar="N", help="How many to pass over.")] = 0,
    about: Annotated[str | None, typer.Option(metavar="PERSON", help="Only about this person.")] = None,
    tags: Tags = None,
    kind: KindOf = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Happened or said from this day.")] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Happened or said up to this day.")
    ] = None,
    everything: Everything = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show what each score is made of.")] = False,
    as_json: AsJson = False,
) -> None:
    """Rank memories and notes by meaning and by keyword."""
    from assistant.operations.recall import search as service

    filters = service.filters_of(session.profile, tags or (), kind, since, until, everything)
    found = service.search(session.profile, query, filters, limit, offset, about)
    hits, end = found.hits, offset + len(found.hits)
    if as_json:
        session.terminal.json_array(
            hit.memory.as_json()
            | {"score": round(hit.score, 4)}
            | ({"explain": hit.reasons} if explain else {})
            for hit in hits
        )
    elif not hits:
        session.terminal.tell("memory.none_found")
    elif query.strip():
        session.views.hits(hits, explain)
    else:
        session.views.listing(hit.memory for hit in hits)
    if found.total > end:
        session.terminal.inform(Phrase("search.next_offset", shown=len(hits), total=found.total, offset=end))


def listing(
    session: Session,
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help="How many to show.")
    ] = None,
    tags: Tags = None,
    kind: KindOf = None,
    everything: Everything = False,
    as_json: AsJson = False,
) -> None:
    """List memories, newest first."""
    from assistant.operations.memories.saving import newest

    terminal = session.terminal
    filters = Filters(tags=tuple(tags or ()), kinds=(kind,) if kind else (), include_inactive=everything)
    if as_json:
        terminal.json_array(newest(session.profile, filters, limit))
        return
    rows = limit or ROWS_IN_A_TABLE
    memories = list(newest(session.profile, filters, rows + 1))
    if not memories:
        terminal.tell("memory.none_found" if tags or kind else "memory.none_yet")
        return
    session.views.listing(memories[:rows])
    if len(memories) > rows and limit is None:
        terminal.inform(Phrase("memory.more", count=rows))


def show(
    session: Session,
    memory_id: MemoryId,
    save_to: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write its attachments there.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show one memory in full."""
    from assistant.operations.memories import saving

    memory = saving.show(session.profile, memory_id)
    if save_to:
        attachments.save_to(session, memory, save_to)
    if as_json:
        session.terminal.json(memory)
    else:
        session.views.details(memory)
        attachments.propose(session, memory, may_ask=False)


def history(session: Session, memory_id: MemoryId, as_json: AsJson = False) -> None:
    """Show a memory's earlier wordings and replacements, oldest first."""
    from assistant.operations.memories import saving

    versions = saving.versions(session.profile, memory_id)
    if as_json:
        session.terminal.json_array(versions)
    else:
        session.views.listing(versions)


def stats(session: Session, as_json: AsJson = False) -> None:
    """Count what is stored."""
    from assistant.operations.upkeep.stats import statistics

    found, say = statistics(session.profile), session.terminal.say
    if as_json:
        session.terminal.json(found)
        return

    def counts(name: str, prefix: str = "") -> str:
        return ", ".join(
            f"{say(prefix + key) if prefix else key} {n}" for key, n in list(found[name].items())[:12]
        )

    shown = {
        "profile": found["profile"],
        "total": str(found["total"]),
        "status": counts("statuses", "memory.status_"),
        "kind": counts("kinds", "memory.kind_"),
        "tags": counts("tags"),
        "said_at": found["first_said"] and f"{found['first_said']} – {found['last_said']}",
        "unembedded": found["unembedded"],
        "embedder": found["embedder"],
        "folder": f"{found['folder']} ({found['bytes'] / 1e6:.1f} MB)",
    }
    session.views.pairs({say(f"memory.{name}"): value for name, value in shown.items() if value})
