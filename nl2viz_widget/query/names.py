"""Names for the columns of a result. They are the same in every language, as styles cite them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, count

from nl2viz_widget.query.kinds import change_between, part_of_whole
from nl2viz_widget.query.reading import (
    Aggregate,
    Arithmetic,
    Bin,
    Bucket,
    ColumnRef,
    Constant,
    FullName,
    Quantiles,
    Ranges,
    Reading,
    SpelledTime,
    Split,
    Term,
    Window,
)
from nl2viz_widget.query.walk import find

# PostgreSQL cuts names at 63 bytes. This leaves room for a number.
LONGEST_BYTES = 56
_FUNCTIONS = {"sum": "total", "mean": "average", "count_distinct": "distinct"}
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "per"}
_GRAINS = {
    "quarter_of_year": "quarter",
    "month_of_year": "month",
    "day_of_month": "day",
    "hour_of_day": "hour",
}


class Names(dict[Term, str]):
    """Gives each term a name of its own when it is first asked for."""

    def __init__(self, reading: Reading) -> None:
        read = find(ColumnRef, reading)
        # A made-up name must not hide a column that the query reads.
        self._read = {ref.column.casefold() for ref in read}
        self._taken: set[str] = set()
        self._counts_one_table = len({a.rows_of for a in find(Aggregate, reading)} - {None}) < 2
        shown = dict.fromkeys((*reading.dimensions, *reading.measures))
        plain = [term for term in shown if isinstance(term, ColumnRef)]
        uses = Counter(ref.column.casefold() for ref in plain)
        self._shared = {name for name, times in uses.items() if times > 1}
        for term in (*plain, *shown):
            self[term]

    def __missing__(self, term: Term) -> str:
        if isinstance(term, ColumnRef) and term.column.casefold() not in self._shared | self._taken:
            self._taken.add(term.column.casefold())
            self[term] = term.column
        else:
            self[term] = self.fresh(*self._proposals(term))
        return self[term]

    def fresh(self, *proposals: str) -> str:
        names = [name.encode()[:LONGEST_BYTES].decode(errors="ignore") for name in proposals]
        options = chain(names, (f"{names[-1]}_{n}" for n in count(2)))
        name = next(n for n in options if n.casefold() not in self._taken | self._read)
        self._taken.add(name.casefold())
        return name

    def _proposals(self, term: Term) -> Sequence[str]:
        match term:
            case ColumnRef():
                return [_snake(f"{term.table}_{term.column}")]
            case Bucket():
                return [self._words(term), f"{self._words(term.of)}_{self._words(term)}"]
        return [self._words(term)]

    def _words(self, term: Term) -> str:
        match term:
            case ColumnRef():
                return _snake(term.column)
            case Bucket():
                return _GRAINS.get(term.grain, term.grain)
            case Constant(value=int() | float(), private=False):
                return _snake(str(term.value))
            case Aggregate(of=None):
                alone = self._counts_one_table or not term.rows_of
                return "count" if alone else _snake(f"{term.rows_of}_count")
            case Aggregate(of=of) if of:
                function = _FUNCTIONS.get(term.function, term.function)
                if term.function == "percentile":
                    function = _snake(f"p{(term.fraction or 0) * 100:g}")
                return f"{function}_{self._words(of).removeprefix(f'{function}_')}"
            case SpelledTime():
                return (
                    "date" if term.spelling == "parts" else f"{self._words(term.columns[0])}_time"
                )
            case FullName():
                return "name"
            case Bin(binned=of) | Ranges(ranged=of) | Quantiles(ranked=of):
                return f"{self._words(of)}_group"
            case Split():
                return "group"
            case Arithmetic() if ends := change_between(term):
                return f"{self._words(ends[0])}_change"
            case Arithmetic() if part_of_whole(term):
                return "share"
            case Arithmetic():
                left, right = self._words(term.left), self._words(term.right)
                return f"{left}_{_OPERATORS[term.operator]}_{right}"
            case Window():
                return f"{self._words(term.of).removeprefix('total_')}_{term.window}"
        return "value"


def _snake(name: str) -> str:
    return re.sub(r"\W+", "_", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name)).strip("_").lower()
