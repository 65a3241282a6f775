"""The rules for titles, and for axes: their names, scales, ranges and reference lines."""

from nl2viz_widget.core.choices import ToolCall, call
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.pieces import Piece
from nl2viz_widget.language.style.scene import Scene
from nl2viz_widget.query.kinds import is_temporal
from nl2viz_widget.query.windows import YEARS


def names(clause: Clause, scene: Scene) -> list[ToolCall] | None:
    """The chart's title, or with an axis, that axis's name."""
    head = clause.take("setting", "title", "titled")
    if not head and clause.free("axis"):
        head = clause.take("setting", "name")
    if not head and clause.free("quoted") and not clause.free("number"):
        head = clause.take("setting", "called")
    if not head:
        return None
    axis = head if head.means("axis") else clause.take_beside("axis")
    text = clause.value("quoted")
    clause.take_beside("setting", "title", "titled", "name")
    turned = None if text else clause.turned()
    if text is None and not turned and (axis or not clause.has("glue", "add", "show")):
        return None
    text = "" if turned == "off" else text
    if not axis:
        return [call("set_title", title=text)]
    if text is None:
        return None
    both = axis.means("axis", "both") or (axis.means("axis", "value") and not text)
    return [call("set_axis", axis=one, name=text) for one in ("xy" if both else [axis["axis"]])]


def scale(clause: Clause, scene: Scene) -> list[ToolCall] | None:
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


def axis_range(clause: Clause, scene: Scene) -> list[ToolCall] | None:
    head = clause.take_all("setting", "range", "scale")
    on_axis = bool(clause.free("axis"))
    axes, places = _axes(clause), _places(clause)
    bounds = clause.take_all("bound")
    if not places:
        if not (head or on_axis) or not (turned := clause.turned()):
            return None
        if turned == "off" and not (head or bounds):
            return None
        whole = {} if head else {"scale": "linear"}
        return [call("set_axis", axis=a, min="auto", max="auto", **whole) for a in axes]
    # Without an axis, "from 10 to 20" is a filter, and so is "zoom in on 2020 to 2022".
    numbers = [float(place["number"]) for place in places if place.means("number")]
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
            **{e: _place(p, axis, scene, e) for e, p in zip(ends, places, strict=True)},
        )
        for axis in axes
    ]


def reference_line(clause: Clause, scene: Scene) -> list[ToolCall] | None:
    head = clause.take("setting", "reference", "upright")
    line = clause.take("mark", "line")
    # On a chart of single rows, "add the mean" can only be a line.
    of_rows = scene.kind in ("histogram", "scatter") and clause.has("glue", "add")
    if not (clause.taking or (of_rows and clause.ends_clean and clause.take("statistic"))):
        return None
    if clause.take_beside("statistic"):
        clause.take_all("statistic")
    found = [piece for piece in clause.taking if piece.means("statistic")]
    places = [] if found else _places(clause)
    upright = clause.take("orientation") if found or places else None
    axis = clause.value("axis", "x", "y") or "value"
    if (head and head.means("setting", "upright")) or (
        upright and upright["orientation"] == "vertical"
    ):
        axis = "x"
    spots = [p["statistic"] for p in found] + [_place(p, axis, scene) for p in places]
    if line and not head and not spots:
        return None
    if clause.turned():
        lines = scene.state.chosen.reference_lines
        kept = [old for old in lines if spots and old.at not in spots]
        on = {"y": "value", "x": "y" if scene.spec and scene.spec.horizontal else "x"}
        again = [call("add_reference_line", at=k.at, label=k.label, axis=on[k.axis]) for k in kept]
        return [call("clear_reference_lines"), *again]
    label = clause.value("quoted")
    if label:
        clause.take("setting", "called")
    more = ({"label": label} if label else {}) | ({} if axis == "value" else {"axis": axis})
    return [call("add_reference_line", at=spot, **more) for spot in spots] or None


def _axes(clause: Clause) -> list[str]:
    axis = clause.value("axis") or "value"
    return ["x", "y"] if axis == "both" else [axis]


def _places(clause: Clause) -> list[Piece]:
    """Numbers and dates. "One" in "this one" is neither."""
    numbers = [piece for piece in clause.free("number") if not piece.means("glue")]
    clause.taking += numbers
    return sorted([*numbers, *clause.take_all("date")], key=lambda piece: piece.start)


def _place(piece: Piece, axis: str, scene: Scene, end: str = "min") -> float | str:
    if piece.means("date"):
        return piece["date"]
    value, query = float(piece["number"]), scene.state.query
    if piece.means("unit", "%"):
        shown_so = scene.state.chosen.number_format.style == "percent"
        stacked = scene.spec is not None and scene.spec.stack == "percent"
        fractions = shown_so or stacked or any(field.percent for field in scene.fields)
        return value / 100 if fractions else value
    along = query.reading.dimensions[:1] if query and query.reading else ()
    if axis == "x" and value in YEARS and along and is_temporal(along[0], scene.chart.source):
        return f"{value:.0f}-12-31" if end == "max" else f"{value:.0f}-01-01"
    return value
