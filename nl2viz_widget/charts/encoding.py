"""From the user's choices and a result to a whole spec: which column goes where, and how."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any

from nl2viz_widget.charts import wording
from nl2viz_widget.charts.choose import (
    MOST_PANELS,
    MOST_SERIES,
    runs_along,
    scales_differ,
    suitable_types,
)
from nl2viz_widget.charts.labels import capitalised, in_sentence
from nl2viz_widget.charts.reshape import reshaped
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.spec import ChartSpec, ChartType, Chosen, Kind, Look, Sort, kind_of
from nl2viz_widget.charts.suggestions import as_type
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.errors import NeedsClarification, ToolError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.query.query import Query

MOST_MEASURES = 30


class Unsuitable(NeedsClarification):
    """This type of chart cannot show this result truthfully. The choices are types that can."""

    def __init__(self, reason: str, instead: ChartType) -> None:
        advice = tr("Try {chart} instead.", chart=wording.a_chart(instead))
        super().__init__(f"{reason} {advice}", [as_type(instead)])


@dataclass
class _Roles:
    """The columns that have a place so far, and those that are left."""

    rows: Rows
    chosen: Chosen
    dimensions: list[Variable] = field(init=False)
    measures: list[Variable] = field(init=False)

    def __post_init__(self) -> None:
        placed = {*(self.chosen.y or ()), *(getattr(self.chosen, role) for role in _ONE_COLUMN)}
        self.dimensions = [v for v in self.rows.dimensions if v.name not in placed]
        self.measures = [v for v in self.rows.measures if v.name not in placed]

    def take(self, role: str, *candidates: Variable) -> str | None:
        """The user's column for the role, or else the first candidate."""
        name: str | None = getattr(self.chosen, role)
        if name is not None or not candidates:
            return name or None
        return self._use(candidates[0])

    def values(self, most: int = MOST_MEASURES, *spare: Variable) -> tuple[str, ...]:
        if self.chosen.y:
            return self.chosen.y[:most]
        return tuple(self._use(v) for v in (self.measures or list(spare[:1]))[:most])

    def few(self, most: int) -> list[Variable]:
        """The dimensions that group the rows, and into no more than `most` groups."""
        limit = min(most, max(len(self.rows.frame) - 1, 2))
        return [v for v in self.dimensions if self.rows.distinct(v) <= limit]

    def _use(self, variable: Variable) -> str:
        (self.measures if variable.is_measure else self.dimensions).remove(variable)
        return variable.name


_ONE_COLUMN = ("x", "series", "size", "facet")


def resolve(rows: Rows, query: Query, chosen: Chosen, notes: list[str]) -> tuple[ChartSpec, Rows]:
    """The spec, and the rows in the shape that it names."""
    best = suitable_types(rows)[0]
    form = chosen.type or _implied(chosen, best)
    if not chosen.type and form in ("line", "area", "combo") and _is_ranking(rows, query, chosen):
        form = "bar"
    if form == "heatmap" and not rows.dimensions and len(rows.measures) > 2:
        form = "correlation"
    kind = kind_of(form)
    if form != "correlation":
        rows = reshaped(rows, kind, chosen, notes)
    roles = _Roles(rows, without_lost_columns(chosen, rows))
    look = {name: getattr(chosen, name) for name in Look.model_fields}
    spec = ChartSpec.model_construct(
        **look,
        **_columns(roles, form, kind),
        kind=kind,
        ring=form == "donut",
        correlation=form == "correlation",
        labels=chosen.labels,
    )
    if lack := _lack(spec, rows, form):
        raise Unsuitable(lack, best if best != form else "table")
    spec = _arranged(spec, rows, chosen)
    title = chosen.title if chosen.title is not None else _title(spec, rows, query)
    sort = chosen.sort
    if not sort or (sort.by == "value" and not all(rows[name].is_number for name in spec.y)):
        sort = _sort(spec, rows, query)
    if spec.x and runs_along(kind, rows[spec.x]):
        # A line through a ranking would draw a fall that never happened.
        by_size = rows.outline.ranked or (rows.limited and rows[spec.x].is_continuous)
        if sort.by == "value" or (sort.by == "query" and by_size):
            if query.ordered and not rows.limited:
                notes.append(tr("A line is drawn in the order of its axis, and not by value."))
            sort = Sort(by="label")
        spec = spec if spec.series else spec.but(top=None)
    return spec.but(sort=sort, title=title), rows


def without_lost_columns(chosen: Chosen, rows: Rows) -> Chosen:
    lost: dict[str, Any] = {
        role: None for role in _ONE_COLUMN if getattr(chosen, role) not in (*rows.variables, "")
    }
    return chosen.but(**lost, y=tuple(n for n in chosen.y or () if n in rows.variables) or None)


def _implied(chosen: Chosen, best: ChartType) -> ChartType:
    """Some choices of style name a type as well."""
    if chosen.horizontal and best not in ("box", "histogram"):
        return "bar"
    if chosen.stack in ("stacked", "percent") and best not in ("bar", "histogram"):
        return "area" if best == "line" else "bar"
    return best


