"""Rows of totals and subtotals, which would count each number twice.

A word alone seldom tells, since a company may be called Total. The row must also add up.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nl2viz_widget.sources.files.cells import TOP_ROWS, UNSAVED, usual_kind
from nl2viz_widget.sources.names import is_usual
from nl2viz_widget.sources.spellings import DECORATION, NEGATIVE

Array = npt.NDArray[Any]

# A total may sum the rows of this many groups beside it.
MOST_GROUPS = 40
# Rounded numbers need not add up exactly.
ROUNDING_SHARE = 0.002
# Totals with no label are looked for in tables of a report's size.
MOST_ROWS_UNLABELLED = 50_000

_SURE = "sub[- ]?totals?|grand totals?|zwischensumme|gesamtsumme|gesamtergebnis|sous-total"
_SURE += "|total général|total general|小计|小計|合计|合計|总计|総計|總計|総合計"
_WORDS = f"{_SURE}|totals?|totale|totaal|sum|summe|gesamt|insgesamt|ergebnis|汇总|集計"
_ALONE = rf"\W*(?:{_WORDS}|all|overall|計)\W*"
_AFTER = rf"(.*?\S)(?:\W+|(?<![a-z]))(?:{_WORDS}|計)\W*"
_BEFORE = rf"(?:{_WORDS})\W+(?:(?:for|of) )?(.+?)[):]*"
_HINT = f"{_WORDS}|^\\W*(?:over)?all\\W*$|計"
_YEAR_NAME = re.compile(r"(?i)(^|[^a-z])(year|yr|fy|jahr)$|年")


def total_rows(
    texts: pa.Table, typed: Sequence[pa.ChunkedArray], comma: bool, is_data: Callable[[int], bool]
) -> dict[int, str]:
    """Their places, each with its label. `is_data` vouches for a row that only looks like one."""
    table = _Table(texts, typed, comma)
    worded = {row: word for row, word in _worded(typed) if not is_data(row)}
    # "Total Care" among "North total" and "South total" would spoil their sums.
    forms = ([_ALONE], [_ALONE, _AFTER], [_ALONE, _BEFORE], [_ALONE, _AFTER, _BEFORE])
    tried = dict.fromkeys(tuple(_matching(worded, "|".join(form))) for form in forms)
    found = max((table.labelled({row: worded[row] for row in rows}) for rows in tried), key=len)
    totals = {row: worded[row] for row in found}
    if texts.num_rows <= MOST_ROWS_UNLABELLED:
        totals |= {row: "" for row in table.unlabelled(found) if not is_data(row)}
    return dict(sorted(totals.items())) if len(totals) < texts.num_rows else {}


def _worded(columns: Sequence[pa.ChunkedArray]) -> Iterator[tuple[int, str]]:
    for values in columns:
        if not pa.types.is_string(values.type):
            continue
        repeats = len(pc.unique(values[:TOP_ROWS])) < TOP_ROWS / 2
        labels = pc.unique(values) if repeats else values
        hinted = pc.unique(labels.filter(pc.match_substring_regex(labels, _HINT, ignore_case=True)))
        words = [word for word in hinted.to_pylist() if _stem(word) != word]
        if words:
            rows = np.flatnonzero(pc.is_in(values, pa.array(words)).to_numpy())
            yield from zip(rows.tolist(), values.take(rows).to_pylist(), strict=True)


def _matching(worded: dict[int, str], pattern: str) -> list[int]:
    fitting = {word for word in set(worded.values()) if re.fullmatch(pattern, word, re.I)}
    return sorted(row for row, word in worded.items() if word in fitting)


def _stem(label: str) -> str | None:
    """ "North" of "North total", and None of "Total". Any other label is its own stem."""
    if len(label) > 80 or not (found := re.fullmatch(f"{_ALONE}|{_AFTER}|{_BEFORE}", label, re.I)):
        return label
    return found[1] or found[2]


class _Table:
    """Its columns, parted into amounts and the labels that they are totalled by."""

    def __init__(self, texts: pa.Table, typed: Sequence[pa.ChunkedArray], comma: bool) -> None:
        self._texts, self._typed, self._comma = texts, typed, comma

    def labelled(self, words: dict[int, str]) -> list[int]:
        """Those of these rows that are totals. Rows with the same label stand or fall together."""
        if not words or not self._amount_places:
            return []
        rows, labels = np.array(list(words)), pd.Series(list(words.values()))
        adds_up = self._add_up(rows, rows)
        is_blank = ~np.nan_to_num(self._amounts[rows]).any(axis=1)
        votes = pd.Series(np.where(is_blank, 0, np.where(adds_up, 1, -1)))
        agreed = (votes.groupby(labels).transform("sum") > 0).to_numpy()
        gaps = self._labels.iloc[rows].isna().any(axis=1).to_numpy()
        several = labels[agreed].nunique() > 1
        believed = {
            word: several or self._is_known(_stem(word)) for word in labels[agreed].unique()
        }
        found = agreed & (gaps | labels.map(believed).eq(True).to_numpy())
        found |= labels.str.contains(f"(?i){_SURE}").to_numpy() & (gaps | self._is_bare(labels))
        for place in self._amount_places:
            found |= pc.equal(self._texts[place].take(rows), UNSAVED).fill_null(False).to_numpy()
        for at in (0, -1):
            is_outer = rows[at] in (0, self._texts.num_rows - 1)
            if is_outer and (labels == labels.iloc[at]).sum() == 1:
                found[at] |= self._stands_out(rows[at], labels.iloc[at], rows, gaps[at])
        return list(rows[found].tolist())

    def unlabelled(self, known: Sequence[int]) -> list[int]:
        """ROLLUP leaves a label empty. All rows with that gap must add up, or it is chance."""
        if not any(values.null_count for values in self._texts.columns) or not self._amount_places:
            return []
        for _, labels in self._labels.items():
            has_numbers = np.nan_to_num(self._amounts).any(axis=1)
            rows = np.setdiff1d(np.flatnonzero(labels.isna().to_numpy() & has_numbers), known)
            is_report = len(rows) > 1 or (len(rows) == 1 and rows[0] == len(labels) - 1 > 3)
            if is_report and self._add_up(rows, np.union1d(rows, known).astype(int)).all():
                return list(rows.tolist())
        return []

    @cached_property
    def _amount_places(self) -> list[int]:
        return [
            place
            for place, name in enumerate(self._texts.column_names)
            if usual_kind(self._texts[place][:TOP_ROWS].to_pylist()) == "number"
            and not _YEAR_NAME.search(name)
        ]

    @cached_property
    def _amounts(self) -> Array:
        return np.column_stack([_numbers(self._typed[p], self._comma) for p in self._amount_places])

    @cached_property
    def _labels(self) -> pd.DataFrame:
        places = [p for p in range(self._texts.num_columns) if p not in self._amount_places]
        columns = {place: self._texts[place].to_pandas() for place in places}
        return pd.DataFrame(columns, index=pd.RangeIndex(self._texts.num_rows))

    def _is_known(self, stem: str | None) -> bool:
        """Whether "Total <stem>" speaks of something else in the table."""
        if stem is None or stem.lower() in map(str.lower, self._texts.column_names):
            return True
        return is_usual(stem) or bool(self._labels.eq(stem).any(axis=None))

    def _is_bare(self, labels: "pd.Series[str]") -> Array:
        return labels.isin([word for word in labels.unique() if not _stem(word)]).to_numpy()

    def _stands_out(self, row: int, label: str, totals: Array, has_gaps: bool) -> bool:
        """A first or last "Total" may cover rows that are not listed, or hold averages."""
        if _stem(label):
            return False
        if label.lower() in ("all", "overall"):  # as pandas writes its margins
            return label in self._texts.column_names[-1:]
        others = np.nan_to_num(np.delete(self._amounts, totals, axis=0))
        is_largest = (self._amounts[row] > others.max(axis=0, initial=0)).any()
        return bool(has_gaps or np.isnan(self._amounts[row]).any() or (is_largest and row))

    def _add_up(self, rows: Array, totals: Array) -> Array:
        """Whether each row is the sum of some that are not among `totals`."""
        own = np.nan_to_num(self._amounts[rows])
        details = np.column_stack([np.nan_to_num(self._amounts), np.ones(len(self._amounts))])
        details[totals] = 0
        firm, single = np.zeros((2, len(rows)), bool)
        for sums in chain([self._by_labels(rows, details)], _by_place(rows, totals, details)):
            count = sums[:, -1:]
            slack = np.minimum(ROUNDING_SHARE * abs(own), count / 2)
            hits = ((abs(sums[:, :-1] - own) <= slack) & (own != 0)).sum(axis=1)
            filled = (own != 0).sum(axis=1)
            firm |= (count[:, 0] > 1) & (hits > 0) & (hits * 3 >= filled)
            single |= (count[:, 0] == 1) & (hits > 0) & (hits * 2 >= filled)
        # Any row may equal its neighbour, so a group of one counts only beside larger ones.
        return np.asarray(firm | (single & firm.any()))

    def _by_labels(self, rows: Array, details: Array) -> Array:
        """For each row, the sums of those that share the labels which it gives."""
        sums = np.zeros((len(rows), details.shape[1]))
        stems = self._labels.iloc[rows].map(_stem, na_action="ignore")
        given = stems.notna().to_numpy(bool)
        for pattern in np.unique(given, axis=0)[:MOST_GROUPS] if given.size else ():
            keys, its = list(stems.columns[pattern]), (given == pattern).all(axis=1)
            if keys:
                both = pd.concat([self._labels[keys], stems.loc[its, keys]])
                groups = both.groupby(keys, dropna=False, sort=False).ngroup().to_numpy()
                by_group = np.zeros((groups.max() + 1, details.shape[1]))
                np.add.at(by_group, groups[: len(details)], details)
                sums[its] = by_group[groups[len(details) :]]
        return sums


def _by_place(rows: Array, totals: Array, details: Array) -> Iterator[Array]:
    """For each row, the sums of the whole table, and of the runs of rows above and below it."""
    running = np.vstack([np.zeros(details.shape[1]), details.cumsum(axis=0)])
    bounds = np.r_[0, totals, len(details)]
    at = np.searchsorted(totals, rows) + 1
    yield np.broadcast_to(running[-1], (len(rows), details.shape[1]))
    for reach in range(1, min(len(bounds), MOST_GROUPS)):
        yield running[rows] - running[bounds.take(at - reach, mode="clip")]
        yield running[bounds.take(at + reach, mode="clip")] - running[rows]


def _numbers(values: pa.ChunkedArray, comma: bool) -> Array:
    if pa.types.is_string(values.type):
        values = pc.replace_substring_regex(values, DECORATION + (r"|\." if comma else "|,"), "")
        values = pc.replace_substring(pc.replace_substring_regex(values, NEGATIVE, "-"), ",", ".")
    numbers = pd.to_numeric(values.to_pandas(), errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)
