"""What is picked in the browser, as a condition on the rows behind the chart."""

import datetime as dt
from collections.abc import Mapping
from typing import Any

import pandas as pd

from nl2viz_widget.charts.selection import Range, Selection
from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.comparisons import all_of, any_of, compare, one_of
from nl2viz_widget.query.dates import calendar_names
from nl2viz_widget.query.reading import Bucket, Condition, Constant, Missing, Term


def picked_rows(selection: Selection | None, terms: Mapping[str, Term]) -> Condition:
    """`terms` holds the term behind each column of the result."""
    picks = [
        all_of([_test(terms[name], wanted) for name, wanted in pick.items()])
        for pick in (selection.picks if selection else ())
        if pick and pick.keys() <= terms.keys() and all(pick.values())
    ]
    if not picks:
        raise NeedsClarification(
            tr("Nothing is selected. Click or brush the chart, then ask again.")
        )
    return any_of(picks)


def _test(term: Term, wanted: Any) -> Condition:
    if isinstance(wanted, Range):
        low, high = _private(term, wanted.low), _private(term, wanted.high)
        return all_of(
            [compare(term, ">=", low), compare(term, "<=" if wanted.closed else "<", high)]
        )
    present = [_private(term, value) for value in wanted if value is not None]
    tests = [one_of(term, present)] if present else []
    return any_of(tests + [Missing(missing=term)] * (None in wanted))


def _private(term: Term, value: Any) -> Constant:
    if isinstance(value, pd.Timestamp):
        value = value.to_pydatetime(warn=False)
    if isinstance(term, Bucket):
        if value in (names := calendar_names(term.grain)):
            value = names.index(value) + 1
        elif term.grain == "year" and isinstance(value, dt.date):
            value = value.year
    return Constant(value=value, private=True)
