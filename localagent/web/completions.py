"""OpenAI's chat API, for the programs that speak it. The last message is the question."""

import json
import time
import uuid
from collections.abc import AsyncIterator
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from localagent.core.errors import LocalAgentError
from localagent.questions.answer import Answer, Exchange
from localagent.web.desk import LONGEST_QUESTION, Desk, Question
from localagent.web.messages import Asking, as_json, body_of, error_json
from localagent.web.replies import answer_json, as_text, inert

MODEL = {"id": "localagent", "object": "model", "created": 0, "owned_by": "localagent"}


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    role: str
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        parts = self.content if isinstance(self.content, list) else [_Part(text=self.content or "")]
        return " ".join(part.text for part in parts).strip()


class _Streaming(BaseModel):
    include_usage: bool = False


class _Chat(BaseModel):
    model: str = "localagent"
    messages: list[_Message] = Field(min_length=1)
    stream: bool | None = None
    stream_options: _Streaming | None = None


class Completions:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.routes = [
            Route("/v1/models", lambda request: as_json({"object": "list", "data": [MODEL]})),
            Route("/v1/models/localagent", lambda request: as_json(MODEL)),
            Route("/v1/chat/completions", self._complete, methods=["POST"]),
        ]

    async def _complete(self, request: Request) -> Response:
        chat = await body_of(request, _Chat)
        if chat.model != MODEL["id"]:
            raise HTTPException(404, f"There is no model {chat.model!r}. Ask for 'localagent'.")
        asking = Asking(self._desk, _question(chat.messages), request)
        head = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "created": int(time.time()),
            "model": chat.model,
        }
        if chat.stream:
            chunks = _chunks(
                asking, bool(chat.stream_options and chat.stream_options.include_usage)
            )
            head["object"] = "chat.completion.chunk"
            return StreamingResponse(_events(head, chunks), media_type="text/event-stream")
        async for _ in asking.steps():
            continue
        answer = asking.answer()
        message = {"role": "assistant", "content": as_text(answer)}
        return as_json(
            head
            | {
                "object": "chat.completion",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": _usage(answer),
                "localagent": answer_json(answer),
            }
        )


def _question(messages: list[_Message]) -> Question:
    talk = [message for message in messages if message.role in ("user", "assistant")]
    if not talk or talk[-1].role != "user":
        raise LocalAgentError("The last message must be the user's question.")
    earlier = [
        Exchange(" ".join(one.text[:LONGEST_QUESTION].split()), reply.text.partition("\n\n")[0])
        for one, reply in pairwise(talk)
        if (one.role, reply.role) == ("user", "assistant")
    ]
    return Question(talk[-1].text, earlier)


async def _chunks(asking: Asking, with_usage: bool) -> AsyncIterator[dict[str, Any]]:
    """The steps come as reasoning, which many chat windows show apart from the reply."""

    def chunk(finish_reason: str | None = None, **delta: str) -> dict[str, Any]:
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield chunk(role="assistant", content="")
    async for step in asking.steps():
        yield chunk(reasoning_content=inert(f"{step.thought} {step.action} {step.observation}\n\n"))
    answer = asking.answer()
    yield chunk(content=as_text(answer))
    yield chunk("stop") | {"localagent": answer_json(answer)}
    if with_usage:
        yield {"choices": [], "usage": _usage(answer)}


async def _events(
    head: dict[str, Any], chunks: AsyncIterator[dict[str, Any]]
) -> AsyncIterator[str]:
    try:
        async for chunk in chunks:
            yield f"data: {json.dumps(head | chunk)}\n\n"
    except (LocalAgentError, OSError) as error:
        yield f"data: {json.dumps(error_json(str(error)))}\n\n"
    except ClientDisconnect:
        return
    yield "data: [DONE]\n\n"


def _usage(answer: Answer) -> dict[str, int]:
    """The planner's tokens."""
    steps = answer.episode.steps
    read, written = sum(s.tokens_read for s in steps), sum(s.tokens_written for s in steps)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
