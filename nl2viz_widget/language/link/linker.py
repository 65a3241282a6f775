"""Find everything that each span of a message may mention. The spans overlap."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.literals import literals, sought
from nl2viz_widget.language.link.mentions import (
    Entity,
    Mention,
    Style,
    Text,
    Thing,
    Unknown,
    Word,
    table_of,
)
from nl2viz_widget.language.link.message import Message, senses_of
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.language.link.taught import Terms, taught
from nl2viz_widget.language.link.values import near_values, stored_values
from nl2viz_widget.text.spelling import split_name, traits

# Each table searched for values costs a sample, which on a server is a query.
MOST_TABLES_SEARCHED = 12
_PERCENTILE = re.compile(r"p([1-9][0-9]?)")


def link(
    message: Message,
    schema: Schema,
    styles: Iterable[Style],
    glossary: Terms,
    current: Sequence[str],
) -> list[Mention]:
    """`current` holds the tables of the chart that is being refined."""
    names = schema.names.link(message)
    tables_at = {(m.start, m.end): m.cost for m in names[::-1] if isinstance(m, Entity)}
    exact = {
        at
        for m in names
        if isinstance(m, Thing) and m.cost < weights.WORD
        for at in range(m.start, m.end)
    }
    # Words that name one table whole do not name another in part.
    names = [
        m
        for m in names
        if not isinstance(m, Entity)
        or m.cost < weights.WORD
        or tables_at[m.start, m.end] >= weights.WORD
    ]
    names = [
        _as_category(m, names, schema) if message.ends_with(m.start, "by") else m for m in names
    ]
    mentions: list[Mention] = [
        *(
            _in_place(_as_measure(name, names, message, schema), message, tables_at)
            for name in names
        ),
        *taught(message, glossary, schema),
        *_words(message, exact),
        *literals(message),
        *sought(message),
        *(
            part
            for style in styles
            if not _splits_name(style, names)
            for part in _trimmed(style, message, exact)
        ),
    ]
    tables = likely_tables(mentions, schema, current)
    everywhere = range(len(message.tokens))
    doubtful = {at for at in everywhere if _may_be_value(message, at)}
    mentions += stored_values(message, schema, tables, doubtful, scan=False)
    if unknown := _unexplained(mentions, message, weights.OPEN_WORD + weights.GAP):
        mentions += stored_values(message, schema, tables, unknown, scan=True)
    if unknown := _unexplained(mentions, message, weights.LOOSE + weights.WORD + weights.GAP):
        mentions += near_values(message, schema, tables, unknown)
    # A sure link is never passed over as noise.
    unsure = _unexplained(mentions, message, weights.TYPO)
    mentions = [m for m in mentions if m.cost != weights.OPEN_WORD or m.start in unsure]
    mentions += _light_nouns(message, names)
    alone = {mention.start for mention in mentions if mention.end - mention.start == 1}
    return mentions + [
        Unknown(at, at + 1, cost=weights.UNKNOWN)
        for at in everywhere
        if at not in alone or at in unsure
    ]


def _splits_name(style: Style, names: Iterable[Mention]) -> bool:
    """The "title" of "job title for each team" gives the chart no title."""
    return any(call.name == "set_title" for call in style.calls) and any(
        name.cost < weights.WORD and name.start < style.start < name.end for name in names
    )


def _as_category(name: Mention, names: Iterable[Mention], schema: Schema) -> Mention:
    """Of a table `room_types` whose `room_type` repeats, each type is meant, and not each row."""
    for other in names if isinstance(name, Entity) else ():
        is_own = (other.start, other.end, table_of(other)) == (name.start, name.end, table_of(name))
        if (
            is_own
            and isinstance(other, Thing)
            and split_name(getattr(other.term, "column", "")) == split_name(table_of(name) or "")
            and schema.is_text(other.term)
            and schema.uniqueness(other.term) < 0.6
        ):
            return replace(name, cost=other.cost + weights.GAP)
    return name


def _trimmed(style: Style, message: Message, names: Collection[int]) -> Iterator[Style]:
    """In "by type as a pie", the style does not start until after the column."""
    if "named" in message.senses.get((style.start, style.start + 1), {}).get("link", ()):
        # "The film titled X", if the data holds an X.
        style = replace(style, cost=style.cost + weights.IDLE_WORD)
    follows = message.senses.get((style.start + 1, style.start + 2), {})
    if style.start in names and "of" in follows.get("link", ()):
        # "The titles of all films".
        return
    if any(at in names for at in range(style.start + 1, style.end)) and style.end in names:
        style = replace(style, cost=style.cost + weights.WRONG_OWNER)
    is_grouping = message.ends_with(style.start, "by")
    if is_grouping and style.start in names and style.end - style.start > 1:
        yield replace(style, start=style.start + 1)
        style = replace(style, cost=style.cost + weights.WRONG_OWNER)
    yield style


def _words(message: Message, names: Collection[int]) -> Iterator[Word]:
    for (start, end), senses in message.senses.items():
        if senses.keys() <= {"filler", "cue", "verb", "noun", "side"}:
            filler = weights.FILLER if end - start == 1 else weights.FILLER_PHRASE
            cost = filler if senses.keys() & {"filler", "cue"} else weights.OPEN_WORD
        elif senses.keys() == {"unit"} and message.tokens[start].kind == "word":
            is_counted = start and message.tokens[start - 1].kind == "number"
            cost = weights.FILLER if is_counted else weights.OPEN_WORD
        else:
            cost = weights.WORD if message.is_closed(start, end) else weights.FILLER
        # "Amount of" counts, but not where a column is called "amount".
        # A column of that name is better than working it out.
        cost += weights.WRONG_OWNER * ("formula" in senses)
        if (
            "aggregate" in senses
            and start in names
            and "noun" in message.kinds(start, start + 1)
            and "sum" not in senses["aggregate"]
        ):
            cost += weights.GUESS
        yield Word(start, end, senses=senses, cost=cost)
    for at, token in enumerate(message.tokens):
        if token.kind == "mark" and not message.kinds(at, at + 1):
            yield Word(at, at + 1, senses={"filler": ("any",)}, cost=weights.FILLER)
        if rank := _PERCENTILE.fullmatch(token.text):
            senses = {"aggregate": (f"percentile {rank[1]}",)}
            yield Word(at, at + 1, senses=senses, cost=weights.WORD)
        for spelling in message.respellings(at):
            if senses := senses_of(spelling):
                yield Word(at, at + 1, senses=senses, cost=weights.OPEN_WORD + weights.GAP / 2)


def _light_nouns(message: Message, names: Iterable[Mention]) -> Iterator[Word]:
    """Beside a name, "type" or "name" may add nothing to it, whatever columns are so called."""
    sure = [name for name in names if name.cost < weights.LOOSE]
    for (start, end), senses in message.senses.items():
        if "light" in senses.get("noun", ()):
            follows = any(
                name.end <= start
                and message.only_joins(name.end, start)
                and start - name.end in (0, 2)
                for name in sure
            )
            is_of = "of" in message.senses.get((end, end + 1), {}).get("link", ())
            if follows or (is_of and any(1 <= name.start - end <= 3 for name in sure)):
                yield Word(start, end, senses=senses, cost=weights.FILLER)


def _as_measure(
    name: Mention, names: Iterable[Mention], message: Message, schema: Schema
) -> Mention:
    """Of a table `sales` with a column of sales, the column is meant, unless they are counted."""
    if not isinstance(name, Entity) or message.ends_with(name.start, "aggregate", "count"):
        return name
    is_money = "money" in traits(name.table)
    for other in names:
        column = getattr(other.term, "column", "") if isinstance(other, Thing) else ""
        is_own = (other.start, other.end, table_of(other)) == (name.start, name.end, name.table)
        is_amount = isinstance(other, Thing) and is_own and schema.is_quantity(other.term)
        is_telling = is_money and traits(column) & {"additive", "intensive"}
        if is_amount and (is_telling or other.cost < weights.WORD or _is_said(name, other)):
            return replace(name, cost=other.cost + weights.GUESS)
    return name


def _is_said(table: Entity, column: Mention) -> bool:
    """Whether the column has its table's name, as `tip` has in `tips`."""
    return split_name(getattr(getattr(column, "term", None), "column", "")) == split_name(
        table.table
    )


