"""Find the cheapest reading among all the ways to cover a message with mentions.

A first cover is chosen around each likely table. The best is then improved one mention at a time.
Parsing only adds cost, so a change whose links alone cost more than the best is never parsed.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from nl2viz_widget.language.grammar.implied import revenue_mentions
from nl2viz_widget.language.grammar.parser import parse
from nl2viz_widget.language.grammar.restated import restated
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Entity, Mention, table_of
from nl2viz_widget.language.link.row import Question
from nl2viz_widget.query.reading import Bucket, Nested
from nl2viz_widget.query.walk import find, is_aggregated
from nl2viz_widget.text.tiling import tile

MOST_STARTS = 5
MOST_PARSES = 150

Cover = tuple[Mention, ...]


class Search:
    def __init__(self, question: Question, mentions: Sequence[Mention]) -> None:
        self._question = question
        mentions = [*mentions, *revenue_mentions(question, mentions)]
        self._mentions = sorted(mentions, key=lambda mention: mention.cost)
        self._starting: dict[int, list[Mention]] = defaultdict(list)
        for mention in self._mentions:
            self._starting[mention.start].append(mention)
        self._sheets: dict[Cover, Sheet] = {}

    def ranked(self) -> list[Sheet]:
        """Every reading that was parsed, the best first."""
        length = len(self._question.message.tokens)
        starts = [self._parse(self._cover(0, length, table), table) for table in self._homes()]
        for start in sorted(starts, key=lambda sheet: sheet.cost)[:2]:
            self._improve(start)
        sheets = sorted(self._sheets.values(), key=lambda sheet: sheet.cost)
        if sheet := _as_grey_line(sheets[0]):
            return [sheet]
        if _is_unsure(sheets[0]):
            sheets[0].doubt("unsure")
        return sheets

    def _homes(self) -> list[str]:
        schema, previous = self._question.schema, self._question.previous
        gains: dict[str, dict[int, float]] = defaultdict(dict)
        for mention in self._mentions:
            if table := table_of(mention):
                for at in range(mention.start, mention.end):
                    gains[table].setdefault(at, weights.UNKNOWN - mention.cost)
        tables = sorted(gains, key=lambda t: (-round(sum(gains[t].values()), 6), schema.place[t]))
        first = [previous.table] if previous else []
        return list(dict.fromkeys([*first, *tables]))[:MOST_STARTS] or [next(iter(schema.tables))]

    def _cover(self, start: int, end: int, home: str) -> Cover:
        """The cheapest mentions that tile these tokens."""

        def cost(mention: Mention) -> float:
            return mention.cost + weights.ELSEWHERE * (table_of(mention) not in (None, home))

        return tuple(tile(end, start, self._starting.__getitem__, cost))

    def _parse(self, cover: Cover, home: str) -> Sheet:
        if cover not in self._sheets:
            sheet = self._sheets[cover] = parse(self._question, cover, home)
            previous = self._question.previous
            if previous and sheet.reading and sheet.reading.table != previous.table:
                sheet.cost += weights.GAP
        return self._sheets[cover]

    def _improve(self, sheet: Sheet) -> None:
        while True:
            start = sheet
            for mention in self._mentions:
                bound = min(other.cost for other in self._sheets.values()) + weights.TIE
                if mention in sheet.mentions or len(self._sheets) >= MOST_PARSES:
                    continue
                for cover in self._with(mention, sheet):
                    if sum(part.cost for part in cover) < bound:
                        sheet = min(sheet, self._parse(cover, sheet.home), key=lambda s: s.cost)
            if sheet is start:
                return

    def _with(self, mention: Mention, sheet: Sheet) -> Iterator[Cover]:
        """The cover with this mention in it; then with it wherever the same words recur."""
        before = tuple(other for other in sheet.mentions if other.end <= mention.start)
        after = tuple(other for other in sheet.mentions if other.start >= mention.end)
        left = before[-1].end if before else 0
        right = after[0].start if after else len(self._question.message.tokens)
        home = table_of(mention) or sheet.home
        cover = (*before, *self._cover(left, mention.start, home), mention)
        cover += (*self._cover(mention.end, right, home), *after)
        yield cover
        if (echoed := tuple(self._echo(other, mention) for other in cover)) != cover:
            yield echoed

    def _echo(self, other: Mention, mention: Mention) -> Mention:
        words = self._question.message.singulars
        if words[other.start : other.end] != words[mention.start : mention.end]:
            return other
        alike = (
            rival
            for rival in self._starting[other.start]
            if rival.end == other.end and _meaning(rival) == _meaning(mention)
        )
        return next(alike, other)


def _as_grey_line(parsed: Sheet) -> Sheet | None:
    """The message as a grey line, unless it reads as well as an everyday question."""
    reading = restated(parsed.message.text.strip(), parsed.schema, parsed.tables[0])
    if not reading or not parsed.reading:
        return None
    is_same = (reading.measures, set(reading.dimensions)) == (
        parsed.reading.measures,
        set(parsed.reading.dimensions),
    )
    is_long = reading.conditions or reading.order or reading.limit or reading.hidden_dimensions
    if is_aggregated(*reading.measures):
        is_meant = bool(is_long or (not parsed.follows and (is_same or find(Bucket, reading))))
    else:
        # "Revenue by region, channel = Online" asks for sums, and not for the rows.
        is_listed = len(reading.dimensions) > 2 and not reading.measures
        is_whole = not reading.dimensions and not reading.measures
        is_meant = any((reading.distinct, is_whole, is_long and is_listed, find(Nested, reading)))
    if not is_meant:
        return None
    if set(reading.dimensions) == set(parsed.reading.dimensions) and not reading.hidden_dimensions:
        # The line does not say which keys tell namesakes apart, or which way the joins go.
        keys = tuple(filter(parsed.schema.is_identifier, parsed.reading.hidden_dimensions))
        reading = reading.but(hidden_dimensions=keys, via=parsed.reading.via)
    return Sheet(
        parsed.question, [], reading.table, reading=reading, stands_alone=True, is_restated=True
    )


def _is_unsure(sheet: Sheet) -> bool:
    """In a database, some column is always a little like what was said."""
    if sheet.doubts or len(sheet.tables) < 2:
        return False
    names = [m for m in sheet.mentions if table_of(m) and sheet.text(m).isascii()]
    # A table that a verb names is only the way of a join: "assigned to".
    names = [
        m for m in names if not (isinstance(m, Entity) and sheet.message.is_participle(m.start))
    ]
    looseness = sum(max(name.cost - weights.LOOSE, 0) for name in names)
    return sheet.guessing > weights.MOST_GUESSING or looseness > weights.MOST_LOOSENESS


def _meaning(mention: Mention) -> object:
    return type(mention), table_of(mention), getattr(mention, "term", None)
