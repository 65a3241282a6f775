"""Make one typed reading, and the type of chart that it calls for, from a list of parts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from nl2viz_widget.language.grammar.comparisons import compare, united
from nl2viz_widget.language.grammar.measures import COUNT, summarised
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.read.draft import Calculation, Filter, Group, Measure, Part, Ranking
from nl2viz_widget.language.read.gains import term_of
from nl2viz_widget.language.read.grains import with_fitting_grains
from nl2viz_widget.language.read.ranking import ranked
from nl2viz_widget.language.read.terms import require
from nl2viz_widget.query.reading import (
    Aggregate,
    Bucket,
    ColumnRef,
    Compare,
    Condition,
    Nested,
    Reading,
    Related,
    Term,
    Window,
)
from nl2viz_widget.query.walk import find, is_aggregated, is_per_row, tables_of
from nl2viz_widget.semantics.columns import Columns

P = TypeVar("P")

MOST_DRAWN_GROUPS = 3
MOST_BARS = 25
_OF_ROWS = ("histogram", "box", "correlation")
_OF_A_WHOLE = ("pie", "donut", "treemap")
_MOVING_AVERAGE = {"day": 7, "hour": 24, "week": 4, "quarter": 4}


def compose(parts: Sequence[Part], kind: str | None, sheet: Sheet) -> tuple[Reading, str | None]:
    """Raises `Senseless` if the parts make no query."""
    schema = sheet.schema
    groups, rankings = _all(Group, parts), _all(Ranking, parts)
    conditions = united([part.condition for part in _all(Filter, parts)])
    measures = [term_of(measure, conditions, schema) for measure in _all(Measure, parts)]
    shown = [group for group in groups if not group.is_hidden]
    dimensions = [group.term for group in shown]
    dimensions += [term for term in measures if is_per_row(term) and schema.is_text(term)]
    reading = Reading(
        table=sheet.home,
        dimensions=tuple(sorted(dimensions, key=lambda term: not _is_timeline(term, schema))),
        measures=tuple(term for term in measures if term not in dimensions),
        conditions=tuple(conditions),
        hidden_dimensions=tuple(group.term for group in groups if group.is_hidden),
        via=tuple(table for group in shown for table in group.via),
    )
    reading = _summarised(reading, kind, bool(_all(Calculation, parts)), schema)
    reading, kind = _as_distribution(reading, kind, bool(rankings), schema)
    reading = _folded(reading.but(table=_home(reading, sheet)), shown)
    require(reading.dimensions or reading.measures or reading.conditions or kind == "table")
    # Each group would hold one value of its own column.
    distinct = [a.of for a in find(Aggregate, *reading.measures) if a.function == "count_distinct"]
    require(not set(distinct) & set(reading.dimensions))
    reading = _by_kind(reading, kind, parts)
    reading = with_fitting_grains(reading, sheet)
    for calculation in _all(Calculation, parts):
        reading = _calculated(reading, calculation, kind)
    reading = reading.but(conditions=tuple(_in_context(test, reading) for test in conditions))
    reading = ranked(reading, rankings, schema)
    require(len(reading.dimensions) <= MOST_DRAWN_GROUPS or kind in (None, "table", "sankey"))
    return reading, kind or _of_rows(reading, schema)


def _all(kind: type[P], parts: Sequence[Any]) -> list[P]:
    return [part for part in parts if isinstance(part, kind)]


def _is_timeline(term: Term, schema: Columns) -> bool:
    return schema.is_temporal(term) or schema.is_year(term)


def _summarised(
    reading: Reading, kind: str | None, is_calculated: bool, schema: Columns
) -> Reading:
    """Rows cannot stand beside summaries, and groups with no measure are counted to be drawn."""
    measures = reading.measures
    if not measures and reading.dimensions and (kind not in (None, "table") or is_calculated):
        return reading.but(measures=(COUNT,))
    if not measures:
        is_bare = not is_aggregated(reading) and len(reading.dimensions) == 1
        return reading.but(distinct=is_bare and schema.uniqueness(reading.dimensions[0]) < 0.6)
    is_cut = any(isinstance(term, Bucket) for term in reading.dimensions[:1])
    is_grouped = is_aggregated(reading) or (is_cut and kind not in (*_OF_ROWS, "scatter"))
    if is_grouped or (is_calculated and reading.dimensions):
        require(all(not is_per_row(term) or schema.is_numeric(term) for term in measures))
        return reading.but(measures=tuple(summarised(schema, term) for term in measures))
    return reading


def _as_distribution(
    reading: Reading, kind: str | None, is_ranked: bool, schema: Columns
) -> tuple[Reading, str | None]:
    """A count by a number with many values is a histogram, and a histogram of summaries is bars."""
    if not is_aggregated(*reading.measures):
        require(kind not in _OF_ROWS or reading.measures)
        return reading, kind
    first = reading.dimensions[0] if reading.dimensions else None
    is_count = [find(ColumnRef, term) for term in reading.measures] == [[]]
    is_open = is_count and kind in (None, "histogram") and not is_ranked
    if is_open and isinstance(first, ColumnRef) and _needs_bins(first, schema):
        return reading.but(dimensions=reading.dimensions[1:], measures=(first,)), "histogram"
    return reading, "bar" if kind == "histogram" and first else kind


def _needs_bins(column: ColumnRef, schema: Columns) -> bool:
    return schema.is_quantity(column) and schema.distinct(column) > MOST_BARS


def _home(reading: Reading, sheet: Sheet) -> str:
    """The table whose rows are measured. A bare count counts the finest of those named."""
    counted = [a.rows_of for a in find(Aggregate, reading) if a.rows_of]
    measured = tables_of(*reading.measures)
    named = [*counted, *measured, *tables_of(*reading.dimensions, reading)] or [sheet.home]
    related = [test.related for test in find(Related, reading)]
    require(sheet.schema.joins([*named, *related]) is not None and not {*related} >= {*named})
    is_bare = any(a.of is None and not a.rows_of for a in find(Aggregate, reading))
    return sheet.schema.paths.finest(list(dict.fromkeys(named))) if is_bare else named[0]


def _folded(reading: Reading, shown: Sequence[Group]) -> Reading:
    """Hidden groups go with a summary of summaries, and with nothing else."""
    counted = [term for term in reading.dimensions if is_aggregated(term)]
    if counted:
        # How many customers have each number of orders.
        require(reading.hidden_dimensions and not find(ColumnRef, *reading.measures))
        return reading.but(measures=(COUNT.but(of=counted[0]),))
    nested = any(a.of and not is_per_row(a.of) for a in find(Aggregate, *reading.measures))
    require(nested == bool(reading.hidden_dimensions))
    keys = [key for group in shown for key in group.keys if is_aggregated(reading) and not nested]
    return reading.but(hidden_dimensions=(*reading.hidden_dimensions, *keys))


def _by_kind(reading: Reading, kind: str | None, parts: Sequence[Part]) -> Reading:
    """With nothing else to compare, the totals of like columns are compared with each other."""
    functions = {getattr(term, "function", None) for term in reading.measures}
    is_alike = len(reading.measures) > 1 and len(functions) == 1 and None not in functions
    is_ranked = any(isinstance(part, Ranking | Calculation) for part in parts)
    is_compared = kind or len(reading.measures) > 2 or is_ranked
    return reading.but(by_kind=bool(is_alike and is_compared and not reading.dimensions))


def _calculated(reading: Reading, calculation: Calculation, kind: str | None) -> Reading:
    if calculation.window == "share" and (kind in _OF_A_WHOLE or reading.by_kind):
        return reading
    require(reading.dimensions and reading.measures)
    if calculation.window == "moving_average" and not calculation.periods:
        grain = getattr(reading.dimensions[0], "grain", "day")
        calculation = replace(calculation, periods=_MOVING_AVERAGE.get(grain, 3))
    window, periods = calculation.window, calculation.periods or 1
    return reading.but(
        measures=tuple(Window(window=window, of=m, periods=periods) for m in reading.measures)
    )


def _in_context(test: Condition, reading: Reading) -> Condition:
    """ "Above the average" of a summary is that of the groups; "the latest" is of the kept rows."""
    if is_aggregated(test):
        require(reading.dimensions or reading.hidden_dimensions)
    if not (isinstance(test, Compare) and isinstance(test.right, Nested)):
        return test
    inner = test.right.reading
    if is_aggregated(test.left):
        groups = (*reading.dimensions, *reading.hidden_dimensions)
        inner = inner.but(table=reading.table, hidden_dimensions=groups)
    elif test.operator != "=":
        return test
    plain = [other for other in reading.conditions if is_per_row(other) and not find(Nested, other)]
    return compare(test.left, test.operator, Nested(reading=inner.but(conditions=tuple(plain))))


def _of_rows(reading: Reading, schema: Columns) -> str | None:
    """The type for rows that are drawn as they are."""
    if is_aggregated(reading) or reading.order or any(map(schema.is_time, reading.dimensions)):
        return None
    if len(reading.measures) == 1 and not reading.dimensions:
        return "histogram" if schema.is_numeric(reading.measures[0]) else None
    return "scatter" if len(reading.measures) == 2 else None
