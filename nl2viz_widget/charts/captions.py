"""The main finding of a chart, in one sentence, computed from the result."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nl2viz_widget.charts.labels import Rest, label, share_text
from nl2viz_widget.charts.option.figure import Figure
from nl2viz_widget.charts.option.traces import Trace
from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.reduce.bins import Bins
from nl2viz_widget.charts.reduce.statistics import fits
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.text import listing, tr


def of_series(
    figure: Figure, frame: pd.DataFrame, lines: Sequence[tuple[Trace, Array, Array]]
) -> str:
    """`lines` are the traces, each with its values of x and y."""
    spec, rows = figure.spec, figure.rows
    x, y = rows[spec.x], rows[spec.y[0]]
    values = y.numbers(frame[y.name])
    keys = [name for name in (spec.series, spec.facet, spec.x) if name]
    named = (
        np.array([not isinstance(value, Rest) for value in frame[keys[0]]]) if spec.series else True
    )
    values = np.where(named, values, np.nan)
    if not np.isfinite(values).any():
        return ""
    peak, low = int(np.nanargmax(values)), int(np.nanargmin(values))

    def place(at: int) -> str:
        return listing(label(frame[key].iloc[at], rows[key]) for key in keys)

    if len(frame) == 1:
        return tr("{name}: {text}.", name=place(0), text=figure.text(frame[y.name].iloc[0], y))
    # What was cut or left out may hold a higher or a lower value than any that is drawn.
    everything = rows.whole and len(frame) == len(rows.frame) and spec.y_axis.scale != "log"
    if values[peak] == values[low] and everything:
        return tr("Every value is {value}.", value=figure.text(values[peak], y))
    own = [line for line in lines if line[0].measure is y]
    runs = x.periodic and spec.sort.by == "label" and not spec.sort.descending and not x.order
    if runs and len(own) == 1 and everything and frame[x.name].is_unique and len(frame) <= 400:
        known = frame[np.isfinite(values) & frame[x.name].notna()]
        if len(known) > 1 and x.grain not in ("hour_of_day", "day_of_month"):
            change = _change(
                figure,
                y,
                [label(at, x) for at in known[x.name].iloc[[0, -1]]],
                y.numbers(known[y.name]),
            )
            if frame.index[peak] in (known.index[0], known.index[-1]):
                return change
            return f"{change} {tr('The peak is {value} ({place}).', value=figure.text(values[peak], y), place=place(peak))}"
    top = figure.text(frame[y.name].iloc[peak], y)
    if not everything and not figure.hints.get("reduced"):
        return tr("Of those drawn, {place} is highest, at {value}.", place=place(peak), value=top)
    tied = np.flatnonzero(values == values[peak])
    if len(tied) > 1 and everything:
        return tr(
            "{places} share the highest value, {value}.",
            places=listing(map(place, tied), 3),
            value=top,
        )
    if (
        len(keys) == 1
        and y.additive
        and not y.percent
        and everything
        and values[low] >= 0
        and not x.periodic
    ):
        share = share_text(values[peak] / np.nansum(values))
        return tr(
            "{place} is highest, at {value}: {share} of the total.",
            place=place(peak),
            value=top,
            share=share,
        )
    if len(keys) > 1 or spec.y_axis.scale == "log":
        return of_peak(figure, y, place(peak), values[peak])
    return tr(
        "{measure} is highest at {top} ({value}) and lowest at {bottom} ({least}).",
        measure=_capital(y.label),
        top=place(peak),
        value=top,
        bottom=place(low),
        least=figure.text(values[low], y),
    )


def of_peak(figure: Figure, y: Variable, place: str, value: float) -> str:
    return tr("The highest value is {value} ({place}).", value=figure.text(value, y), place=place)


def of_shares(
    figure: Figure, y: Variable, names: Sequence[str], values: Array, total: float, folded: Array
) -> str:
    peak = int(np.argmax(np.where(folded, -1, values)))
    tied = [name for name, value in zip(names, values, strict=True) if value == values[peak]]
    share, value = share_text(values[peak] / total), figure.text(values[peak], y)
    if len(tied) > 1:
        return tr(
            "{places} share the highest value, {value}.", places=listing(tied, 3), value=value
        )
    return tr(
        "{name} has the largest share: {share} ({value}).",
        name=names[peak],
        share=share,
        value=value,
    )


def of_funnel(figure: Figure, y: Variable, names: Sequence[str], values: Array) -> str:
    if len(values) < 2 or not values[0]:
        return ""
    share = share_text(values[-1] / values[0])
    return tr("{last} is {share} of {first}.", last=names[-1], share=share, first=names[0])


def of_points(figure: Figure, x: Variable, y: Variable) -> str:
    if not (x.is_continuous and y.is_continuous):
        return tr("{count} rows.", count=f"{figure.rows.count:,}")
    fit = fits(figure.rows, [(x.name, y.name)])[0]
    if fit.pairs < 3 or np.isnan(fit.r):
        return ""
    told = {"x": x.label, "y": _capital(y.label), "r": f"{fit.r:.2f}", "count": f"{fit.pairs:,}"}
    # Under twice its standard error, r could well be chance.
    if abs(fit.r) < max(0.2, min(2 / np.sqrt(fit.pairs), 0.9)):
        return tr("{y} shows no clear linear relation to {x} (r = {r}, {count} points).", **told)
    if fit.r > 0:
        return tr("{y} tends to rise with {x} (r = {r}, {count} points).", **told)
    return tr("{y} tends to fall as {x} rises (r = {r}, {count} points).", **told)


def of_bins(figure: Figure, x: Variable, bins: Bins, names: Sequence[str], counts: Array) -> str:
    peak = int(np.argmax(counts))
    share = share_text(counts[peak] / bins.rows)
    fullest = tr(
        "The fullest bin is {bin}, with {share} of {count} values.",
        bin=names[peak],
        share=share,
        count=f"{bins.rows:,}",
    )
    if x.is_time:
        return fullest
    return f"{fullest} {tr('The mean is {value}.', value=figure.text(bins.mean, x))}"


def of_boxes(figure: Figure, y: Variable, boxes: pd.DataFrame) -> str:
    top, bottom = (
        boxes.loc[at] for at in (boxes["nv_median"].idxmax(), boxes["nv_median"].idxmin())
    )
    high, low, q1, q3 = (
        figure.text(float(v), y)
        for v in (top["nv_median"], bottom["nv_median"], top["nv_q1"], top["nv_q3"])
    )  # type: ignore[arg-type]
    if len(boxes) == 1:
        return tr(
            "The median is {median}, and half of the values lie between {low} and {high}.",
            median=high,
            low=q1,
            high=q3,
        )
    if high == low:
        return tr("Every median is about {value}.", value=high)
    facet = figure.spec.facet
    first, last = (
        listing([*([label(box[facet], figure.rows[facet])] if facet else []), box["nv_name"]])
        for box in (top, bottom)
    )
    return tr(
        "{measure} is highest at {top} ({value}) and lowest at {bottom} ({least}).",
        measure=tr("The median"),
        top=first,
        value=high,
        bottom=last,
        least=low,
    )


def _change(figure: Figure, y: Variable, ends: list[str], values: Array) -> str:
    first, last = values[0], values[-1]
    told = {
        "measure": _capital(y.label),
        "first": figure.text(first, y),
        "last": figure.text(last, y),
        "start": ends[0],
        "end": ends[1],
    }
    if first <= 0 or last < 0 or y.percent or first == last:
        return tr("{measure} went from {first} ({start}) to {last} ({end}).", **told)
    share = share_text(abs(last / first - 1))
    if last > first:
        return tr(
            "{measure} rose {share}, from {first} ({start}) to {last} ({end}).", share=share, **told
        )
    return tr(
        "{measure} fell {share}, from {first} ({start}) to {last} ({end}).", share=share, **told
    )


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
