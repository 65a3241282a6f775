"""Results that lack a column which their chart needs, and get it here."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sqlglot import exp

from nl2viz_widget.charts.labels import distinct_labels
from nl2viz_widget.charts.reduce.bins import bins_for
from nl2viz_widget.charts.reduce.sql import column, grouped, named, over, select_from, sql
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.spec import Chosen, Kind
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.text import tr

ROW_NUMBER = "row #"
DENSITY_BINS = 24

_OF_CATEGORIES = ("bar", "pie", "funnel", "treemap", "line", "area", "combo", "heatmap", "sankey")


def reshaped(rows: Rows, kind: Kind, chosen: Chosen, notes: list[str]) -> Rows:
    dimensions, measures = rows.dimensions, rows.measures
    if not measures and not chosen.y and kind in _OF_CATEGORIES:
        notes.append(tr("The result holds no measure, so its rows are counted."))
        return _counted(rows, dimensions[:3])
    if len(rows.frame) == 1 and not dimensions and kind in _OF_CATEGORIES[:4]:
        return _melted(rows)
    if kind == "heatmap" and len(dimensions) == 1 and len(measures) > 1 and rows.whole:
        return _melted(rows)
    if kind == "heatmap" and len(rows.variables) > 1 and not dimensions:
        return _binned(rows, measures[0], measures[1], chosen)
    if len(rows.variables) == len(measures) == 1 and kind in ("bar", "line", "area", "scatter"):
        return _numbered(rows)
    return rows


def count_variable(rows: Rows) -> Variable:
    name = distinct_labels([*rows.variables, "count"])[-1]
    return Variable(name, tr("Count"), "integer", is_measure=True, additive=True)


def _counted(rows: Rows, keys: list[Variable]) -> Rows:
    count, names = count_variable(rows), [key.name for key in keys]
    query = rows.select(*map(column, names), named(sql("count(*)"), count.name))
    return rows.derive(grouped(query, names), [*keys, count])


def _melted(rows: Rows) -> Rows:
    """The measures as `type` and `value` pairs."""
    measures, keys = rows.measures, rows.dimensions
    type_ = distinct_labels([*rows.variables, "type"])[-1]
    value = distinct_labels([*(key.name for key in keys), "value"])[-1]
    shared = {key.name: rows.frame[key.name] for key in keys}
    parts = [pd.DataFrame({**shared, type_: m.name, value: rows.frame[m.name]}) for m in measures]
    percent = all(measure.percent for measure in measures)
    variables = [
        Variable(type_, "", "text", order=tuple(m.name for m in measures), ordinal=True),
        *keys,
        Variable(value, tr("Value"), "float", is_measure=True, percent=percent),
    ]
    frame = pd.concat(parts, ignore_index=True)
    return replace(rows, frame=frame, variables={v.name: v for v in variables})


def _binned(rows: Rows, x: Variable, y: Variable, chosen: Chosen) -> Rows:
    """How many rows fall in each cell of a grid over two measures."""
    count, names = count_variable(rows), [x.name, y.name]
    bins = [bins_for(rows, name, count=chosen.bins, about=DENSITY_BINS) for name in names]
    edges = [named(b.lower_edge(rows.number(n)), n) for n, b in zip(names, bins, strict=True)]
    cells = rows.select(*edges).where(*map(rows.is_finite, names))
    query = select_from(cells, *map(column, names), named(sql("count(*)"), count.name))
    axes = [
        replace(v, kind="float", is_measure=False, ordinal=True, step=b.width)
        for v, b in zip((x, y), bins, strict=True)
    ]
    return rows.derive(grouped(query, names), [*axes, count])


def _numbered(rows: Rows) -> Rows:
    variables = [Variable(ROW_NUMBER, tr("Row"), "integer", ordinal=True), *rows.measures]
    query = rows.select(named(over(exp.RowNumber(), []), ROW_NUMBER), column(variables[1].name))
    frame = rows.frame.assign(**{ROW_NUMBER: np.arange(1.0, len(rows.frame) + 1)})
    return replace(rows.within(query, variables), frame=frame, whole=rows.whole, ordered=False)
