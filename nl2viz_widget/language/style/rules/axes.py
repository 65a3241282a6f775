"""Axes: their scales and ranges."""

from nl2viz_widget.core.choices import call
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.pieces import Piece
from nl2viz_widget.language.style.rules.rule import Calls
from nl2viz_widget.language.style.scene import Scene
from nl2viz_widget.query.kinds import is_temporal
from nl2viz_widget.query.windows import YEARS


def scale(clause: Clause, scene: Scene) -> Calls:
    if not (kind := clause.value("scale")):
        return None
    clause.take("setting", "scale")
    axes = ["x", "y"] if kind == "loglog" else _axes(clause)
    clause.take("setting", "scale")
    log = (kind != "linear") != bool(clause.turned())
    chosen = scene.state.chosen
    if not log and axes == ["value"] and chosen.x_axis.scale == "log":
        axes = ["x", "y"]
    return [call("set_axis", axis=axis, scale="log" if log else "linear") for axis in axes]


def axis_range(clause: Clause, scene: Scene) -> Calls:
    head = clause.take_all("setting", "range", "scale")
    on_axis = bool(clause.free("axis"))
    axes, places = _axes(clause), take_places(clause)
    bounds = clause.take_all("bound")
    if not places:
        if not (head or on_axis) or not (turned := clause.turned()):
            return None
        if turned == "off" and not (head or bounds):
            return None
        values = scene.state.chosen.y_axis
        if not on_axis and (values.min, values.max) == (None, None):
            return None  # "remove the limit" is then about the query's top N
        whole = {} if head else {"scale": "linear"}
        return [call("set_axis", axis=a, min="auto", max="auto", **whole) for a in axes]
    # Without an axis, "from 10 to 20" is a filter, and so is "zoom in on 2020 to 2022".
    numbers = [place.number for place in places if place.means("number")]
    zooms = bool(head) and len(numbers) == 2 and not all(number in YEARS for number in numbers)
    from_zero = bool(bounds) and numbers == [0]
    if not on_axis and not (scene.spec and clause.starts_clean and (zooms or from_zero)):
        return None
    if len(places) == 2:
        named = [bound["bound"] for bound in bounds]
        ends = named if named == ["max", "min"] else ["min", "max"]
    elif len(places) == 1 and (bounds or head):
        ends = [bounds[-1]["bound"] if bounds else "max"]
    else:
        return None
    if axes == ["value"] and places[0].means("date"):
        axes = ["x"]
    if clause.turned():
        return [call("set_axis", axis=axis, **dict.fromkeys(ends, "auto")) for axis in axes]
    return [
        call(
            "set_axis",
            axis=axis,
            **{e: place_on(axis, p, scene, e) for e, p in zip(ends, places, strict=True)},
        )
        for axis in axes
    ]


def _axes(clause: Clause) -> list[str]:
    axis = clause.value("axis") or "value"
    return ["x", "y"] if axis == "both" else [axis]


def take_places(clause: Clause) -> list[Piece]:
    """Numbers and dates. "One" in "this one" is neither."""
    numbers = [piece for piece in clause.free("number") if not piece.means("glue")]
    clause.taking += numbers
    return sorted([*numbers, *clause.take_all("date")], key=lambda piece: piece.start)


def place_on(axis: str, piece: Piece, scene: Scene, end: str = "min") -> float | str:
    if piece.means("date"):
        return piece["date"]
    value, query = float(piece.number), scene.state.query
    if piece.means("unit", "%"):
        shown_so = scene.state.chosen.number_format.style == "percent"
        stacked = scene.spec is not None and scene.spec.stack == "percent"
        fractions = shown_so or stacked or any(field.percent for field in scene.fields)
        return value / 100 if fractions else value
    along = query.reading.dimensions[:1] if query and query.reading else ()
    if axis == "x" and value in YEARS and along and is_temporal(along[0], scene.chart.source):
        return f"{value:.0f}-12-31" if end == "max" else f"{value:.0f}-01-01"
    return value
