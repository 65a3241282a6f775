"""WITH steps run under fresh names.

Engines differ on where a step can be seen, and where it cannot, they look for a table or a file of
that name. Under a fresh name they find none, so a disagreement is an error and never a read.
"""

import hashlib
import re
from collections.abc import Iterator

from sqlglot import exp

from nl2viz_widget.core.errors import QueryError
from nl2viz_widget.core.text import tr

_FRESH = re.compile(
    r"""(["`]?)nl2viz_[0-9a-f]{12}_\d+_\w*\1 AS |nl2viz_[0-9a-f]{12}_\d+_""", re.IGNORECASE
)


def step_named(node: exp.Table) -> exp.CTE | None:
    """The step that `node` refers to, if it is not a real table."""
    if node.db or not isinstance(node.this, exp.Identifier):
        return None
    name = node.name.lower()
    return next((s for s in _in_reach(node) if s.alias.lower() == name and _is_table(s)), None)


def rename_steps(query: exp.Query, uses: list[tuple[exp.Table, exp.CTE]], sql: str) -> None:
    """The names hold a digest of the SQL: the same on every run, and not its writer's to choose."""
    digest = hashlib.sha256(ascii(sql).encode()).hexdigest()[:12]
    taken = set()
    for number, step in enumerate(filter(_is_table, list(query.find_all(exp.CTE)))):
        if (place := (id(step.parent), step.alias.lower())) in taken:
            raise QueryError(tr("Two WITH steps are named {name!r}.", name=step.alias[:80]))
        taken.add(place)
        hint = re.sub(r"[^A-Za-z0-9]", "_", step.alias[:30])
        step.args["alias"].set("this", exp.to_identifier(f"nl2viz_{digest}_{number}_{hint}"))
    for node, step in uses:
        rename(node, step.args["alias"].this.copy())


def rename(node: exp.Table, name: exp.Expr) -> None:
    """Columns go on finding the table by the name that it had."""
    if not node.alias:
        node.set("alias", exp.TableAlias(this=node.this.copy()))
    node.set("this", name)


def as_written(text: str) -> str:
    """An engine's message, or its name for a column, with the steps' own names back in it."""
    return _FRESH.sub("", text)


def _is_table(step: exp.CTE) -> bool:
    """ClickHouse also names single values in WITH."""
    return not step.args.get("scalar")


def _in_reach(node: exp.Expr) -> Iterator[exp.CTE]:
    """The nearest first."""
    below = None
    while parent := node.parent:
        if isinstance(parent, exp.CTE):
            repeats = isinstance(node, exp.Union) and below is node.expression
            if repeats and parent.parent and parent.parent.args.get("recursive"):
                yield parent
        elif isinstance(parent, exp.With):
            yield from parent.expressions[: node.index or 0]
        elif (steps := parent.args.get("with_")) and steps is not node:
            yield from steps.expressions
        below, node = node, parent
