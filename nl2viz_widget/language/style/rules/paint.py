"""Colours, palettes and themes."""

from nl2viz_widget.core.choices import call
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.rules.rule import Calls
from nl2viz_widget.language.style.scene import Scene

_UNPAINTED = ("title", "legend", "labels", "trend", "reference", "upright", "moving", "theme")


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
    any_other = clause.has("glue", "verb") and clause.is_understood and clause.ends_clean
    if any_other and scene.spec and not (given or palette):  # "change the colours"
        palette = "pastel" if scene.spec.palette == "vivid" else "vivid"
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
    """Text and axes cannot be recoloured, and painting the marks instead would be wrong."""
    drawn_line = any(piece.means("mark", "line") for piece in clause.used)
    return (
        drawn_line or clause.has("setting", *_UNPAINTED) or clause.has("axis") or clause.has("grid")
    )
