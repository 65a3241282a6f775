"""The typed terms and conditions that the reader's trees stand for."""

import datetime as dt
import math
from collections.abc import Sequence
from typing import Any

from nl2viz_widget.language.grammar.comparisons import (
    any_of,
    compare,
    number_test,
    one_of,
    period_test,
)
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Number, Period, Text
from nl2viz_widget.language.link.numbers import anchored, is_year, year_period
from nl2viz_widget.language.read.nodes import Stored
from nl2viz_widget.language.read.syntax import FACTORS, SIGNS, Tree
from nl2viz_widget.query.kinds import kind_of
from nl2viz_widget.query.reading import (
    Aggregate,
    Arithmetic,
    Bin,
    Bucket,
    ColumnRef,
    Condition,
    Constant,
    Missing,
    Nested,
    Not,
    Quantiles,
    Ranges,
    Reading,
    Related,
    SpelledTime,
    Split,
    Term,
)
from nl2viz_widget.query.walk import find, is_per_row, tables_of
from nl2viz_widget.semantics.implied import spelled_time
from nl2viz_widget.semantics.names import is_opposite
from nl2viz_widget.sources.samples import fold

_FUNCTIONS: dict[str, Any] = {"avg": "mean", "std": "stddev", "distinct": "count_distinct"}
_ON_ANY_COLUMN = ("distinct", "raw")
_GRAINS: dict[str, Any] = {"hour": "hour_of_day"}
BINS = 10
MOST_QUANTILES = 20


class Senseless(Exception):
    """The tree is well formed, but asks what its columns cannot give."""


def require(holds: object) -> None:
    if not holds:
        raise Senseless


