"""Read a question over tables whose result is edges: "network of flights between airports"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.language.network.mentions import (
    COLUMN,
    DATA,
    GUESSED,
    Mention,
    cover,
    in_lexicon,
    literals,
    phrases,
    unknown_runs,
)
from nl2viz_widget.networks.reading.queries import Condition, EdgeQuery, Ends, candidate_ends
from nl2viz_widget.sources.source import Source
from nl2viz_widget.text.spelling import find, singular, split_name
from nl2viz_widget.text.tokens import Token, tokenize

# With one of these kinds, the question has turned from the edges to their look.
_STYLING = ("verb", "topic", "channel", "change", "metric", "role", "layout", "color", "amount")
_NEUTRAL = (
    ("verb", "show"),
    *(("topic", name) for name in ("weighted", "average", "all", "not", "them", "distance")),
)
_GRAPH = ("link", "graph")
# A column of such a name does not take the word away from the sentence.
_GRAMMAR = ("link", "joiner", "filler", "verb", "channel")
_LONGEST_NAME = 8


class Opening(NamedTuple):
    """The words that choose the edges, and the instruction that follows them."""

    mentions: list[Mention]
    tokens: list[Token]
    instruction: str


def asks_for_edges(question: str) -> bool:
    """Whether the question opens by saying what the network is of."""
    mentions, _, instruction = _split(question, None)
    said = {m[2:4] for m in mentions}
    pairing = said & {("link", "between"), ("link", "from")}
    if _GRAPH not in said:
        return bool(pairing) and not instruction
    return bool(pairing) or any(m.kind == "unknown" for m in mentions)


def without_opening(question: str) -> str:
    return _split(question, None).instruction if asks_for_edges(question) else question


def read_edges(question: str, source: Source) -> tuple[EdgeQuery, str]:
    mentions, tokens, instruction = _split(question, source)
    if not asks_for_edges(question) and not any(m.kind == "name" for m in mentions):
        mentions, instruction = [], question
    ends = _choose(candidate_ends(source, _named_columns(mentions)), mentions, question)
    conditions = list(_comparisons(mentions, ends, source))
    mentions = _with_values(question, tokens, mentions, ends, source)
    conditions += [Condition(*m.meaning) for m in mentions if m.kind == "value"]
    used = {ends.source, ends.target, *(condition.column for condition in conditions)}
    measures = [
        name for name in _numeric(_split_all(question, source), ends, source) if name not in used
    ]
    weight = next((name for name in _numeric(mentions, ends, source) if name not in used), None)
    _check(
        question,
        tokens,
        mentions,
        ends,
        {*used, weight},
        len([c for c in conditions if c.sign != "in"]),
    )
    averaged = any(m[2:4] == ("topic", "average") for m in in_lexicon(tokenize(question)))
    return EdgeQuery(ends, tuple(conditions), weight, tuple(measures), averaged), instruction


def _split_all(question: str, source: Source | None) -> list[Mention]:
    tokens = tokenize(question)
    names = _names(tokens, source) if source else ()
    return cover(tokens, [*in_lexicon(tokens), *literals(tokens), *names])


def _split(question: str, source: Source | None) -> Opening:
    tokens, mentions = tokenize(question), _split_all(question, source)
    head: list[Mention] = []
    for mention in mentions:
        # "Friends" is a noun like any other in "network of friends".
        if mention.kind == "metric" and [m[2:4] for m in head[-2:]] == [_GRAPH, ("link", "of")]:
            mention = mention._replace(kind="unknown")
        if mention.kind in _STYLING and mention[2:4] not in _NEUTRAL:
            break
        head.append(mention)
    if len(head) == len(mentions):
        return Opening(head, tokens, "")
    # What leads up to the first style word is the instruction's: "with edge", "地域で".
    is_spaced = tokens[mentions[len(head)].start].kind != "character"
    closes = ("name", "unknown", "number", "text") if is_spaced else ()
    while head and head[-1].kind not in (*closes, "joiner") and head[-1][2:4] != _GRAPH:
        head.pop()
    return Opening(head, tokens, question[tokens[mentions[len(head)].start].start :])


def _names(tokens: Sequence[Token], source: Source) -> Iterator[Mention]:
    """Mentions of tables and columns. Their meaning is pairs of a table and a column or None."""
    owners: dict[str, list[tuple[str, str | None]]] = {}
    for name, table in source.tables.items():
        for column in (None, *table.column):
            words = split_name(column or name.rpartition(".")[2])
            keys = {
                "".join(words),
                *(
                    f"={meaning}"
                    for start, end, meaning in find("synonym", words)
                    if end - start == len(words)
                ),
            }
            if column and len(words) > 1 and words[-1] == "id":
                keys.add("".join(words[:-1]))
            for key in keys:
                owners.setdefault(key, []).append((name, column))
    words = tuple(singular(token.text) for token in tokens)
    for start, end, meaning in find("synonym", words):
        if found := owners.get(f"={meaning}"):
            yield Mention(start, end, "name", tuple(found), GUESSED)
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
            if found := owners.get("".join(words[start:end])):
                kind = phrases().get(words[start:end], [""])[0]
                is_grammar = kind in _GRAMMAR and all(column for _, column in found)
                yield Mention(start, end, "name", tuple(found), DATA if is_grammar else COLUMN)


def _named_columns(mentions: Sequence[Mention]) -> list[tuple[str, str]]:
    return [
        (table, column)
        for m in mentions
        if m.kind == "name"
        for table, column in m.meaning
        if column
    ]


def _choose(candidates: Sequence[Ends], mentions: Sequence[Mention], question: str) -> Ends:
    def fit(ends: Ends) -> float:
        said = [m.meaning for m in mentions if m.kind == "name"]
        own = {(ends.table, None), (ends.table, ends.source), (ends.table, ends.target)}
        own |= {(key.target, None) for key in ends.keys if key}
        named = sum(bool(own.intersection(owners)) for owners in said)
        return named + 0.25 * any((ends.table, None) in owners for owners in said) + ends.likelihood

    if not candidates:
        raise NeedsClarification(
            tr(
                "I found no two columns that make edges. Name them, as in “network between sender "
                "and recipient”, or give sql=."
            )
        )
    best = max(map(fit, candidates))
    tied = [ends for ends in candidates if fit(ends) == best]
    if len(tied) == 1:
        return tied[0]
    choices = [f"network of {ends.table} from {ends.source} to {ends.target}" for ends in tied[:6]]
    raise NeedsClarification(
        tr(
            "Which edges do you mean? Ask for one of: {choices}.",
            choices=listing(map(repr, choices)),
        ),
        choices,
    )


def _column_of(mention: Mention, ends: Ends) -> str | None:
    owners = mention.meaning if mention.kind == "name" else ()
    return next((column for table, column in owners if table == ends.table and column), None)


def _numeric(mentions: Sequence[Mention], ends: Ends, source: Source) -> list[str]:
    columns = source.tables[ends.table].column
    names = dict.fromkeys(_column_of(mention, ends) for mention in mentions)
    return [name for name in names if name and columns[name].is_numeric]


def _comparisons(mentions: Sequence[Mention], ends: Ends, source: Source) -> Iterator[Condition]:
    """As in "with delay over 30", "year 2008" and "in 2008"."""
    columns = source.tables[ends.table].columns
    said = [m for m in mentions if m.kind not in ("filler", "link")]
    for at, mention in enumerate(said):
        if mention.kind != "number":
            continue
        near = [*said[max(at - 2, 0) : at], *said[at + 1 : at + 2]]
        sign = next((m.meaning for m in near if m.kind == "compare"), "=")
        value = int(mention.meaning) if mention.meaning.is_integer() else mention.meaning
        named = [
            name
            for m in near
            if (name := _column_of(m, ends)) and name not in (ends.source, ends.target)
        ]
        years = [c for c in columns if c.is_temporal or (c.is_numeric and c.name.lower() == "year")]
        if named and sign != "contains":
            column = source.tables[ends.table].column[named[0]]
        elif len(years) == 1 and 1800 <= value <= 2200 and sign != "contains":
            column = years[0]
        else:
            continue
        if column.is_numeric or column.is_temporal:
            yield Condition(ends.table, column.name, sign, (value,), by_year=column.is_temporal)


def _with_values(
    question: str, tokens: Sequence[Token], mentions: list[Mention], ends: Ends, source: Source
) -> list[Mention]:
    """Unknown words that are stored in the edges' table or the nodes' become conditions."""
    spans = {
        question[tokens[start].start : tokens[end - 1].end].strip("\"'“”「」"): (start, end)
        for first, last in [*unknown_runs(mentions), *(m[:2] for m in mentions if m.kind == "text")]
        for start in range(first, last)
        for end in range(start + 1, min(start + _LONGEST_NAME, last) + 1)
    }
    if not spans:
        return mentions
    tables = [ends.table, *(key.target for key in ends.keys if key)]
    stored = sorted(source.find_values(spans, tables), key=lambda value: tables.index(value.table))
    found = [
        Mention(*spans[v.phrase], "value", (v.table, v.column, "in", (v.value,)))
        for v in stored
        if v.column not in (ends.source, ends.target)
    ]
    known = [m for m in mentions if m.kind not in ("unknown", "text")]
    return cover(tokens[: mentions[-1].end], [*known, *found])


def _check(
    question: str,
    tokens: Sequence[Token],
    mentions: list[Mention],
    ends: Ends,
    used: set[str | None],
    compared: int,
) -> None:
    """Every word must have been used, but for a noun that stands for an unnamed table."""
    tables = {(ends.table, None), *((key.target, None) for key in ends.keys if key)}
    named = {owner for m in mentions if m.kind == "name" for owner in m.meaning} & tables
    spare = {"edges": (ends.table, None) not in named, "nodes": named <= {(ends.table, None)}}
    left = []
    for start, end in unknown_runs(mentions):
        role = _role(tokens, mentions, start, end)
        if not (role and spare.pop(role, False)):
            left.append((start, end))
    for m in mentions:
        unused = (
            m.kind == "name"
            and not tables.intersection(m.meaning)
            and not used.intersection(column for _, column in m.meaning if column)
        )
        if unused or m[2:4] in (("topic", "not"), ("joiner", "or")) or m.kind == "date":
            left.append(m[:2])
    numbers = [m[:2] for m in mentions if m.kind == "number"]
    left += numbers * (len(numbers) > compared)
    if left:
        words = (repr(question[tokens[start].start : tokens[end - 1].end]) for start, end in left)
        raise NeedsClarification(
            tr(
                "I cannot place {words} in a network of {table}. Leave that out, or give the "
                "edges with sql=.",
                words=listing(words),
                table=ends.table,
            )
        )


def _role(tokens: Sequence[Token], mentions: Sequence[Mention], start: int, end: int) -> str | None:
    """What a lone noun would be in "network of flights between airports" or "空港間の路線図"."""
    if end - start > 1 and tokens[start].kind != "character":
        return None
    words = [m for m in mentions if m.kind != "filler" or tokens[m.start].text == "in"]
    before = [m[2:4] for m in words if m.end <= start][-1:]
    after = [m[2:4] for m in words if m.start >= end][:1]
    if ("link", "between") in (after if tokens[start].kind == "character" else before):
        return "nodes"
    ends_phrase = not after or after[0][0] not in ("name", "value")
    return "edges" if _GRAPH in after or (before == [("link", "of")] and ends_phrase) else None
