"""A reading in words: plain ones for labels, and exact ones that say how it was read."""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.query.dates import calendar_names
from nl2viz_widget.query.kinds import (
    change_between,
    is_temporal,
    is_weekend,
    kind_of,
    part_of_whole,
)
from nl2viz_widget.query.reading import (
    Aggregate,
    Ago,
    AllOf,
    AnyOf,
    Arithmetic,
    Bin,
    Bucket,
    ColumnRef,
    Compare,
    Condition,
    Constant,
    FullName,
    Missing,
    Nested,
    Not,
    OneOf,
    Order,
    Quantiles,
    Ranges,
    Reading,
    Related,
    SpelledTime,
    Split,
    Term,
    Window,
)
from nl2viz_widget.query.walk import find, is_aggregated
from nl2viz_widget.sources.source import Source
from nl2viz_widget.text.spelling import singular

_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥", "*": "×", "-": "−"}
LONE_FRAME = "df"
# Columns that say nothing without the name of their table.
_VAGUE = {"name", "id", "title", "type", "label"}


@dataclass(frozen=True)
class Wording:
    reading: Reading
    source: Source
    # Everyday words, in place of the columns' exact names.
    plain: bool = False

    def label(self, term: Term) -> str:
        return capital(replace(self, plain=True).term(term))

    def description(self) -> str:
        reading = self.reading
        parts = [self.subject(), *map(self.condition, reading.conditions)]
        if reading.limit is not None and reading.order:
            first = reading.order[0]
            parts.append(tr("{cut} by {term}", cut=self.cut(first), term=self.term(first.by)))
        elif reading.limit is not None:
            parts.append(tr("first {count}", count=reading.limit))
        else:
            parts += map(self._sorting, reading.order)
        if reading.distinct:
            parts.append(tr("without repeats"))
        return listing(parts, most=len(parts))

    def subject(self) -> str:
        dimensions, measures = self.reading.dimensions, self.reading.measures
        table = self.source.tables[self.reading.table]
        if self.plain and not measures and 2 < len(table.columns) == len(dimensions):
            return tr("rows") if table.name == LONE_FRAME else _spoken(table.name)
        if dimensions and measures:
            return tr(
                "{measures} by {groups}", measures=self._all(measures), groups=self._all(dimensions)
            )
        if len(measures) == 2 and not is_aggregated(*measures):
            return tr("{y} against {x}", x=self.term(measures[0]), y=self.term(measures[1]))
        return self._all(dimensions or measures)

    def _all(self, terms: Iterable[Term]) -> str:
        *others, last = map(self.term, terms)
        if len(others) > 3:
            return listing([*others, last], most=4)
        return tr("{first} and {last}", first=listing(others), last=last) if others else last

    def cut(self, order: Order) -> str:
        count = self.reading.limit
        if is_temporal(order.by, self.source):
            ends = tr("latest {count}", count=count), tr("earliest {count}", count=count)
        else:
            ends = tr("top {count}", count=count), tr("bottom {count}", count=count)
        cut = ends[not order.descending]
        within = self.reading.limit_within
        return tr("{what} in each {group}", what=cut, group=self.term(within)) if within else cut

    def _sorting(self, order: Order) -> str:
        if order.descending:
            return tr("sorted by {term}, descending", term=self.term(order.by))
        return tr("sorted by {term}, ascending", term=self.term(order.by))

    def brief(self, test: Condition) -> str:
        """A filter as a title gives it: "Europe" says enough without "region ="."""
        match test:
            case (
                Compare(operator="=", right=Constant(value=str()) as value)
                | Compare(operator="=", left=Bucket(), right=Constant() as value)
            ):
                return self._value(value, test.left)
            case OneOf(options=(Constant(value=str()), *_) as options):
                return listing(self._value(option, test.term) for option in options)
            case Not(
                negated=Compare(operator="=", right=Constant(value=str()))
                | OneOf(options=(Constant(value=str()), *_)) as kept
            ):
                return tr("without {values}", values=self.brief(kept))
            case Compare(operator="!=", right=Constant(value=str())):
                return self.brief(Not(negated=test.but(operator="=")))
            case OneOf(options=Nested(reading=Reading(limit=int(), order=(first, *_)) as best)):
                return replace(self, reading=best).cut(first)
        return self.condition(test)

    def term(self, term: Term) -> str:
        match term:
            case ColumnRef():
                return self._column(term)
            case Constant():
                return self._value(term, term)
            case Ago():
                return _moment(term)
            case Bucket() if self.plain:
                return unit_name(term.grain)
            case Bucket():
                return tr(
                    "{unit} of {column}", unit=unit_name(term.grain), column=self.term(term.of)
                )
            case Aggregate(only=only) if only:
                whole = self.term(term.but(only=None))
                return tr("{subject} ({detail})", subject=whole, detail=self.condition(only))
            case Aggregate():
                return self._aggregate(term)
            case Arithmetic():
                return self._arithmetic(term)
            case Window():
                return self._window(term)
            case SpelledTime() | FullName() | Bin() | Ranges() | Quantiles() | Split():
                return self._derived(term)
            case Nested(reading=Reading(measures=(Aggregate(function="min" | "max") as end,))) if (
                end.of and not term.reading.dimensions and _is_period(end.of, self.source)
            ):
                return tr("the latest") if end.function == "max" else tr("the earliest")
            case Nested():
                words = replace(self, reading=term.reading).description()
                return words if self.plain and not term.reading.conditions else f"({words})"

    def _derived(self, term: SpelledTime | FullName | Bin | Ranges | Quantiles | Split) -> str:
        match term:
            case SpelledTime():
                return tr("date") if term.spelling == "parts" else self.term(term.columns[0])
            case FullName():
                table = term.names[0].table
                return tr("name") if table == LONE_FRAME else singular(_spoken(table))
            case Bin(width=10, binned=year) if _is_period(year, self.source):
                return tr("decade")
            case Bin() if not self.plain:
                return tr(
                    "{term} in bins of {width:g}", term=self.term(term.binned), width=term.width
                )
            case Bin(binned=number) | Ranges(ranged=number):
                return self.term(number)
            case Quantiles():
                return tr("percentile of {term}", term=self.term(term.ranked))
        if is_weekend(term):
            return tr("weekend or weekday")
        return tr("whether {condition}", condition=self.condition(term.split))

    def _change(self, first: Aggregate, last: Aggregate, in_percent: bool) -> str:
        of = self.term(first.but(only=None))
        words = tr("growth in {term}", term=of) if in_percent else tr("change in {term}", term=of)
        start, end = (
            self.term(test.right) if isinstance(test, Compare) else self.condition(test)
            for test in (first.only, last.only)
            if test
        )
        return tr("{change} from {start} to {end}", change=words, start=start, end=end)

    def _column(self, ref: ColumnRef) -> str:
        others = [other for other in find(ColumnRef, self.reading) if other.table != ref.table]
        joined = bool(others) or ref.table != self.reading.table
        shared = any(other.column == ref.column for other in others)
        if not shared and not (joined and ref.column.casefold() in _VAGUE):
            name = ref.column
        else:
            name = f"{ref.table} {ref.column}" if self.plain else f"{ref.table}.{ref.column}"
        return (
            re.sub(r"(?<!first)(?<!last)(?<!full) name$", "", _spoken(name)) if self.plain else name
        )

    def _value(self, constant: Constant, of: Term) -> str:
        value = constant.value
        names = calendar_names(of.grain) if isinstance(of, Bucket) else []
        if isinstance(value, int) and 0 < value <= len(names):
            return names[value - 1]
        if isinstance(value, dt.date) and isinstance(of, Bucket) and of.grain == "month":
            return f"{value:%Y-%m}"
        if isinstance(value, dt.date) and isinstance(of, Bucket) and of.grain == "quarter":
            return f"{value.year} Q{(value.month + 2) // 3}"
        return f"{value:.15g}" if isinstance(value, float) else str(value)

    def _aggregate(self, term: Aggregate) -> str:
        if term.of is None:
            table = term.rows_of or self.reading.table
            if table == LONE_FRAME:
                return tr("count") if self.plain else tr("count of rows")
            return tr("number of {things}", things=_spoken(table) if self.plain else table)
        of = self.term(term.of)
        if is_aggregated(term.of) and self.reading.hidden_dimensions:
            of = tr("{what} per {group}", what=of, group=self._all(self.reading.hidden_dimensions))
        if term.function == "sum" and self.plain:
            return of if of.startswith("total") else tr("total {term}", term=of)
        return {
            "count": tr("count of {term}", term=of),
            "count_distinct": tr("number of distinct {term}", term=of),
            "sum": tr("sum of {term}", term=of),
            "mean": tr("average {term}", term=of),
            "min": tr("minimum {term}", term=of),
            "max": tr("maximum {term}", term=of),
            "median": tr("median {term}", term=of),
            "stddev": tr("standard deviation of {term}", term=of),
            "percentile": tr("P{rank:g} of {term}", rank=(term.fraction or 0) * 100, term=of),
        }[term.function]

    def _arithmetic(self, term: Arithmetic) -> str:
        if ends := change_between(term):
            return self._change(*ends, in_percent=term.operator == "/")
        if (part := part_of_whole(term)) and part.only:
            test = self.condition(part.only)
            if self.plain and part.of is None and self.brief(part.only) != test:
                return tr("share of {term}", term=self.brief(part.only))
            if part.of is None:
                return tr("share with {condition}", condition=test)
            return tr(
                "share of {term} with {condition}", term=self.term(term.right), condition=test
            )
        left, right = (
            f"({self.term(side)})" if isinstance(side, Arithmetic) else self.term(side)
            for side in (term.left, term.right)
        )
        if term.operator == "-" and is_temporal(term.left, self.source):
            return tr("days from {start} to {end}", start=right, end=left)
        return f"{left} {_SIGNS.get(term.operator, term.operator)} {right}"

    def _window(self, term: Window) -> str:
        summed = (
            term.of.of if isinstance(term.of, Aggregate) and term.of.function == "sum" else None
        )
        of, periods = self.term(summed if summed and self.plain else term.of), term.periods
        match term.window:
            case "share":
                share, within = tr("share of {term}", term=of), self.reading.limit_within
                whole = [within] if within else self.reading.dimensions[:-1]
                if self.plain or not whole:
                    return share
                return tr("{what} in each {group}", what=share, group=self._all(whole))
            case "running_total":
                return tr("running total of {term}", term=of)
            case "moving_average":
                along = find(Bucket, *self.reading.dimensions[:1])
                unit = unit_name(along[0].grain) if along else tr("period")
                return tr(
                    "{count}-{unit} moving average of {term}", count=periods, unit=unit, term=of
                )
        growth = term.window == "growth"
        words = tr("growth in {term}", term=of) if growth else tr("change in {term}", term=of)
        if periods == 1:
            return words
        return tr("{change} over {count} periods", change=words, count=periods)

    def condition(self, test: Condition) -> str:
        match test:
            case Compare():
                return self._comparison(test)
            case OneOf():
                return tr(
                    "{term} in {values}", term=self.term(test.term), values=self._options(test)
                )
            case Not(negated=OneOf() as listed):
                values = self._options(listed)
                return tr("{term} not in {values}", term=self.term(listed.term), values=values)
            case Missing():
                return tr("{term} is missing", term=self.term(test.missing))
            case Not(negated=Missing() as missing):
                return tr("{term} is not missing", term=self.term(missing.missing))
            case Related():
                return tr("with {partners}", partners=self._partners(test))
            case Not(negated=Related() as related):
                return tr("with no {partners}", partners=self._partners(related))
            case Not(negated=Compare(operator="=") as equal):
                return self._comparison(equal.but(operator="!="))
            case Not():
                return tr("not ({condition})", condition=self.condition(test.negated))
            case AnyOf():
                return "(" + tr(" or ").join(map(self.condition, test.any_of)) + ")"
            case AllOf():
                return tr(" and ").join(map(self.condition, test.all_of))

    def _comparison(self, test: Compare) -> str:
        left, right = self.term(test.left), test.right
        value = self._value(right, test.left) if isinstance(right, Constant) else self.term(right)
        if (
            test.operator == "="
            and value == "True"
            and kind_of(test.left, self.source) == "boolean"
        ):
            return left
        return {
            "contains": tr("{term} contains “{text}”", term=left, text=value),
            "starts": tr("{term} starts with “{text}”", term=left, text=value),
            "ends": tr("{term} ends with “{text}”", term=left, text=value),
        }.get(test.operator, f"{left} {_SIGNS.get(test.operator, test.operator)} {value}")

    def _options(self, test: OneOf) -> str:
        if isinstance(test.options, Nested):
            return self.term(test.options)
        return f"({listing(self._value(option, test.term) for option in test.options)})"

    def _partners(self, test: Related) -> str:
        if not test.where:
            return test.related
        detail = listing(map(self.condition, test.where))
        return tr("{subject} ({detail})", subject=test.related, detail=detail)


