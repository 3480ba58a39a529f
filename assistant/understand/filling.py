"""Fills a typed request from the labels of its words."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from assistant.core import requests
from assistant.core.requests import Ref, Request, Task
from assistant.core.text import has_han
from assistant.understand import commands, templates
from assistant.understand.checkpoints import thresholds
from assistant.understand.dates import date_places, read_dates, read_notice
from assistant.understand.labelled import Labelled, Span
from assistant.understand.labels import ASKING, COURTESIES, DETAILS, FINDS, FLOWS, KEPT, TELLING, TIME_ASKS
from assistant.understand.overlap import naming_terms, places_in
from assistant.understand.reader.amounts import amounts_of, party_of
from assistant.understand.reader.items import bare_item

_UNITS = ("workday", "week", "month", "year", "hour")
_MOST_UNMARKED = 5
"""Words outside its spans, beyond which a change also tells other news. A tick allows only one."""
_MOST_KEYWORDS, _SURELY_TELLS = 3, 0.93
_HEADING = re.compile(r"(?i)to[ -]?do:? |.{0,20}?(?:待办|要[做办]的(?:事情?)?)[啊呀：: ]*")
_NO_THINGS = frozenset({"get", "buy", "the", "in", "up", "off", "back", "买"})
_PAUSE = re.compile(r"[,;.&+/]|\b(?:and|n|then|also|plus)\b")
_ZH_PAUSE = re.compile(r"..|[\W和跟与及再并还也]")
_LIST_NAME = re.compile(r"[给往在]?(\w{1,8}?)(?=清单|列表)")
_MARK = re.compile(r"[、，, ]")
_START_OF_AN_ITEM = re.compile(r"(?<=、)\w{1,2}$|(?<=[，, ])[^\W和跟与及还再有也加买要把]$")
_REST_OF_AN_ITEM = re.compile(r"[^\W了吧啊呀哈哦]{1,2}(?=、)|[^\W了吧啊呀哈哦啦呗嘛呢等也都](?=[，, ]|$)")
_LAST_WORD_OF_AN_ITEM = re.compile(r" [a-zA-Z]+(?=,| and | (?:on|onto|to) (?:the|my|our) )")
_MUCH_THE_SAME = {
    "done": ("fact", "list_remove"),  # Whether it was a task or only happened is for the store to say.
    "list_remove": ("done",),
    "move": ("snooze", "other"),  # A booking that is among the user's own plans is no stranger's to change.
    "cancel": ("other",),
    "snooze": ("move",),
    "revise": ("correct",),
}
"""Doubt between these is no reason to ask, since either would change the same memory."""
_BORNE_OUT_BY_THE_STORE, _MORE_LIKELY_THAN_NOT = ("move", "done"), 0.6
"""These change only a plan or an item that is surely meant, which is evidence of its own."""
_DENIAL = re.compile(r"(?i)\b(?:not|never|forgot|still|(?:have|has|did|was|is|could)n.?t)\b|[没未忘]")
_SHARES = {r"half|半": 1 / 2, r"third|三分之一": 1 / 3, r"quarter|四分之一": 1 / 4}


def request_of(part: Labelled) -> Request:
    operation = part.operation
    confidence = part.chances[operation]
    is_borne_out = operation in _BORNE_OUT_BY_THE_STORE and not _DENIAL.search(part.text)
    least = _MORE_LIKELY_THAN_NOT if is_borne_out else thresholds()["act"]
    is_likely = part.chance_of((operation, *_MUCH_THE_SAME.get(operation, ()))) >= least
    shared: dict[str, Any] = {
        "operation": operation,
        "text": part.text,
        "confidence": confidence,
        "is_sure": is_likely and not templates.find("cues.hedge", part.text),
        "ref": _ref(part),
    }
    if operation in ASKING:
        return _question(_with_whole_dates(part), shared)
    match operation:
        case "list_add" | "list_remove" | "list_clear":
            return _list_change(part, shared)
        case "forget":
            return requests.Forget(
                **shared, everything=part.has("all") or bool(templates.find("cues.everything", part.text))
            )
        case "hide" | "unhide":
            return requests.MarkPrivate(**shared, private=operation == "hide")
        case "chat":
            shared["operation"] = part.likeliest(COURTESIES) or "chatter"
    return _telling(part, shared) if operation in TELLING else Request(**shared)


def _ref(part: Labelled) -> Ref:
    is_new = part.operation in ("fact", "event", "todo", "list_add")  # "My locker is #12" names no memory.
    named = [] if is_new else templates.find_all("commands.ids", part.text)
    if ids := tuple(dict.fromkeys(int(n) for each in named for n in re.findall(r"\d+", each.text))):
        return Ref(ids=ids)
    # Of several, the last is the one beside the change: "Ann can't come, so the lunch is off".
    spans = part.tagged("ref")
    while spans[1:] and (spans[-1].start - spans[-2].end <= 1 or part.operation == "ask_time"):
        spans[-2:] = [replace(spans[-2], end=spans[-1].end)]
    words = part.text[spans[-1].start : spans[-1].end] if spans else ""
    if not words and part.operation in ("move", "cancel", "end"):
        # Words that are left over name something, so what is in hand may not be meant.
        rest = " ".join(" ".join(templates.split("cues.changing", _outside_spans(part))).split())
        words = rest if _weight(rest) > 1 else ""
    if words and part.operation == "cancel":  # A place tells plans apart, wherever it stands.
        words = " ".join([words, *(place for place in places_in(part.text) if place not in words)])
    return Ref("" if templates.says("cues.only_a_pronoun", words) else words, _old_days(part))


def _old_days(part: Labelled) -> str:
    """The span may hold only a part of the date, as "this" is of "this week's yoga"."""
    if len(spans := part.tagged("from")) == 1:
        for start, end in date_places(part.text, is_sure=True):
            if [span for span in part.spans if span.overlaps(start, end)] == spans:
                return part.text[min(start, spans[0].start) : max(end, spans[0].end)]
    return part.words("from")


def _telling(part: Labelled, shared: dict[str, Any]) -> Request:
    amounts = amounts_of(part)
    shared["unsure_sum"] = "" if amounts else next(iter(part.texts("spent", "earned")), "")
    is_bare = _weight(part.text) <= _MOST_KEYWORDS and not (amounts or part.tagged("when", "past", "list"))
    is_in_doubt = part.operation in KEPT and part.chance_of(TELLING) < _SURELY_TELLS
    shared |= {
        "amounts": amounts,
        "may_be_keywords": is_bare and is_in_doubt and not re.search(r"\d", part.text),
        "says_more": bool(amounts)
        or _weight(_outside_spans(part)) > (1 if part.operation == "done" else _MOST_UNMARKED),
    }
    if part.operation in ("todo", "remind") and (errand := _errand(part, shared)):
        return errand
    if part.operation in ("fact", "event", "todo"):  # These change nothing, so it is enough that it tells.
        shared["is_sure"] = bool(commands.framed(part.text)) or part.chance_of(KEPT) >= thresholds()["sure"]
    match part.operation:
        case "fact" | "event":
            is_a_purchase = any(amount.flow == "spent" for amount in amounts)
            bought = part.texts("topic", "item") if is_a_purchase else ()
            shared["may_move"] = part.chance_of(["move"]) >= thresholds()["offer"]
            return requests.Save(**shared, fact=commands.unframed("statement", part.text), bought=bought)
        case "todo":
            return requests.AddTasks(**shared, tasks=_tasks(part))
        case "done":
            shared["says_more"] &= not commands.fixed(part.text)
            return requests.Complete(
                **shared, items=_items(part, "item", "ref") or _items(part, "topic"), list=_list_name(part)
            )
        case "repay":
            shares = (share for words, share in _SHARES.items() if re.search(words, part.words("share")))
            return requests.Repay(
                **shared, party=party_of(part), share=next(shares, 0 if part.words("share") else None)
            )
        case "revise" | "correct":
            counts_as: Any = part.likeliest(("spent", "earned", "uncounted"))
            new = part.words("new") or part.words(*DETAILS)
            shared["detail"] = next((span.tag for span in part.tagged(*DETAILS)), None)
            return requests.Revise(**shared, new=new, old=part.words("old"), counts_as=counts_as)
    is_for_good = templates.find("cues.for_good", part.text) is not None
    return requests.Reschedule(**shared, when=part.words("when"), is_for_good=is_for_good)


def _errand(part: Labelled, shared: dict[str, Any]) -> Request | None:
    """A task whose day is counted back from a stored plan, which the words beside the notice name."""
    notice, tasks = read_notice(part.text), _parted(part)
    if not (notice and tasks) or read_dates(part.text, datetime.now(UTC)):
        return None
    rest = part.text
    for start, end in ((notice.start, notice.end), (tasks[-1].start, tasks[-1].end)):
        rest = rest[:start] + " " * (end - start) + rest[end:]
    words = re.sub(r"^\W*|\W*(?:\bto)?\W*$", "", " ".join(templates.split("cues.remind", rest)))
    shared |= {"operation": "remind", "ref": Ref(words), "is_sure": True}
    return requests.Reschedule(**shared, task=tasks[-1].text)


def _tasks(part: Labelled) -> tuple[Task, ...]:
    """One task keeps all of the user's words. Several each take their own, and the date nearest to them."""
    items, dates = _parted(part), part.tagged("when")
    if items and (heading := _HEADING.match(part.text)) and items[0].start < heading.end() < items[0].end:
        items[0] = replace(items[0], start=heading.end(), text=part.text[heading.end() : items[0].end])
    if len(items) == 1 and not dates and templates.find("commands.to_do_list", part.text):
        return (Task(items[0].text),)
    if len(items) < 2 or part.chance_of(["todo"]) < thresholds()["sure"]:
        return (Task(commands.unframed("todo", part.text)),)

    def date_of(item: Span) -> str:
        if dates and dates[-1].end <= items[0].start:
            return part.text[dates[0].start : dates[-1].end]
        return " ".join(date.text for date in dates if item is min(items, key=date.distance))

    return tuple(Task(item.text, date_of(item)) for item in items)


