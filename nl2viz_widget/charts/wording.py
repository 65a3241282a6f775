"""Names of chart types and choices, in the user's language."""

import datetime as dt
import math
from contextlib import suppress

from nl2viz_widget.charts.spec import ChartType, Sort
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr


def a_chart(kind: ChartType) -> str:
    return {
        "bar": tr("a bar chart"),
        "line": tr("a line chart"),
        "area": tr("an area chart"),
        "pie": tr("a pie chart"),
        "donut": tr("a donut"),
        "scatter": tr("a scatter plot"),
        "bubble": tr("a bubble chart"),
        "histogram": tr("a histogram"),
        "box": tr("a box plot"),
        "heatmap": tr("a heatmap"),
        "correlation": tr("a correlation matrix"),
        "combo": tr("a bar and line chart"),
        "treemap": tr("a treemap"),
        "sankey": tr("a sankey diagram"),
        "funnel": tr("a funnel"),
        "table": tr("a table"),
        "number": tr("a single number"),
    }[kind]


def layout(name: str, value: object) -> str:
    return {
        ("stack", "none"): tr("Unstacked the series."),
        ("stack", "stacked"): tr("Stacked the series."),
        ("stack", "percent"): tr("Stacked the series to 100%."),
        ("horizontal", True): tr("Made it horizontal."),
        ("horizontal", False): tr("Made it vertical."),
        ("small_multiples", True): tr("Gave each series its own panel."),
        ("small_multiples", False): tr("Put the series in one panel."),
        ("smooth", True): tr("Smoothed the lines."),
        ("smooth", False): tr("Straightened the lines."),
    }[name, value]


def sort(order: Sort) -> str:
    return {
        ("value", True): tr("Sorted by value, largest first."),
        ("value", False): tr("Sorted by value, smallest first."),
        ("label", True): tr("Sorted by label, last first."),
        ("label", False): tr("Sorted by label."),
        ("query", True): tr("Reversed the query's order."),
        ("query", False): tr("Kept the query's order."),
    }[order.by, order.descending]


def limit(given: float | str) -> float | str | None:
    """A place on an axis: a number, an ISO date, or None for "auto"."""
    if given == "auto":
        return None
    with suppress(ValueError):
        if math.isfinite(number := float(given)):
            return number
    with suppress(ValueError):
        return dt.datetime.fromisoformat(str(given)).replace(tzinfo=None).isoformat()
    raise ToolError(tr("{text!r} is neither a number nor a date such as 2025-03-31.", text=given))