def unit_name(grain: str) -> str:
    return {
        "year": tr("year"),
        "quarter": tr("quarter"),
        "month": tr("month"),
        "week": tr("week"),
        "day": tr("day"),
        "hour": tr("hour"),
        "quarter_of_year": tr("quarter"),
        "month_of_year": tr("month"),
        "day_of_month": tr("day of the month"),
        "weekday": tr("weekday"),
        "hour_of_day": tr("hour of the day"),
    }[grain]


def _is_period(term: Term, source: Source) -> bool:
    if isinstance(term, ColumnRef) and kind_of(term, source) == "integer":
        return source.profile(term.table, term.column).high in range(1700, 2101)
    return isinstance(term, Bucket) or is_temporal(term, source)


def _moment(term: Ago) -> str:
    if not term.count:
        return (
            tr("the start of this {unit}", unit=unit_name(term.unit)) if term.start else tr("now")
        )
    moment = {
        "year": tr("{count} year(s) ago", count=term.count),
        "quarter": tr("{count} quarter(s) ago", count=term.count),
        "month": tr("{count} month(s) ago", count=term.count),
        "week": tr("{count} week(s) ago", count=term.count),
        "day": tr("{count} day(s) ago", count=term.count),
        "hour": tr("{count} hour(s) ago", count=term.count),
    }[term.unit].replace("(s)", "" if term.count == 1 else "s")
    if not term.start:
        return moment
    return tr("the start of the {unit} {moment}", unit=unit_name(term.unit), moment=moment)


def _spoken(name: str) -> str:
    """`unit_price` and `UnitPrice` are "unit price"; `GDP` stays as it is."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) if not re.search("[_ ]", name) else name
    words = spaced.replace("_", " ").split()
    return " ".join(w.lower() if w.istitle() and len(w) > 1 else w for w in words) or name


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
