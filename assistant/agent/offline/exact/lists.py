"""Shows and changes lists."""

import re

from assistant.agent.turn import Turn
from assistant.core.memory import Status
from assistant.core.steps import Plan
from assistant.operations.lists import editing
from assistant.operations.lists.finding import Wishes
from assistant.operations.lists.list_requests import ListReader, asks_to_hear_a_list
from assistant.operations.lists.tools import edit_list
from assistant.operations.memories.tools import NO_DATE, add_memory
from assistant.operations.recall.trips import own_trips
from assistant.understand import templates
from assistant.understand.dates import read_dates
from assistant.understand.intents import ASKING, Intent, Request
from assistant.understand.reader.items import LONGEST_LIST


def handle(turn: Turn, request: Request) -> Plan | None:
    if request.ids or request.intent is Intent.undo or len(turn.message) > LONGEST_LIST:
        return None
    if templates.find("items.left_open", turn.message[: templates.LONGEST_TEXT]):
        return None
    if any(step.call.thought == turn.say("lists.whole") for step in turn.steps):
        return _nothing()
    if templates.find("to_dos.list", request.said):
        return None
    is_a_question = _only_asks(request.text, [request])
    reader, is_alone = _reader(turn), len(turn.requests) == 1
    # The planner may have cut a list at its commas, or dropped the verb that adds to it.
    is_whole = request is turn.requests[0] and all(each.intent not in ASKING for each in turn.requests[1:])
    if is_whole and not _only_asks(turn.message, turn.requests):
        wishes = _reader(turn).wishes(turn.message)
        if wishes and (is_alone or not wishes.says_more):
            return _change(turn, wishes, turn.message, "lists.whole")
    if not (is_a_question or is_alone) and (wishes := _reader(turn).wishes(request.text)):
        return _change(turn, wishes, request.text, "lists.changing")
    if not is_a_question and (name := reader.started(turn.message)) and not reader.meant(name, to_add=True):
        return _start(turn, name)
    if not is_a_question and (absent := reader.absent(request.said)):
        return turn.reply("lists.no_such_item", name=absent[0], item=absent[1])
    name = reader.asked(request.text, is_a_question or request.intent in ASKING)
    if name is None or _wants_a_forecast(turn, request):
        return None
    return _ticked(turn, name) if name and templates.find("items.ticked", request.text) else _show(turn, name)


def _only_asks(text: str, requests: list[Request]) -> bool:
    """ "Milk on my list" adds with no verb, so "read back my list" has to be told by its intent."""
    seems_to_ask = all(request.intent in ASKING for request in requests) and asks_to_hear_a_list(text)
    return seems_to_ask or templates.find("items.question", text) is not None


def _reader(turn: Turn) -> ListReader:
    def is_dated(text: str) -> bool:
        return bool(read_dates(text, turn.now))

    in_hand = turn.focus.list_name or turn.previous.focus.list_name
    return ListReader(
        editing.overview(turn.profile), lambda: editing.open_items(turn.profile), is_dated, in_hand
    )


def _wants_a_forecast(turn: Turn, request: Request) -> bool:
    """The answer about a coming trip gives its weather, and its packing list with it."""
    if not request.about_packing or re.search(r"(?i)list|left|still|yet|else|[单还没剩]", request.text):
        return False
    return bool(own_trips(turn.profile.store, turn.context.zone))


def _nothing() -> Plan:
    yield from ()
    return ""


def _start(turn: Turn, name: str) -> Plan:
    yield from ()
    turn.focus.list_name = name
    return turn.say("lists.started", name=name)


def _show(turn: Turn, name: str) -> Plan:
    result = yield from edit_list.step(turn.say("lists.asking"), name=name or None)
    turn.focus.list_name = name or None
    return turn.quoting(result)


def _ticked(turn: Turn, name: str) -> Plan:
    if not (done := editing.items(turn.profile, name, Status.DONE)[-50:]):
        return (yield from _show(turn, name))
    turn.also_seen += [item.memory for item in done]
    turn.cited += [item.memory.id for item in done]
    turn.focus.list_name = name
    return turn.say("lists.ticked", name=name, items=turn.say("lists.comma").join(item.text for item in done))


def _change(turn: Turn, wishes: Wishes, text: str, thought: str) -> Plan:
    replies = []
    if wishes.says_more:  # First, so that "undo" takes back the change to the list.
        date = None if re.search(r"\d", text) else NO_DATE
        kept = yield from add_memory.step(turn.say("planner.says_more"), fact=text, date=date)
        replies.append(turn.outcome(kept))
    for name, edit in wishes.edits.items():
        changes = {key: texts or None for key, texts in vars(edit).items()}
        replies.append(turn.outcome((yield from edit_list.step(turn.say(thought), name=name, **changes))))
        turn.focus.list_name = name
    if wishes.unsure:
        replies.append(turn.say("lists.which", items=turn.say("lists.comma").join(wishes.unsure)))
    return "\n".join(replies)
