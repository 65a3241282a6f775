"""Chat by function calling: a model's calls are validated, then tried in order on a copy."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from nl2viz_widget.core import work
from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.subject import S, Subject
from nl2viz_widget.core.text import tr
from nl2viz_widget.llm.sharing import Shared
from nl2viz_widget.llm.sharing.policy import Policy
from nl2viz_widget.nl2sql.attempt import Attempt
from nl2viz_widget.nl2sql.inquiry import Inquiry
from nl2viz_widget.nl2sql.plan import Proposal
from nl2viz_widget.nl2sql.reply import faults_of


class BadCall(Exception):
    """`error` is for the user, and may quote the data. `reason` is for the model."""

    def __init__(self, error: ToolError, reason: Shared) -> None:
        self.error, self.reason = error, reason

    def as_attempt(self, proposal: Proposal) -> Attempt:
        return Attempt(proposal, fault="call", reason=self.reason, error=self.error)


async def try_calls(inquiry: Inquiry, subject: Subject[Any, Any], proposal: Proposal) -> Attempt:
    try:
        with inquiry.turn.step("apply"):
            validate(inquiry.policy, subject, proposal.calls)
            await work.blocking(apply, inquiry.policy, subject, inquiry.turn.state, proposal.calls)
    except BadCall as bad:
        return bad.as_attempt(proposal)
    return Attempt(proposal, score=1, calls=proposal.calls)


def validate(policy: Policy, subject: Subject[Any, Any], calls: Sequence[ToolCall]) -> None:
    """The tools that are not offered to a model do not exist for it."""
    for call in calls:
        tool = subject.tools.get(call.name)
        try:
            if tool and tool.for_model:
                tool.arguments.model_validate(call.arguments)
                continue
            fault = f"there is no tool {call.name[:80]}"
        except ValidationError as error:
            fault = f"{call.name}: {faults_of(error)}"
        message = tr(
            "The model made a bad call ({fault}). Ask in other words, or name a stronger model.",
            fault=fault,
        )
        raise BadCall(ToolError(message), policy.echo(policy.secrets.conceal(fault)))


def apply(policy: Policy, subject: Subject[S, Any], state: S, calls: Sequence[ToolCall]) -> S:
    try:
        return subject.apply(state, calls).state
    except ToolError as error:
        raise BadCall(error, policy.reason(error)) from None