def _is_ranking(rows: Rows, query: Query, chosen: Chosen) -> bool:
    """Whether the periods, or the numbers along x, are cut or ordered by their values."""
    if chosen.top and len(rows.dimensions) == 1:
        return True
    if chosen.sort and chosen.sort.by != "query":
        return chosen.sort.by == "value"
    first = rows.variables.get(rows.outline.first or "")
    along = len(rows.dimensions) == 1 or bool(first and first.periodic)
    # In someone's SQL, an order with no limit is often incidental.
    return rows.outline.ranked and along and bool(query.fields or rows.limited or chosen.sort)


def _columns(roles: _Roles, form: ChartType, kind: Kind) -> dict[str, Any]:
    rows = roles.rows
    if form == "correlation":
        return {"y": roles.values()}
    if kind in ("table", "number"):
        return {"x": roles.take("x", *roles.dimensions), "y": roles.values(len(rows.variables))}
    if kind == "scatter":
        return _point_columns(roles)
    if kind == "histogram":
        named = [rows[name] for name in roles.chosen.y or ()]
        if roles.chosen.x and not rows[roles.chosen.x].is_continuous:
            roles.chosen = roles.chosen.but(x=None)
        x = roles.chosen.x or (named[0].name if named else None)
        x = x or roles.take("x", *roles.measures, *(v for v in roles.dimensions if v.is_continuous))
        series = roles.take("series", *roles.few(MOST_SERIES))
        facet = roles.take("facet", *roles.few(MOST_PANELS))
        more = () if series or facet else roles.values(MOST_PANELS - 1)
        return {
            "x": x,
            "y": tuple(name for name in more if name != x),
            "series": series,
            "facet": facet,
        }
    if kind == "box":
        y = roles.values(MOST_PANELS, *(v for v in roles.dimensions[::-1] if v.is_number))
        x = roles.take("x", *roles.few(len(rows.frame)))
        facet = roles.take("facet", *roles.few(MOST_PANELS)) or roles.chosen.series or None
        return {"x": x, "y": y, "facet": facet}
    x = roles.take("x", *_x_candidates(roles, kind))
    y = roles.values(
        1 if kind in ("pie", "treemap", "sankey", "funnel", "heatmap") else MOST_SERIES
    )
    if kind in ("bar", "line", "area", "combo") and x and rows.distinct(rows[x]) == len(rows.frame):
        # Each row has its own mark, so only a dimension with a few values is worth a colour.
        return {"x": x, "y": y, "series": roles.take("series", *roles.few(MOST_SERIES))}
    series = roles.take("series", *roles.dimensions)
    third = [] if kind == "heatmap" else roles.dimensions
    return {"x": x, "y": y, "series": series, "facet": roles.take("facet", *third)}


def _x_candidates(roles: _Roles, kind: Kind) -> list[Variable]:
    dimensions, rows = roles.dimensions, roles.rows
    if kind in ("line", "area", "combo", "heatmap"):
        times = [v for v in dimensions if v.periodic]
        dimensions = sorted(times, key=rows.distinct, reverse=True) or dimensions
    elif kind == "bar" and len(dimensions) > 1:
        first, second = map(rows.distinct, dimensions[:2])
        if second > MOST_SERIES >= first or (second > 10 and first <= 5):
            dimensions = dimensions[1:]
    return dimensions or (roles.measures if len(roles.measures) > 1 or roles.chosen.y else [])


