"""The typed query that the built-in interpreter reads from a question."""

from __future__ import annotations

from typing import Literal

from nl2viz_widget.core.values import Frozen, Scalar

# The first six cut the time line; the rest fold it onto a cycle.
Grain = Literal[
    "year", "quarter", "month", "week", "day", "hour",
    "quarter_of_year", "month_of_year", "day_of_month", "weekday", "hour_of_day",
]  # fmt: skip


class ColumnRef(Frozen):
    table: str
    column: str


class Constant(Frozen):
    value: Scalar
    # Picked from the data and not typed, so it is bound as a parameter that no model sees.
    private: bool = False


class Ago(Frozen):
    """A moment before `:now`. If `start`, the start of the unit that holds it."""

    count: int
    unit: Literal["year", "quarter", "month", "week", "day", "hour"]
    start: bool = False


class SpelledTime(Frozen):
    """A time that is stored as something else: year, month and day; 20240105; epoch; "09:15"."""

    columns: tuple[ColumnRef, ...]
    spelling: Literal["parts", "digits", "seconds", "milliseconds", "clock"]


class FullName(Frozen):
    names: tuple[ColumnRef, ...]


class Bucket(Frozen):
    of: ColumnRef | SpelledTime
    grain: Grain


class Bin(Frozen):
    """The lower edge of the bin that a number falls in."""

    binned: Term
    width: int | float


class Ranges(Frozen):
    """Which range a number falls in. Each edge opens a range, and one more lies below them all."""

    ranged: Term
    edges: tuple[int | float, ...]


class Quantiles(Frozen):
    """Which of so many groups of equal size a number falls in, the lowest first."""

    ranked: Term
    groups: int


class Split(Frozen):
    """Whether a row passes a test: weekends against weekdays."""

    split: Condition


class Aggregate(Frozen):
    function: Literal[
        "count", "count_distinct", "sum", "mean", "min", "max", "median", "percentile", "stddev"
    ]
    of: Term | None = None
    # The table whose rows a plain count counts.
    rows_of: str | None = None
    fraction: float | None = None
    # Only these rows count: "share of orders that are late".
    only: Condition | None = None


class Arithmetic(Frozen):
    operator: Literal["+", "-", "*", "/"]
    left: Term
    right: Term


class Window(Frozen):
    """A measure seen against the other rows of the result, along its first dimension."""

    window: Literal["share", "running_total", "moving_average", "growth", "change"]
    of: Term
    periods: int = 1


class Nested(Frozen):
    """The one column of another reading: "above the average", "in the top 5"."""

    reading: Reading


Term = (
    ColumnRef | Constant | Ago | Bucket | Aggregate | Arithmetic | Window | Nested
    | SpelledTime | FullName | Bin | Ranges | Quantiles | Split
)  # fmt: skip


class Compare(Frozen):
    left: Term
    operator: Literal["=", "!=", "<", "<=", ">", ">=", "contains", "starts", "ends"]
    right: Term


class OneOf(Frozen):
    term: Term
    options: tuple[Constant, ...] | Nested


class Missing(Frozen):
    missing: Term


class Related(Frozen):
    """The row has a partner in another table; under `Not`, "with no orders"."""

    related: str
    where: tuple[Condition, ...] = ()


class Not(Frozen):
    negated: Condition


class AnyOf(Frozen):
    any_of: tuple[Condition, ...]


class AllOf(Frozen):
    all_of: tuple[Condition, ...]


Condition = Compare | OneOf | Missing | Related | Not | AnyOf | AllOf


class Order(Frozen):
    by: Term
    descending: bool = False


class Reading(Frozen):
    """With an aggregate anywhere, it groups by its dimensions. With none, it lists rows."""

    table: str
    dimensions: tuple[Term, ...] = ()
    measures: tuple[Term, ...] = ()
    # Those on aggregates apply after grouping.
    conditions: tuple[Condition, ...] = ()
    order: tuple[Order, ...] = ()
    limit: int | None = None
    # Apply the limit within each value of this dimension.
    limit_within: Term | None = None
    # Group by these too, without showing them: two customers may share a name.
    hidden_dimensions: tuple[Term, ...] = ()
    # Tables that the question names, which the joins must pass through.
    via: tuple[str, ...] = ()
    distinct: bool = False
    # The measures are one quantity in like columns, and each gets a row.
    by_kind: bool = False
