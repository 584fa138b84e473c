"""What every route shares: a request's body, an error, and a question that is being answered."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from localagent.core.episode import Step
from localagent.core.errors import LocalAgentError
from localagent.questions.answer import Answer
from localagent.system.files import MEGABYTE
from localagent.web.desk import Desk, Question, Stopped

LARGEST_BODY = MEGABYTE
_RETRY_SECONDS = 5
_Body = TypeVar("_Body", bound=BaseModel)


def as_json(value: object, status: int = 200) -> Response:
    """In ASCII, since a file's name need not be valid Unicode."""
    return Response(json.dumps(value), status, media_type="application/json")


def error_json(message: str) -> dict[str, dict[str, str]]:
    """In the form that OpenAI's clients read."""
    return {"error": {"message": message, "type": "invalid_request_error"}}


def refusal(status: int, message: str) -> Response:
    response = as_json(error_json(message), status)
    if status == 429:
        response.headers["Retry-After"] = str(_RETRY_SECONDS)
    return response


async def body_of(request: Request, form: type[_Body]) -> _Body:
    too_large = HTTPException(413, f"The request is over {LARGEST_BODY // MEGABYTE} MB. Send less.")
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        raise too_large
    data = bytearray()
    async for piece in request.stream():
        data += piece
        if len(data) > LARGEST_BODY:
            raise too_large
    try:
        return form.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "The body"
        raise LocalAgentError(f"{where}: {first['msg']}. docs/serving.md gives the form.") from None


class Asking:
    """A question in the desk's queue. It is stopped when its client leaves."""

    def __init__(self, desk: Desk, question: Question, request: Request) -> None:
        loop, self._steps = asyncio.get_running_loop(), asyncio.Queue[Step | None]()

        def put(step: Step | None) -> None:
            loop.call_soon_threadsafe(self._steps.put_nowait, step)

        self.ahead, self._ticket = desk.waiting, desk.submit(question, put)
        self._ticket.answer.add_done_callback(lambda _: put(None))
        self._watch = asyncio.create_task(self._stop_on_leaving(request))

    async def steps(self) -> AsyncIterator[Step]:
        """When they end, the `answer` is ready."""
        try:
            while step := await self._steps.get():
                yield step
        finally:
            self._ticket.stop()
            self._watch.cancel()

    def answer(self) -> Answer:
        done = self._ticket.answer
        if done.cancelled() or isinstance(done.exception(), Stopped):
            raise ClientDisconnect
        return done.result()

    async def _stop_on_leaving(self, request: Request) -> None:
        while (await request.receive())["type"] != "http.disconnect":
            continue
        self._ticket.stop()
