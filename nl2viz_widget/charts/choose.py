"""The types of chart that suit a result, best first, as an analyst would rank them."""

import numpy as np

from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.spec import ChartType
from nl2viz_widget.charts.variables import Variable

FEW = 6
MOST_SERIES = 20
MOST_PANELS = 12
# Measures whose sizes differ by more than this cannot share an axis.
SAME_SCALE = 15


def suitable_types(rows: Rows) -> list[ChartType]:
    dimensions, measures = rows.dimensions, rows.measures
    if len(rows.frame) == 1 and not dimensions and len(measures) <= FEW:
        return ["number", "bar"] if len(measures) > 1 else ["number"]
    if not measures:
        return ["number"] if rows.frame.size == 1 else ["table", "bar"]
    if len(dimensions) > 3 or (len(dimensions) > 1 and len(rows.variables) > 5):
        return ["table"]
    if not dimensions:
        return _of_measures(rows, measures)
    if time := next((d for d in dimensions if _is_time_line(d)), None):
        return _over_time(rows, time)
    repeats = rows.frame.duplicated([d.name for d in dimensions]).mean()
    if repeats > 0.6:
        return ["box", "histogram"] if len(measures) == 1 else _of_measures(rows, measures)
    if len(dimensions) == 1:
        return _by_category(rows, dimensions[0])
    return _by_categories(rows)


def runs_along(form: ChartType, x: Variable) -> bool:
    """Whether this type joins the values of x, and their order means something."""
    return form in ("line", "area", "combo") and (x.periodic or (x.is_continuous and x.ordinal))


def scales_differ(rows: Rows, measures: list[Variable]) -> bool:
    if len({(measure.percent, measure.unit) for measure in measures}) > 1:
        return True
    sizes = [np.abs(measure.numbers(rows.frame[measure.name])) for measure in measures]
    largest = [top for size in sizes if (top := size[np.isfinite(size)].max(initial=0))]
    return len(largest) > 1 and bool(max(largest) > SAME_SCALE * min(largest))


def _is_time_line(variable: Variable) -> bool:
    return variable.periodic and not (variable.order and len(variable.order) <= 7)


def _of_measures(rows: Rows, measures: list[Variable]) -> list[ChartType]:
    if len(measures) == 1:
        return ["histogram", "box"]
    steps = np.diff(measures[0].numbers(rows.frame[measures[0].name]))
    if len(steps) >= 20 and steps[0] > 0 and np.allclose(steps, steps[0]):
        return ["line", "scatter"]
    if len(measures) == 2:
        return ["scatter", "heatmap"]
    if len(measures) == 3:
        return ["bubble", "correlation"]
    return ["table", "correlation"]


def _over_time(rows: Rows, time: Variable) -> list[ChartType]:
    others = [d for d in rows.dimensions if d is not time]
    if rows.frame.duplicated([d.name for d in rows.dimensions]).mean() > 0.3:
        return ["scatter", "box"] if time.is_time else ["box", "scatter"]
    if others and all(d.periodic and not d.is_time for d in rows.dimensions):
        cycles = len(others) == 1 and rows.distinct(others[0]) > FEW
        return ["heatmap", "line"] if cycles else ["line", "heatmap"]
    if any(rows.distinct(d) > max(MOST_SERIES, len(rows.frame) / 2) for d in others):
        return ["table", "scatter"]
    if rows.whole and rows.distinct(time) <= 2:
        return ["bar", "line"]
    if not others and len(rows.measures) == 2 and scales_differ(rows, rows.measures):
        return ["combo", "line"] if len(rows.frame) <= 60 else ["line", "scatter"]
    return ["line", "area", "heatmap"] if others else ["line", "bar", "area"]


def _by_category(rows: Rows, category: Variable) -> list[ChartType]:
    measures, count = rows.measures, len(rows.frame)
    if len(measures) > FEW:
        return ["table", "heatmap"]
    if category.is_number and category.ordinal and count > 30:
        return ["line", "scatter"] if rows.distinct(category) == count else ["scatter", "line"]
    if len(measures) > 1:
        many = count > 30 and len(measures) == 2 and not rows.ordered
        return ["scatter", "bar"] if many else ["bar", "scatter"]
    values = measures[0].numbers(rows.frame[measures[0].name])
    if not measures[0].additive or (values < 0).any() or count < 2:
        return ["bar", "line"] if category.ordinal else ["bar", "table"]
    if measures[0].percent and count <= FEW:
        return ["donut", "bar"]
    return ["bar", "donut"] if count <= 10 else ["bar", "treemap"]


def _by_categories(rows: Rows) -> list[ChartType]:
    sizes = sorted(rows.distinct(dimension) for dimension in rows.dimensions)
    if len(sizes) == 3:
        return ["bar", "sankey"] if sizes[1] <= MOST_PANELS else ["table", "sankey"]
    if len(rows.measures) > 1 and sizes[1] == len(rows.frame):
        return ["scatter", "table"]
    first = rows.dimensions[0]
    if first.is_number and first.ordinal and sizes[0] <= 8 and rows.distinct(first) > 30:
        return ["line", "heatmap"]
    if sizes[0] <= 8 or sizes[1] == len(rows.frame):
        return ["bar", "heatmap"]
    return ["heatmap", "bar"]
