"""What the local engine needs of a frame or a file."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types
from sqlglot import exp

from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.arrow import kind_of, on_one_scale
from nl2viz_widget.sources.catalog import Column, Table

# The rows from which a text column's spelling is judged.
SPELLING_ROWS = 20_000


@dataclass(frozen=True)
class Held:
    """Some columns as they were at one moment: rows in memory, or a scan of files."""

    rows: pa.Table = None
    scan: exp.Expr | None = None
    # pandas copies a column before a write only while another pandas object refers to it.
    owners: object = None


class Input(ABC):
    """One thing that the user named. It may hold several tables, as a workbook does."""

    def version(self) -> Hashable | None:
        return None

    @abstractmethod
    def tables(self) -> Mapping[str, "LocalTable"]: ...


class LocalTable(Input):
    # The files that DuckDB itself must be allowed to read.
    scanned_files: Sequence[str] = ()

    def tables(self) -> Mapping[str, "LocalTable"]:
        return {"df": self}

    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def describe(self, name: str) -> Table: ...

    @abstractmethod
    def sample(self, columns: Sequence[str], rows: int) -> pa.Table: ...

    @abstractmethod
    def hold(self, columns: Sequence[str]) -> Held: ...

    def instants(self, name: str) -> pa.Array:
        """A zoned column in UTC. A table that DuckDB scans is not asked."""
        raise NotImplementedError

    def where(self, column: str, value: str) -> str | None:
        """The place in its file of the first cell that holds this text."""
        return None

    def stored(self, name: str) -> exp.Expr | None:
        """What to select in place of a column that the scan does not give as it should be."""
        return None


def spread(total: int, rows: int) -> npt.NDArray[np.int64]:
    """Positions from the first row to the last. Jitter keeps them out of step with any cycle."""
    if total <= rows:
        return np.arange(total)
    edges = np.linspace(0, total, rows + 1).astype(np.int64)
    positions = np.random.default_rng(0).integers(edges[:-1], edges[1:])
    positions[[0, -1]] = 0, total - 1
    return positions


def for_duckdb(values: pa.Array) -> pa.Array:
    """An array on which SQL gives the answers that pandas would."""
    kind = values.type
    if types.is_dictionary(kind) and kind_of(kind) != "text":
        return for_duckdb(values.cast(kind.value_type))
    # Narrow numbers would overflow or lose digits in arithmetic.
    if types.is_integer(kind) and kind.bit_width < 64:
        return values.cast(pa.int64())
    if types.is_floating(kind) or types.is_decimal256(kind):
        values = values.cast(pa.float64())
        is_nan = pc.is_nan(values)
        return pc.if_else(is_nan, None, values) if pc.any(is_nan).as_py() else values
    if types.is_timestamp(kind) and kind.unit != "us":
        # Some of DuckDB's functions fail on other units. Nanoseconds stay where they are used.
        with suppress(pa.ArrowInvalid):
            values = values.cast(pa.timestamp("us", kind.tz))
    if types.is_null(kind):
        return values.cast(pa.string())
    if isinstance(kind, pa.BaseExtensionType):
        return values.cast(kind.storage_type)
    return on_one_scale(values)


def in_utc(values: pa.Array) -> pa.Array:
    return for_duckdb(values.cast(pa.timestamp("us"), safe=False))


def renamed(column: Column, original: str) -> Column:
    """The column, with a note if it had to be numbered to differ from another."""
    if column.name == original or not original:
        return column
    return replace(column, notes=(*column.notes, partial(_renaming, column.name, original)))


def _renaming(name: str, original: str) -> str:
    return tr("{name} is a later column also named {original}.", name=name, original=original)
