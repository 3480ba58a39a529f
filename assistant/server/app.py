"""Puts the routes together, behind the guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio.to_thread
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.exceptions import HTTPException
from starlette.routing import Route

from assistant import __version__
from assistant.core.context import Context
from assistant.profile import Profile
from assistant.server.guards import MOST_ACTIVE, Guard
from assistant.server.mcp_server import MemoryServer
from assistant.server.replies import Json, failure
from assistant.server.routes import (
    attachments,
    chat_apps,
    commands,
    conversations,
    memories,
    overviews,
    talk,
    tools,
    transfer,
)
from assistant.server.schemas import ErrorBody, completed
from assistant.server.state import State
from assistant.server.web import files, settings
from assistant.server.web import routes as web

MOST_MCP_SESSIONS = 200
_ROUTED = talk, chat_apps, memories, attachments, overviews, conversations, transfer, tools, commands


def application(state: State, host: str, runner: commands.Runner) -> FastAPI:
    def profile_for(request: Request | None) -> Profile:
        named = (
            {name: request.query_params.get(name) for name in ("profile", "zone", "lang")} if request else {}
        )
        return state.profiles.open(Context(state.settings(**named)))

    sessions = StreamableHTTPSessionManager(
        MemoryServer(profile_for, read_only=False).server, max_sessions=MOST_MCP_SESSIONS
    )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        anyio.to_thread.current_default_thread_limiter().total_tokens = MOST_ACTIVE
        async with sessions.run():
            yield

    async def refuse(request: Request, error: Exception) -> Json:
        return failure(error, state.first.lang)

    # The pages that show the schema would load scripts from elsewhere.
    app = FastAPI(
        title="assistant",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        responses={"default": {"model": ErrorBody, "description": "A refusal or a failure"}},
    )
    app.state.shared, app.state.runner, app.state.senders = state, runner, {}
    for module in (*_ROUTED, web, settings):
        app.include_router(module.router)
    app.router.routes += files.routes()
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(sessions)))
    app.add_exception_handler(RequestValidationError, refuse)
    app.add_exception_handler(HTTPException, refuse)
    app.add_middleware(Guard, state=state, host=host)
    describe = app.openapi
    app.openapi = lambda: completed(describe())  # type: ignore[method-assign]
    return app
