"""A message as tokens, with what the lexicon knows of each span."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from nl2viz_widget.text.spelling import find, near_spellings, root, rules, singular
from nl2viz_widget.text.tokens import tokenize, words
from nl2viz_widget.text.vocabulary import lexicon

Senses = dict[str, tuple[str, ...]]

# These kinds describe names and values, and are no words of the question's own grammar.
_OF_NAMES = {"synonym", "hint", "trait", "code"}
_OPEN_CLASSES = {"noun", "verb", "about", "side", "unit", "rate"}
_GRAMMAR = {"filler", "link", "stop", "by", "not", "versus", "compare", "ask"}
_LONGEST_NAME = 12


class Message:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize(text)
        self.singulars = ["" if t.kind == "quoted" else singular(t.text) for t in self.tokens]
        self.senses: dict[tuple[int, int], Senses] = defaultdict(dict)
        for match in lexicon("question").matches(self.tokens):
            if match.kind not in _OF_NAMES:
                self._add(*match[:4])
        for start, end, meaning in find("noun", self.singulars):
            self._add(start, end, "noun", meaning)
        for at, token in enumerate(self.tokens):
            is_inflected = self.is_participle(at) and root(token.text) in _verbs()
            if is_inflected or self.singulars[at] in _bare_verbs():
                self._add(at, at + 1, "verb", "any")
        self._covered = {at for start, end in self.senses for at in range(start, end)}

    def _add(self, start: int, end: int, kind: str, meaning: str) -> None:
        senses = self.senses[start, end]
        if meaning not in senses.get(kind, ()):
            senses[kind] = (*senses.get(kind, ()), meaning)

    def quote(self, start: int, end: int) -> str:
        """The words as they were typed."""
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def replace(self, start: int, end: int, text: str) -> str:
        before, after = self.text[: self.tokens[start].start], self.text[self.tokens[end - 1].end :]
        return " ".join(f"{before}{text}{after}".split())

    def spellings(self) -> Iterator[tuple[int, int, str]]:
        """Each span as typed but for its case, since a name may hold any mark."""
        for start, token in enumerate(self.tokens):
            if token.kind == "quoted":
                yield start, start + 1, token.text.casefold()
            for end in range(start + 1, min(start + _LONGEST_NAME, len(self.tokens)) + 1):
                if end - start > 1 or not self.only_joins(start, end):
                    yield start, end, self.quote(start, end).casefold()

    def kinds(self, start: int, end: int) -> set[str]:
        return set(self.senses.get((start, end), ()))

    def ends_with(self, at: int, kind: str, meaning: str = "") -> bool:
        """A phrase of this kind ends just before this token."""
        return any(
            end == at and kind in senses and meaning in ("", *senses[kind])
            for (_, end), senses in self.senses.items()
        )

    def is_grammar(self, at: int) -> bool:
        kinds = self.kinds(at, at + 1)
        return self.tokens[at].kind == "mark" or bool(kinds & _GRAMMAR and "verb" not in kinds)

    def is_closed(self, start: int, end: int) -> bool:
        """The words have a job in the grammar of questions."""
        return bool(self.kinds(start, end) - _OPEN_CLASSES)

    def is_known(self, at: int) -> bool:
        return at in self._covered or self.is_known_word(self.singulars[at])

    @staticmethod
    def is_known_word(word: str) -> bool:
        return (word,) in lexicon("question").phrases

    def is_capitalised(self, at: int) -> bool:
        """It has a capital letter that the start of a sentence does not explain."""
        opens = at == 0 or self.tokens[at - 1].text in ".?!"
        return not opens and self.quote(at, at + 1)[:1].isupper()

    def opens_command(self, at: int) -> bool:
        """A verb would stand here: "show", "and order", "I want to rank"."""
        follows = self.senses.get((at + 1, at + 2), {})
        is_plural = self.singulars[at] != self.tokens[at].text
        if is_plural or at + 1 == len(self.tokens) or follows.keys() & {"by", "stop", "versus"}:
            return False
        before = self.senses.get((at - 1, at), {})
        return at == 0 or "stop" in before or bool({"and", "to"} & set(before.get("link", ())))

    def follows_name(self, at: int) -> bool:
        """A value could stand here however it is spelled: "grade a", "answer is no"."""
        before = self.senses.get((at - 1, at), {})
        closes = at + 1 == len(self.tokens) or bool(self.kinds(at + 1, at + 2) & {"by", "stop"})
        return closes and (not before or "compare" in before or "is" in before.get("link", ()))

    def only_joins(self, start: int, end: int) -> bool:
        """These tokens may stand between two words of one name: "name of the county"."""
        return all(self.tokens[at].text in _joiners() for at in range(start, end))

    def can_name_part(self, start: int, end: int) -> bool:
        """These tokens say enough to stand for a longer name."""
        tokens = self.tokens[start:end]
        if len(tokens) == 1 and (tokens[0].kind == "number" or len(tokens[0].text) == 1):
            return any(find("synonym", self.singulars[start:end])) and not self.is_closed(
                start, end
            )
        edges_join = self.only_joins(start, start + 1) or self.only_joins(end - 1, end)
        kinds = self.kinds(start, end)
        return not edges_join and not kinds & {
            "link",
            "by",
            "not",
            "compare",
            "aggregate",
            "extreme",
        }

    def respellings(self, at: int) -> list[str]:
        """The lexicon's words of which an unknown one may be a slip."""
        token = self.tokens[at]
        if token.kind != "word" or len(token.text) < 5 or self.is_known(at):
            return []
        verbs = near_spellings(root(token.text), list(_verbs())) if self.is_participle(at) else []
        return near_spellings(token.text, _single_words(), most_slips=1) + [
            _verbs()[stem] for stem in verbs
        ]

    def is_participle(self, at: int) -> bool:
        return self.tokens[at].text.endswith(tuple(rules("participles")))


def senses_of(word: str) -> Senses:
    entries = lexicon("question").phrases.get(words(word), ())
    return {entry.kind: (entry.meaning,) for entry in entries if entry.kind not in _OF_NAMES}


def _words_of(kind: str, meaning: str | None = None) -> set[str]:
    return {
        phrase[0]
        for phrase, entries in lexicon("question").phrases.items()
        if len(phrase) == 1
        and any(e.kind == kind and meaning in (None, e.meaning) for e in entries)
    }


@cache
def _bare_verbs() -> set[str]:
    return _words_of("verb")


@cache
def _verbs() -> dict[str, str]:
    return {root(verb): verb for verb in sorted(_bare_verbs())}


@cache
def _joiners() -> set[str]:
    return _words_of("trait", "gap")


@cache
def _single_words() -> list[str]:
    return [phrase[0] for phrase in lexicon("question").phrases if len(phrase) == 1]
