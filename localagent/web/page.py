"""The page, and the routes that it calls. Those that are not `async` run in threads."""

import base64
import hashlib
import json
from collections.abc import AsyncIterator
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from localagent.core.errors import LocalAgentError
from localagent.questions.answer import Exchange
from localagent.web import conversations
from localagent.web.desk import LONGEST_QUESTION, Desk, Question
from localagent.web.library import Library
from localagent.web.messages import Asking, as_json, body_of, error_json
from localagent.web.replies import QUOTES_KEPT, answer_json, step_json


class _Turn(BaseModel):
    text: str = Field(min_length=1, max_length=LONGEST_QUESTION)
    mode: Literal["ask", "check", "search"] = "ask"
    indexes: list[str] = []
    conversation: str | None = None


class _Quote(BaseModel):
    sentence: int
    text: str = Field(min_length=1)


class _Opening(BaseModel):
    title: str
    indexes: list[str] = []
    quotes: list[_Quote] = Field([], max_length=QUOTES_KEPT)
    start: int | None = Field(None, ge=0)


class Page:
    def __init__(self, library: Library, desk: Desk) -> None:
        self._library, self._desk = library, desk
        self.routes = [
            Route("/", _whole_page),
            Route("/api/status", self._status),
            Route("/api/indexes", lambda request: as_json(library.described())),
            Route("/api/conversations", lambda request: as_json(conversations.listed())),
            Route("/api/conversations/{name}", _conversation, methods=["GET", "DELETE"]),
            Route("/api/turn", self._turn, methods=["POST"]),
            Route("/api/open", self._open, methods=["POST"]),
            Route("/pdf", self._pdf),
        ]

    async def _status(self, request: Request) -> Response:
        desk = self._desk
        return as_json({"doing": desk.doing, "fault": desk.fault, "waiting": desk.waiting})

    async def _turn(self, request: Request) -> Response:
        """A line of JSON for each step as it is taken, and a last one for the whole turn."""
        turn = await body_of(request, _Turn)
        before = await run_in_threadpool(conversations.earlier_turns, turn.conversation)
        asking = None
        if turn.mode != "search":
            earlier = [Exchange(t["recalled"], t["answer"]) for t in before if t["mode"] == "ask"]
            question = Question(turn.text, earlier, turn.indexes, turn.mode == "check")
            asking = Asking(self._desk, question, request)
        lines = (f"{json.dumps(event)}\n" async for event in self._events(turn, asking))
        return StreamingResponse(lines, media_type="application/x-ndjson")

    async def _events(self, turn: _Turn, asking: Asking | None) -> AsyncIterator[dict[str, Any]]:
        kept = turn.model_dump(exclude={"conversation"})
        try:
            if asking:
                yield {"ahead": asking.ahead}
                async for step in asking.steps():
                    yield {"step": step_json(step)}
                answer = asking.answer()
                kept |= answer_json(answer) | {"steps": [*map(step_json, answer.episode.steps)]}
                kept["recalled"] = answer.exchange.question
            else:
                kept["passages"] = await run_in_threadpool(
                    self._library.search, turn.text, turn.indexes
                )
            name = await run_in_threadpool(conversations.add, turn.conversation, kept)
            yield {"turn": kept, "conversation": name}
        except (LocalAgentError, OSError) as error:
            yield error_json(str(error))
        except ClientDisconnect:
            return

    async def _open(self, request: Request) -> Response:
        one = await body_of(request, _Opening)
        quotes = [(quote.sentence, quote.text) for quote in one.quotes]
        around = self._library.around
        return as_json(await run_in_threadpool(around, one.title, one.indexes, quotes, one.start))

    def _pdf(self, request: Request) -> Response:
        asked = request.query_params
        path = self._library.pdf(asked.get("title", ""), asked.getlist("index"))
        return FileResponse(path, media_type="application/pdf")


def _conversation(request: Request) -> Response:
    if request.method == "DELETE":
        conversations.delete(request.path_params["name"])
        return as_json(None)
    return as_json(conversations.turns_of(request.path_params["name"]))


def _whole_page(request: Request) -> Response:
    """In one piece, so that nothing is served without the token. Only its own script may run."""
    html, style, script = (
        (files("localagent.web") / f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    html = html.replace("<style></style>", f"<style>{style}</style>")
    html = html.replace("<script></script>", f"<script>{script}</script>")
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
