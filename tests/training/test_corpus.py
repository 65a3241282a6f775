"""The corpus still parses into trees of today's grammar, and the weights still fit that grammar."""

import random
from collections import Counter

import numpy as np
import pytest

from nl2viz_widget.language.read.decode import WEIGHTS
from nl2viz_widget.language.read.graph import RELATIONS
from nl2viz_widget.language.read.network import SYMBOL_ROWS
from nl2viz_widget.language.read.syntax import KEYWORDS
from training.corpus import FOLDER, read_sources
from training.examples import examples_of
from training.templates import Templates


@pytest.mark.parametrize("name", ["a1", "h1", "j1", "k1"])
def test_nearly_every_label_becomes_an_example(name):
    faults, lines, examples = Counter(), 0, 0
    for source in list(read_sources(FOLDER / f"{name}.txt"))[:2]:
        source.lines += Templates(source, random.Random(0)).lines(10)
        lines += len(source.lines)
        examples += len(list(examples_of(source, random.Random(0), faults)))
    assert len(faults) <= 0.05 * lines, list(faults)
    assert examples >= 0.9 * lines


def test_the_weights_fit_the_grammar():
    with np.load(WEIGHTS) as weights:
        rows = {name: weights[name].shape[1] for name in ("keywords", "symbols", "relations")}
    assert rows == {"keywords": len(KEYWORDS), "symbols": SYMBOL_ROWS, "relations": RELATIONS}
