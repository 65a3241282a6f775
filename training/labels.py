"""Parse the corpus's labels into the reader's trees. `corpus/FORMAT.md` has their grammar."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from nl2viz_widget.language.link.mentions import Number, Period, Text
from nl2viz_widget.language.link.row import Question
from nl2viz_widget.language.read.literals import Literal
from nl2viz_widget.language.read.nodes import Stored
from nl2viz_widget.language.read.syntax import CHARTS, CUTS, FACTORS, SUMMARIES, WINDOWS, Tree
from nl2viz_widget.query.reading import Arithmetic, ColumnRef
from nl2viz_widget.semantics.implied import implied_columns

_CALL = re.compile(r"(\w+)\((.*)\)")
_TOP = re.compile(r"(?:([\d.]+)(%?) )?(desc|asc)(?: by (.+?))?(?: each (.+))?")
_COMPARISON = re.compile(r"(.+?) ?(!=|>=|<=|=|>|<| contains | starts ) ?(.+)")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_SEPARATORS = {"y": ", ", "by": ", ", "per": ", ", "where": " & "}
DEFAULT = Tree("default")


class BadLabel(Exception):
    """The label breaks the format, or names what its source or its question does not hold."""


def atoms_of(label: str) -> Iterator[tuple[str, str]]:
    """The keyword and the text of each measure, grouping, condition or other clause."""
    for clause in label.split("; "):
        keyword, _, rest = clause.strip().partition(" ")
        for text in split(rest, _SEPARATORS.get(keyword, "\n")):
            yield keyword, text


def split(text: str, separator: str) -> list[str]:
    """Split outside brackets."""
    parts, depth, start = [], 0, 0
    for at, character in enumerate(text):
        depth += (character in "({[") - (character in ")}]")
        if not depth and at >= start and text.startswith(separator, at):
            parts.append(text[start:at].strip())
            start = at + len(separator)
    return [*parts, text[start:].strip()]


def _call(text: str) -> tuple[str, list[str]]:
    match = _CALL.fullmatch(text)
    is_whole = match and all(len(split(text, f" {sign} ")) == 1 for sign in "+-*/")
    return (match[1], split(match[2], ", ")) if match and is_whole else ("", [text])


def _operation(text: str) -> tuple[str, str, str] | None:
    """The operator that is applied last, between its two sides."""
    for signs in ("+-", "*/"):
        options = [(split(text, f" {sign} "), sign) for sign in signs]
        options = [(sides, sign) for sides, sign in options if len(sides) > 1]
        if options:
            sides, sign = min(options, key=lambda option: len(option[0][-1]))
            return f" {sign} ".join(sides[:-1]), sign, sides[-1]
    return _operation(text[1:-1]) if text[:1] + text[-1:] == "()" else None


class Labels:
    def __init__(self, question: Question, literals: Sequence[Literal], label: str) -> None:
        self._schema, self._message, self._literals = question.schema, question.message, literals
        schema = question.schema
        # A name that two tables have is taken from the table that the label says most about.
        self._tables = sorted(
            schema.tables,
            key=lambda t: -sum(name in label for name in (t, *schema.tables[t].column)),
        )
        self._implied = {t: dict(implied_columns(schema, t)) for t in self._tables}

    def clause(self, keyword: str, text: str) -> Tree:
        readers: dict[str, Callable[[str], Tree]] = {
            "y": self._measure, "by": self._group, "per": self._group, "where": self._test,
        }  # fmt: skip
        if keyword in readers:
            return Tree(keyword, (readers[keyword](text),))
        if keyword in ("top", "sort") and (match := _TOP.fullmatch(text)):
            return self._ranking(keyword, *match.groups())
        if (keyword, text in CHARTS, text in WINDOWS) in (("chart", 1, 0), ("calc", 0, 1)):
            return Tree(text)
        if keyword == "calc" and text.startswith("moving"):
            return Tree("moving", (self._size(text[7:]),))
        raise BadLabel(f"clause {keyword} {text}")

    def _ranking(self, keyword: str, *parts: Any) -> Tree:
        count, percent, direction, key, within = parts
        by = DEFAULT
        if key:
            name, _ = _call(key)
            is_measure = key == "count" or name in (*SUMMARIES, "count", "rate", "percentile")
            is_measure = is_measure or (_operation(key) and "(" in key[1:])
            by = Tree("measured", (self._measure(key),)) if is_measure else self._grouped(key)
        if keyword == "sort" and not count:
            return Tree("sort", (Tree(direction), by))
        size = Tree("percent", (self._size(count),)) if percent else self._size(count)
        return Tree(
            "top", (Tree(direction), size, by, self._grouped(within) if within else DEFAULT)
        )

    def _grouped(self, text: str) -> Tree:
        return Tree("grouped", (self._group(text),))

    def _size(self, text: str | None) -> Tree:
        return self._number(text, ("1",)) if text else DEFAULT

    def _number(self, text: str, keywords: Sequence[str] = ()) -> Tree:
        if not _NUMBER.fullmatch(text):
            raise BadLabel(f"number {text}")
        for literal in self._literals:
            if isinstance(literal, Number):
                fraction = literal.value / 100 if literal.unit == "percent" else None
                if float(text) in (literal.value, fraction):
                    return Tree("NUMBER", meaning=literal)
        if text in keywords:
            return Tree(text)
        return Tree("NUMBER", meaning=Number(0, 0, float(text) if "." in text else int(text)))

    def _column(self, text: str) -> Any:
        for table in self._tables:
            name = text.removeprefix(f"{table}.")
            if name in self._schema.tables[table].column:
                return ColumnRef(table=table, column=name)
            if name[:1] == "@" and name[1:] in self._implied[table]:
                return self._implied[table][name[1:]]
        return None

    def _operand(self, text: str, *then: Tree) -> Tree:
        if column := self._column(text):
            return Tree("COLUMN", then, column)
        if not (operation := _operation(text)):
            if then or not _NUMBER.fullmatch(text):
                raise BadLabel(f"column {text}")
            return self._number(text, FACTORS)
        left, right = self._operand(operation[0]), self._operand(operation[2])
        for implied in self._implied.values():
            revenue = implied.get("revenue")
            sides = {revenue.left, revenue.right} if isinstance(revenue, Arithmetic) else None
            if operation[1] == "*" and sides == {left.meaning, right.meaning}:
                return Tree("COLUMN", then, revenue)
        return Tree(f"row{operation[1]}", (left, right, *then))

    def _measure(self, text: str) -> Tree:
        name, (first, *rest) = _call(text)
        if text == "count" or (name == "count" and first not in self._schema.tables):
            return Tree("count")
        if name == "count":
            return Tree("TABLE", meaning=first)
        if name == "rate":
            return Tree("rate", (self._test(first),))
        if name in ("gain", "gain_pct") and rest:
            return Tree(name, (self._measure(first), self._operand(_call(rest[0])[1][0])))
        if name in (*SUMMARIES, "percentile"):
            return self._summary(first, Tree(name, tuple(map(self._size, rest))))
        if operation := _operation(text):
            return Tree(operation[1], (self._measure(operation[0]), self._measure(operation[2])))
        return self._number(text, FACTORS)

    def _summary(self, text: str, how: Tree) -> Tree:
        if text == "@each":
            return Tree("each", (how,))
        if self._is_measure(text):
            return Tree("of_groups", (self._measure(text), how))
        return self._operand(text, how)

    def _is_measure(self, text: str) -> bool:
        functions = "|".join((*SUMMARIES, "count", "rate", "percentile"))
        return not self._column(text) and bool(re.search(rf"^count\b|\b({functions})\(", text))

    def _group(self, text: str) -> Tree:
        name, (first, *rest) = _call(text)
        if text in self._schema.tables and (len(self._tables) > 1 or not self._column(text)):
            return Tree("TABLE", meaning=text)
        if name == "split":
            return Tree("split", (self._test(first),))
        if self._is_measure(text):
            return Tree("measured", (self._measure(text),))
        if name == "bands":
            return self._operand(
                first, Tree("bands", (_chain([self._bound(n, None) for n in rest]),))
            )
        if name in ("bin", "quantiles") and rest:
            cut = Tree("width" if name == "bin" else name, (self._size(rest[0]),))
            return self._operand(first, cut)
        return (
            self._operand(first, Tree(name)) if name in CUTS else self._operand(text, Tree("plain"))
        )

    def _test(self, text: str) -> Tree:
        first, *others = split(text, " or ")
        if others and all(
            _COMPARISON.fullmatch(side) or _call(side)[0] for side in (first, *others)
        ):
            return Tree("or", (self._test(first), self._test(" or ".join(others))))
        name, (argument, *_) = _call(text)
        if name in ("has", "no") and argument in self._schema.tables:
            return Tree("has" if name == "has" else "lacks", (Tree("TABLE", meaning=argument),))
        if name in ("missing", "present"):
            return self._operand(argument, Tree(name))
        if not (match := _COMPARISON.fullmatch(text)):
            raise BadLabel(f"condition {text}")
        return self._comparison(*(part.strip() for part in match.groups()))

    def _comparison(self, left: str, sign: str, right: str) -> Tree:
        column = self._column(left)
        if sign in ("contains", "starts"):
            return self._operand(
                left, Tree(sign, (Tree("TEXT", meaning=Text(0, 0, right.strip('"'))),))
            )
        if answer := self._answer(column, sign, right):
            return self._operand(left, answer)
        first, *more = (self._bound(text, column) for text in split(right, "|"))
        if sign not in ("=", "!="):
            predicate = Tree(sign, (first,))
        elif first.symbol == "VALUE":
            return first._replace(children=(Tree(sign, (_chain(more),)),))
        else:
            predicate = Tree(sign, (first, _chain(more)))
        if self._is_measure(left):
            return Tree("having", (self._measure(left), predicate))
        if _call(left)[0] in CUTS:
            return Tree("cut", (self._group(left), predicate))
        return self._operand(left, predicate)

    def _answer(self, column: Any, sign: str, right: str) -> Tree | None:
        answers = self._schema.answers(column) if column and sign in ("=", "!=") else None
        spelled = [str(answer and answer.value).casefold() for answer in answers or ()]
        if right.casefold() not in spelled:
            return None
        return Tree("yes" if spelled.index(right.casefold()) == (sign == "=") else "no")

    def _bound(self, text: str, column: Any) -> Tree:
        if isinstance(column, ColumnRef) and self._schema.is_text(column):
            values = {value.casefold(): value for value in self._schema.profile(column).values}
            if value := values.get(text.strip('"').casefold()):
                return Tree("VALUE", meaning=Stored(column, value))
        if text in ("latest", "earliest", "average"):
            return Tree(text)
        if text.startswith("{"):
            return self._period(text[1:-1])
        if other := self._column(text):
            return Tree("COLUMN", meaning=other)
        return self._number(text, ("0", "1"))

    def _period(self, words: str) -> Tree:
        start = self._message.text.casefold().find(words.casefold())
        tokens = self._message.tokens

        def overlap(period: Period) -> int:
            first, last = tokens[period.start].start, tokens[period.end - 1].end
            return min(last, start + len(words)) - max(first, start)

        periods = [literal for literal in self._literals if isinstance(literal, Period)]
        best = max(periods, key=overlap, default=None)
        if best and (overlap(best) > len(words) / 2 if start >= 0 else len(periods) == 1):
            return Tree("PERIOD", meaning=best)
        if words.rstrip("年度").isdigit():
            return self._number(words.rstrip("年度"))
        raise BadLabel(f"period {words}")


def _chain(bounds: Sequence[Tree]) -> Tree:
    return bounds[0]._replace(children=(_chain(bounds[1:]),)) if bounds else Tree("stop")
