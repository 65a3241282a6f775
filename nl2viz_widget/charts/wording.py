"""Names of chart types and choices, in the user's language."""

from nl2viz_widget.charts.spec import ChartType, Sort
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
        ("markers", True): tr("Marked the points."),
        ("markers", False): tr("Removed the markers."),
        ("grid", True): tr("Showing the grid lines."),
        ("grid", False): tr("Hid the grid lines."),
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


def overlap(column: str) -> str:
    return tr(
        "The groups of {column} overlap: some rows count in more than one, "
        "so the groups add up to more than the total.",
        column=column,
    )