def _parted(part: Labelled) -> list[Span]:
    """Tasks are told apart only at a pause, a date or an "and", since half a task is no use."""
    tasks: list[Span] = []
    for item in part.tagged("item"):
        start, gap = (tasks[-1].start, part.text[tasks[-1].end : item.start]) if tasks else (0, "")
        is_dated = tasks and any(date.overlaps(tasks[-1].end, item.start) for date in part.tagged("when"))
        if not tasks or is_dated or _PAUSE.search(gap) or (has_han(part.text) and _ZH_PAUSE.search(gap)):
            tasks.append(item)
        else:
            tasks[-1] = replace(item, start=start, text=part.text[start : item.end])
    return tasks


def _list_change(part: Labelled, shared: dict[str, Any]) -> Request:
    is_shopping = templates.find("cues.to_buy", part.text) and not templates.find(
        "cues.in_addition", part.text
    )
    if part.operation == "list_clear" and not templates.find("cues.emptying", part.text):
        shared["is_sure"] = False  # "Cross it off the list" may be read as all of it.
    return requests.ChangeList(
        **shared,
        list=_list_name(part),
        items=_items(part, "item", "ref"),
        are_done=part.has("done"),
        is_shopping=bool(is_shopping),
    )


def _with_whole_dates(part: Labelled) -> Labelled:
    """The grammar knows where a date begins and ends, and a question about days has any that it finds."""
    ask = part.likeliest(TIME_ASKS, 0) if part.operation == "ask_time" else None
    is_of_a_day, marked = ask in ("day", "holidays", "free"), part.tagged("when", "past")
    if ask == "between" and marked[1:]:  # The grammar would make one span of the two.
        return part
    places = date_places(part.text, is_sure=is_of_a_day or bool(marked))
    whole = [place for place in places if any(span.overlaps(*place) for span in marked)]
    if is_of_a_day:  # What the grammar cannot read there is a part of the question, as in "bank holiday".
        whole, marked = places, marked if ask == "free" else []
    elif not marked and (ask or part.operation == "agenda"):
        whole = [place for place in places if not any(s.overlaps(*place) for s in part.tagged("ref"))]
    # A span may hold more than the date, as in "since March".
    edges = [*whole, *((span.start, span.end) for span in marked)]
    joined: list[tuple[int, int]] = []
    for start, end in sorted(edges):
        if joined and start < joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    dates = (Span("when", start, end, part.text[start:end]) for start, end in joined)
    return replace(part, spans=(*(span for span in part.spans if span.tag not in ("when", "past")), *dates))


