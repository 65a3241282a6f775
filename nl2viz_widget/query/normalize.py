"""Spell out what a reading leaves implied, so that the SQL and the description agree."""

from collections.abc import Iterable, Iterator

from nl2viz_widget.query.joins import Paths
from nl2viz_widget.query.reading import Aggregate, AllOf, ColumnRef, Condition, Reading, Related
from nl2viz_widget.query.walk import find, tables_of
from nl2viz_widget.sources.source import Source


def normalize(reading: Reading, source: Source) -> Reading:
    shown = dict.fromkeys(reading.dimensions)
    measures = tuple(term for term in dict.fromkeys(reading.measures) if term not in shown)
    if not shown and not measures:
        columns = source.tables[reading.table].columns
        shown = dict.fromkeys(ColumnRef(table=reading.table, column=c.name) for c in columns)
    conditions = tuple(dict.fromkeys(_flat(reading.conditions)))
    reading = reading.but(dimensions=tuple(shown), measures=measures, conditions=conditions)
    return reading.but(conditions=(*conditions, *_named_partners(reading, source)))


def _flat(conditions: Iterable[Condition]) -> Iterator[Condition]:
    for condition in conditions:
        yield from _flat(condition.all_of) if isinstance(condition, AllOf) else [condition]


def _named_partners(reading: Reading, source: Source) -> Iterator[Related]:
    """A table that is named but not read still selects rows: "owners who have pets"."""
    aggregates = find(Aggregate, reading)
    counted = [a.rows_of or reading.table for a in aggregates if a.rows_of or not a.of]
    read = [*counted, *tables_of(reading)]
    used = [*read, *(ref.table for ref in find(ColumnRef, reading))]
    used += [related.related for related in find(Related, reading)]
    paths = Paths(source, reading.via)
    joined = [*used, *(step.table for step in paths.connect(used[:1], used))]
    for table in dict.fromkeys((reading.table, *reading.via)):
        if read and table in source.tables and table not in joined:
            steps = paths.connect(joined, [table])
            joined += [step.table for step in steps]
            if any(step.fans_out for step in steps):
                yield Related(related=table)
