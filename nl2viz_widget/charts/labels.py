"""Values as the text of labels and captions."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from nl2viz_widget.charts.spec import NumberFormat
from nl2viz_widget.charts.variables import EXACT, Variable
from nl2viz_widget.core.text import tr

LONGEST_LABEL = 300


@dataclass(frozen=True)
class Rest:
    """Stands for the categories that were folded into one. Past a limit, only their number."""

    count: int
    members: tuple[Any, ...] = ()


def label(value: Any, variable: Variable) -> str:
    """A tidy value as the name of a category."""
    if isinstance(value, Rest):
        return tr("Other ({count})", count=f"{value.count:,}")
    if pd.isna(value):
        return tr("(missing)")
    if variable.is_time:
        return _time_label(pd.Timestamp(value), variable)
    if variable.step:
        return range_text(
            *(number_text(round(at, 12), variable) for at in (value, value + variable.step))
        )
    if variable.is_number:
        exact = isinstance(value, int) or (float(value).is_integer() and abs(value) < EXACT)
        return f"{int(value) if exact else format(value, '.12g')} {variable.unit}".strip()
    text = str(value)
    if len(text) > LONGEST_LABEL:
        return f"{text[:LONGEST_LABEL]}…"
    return text if text.strip() else tr("(blank)")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_sentence(text: str) -> str:
    """Without its capital, unless it has others: "GDP", "Miles per Gallon"."""
    return text[:1].lower() + text[1:] if text[1:].islower() else text


def range_text(low: str, high: str) -> str:
    """A dash beside a minus sign, or between dates, cannot be read."""
    return tr("{low} to {high}", low=low, high=high) if "-" in low else f"{low}–{high}"


def distinct_labels(labels: list[str]) -> list[str]:
    """ECharts merges equal names, so a repeat gets its number: "Smith", "Smith (2)"."""
    taken, repeats, distinct = set(labels), dict[str, int](), []
    for text in labels:
        name, repeats[text] = text, repeats.get(text, 0) + 1
        if repeats[text] > 1:
            while (name := f"{text} ({repeats[text]})") in taken:
                repeats[text] += 1
            taken.add(name)
        distinct.append(name)
    return distinct


def number_format(variable: Variable, chosen: NumberFormat | None = None) -> NumberFormat:
    """The user's format, with the gaps filled from what the values are."""
    form = chosen or NumberFormat()
    if variable.percent and form.style == "auto":
        form = form.but(style="percent")
    return form.but(suffix=f" {variable.unit}") if variable.unit and not form.suffix else form


def number_text(value: float, variable: Variable, chosen: NumberFormat | None = None) -> str:
    form = number_format(variable, chosen)
    size, mark = abs(value), ""
    if not math.isfinite(size):
        return str(value)
    if form.style == "percent":
        size, mark = size * 100, "%"
    elif form.style != "full" and size < 1e15 and size >= (1e3 if form.style == "short" else 1e6):
        power = min(int(math.log10(size * 1.0005)) // 3, 4)
        size, mark = size / 1000**power, " KMBT"[power]
    if form.style == "scientific" or 0 < size < 1e-4 or (size >= 1e15 and isinstance(size, float)):
        digits = f"{value:.{2 if form.decimals is None else form.decimals}e}".lstrip("-")
        mark = ""
    elif form.decimals is not None:
        digits = f"{size:,.{form.decimals}f}"
    elif size == int(size):
        digits = str(int(size)) if variable.periodic else f"{int(size):,}"
    else:
        decimals = max(2 - math.floor(math.log10(size)), 0 if mark or size >= 1000 else 1)
        digits = f"{size:,.{decimals}f}"
        digits = digits.rstrip("0").rstrip(".") if decimals else digits
    return f"{'-' if value < 0 else ''}{form.prefix}{digits}{mark}{form.suffix}"


def share_text(fraction: float) -> str:
    return f"{fraction:,.1%}" if abs(fraction) < 0.1 or 0.99 < fraction < 1 else f"{fraction:,.0%}"


def _time_label(time: pd.Timestamp, variable: Variable) -> str:
    if variable.grain == "year" and time.day_of_year == 1:
        return str(time.year)
    if variable.grain == "quarter" and time.is_quarter_start:
        return f"{time.year} Q{time.quarter}"
    text = time.isoformat(sep=" ").removesuffix(":00")
    if variable.grain == "month":
        text = text.removesuffix("-01 00:00")
    return text.removesuffix(" 00:00") if variable.grain not in (None, "hour") else text
