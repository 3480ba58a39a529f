"""Removes memories, and every copy of their words, from one SQLite file: the record or a backup."""

import json
import re
import sqlite3
import unicodedata
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assistant.core.errors import StoreError
from assistant.store.database import Database
from assistant.store.locks import Wait
from assistant.store.sources import attachments
from assistant.store.upkeep.backups import connect, write_copy
from assistant.store.upkeep.erased_names import AMONG, erase_names, unindex

_SUBSTRING = 8  # From this many characters on, a wording is a copy even inside a longer word.
_TELLING = 4  # Under this many bytes, a wording occurs by chance, and only a whole text is a copy of it.
_WORD = re.compile(r"[a-z0-9]+(?:[-_.@][a-z0-9]+)*")
_DATE = re.compile(r"[0-9]{4}[-.][0-9]{1,2}(?![0-9])|[0-9]{1,2}[-.][0-9]{1,2}[-.][0-9]{4}$")


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。!?,;~ ")


@dataclass
class Wordings:
    """The words to look for: whole texts, and the codes in them, such as a password or a phone number."""

    texts: set[str] = field(default_factory=set)
    _anywhere: set[str] = field(default_factory=set)
    _whole_words: dict[str, re.Pattern[str]] = field(default_factory=dict)

    def add(self, text: str) -> None:
        plain = _plain(text) or text
        self.texts.add(plain)
        codes = [
            word
            for word in _WORD.findall(plain)
            if len(word) >= 6 and any(map(str.isdigit, word)) and not _DATE.match(word)
        ]
        # Steps keep their input as JSON.
        escaped = [_plain(json.dumps(text, ensure_ascii=escapes)[1:-1]) for escapes in (False, True)]
        for words in {plain, *codes, *escaped} if len(plain.encode()) >= _TELLING else ():
            if len(words) >= _SUBSTRING or not words.isascii():
                self._anywhere.add(words)
            elif words:
                self._whole_words[words] = re.compile(f"(?<![a-z0-9]){re.escape(words)}(?![a-z0-9])")

    def occur_in(self, *texts: str | None) -> bool:
        return any(
            plain in self.texts
            or any(words in plain for words in self._anywhere)
            or any(words in plain and whole.search(plain) for words, whole in self._whole_words.items())
            for plain in (_plain(text) or text for text in texts if text)
        )


