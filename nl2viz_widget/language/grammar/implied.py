"""Read the columns that a table implies: revenue, a spelled time and a whole name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nl2viz_widget.language.grammar.shape import Shape
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.linker import likely_tables
from nl2viz_widget.language.link.mentions import Mention, Thing
from nl2viz_widget.language.link.row import Question
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.semantics.implied import full_name, revenue, spelled_time
from nl2viz_widget.text.spelling import find, split_name


def revenue_mentions(question: Question, mentions: Sequence[Mention]) -> Iterator[Thing]:
    """Price times quantity, for each word for revenue that names no column."""
    schema = question.schema
    named = {m.start for m in mentions if isinstance(m, Thing) and m.cost <= weights.MOST_EXACT}
    for start, end, meaning in find("synonym", question.message.singulars):
        if meaning == "sales" and start not in named:
            terms = (revenue(schema, table) for table in likely_tables(mentions, schema, ()))
            yield from (Thing(start, end, term, cost=weights.IMPLIED) for term in terms if term)


def read_spelled_times(sheet: Sheet) -> None:
    """Replace each column that holds 20240105 or epoch seconds by the time that it spells."""
    for at, item in enumerate(sheet.items):
        if isinstance(item, Thing) and isinstance(item.term, ColumnRef):
            time = sheet.schema.is_numeric(item.term) and spelled_time(sheet.schema, item.term)
            sheet.items[at] = replace(item, term=time) if time else item


def whole_names(sheet: Sheet, shape: Shape) -> None:
    """Replace a first or last name by the whole name, unless that part was asked for."""
    previous = sheet.question.previous
    for at, thing in enumerate(shape.dimensions):
        term = thing.term
        if not isinstance(term, ColumnRef) or (previous and term in previous.dimensions):
            continue
        name = full_name(sheet.schema, term.table)
        if name and term in name.names and not _says_part(sheet, thing, term):
            shape.dimensions[at] = replace(thing, term=name)


def _says_part(sheet: Sheet, thing: Thing, column: ColumnRef) -> bool:
    said = split_name(sheet.text(thing)) if thing.end else ()
    meanings = {meaning for _, _, meaning in find("synonym", said)}
    return bool(meanings & {"first_name", "last_name"} or split_name(column.column)[0] in said)
