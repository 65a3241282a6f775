"""A query as a chart holds it: the SQL, and what is known of its meaning."""

from typing import Literal

from nl2viz_widget.core.values import Frozen, Scalar
from nl2viz_widget.query.reading import Grain, Reading


class Field(Frozen):
    """What one column of the result means."""

    name: str
    role: Literal["dimension", "measure"]
    # Plain words for an axis or legend, such as "Average price".
    label: str
    grain: Grain | None = None
    # Its parts sum to a whole, so it can be stacked or folded into "Other".
    additive: bool = False
    # A fraction, shown as a percentage.
    percent: bool = False
    # The names of its ranges, lowest first.
    order: tuple[str, ...] = ()
    # Each value is the lower edge of a bin this wide.
    step: float | None = None


class Query(Frozen):
    # In the source's dialect.
    sql: str
    params: dict[str, Scalar] = {}
    # In drawing order: x, then the series, then a facet; then the measures.
    # Empty for SQL that someone else wrote, whose roles are inferred from the result.
    fields: tuple[Field, ...] = ()
    title: str = ""
    # How the question was read: "sum of Sales by Region, Year = 2025".
    description: str = ""
    notes: tuple[str, ...] = ()
    # The user asked for this order of rows, so the chart keeps it.
    ordered: bool = False
    reading: Reading | None = None
    # Someone else's SQL, whose result is the one table that the reading is of.
    base: "Query | None" = None
