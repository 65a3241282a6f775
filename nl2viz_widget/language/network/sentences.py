"""Split a message into clauses, each of which some reader wholly understands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.language.network import inquiries, looks
from nl2viz_widget.language.network.clause import Clause, Context, matters
from nl2viz_widget.language.network.mentions import Mention

# The first that leaves nothing over has understood the clause.
READERS = (
    looks.read_reset,
    looks.read_switches,
    looks.read_layout,
    looks.read_labels,
    inquiries.read_path,
    inquiries.read_neighbors,
    inquiries.read_lookup,
    looks.read_style,
    inquiries.read_focus,
    inquiries.read_edge_meaning,
    inquiries.read_metrics,
)
LONGEST_CLAUSE = 16
# Only these say what a clause does. Without one, it goes on from the clause before.
_HEADS = ("verb", "channel", "layout", "topic", "scale")
_STANDS_ALONE = ("apply_metric_to_visual", "change_layout")


class Reading(NamedTuple):
    """The best reading of a message up to some mention."""

    score: float
    calls: list[ToolCall]
    context: Context


def read_sentences(mentions: Sequence[Mention], context: Context) -> list[ToolCall] | None:
    """Clauses part at "and", "then" or a comma wherever both sides can stand alone."""
    cuts = [0, *(at for at in range(1, len(mentions)) if _may_start(mentions, at)), len(mentions)]
    best = {0: Reading(0, [], context)}
    for end in cuts[1:]:
        for start in reversed([cut for cut in best if cut < end]):
            span, before = mentions[start:end], best[start]
            if sum(map(matters, span)) > LONGEST_CLAUSE:
                break
            reading = _extended(before, span, joined=not start or _is_joined(mentions, start))
            if reading and (end not in best or reading.score > best[end].score):
                best[end] = reading
    return best[len(mentions)].calls if len(mentions) in best else None


def _is_joined(mentions: Sequence[Mention], at: int) -> bool:
    return mentions[at - 1][2:4] == ("joiner", "and")


def _may_start(mentions: Sequence[Mention], at: int) -> bool:
    opens = mentions[at].kind in ("channel", "layout") or mentions[at][2:4] == ("link", "by")
    return mentions[at].kind != "joiner" and (opens or _is_joined(mentions, at))


def _extended(before: Reading, span: Sequence[Mention], joined: bool) -> Reading | None:
    if not any(map(matters, span)) and not any(m[2:4] == ("topic", "all") for m in span):
        return before if joined else None
    kinds = {m.kind for m in span if matters(m) or m.meaning == "show"}
    restyles = kinds & {"color", "change"} and any(
        m.kind in ("part", "column", "role", "node", "value") for m in span
    )
    if before.calls and not (kinds.intersection(_HEADS) or restyles):
        return None
    if not (calls := read_clause(span, before.context)):
        return None
    if not joined and not (
        before.calls and {before.calls[-1].name, calls[0].name} <= {*_STANDS_ALONE}
    ):
        return None
    if any(_undoes(new, old) for new in calls for old in before.calls):
        return None
    named = any(m.kind == "channel" for m in span) or "layout" in kinds
    score = before.score + (1 if joined and (named or "verb" in kinds or restyles) else -0.5)
    return Reading(score, [*before.calls, *calls], _after(calls[-1], before.context))


def _undoes(new: ToolCall, old: ToolCall) -> bool:
    """Of two highlights in one message the first would be lost, and nobody means that."""
    lighting = ("highlight_nodes", "show_neighbors", "shortest_path")
    return all(each.name in lighting and not each.arguments.get("only") for each in (new, old))


def _after(last: ToolCall, context: Context) -> Context:
    given: dict[str, Any] = last.arguments
    it = (
        given.get("metric")
        or given.get("type")
        or (given.get("name") if last.name == "calculate_metric" else None)
    )
    them = {key: given[key] for key in ("nodes", "metric", "criteria") if key in given}
    return replace(context, it=it or context.it, them=them if them.keys() - {"metric"} else None)


def read_clause(mentions: Sequence[Mention], context: Context) -> list[ToolCall]:
    for variant in _variants(mentions):
        for reader in READERS:
            clause = Clause(variant, context)
            if (calls := reader(clause)) and not clause.left:
                return calls
    return []


def _variants(mentions: Sequence[Mention]) -> Iterator[Sequence[Mention]]:
    """The clause as it stands, and with words in their second senses."""
    kinds = {m[2:4] if m.kind in ("part", "link", "verb") else m.kind for m in mentions}
    # In "the most connections" and "by number of links", edges are what is counted.
    counted = bool(kinds & {"amount", "compare", ("verb", "count")})
    as_degree = [
        m._replace(kind="column", meaning="degree")
        if m[2:4] in (("part", "edge"), ("topic", "linked"), ("topic", "neighbors"))
        else m
        for m in mentions
    ]
    denied = any(m[2:4] == ("topic", "not") for m in mentions)
    if (counted or denied) and ("part", "node") in kinds and "column" not in kinds:
        yield as_degree
    yield mentions
    if counted or ("link", "by") in kinds or any(m[2:4] == ("topic", "linked") for m in mentions):
        yield as_degree
    # In "big nodes" and "度大的节点", a size is said of the metric.
    first = next(
        (m for m in mentions if m[2:4] in (("change", "bigger"), ("change", "smaller"))), None
    )
    if first:
        amount = first._replace(
            kind="amount", meaning="high" if first.meaning == "bigger" else "low"
        )
        yield [amount if m is first else m for m in mentions]
