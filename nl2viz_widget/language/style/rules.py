"""One rule for each setting. It takes its pieces from a clause and gives tool calls, or None."""

import math
from collections.abc import Callable

from nl2viz_widget.charts.spec import kind_of
from nl2viz_widget.core.choices import ToolCall, call
from nl2viz_widget.language.style.axes import axis_range, names, reference_line, scale
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.scene import Scene

Calls = list[ToolCall] | None
# Where "more bins" starts from, when their number was left to us.
USUAL_BINS = 20
MOST_DECIMALS = 12
_UNPAINTED = ("title", "legend", "labels", "trend", "reference", "upright", "moving", "theme")


def chart_type(clause: Clause, scene: Scene) -> Calls:
    if not (kind := clause.value("kind")):
        return None
    clause.take_beside("glue", "chart")
    if not clause.turned():
        return [call("set_kind", kind=kind)]
    # "Not a pie" leaves the choice to us, and any type that is named comes later.
    return [call("set_kind", kind="auto")]


def marks(clause: Clause, scene: Scene) -> Calls:
    """ "As bars" asks for a type. "Make the bars red" only points at what is there."""
    if not (mark := clause.take("mark")):
        return None
    kind, at, turned = mark["mark"], clause.pieces.index(mark), clause.turned()
    before, after = clause.pieces[max(at - 1, 0) : at], clause.pieces[at + 1 : at + 2]
    if any(piece.means("glue", "chart") for piece in after):
        clause.taking += after
    elif clause.used and (
        kind_of(kind) == scene.kind or any(p.means("glue", "the") for p in before)
    ):
        is_type = kind_of(kind) != kind or any(p.means("glue", "a", "as") for p in before)
        if not is_type:
            return []
    elif kind == "scatter" and scene.kind in ("line", "area") and clause.has("glue", "add", "show"):
        return None  # markers on the line, which we do not have
    clause.taking += [piece for piece in before if piece.means("glue", "as")]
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


def _switch(kind: str, argument: str, on: str = "on") -> Callable[[Clause, Scene], Calls]:
    def rule(clause: Clause, scene: Scene) -> Calls:
        if not (value := clause.value(kind)):
            return None
        return [call("set_layout", **{argument: (value == on) != bool(clause.turned())})]

    return rule


def swapping(clause: Clause, scene: Scene) -> Calls:
    return [call("swap_axes")] if clause.take("setting", "swap") else None


def legend(clause: Clause, scene: Scene) -> Calls:
    if not clause.take("setting", "legend"):
        return None
    places = [piece["position"] for piece in clause.take_all("position")]
    position = {"off": "none", "reset": "auto", None: "top"}[turned := clause.turned()]
    return [call("set_legend", position=places[0] if places and not turned else position)]


def labels(clause: Clause, scene: Scene) -> Calls:
    if not clause.take("setting", "labels") or clause.has("axis"):
        return None
    clause.take_all("setting", "labels")
    clause.take_all("position", "top")
    return [call("set_labels", show=not clause.turned())]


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


def trend(clause: Clause, scene: Scene) -> Calls:
    if clause.take("setting", "moving"):
        # Without a word for laying it over the chart, it is a question about the data.
        overlaid = clause.take("setting", "trend") or clause.take_beside("mark", "line")
        window = clause.value("number")
        clause.take_beside("mark", "scatter")
        if scene.fields and (grain := scene.fields[0].grain):
            clause.take("grain", grain)
        if clause.turned():
            return [call("set_trend", trend="none")] if scene.state.chosen.trend != "none" else None
        if (
            not (overlaid or clause.has("glue", "add"))
            or clause.free("grain")
            or not clause.starts_clean
        ):
            return None
        size = {"window": _whole(window)} if window else {}
        return [call("set_trend", trend="moving_average", **size)]
    if not clause.take("setting", "trend"):
        return None
    clause.take_beside("scale", "linear")
    clause.take_beside("setting", "trend")
    return [call("set_trend", trend="none" if clause.turned() else "linear")]


def highlighting(clause: Clause, scene: Scene) -> Calls:
    if clause.take("setting", "unhighlight"):
        clause.take_all("name")
        return [call("highlight")]
    if not clause.take("setting", "highlight"):
        return None
    names = [p["name"] for p in clause.take_all("name")]
    names += [p["quoted"] for p in clause.take_all("quoted")]
    extreme = None if names else clause.value("extreme")
    if clause.turned():
        kept = [name for name in scene.state.chosen.highlight if names and name not in names]
        return [call("highlight", names=kept) if kept else call("highlight")]
    if extreme:
        clause.take_beside("setting", "labels")
        return [call("highlight", extreme=extreme)]
    color = clause.value("color")
    painted = [call("set_colors", colors=[color], of=name) for name in names if color]
    return [call("highlight", names=names), *painted] if names else None


def theme(clause: Clause, scene: Scene) -> Calls:
    head = clause.take("setting", "theme")
    if not head and clause.free("setting", "colors"):
        return None
    shade = clause.value("shade")
    if head and not shade and (color := clause.value("color", "black", "white")):
        shade = "dark" if color == "black" else "light"
    if not clause.taking:
        return None
    if turned := clause.turned():
        shade = {"dark": "light", "light": "dark"}.get(shade or "") if turned == "off" else None
        return [call("set_theme", theme=shade or "auto")]
    return [call("set_theme", theme=shade)] if shade else None


def rejected_color(clause: Clause, scene: Scene) -> Calls:
    """The blue in "red instead of blue"."""
    for color in clause.free("color"):
        clause.taking = [color]
        if clause.turned() == "off":
            return []
    return None


