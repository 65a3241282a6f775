"""Periods with no rows. GROUP BY leaves them out, though their count and their total are 0."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from nl2viz_widget.core.text import tr
from nl2viz_widget.query import dates
from nl2viz_widget.query.conditions import all_hold
from nl2viz_widget.query.grouping import side_by_side
from nl2viz_widget.query.kinds import is_temporal
from nl2viz_widget.query.reading import (
    Aggregate,
    Bucket,
    ColumnRef,
    Condition,
    Grain,
    Related,
    SpelledTime,
    Term,
)
from nl2viz_widget.query.rows import rows_of
from nl2viz_widget.query.scope import Context, Scope, column, identifier, named
from nl2viz_widget.query.walk import find
from nl2viz_widget.query.windows import years_apart
from nl2viz_widget.sources.catalog import name_words
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.source import Source

ZERO_WHEN_EMPTY = ("count", "count_distinct", "sum")
_MILLISECONDS = {"day": 86_400_000, "hour": 3_600_000}
# A column with such a name picks out some periods, and the calendar cannot tell which.
_CALENDAR_WORDS = {"year", "quarter", "month", "week", "weekday", "weekend", "season", "holiday"}


def holds_years(term: Term, source: Source) -> bool:
    is_named = isinstance(term, ColumnRef) and {"year", "yr", "年"} & {*name_words(term.column)}
    return bool(is_named and years_apart(term, source))


def period_of(term: Term, source: Source) -> Bucket | ColumnRef | None:
    """The periods that grouping by a term makes. A column of whole days or years makes some too."""
    if isinstance(term, ColumnRef) and holds_years(term, source):
        return term
    if isinstance(term, Bucket):
        return term if term.grain in dates.PERIODS and is_temporal(term.of, source) else None
    if not isinstance(term, ColumnRef) or not is_temporal(term, source):
        return None
    grain = dates.spacing(source.profile(term.table, term.column).values)
    return grain and Bucket(of=term, grain="day" if "day" in name_words(term.column) else grain)


def with_empty_periods(
    groups: Scope,
    period: Bucket | ColumnRef,
    keys: Sequence[Term],
    aggregates: Sequence[Aggregate],
    filters: Sequence[Condition],
) -> Scope:
    """The groups, with a row for every period of every group. `period` is one of the keys."""
    context, time = groups.context, period.of if isinstance(period, Bucket) else period
    timed = [key for key in keys if reads_only(time, key)]
    limits = [test for test in filters if reads_only(time, test)]
    others = [key for key in keys if key not in timed]
    zeros = [a for a in aggregates if a.function in ZERO_WHEN_EMPTY]
    if not zeros:
        return groups
    if _follows_calendar(others, [test for test in filters if test not in limits]):
        context.notes.append(tr("Periods with no rows are left out."))
        return groups

    hourly = any(b.grain in ("hour", "hour_of_day") for b in find(Bucket, *timed, *limits))
    # A filter on the time says where the calendar starts and ends, within the span of the data.
    calendar = _calendar(context, time, "hour" if hourly else "day", () if limits else filters)
    select = calendar.select.where(all_hold(limits, calendar)) if limits else calendar.select
    empty = replace(calendar, select=select.distinct()).then("periods", timed)
    filled = groups.then("with_rows", [*keys, *aggregates])
    if others:
        each = replace(filled, select=filled.select.distinct()).then("series", others)
        select = empty.select.join(each.select.args["from_"].this, join_type="cross")
        empty = replace(empty, select=select, known={**empty.known, **each.known})
    whole = side_by_side([filled, empty], keys, aggregates)
    totals = {a: fill("COALESCE(:v, 0)", v=whole.sql(a)) for a in zeros if a.function == "sum"}
    return replace(whole, known={**whole.known, **dict(totals.items())})


def reads_only(time: ColumnRef | SpelledTime, node: Term | Condition) -> bool:
    """Whether the term or the test depends on this column and on nothing else."""
    read = [*find(SpelledTime, node), *find(ColumnRef, node, outside=(SpelledTime,))]
    return read == [time] and not find(Related, node)


def _follows_calendar(keys: Sequence[Term], filters: Sequence[Condition]) -> bool:
    """Whether another column than the time decides which periods a group can have."""
    grouped, tested = (
        {word for ref in find(ColumnRef, *nodes) for word in name_words(ref.column)}
        for nodes in (keys, filters)
    )
    # The years that a filter keeps are already the span of the rows.
    return bool(find(Bucket, *keys)) or bool((grouped | (tested - {"year"})) & _CALENDAR_WORDS)


def _calendar(
    context: Context, time: ColumnRef | SpelledTime, unit: Grain, filters: Sequence[Condition]
) -> Scope:
    """Each day, hour or year from the first row to the last, in the place of the time column."""
    stored = find(ColumnRef, time)[0]
    rows = rows_of(context, stored.table, [time], filters)[0]
    apart = years_apart(time, context.source)
    first, last = (
        end if apart else dates.period_number(end, unit)[0]
        for end in (exp.Min(this=rows.sql(time)), exp.Max(this=rows.sql(time)))
    )
    ends = named(first, "first_step"), named(last - first, "steps")
    span, hundred = context.step("span", rows.select.select(*ends)), _hundred(context)
    high, middle = column("n", "high") * 10_000, column("n", "middle") * 100
    step, select = high + middle + column("n", "low"), exp.Select().from_(span)
    for name, part in (("high", high), ("middle", middle), ("low", step)):
        within = (part * apart if apart else part) <= column("steps", span.name)
        select = select.join(hundred.copy(), on=within, join_alias=identifier(name))
    moment = fill(
        ":first + :step * :size" if apart else "EPOCH_MS(CAST(:first + :step AS BIGINT) * :size)",
        first=column("first_step", span.name),
        step=step,
        size=apart or _MILLISECONDS[unit],
    )
    table = context.step("calendar", select.select(named(moment, stored.column)))
    return Scope(
        context, exp.Select().from_(table), known={time: column(stored.column, table.name)}
    )


def _hundred(context: Context) -> exp.Table:
    """The numbers 0 to 99. Engines share no series function, and some cut a recursion short."""
    each = (exp.select(named(exp.convert(n), "n")) for n in range(10))
    digits = context.step("digits", exp.union(*each, distinct=False))
    tens, ones = (exp.alias_(digits, identifier(name), table=True) for name in ("tens", "ones"))
    number = named(column("n", "tens") * 10 + column("n", "ones"), "n")
    return context.step("hundred", exp.select(number).from_(tens).join(ones, join_type="cross"))
