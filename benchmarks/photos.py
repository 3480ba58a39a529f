"""How often a photographed receipt's total is proposed, and what 2,000 photos cost other commands."""

import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.memory import Attachment
from assistant.core.text import has_han
from assistant.files.attachments import prepared
from assistant.operations.attachments import keeping
from assistant.operations.memories.saving import Edit
from assistant.profile import Profile
from assistant.store.sources import attachments
from tests.attachments.pictures import encoded, photographed

RECEIPTS = Path(__file__).with_name("receipts")
PHOTOS, ROUNDS = 2000, 7


def _opened(home: Path) -> closing[Profile]:
    os.environ.update(ASSISTANT_HOME=str(home), ASSISTANT_RESIDENT="false", ASSISTANT_LANG="en")
    return closing(Profile(Context(load_settings())))


def _receipts() -> list[tuple[str, str, Decimal]]:
    rows = (line.split("\t") for line in (RECEIPTS / "expected.tsv").read_text("utf-8").splitlines())
    return [(name, (RECEIPTS / name).read_text("utf-8"), Decimal(total)) for name, total, *_ in rows]


def receipts(folder: Path) -> dict[str, object]:
    outcomes: Counter[str] = Counter()
    started = time.process_time()
    with _opened(folder) as profile:
        for seed, (name, text, total) in enumerate(_receipts()):
            upload = prepared("receipt.jpg", encoded(photographed(text, seed), quality=70))
            memory = keeping.read(profile, keeping.add(profile, "", [upload], Edit()).added.memory.id)
            proposal = keeping.proposal(profile, memory)
            found = proposal.amount.value if proposal and proposal.amount else None
            outcome = "right" if found == total else "none" if found is None else "wrong"
            outcomes[f"{'Chinese' if has_han(text) else 'English'}, {outcome}"] += 1
            print(name, outcome, total, proposal and proposal.question, sep="\t", file=sys.stderr)
    return {**outcomes, "CPU seconds each": round((time.process_time() - started) / outcomes.total(), 1)}


def _fill(home: Path, with_photos: bool) -> None:
    """The same memories either way. A photo is 100 kB of noise, with a receipt's text as if it were read."""
    chance, texts = random.Random(0), [" ".join(text.split()) for _, text, _ in _receipts()]
    with _opened(home) as profile, profile.database.transaction():
        draft = profile.store.draft("Receipt")
        for number in range(PHOTOS):
            memory = replace(draft, uid=str(number), text=f"Receipt number {number}")
            if with_photos:
                attachments.keep(profile.database.path, data := chance.randbytes(100_000))
                text = texts[number % len(texts)]
                file = Attachment(attachments.digest_of(data), "photo.jpg", "image/jpeg", len(data), text)
                memory = replace(memory, attachments=(file,))
            profile.store.insert(memory, None)
    with _opened(home) as profile:
        profile.catch_up()


def _seconds(home: Path, *arguments: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"ASSISTANT_HOME": str(home)}
    subprocess.run(
        [sys.executable, "-m", "assistant", *arguments], env=environment, check=True, capture_output=True
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _with_the_backup(home: Path) -> float:
    shutil.rmtree(home / "profiles/default/backups")
    return _seconds(home, "agenda")


def _backup_alone(home: Path) -> float:
    with _opened(home) as profile:
        started = time.process_time()
        profile.database.back_up("daily")
        return time.process_time() - started


def scale(folder: Path) -> dict[str, object]:
    homes = folder / "none", folder / "photos"
    for home in homes:
        _fill(home, home.name == "photos")
    return _compared(*homes)


def _compared(*homes: Path) -> dict[str, object]:
    timed = {
        "agenda": lambda home: _seconds(home, "agenda"),
        "memory list": lambda home: _seconds(home, "memory", "list"),
        "totals": lambda home: _seconds(home, "totals"),
        "agenda, with the daily backup": _with_the_backup,
        "the backup alone": _backup_alone,
    }
    figures: dict[str, object] = {}
    for name, time_in in timed.items():
        none, photos = map(min, zip(*([*map(time_in, homes)] for _ in range(ROUNDS)), strict=True))
        figures[name] = {"CPU seconds with none": round(none, 3), "with photos": round(photos, 3)}
    return figures


def run() -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch:
        return {"receipts": receipts(Path(scratch, "receipts")), "scale": scale(Path(scratch))}
