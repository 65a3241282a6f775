"""Exact quartiles, whiskers and outliers, computed in the engine."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sqlglot import exp

from nl2viz_widget.charts.reduce.sql import (
    column,
    grouped,
    literal,
    named,
    ordered,
    over,
    select_from,
    sql,
)
from nl2viz_widget.charts.rows import Rows

# Outliers nearer to each other than this share of the axis are drawn as the outer two.
OUTLIER_CELLS = 150
QUARTILES = {"nv_q1": 0.25, "nv_median": 0.5, "nv_q3": 0.75}

_VALUE = column("nv_value")


def quartiles(rows: Rows, name: str, keys: Sequence[str]) -> pd.DataFrame:
    """For each group: the keys, `nv_count`, `nv_min`, `nv_max` and the three `QUARTILES`."""
    groups = [column(key) for key in keys]
    values = rows.select(*groups, named(rows.number(name), "nv_value")).where(rows.is_finite(name))
    outputs = [
        *groups,
        *(named(sql(f"{f}(:v)", v=_VALUE), f"nv_{f}") for f in ("count", "min", "max")),
    ]
    if rows.dialect == "duckdb":
        # One selection for all three, where the portable form sorts every row.
        fractions = exp.Array(expressions=[exp.convert(f) for f in QUARTILES.values()])
        together = exp.Anonymous(this="quantile_cont", expressions=[_VALUE.copy(), fractions])
        found = rows.fetch(grouped(select_from(values, *outputs, named(together, "nv_all")), keys))
        found = found[found["nv_count"] > 0]
        three = np.array(found["nv_all"].tolist(), float).reshape(-1, 3).T
        return found.assign(**dict(zip(QUARTILES, three, strict=True)))
    rank = named(over(exp.RowNumber(), groups, ordered(_VALUE)), "nv_rank")
    ranked = select_from(
        values, *groups, _VALUE, rank, named(over(sql("count(*)"), groups), "nv_n")
    )
    for alias, fraction in QUARTILES.items():
        # The two values on either side of the quantile's place, weighed by their nearness to it.
        gap = sql("abs(nv_rank - 1 - (nv_n - 1) * :p)", p=fraction)
        blend = sql("sum(CASE WHEN :gap < 1 THEN :v * (1 - :gap) END)", gap=gap, v=_VALUE)
        outputs.append(named(blend, alias))
    found = rows.fetch(grouped(select_from(ranked, *outputs), keys))
    return found[found["nv_count"] > 0].astype(dict.fromkeys(QUARTILES, float))


def boxes(rows: Rows, name: str, keys: Sequence[str]) -> pd.DataFrame:
    """`quartiles`, with Tukey's whiskers `nv_low` and `nv_high`, and the outliers of each box."""
    found = quartiles(rows, name, keys).reset_index(drop=True)
    reach = 1.5 * (found["nv_q3"] - found["nv_q1"])
    lows, highs = found["nv_q1"] - reach, found["nv_q3"] + reach
    found = found.assign(nv_low=found["nv_min"], nv_high=found["nv_max"], nv_outliers=0)
    found["nv_points"] = [[] for _ in range(len(found))]
    wild = np.flatnonzero((found["nv_min"] < lows) | (found["nv_max"] > highs)).tolist()
    if not wild:
        return found
    cell = float(found["nv_max"].max() - found["nv_min"].min()) / OUTLIER_CELLS
    box_of_row: exp.Expr = exp.convert(0)
    if keys:
        tests = [exp.and_(*(rows.is_in(key, [found[key][at]]) for key in keys)) for at in wild]
        box_of_row = _case(tests, wild)
    value = named(rows.number(name), "nv_value")
    boxed = rows.select(named(box_of_row, "nv_box"), value).where(rows.is_finite(name))
    box = column("nv_box")
    low, high = (_case([box.eq(at) for at in wild], list(ends[wild])) for ends in (lows, highs))
    template = "CASE WHEN :v < :low OR :v > :high THEN floor(:v / :cell) END"
    place = named(sql(template, v=_VALUE, low=low, high=high, cell=cell), "nv_cell")
    placed = select_from(boxed, box, _VALUE, place)
    ends = (named(sql(f"{f}(:v)", v=_VALUE), f"nv_{f}") for f in ("count", "min", "max"))
    query = select_from(placed, box, column("nv_cell"), *ends)
    for at, cells in rows.fetch(grouped(query, ["nv_box", "nv_cell"])).groupby("nv_box"):
        inside = cells["nv_cell"].isna()
        found.loc[at, "nv_low"] = cells["nv_min"][inside].min()
        found.loc[at, "nv_high"] = cells["nv_max"][inside].max()
        found.loc[at, "nv_outliers"] = cells["nv_count"][~inside].sum()
        found["nv_points"][at].extend(np.unique(cells[["nv_min", "nv_max"]][~inside]))
    return found


def _case(tests: Sequence[exp.Expr], values: Sequence[float]) -> exp.Case:
    branches = zip(tests, values, strict=True)
    return exp.Case(ifs=[exp.If(this=test, true=literal(value)) for test, value in branches])
