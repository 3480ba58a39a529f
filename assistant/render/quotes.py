"""How a memory is put into words, the same for the terminal, the agent and a model."""

import re
from dataclasses import dataclass, replace
from datetime import date
from typing import Self
from zoneinfo import ZoneInfo

from assistant.core.agenda import Agenda
from assistant.core.catalogue import Language, say
from assistant.core.context import Context
from assistant.core.dates import describe, describe_day, describe_period, next_occurrence, precision
from assistant.core.dates.recurrence import is_daily
from assistant.core.memory import OWN_KINDS, Kind, Memory, Status
from assistant.core.text import has_han, shortened
from assistant.render.current import shown_text
from assistant.store.history import Undone
from assistant.store.memories import Added
from assistant.understand.dates import describe_notice, read_dates, read_relatives, redated
from assistant.understand.terms import best_start, terms

MOST_LINES = 200
_LONGEST_REDATED = 1000


def excerpt(text: str, about: str, length: int) -> str:
    """The text on one line or, if it is too long, the stretch that shares most with `about`."""
    line = " ".join(text.split())
    if len(line) <= length:
        return line
    start = best_start(line, length, dict.fromkeys(terms(about), 1))
    return ("…" if start else "") + shortened(line[start:], length)


@dataclass(frozen=True)
class Wording:
    lang: Language
    zone: ZoneInfo
    today: date

    @classmethod
    def of(cls, context: Context) -> Self:
        return cls(context.lang, context.zone, context.now().date())

    def say(self, key: str, /, **values: object) -> str:
        return say(self.lang, key, **values)

    def when(self, memory: Memory) -> str:
        return describe(memory.schedule, self.lang, self.zone) if memory.schedule else ""

    def occurrence(self, memory: Memory) -> str:
        """The date of one entry in an agenda, without the rule behind it."""
        return self.when(replace(memory, repeats=None))

    def said(self, memory: Memory) -> str:
        return str(memory.last_said.astimezone(self.zone).date())

    def text(self, memory: Memory) -> str:
        """The text as it holds today, to be shown beside the memory's date.

        An earlier day's "tomorrow" would mislead, so it is left out if it is that date, or else explained.
        """
        text, said_at = shown_text(memory, self.lang), memory.last_said.astimezone(ZoneInfo(memory.zone))
        if memory.kind not in OWN_KINDS or said_at.date() == self.today or len(text) > _LONGEST_REDATED:
            return text
        found = list(read_relatives(text, said_at))
        if found and memory.when and not memory.repeats:
            # Words that disagree with the stored date were written, or overruled, on some other day.
            read = [each.schedule for each in found] + [each.schedule for each in read_dates(text, said_at)]
            found = found if any(each.when[:10] == memory.when[:10] for each in read) else []
        if len(found) == 1 and memory.when and not memory.repeats:
            before, after = text[: found[0].start], text[found[0].end :]
            is_its_date = found[0].schedule.when[:10] == memory.when[:10] and not found[0].part
            if is_its_date and not after.startswith(("'", "’", "的")) and (before + after).strip():
                return (
                    re.sub(r"(?i)\b(?:(?:on|at) (?:the )?|the )$", "", before) + after.lstrip(" ,，")
                ).strip(" ,，")
        for each in (each for each in reversed(found) if precision(each.schedule) in ("day", "time")):
            day = date.fromisoformat(each.schedule.when[:10])
            key = "search.that_day" if day.year == self.today.year else "search.that_day_and_year"
            lang: Language = "zh" if has_han(text) else "en"
            month = day.month if lang == "zh" else f"{day:%b}"
            text = (
                text[: each.end] + say(lang, key, day=day.day, month=month, year=day.year) + text[each.end :]
            )
        return text

    def quote(self, memory: Memory, about: str = "", length: int = 400) -> str:
        """One line: the id, who said it, the text, its date, and when it was said or where it is from."""
        return self._line("memory.quote", memory, about, length)

    def answer(self, memory: Memory, time_label: str | None, about: str = "", length: int = 400) -> str:
        """Likewise, for a model, and marked if it is outdated."""
        line = self.quote(memory, about, length)
        return self.say(f"search.{time_label}", line=line) if time_label else line

    def sourced(self, memory: Memory, about: str = "") -> str:
        """The words first, and then where they are from. Of a long text, the lines that matter."""
        return self._line("search.sourced", memory, about, 240)

    def _line(self, key: str, memory: Memory, about: str, length: int) -> str:
        text, when = excerpt(self.text(memory), about, length), self.when(memory)
        details = ["" if when in text else when]
        if memory.kind is Kind.ITEM:
            details.append(self.say("memory.on_list", name=memory.list))
        if memory.schedule and "RSCALE=CHINESE" in (memory.repeats or ""):  # Few can work that day out.
            coming = next_occurrence(memory.schedule, self.today, self.zone)
            details.append(describe_day(date.fromisoformat(coming.when[:10]), self.lang) if coming else "")
        if memory.kind is Kind.NOTE and memory.source:
            details.append(self.say("memory.from", source=memory.source))
        else:
            details.append(self.say("memory.said_on", day=self.said(memory)))
        if memory.status is not Status.ACTIVE:
            details.append(self.say(f"memory.status_{memory.status}"))
        for each in memory.attachments:
            words = excerpt(each.text or "", about, max(length // len(memory.attachments), 100))
            noted = "attachments.says" if words else "attachments.silent"
            text = self.say(noted, text=text, name=each.name, words=words)
        if memory.speaker:
            text = self.say("memory.spoken", speaker=memory.speaker, text=text)
        joined = self.say("memory.detail_separator").join(filter(None, details))
        return self.say(key, id=memory.id, text=text, details=joined)

    def brief(self, memory: Memory) -> str:
        """The id and the text, with the date as it was read, so that a wrong one is seen at once."""
        text, when = shortened(self.text(memory), 200), self.when(memory)
        return self.say(
            "memory.brief" if when in text else "memory.brief_dated", id=memory.id, text=text, when=when
        )

    def added(self, added: Added) -> str:
        key = "memory.saved_todo" if added.memory.kind is Kind.TODO else "memory.saved"
        lines = [self.say(key if added.is_new else "memory.known", memory=self.brief(added.memory))]
        if names := [each.name for each in added.memory.attachments]:
            lines.append(self.say("attachments.attached", names=", ".join(names)))
        if added.memory.remind:
            lines.append(self.say("memory.rings", notice=describe_notice(added.memory.remind, self.lang)))
        if added.memory.private:
            lines.append(self.say("privacy.marked"))
        if added.replaced:
            lines.append(self.say("memory.replaced", memory=self.brief(added.replaced)))
        return "\n".join(lines)

    def changed(self, old: Memory, new: Memory) -> str:
        if old.id == new.id and old.when and new.when:
            marked = redated(old.text, "\0") or old.text
            title = re.sub(r"(?i) *(\b(on|at|is|by) *)?\0 *", "" if has_han(marked) else " ", marked).strip(
                " ,，"
            )
            return self.say(
                "memory.moved", id=new.id, text=shortened(title, 200), old=self.when(old), new=self.when(new)
            )
        return self.say("memory.changed", old=f"#{old.id} {shortened(old.text, 200)}", new=self.brief(new))

    def done(self, memory: Memory, occurrence: date | None) -> str:
        if occurrence is None:
            return self.say("agenda.done", memory=self.brief(memory))
        return self.say(
            "agenda.done_once", memory=self.brief(memory), day=describe_day(occurrence, self.lang)
        )

    def undone(self, undone: Undone) -> str:
        lines = [self.say("memory.undone", action=self.say(f"memory.action_{undone.action}"))]
        for memory in undone.memories[:5]:
            status = self.say(f"memory.status_{memory.status}")
            lines.append(self.say("memory.now", status=status, memory=self.brief(memory)))
        if len(undone.memories) > 5:
            lines.append(self.say("memory.and_more", count=len(undone.memories) - 5))
        return "\n".join(lines)

    def agenda(self, agenda: Agenda) -> str:
        period = describe_period(agenda.period, self.lang)
        lines = [] if agenda.due else [self.say("agenda.nothing_due", period=period)]
        # Over several days, a daily routine would bury the appointments.
        is_long = (agenda.period.last - agenda.period.first).days > 1
        daily = {memory.id: memory for memory in agenda.due if is_long and is_daily(memory.repeats)}
        for name, memories in agenda.sections():
            lines.append(self.say("agenda.heading", title=self.say(f"agenda.{name}", period=period)))
            if name == "due":
                lines += [self._entry(self.when(memory), memory) for memory in daily.values()]
            lines += self.entries([memory for memory in memories if memory.id not in daily], MOST_LINES)
        return "\n".join(lines)

    def entries(self, memories: list[Memory], most: int) -> list[str]:
        """A line for each agenda entry, up to `most`, and then how many are left."""
        lines = [self._entry(self.occurrence(memory), memory) for memory in memories[:most]]
        return lines + ([self.say("memory.and_more", count=len(memories) - most)] if memories[most:] else [])

    def _entry(self, when: str, memory: Memory) -> str:
        return "- " + f"{when}  #{memory.id} {shortened(self.text(memory), 200)}".lstrip()
