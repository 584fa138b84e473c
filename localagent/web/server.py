"""The web server: its routes, its errors, and its socket."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from localagent.core.errors import LocalAgentError
from localagent.web.completions import Completions
from localagent.web.conversations import NoConversation
from localagent.web.desk import Busy, Desk
from localagent.web.guard import Guard
from localagent.web.library import Library, NotIndexed
from localagent.web.messages import refusal
from localagent.web.page import Page

_STATUS: dict[type, int] = {Busy: 429, NotIndexed: 404, NoConversation: 404}


def listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise LocalAgentError(
            f"Cannot listen on {host}, port {port}: {cause}. Give another --port or --host."
        ) from None


def server_for(library: Library, desk: Desk, host: str, token: str) -> uvicorn.Server:
    """It logs no requests, since their addresses hold the token."""

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        desk.open()
        yield
        await run_in_threadpool(desk.close)

    app = Starlette(
        routes=[*Page(library, desk).routes, *Completions(desk).routes],
        exception_handlers=dict.fromkeys(
            (LocalAgentError, OSError, HTTPException, ClientDisconnect), _refused
        ),
        lifespan=lifespan,
    )
    config = uvicorn.Config(
        Guard(app, host, token),
        log_level="critical",
        access_log=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    return refusal(500 if isinstance(error, OSError) else _STATUS.get(type(error), 400), str(error))
