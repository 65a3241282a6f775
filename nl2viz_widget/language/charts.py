"""Any message to a chart becomes tool calls: a question, a follow-up, a style, or a mix of them."""

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.turn import Plan, Turn
from nl2viz_widget.language.parsing import Parser, check_length
from nl2viz_widget.language.questions import Asking
from nl2viz_widget.language.style import restyle
from nl2viz_widget.query.walk import is_aggregated

_SUMMARIES_OF_ROWS = ("histogram", "box")


def interpret(turn: Turn[ChartState], chart: Chart) -> Plan:
    check_length(turn.message)
    plan = restyle(turn, chart)
    if plan is not None and not _needs_rows(turn.state, plan):
        return plan
    return Asking(turn, chart).plan()


def is_follow_up(turn: Turn[ChartState], chart: Chart) -> bool:
    """Whether the message makes sense only on top of the chart."""
    try:
        check_length(turn.message)
        if restyle(turn, chart) is not None:
            return True
        sheet = Parser(turn, chart).parse(turn.message)[0]
    except NL2VizError:
        return False
    # In the chat, "average price" changes the measure. In a cell of its own it is a question.
    names_measure = any(t.end and sheet.schema.is_measure(t.term) for t in sheet.things)
    refers_back = sheet.cues & {"instead", "also", "only", "earlier"} or sheet.removed
    follows = sheet.follows and bool(refers_back or not names_measure)
    return (follows or sheet.refers) and not sheet.doubts


def _needs_rows(state: ChartState, plan: Plan) -> bool:
    """A histogram or a box plot of totals would say nothing: it needs the rows behind them."""
    reading = state.query and state.query.reading
    kinds = [c.arguments.get("kind") for c in plan.calls if c.name == "set_kind"]
    return bool(reading and is_aggregated(reading) and set(kinds) & set(_SUMMARIES_OF_ROWS))
