"""Parse a message with the grammar, on the table that it is about."""

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Turn
from nl2viz_widget.language import refine
from nl2viz_widget.language.decide.exactness import is_exact
from nl2viz_widget.language.grammar.search import Search
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.linker import link
from nl2viz_widget.language.link.mentions import Style
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.row import Question
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.language.link.taught import spell_out, terms_for
from nl2viz_widget.language.style import find_styles
from nl2viz_widget.query.build import build_query
from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import ColumnRef, Reading
from nl2viz_widget.query.walk import find
from nl2viz_widget.semantics.wide import as_long, repeated_columns

MOST_CHARACTERS = 2000
MOST_TOKENS = 200


def check_length(message: str) -> None:
    if len(message) > MOST_CHARACTERS or len(Message(message).tokens) > MOST_TOKENS:
        raise NL2VizError(
            tr(
                "The question is too long. "
                "Keep it under {words} words and {characters:,} characters.",
                words=MOST_TOKENS,
                characters=MOST_CHARACTERS,
            )
        )


class Parser:
    def __init__(self, turn: Turn[ChartState], chart: Chart) -> None:
        self._turn, self._chart = turn, chart
        self._schema = Schema(chart.source)
        if not self._schema.tables:
            raise NL2VizError(tr("The source holds no tables. Name a frame, a file or a database."))
        # For each schema that is a query's result, that query.
        self.bases: dict[Schema, Query] = {}

    def parse(self, text: str) -> list[Sheet]:
        """The parses on the source, or on the result of a query that the chart was drawn from."""
        query = self._turn.state.query
        previous = query.reading if query else None
        base = query and (query.base if previous else query)
        if not base:
            return self._read_source(text, previous)
        refined = self._on_result(base)
        sheets = self._read_on(text, refined, previous or refine.whole(refined))
        if sheets[0].refers or (sheets[0].follows and not sheets[0].doubts):
            return sheets
        # A whole question may be about the source itself, and not about the earlier result.
        anew = self._read_source(text, None)
        is_whole = anew[0].stands_alone and not anew[0].doubts
        return anew if is_whole else sheets

    def _read_source(self, text: str, previous: Reading | None) -> list[Sheet]:
        """A table with a column for each period is read in its long form, unless some are named."""
        previous = previous if previous and self._schema.holds(previous) else None
        sheets = self._read_on(text, self._schema, previous)
        sheet = sheets[0]
        long = as_long(self._chart.source, sheet.tables[0]) if len(sheet.tables) == 1 else None
        is_pair = _names_measures(sheet) > 1 and (sheet.kind or sheet.cues & {"versus", "relation"})
        if not long or (is_exact(sheet) and (sheet.follows or is_pair)):
            return sheets
        # The long form would count a measure of the whole row once for each period.
        repeated = set(repeated_columns(self._chart.source.tables[sheet.tables[0]]))
        if is_exact(sheet) and _measures_only(sheet, repeated):
            return sheets
        on_long = self._read_on(text, self._on_result(long), None)
        return sheets if _measures_only(on_long[0], repeated) else on_long

    def _on_result(self, base: Query) -> Schema:
        if base not in self.bases.values():
            self.bases[Schema(refine.as_table(base, self._chart.source))] = base
        return next(schema for schema, its in self.bases.items() if its == base)

    def _read_on(self, text: str, schema: Schema, previous: Reading | None) -> list[Sheet]:
        state, terms = self._turn.state, terms_for(text, self._turn.words, schema)
        text = spell_out(text, terms, schema)
        check_length(text)
        message = Message(text)
        styles = self._styles(message)
        question = Question(message, schema, self._turn.now, previous, state.chosen.type)
        mentions = link(message, schema, styles, terms, [previous.table] if previous else [])
        sheets = Search(question, mentions).ranked()
        sheets[0].offered = mentions
        return sheets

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

    def works(self, text: str) -> bool:
        try:
            sheet = self.parse(text)[0]
            return bool(
                not sheet.doubts
                and sheet.reading
                and build_query(sheet.reading, sheet.schema.source)
            )
        except NL2VizError:
            return False


def _measures_only(sheet: Sheet, columns: set[str]) -> bool:
    """Whether it measures some of these columns, and reads no other."""
    read = find(ColumnRef, sheet.reading) if sheet.reading else []
    return bool(_names_measures(sheet)) and {each.column for each in read} <= columns


def _names_measures(sheet: Sheet) -> int:
    return len(find(ColumnRef, *sheet.reading.measures)) if sheet.reading else 0
