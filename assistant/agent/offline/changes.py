"""The offline planner's writes: saving, correcting, finishing, cancelling and forgetting."""

import re
from dataclasses import replace
from zoneinfo import ZoneInfo

from assistant.agent import pending
from assistant.agent.tools.memories import NO_DATE, add_memory, update_memory
from assistant.agent.turn import Turn
from assistant.dates import Schedule, amended, describe, extent, read_dates, redated
from assistant.knowledge.candidates import meant
from assistant.knowledge.trips import own_trips
from assistant.language.intents import Intent, Request
from assistant.language.overlap import move_in, says, says_more_than, share_in, subject_of, swap_in, words
from assistant.memory import Filters, Kind, Memory, Status
from assistant.search.updates import holds_two_plans
from assistant.steps import Call, Option, Pending, Plan
from assistant.store.conversations import Focus
from assistant.weather import find_places

_NUMBER = re.compile(r"[A-Za-z]*\d(?:[\dA-Za-z.:-]*[\dA-Za-z])?")


class Changes:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.previous = turn, turn.previous

    def save(self, request: Request) -> Plan:
        turn, wording = self.turn, self.turn.wording
        kind = "todo" if request.intent is Intent.todo else None
        result = yield from add_memory.step(request.reason.say(turn.lang), fact=request.text, kind=kind)
        if not result.value:
            return turn.outcome(result)
        # It seems to update an older memory. Only the user may decide that it does.
        old, new = result.value[0], result.written[0]
        question = turn.say("planner.replace_it", old=wording.quote(old, length=200))
        hint = turn.say("planner.may_update", old=wording.quote(old), old_id=old.id, new_id=new.id)
        replaced = yield from pending.offer(
            turn, question, [self._superseding(old, new)], f"{result.text}\n{hint}"
        )
        return replaced or result.text

    def _superseding(self, old: Memory, new: Memory) -> Call:
        arguments: dict[str, object] = {"id": old.id, "replaced_by": new.id}
        # "The dentist moved to 4pm" is on the day that the dentist was.
        said = f"at {new.text.split()[-1]}" if says("moved_to_an_hour", new.text) else new.text
        schedule = old.schedule and amended(old.schedule, said, self.turn.now)
        if not schedule and says("moved", new.text):
            schedule = old.schedule
        if schedule != new.schedule:
            arguments |= _date_argument(schedule)
        return update_memory.call("", **arguments)

    def correct(self, request: Request) -> Plan:
        """Amends the one memory that the words mean. If there is none, they are saved as they stand."""
        move = None if request.ids else move_in(request.text)
        if move and not says("only_a_pronoun", move[0]):
            plans = self._meant(replace(request, intent=Intent.cancel, text=move[0]))
            targets = [memory for memory in plans if memory.schedule]
            correction = f"at {move[1]}" if move[1].isdecimal() else move[1]
        else:
            targets, correction = self._just_spoken_of(request), request.text
        if len(targets) != 1:
            return (yield from self.save(replace(request, intent=Intent.statement)))
        old = targets[0]
        text, schedule = self._corrected(old, correction)
        arguments = {"id": old.id, "text": text} | _date_argument(schedule)
        [result] = yield [Call("update_memory", arguments, request.reason.say(self.turn.lang))]
        return self.turn.outcome(result)

    def _just_spoken_of(self, request: Request) -> list[Memory]:
        """What was just saved or quoted, or the memories that the correction names by id."""
        previous = self.previous
        amends_an_answer = previous.focus.topic == "question" and says("gives_a_value", request.text)
        quoted = previous.cited if amends_an_answer else []
        targets = self.turn.profile.store.many(request.ids or previous.saved[-1:] or quoted)
        # "No wait, the report is due on Monday" may be about something said earlier.
        subject = set() if request.ids else words(subject_of(request.text))
        return [m for m in targets if m.status is Status.ACTIVE and (not subject or subject & words(m.text))]

    def _corrected(self, old: Memory, correction: str) -> tuple[str, Schedule | None]:
        """The new text, and the new date if the correction gives one that the text alone would not."""
        turn, readings = self.turn, read_dates(correction, self.turn.now)
        schedule = old.schedule and amended(old.schedule, correction, turn.now)
        if share_in(old.text, correction) >= 0.5 and not swap_in(correction):  # It was all said again.
            return correction, schedule
        if schedule := schedule or (readings[-1].schedule if readings else None):
            rest = f"{correction[: readings[0].start]} {correction[readings[-1].end :]}" if readings else ""
            date_words = describe(schedule, turn.lang, self.turn.wording.zone)
            if len(words(rest)) <= 2 and (text := redated(old.text, date_words)):
                return text, schedule
        elif (swap := swap_in(correction)) and old.text.count(swap[0]) == 1:
            return old.text.replace(*swap), old.schedule
        else:
            fresh = [number for number in _NUMBER.findall(correction) if number not in old.text]
            dated = "".join(old.text[r.start : r.end] for r in read_dates(old.text, turn.now))
            stale = [match for match in _NUMBER.finditer(old.text) if match[0] not in dated]
            if len(fresh) == len(stale) == 1:
                return old.text[: stale[0].start()] + fresh[0] + old.text[stale[0].end() :], old.schedule
        both = turn.say("planner.corrected", text=old.text.rstrip(".。"), correction=correction.rstrip(".。"))
        return both, schedule or old.schedule

    def settle(self, request: Request) -> Plan:
        """Finishes, cancels or forgets the one memory that the words mean. It never guesses among several."""
        turn, wording = self.turn, self.turn.wording
        found = self._meant(request)
        turn.also_seen += found
        if not found and request.intent is Intent.forget:
            return turn.say("planner.nothing_to_forget")
        if not found:
            return (yield from self.save(request))
        if len(found) > 1 and not request.ids:
            question = turn.say("planner.which_one", items="\n".join(f"- {wording.brief(m)}" for m in found))
            options = [Option(self._settling(replace(request, ids=(m.id,)), m, ""), m.id) for m in found]
            turn.focus = Focus(query=request.text, pending=Pending(question, options))
            return question
        thought = turn.say("planner.matches", reason=request.reason, ids=", ".join(f"#{m.id}" for m in found))
        results = yield [call for memory in found for call in self._settling(request, memory, thought)]
        if request.intent is Intent.cancel and [m.id for r in results for m in r.written] == [found[0].id]:
            return turn.say("planner.skipped", memory=wording.brief(found[0]))
        return "\n".join(map(turn.outcome, results))

    def _settling(self, request: Request, memory: Memory, thought: str) -> list[Call]:
        if request.intent is Intent.forget:
            return [Call("forget_memory", {"id": memory.id}, thought)]
        readings = read_dates(request.text, self.turn.now)
        if request.intent is Intent.cancel and not (memory.repeats and readings):
            return [
                Call("add_memory", {"fact": request.text, "date": NO_DATE, "replaces": memory.id}, thought)
            ]
        done = {"id": memory.id, "status": "done"}
        if memory.repeats and readings:  # Only that occurrence leaves the agenda.
            done["date"] = readings[0].schedule.when[:10]
        # "Paid the rent, 3200 this time" also tells something new.
        figures = set(_NUMBER.findall(request.text)) - set(_NUMBER.findall(memory.text))
        says_more = not request.ids and (figures or len(words(request.text) - words(memory.text)) > 6)
        keep = Call("add_memory", {"fact": request.text, "date": NO_DATE}, self.turn.say("planner.says_more"))
        return [Call("update_memory", done, thought), *([keep] if says_more else [])]

    def _meant(self, request: Request) -> list[Memory]:
        store, previous = self.turn.profile.store, self.previous
        if request.ids:
            return [store.get(memory_id) for memory_id in request.ids]
        if says("only_a_pronoun", request.text):
            return store.many(previous.saved[-1:] or previous.cited)[:5]
        if request.intent is Intent.forget:
            return meant(self.turn.profile, request.text, Filters(kinds=(Kind.FACT, Kind.EVENT, Kind.TODO)))
        found = self._trips_named(request.text) if request.intent is Intent.cancel else []
        found = found or meant(self.turn.profile, request.text, Filters(kinds=(Kind.TODO, Kind.EVENT)))
        return [memory for memory in found if self._is_open(memory, request.intent)]

    def _trips_named(self, text: str) -> list[Memory]:
        """The user's trips to a place, if the words name nothing else: "cancel Berlin"."""
        places = find_places(text)
        if not places or says_more_than("calling_off", text.lower().replace(places[0].lower(), " ")):
            return []
        trips = own_trips(self.turn.profile.store, self.turn.wording.zone)
        return [trip.memory for trip in trips if trip.goes_to(places[0])]

    def _is_open(self, memory: Memory, intent: Intent) -> bool:
        """What merely happened cannot be finished or cancelled, nor a later appointment finished early."""
        if holds_two_plans(memory):
            return False
        if memory.kind is Kind.TODO or memory.repeats or not memory.schedule:
            return True
        days, today = extent(memory.schedule, self.turn.wording.zone), self.turn.now.date()
        if intent is Intent.cancel:
            return days.last >= today
        return today in days or says("deadline", memory.text)


def _date_argument(schedule: Schedule | None) -> dict[str, object]:
    if schedule is None:
        return {}
    if schedule.repeats:  # ISO has no words for a repetition.
        return {"date": describe(schedule, "en", ZoneInfo(schedule.zone))}
    return {"date": "/".join(filter(None, [schedule.when, schedule.until]))}
