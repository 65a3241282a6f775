"""Step 4: one streamed call classifies, rewrites and plans. Repairs go on from it."""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from nl2viz_widget.core.choices import Choice, ToolCall
from nl2viz_widget.core.errors import ModelError, NeedsClarification
from nl2viz_widget.core.text import tr
from nl2viz_widget.llm import failures
from nl2viz_widget.llm.client import Message
from nl2viz_widget.llm.completion import Completion
from nl2viz_widget.llm.sharing import Shared
from nl2viz_widget.llm.sharing.secrets import STAND_IN
from nl2viz_widget.nl2sql.inquiry import Inquiry
from nl2viz_widget.nl2sql.narration import Narrator
from nl2viz_widget.nl2sql.reply import Reply, Unusable, read_head, read_reply

MOST_TRIES = 3
MOST_CHOICES = 5
LONGEST_TITLE = 200
LONGEST_QUESTION = 500
LONGEST_ECHO = 8000
# No tokenizer packs this many characters into a token, so such a count means a cut prompt.
CHARACTERS_PER_TOKEN = 7

Fault = Literal["form", "call", "sql", "place", "check", "doubt"]


class Proposal(NamedTuple):
    """A valid reply, in the terms of the user's side: its stand-ins have their values back."""

    text: str
    calls: Sequence[ToolCall] = ()
    # Still as the model wrote it.
    sql: str = ""
    question: str = ""
    title: str = ""
    chart: str = ""
    new: bool = False

    @property
    def acts(self) -> bool:
        return bool(self.sql or self.calls)


class Planner:
    """The dialogue with the model about one message."""

    def __init__(
        self, inquiry: Inquiry, opening: list[Message], tools: Sequence[dict[str, Any]]
    ) -> None:
        self._inquiry, self._messages, self._tools = inquiry, opening, tools
        self._narrator = Narrator(inquiry.turn.emit, inquiry.policy)

    async def propose(self, step_name: str, needs_sql: bool) -> Proposal:
        """Raises NeedsClarification when the model asks back."""
        inquiry = self._inquiry
        with inquiry.turn.step(step_name) as step:
            for _ in range(MOST_TRIES):
                completion = await inquiry.model.complete(
                    step, self._messages, tools=self._tools, listener=self._narrator.hear
                )
                was_cut = self._prompt_was_cut(completion)
                self._messages.append(Message("assistant", self._echo(completion)))
                try:
                    return self._proposal(completion, needs_sql)
                except Unusable as error:
                    if completion.cut_off:
                        raise failures.cut_off() from None
                    if was_cut:
                        raise failures.PromptTooLong from None
                    step.detail = str(error)
                    self.object("form", inquiry.policy.echo(step.detail))
        raise ModelError(
            tr(
                "The model gave no usable answer in {count} tries: {reason}. Ask in other words, "
                "or name a stronger model.",
                count=MOST_TRIES,
                reason=step.detail,
            )
        )

    def object(self, fault: Fault, reason: Shared) -> None:
        """Tell the model what was wrong with its last reply."""
        prompt = self._inquiry.prompt("retry", fault=Shared(fault), reason=reason)
        self._messages.append(Message("user", prompt))

    def _proposal(self, completion: Completion, needs_sql: bool) -> Proposal:
        reply = read_reply(completion)
        # More calls might have followed, and so might the rest of a sentence.
        if completion.cut_off and not reply.sql:
            raise Unusable("it was cut off")
        if reply.kind == "analysis" and not reply.sql.strip():
            if needs_sql:
                raise Unusable('its JSON must have "sql"')
            if not (reply.calls or reply.chart):
                raise Unusable("it has neither a query nor a call")
        if reply.kind == "chat" and not read_head(completion.text).prose.strip():
            raise Unusable("it says nothing")
        text = self._narrator.finish(completion)
        if reply.kind == "clarify":
            raise NeedsClarification(text or tr("Which of these do you mean?"), _choices(reply))
        if reply.kind == "chat":
            return Proposal(text or tr("Ask a question about the data, and I will compute it."))
        reveal = self._inquiry.policy.secrets.reveal
        chart = [ToolCall(name="set_kind", arguments={"kind": reply.chart})] if reply.chart else []
        return Proposal(
            text,
            [call.but(arguments=reveal(call.arguments)) for call in (*chart, *reply.calls)],
            reply.sql.strip(),
            reveal(reply.question[:LONGEST_QUESTION]),
            reply.title[:LONGEST_TITLE] if self._narrator.may_show(reply.title) else "",
            reply.chart,
            reply.new,
        )

    def _echo(self, completion: Completion) -> Shared:
        """Function calls go back as text, which a server without tools takes too."""
        calls = [{"name": call.name, "arguments": call.arguments} for call in completion.calls]
        written = completion.text.strip() + (f"\n{json.dumps({'calls': calls})}" if calls else "")
        return self._inquiry.policy.echo(written[:LONGEST_ECHO] or "(nothing)")

    def _prompt_was_cut(self, completion: Completion) -> bool:
        """Servers cut to a context of 512 tokens or more; a smaller count is not a real one."""
        sent = sum(len(message.content) for message in self._messages)
        return 500 <= completion.prompt_tokens < sent / CHARACTERS_PER_TOKEN


def _choices(reply: Reply) -> list[Choice]:
    texts = (text.strip() for text in reply.choices if not STAND_IN.search(text))
    whole = [text for text in dict.fromkeys(texts) if 0 < len(text) <= LONGEST_QUESTION]
    return [Choice(text, shareable=True) for text in whole[:MOST_CHOICES]]
