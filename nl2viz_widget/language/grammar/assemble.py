"""Make the typed reading from a shape and the sheet's conditions and orders."""

from dataclasses import replace

from nl2viz_widget.language.grammar.comparisons import united
from nl2viz_widget.language.grammar.grains import fineness
from nl2viz_widget.language.grammar.measures import (
    COUNT,
    counts_rows,
    is_nested,
    is_unwanted,
    summarised,
)
from nl2viz_widget.language.grammar.shape import Shape
from nl2viz_widget.language.grammar.shaping import shape_of
from nl2viz_widget.language.grammar.sheet import Sheet, Sorting
from nl2viz_widget.language.grammar.weighing import is_drawable, weigh
from nl2viz_widget.language.grammar.windows import windowed
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.query.reading import (
    Aggregate,
    AllOf,
    Bucket,
    ColumnRef,
    Compare,
    Condition,
    Nested,
    OneOf,
    Order,
    Reading,
    Term,
    Window,
)
from nl2viz_widget.query.walk import find, is_aggregated, is_per_row, tables_of


def assemble(sheet: Sheet) -> None:
    shape = shape_of(sheet)
    _fill_from_table(sheet, shape)
    _average_over_groups(sheet, shape)
    dimensions = tuple(thing.term for thing in shape.dimensions)
    measures = [thing.term for thing in shape.measures]
    table = _table(sheet, shape)
    conditions = [_on_groups(sheet, shape, test) for test in united(sheet.conditions)]
    order = [o for by in (sheet.ranking, sheet.sorting) if by and (o := _order(sheet, shape, by))]
    is_grouped = shape.is_grouped or is_aggregated(*conditions, *order)
    reading = Reading(
        table=table,
        dimensions=dimensions,
        measures=tuple(dict.fromkeys(windowed(sheet, shape.dimensions, m) for m in measures)),
        conditions=tuple(conditions),
        order=tuple(order[:1]),
        limit=sheet.ranking.limit if sheet.ranking else None,
        hidden_dimensions=_hidden(sheet, shape, table) if is_grouped else (),
        via=tuple(dict.fromkeys([*sheet.via, *(t for t in _named_tables(sheet) if t != table)])),
        distinct="distinct" in sheet.cues and not is_grouped and not sheet.chart_kind,
    )
    previous = sheet.question.previous if sheet.follows else None
    if previous and previous.by_kind and not dimensions and len(measures) > 1:
        reading = reading.but(by_kind=True)
    is_cut = any(map(is_aggregated, conditions)) or (sheet.ranking and is_grouped)
    if is_cut and not (dimensions or reading.hidden_dimensions or reading.by_kind):
        # There are no groups to test or to rank.
        sheet.doubt("no groups")
    sheet.reading = _limited(sheet, shape, reading, order)
    weigh(sheet, shape, sheet.reading)


def _fill_from_table(sheet: Sheet, shape: Shape) -> None:
    """With only a type of chart named, take every column of a narrow table."""
    if (
        sheet.kind
        and not (shape.dimensions or shape.measures or sheet.entities)
        and is_drawable(sheet)
    ):
        columns = [Thing(0, 0, column) for column in sheet.schema.columns(sheet.home)]
        shape.measures = [c for c in columns if sheet.schema.is_quantity(c.term)]
        shape.dimensions = [c for c in columns if c not in shape.measures]


def _hidden(sheet: Sheet, shape: Shape, table: str) -> tuple[Term, ...]:
    """The groupings that are not shown. Rows counted by their names are not told apart by key."""
    is_counted = bool(shape.measures) and all(counts_rows(m.term) for m in shape.measures)
    shown = [thing.term for thing in shape.dimensions]
    keys = (key for key in sheet.hidden if not (is_counted and tables_of(key) == [table]))
    return tuple(key for key in dict.fromkeys(keys) if key not in shown)


def _named_tables(sheet: Sheet) -> list[str]:
    context = [thing.term for thing in sheet.things if thing.role == "context"]
    return [*(entity.table for entity in sheet.entities), *tables_of(*context)]


def _table(sheet: Sheet, shape: Shape) -> str:
    """The table whose rows are measured. A bare count counts the finest of those named."""
    terms = [thing.term for thing in shape.measures]
    counted = [a.rows_of for a in find(Aggregate, *terms) if a.rows_of]
    shown = tables_of(*(thing.term for thing in shape.dimensions))
    entities = _named_tables(sheet)
    named = [*shown, *entities, *tables_of(*terms, *sheet.conditions)]
    if COUNT in find(Aggregate, *terms) and named and sheet.schema.joins(named) is not None:
        return sheet.schema.paths.finest(list(dict.fromkeys(named)))
    return [*counted, *tables_of(*terms), *named, sheet.home][0]


def _average_over_groups(sheet: Sheet, shape: Shape) -> None:
    """A mean of counts runs over groups that are not shown: "average orders per customer"."""
    periods = [d for d in shape.dimensions if isinstance(d.term, Bucket)]
    periods.sort(key=lambda period: fineness(period.term))
    if len(periods) > 1 and periods[0].role == "each" and periods[1].role == "group":
        shape.measures = [replace(m, term=_of_totals(sheet, m.term)) for m in shape.measures]
    nested = [measure for measure in shape.measures if is_nested(measure.term)]
    if not nested or (sheet.hidden and (sheet.follows or find(Bucket, *sheet.hidden))):
        return
    # In "per day by month", the finer period is the unit wherever it stands.
    units = [d for d in shape.dimensions if d.role == "each"] or shape.dimensions[1:2]
    if len(periods) > 1 and units[0] in periods:
        units = periods
    if units:
        shape.dimensions.remove(units[0])
        sheet.hidden.append(units[0].term)
    else:
        sheet.doubt("no measure", nested[0])


