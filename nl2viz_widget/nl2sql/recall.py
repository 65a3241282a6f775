"""Step 2: recall the tables, columns and stored values that the question is about."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from nl2viz_widget.core import work
from nl2viz_widget.core.turn import Step
from nl2viz_widget.llm.sharing import Shared
from nl2viz_widget.llm.sharing.secrets import Phrases
from nl2viz_widget.nl2sql import rank
from nl2viz_widget.nl2sql.inquiry import Inquiry
from nl2viz_widget.nl2sql.knowledge import Knowledge
from nl2viz_widget.nl2sql.rephrase import rephrase
from nl2viz_widget.nl2sql.search import FILLER, terms
from nl2viz_widget.nl2sql.vectors import similarities
from nl2viz_widget.sources.catalog import StoredValue, Table
from nl2viz_widget.sources.source import Source
from nl2viz_widget.text.tokens import tokenize

# Characters of schema in a prompt, at about four a token.
ROOM = 16_000
# For a second try, when the model's context turns out to be short.
LITTLE_ROOM = 2_000
# A column's share of that room, beside its name.
COLUMN_COST, COLUMN_COST_WITH_SAMPLES = 9, 50
FEWEST_COLUMNS = 12
# Looking for values samples a table, so only the likeliest are searched.
TABLES_SEARCHED = 40
LONGEST_PHRASE = 8
MOST_PLACES = 20


async def recall_schema(inquiry: Inquiry, source: Source, knowledge: Knowledge, room: int) -> None:
    """Add the tables, keys and places of values to the inquiry's facts."""
    policy, query = inquiry.policy, inquiry.turn.state.query
    tables = await work.blocking(lambda: dict(source.tables))
    cost = COLUMN_COST_WITH_SAMPLES if policy.shares_values else COLUMN_COST
    is_wide = _size(tables.values(), cost) > room
    rephrased = await rephrase(inquiry) if is_wide else []
    with inquiry.turn.step("recall") as step:
        if is_wide:
            sqls = [*([query.sql] if query else []), *(e.sql for e in knowledge.examples)]
            hints = [*rephrased, *map(policy.term, knowledge.terms, knowledge.terms.values())]
            names, found = await likeliest_tables(inquiry, step, source, hints, sqls)
            wanted = terms(" ".join([policy.message, *hints]))
            in_use = Phrases([policy.message, *hints, *sqls, *(value.column for value in found)])
            chosen = await work.blocking(_fitted, source, names, wanted, in_use, room, cost)
        else:
            chosen = list(tables.values())
            found = await work.blocking(_stored_values, source, policy.message, tables)
        await work.blocking(_describe, inquiry, source, chosen, found)
        inquiry.facts["narrowed"] = is_wide
        step.detail = ", ".join(table.name for table in chosen)


async def likeliest_tables(
    inquiry: Inquiry, step: Step, source: Source, hints: Sequence[Shared], sqls: Iterable[str]
) -> tuple[list[str], list[StoredValue]]:
    """The tables that `sqls` read come first. `hints` are other words for the message."""
    policy = inquiry.policy
    tables = await work.blocking(lambda: source.tables)
    wanted = terms(" ".join([policy.message, *hints]))
    scores = await work.blocking(rank.lexical_scores, tables, wanted)
    if inquiry.model.embedding_name:
        summaries = {name: policy.summary(table) for name, table in tables.items()}
        near = await similarities(inquiry.model, step, summaries, [policy.message, *hints])
        scores = rank.fused(scores, near)

    def choose() -> tuple[list[str], list[StoredValue]]:
        likeliest = sorted(scores, key=lambda name: -scores[name])[:TABLES_SEARCHED]
        found = _stored_values(source, policy.message, likeliest)
        pinned = [name for sql in sqls for name in source.tables_of(sql)]
        names = rank.choose_tables(rank.with_values(scores, found), source.foreign_keys(), pinned)
        return names, found

    return await work.blocking(choose)


def _stored_values(source: Source, message: str, tables: Collection[str]) -> list[StoredValue]:
    """Samples are enough for a hint: the query's own literals are looked up in full later."""
    tokens = tokenize(message)
    phrases = {token.text for token in tokens if token.kind == "quoted"}
    for start, first in enumerate(tokens):
        for last in tokens[start : start + LONGEST_PHRASE]:
            phrase = message[first.start : last.end]
            if phrase not in FILLER and not (phrase.isdigit() and len(phrase) < 4):
                phrases.add(phrase)
    found = source.find_values(phrases, tables, scan=False)
    return sorted(found, key=lambda value: (-len(value.phrase), value.table, value.column))


def _size(tables: Iterable[Table], cost: int) -> int:
    return sum(len(name) + cost for table in tables for name in (table.name, *table.column))


def _fitted(
    source: Source, names: list[str], wanted: Collection[str], in_use: Phrases, room: int, cost: int
) -> list[Table]:
    """Halve the widest tables until all fit, and only then drop the least likely ones."""
    joined = {
        (table, column)
        for key in source.foreign_keys()
        if key.table in names and key.target in names
        for table, columns in ((key.table, key.columns), (key.target, key.target_columns))
        for column in columns
    }
    tables = [source.tables[name] for name in names]
    needed = {
        t.name: {name for name in t.column if (t.name, name) in joined or name in in_use}
        for t in tables
    }
    most = max(len(table.columns) for table in tables)
    while _size(tables, cost) > room and most > FEWEST_COLUMNS:
        most = max(most // 2, FEWEST_COLUMNS)
        tables = [rank.choose_columns(t, wanted, needed[t.name], most) for t in tables]
    while _size(tables, cost) > room and len(tables) > 1:
        tables.pop()
    return tables


def _describe(
    inquiry: Inquiry, source: Source, chosen: Sequence[Table], found: Sequence[StoredValue]
) -> None:
    policy = inquiry.policy
    shown: Mapping[str, Table] = {table.name: table for table in chosen}
    keys = [key for key in source.foreign_keys() if key.table in shown and key.target in shown]
    values = [value for value in found if value.table in shown][:MOST_PLACES]
    inquiry.facts |= {
        "dialect": policy.dialect(source),
        "tables": [policy.table(table, source) for table in chosen],
        "keys": [policy.key(key, source) for key in keys],
        "places": policy.places(values, source),
    }
