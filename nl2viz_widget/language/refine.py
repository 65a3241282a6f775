"""SQL that we did not write is refined as a table: its result is the rows to ask about."""

import sqlglot
from sqlglot import exp

from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import Reading
from nl2viz_widget.sources.source import Source


def as_table(base: Query, source: Source) -> Source:
    taken = base.sql.casefold()
    name = "result"
    while name in taken or name in source.tables:
        name = f"earlier_{name}"
    return source.derive(base.sql, base.params, name)


def whole(schema: Schema) -> Reading:
    """The reading that shows such a table as it stands."""
    table = next(iter(schema.tables))
    columns = schema.columns(table)
    measures = tuple(filter(schema.is_quantity, columns))
    dimensions = tuple(column for column in columns if column not in measures)
    return Reading(table=table, dimensions=dimensions, measures=measures)


def on_top_of(base: Query, query: Query, table: Source) -> Query:
    """One query for the first source: the earlier SQL becomes a step of the new."""
    ((name, result),) = table.tables.items()
    dialect = table.dialect
    columns = [exp.to_identifier(column, quoted=True) for column in result.column]
    rows = sqlglot.parse_one(base.sql, dialect=dialect)
    is_named = isinstance(rows, exp.Query) and rows.named_selects == list(result.column)
    alias = exp.TableAlias(this=exp.to_identifier(name), columns=None if is_named else columns)
    outer = sqlglot.parse_one(query.sql, dialect=dialect)
    steps = outer.args.get("with_") or exp.With(expressions=[])
    steps.set("expressions", [exp.CTE(this=rows, alias=alias), *steps.expressions])
    outer.set("with_", steps)
    renamed = {key: f"{name}_{key}" for key in query.params if key in base.params}
    for hole in outer.find_all(exp.Placeholder):
        if hole.name in renamed and not any(
            node is hole for node in rows.find_all(exp.Placeholder)
        ):
            hole.set("this", renamed[hole.name])
    for hole in list(outer.find_all(exp.Placeholder)):
        # Our parameters are `:name` in every dialect.
        hole.replace(exp.var(f":{hole.name}"))
    params = {renamed.get(key, key): value for key, value in query.params.items()}
    sql = outer.sql(dialect=dialect, pretty=True)
    return query.but(sql=sql, params={**base.params, **params}, base=base)
