"""The registry of a chart's tools, and the types of their arguments."""

from typing import Annotated, Any

from pydantic import Field

from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.tools import Change, Toolbox

Text = Annotated[str, Field(max_length=500)]
Texts = Annotated[list[Text], Field(max_length=100)]
Changed = Change[ChartState]

tools: Toolbox[ChartState] = Toolbox()


def given(**arguments: Any) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}
