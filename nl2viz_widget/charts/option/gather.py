"""The rows that bars, lines and areas draw: in order, few enough, and fit for their scales."""

import pandas as pd

from nl2viz_widget.charts.choose import MOST_PANELS, MOST_SERIES, runs_along
from nl2viz_widget.charts.fill import carried_across, is_carried, with_gap_edges
from nl2viz_widget.charts.option.axes import loggable
from nl2viz_widget.charts.option.figure import Figure
from nl2viz_widget.charts.order import Array, drawn_order
from nl2viz_widget.charts.reduce import categories, points
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.spec import ChartSpec
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr

MOST_BARS = 60
KEPT_BARS = 25
KEPT_SERIES = 10
# A line over up to this many months, quarters or years names each of them.
MOST_NAMED_PERIODS = 16
_PERIODS = {"year": "YS", "quarter": "QS", "month": "MS", "week": "7D", "day": "D", "hour": "h"}


def is_discrete(rows: Rows, spec: ChartSpec) -> bool:
    """Whether x is drawn as a row of categories, and not on a scale."""
    x = rows[spec.x]
    if not x.is_continuous or spec.horizontal or (spec.top and not _cuts_series(rows, spec)):
        return True
    as_given = spec.sort.by == "query" and not spec.sort.descending
    if rows.ordered if as_given else spec.sort.by != "label" or spec.sort.descending:
        keys = [name for name in (spec.series, spec.facet) if name]
        values = rows.frame.dropna(subset=[x.name])
        runs = values.groupby(keys, dropna=False)[x.name] if keys else [(0, values[x.name])]
        if not as_given or not all(run.is_monotonic_increasing for _, run in runs):
            return True
    has_range = spec.x_axis.min is not None or spec.x_axis.max is not None
    if not rows.whole or has_range or spec.x_axis.scale == "log":
        return False
    if spec.kind in ("bar", "combo"):
        return rows.distinct(x) <= categories.MOST_IN_ORDER
    coarse = x.is_time and x.grain in ("year", "quarter", "month")
    once = not rows.frame.duplicated([n for n in (spec.x, spec.series, spec.facet) if n]).any()
    return coarse and once and not as_given and rows.distinct(x) <= MOST_NAMED_PERIODS


def _cuts_series(rows: Rows, spec: ChartSpec) -> bool:
    """Of lines along time, the top few are the largest lines."""
    return bool(spec.series) and runs_along(spec.kind, rows[spec.x])


def gather(figure: Figure, discrete: bool) -> pd.DataFrame:
    spec, notes, measure = figure.spec, figure.notes, figure.spec.y[0]
    rows, most_series = figure.rows, MOST_PANELS if spec.small_multiples else MOST_SERIES
    rows = categories.largest_groups(
        rows, spec.facet, measure, notes, most=MOST_PANELS, keep=MOST_PANELS
    )
    if spec.top and _cuts_series(rows, spec):
        rows = categories.largest_groups(
            rows, spec.series, measure, notes, most=spec.top, keep=spec.top
        )
        spec = figure.spec = spec.but(top=None)
    if discrete:
        frame = categories.top_categories(rows, spec, notes, most=MOST_BARS, keep=KEPT_BARS)
    elif rows.whole:
        frame = _along_x(figure, rows.frame)
    else:
        rows = categories.largest_groups(
            rows, spec.series, measure, notes, most=most_series, keep=KEPT_SERIES
        )
        frame = _along_x(figure, _reduced(figure, rows))
    frame = figure.finite(frame, spec.y)
    if spec.series and frame[spec.series].nunique(dropna=False) > most_series:
        frame = _fewer_series(figure, frame, spec.series)
    for name in spec.y:
        second = spec.kind == "combo" and name != measure
        frame = loggable(figure, frame, name, spec.y2_axis if second else spec.y_axis)
    if frame[list(spec.y)].isna().to_numpy().all():
        raise ToolError(tr("{column} has no values to draw. Ask for another.", column=measure))
    return frame.reset_index(drop=True)


