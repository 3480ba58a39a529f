"""Imports, exports and followed notes."""

import io
import re
import shutil
import tempfile
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import Field
from starlette.background import BackgroundTask

from assistant.core.errors import InputError
from assistant.operations import notes, transfer
from assistant.server import schemas
from assistant.server.guards import is_loopback
from assistant.server.replies import Json
from assistant.server.routes.callers import Addressed, Calling, Paging, Words

router = APIRouter()
Place = Annotated[str, Query(max_length=4000, pattern=r"^[^\x00]+$")]
_IN_MEMORY = 100_000_000  # Bytes.
_EXPORTS = {"jsonl": "application/x-ndjson", "csv": "text/csv", "markdown": "text/markdown"}


class NewNotes(Addressed):
    path: str = Field(max_length=4000, pattern=r"^[^\x00]+$", description="A folder, a file or a web page.")
    encoding: str | None = Field(None, max_length=200)


@router.post("/v1/imports", response_model=schemas.ImportBody)
def import_file(
    caller: Calling,
    file: UploadFile,
    dry_run: Annotated[bool, Query(description="Check and count, but save nothing.")] = False,
    dry_run_field: Annotated[bool, Form(alias="dry_run", description="Likewise.")] = False,
    day_first: Annotated[bool | None, Query(description="How to read 3/4/2026.")] = None,
    column: Annotated[list[str] | None, Query(description="Such as `Paid=amount`.")] = None,
    encoding: Words = None,
    positive: Literal["spent", "earned"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    date: Words = None,
    account: Words = None,
    tag: Annotated[list[str] | None, Query()] = None,
) -> Json:
    """As `memory import`. Nothing is added twice, so an upload may be repeated."""
    profile, dry_run = caller.profile(), dry_run or dry_run_field
    # Readers go by a file's name too.
    name = re.split(r"[/\\\x00]", file.filename or "")[-1].lstrip(".")[-60:] or "upload"
    with tempfile.TemporaryDirectory(dir=profile.settings.profile_folder) as folder:
        with (path := Path(folder, name)).open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        report = transfer.bring_in(  # The server's worker indexes it.
            profile,
            path,
            dry_run=dry_run,
            index=False,
            day_first=day_first,
            encoding=encoding,
            columns=column or (),
            positive=positive,
            decimal=decimal,
            date=date,
            account=account,
            tags=tag or (),
        )
    return Json(transfer.report_json(report, profile.context.lang, dry_run))


@router.get("/v1/export", response_class=Response, responses=schemas.text_response(*_EXPORTS.values()))
def export(
    caller: Calling, form: Annotated[Literal["jsonl", "csv", "markdown"], Query(alias="format")] = "jsonl"
) -> Response:
    """Every memory. JSONL loses nothing."""
    # With its attachments, it may not fit in memory.
    text = io.TextIOWrapper(tempfile.SpooledTemporaryFile(_IN_MEMORY), "utf-8", newline="")  # noqa: SIM115
    transfer.export_to(caller.profile(), text, form)
    text.seek(0)
    pieces = iter(lambda: text.read(2**20), "")
    return StreamingResponse(pieces, media_type=_EXPORTS[form], background=BackgroundTask(text.close))


@router.get("/v1/notes", response_model=list[schemas.NoteSource])
def list_notes(caller: Calling, page: Paging) -> Json:
    """The folders, files and pages that are followed."""
    profile = caller.profile()
    return page.of([notes.holding_json(each, profile.context.lang) for each in notes.holdings(profile)])


@router.post("/v1/notes", response_model=schemas.SyncBody)
def add_notes(caller: Calling, request: Request, body: NewNotes) -> Json:
    """It reads the server's own files, so it is taken only with the token, and only from that machine."""
    is_here = not (request.client and request.client.host) or is_loopback(request.client.host)
    is_forwarded = "forwarded" in request.headers or "x-forwarded-for" in request.headers
    if not is_here or is_forwarded or caller.device:
        raise InputError("serve.only_here")
    profile = caller.profile(body)
    return Json(notes.outcome_json(notes.add(profile, body.path, body.encoding), profile.context.lang))


@router.delete("/v1/notes", response_model=schemas.NoteSource)
def remove_notes(caller: Calling, path: Place) -> Json:
    """Stops following it. The files stay."""
    profile = caller.profile()
    return Json(notes.holding_json(notes.remove(profile, path), profile.context.lang))


@router.post("/v1/notes/sync", response_model=schemas.SyncBody)
def sync_notes(caller: Calling, body: Addressed | None = None) -> Json:
    profile = caller.profile(body)
    return Json(notes.outcome_json(notes.sync(profile) or notes.Outcome(), profile.context.lang))


@router.get("/v1/notes/show", response_model=schemas.NoteBody)
def show_note(caller: Calling, name: Place) -> Json:
    """A whole note, by its name, its path or a passage's `#id`."""
    return Json(notes.note_json(notes.show(caller.profile(), name)))