def colors(clause: Clause, scene: Scene) -> Calls:
    given = [piece["color"] for piece in clause.take_all("color")]
    palette = None if given else clause.value("palette")
    head = clause.take_all("setting", "colors")
    if head and not given and not palette and (shade := clause.value("shade")):
        palette = "dark" if shade == "dark" else "pastel"
    if not clause.taking or (given and _names_other_part(clause)):
        return None
    if palette:
        clause.take("setting", "theme")
    if clause.turned():
        return [call("set_colors")]
    if (
        not (given or palette)
        and scene.spec
        and clause.has("glue", "verb")
        and clause.is_understood
        and clause.ends_clean
    ):
        palette = "pastel" if scene.spec.palette == "vivid" else "vivid"  # "change the colours"
    if not given:
        return [call("set_colors", palette=palette)] if palette else None
    names = [piece["name"] for piece in clause.take_all("name")]
    if not names:
        return [call("set_colors", colors=given)]
    if len(given) not in (1, len(names)):
        return None
    pairs = zip(names, given * len(names), strict=False)
    return [call("set_colors", colors=[color], of=name) for name, color in pairs]


def _names_other_part(clause: Clause) -> bool:
    """Only the marks can be recoloured, and painting them instead would be a wrong answer."""
    drawn_line = any(piece.means("mark", "line") for piece in clause.used)
    return drawn_line or clause.has("setting", *_UNPAINTED) or clause.has("axis")


def number_format(clause: Clause, scene: Scene) -> Calls:
    style, sign = clause.value("numbers"), clause.value("currency")
    arguments: dict[str, object] = {"style": style} if style else {}
    if style == "whole":
        arguments = {"decimals": 0}
    if sign:
        arguments["prefix"] = sign
    if places := clause.take_all("setting", "decimals"):
        arguments["decimals"] = _whole(clause.value("number") or "0")
        clause.take("bound", "max")
    for end in ("prefix", "suffix"):
        if clause.free("quoted") and clause.take("setting", end):
            arguments[end] = clause.value("quoted")
    asked = clause.take_all("setting", "format")
    if not clause.taking:
        return None
    on_axis = clause.take("axis", "y", "value")
    shown = clause.has("glue", "show", "add") and scene.kind != "number" and not on_axis
    if not shown or asked or places or style == "short":
        clause.take("setting", "labels")
    if clause.turned() and not places:
        undone = {"prefix": ""} if sign else {"style": "full" if style == "short" else "auto"}
        return [call("set_number_format", **undone)]
    if style == "percent" and not _are_fractions(scene):
        if scene.kind == "pie":
            return [call("set_labels", show=True)]
        if not asked:
            # Totals as percentages are shares, which only another query or a full stack gives.
            stacked = scene.spec and scene.spec.stack != "none"
            return [call("set_layout", stack="percent")] if stacked else None
    return [call("set_number_format", **arguments)] if arguments else None


def _are_fractions(scene: Scene) -> bool:
    measures = [field for field in scene.fields if field.role == "measure"]
    if not measures:
        return scene.kind not in (None, "pie")
    return scene.kind != "pie" and all(field.percent or not field.additive for field in measures)


def bins(clause: Clause, scene: Scene) -> Calls:
    if not (head := clause.take("setting", "width") or clause.take("setting", "bins")):
        return None
    number, amount = clause.take_beside("number"), clause.value("amount")
    if number:
        # In "20 bins of price", what follows "of" is no width.
        counted = number.start < head.start and not clause.ends_clean
        size = "width" if head.means("setting", "width") and not counted else "count"
        return [call("set_bins", **{size: _whole(number["number"])})]
    if amount:
        chosen, factor = scene.state.chosen, 2 if amount == "more" else 0.5
        if chosen.bin_width:
            return [call("set_bins", width=chosen.bin_width / factor)]
        return [call("set_bins", count=max(round((chosen.bins or USUAL_BINS) * factor), 2))]
    return [call("set_bins")] if clause.turned() == "reset" else None


def rounding(clause: Clause, scene: Scene) -> Calls:
    """Nobody means 500 decimals by "rounded to 500"."""
    number = clause.take("setting", "decimals") and clause.take_beside("number")
    width = float(number["number"]) if number else 0
    return [call("set_bins", width=width)] if width > MOST_DECIMALS else None


def date_order(clause: Clause, scene: Scene) -> Calls:
    first = clause.value("dates")
    return [call("read_dates", day_first=first == "day")] if first else None


def resetting(clause: Clause, scene: Scene) -> Calls:
    if clause.take("setting", "style"):
        turned = clause.turned()
    else:
        turned = "reset" if not clause.used and clause.take("polarity", "reset") else None
    clause.take_all("polarity", "reset")
    return [call("reset_style")] if turned and clause.is_understood else None


def _whole(number: str) -> float:
    """As an int if it is one. If not, the tool says what is wrong with it."""
    value = float(number)
    return int(value) if math.isfinite(value) and value.is_integer() else value


# A word with several meanings goes to the first rule that can use it.
RULES = (
    date_order,
    chart_type,
    names,
    swapping,
    legend,
    trend,
    highlighting,
    bins,
    rounding,
    reference_line,
    scale,
    sorting,
    axis_range,
    stacking,
    number_format,
    _switch("orientation", "horizontal", on="horizontal"),
    _switch("panels", "small_multiples"),
    _switch("smooth", "smooth"),
    theme,
    rejected_color,
    colors,
    labels,
    marks,
    resetting,
)
