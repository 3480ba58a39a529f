"""Lists of any name: what is on them, and changing that."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from assistant.core.cards import ListCard, ListEntry
from assistant.core.errors import InputError
from assistant.core.memory import MAX_TAG, Kind, Memory, Status, checked_text, fingerprint
from assistant.core.text import shortened
from assistant.operations.lists.finding import Item, items_named, items_of, lists_meant, same_list
from assistant.profile import Profile
from assistant.render.cards import shown
from assistant.render.quotes import Wording
from assistant.store.memories import Store
from assistant.store.structure import items as stored
from assistant.understand.reader.items import list_name, name_of


@dataclass
class Listing:
    """A list after a change, if there was one."""

    name: str
    open: list[Item] = field(default_factory=list)
    changes: dict[str, list[str]] = field(default_factory=dict)
    """The items that were `added`, `known` already, `done` and `removed`."""
    written: list[Memory] = field(default_factory=list)

    @property
    def memories(self) -> list[Memory]:
        return list({item.memory.id: item.memory for item in self.open}.values())


def overview(profile: Profile) -> dict[str, int]:
    """How many open memories each list has, the one last added to first."""
    return stored.lists(profile.store)


def summaries(profile: Profile) -> list[dict[str, object]]:
    """Likewise as JSON, by name."""
    return [{"name": name, "open": count} for name, count in sorted(overview(profile).items())]


def named(profile: Profile, words: str, loosely: bool = False) -> str:
    """The list that the words name, or else the name for a new one. `loosely`, a part of its name will do."""
    if not words.strip() or len(words) > MAX_TAG:
        raise InputError("lists.bad_name", limit=MAX_TAG)
    words, known = " ".join(checked_text(words).split()), overview(profile)
    is_worded = words.lower().endswith((" list", "清单"))
    name = (is_worded and list_name(words)) or words
    if same := same_list(words, known) or same_list(name, known):
        return same
    in_use = [each for each, count in known.items() if count and loosely]
    fitting = lists_meant(name_of(name), in_use, to_add=True)
    return fitting[0] if len(fitting) == 1 else name


def items(profile: Profile, name: str) -> list[Item]:
    """What is on the list, under any of its names."""
    others = [each for each in overview(profile) if name_of(name).kinds and same_list(name, [each])]
    found = [memory for each in {name, *others} for memory in stored.on_list(profile.store, each)]
    return items_of(sorted({m.id: m for m in found}.values(), key=lambda memory: memory.id))


def open_items(profile: Profile) -> list[Item]:
    names = [name for name, count in overview(profile).items() if count]
    return items_of(memory for name in names for memory in stored.on_list(profile.store, name))


def errands(profile: Profile, name: str) -> list[Memory]:
    """For a shopping list, the to-dos that could be on it."""
    return stored.errands(profile.store) if name_of(name) == name_of("shopping") else []


def packing_for(profile: Profile, *places: str) -> Listing | None:
    """The packing list that names one of the places or, failing that, names none."""
    names = [name for name, count in overview(profile).items() if count]
    own = [n for n in names if any(name_of(n).keys & name_of(place).keys for place in places)]
    fitting = [n for n in own if name_of(n).kinds & {"packing"}] or [n for n in own if not name_of(n).kinds]
    name = next(iter(fitting), None) or same_list("packing", names)
    return Listing(name, items(profile, name)) if name else None


def edit(
    profile: Profile,
    name: str,
    add: Sequence[str] = (),
    done: Sequence[str] = (),
    remove: Sequence[str] = (),
    clear: bool = False,
) -> Listing:
    """Makes all of the changes, as one for `undo`, or none of them."""
    store, listing = profile.store, Listing(name)
    if add or done or remove or clear:
        with store.one_change("add" if add else "done" if done else "forget") as change:
            before = items(profile, name)
            # What is added and ticked in one call is added first.
            early = [text for text in add if text in (*done, *remove) and not items_named(text, before)]
            _add(store, listing, early, before)
            before = items(profile, name)
            ticked = [item for words in done for item in _meant(words, before, name)]
            removed = before if clear else [item for words in remove for item in _meant(words, before, name)]
            closing = dict.fromkeys(removed, Status.FORGOTTEN) | dict.fromkeys(ticked, Status.DONE)
            _close(store, listing, closing, before, change)
            _add(store, listing, [text for text in add if text not in early], items(profile, name))
    listing.open = items(profile, name)
    return listing


def _meant(words: str, among: list[Item], name: str) -> list[Item]:
    found, words = items_named(words.strip(), among), shortened(words, 80)
    if not found:
        raise InputError("lists.no_such_item", item=words, name=name)
    if len({item.text.casefold() for item in found}) > 1 and not words.startswith("#"):
        raise InputError("lists.which_item", item=words, items=", ".join(item.text for item in found[:10]))
    return found


def _add(store: Store, listing: Listing, texts: Sequence[str], present: list[Item]) -> None:
    known = {fingerprint(item.text) for item in present}
    for text in map(checked_text, texts):
        listing.changes.setdefault("known" if fingerprint(text) in known else "added", []).append(text)
        if fingerprint(text) not in known:
            listing.written.append(store.add(store.draft(text, kind=Kind.ITEM, list=listing.name)).memory)
            known.add(fingerprint(text))


def _close(
    store: Store, listing: Listing, closing: dict[Item, Status], before: list[Item], change: int
) -> None:
    """A sentence that holds several items closes with the first, and the others go on as items."""
    for item, status in closing.items():
        listing.changes.setdefault("done" if status is Status.DONE else "removed", []).append(item.text)
    statuses = {item.memory: status for item, status in closing.items()}
    listing.written += [store.update(replace(m, status=status), change) for m, status in statuses.items()]
    held = Counter(item.memory.id for item in before)
    for item in before:
        if held[item.memory.id] > 1 and item.memory in statuses and item not in closing:
            draft = store.draft(item.text, kind=Kind.ITEM, list=listing.name)
            store.add(replace(draft, private=item.memory.private))


def list_card(listing: Listing, wording: Wording, most: int | None = None) -> ListCard:
    items = listing.open[:most]
    memories = shown((item.memory for item in items), wording)
    entries = [ListEntry(text=item.text, memory=each) for item, each in zip(items, memories, strict=True)]
    return ListCard(name=listing.name, items=entries)
