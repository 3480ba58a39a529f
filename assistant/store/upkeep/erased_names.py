"""Takes a name that only erased memories said out of the structure that others were given.

"She's coeliac" is about Lena only because of "Ivo's wife is Lena", so it must not outlast that with her name.
"""

import json
import re
import sqlite3
from typing import Any

from assistant.core.structure import USER
from assistant.understand.terms import terms

AMONG = "IN (SELECT value FROM json_each(?))"
_PARTS = ("about", "amounts", "claims", "given")
_STRUCTURE = f"json_object({', '.join(f'{part!r}, json({part})' for part in _PARTS)}, 'text', text)"


def erase_names(connection: sqlite3.Connection, ids: str) -> list[int]:
    """`ids` is a JSON array of the memories about to go. Returns the turns that carried their names on."""
    run = connection.execute
    if run("PRAGMA user_version").fetchall()[0][0] < 2:
        return []
    going = run(
        f"""SELECT {_STRUCTURE} FROM memories WHERE id {AMONG} UNION
            SELECT before FROM versions WHERE memory_id {AMONG} AND before NOT NULL""",
        [ids, ids],
    )
    names = {name.casefold() for (memory,) in going for name in _names_said(json.loads(memory))}
    for (text,) in run(f"SELECT text FROM memories WHERE id NOT {AMONG}", [ids]) if names else ():
        plain = text.casefold()
        names -= {name for name in names if name in plain and _pattern({name}).search(plain)}
    if not names:
        return []
    pattern = _pattern(names)
    connection.create_function("names_one", 1, lambda text: bool(pattern.search((text or "").casefold())))

    def without(stored: str) -> dict[str, Any]:
        return _without(json.loads(stored), pattern)

    touched = run(
        f"SELECT id, {_STRUCTURE} FROM memories WHERE names_one(about || amounts || claims)"
    ).fetchall()
    for memory_id, stored in touched:
        cells = [json.dumps(without(stored)[part], ensure_ascii=False) for part in _PARTS]
        run(f"UPDATE memories SET ({', '.join(_PARTS)}) = (?, ?, ?, ?) WHERE id = ?", [*cells, memory_id])
        unindex(connection, memory_id, json.loads(stored)["about"])
    for version, stored in run("SELECT id, before FROM versions WHERE names_one(before)").fetchall():
        cleaned = json.dumps(without(stored), ensure_ascii=False)
        run("UPDATE versions SET before = ? WHERE id = ?", [cleaned, version])
    run("DELETE FROM names WHERE names_one(name)")
    run("DELETE FROM claims WHERE names_one(subject) OR names_one(value)")
    run("UPDATE amounts SET party = NULL WHERE names_one(party)")
    turns = run(
        f"""SELECT turn_id FROM turn_memories WHERE memory_id {AMONG}
            UNION SELECT id FROM turns WHERE names_one(focus)""",
        [json.dumps([memory_id for memory_id, _ in touched])],
    )
    return [turn for (turn,) in turns]


def unindex(connection: sqlite3.Connection, memory_id: int, erased: list[str]) -> None:
    """Drops the keywords that only erased words, such as a name, gave it."""
    for held, text, about in connection.execute(
        "SELECT terms, text || tags || coalesce(list, ''), about FROM memories, keywords"
        " WHERE id = ? AND keywords.rowid = id",
        [memory_id],
    ).fetchall():
        gone = set(terms(" ".join(erased))) - set(terms(f"{text} {about}"))
        kept = " ".join(term for term in held.split() if term not in gone)
        connection.execute("UPDATE keywords SET terms = ? WHERE rowid = ?", [kept, memory_id])


def _names_said(memory: dict[str, Any]) -> set[str]:
    parties = (amount["party"] for amount in memory.get("amounts", ()))
    subjects = (claim["subject"] for claim in memory.get("claims", ()))
    names = {*memory.get("about", ()), *parties, *subjects} - {None, USER}
    return {name for name in names if name.casefold() in memory["text"].casefold()}


def _pattern(names: set[str]) -> re.Pattern[str]:
    """Whole words, and never a key of the JSON that holds them."""
    return re.compile(f'(?<![a-z0-9])(?:{"|".join(map(re.escape, names))})(?![a-z0-9]|":)')


def _without(memory: dict[str, Any], pattern: re.Pattern[str]) -> dict[str, Any]:
    def names(*texts: str | None) -> bool:
        return any(pattern.search(text.casefold()) for text in texts if text)

    if "about" not in memory:  # A version from format 1.
        return memory
    about = [name for name in memory["about"] if not names(name)]
    return memory | {
        "about": about,
        "amounts": [each | {"party": None} if names(each["party"]) else each for each in memory["amounts"]],
        "claims": [claim for claim in memory["claims"] if not names(claim["subject"], claim["value"])],
        "given": [part for part in memory["given"] if part != "about" or about],
    }
