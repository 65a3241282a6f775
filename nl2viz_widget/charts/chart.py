"""A source, and the charts that are drawn from it."""

from collections import deque
from collections.abc import Callable, Iterable

from nl2viz_widget.charts import fit
from nl2viz_widget.charts.effect import check_effect, newly_chosen
from nl2viz_widget.charts.empty import explain_empty, is_empty
from nl2viz_widget.charts.encoding import Unsuitable, resolve, without_lost_columns
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.selection import Selection
from nl2viz_widget.charts.spec import Axis, ChartSpec, Chosen
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.charts.tools import tools
from nl2viz_widget.charts.view import ChartView
from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.core.errors import NL2VizError, ToolError
from nl2viz_widget.core.subject import Subject
from nl2viz_widget.core.text import listing, speaking, tr
from nl2viz_widget.core.tools import Change
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.source import Result, Source
from nl2viz_widget.text.vocabulary import table

# Enough for the committed query, and a few candidates for the next.
RESULTS_KEPT = 4
VIEWS_KEPT = 6


class Chart(Subject[ChartState, ChartView]):
    tools = tools

    def __init__(self, source: Source) -> None:
        self.source = source
        self.selection: Selection | None = None
        # Called when a view that may be on the page has been drawn again.
        self.on_redrawn: Callable[[], object] = lambda: None
        # Whether a view has room to show its values unasked, which depends on where it is drawn.
        self.shows_values: Callable[[ChartView], bool | None] = lambda view: None
        self._results: deque[tuple[Query, object, Rows]] = deque(maxlen=RESULTS_KEPT)
        self._views: deque[tuple[Rows, ChartView]] = deque(maxlen=VIEWS_KEPT)

    def blank(self) -> ChartState:
        return ChartState()

    def draw(self, state: ChartState) -> ChartView:
        """Judging a turn draws the states before and after it, so the last few are kept."""
        rows = self._some_rows(state)
        known = (view for its, view in list(self._views) if its is rows and view.state == state)
        view = next(known, None) or ChartView(state, _query(state), rows)
        self._views.append((rows, view))
        view.catch_up = self._catch_up
        return view

    def apply(self, state: ChartState, calls: Iterable[ToolCall]) -> Change[ChartState]:
        """The calls are judged together, by the chart they lead to, whatever their order."""
        calls = list(calls)
        new, text = super().apply(state, calls)
        if new.query is None:
            return Change(new, text)
        if state.query and new.query is not state.query:
            new = self._carried_over(state, new, {call.name for call in calls})
        if new.chosen != state.chosen:
            spec, rows = resolve(self._some_rows(new), new.query or _query(new), new.chosen, [])
            fit.check_fit(state.chosen, new.chosen, spec, rows)
        if names := fit.new_names(state.chosen, new.chosen):
            fit.check_names(names, self.names(new))
        check_effect(state.chosen, new, self.draw)
        is_restyle = new.query is state.query and new.conversions == state.conversions
        if text and is_restyle and self._looks_the_same(state, new):
            if new.chosen == state.chosen:  # it may have been chosen for a type that could show it
                self._check_again(new, calls)
            text = tr("The chart already shows that.")
        return Change(new, text)

    def fingerprint(self, state: ChartState) -> str:
        return self.source.fingerprint(_query(state).sql)

    def named_by_data(self) -> list[str]:
        tables = self.source.tables.values()
        columns = [column.name for t in tables for column in t.columns if column.named_by_data]
        return columns + [table.name for table in tables if table.named_by_data]

    def refresh(self) -> None:
        self.source.refresh()

    def close(self) -> None:
        self._results.clear()
        self._views.clear()
        self.selection = None
        self.source.close()

    def result(self, state: ChartState) -> Result:
        """The query's result, even if it is empty. Drawing this state will not run it again."""
        return self._rows(state).result

    def spec_of(self, state: ChartState) -> ChartSpec:
        return resolve(self._some_rows(state), _query(state), state.chosen, [])[0]

    def names(self, state: ChartState) -> list[str]:
        """The series and categories, as they are drawn."""
        return self.draw(state).names

    def column(self, state: ChartState, name: str) -> str:
        """The result's column with this name or label, in any case."""
        variables = self._rows(state).variables
        if name in variables:
            return name
        for variable in variables.values():
            if name.casefold() in (variable.name.casefold(), variable.label.casefold()):
                return variable.name
        message = tr(
            "The result has no column {name!r}. Its columns are: {columns}.",
            name=name,
            columns=listing(variables, most=20),
        )
        raise ToolError(message)

    def _rows(self, state: ChartState) -> Rows:
        """A restyle keeps the Query object, so it finds the rows that are already here."""
        query = _query(state)
        for known, conversions, rows in list(self._results):
            if known is query and conversions == state.conversions:
                return rows
        self.source.read_dates(state.day_first)
        self.source.merge_labels(state.merge_labels)
        rows = Rows.run(query, self.source)
        self._results.append((query, state.conversions, rows))
        return rows

    def _catch_up(self, view: ChartView) -> None:
        """A large result is drawn in its engine and fetched later, when the data may differ."""
        state, query = view.state, _query(view.state)
        with speaking(table(state.language, "replies")):
            rows = Rows.of(view.result, query, self.source)
            others = [kept for kept in self._results if kept[2].result is not view.result]
            self._results = deque([*others, (query, state.conversions, rows)], RESULTS_KEPT)
            if is_empty(rows):
                raise explain_empty(query, self.source)
            again = ChartView(state, query, rows)
            note = tr(
                "The data changed after this chart was drawn, so it was drawn again from the rows "
                "in .data."
            )
        again.notes.append(note)
        vars(view).update(vars(again))
        self.on_redrawn()

    def _some_rows(self, state: ChartState) -> Rows:
        rows = self._rows(state)
        if is_empty(rows):
            raise explain_empty(_query(state), self.source)
        return rows

    def _looks_the_same(self, old: ChartState, new: ChartState) -> bool:
        view = self.draw(new)
        try:
            old = old.but(language=new.language)
            is_decided = old.chosen.labels is None and new.chosen.labels is not None
            if is_decided and view.spec.kind in ("bar", "heatmap"):
                old = old.choosing(labels=self.shows_values(self.draw(old)))
            return view.draws_the_same(self.draw(old))
        except NL2VizError:
            return False

    def _check_again(self, state: ChartState, calls: list[ToolCall]) -> None:
        """Judge calls that repeat earlier choices as if those had not been made."""
        plain = Chosen(type=state.chosen.type)
        asked = super().apply(state.but(chosen=plain), calls).state.chosen
        unmade = {name: getattr(plain, name) for name in newly_chosen(plain, asked)}
        check_effect(state.chosen.but(**unmade), state, self.draw)

    def _carried_over(self, old: ChartState, new: ChartState, called: set[str]) -> ChartState:
        """Drop the earlier choices that were about what the new query no longer has."""
        rows = self._rows(new)
        if is_empty(rows):
            return new
        new = new.but(chosen=without_lost_columns(new.chosen, rows))
        if new.chosen.type and "set_kind" not in called:
            try:
                self.draw(new)
            except Unsuitable:
                new = new.choosing(type=None)
        try:
            was, now = self.spec_of(old), self.spec_of(new)
        except NL2VizError:  # the old query may no longer run on this data
            return new
        for side in ("x", "y"):
            axis = getattr(new.chosen, f"{side}_axis")
            if getattr(was, side) == getattr(now, side):
                continue
            if axis == getattr(old.chosen, f"{side}_axis"):
                new = new.choosing(**{f"{side}_axis": Axis(scale=axis.scale)})
            lost = [
                line
                for line in old.chosen.reference_lines
                if line.axis == side and line.at not in ("mean", "median", "min", "max")
            ]
            lines = tuple(line for line in new.chosen.reference_lines if line not in lost)
            new = new.choosing(reference_lines=lines)
        return new


def _query(state: ChartState) -> Query:
    if state.query is None:
        raise ToolError(tr("There is no chart yet. Ask a question about the data first."))
    return state.query
