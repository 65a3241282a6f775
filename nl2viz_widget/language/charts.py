"""Any message to a chart becomes tool calls: a question, a follow-up, a style, or a mix of them."""

from functools import cached_property

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.choices import Choice, ToolCall, call
from nl2viz_widget.core.errors import NeedsClarification, NL2VizError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Plan, Turn
from nl2viz_widget.language.question import clarify, refine
from nl2viz_widget.language.question.link import link
from nl2viz_widget.language.question.mentions import Number, Style, Thing, Value
from nl2viz_widget.language.question.message import Message
from nl2viz_widget.language.question.picked import picked_rows
from nl2viz_widget.language.question.schema import Schema
from nl2viz_widget.language.question.search import Search
from nl2viz_widget.language.question.sheet import Question, Sheet
from nl2viz_widget.language.question.taught import spell_out
from nl2viz_widget.language.style import find_styles, in_order, restyle
from nl2viz_widget.query.build import build_query
from nl2viz_widget.query.joins import AmbiguousJoin
from nl2viz_widget.query.normalize import normalize
from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import ColumnRef, Not, Reading
from nl2viz_widget.query.walk import is_aggregated
from nl2viz_widget.sources.codes import is_amount_name
from nl2viz_widget.sources.glossary import glossary

MOST_CHARACTERS = 2000
MOST_TOKENS = 200
_SUMMARIES_OF_ROWS = ("histogram", "box")


def interpret(turn: Turn[ChartState], chart: Chart) -> Plan:
    _check_length(turn.message)
    plan = restyle(turn, chart)
    if plan is not None and not _needs_rows(turn.state, plan):
        return plan
    return _Asking(turn, chart).plan()


def is_follow_up(turn: Turn[ChartState], chart: Chart) -> bool:
    """Whether the message makes sense only on top of the chart."""
    try:
        _check_length(turn.message)
        if restyle(turn, chart) is not None:
            return True
        sheet = _Asking(turn, chart).sheets[0]
    except NL2VizError:
        return False
    # In the chat, "average price" changes the measure. In a cell of its own it is a question.
    names_measure = any(t.end and sheet.schema.is_measure(t.term) for t in sheet.things)
    refers_back = sheet.cues & {"instead", "also", "only", "earlier"} or sheet.removed
    follows = sheet.follows and bool(refers_back or not names_measure)
    return (follows or sheet.refers) and not sheet.doubts


def _check_length(message: str) -> None:
    if len(message) > MOST_CHARACTERS or len(Message(message).tokens) > MOST_TOKENS:
        raise NL2VizError(
            tr(
                "The question is too long. "
                "Keep it under {words} words and {characters:,} characters.",
                words=MOST_TOKENS,
                characters=MOST_CHARACTERS,
            )
        )


def _needs_rows(state: ChartState, plan: Plan) -> bool:
    """A histogram or a box plot of totals would say nothing: it needs the rows behind them."""
    reading = state.query and state.query.reading
    kinds = [c.arguments.get("kind") for c in plan.calls if c.name == "set_kind"]
    return bool(reading and is_aggregated(reading) and set(kinds) & set(_SUMMARIES_OF_ROWS))


