"""Finds a note by its name, among files and imported notes, and gives it whole."""

import re
from dataclasses import dataclass

from assistant.core.errors import InputError
from assistant.core.memory import Kind, Memory
from assistant.core.text import HAN, folded, shortened
from assistant.files.notes.locations import is_template, location_of, name_of
from assistant.store.memories import Store
from assistant.store.sources.notes import NoteRegister
from assistant.understand.templates import word_list

_MOST_LISTED = 10


@dataclass(frozen=True)
class Note:
    name: str
    location: str | None
    """None for a note that was imported or typed in."""
    text: str
    memories: list[Memory]


def note_meant(store: Store, words: str) -> Note:
    """By name, path or the id of a passage. Raises InputError unless exactly one is meant."""
    words = words.strip()
    if re.fullmatch(r"#\d{1,18}", words):
        return _whole(store, int(words[1:]))
    found = notes_named(store, words, loosely=True)
    if not found and re.fullmatch(r"\d{1,18}", words):
        return _whole(store, int(words))
    if not found:
        raise InputError("notes.no_such_note", name=words)
    if len(found) > 1:
        listed = [f"#{key} {shortened(label, 200)}" for key, label in found.items()][:_MOST_LISTED]
        raise InputError("notes.which_note", count=len(found), notes="\n".join(listed))
    return _whole(store, next(iter(found)))


def notes_named(store: Store, words: str, loosely: bool) -> dict[int, str]:
    """The id of each best match's first passage, with its path or title.

    A whole name is best, then a name but for words such as "recipe", then `loosely` one with all the words.
    """
    asked, path = _words(words), location_of(words)
    kinds = sorted(map(_words, word_list("notes.kind")), key=len, reverse=True)  # 的菜谱 before 菜谱.
    core = next((asked[: -len(kind)] for kind in kinds if asked[-len(kind) :] == kind), asked)
    ranked: dict[int, dict[int, str]] = {}
    for memory_id, location, titles in NoteRegister(store).titles() if asked else ():
        names = [_words(name) for name in (*titles, *([name_of(location)] if location else []))]
        is_path = bool(location) and (location == path or ("." in words and location.endswith(f"/{words}")))
        fits = [is_path, asked in names]
        if not is_template(location or titles[0]):
            fits += [core in names, loosely and any(_holds(name, asked) for name in names)]
            fits.append(loosely and any(_holds(name, core) for name in names))
        if any(fits):
            ranked.setdefault(fits.index(True), {})[memory_id] = location or titles[0]
    return ranked[min(ranked)] if ranked else {}


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(rf"[{HAN}]|[^\W_{HAN}]+", folded(name)))


def _holds(name: tuple[str, ...], words: tuple[str, ...]) -> bool:
    return bool(words) and f" {' '.join(words)} " in f" {' '.join(name)} "


def _whole(store: Store, memory_id: int) -> Note:
    register = NoteRegister(store)
    if (location := register.location_of(memory_id)) is None:
        memory = store.get(memory_id)
        if memory.kind is not Kind.NOTE:
            raise InputError("notes.no_such_note", name=f"#{memory_id}")
        return Note(memory.text.partition("\n")[0], None, memory.text, [memory])
    passages = register.passages(location)
    # A file that was last read before whole texts were kept has only its passages.
    text = register.text(location) or "\n\n".join(passage.text for passage in passages)
    return Note(name_of(location), location, text, passages)
