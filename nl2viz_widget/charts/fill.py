"""The rows that a result lacks because nothing happened in their period.

A count or a total is 0 there, a running total is what it was, and anything else is a gap.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts.calendar import Calendar, calendar_of
from nl2viz_widget.charts.order import Array, label_ranks
from nl2viz_widget.charts.reduce.categories import MOST_IN_ORDER
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.spec import ChartSpec
from nl2viz_widget.charts.variables import WhenEmpty

MOST_CELLS = 20_000


def with_empty_periods(rows: Rows, spec: ChartSpec) -> Rows:
    """A whole result, with a row for each series in each period."""
    rules, x, keys = _rules(rows, spec), rows[spec.x], _keys(spec)
    frame = rows.frame[rows.frame[x.name].notna()]
    if not (rules and rows.whole and len(frame) > 1) or frame.duplicated([x.name, *keys]).any():
        return rows
    calendar = calendar_of(x, frame[x.name])
    if not calendar and "carried" not in rules.values():
        return rows
    groups = len(frame[keys].drop_duplicates()) if keys else 1
    places = frame[x.name].drop_duplicates()
    ranked = spec.sort.by == "query" and (rows.outline.ranked or rows.limited)
    if calendar and not ranked:
        first, last = calendar.numbers.min(), calendar.numbers.max()
        named = spec.horizontal or spec.top or spec.sort.by == "value" or not x.is_continuous
        if last - first < (MOST_IN_ORDER if named else MOST_CELLS / groups):
            every = np.arange(first, last + 1)
            backwards = spec.sort.by == "query" and calendar.numbers[0] == last
            places = pd.Series(calendar.values(every[::-1] if backwards else every), name=x.name)
            if x.order:
                x = replace(x, order=tuple(calendar.values(every)))
                rows = replace(rows, variables=rows.variables | {x.name: x})
        elif not named:
            return _with_frame(rows, with_gap_edges(rows, spec, frame, 0), x.name)
    if len(places) * groups not in range(len(frame) + 1, 5 * MOST_CELLS):
        return rows
    cells = _crossed(frame, places.astype(frame[x.name].dtype), keys)
    added = cells.pop("nv_found") == "left_only"
    return _with_frame(rows, _valued(cells, added, rows, spec), x.name)


def with_gap_edges(rows: Rows, spec: ChartSpec, frame: pd.DataFrame, margin: float) -> pd.DataFrame:
    """Only the two ends of each run of empty periods are added, which draws the same line.

    The frame may lack rows that lie within `margin` of its own, in the engine's numbers.
    """
    x, keys = rows[spec.x], _keys(spec)
    if not _rules(rows, spec) or frame.empty or not (calendar := calendar_of(x, frame[x.name])):
        return frame
    ends = x.numbers(pd.Series(calendar.values(np.array([0, 1]))))
    unknown = int(margin / (ends[1] - ends[0]))
    codes = frame.groupby(keys, dropna=False).ngroup().to_numpy() if keys else np.zeros(len(frame))
    # Before the first of some rows, what a running total had reached is not known.
    parts, leading = [frame], rows.whole or not is_carried(rows, spec)
    for code in np.unique(codes):
        own = np.flatnonzero(codes == code)
        edges = calendar.values(_edges(calendar, own, unknown, leading=leading))
        parts.append(frame[keys].take(np.full(len(edges), own[0])).assign(**{x.name: edges}))
    cells = pd.concat(parts, ignore_index=True)
    cells = _valued(cells, pd.Series(cells.index >= len(frame)), rows, spec)
    return cells.sort_values(x.name, kind="stable", ignore_index=True)


def carried_across(rows: Rows, spec: ChartSpec, frame: pd.DataFrame) -> pd.DataFrame:
    """Some rows of running totals, with each total wherever any other has a row."""
    x, keys, totals = spec.x or "", _keys(spec), list(spec.y)
    known = frame.groupby([x, *keys], dropna=False)[totals].first().reset_index()
    cells = _crossed(known, known[x].drop_duplicates(), keys)
    return _valued(cells, cells[totals].isna().any(axis=1), rows, spec)


def is_carried(rows: Rows, spec: ChartSpec) -> bool:
    return set(_rules(rows, spec).values()) == {"carried"}


def _crossed(frame: pd.DataFrame, places: "pd.Series[Any]", keys: list[str]) -> pd.DataFrame:
    cells = places.to_frame()
    cells = cells.merge(frame[keys].drop_duplicates(), how="cross") if keys else cells
    return cells.merge(frame, how="left", on=list(cells.columns), indicator="nv_found")


def _edges(calendar: Calendar, own: Array, unknown: int, *, leading: bool) -> Array:
    first, last = calendar.numbers.min(), calendar.numbers.max()
    known = np.unique(calendar.numbers[own])
    starts, ends = np.append(first, known + unknown + 1), np.append(known - unknown - 1, last)
    runs = (starts <= ends) & (leading | (starts > first))
    return np.unique([starts[runs], ends[runs]])


def _rules(rows: Rows, spec: ChartSpec) -> dict[str, WhenEmpty]:
    """For each measure, or else for none."""
    rules = {y: rule for y in spec.y if (rule := rows.outline.when_empty(y, spec.x or ""))}
    return rules if len(rules) == len(spec.y) and spec.x not in rules else {}


def _keys(spec: ChartSpec) -> list[str]:
    return [name for name in (spec.series, spec.facet) if name]


def _valued(
    cells: pd.DataFrame, added: "pd.Series[bool]", rows: Rows, spec: ChartSpec
) -> pd.DataFrame:
    x, keys = rows[spec.x], _keys(spec)
    for name, rule in _rules(rows, spec).items():
        if rule == "carried":
            in_time = cells.take(np.argsort(label_ranks(cells[x.name], x), kind="stable"))
            series = in_time.groupby(keys, dropna=False)[name] if keys else in_time[name]
            cells[name] = cells[name].mask(added, series.ffill())
        if rule != "gap":
            cells[name] = cells[name].mask(added & cells[name].isna(), 0.0)
    return cells


def _with_frame(rows: Rows, cells: pd.DataFrame, x: str) -> Rows:
    undated = rows.frame[rows.frame[x].isna()]
    return replace(rows, frame=pd.concat([cells, undated], ignore_index=True))
