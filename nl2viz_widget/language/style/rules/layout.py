"""The type of chart, and how its marks are arranged."""

from typing import cast

from nl2viz_widget.charts.spec import ChartType, kind_of
from nl2viz_widget.core.choices import call
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.rules.rule import Calls, Rule
from nl2viz_widget.language.style.scene import Scene


def chart_type(clause: Clause, scene: Scene) -> Calls:
    if not (kind := clause.value("kind")):
        return None
    clause.take_beside("glue", "chart")
    if not clause.turned():
        return [call("set_kind", kind=kind)]
    # "Not a pie" leaves the choice to us, and any type that is named comes later.
    return [call("set_kind", kind="auto")]


def marks(clause: Clause, scene: Scene) -> Calls:
    """In "as bars" they are a type. In "make the bars red" they are only what is there."""
    if not (mark := clause.take("mark")):
        return None
    kind, at, turned = cast(ChartType, mark["mark"]), clause.pieces.index(mark), clause.turned()
    before, after = clause.pieces[max(at - 1, 0) : at], clause.pieces[at + 1 : at + 2]
    noun = [piece for piece in after if piece.means("glue", "chart")]
    clause.taking += [*noun, *(piece for piece in before if piece.means("glue", "as"))]
    if not (noun or kind_of(kind) != kind or any(p.means("glue", "a", "as") for p in before)):
        if kind == "scatter" and scene.kind in ("line", "area") and not clause.has("glue", "verb"):
            return [call("set_layout", markers=not turned)]
        if clause.used and (kind == scene.kind or any(p.means("glue", "the") for p in before)):
            return []
    if not turned:
        return [call("set_kind", kind=kind)]
    chosen = scene.state.chosen
    if kind == "line" and chosen.reference_lines:
        return [call("clear_reference_lines")]
    if kind == "line" and chosen.trend != "none":
        return [call("set_trend", trend="none")]
    return [call("set_kind", kind="auto")] if clause.free("mark") or clause.used else None


def stacking(clause: Clause, scene: Scene) -> Calls:
    if not (stack := clause.value("stack")):
        return None
    if stack == "percent":
        clause.take("stack", "stacked")
    elif stack == "stacked" and (
        clause.take("stack", "percent") or clause.take("numbers", "percent")
    ):
        stack = "percent"
    if clause.turned():
        stack = "none" if stack == "stacked" else "stacked"
    return [call("set_layout", stack=stack)]


def switch(kind: str, argument: str, on: str = "on") -> Rule:
    """The rule for a setting that is on or off."""

    def rule(clause: Clause, scene: Scene) -> Calls:
        if not (value := clause.value(kind)):
            return None
        return [call("set_layout", **{argument: (value == on) != bool(clause.turned())})]

    return rule


def swapping(clause: Clause, scene: Scene) -> Calls:
    return [call("swap_axes")] if clause.take("setting", "swap") else None


def sorting(clause: Clause, scene: Scene) -> Calls:
    clause.take_all("setting", "sort")
    by, direction = clause.value("order"), clause.value("direction")
    if not clause.taking:
        return None
    if direction:
        clause.take("bound", "min")  # "from high to low"
    if clause.turned():
        return [call("set_sort", by="query")]
    if direction == "reverse" and not by:
        return [call("set_sort", by="reverse")]
    if by == "label_descending":
        return [call("set_sort", by="label", descending=True)]
    if direction is None:
        return [call("set_sort", by=by or "value")]
    descending = direction == "descending" or (direction == "reverse" and by != "value")
    return [call("set_sort", by=by or "value", descending=descending)]