class _Asking:
    """One message that is about the data."""

    def __init__(self, turn: Turn[ChartState], chart: Chart) -> None:
        self._turn, self._chart = turn, chart
        self._schema = Schema(chart.source)
        if not self._schema.tables:
            raise NL2VizError(tr("The source holds no tables. Name a frame, a file or a database."))
        query = turn.state.query
        self._base = query and (query.base if query.reading else query)

    @cached_property
    def sheets(self) -> list[Sheet]:
        return self._read(self._turn.message)

    def plan(self) -> Plan:
        sheet = self.sheets[0]
        if cause := _flaw_in_the_data(sheet):
            raise NeedsClarification(cause)
        if sheet.doubts:
            raise clarify.doubted(sheet, self._works)
        if question := clarify.tied(self.sheets, self._works):
            raise question
        assert sheet.reading
        reading = self._selected(sheet, sheet.reading)
        if sheet.follows and reading == sheet.question.previous and not sheet.calls:
            if not any(
                isinstance(m, Thing | Value | Number) or m.has("grain", "every", "sort")
                for m in sheet.mentions
            ):
                sheet.doubt("no change")
                raise clarify.doubted(sheet, self._works)
            return Plan(text=tr("The chart already shows that."))
        try:
            query = self._query(sheet, reading)
        except AmbiguousJoin as error:
            choices = [self._through(sheet, reading, k.table, k.columns[0]) for k in error.keys]
            raise NeedsClarification(str(error), filter(None, choices)) from None
        return Plan(self._calls(sheet, query))

    @cached_property
    def _refined(self) -> Schema | None:
        return Schema(refine.as_table(self._base, self._chart.source)) if self._base else None

    def _read(self, text: str) -> list[Sheet]:
        query = self._turn.state.query
        previous = query.reading if query else None
        if self._refined is None:
            is_stale = previous is not None and not self._schema.holds(previous)
            return self._read_on(text, self._schema, None if is_stale else previous)
        sheets = self._read_on(text, self._refined, previous or refine.whole(self._refined))
        if sheets[0].refers or (sheets[0].follows and not sheets[0].doubts):
            return sheets
        # A whole question may be about the source itself, and not about the earlier result.
        anew = self._read_on(text, self._schema, None)
        is_whole = anew[0].stands_alone and not anew[0].doubts
        return anew if is_whole else sheets

    def _read_on(self, text: str, schema: Schema, previous: Reading | None) -> list[Sheet]:
        state, terms = self._turn.state, glossary().terms
        text = spell_out(text, terms, schema)
        _check_length(text)
        message = Message(text)
        styles = self._styles(message)
        question = Question(message, schema, self._turn.now, previous, state.chosen.type)
        mentions = link(message, schema, styles, terms, [previous.table] if previous else [])
        return Search(question, mentions).ranked()

    def _styles(self, message: Message, start: int = 0) -> list[Style]:
        """A title runs to the end, so the styles that it would hide are offered too."""
        spans = find_styles(message.text, message.tokens[start:], self._turn.state, self._chart)
        styles = [Style.of(start + s.start, start + s.end, s.calls, s.sure) for s in spans]
        titles = [s for s in styles if any(c.name == "set_title" for c in s.calls)]
        if titles and not start:
            styles += [
                s for s in self._styles(message, titles[0].start + 1) if s.start < titles[0].end
            ]
        return styles

    def _works(self, text: str) -> bool:
        try:
            sheet = self._read(text)[0]
            return bool(
                text and not sheet.doubts and sheet.reading and self._query(sheet, sheet.reading)
            )
        except NL2VizError:
            return False

    def _selected(self, sheet: Sheet, reading: Reading) -> Reading:
        is_drill = "drill" in sheet.cues and self._chart.selection
        if not (is_drill or sheet.cues & {"selected", "not selected"}):
            return reading
        terms = {}
        query, previous = self._turn.state.query, sheet.question.previous
        if query and previous:
            shown = normalize(previous, sheet.schema.source)
            all_terms = (*shown.dimensions, *shown.measures)
            names = [field.name for field in query.fields] or [
                getattr(t, "column", "") for t in all_terms
            ]
            terms = dict(zip(names, all_terms, strict=False))
        picked = picked_rows(self._chart.selection, terms)
        test = Not(negated=picked) if "not selected" in sheet.cues else picked
        return reading.but(conditions=(*reading.conditions, test))

    def _query(self, sheet: Sheet, reading: Reading) -> Query:
        source = sheet.schema.source
        query = build_query(reading, source)
        query = query.but(
            notes=tuple(dict.fromkeys([*_loose_links(sheet), *sheet.notes, *query.notes]))
        )
        if self._base and sheet.schema is self._refined:
            return refine.on_top_of(self._base, query, source)
        return query

    def _through(self, sheet: Sheet, reading: Reading, table: str, column: str) -> Choice | None:
        try:
            query = self._query(sheet, reading.but(via=(*reading.via, f"{table}.{column}")))
        except NL2VizError:
            return None
        text = tr("{question} via {column}", question=self._turn.message, column=column)
        return Choice(text, column, self._calls(sheet, query), shareable=True)

    def _calls(self, sheet: Sheet, query: Query) -> list[ToolCall]:
        state = self._turn.state
        styles = list(sheet.calls)
        if sheet.kind:
            styles.append(call("set_kind", kind=sheet.kind))
        has_series = sheet.kind == "scatter" or len(query.fields) > 2
        if has_series and any(thing.role == "facet" and thing.end for thing in sheet.things):
            styles.append(call("set_layout", small_multiples=True))
        if sheet.sorting and state.chosen.sort and sheet.follows:
            styles.append(call("set_sort", by="query"))
        reset = [call("reset_style")] if state.query and not sheet.follows else []
        return [*reset, call("set_query", query=query), *in_order(styles)]


def _flaw_in_the_data(sheet: Sheet) -> str:
    """The cell or the duplicate that stands in the way of this question, if one does."""
    source, troubles = sheet.schema.source, {doubt.trouble for doubt in sheet.doubts}
    if "unrelated" in troubles:
        return source.why_not_joined(sheet.tables)
    for mention in sheet.mentions:
        if isinstance(mention, Thing) and isinstance(term := mention.term, ColumnRef):
            is_text = source.tables[term.table].column[term.column].kind == "text"
            wants_numbers = troubles - {"unknown", "no value"} or is_amount_name(term.column)
            if (
                is_text
                and wants_numbers
                and (cause := source.why_not_numbers(term.table, term.column))
            ):
                return cause
    return ""


def _loose_links(sheet: Sheet) -> list[str]:
    """A note for each word that was linked to another spelling."""
    notes = []
    for mention in sheet.mentions:
        term = mention.term if isinstance(mention, Thing) else None
        if mention.loose and isinstance(term, ColumnRef | None):
            name = (
                mention.stored[0]
                if isinstance(mention, Value)
                else term.column
                if term
                else getattr(mention, "table", "")
            )
            notes.append(tr("Read “{words}” as {name}.", words=sheet.text(mention), name=name))
    return notes
