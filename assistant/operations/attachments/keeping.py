"""Attaching files to memories, getting them back, and the entry that one proposes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count, islice
from pathlib import Path
from zoneinfo import ZoneInfo

from assistant.core.catalogue import Language, Phrase, say
from assistant.core.errors import InputError
from assistant.core.memory import PDF, Attachment, Kind, Memory
from assistant.core.structure import Amount
from assistant.files.attachments import MOST_FILES, MOST_MB, Upload
from assistant.index import recognition
from assistant.operations.memories import saving
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.store.sources import attachments


@dataclass(frozen=True)
class Proposal:
    question: str
    text: str
    when: str | None
    amount: Amount | None


def add(profile: Profile, text: str, uploads: Sequence[Upload], given: saving.Edit) -> saving.Saved:
    """With no text, the memory is named for the moment, which is no date of its own."""
    given = replace(given, attachments=_joined((), uploads))
    if not text.strip():
        text = _caption(profile.context.lang, uploads[0].attachment, profile.context.now())
        given = replace(given, no_date=given.when is None, amounts=(), claims=())
    with _writing(profile, uploads):
        return saving.add(profile, text, given)


def attach(profile: Profile, memory_id: int, uploads: Sequence[Upload]) -> Memory:
    with _writing(profile, uploads):
        return profile.store.edit(
            memory_id, lambda m: replace(m, attachments=_joined(m.attachments, uploads))
        )


def detach(profile: Profile, memory_id: int, name: str) -> Memory:
    """`undo` brings it back, and only a purge of the memory erases it."""

    def without(memory: Memory) -> Memory:
        gone = named(memory, name)
        return replace(memory, attachments=tuple(each for each in memory.attachments if each.id != gone.id))

    return profile.store.edit(memory_id, without)


def edit(
    profile: Profile,
    memory_id: int,
    given: saving.Edit,
    uploads: Sequence[Upload],
    off: str | None,
    agrees: bool,
) -> Memory:
    """Any of these together, as one change."""
    if agrees:
        read(profile, memory_id, is_awaited=False)
    with profile.store.one_change("edit"):
        memory = saving.edit(profile, memory_id, given)
        memory = detach(profile, memory_id, off) if off else memory
        memory = accept(profile, memory_id) if agrees else memory
        return attach(profile, memory_id, uploads) if uploads else memory


def _joined(had: tuple[Attachment, ...], uploads: Sequence[Upload]) -> tuple[Attachment, ...]:
    every = tuple(
        {each.id: each for each in (*had, *(upload.attachment for upload in uploads), *had)}.values()
    )
    if len(every) > MOST_FILES or sum(each.bytes for each in every) > MOST_MB * 10**6:
        raise InputError("attachments.too_many", files=MOST_FILES, limit=MOST_MB)
    return every


@contextmanager
def _writing(profile: Profile, uploads: Sequence[Upload]) -> Iterator[None]:
    """The files are on disk before their memory is, and a change that is refused leaves none."""
    with profile.database.transaction():
        yield
        for upload in uploads:
            attachments.keep(profile.database.path, upload.data)
    if not recognition.is_installed():
        profile.context.warn(Phrase("attachments.needs_the_extra"))


def _caption(lang: Language, first: Attachment, moment: datetime) -> str:
    key = "attachments.a_document" if first.type == PDF else "attachments.a_photo"
    return say(lang, key, moment=f"{moment:%Y-%m-%d %H:%M}")


def named(memory: Memory, name: str) -> Attachment:
    """By its id or its name."""
    for each in memory.attachments:
        if name in (each.id, each.name):
            return each
    raise InputError("attachments.unknown", id=memory.id, name=name[:100])


def file_of(profile: Profile, attachment: Attachment) -> Path:
    if not (path := attachments.path_of(profile.database.path, attachment.id)).is_file():
        raise InputError("attachments.lost", name=attachment.name)
    return path


def save_to(profile: Profile, memory: Memory, folder: Path) -> list[Path]:
    """A name that another file has there gets a number."""
    written = []
    for each in memory.attachments:
        data, name = file_of(profile, each).read_bytes(), Path(each.name)
        paths = (folder / (f"{name.stem} ({n}){name.suffix}" if n > 1 else name.name) for n in count(1))
        path = next(p for p in paths if not p.exists() or (p.is_file() and p.read_bytes() == data))
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        written.append(path)
    return written


def read(profile: Profile, memory_id: int, is_awaited: bool = True) -> Memory:
    """The memory with its files read: only the first few pages' worth, if somebody waits for an answer."""
    store, most = profile.store, recognition.WHILE_WAITING if is_awaited else 10**6
    list(islice(recognition.reading(store, [memory_id], most), most))
    return store.get(memory_id)


def proposal(profile: Profile, memory: Memory) -> Proposal | None:
    if (entry := _entry(profile, memory)) is None:
        return None
    proposed, summary = entry
    question = profile.context.say("attachments.propose", entry=summary)
    return Proposal(question, proposed.text, proposed.when, next(iter(proposed.amounts), None))


def accept(profile: Profile, memory_id: int) -> Memory:
    """The user's yes. Only here does a picture's text become an amount or a date."""

    def accepted(memory: Memory) -> Memory:
        if (entry := _entry(profile, memory)) is None:
            raise InputError("attachments.nothing_proposed", id=memory_id)
        return entry[0]

    return profile.store.edit(memory_id, accepted)


def _entry(profile: Profile, memory: Memory) -> tuple[Memory, str] | None:
    """The memory as its first paper would make it, and that in words. What the user said of it stands."""
    from assistant.operations.attachments.papers import read_paper

    taken = datetime.fromisoformat(memory.said_at).astimezone(ZoneInfo(memory.zone))
    paper = next(
        filter(None, (read_paper(each.text, taken) for each in memory.attachments if each.text)), None
    )
    if paper is None or (memory.amounts if paper.total else memory.when):
        return None
    wording, total = Wording.of(profile.context), paper.total
    entry = memory.scheduled(memory.schedule or paper.schedule)
    entry = replace(entry, kind=Kind.EVENT if entry.when and entry.kind is Kind.FACT else entry.kind)
    key = ("attachments.spent" if total else "attachments.visit") + ("_at" if paper.place else "")
    figure = f"{total.value:.2f} {total.unit or ''}".strip() if total else ""
    words = wording.say(key, place=paper.place, figure=figure)
    languages: tuple[Language, ...] = ("en", "zh")
    if memory.text in (_caption(lang, memory.attachments[0], taken) for lang in languages):
        entry = replace(entry, text=words)
    summary = wording.say("memory.detail_separator").join(filter(None, [words, wording.when(entry)]))
    return entry.giving(amounts=(total,)) if total else entry, summary
