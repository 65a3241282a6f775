"""One rule for each setting."""

from nl2viz_widget.language.style.rules import axes, layout, numbers, overlays, paint, texts, whole
from nl2viz_widget.language.style.rules.rule import Rule

# A word with several meanings goes to the first rule that can use it.
RULES: tuple[Rule, ...] = (
    whole.date_order,
    whole.label_merging,
    layout.chart_type,
    texts.names,
    layout.swapping,
    texts.legend,
    overlays.moving_average,
    overlays.trend,
    overlays.highlighting,
    numbers.bins,
    numbers.rounding,
    overlays.reference_line,
    axes.scale,
    layout.sorting,
    axes.axis_range,
    layout.stacking,
    numbers.number_format,
    layout.switch("orientation", "horizontal", on="horizontal"),
    layout.switch("panels", "small_multiples"),
    layout.switch("smooth", "smooth"),
    layout.switch("grid", "grid"),
    paint.theme,
    paint.rejected_color,
    paint.colors,
    texts.labels,
    layout.marks,
    whole.resetting,
)
