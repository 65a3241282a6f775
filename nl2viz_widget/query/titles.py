"""A chart's title: what is drawn, with its filters in as few words as will do."""

import datetime as dt
from collections.abc import Iterator, Sequence

from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.query.describe import Wording, capital, unit_name
from nl2viz_widget.query.reading import Ago, Compare, Condition, Constant, Not, Reading, Term
from nl2viz_widget.sources.source import Source

LONGEST_TITLE = 80


def title_of(reading: Reading, source: Source) -> str:
    wording = Wording(reading, source, plain=True)
    title = wording.subject()
    if reading.limit is not None and reading.order:
        title = tr("{subject}, {detail}", subject=title, detail=wording.cut(reading.order[0]))
    if detail := _detail(reading.conditions, wording):
        fuller = tr("{subject} ({detail})", subject=title, detail=detail)
        # The description under the chart has every filter, however many.
        title = fuller if len(fuller) <= LONGEST_TITLE else title
    return capital(title)


def _detail(tests: Sequence[Condition], wording: Wording) -> str:
    """Exclusions come last, so that their "without" cannot be read into the other filters."""
    excluding = [test for test in tests if _excludes(test)]
    kept = listing(_filters([test for test in tests if test not in excluding], wording))
    excluded = listing(_filters(excluding, wording))
    if kept and excluded:
        return tr("{kept}, {excluded}", kept=kept, excluded=excluded)
    return kept or excluded


def _excludes(test: Condition) -> bool:
    return isinstance(test, Not) or (isinstance(test, Compare) and test.operator == "!=")


def _filters(tests: Sequence[Condition], wording: Wording) -> Iterator[str]:
    """The two ends of a period are said as one."""
    comparisons = [test for test in tests if isinstance(test, Compare)]
    ends = {test.left: test for test in comparisons if test.operator == "<"}
    said: dict[Condition, str] = {}
    for start in comparisons:
        end = ends.get(start.left)
        if start.operator == ">=" and (period := _period(start.right, end.right if end else None)):
            said |= {start: period, end: ""} if end else {start: period}
    return filter(None, (said.get(test, wording.brief(test)) for test in tests))


def _period(start: Term, end: Term | None) -> str | None:
    match start, end:
        case (Constant(value=dt.datetime()), _) | (_, Constant(value=dt.datetime())):
            return None
        case Constant(value=dt.date() as first), None:
            return tr("since {date}", date=first)
        case Constant(value=dt.date() as first), Constant(value=dt.date() as following):
            return _days(first, following)
        case Ago(start=False, count=count, unit=unit), None if count > 1:
            return {
                "year": tr("last {count} years", count=count),
                "quarter": tr("last {count} quarters", count=count),
                "month": tr("last {count} months", count=count),
                "week": tr("last {count} weeks", count=count),
                "day": tr("last {count} days", count=count),
                "hour": tr("last {count} hours", count=count),
            }[unit]
        case Ago(start=True, count=0 | 1 as back, unit=unit) as first, Ago() as following:
            if following == first.but(count=back - 1):
                days = tr("today"), tr("yesterday")
                name = unit_name(unit)
                others = tr("this {unit}", unit=name), tr("last {unit}", unit=name)
                return (days if unit == "day" else others)[back]
    return None


def _days(first: dt.date, following: dt.date) -> str:
    months = (following.year - first.year) * 12 + following.month - first.month
    if first.day == following.day == 1:
        if months == 1:
            return f"{first:%Y-%m}"
        if months == 3 and first.month % 3 == 1:
            return f"{first.year} Q{(first.month + 2) // 3}"
        if months == 12 and first.month == 1:
            return str(first.year)
    last = max(following, dt.date.min + dt.timedelta(1)) - dt.timedelta(1)
    return str(first) if first == last else tr("{low} to {high}", low=first, high=last)
