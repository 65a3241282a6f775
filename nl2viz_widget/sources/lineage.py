"""Where a checked query's columns come from: a table's column, or a value that a SELECT lists."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlglot import exp

from nl2viz_widget.sources.catalog import Table
from nl2viz_widget.sources.guard import table_read


@dataclass(frozen=True)
class Origin:
    """A column, by its place in a relation that stands after FROM or JOIN."""

    relation: exp.Expr
    place: int


class Lineage:
    def __init__(self, query: exp.Query, tables: Mapping[str, Table]) -> None:
        self._query, self._tables = query, tables
        self._steps = {step.alias: step for step in query.find_all(exp.CTE)}

    def spell_out_stars(self) -> bool:
        """List the columns that each `*` stands for. Only if it can may a relation gain columns."""
        pivoted = (p.this if p.this else p.parent for p in self._query.find_all(exp.Pivot))
        if self._query.find(exp.Columns, exp.PositionalColumn) or any(
            isinstance(node, exp.Table) and not table_read(node) for node in pivoted
        ):
            return False
        return all(map(self._spell_out, list(self._query.find_all(exp.Select))))

    def table(self, relation: exp.Expr) -> Table | None:
        name = table_read(relation) if isinstance(relation, exp.Table) else None
        return self._tables[name] if name else None

    def definition(self, relation: exp.Expr) -> exp.Expr:
        """The WITH step that a relation names, or else the relation."""
        is_step = isinstance(relation, exp.Table) and not table_read(relation)
        return self._steps[relation.name] if is_step else relation

    def selects(self, relation: exp.Expr) -> list[exp.Select]:
        """Those whose rows the relation holds, column by column."""
        query = self.definition(relation)
        if isinstance(query, exp.CTE | exp.Subquery | exp.Lateral):
            is_plain = not (query.args.get("pivots") or isinstance(query.this, exp.Table))
            return self.selects(query.this) if is_plain else []
        if isinstance(query, exp.SetOperation) and not query.args.get("by_name"):
            left, right = self.selects(query.this), self.selects(query.expression)
            return left + right if left and right else []
        return [query] if isinstance(query, exp.Select) else []

    def names(self, relation: exp.Expr) -> list[str]:
        """Of its columns; none if that is not known. One that has no name is empty."""
        if relation.args.get("pivots"):
            return []
        if table := self.table(relation):
            names = list(table.column)
        elif (selects := self.selects(relation)) and self._spell_out(selects[0]):
            values = [] if selects[0].is_star else selects[0].expressions
            names = [v.output_name if isinstance(v, exp.Alias | exp.Column) else "" for v in values]
        else:
            return []
        for node in (self.definition(relation), relation):
            given = node.alias_column_names
            names = names and [*given, *names[len(given) :]]
        return names

    def origin(self, column: exp.Column) -> Origin | exp.Expr | None:
        """Where it is read from, or the value that its own SELECT gives this name."""
        name, select = column.name.lower(), column.parent_select
        while select:
            relations = [r for r in _relations(select) if _is_meant(r, column)]
            for relation in relations:
                if name in (names := [own.lower() for own in self.names(relation)]):
                    return Origin(relation, names.index(name))
            if not all(map(self.names, relations)):
                return None
            for value in select.expressions if not column.table else ():
                if isinstance(value, exp.Alias) and value.alias.lower() == name:
                    is_inside = any(node is column for node in value.walk())
                    return None if is_inside else value.this
            select = select.parent_select
        return None

    def _spell_out(self, select: exp.Select) -> bool:
        stars = [
            v for v in select.expressions if isinstance(v, exp.Star | exp.Column) and v.is_star
        ]
        if "is_spelled_out" not in select.meta:
            select.meta["is_spelled_out"] = False  # in a recursive step, it comes back here
            select.meta["is_spelled_out"] = all(self._replace(star, select) for star in stars)
        return bool(select.meta["is_spelled_out"])

    def _replace(self, value: exp.Expr, select: exp.Select) -> bool:
        is_whole = isinstance(value, exp.Star)
        star = value if is_whole else value.this
        relations = [r for r in _relations(select) if _is_meant(r, value)]
        named = [self.names(relation) for relation in relations]
        if not any(named):
            return True
        joins = select.args.get("joins") or () if is_whole else ()
        using = {key.name.lower() for join in joins for key in join.args.get("using") or ()}
        left_out = [column.name.lower() for column in star.args.get("except_") or ()]
        if (
            any(part for key, part in star.args.items() if key != "except_")
            or any(column.table for column in star.find_all(exp.Column))
            or any(join.method or join.kind in ("SEMI", "ANTI") for join in joins)
            or not all(names and all(names) and len(set(names)) == len(names) for names in named)
        ):
            return False
        columns = []
        for relation, names in zip(relations, named, strict=True):
            for name in (name for name in names if name.lower() not in left_out):
                # A key of USING is listed once, for both sides.
                is_key = name.lower() in using
                left_out += [name.lower()] * is_key
                columns.append(column_of(None if is_key else relation, name))
        value.replace(columns)
        return True


def column_of(relation: exp.Expr | None, name: str) -> exp.Column:
    alias = relation and relation.args.get("alias")
    table = alias.this.copy() if alias and alias.this else None
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=table)


def _relations(select: exp.Select) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
    return [clause.this for clause in clauses if clause]


def _is_meant(relation: exp.Expr, column: exp.Expr) -> bool:
    return column.text("table").lower() in ("", relation.alias.lower())
