"""A list as a card."""

from assistant.core.cards import ListCard, ListEntry
from assistant.operations.lists.editing import Listing
from assistant.render.cards import shown
from assistant.render.quotes import Wording


def list_card(listing: Listing, wording: Wording, most: int | None = None) -> ListCard:
    items = listing.open[:most]
    memories = shown((item.memory for item in items), wording)
    entries = [ListEntry(text=item.text, memory=each) for item, each in zip(items, memories, strict=True)]
    return ListCard(name=listing.name, items=entries)
