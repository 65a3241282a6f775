"""Read back the grey line, which `query/describe.py` writes.

Each rule is one of its templates, with a function that builds the part or returns None. A letter in
braces stands for text that the rules of that letter read.
"""

import datetime as dt
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, get_args

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.language.grammar.comparisons import all_of
from nl2viz_widget.language.grammar.measures import COUNT, is_nested
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.dates import calendar_names
from nl2viz_widget.query.describe import Wording, unit_name
from nl2viz_widget.query.kinds import kind_of
from nl2viz_widget.query.normalize import normalize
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
    Grain,
    Missing,
    Nested,
    Not,
    OneOf,
    Order,
    Reading,
    Related,
    SpelledTime,
    Term,
    Window,
)  # fmt: skip
from nl2viz_widget.query.walk import find, is_aggregated, is_per_row, tables_of
from nl2viz_widget.semantics.implied import date_of_parts, full_name, spelled_time

Rule = tuple[str, Callable[..., Any]]
_FUNCTIONS = {
    "number of distinct": "count_distinct", "count of": "count", "sum of": "sum", "average": "mean",
    "minimum": "min", "maximum": "max", "median": "median", "standard deviation of": "stddev",
}  # fmt: skip
_WINDOWS = {"running total of": "running_total", "growth in": "growth", "change in": "change"}
_OPERATORS = {"+": "+", "−": "-", "×": "*", "/": "/"}
_SIGNS = {"=": "=", "≠": "!=", "<": "<", "≤": "<=", ">": ">", "≥": ">="}
_SEARCHES = {"contains": "contains", "starts with": "starts", "ends with": "ends"}
_CUTS = {"top": True, "bottom": False, "latest": True, "earliest": False}
_UNITS = ("year", "quarter", "month", "week", "day", "hour")
_CYCLES: dict[str, Grain] = {"month": "month_of_year", "quarter": "quarter_of_year"}
_SLOT = re.compile(r"\{(\w)\}")
_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?(e[-+]\d\d)?")
MOST_PARTS = 40


def restated(text: str, schema: Schema, home: str) -> Reading | None:
    """The reading whose grey line is this text, with its columns in `home` or near it."""
    if text.count(",") + text.count(" and ") > MOST_PARTS:
        return None
    with suppress(NL2VizError):
        reading: Reading | None = _Rules(schema, home).read("r", text)
        source = schema.source
        if reading and Wording(normalize(reading, source), source).description() == text:
            return reading
    return None


