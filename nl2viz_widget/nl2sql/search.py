"""Lexical search over short texts, such as names, whose words are run together or inflected."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

# A term inside a longer one ("language" in "countrylanguage"), or an abbreviation of it.
PARTIAL_MATCH = 0.5
SHORTEST_PART = 4

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(rf"[{_CJK}]+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z{_CJK}]+")
_ENDING = re.compile(r"(?<=\w{3})(ies|ied|ing|es|ed|(?<!s)s|e|y)$")
# Words that say how to ask or draw, and nothing of the subject.
FILLER = frozenset(
    re.findall(
        r"\w+",
        """a about all also an and any are as asc ascending at average axis bar be between both by
        can chart compare could desc descending did different display distribution do does draw
        each for from give graph has have high histogram how i in is it least list low many me
        more most much my no not number of on or pie please plot return s scatter show sort than
        that the their them there these they this those to total using versus visualize want was
        were what when where which who whose with x y you""",
    )
)


@lru_cache(maxsize=20_000)
def terms(text: str) -> frozenset[str]:
    """Stems of words; for Chinese and Japanese, pairs of characters."""
    found: set[str] = set()
    for piece in _PIECE.findall(unicodedata.normalize("NFKC", text)):
        if re.match(f"[{_CJK}]", piece):
            found.update(piece[at : at + 2] for at in range(max(len(piece) - 1, 1)))
        elif (word := piece.casefold()) not in FILLER:
            found.add(_ENDING.sub("", word))
    return frozenset(found)


def scores(documents: Mapping[str, Mapping[str, float]], query: Iterable[str]) -> dict[str, float]:
    """Each document gives its terms weights. A rare term counts for more."""
    holders: dict[str, dict[str, float]] = defaultdict(dict)
    for name, weights in documents.items():
        for term, weight in weights.items():
            holders[term][name] = weight
    total = dict.fromkeys(documents, 0.0)
    for term in sorted(set(query)):
        matches = dict(holders.get(term, {}))
        for other in holders if len(term) >= SHORTEST_PART else ():
            if term in other or (len(other) >= SHORTEST_PART - 1 and term.startswith(other)):
                for name, weight in holders[other].items():
                    matches[name] = max(matches.get(name, 0), PARTIAL_MATCH * weight)
        for name, weight in matches.items():
            total[name] += weight * math.log(1 + len(documents) / len(matches))
    return total


def best(texts: Iterable[str], query: Iterable[str], most: int) -> list[str]:
    """The texts that share a term with the query, the closest first."""
    found = scores({text: dict.fromkeys(terms(text), 1.0) for text in texts}, query)
    return sorted(filter(found.__getitem__, found), key=lambda text: -found[text])[:most]
