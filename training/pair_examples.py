"""Makes the matcher's examples from the labelled pairs and the labelled messages.

The lots are mostly hard cases: what fits is in other words, and what does not shares many. Alone, they teach
that shared words count against a pair. So each is joined by the easy cases that a real search brings.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from assistant.core.text import folded, has_han
from assistant.index.embedder import Embedder, Vectors
from assistant.search.query import word_pattern
from assistant.search.question import subject_of
from assistant.understand.labels import PEOPLE
from assistant.understand.terms import terms
from training.lots import Block
from training.notation import Part

NO_CHANGE = {"meant": 0.0, "outdated": 0.0, "superseded": 0.0}
LABELS = {
    "?": {"answers": 1.0},
    "?-": {"answers": 0.0},
    ">": {"meant": 1.0},
    ">-": NO_CHANGE,
    "~": {"meant": 1.0, "outdated": 1.0, "superseded": 1.0},
    "%": {"meant": 1.0, "outdated": 1.0, "superseded": 0.0},
    "~-": NO_CHANGE,
}
WITH_ANOTHER = {"?": 0.8, "?-": 0.1, ">": 0.5, "~": 0.5}
"""How often a text is also shown with another memory of its lot, which it does not fit."""
WITH_AN_ENTRY, ENTRIES = 0.2, 80
"""How often a question is also shown with the nearest of so many expenses and items, as fill a real store."""
WITH_ITS_DAY = 0.7
"""How often a question that asks when is shown a day after the memory, as search adds one."""
BESIDE_ANOTHER = 0.7
"""How often a memory is shown as told after another, which it leaves standing."""
WITH_THE_LATER = 0.4
"""How often a question is also shown with what outdates its answer, which then answers it."""
IN_ITS_OWN_WORDS = 0.4
"""How often a memory is sought, and changed, by its opening words."""
SEARCHES = (("{}", "{}", "everything about {}"), ("{}", "{}", "{}的所有记录"))
COMMANDS = (
    ("forget {}", "cancel {}", "{} is done", "{}", "move {} to friday", "{} is off", "{} is now at 3"),
    ("删掉{}", "{}取消了", "{}", "{}改到周五", "{}办好了"),
)
DETAIL_QUESTIONS = {
    "home address": ("where does {} live|{}'s address|where is {} living", "{}住哪|{}家在哪儿|{}的地址"),
    "job employer": ("what does {} do|where does {} work|{}'s job", "{}做什么工作|{}在哪上班|{}是干啥的"),
    "school": ("what school is {} at|where does {} study", "{}在哪上学|{}读哪个学校"),
    "phone": ("{}'s number|phone number for {}|what's {}s mobile", "{}电话多少|{}的手机号|{}号码"),
    "email": ("{}'s email|email address for {}", "{}的邮箱|{}邮箱是什么"),
    "age": ("how old is {}|{}'s age", "{}多大了|{}几岁"),
    "allergy diet": ("what is {} allergic to|what can't {} have", "{}对什么过敏|{}有啥忌口"),
    "medicine health": ("what tablets is {} on|{}'s medication|what does {} take", "{}吃什么药|{}在用啥药"),
    "likes dislikes": ("what does {} like|what is {} fond of|{}'s favourite", "{}喜欢什么|{}有啥爱好"),
    "shoe_size": ("{}'s shoe size|what size shoes is {}", "{}穿多大的鞋|{}鞋码"),
    "car": ("what does {} drive|{}'s car", "{}开什么车|{}的车"),
}
"""By the tags that bear on them. The first tag answers each, and the second may."""


@dataclass
class Example:
    pair: tuple[str, str]
    labels: dict[str, float]


class Neighbours:
    """Finds what a search by meaning would bring for a text of the lots."""

    def __init__(self, embedder: Embedder, lots: list[list[Block]], messages: list[list[Part]]) -> None:
        parts = [part for lot in messages for part in lot]
        spent = {part.text for part in parts if any(tag == "spent" for tag, _ in part.pieces)}
        items = {words for part in parts for tag, words in part.pieces if tag == "item"}
        entries = random.Random(0).sample(sorted(each for each in spent | items if len(each) < 40), 5000)
        self._entries = {
            is_zh: [each for each in entries if has_han(each) == is_zh] for is_zh in (False, True)
        }
        blocks = [block for lot in lots for block in lot]
        asked = (text for block in blocks for text in (block.memory, *block.texts["?"], *block.texts["?-"]))
        texts = [*dict.fromkeys([*asked, *entries])]
        self._vectors: dict[str, Vectors] = dict(zip(texts, embedder.embed(texts), strict=True))

    def cosine(self, text: str, other: str) -> float:
        return float(np.dot(self._vectors[text][0], self._vectors[other][0])) if text in self._vectors else 0

    def entry(self, text: str, chance: random.Random) -> str:
        """It lacks most of the text's words, so that it does not answer by luck."""
        sought, drawn = set(subject_of(text)), chance.sample(self._entries[has_han(text)], ENTRIES)
        drawn.sort(key=lambda each: -self.cosine(text, each))
        return next((each for each in drawn if 3 * len(sought & {*terms(each)}) <= len(sought)), drawn[-1])


