"""Photos and PDFs: sending them, fetching them, and the entries that they propose."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, File, Form, Header, Query, Request, Response, UploadFile
from fastapi.responses import FileResponse

from assistant.core.memory import PDF, SUFFIXES, Memory
from assistant.files import attachments
from assistant.operations.attachments import keeping
from assistant.operations.idempotency import Ticket, written_once
from assistant.operations.memories import saving
from assistant.server import schemas
from assistant.server.replies import Json
from assistant.server.routes.callers import Addressed, Calling, Once, PathId

router = APIRouter()
# With the header that makes it a download, these keep a browser from running anything in a file.
_INERT = {
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
}


@dataclass(frozen=True)
class SentFiles:
    uploads: list[attachments.Upload]
    text: str
    ticket: Ticket | None


def _sent(
    request: Request,
    file: Annotated[list[UploadFile], File(max_length=attachments.MOST_FILES)],
    text: Annotated[str, Form()] = "",
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
) -> SentFiles:
    """A repeat is known by its files and text, since a browser encodes the form anew each time."""
    most = attachments.MOST_MB * 10**6
    uploads = [attachments.prepared(each.filename or "", each.file.read(most + 1)) for each in file]
    same = repr((request.url.path, text, [upload.attachment.id for upload in uploads])).encode()
    return SentFiles(uploads, text, Ticket.of(idempotency_key, same) if idempotency_key else None)


Sent = Annotated[SentFiles, Depends(_sent)]


@router.post("/v1/attachments", response_model=Memory)
def add_with_files(caller: Calling, sent: Sent, private: Annotated[bool, Form()] = False) -> Json:
    """Saves a memory with these files, and answers at once. Their text is read afterwards."""
    profile, given = caller.profile(), saving.Edit(private=private)
    [memory] = written_once(
        profile, sent.ticket, lambda: [keeping.add(profile, sent.text, sent.uploads, given).added.memory]
    )
    return Json(memory)


@router.post("/v1/memories/{id}/attachments", response_model=Memory)
def attach(caller: Calling, id: PathId, sent: Sent) -> Json:
    profile = caller.profile()
    [memory] = written_once(profile, sent.ticket, lambda: [keeping.attach(profile, id, sent.uploads)])
    return Json(memory)


@router.get(
    "/v1/memories/{id}/attachments/{name}",
    response_class=Response,
    responses=schemas.text_response(*SUFFIXES),
)
def download(
    caller: Calling,
    id: PathId,
    name: str,
    side: Annotated[int | None, Query(ge=16, le=2000, description="For a smaller JPEG of a picture.")] = None,
) -> Response:
    """`name` is the attachment's id or its name."""
    profile = caller.profile()
    attachment = keeping.named(saving.show(profile, id), name)
    path = keeping.file_of(profile, attachment)
    if side and attachment.type != PDF:
        headers = _INERT | {"Content-Disposition": "attachment"}
        return Response(attachments.thumbnail(path, side), headers=headers, media_type="image/jpeg")
    return FileResponse(path, headers=_INERT, media_type=attachment.type, filename=attachment.name)


@router.delete("/v1/memories/{id}/attachments/{name}", response_model=Memory)
def detach(caller: Calling, ticket: Once, id: PathId, name: str) -> Json:
    profile = caller.profile()
    return Json(written_once(profile, ticket, lambda: [keeping.detach(profile, id, name)])[0])


@router.get("/v1/memories/{id}/proposal", response_model=keeping.Proposal | None)
def show_proposal(caller: Calling, id: PathId) -> Json:
    """The entry that its receipt or appointment card proposes, if it has not been made."""
    profile = caller.profile()
    found = keeping.proposal(profile, keeping.read(profile, id))
    return Json(found and vars(found))


@router.post("/v1/memories/{id}/proposal", response_model=Memory)
def accept_proposal(caller: Calling, ticket: Once, id: PathId, body: Addressed | None = None) -> Json:
    profile = caller.profile(body)
    return Json(written_once(profile, ticket, lambda: [keeping.accept(profile, id)])[0])
