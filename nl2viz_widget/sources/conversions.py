"""Check a column of spelled numbers or dates from end to end, before a query relies on it."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.arrow import plain_table
from nl2viz_widget.sources.catalog import Column, Table
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.engines.engine import Engine, Fetch
from nl2viz_widget.sources.errors import AmbiguousDates
from nl2viz_widget.sources.guard import point_at
from nl2viz_widget.sources.spellings import Spelling


@dataclass(frozen=True)
class Conversion:
    """What reading a whole column in one spelling comes to."""

    spelling: Spelling
    example: str | None
    unread: int
    unread_example: str | None

    def notes(self, column: str) -> Iterator[str]:
        if self.example is not None:
            yield tr(
                "{column} holds text, read so that {text!r} is {value}.",
                column=column,
                text=self.example,
                value=self.spelling.read(self.example),
            )
        if any("%y" in form for form in self.spelling.formats):
            yield tr(
                "In {column}, years of two digits are read as {first} to {last}.",
                column=column,
                first=self.spelling.last_year - 99,
                last=self.spelling.last_year,
            )
        if self.unread:
            yield tr(
                "In {column}, values such as {text!r} count as missing: {count:,} in all.",
                column=column,
                text=(self.unread_example or "")[:40],
                count=self.unread,
            )


def conversions(engine: Engine, fetch: Fetch, table: Table, column: Column) -> list[Conversion]:
    """The readings that fit best: none if none is needed, two if day and month are in doubt."""
    assert column.spelling
    source = point_at(table.reference(), table)
    misfits = exp.Select().from_(source, copy=False).where(engine.misfits(column), copy=False)
    if not fetch(misfits.select(exp.convert(1)).limit(exp.convert(1), copy=False)).num_rows:
        return []
    rivals = column.spelling.rivals()
    # Each distinct value is read once.
    stored = exp.column(column.name, quoted=True)
    counting = misfits.select(stored, exp.Count(this=exp.Star()).as_("nl2viz_rows"), copy=False)
    distinct = counting.group_by(exp.convert(1), copy=False).subquery("counted", copy=False)
    values = [exp.alias_(engine.read(column, r), f"read{i}") for i, r in enumerate(rivals)]
    text = exp.cast(stored, "TEXT").as_("stored")
    rows = exp.select(text, "nl2viz_rows", *values).from_(distinct).subquery("misfits", copy=False)
    first, last = exp.column("read0"), exp.column(f"read{len(rivals) - 1}")
    # The prefix keeps an example from being taken for a date.
    measures = [fill("MAX(CASE WHEN :a <> :b THEN '=' || stored END)", a=first, b=last)]
    for value in values:
        measures += [
            fill(template, x=exp.column(value.alias))
            for template in (
                "MAX(CASE WHEN :x IS NOT NULL THEN '=' || stored END)",
                "SUM(CASE WHEN :x IS NULL THEN nl2viz_rows ELSE 0 END)",
                "MAX(CASE WHEN :x IS NULL THEN '=' || stored END)",
            )
        ]
    totals = fetch(exp.Select(expressions=measures).from_(rows, copy=False))
    cells = [values[0].as_py() for values in plain_table(totals).columns]
    telling, *cells = [cell[1:] if isinstance(cell, str) else cell for cell in cells]
    found = [
        Conversion(rival, telling or cells[3 * i], *cells[3 * i + 1 : 3 * i + 3])
        for i, rival in enumerate(rivals)
    ]
    best = [one for one in found if one.unread == min(other.unread for other in found)]
    return best if telling and not column.is_numeric else best[:1]


def choose(column: Column, found: list[Conversion], day_first: bool | None) -> Conversion:
    if found[0].spelling.doubtful:
        raise SourceError(
            tr(
                "{column} holds numbers such as {example}, where the mark could part thousands or "
                "decimals. Load the file with pandas.read_csv(decimal=..., thousands=...).",
                column=column.name,
                example=found[0].example,
            )
        )
    if len(found) > 1 and day_first is None:
        raise AmbiguousDates(column.name, found[0].example or "")
    return found[0 if day_first else -1]
