"""What to say next. Each suggestion carries its own tool calls."""

import numpy as np

from nl2viz_widget.charts import wording
from nl2viz_widget.charts.choose import MOST_PANELS, suitable_types
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.spec import ChartSpec, ChartType, kind_of
from nl2viz_widget.core.choices import Choice, call
from nl2viz_widget.core.text import tr

MOST = 4


def as_type(form: ChartType) -> Choice:
    text = tr("make it {chart}", chart=wording.a_chart(form))
    return _choice(text, "set_kind", kind=form)


def suggest(spec: ChartSpec, result: Rows, drawn: Rows) -> list[Choice]:
    """The next best types, then the restyles that would show something new."""
    forms = [form for form in suitable_types(result) if kind_of(form) != spec.kind]
    choices = [*map(as_type, forms[:2]), *_restyles(spec, drawn)]
    if spec.kind != "table" and "table" not in forms[:2]:
        choices.append(as_type("table"))
    if result.result.has_variants:
        choices.insert(0, _choice(tr("merge labels"), "merge_labels"))
    return choices[:MOST]


def _restyles(spec: ChartSpec, rows: Rows) -> list[Choice]:
    kind, offers = spec.kind, []
    groups = rows.distinct(rows[spec.series]) if spec.series else 1
    values = np.array([np.nan])
    if spec.y and rows[spec.y[0]].is_number:
        values = rows[spec.y[0]].numbers(rows.frame[spec.y[0]])
    known = values[np.isfinite(values)]
    positive = bool(known.size and known.min() > 0)
    plain = spec.stack == "none" and spec.y_axis.scale == "linear"
    if kind in ("bar", "line", "scatter", "box") and plain and positive:  # noqa: SIM102
        if known.max() > 30 * np.median(known):
            offers.append(_choice(tr("log scale"), "set_axis", scale="log"))
    if kind in ("bar", "area") and groups > 1 and positive and rows[spec.y[0]].additive:
        if plain:
            offers.append(_choice(tr("stack them"), "set_layout", stack="stacked"))
        elif spec.stack == "stacked":
            offers.append(_choice(tr("stack to 100%"), "set_layout", stack="percent"))
    on_axes = kind in ("bar", "line", "area", "scatter", "histogram")
    if on_axes and 1 < groups <= MOST_PANELS and not (spec.small_multiples or spec.facet):
        offers.append(_choice(tr("small multiples"), "set_layout", small_multiples=True))
    along = kind in ("line", "scatter") and rows[spec.x].is_continuous and known.size > 2
    if along and spec.trend == "none" and spec.stack == "none":
        offers.append(_choice(tr("add a trend line"), "set_trend"))
    if kind == "histogram" and spec.bins != 50:
        offers.append(_choice(tr("50 bins"), "set_bins", count=50))
    if (
        kind in ("bar", "pie", "treemap")
        and groups == 1
        and known.size > 2
        and not spec.highlight_extreme
    ):
        offers.append(_choice(tr("highlight the largest"), "highlight", extreme="max"))
    has_mean = kind == "histogram" or (on_axes and known.size > 2 and spec.stack == "none")
    if has_mean and not spec.reference_lines:
        offers.append(_choice(tr("add a mean line"), "add_reference_line", at="mean"))
    if kind in ("bar", "box") and not spec.horizontal:
        offers.append(_choice(tr("make it horizontal"), "set_layout", horizontal=True))
    if kind == "heatmap" and spec.palette != "viridis":
        offers.append(_choice(tr("use the viridis palette"), "set_colors", palette="viridis"))
    if kind in ("pie", "funnel", "sankey", "treemap") and spec.palette != "pastel":
        offers.append(_choice(tr("use the pastel palette"), "set_colors", palette="pastel"))
    if kind in ("number", "table") and spec.y and spec.number_format.style != "short":
        offers.append(_choice(tr("short numbers"), "set_number_format", style="short"))
    return offers


def _choice(text: str, tool: str, **arguments: object) -> Choice:
    return Choice(text, calls=[call(tool, **arguments)], shareable=True)
