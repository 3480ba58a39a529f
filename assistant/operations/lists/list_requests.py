"""Reads what a message wants of the lists, by its classes of words and by which items are open."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from assistant.core.text import HAN, has_han
from assistant.operations.lists.finding import Edit, Item, Mention, Wishes, lists_meant, mentions, same_list
from assistant.understand import templates
from assistant.understand.reader.items import (
    Name,
    addition_in,
    headed,
    items_in,
    kinds,
    list_name,
    name_in,
    name_of,
    tagger,
)
from assistant.understand.reader.tagging import Word, classes_of, trimmed, units

_BREAK = re.compile(
    rf"(?i)[,;，；。!！]|\.(?!\d)| - |\b(?:and|then)\b|(?=\bbut (?!not))|(?<=[{HAN}]) (?=[{HAN}])"
)
_DID = tuple(f"did_{kind}" for kind in kinds())
_CLOSING = ("tick", "remove", "clear", "off", "completed", "ready", "past", *_DID)
_ASKING = (
    "ask",
    "remaining",
    "whether",
    "not",
    "all",
    "completed",
    "tick",
    "off",
    "take",
    "add",
    "to_do",
    *_DID,
)
_NO_THING = ("ask", "not", "later", "completed", "tick", "remove", "whether", "to_do")


@dataclass
class ListReader:
    names: dict[str, int]
    """The lists and how much is open on each, the latest first."""
    load_items: Callable[[], list[Item]]
    is_dated: Callable[[str], bool]
    in_hand: str | None = None

    @cached_property
    def items(self) -> list[Item]:
        return self.load_items()

    @property
    def usual(self) -> str | None:
        """What "the list" means."""
        in_use = [name for name, count in self.names.items() if count] or list(self.names)
        return self.in_hand or same_list("shopping", in_use) or next(iter(in_use), None)

    @property
    def _likeliest(self) -> list[str]:
        return sorted(self.names, key=lambda name: (name != self.in_hand, not self.names[name]))

    def _name_in(self, words: list[Word]) -> Name:
        """Without the words of asking and changing, unless they are part of a list's name."""
        known = name_in(words).keys & {key for name in self.names for key in name_of(name).keys}
        bare = name_in(words, *_ASKING, "remove", "clear", "except")
        return Name(bare.kinds, known | {key for key in bare.keys if not any(key in each for each in known)})

    def meant(self, words: str, to_add: bool = False) -> str | None:
        names = self._likeliest
        return same_list(words, names) or next(iter(lists_meant(name_of(words), names, to_add)), None)

    def asked(self, text: str, is_a_question: bool) -> str | None:
        """The list that the text asks to see, or "" for all of them."""
        words = tagger().words(text)
        found = classes_of(words)
        if found & {"remove", "clear"} or ("add" in found and not is_a_question):
            return None
        if (
            "to_do" in found
            and not self._named_in(text)
            and not re.search(r"(?i)(left|still) to do(?! list)", text)
        ):
            return None
        asked = self._name_in(words)
        if "list" in found and not (words[0].text == "list" and words[1:] and len(asked.keys) > 1):
            return self._asked_by_name(text, words, is_a_question)
        if not (is_a_question or (self._is_a_bare_ask(words) and not found & {"completed", "tick"})):
            return None
        if any(
            word.text in ("when", "whens", "where", "wheres", "how", "多少", "哪", "几") for word in words
        ):
            return None
        names = self._likeliest
        fitting = [
            n for n in lists_meant(asked, names) if len(asked.keys - name_of(n).keys) <= self._slack(n, words)
        ]
        wants_the_rest = bool(found & {"remaining", "purpose", "later"})
        if fitting and (wants_the_rest or (asked.kinds and asked.keys & name_of(fitting[0]).keys)):
            is_vague = not asked.keys and asked.kinds == {"shopping"} and not same_list("shopping", names)
            return self.in_hand if is_vague and self.in_hand else fitting[0]
        if "need" in text.lower() and re.search(r"(?i)\b(?:at|in|from) (?:the )?\w+\W*(?:what|$)", text):
            return same_list("shopping", names) if len(asked.keys) == 1 and not self.is_dated(text) else None
        if asked.keys or "remaining" not in found or self.is_dated(text) or not found & {"ask", "not"}:
            return None
        if asked.kinds:  # "What is still to buy?" may be about a party's list.
            return self.in_hand or next((n for n in names if self.names[n] and not name_of(n).kinds), None)
        return self.in_hand if re.search(r"(?i)\bto do\b|做|办", text) else self.usual

    @staticmethod
    def _is_a_bare_ask(words: list[Word]) -> bool:
        return bool(words) and (words[0].is_a("ask") or words[-1].is_a("ask")) and not words[0].is_a(*_DID)

    def _slack(self, name: str, words: list[Word]) -> int:
        """How many words of a question may be foreign to the list's name: "at Tesco"."""
        own, asked = name_of(name), self._name_in(words)
        if own.keys & asked.keys:
            return len(own.keys & asked.keys)
        return 2 if "remaining" in classes_of(words) and own.kinds & {"shopping", "packing"} else 0

    def _asked_by_name(self, text: str, words: list[Word], is_a_question: bool) -> str | None:
        if any(word.text in ("lists", "哪些", "几") for word in words) and not self._name_in(words).keys:
            is_last = trimmed(words, "slight", "ask", "whether")[-1].is_a("list")
            if (is_last and has_han(text) and not name_in(words).kinds) or "lists" in text.lower():
                return ""
        at = max(at for at, word in enumerate(words) if word.is_a("list"))
        whole = self._name_in(words)
        if is_a_question or words[0].is_a("whether"):  # "Is milk on the party list?"
            start = max((n for n, w in enumerate(words[:at]) if w.text in ("on", "in", "在")), default=0)
            is_whether = has_han(text) and "whether" in classes_of(words[at:])
            words = words[start : at + 1 if is_whether else None]
        asked = self._name_in(words)
        if not (asked.keys or asked.kinds):
            implied = (
                lists_meant(whole, self._likeliest) if whole.kinds else []
            )  # "Which books are on my list?"
            return next(iter(implied), None) or self.usual or ("" if is_a_question else None)
        names = self._likeliest
        for name in lists_meant(asked, names):
            if (
                is_a_question
                or len(asked.keys - name_of(name).keys) <= len(asked.keys & name_of(name).keys) / 2
            ):
                return name
        return None

    def started(self, text: str) -> str | None:
        """The name in "start a list for the party"."""
        words = trimmed(tagger().words(text), "slight")
        found = classes_of(words)
        if words and words[0].is_a("start") and "list" in found and "to_do" not in found and len(words) < 10:
            return None if self.is_dated(text) else list_name(text) or None
        return None

    def absent(self, text: str) -> tuple[str, str] | None:
        """The list and the item, for a removal that gave no `wishes` because it fits no item."""
        slots = templates.match("items.take_off", text)
        name = slots and (self.meant(slots["name"]) if "name" in slots else self.usual)
        return (name, slots["items"]) if slots and name else None

    def wishes(self, text: str) -> Wishes | None:
        wishes = Wishes()
        if (swap := templates.match("items.swap", text)) and self._swap(swap, wishes):
            return wishes
        if len(text) > templates.LONGEST_TEXT or "\n" in text:
            return wishes if self._add(text, wishes) else None
        self.in_hand = self._named_in(text) or self.in_hand
        for clause in self._clauses(text):
            if not (self._add(clause, wishes) or self._close(clause, wishes)):
                rest = tagger().words(clause)
                wishes.says_more |= any(w.is_unlisted for w in rest) and "not" not in classes_of(rest)
        return wishes if wishes.edits or wishes.unsure else None

    def _named_in(self, text: str) -> str | None:
        """The list whose name stands before the word for a list."""
        words = tagger().words(text)
        for at in (at for at, word in enumerate(words) if word.is_a("list")):
            for start in range(max(at - 6, 0), at + 1):
                if name := self.meant(text[words[start].start : words[at].end], to_add=True):
                    return name
        return None

    def _clauses(self, text: str) -> list[str]:
        """Cuts before each new verb. A part with no verb, or a verb with no item, joins its neighbour."""
        cuts = [(0, 0), *(cut.span() for cut in _BREAK.finditer(text)), (len(text), 0)]
        spans: list[list[int]] = []
        has_a_verb = adds = False
        for (_, start), (end, _) in pairwise(cuts):
            words = tagger().words(part := text[start:end])
            if not (found := classes_of(words)) and not words:
                continue
            opens = trimmed(words, "slight")[:1]
            is_adding = bool(opens and opens[0].is_a("add"))
            if found & {"add", "later", "not"} or headed(part)[1] or not spans:
                is_adding |= self._addition(part) is not None
            is_taking = bool(opens and opens[0].is_a("take"))
            is_a_verb = is_adding or bool(found & {*_CLOSING, "not", "later"}) or _has_a_past(words)
            is_closing = is_a_verb and not is_adding and bool(mentions(part, self.items)[0])
            is_aside = not adds and is_a_verb and any(word.is_unlisted for word in words)
            if not spans or (has_a_verb and (is_adding or is_taking or is_closing or is_aside)):
                spans.append([start, end])
                has_a_verb = adds = False
            spans[-1][1] = end
            has_a_verb |= is_a_verb
            adds |= is_adding
        return [text[start:end].strip() for start, end in spans]

    def _addition(self, text: str) -> tuple[str, tuple[str, ...]] | None:
        return next(((name, things) for name, things in self._additions(text) if name and things), None)

    def _additions(self, text: str) -> Iterator[tuple[str | None, tuple[str, ...]]]:
        shopping = str(kinds()["shopping"]["name"]["zh" if has_han(text) else "en"])
        if found := addition_in(text):
            yield self.meant(found.name, to_add=True) or found.name or self.usual or shopping, found.items
        if "list" in classes_of(tagger().words(text[: templates.LONGEST_TEXT])) and not found:
            return
        head, rest = headed(text)
        if rest and name_of(head).keys and (name := self.meant(head, to_add=True)):
            yield name, self._things(rest)
        for slots in templates.matches("items.add_to_known", text):
            words = f"{slots['name']} {slots.get('tail', '')}".strip()
            is_a_kind = name_of(words) == name_of("shopping") and not re.search(r"(?i)\bneed", text)
            name = self.meant(words, to_add=True) or (shopping if is_a_kind else None)
            yield name, self._things(slots["items"], are_titles=bool(name and name_of(name).kinds))
        if (slots := templates.match("items.add", text) or {}) and not re.search(r" to \w", slots["items"]):
            yield self.usual, self._things(slots["items"])
        for slots in templates.matches("items.to_buy", text):
            is_a_need = self.in_hand and re.search(r"(?i)\bneed|要|得", text)
            things = self._things(slots["items"], is_unsure=True)
            goods = any("goods" in classes_of(tagger().words(thing)) for thing in things)
            if is_a_need or goods or re.search(r"(?i)\b(out|low|buy)\b|[完光买]", text):
                yield self.in_hand if is_a_need else same_list("shopping", self.names), things
        for slots in templates.matches("items.add_more", text) if self.in_hand else ():
            yield self.in_hand, self._things(slots["items"], is_unsure=True)
        if self.in_hand and self.in_hand not in self.names:  # It has just been started.
            yield self.in_hand, self._things(text)

    def _things(self, words: str, is_unsure: bool = False, are_titles: bool = False) -> tuple[str, ...]:
        """The items, unless the words are rather a sentence, a plan or a question."""
        things = items_in(words)
        if self.is_dated(words) or re.search(r"[?？啥吗]|什么|哪些|多少", words):
            return ()
        for thing in things:
            found = tagger().words(thing)
            if not are_titles and not trimmed(found, "slight", "remaining", "all"):
                return ()
            is_a_sentence = any(
                w.text in ("to", "i", "we", "is", "was", "are", "我", "是", "了") for w in found
            )
            is_long = len(units(thing)) > (8 if has_han(thing) else 4)
            is_a_verb = found[0].is_a(*_NO_THING, *_DID) and not has_han(thing)
            if is_unsure and (
                is_a_sentence or is_long or is_a_verb or re.search(r"[£$€¥]|\d[\d.]+元?$", thing)
            ):
                return ()
        return things

    def _add(self, text: str, wishes: Wishes) -> bool:
        if found := self._addition(text):
            self.in_hand = found[0]
            wishes.on(found[0]).add += found[1]
        return found is not None

    def _swap(self, slots: dict[str, str], wishes: Wishes) -> bool:
        found, rest = mentions(slots["old"], self.items)
        things = self._things(slots["items"], is_unsure=True)
        if len(found) != 1 or not things or self._strangers(rest, found[0].item.list):
            return False
        wishes.edits[found[0].item.list] = Edit(add=list(things), remove=[found[0].item.text])
        return True

    def _close(self, text: str, wishes: Wishes) -> bool:
        """Ticks or removes what the clause names."""
        found, rest = mentions(text, self.items)
        said = classes_of(rest)
        named = next(iter(lists_meant(self._name_in(rest), self.names)), None)
        if (
            "clear" in said
            or ("all" in said and not found)
            or "except" in said
            or (not found and "list" in said)
        ):
            return self._close_all(named, found, rest, wishes)
        closed = False
        for words in {tuple(mention.words): None for mention in found}:
            fitting = [m for m in found if tuple(m.words) == words and self._action(m, rest, named)]
            fitting.sort(key=lambda m: (m.item.list != named, m.item.list != self.in_hand))
            fitting = [m for m in fitting if m.item.list == fitting[0].item.list]
            if len({m.item.text for m in fitting}) > 1:
                wishes.unsure += [m.item.text for m in fitting]
            elif fitting:
                item, closed = fitting[0].item, True
                edit = wishes.on(item.list)
                (edit.done if self._action(fitting[0], rest, named) == "done" else edit.remove).append(
                    item.text
                )
                is_a_remark = self._strangers(rest, item.list) or any(w.text[0].isdigit() for w in rest)
                wishes.says_more |= bool(is_a_remark) and item.text in edit.done
                self.in_hand = item.list
        return closed

    def _close_all(self, named: str | None, kept: list[Mention], rest: list[Word], wishes: Wishes) -> bool:
        said = classes_of(rest)
        # "Take it off the list" goes on about an item, and never means the whole list.
        if not said & {"clear", "all", "except"} and (wishes.edits or said & {"off", "part_of"}):
            return bool(wishes.edits)
        is_sure = "list" in said or (self.in_hand and "all" in said) or "except" in said
        name = named or (kept[0].item.list if kept else self.usual if is_sure else self.in_hand)
        if "all" in said and not name and "did_shopping" in said:
            name = same_list("shopping", self.names)
        if (
            not name
            or self._strangers(rest, name)
            or said & {"later", "add"}
            or (kept and "except" not in said)
        ):
            return False
        if "not" in said and not kept:
            return False
        texts = [i.text for i in self.items if i.list == name and all(i is not m.item for m in kept)]
        if said & {"clear", "remove"} or {"take", "off"} <= said:
            wishes.on(name).remove += texts
        elif self._is_done(name, rest) and said & {"all", "except", "tick"}:
            wishes.on(name).done += texts
        return name in wishes.edits

    def _strangers(self, rest: list[Word], name: str) -> list[Word]:
        """The words that are neither about lists nor in this one's name."""
        own = name_of(name).keys
        return [
            word
            for word in rest
            if (word.is_unlisted or word.is_a("goods"))
            and not (word.text in name or name_of(word.text).keys & own)
        ]

    def _is_done(self, name: str, rest: list[Word]) -> bool:
        """Whether the words have a verb that ticks items of this kind of list: a book is read, not bought."""
        said, own = classes_of(rest), name_of(name).kinds
        verbs = [word for word in rest if word.is_a(*([f"did_{kind}" for kind in own] or _DID))]
        is_past = "completed" in said or any(word.text.isascii() for word in verbs)
        return (
            "tick" in said
            or (bool(verbs) and is_past)
            or ("ready" in said and not self._strangers(rest, name))
        )

    def _action(self, mention: Mention, rest: list[Word], named: str | None) -> str | None:
        said, item = classes_of(rest), mention.item
        strangers, own = self._strangers(rest, item.list), name_of(item.list).kinds
        is_at_hand = item.list in (named, self.in_hand)
        after = [w for w in strangers if 0 <= w.start - mention.words[-1].end <= w.text.isascii()]
        is_another_thing = after and "shopping" in own and (after[0].text.isascii() or len(strangers) == 1)
        if is_another_thing or (named and named != item.list and "list" in said):
            return None
        if "remove" in said or ("off" in said and said & {"take", "list"} and "tick" not in said):
            return (
                "remove"
                if "list" in said or len(strangers) <= (3 if has_han(item.text) else is_at_hand)
                else None
            )
        if said & {"not", "later"}:
            return None
        first = tagger().words(item.text)[0]
        is_a_chore = first.is_a("chore") or (has_han(item.text) and not own)
        if is_a_chore and len(strangers) <= 2 - (not mention.is_whole):
            spoken = [
                *rest,
                *(tagger().words(word.text)[0] for word in mention.words if word.text not in item.text),
            ]
            if _has_a_past(spoken) or "ready" in said or (not strangers and "completed" in said):
                return "done"
        is_clear = mention.is_whole or not strangers or is_at_hand
        return "done" if is_clear and self._is_done(item.list, rest) else None


def asks_to_hear_a_list(text: str) -> bool:
    """Whether it has words for asking and for a list, and no verb of change. "My complete list" has none."""
    words = tagger().words(text[: templates.LONGEST_TEXT])
    verbs = classes_of([word for before, word in pairwise(words) if before.text not in ("my", "the")])
    asks = any(word.is_a("ask") and not word.is_a("did_shopping") for word in words)
    changes = verbs & {"tick", "remove", "clear", "off", "take"} or templates.find("items.putting", text)
    return asks and "list" in classes_of(words) and not (changes or words[0].is_a("tick", "remove", "clear"))


def _has_a_past(words: list[Word]) -> bool:
    return any(
        w.is_a("past", "did_shopping") or (w.is_unlisted and w.text.endswith("ed"))
        for w in words
        if w.text.isascii()
    )
