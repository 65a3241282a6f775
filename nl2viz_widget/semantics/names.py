"""What a column's name says of its numbers, in any language: an amount, a measurement or a code.

Where the lexicon lacks the name's head word, its vector decides. `training/names.py` fits those
weights on what the corpus sums and what it averages.
"""

from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path

import numpy as np

from nl2viz_widget.text.spelling import has_trait, root, rules, split_name, traits
from nl2viz_widget.text.tokens import words as words_of
from nl2viz_widget.text.vectors import Floats, name_words, phrase_vectors
from nl2viz_widget.text.vocabulary import lexicon

WEIGHTS = Path(__file__).with_name("names.npy")
# The odds of a sum, past which an unknown name is summed. A wrong total misleads more than a mean.
LEAST_ODDS = 1.5


@lru_cache(maxsize=10_000)
def names_amount(name: str) -> bool:
    """Whether a group's value is the sum of its rows' values, and not their mean."""
    words = split_name(name)
    if "intensive" in traits(name) and not has_trait(words[0], "summed"):
        return False
    if "additive" in traits(_head(name)) or (words and has_trait(words[0], "summed")):
        return True
    return bool(np.exp(features_of(name) @ _weights()) > LEAST_ODDS)


def features_of(name: str) -> Floats:
    vectors = phrase_vectors([name_words(name), (_head(name),)])
    return np.concatenate([vectors.ravel(), ["additive" in traits(name), 1]])


def _head(name: str) -> str:
    """The "latency" of `request_latency_ms`, and the "sales" of `sales_in_2024`."""
    words = list(takewhile(lambda word: not has_trait(word, "joiner"), name_words(name)))
    telling = [word for word in words if not (has_trait(word, "unit") or word.isdigit())]
    return (telling or words or [""])[-1]


@cache
def _weights() -> Floats:
    return np.asarray(np.load(WEIGHTS))


def names_identifier(name: str) -> bool:
    """Whether the name says outright that the column holds ids or codes."""
    words = split_name(name) or ("",)
    if any(has_trait(word, "identifier") for word in (words[-1], "".join(words[-2:]))):
        return True
    return (len(words) > 1 and has_trait(words[-1], "serial")) or has_trait(words[0], "postal")


def is_opposite(word: str, flag: str) -> bool:
    """Whether a word says that a flag is off: "died" of `survived`, "inactive" of `is_active`."""
    roots = set(map(root, split_name(flag)))
    negated = (
        word.removeprefix(prefix) for prefix in rules("negations") if word.startswith(prefix)
    )
    pairs = lexicon("opposite").phrases
    mine = {(entry.kind, entry.meaning) for entry in pairs.get(words_of(word), ())}
    its = {(e.kind, e.meaning) for name in name_words(flag) for e in pairs.get(words_of(name), ())}
    is_paired = any(kind == other and side != end for kind, side in mine for other, end in its)
    return root(word) not in roots and (is_paired or any(root(rest) in roots for rest in negated))
