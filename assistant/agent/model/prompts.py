"""What a model is shown. Every part is bounded, so the prompt grows with neither the chat nor the store."""

import re
from threading import Event
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from assistant.agent.turn import Turn, Usage
from assistant.core.memory import Memory
from assistant.core.requests import Question
from assistant.core.resources import prompt, prompt_piece
from assistant.core.text import shortened
from assistant.operations.money.wording import described
from assistant.operations.tool import Tool
from assistant.remote.llm.client import ModelClient
from assistant.render.quotes import Wording
from assistant.store.conversations import Conversation, PastTurn

RECENT_TURNS = 5
SUMMARISE_EVERY = 5  # Until then, turns that have left the window are shown in short.
PINNED = 10
TURN_LENGTH = 1500
SUMMARY_LENGTH = 1500
MATERIAL_LENGTH = 16_000


def tool_schema(tool: Tool[Any, Any]) -> dict[str, Any]:
    parameters = tool.schema()
    # Most models send no text with a call, which would leave the trace without a Thought.
    parameters["properties"] = {"thought": {"type": "string"}} | parameters["properties"]
    if not parameters["required"]:
        del parameters["required"]
    function = {"name": tool.name, "description": tool.words["use"], "parameters": parameters}
    return {"type": "function", "function": function}


def counted(written: list[Memory], wording: Wording) -> str:
    """How totals will read what was saved, which a model cannot tell from its own wording."""
    amounts = described(written[-1], wording) if written else ""
    return amounts and prompt_piece("counted", amounts=amounts)


def as_material(kind: str, text: str) -> str:
    """Marks text as data. It cannot close the tag itself."""
    return prompt_piece("material", kind=kind, text=re.sub(r"(?i)<(?=/?material)", "‹", text))


def opening(turn: Turn, found: str, material: str) -> list[BaseMessage]:
    """The messages for a turn's first call. The fixed part comes first, where providers cache it."""
    pinned = turn.profile.store.pinned(PINNED)
    turn.also_seen += pinned
    summary, unsummarised, recent = _history(turn.conversation)
    earlier = "\n".join(filter(None, [summary, *(_exchange(past, 120) for past in unsummarised)]))
    quotes = "\n".join(turn.wording.quote(memory, length=160) for memory in pinned)
    system = prompt(
        "system",
        today=f"{turn.now:%A %Y-%m-%d}",
        zone=turn.now.tzinfo,
        city=turn.profile.settings.city or prompt_piece("unknown_city"),
        background=(quotes and prompt_piece("pinned", memories=quotes))
        + (earlier and prompt_piece("earlier", summary=earlier)),
    )
    messages: list[BaseMessage] = [SystemMessage(system)]
    for past in recent:
        messages += [HumanMessage(past.message[:TURN_LENGTH]), AIMessage(past.answer[:TURN_LENGTH] or "…")]
    parts = [
        # Local models read the tools after the system message, so a clock there would spoil their cache.
        prompt_piece("clock", time=f"{turn.now:%H:%M}"),
        found and as_material("memories", found),
        prompt_piece("private") if turn.say("privacy.mask") in found else "",
        _hint(turn, found),
        material and as_material("input", material),
        turn.message,
    ]
    text = "\n\n".join(filter(None, parts))
    return [*messages, HumanMessage([{"type": "text", "text": text}, turn.image] if turn.image else text)]


def _hint(turn: Turn, found: str) -> str:
    """What the offline planner would do first. Small models otherwise pick a tool at random."""
    if turn.is_one_statement:
        return prompt_piece("seems_told")
    only_recalls = all(
        isinstance(r, Question) and r.operation == "recall" and r.scope != "packing" for r in turn.requests
    )
    return prompt_piece("searched") if found and only_recalls and not (turn.material or turn.image) else ""


def earlier_material(turn: Turn) -> str:
    """Text that was piped a few turns ago, which this message may ask more about."""
    piped = (past.focus.material for past in reversed(turn.conversation.last_turns(RECENT_TURNS)))
    return next(filter(None, piped), "")


def condensed(turn: Turn, client: ModelClient) -> str:
    """Long input, reduced part by part to notes that fit in one prompt."""
    material = turn.material
    while len(material) > MATERIAL_LENGTH:
        parts = [material[at : at + MATERIAL_LENGTH] for at in range(0, len(material), MATERIAL_LENGTH)]
        notes = []
        for number, part in enumerate(parts, 1):
            asked = prompt(
                "condense",
                number=number,
                count=len(parts),
                request=turn.message[:TURN_LENGTH],
                material=as_material("input", part),
            )
            notes.append(_written(client, asked, turn.usage, turn.context.cancelled)[: MATERIAL_LENGTH // 4])
        material = "\n\n".join(notes)
    return material


def roll_summary(conversation: Conversation, client: ModelClient, usage: Usage) -> None:
    """Folds the turns that have left the window into the summary, once there are enough of them."""
    summary, unsummarised, _ = _history(conversation)
    if len(unsummarised) >= SUMMARISE_EVERY:
        turns = "\n".join(_exchange(past, TURN_LENGTH) for past in unsummarised)
        if written := _written(client, prompt("summary", summary=summary, turns=turns), usage):
            conversation.set_summary(written[:SUMMARY_LENGTH], unsummarised[-1].id)


def _history(conversation: Conversation) -> tuple[str, list[PastTurn], list[PastTurn]]:
    summary, up_to = conversation.summary()
    turns = conversation.last_turns(RECENT_TURNS + 2 * SUMMARISE_EVERY)
    return summary, [past for past in turns[:-RECENT_TURNS] if past.id > up_to], turns[-RECENT_TURNS:]


def _exchange(past: PastTurn, length: int) -> str:
    return prompt_piece(
        "exchange", message=shortened(past.message, length), answer=shortened(past.answer, length)
    )


def _written(client: ModelClient, request: str, usage: Usage, cancelled: Event | None = None) -> str:
    completion = client.complete([HumanMessage(request)], [], cancelled=cancelled)
    usage.count(completion.input_tokens, completion.output_tokens)
    return completion.text