class Terms:
    """Reads trees against a schema. What it has to assume is noted on the sheet."""

    def __init__(self, sheet: Sheet, periods: Sequence[Period] = ()) -> None:
        self._sheet, self._schema = sheet, sheet.schema
        starts = (getattr(period.since, "value", None) for period in periods)
        # "From March to June 2025".
        self._year = next((day.year for day in starts if isinstance(day, dt.date)), None)

    def operand(self, tree: Tree) -> Term:
        """A value of a row. Of a tree that goes on to say what is done with it, only the value."""
        if tree.symbol == "COLUMN":
            column: Term = tree.meaning
            time = spelled_time(self._schema, column) if isinstance(column, ColumnRef) else None
            return time or column
        if tree.symbol in ("NUMBER", *FACTORS):
            return Constant(value=number_of(tree))
        return self._arithmetic(tree.symbol[-1], *map(self.operand, tree.children[:2]))

    def _arithmetic(self, sign: Any, left: Term, right: Term) -> Term:
        sides = (left, right)
        is_span = sign == "-" and all(map(self._schema.is_temporal, sides))
        require(left != right and not all(isinstance(side, Constant) for side in sides))
        require(
            is_span or all(self._is_amount(side) or self._schema.is_year(side) for side in sides)
        )
        return Arithmetic(operator=sign, left=left, right=right)

    def _is_amount(self, term: Term) -> bool:
        schema = self._schema
        is_number = schema.is_numeric(term) or kind_of(term, schema.source) == "boolean"
        return is_number and not schema.is_identifier(term)

    def measure(self, tree: Tree) -> Term:
        first = tree.children[0] if tree.children else tree
        match tree.symbol:
            case "TABLE" | "count":
                return Aggregate(function="count", rows_of=tree.meaning)
            case "rate":
                return self._rate(self.test(first))
            case "of_groups":
                inner = self.measure(first)
                require(not is_per_row(inner) and tree.children[1].symbol not in _ON_ANY_COLUMN)
                return _aggregate(inner, tree.children[1])
            case sign if sign in SIGNS:
                sides = [self.measure(child) for child in tree.children]
                require(all(isinstance(side, Constant) or not is_per_row(side) for side in sides))
                return self._arithmetic(sign, *sides)
        require(tree.symbol not in ("each", "gain", "gain_pct"))
        term = self.operand(tree)
        return self.summary(term, tree.children[-1]) if tree.children else term

    def summary(self, term: Term, how: Tree) -> Term:
        if how.symbol == "raw" or not is_per_row(term):
            return term
        yes = self._schema.yes(term)
        if yes and how.symbol == "avg":
            return self._rate(self._flag(term, True))
        if yes and how.symbol == "sum" and self._schema.is_text(term):
            return Aggregate(function="count", only=self._flag(term, True))
        is_end = how.symbol in ("min", "max") and self._schema.is_temporal(term)
        require(is_end or how.symbol in _ON_ANY_COLUMN or self._is_amount(term))
        return _aggregate(term, how)

    def _rate(self, test: Condition) -> Term:
        """Among the rows for which the answer is known."""
        require(is_per_row(test))
        columns = find(ColumnRef, test, outside=(Missing, Related))
        known = [Not(negated=Missing(missing=c)) for c in columns if self._schema.profile(c).nulls]
        whole = Aggregate(function="count")
        part = whole.but(only=test)
        is_positive = not find(Not, test)
        whole = whole.but(only=known[0]) if known and is_positive else whole
        return Arithmetic(operator="/", left=part, right=whole)

    def group(self, tree: Tree) -> Term:
        if tree.symbol == "split":
            test = self.test(tree.children[0])
            require(is_per_row(test))
            return Split(split=test)
        if tree.symbol == "measured":
            return self.measure(tree.children[0])
        require(tree.symbol != "TABLE")
        term, cut = self.operand(tree), tree.children[-1]
        if cut.symbol == "plain":
            is_clock = isinstance(term, SpelledTime) and term.spelling == "clock"
            return tree.meaning if is_clock else term
        if cut.symbol in ("bin", "width", "bands", "quantiles"):
            return self._binned(term, cut)
        return self._period(term, cut.symbol)

    def _binned(self, term: Term, cut: Tree) -> Term:
        require(self._is_amount(term))
        if cut.symbol == "bands":
            edges = sorted({number_of(bound) for bound in listed(cut.children[0])})
            require(edges)
            return Ranges(ranged=term, edges=tuple(edges))
        size = cut.children[0] if cut.children else Tree("default")
        if cut.symbol == "quantiles":
            groups = 4 if size.symbol == "default" else number_of(size)
            require(groups in range(2, MOST_QUANTILES + 1))
            return Quantiles(ranked=term, groups=int(groups))
        if size.symbol != "default":
            require(number_of(size) > 0)
            return Bin(binned=term, width=number_of(size))
        if not isinstance(term, ColumnRef):
            return Quantiles(ranked=term, groups=5)
        profile = self._schema.profile(term)
        if self._schema.is_discrete(term) or profile.low == profile.high:
            return term
        return Bin(binned=term, width=_round_width(float(profile.high - profile.low) / BINS))

    def _period(self, term: Any, cut: str) -> Term:
        if not self._schema.is_temporal(term):
            # The column holds years, months or hours already.
            require(self._schema.is_time(term) and cut != "weekend")
            require(self._schema.is_year(term) == (cut in ("year", "decade")))
            return Bin(binned=term, width=10) if cut == "decade" else term
        require(isinstance(term, ColumnRef | SpelledTime))
        require(cut == "hour" or getattr(term, "spelling", "") != "clock")
        require(cut != "hour" or kind_of(term, self._schema.source) != "date")
        if cut == "decade":
            return Bin(binned=Bucket(of=term, grain="year"), width=10)
        if cut == "weekend":
            return Split(split=one_of(Bucket(of=term, grain="weekday"), (6, 7)))
        return Bucket(of=term, grain=_GRAINS.get(cut, cut))

    def test(self, tree: Tree) -> Condition:
        match tree.symbol:
            case "or":
                options = [self.test(child) for child in tree.children]
                # A test of rows and a test of groups are made at different steps.
                require(len(set(map(is_per_row, options))) == 1)
                return any_of(options)
            case "has" | "lacks":
                related = Related(related=tree.children[0].meaning)
                return related if tree.symbol == "has" else Not(negated=related)
            case "VALUE":
                return self._membership(tree)
            case "having":
                subject = self.measure(tree.children[0])
            case "cut":
                subject = self.group(tree.children[0])
            case _:
                subject = self.operand(tree)
        return self._predicate(subject, tree.children[-1])

    def _membership(self, tree: Tree) -> Condition:
        (membership,) = tree.children
        if isinstance(tree.meaning, Stored):
            bounds = [tree, *listed(membership.children[0])]
            return self._equality(tree.meaning.column, membership.symbol, bounds)
        taught: Condition = tree.meaning
        return taught if membership.symbol == "=" else Not(negated=taught)

    def _predicate(self, subject: Term, tree: Tree) -> Condition:
        match tree.symbol:
            case "yes" | "no":
                return self._flag(subject, tree.symbol == "yes")
            case "missing":
                return Missing(missing=subject)
            case "present":
                return Not(negated=Missing(missing=subject))
            case "contains" | "starts":
                text = tree.children[0].meaning
                said = text.text if isinstance(text, Text) else self._sheet.message.quote(*text)
                return compare(subject, tree.symbol, said)
            case "=" | "!=":
                bounds = [tree.children[0], *listed(tree.children[1])]
                return self._equality(subject, tree.symbol, bounds)
        return self._comparison(subject, tree.symbol, tree.children[0])

    def _flag(self, subject: Term, is_yes: bool) -> Condition:
        answers = self._schema.answers(subject)
        is_yes = is_yes and not self._names_opposite(subject)
        if answers is None or answers[is_yes] is None:
            raise Senseless
        return compare(subject, "=", answers[is_yes])

    def _names_opposite(self, flag: Term) -> bool:
        """Whether the message has only the flag's opposite, and no "not" to turn it back."""
        message = self._sheet.message
        if not isinstance(flag, ColumnRef) or any("not" in its for its in message.senses.values()):
            return False
        words = [token.text for token in message.tokens]
        opposites = [word for word in words if is_opposite(word, flag.column)]
        return bool(opposites) and not any(is_opposite(opposites[0], word) for word in words)

    def _equality(self, subject: Term, sign: str, bounds: Sequence[Tree]) -> Condition:
        tests = [self._comparison(subject, "=", bound) for bound in bounds]
        options = [
            option
            for test in tests
            for option in getattr(test, "options", None) or [getattr(test, "right", None)]
        ]
        subjects = {getattr(test, "left", None) or getattr(test, "term", None) for test in tests}
        shared = subjects.pop()
        is_list = shared and not subjects and all(isinstance(o, Constant) for o in options)
        test = one_of(shared, options) if shared and is_list else any_of(tests)
        return test if sign == "=" else Not(negated=test)

    def _comparison(self, subject: Term, sign: str, bound: Tree) -> Condition:
        match bound.symbol:
            case "VALUE":
                return self._with_value(subject, sign, bound.meaning)
            case "COLUMN":
                other = self.operand(bound)
                kinds = {
                    (self._schema.is_temporal(t), self._schema.is_text(t)) for t in (subject, other)
                }
                require(other != subject and len(kinds) == 1)
                require(not self._schema.is_text(other) or self._share_values(subject, other))
                return compare(subject, sign, other)
            case "latest" | "earliest" | "average":
                return compare(subject, sign, self._overall(subject, bound.symbol))
            case "PERIOD":
                return self._in_time(subject, sign, bound.meaning)
        number = bound.meaning or Number(0, 1, number_of(bound))
        is_dated = self._schema.is_temporal(subject) or self._schema.is_year(subject)
        if is_dated and is_year(Number(0, 1, number.value)) and not isinstance(subject, Bucket):
            return self._in_time(subject, sign, year_period(number))
        require(not self._schema.is_temporal(subject))
        if self._schema.is_text(subject):
            require(sign == "=" and bound.symbol == "NUMBER")
            return compare(subject, sign, str(number.value))
        return number_test(self._schema, subject, sign, [number], ranged=False)

    def _share_values(self, *terms: Term) -> bool:
        mine, its = (set(self._schema.profile(ref).values) for ref in find(ColumnRef, *terms)[:2])
        return bool(mine & its)

    def _with_value(self, subject: Term, sign: str, stored: Any) -> Condition:
        require(isinstance(stored, Stored) and stored.column == subject)
        require(sign == "=" or self._schema.column(stored.column).order)
        # A spelling that the user did not type comes from the data, and stays out of prompts.
        is_private = fold(stored.value) not in fold(self._sheet.message.text)
        values = [Constant(value=v, private=is_private) for v in (stored.value, *stored.variants)]
        return one_of(subject, values) if sign == "=" else compare(subject, sign, values[0])

    def _overall(self, subject: Term, which: str) -> Nested:
        require(self._is_amount(subject) if which == "average" else is_per_row(subject))
        function: Any = {"latest": "max", "earliest": "min", "average": "mean"}[which]
        table = next(iter(tables_of(subject)), self._sheet.home)
        return Nested(
            reading=Reading(table=table, measures=(Aggregate(function=function, of=subject),))
        )

    def _in_time(self, subject: Any, sign: str, period: Period) -> Condition:
        subject = subject.of if isinstance(subject, Bucket) else subject
        require(self._schema.is_time(subject))
        if sign != "=" and self._year:
            period = anchored(self._sheet, period, self._year)
        found = period_test(self._sheet, subject, "" if sign == "=" else sign, [period], False)
        if found is None:
            raise Senseless
        return found[0]


def number_of(tree: Tree) -> int | float:
    if tree.symbol == "NUMBER":
        number: Number = tree.meaning
        return number.value
    require(tree.symbol.isdigit())
    return int(tree.symbol)


def listed(more: Tree) -> list[Tree]:
    return [tree for tree in more.walk() if tree.symbol != "stop"]


def _aggregate(term: Term, how: Tree) -> Aggregate:
    if how.symbol != "percentile":
        return Aggregate(function=_FUNCTIONS.get(how.symbol, how.symbol), of=term)
    rank = number_of(how.children[0])
    require(0 < rank < 100)
    return Aggregate(function="percentile", of=term, fraction=rank / 100)


def _round_width(width: float) -> int | float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    power = 10 ** math.floor(math.log10(width))
    nearest: int | float = min((1, 2, 5, 10), key=lambda step: abs(math.log(step * power / width)))
    return nearest * power  # type: ignore[no-any-return]
