"""Link words to a network's own attributes, nodes and values."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from nl2viz_widget.language.network.mentions import (
    CERTAIN,
    COLUMN,
    DATA,
    GUESSED,
    Mention,
    phrases,
)
from nl2viz_widget.networks.measures import Measures
from nl2viz_widget.networks.names import plain
from nl2viz_widget.text.spelling import find, near_spellings, singular, split_name
from nl2viz_widget.text.tokens import Token, fold

MOST_CATEGORIES = 5000
_LONGEST_NAME = 16
# Attributes whose names are also the words for what they set.
_STYLE_WORDS = ("channel", "part")


class Links:
    def __init__(self, message: str, tokens: Sequence[Token], measures: Measures) -> None:
        self._message, self._tokens, self._measures = message, tokens, measures
        self._attributes = [c for c in measures.columns() if not c.is_metric]

    def typed(self, start: int, end: int) -> str:
        if end - start == 1 and self._tokens[start].kind == "quoted":
            return self._tokens[start].text
        return self._message[self._tokens[start].start : self._tokens[end - 1].end]

    def _spans(self) -> Iterator[tuple[int, int, str]]:
        tokens = self._tokens
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _LONGEST_NAME, len(tokens)) + 1):
                yield start, end, self.typed(start, end)

    def _is_trimmed(self, start: int, end: int) -> bool:
        return "mark" not in (self._tokens[start].kind, self._tokens[end - 1].kind)

    def columns(self) -> Iterator[Mention]:
        names = {"".join(split_name(c.name)): c.name for c in reversed(self._attributes)}
        exact = {c.name for c in self._attributes}
        for start, end, typed in self._spans():
            name = typed if typed in exact else None
            if name is None and self._is_trimmed(start, end):
                name = names.get("".join(split_name(typed)))
            if name is None:
                continue
            kind = phrases().get(tuple(singular(t.text) for t in self._tokens[start:end]), [""])[0]
            # In "colour by size", only the second word is an attribute.
            is_style = kind in (*_STYLE_WORDS, "filler") and not self._is_object(start, end)
            yield Mention(start, end, "column", name, DATA if is_style else COLUMN)

    def _is_object(self, start: int, end: int) -> bool:
        around = [
            self._tokens[max(start - 2, 0) : start],
            self._tokens[start - 1 : start],
            self._tokens[end : end + 1],
        ]
        found = [phrases().get(tuple(t.text for t in side), ("", ""))[:2] for side in around]
        after_by = ("link", "by") in found[:2] and self._tokens[start - 1].text != "で"
        quoted = self._tokens[start].kind == "quoted"
        return after_by or quoted or found[2][0] == "compare"

    def data(self, eager: bool) -> Iterator[Mention]:
        """Nodes and values. Unless `eager`, a word of the lexicon wins over one spelled alike."""
        names = self._measures.names
        for start, end, typed in self._spans():
            key, rank = plain(typed), CERTAIN if eager else DATA
            nodes = names.by_name.get(key, [])
            exact = [node for node in nodes if typed in (names.labels[node], names.reference(node))]
            values = self._values.get(key, [])
            values = [pair for pair in values if pair[1] == typed] or values
            spelled = bool(exact) or any(value == typed for _, value in values)
            if not (spelled or self._is_trimmed(start, end)):
                continue
            # A bare number is a node only where the sentence needs one.
            if end - start == 1 and self._tokens[start].kind == "number":
                continue
            if not spelled and key.isdigit():
                continue
            if spelled and start and typed != typed.lower():
                rank = CERTAIN
            if nodes and (not values or exact or plain(names.labels[nodes[0]]) == key):
                yield Mention(start, end, "node", tuple(exact or nodes), rank)
            elif values := values or self._values.get(singular(key), []):
                yield Mention(start, end, "value", tuple(values), rank)

    @cached_property
    def _values(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for column in self._attributes:
            if column.kind != "category" or (
                column.name in ("id", "label") and column.of == "node"
            ):
                continue
            values = [
                value for value in self._measures.values(column).tolist() if isinstance(value, str)
            ]
            if len(distinct := dict.fromkeys(values)) <= MOST_CATEGORIES:
                for value in distinct:
                    found[plain(value)].append((column.name, value))
        return dict(found)

    def guesses(self, runs: Sequence[tuple[int, int]]) -> Iterator[Mention]:
        """For words left over: synonyms and slips for attributes, and parts of longer names."""
        words = [singular(token.text) for token in self._tokens]
        by_meaning = {
            meaning: column.name
            for column in self._attributes
            for start, end, meaning in find("synonym", split_name(column.name))
            if end - start == len(split_name(column.name))
        }
        for start, end, meaning in find("synonym", words):
            if meaning in by_meaning:
                yield Mention(start, end, "column", by_meaning[meaning], GUESSED)
        for start, end in runs:
            if part := self._part_of_name(start, end):
                yield part
            for at in range(start, end):
                yield from self._respelled(at, words[at])

    def _respelled(self, at: int, word: str) -> Iterator[Mention]:
        holders = [c.name for c in self._attributes if word in split_name(c.name)]
        if len(holders) == 1 and word.isascii():
            yield Mention(at, at + 1, "column", holders[0], GUESSED)
        known = {p[0]: found[:2] for p, found in phrases().items() if len(p) == 1 and len(p[0]) > 4}
        known |= {plain(column.name): ("column", column.name) for column in self._attributes}
        # A capital marks a name, which is never a slip for a common word.
        if len(word) > 4 and (not at or self.typed(at, at + 1).islower()):
            for spelling in near_spellings(self._tokens[at].text, list(known))[:1]:
                yield Mention(at, at + 1, *known[spelling], GUESSED)

    def _part_of_name(self, start: int, end: int) -> Mention | None:
        typed = fold(self.typed(start, end))
        if len(typed) < (3 if typed.isascii() else 2):
            return None
        part = re.compile(rf"(?<![a-z0-9]){re.escape(typed)}(?![a-z0-9])")
        labels = self._measures.names.labels
        if nodes := [node for node, label in enumerate(labels) if part.search(fold(label))]:
            return Mention(start, end, "node", tuple(nodes), DATA)
        pairs = [
            pair for its in self._values.values() for pair in its if part.search(fold(pair[1]))
        ]
        return Mention(start, end, "value", tuple(pairs), DATA) if len(pairs) == 1 else None

    def nearest(self, typed: str) -> list[str]:
        """Names that the user may have meant."""
        from rapidfuzz import fuzz, process

        values = [value for pairs in self._values.values() for _, value in pairs]
        own = [column.name for column in self._measures.columns()]
        names = list(dict.fromkeys([*own, *self._measures.names.labels, *values]))
        found = process.extract(
            typed, names, scorer=fuzz.ratio, processor=fold, score_cutoff=65, limit=3
        )
        return [name for name, _, _ in found if fold(name) != fold(typed)]
