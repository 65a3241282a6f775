"""Number formats and bins."""

from nl2viz_widget.core.choices import call
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.rules.rule import Calls
from nl2viz_widget.language.style.scene import Scene

# Where "more bins" starts from, when their number was left to us.
USUAL_BINS = 20
MOST_DECIMALS = 12


def number_format(clause: Clause, scene: Scene) -> Calls:
    style, sign = clause.value("numbers"), clause.value("currency")
    arguments: dict[str, object] = {"style": style} if style else {}
    if style == "whole":
        arguments = {"decimals": 0}
    if sign:
        arguments["prefix"] = sign
    if places := clause.take_all("setting", "decimals"):
        arguments["decimals"] = count.number if (count := clause.take("number")) else 0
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
        return [call("set_bins", **{size: number.number})]
    if amount:
        chosen, factor = scene.state.chosen, 2 if amount == "more" else 0.5
        if chosen.bin_width:
            return [call("set_bins", width=chosen.bin_width / factor)]
        return [call("set_bins", count=max(round((chosen.bins or USUAL_BINS) * factor), 2))]
    return [call("set_bins")] if clause.turned() == "reset" else None


def rounding(clause: Clause, scene: Scene) -> Calls:
    """Nobody means 500 decimals by "rounded to 500"."""
    number = clause.take("setting", "decimals") and clause.take_beside("number")
    width = number.number if number else 0
    return [call("set_bins", width=width)] if width > MOST_DECIMALS else None
