"""Guesses that make a believable wrong chart. A reading that rests on one is offered, not drawn."""

from collections.abc import Iterator

from rapidfuzz.distance import OSA

from nl2viz_widget.language.decide.candidates import Candidate, Pool
from nl2viz_widget.language.decide.evidence import Evidence
from nl2viz_widget.language.read.likeness import SAID, strength
from nl2viz_widget.language.read.nodes import Node
from nl2viz_widget.query.reading import Bucket
from nl2viz_widget.query.walk import find as find_terms
from nl2viz_widget.text.spelling import find, has_trait, root, split_name
from nl2viz_widget.text.vectors import rank

# A word that is this common is meant as it is spelled.
COMMON = 20_000
# A value that is only like a word in meaning must be this like it, or its reading this sure.
SYNONYMOUS = 0.45
CERTAIN = 0.9


def objections(candidate: Candidate, pool: Pool, evidence: Evidence) -> Iterator[str]:
    if candidate.sheet:
        return
    words = [node.words[0] for node in pool.graph.of_kind("WORD")]
    for node in evidence.added(candidate):
        at = int(strength(node.likeness).argmax())
        if _is_false_friend(words[at], node):
            yield "a word that is spelled like another"
        if node.kind == "COLUMN" and _is_other_concept(words[at], node):
            yield "one quantity for another"
        if node.kind == "VALUE" and _is_guessed(words[at], node, candidate):
            yield "a value that is not said"
    if evidence.drops_condition(candidate):
        yield "a condition left out"
    if _lacks_period(candidate, pool):
        yield "another period"


def _is_false_friend(word: str, node: Node) -> bool:
    """Ireland is no slip for Iceland, nor religion for region."""
    if not word.isascii() or len(node.words) != 1 or root(word) == root(name := node.words[0]):
        return False
    are_common = all((rank(text) or COMMON) < COMMON for text in (word, name))
    is_extended = word.startswith(name[:-1]) or name.startswith(word)
    return are_common and not is_extended and len(name) > 5 and OSA.distance(word, name) <= 2


def _is_other_concept(word: str, node: Node) -> bool:
    """The word is one that nothing else stands in for, such as profit, and the name lacks it."""
    said, named = (
        {meaning for _, _, meaning in find("synonym", split_name(text))}
        for text in (word, " ".join(node.words))
    )
    is_strict = any(has_trait(meaning, "strict") for meaning in said - named)
    return is_strict and node.likeness[:, SAID].max() < 0.5


def _is_guessed(word: str, node: Node, candidate: Candidate) -> bool:
    is_said = node.likeness[:, SAID].max() > 0.3 or node.strength > SYNONYMOUS
    is_coded = len("".join(node.words)) <= 4 or word.isascii() != "".join(node.words).isascii()
    return not (is_said or is_coded) and candidate.confidence < CERTAIN


def _lacks_period(candidate: Candidate, pool: Pool) -> bool:
    """A month was asked for, and the data has only years."""
    schema, reading = pool.question.schema, candidate.reading
    is_missing = any(doubt.trouble == "no time" for doubt in pool.parsed.doubts)
    is_yearly = any(map(schema.is_year, reading.dimensions)) and not find_terms(Bucket, reading)
    return is_missing and is_yearly