def with_its_day(example: Example, chance: random.Random) -> Example:
    question, memory = example.pair
    asks_when = "answers" in example.labels and word_pattern("asking_when").search(folded(question))
    if not asks_when or chance.random() > WITH_ITS_DAY:
        return example
    day = date(2025, 1, 1) + timedelta(days=chance.randrange(2000))
    return Example((question, f"{memory}, {day}"), example.labels)


def of_pairs(lot: list[Block], neighbours: Neighbours, chance: random.Random) -> Iterator[Example]:
    held = [set(terms(block.memory)) for block in lot]
    holders = Counter(term for each in held for term in each)

    def another(mark: str, text: str) -> str:
        """The nearest in words or in meaning, or now and then any: a search brings all three."""
        sought, noise = set(terms(text)), chance.choice([0.3, 0.3, 0.3, 9])
        by_words, by_meaning = chance.choice([(1, 0), (0, 3)])
        nearness = {
            block.memory: by_words * sum(1 / holders[term] for term in sought & each)
            + by_meaning * neighbours.cosine(text, block.memory)
            + noise * chance.random()
            for block, each in zip(lot, held, strict=True)
            if text not in (block.memory, *block.texts[mark])
        }
        return max(nearness, key=nearness.__getitem__)

    for block in lot:
        for mark, labels in LABELS.items():
            for text in block.texts[mark]:
                yield Example((text, block.memory), dict(labels))
                if chance.random() < WITH_ANOTHER.get(mark, 0):
                    yield Example((text, another(mark, text)), dict(LABELS[f"{mark[0]}-"]))
                if mark[0] == "?" and chance.random() < WITH_AN_ENTRY:
                    yield Example((text, neighbours.entry(text, chance)), {"answers": 0.0})
        if chance.random() < BESIDE_ANOTHER:
            yield Example((another("~", block.memory), block.memory), dict(NO_CHANGE))
        if len(block.memory) < 80 and chance.random() < IN_ITS_OWN_WORDS:
            sought = chance.choice(SEARCHES[has_han(block.memory)]).format(_opening(block.memory, chance))
            yield Example((sought, block.memory), {"answers": 0.95})
            if (other := chance.choice(lot)) is not block:
                yield Example((sought, other.memory), {"answers": 0.0})
        if block.texts[">"] and chance.random() < IN_ITS_OWN_WORDS:
            command = chance.choice(COMMANDS[has_han(block.memory)])
            yield Example((command.format(_opening(block.memory, chance)), block.memory), {"meant": 1.0})
        for question in block.texts["?"][:1]:
            for later in (*block.texts["~"], *block.texts["%"]):
                if chance.random() < WITH_THE_LATER:
                    yield Example((question, later), {"answers": 0.9})


def of_messages(lot: list[Part], chance: random.Random) -> Iterator[Example]:
    """Plain questions on what one person's messages say of somebody, and what else they told of them."""
    told = [part for part in lot if part.operation in ("fact", "event")]
    people = {part: {words for tag, words in part.pieces if tag in PEOPLE} for part in told}
    everybody = sorted(set().union(*people.values()))
    for part in (part for part in told if len(people[part]) == 1):
        [who], tags = people[part], {tag for tag, _ in part.pieces}

        def question(about: str, whom: str, text: str = part.text) -> tuple[str, str]:
            return chance.choice(DETAIL_QUESTIONS[about][has_han(text)].split("|")).format(whom), text

        held = [about for about in DETAIL_QUESTIONS if about.split()[0] in tags]
        lacking = [about for about in DETAIL_QUESTIONS if tags.isdisjoint(about.split())]
        for about in held:
            yield Example(question(about, who), {"answers": 1.0})
            if (other := chance.choice(everybody)) not in part.text and chance.random() < 0.4:
                yield Example(question(about, other), {"answers": 0.0})
        if chance.random() < (0.6 if held else 0.1):
            yield Example(question(chance.choice(lacking), who), {"answers": 0.0})
        same = [each for each in told if each is not part and who.casefold() in each.text.casefold()]
        if same and chance.random() < 0.4:
            yield Example((chance.choice(same).text, part.text), dict(NO_CHANGE))


def _opening(text: str, chance: random.Random) -> str:
    if has_han(text):
        return text[: max(4, round(len(text) * chance.uniform(0.35, 0.6)))]
    words = [word for word in re.findall(r"[\w']+", text) if subject_of(word)] or text.split()
    return " ".join(words[: chance.randint(2, 3)])
