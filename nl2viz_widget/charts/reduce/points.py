"""Lines and scatter plots of millions of rows. Every point that is drawn is a real row."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from sqlglot import exp

from nl2viz_widget.charts.reduce.sql import column, grouped, named, ordered, over, select_from, sql
from nl2viz_widget.charts.rows import WHOLE, Rows
from nl2viz_widget.charts.spec import ChartSpec

# The ranges in view, by column, in the engine's numbers.
Window = Mapping[str, tuple[float, float]]

# Each slice of a line gives four points of 16 bytes, and a zoom sends a second set.
MOST_SLICES = 1200
LEAST_SLICES = 120
SLICES_IN_ALL = 2400
GRID = (300, 150)
MOST_CELLS = 80_000
WEIGHT = "nv_weight"


def slice_count(rows: Rows, spec: ChartSpec) -> int:
    lines = len(spec.y) * _group_count(rows, [name for name in (spec.series, spec.facet) if name])
    return int(np.clip(SLICES_IN_ALL / lines, LEAST_SLICES, MOST_SLICES))


def line_points(rows: Rows, spec: ChartSpec, measure: str, window: Window) -> pd.DataFrame:
    """The first, last, lowest and highest point of each line in each thin slice of x."""
    x, keys = spec.x or "", [name for name in (spec.series, spec.facet) if name]
    if window and (few := _all_in(rows, [x, measure, *keys], window)) is not None:
        return few
    place = _slice(rows, spec, window, slice_count(rows, spec))
    value: exp.Expr = column(measure)
    if rows[measure].kind == "float" and rows.extent(measure).known < rows.count:
        value = sql("CASE WHEN :ok THEN :v END", ok=rows.is_finite(measure), v=value)
    points = rows.select(
        *map(column, keys), named(column(x), "nv_x"), named(value, "nv_y"), named(place, "nv_slice")
    ).where(*_inside(rows, [x], window))
    ends = [(name, descending) for name in ("nv_x", "nv_y") for descending in (False, True)]
    found = _extremes(rows, points, [*keys, "nv_slice"], ends)
    parts = [
        pd.DataFrame({**found[keys], x: found[f"nv_x{at}"], measure: found[f"nv_y{at}"]})
        for at in range(len(ends))
    ]
    return rows.tidy(pd.concat(parts, ignore_index=True)).dropna(subset=[x]).drop_duplicates()


def stack_points(rows: Rows, spec: ChartSpec, window: Window) -> pd.DataFrame:
    """Every layer of a stack, wherever its total is lowest or highest in a slice of x."""
    x, keys = spec.x or "", [name for name in (spec.x, spec.series, spec.facet) if name]
    place = _slice(rows, spec, window, slice_count(rows, spec))
    height = sql("coalesce(sum(:v), 0)", v=rows.finite(spec.y[0]))
    for name in spec.y[1:]:
        height = sql(":rest + coalesce(sum(:v), 0)", rest=height, v=rows.finite(name))
    totals = rows.select(column(x), named(place, "nv_slice"), named(height, "nv_y"))
    totals = grouped(totals.where(*_inside(rows, [x], window)), [x])
    ranks = [
        named(_rank(["nv_slice"], "nv_y", descending), alias)
        for alias, descending in (("nv_low", False), ("nv_high", True))
    ]
    kept = select_from(select_from(totals, column(x), *ranks), column(x))
    kept = kept.where(sql("nv_low = 1 OR nv_high = 1"))
    sums = (named(sql("sum(:v)", v=rows.finite(name)), name) for name in spec.y)
    query = rows.select(*map(column, keys), *sums).where(column(x).isin(query=kept))
    return rows.fetch(grouped(query, keys))


def scatter_points(rows: Rows, spec: ChartSpec, keys: list[str], window: Window) -> pd.DataFrame:
    """One row from each cell of a fine grid, with the cell's number of rows as its `WEIGHT`.

    An outlier has a cell to itself, so it is always drawn.
    """
    axes = [spec.x or "", spec.y[0]]
    names = list(dict.fromkeys(n for n in (*axes, spec.size, spec.series, spec.facet) if n))
    if window and (few := _all_in(rows, names, window)) is not None:
        return few.assign(**{WEIGHT: 1})
    keys = list(dict.fromkeys([*keys, *(n for n in axes if not rows[n].is_continuous)]))
    scaled = [name for name in axes if name not in keys]
    logs = {axes[0]: spec.x_axis.scale == "log", axes[1]: spec.y_axis.scale == "log"}
    extents = {name: window.get(name) or _extent(rows, name, logs[name]) for name in scaled}
    carried = [name for name in names if name not in keys]
    coarseness = 1.0 if not spec.size else 4.0
    while True:
        cells = [
            named(_cell(rows, name, extents[name], size / coarseness, logs[name]), f"nv_cell{at}")
            for at, (name, size) in enumerate(zip(axes, GRID, strict=True))
            if name in scaled
        ]
        points = rows.select(*map(column, names), *cells).where(*_inside(rows, scaled, window))
        points = points.where(*(sql(":v > 0", v=column(n)) for n in scaled if logs[n]))
        groups = [*keys, *(cell.alias for cell in cells)]
        found = rows.fetch(_one_of_each(rows, points, groups, carried, spec).limit(MOST_CELLS))
        if len(found) < MOST_CELLS or coarseness > GRID[0]:
            return found[[*names, WEIGHT]]
        coarseness *= 2


def _one_of_each(
    rows: Rows, points: exp.Select, groups: list[str], carried: list[str], spec: ChartSpec
) -> exp.Select:
    """Among bubbles it is the largest."""
    keys = [column(name) for name in groups]
    if rows.dialect == "duckdb":
        size = [column(spec.size)] if spec.size else []
        function = "arg_max" if size else "first"
        picks = (exp.Anonymous(this=function, expressions=[column(n), *size]) for n in carried)
        outputs = [*keys, *map(named, picks, carried), named(sql("count(*)"), WEIGHT)]
        return grouped(select_from(points, *outputs), groups)
    rank = named(_rank(groups, spec.size or spec.y[0], True), "nv_rank")
    weight = named(over(sql("count(*)"), keys), WEIGHT)
    ranked = select_from(points, *keys, *map(column, carried), rank, weight)
    return select_from(ranked, exp.Star()).where(sql("nv_rank = 1"))


def _extremes(
    rows: Rows, points: exp.Select, groups: list[str], ends: Sequence[tuple[str, bool]]
) -> pd.DataFrame:
    """`nv_x<i>` and `nv_y<i>`: the point of each group that comes first in the i-th order."""
    pair, outputs = ("nv_x", "nv_y"), list[exp.Expr](map(column, groups))
    if rows.dialect != "duckdb":
        ranks = (named(_rank(groups, *end), f"nv_rank{at}") for at, end in enumerate(ends))
        points = select_from(points, *outputs, *map(column, pair), *ranks)
    for at, (by, descending) in enumerate(ends):
        end = "max" if descending else "min"
        for name in pair:
            if name == by:
                pick = sql(f"{end}(:v)", v=column(name))
            elif rows.dialect == "duckdb":
                pick = exp.Anonymous(this=f"arg_{end}_null", expressions=[column(name), column(by)])
            else:
                rank = column(f"nv_rank{at}")
                pick = sql("min(CASE WHEN :rank = 1 THEN :v END)", rank=rank, v=column(name))
            outputs.append(named(pick, f"{name}{at}"))
    return rows.fetch(grouped(select_from(points, *outputs), groups))


def _rank(groups: Sequence[str], by: str, descending: bool) -> exp.Window:
    return over(exp.RowNumber(), map(column, groups), ordered(column(by), descending=descending))


def _group_count(rows: Rows, keys: list[str]) -> int:
    return len(rows.fetch(grouped(rows.select(*map(column, keys)), keys))) if keys else 1


def _extent(rows: Rows, name: str, log: bool) -> tuple[float, float]:
    low, high, _ = rows.extent(name)
    if log and low <= 0:
        low = rows.one(sql("min(CASE WHEN :v > 0 THEN :v END)", v=rows.finite(name)))[0]
    return (low, high) if low <= high else (1.0, 1.0)


def _fraction(rows: Rows, name: str, extent: tuple[float, float], log: bool) -> exp.Expr:
    """How far along the axis a value lies, from 0 to 1."""
    low, high = np.log(np.maximum(extent, 1e-300)).tolist() if log else extent
    value = rows.number(name)
    value = sql("CASE WHEN :v > 0 THEN ln(:v) END", v=value) if log else value
    return sql("(:v - :low) / :span", v=value, low=low, span=high - low or 1.0)


def _slice(rows: Rows, spec: ChartSpec, window: Window, count: int) -> exp.Expr:
    x, log = spec.x or "", spec.x_axis.scale == "log"
    extent = window.get(x) or _extent(rows, x, log)
    return sql("floor(:along * :count)", along=_fraction(rows, x, extent, log), count=count)


def _cell(rows: Rows, name: str, extent: tuple[float, float], count: float, log: bool) -> exp.Expr:
    """The sum gives the least and the greatest value cells of their own."""
    along = sql(
        ":along * :count", along=_fraction(rows, name, extent, log), count=round(count) or 1
    )
    return sql("floor(:along) + ceil(:along)", along=along)


def _inside(rows: Rows, names: Sequence[str], window: Window) -> list[exp.Expr]:
    return [
        sql(":v BETWEEN :a AND :b", v=rows.number(name), a=window[name][0], b=window[name][1])
        if name in window
        else rows.is_finite(name)
        for name in names
    ]


def _all_in(rows: Rows, names: list[str], window: Window) -> pd.DataFrame | None:
    """Every row in view, once they are few."""
    query = rows.select(*map(column, dict.fromkeys(names)))
    found = rows.fetch(query.where(*_inside(rows, list(window), window)).limit(WHOLE // 2))
    return found if len(found) < WHOLE // 2 else None