class Eraser:
    """Its SQL must suit every format that a backup may have. Other tables follow by their foreign keys."""

    def __init__(self, connection: sqlite3.Connection, uids: Collection[str], wordings: Wordings) -> None:
        """Adds to `wordings` whatever the memories say, or once said, in this file."""
        self._connection = connection
        self._wordings = wordings
        connection.create_function("holds", -1, wordings.occur_in)
        self._ids = json.dumps(
            self._column(f"SELECT id FROM memories WHERE uid {AMONG}", json.dumps([*uids]))
        )
        for text in self._column(
            f"""SELECT text FROM memories WHERE id {AMONG} UNION
                SELECT json_extract(before, '$.text') FROM versions
                WHERE memory_id {AMONG} AND before NOT NULL""",
            *[self._ids] * 2,
        ):
            wordings.add(str(text))
        for text in filter(None, (each.text for each in attachments.named_in(connection, uids))):
            wordings.add(text)
        # The user's messages from which the memories were taken.
        self._messages = self._column(
            f"""SELECT original FROM memories WHERE id {AMONG} AND original NOT NULL UNION
                SELECT json_extract(before, '$.original') AS said FROM versions
                WHERE memory_id {AMONG} AND said NOT NULL""",
            *[self._ids] * 2,
        )

    def others(self) -> dict[int, str]:
        """The ids and uids of other memories that say, or once said, the same words."""
        rows = self._connection.execute(
            f"""SELECT id, uid FROM memories WHERE id NOT {AMONG} AND (holds(text) OR text {AMONG} OR id IN
                (SELECT memory_id FROM versions WHERE holds(json_extract(before, '$.text'))))""",
            [self._ids, json.dumps(self._messages)],
        )
        return {row[0]: row[1] for row in rows}

    def turns(self) -> list[int]:
        return self._column(
            f"""SELECT turn_id FROM turn_memories WHERE memory_id {AMONG}
                UNION SELECT id FROM turns WHERE holds(message, answer, focus) OR message {AMONG}
                UNION SELECT turn_id FROM steps WHERE holds(thought, input, output)""",
            self._ids,
            json.dumps(self._messages),
        )

    def erase(self) -> int:
        """Returns how many turns of conversation went too. The caller holds a transaction."""
        run, messages = self._connection.execute, json.dumps(self._messages)
        turn_ids = {*self.turns(), *erase_names(self._connection, self._ids)}
        turns = json.dumps([*turn_ids])
        touched = self._column(f"SELECT DISTINCT conversation_id FROM turns WHERE id {AMONG}", turns)
        if self._has_table("lessons"):  # They hold a message, and have no memory to be deleted with.
            run(
                f"""DELETE FROM lessons WHERE holds(message) OR message {AMONG}
                    OR message IN (SELECT message FROM turns WHERE id {AMONG})""",
                [messages, turns],
            )
        if self._has_table("cards"):
            self._erase_messages_beside_others(messages, turns)
        run(f"DELETE FROM turns WHERE id {AMONG}", [turns])
        run(
            f"""UPDATE conversations SET summary = '', summarised_up_to = 0
                WHERE id {AMONG} OR holds(summary)""",
            [json.dumps(touched)],
        )
        run(f"DELETE FROM memories WHERE id {AMONG}", [self._ids])
        run(f"UPDATE memories SET original = NULL WHERE original {AMONG} OR holds(original)", [messages])
        run(
            f"""UPDATE versions SET before = json_set(before, '$.original', NULL)
                WHERE json_extract(before, '$.original') {AMONG}
                OR holds(json_extract(before, '$.original'))""",
            [messages],
        )
        if self._has_table("attached_files"):
            named = json.dumps([*attachments.holders(self._connection)])
            run(f"DELETE FROM attached_files WHERE id NOT {AMONG}", [named])
        # FTS5 keeps a deleted term until its segments are merged.
        run("INSERT INTO keywords (keywords) VALUES ('optimize')")
        return len(turn_ids)

    def _erase_messages_beside_others(self, messages: str, turns: str) -> None:
        """A message that gave several memories is also in the others' keywords and cards."""
        run = self._connection.execute
        sharing = f"SELECT id, original FROM memories WHERE original {AMONG} OR holds(original)"
        for memory_id, original in run(sharing, [messages]).fetchall():
            unindex(self._connection, memory_id, [original])
        run(
            f"""DELETE FROM cards WHERE holds(cards) OR EXISTS (
                SELECT 1 FROM json_tree(cards.cards) WHERE key IN ('original', 'message')
                AND (atom {AMONG} OR atom IN (SELECT message FROM turns WHERE turns.id {AMONG})))""",
            [messages, turns],
        )

    def _has_table(self, name: str) -> bool:
        return bool(self._column("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def _column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._connection.execute(sql, parameters)]


def clean_backup(database: Database, backup: Path, uids: list[str], wordings: Wordings) -> None:
    """Works on a copy, so that the backup is usable at every moment."""

    def clean(copy: sqlite3.Connection) -> None:
        copy.executescript("PRAGMA foreign_keys = ON; PRAGMA journal_mode = MEMORY; BEGIN")
        # What only a backup still holds, the user has no way to purge by its id.
        alike = Eraser(copy, uids, wordings).others().values()
        orphans = [uid for uid in alike if not database.value("SELECT 1 FROM memories WHERE uid = ?", [uid])]
        copy.execute(f"DELETE FROM memories WHERE uid {AMONG}", [json.dumps(orphans)])
        Eraser(copy, uids, wordings).erase()
        copy.commit()
        copy.execute("VACUUM")

    with closing(connect(backup, "ro")) as source:
        write_copy(source, backup, clean)


def scrub(database: Database) -> None:
    """Rewrites the file, whose pages keep scraps of rows that once moved, and empties its log."""
    database.execute("VACUUM")
    wait = Wait(database.timeout, database.reporter)
    while not database.checkpoint(empty=True):
        if not wait.goes_on():
            raise StoreError("upkeep.still_read")
