"""Which nodes or edges a clause is about: named ones, or those that meet a condition."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pandas.api.types import infer_dtype

from nl2viz_widget.language.network.clause import Clause, Unclear
from nl2viz_widget.language.network.mentions import Mention
from nl2viz_widget.networks.criteria import OR
from nl2viz_widget.networks.measures import Column

OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": "!=", "!=": "="}
# What "the hubs" or "weak links" are, to a highlight and to a filter.
FEW = {"top": "top 5", "bottom": "bottom 5"}
MANY = {"top": "> average", "bottom": "< average"}


class Trend(NamedTuple):
    """A column, and which end of it was spoken of: "top", "bottom" or none."""

    column: Column
    end: str = ""


def named_nodes(clause: Clause, numbers: bool = True) -> list[Any]:
    """The nodes that are named, in order. With `numbers`, any free number may name one."""
    names, found = clause.measures.names, []
    for mention in clause.mentions:
        if mention in clause.taken:
            continue
        nodes = mention.meaning if mention.kind == "node" else ()
        if mention.kind == "number" and clause.beside(mention, 1).kind != "unit":
            numbered = numbers or _is_numbered(clause, mention)
            nodes = (
                names.by_name.get(number(mention.meaning), ())
                if numbered and mention.meaning >= 0 and mention.meaning.is_integer()
                else ()
            )
        if len(nodes) > 1:
            raise Unclear(mention, [names.distinctly(node) for node in nodes[:8]])
        if nodes:
            clause.use(mention)
            found.append(names.reference(nodes[0]))
    if clause.context.selection and clause.take("topic", "selection"):
        found += map(names.reference, clause.context.selection)
    return found


def _is_numbered(clause: Clause, mention: Mention) -> bool:
    """As in "node 5", and "nodes 5 and 7"."""
    place = clause.mentions.index(mention)
    before = [m for m in clause.mentions[:place] if m.kind not in ("number", "joiner")]
    return bool(before) and before[-1][2:4] == ("part", "node")


def number(value: float) -> str:
    return f"{value:.15g}"


def trend(clause: Clause) -> Trend | None:
    """The first column that is named, by its name or by a role such as "hubs"."""
    prefer = "edge" if clause.has("part", "edge") else "node"
    ranked = [m for m in clause.all("role") if "=" not in m.meaning]
    name, end = clause.take_one("column"), ""
    if ranked:
        implied, end = clause.take_one("role", ranked[0].meaning).split()
        # "Bridges between communities" are no kind of community.
        name = implied if name in (None, "community") else name
    if name is None or (name == "weight" and not (name := _weight(clause))):
        return None
    # In "red for high and blue for low" the first end counts, and in "very few" the last.
    if ends := clause.all("amount"):
        first = ends[1] if len(ends) > 1 and ends[0].end == ends[1].start else ends[0]
        end = "bottom" if first.meaning == "low" else end or "top"
        clause.take("amount")
    return Trend(clause.column(name, prefer), end)  # type: ignore[arg-type]


def _weight(clause: Clause) -> str | None:
    measures = clause.measures
    if "weight" in measures.graph.edges or "weight" in measures.graph.nodes:
        return "weight"
    numeric = [c.name for c in measures.columns() if (c.of, c.kind) == ("edge", "number")]
    return numeric[0] if len(numeric) == 1 else None


def condition(clause: Clause) -> dict[str, Any] | None:
    """The `metric` and `criteria` of the first condition that says exactly which are meant."""
    for read in (_role, _values, _comparison, _ranked, _numbered, _flag):
        before = set(clause.taken)
        if found := read(clause):
            return {"metric": found[0], "criteria": found[1]}
        clause.taken = before
    return None


def target(
    clause: Clause, vague: Mapping[str, str] | None = FEW, numbers: bool = False
) -> dict[str, Any] | None:
    """Arguments that pick nodes. `vague` gives criteria for words such as "hubs" and "weak"."""
    if found := condition(clause):
        return found
    if nodes := named_nodes(clause, numbers):
        return {"nodes": nodes}
    before = set(clause.taken)
    if vague and (clause.has("amount") or clause.has("role")):
        spoken = trend(clause) or _default(clause)
        if spoken and (criteria := _end_of(spoken, None, vague)):
            return {"metric": spoken.column.name, "criteria": criteria}
    clause.taken = before
    return clause.context.them if clause.has("topic", "them") and not clause.has("column") else None


def _default(clause: Clause) -> Trend | None:
    """With no metric named: an edge's weight, or what sizes the nodes."""
    if clause.has("role"):
        return None
    rule = clause.measures.state.rules.get("node_size")
    name = clause.context.it or (rule and rule.metric) or "degree"
    if clause.has("part", "edge") and not (name := _weight(clause) or ""):
        return None
    end = "bottom" if "low" in clause.take("amount") else "top"
    return Trend(clause.column(name, "edge" if clause.has("part", "edge") else "node"), end)


def _end_of(spoken: Trend, count: str | None, vague: Mapping[str, str] = FEW) -> str | None:
    if spoken.column.kind != "category":
        end = spoken.end or "top"
        return f"{end} {count}" if count else vague[end]
    # Communities and components are numbered by falling size.
    if spoken.column.is_metric and spoken.end != "bottom" and "%" not in (count or ""):
        return f"<= {count}" if count else "= 1"
    return None


