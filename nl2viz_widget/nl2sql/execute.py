"""Step 5: guard the model's SQL, bind it to the data, and run it."""

from dataclasses import dataclass, replace
from itertools import islice, product

import sqlglot
from sqlglot import exp

from nl2viz_widget.core.choices import Choice, ToolCall, call
from nl2viz_widget.core.errors import NeedsClarification, QueryError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.core.values import Scalar
from nl2viz_widget.llm.sharing.schema import own_name
from nl2viz_widget.llm.sharing.secrets import Secrets
from nl2viz_widget.llm.sharing.sql import unmasked, written
from nl2viz_widget.nl2sql.literals import Doubt, Findings, check_literals, substitute
from nl2viz_widget.nl2sql.plan import Proposal
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.errors import as_query_errors
from nl2viz_widget.sources.guard import guard, table_read
from nl2viz_widget.sources.source import Source

MOST_CHOICES = 8


@dataclass(frozen=True)
class Bound:
    proposal: Proposal
    query: Query
    tree: exp.Expr
    dialect: str
    findings: Findings

    def calls(self, query: Query | None = None) -> list[ToolCall]:
        """Put the query, or a variant of it, on the chart, and style it."""
        reset = [call("reset_style")] if self.proposal.new else []
        return [*reset, call("set_query", query=query or self.query), *self.proposal.calls]


def bind(proposal: Proposal, source: Source, current: Query | None, secrets: Secrets) -> Bound:
    # The guard sees the text as it came, before anything rewrites it; `run` guards it again.
    shown = (replace(table, name=own_name(table, secrets)) for table in source.tables.values())
    checked = guard(proposal.sql, source.dialect, {table.name: table for table in shown})
    if not any(map(table_read, checked.find_all(exp.Table))):
        raise QueryError(tr("The query reads none of the tables, so its numbers are made up."))
    with as_query_errors():
        tree = unmasked(sqlglot.parse_one(proposal.sql, source.dialect), secrets)
        findings = check_literals(tree, source)
        sql = written(tree, source.dialect)
        used = {hole.name for hole in tree.find_all(exp.Placeholder)}
    query = Query(
        sql=sql,
        params={name: v for name, v in (current.params if current else {}).items() if name in used},
        title=proposal.title,
        description=proposal.question,
        notes=tuple(findings.notes),
        ordered=bool(tree.args.get("order")),
    )
    return Bound(proposal, query, tree, source.dialect, findings)


def question_about(bound: Bound, message: str) -> NeedsClarification:
    """Ask which stored values were meant. Each choice is the checked query, with parameters."""
    doubts = bound.findings.doubts
    picks = product(*(enumerate(doubt.candidates) for doubt in doubts))
    likeliest = sorted(islice(picks, 1000), key=lambda pick: sum(rank for rank, _ in pick))
    choices = [
        _choice(bound, message, [value for _, value in pick]) for pick in likeliest[:MOST_CHOICES]
    ]
    label = tr("as written")
    choices.append(Choice(f"{message} ({label})", label, bound.calls()))
    lacks = (
        tr("{column} has no {text!r}", column=use.column.name, text=use.literal.name)
        for use, *_ in (doubt.uses for doubt in doubts)
    )
    return NeedsClarification(tr("{lacks}. Which do you mean?", lacks=listing(lacks)), choices)


def _choice(bound: Bound, message: str, values: list[str]) -> Choice:
    tree, doubts = _copied(bound.tree, bound.findings.doubts)
    params: dict[str, Scalar] = dict(bound.query.params)
    meant = []
    for doubt, value in zip(doubts, values, strict=True):
        name = next(n for at in range(len(params) + 1) if (n := f"chosen_{at + 1}") not in params)
        params[name] = value
        for use in doubt.uses:
            substitute(use, exp.Placeholder(this=name))
        meant.append(f'{doubt.uses[0].column.name} = "{value}"')
    note = tr("Using {values}.", values=listing(meant))
    query = bound.query.but(
        sql=written(tree, bound.dialect), params=params, notes=(*bound.query.notes, str(note))
    )
    calls = bound.calls(query)
    return Choice(f"{message} ({', '.join(meant)})", ", ".join(values), calls)


def _copied(tree: exp.Expr, doubts: list[Doubt]) -> tuple[exp.Expr, list[Doubt]]:
    twin = tree.copy()
    twins = {id(node): its for node, its in zip(tree.walk(), twin.walk(), strict=True)}
    return twin, [
        doubt._replace(uses=[use._replace(value=twins[id(use.value)]) for use in doubt.uses])
        for doubt in doubts
    ]
