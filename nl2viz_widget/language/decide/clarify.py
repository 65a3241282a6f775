"""Ask back, with choices that were each parsed and found to work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from nl2viz_widget.core.choices import Choice
from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.language.grammar.sheet import Doubt, Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Mention, Thing, Value
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.reading import ColumnRef

MOST_CHOICES = 4
MOST_CATEGORIES = 50
# Likeness is judged without profiles, and only the likest columns are then looked at.
MOST_COLUMNS = 30

Works = Callable[[str], bool]


def _is_rival(other: Sheet, best: Sheet) -> bool:
    return (
        other.cost - best.cost < weights.TIE and not other.doubts and other.reading != best.reading
    )


def tied(sheets: Sequence[Sheet], works: Works) -> NeedsClarification | None:
    """A question about the first words that two equally good readings link differently."""
    best = sheets[0]
    rivals: dict[Mention, list[Mention]] = {}
    for other in sheets[1:]:
        if _is_rival(other, best):
            for mine in best.mentions:
                rivals.setdefault(mine, []).extend(
                    its for its in other.mentions if _are_rivals(best.schema, mine, its)
                )
    for mine, others in rivals.items():
        if others:
            choices = working((_spelled(best, mention) for mention in (mine, *others)), works)
            if len(choices) > 1:
                message = tr(
                    "“{words}” may mean {options}. Pick one.",
                    words=best.text(mine),
                    options=listing(choice.label for choice in choices),
                )
                return NeedsClarification(message, choices)
    return None


def _column(mention: Mention) -> ColumnRef | None:
    term = mention.term if isinstance(mention, Thing) else getattr(mention, "column", None)
    return term if isinstance(term, ColumnRef) else None


def _are_rivals(schema: Schema, one: Mention, other: Mention) -> bool:
    mine, its = _column(one), _column(other)
    if not mine or not its or mine == its or (one.start, one.end) != (other.start, other.end):
        return False
    # The two ends of a key hold the same values, and of unrelated tables the last used wins.
    is_key = schema.target(mine) == its.table or schema.target(its) == mine.table
    names = [schema.tables[column.table].column.keys() for column in (mine, its)]
    is_copy = mine.table != its.table and len(names[0] & names[1]) > 0.8 * min(map(len, names))
    return not is_key and not is_copy and schema.joins([mine.table, its.table]) is not None


def _spelled(sheet: Sheet, mention: Mention) -> Choice:
    column = _column(mention)
    assert column
    name = _name(sheet.schema, column)
    text = f"{name} {sheet.text(mention)}" if isinstance(mention, Value) else name
    label = name.replace("`", "")
    return Choice(_replace(sheet, mention, text), label, shareable=True)


def _name(schema: Schema, column: ColumnRef) -> str:
    name = _quoted(column.column)
    owners = {table for table, name in schema.names.exact[column.column.casefold()] if name}
    is_shared = any(
        schema.joins([column.table, table]) for table in islice(owners - {column.table}, 5)
    )
    return f"{_quoted(column.table)} {name}" if is_shared else name


def _quoted(name: str) -> str:
    return name if name.replace("_", "").isalnum() and not name.isdigit() else f"`{name}`"


def _replace(sheet: Sheet, mention: Mention, text: str) -> str:
    return sheet.message.replace(mention.start, mention.end, text)


def working(offers: Iterable[Choice], works: Works) -> list[Choice]:
    chosen: list[Choice] = []
    for offer in offers:
        if offer not in chosen and works(offer):
            chosen.append(offer)
        if len(chosen) == MOST_CHOICES:
            break
    return chosen


def no_match(sheet: Sheet, words: str) -> str:
    table = sheet.tables[0]
    return tr(
        "No column or value matches “{words}”. The columns of {table} are: {columns}. "
        "Use one of them, or define the term with nv.teach.",
        words=words[:80],
        table=table,
        columns=listing(sheet.schema.tables[table].column, most=12),
    )


def complaint(sheet: Sheet, doubt: Doubt) -> str:
    mention = doubt.mention
    words = sheet.text(mention)[:80] if mention and mention.end else sheet.message.text[:80]
    table = sheet.tables[0]
    columns = listing(sheet.schema.tables[table].column, most=12)
    match doubt.trouble:
        case "unknown":
            return no_match(sheet, words)
        case "no value" if doubt.column:
            return tr(
                "{column} holds no value “{words}”. Name a value that it holds.",
                column=doubt.column.column,
                words=words,
            )
        case "unsupported":
            return tr(
                "“{words}” is more than a query can answer. Ask about the data as it is.",
                words=words,
            )
        case "no time":
            return tr(
                "“{words}” needs a column of dates, and {table} has none that fits. "
                "Its columns are: {columns}.",
                words=words,
                table=table,
                columns=columns,
            )
        case "not numeric":
            return tr("“{words}” holds no numbers. Count it, or name another column.", words=words)
        case "no measure":
            return tr(
                "Which column is “{words}” about? The columns of {table} are: {columns}.",
                words=words,
                table=table,
                columns=columns,
            )
        case "unrelated":
            return tr(
                "No key links the tables {tables}. Ask about one of them, "
                "or write the join yourself with sql=.",
                tables=listing(sheet.tables),
            )
        case "no groups":
            return tr(
                "Say what to rank or test, such as “by region”. "
                "The columns of {table} are: {columns}.",
                table=table,
                columns=columns,
            )
        case "no change":
            return tr("I cannot tell what to change. Ask “what can I say?” for examples.")
        case "unsure":
            return tr(
                "I am not sure which columns are meant. Name them as the tables do: {tables}.",
                tables=listing(sheet.tables),
            )
        case "no referent":
            return tr("I cannot tell which rows of the last answer are meant. Ask in full.")
        case "conversion":
            return tr(
                "I cannot convert values to {unit}. Leave the unit out, "
                "or define the conversion with nv.teach.",
                unit=words,
            )
        case "too much":
            return tr("That is more than one chart can show. Ask for fewer things at once.")
        case "nothing":
            return tr(
                "Say what to draw. The columns of {table} are: {columns}.",
                table=table,
                columns=columns,
            )
    return tr(
        "I cannot tell what “{words}” applies to. Name its column, or leave it out.", words=words
    )


def _is_sensible(schema: Schema, column: ColumnRef) -> bool:
    """A quantity, or a category that would make a readable chart."""
    if schema.is_quantity(column):
        return True
    return not schema.is_identifier(column) and schema.profile(column).distinct <= MOST_CATEGORIES


def examples(sheet: Sheet) -> Iterator[Choice]:
    """Plain questions, on the columns that were named where possible."""
    schema = sheet.schema
    named = [column for mention in sheet.mentions if (column := _column(mention))]
    table = sheet.tables[0]
    columns = [
        c
        for c in dict.fromkeys([*named, *schema.columns(table)[:MOST_COLUMNS]])
        if c.table == table
    ]
    measure = next(filter(schema.is_quantity, columns), None)
    groups = (c for c in columns if schema.is_text(c) and (c in named or _is_sensible(schema, c)))
    group = next(groups, None) or next((c for c in columns if c != measure), None)
    if group and measure:
        text = tr(
            "{measure} by {group}", measure=_name(schema, measure), group=_name(schema, group)
        )
        yield Choice(text, shareable=True)
    if group:
        yield Choice(tr("count by {group}", group=_name(schema, group)), shareable=True)
    elif measure:
        yield Choice(
            tr("distribution of {measure}", measure=_name(schema, measure)), shareable=True
        )
