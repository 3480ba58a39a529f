"""Earlier conversations, their steps and what they cost."""

from typing import Annotated

from fastapi import APIRouter, Query

from assistant.operations import conversations
from assistant.server import schemas
from assistant.server.replies import Json, array
from assistant.server.routes.callers import Calling, Paging, PathId

router = APIRouter()


@router.get("/v1/conversations", response_model=list[schemas.ConversationSummary])
def list_conversations(caller: Calling, page: Paging) -> Json:
    """The most recently used first."""
    profile = caller.profile()
    return array(conversations.listed(profile, page.limit, page.offset), conversations.count(profile))


@router.get("/v1/conversations/{id}", response_model=schemas.ConversationBody)
def show_conversation(caller: Calling, id: PathId, page: Paging) -> Json:
    """Its turns, oldest first. `limit` and `offset` count back from the latest."""
    profile = caller.profile()
    ids = conversations.turn_ids(profile, id)
    turns = [conversations.turn(profile, each) for each in reversed(page.cut(ids[::-1]))]
    return Json({"id": id, "turns": turns}, headers={"X-Total-Count": str(len(ids))})


@router.get("/v1/logs", response_model=list[schemas.LoggedStep])
def list_steps(
    caller: Calling, page: Paging, conversation: Annotated[int | None, Query(ge=1, lt=2**63)] = None
) -> Json:
    """The agent's steps, oldest first. `limit` and `offset` count back from the latest."""
    steps = conversations.logged_steps(caller.profile(), conversation, None)
    return array(reversed(page.cut(steps[::-1])), len(steps))


@router.get("/v1/usage", response_model=list[schemas.DailyUsage])
def list_usage(caller: Calling, page: Paging) -> Json:
    return page.of(conversations.usage(caller.profile()))