def _in_place(name: Mention, message: Message, tables: Mapping[tuple[int, int], float]) -> Mention:
    """A name is less likely where a verb should stand, and a key where its table is named."""
    is_key = isinstance(name, Thing) and "identifier" in traits(getattr(name.term, "column", ""))
    if (
        is_key
        and tables.get((name.start, name.end), math.inf) < name.cost + weights.OMITS_MODIFIER
        and "identifier" not in traits(message.quote(name.start, name.end))
    ):
        name = replace(name, cost=name.cost + weights.IDLE_WORD)
    if is_key and any(name.start <= start and end <= name.end for start, end in tables):
        # "The ids of students" are first of all those in the table of students.
        is_own = set(split_name(message.quote(name.start, name.end))) >= set(
            split_name(table_of(name) or "")
        )
        name = replace(name, cost=name.cost + weights.KEY_AS_DIMENSION * (not is_own))
    senses = message.senses.get((name.start, name.end))
    if not senses:
        return name
    is_command = senses.keys() & {"filler", "sort"} and message.opens_command(name.start)
    extra = weights.IDLE_WORD if is_command and name.end - name.start == 1 else 0.0
    if isinstance(name, Thing) and "grain" in senses:
        return replace(name, cost=name.cost + extra, senses={"grain": senses["grain"]})
    return replace(name, cost=name.cost + extra)


def _may_be_value(message: Message, at: int) -> bool:
    if message.tokens[at].kind == "mark":
        return False
    return not message.is_grammar(at) or message.is_capitalised(at) or message.follows_name(at)


def _unexplained(mentions: Iterable[Mention], message: Message, cost: float) -> set[int]:
    """The tokens that no mention explains for less than this."""
    known = {
        at
        for mention in mentions
        if mention.cost < cost and not isinstance(mention, Text)
        for at in range(mention.start, mention.end)
    }
    return set(range(len(message.tokens))) - known


def likely_tables(mentions: Iterable[Mention], schema: Schema, current: Sequence[str]) -> list[str]:
    fit: dict[str, float] = defaultdict(float, dict.fromkeys(current, math.inf))
    for mention in mentions:
        if table := table_of(mention):
            fit[table] += weights.UNKNOWN - mention.cost
    named = sorted(fit, key=lambda table: (-fit[table], schema.place[table]))
    if len(schema.tables) <= MOST_TABLES_SEARCHED or not named:
        return list(dict.fromkeys([*named, *islice(schema.tables, MOST_TABLES_SEARCHED)]))
    return list(dict.fromkeys(schema.near(named[:3])))[:MOST_TABLES_SEARCHED]
