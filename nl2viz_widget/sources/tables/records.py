"""A list of dicts, or a dict of lists, as a frame."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import pandas as pd

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.sources.names import are_usual, is_usual, marked

DEEPEST_FLATTENED = 4


def frame_of_records(records: Sequence[Any]) -> pd.DataFrame:
    if not records:
        raise SourceError(tr("The data is empty. Pass at least one row, as a dict."))
    for number, record in enumerate(records, start=1):
        if not isinstance(record, Mapping):
            raise SourceError(
                tr(
                    "Row {number} of the data is {type}, not a dict. Pass a list of dicts, "
                    "one for each row.",
                    number=number,
                    type=type(record).__name__,
                )
            )
    nested: set[str] = set()
    # As objects, integers beside a missing value stay integers, and keep all their digits.
    frame = pd.DataFrame([dict(_fields(record, nested)) for record in records], dtype=object)
    if frame.columns.empty:
        raise SourceError(tr("The data's rows are empty. Give each dict at least one key."))
    return marked(frame, [*sorted(nested), *_keys_that_are_values(records)])


def _fields(
    record: Mapping[Any, Any], nested: set[str], path: str = "", depth: int = 0
) -> Iterator[tuple[str, Any]]:
    """The fields of nested dicts become columns such as `address_city`, and join `nested`."""
    for key, value in record.items():
        if isinstance(value, dict) and value and depth < DEEPEST_FLATTENED:
            yield from _fields(value, nested, f"{path}{key}_", depth + 1)
        else:
            if depth:
                nested.add(f"{path}{key}")
            yield f"{path}{key}", value


def _keys_that_are_values(records: Sequence[Mapping[Any, Any]]) -> list[str]:
    """A field comes back row after row. Any other key may be data, as in {"Ann": 3, "Bo": 4}."""
    counts = Counter(map(str, chain.from_iterable(records)))
    if len(records) == 1 and are_usual(counts):
        return []
    least = max(2, len(records) / 2)
    return [key for key, count in counts.items() if count < least and not is_usual(key)]


def frame_of_columns(columns: Mapping[Any, Any]) -> pd.DataFrame:
    if len({len(values) for values in columns.values()}) > 1:
        lengths = listing(f"{name} ({len(values)})" for name, values in columns.items())
        raise SourceError(
            tr("The columns differ in length: {lengths}. Make them equal.", lengths=lengths)
        )
    return pd.DataFrame(dict(columns))
