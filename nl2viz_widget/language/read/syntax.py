"""The grammar of the trees that the reader writes, one symbol at a time in prefix order.

Each slot lists the symbols that may fill it, with the slots that each opens. A symbol in capitals
is any node of that kind; the others are keywords.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

KINDS = ("START", "WORD", "TABLE", "COLUMN", "VALUE", "NUMBER", "PERIOD", "TEXT", "PART")
CHARTS = (
    "bar", "line", "area", "pie", "scatter", "histogram", "box", "heatmap", "correlation", "table",
)  # fmt: skip
SUMMARIES = ("sum", "avg", "median", "min", "max", "std", "distinct", "raw")
CUTS = (
    "plain", "decade", "year", "quarter", "month", "week", "day", "hour", "weekday",
    "month_of_year", "day_of_month", "weekend", "bin",
)  # fmt: skip
WINDOWS = ("share", "cumulative", "growth", "change")
SIGNS = ("+", "-", "*", "/")
FACTORS = ("1", "60", "100", "1000")
REFUSALS = ("none", "cannot", "looks")
LAST = ("end", *REFUSALS)


def _leaves(*symbols: str) -> dict[str, str]:
    return dict.fromkeys(symbols, "")


def _of_rows(then: str) -> dict[str, str]:
    """A column, or arithmetic within a row, and then the slot that says what is done with it."""
    return {"COLUMN": then, **{f"row{sign}": f"operand operand {then}" for sign in SIGNS}}


_BOUNDS = ("NUMBER", "PERIOD", "VALUE", "0", "1")
_SLOTS = {
    "clause": {
        **_leaves("new", "end", "looks", *WINDOWS, *CHARTS),
        "none": "word", "cannot": "word", "drop": "part", "y": "measure", "by": "group",
        "per": "group", "where": "test", "top": "direction size key within",
        "sort": "direction key", "moving": "size",
    },
    "measure": {
        **_of_rows("summary"), **dict.fromkeys(SIGNS, "measure measure"),
        **_leaves("TABLE", "count", "NUMBER", *FACTORS),
        "each": "summary", "rate": "test", "gain": "measure operand",
        "gain_pct": "measure operand", "of_groups": "measure summary",
    },
    "summary": {**_leaves(*SUMMARIES), "percentile": "size"},
    "operand": {**_of_rows(""), **_leaves("NUMBER", *FACTORS)},
    "group": {**_of_rows("cut"), "TABLE": "", "split": "test", "measured": "measure"},
    "cut": {**_leaves(*CUTS), "width": "size", "bands": "more", "quantiles": "size"},
    "test": {
        **_of_rows("predicate"), "VALUE": "membership", "having": "measure predicate",
        "cut": "group predicate", "has": "table", "lacks": "table", "or": "test test",
    },
    "membership": {"=": "more", "!=": "more"},
    "predicate": {
        **_leaves("yes", "no", "missing", "present"), "contains": "text", "starts": "text",
        "=": "bound more", "!=": "bound more", **dict.fromkeys((">", ">=", "<", "<="), "bound"),
    },
    "bound": _leaves(*_BOUNDS, "COLUMN", "latest", "earliest", "average"),
    "more": {"stop": "", **dict.fromkeys((*_BOUNDS, "latest", "earliest"), "more")},
    "direction": _leaves("desc", "asc"),
    "size": {**_leaves("default", "NUMBER", "1"), "percent": "size"},
    "key": {"default": "", "measured": "measure", "grouped": "group"},
    "within": {"default": "", "grouped": "group"},
    "text": _leaves("TEXT", "WORD"),
    "word": _leaves("WORD"),
    "table": _leaves("TABLE"),
    "part": _leaves("PART"),
}  # fmt: skip

SYNTAX = {
    slot: {symbol: tuple(opened.split()) for symbol, opened in symbols.items()}
    for slot, symbols in _SLOTS.items()
}
SLOTS = tuple(SYNTAX)
KEYWORDS = tuple(dict.fromkeys(s for its in SYNTAX.values() for s in its if s not in KINDS))


class Tree(NamedTuple):
    symbol: str
    children: tuple["Tree", ...] = ()
    # What the node stands for that a symbol in capitals points to.
    meaning: Any = None

    def walk(self) -> Iterator["Tree"]:
        yield self
        for child in self.children:
            yield from child.walk()


def trees_of(steps: Iterator[tuple[str, Any]]) -> list[Tree]:
    """The clauses that these symbols and their meanings spell."""

    def tree(slot: str, symbol: str, meaning: Any) -> Tree:
        return Tree(symbol, tuple(tree(its, *next(steps)) for its in SYNTAX[slot][symbol]), meaning)

    return [tree("clause", *step) for step in steps]
