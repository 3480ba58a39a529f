"""When somebody was born, put together from whatever was told: a date, a birthday, a year or an age."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime

from assistant.core.dates import Period, lunar
from assistant.core.memory import Filters, Kind, Memory
from assistant.core.text import has_han
from assistant.operations.people.records import told_of
from assistant.profile import Profile
from assistant.search.question import subject_of
from assistant.store import keywords
from assistant.understand import templates
from assistant.understand.dates import read_day_of_year, read_days
from assistant.understand.dates.rules import grammar_of, number
from assistant.understand.reader.mentions import mentions
from assistant.understand.terms import terms

_TOLD = Filters(kinds=(Kind.FACT, Kind.EVENT))
_MOST_READ = 50


@dataclass
class Birth:
    name: str
    """Empty for the user."""
    memories: list[Memory] = field(default_factory=list)
    year: int | None = None
    month: int | None = None
    day: int | None = None
    is_lunar: bool = False
    is_estimate: bool = False
    """The year comes from an age, with no birthday to settle it."""

    def birthday_in(self, year: int) -> date | None:
        """For a lunar birthday, `year` is the lunar one. 29 February falls back to the 28th."""
        if not (self.month and self.day):
            return None
        if self.is_lunar:
            return lunar.month_in(year, self.month).day(self.day)
        month = Period.of_months(year, self.month)
        return month.first.replace(day=min(self.day, month.last.day))

    def birthdays_around(self, day: date) -> Iterator[tuple[int, date]]:
        for year in range(day.year - 2, day.year + 2):
            if birthday := self.birthday_in(year):
                yield year, birthday

    def next_birthday(self, day: date) -> date | None:
        return next((birthday for _, birthday in self.birthdays_around(day) if birthday >= day), None)

    def year_reached(self, day: date) -> int:
        """The year of the latest birthday."""
        passed = [year for year, birthday in self.birthdays_around(day) if birthday <= day]
        return passed[-1] if passed else day.year - (day.month < (self.month or 1))

    def age_on(self, day: date) -> int | None:
        return None if self.year is None else self.year_reached(day) - self.year


def birth_of(profile: Profile, who: str) -> Birth | None:
    """`who` names or describes somebody, or nobody for the user."""
    details = [d for name in ("birthday", "age") if (d := told_of(profile.store, who, name))]
    birth = Birth(details[0].name if details else who.strip() if subject_of(who) else "")
    told = [(memory, _their_part(memory, detail.values)) for detail in details for memory in detail.memories]
    # The reader of people knows no pets, and not every way of giving an age.
    told += [(memory, memory.text) for memory in _about(profile, who) if memory not in dict(told)]
    for memory, text in told:
        if _take_date(birth, text, memory.last_said):
            birth.memories.append(memory)
    for memory, text in told:
        if birth.year is None and _take_age(birth, text, memory):
            birth.memories.append(memory)
    birth.memories = list(dict.fromkeys(birth.memories))
    return birth if birth.memories else None


def death_of(profile: Profile, who: str) -> Memory | None:
    """The memory that says that they have died. That their dog has is no such thing."""
    if not (named := subject_of(who)):
        return None
    ids = keywords.holding_each(profile.database, ({term} for term in named), _TOLD, _MOST_READ)
    for memory in profile.store.many(ids):
        if died := templates.find("time.died", memory.text):
            before = memory.text[: died.start]
            dates = read_days(before, memory.last_said, -1)
            stretches = (before, before[: dates[-1].start]) if dates else (before,)  # 奶奶去年去世了
            if any(subject_of(words)[-len(named) :] == named for words in stretches):
                return memory
    return None


def _their_part(memory: Memory, values: list[str]) -> str:
    """The whole text, unless it tells of the birth or age of others too."""
    told = {claim.subject for claim in memory.claims if claim.relation in ("birthday", "age")}
    own = [value for value in values if value in memory.text]
    if len(told) < 2:
        return memory.text
    return ", ".join(f"born {value}" if len(value) > 3 else f"aged {value}" for value in own)


def _about(profile: Profile, who: str) -> list[Memory]:
    """The memories whose subject is the one asked about."""
    named = subject_of(who)
    sought = [{term} for term in named] or [set(terms("birthday born old 生日 出生 岁"))]
    ids = keywords.holding_each(profile.database, sought, _TOLD, _MOST_READ)

    def is_theirs(text: str) -> bool:
        others = [each for each in mentions(text, frozenset()) if not each.reference.is_user]
        if not named:
            return not others and templates.find("time.own_birth", text) is not None
        # "Ivo's son was born in May" is not about Ivo, and "our cat Mog" is about Mog.
        return not others or any(
            subject_of(words)[-len(named) :] == named
            for words in (text[others[0].start : end] for end in (others[0].end, others[0].role_end))
        )

    return [m for m in profile.store.many(ids) if is_theirs(m.text[: templates.LONGEST_TEXT])]


def _take_date(birth: Birth, text: str, said_at: datetime) -> bool:
    """Fills in what is not known yet, and says whether there was any."""
    if not templates.find("time.tells_birth", text):
        return False
    before, is_born = (birth.year, birth.month), templates.find("time.born", text) is not None
    told = read_day_of_year(text, said_at, past=is_born)
    if told and birth.month is None and told.month:
        birth.month, birth.day, birth.is_lunar = told.month, told.day, told.is_lunar
    if birth.year is None:
        if told and told.year and (is_born or told.year < said_at.year):
            birth.year = told.year
        elif found := templates.find("time.year_of_birth", text):
            year = int(found.slots["year"])
            birth.year = year if year > 99 else said_at.year - (said_at.year - year) % 100
    return before != (birth.year, birth.month)


def _take_age(birth: Birth, text: str, memory: Memory) -> bool:
    found = templates.find("time.tells_age", text)
    if found is None:
        return False
    words = found.slots.get("age") or found.slots["coming"]
    try:
        age = int(number(words.lower(), grammar_of("zh" if has_han(words) else "en").tables["numbers"]))
    except ValueError:
        return False
    said = memory.last_said.date()
    is_a_birthday = "coming" in found.slots or "turned" in found.text.lower()
    told = read_day_of_year(text, memory.last_said, past="age" in found.slots) if is_a_birthday else None
    if told and birth.month is None:
        birth.month, birth.day, birth.is_lunar = told.month, told.day, told.is_lunar
    if "coming" in found.slots:
        said = birth.next_birthday(said) or said.replace(month=birth.month or 12, day=28)
    if birth.month is None:  # Take it that the birthday had just been.
        birth.is_estimate, birth.month = True, said.month
    birth.year = birth.year_reached(said) - age
    return True
