"""One reply, put together from a stream's chunks, however the server shapes them."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

# Past these, a model is going round in circles.
MOST_TEXT = 100_000
MOST_CHUNKS = 200_000

_TAG = "(?:think|thinking|thought|reasoning)"
_THOUGHT = re.compile(rf"<{_TAG}>.*?(?:</{_TAG}>|\Z)", re.DOTALL)
# Some chat templates put the opening tag in the prompt, so that only the closing one comes back.
_END_OF_THOUGHT = re.compile(rf"</{_TAG}>")


@dataclass
class RawCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass
class Completion:
    content: str = ""
    calls: list[RawCall] = field(default_factory=list)
    finish_reason: str = ""
    prompt_tokens: int = 0
    tokens: int = 0
    _chunks: int = 0
    _call_at: dict[int, RawCall] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """The content without the model's thoughts, which may hold drafts of the answer."""
        return _END_OF_THOUGHT.split(_THOUGHT.sub("", self.content))[-1]

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == "length" or self.runaway

    @property
    def runaway(self) -> bool:
        return len(self.content) > MOST_TEXT or self._chunks > MOST_CHUNKS

    @property
    def only_thought(self) -> bool:
        """The whole output limit went on thinking."""
        return self.finish_reason == "length" and not self.text.strip() and not self.calls

    def add(self, chunk: dict[str, Any]) -> str:
        """Take in a chunk, or a whole reply that was not streamed. Returns the new content."""
        self._chunks += 1
        if usage := chunk.get("usage"):
            self.prompt_tokens = int(usage.get("prompt_tokens") or 0)
            self.tokens = self.prompt_tokens + int(usage.get("completion_tokens") or 0)
        choice = (chunk.get("choices") or [{}])[0]
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        delta = choice.get("delta") or choice.get("message") or {}
        for part in delta.get("tool_calls") or ():
            self._add_to_call(part)
        content = delta.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        content = content.encode(errors="replace").decode()  # JSON lets half a character through
        self.content += content
        return content

    def _add_to_call(self, part: dict[str, Any]) -> None:
        """Some servers give no index, and some give every call the index 0."""
        function, index = part.get("function") or {}, part.get("index") or 0
        name, its_id = function.get("name") or "", part.get("id") or ""
        call = self._call_at.get(index)
        if call is None or (name and call.name and not (its_id and its_id == call.id)):
            call = self._call_at[index] = RawCall(its_id)
            self.calls.append(call)
        call.name = call.name or name
        arguments = function.get("arguments") or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