def with_missing_periods(
    keys: Array, places: Array, x: Variable, spec: ChartSpec
) -> tuple[Array, Array]:
    """A month with no rows keeps its place, so that time runs evenly."""
    if not x.is_time or x.grain not in _PERIODS or spec.sort.by != "label" or spec.top:
        return keys, places
    times = pd.DatetimeIndex(keys)
    if times.hasnans or not times.is_unique or not times.is_monotonic_increasing:
        return keys, places
    most = min(2 * len(keys) + 6, categories.MOST_IN_ORDER)
    every = pd.date_range(times[0], periods=most, freq=_PERIODS[x.grain])
    found = every.get_indexer(times)
    if (found < 0).any():
        return keys, places
    return every.to_numpy()[: found[-1] + 1], found[places]


def note_reduced(figure: Figure, note: str) -> None:
    figure.hints["reduced"] = True
    figure.notes.append(f"{note} {tr('Zoom in for detail.')}")


def _along_x(figure: Figure, frame: pd.DataFrame) -> pd.DataFrame:
    spec, x = figure.spec, figure.spec.x or ""
    known = frame[x].count() if figure.rows.whole else figure.rows.extent(x).known
    if missing := (len(frame) if figure.rows.whole else figure.rows.count) - known:
        note = tr("Rows with no {column} are not drawn: {count}.", column=x, count=f"{missing:,}")
        figure.notes.append(note)
    frame = loggable(figure, figure.finite(frame, [x]), x, spec.x_axis).dropna(subset=[x])
    by_x = spec.but(sort=spec.sort.but(by="label", descending=False))
    return frame.take(drawn_order(frame, figure.rows.variables, by_x))


def _reduced(figure: Figure, rows: Rows) -> pd.DataFrame:
    """The whole line, and whatever is in view in more detail."""
    spec, x = figure.spec, figure.rows[figure.spec.x]

    def within(window: points.Window) -> pd.DataFrame:
        low, high = window.get(x.name) or rows.extent(x.name)[:2]
        width = (high - low) / points.slice_count(rows, spec)
        # A running total that has no row at the stack's highs and lows is still a part of them.
        if spec.stack != "none" and not is_carried(rows, spec):
            return with_gap_edges(rows, spec, points.stack_points(rows, spec, window), width)
        parts = (
            with_gap_edges(rows, spec.but(y=(y,)), points.line_points(rows, spec, y, window), width)
            for y in spec.y
        )
        named = (part.assign(nv_measure=y) for part, y in zip(parts, spec.y, strict=True))
        return pd.concat(named, ignore_index=True)

    frame = within({})
    if figure.window:
        low, high = figure.window[x.name]
        along = x.numbers(frame[x.name])
        frame = pd.concat([frame[(along < low) | (along > high)], within(figure.window)])
    if spec.stack != "none" and is_carried(rows, spec):
        frame = carried_across(rows, spec, frame)
    note = tr("{count} rows are drawn by their highs and lows.", count=f"{figure.rows.count:,}")
    note_reduced(figure, note)
    return frame.reset_index(drop=True)


def _fewer_series(figure: Figure, frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """A stack keeps its height: the smaller series become one layer."""
    spec = figure.spec
    frame, stacked = frame.reset_index(drop=True), spec.stack != "none"
    kept, rest = categories.fold_groups(frame, name, frame[spec.y[0]].to_numpy(float), KEPT_SERIES)
    total = frame[name].nunique(dropna=False)
    figure.notes.append(categories.cut_note(figure.rows, name, KEPT_SERIES, total, folded=stacked))
    if not stacked:
        return kept
    keys = [key for key in (spec.x, spec.facet) if key]
    sums = rest.groupby(keys, dropna=False, sort=False)[list(spec.y)].transform("sum")
    return pd.concat([kept, rest.assign(**sums).drop_duplicates(keys)]).sort_index()
