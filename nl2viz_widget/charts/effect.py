"""Whether a choice shows. The chart is drawn with it and without, so no list of cases is kept."""

from collections.abc import Callable, Iterator
from typing import Any

from nl2viz_widget.charts import wording
from nl2viz_widget.charts.spec import ChartType, Chosen, Sort, kind_of
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.charts.suggestions import as_type
from nl2viz_widget.charts.view import ChartView
from nl2viz_widget.core.errors import NeedsClarification, NL2VizError, ToolError
from nl2viz_widget.core.text import tr

Draw = Callable[[ChartState], ChartView]

# Fields that together make one choice.
_TOGETHER = (
    ("colors", "palette"),
    ("highlight", "highlight_extreme"),
    ("trend", "trend_window", "trend_color"),
    ("bins", "bin_width"),
)
# Every chart shows these.
_ALWAYS_SHOWN = ("type", "title", "theme")
_OFFERED: tuple[ChartType, ...] = ("bar", "line", "scatter", "histogram", "combo", "pie")


def newly_chosen(before: Chosen, after: Chosen) -> Iterator[str]:
    """The fields that were set. Taking a choice back always fits."""
    for name, field in Chosen.model_fields.items():
        value = getattr(after, name)
        if value and value not in (getattr(before, name), field.default, "none"):
            yield name


def check_effect(before: Chosen, state: ChartState, draw: Draw) -> None:
    """Refuse a new choice that this chart has no way to show."""
    names = [name for name in newly_chosen(before, state.chosen) if name not in _ALWAYS_SHOWN]
    for choice in dict.fromkeys(next((t for t in _TOGETHER if n in t), (n,)) for n in names):
        undone = {name: getattr(before, name) for name in choice}
        if not _shows(state, undone, draw):
            raise _refusal(state, undone, draw)


def _shows(state: ChartState, undone: dict[str, Any], draw: Draw) -> bool:
    """A choice that the chart had made by itself shows too: its contrary would look different."""
    view, name = draw(state), next(iter(undone))
    chosen = getattr(state.chosen, name)
    if name in ("x", "y", "series", "size", "facet"):
        return bool(chosen == getattr(view.spec, name))
    if (name, view.spec.kind) == ("markers", "scatter"):  # it is nothing but markers
        return True
    if name in ("stack", "sort", "top") and chosen != getattr(view.spec, name):
        return False
    return any(
        _differs(view, state.choosing(**other), draw)
        for other in (undone, _contrary(name, chosen))
        if other
    )


def _contrary(name: str, chosen: Any) -> dict[str, Any]:
    if isinstance(chosen, Sort):
        return {name: chosen.but(descending=not chosen.descending)}
    if isinstance(chosen, bool):
        return {name: not chosen}
    if (name, chosen) == ("legend", "top"):  # where it stands unasked
        return {name: "none"}
    others = {"stack": "none", "top": 1, "bins": 1, "colors": ("#010203",)}
    return {name: others[name]} if name in others else {}


def _differs(view: ChartView, other: ChartState, draw: Draw) -> bool:
    try:
        return not view.draws_the_same(draw(other))
    except NL2VizError:  # the chart cannot even be drawn without the choice
        return True


def _refusal(state: ChartState, undone: dict[str, Any], draw: Draw) -> NL2VizError:
    """It offers a type that would show the choice, if there is one."""
    kind = draw(state).spec.kind
    for form in (form for form in _OFFERED if kind_of(form) != kind):
        try:
            if _shows(state.choosing(type=form), undone, draw):
                message = tr(
                    "That does not apply to {chart}. Make it {other} first.",
                    chart=wording.a_chart(kind),
                    other=wording.a_chart(form),
                )
                return NeedsClarification(message, [as_type(form)])
        except NL2VizError:
            continue
    return ToolError(tr("This chart cannot show that, so nothing was changed."))
