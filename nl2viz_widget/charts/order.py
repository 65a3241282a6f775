"""The order in which rows are drawn."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts.spec import ChartSpec

if TYPE_CHECKING:
    from nl2viz_widget.charts.variables import Variable

Array = np.ndarray[Any, Any]

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMERALS = [*"一二三四五六七八九十", "十一", "十二"]
_CALENDARS = (
    [
        {month, month[:3], month[:4], f"{number}月", f"{numeral}月"}
        for number, (month, numeral) in enumerate(zip(_MONTHS.split(), _NUMERALS, strict=True), 1)
    ],
    [
        {day, day[:3], day[:4], day[:5], f"星期{zh}", f"周{zh}", f"{ja}曜日", f"{ja}曜", ja}
        for day, zh, ja in zip(_WEEKDAYS.split(), "一二三四五六日", "月火水木金土日", strict=True)
    ],
)
_PLACES = [
    {name: place for place, names in enumerate(cycle) for name in names} for cycle in _CALENDARS
]


def calendar_order(texts: Sequence[str]) -> tuple[str, ...]:
    """The texts in calendar order if all name months, or all weekdays; otherwise nothing."""
    for places in _PLACES:
        place = {text: places.get(text.strip(" .").casefold(), -1) for text in texts}
        if len(texts) > 1 and -1 not in place.values():
            return tuple(sorted(texts, key=place.__getitem__))
    return ()


def label_ranks(values: pd.Series[Any], variable: Variable) -> Array:
    """A number for each tidy value that sorts as its label should. Missing values get NaN."""
    if variable.is_continuous:
        return variable.numbers(values)
    codes, distinct = pd.factorize(values)
    places = {text: place for place, text in enumerate(variable.order)}
    keys = [(places.get(str(value), len(places)), _natural(str(value))) for value in distinct]
    ranks = np.full(len(keys) + 1, np.nan)
    ranks[sorted(range(len(keys)), key=keys.__getitem__)] = np.arange(len(keys))
    return ranks[codes]


def heights(frame: pd.DataFrame, spec: ChartSpec) -> Array:
    """For each row, the value that its category is ranked by."""
    measures = spec.y if spec.stack != "none" else spec.y[:1]
    values = np.array([frame[name].to_numpy(float, na_value=np.nan) for name in measures])
    known = np.isfinite(values)
    totals = np.where(known, values, 0).sum(axis=0)
    if not (spec.series or spec.facet):
        return np.where(known.any(axis=0), totals, np.nan)
    codes, _ = pd.factorize(frame[spec.x], use_na_sentinel=False)
    return np.bincount(codes, totals)[codes]


def drawn_order(frame: pd.DataFrame, variables: Mapping[str, Variable], spec: ChartSpec) -> Array:
    """The positions of the tidy rows, first drawn first. What is missing comes last."""
    by, sign = spec.sort.by, -1 if spec.sort.descending else 1
    if by == "value" and spec.y:
        return np.argsort(sign * heights(frame, spec), kind="stable")
    if by == "label" and spec.x:
        return np.argsort(sign * label_ranks(frame[spec.x], variables[spec.x]), kind="stable")
    return np.arange(len(frame))[::sign]


def _natural(text: str) -> list[Any]:
    """So that "v2" comes before "v10"."""
    parts = re.split(r"(\d{1,18})", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
