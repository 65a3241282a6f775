"""Every request to a model is made here, and holds only what the sharing policy let through."""

import asyncio
import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from nl2viz_widget.core import work
from nl2viz_widget.core.errors import ModelError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Step
from nl2viz_widget.llm import failures, quirks
from nl2viz_widget.llm.completion import Completion
from nl2viz_widget.llm.endpoint import connect, current_endpoint
from nl2viz_widget.llm.sharing import Shared

if TYPE_CHECKING:
    from openai import APIStatusError, AsyncOpenAI

# No output limit is asked for at first. This one is, when the server's own went on thinking.
ROOM_TO_THINK = 32_000
BUSY_STATUSES = (429, 502, 503, 529)
LONGEST_PAUSE_SECONDS = 5.0
TEXTS_PER_EMBEDDING_REQUEST = 128

Listener = Callable[[Completion, str], None]


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: Shared


class Model:
    """The named model for the length of one turn. `log` gets the body of each request."""

    def __init__(self, log: list[dict[str, Any]]) -> None:
        if not settings.model:
            raise ModelError(tr("No model is named. Name one with nv.configure(model=...)."))
        self.name, self.embedding_name = settings.model, settings.embedding_model
        self.endpoint = current_endpoint()
        self._log = log

    async def complete(
        self,
        step: Step,
        messages: Sequence[Message],
        *,
        tools: Sequence[dict[str, Any]] = (),
        schema: dict[str, Any] | None = None,
        listener: Listener | None = None,
    ) -> Completion:
        """`tools` and `schema` are wishes: the prompt must say the same in words."""
        body: quirks.Body = {
            "model": self.name,
            "messages": [message._asdict() for message in messages],
            "temperature": 0,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if tools:
            body["tools"] = list(tools)
        if schema:
            wanted = {"name": "reply", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": wanted}
        client = await work.blocking(connect, self.endpoint)
        with failures.explained(self.endpoint, self.name):
            completion = await self._negotiate(client, body, listener)
            if completion.only_thought:
                step.tokens += completion.tokens
                body["max_tokens"] = ROOM_TO_THINK
                completion = await self._negotiate(client, body, listener)
        step.tokens += completion.tokens
        if completion.finish_reason == "content_filter":
            raise ModelError(tr("The server's content filter stopped the reply. Use other words."))
        return completion

    async def embed(self, step: Step, texts: Sequence[Shared]) -> list[list[float]]:
        client = await work.blocking(connect, self.endpoint)
        vectors: list[list[float]] = []
        for start in range(0, len(texts), TEXTS_PER_EMBEDDING_REQUEST):
            batch = list(texts[start : start + TEXTS_PER_EMBEDDING_REQUEST])
            body: quirks.Body = {
                "model": self.embedding_name,
                "input": batch,
                "encoding_format": "float",
            }
            self._log.append(body)
            with failures.explained(self.endpoint, self.embedding_name):
                async with asyncio.timeout(settings.model_timeout or None):
                    reply = await client.embeddings.create(**body)
                rows = sorted(reply.data, key=lambda row: row.index or 0)
                vectors += [list(rows[number].embedding) for number in range(len(batch))]
                step.tokens += getattr(reply.usage, "total_tokens", 0) or 0
        return vectors

    async def _negotiate(
        self, client: "AsyncOpenAI", wish: quirks.Body, listener: Listener | None
    ) -> Completion:
        """Ask again without whatever the server refuses. Each round gives up something."""
        from openai import APIStatusError

        known = quirks.refused_by[self.endpoint, self.name]
        refused, guessed, paused = set(known), set[str](), False
        while True:
            body = quirks.without(refused | guessed, wish)
            try:
                completion = await self._request(client, body, listener)
            except APIStatusError as error:
                status, complaint = error.status_code, str(error.body)
                too_long = failures.is_too_long(complaint) and "max_tokens" not in body
                if status in BUSY_STATUSES and not paused and (pause := _pause(error)) is not None:
                    paused = True
                    await asyncio.sleep(pause)
                elif status not in quirks.REFUSING_STATUSES or too_long:
                    raise
                elif named := quirks.named_in(complaint, body):
                    refused |= named
                elif status != 404 and (extras := quirks.extras_of(body)):
                    # A server error may be a passing one, so nothing is learnt from it.
                    (guessed if status >= 500 else refused).update(extras)
                else:
                    raise
            else:
                known |= refused
                return completion

    async def _request(
        self, client: "AsyncOpenAI", body: quirks.Body, listener: Listener | None
    ) -> Completion:
        from openai import APIError

        completion, patience = Completion(), settings.model_timeout or None

        def take(chunk: dict[str, Any]) -> None:
            if (piece := completion.add(chunk)) and listener:
                listener(completion, piece)

        self._log.append(body)
        async with asyncio.timeout(patience) as silence:
            reply: Any = await client.chat.completions.create(**body)
            if not body.get("stream"):
                take(reply.to_dict(warnings=False))
                return completion
            async with reply as stream:
                if "event-stream" not in stream.response.headers.get("content-type", ""):
                    for chunk in _chunks_in(await stream.response.aread()):
                        if error := chunk.get("error"):
                            raise APIError(str(error), stream.response.request, body=error)
                        take(chunk)
                    return completion
                async for chunk in stream:
                    take(chunk.to_dict(warnings=False))
                    if completion.runaway:
                        break
                    silence.reschedule(patience and asyncio.get_running_loop().time() + patience)
        return completion


def _chunks_in(body: bytes) -> list[dict[str, Any]]:
    """A server may ignore `stream`, or stream under another content type."""
    if not body.startswith(b"data:"):
        return [json.loads(body)]
    events = (line.removeprefix(b"data:").strip() for line in body.splitlines())
    return [json.loads(event) for event in events if event.startswith(b"{")]


def _pause(error: "APIStatusError") -> float | None:
    """How long to wait before one more try; None if that is too long to keep the user waiting."""
    asked = error.response.headers.get("retry-after", "")
    seconds = float(asked) if asked.isdecimal() else 1.0
    return seconds if seconds <= LONGEST_PAUSE_SECONDS else None
