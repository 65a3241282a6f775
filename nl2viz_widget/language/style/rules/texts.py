"""The title, the axes' names, the legend and the labels."""

from nl2viz_widget.core.choices import call
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.rules.rule import Calls
from nl2viz_widget.language.style.scene import Scene


def names(clause: Clause, scene: Scene) -> Calls:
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