class _Rules:
    def __init__(self, schema: Schema, home: str) -> None:
        self._schema, self._home = schema, home
        self._tables = list(dict.fromkeys([*schema.near([home]), *schema.tables]))
        self._found: dict[tuple[str, str], Any] = {}
        self._hidden: dict[Term, tuple[Term, ...]] = {}
        self._rules: dict[str, Sequence[Rule]] = {
            "r": self._readings(),
            "t": [*self._summaries(), *self._terms()],
            "T": [
                ("{L} and {t}", lambda others, last: (*others, last)),
                ("{t}", lambda only: (only,)),
            ],
            "L": _lists("t", "L", ", "),
            "c": list(self._conditions()),
            "A": _lists("c", "A", " and "),
            "O": _lists("c", "O", " or "),
            "p": _parts(),
            "P": _lists("p", "P", ", "),
            "n": [("{s}", _number)],
            "u": [(unit + ending, partial(str, unit)) for unit in _UNITS for ending in ("", "s")],
            "b": [("{s}", lambda name: name if name in schema.tables else None)],
        }

    def read(self, kind: str, text: str) -> Any:
        """What the first rule of this kind that fits the whole text builds. `s` is any text."""
        if kind == "s":
            return text
        if (kind, text) not in self._found:
            built = (
                build(*slots)
                for template, build in self._rules[kind]
                for slots in self._fill(_SLOT.split(template), text)
            )
            self._found[kind, text] = next((part for part in built if part is not None), None)
        return self._found[kind, text]

    def _fill(self, template: Sequence[str], text: str) -> Iterator[tuple[Any, ...]]:
        """Each way to read the slots of a template, in which words and slots alternate."""
        if len(template) == 1 or not text.startswith(template[0]):
            yield from [()] if [text] == template else []
            return
        text, rest = text.removeprefix(template[0]), template[2:]
        ends = (
            [m.start() for m in re.finditer(re.escape(rest[0]), text)] if rest[0] else [len(text)]
        )
        for end in ends:
            if end and (part := self.read(template[1], text[:end])) is not None:
                yield from ((part, *others) for others in self._fill(rest, text[end:]))

    def _readings(self) -> list[Rule]:
        heads: list[Rule] = [
            ("{T} by {T}", lambda measures, groups: (groups, measures)),
            ("{t} against {t}", lambda y, x: ((), (x, y))),
            ("{L} and {n} more", lambda *_: ((), ())),
            ("{T}", lambda terms: ((), terms) if is_aggregated(*terms) else (terms, ())),
        ]
        return [
            *((head, lambda *s, b=build: self._reading((), *b(*s))) for head, build in heads),
            *(
                (head + ", {P}", lambda *s, b=build: self._reading(s[-1], *b(*s[:-1])))
                for head, build in heads
            ),
        ]

    def _reading(self, parts: Sequence[dict[str, Any]], groups: Any, measures: Any) -> Reading:
        fields: dict[str, Any] = {"dimensions": groups, "measures": measures, "conditions": ()}
        for part in parts:
            fields |= part | {"conditions": fields["conditions"] + part.get("conditions", ())}
        reading = Reading(table=self._home, **fields)
        summaries = find(Aggregate, reading)
        tables = [*(a.rows_of for a in summaries if a.rows_of), *tables_of(*measures, *groups)]
        hidden = next((self._hidden[a] for a in summaries if a in self._hidden), ())
        return reading.but(table=next(iter(tables), self._home), hidden_dimensions=hidden)

    def _summaries(self) -> Iterator[Rule]:
        yield "{s}", self._column
        yield "count of rows", lambda: COUNT
        yield "number of {b}", lambda table: COUNT.but(rows_of=table)
        for words, function in _FUNCTIONS.items():
            yield words + " {t}", partial(self._summary, function)
            yield words + " {t} per {T}", partial(self._summary, function)
        yield "P{n} of {t}", lambda n, of: Aggregate(function="percentile", of=of, fraction=n / 100)
        yield "{t} ({c})", lambda of, test: of.but(only=test) if isinstance(of, Aggregate) else None
        yield "share with {c}", partial(_share, COUNT)
        yield "share of {t} with {c}", _share
        yield "share of {t}", partial(_window, "share")
        yield "share of {t} in each {T}", lambda of, _: _window("share", of)
        yield "{n}-{s} moving average of {t}", lambda n, _, of: _window("moving_average", of, n)
        for words, window in _WINDOWS.items():
            yield words + " {t}", partial(_window, window)
            yield words + " {t} over {n} periods", partial(_window, window)

    def _terms(self) -> Iterator[Rule]:
        for grain in get_args(Grain):
            yield unit_name(grain) + " of {t}", partial(self._bucket, grain)
        yield "days from {t} to {t}", lambda start, end: _arithmetic("-", end, start)
        for sign, operator in _OPERATORS.items():
            yield f"{{t}} {sign} {{t}}", partial(_arithmetic, operator)
            yield (
                f"{{t}} {sign} {{n}}",
                lambda t, n, o=operator: _arithmetic(o, t, Constant(value=n)),
            )
        yield (
            "{t} in bins of {n}",
            lambda term, width: Bin(binned=term, width=width) if width > 0 else None,
        )
        yield "({t})", lambda term: term if isinstance(term, Arithmetic) else None
        yield "({r})", lambda reading: Nested(reading=reading)
        yield "{n} {u} ago", lambda count, unit: _ago(count, unit, start=False)
        yield "the start of this {u}", partial(_ago, 0)
        yield "the start of the {u} {n} {u} ago", lambda unit, count, _: _ago(count, unit)

    def _conditions(self) -> Iterator[Rule]:
        yield "not ({c})", lambda test: Not(negated=test)
        yield "{t} is missing", lambda term: Missing(missing=term)
        yield "{t} is not missing", lambda term: Not(negated=Missing(missing=term))
        yield "with {b}", lambda table: Related(related=table)
        yield "with {b} ({A})", lambda table, tests: Related(related=table, where=(all_of(tests),))
        yield "with no {s}", lambda rest: _not(self.read("c", f"with {rest}"))
        yield (
            "{t} in {t}",
            lambda term, of: OneOf(term=term, options=of) if isinstance(of, Nested) else None,
        )
        yield "{t} in ({s})", self._one_of
        yield "{t} not in ({s})", lambda term, values: _not(self._one_of(term, values))
        for words, operator in _SEARCHES.items():
            yield f"{{t}} {words} “{{s}}”", partial(_search, operator)
        for sign, operator in _SIGNS.items():
            yield f"{{t}} {sign} {{s}}", partial(self._comparison, operator)
        yield "{t}", lambda term: self._comparison("=", term, "True")
        yield "({c} or {O})", lambda first, others: AnyOf(any_of=(first, *others))
        yield "{c} and {A}", lambda first, others: AllOf(all_of=(first, *others))

    def _column(self, name: str) -> Term | None:
        schema = self._schema
        table, _, own = name.rpartition(".")
        owners = [(t, name) for t in self._tables] + [(table, own)] * (table in schema.tables)
        for table, column in owners:
            if column in schema.tables[table].column:
                ref = ColumnRef(table=table, column=column)
                return (schema.is_numeric(ref) and spelled_time(schema, ref)) or ref
        if name == "date":
            return date_of_parts(schema, self._home)
        people = (t for t in self._tables if name == "name" or t.casefold().startswith(name[:-1]))
        return (
            next(filter(None, (full_name(schema, table) for table in people)), None)
            if name.isalpha()
            else None
        )

    def _summary(self, function: Any, of: Term, units: tuple[Term, ...] = ()) -> Term | None:
        summary = Aggregate(function=function, of=of)
        fits = "count" in function or not self._schema.is_text(of)
        if not fits or is_nested(summary) != bool(units) or find(Nested, of):
            return None
        self._hidden |= {summary: units} if units else {}
        return summary

    def _bucket(self, grain: Grain, of: Term) -> Term | None:
        clock = spelled_time(self._schema, of) if isinstance(of, ColumnRef) else None
        if clock and grain != "hour_of_day":
            return None
        time = clock or of if isinstance(of, ColumnRef | SpelledTime) else None
        return Bucket(of=time, grain=grain) if time and self._schema.is_temporal(time) else None

    def _comparison(self, operator: Any, left: Term, text: str) -> Condition | None:
        left = _cycled(left, text)
        right = self._value(left, text) or self.read("t", text)
        if right is None:
            return None
        test = Compare(left=left, operator="=" if operator == "!=" else operator, right=right)
        return Not(negated=test) if operator == "!=" else test

    def _one_of(self, term: Term, text: str) -> Condition | None:
        values = text.split(", ")
        term = _cycled(term, values[0])
        options = [self._value(term, value) for value in values]
        return OneOf(term=term, options=tuple(filter(None, options))) if all(options) else None

    def _value(self, of: Term, text: str) -> Constant | None:
        """The value that a term can have and that is written so."""
        source = self._schema.source
        kind, value = kind_of(of, source), _number(text)
        if isinstance(of, Bucket) and text in (names := calendar_names(of.grain)):
            return Constant(value=names.index(text) + 1)
        if kind == "boolean":
            return Constant(value=text == "True") if text in ("True", "False") else None
        if kind == "text" and isinstance(of, ColumnRef):
            stored = source.find_values([text], [of.table])
            return (
                Constant(value=text)
                if any((hit.column, hit.value) == (of.column, text) for hit in stored)
                else None
            )
        if kind in ("date", "datetime") and re.fullmatch(r"\d{4}-\d\d-\d\d( [\d:]+)?", text):
            with suppress(ValueError):
                return Constant(value=(dt.datetime if " " in text else dt.date).fromisoformat(text))
        is_dated = kind in ("date", "datetime") and not isinstance(of, Bucket)
        return None if value is None or is_dated else Constant(value=value)


