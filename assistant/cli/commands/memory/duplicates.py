"""`memory duplicates`."""

from typing import TYPE_CHECKING

from assistant.cli.session import AsJson, Session
from assistant.core.catalogue import Phrase

if TYPE_CHECKING:
    from assistant.operations.upkeep.duplicates import Pair


def duplicates(session: Session, as_json: AsJson = False) -> None:
    """Review memories that look alike, and merge those that are one. Without a terminal, only lists them."""
    from assistant.operations.upkeep.duplicates import look_alikes

    terminal = session.terminal
    pairs = look_alikes(session.profile)
    if as_json:
        terminal.json_array(pairs)
    elif not pairs:
        terminal.tell("duplicates.none")
    elif terminal.interactive and terminal.out.is_terminal:
        _review(session, pairs)
    else:
        for number, pair in enumerate(pairs, 1):
            _show(session, pair, number, len(pairs))
        terminal.inform(Phrase("duplicates.only_listed"))


def _review(session: Session, pairs: "list[Pair]") -> None:
    from assistant.operations.upkeep.duplicates import decide, is_undecided

    store, terminal = session.profile.store, session.terminal
    pairs = [pair for pair in pairs if is_undecided(store, pair)]
    merged = 0
    for number, pair in enumerate(pairs, 1):
        if not is_undecided(store, pair):
            continue
        _show(session, pair, number, len(pairs))
        key = terminal.choose(terminal.say("duplicates.question"), "nobq")
        if key == "q":
            break
        if key and (kept := decide(store, pair, {"n": pair.newer, "o": pair.older}.get(key))):
            terminal.tell("duplicates.kept", memory=session.wording.brief(kept))
            merged += 1
    if pairs:
        terminal.tell("duplicates.merged" if merged else "duplicates.nothing_merged", count=merged)
    else:
        terminal.tell("duplicates.all_reviewed")


def _show(session: Session, pair: "Pair", number: int, total: int) -> None:
    terminal = session.terminal
    terminal.print(terminal.say("duplicates.pair", number=number, total=total), "bold")
    terminal.tell("duplicates.older", memory=session.wording.quote(pair.older))
    terminal.tell("duplicates.newer", memory=session.wording.quote(pair.newer))
