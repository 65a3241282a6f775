"""What each column of a result means, whoever wrote the query."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

import numpy as np
import pandas as pd
from sqlglot import exp

from nl2viz_widget.charts.order import calendar_order
from nl2viz_widget.core.text import text_of
from nl2viz_widget.query.dates import PERIODS
from nl2viz_widget.query.query import Field
from nl2viz_widget.query.reading import Grain
from nl2viz_widget.semantics.names import names_identifier
from nl2viz_widget.sources.catalog import Column, Kind, name_words

# Above this, a float cannot hold every integer.
EXACT = 2**53
DURATION_UNITS = {"d": 86_400, "h": 3_600, "min": 60, "s": 1}

# What a measure is in a period with no rows. A running total is carried over.
WhenEmpty = Literal["zero", "carried", "gap"]

_PERIOD = re.compile(
    r"(?i:(^|[\W_])(year|yr|quarter|month|week|day|hour))$|^(年|年份|年度|月|月份)$"
)
_PERIOD_TEXT = re.compile(r"(19|20)\d\d([-/ ]?(Q[1-4]|W?\d\d)([-/]\d\d)?)?")
_STARTS_WITH_NUMBER = re.compile(r"[(\[<>≤≥$ ]*-?\d[\d.,]*\s*($|[-–~+,]|to )")


@dataclass(frozen=True)
class Variable:
    name: str
    label: str
    kind: Kind
    is_measure: bool = False
    grain: Grain | None = None
    # The query said so. Otherwise the grain is the one that the values suggest.
    grain_is_known: bool = False
    additive: bool = False
    percent: bool = False
    # Its values, lowest first, where they have an order of their own.
    order: tuple[str, ...] = ()
    # Its values follow one another, as months and sizes do, so they are not sorted by value.
    ordinal: bool = False
    # It marks time, whatever its type.
    periodic: bool = False
    zone: str | None = None
    # A duration is drawn as a number of these.
    unit: str = ""
    # Each value is the lower edge of a bin this wide.
    step: float | None = None

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "float", "duration")

    @property
    def is_time(self) -> bool:
        return self.kind in ("date", "datetime")

    @property
    def is_continuous(self) -> bool:
        return self.is_number or self.is_time

    def tidy(self, values: "pd.Series[Any]") -> "pd.Series[Any]":
        """One form for each kind: numbers, times on the column's own clock, or plain objects."""
        if self.is_time:
            return pd.to_datetime(values, errors="coerce", format="ISO8601")
        if self.kind == "duration":
            return _seconds(values) / DURATION_UNITS[self.unit]
        if self.is_number:
            return _numbers(values)
        plain = values.astype(object).where(values.notna(), None)
        return plain.map(text_of, na_action="ignore") if self.kind == "other" else plain

    def numbers(self, values: "pd.Series[Any]") -> "np.ndarray[Any, Any]":
        """Tidy values as floats, in the engine's terms: a time is seconds since 1970."""
        if not self.is_time:
            return values.to_numpy(float, na_value=np.nan)
        return np.asarray(milliseconds(values.to_numpy()) / 1000)


def milliseconds(times: "np.ndarray[Any, Any]") -> "np.ndarray[Any, Any]":
    micro = times.astype("datetime64[us]")
    return np.where(np.isnat(micro), np.nan, micro.astype("int64") / 1000)


def describe(
    columns: Sequence[Column], sample: pd.DataFrame, fields: Sequence[Field], tree: exp.Expr | None
) -> dict[str, Variable]:
    """The variables in drawing order. Without `fields`, roles come from the SQL and the values."""
    known = {field.name: field for field in fields}
    found = {
        column.name: _variable(column, sample[column.name], known.get(column.name))
        for column in columns
    }
    for name, grain in _truncated(list(found), tree):
        if found[name].is_time:
            found[name] = replace(found[name], grain=grain, grain_is_known=True)
    if len(sample) == 1 and not any(v.is_measure or not v.is_number for v in found.values()):
        # One row of numbers has nothing to be grouped by, whatever the query called them.
        return {name: replace(v, is_measure=True, periodic=False) for name, v in found.items()}
    if known.keys() == found.keys():
        return {name: found[name] for name in known}
    first, *others = found.values()
    leads = first.kind == "integer" and any(other.is_measure for other in others)
    if leads and not known and len(sample) > 1 and are_years(sample[first.name]):
        found[first.name] = replace(first, periodic=True)
    return {variable.name: variable for variable in _with_roles(list(found.values()), tree)}


