"""The one interface to data, wherever it lives."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

import pandas as pd
import pyarrow as pa
from sqlglot import exp

from nl2viz_widget.core.values import Scalar
from nl2viz_widget.sources.catalog import Column, ForeignKey, Profile, StoredValue, Table


class Result(ABC):
    """The rows of one query. They stay in the engine until they are asked for."""

    columns: Sequence[Column]
    # What was converted or assumed in the columns that the query reads.
    notes: Sequence[str]
    # Some of its labels are spelled in several ways, and were not merged.
    has_variants: bool = False
    # `frame` had to run the query again, and got other rows. They are the result now.
    has_changed = False

    @abstractmethod
    def head(self, rows: int) -> pa.Table:
        """The first rows in the query's order. A small result runs once, however often asked."""

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def reduce(self, query: exp.Query) -> pa.Table:
        """Run a query in DuckDB's dialect over the table `result`, where the data lives."""

    @abstractmethod
    def frame(self) -> pd.DataFrame:
        """All the rows. They are kept from then on."""


class Source(ABC):
    # The engine's dialect, by sqlglot's name.
    dialect: str

    @property
    @abstractmethod
    def tables(self) -> Mapping[str, Table]:
        """By name, the most recently used first."""

    @abstractmethod
    def foreign_keys(self) -> Sequence[ForeignKey]:
        """The declared keys, and inferred ones where none are declared."""

    @abstractmethod
    def profile(self, table: str, column: str) -> Profile: ...

    @abstractmethod
    def find_values(
        self, phrases: Collection[str], tables: Collection[str], *, scan: bool = True
    ) -> list[StoredValue]:
        """Where text columns hold these phrases, whatever the case or padding.

        A large table is scanned for the phrases that its profile lacks, unless `scan` is off.
        """

    @abstractmethod
    def translate(self, query: exp.Query) -> str:
        """Readable SQL for this engine, with the meaning that `query` has in DuckDB."""

    @abstractmethod
    def run(self, sql: str, params: Mapping[str, Scalar] | None = None) -> Result:
        """Guard and run SQL in the engine's dialect. `:name` is a parameter; `:now` is given."""

    @abstractmethod
    def derive(self, sql: str, params: Mapping[str, Scalar], name: str) -> "Source":
        """A source whose one table, `name`, is this query's result. Its SQL runs here too."""

    @abstractmethod
    def read_dates(self, day_first: bool | None) -> None:
        """Say how to read dates such as 1/2/24. With `None`, a query on them raises."""

    @abstractmethod
    def merge_labels(self, merge: bool | None) -> None:
        """Say whether `North` and `north ` are one label. With `None`, they are in a file."""

    @abstractmethod
    def why_not_numbers(self, table: str, column: str) -> str:
        """A sentence that names the cell for which a column of numbers is text, or nothing."""

    @abstractmethod
    def why_not_joined(self, tables: Collection[str]) -> str:
        """A sentence that names the duplicate for which no key links these, or nothing."""

    @abstractmethod
    def why_not_unique(self, table: str, column: str) -> str:
        """The same for a key that was inferred from a sample, which may have missed one."""

    @abstractmethod
    def refresh(self) -> None:
        """Called before each turn: forget whatever may have changed in the data."""

    @abstractmethod
    def tables_of(self, sql: str) -> list[str]:
        """The tables that this SQL reads; none if it would not pass the guard."""

    @abstractmethod
    def fingerprint(self, sql: str | None = None) -> str:
        """A digest of the names and kinds in the tables that this SQL reads, or else in all."""

    @abstractmethod
    def close(self) -> None:
        """Release what we opened, and nothing of the user's."""
