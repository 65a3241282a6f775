"""One proposal of the model's, and how it fared."""

from collections.abc import Sequence
from dataclasses import dataclass

from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.llm.sharing import Shared
from nl2viz_widget.nl2sql.plan import Fault, Proposal


@dataclass(frozen=True)
class Attempt:
    proposal: Proposal
    score: float = 0
    calls: Sequence[ToolCall] = ()
    # What the model is told, if it is asked again.
    fault: Fault = "check"
    reason: Shared = Shared("")  # noqa: RUF009  (a NewType returns its argument)
    # What the user is told in place of a chart, if it comes to this attempt.
    error: NL2VizError | None = None
