"""A rule takes its pieces from a clause and gives tool calls. With None, it takes nothing."""

from collections.abc import Callable

from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.scene import Scene

Calls = list[ToolCall] | None
Rule = Callable[[Clause, Scene], Calls]