def _variable(column: Column, values: "pd.Series[Any]", field: Field | None) -> Variable:
    name, kind = column.name, column.kind
    variable = Variable(
        name,
        field.label if field else name.replace("_", " ").strip() or name,
        kind,
        is_measure=column.is_numeric and (field is None or field.role == "measure"),
        grain=field.grain if field else None,
        grain_is_known=bool(field and field.grain),
        additive=bool(field and field.additive),
        percent=bool(field and field.percent),
        order=column.order or (field.order if field else ()),
        step=field.step if field else None,
        zone=column.zone,
    )
    if kind == "duration":
        longest = _seconds(values).abs().max()
        unit = next((unit for unit, size in DURATION_UNITS.items() if longest >= 2 * size), "s")
        return replace(variable, unit=unit, ordinal=True)
    if variable.is_time:
        times = variable.tidy(values).dropna()
        if not variable.grain and (named := _named_grain(name, times)):
            variable = replace(variable, grain=named, grain_is_known=True)
        grain = variable.grain or _grain(times)
        return replace(variable, grain=grain, ordinal=True, periodic=True)
    if variable.is_number:
        years = kind == "integer" and not variable.is_measure and are_years(values)
        periodic = bool(variable.grain or years or (kind == "integer" and _PERIOD.search(name)))
        return replace(variable, ordinal=not names_identifier(name), periodic=periodic)
    texts = list(dict.fromkeys(map(text_of, values.head(2000).dropna().tolist())))[:200]
    # A query that we built lists the names of a cycle in order, in whatever language.
    calendar = calendar_order(texts) or (tuple(texts) if variable.grain else ())
    periodic = bool(variable.grain or calendar) or _all(_PERIOD_TEXT.fullmatch, texts)
    ordinal = periodic or kind == "time" or _all(_STARTS_WITH_NUMBER.match, texts)
    order = variable.order or calendar
    return replace(variable, order=order, ordinal=ordinal or bool(order), periodic=periodic)


def _with_roles(variables: list[Variable], tree: exp.Expr | None) -> list[Variable]:
    """A number is a dimension if the query groups by it, or if it is an id or a period."""
    select = tree if isinstance(tree, exp.Select) else None
    outputs = select.expressions if select else []
    if select and select.args.get("group") and len(outputs) == len(variables):
        aggregates = [output.find(exp.AggFunc) for output in outputs]
        if any(aggregates):
            return [
                replace(v, is_measure=v.is_measure and bool(found), additive=_adds_up(output))
                for v, output, found in zip(variables, outputs, aggregates, strict=True)
            ]
    quantities = {v.name for v in variables if v.is_measure and v.ordinal and not v.periodic}
    last = [v.name for v in variables if v.is_measure][-1:]
    return [replace(v, is_measure=v.name in (quantities or last)) for v in variables]


def _adds_up(output: exp.Expr) -> bool:
    value = output.unalias()
    return isinstance(value, exp.Sum | exp.Count) and not value.find(exp.Distinct)


def are_years(values: "pd.Series[Any]") -> bool:
    return bool(values.dropna().between(1800, 2100).all())


def _all(matches: Any, texts: Sequence[str]) -> bool:
    return bool(texts) and all(map(matches, texts))


def _truncated(names: list[str], tree: exp.Expr | None) -> Iterator[tuple[str, Grain]]:
    """The columns that the SQL cuts to a period, itself or in an earlier step."""
    if not isinstance(tree, exp.Select):
        return
    is_listed = not tree.is_star and len(tree.selects) == len(names)
    outputs = tree.selects if is_listed else [exp.column(name) for name in names]
    aliases = {alias.alias.casefold(): alias.this for alias in tree.find_all(exp.Alias)}
    for name, output in zip(names, outputs, strict=True):
        value = output.unalias()
        if isinstance(value, exp.Column):
            value = aliases.get(value.name.casefold(), value)
        while isinstance(value, exp.Cast | exp.Paren):
            value = value.this
        if isinstance(value, exp.DateTrunc | exp.TimestampTrunc):
            unit = value.text("unit").lower()
            if unit in PERIODS:
                yield name, cast(Grain, unit)


def _named_grain(name: str, times: "pd.Series[Any]") -> Grain | None:
    """A few dates alone do not show that they stand for weeks or quarters."""
    words = name_words(name)
    if times.empty or not {"week", "quarter"} & {*words} or (times != times.dt.floor("D")).any():
        return None
    if "week" in words and times.dt.weekday.nunique() == 1:
        return "week"
    return "quarter" if "quarter" in words and times.dt.is_quarter_start.all() else None


def _grain(times: "pd.Series[Any]") -> Grain | None:
    """The coarsest period that all the times start."""
    stamps = times.to_numpy()

    def all_start(unit: str) -> bool:
        return bool((stamps == stamps.astype(f"datetime64[{unit}]")).all())

    if not all_start("D"):
        return None
    months = np.unique(stamps.astype("datetime64[M]").astype("int64"))
    if len(months) < 2 or not all_start("M"):
        return "day"
    if all_start("Y"):
        return "year"
    return "quarter" if len(months) > 2 and not (months % 3).any() else "month"


def _seconds(values: "pd.Series[Any]") -> "pd.Series[float]":
    return values.dt.total_seconds() if values.dtype.kind == "m" else values.astype(float)


def _numbers(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Floats, unless they would round an integer: then Python's own numbers."""
    floats = pd.to_numeric(values, errors="coerce").astype(float)
    if values.dtype.kind == "f" or not (np.abs(floats.to_numpy()) >= EXACT).any():
        return floats
    exact = [
        int(value) if EXACT <= abs(rounded) < np.inf else rounded
        for value, rounded in zip(values, floats, strict=True)
    ]
    return pd.Series(exact, index=values.index, dtype=object)
