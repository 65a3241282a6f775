"""What is picked in the browser, as values and ranges of the result's columns."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nl2viz_widget.charts.labels import Rest
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.values import Scalar


class Range(NamedTuple):
    low: float | dt.datetime
    high: float | dt.datetime
    # Whether `high` itself is inside. A bin leaves it to the next bin.
    closed: bool = True


# By column: the values that it may have (None is a missing one), or the range that it lies in.
Pick = Mapping[str, tuple[Scalar, ...] | Range]


@dataclass(frozen=True)
class Selection:
    """The rows that match any of the picks."""

    picks: tuple[Pick, ...]
    fetch: Callable[[Sequence[Pick]], pd.DataFrame]

    def __bool__(self) -> bool:
        return bool(self.picks)

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.fetch(self.picks)


def pick_of(variable: Variable, *values: Any) -> Pick:
    """The rows behind some categories."""
    if variable.step:
        return {variable.name: Range(min(values), max(values) + variable.step, closed=False)}
    members = (m for value in values for m in (value.members if type(value) is Rest else [value]))
    return {variable.name: tuple(_scalar(member, variable) for member in members)}


def joined(picks: Sequence[Pick]) -> tuple[Pick, ...]:
    """Picks of one and the same column become one."""
    names = {name for pick in picks for name in pick}
    if len(names) != 1 or any(isinstance(p, Range) for pick in picks for p in pick.values()):
        return tuple(picks)
    values: Any = (value for pick in picks for values in pick.values() for value in values)
    return ({names.pop(): tuple(dict.fromkeys(values))},)


def matches(tidy: pd.DataFrame, picks: Sequence[Pick]) -> "np.ndarray[Any, Any]":
    found = np.zeros(len(tidy), bool)
    for pick in picks:
        tests = [_passes(tidy[name], wanted) for name, wanted in pick.items() if name in tidy]
        found |= np.logical_and.reduce(tests)
    return found


def _passes(values: "pd.Series[Any]", wanted: Any) -> "pd.Series[bool]":
    if isinstance(wanted, Range):
        return values.between(wanted.low, wanted.high, "both" if wanted.closed else "left")
    present = pd.Series([value for value in wanted if value is not None], dtype=values.dtype)
    return values.isin(present) | (values.isna() & (None in wanted))


def _scalar(value: Any, variable: Variable) -> Any:
    if pd.isna(value):
        return None
    if variable.is_time:
        return pd.Timestamp(value).date() if variable.kind == "date" else pd.Timestamp(value)
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if variable.kind == "integer" else value
