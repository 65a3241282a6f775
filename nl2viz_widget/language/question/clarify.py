"""Ask back, with choices that were each parsed and found to work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from rapidfuzz import fuzz

from nl2viz_widget.core.choices import Choice
from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.language.question import weights
from nl2viz_widget.language.question.mentions import Entity, Mention, Thing, Value, Word
from nl2viz_widget.language.question.schema import Schema
from nl2viz_widget.language.question.sheet import Doubt, Sheet
from nl2viz_widget.query.reading import ColumnRef

MOST_CHOICES = 4
MOST_TRIED = 8
MOST_CATEGORIES = 50
# Likeness is judged without profiles, and only the likest columns are then looked at.
MOST_COLUMNS = 30

Works = Callable[[str], bool]


def doubted(sheet: Sheet, works: Works) -> NeedsClarification:
    doubt = sheet.doubts[0]
    offers = chain(islice(_repairs(sheet, doubt), MOST_TRIED), _examples(sheet))
    return NeedsClarification(_complaint(sheet, doubt), _working(offers, works))


def tied(sheets: Sequence[Sheet], works: Works) -> NeedsClarification | None:
    """A question about the first words that two equally good readings link differently."""
    best = sheets[0]
    rivals: dict[Mention, list[Mention]] = {}
    for other in sheets[1:]:
        if (
            other.cost - best.cost < weights.TIE
            and not other.doubts
            and other.reading != best.reading
        ):
            for mine in best.mentions:
                rivals.setdefault(mine, []).extend(
                    its for its in other.mentions if _are_rivals(best.schema, mine, its)
                )
    for mine, others in rivals.items():
        if others:
            choices = _working((_spelled(best, mention) for mention in (mine, *others)), works)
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


def _working(offers: Iterable[Choice], works: Works) -> list[Choice]:
    chosen: list[Choice] = []
    for offer in offers:
        if offer not in chosen and works(offer):
            chosen.append(offer)
        if len(chosen) == MOST_CHOICES:
            break
    return chosen


def _complaint(sheet: Sheet, doubt: Doubt) -> str:
    mention = doubt.mention
    words = sheet.text(mention)[:80] if mention and mention.end else sheet.message.text[:80]
    table = sheet.tables[0]
    columns = listing(sheet.schema.tables[table].column, most=12)
    match doubt.trouble:
        case "unknown":
            return tr(
                "No column or value matches “{words}”. The columns of {table} are: {columns}. "
                "Use one of them, or define the term with nv.teach.",
                words=words,
                table=table,
                columns=columns,
            )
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


def _repairs(sheet: Sheet, doubt: Doubt) -> Iterator[Choice]:
    mention, schema = doubt.mention, sheet.schema
    if mention is None or not mention.end:
        return
    words = sheet.text(mention)
    at = next((at for at, m in enumerate(sheet.mentions) if m.start >= mention.start), 0)
    before = sheet.mentions[at - 1] if at else mention
    columns = sorted(schema.columns(sheet.tables[0]), key=lambda c: -_likeness(words, c.column))
    columns = columns[:MOST_COLUMNS]
    is_name = before.has("link:in", "link:is", "link:from", "not") or words[:1] in "\"'“「"
    if doubt.column or (is_name and doubt.trouble in ("unknown", "unplaced")):
        texts = [doubt.column] if doubt.column else filter(schema.is_text, columns)
        values = [str(v) for c in texts for v in schema.profile(c).values[:50] if v is not None]
        for value in sorted(values, key=lambda value: -_likeness(words, value))[: MOST_CHOICES - 1]:
            yield Choice(_replace(sheet, mention, f'"{value}"'), value)
    elif doubt.trouble in ("unknown", "not numeric", "no measure") and not _modifies(
        sheet, mention
    ):
        if sheet.is_plural(mention) and not at:
            yield Choice(
                tr("number of {question}", question=sheet.message.text),
                tr("Count the rows"),
                shareable=True,
            )
        taken = [_column(other) for other in sheet.mentions]
        is_grouping = before.has("by") or _after(sheet, mention).has("by_after")
        fitting = (c for c in columns if c not in taken and schema.is_quantity(c) != is_grouping)
        for column in islice((c for c in fitting if _is_sensible(schema, c)), MOST_CHOICES - 1):
            name = _name(schema, column)
            text = f"{words} {name}" if doubt.trouble == "no measure" else name
            yield Choice(_replace(sheet, mention, text), column.column, shareable=True)
    start = (
        before.start
        if isinstance(before, Word) and before.has("link", "compare", "by")
        else mention.start
    )
    label = tr("Leave out “{words}”", words=words[:40])
    rest = [m for m in sheet.mentions if m.end <= start or m.start >= mention.end]
    if any(isinstance(other, Thing | Entity | Value) for other in rest):
        yield Choice(sheet.message.replace(start, mention.end, ""), label, shareable=True)


def _is_sensible(schema: Schema, column: ColumnRef) -> bool:
    """A quantity, or a category that would make a readable chart."""
    if schema.is_quantity(column):
        return True
    return not schema.is_identifier(column) and schema.profile(column).distinct <= MOST_CATEGORIES


def _after(sheet: Sheet, mention: Mention) -> Mention:
    return next((other for other in sheet.mentions if other.start >= mention.end), mention)


def _modifies(sheet: Sheet, mention: Mention) -> bool:
    after = _after(sheet, mention)
    return after is not mention and isinstance(after, Thing | Entity)


def _likeness(words: str, name: str) -> float:
    return fuzz.WRatio(words.casefold(), name.casefold())


def _examples(sheet: Sheet) -> Iterator[Choice]:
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
