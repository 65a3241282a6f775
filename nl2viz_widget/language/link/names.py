"""Link words to the names of tables and columns, as people say them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Entity, Mention, Thing
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.sources.catalog import Table
from nl2viz_widget.text.spelling import (
    Words,
    find,
    has_trait,
    near_spellings,
    root,
    rules,
    singular,
    split_name,
)

# In a wide catalog one word may be part of hundreds of names. The closest are enough.
MOST_LINKS_OF_A_SPAN = 24
MOST_SINGLED_OUT = 4
MOST_NAMES_TRIED = 200


@dataclass(eq=False)
class Name:
    """One spelling, and each table or column that has it."""

    words: Words
    owners: list[tuple[str, str | None]]


class Hit(NamedTuple):
    """Tokens `start` up to `end` of the message stand for these words of a name."""

    start: int
    end: int
    places: frozenset[int]
    cost: float


class NameIndex:
    def __init__(self, catalog: Sequence[tuple[str, Words]]) -> None:
        names: dict[Words, Name] = {}
        self.exact: dict[str, list[tuple[str, str | None]]] = defaultdict(list)
        for table, columns in catalog:
            for column in (None, *columns):
                spelling = table.rpartition(".")[2] if column is None else column
                words = _unglue(split_name(spelling))
                names.setdefault(words, Name(words, [])).owners.append((table, column))
                self.exact[spelling.casefold()].append((table, column))
        self._keys: dict[str, list[tuple[Name, frozenset[int]]]] = defaultdict(list)
        for name in names.values():
            for key, places in _keys_of(name.words):
                self._keys[key].append((name, frozenset(places)))
        self._spellings = [key for key in self._keys if key.isalpha()]

    def link(self, message: Message) -> list[Mention]:
        hits: dict[Name, list[Hit]] = defaultdict(list)
        for start, end, key, cost in self._keys_in(message):
            for name, places in self._keys.get(key, ()):
                hits[name].append(Hit(start, end, places, cost))
        spans: dict[tuple[int, int], dict[tuple[str, str | None], tuple[float, bool]]]
        spans = defaultdict(dict)
        # Where a word is part of very many names, only those that other words also hit are tried.
        likeliest = sorted(hits, key=lambda name: _unsaid(name, hits[name]))[:MOST_NAMES_TRIED]
        for name in likeliest:
            for run in _runs(name, hits[name], message):
                for owner in name.owners:
                    cost = run.cost + _omissions(name.words, run.places, *owner)
                    best = spans[run.start, run.end]
                    if cost < best.get(owner, (weights.WORST_LINK,))[0]:
                        best[owner] = cost, run.cost >= weights.TYPO
        for start, end, spelling in message.spellings():
            for owner in self.exact.get(spelling, ()):
                spans[start, end][owner] = 0.0, False
        # The tables that some words single out are the likeliest to hold the common names too.
        named: set[str] = set()
        for best in spans.values():
            least = min(best.values(), default=None)
            closest = [table for (table, _), fit in best.items() if fit == least]
            named.update(closest if len(closest) <= MOST_SINGLED_OUT else ())
        return [
            _mention(span, *owner, *best[owner])
            for span, best in spans.items()
            for owner in sorted(best, key=lambda o: (o[0] not in named, best[o][0]))[
                :MOST_LINKS_OF_A_SPAN
            ]
        ]

    def _keys_in(self, message: Message) -> Iterator[tuple[int, int, str, float]]:
        words = message.singulars
        for start, end, meaning in find("synonym", words):
            yield start, end, f"={meaning}", weights.SYNONYM
        for start, end, meaning in find("hint", words):
            yield start, end, meaning, weights.HINTED
            yield start, end, f"={meaning}", weights.HINTED
        for at, word in enumerate(words):
            yield at, at + 1, word, weights.INFLECTED
            if message.tokens[at].kind == "word":
                yield from _compounds(message, at)
                if not message.is_grammar(at):
                    yield from ((at, at + 1, *key) for key in self._variants(message, at))

    def _variants(self, message: Message, at: int) -> Iterator[tuple[str, float]]:
        """The keys of which a word may be a derivation, the long form, a slip or the start."""
        word = message.singulars[at]
        yield f"~{root(word)}", weights.DERIVED
        for length in range(3, min(len(word) - 2, 8)):
            if not message.is_known_word(word[:length]):
                yield word[:length], weights.ABBREVIATED
        if word in self._keys or message.is_known(at):
            return
        yield from ((spelling, weights.TYPO) for spelling in near_spellings(word, self._spellings))
        for spelling in message.respellings(at):
            for _, _, meaning in find("hint", [singular(spelling)]):
                yield meaning, weights.HINTED + weights.GAP
        if len(word) >= 3:
            yield from ((s, weights.HINTED) for s in self._spellings if s.startswith(word))


def _compounds(message: Message, at: int) -> Iterator[tuple[int, int, str, float]]:
    """The words from here on, run together and as initials."""
    words = message.singulars
    for end in range(at + 2, min(at + 4, len(words)) + 1):
        if all(token.kind == "word" for token in message.tokens[at:end]):
            yield at, end, "".join(words[at:end]), weights.JOINED
            if end - at > 2 and not (message.is_grammar(at) or message.is_grammar(end - 1)):
                yield at, end, "^" + "".join(w[0] for w in words[at:end]), weights.ABBREVIATED


def name_index(tables: Mapping[str, Table]) -> NameIndex:
    return _index(tuple(sorted((name, tuple(table.column)) for name, table in tables.items())))


@lru_cache(maxsize=8)
def _index(catalog: tuple[tuple[str, Words], ...]) -> NameIndex:
    return NameIndex(catalog)


@lru_cache(maxsize=50_000)
def _unglue(words: Words) -> Words:
    """Split "fname" and "customerid", and leave "paid" whole."""
    parts: list[str] = []
    for word in words:
        tail = next((t for t in rules("tails") if word.endswith(t) and word != t), "")
        head = word.removesuffix(tail)
        glued = tail and (len(head) > 2 or len(tail) > 3) and not Message.is_known_word(word)
        parts += [singular(head), tail] if glued else [word]
    return tuple(parts)


def _keys_of(words: Words) -> Iterator[tuple[str, range]]:
    for at, word in enumerate(words):
        yield word, range(at, at + 1)
        if word.isascii():
            yield f"~{root(word)}", range(at, at + 1)
            # The word may be the initials of what is said.
            yield f"^{word}", range(at, at + 1)
            if at and words[at - 1].isascii():
                yield words[at - 1] + word, range(at - 1, at + 1)
    if len(words) > 2 and all(word.isascii() for word in words):
        yield "".join(words), range(len(words))
        yield "".join(word[0] for word in words), range(len(words))
    for start, end, meaning in find("synonym", words):
        yield f"={meaning}", range(start, end)


def _runs(name: Name, hits: list[Hit], message: Message) -> Iterator[Hit]:
    """Each chain of neighbouring hits on different words of the name."""
    hits += _initials(name, hits, message)
    runs: dict[tuple[int, int, frozenset[int]], float] = {}
    for hit in sorted(hits, key=lambda hit: hit.start):
        grown = [hit]
        for (start, end, places), cost in runs.items():
            if not 0 <= hit.start - end <= 3 or places & hit.places or len(runs) > 200:
                continue
            gap = message.singulars[end : hit.start]
            spelled = {at for at, word in enumerate(name.words) if word in gap} - hit.places
            if not message.only_joins(end, hit.start):
                continue
            reordered = min(hit.places) < max(places)
            if reordered and not gap and message.tokens[end].kind == "character":
                continue
            extra = weights.GAP * bool(gap) + weights.REORDERED * reordered
            grown.append(
                Hit(start, hit.end, places | hit.places | spelled, cost + hit.cost + extra)
            )
        for run in grown:
            runs[run[:3]] = min(run.cost, runs.get(run[:3], weights.UNKNOWN))
    for (start, end, places), cost in runs.items():
        if len(places) == len(name.words) or message.can_name_part(start, end):
            yield Hit(start, end, places, cost)


def _unsaid(name: Name, hits: Sequence[Hit]) -> int:
    return len(name.words) - len({place for hit in hits for place in hit.places})


def _initials(name: Name, hits: list[Hit], message: Message) -> list[Hit]:
    """Beside another word of the name, letters are enough: "fname", "ww gross"."""
    return [
        Hit(hit.start - 1, hit.start, frozenset([place]), weights.JOINED)
        for hit in hits
        if hit.start
        and (place := min(hit.places) - 1) >= 0
        and not message.only_joins(hit.start - 1, hit.start)
        and _abbreviates(message, hit.start - 1, name.words[place])
    ]


def _abbreviates(message: Message, at: int, word: str) -> bool:
    said = message.singulars[at]
    if len(word) <= 2:
        return said.startswith(word)
    letters = iter(word)
    is_short = 1 < len(said) <= 4 and said[0] == word[0] and not message.is_grammar(at)
    return is_short and all(letter in letters for letter in said)


def _omissions(words: Words, said: frozenset[int], table: str, column: str | None) -> float:
    """The cost of the words of a name that the user left out."""
    if len(said) == len(words):
        return 0.0
    implied = split_name(table) if column else ()
    costs = {at: _lightness(word, at, implied) for at, word in enumerate(words)}
    for start, end, meaning in find("trait", words):
        if meaning == "generic" and end - start > 1:
            costs.update(dict.fromkeys(range(start, end), weights.OMITS_GENERIC / (end - start)))
    weighty = [at for at, cost in costs.items() if cost is None]
    # The head of "date of birth" comes before its joiner; that of "birth date" comes last.
    joiner = next((at for at in range(1, len(words)) if has_trait(words[at], "joiner")), len(words))
    head = max((at for at in weighty if at < joiner), default=None)
    if head is not None and has_trait(words[head], "serial") and len(weighty) > 1:
        head = weighty[1]
    total = 0.0
    for at, cost in costs.items():
        if at in said:
            continue
        if cost is None:
            generic_head = has_trait(words[max(said)], "generic") and max(said) > at
            cost = weights.OMITS_HEAD if at == head and not generic_head else weights.OMITS_MODIFIER
            cost /= 1 if words[at].isascii() else 2
        total += cost
    if column and all(words[at] in implied for at in said):
        total += weights.OMITS_GENERIC
    return total


def _lightness(word: str, at: int, implied: Words) -> float | None:
    """What it costs to leave out a word that people do leave out."""
    if word in implied or has_trait(word, "joiner"):
        return weights.INFLECTED
    if (at and has_trait(word, "unit")) or (len(word) == 1 and word.isascii() and word.isalpha()):
        return weights.OMITS_UNIT
    if has_trait(word, "label"):
        return weights.OMITS_GENERIC - weights.JOINED
    return weights.OMITS_GENERIC if has_trait(word, "generic") else None


def _mention(
    span: tuple[int, int], table: str, column: str | None, cost: float, loose: bool
) -> Mention:
    if column is None:
        return Entity(*span, table, cost=weights.TABLE + cost, loose=loose)
    term = ColumnRef(table=table, column=column)
    return Thing(*span, term, cost=weights.NAME + cost, loose=loose)
