"""Step 6, the model's branch: does the SQL mean what was asked?"""

from collections.abc import Sequence
from typing import NamedTuple

from nl2viz_widget.core.errors import ModelError
from nl2viz_widget.core.text import tr
from nl2viz_widget.llm import failures
from nl2viz_widget.llm.client import Message
from nl2viz_widget.llm.sharing import Shared
from nl2viz_widget.nl2sql.inquiry import Inquiry
from nl2viz_widget.nl2sql.plan import Proposal
from nl2viz_widget.nl2sql.reply import Unusable, json_objects

MOST_TRIES = 2
LONGEST_REASON = 500

# The reason comes first, so that the score follows from it.
SCHEMA = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, "score": {"type": "number"}},
    "required": ["reason", "score"],
    "additionalProperties": False,
}


class Verdict(NamedTuple):
    score: float
    reason: Shared


async def check(inquiry: Inquiry, proposal: Proposal, rows: Sequence[Shared]) -> Verdict:
    """The model sees the SQL as it wrote it, without the stored spellings that were put in."""
    echo = inquiry.policy.echo
    messages = inquiry.opening(
        "checker", "check", sql=echo(proposal.sql), kind=echo(proposal.chart), rows=rows
    )
    with inquiry.turn.step("check") as step:
        for _ in range(MOST_TRIES):
            completion = await inquiry.model.complete(step, messages, schema=SCHEMA)
            if found := _read(completion.text):
                step.detail = f"{found[0]:g}: {found[1]}"
                return Verdict(found[0], echo(found[1]))
            if completion.cut_off:
                raise failures.cut_off()
            said = echo(completion.text[:LONGEST_REASON].strip() or "(nothing)")
            messages += [Message("assistant", said), Message("user", inquiry.prompt("verdict"))]
    raise ModelError(
        tr(
            "The model could not check its own query, so it is not shown. Ask again, or name a "
            "stronger model. The query was:\n{sql}",
            sql=proposal.sql,
        )
    )


def _read(text: str) -> tuple[float, str] | None:
    try:
        verdict = json_objects(text)[-1]
        score = float(verdict["score"])
    except (Unusable, LookupError, TypeError, ValueError, OverflowError):
        return None
    return (score, str(verdict.get("reason") or "")[:LONGEST_REASON]) if 0 <= score <= 1 else None
