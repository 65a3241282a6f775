"""Rows split into what is drawn as one: by panel, by series and by measure."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nl2viz_widget.charts.colors import MUTED, colors_for, is_highlighted
from nl2viz_widget.charts.labels import Rest, distinct_labels
from nl2viz_widget.charts.option.figure import Figure
from nl2viz_widget.charts.order import Array, label_ranks
from nl2viz_widget.charts.selection import Pick, pick_of
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.text import listing


class Group(NamedTuple):
    name: str
    value: Any
    # A mask over the frame.
    rows: Array
    pick: Pick


@dataclass(frozen=True)
class Trace:
    name: str
    measure: Variable
    panel: int
    # Positions in the frame.
    rows: Array
    pick: Pick
    color: str = MUTED
    lit: bool = False


class Line(NamedTuple):
    """A trace with its values, and where they lie in a dataset."""

    trace: Trace
    # Tidy values of x, and the same as they are drawn.
    keys: Array
    x: Array
    # As floats: the values, or their shares of a stack.
    heights: Array
    table: int
    dimension: int


def groups_of(
    figure: Figure, frame: pd.DataFrame, name: str | None, measure: str | None = None
) -> list[Group]:
    """In their own order if they have one, and otherwise the largest first."""
    if not name:
        return [Group("", None, np.ones(len(frame), bool), {})]
    variable = figure.rows[name]
    codes, values = pd.factorize(frame[name], use_na_sentinel=False)
    folded = np.array([isinstance(value, Rest) for value in values], bool)
    if variable.ordinal or variable.kind == "boolean" or not measure:
        named = pd.Series([None if isinstance(value, Rest) else value for value in values])
        ranks = label_ranks(variable.tidy(named) if folded.any() else pd.Series(values), variable)
    else:
        sizes = np.nan_to_num(figure.rows[measure].numbers(frame[measure]), posinf=0, neginf=0)
        ranks = np.where(pd.isna(values), np.nan, -np.bincount(codes, np.abs(sizes)))
    labels = figure.labels(values, variable)
    return [
        Group(labels[at], values[at], codes == at, pick_of(variable, values[at]))
        for at in np.lexsort((ranks, folded))
    ]


def traces_of(
    figure: Figure,
    frame: pd.DataFrame,
    measures: list[Variable],
    series: str | None,
    size: str | None = None,
) -> tuple[list[Trace], list[str]]:
    """The traces, and the titles of their panels. `size` ranks groups that have no order."""
    spec = figure.spec
    groups, facets = (groups_of(figure, frame, name, size) for name in (series, spec.facet))
    titles = dict(zip(measures, distinct_labels([m.label for m in measures]), strict=True))
    panels: dict[str, int] = {}
    traces, grey = [], set()
    for facet in facets:
        for measure, title in titles.items():
            for group in groups:
                if not (rows := np.flatnonzero(facet.rows & group.rows)).size:
                    continue
                parts = [group.name, title if len(measures) > 1 or not series else ""]
                heading, pick = [facet.name], facet.pick
                if spec.small_multiples and len(measures) > 1:
                    heading, parts = [facet.name, title], [group.name or title]
                elif spec.small_multiples:
                    heading, pick = [facet.name, group.name], {**pick, **group.pick}
                panel = panels.setdefault(listing(filter(None, heading)), len(panels))
                figure.panels[panel : panel + 1] = [pick]
                name = listing(filter(None, parts))
                grey |= {name} if isinstance(group.value, Rest) else set()
                figure.members[name] = tuple(group.pick.get(series or "", ()))
                traces.append(Trace(name, measure, panel, rows, {**facet.pick, **group.pick}))
    first = [group.name for group in groups if len(measures) == 1 or spec.small_multiples]
    drawn = dict.fromkeys(trace.name for trace in traces)
    names = [name for name in dict.fromkeys([*first, *drawn]) if name in drawn]
    colors = dict(zip(names, colors_for(spec, names), strict=True)) | dict.fromkeys(grey, MUTED)
    figure.names += names
    figure.option["color"] = list(colors.values())
    if len(names) > 1 and not set(names) <= panels.keys():
        figure.option["legend"] = {"data": names}
    painted = [replace(t, color=colors[t.name], lit=is_highlighted(spec, t.name)) for t in traces]
    return painted, list(panels)