def _lists(one: str, many: str, joint: str) -> list[Rule]:
    return [
        (f"{{{one}}}{joint}{{{many}}}", lambda first, rest: (first, *rest)),
        (f"{{{one}}}", lambda only: (only,)),
    ]


def _parts() -> list[Rule]:
    """What follows the subject, each as fields of the reading."""
    rules: list[Rule] = [
        ("without repeats", lambda: {"distinct": True}),
        ("first {n}", lambda count: {"limit": int(count)} if count >= 1 else None),
        ("sorted by {t}, ascending", lambda key: {"order": (Order(by=key),)}),
        ("sorted by {t}, descending", lambda key: {"order": (Order(by=key, descending=True),)}),
    ]
    for word, descending in _CUTS.items():
        rules.append((word + " {n} by {t}", lambda n, key, d=descending: _cut(d, n, None, key)))
        rules.append((word + " {n} in each {t} by {t}", partial(_cut, descending)))
    return [*rules, ("{c}", lambda test: {"conditions": (test,)})]


def _cut(descending: bool, count: float, within: Term | None, key: Term) -> dict[str, Any] | None:
    order = (Order(by=key, descending=descending),)
    return {"limit": int(count), "limit_within": within, "order": order} if count >= 1 else None


def _number(text: str) -> int | float | None:
    if not _NUMBER.fullmatch(text):
        return None
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _arithmetic(operator: Any, left: Term, right: Term) -> Term | None:
    fits = isinstance(right, Constant) or is_per_row(left) == is_per_row(right)
    return Arithmetic(operator=operator, left=left, right=right) if fits else None


def _window(window: Any, of: Term, periods: float = 1) -> Term | None:
    return Window(window=window, of=of, periods=int(periods)) if periods >= 1 else None


def _share(whole: Term, test: Condition) -> Term | None:
    return _arithmetic("/", whole.but(only=test), whole) if isinstance(whole, Aggregate) else None


def _ago(count: float, unit: Any, start: bool = True) -> Term | None:
    return Ago(count=int(count), unit=unit, start=start) if 0 <= count <= 1000 else None


def _search(operator: Any, term: Term, text: str) -> Condition:
    return Compare(left=term, operator=operator, right=Constant(value=text))


def _cycled(term: Term, value: str) -> Term:
    """The "month" that is compared with a name such as March is the month of the year."""
    cycle = _CYCLES.get(getattr(term, "grain", ""))
    return term.but(grain=cycle) if cycle and value in calendar_names(cycle) else term


def _not(test: Condition | None) -> Condition | None:
    return test and Not(negated=test)
