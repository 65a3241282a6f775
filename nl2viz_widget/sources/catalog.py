"""What a source holds: tables, columns, keys, and profiles of their values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

Kind = Literal[
    "integer", "float", "text", "boolean", "date", "datetime", "time", "duration", "other"
]


@dataclass(frozen=True)
class Column:
    name: str
    # What it is in SQL. Text that holds numbers or dates has been converted, and counts as those.
    kind: Kind
    sql_type: str = ""
    comment: str = ""
    # An ordered Categorical's values, lowest first.
    order: tuple[str, ...] = ()
    zone: str | None = None

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("integer", "float", "duration")

    @property
    def is_temporal(self) -> bool:
        return self.kind in ("date", "datetime")


@dataclass(frozen=True)
class Table:
    # Unique in the catalog: `schema.table` outside the default schema.
    name: str
    columns: tuple[Column, ...]
    primary_key: tuple[str, ...] = ()
    schema: str | None = None
    comment: str = ""
    is_view: bool = False

    @cached_property
    def column(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


@dataclass(frozen=True)
class ForeignKey:
    """Many rows of `table` point to one row of `target`."""

    table: str
    columns: tuple[str, ...]
    target: str
    target_columns: tuple[str, ...]
    inferred: bool = False


@dataclass(frozen=True)
class Profile:
    """A bounded look at one column. Unless `exact`, it saw only part of the rows."""

    rows: int
    distinct: int
    nulls: int
    low: Any
    high: Any
    # The commonest values first; all of them where `exact` and `distinct` is small.
    values: tuple[Any, ...]
    exact: bool


@dataclass(frozen=True)
class StoredValue:
    """A phrase of the user's, found in a column, in its stored spelling."""

    phrase: str
    table: str
    column: str
    value: str
