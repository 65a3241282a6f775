"""What the user chose for a chart, and the whole description that is drawn."""

from typing import Literal, cast

from nl2viz_widget.core.values import Frozen

Kind = Literal[
    "bar", "line", "area", "pie", "scatter", "histogram", "box", "heatmap",
    "combo", "treemap", "sankey", "funnel", "table", "number",
]  # fmt: skip
# What people call a chart: a kind, or a common form of one.
ChartType = Literal[Kind, "donut", "bubble", "correlation"]
_KIND_OF_FORM = {"donut": "pie", "bubble": "scatter", "correlation": "heatmap"}

Stack = Literal["none", "stacked", "percent"]
Legend = Literal["auto", "top", "bottom", "left", "right", "none"]
Theme = Literal["auto", "light", "dark"]
Trend = Literal["none", "linear", "moving_average"]
Statistic = Literal["mean", "median", "min", "max"]
NumberStyle = Literal["auto", "short", "full", "percent", "scientific"]
Palette = Literal[
    "default", "colorblind", "pastel", "vivid", "dark", "warm", "cool", "earth", "rainbow",
    "blues", "greens", "reds", "oranges", "purples", "greys", "viridis", "magma",
]  # fmt: skip


def kind_of(form: ChartType) -> Kind:
    return cast(Kind, _KIND_OF_FORM.get(form, form))


class Axis(Frozen):
    name: str | None = None
    scale: Literal["linear", "log"] = "linear"
    # Text is an ISO date, on a time axis.
    min: float | str | None = None
    max: float | str | None = None


class Sort(Frozen):
    # "query" is the order in which the rows came.
    by: Literal["value", "label", "query"]
    descending: bool = False


class NumberFormat(Frozen):
    style: NumberStyle = "auto"
    decimals: int | None = None
    prefix: str = ""
    suffix: str = ""


class ReferenceLine(Frozen):
    at: float | Statistic | str
    axis: Literal["x", "y"] = "y"
    label: str = ""
    color: str | None = None


class Look(Frozen):
    """What only the user decides. `x` is the categories' axis and `y` the values', even when
    the bars are horizontal."""

    x_axis: Axis = Axis()
    y_axis: Axis = Axis()
    y2_axis: Axis = Axis()
    palette: Palette = "default"
    colors: tuple[str, ...] = ()
    # By the name of a series or category.
    named_colors: dict[str, str] = {}
    highlight: tuple[str, ...] = ()
    highlight_extreme: Literal["max", "min"] | None = None
    legend: Legend = "auto"
    theme: Theme = "auto"
    number_format: NumberFormat = NumberFormat()
    smooth: bool = False
    # None marks the points of a line while they are few.
    markers: bool | None = None
    grid: bool = True
    trend: Trend = "none"
    trend_window: int | None = None
    trend_color: str | None = None
    reference_lines: tuple[ReferenceLine, ...] = ()
    bins: int | None = None
    bin_width: float | None = None
    # Draw no more categories than this.
    top: int | None = None


class Chosen(Look):
    """The user's own choices. Whatever is None is inferred anew at each drawing."""

    type: ChartType | None = None
    x: str | None = None
    y: tuple[str, ...] | None = None
    # For these three, the empty name means that there is none.
    series: str | None = None
    size: str | None = None
    facet: str | None = None
    small_multiples: bool | None = None
    stack: Stack | None = None
    horizontal: bool | None = None
    sort: Sort | None = None
    labels: bool | None = None
    title: str | None = None


class ChartSpec(Look):
    """The choices with every gap filled. `x`, `y`, `series`, `size` and `facet` name columns."""

    kind: Kind
    x: str | None = None
    y: tuple[str, ...] = ()
    series: str | None = None
    size: str | None = None
    facet: str | None = None
    small_multiples: bool = False
    ring: bool = False
    correlation: bool = False
    stack: Stack = "none"
    horizontal: bool = False
    sort: Sort = Sort(by="query")
    # None shows values on the marks where they fit.
    labels: bool | None = None
    title: str = ""
