"""Add to a parse's cost for what is unlikely in its reading, and doubt what cannot be meant."""

from nl2viz_widget.language.grammar.measures import COUNT, counts_rows
from nl2viz_widget.language.grammar.shape import GROUPINGS, Shape
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Unknown
from nl2viz_widget.query.reading import Aggregate, ColumnRef, Reading, Related
from nl2viz_widget.query.walk import find, tables_of

_MOST_DIMENSIONS = 3
_MOST_COLUMNS_AS_THEY_STAND = 3


def weigh(sheet: Sheet, shape: Shape, reading: Reading) -> None:
    _weigh_joins(sheet, reading)
    _weigh_counts(sheet, reading)
    _weigh_dimensions(sheet, shape)
    said = (sheet.entities, sheet.conditions, sheet.ranking, sheet.sorting, sheet.follows)
    if not any(
        (
            reading.dimensions,
            reading.measures,
            *said,
            sheet.cues & {"everything", "rows"},
            is_drawable(sheet),
        )
    ):
        sheet.doubt("nothing")


def _weigh_joins(sheet: Sheet, reading: Reading) -> None:
    schema = sheet.schema
    read = [reading.table, *(ref.table for ref in find(ColumnRef, reading))]
    read += [a.rows_of for a in find(Aggregate, reading) if a.rows_of]
    read += [related.related for related in find(Related, reading)]
    steps = schema.joins([*read, *(table for table in reading.via if table in schema.tables)])
    if steps is None:
        sheet.doubt("unrelated")
        sheet.cost += weights.UNRELATED - weights.DOUBT
        return
    sheet.joining = weights.JOIN * len(steps)
    sheet.cost += sheet.joining + weights.LATER_TABLE * schema.place[reading.table]
    needed = {reading.table, *(step.table for step in schema.joins(read) or ())}
    lookups = {step.table for step in steps if not step.fans_out} - {*read, *reading.via}
    if any(step.fans_out and step.start in lookups for step in steps):
        # Tables that only point to the same third one make a relation that nobody meant.
        sheet.doubt("unrelated")
    sheet.cost += weights.IDLE_TABLE * len({step.table for step in steps} - needed)


def _weigh_counts(sheet: Sheet, reading: Reading) -> None:
    """A count of one for each is seldom what was asked, nor is a pie of one number."""
    groups = reading.dimensions
    own = (term for term in groups if tables_of(term) == [reading.table])
    if any(map(counts_rows, reading.measures)) and 1 in map(sheet.schema.uniqueness, own):
        sheet.cost += weights.GUESS if len(groups) == 1 else weights.ODD_TYPE
        if noun := next((m for m in sheet.mentions if isinstance(m, Unknown)), None):
            # "Medal count by nation", with a row for each nation.
            sheet.doubt("unknown", noun)
    if sheet.kind in ("pie", "donut") and len(groups) != 1:
        sheet.cost += weights.ODD_TYPE
    is_one_count = not groups and reading.measures == (COUNT.but(rows_of=reading.table),)
    if is_one_count and sheet.kind in ("pie", "donut", "bar"):
        sheet.doubt("no groups")


def _weigh_dimensions(sheet: Sheet, shape: Shape) -> None:
    schema, dimensions = sheet.schema, shape.dimensions
    # Of two columns that a word may mean, a category is the likelier grouping.
    numbers = [
        t for t in sheet.things if schema.is_quantity(t.term) and not schema.is_discrete(t.term)
    ]
    grouping = sum(number.role in GROUPINGS for number in numbers)
    sheet.cost += weights.GAP * (grouping + max(len(numbers) - 1, 0))
    # A table of rows has room for any number of columns.
    if shape.is_grouped or sheet.chart_kind not in (None, "table"):
        extra = sum(dimension.role in ("", "weak") for dimension in dimensions[1:])
        first_is_bare = len(dimensions) > 1 and dimensions[0].role == ""
        sheet.cost += weights.EXTRA_DIMENSION * (extra or first_is_bare)
        if len(dimensions) > _MOST_DIMENSIONS and sheet.chart_kind not in ("table", "sankey", None):
            sheet.doubt("too much")


def is_drawable(sheet: Sheet) -> bool:
    """With only a type of chart named, a narrow table is drawn as it stands."""
    columns = sheet.schema.tables[sheet.home].columns
    is_narrow = len(columns) <= _MOST_COLUMNS_AS_THEY_STAND or all(
        c.is_numeric for c in columns[1:]
    )
    return sheet.kind == "table" or (bool(sheet.calls or sheet.mentions) and is_narrow)
