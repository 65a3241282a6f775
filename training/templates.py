"""Plain questions from templates. They teach what is regular, such as comparisons and negation.

A phrase is words with the clauses of its label. Phrases are joined to each other, and to the
corpus's own questions, whose wording is far more varied.
"""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.semantics.implied import revenue
from nl2viz_widget.text.spelling import split_name
from nl2viz_widget.text.vectors import name_words, phrase_vectors, similarity, word_vectors
from training.corpus import Described, Line
from training.labels import atoms_of

_SUMMARIES = {
    "avg": "average {}|avg {}|mean {}|{} on average|typical {}|the average of {}",
    "sum": "total {}|sum of {}|{} totals|combined {}",
    "median": "median {}",
    "max": "max {}|maximum {}|peak {}",
    "min": "min {}|minimum {}",
    "std": "standard deviation of {}|std of {}",
}
_COUNTS = "count|number of rows|how many {}|number of {}|{} count|count of {}|how many {} are there"
_OPERATIONS = {
    "/": "{} / {}|ratio of {} to {}|{} divided by {}|{} to {} ratio|{} as a share of {}",
    "-": "{} minus {}|difference between {} and {}|gap between {} and {}|{} - {}|{} less {}",
    "*": "{} times {}|{} * {}",
    "+": "{} plus {}|{} + {}",
}
_BY = "by {}|by {}|by {}|per {}|for each {}|across {}|in each {}|grouped by {}|broken down by {}"
_SERIES = "and {}|split by {}|coloured by {}|colored by {}|stacked by {}|, one colour per {}"
_GRAINS = {
    "year": "by year|per year|yearly|each year|annually",
    "quarter": "by quarter|quarterly",
    "month": "by month|per month|monthly|each month",
    "week": "by week|weekly|per week",
    "day": "by day|daily|per day",
    "weekday": "by weekday|by day of the week",
    "month_of_year": "by month of the year|by calendar month",
    "weekend": "weekends vs weekdays|on weekdays and weekends",
}
_COMPARISONS = {
    ">": "over {}|above {}|more than {}|> {}|greater than {}|exceeding {}",
    "<": "under {}|below {}|less than {}|< {}|lower than {}|fewer than {}",
    ">=": "at least {}|{} or more|>= {}|{}+|{} and up|no less than {}",
    "<=": "at most {}|{} or less|<= {}|up to {}|no more than {}",
}
_OPPOSITES = {">": "<=", "<": ">=", ">=": "<", "<=": ">"}
_KEEP = "where|with|for those with|only where|, only|, just those with|when|, keep only|if"
_DROP = "excluding|, leaving out those with|, ignore|, drop anything with|except where|, remove"
_IN = "in {}|for {}|, only {}|, just {}|, {} only|among {}"
_OUT = (
    "excluding {}|without {}|except {}|, not {}|other than {}"
    "|, leave out {}|, drop {}|apart from {}"
)
_YEARS = {
    "{c} = {a}": "in {a}|for {a}|during {a}|{a}|, {a} only",
    "{c} != {a}": "excluding {a}|except {a}",
    "{c} >= {a}": "since {a}|from {a} on|{a} onwards",
    "{c} > {a}": "after {a}",
    "{c} < {b}": "before {b}|prior to {b}",
    "{c} <= {b}": "up to {b}|through {b}|until {b}",
    "{c} >= {a} & {c} <= {b}": "from {a} to {b}|{a}-{b}|between {a} and {b}",
    "{c} = {a}|{b}": "in {a} and {b}",
    "{c} = latest": "in the latest year|, most recent year",
}
_MONTHS = "January February March April May June July August September October November December"
_SORTS = {
    "desc": ", sorted descending|from high to low|, largest first"
    "|. Order the y-axis from high to low"
    "|, and sort by the total in descending order|, rank by the value in desc",
    "asc": ", sorted ascending|from low to high|, smallest first"
    "|. Sort the Y axis in ascending order"
    "|, and list the values from low to high",
    "asc by {}": "in alphabetical order|, sorted by {} ascending"
    "|. Show the x-axis in ascending order"
    "|, and order the bars from A to Z|, list the names in asc order",
    "desc by {}": ", sorted by {} descending|. Order the X axis in descending order"
    "|, and rank the bars' names from Z to A|, with the x-axis from high to low",
}
_ASIDES = (
    "in green|with a dark theme|, title it Overview|, hide the legend|with value labels|in pastel"
    " colours|, bigger font|with a log scale|, no gridlines|and add a trend line"
    "|, rotate the labels"
    "|with a mean line|, make it wider|with markers|, semi-transparent|, format as dollars"
)
_FOREIGN = (
    "loyal|new|premium|urgent|diabetic|electric|organic|foreign|retired|married|remote|vegan"
    "|damaged|insured|rural|student|veteran|senior|inactive|verified|imported|delayed|flagged|gold"
    "|wholesale|discounted|licensed|unpaid|indoor|pregnant|certified|seasonal|freelance|luxury|good"
    "|refunded|Ireland|Ohio|Peru|Lisbon|Toronto|Kenya|Android|Visa|Nike|Toyota|Scandinavia|Mumbai"
)