def _question(part: Labelled, shared: dict[str, Any]) -> Request:
    scope: Any = part.likeliest(("all", "card", "former", "packing"))
    is_packing = part.operation in ("recall", "weather") and templates.find("cues.packing", part.text)
    shared |= {
        "question": commands.unframed("question", part.text),
        "when": part.words("when", "past"),
        "person": party_of(part) if part.tagged("party") or part.has("owed") else "",
        "follows_up": templates.fit("cues.follow_up", part.text) is not None,
        "scope": "packing" if is_packing else scope,
        "may_tell": part.chance_of(KEPT) >= thresholds()["offer"] and not part.text.endswith(("?", "？")),
    }
    match part.operation:
        case "list_show":
            return requests.ShowList(**shared, list=_list_name(part), items=part.texts("item"))
        case "ask_total":
            topics = (span.text for span in _unbroken(part.tagged("topic", "ref"), part.text))
            topic = ("、" if has_han(part.text) else " and ").join(topics)
            flow, find = part.likeliest(FLOWS, 0.3), part.likeliest(FINDS)
            return requests.AskTotal(**shared, topic=topic, flow=flow, find=find)
        case "ask_time":
            if not shared["ref"].words and part.people:
                shared["ref"] = Ref(part.text[part.people[0].start : part.people[-1].end])
            ask = "holidays" if part.has("holidays") else part.likeliest(TIME_ASKS, 0) or "next"
            dates = part.texts("when", "past", "from")
            shared |= {"when": dates[0], "until": dates[-1]} if ask == "between" and dates[1:] else {}
            unit = next((unit for unit in _UNITS if templates.find(f"time.{unit}", part.words("unit"))), None)
            return requests.AskTime(**shared, ask=ask, unit=unit)
    return requests.Question(**shared)


