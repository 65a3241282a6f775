"""SQL fragments with holes, filled as trees so that no value is ever pasted into text."""

from functools import lru_cache

from sqlglot import exp, parse_one


@lru_cache(maxsize=512)
def _parsed(template: str, dialect: str) -> exp.Expr:
    return parse_one(template, dialect)


def fill(template: str, dialect: str = "duckdb", /, **parts: exp.Expr | str | float) -> exp.Expr:
    """The template with each `:name` replaced by a copy of that part, or by a literal."""
    tree = exp.Paren(this=_parsed(template, dialect).copy())
    for hole in list(tree.find_all(exp.Placeholder)):
        put(hole, exp.convert(parts[hole.name], copy=True))
    filled: exp.Expr = tree.this.pop()
    return filled


def put(old: exp.Expr, new: exp.Expr) -> None:
    """Replace a node, with parentheses where an operator would otherwise bind wrongly."""
    operators = (exp.Binary, exp.Unary, exp.Predicate, exp.Interval)
    loose = isinstance(new, operators) and not isinstance(new, exp.Paren | exp.Interval)
    tight = isinstance(old.parent, operators) and not isinstance(old.parent, exp.Paren)
    if isinstance(old.parent, exp.Connector) and not isinstance(new, exp.Connector):
        tight = False
    old.replace(exp.Paren(this=new) if loose and tight else new)
