"""Recognises what ChatGPT, Claude and mem0 export, and restates it in the record's fields.

An empty dict stands for a message that is left out: a system or tool message, or one with no words.
"""

import re
from collections.abc import Iterable, Iterator

from assistant.files.transfer.entries import Values, array, mapping, pieces
from assistant.files.transfer.sources import chats

USER = "user"

# A longer turn is pasted material, whose dates are not the user's.
_LONGEST_DATED = 500
_MEM0_KEYS = ("hash", "user_id", "agent_id", "run_id", "updated_at")
_HEADING = re.compile(r"\*{1,2}([^*\n]{1,80})\*{1,2}|#+ ([^\n]{1,80})")
_CITATION = re.compile("【[^【】†]{1,20}†[^【】]{0,200}】|\ue200[^\ue200\ue201]*+\ue201|[\ue203-\ue206]")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*+", ?"([^"\ue200]*+)"[^\ue200\ue201]*+\ue201')


def converted(value: Values) -> Iterable[Values] | None:
    """None if the value is no other assistant's, nor Telegram's."""
    if isinstance(value.get("mapping"), dict):
        return _chatgpt(value)
    if isinstance(value.get("chat_messages"), list):
        return _claude(value)
    if chats.is_telegrams(value):
        return chats.telegram(value)
    if "memory" in value and "text" not in value and not value.keys().isdisjoint(_MEM0_KEYS):
        return [_mem0(value)]
    if not value.keys().isdisjoint(("conversations_memory", "project_memories", "memory_files")):
        return _claudes_memories(value)
    return None


def _chatgpt(conversation: Values) -> Iterator[Values]:
    nodes = {key: mapping(node) for key, node in conversation["mapping"].items()}
    thread = conversation.get("conversation_id") or conversation.get("id") or next(iter(nodes), None)
    shared = _conversation("ChatGPT", thread, conversation.get("title"))
    said_at = conversation.get("create_time")
    parents = {key: node.get("parent") for key, node in nodes.items()}
    for key in _branch(parents, conversation.get("current_node")):
        if message := mapping(nodes[key].get("message")):
            said_at = message.get("create_time") or said_at
            role = mapping(message.get("author")).get("role")
            is_shown = (
                role in ("user", "assistant")
                and message.get("recipient") in (None, "all")
                and not mapping(message.get("metadata")).get("is_visually_hidden_from_conversation")
            )
            text = _chatgpt_text(mapping(message.get("content"))) if is_shown else ""
            if role == "assistant":
                text = _CITATION.sub("", _ENTITY.sub(r"\1", text))
            speaker = USER if role == "user" else "ChatGPT"
            ref = message.get("id") or key
            yield from _turn(text, ref, shared | {"speaker": speaker, "said_at": said_at})


def _chatgpt_text(content: Values) -> str:
    """Typed and spoken words. Pictures, code that was run and reasoning have none here."""
    parts = array(content.get("parts"))
    return _joined(part if isinstance(part, str) else mapping(part).get("text") for part in parts)


def _claude(conversation: Values) -> Iterator[Values]:
    messages = [mapping(message) for message in conversation["chat_messages"]]
    thread = conversation.get("uuid") or conversation.get("created_at")
    shared = _conversation("Claude", thread, conversation.get("name"))
    by_key = {str(message.get("uuid") or f"{thread}:{n}"): message for n, message in enumerate(messages, 1)}
    keys = list(by_key)
    if leaf := conversation.get("current_leaf_message_uuid"):
        keys = _branch({key: message.get("parent_message_uuid") for key, message in by_key.items()}, leaf)
    said_at = conversation.get("created_at")
    for key in keys:
        message = by_key[key]
        said_at = message.get("created_at") or said_at
        blocks = [mapping(block) for block in array(message.get("content"))]
        # Where there are blocks, `text` repeats them with the thinking and tool calls mixed in.
        parts = [block["text"] for block in blocks if "text" in block]
        text = _joined(parts) or ("" if len(parts) < len(blocks) else _joined([message.get("text")]))
        speaker = USER if message.get("sender") in ("human", "user") else "Claude"
        yield from _turn(text, key, shared | {"speaker": speaker, "said_at": said_at})


def _claudes_memories(saved: Values) -> Iterator[Values]:
    """What Claude has concluded about the user, a paragraph at a time. They are its words, not theirs."""
    texts = [saved.get("conversations_memory"), *mapping(saved.get("project_memories")).values()]
    texts += [mapping(file).get("content") for file in array(saved.get("memory_files"))]
    heading = ""
    for paragraph in filter(None, map(str.strip, _joined(texts).split("\n\n"))):
        if found := _HEADING.fullmatch(paragraph):
            heading = f"{found[1] or found[2]}: "
        else:
            for piece in pieces(heading + paragraph):
                yield {"text": piece, "speaker": "Claude", "source": "Claude: memory", "when": None}


def _mem0(memory: Values) -> Values:
    owner = memory.get("user_id") or memory.get("agent_id")
    values = {
        "text": memory["memory"],
        "said_at": memory.get("created_at"),
        "tags": memory.get("categories"),
        "source": f"mem0: {owner}" if owner else "mem0",
        "ref": memory.get("id"),
    }
    is_an_agents = memory.get("agent_id") and not memory.get("user_id")
    if memory.get("role") == "assistant" or is_an_agents:
        values |= {"speaker": memory.get("actor_id") or memory.get("agent_id") or "assistant", "when": None}
    return values


def mem0s_user(values: Values) -> str | None:
    """Whose memory it is, if it is mem0's and no agent's."""
    product, _, owner = str(values.get("source")).partition(": ")
    return owner if product == "mem0" and owner and "speaker" not in values else None


def _conversation(product: str, thread: object, title: object) -> Values:
    """What a conversation's turns share."""
    source = f"{product}: {title}" if title else product
    return {"thread": thread or source, "source": source}


def _branch(parents: Values, leaf: object) -> list[str]:
    """The keys from the root to the leaf. With no such leaf, to the last one written."""
    if not isinstance(leaf, str) or leaf not in parents:
        inner = set(map(str, parents.values()))
        leaf = next((key for key in reversed(parents) if key not in inner), None)
    path: dict[str, None] = {}
    while isinstance(leaf, str) and leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))


def _turn(text: str, ref: object, shared: Values) -> Iterator[Values]:
    if not text.strip():
        yield {}
        return
    if shared["speaker"] != USER or len(text) > _LONGEST_DATED:
        shared = shared | {"when": None}
    for number, piece in enumerate(filter(str.strip, pieces(text)), 1):
        yield shared | {"text": piece, "ref": ref if number == 1 else f"{ref}#{number}"}


def _joined(parts: Iterable[object]) -> str:
    return "\n\n".join(part for part in parts if isinstance(part, str) and part.strip())
