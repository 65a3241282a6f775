"""Change a chart by a part of its grey line: the parts, the menu of one, and the turn it makes."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.conversation.rebase import check_columns, table_of
from nl2viz_widget.core.choices import call
from nl2viz_widget.core.errors import NL2VizError, QueryError
from nl2viz_widget.core.subject import Subject
from nl2viz_widget.core.text import speaking, tr
from nl2viz_widget.core.turn import Plan
from nl2viz_widget.language import refine
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.language.parts.line import Part, find_parts
from nl2viz_widget.language.parts.menu import Menu
from nl2viz_widget.language.parts.menus import menu_of
from nl2viz_widget.semantics.levels import query_for
from nl2viz_widget.text.vocabulary import table


@dataclass(frozen=True)
class Edit:
    # The description that was clicked, and the place of the part among its parts.
    line: str
    part: int
    # The label of an option in the part's menu, or else a value that was typed there.
    option: str


def parts_of_line(subject: Subject[Any, Any], state: Any) -> list[Part]:
    """None for a network, or for SQL that someone else wrote."""
    if isinstance(subject, Chart) and (query := state.query) and query.reading:
        with suppress(QueryError):  # a kept query may still run where its reading no longer fits
            source = table_of(query, subject.source)
            check_columns(query.reading, source)
            return find_parts(query.description, query.reading, source, state.language)
    return []


def menu_for(line: str, part: int, state: ChartState, chart: Chart) -> dict[str, Any]:
    with speaking(table(state.language, "replies")):
        return _menu(line, part, state, chart)[0].shown()


def plan_for(edit: Edit, state: ChartState, chart: Any) -> Plan:
    menu, schema = _menu(edit.line, edit.part, state, chart)
    assert state.query
    query, base = query_for(menu.reading_for(edit.option), schema), state.query.base
    query = refine.on_top_of(base, query, schema.source) if base else query
    return Plan([call("set_query", query=query)])


def _menu(line: str, part: int, state: ChartState, chart: Chart) -> tuple[Menu, Schema]:
    query, parts = state.query, parts_of_line(chart, state)
    if not (query and query.reading and query.description == line and 0 <= part < len(parts)):
        raise NL2VizError(tr("The chart has changed since. Open the menu again."))
    schema = Schema(table_of(query, chart.source))
    return menu_of(parts[part], query.reading, schema), schema
