"""Criteria such as "top 5", "bottom 10%", "> 0.3", "between 2 and 4" and "= Europe"."""

import math
import operator
import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.networks.graph import Array
from nl2viz_widget.networks.names import plain, show

RANKED = re.compile(r"(top|bottom)[\s_]*(\d{1,9}(?:\.\d+)?)?\s*(%|percent)?", re.IGNORECASE)
_BETWEEN = re.compile(r"between\s+(\S+)\s+and\s+(\S+)", re.IGNORECASE)
_COMPARED = re.compile(r"(>=|<=|!=|==|>|<|=|contains\s)?\s*(.*)", re.DOTALL)
_ORDERINGS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
# Separates the values of "= a | b".
OR = " | "


def is_number(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iuf"


def numbers(values: "pd.Series[Any]") -> Array:
    """Numbers, truth values or times as floats, with NaN for whatever is missing or infinite."""
    if values.dtype.kind in "Mm":
        return np.asarray(
            ((values - values.min()) / pd.Timedelta(seconds=1)).to_numpy(float, na_value=np.nan)
        )
    if values.dtype.kind not in "iufb":
        message = tr("{name} does not hold numbers. Choose a numeric attribute.", name=values.name)
        raise ToolError(message)
    floats = values.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(floats), floats, np.nan)


def ranking(values: "pd.Series[Any]", among: Array, lowest: bool = False) -> Array:
    """The rows that have a value, highest first. Ties keep the graph's order."""
    floats = numbers(values)
    rows = np.flatnonzero(among & ~np.isnan(floats))
    return rows[np.argsort(floats[rows] * (1 if lowest else -1), kind="stable")]


def matches(values: "pd.Series[Any]", criteria: str, among: Array) -> Array:
    """Which rows meet the criteria. Ranks and averages count only the rows `among`."""
    text = unicodedata.normalize("NFKC", criteria).replace("≥", ">=").replace("≤", "<=").strip()
    if ranked := RANKED.fullmatch(text):
        order = ranking(values, among, lowest=ranked[1].lower() == "bottom")
        count = float(ranked[2] or 5)
        count = math.ceil(round(len(order) * count / 100, 9)) if ranked[3] else int(count)
        return np.isin(np.arange(len(values)), order[:count])
    if between := _BETWEEN.fullmatch(text):
        low, high = (f">= {between[1]}", f"<= {between[2]}")
        return np.asarray(matches(values, low, among) & matches(values, high, among))
    sign, operand = _COMPARED.fullmatch(text).groups("=")  # type: ignore[union-attr]
    if not operand:
        raise _unreadable(criteria)
    if sign in _ORDERINGS:
        return np.asarray(among & _compare(values, sign, operand, among))
    if sign.startswith("contains"):
        part = plain(operand)
        return np.asarray(among & np.array([part in plain(show(value)) for value in values], bool))
    equal = _equals(values, [part.strip("\"'") for part in operand.split(OR)])
    return np.asarray(among & (~equal & values.notna().to_numpy() if sign == "!=" else equal))


def _compare(values: "pd.Series[Any]", sign: str, operand: str, among: Array) -> Array:
    try:
        if values.dtype.kind == "M":
            return np.asarray(_ORDERINGS[sign](values, operand), bool)
        floats = numbers(values)
        if operand.lower() in ("average", "mean", "median"):
            limit = pd.Series(floats[among]).agg("median" if operand == "median" else "mean")
        else:
            limit = float(operand)
    except (ValueError, TypeError):
        raise _unreadable(f"{sign} {operand}") from None
    return np.asarray(_ORDERINGS[sign](floats, limit))


def _equals(values: "pd.Series[Any]", wanted: list[str]) -> Array:
    if is_number(values):
        targets = pd.to_numeric(pd.Series(wanted), errors="coerce")
        if targets.isna().any():
            raise _unreadable(OR.join(wanted))
        return np.isin(numbers(values), targets)
    texts = pd.Series([unicodedata.normalize("NFKC", show(value)) for value in values], dtype=str)
    known = set(texts)
    # "C++" is not "C": spelling is relaxed only where the exact one is not there.
    loose = {plain(value) for value in wanted if value not in known}
    return texts.isin([text for text in known if text in wanted or plain(text) in loose]).to_numpy()


def _unreadable(criteria: str) -> ToolError:
    message = tr(
        'Cannot read the criteria {criteria!r}. Write "top 5", "bottom 10%", "> 0.3" or '
        '"= Europe".',
        criteria=criteria,
    )
    return ToolError(message)
