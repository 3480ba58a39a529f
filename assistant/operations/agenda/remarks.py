"""What is said about a memory's date when it is saved."""

from assistant.core.dates import Schedule, describe
from assistant.core.dates.schedule import written_time
from assistant.core.memory import Kind, Memory, Status
from assistant.operations.agenda import availability, recurring
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.understand.dates import Told

_MOST_CLASHES = 3


def on_saving(profile: Profile, memory: Memory, told: Told) -> list[str]:
    """When it will ring or that it will not, what was guessed or not understood, and what it clashes with."""
    context, wording = profile.context, Wording.of(profile.context)
    lines = told.warnings(context.lang)
    if memory.status is Status.ACTIVE and (memory.kind is Kind.TODO or memory.remind or told.is_task):
        lines.insert(0, ringing(profile, memory))
    clashes = availability.clashes(profile.store, memory)[:_MOST_CLASHES]
    return lines + [context.say("agenda.clash", entry=wording.entries([m], 1)[0][2:]) for m in clashes]


def ringing(profile: Profile, memory: Memory) -> str:
    context = profile.context
    if at := recurring.next_alarm(memory, context.now()):
        moment = Schedule(written_time(at), None, context.zone.key, None)
        return context.say("agenda.will_ring", moment=describe(moment, context.lang, context.zone))
    return context.say("agenda.too_late_to_ring" if memory.when else "agenda.no_time_to_ring")
