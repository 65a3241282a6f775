"""A bounded look at a column's values, from which come its profile and its known values."""

import unicodedata
from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from nl2viz_widget.sources.arrow import counts_of, kind_of, plain
from nl2viz_widget.sources.catalog import Column, Profile
from nl2viz_widget.sources.labels import spare_spellings

COMMONEST = 200
LONGEST_VALUE = 200


def fold(text: str) -> str:
    """Text without case, width or padding."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class Sample:
    def __init__(self, column: Column, stored: pa.ChunkedArray, exact: bool) -> None:
        self._column, self._stored, self.exact = column, stored, exact

    @cached_property
    def values(self) -> pa.Array:
        """As a query sees them."""
        values, column = plain(self._stored), self._column
        if column.kind == "text" and kind_of(values.type) not in ("text", "other"):
            return values.cast(pa.string())
        if column.kind == "boolean" and kind_of(values.type) == "integer":
            return values.cast(pa.bool_())
        if not column.spelling or kind_of(values.type) != "text":
            return values
        spelling = column.spelling.rivals()[-1] if column.is_numeric else column.spelling
        distinct = pc.unique(values).drop_null()
        read = [column.spelling.read(text) or spelling.read(text) for text in distinct.to_pylist()]
        return pa.array(read).take(pc.index_in(values, distinct))

    @cached_property
    def profile(self) -> Profile:
        values = self.values
        rows, nulls = len(values), values.null_count
        if kind_of(values.type) == "other" or nulls == rows:
            return Profile(rows, 0, nulls, None, None, (), self.exact)
        counted = pc.value_counts(values.drop_null())
        commonest = pc.array_sort_indices(counted.field(1), order="descending")[:COMMONEST]
        low, high = pc.min_max(values).as_py().values()
        if order := self._column.order:
            present = [label for label in order if label in set(counted.field(0).to_pylist())]
            low, high = present[0], present[-1]
        listed = tuple(counted.field(0).take(commonest).to_pylist())
        return Profile(rows, len(counted), nulls, low, high, listed, self.exact)

    @cached_property
    def label_profile(self) -> Profile:
        """Spellings of one label count once, so that a question sums up the rows that share it."""
        if not self.exact or kind_of(self.values.type) != "text" or self._column.order:
            return self.profile
        spare = spare_spellings(self._column.name, pc.unique(self.values).drop_null())
        return replace(self.profile, distinct=self.profile.distinct - spare)

    @property
    def repeats(self) -> int:
        """How many rows hold a value that an earlier one does."""
        return self.profile.rows - self.profile.nulls - self.profile.distinct

    @cached_property
    def distinct(self) -> frozenset[Any]:
        return frozenset(counts_of(self.values))

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The stored spellings of each folded text, the commonest first."""
        found: dict[str, list[str]] = {}
        if kind_of(self.values.type) == "text":
            for text, _ in Counter(counts_of(self.values)).most_common():
                if len(text) <= LONGEST_VALUE:
                    found.setdefault(fold(text), []).append(text)
        return found
