"""WhatsApp's and Telegram's exports, as messages that keep their speakers."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from assistant.core.errors import InputError
from assistant.files.transfer.entries import Entry, Values, array, digest, mapping, pieces
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.tables.days import DAY_FIRST, MONTH_FIRST, PossibleOrders, WrittenDay, day_of

_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\ufeff]")
_STAMP = r"\d[\d/.年月日 -]{4,12},? ?[^\d\s\]-]{0,4} ?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[ap]\.?\s?m\.?)?"
_OPENING = re.compile(rf"\[({_STAMP})\] |({_STAMP}) [-–] ", re.IGNORECASE)
_DOTTED_CLOCK = re.compile(r"(?<= )(\d\d?)\.(\d\d)(?:\.(\d\d))?(?=\D*$)")
_SPOKEN = re.compile(r'([^:"“]{1,80}?)[:：] ?(.*)', re.DOTALL)
_NO_WORDS = re.compile(
    r"<[^<>]{1,100}>|\w+ omitted|null|(?:this message was|you) deleted(?: this message)?\.?", re.IGNORECASE
)
_MORNING, _AFTERNOON = re.compile("凌晨|清晨|早上"), re.compile("中午|傍晚|晚上")


def is_whatsapp(head: list[str]) -> bool:
    opened = [_opened(line) for line in head[:50] if line.strip()]
    return any(opened[:2]) and any(each and _SPOKEN.match(each[1]) for each in opened)


def _opened(line: str) -> tuple[WrittenDay, str] | None:
    """When a message that starts on this line was sent, and the rest of the line."""
    if not (found := _OPENING.match(line := _INVISIBLE.sub("", line[:120]) + line[120:])):
        return None
    stamp = _DOTTED_CLOCK.sub(lambda clock: ":".join(filter(None, clock.groups())), found[1] or found[2])
    written = day_of(_AFTERNOON.sub("下午", _MORNING.sub("上午", stamp)))
    return (written, line[found.end() :]) if written and written.clock is not None else None


def read_whatsapp(reading: Reading) -> Iterator[Entry]:
    """It gives no ids, so a message is known by its minute, its speaker and its words."""
    order, today = _order(reading), reading.context.now().date()
    chat, thread = re.sub(r"^WhatsApp Chat (?:with|-) |^_chat$", "", reading.file.path.stem), None
    minute, met = None, Counter[str]()
    for number, written, text in _messages(reading):
        spoken, day = _SPOKEN.match(text), written.day(order, today)
        words = spoken[2].strip() if spoken else ""
        if not (spoken and words and day and written.clock is not None) or _NO_WORDS.fullmatch(words):
            yield Entry("line", number, skipped="message")
            continue
        said_at = datetime.combine(day, written.clock, reading.context.zone)
        thread = thread or f"whatsapp-{digest(str(said_at), spoken[1])[:12]}"
        if minute != (minute := f"{said_at:%Y-%m-%dT%H:%M}"):
            met.clear()
        met[text] += 1
        shared = {"speaker": spoken[1].strip("~ \u202f"), "thread": thread, "said_at": said_at.isoformat()}
        shared["source"] = f"WhatsApp: {chat}" if chat else "WhatsApp"
        for values in _turn(words, f"{minute}/{digest(spoken[1])[:8]}/{met[text]}", shared):
            yield Entry("line", number, values)


def _messages(reading: Reading) -> Iterator[tuple[int, WrittenDay, str]]:
    start, written, lines = 0, None, list[str]()
    for number, line in enumerate(reading.lines(), 1):
        if opened := _opened(line or ""):
            if written:
                yield start, written, "\n".join(lines)
            start, written, lines = number, opened[0], []
        lines.append(_INVISIBLE.sub("", opened[1] if opened else line or "").rstrip("\r\n"))
    if written:
        yield start, written, "\n".join(lines)


def _order(reading: Reading) -> str:
    orders = PossibleOrders(reading.context.now().date())
    for written, _ in filter(None, (_opened(line or "") for line in reading.lines())):
        orders.see(written, is_in_sequence=True)
    if reading.options.day_first is not None:
        return DAY_FIRST if reading.options.day_first else MONTH_FIRST
    possible = orders.open()
    if len(possible) == 1:
        return possible[0]
    if orders.has_dots:
        return DAY_FIRST
    if possible and (likely := orders.likely(0)):
        return likely
    raise InputError("transfer.chat_dates", name=reading.file.name)


def is_telegrams(value: Values) -> bool:
    """One chat, or all of an account's."""
    messages = [mapping(message) for message in array(value.get("messages"))[:5]]
    is_a_chat = any("type" in each and {"date", "date_unixtime"} & each.keys() for each in messages)
    return is_a_chat or isinstance(mapping(value.get("chats")).get("list"), list)


def telegram(value: Values) -> Iterator[Values]:
    """An empty dict stands for a message with no words."""
    for chat in map(mapping, array(mapping(value.get("chats")).get("list")) or [value]):
        messages = [*map(mapping, array(chat.get("messages")))]
        thread = f"telegram-{chat.get('id') or digest(messages[:1])[:12]}"
        source = f"Telegram: {chat['name']}" if chat.get("name") else "Telegram"
        for message in messages:
            parts = array(message.get("text")) or [message.get("text")]
            text = "".join(str(mapping(part).get("text", part) or "") for part in parts)
            if message.get("type") != "message" or not text.strip():
                yield {}
                continue
            said_at = message.get("date_unixtime") or message.get("date")
            speaker = next(filter(None, map(message.get, ("forwarded_from", "from", "from_id"))), "Telegram")
            shared = {"speaker": speaker, "thread": thread, "source": source, "said_at": said_at}
            yield from _turn(text, f"{thread}/{message.get('id') or said_at}", shared)


def _turn(text: str, ref: str, shared: Values) -> Iterator[Values]:
    for piece in filter(str.strip, pieces(text)):
        yield shared | {"text": piece, "ref": ref, "when": None}