def _of_totals(sheet: Sheet, term: Term) -> Term:
    """In "average revenue per day by month", the days' totals are averaged."""
    match term:
        case Aggregate(function="mean", of=ColumnRef() as of) if sheet.schema.is_additive(of):
            return term.but(of=Aggregate(function="sum", of=of))
    return term


def _on_groups(sheet: Sheet, shape: Shape, test: Condition) -> Condition:
    """In "regions with sales over 100" it is each region's total that is tested."""
    if isinstance(test, AllOf):
        return test.but(all_of=tuple(_on_groups(sheet, shape, part) for part in test.all_of))
    if not isinstance(test, Compare) or not shape.dimensions:
        return test
    left = test.left
    implied = [m.term for m in shape.measures if m.end == 0 and isinstance(m.term, Aggregate)]
    total = next((term for term in implied if term.of == left and term.function == "sum"), None)
    is_subject = all(dimension.role == "" or dimension.end == 0 for dimension in shape.dimensions)
    if total and is_subject and left in sheet.tested:
        left = total
    if isinstance(test.right, Nested) and not is_per_row(left):
        # Above the average of the groups, not of the rows.
        inner = test.right.reading
        mean = inner.measures[0]
        groups = tuple(dimension.term for dimension in shape.dimensions)
        if isinstance(mean, Aggregate) and mean != left and not inner.hidden_dimensions:
            inner = inner.but(measures=(mean.but(of=left),), hidden_dimensions=groups)
        return test.but(left=left, right=Nested(reading=inner))
    return test.but(left=left)


def _order(sheet: Sheet, shape: Shape, by: Sorting) -> Order | None:
    dimensions = [thing.term for thing in shape.dimensions]
    measures = [windowed(sheet, shape.dimensions, thing.term) for thing in shape.measures]
    key = by.key
    if key is None and by is sheet.ranking and by.descending is None:
        return None
    marked = [
        term for term, thing in zip(measures, shape.measures, strict=True) if thing.role == "group"
    ]
    if key is None:
        key = next(iter(marked or measures or dimensions), None)
    elif isinstance(key, str):
        axes = [*dimensions[:1], *measures]
        key = axes[min(key == "y", len(axes) - 1)] if axes else None
    else:
        key = _as_shown(sheet, shape, key, [*dimensions, *measures])
    if key is None:
        sheet.doubt("no measure")
        return None
    descending = by.descending
    if descending is None:
        descending = not is_per_row(key) and (by.key is None or "listing" not in sheet.cues)
    # The worst delay is the longest.
    is_reversed = "merit" in sheet.cues and is_unwanted(key)
    # The least total may only mean the fewest rows.
    sheet.cost += weights.GUESS * (is_reversed and getattr(key, "function", "") == "sum")
    return Order(by=key, descending=descending != is_reversed)


def _as_shown(sheet: Sheet, shape: Shape, key: Term, shown: list[Term]) -> Term | None:
    """A key is the column of the result that it names, however loosely."""
    if key in shown:
        return key
    counts = [term for term in shown if isinstance(term, Aggregate) and "count" in term.function]
    if isinstance(key, Aggregate) and "count" in key.function:
        if counts or (not sheet.ranking and shape.measures):
            return [*counts, shape.measures[0].term][0]
        return key
    columns = find(ColumnRef, key)
    alike = [term for term in shown if find(ColumnRef, term) == columns]
    if alike and (is_per_row(key) or not shape.is_grouped):
        return alike[0]
    if not shape.is_grouped or not is_per_row(key):
        return key
    sheet.cost += weights.GUESS
    if sheet.schema.is_quantity(key):
        return summarised(sheet.schema, key)
    if sheet.schema.is_time(key):
        return Aggregate(function="min", of=key)
    return shown[0] if shape.dimensions else None


def _limited(sheet: Sheet, shape: Shape, reading: Reading, order: list[Order]) -> Reading:
    """A limit applies to what was ranked: within each group, or across the other dimensions."""
    if reading.limit is None:
        return reading
    ranked = next((d.term for d in shape.dimensions if d.role == "ranked"), None)
    others = [d for d in shape.dimensions if d.term != ranked]
    groups = [d.term for d in others if d.role == "each"]
    if groups and (ranked or len(others) > 1 or not shape.is_grouped):
        rest = [term for term in reading.dimensions if term != groups[0]]
        return reading.but(limit_within=groups[0], dimensions=(groups[0], *rest))
    if ranked is None and len(others) > 1:
        ranked = next((d.term for d in others if not sheet.schema.is_time(d.term)), None)
    ranked = ranked or next(iter(reading.dimensions), None)
    is_resorted = len(order) > 1 and order[0] != order[1]
    if ranked and shape.is_grouped and (ranked != reading.dimensions[0] or is_resorted):
        return _among_leaders(reading, ranked, order)
    return reading


def _among_leaders(reading: Reading, ranked: Term, order: list[Order]) -> Reading:
    """The reading with its limit as a condition. The first order ranks, and the second sorts."""
    keys = (key.but(by=find(Aggregate, key)[0]) if find(Window, key) else key for key in order[:1])
    best = reading.but(dimensions=(ranked,), measures=(), order=tuple(keys))
    among = OneOf(term=ranked, options=Nested(reading=best))
    return reading.but(conditions=(*reading.conditions, among), limit=None, order=tuple(order[1:]))
