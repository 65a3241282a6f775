"""Too many categories or series: the largest are kept, and a note says so."""

from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts.labels import Rest
from nl2viz_widget.charts.order import drawn_order, heights
from nl2viz_widget.charts.reduce.sql import column, grouped, named, ordered, sql
from nl2viz_widget.charts.rows import WHOLE, Rows
from nl2viz_widget.charts.spec import ChartSpec
from nl2viz_widget.core.text import tr

# Categories in an order that means something stay readable as a shape, long after their labels.
MOST_IN_ORDER = 500


def top_categories(
    rows: Rows, spec: ChartSpec, notes: list[str], *, most: int, keep: int
) -> pd.DataFrame:
    """The rows in drawn order. Of more than `most` categories, `keep` are left."""
    x = rows[spec.x]
    in_order = _keeps_order(rows, spec)
    if spec.top:
        most = keep = spec.top
    elif in_order and spec.kind in ("bar", "line", "area", "combo", "heatmap"):
        most = keep = MOST_IN_ORDER if spec.kind != "heatmap" or x.ordinal else most
    if rows.whole:
        frame, total = rows.frame, None
    else:
        frame, total = _candidates(rows, spec, most + 1, notes)
    frame = frame.take(drawn_order(frame, rows.variables, spec)).reset_index(drop=True)
    places = slots(frame, spec)
    count = int(places.max()) + 1
    if count <= most:
        return frame
    shown = {"shown": f"{keep:,}", "total": f"{total or count:,}"}
    if in_order:
        notes.append(tr("Only the first {shown} of {total} categories are drawn.", **shown))
        return frame[places < keep].reset_index(drop=True)
    notes.append(tr("Only the top {shown} of {total} categories are drawn.", **shown))
    sizes = np.zeros(count)
    sizes[places] = np.nan_to_num(np.abs(heights(frame, spec)))
    largest = np.argsort(-sizes, kind="stable")[:keep]
    return frame[np.isin(places, largest)].reset_index(drop=True)


def slots(frame: pd.DataFrame, spec: ChartSpec) -> "np.ndarray[Any, Any]":
    """For each row, its place along x. One that repeats another's keys gets its own."""
    codes = {
        name: pd.factorize(frame[name], use_na_sentinel=False)[0]
        for name in (spec.x, spec.series, spec.facet)
        if name
    }
    places = codes[spec.x or ""]
    keys = pd.Series(np.ravel_multi_index(tuple(codes.values()), [len(frame)] * len(codes)))
    if keys.is_unique or spec.kind in ("heatmap", "sankey", "treemap"):
        return places
    return pd.factorize(places + len(frame) * keys.groupby(keys).cumcount().to_numpy())[0]


def largest_groups(
    rows: Rows, name: str | None, measure: str | None, notes: list[str], *, most: int, keep: int
) -> Rows:
    """In the engine: of more than `most` values of a column, the rows of the `keep` largest.

    With no measure, those are the commonest.
    """
    if not name or (rows.whole and rows.distinct(rows[name]) <= most):
        return rows
    size = sql("sum(abs(:v))", v=rows.finite(measure)) if measure else sql("count(*)")
    query = grouped(rows.select(column(name)), [name]).order_by(ordered(size, descending=True))
    top = rows.fetch(query.limit(most + 1))[name]
    if len(top) <= most:
        return rows
    notes.append(cut_note(rows, name, keep, _count_distinct(rows, name)))
    return rows.only(name, top[:keep])


def fold_groups(
    frame: pd.DataFrame, name: str, sizes: "np.ndarray[Any, Any]", keep: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of the `keep` largest groups, and the other rows, whose group is now a `Rest`."""
    codes, values = pd.factorize(frame[name], use_na_sentinel=False)
    smaller = np.argsort(-np.bincount(codes, np.abs(np.nan_to_num(sizes))), kind="stable")[keep:]
    cut = np.isin(codes, smaller)
    rest: Any = Rest(len(smaller), tuple(values[smaller]))
    return frame[~cut], frame[cut].assign(**{name: rest})


def cut_note(rows: Rows, name: str, shown: int, total: int, *, folded: bool = False) -> str:
    told = {"shown": shown, "total": f"{total:,}", "column": rows[name].label}
    if folded:
        return tr(
            "The top {shown} of {total} values of {column} are named, and the rest drawn as one.",
            **told,
        )
    return tr("Only the top {shown} of {total} values of {column} are drawn.", **told)


def _keeps_order(rows: Rows, spec: ChartSpec) -> bool:
    """Whether a cut should keep the first categories, and not the largest."""
    if spec.sort.by == "value":
        return not spec.sort.descending
    return not spec.top and (rows.ordered or rows[spec.x].ordinal or spec.sort.by == "label")


def _candidates(
    rows: Rows, spec: ChartSpec, count: int, notes: list[str]
) -> tuple[pd.DataFrame, int]:
    """The rows of enough categories to cut from, and how many categories there are."""
    x, by = spec.x or "", spec.sort.by
    split = bool(spec.series or spec.facet)
    total = _count_distinct(rows, x) if split else rows.count
    if by == "query" and rows.ordered and not split and not spec.sort.descending:
        return rows.frame.head(count), total
    value = rows.finite(spec.y[0])
    height = sql("sum(:v)", v=value) if split else value
    if _keeps_order(rows, spec) and by != "query":
        order = ordered(height if by == "value" else column(x), descending=spec.sort.descending)
    else:
        order = ordered(sql("abs(:v)", v=height), descending=True)
    names = dict.fromkeys(name for name in (x, spec.series, spec.facet, *spec.y) if name)
    query = rows.select(*map(column, names))
    if not split:
        return rows.fetch(query.order_by(order, ordered(column(x))).limit(count)), total
    top = rows.fetch(grouped(rows.select(named(column(x), x)), [x]).order_by(order).limit(count))
    largest = ordered(sql("abs(:v)", v=value), descending=True)
    frame = rows.fetch(query.where(rows.is_in(x, top[x])).order_by(largest).limit(5 * WHOLE))
    if len(frame) == 5 * WHOLE:
        notes.append(tr("Only the {count} largest values are drawn.", count=f"{len(frame):,}"))
    return frame, total


def _count_distinct(rows: Rows, name: str) -> int:
    missing = sql("max(CASE WHEN :v IS NULL THEN 1 ELSE 0 END)", v=column(name))
    return int(sum(rows.one(sql("count(DISTINCT :v)", v=column(name)), missing)))
