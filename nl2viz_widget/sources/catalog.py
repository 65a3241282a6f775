"""What a source holds: tables, columns, keys, and profiles of their values."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from sqlglot import exp

from nl2viz_widget.sources.spellings import Spelling

Kind = Literal[
    "integer", "float", "text", "boolean", "date", "datetime", "time", "duration", "other"
]

# A sentence that is put into words when it is shown, in the language of that turn.
Note = Callable[[], str]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\da-zA-Z_]+")


@dataclass(frozen=True)
class Column:
    name: str
    # What it is in SQL. Text that holds numbers or dates has been converted, and counts as those.
    # A duration is a number of seconds.
    kind: Kind
    sql_type: str = ""
    comment: str = ""
    # An ordered Categorical's values, lowest first.
    order: tuple[str, ...] = ()
    # Zoned times are read as the clock in this zone shows them.
    zone: str | None = None
    # Its name is a stored value, as after a pivot, and so is as private as the data.
    named_by_data: bool = False
    # How the stored text is read, where the column holds numbers or dates as text.
    spelling: Spelling | None = field(default=None, repr=False)
    notes: tuple[Note, ...] = field(default=(), compare=False, repr=False)
    # Why no query may read it: some of its values are not in the file.
    fault: Note | None = field(default=None, compare=False, repr=False)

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
    is_file: bool = False
    # Its name is a stored value, such as a key of a JSON object.
    named_by_data: bool = False
    notes: tuple[Note, ...] = field(default=(), compare=False, repr=False)

    @cached_property
    def column(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def reference(self) -> exp.Table:
        """The table as a query names it."""
        name = self.name.removeprefix(f"{self.schema}.") if self.schema else self.name
        *catalog, schema = self.schema.split(".", 1) if self.schema else [None]
        return exp.table_(name, db=schema, catalog=next(iter(catalog), None), quoted=True)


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

    # The rows that were looked at.
    rows: int
    # Spellings of one label may count as one.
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


def name_words(name: str) -> list[str]:
    """The words of a name such as `fromID` or `from_id`, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the names that SQL, which ignores case, could not tell from an earlier one."""
    names = [name.replace("\0", "") or f"column{i}" for i, name in enumerate(names, start=1)]
    reserved = {name.lower() for name in names}
    repeats: dict[str, int] = {}
    result = []
    for name in names:
        key = name.lower()
        repeats[key] = repeats.get(key, 0) + 1
        if repeats[key] > 1:
            while f"{key}_{repeats[key]}" in reserved:
                repeats[key] += 1
            name = f"{name}_{repeats[key]}"
        result.append(name)
    return result