def _unbroken(spans: list[Span], text: str) -> list[Span]:
    """Spans with nothing between them are one word that the parser does not know, such as a brand."""
    whole: list[Span] = []
    for span in spans:
        start = whole.pop().start if whole and whole[-1].end == span.start else span.start
        whole.append(replace(span, start=start, text=text[start : span.end]))
    return whole


def _list_name(part: Labelled) -> str:
    is_to_dos = templates.find("commands.to_do_list", part.text) or templates.says(
        "commands.to_dos", part.words("list")
    )
    # Chinese has no spaces for a span to snap to, but a list's name runs up to the word for list.
    whole = (_LIST_NAME.match(part.text, span.start) for span in part.tagged("list")[:1])
    return requests.TO_DOS if is_to_dos else next((name[1] for name in whole if name), part.words("list"))


def _items(part: Labelled, *tags: str) -> tuple[str, ...]:
    def whole(span: Span) -> str:
        """In an enumeration, an item is all that stands between two marks."""
        rest = _REST_OF_AN_ITEM if has_han(part.text) else _LAST_WORD_OF_AN_ITEM
        after = rest.match(part.text, span.end) if part.operation == "list_add" else None
        before = _START_OF_AN_ITEM.search(part.text[: span.start]) if has_han(part.text) else None
        head, tail = (
            each[0] if each and not any(other.overlaps(*each.span()) for other in part.spans) else ""
            for each in (before, after)
        )
        return head + span.text + (tail if naming_terms(tail) - _NO_THINGS else "")

    spans = part.tagged(*tags)
    is_enumerated = "、" in part.text or (spans and _MARK.search(part.text, spans[0].end, spans[-1].start))
    if spans and "," in part.text[spans[0].start : spans[-1].end] and not has_han(part.text):
        for at in range(len(spans) - 1, 0, -1):  # Where commas part the items, a space does not.
            if part.text[spans[at - 1].end : spans[at].start] == " ":
                start, end = spans[at - 1].start, spans[at].end
                spans[at - 1 : at + 1] = [replace(spans[at], start=start, text=part.text[start:end])]
    items = (bare_item(whole(span) if is_enumerated else span.text) for span in spans)
    return tuple(dict.fromkeys(item for item in items if naming_terms(item, every=True) - _NO_THINGS))


def _outside_spans(part: Labelled) -> str:
    text = part.text
    for span in part.spans:
        text = text[: span.start] + " " * len(span.text) + text[span.end :]
    return text


def _weight(text: str) -> float:
    """About how many words of content it has."""
    return sum(0.3 if has_han(term) else 1 for term in naming_terms(text))
