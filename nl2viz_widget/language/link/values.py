"""Link words to the values that text columns hold."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from rapidfuzz.distance import OSA

from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Value
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.text.spelling import find, root, rules, split_name
from nl2viz_widget.text.vocabulary import lexicon

LONGEST_WORDS = 8
LONGEST_CHARACTERS = 16
# Near matches need each column's profile, so they are sought in no more columns than this.
MOST_COLUMNS_PROFILED = 40

Span = tuple[int, int]


def stored_values(
    message: Message, schema: Schema, tables: Sequence[str], doubtful: Collection[int], scan: bool
) -> list[Value]:
    """The values among the phrases that hold a doubtful token."""
    sought: dict[str, dict[Span, float]] = defaultdict(dict)
    for span, phrase, cost in _phrases(message, doubtful):
        sought[phrase][span] = min(cost, sought[phrase].get(span, cost))
    found: dict[tuple[Span, ColumnRef], dict[float, list[str]]] = defaultdict(dict)
    for hit in schema.source.find_values(sought, tables, scan=scan) if sought else ():
        column = ColumnRef(table=hit.table, column=hit.column)
        for span, cost in sought[hit.phrase].items():
            # "f" is female only where the other value is its like.
            if len(hit.value) > 1 or cost < weights.SYNONYM or schema.profile(column).distinct <= 3:
                extra = _oddness(message, span, hit.value)
                found[span, column].setdefault(cost + extra, []).append(hit.value)
    return [
        Value(*span, column, tuple(by_cost[min(by_cost)]), cost=weights.VALUE + min(by_cost))
        for (span, column), by_cost in found.items()
    ]


def near_values(
    message: Message, schema: Schema, tables: Sequence[str], unknown: Collection[int]
) -> Iterator[Value]:
    """Values that unknown words misspell, inflect or name in part."""
    columns = [ref for table in tables for ref in schema.columns(table) if schema.is_text(ref)]
    spans = [
        (start, end)
        for start, end in _spans(message, unknown)
        if end - start <= 4 and not (message.is_grammar(start) or message.is_grammar(end - 1))
    ]
    for column in columns[:MOST_COLUMNS_PROFILED]:
        stored = [v for v in schema.profile(column).values if isinstance(v, str) and len(v) < 60]
        for span in spans:
            said = split_name(message.quote(*span))
            costs = {
                v: cost for v in stored if (cost := _distance(said, split_name(v))) is not None
            }
            best = [value for value, cost in costs.items() if cost == min(costs.values())]
            is_sure = all(at in unknown for at in range(*span)) and not message.is_known(span[0])
            if len(best) == 1 and (is_sure or costs[best[0]] < weights.PART_OF_VALUE):
                cost = weights.VALUE + costs[best[0]]
                yield Value(*span, column, (best[0],), cost=cost, loose=cost > weights.LOOSE)


def _distance(said: Sequence[str], value: Sequence[str]) -> float | None:
    mine, its = "".join(said), "".join(value)
    if not mine or not its:
        return None
    if mine == its:
        return weights.JOINED
    if mine.isdigit() or not mine.isascii():
        return weights.PART_OF_VALUE if len(mine) > 1 and its.startswith(mine) else None
    if mine[0] == its[0] and len(mine) > 4:
        if root(mine) == root(its):
            return weights.DERIVED
        if OSA.distance(mine, its, score_cutoff=1) <= 1 and not any(map(str.isdigit, mine)):
            return weights.TYPO
    if len(mine) > 3 and 0 < len(value) - len(said) <= 3 and set(said) <= set(value):
        return weights.PART_OF_VALUE
    return None


def _spans(message: Message, doubtful: Collection[int]) -> Iterator[Span]:
    tokens = message.tokens
    for start, first in enumerate(tokens):
        longest = LONGEST_CHARACTERS if first.kind == "character" else LONGEST_WORDS
        wanted = False
        for end in range(start + 1, min(start + longest, len(tokens)) + 1):
            wanted |= end - 1 in doubtful
            if wanted:
                yield start, end


def _phrases(message: Message, doubtful: Collection[int]) -> Iterator[tuple[Span, str, float]]:
    for start, end in _spans(message, doubtful):
        last = message.tokens[end - 1]
        if last.kind == "quoted" and end - start == 1:
            yield (start, end), last.text, -weights.WORD
            continue
        text = message.quote(start, end)
        yield (start, end), text, 0.0
        if last.kind != "word" or end - start > 3:
            continue
        stem = text[: last.start - message.tokens[start].start]
        for form in (message.singulars[end - 1], f"{last.text}s"):
            yield (start, end), stem + form, weights.JOINED
        for ending, other in rules("adjectives"):
            if last.text.endswith(ending) and len(last.text) - len(ending) > 2:
                yield (start, end), stem + last.text.removesuffix(ending) + other, weights.SYNONYM
    for start, end, meaning in find("synonym", message.singulars):
        if start in doubtful:
            yield from (((start, end), text, weights.SYNONYM) for text in _synonyms()[meaning])
    for start, end, code in find("code", message.singulars):
        yield (start, end), code, weights.SYNONYM


def _oddness(message: Message, span: Span, value: str) -> float:
    """A word of the grammar is seldom meant as a value, unless its capitals say so."""
    first = message.tokens[span[0]]
    if span[0] and first.kind == "word" and message.text[first.start - 1].isdigit():
        return weights.VALUE_LIKE_GRAMMAR
    if len(typed := message.quote(*span)) > 1 and typed.isupper() and not message.text.isupper():
        return 0.0 if typed != value.strip() else -weights.SURE_STYLE
    if message.kinds(*span) & {"missing", "sign"}:
        return -weights.SURE_STYLE
    if not (message.is_closed(*span) or message.tokens[span[0]].kind in ("number", "mark")):
        return 0.0
    if (
        message.is_capitalised(span[0])
        and "axis" not in message.kinds(*span)
        and message.quote(*span) == value.strip()
    ):
        return -weights.SURE_STYLE if message.quote(*span) != "I" else weights.VALUE_LIKE_GRAMMAR
    return weights.VALUE_LIKE_GRAMMAR


@cache
def _synonyms() -> dict[str, list[str]]:
    """Each meaning's phrases, as they would be stored."""
    found = defaultdict(list)
    for phrase, entries in lexicon("question").phrases.items():
        for entry in entries:
            if entry.kind == "synonym":
                gap = " " if all(word.isascii() and word.isalnum() for word in phrase) else ""
                found[entry.meaning].append(gap.join(phrase))
    return found
