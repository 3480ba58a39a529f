"""The tool that shows and changes a list."""

from assistant.core.cards import Card
from assistant.core.catalogue import Phrase
from assistant.core.steps import Result
from assistant.core.text import shortened
from assistant.operations.lists import editing
from assistant.operations.lists.editing import Listing, list_card
from assistant.operations.tool import Arguments, Caller, tool
from assistant.profile import Profile
from assistant.render.quotes import MOST_LINES, Wording


class EditList(Arguments):
    name: str | None = None
    add: list[str] | None = None
    done: list[str] | None = None
    remove: list[str] | None = None


def may_edit(caller: Caller, given: EditList) -> Phrase:
    """The question to put before a change, which names all that a yes would do."""
    changes = {"add": given.add, "done": given.done, "remove": given.remove}
    said = (_worded(caller.wording, f"to_{key}", texts) for key, texts in changes.items() if texts)
    return Phrase("lists.may_edit", name=given.name or "", changes=shortened(" ".join(said), 400))


@tool(
    "overwrite",
    guard=may_edit,
    command=lambda given: "assistant lists",
    only_reads=lambda given: not (given.add or given.done or given.remove),
)
def edit_list(caller: Caller, given: EditList) -> Result[Listing]:
    profile, wording = caller.profile, caller.wording
    known = editing.overview(profile)
    if not (given.name or given.add or given.done or given.remove):
        return Result(_overview(wording, known))
    name = editing.named(profile, given.name or "", loosely=True)
    listing = editing.edit(profile, name, given.add or (), given.done or (), given.remove or ())
    if name not in known and not listing.changes:
        return Result(f"{wording.say('lists.no_such_list', name=name)} {_overview(wording, known)}", listing)
    lines = [_worded(wording, key, texts) for key, texts in listing.changes.items()]
    errands = [] if lines else editing.errands(profile, name)
    lines.append(remaining(wording, listing))
    if errands:
        lines += [wording.say("lists.errands"), *wording.entries(errands, MOST_LINES)]
    shown = [*listing.memories[:MOST_LINES], *errands]
    cards: list[Card] = [list_card(listing, wording, MOST_LINES)]
    return Result("\n".join(lines), listing, shown=shown, written=listing.written, cards=cards)


def packing_list(profile: Profile, *places: str) -> Result[Listing] | None:
    """What is still to be packed for a trip to one of the places, to go with its forecast."""
    listing = editing.packing_for(profile, *places)
    if listing is None:
        return None
    text = remaining(Wording.of(profile.context), listing)
    return Result(text, listing, shown=listing.memories[:MOST_LINES])


def remaining(wording: Wording, listing: Listing) -> str:
    if not listing.open:
        return wording.say("lists.empty", name=listing.name)
    lines = [wording.say("lists.heading", name=listing.name, count=len(listing.open))]
    lines += [f"- {shortened(item.text, 200)}  #{item.memory.id}" for item in listing.open[:MOST_LINES]]
    more = len(listing.open) - MOST_LINES
    return "\n".join(lines + ([wording.say("memory.and_more", count=more)] if more > 0 else []))


def _worded(wording: Wording, key: str, texts: list[str]) -> str:
    return wording.say(f"lists.{key}", items=shortened(wording.say("lists.comma").join(texts), 2000))


def _overview(wording: Wording, known: dict[str, int]) -> str:
    named = [wording.say("lists.counted", name=name, count=count) for name, count in known.items()]
    return _worded(wording, "overview", named) if known else wording.say("lists.none")
