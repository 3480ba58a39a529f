"""The offline planner's general writes: saving, correcting, finishing and forgetting."""

from collections.abc import Sequence
from dataclasses import replace

from assistant.agent import pending
from assistant.agent.turn import Turn
from assistant.core.dates import extent
from assistant.core.memory import Filters, Kind, Memory, Status
from assistant.core.steps import Call, Plan
from assistant.operations.memories.candidates import meant
from assistant.operations.memories.rewording import refigured
from assistant.operations.memories.tools import NO_DATE, add_memory, forget_memory, update_memory
from assistant.search.updates import holds_two_plans
from assistant.understand.dates import amended, read_dates
from assistant.understand.intents import Intent, Request
from assistant.understand.overlap import says, share_in, subject_of, swap_in, words


class Changes:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.previous = turn, turn.previous

    def save(self, request: Request, about: Sequence[str] = (), may_update: Memory | None = None) -> Plan:
        turn, wording = self.turn, self.turn.wording
        result = yield from add_memory.step(
            request.reason.say(turn.lang),
            fact=request.text,
            kind="todo" if request.intent is Intent.todo else None,
            about=list(about) or None,
        )
        old = may_update or next(iter(result.value or ()), None)
        if old is None or not result.written or old.id == result.written[0].id:
            return turn.outcome(result)
        # It may update an older memory. In doubt, both stay until the user decides.
        new = result.written[0]
        keeps_its_day = old.schedule and amended(old.schedule, new.text, turn.now)
        call = update_memory.call("", id=old.id, replaced_by=new.id, date=new.text if keeps_its_day else None)
        question = turn.say("planner.replace_it", old=wording.quote(old, length=200))
        hint = turn.say("planner.may_update", old=wording.quote(old), old_id=old.id, new_id=new.id)
        return (yield from pending.offer(turn, question, [call], f"{result.text}\n{hint}")) or result.text

    def correct(self, request: Request) -> Plan:
        """Amends what was just spoken of. If that is not one memory, the words are saved as they stand."""
        targets = self._just_spoken_of(request)
        if len(targets) != 1:
            return (yield from self.save(replace(request, intent=Intent.statement)))
        old, thought = targets[0], request.reason.say(self.turn.lang)
        if (
            not old.when
            and not words(self._undated(request.text))
            and read_dates(request.text, self.turn.now)
        ):
            return self.turn.outcome((yield from update_memory.step(thought, id=old.id, date=request.text)))
        text = self._corrected(old, request.text)
        return self.turn.outcome((yield from update_memory.step(thought, id=old.id, text=text)))

    def _undated(self, text: str) -> str:
        readings = read_dates(text, self.turn.now)
        return f"{text[: readings[0].start]} {text[readings[-1].end :]}" if readings else text

    def _just_spoken_of(self, request: Request) -> list[Memory]:
        """What was just saved or quoted, or the memories that the correction names by id."""
        previous = self.previous
        amends_an_answer = previous.focus.topic == "question" and says("gives_a_value", request.text)
        quoted = previous.cited if amends_an_answer else []
        targets = self.turn.profile.store.many(request.ids or previous.saved[-1:] or quoted)
        # "No wait, the report is due on Monday" may be about something said earlier.
        subject = set() if request.ids else words(subject_of(request.text))
        return [m for m in targets if m.status is Status.ACTIVE and (not subject or subject & words(m.text))]

    def _corrected(self, old: Memory, correction: str) -> str:
        swap = swap_in(correction)
        if swap and old.text.count(swap[0]) == 1:
            return old.text.replace(*swap)
        if not swap and share_in(old.text, correction) >= 0.5:  # It was all said again.
            return correction
        both = self.turn.say(
            "planner.corrected", text=old.text.rstrip(".。"), correction=correction.rstrip(".。")
        )
        return refigured(old, self._undated(correction)) or both

    def settle(self, request: Request) -> Plan:
        """Finishes or forgets the memory that the words mean."""
        turn, found = self.turn, self._meant(request)
        turn.also_seen += found
        if not found and request.intent is Intent.forget:
            return turn.say("planner.nothing_to_forget")
        if not found:
            return (yield from self.save(request))
        thought = turn.say("planner.matches", reason=request.reason, ids=", ".join(f"#{m.id}" for m in found))
        if request.intent is Intent.forget and request.ids:
            return turn.outcome((yield from forget_memory.step(thought, ids=list(request.ids))))
        calls = {memory: self._settling(request, memory, thought) for memory in found}
        if request.ids:
            calls = {found[0]: [call for each in calls.values() for call in each]}
        return (yield from pending.choose(turn, calls))

    def _settling(self, request: Request, memory: Memory, thought: str) -> list[Call]:
        if request.intent is Intent.forget:
            return [forget_memory.call(thought, id=memory.id)]
        readings = read_dates(request.text, self.turn.now) if memory.repeats else []
        day = readings[0].schedule.when[:10] if readings else None  # Only that occurrence is done.
        # "Paid the rent, 3200 this time" also tells something new.
        new = words(request.text) - words(memory.text)
        says_more = not request.ids and (len(new) > 6 or any(map(str.isdigit, "".join(new))))
        keep = add_memory.call(self.turn.say("planner.says_more"), fact=request.text, date=NO_DATE)
        return [
            update_memory.call(thought, id=memory.id, status="done", date=day),
            *([keep] if says_more else []),
        ]

    def _meant(self, request: Request) -> list[Memory]:
        profile, previous = self.turn.profile, self.previous
        if request.ids:
            return [profile.store.get(memory_id) for memory_id in request.ids]
        if says("only_a_pronoun", request.text):
            return profile.store.many(previous.saved[-1:] or previous.cited)[:5]
        if request.intent is Intent.forget:
            return meant(profile, request.text, Filters(kinds=(Kind.FACT, Kind.EVENT, Kind.TODO)))
        return list(
            filter(self._is_open, meant(profile, request.text, Filters(kinds=(Kind.TODO, Kind.EVENT))))
        )

    def _is_open(self, memory: Memory) -> bool:
        """What merely happened cannot be finished, nor a later appointment finished early."""
        if holds_two_plans(memory):
            return False
        if memory.kind is Kind.TODO or memory.repeats or not memory.schedule:
            return True
        is_today = self.turn.now.date() in extent(memory.schedule, self.turn.context.zone)
        return (is_today and not memory.amounts) or says("deadline", memory.text)
