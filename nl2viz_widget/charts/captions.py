"""The main finding of a chart, in one sentence, computed from the result."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts.labels import Rest, capitalised, in_sentence, label, share_text
from nl2viz_widget.charts.option.figure import Figure
from nl2viz_widget.charts.order import Array, label_ranks
from nl2viz_widget.charts.reduce.bins import Bins
from nl2viz_widget.charts.reduce.statistics import fit_of, fits
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.query.reading import Window

# The correlation with time from which a series counts as rising or falling.
STEADY = 0.7


def of_series(figure: Figure, frame: pd.DataFrame) -> str:
    """Of bars, lines and areas: a steady change, the largest part, or the highs and lows."""
    spec, rows = figure.spec, figure.rows
    x, y = rows[spec.x], rows[spec.y[0]]
    keys = [name for name in (spec.series, spec.facet, spec.x) if name]
    frame = frame.dropna(subset=[y.name])
    if spec.series:
        frame = frame[np.array([type(v) is not Rest for v in frame[spec.series]], bool)]
    if frame.empty:
        return ""
    values = y.numbers(frame[y.name])
    peak, low = int(values.argmax()), int(values.argmin())

    def place(at: int) -> str:
        return listing(label(frame[key].iloc[at], rows[key]) for key in keys)

    top, least = (figure.text(frame[y.name].iloc[at], y) for at in (peak, low))
    told = {"measure": capitalised(y.label), "top": place(peak), "bottom": place(low)}
    if figure.hints.get("reduced"):
        if len(keys) > 1 or spec.stack != "none" or spec.y_axis.scale == "log":
            return _of_those_drawn(place(peak), top)
        return _high_and_low(**told, value=top, least=least)
    # What was cut or left out may hold a higher or a lower value than any that is drawn.
    if not rows.whole or len(frame) < rows.frame[y.name].count():
        return _of_those_drawn(place(peak), top)
    if len(frame) == 1:
        return tr("{name}: {text}.", name=place(0), text=top)
    if values[peak] == values[low]:
        return tr("Every value is {value}.", value=top)
    # Running totals and moving averages stack, but do not add up along x.
    is_plain = not isinstance(rows.outline.terms.get(y.name), Window)
    adds_up = y.additive and is_plain and not y.percent and values[low] >= 0 and not rows.limited
    if len(keys) > 1:
        lead = _largest_group(figure, frame[keys[0]], y, values) if adds_up else ""
        return f"{lead} {of_peak(figure, y, place(peak), values[peak])}".strip()
    if (partial := rows.is_partial(frame)).any():  # they cannot be compared with the others
        change = _steady_change(figure, frame[~partial], x, y) if (~partial).sum() > 2 else ""
        return change or of_peak(figure, y, place(peak), values[peak])
    if change := _steady_change(figure, frame, x, y):
        return change
    if len(tied := np.flatnonzero(values == values[peak])) > 1:
        return _tie(list(map(place, tied.tolist())), top)
    if adds_up and not x.periodic:
        share = share_text(values[peak] / values.sum())
        template = {"place": place(peak), "value": top, "share": share}
        return tr("{place} is highest, at {value}: {share} of the total.", **template)
    return _high_and_low(**told, value=top, least=least)


def of_peak(figure: Figure, y: Variable, place: str, value: float) -> str:
    return tr("The highest value is {value} ({place}).", value=figure.text(value, y), place=place)


def of_shares(
    figure: Figure, y: Variable, names: Sequence[str], values: Array, total: float, folded: Array
) -> str:
    peak = int(np.argmax(np.where(folded, -1, values)))
    tied = [name for name, value in zip(names, values, strict=True) if value == values[peak]]
    share, value = share_text(values[peak] / total), figure.text(values[peak], y)
    if len(tied) > 1:
        return _tie(tied, value)
    if y.percent:
        return of_peak(figure, y, names[peak], values[peak])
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
    told = {
        "x": in_sentence(x.label),
        "y": capitalised(y.label),
        "r": f"{fit.r:.2f}",
        "count": f"{fit.pairs:,}",
    }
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
    medians = boxes["nv_median"].to_numpy()
    top, bottom = boxes.iloc[int(medians.argmax())], boxes.iloc[int(medians.argmin())]
    high, low, q1, q3 = (
        figure.text(float(v), y)
        for v in (top["nv_median"], bottom["nv_median"], top["nv_q1"], top["nv_q3"])
    )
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
    return _high_and_low(
        measure=tr("The median"),
        top=first,
        value=high,
        bottom=last,
        least=low,
    )


def _of_those_drawn(place: str, value: str) -> str:
    return tr("Of those drawn, {place} is highest, at {value}.", place=place, value=value)


def _high_and_low(**told: str) -> str:
    return tr("{measure} is highest for {top} ({value}) and lowest for {bottom} ({least}).", **told)


def _tie(places: list[str], value: str) -> str:
    return tr("{places} share the highest value, {value}.", places=listing(places, 3), value=value)


def _largest_group(figure: Figure, groups: "pd.Series[Any]", y: Variable, values: Array) -> str:
    codes, keys = pd.factorize(groups, use_na_sentinel=False)
    names = figure.labels(keys, figure.rows[str(groups.name)])
    totals = np.bincount(codes, values)
    return of_shares(figure, y, names, totals, totals.sum(), np.zeros(len(names), bool))


def _steady_change(figure: Figure, frame: pd.DataFrame, x: Variable, y: Variable) -> str:
    """From first to last, unless those two would misrepresent what lies between them."""
    on_a_cycle = x.order or x.grain in ("hour_of_day", "day_of_month")
    if not x.periodic or on_a_cycle or not frame[x.name].is_unique or frame[x.name].hasnans:
        return ""
    frame = frame.take(np.argsort(label_ranks(frame[x.name], x)))
    values = y.numbers(frame[y.name])
    first, last = values[0], values[-1]
    if not fit_of(np.arange(len(values), dtype=float), values).r * np.sign(last - first) > STEADY:
        return ""
    ends = [label(at, x) for at in frame[x.name].iloc[[0, -1]]]
    told = {
        "measure": capitalised(y.label),
        "first": figure.text(first, y),
        "last": figure.text(last, y),
        "start": ends[0],
        "end": ends[1],
    }
    if first <= 0 or last < 0 or y.percent:
        return tr("{measure} went from {first} ({start}) to {last} ({end}).", **told)
    share = share_text(abs(last / first - 1))
    if last > first:
        return tr(
            "{measure} rose {share}, from {first} ({start}) to {last} ({end}).", share=share, **told
        )
    return tr(
        "{measure} fell {share}, from {first} ({start}) to {last} ({end}).", share=share, **told
    )
