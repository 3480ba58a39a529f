"""Changes to what is known: a new value, a correction, forgetting, and keeping private."""

from assistant.agent import pending
from assistant.agent.offline.saving import keep, people_in
from assistant.agent.turn import Turn
from assistant.core.dates import extent
from assistant.core.memory import Memory
from assistant.core.requests import Forget, MarkPrivate, Revise
from assistant.core.steps import Call, Plan
from assistant.operations import resolver
from assistant.operations.memories import saving
from assistant.operations.memories.rewording import has_one_clause, with_detail, with_value
from assistant.operations.memories.tools import add_memory, forget_memory, update_memory
from assistant.search import matcher
from assistant.understand.overlap import naming_terms, says, share_in, without
from assistant.understand.reader.amounts import NO_AMOUNT, first_figure
from assistant.understand.reader.claims import claims_in
from assistant.understand.reader.relations import has_one_value


def revise(turn: Turn, request: Revise) -> Plan:
    """Only what is outdated goes. Where that cannot be parted from the rest, both sentences stay."""
    if request.operation == "correct" and (corrected := (yield from _correct(turn, request))):
        return corrected
    meant = resolver.outdated(turn.profile, request.ref, request.text, turn.in_hand)
    stated = {claim.relation for claim in claims_in(request.text) if has_one_value(claim.relation)}
    if any(claim.relation in stated for old in (*meant.sure, *meant.likely) for claim in old.claims):
        return (yield from keep(turn, request))  # Saving it retires just that claim.
    [old] = meant.sure if len(meant.sure) == 1 and request.is_sure else [None]
    if old and (call := _revising(turn, request, old)):
        is_kept_apart = request.says_more and call.tool == update_memory.name
        news = [(yield from keep(turn, request, dated=False))] if is_kept_apart else []
        return "\n".join([(yield from turn.run(call)), *news])
    if old:
        turn.also_seen.append(old)
        kept = yield from keep(turn, request, asks=False)
        return "\n".join([kept, turn.say("planner.updates_part", memory=turn.wording.brief(old))])
    whole = (memory for memory in (*meant.sure, *meant.likely) if _is_all_outdated(turn, request, memory))
    return (yield from keep(turn, request, may_update=next(whole, None)))


def _revising(turn: Turn, request: Revise, old: Memory) -> Call | None:
    thought = turn.say("planner.changes", id=old.id)
    if text := with_value(old, request.new, request.old):
        return update_memory.call(thought, id=old.id, text=text)
    if old.schedule and not old.repeats and extent(old.schedule, turn.context.zone).last >= turn.now.date():
        # Replacing it would take it off the agenda, so the news is added to it.
        both = turn.say("planner.amended", text=old.text.rstrip(".。"), news=request.text.rstrip(".。"))
        return update_memory.call(
            thought, id=old.id, text=both, date=old.when if not old.until else f"{old.when}/{old.until}"
        )
    if old.repeats and request.new:  # Its alarms go on, and must not ring with the old value.
        text = request.detail and with_detail(old, request.detail, request.new)
        is_whole = text or has_one_clause(old.text)
        return update_memory.call(thought, id=old.id, text=text or request.text) if is_whole else None
    if not _is_all_outdated(turn, request, old, matcher.ACT):
        return None
    return add_memory.call(thought, fact=request.text, replaces=old.id, about=people_in(turn, request.text))


def _is_all_outdated(turn: Turn, request: Revise, old: Memory, least: float = matcher.OFFER) -> bool:
    [chance] = matcher.superseded(turn.profile, request.text, [old]) or [0]
    return chance >= least and (has_one_clause(old.text) or least < matcher.ACT)


def _correct(turn: Turn, request: Revise) -> Plan:
    """Amends what was just spoken of, or what it names. "" if that is not one memory."""
    meant = resolver.resolve(turn.profile, request.ref, request.text, turn.in_hand).sure
    if named := naming_terms(request.ref.words):  # To the matcher one medicine is much like another.
        meant = [memory for memory in meant if named & naming_terms(memory.searched, every=True)]
    if meant[1:]:
        meant = [memory for memory in meant if with_value(memory, request.new, request.old)]
    if len(meant) != 1:
        return ""
    [old], thought = meant, turn.say("intents.correction")
    text = with_value(old, request.new, request.old)
    if request.counts_as == "uncounted":
        call = update_memory.call(thought, id=old.id, amount=NO_AMOUNT)
    elif request.counts_as and not old.amounts and (figure := request.new or first_figure(old.text)):
        call = update_memory.call(thought, id=old.id, amount=figure, flow=request.counts_as)
    elif request.counts_as and old.amounts and old.amounts[0].flow != request.counts_as:
        call = update_memory.call(thought, id=old.id, text=text, flow=request.counts_as)
    elif text or share_in(old.text, request.text) >= 0.5:  # Or it was all said again.
        call = update_memory.call(thought, id=old.id, text=text or request.text)
    elif not (named or old.id in turn.previous.saved):  # It corrects the question, and not what was quoted.
        return ""
    else:
        said = {"text": old.text.rstrip(".。"), "correction": request.text.rstrip(".。")}
        call = update_memory.call(thought, id=old.id, text=turn.say("planner.corrected", **said))
    if request.is_sure:
        return (yield from turn.run(call))
    kept = yield from keep(turn, request, dated=False)
    question = turn.say("planner.this_one", memory=turn.wording.brief(old))
    return (yield from pending.offer(turn, question, [call], f"{kept}\n{question}")) or kept


def forget(turn: Turn, request: Forget) -> Plan:
    """The tool asks for a yes, so a likely memory is offered as a sure one is."""
    thought = turn.say("intents.forget")
    found = (
        saving.mentioning(turn.profile, request.ref.words) if request.everything and request.ref.words else []
    )
    if found or request.ref.ids:
        turn.also_seen += found
        return (
            yield from turn.run(
                forget_memory.call(thought, ids=[m.id for m in found] or list(request.ref.ids))
            )
        )
    meant = resolver.resolve(turn.profile, request.ref, request.text, turn.in_hand)
    if not (found := meant.sure or meant.likely[:1]):
        return turn.say("planner.nothing_to_forget")
    turn.also_seen += found
    return (yield from pending.choose(turn, {m: [forget_memory.call(thought, id=m.id)] for m in found}))


def mark_private(turn: Turn, request: MarkPrivate) -> Plan:
    meant = resolver.resolve(turn.profile, request.ref, request.text, turn.in_hand)
    found = meant.sure or meant.likely[:1]
    told = (
        naming_terms(without("keep_private", request.text)) if says("keep_private", request.text) else set()
    )
    if request.private and told - naming_terms(" ".join(memory.text for memory in found), every=True):
        # Words that no such memory holds are news, told in confidence.
        kept = yield from keep(turn, request)
        ids = [*(memory.id for memory in meant.sure if request.ref.words), *turn.saved[-1:]]
        marks = [update_memory.call(turn.say("planner.changes", id=i), id=i, private=True) for i in ids]
        return "\n".join([kept, *map(turn.outcome, (yield marks) if marks else [])])
    if not found:
        return turn.say("planner.nothing_to_mark")
    calls = {
        m: [update_memory.call(turn.say("planner.changes", id=m.id), id=m.id, private=request.private)]
        for m in found
    }
    if request.private or (meant.sure and request.is_sure):
        return (yield from pending.choose(turn, calls))
    question = turn.say("planner.this_one", memory=turn.wording.brief(found[0]))
    return (yield from pending.offer(turn, question, calls[found[0]], question)) or turn.say(
        "planner.left_as_is"
    )
