"""Rows of totals and subtotals, which would count each number twice.

A word alone seldom tells, since a company may be called Total. The row must also add up.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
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
from nl2viz_widget.sources.tables.table import spread

Array = npt.NDArray[Any]

# A total may sum the rows of this many groups beside it.
MOST_GROUPS = 40
# Rounded numbers need not add up exactly.
ROUNDING_SHARE = 0.002
# In a longer table, a total must have a plain label, such as "Total" or "North total".
REPORT_ROWS = 50_000
MOST_ROWS_CHECKED = 2_000

_SURE = "sub[- ]?totals?|grand totals?|zwischensumme|gesamtsumme|gesamtergebnis|sous-total"
_SURE += "|total général|total general|小计|小計|合计|合計|总计|総計|總計|総合計"
_WORDS = f"{_SURE}|totals?|totale|totaal|sum|summe|gesamt|insgesamt|ergebnis|汇总|集計"
_ALL = ("all", "overall")
_ALONE = rf"\W*(?:{_WORDS}|all|overall|計)\W*"
_AFTER = rf"(.*?\S)(?:\W+|(?<![a-z]))(?:{_WORDS}|計)\W*"
_BEFORE = rf"(?:{_WORDS}|all)\W+(?:(?:for|of) )?(.+?)[):]*"
_HINT = f"{_WORDS}|^\\W*(?:over)?all\\b|計"
# What a sheet may give beside its total, and how many rows from its end.
_MEANS = ("average", "avg", "mean", "mittelwert", "durchschnitt", "moyenne", "平均", "平均值")
_STATISTICS = dict.fromkeys(_MEANS, "mean") | {"minimum": "min", "maximum": "max"}
_STATISTICS |= {name: name for name in ("median", "min", "max", "count", "std")}
FOOT_ROWS = 8
_YEAR_NAME = re.compile(r"(?i)(^|[^a-z])(year|yr|fy|jahr)$|年")


def total_rows(texts: pa.Table, typed: Sequence[pa.ChunkedArray], comma: bool) -> dict[int, str]:
    """Their places, each with its label."""
    table = _Table(texts, typed, comma)
    if statistics := table.statistics():
        # They would spoil the sum of a total that follows them.
        rest = np.delete(np.arange(texts.num_rows), list(statistics))
        among = _sums(texts.take(rest), [values.take(rest) for values in typed], comma)
        others = {int(rest[row]): label for row, label in among.items()}
        if confirmed := table.confirmed(statistics, others):
            return dict(sorted((others | confirmed).items()))
    return _sums(texts, typed, comma)


def _sums(texts: pa.Table, typed: Sequence[pa.ChunkedArray], comma: bool) -> dict[int, str]:
    table = _Table(texts, typed, comma)
    worded = dict(_worded(typed, table.may_be_sums))
    # "Total Care" among "North total" and "South total" would spoil their sums.
    forms = ([_ALONE], [_ALONE, _AFTER], [_ALONE, _BEFORE], [_ALONE, _AFTER, _BEFORE])
    tried = dict.fromkeys(tuple(_matching(worded, "|".join(form))) for form in forms)
    found = max((table.labelled({row: worded[row] for row in rows}) for rows in tried), key=len)
    totals = {row: worded[row] for row in found}
    if texts.num_rows <= REPORT_ROWS:
        totals |= dict.fromkeys(table.unlabelled(found), "")
    return dict(sorted(totals.items())) if len(totals) < texts.num_rows else {}


def _worded(
    columns: Sequence[pa.ChunkedArray], may_be_sums: Callable[[Array], bool]
) -> Iterator[tuple[int, str]]:
    for values in columns:
        if not pa.types.is_string(values.type):
            continue
        repeats = len(pc.unique(values[:TOP_ROWS])) < TOP_ROWS / 2
        labels = pc.unique(values) if repeats else values
        hinted = pc.unique(labels.filter(pc.match_substring_regex(labels, _HINT, ignore_case=True)))
        words = [word for word in hinted.to_pylist() if _stem(word) != word]
        if words and len(values) > REPORT_ROWS:
            stems = pa.array(list(map(_stem, words)), pa.string())
            held = {None, *labels.filter(pc.is_in(labels, stems)).to_pylist()}
            words = [word for word in words if _stem(word) in held]
        if words:
            rows = np.flatnonzero(pc.is_in(values, pa.array(words)).to_numpy())
            if len(rows) <= MOST_ROWS_CHECKED or may_be_sums(rows):
                yield from zip(rows.tolist(), values.take(rows).to_pylist(), strict=True)


def _matching(worded: dict[int, str], pattern: str) -> list[int]:
    fitting = {word for word in set(worded.values()) if re.fullmatch(pattern, word, re.I)}
    return sorted(row for row, word in worded.items() if word in fitting)


def _statistic(label: str) -> str:
    return _STATISTICS.get(label.lower().rstrip(":."), "")


@lru_cache(maxsize=4096)
def _stem(label: str) -> str | None:
    """What is left of a label without its word for a total: None, if that is all of it."""
    if len(label) > 80 or not (found := re.fullmatch(f"{_ALONE}|{_AFTER}|{_BEFORE}", label, re.I)):
        return label
    return found[1] or found[2]


class _Table:
    """Its columns, parted into amounts and the labels that they are totalled by."""

    def __init__(self, texts: pa.Table, typed: Sequence[pa.ChunkedArray], comma: bool) -> None:
        self._texts, self._typed, self._comma = texts, typed, comma

    def may_be_sums(self, rows: Array) -> bool:
        """Sums are larger than the other rows. This spares a long table the slow checks."""
        if not self._amount_places or len(rows) == len(self._amounts):
            return False
        sizes = abs(np.nan_to_num(self._amounts))
        own, others = sizes[rows].mean(axis=0), np.delete(sizes, rows, axis=0).mean(axis=0)
        return bool((own > 1.2 * others).any())

    def labelled(self, words: dict[int, str]) -> list[int]:
        """Those of these rows that are totals."""
        if not words or not self._amount_places:
            return []
        rows, labels = np.array(list(words)), pd.Series(list(words.values()))

        def having(test: Callable[[str], object]) -> Array:
            return labels.isin(list(filter(test, labels.unique()))).to_numpy()

        held = self._held(filter(None, map(_stem, labels.unique())))
        is_all = having(lambda word: word.lower().startswith(_ALL))
        is_bare = having(lambda word: not _stem(word))
        of_group = having(lambda word: _stem(word) in held) & ~is_all
        gaps, agreed = self._has_gaps(rows), self._agreed(rows, labels)
        is_plain = gaps | is_bare | of_group | having(lambda word: self._is_name(_stem(word)))
        # Whatever else its label says, as in "World total", it stands before or after the rest.
        last, places = self._texts.num_rows - len(rows), np.arange(len(rows))
        is_outermost = ((rows == places) | (rows == last + places)) & (last > 2)
        found = agreed & (is_plain | is_outermost | (labels[agreed].nunique() > 1))
        # One wrong cell spoils a sum, so some rows are believed without.
        found |= having(lambda word: re.search(_SURE, word, re.I)) & (gaps | is_bare)
        found |= of_group & (of_group & agreed).any()
        found |= (is_bare | of_group) & gaps & ~is_all
        for place in self._amount_places:
            is_formula = pc.equal(self._texts[place].take(rows), UNSAVED).fill_null(False)
            found |= is_formula.to_numpy() & is_plain & ~is_all
        for at in (0, -1):
            is_outer = rows[at] in (0, self._texts.num_rows - 1)
            if is_outer and is_bare[at] and (labels == labels.iloc[at]).sum() == 1:
                found[at] |= self._stands_out(rows[at], labels.iloc[at], rows, gaps[at])
        return list(rows[found].tolist())

    def statistics(self) -> dict[int, str]:
        """The last rows that have a label such as "Average"."""
        start = max(self._texts.num_rows - FOOT_ROWS, 2)
        return {
            row: label
            for values in self._texts.columns[:2]
            for row, label in enumerate(values[start:].to_pylist(), start)
            if label and _statistic(label)
        }

    def confirmed(self, statistics: dict[int, str], totals: dict[int, str]) -> dict[int, str]:
        """Those that hold what their label says of the other rows."""
        if not self._amount_places:
            return {}
        details = pd.DataFrame(np.delete(self._amounts, [*statistics, *totals], axis=0))
        found = {}
        for row, label in statistics.items():
            own, true = self._amounts[row], details.agg(_statistic(label)).to_numpy()
            agrees = abs(own - true) <= np.minimum(0.5, 0.02 * abs(true))
            if agrees.any() and 2 * agrees.sum() >= np.isfinite(own).sum():
                found[row] = label
        # A Max may well have the best mark.
        is_chance = not totals and [_statistic(label) for label in found.values()] == ["max"]
        return {} if is_chance else found

    def unlabelled(self, known: Sequence[int]) -> list[int]:
        """ROLLUP leaves a label empty. All rows with that gap must add up, or it is chance."""
        if not any(values.null_count for values in self._texts.columns) or not self._amount_places:
            return []
        for _, labels in self._labels.items():
            has_numbers = np.nan_to_num(self._amounts).any(axis=1)
            rows = np.setdiff1d(np.flatnonzero(labels.isna().to_numpy() & has_numbers), known)
            is_report = len(rows) > 1 or (len(rows) == 1 and rows[0] == len(labels) - 1 > 3)
            if (
                is_report
                and self._add_up(rows, np.union1d(rows, known).astype(int), labelled=False).all()
            ):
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

    def _agreed(self, rows: Array, labels: "pd.Series[str]") -> Array:
        """Whether most of the rows that have each one's label add up."""
        checked = spread(len(rows), MOST_ROWS_CHECKED)
        checked = checked[np.nan_to_num(self._amounts[rows[checked]]).any(axis=1)]
        votes = np.zeros(len(rows))
        votes[checked] = np.where(self._add_up(rows[checked], rows, labelled=True), 1, -1)
        return (pd.Series(votes).groupby(labels).transform("sum") > 0).to_numpy()

    def _held(self, labels: Iterable[str]) -> set[str]:
        sought = pa.array(list(labels), pa.string())
        found = (values.filter(pc.is_in(values, sought)) for values in self._texts.columns)
        return {label for values in found for label in pc.unique(values).to_pylist()}

    def _has_gaps(self, rows: Array) -> Array:
        """Whether each row lacks a label that all the others have."""
        empty = self._labels.isna().to_numpy(bool)
        return np.asarray(
            (empty[rows] & (empty[rows].sum(axis=0) == empty.sum(axis=0))).any(axis=1)
        )

    def _is_name(self, stem: str | None) -> bool:
        names = (name.lower().removesuffix("s") for name in self._texts.column_names)
        return bool(stem and (is_usual(stem) or stem.lower().removesuffix("s") in (*names, *_ALL)))

    def _stands_out(self, row: int, label: str, totals: Array, has_gaps: bool) -> bool:
        """A first or last "Total" may cover rows that are not listed, or hold averages."""
        if label.lower() in _ALL:  # as pandas writes its margins
            return label in self._texts.column_names[-1:]
        others = np.nan_to_num(np.delete(self._amounts, totals, axis=0))
        is_largest = (self._amounts[row] > others.max(axis=0, initial=0)).any()
        exceeds_sum = (self._amounts[row] > others.sum(axis=0)).all()
        is_partial = has_gaps or np.isnan(self._amounts[row]).any()
        return bool(is_partial or (is_largest if row else exceeds_sum))

    def _add_up(self, rows: Array, totals: Array, labelled: bool) -> Array:
        """Whether each row sums some that are not among `totals`. A label lowers the bar."""
        own = np.nan_to_num(self._amounts[rows])
        details = np.column_stack([np.nan_to_num(self._amounts), np.ones(len(self._amounts))])
        details[totals] = 0
        firm, single = np.zeros((2, len(rows)), bool)
        for sums in chain([self._by_labels(rows, details)], _by_place(rows, totals, details)):
            count = sums[:, -1:]
            slack = np.minimum((ROUNDING_SHARE if labelled else 1e-9) * abs(own), count / 2)
            hits = ((abs(sums[:, :-1] - own) <= slack) & (own != 0)).sum(axis=1)
            # Averages and shares stand beside the sums.
            share = hits / np.maximum((own != 0).sum(axis=1), 1)
            firm |= (count[:, 0] > 1) & (share >= (0.25 if labelled else 0.6))
            single |= (count[:, 0] == 1) & (share >= 0.5)
        # Any row may equal its neighbour, so a group of one counts only beside other groups.
        return np.asarray(firm | (single & (firm.any() or (labelled and single.sum() > 1))))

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
        values = pc.utf8_normalize(values, "NFKD")
        values = pc.replace_substring_regex(values, DECORATION + (r"|\." if comma else "|,"), "")
        values = pc.replace_substring(pc.replace_substring_regex(values, NEGATIVE, "-"), ",", ".")
    numbers = pd.to_numeric(values.to_pandas(), errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)