def _is_denied(clause: Clause, mention: Mention) -> bool:
    """Takes a "not" that belongs to this condition, and not to the verb."""
    denials = [m for m in clause.all("topic", "not") if clause.beside(m, 1).kind != "verb"]
    denials = [
        m
        for m in denials
        if clause.beside(m, -1)[2:4] != ("verb", "show") or m.start < mention.start
    ]
    return bool(denials and clause.use(denials[0]))


def _role(clause: Clause) -> tuple[str, str] | None:
    for mention in clause.all("role"):
        name, _, value = mention.meaning.partition(" = ")
        if value:
            clause.use(mention)
            return name, f"{'!=' if _is_denied(clause, mention) else '='} {value}"
    for mention in clause.all("column", "degree", "in_degree", "out_degree"):
        # "With no friends".
        sides = [clause.beside(mention, step) for step in (-1, 1)]
        denial = next((side for side in sides if side[2:4] == ("topic", "not")), None)
        if denial and not (clause.has("number") or clause.has("amount")):
            clause.use(denial)
            return clause.use(mention), "= 0"
    return None


def _values(clause: Clause) -> tuple[str, str] | None:
    if clause.has("compare", "contains") and (texts := clause.take("text")):
        clause.take("compare", "contains")
        name = clause.take_one("column") or "label"
        clause.take("channel", "label")
        return name, f"contains {texts[0]}"
    if not (mentions := clause.all("value")):
        return None
    holders = list(dict.fromkeys(name for name, _ in mentions[0].meaning))
    holders = [name for name in holders if clause.has("column", name)] or holders
    if len(holders) > 1:
        raise Unclear(mentions[0], [f"{name} {value}" for name, value in mentions[0].meaning])
    name, values = holders[0], []
    for mention in mentions:
        if own := [value for holder, value in mention.meaning if holder == name]:
            clause.use(mention)
            values += own
    clause.take("column", name)
    sign = clause.take_one("compare", "=", "!=") or "="
    return name, f"{OPPOSITE[sign] if _is_denied(clause, mentions[0]) else sign} {OR.join(values)}"


def _comparison(clause: Clause) -> tuple[str, str] | None:
    signs, numbers = clause.all("compare", *OPPOSITE), clause.all("number")
    if signs:
        limits = [*numbers, *clause.all("date"), *clause.all("topic", "average", "median")]
        if not limits:
            return None
        limit = min(limits, key=lambda m: (_gap(m, signs[0]), m.start < signs[0].start))
        sign, value = clause.use(signs[0]), clause.use(limit)
        sign = OPPOSITE[sign] if _is_denied(clause, signs[0]) else sign
        criteria = f"{sign} {number(value) if limit.kind == 'number' else value}"
    elif len(numbers) == 2 and clause.has("link", "between") and clause.has("column"):
        limit, criteria = (
            numbers[0],
            "between {} and {}".format(*(number(clause.use(m)) for m in numbers)),
        )
    else:
        return None
    clause.take("verb", "count")
    if columns := clause.all("column"):
        return clause.use(
            min(columns, key=lambda m: _gap(m, signs[0] if signs else limit))
        ), criteria
    spoken = _default(clause)
    return spoken and (spoken.column.name, criteria)


def _gap(one: Mention, other: Mention) -> int:
    return max(one.start - other.end, other.start - one.end)


def _ranked(clause: Clause) -> tuple[str, str] | None:
    if not (clause.has("amount") or clause.has("role")):
        return None
    for mention in clause.all("number"):
        after, before = clause.beside(mention, 1), clause.beside(mention, -1)
        if after[2:4] in (("unit", "pixels"), ("unit", "times"), ("unit", "hops")):
            continue
        if (
            not {"amount", "role"} & {before.kind, after.kind}
            and after.meaning != "node"
            and after.meaning != "percent"
        ):
            continue
        count = number(clause.use(mention)) + "%" * bool(clause.take("unit", "percent"))
        spoken = trend(clause) or _default(clause)
        clause.take("verb", "count")
        criteria = spoken and _end_of(spoken, count)
        return (spoken.column.name, criteria) if spoken and criteria else None
    return None


def _numbered(clause: Clause) -> tuple[str, str] | None:
    """As in "community 2", "3 friends" and "the 4-core"."""
    styling = clause.has("channel", "size", "width") or clause.has("change")
    for mention in clause.all("column"):
        sides = [clause.beside(mention, step) for step in (1, -1)]
        first = next((side for side in sides if side.kind == "number"), None)
        if first is None or (styling and clause.column(mention.meaning).kind != "category"):
            continue
        if mention.meaning == "core_number" and first.start < mention.start:
            return clause.use(mention), f">= {number(clause.use(first))}"
        values = [clause.use(first)]
        while (joiner := clause.beside(first, 1)).kind == "joiner" and (
            first := clause.beside(joiner, 1)
        ).kind == "number":
            values.append(clause.use(first))
        sign = "!=" if _is_denied(clause, mention) else "="
        return clause.use(mention), f"{sign} {OR.join(map(number, values))}"
    return None


def _flag(clause: Clause) -> tuple[str, str] | None:
    """An attribute that is true or false names those for which it is true."""
    if clause.has("link", "by"):
        return None
    for mention in clause.all("column"):
        column = clause.column(mention.meaning)
        if not column.is_metric and infer_dtype(clause.measures.values(column)) == "boolean":
            return clause.use(mention), f"= {not _is_denied(clause, mention)}"
    return None
