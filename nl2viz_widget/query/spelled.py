"""The SQL for a time that is stored as numbers or as text."""

from collections.abc import Sequence

from sqlglot import exp

from nl2viz_widget.query.reading import ColumnRef, SpelledTime
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.source import Source
from nl2viz_widget.text.spelling import find, split_name

_DATE = "MAKE_DATE(CAST(:year AS INT), CAST(:month AS INT), CAST(:day AS INT))"


def time_sql(term: SpelledTime, stored: Sequence[exp.Expr], source: Source) -> exp.Expr:
    """`stored` holds the SQL for each of the term's columns."""
    first = stored[0]
    match term.spelling:
        case "parts":
            month = _month_number(term.columns[1], stored[1], source)
            return fill(_DATE, year=first, month=month, day=stored[2] if stored[2:] else 1)
        case "digits":
            digits = fill("CAST(:x AS BIGINT)", x=first)
            year, month = (
                fill("FLOOR(:x / 10000)", x=digits),
                fill("FLOOR(:x % 10000 / 100)", x=digits),
            )
            return fill(_DATE, year=year, month=month, day=fill(":x % 100", x=digits))
        case "clock":
            # Only the hour is asked of it. "9:15" has a colon where "09:15" has its second digit.
            digits = fill("REPLACE(SUBSTRING(CAST(:x AS TEXT), 1, 2), ':', '')", x=first)
            milliseconds = fill("CAST(:x AS INT) * 3600000", x=digits)
        case _:
            factor = 1000 if term.spelling == "seconds" else 1
            milliseconds = fill("CAST(:x AS BIGINT) * :factor", x=first, factor=factor)
    return fill("EPOCH_MS(:x)", x=milliseconds)


def _month_number(ref: ColumnRef, stored: exp.Expr, source: Source) -> exp.Expr:
    if source.tables[ref.table].column[ref.column].kind != "text":
        return stored
    case = exp.case(stored)
    for name in source.profile(ref.table, ref.column).values:
        for _, _, number in list(find("month", split_name(name)))[:1]:
            case = case.when(exp.convert(name), exp.convert(int(number)))
    return case