def _point_columns(roles: _Roles) -> dict[str, Any]:
    enough = len(roles.measures) + bool(roles.chosen.y) >= 2
    x = roles.take("x", *(roles.measures if enough else roles.dimensions))
    y = roles.values(1, *roles.dimensions)
    size = roles.take("size", *roles.measures)
    shades = [v for v in roles.dimensions if v.is_number and v.ordinal]
    # A dimension whose values hardly repeat names the points, and does not colour them.
    groups = roles.few(len(roles.rows.frame) // 3)
    series = roles.take("series", *roles.few(MOST_SERIES), *shades, *groups)
    facet = roles.take("facet", *roles.few(MOST_PANELS))
    return {"x": x, "y": y, "size": size, "series": series, "facet": facet}


def _lack(spec: ChartSpec, rows: Rows, form: ChartType) -> str | None:
    """What the result would need for this type."""
    kind, chart = spec.kind, wording.a_chart(form)
    if kind == "table":
        return None
    if kind == "number":
        return tr("The result has more than one row.") if len(rows.frame) > 1 else None
    splits = [name for name in (spec.series, spec.facet) if name]
    others = [*splits, *(() if kind == "scatter" else [spec.x, *spec.y])]
    if twice := [name for name in dict.fromkeys(others) if name and others.count(name) > 1]:
        raise ToolError(tr("{column} cannot have two places. Choose one.", column=twice[0]))
    if form == "bubble" and not spec.size:
        raise Unsuitable(tr("It takes a third measure to size the bubbles."), "scatter")
    numbers = [spec.size] if kind == "scatter" else [*spec.y, spec.size]
    if text := [name for name in numbers if name and not rows[name].is_number]:
        return tr("{columns} holds no numbers to draw.", columns=listing(text))
    if kind == "histogram":
        fits = spec.x and rows[spec.x].is_continuous
        return None if fits else tr("It takes a column of numbers to draw {chart}.", chart=chart)
    if len(spec.y) < 2 and (spec.correlation or kind == "combo"):
        return tr("It takes two measures to draw {chart}.", chart=chart)
    if not spec.y or not (spec.x or kind == "box" or spec.correlation):
        return tr("It takes a category and a measure to draw {chart}.", chart=chart)
    if kind in ("heatmap", "sankey") and not (spec.series or spec.correlation):
        return tr("It takes two categories and a measure to draw {chart}.", chart=chart)
    return None


def _arranged(spec: ChartSpec, rows: Rows, chosen: Chosen) -> ChartSpec:
    kind = spec.kind
    if kind not in ("bar", "line", "area", "combo", "scatter", "histogram", "box"):
        return spec
    measures = [rows[name] for name in spec.y]
    groups = rows.distinct(rows[spec.series]) if spec.series else 1
    stacks = chosen.stack in ("stacked", "percent")
    apart = chosen.small_multiples
    if kind in ("histogram", "box") and len(measures) + (kind == "histogram") > 1:
        apart = kind == "histogram" or bool(spec.x) or scales_differ(rows, measures)
    elif apart is None and kind != "combo" and not stacks and len(measures) > 1:
        apart = groups > 1 or (chosen.type is None and scales_differ(rows, measures))
    elif apart is None and kind == "histogram":
        apart = 2 < groups <= MOST_PANELS and not stacks
    spec = spec.but(small_multiples=bool(apart))
    if kind in ("bar", "line", "area", "histogram"):
        stack = chosen.stack or ("stacked" if _stacks(spec, rows) else "none")
        overlaps = stack != "none" and spec.series in rows.overlap.dimensions
        spec = spec.but(stack="none" if overlaps else stack)
    if kind in ("bar", "box", "histogram"):
        wide = kind != "histogram" and spec.x is not None and _needs_room(rows, rows[spec.x])
        spec = spec.but(horizontal=wide if chosen.horizontal is None else chosen.horizontal)
    return spec


def _stacks(spec: ChartSpec, rows: Rows) -> bool:
    """Parts of a whole are stacked once they are too many to compare side by side."""
    if not spec.series or spec.small_multiples or spec.y_axis.scale == "log":
        return False
    groups, places = rows.distinct(rows[spec.series]), rows.distinct(rows[spec.x])
    if spec.kind == "histogram":
        return groups > 2
    if spec.kind == "bar" and places == len(rows.frame):
        return True
    crowded = spec.kind == "bar" and (groups > 4 or groups * places > 40)
    return len(spec.y) == 1 and rows[spec.y[0]].additive and (crowded or spec.kind == "area")


def _needs_room(rows: Rows, x: Variable) -> bool:
    """Whether the names would not fit side by side under upright bars."""
    if x.periodic or (x.ordinal and x.is_number):
        return False
    names = [str(name)[:100] for name in rows.frame[x.name].head(200).unique()]
    widest = max(sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in n) for n in names)
    return (len(names) > 20 and not x.ordinal) or (len(names) * (widest + 1) > 130 and widest > 4)


def _sort(spec: ChartSpec, rows: Rows, query: Query) -> Sort:
    as_given = Sort(by="query")
    if not spec.x or spec.kind in ("table", "number", "scatter", "histogram", "sankey"):
        return as_given
    x = rows[spec.x]
    if rows.ordered:
        # In someone's SQL, ORDER BY often only picks the latest rows, or lists names from A to Z.
        names = [str(name) for name in rows.frame[x.name].head(500).dropna().unique()]
        along = x.is_continuous and spec.kind in ("line", "area")
        incidental = not query.fields and (along or bool(x.order and names == sorted(names)))
        return Sort(by="label") if incidental else as_given
    if x.ordinal or spec.kind == "heatmap":
        return Sort(by="label")
    return as_given if spec.kind in ("line", "area") else Sort(by="value", descending=True)


def _and(names: list[str]) -> str:
    if not 1 < len(names) <= 3:
        return listing(names, most=3)
    return tr("{first} and {last}", first=listing(names[:-1]), last=names[-1])


def _title(spec: ChartSpec, rows: Rows, query: Query) -> str:
    if spec.correlation:
        return tr("Correlations")
    if spec.kind == "histogram":
        return tr(
            "Distribution of {measure}", measure=in_sentence(query.title or rows[spec.x].label)
        )
    if query.title:
        return query.title
    y = _and([rows[name].label for name in spec.y])
    x = _and([rows[n].label for n in (spec.x, spec.series, spec.facet) if n and rows[n].label])
    if spec.kind in ("table", "number") or not x:
        return ""
    if spec.kind == "scatter" and rows[spec.x].is_number:
        title = tr("{y} against {x}", y=y, x=rows[spec.x].label)
    else:
        title = tr("{y} by {x}", y=y, x=x)
    return capitalised(title)