class Phrase(NamedTuple):
    words: str = ""
    atoms: tuple[tuple[str, str], ...] = ()

    def then(self, other: "Phrase") -> "Phrase":
        gap = "" if other.words[:1] in ",." else " "
        return Phrase(f"{self.words}{gap}{other.words}".strip(), self.atoms + other.atoms)

    def line(self, follows: bool = False) -> Line:
        label = "; ".join(f"{keyword} {text}" for keyword, text in self.atoms)
        return Line(self.words.lstrip(",. "), label, follows)


def _phrase(words: str, **clauses: str) -> Phrase:
    return Phrase(
        words, tuple(atom for k, text in clauses.items() for atom in atoms_of(f"{k} {text}"))
    )


class Templates:
    """A template that finds no column to fit raises IndexError, as `random.choice` does."""

    def __init__(self, source: Described, chance: random.Random) -> None:
        self._source, self._chance = source, chance
        self._schema = schema = Columns(source)
        self._table = chance.choice(list(source.tables))
        near = [self._table, *(key.target for key in source.keys if key.table == self._table)]
        columns = [ref for table in dict.fromkeys(near) for ref in schema.columns(table)]
        own = schema.columns(self._table)
        self._numbers = [ref for ref in own if schema.is_quantity(ref)]
        self._texts = [ref for ref in columns if schema.is_text(ref) and not schema.yes(ref)]
        self._flags = [ref for ref in own if schema.yes(ref)]
        self._dates = [ref for ref in own if schema.is_temporal(ref)]
        self._years = [ref for ref in own if schema.is_year(ref)] or self._dates[:1]
        self._groups = [*self._texts, *self._flags, *filter(schema.is_discrete, own)]

    def lines(self, count: int) -> Iterator[Line]:
        for _ in range(count):
            try:
                yield from self._dialogue()
            except IndexError:
                continue

    def _dialogue(self) -> list[Line]:
        first = self._pick(
            [self._summary] * 4 + [self._rows, self._ranking] + [self._written] * 3
        )()
        if self._chance.random() < 0.07:
            return self._lacking(first)
        last = self._pick([self._filter] * 5 + [self._aside, Phrase, Phrase])()
        if last.atoms and self._chance.random() < 0.3:
            return [first.line(), Phrase(last.words, first.atoms + last.atoms).line(follows=True)]
        if last.atoms and self._chance.random() < 0.15:
            last = last.then(self._filter())
        return [first.then(last).line()]

    def _lacking(self, first: Phrase) -> list[Line]:
        """A condition that nothing in the source is like."""
        word = self._say(_FOREIGN)
        texts = [
            text for (_, name), p in self._source.profiles.items() for text in (name, *p.values)
        ]
        known = phrase_vectors([name_words(text) for text in texts if isinstance(text, str)])
        if similarity(known, word_vectors([word.lower()])).max() > 0.4:
            return []
        things = self._say("{}|ones|items|people|cases", " ".join(name_words(self._table)))
        wording = (
            _IN
            if word.istitle()
            else "for {0} {1}|of {0} {1}|, only the {0} {1}|, {0} only|excluding {0} {1}"
        )
        words, label = self._say(wording, word, things), f"none({word})"
        if self._chance.random() < 0.3:
            return [first.line(), Line(words.lstrip(", "), label, True)]
        return [Line(first.then(Phrase(words)).words, label, False)]

    def _pick(self, options: list) -> Callable:
        return self._chance.choice(options)

    def _say(self, wordings: str, *parts: object, **named: object) -> str:
        return self._chance.choice(wordings.split("|")).format(*parts, **named)

    def _column(self, options: list[ColumnRef]) -> tuple[str, str, ColumnRef]:
        """How it is said, how a label writes it, and the column."""
        ref = self._chance.choice(options)
        spoken = ref.column if self._chance.random() < 0.3 else " ".join(name_words(ref.column))
        if len(spoken) > 5 and self._chance.random() < 0.04:
            at = self._chance.randrange(1, len(spoken))
            spoken = spoken[:at] + spoken[at + 1 :]
        is_shared = sum(ref.column in table.column for table in self._source.tables.values()) > 1
        if is_shared and ref.table != self._table:
            spoken = f"{' '.join(name_words(ref.table))} {spoken}"
        return spoken, f"{ref.table}.{ref.column}" if is_shared else ref.column, ref

    def _written(self) -> Phrase:
        """One of the corpus's own questions, in English and with no condition."""
        lines = [
            line for line in self._source.lines if not line.follows and line.question.isascii()
        ]
        line = self._chance.choice(
            [x for x in lines if x.label[:2] == "y " and "where" not in x.label]
        )
        return Phrase(line.question.rstrip("?."), tuple(atoms_of(line.label)))

    def _measure(self) -> Phrase:
        luck = self._chance.random()
        if (product := revenue(self._schema, self._table)) and self._chance.random() < 0.5:
            sides = (f"{ref.table}.{ref.column}" for ref in (product.left, product.right))
            wording = "revenue|sales|total sales|total revenue|turnover|total spend|amount spent"
            return _phrase(self._say(wording), y=f"sum({' * '.join(sides)})")
        if luck < 0.22:
            things = " ".join(name_words(self._table)) if self._table != "df" else "records"
            count = f"count({self._table})" if self._source.keys else "count"
            return _phrase(
                self._say(_COUNTS if count == "count" else _COUNTS.partition("rows|")[2], things),
                y=count,
            )
        if luck < 0.3:
            spoken, name, ref = self._column(self._flags)
            wording = "{} rate|% {}|share that are {}|percentage of {}|proportion {}"
            return _phrase(
                self._say(wording, spoken), y=f"rate({name} = {self._schema.yes(ref).value})"
            )
        if luck < 0.35:
            spoken, name, _ = self._column(self._texts)
            wording = "number of distinct {}|unique {}|how many different {}"
            return _phrase(self._say(wording, spoken), y=f"distinct({name})")
        if luck < 0.4:
            test = self._comparison()
            wording = self._say("share with {}|% with {}|what percent have {}", test.words)
            return _phrase(wording, y=f"rate({test.atoms[0][1]})")
        return self._summarised(luck)

    def _summarised(self, luck: float) -> Phrase:
        function = self._chance.choice(["avg"] * 4 + ["sum"] * 2 + list(_SUMMARIES))
        spoken, name, ref = self._column(self._numbers)
        if luck > 0.55:
            return _phrase(self._say(_SUMMARIES[function], spoken), y=f"{function}({name})")
        second, other, _ = self._column([number for number in self._numbers if number != ref])
        if luck > 0.5:
            words = self._say(_SUMMARIES[function], f"{spoken} and {second}")
            return _phrase(words, y=f"{function}({name}), {function}({other})")
        sign = self._chance.choice("//--*+")
        words = self._say(_OPERATIONS[sign], spoken, second)
        return _phrase(
            self._say("average {}|mean {}|avg {}", words), y=f"avg({name} {sign} {other})"
        )

    def _grouping(self) -> Phrase:
        luck = self._chance.random()
        if luck < 0.25 and self._dates:
            grain, (spoken, name, _) = self._chance.choice(list(_GRAINS)), self._column(self._dates)
            of = f" of {spoken}" if len(self._dates) > 1 else ""
            return _phrase(self._say(_GRAINS[grain]) + of, by=f"{grain}({name})")
        targets = [key.target for key in self._source.keys if key.table == self._table]
        if luck < 0.55 and targets:
            table = self._chance.choice(targets)
            return _phrase(self._say(_BY, " ".join(split_name(table))), by=table)
        if luck > 0.88:
            return self._bins()
        spoken, name, _ = self._column(self._groups)
        return _phrase(self._say(_BY, spoken), by=name)

    def _bins(self) -> Phrase:
        spoken, name, ref = self._column(self._numbers)
        a, b, c = sorted(self._number(ref) for _ in range(3))
        step = self._chance.choice([2, 5, 10, 12, 25, 50, 100, 1000])
        cuts = {
            f"bin({name}, {step})": "by {0} in bins of {1}|by {0} in steps of {1}"
            "|by {0}, buckets of {1}",
            f"bin({name})": "by {0} group|by {0} band|by {0} range|across {0} buckets",
            f"quantiles({name}, 4)": "by {0} quartile",
            f"quantiles({name}, 10)": "by {0} decile",
            f"split({name} > {b})": "for {0} over {3} vs the rest|for {0} above and below {3}",
            f"bands({name}, {a}, {b}, {c})": "for {0} under {2}, {2}-{3}, {3}-{4} and {4}+"
            "|by {0}: <{2}, {2} to {5}, {3} to {6}, {4} or more"
            "|for {0} 0-{7}, {2}-{5}, {3}-{6} and {4}+",
        }
        cut = self._chance.choice(list(cuts)[: 5 + (0 < a < b - 1 < c - 2)])
        return _phrase(self._say(cuts[cut], spoken, step, a, b, c, b - 1, c - 1, a - 1), by=cut)

    def _summary(self) -> Phrase:
        phrase = self._measure().then(grouping := self._grouping())
        luck = self._chance.random()
        if luck < 0.2:
            spoken, name, _ = self._column(self._groups)
            phrase = phrase.then(_phrase(self._say(_SERIES, spoken), by=name))
        if self._chance.random() < 0.35:
            kind = self._chance.choice(["bar", "bar", "line", "heatmap" if luck < 0.2 else "pie"])
            wording = "{1} chart of {0}|{0} as a {1} chart|{0}, {1}|Draw a {1} chart showing {0}"
            phrase = Phrase(
                self._say(wording, phrase.words, kind), (*phrase.atoms, ("chart", kind))
            )
        if self._chance.random() < 0.2:
            order, name = self._chance.choice(list(_SORTS)), grouping.atoms[0][1]
            words = self._say(_SORTS[order], " ".join(name_words(name)))
            phrase = phrase.then(_phrase(words, sort=order.format(name)))
        return phrase

    def _ranking(self) -> Phrase:
        (spoken, name, _), measure = self._column(self._texts), self._measure()
        count = self._chance.choice([3, 5, 8, 10, 15, 20])
        wordings = {
            f"{count} desc": "top {2} {0} by {1}|the {2} {0} with the highest {1}"
            "|{1} by {0}, top {2}",
            f"{count} asc": "bottom {2} {0} by {1}|the {2} {0} with the lowest {1}",
            "desc": "which {0} has the highest {1}|{0} with the largest {1}",
            "asc": "which {0} has the lowest {1}|{0} with the smallest {1}",
        }
        top = self._chance.choice(list(wordings))
        words = self._say(wordings[top], spoken, measure.words, count)
        return Phrase(words, (*measure.atoms, ("by", name), ("top", top)))

    def _rows(self) -> Phrase:
        spoken, name, ref = self._column(self._numbers)
        second, other, _ = self._column([number for number in self._numbers if number != ref])
        pair = f"raw({name}), raw({other})"
        options = [
            _phrase(
                self._say("histogram of {}|{} histogram", spoken),
                y=f"raw({name})",
                chart="histogram",
            ),
            _phrase(
                self._say("distribution of {}|how is {} distributed", spoken), y=f"raw({name})"
            ),
            _phrase(
                self._say("{} vs {}|{} against {}|relationship between {} and {}", spoken, second),
                y=pair,
            ),
            _phrase(
                self._say("scatter of {} vs {}|scatterplot {} and {}", spoken, second),
                y=pair,
                chart="scatter",
            ),
        ]
        phrase = self._chance.choice(options)
        if self._chance.random() < 0.4:
            spoken, name, _ = self._column(self._groups)
            phrase = phrase.then(_phrase(self._say(f"by {{}}|{_SERIES[7:]}", spoken), by=name))
        return phrase

    def _aside(self) -> Phrase:
        words = self._say(_ASIDES)
        return Phrase(f", [[{words[2:]}]]" if words[0] == "," else f"[[{words}]]")

    def _filter(self) -> Phrase:
        return self._pick(
            [self._values, self._values, self._bounded, self._bounded, self._time, self._flag]
        )()

    def _number(self, ref: ColumnRef) -> int:
        profile = self._schema.profile(ref)
        number = profile.low + (profile.high - profile.low) * self._chance.random() ** 2
        return abs(round(float(f"{number:.2g}")))

    def _comparison(self, negated: bool = False) -> Phrase:
        spoken, name, ref = self._column(self._numbers)
        sign, number = self._chance.choice(list(_COMPARISONS)), self._number(ref)
        words = self._say(
            "{0} {1}|{0} {1}|{0} is {1}|{1} {0}", spoken, self._say(_COMPARISONS[sign], number)
        )
        return _phrase(words, where=f"{name} {_OPPOSITES[sign] if negated else sign} {number}")

    def _bounded(self) -> Phrase:
        luck, (spoken, name, ref) = self._chance.random(), self._column(self._numbers)
        low, high = sorted(self._number(ref) for _ in range(2))
        if luck < 0.12 and low < high:
            words = self._say("with {} between {} and {}|for {} {}-{}", spoken, low, high)
            return _phrase(words, where=f"{name} >= {low} & {name} <= {high}")
        if luck < 0.24:
            wordings = {
                f"{name} != 0": "excluding zero {}|, ignore those with 0 {}",
                f"{name} < 0": "with negative {}",
                f"{name} = 0": "with no {}|with zero {}",
                f"missing({name})": "where {} is missing",
                f"present({name})": "where {} is known|, drop missing {}",
                f"{name} > average": "with above average {}",
            }
            test = self._chance.choice(list(wordings))
            return _phrase(self._say(wordings[test], spoken), where=test)
        return Phrase(self._say(_DROP if luck < 0.45 else _KEEP)).then(
            self._comparison(luck < 0.45)
        )

    def _values(self) -> Phrase:
        spoken, name, ref = self._column(self._texts)
        stored = [value for value in self._schema.profile(ref).values if "|" not in value]
        values = list(
            dict.fromkeys(
                self._chance.choice(stored) for _ in range(self._chance.choice([1, 1, 1, 2, 3]))
            )
        )
        said = self._say("{}|{}|{}", self._chance.choice([" and ", " or ", ", "]).join(values))
        said = said.lower() if len(said) > 3 and self._chance.random() < 0.5 else said
        said = f"{spoken} {said}" if len(said) < 3 or self._chance.random() < 0.15 else said
        sign, wording = self._chance.choice([("=", _IN), ("=", _IN), ("!=", _OUT)])
        return _phrase(self._say(wording, said), where=f"{name} {sign} {'|'.join(values)}")

    def _flag(self) -> Phrase:
        spoken, name, ref = self._column(self._flags)
        is_yes = self._chance.random() < 0.5
        wording = (
            f"{_IN}|where {{}} is true" if is_yes else f"{_OUT}|for non-{{}}|where {{}} is false"
        )
        answer = self._schema.answers(ref)[is_yes]
        return _phrase(self._say(wording, spoken), where=f"{name} = {answer and answer.value}")

    def _time(self) -> Phrase:
        _, name, ref = self._column(self._years[:1])
        profile = self._schema.profile(ref)
        low, high = (int(getattr(end, "year", end)) for end in (profile.low, profile.high))
        a, b = sorted(self._chance.randint(low, high) for _ in range(2))
        if self._schema.is_temporal(ref) and self._chance.random() < 0.4:
            month = self._chance.choice(_MONTHS.split())
            period = self._say("{0} {1}|{0}|Q2 {1}|the last 30 days|last year|{1}-03-15", month, a)
            sign, wording = self._chance.choice(
                [("=", "in"), ("=", "for"), (">=", "since"), ("<", "before"), ("!=", "excluding")]
            )
            return _phrase(f"{wording} {period}", where=f"{name} {sign} {{{period}}}")
        test = self._chance.choice(list(_YEARS)[: 6 if a == b else 8 if ref in self._dates else 9])
        return _phrase(self._say(_YEARS[test], a=a, b=b), where=test.format(c=name, a=a, b=b))
