"""Heatmaps and correlation matrices."""

from itertools import combinations

import numpy as np

from nl2viz_widget.charts import captions
from nl2viz_widget.charts.colors import ramp
from nl2viz_widget.charts.labels import distinct_labels
from nl2viz_widget.charts.option import axes, overlays
from nl2viz_widget.charts.option.figure import Figure, Json, tip
from nl2viz_widget.charts.option.scatter import color_scale
from nl2viz_widget.charts.option.traces import groups_of
from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.reduce.categories import largest_groups, slots, top_categories
from nl2viz_widget.charts.reduce.statistics import fits
from nl2viz_widget.charts.selection import pick_of
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr

MOST_CELLS_ACROSS = 60
# Each pair of columns costs the engine six sums.
MOST_CORRELATED_IN_ENGINE = 12


def draw_heatmap(figure: Figure) -> None:
    spec, rows, notes = figure.spec, figure.rows, figure.notes
    x, row, y = rows[spec.x], rows[spec.series], rows[spec.y[0]]
    most = MOST_CELLS_ACROSS
    few = largest_groups(rows, row.name, y.name, notes, most=most, keep=most // 2)
    frame = figure.finite(top_categories(few, spec, notes, most=most, keep=most // 2), [y.name])
    if frame.duplicated([x.name, row.name]).any():
        cells = frame.groupby([x.name, row.name], dropna=False, sort=False)[y.name]
        merged = cells.transform("sum" if y.additive else "mean")
        frame = frame.assign(**{y.name: merged}).drop_duplicates([x.name, row.name])
        notes.append(
            tr("Rows that share a cell are added.")
            if y.additive
            else tr("Rows that share a cell are averaged.")
        )
    places = slots(frame, spec)
    keys = list(frame[x.name].take(np.unique(places, return_index=True)[1]))
    groups = groups_of(figure, frame, row.name)
    lines = np.argmax([group.rows for group in groups], axis=0)
    row_keys = [group.value for group in groups]
    keys, places = _every_bin(x, keys, places)
    row_keys, lines = _every_bin(row, row_keys, lines)
    across, down = figure.labels(keys, x), figure.labels(row_keys, row)
    values = y.numbers(frame[y.name])
    known = values[np.isfinite(values)]
    if not known.size:
        raise ToolError(tr("{column} has no values to draw. Ask for another.", column=y.name))
    signed = known.min() < 0 < known.max()
    ends = np.array([-1, 1]) * np.abs(known).max() if signed else known
    form = figure.value_format(y)
    table = [(x.name, [across[at] for at in places]), (row.name, [down[at] for at in lines])]
    figure.add_table([*table, (y.name, frame[y.name])])
    series = figure.add_series(
        _cells(figure, [tip(0, x.label), tip(1, row.label), tip(2, y.label, form)]),
        lambda at: {**pick_of(x, keys[places[at]]), **pick_of(row, row_keys[lines[at]])},
    )
    overlays.hint_partial(series, rows.is_partial(frame))
    figure.spans = {"x": axes.category_span(x, keys), "y": axes.category_span(row, row_keys)}
    scale = color_scale(y.label, form, ends, ramp(spec, diverging=signed))
    x_axis, y_axis = (
        axes.category_axis(across, x, spec.x_axis),
        axes.category_axis(down, row, spec.y_axis),
    )
    _add_frame(figure, scale, x_axis, y_axis | {"inverse": not row.step})
    peak = int(np.nanargmax(values))
    place = listing([down[lines[peak]], across[places[peak]]])
    figure.caption = captions.of_peak(figure, y, place, values[peak])
    figure.note_unused()


def draw_correlations(figure: Figure) -> None:
    spec, rows = figure.spec, figure.rows
    names = list(spec.y if rows.whole else spec.y[:MOST_CORRELATED_IN_ENGINE])
    labels = distinct_labels([rows[name].label for name in names])
    pairs = list(combinations(range(len(names)), 2))
    found = fits(rows, [(names[a], names[b]) for a, b in pairs])
    matrix = np.eye(len(names))
    for (a, b), fit in zip(pairs, found, strict=True):
        matrix[a, b] = matrix[b, a] = fit.r
    across, down = (
        list(np.array(labels, object)[at]) for at in np.indices(matrix.shape).reshape(2, -1)
    )
    figure.add_table([("x", across), ("y", down), ("r", matrix.ravel())])
    form = {"decimals": 2} | spec.number_format.model_dump(exclude_defaults=True)
    figure.add_series(_cells(figure, [tip(0, ""), tip(1, ""), tip(2, "r", form)]))
    scale = color_scale(tr("Pearson's r"), {}, np.array([-1, 1]), ramp(spec, diverging=True))
    x_axis, y_axis = (
        axes.category_axis(labels, None, chosen) for chosen in (spec.x_axis, spec.y_axis)
    )
    _add_frame(figure, scale, x_axis, y_axis | {"inverse": True})
    strengths = np.abs([fit.r for fit in found])
    if np.isfinite(strengths).any():
        a, b = pairs[int(np.nanargmax(strengths))]
        figure.caption = tr(
            "The strongest correlation is between {a} and {b} (r = {r}).",
            a=labels[a],
            b=labels[b],
            r=f"{matrix[a, b]:.2f}",
        )
    if any(fit.pairs < rows.count for fit in found):
        figure.notes.append(tr("Each pair of columns uses the rows that have both values."))
    figure.spec = spec.but(y=tuple(names))
    figure.note_unused()


def _every_bin(variable: Variable, keys: list[float], places: Array) -> tuple[list[float], Array]:
    """Bins that hold nothing keep their place on the axis."""
    if not variable.step:
        return keys, places
    steps = np.round((np.array(keys) - min(keys)) / variable.step).astype(int)
    return list(min(keys) + variable.step * np.arange(steps.max() + 1)), steps[places]


def _cells(figure: Figure, tips: list[Json]) -> Json:
    figure.hints["labels"] = figure.spec.labels
    series: Json = {"type": "heatmap", "encode": {"x": 0, "y": 1, "value": 2, "label": 2}}
    return series | {
        "label": {"show": bool(figure.spec.labels)},
        "progressive": 0,
        "hints": {"tips": tips},
    }


def _add_frame(figure: Figure, scale: Json, x_axis: Json, y_axis: Json) -> None:
    figure.option["visualMap"] = scale | {"dimension": 2, "show": figure.spec.legend != "none"}
    figure.panels.append({})
    axes.add_panels(figure, [""], [x_axis], [y_axis])
