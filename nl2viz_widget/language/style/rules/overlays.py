"""What is laid over the marks: trends, reference lines and highlights."""

from nl2viz_widget.charts.spec import ReferenceLine
from nl2viz_widget.core.choices import ToolCall, call
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.rules.axes import place_on, take_places
from nl2viz_widget.language.style.rules.rule import Calls
from nl2viz_widget.language.style.scene import Scene


def moving_average(clause: Clause, scene: Scene) -> Calls:
    """Without a word for laying it over the chart, it is a question about the data."""
    if not clause.take("setting", "moving"):
        return None
    line = clause.take("setting", "trend") or clause.take_beside("mark", "line")
    window = clause.take("number")
    clause.take_beside("mark", "scatter")  # "of 5 points"
    if scene.fields and (grain := scene.fields[0].grain):
        clause.take("grain", grain)
    if clause.turned():
        return [call("set_trend", trend="none")] if scene.state.chosen.trend != "none" else None
    if not (line or clause.has("glue", "add")) or clause.free("grain") or not clause.starts_clean:
        return None
    size = {"window": window.number} if window else {}
    return [call("set_trend", trend="moving_average", **size, **_painted(clause))]


def trend(clause: Clause, scene: Scene) -> Calls:
    if not clause.take("setting", "trend"):
        return None
    straight, chosen = clause.take_beside("scale", "linear"), scene.state.chosen
    clause.take_beside("setting", "trend")
    color = _painted(clause)
    if clause.turned():
        return [call("set_trend", trend="none")]
    if color and chosen.trend == "moving_average" and not straight:
        return [call("set_trend", trend=chosen.trend, window=chosen.trend_window, **color)]
    return [call("set_trend", trend="linear", **color)]


def reference_line(clause: Clause, scene: Scene) -> Calls:
    head, line = clause.take("setting", "reference", "upright"), clause.take("mark", "line")
    # On a chart of single rows, "add the mean" can only be a line.
    added = clause.has("glue", "add") and clause.has("statistic")
    of_rows = added and scene.kind in ("histogram", "scatter")
    if not (head or line or (of_rows and clause.ends_clean and clause.take("statistic"))):
        return None
    if clause.take_beside("statistic"):
        clause.take_all("statistic")
    statistics = [piece["statistic"] for piece in clause.taking if piece.means("statistic")]
    places = [] if statistics else take_places(clause)
    numbered = line and places and places[0].start == line.end  # "line 3" is a name
    if not (head or statistics or (places and not numbered)):
        return None
    upright = clause.value("orientation") == "vertical" or clause.has("setting", "upright")
    axis = clause.value("axis", "x", "y") or ("x" if upright else "value")
    spots = [*statistics, *(place_on(axis, place, scene) for place in places)]
    extras, drawn = _painted(clause), scene.state.chosen.reference_lines
    if clause.turned():
        kept = [old for old in drawn if spots and old.at not in spots]
        return [call("clear_reference_lines"), *(_again(old, scene) for old in kept)]
    if not spots:
        return [_again(old.but(**extras), scene) for old in drawn if extras] or None
    if label := clause.value("quoted"):
        clause.take("setting", "called")
        extras["label"] = label
    extras |= {} if axis == "value" else {"axis": axis}
    return [call("add_reference_line", at=spot, **extras) for spot in spots]


def _again(line: ReferenceLine, scene: Scene) -> ToolCall:
    """A line remembers its axis by the data, but the tool names it as it is drawn."""
    across = "y" if scene.spec and scene.spec.horizontal else "x"
    arguments = line.model_dump() | {"axis": "value" if line.axis == "y" else across}
    return call("add_reference_line", **arguments)


def _painted(clause: Clause) -> dict[str, str]:
    color = clause.take_beside("color")
    return {"color": color["color"]} if color else {}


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
