"""Answer a message that is about the data: draw its surest reading, or ask back."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.choices import Choice, Settled, ToolCall, call
from nl2viz_widget.core.errors import NeedsClarification, NL2VizError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Plan, Turn
from nl2viz_widget.language import refine
from nl2viz_widget.language.decide import clarify
from nl2viz_widget.language.decide.asking import flaw_in_the_data, reason
from nl2viz_widget.language.decide.candidates import Candidate, Pool
from nl2viz_widget.language.decide.defaults import with_defaults
from nl2viz_widget.language.decide.exactness import is_plain
from nl2viz_widget.language.decide.oddities import keeps_no_rows
from nl2viz_widget.language.decide.verdict import SURE, Verdict
from nl2viz_widget.language.grammar.sheet import Doubt, Sheet
from nl2viz_widget.language.link.mentions import Number, Thing, Value
from nl2viz_widget.language.parsing import Parser
from nl2viz_widget.language.picked import picked_rows
from nl2viz_widget.language.settling import settled
from nl2viz_widget.language.style import in_order
from nl2viz_widget.query.joins import AmbiguousJoin
from nl2viz_widget.query.normalize import normalize
from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import ColumnRef, Not, Reading
from nl2viz_widget.query.walk import is_aggregated
from nl2viz_widget.semantics.levels import query_for
from nl2viz_widget.sources.catalog import ForeignKey

MOST_ALTERNATIVES = 3
LEAST_OFFERED = 0.003
_OF_THE_SELECTION = {"selected", "not selected", "drill"}
_BEYOND_A_QUERY = ("unsupported", "no referent", "conversion")


class Asking:
    def __init__(self, turn: Turn[ChartState], chart: Chart) -> None:
        self._turn, self._chart, self._parser = turn, chart, Parser(turn, chart)
        self.sheets = self._parser.parse(turn.message)

    def plan(self) -> Plan:
        sheet = self.sheets[0]
        if cause := flaw_in_the_data(sheet):
            raise NeedsClarification(cause)
        if sheet.cues & _OF_THE_SELECTION and not sheet.doubts:
            return self._drawn(_parsed(sheet), sheet.calls)
        if refused := next((d for d in sheet.doubts if d.trouble in _BEYOND_A_QUERY), None):
            examples = clarify.working(clarify.examples(sheet), self._parser.works)
            raise NeedsClarification(clarify.complaint(sheet, refused), examples)
        if not sheet.message.tokens:
            raise NeedsClarification(clarify.complaint(sheet, Doubt("nothing")))
        tie = None if sheet.doubts else clarify.tied(self.sheets, self._parser.works)
        if is_plain(sheet) and not tie:
            return self._drawn(_parsed(sheet), sheet.calls)
        named = any(each.name == "set_kind" for each in sheet.calls)
        pool = Pool(sheet.question, sheet.offered, sheet, sheet.kind if named else None)
        verdict = Verdict(pool, is_tied=bool(tie))
        if best := verdict.best:
            styles, notes = self._looks(best, verdict)
            others = [c for c in verdict.candidates if c is not best and best.confidence < SURE]
            plan = self._drawn(best, styles, notes)
            return replace(plan, alternatives=self._choices(others, verdict, MOST_ALTERNATIVES))
        if tie:
            raise NeedsClarification(str(tie), map(self._settling, tie.choices))
        choices = self._choices(verdict.candidates, verdict, clarify.MOST_CHOICES)
        examples = (
            clarify.working(clarify.examples(sheet), self._parser.works) if len(choices) < 2 else []
        )
        raise NeedsClarification(reason(verdict), [*choices, *examples])

    def _looks(self, candidate: Candidate, verdict: Verdict) -> tuple[list[ToolCall], list[str]]:
        if candidate.sheet:
            return candidate.sheet.calls, []
        styles = [each for style in verdict.account.styles() for each in style.calls]
        if is_aggregated(candidate.reading):
            # The bins, and the type that they imply, are in the query.
            styles = [each for each in styles if each.name not in ("set_bins", "set_kind")]
        return styles, list(verdict.account.notes(candidate))

    def _drawn(
        self, candidate: Candidate, styles: Sequence[ToolCall], notes: Sequence[str] = ()
    ) -> Plan:
        sheet = self.sheets[0]
        if candidate.sheet:
            candidate = replace(candidate, reading=self._selected(sheet, candidate.reading))
        is_same = candidate.reading == sheet.question.previous
        if (
            candidate.follows
            and is_same
            and not styles
            and candidate.kind in (None, sheet.question.kind)
        ):
            if not any(
                isinstance(m, Thing | Value | Number) or m.has("grain", "every", "sort")
                for m in sheet.mentions
            ):
                raise NeedsClarification(clarify.complaint(sheet, Doubt("no change")))
            return Plan(text=tr("The chart already shows that."))
        try:
            return Plan(self._calls(candidate, self._query(candidate, notes), styles))
        except AmbiguousJoin as error:
            choices = [self._through(candidate, styles, key) for key in error.keys]
            raise NeedsClarification(str(error), filter(None, choices)) from None

    def _choices(
        self, candidates: Sequence[Candidate], verdict: Verdict, most: int
    ) -> list[Choice]:
        choices: list[Choice] = []
        for candidate in candidates:
            if len(choices) == most or candidate.confidence < LEAST_OFFERED:
                break
            if keeps_no_rows(candidate.reading, self.sheets[0].schema):
                continue
            with suppress(NL2VizError):
                styles, _ = self._looks(candidate, verdict)
                query = self._query(candidate)
                if query.description not in choices:
                    calls = self._calls(candidate, query, styles)
                    word = self._settled(candidate, verdict.account.loose_links(candidate))
                    choices.append(Choice(query.description, calls=calls, settles=word))
        return choices

    def _settled(
        self, candidate: Candidate, loose: Iterable[tuple[str, str]] = ()
    ) -> Settled | None:
        """The columns of an earlier result are not the source's, so no word is kept for them."""
        sheet = self.sheets[0]
        if sheet.schema in self._parser.bases:
            return None
        return settled(sheet, candidate.reading, candidate.follows, loose)

    def _settling(self, choice: Choice) -> Choice:
        word = self._settled(_parsed(self._parser.parse(choice)[0]))
        return Choice(choice, choice.label, shareable=choice.shareable, settles=word)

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

    def _query(self, candidate: Candidate, notes: Sequence[str] = ()) -> Query:
        schema = self.sheets[0].schema
        query = query_for(candidate.reading, schema)
        if sheet := candidate.sheet:
            notes = [*_loose_links(sheet), *sheet.notes]
        notes = tuple(dict.fromkeys([*notes, *candidate.notes, *query.notes]))
        query = query.but(notes=notes)
        base = self._parser.bases.get(schema)
        return refine.on_top_of(base, query, schema.source) if base else query

    def _through(
        self, candidate: Candidate, styles: Sequence[ToolCall], key: ForeignKey
    ) -> Choice | None:
        column = key.columns[0]
        reading = candidate.reading.but(via=(*candidate.reading.via, f"{key.table}.{column}"))
        try:
            query = self._query(replace(candidate, reading=reading))
        except NL2VizError:
            return None
        text = tr("{question} via {column}", question=self._turn.message, column=column)
        return Choice(text, column, self._calls(candidate, query, styles), shareable=True)

    def _calls(
        self, candidate: Candidate, query: Query, styles: Sequence[ToolCall]
    ) -> list[ToolCall]:
        state, sheet, styles = self._turn.state, self.sheets[0], list(styles)
        if candidate.kind:
            styles.append(call("set_kind", kind=candidate.kind))
        has_series = candidate.kind == "scatter" or len(query.fields) > 2
        if has_series and any(thing.role == "facet" and thing.end for thing in sheet.things):
            styles.append(call("set_layout", small_multiples=True))
        if sheet.sorting and state.chosen.sort and candidate.follows:
            styles.append(call("set_sort", by="query"))
        reset = [call("reset_style")] if state.query and not candidate.follows else []
        return [*reset, call("set_query", query=query), *in_order(styles)]


def _parsed(sheet: Sheet) -> Candidate:
    assert sheet.reading
    return Candidate(
        with_defaults(sheet.reading, sheet.question), sheet.kind, sheet.follows, sheet=sheet
    )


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
