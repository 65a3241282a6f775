"""Split a message into clauses, each of which some reader wholly understands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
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
_COUNTABLE = (("part", "edge"), ("topic", "linked"), ("topic", "neighbors"))
_PICKING = (("verb", "hide"), ("verb", "only"), ("verb", "highlight"), ("channel", "label"))
_STANDS_ALONE = ("apply_metric_to_visual", "change_layout", "set_style")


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
    # As in "blue with a black border".
    opens |= mentions[at].kind == "color" and any(
        m.meaning == "border" for m in mentions[at + 1 : at + 2]
    )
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
    # In "hide the labels and the legend", the legend alone says too little.
    named = "layout" in kinds or kinds > {"channel"}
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
    them: dict[str, Any] = {
        key: given[key] for key in ("nodes", "metric", "criteria") if key in given
    }
    return replace(context, it=it or context.it, them=them if them.keys() - {"metric"} else None)


def read_clause(mentions: Sequence[Mention], context: Context) -> list[ToolCall]:
    for variant in _variants(mentions):
        for reader in READERS:
            clause = Clause(variant, context)
            if (calls := reader(clause)) and not clause.left:
                return calls
    return []


def _variants(mentions: Sequence[Mention]) -> Iterator[Sequence[Mention]]:
    """The clause as it stands, and with words in their second senses, the likeliest first."""
    mentions = list(_with_amounts(mentions))
    kinds = {m.kind for m in mentions} | {m[2:4] for m in mentions}
    # In "the most connections" and "by number of links", edges are what is counted.
    as_degree = [
        m._replace(kind="column", meaning="degree") if m[2:4] in _COUNTABLE else m for m in mentions
    ]
    counted = kinds & {"amount", "compare", ("verb", "count"), ("topic", "not")}
    most = any(a.kind == "amount" and b[2:4] in _COUNTABLE for a, b in pairwise(mentions))
    if "column" not in kinds and (most or (counted and ("part", "node") in kinds)):
        yield as_degree
    yield mentions
    if counted or kinds & {("link", "by"), ("topic", "linked")}:
        yield as_degree


def _with_amounts(mentions: Sequence[Mention]) -> Iterator[Mention]:
    """In "make big nodes red" and "度越小节点越小", the first size describes and asks nothing."""
    for at, mention in enumerate(mentions):
        if mention.kind == "change" and mention.meaning in ("bigger", "smaller"):
            later = mentions[at + 1 :]
            acts = any(m.kind in ("change", "color") for m in later)
            acts |= any(m[2:4] in _PICKING for m in mentions)
            if later and (
                later[0][2:4] == ("link", "of") or (acts and later[0].kind in ("part", "column"))
            ):
                end = "high" if mention.meaning == "bigger" else "low"
                mention = mention._replace(kind="amount", meaning=end)
        yield mention
