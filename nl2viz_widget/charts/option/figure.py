"""What the compilers draw on: an option, its tables, and the way back from a mark to its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts.labels import distinct_labels, label, number_format, number_text
from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.reduce.points import Window
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.selection import Pick
from nl2viz_widget.charts.spec import ChartSpec, NumberFormat
from nl2viz_widget.charts.variables import EXACT, Variable, milliseconds
from nl2viz_widget.core.text import listing, tr

Json = dict[str, Any]
Table = dict[str, Array]
# From the two ends of a brush along one axis, as ECharts counts them, to the rows between.
Span = Callable[[float, float], Pick]

# Longer columns travel to the browser as binary arrays.
MOST_INLINE = 300


@dataclass
class Figure:
    rows: Rows
    spec: ChartSpec
    notes: list[str]
    window: Window = field(default_factory=dict)
    caption: str = ""
    option: Json = field(default_factory=dict)
    hints: Json = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    series: list[Json] = field(default_factory=list)
    # For each series: from the index of a mark to its rows.
    picks: list[Callable[[int], Pick] | None] = field(default_factory=list)
    # By the axis on the screen, "x" or "y".
    spans: dict[str, Span] = field(default_factory=dict)
    panels: list[Pick] = field(default_factory=list)
    # By its name in the legend: the values of the series' column that a series draws.
    members: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    # The series and categories that can be coloured or highlighted.
    names: list[str] = field(default_factory=list)

    def add_table(self, columns: Sequence[tuple[str, Any]]) -> int:
        names = distinct_labels([name for name, _ in columns])
        arrays = (_array(values) for _, values in columns)
        self.tables.append(dict(zip(names, arrays, strict=True)))
        return len(self.tables) - 1

    def add_series(self, series: Json, pick: Callable[[int], Pick] | None = None) -> Json:
        self.series.append(series)
        self.picks.append(pick)
        return series

    def labels(self, values: Any, variable: Variable) -> list[str]:
        return distinct_labels([label(value, variable) for value in values])

    def text(self, value: float, variable: Variable) -> str:
        """A value of the measure, as a caption gives it."""
        return number_text(value, variable, self.spec.number_format)

    def value_format(self, variable: Variable) -> Json:
        return format_hint(variable, self.spec.number_format)

    def finite(self, frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
        """Infinite values become gaps."""
        for name in names:
            endless = np.isinf(self.rows[name].numbers(frame[name]))
            if count := int(endless.sum()):
                frame = frame.assign(**{name: frame[name].mask(endless)})
                note = tr(
                    "Infinite values of {column} are not drawn: {count}.", column=name, count=count
                )
                self.notes.append(note)
        return frame

    def note_unused(self, *used: str | None) -> None:
        spec = self.spec
        drawn = {spec.x, spec.series, spec.size, spec.facet, *spec.y, *used}
        if unused := [v.label for name, v in self.rows.variables.items() if name not in drawn]:
            self.notes.append(tr("Not drawn: {columns}.", columns=listing(unused)))

    def whole_option(self, *, binary: bool) -> tuple[Json, dict[str, Array]]:
        """If `binary`, a long column is replaced by its name among the arrays."""
        arrays: dict[str, Array] = {}
        datasets = []
        for at, table in enumerate(self.tables):
            source: Any
            if binary and len(next(iter(table.values()))) > MOST_INLINE:
                source = {
                    name: _packed(values, f"{at}.{place}", arrays)
                    for place, (name, values) in enumerate(table.items())
                }
            else:
                columns = zip(*map(plain, table.values()), strict=True)
                source = [dict(zip(table, row, strict=True)) for row in columns]
            datasets.append({"dimensions": list(table), "source": source, "sourceHeader": False})
        data = {"dataset": one_or_all(datasets)} if datasets else {}
        return self.option | data | {"series": self.series, "hints": self.hints}, arrays


def one_or_all(components: list[Json]) -> Json | list[Json]:
    return components[0] if len(components) == 1 else components


def format_hint(variable: Variable, chosen: NumberFormat | None = None) -> Json:
    if variable.is_time:
        return {"time": variable.grain or "instant"}
    hint = number_format(variable, chosen).model_dump(exclude_defaults=True)
    is_name = variable.periodic or (not variable.is_measure and not variable.ordinal)
    return hint | {"style": "bare"} if is_name and "style" not in hint else hint


def tip(dimension: int, name: str, form: Json | None = None) -> Json:
    """One line of a tooltip. With no format, the value is text."""
    return {"at": dimension, "name": name} | ({} if form is None else {"format": form})


def plain(values: Array) -> list[Any]:
    """Strict JSON values. An integer that JavaScript would round becomes its digits."""
    if values.dtype.kind == "M":
        known = values[~np.isnat(values)]
        unit: Any = next(
            (u for u in ("D", "s", "ms") if (known == known.astype(f"M8[{u}]")).all()), "us"
        )
        return [
            None if text == "NaT" else text for text in np.datetime_as_string(values, unit).tolist()
        ]
    return [plain_value(value) for value in values.tolist()]


def plain_value(value: Any) -> Any:
    if isinstance(value, float):
        if not np.isfinite(value):
            return None
        return int(value) if value.is_integer() and abs(value) < EXACT else float(value)
    return str(value) if isinstance(value, int) and abs(value) >= EXACT else value


def _array(values: Any) -> Array:
    return np.array(values, dtype=object) if isinstance(values, list) else np.asarray(values)


def _packed(values: Array, name: str, arrays: dict[str, Array]) -> str | list[Any]:
    if values.dtype.kind == "O":
        return plain(values)
    numbers = milliseconds(values) if values.dtype.kind == "M" else values.astype(float)
    with np.errstate(over="ignore"):
        halved = numbers.astype(np.float32)
    arrays[name] = halved if np.array_equal(halved, numbers, equal_nan=True) else numbers
    return name
