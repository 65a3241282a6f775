"""What a conversation says of its own turns: what changed, what was undone, what is suspended."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from sqlglot.errors import SqlglotError

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.spec import Chosen
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.conversation.history import Entry
from nl2viz_widget.conversation.rebase import check_columns, table_of
from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.core.errors import QueryError
from nl2viz_widget.core.subject import Subject
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.core.turn import Exchange
from nl2viz_widget.query.changes import Outline, differences, outline_of_reading, outline_of_sql
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.source import Source

LONGEST_QUOTE = 80


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def quoted(exchange: Exchange) -> str:
    """The turn's words, or the names of its tools if it had none."""
    words = exchange.message or listing(each.name for each in exchange.calls)
    return f"“{words if len(words) <= LONGEST_QUOTE else words[:LONGEST_QUOTE] + '…'}”"


def all_quoted(entries: Iterable[Entry[Any]]) -> str:
    return listing(quoted(entry.exchange) for entry in entries)


def suspension(entry: Entry[Any]) -> str:
    return tr(
        "{turn} is suspended, and comes back when it can apply. {cause}",
        turn=quoted(entry.exchange),
        cause=entry.obstacle,
    )


def move(steps: int, exchange: Exchange) -> str:
    turn = quoted(exchange)
    if not exchange.message and exchange.reply:
        turn = f"“{exchange.reply.rstrip('.。')}”"
    return tr("Undone: {turn}.", turn=turn) if steps < 0 else tr("Redone: {turn}.", turn=turn)


def data_change(subject: Subject[Any, Any], old: Any, new: Any) -> str:
    """How the data of one state differs from that of another."""
    if not (isinstance(subject, Chart) and old.query and new.query):
        return ""
    if (old.query.sql, old.query.params) == (new.query.sql, new.query.params):
        return ""
    said = ""
    with suppress(SqlglotError):  # the source reads some SQL that sqlglot alone does not
        said = joined(*differences(*_outlines(old.query, new.query, subject.source)))
    return said or tr("Changed the query.")


def dropped_styles(old: Any, new: Any, calls: Sequence[ToolCall]) -> str:
    """The choices that went because the new query has no place for them."""
    if not isinstance(old, ChartState) or old.query == new.query:
        return ""
    dropped = dict.fromkeys(_dropped(old.chosen, new.chosen))
    if not dropped or any(each.name == "reset_style" for each in calls):
        return ""
    return tr("Dropped {choices}.", choices=listing(dropped))


def _outlines(old: Query, new: Query, source: Source) -> tuple[Outline, Outline]:
    """Both in the same terms, so that only real differences show."""
    if old.reading and new.reading and old.base == new.base:
        with suppress(QueryError):  # the old one may name a column that is gone
            table = table_of(new, source)
            check_columns(old.reading, table)
            return outline_of_reading(old.reading, table), outline_of_reading(new.reading, table)
    if old == new.base or new == old.base:
        top = new if old == new.base else old
        assert top.reading
        table = table_of(top, source)
        outline = outline_of_reading(top.reading, table)
        columns = list(table.tables[top.reading.table].column)
        whole = Outline(columns, groups=[], filters=[], limits=[], order=[])
        return (whole, outline) if top is new else (outline, whole)
    return outline_of_sql(old, source.dialect), outline_of_sql(new, source.dialect)


def _dropped(old: Chosen, new: Chosen) -> Iterator[str]:
    if old.type and not new.type:
        yield tr("the chart type")
    if any(getattr(old, n) and not getattr(new, n) for n in ("x", "y", "series", "size", "facet")):
        yield tr("the choice of columns")
    for was, now in ((old.x_axis, new.x_axis), (old.y_axis, new.y_axis)):
        if was.name is not None and now.name is None:
            yield tr("the axis name")
        if (was.min, was.max) != (now.min, now.max) == (None, None):
            yield tr("the axis range")
    if len(new.reference_lines) < len(old.reference_lines):
        yield tr("the reference line")
