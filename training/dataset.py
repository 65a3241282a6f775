"""The corpus as examples, with some sources held out whole."""

import random
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from nl2viz_widget.query.describe import Wording
from training.corpus import Described, Line, read_sources
from training.examples import IGNORED, Example, examples_of, labelled_lines
from training.templates import Templates

# One source in this many is held out, to calibrate on.
HELD_OUT = 16
# For each line of the corpus, this many are made from its label, and from templates.
RESTATED = 0.05
TEMPLATED = 0.35


def is_held_out(source: Described) -> bool:
    return zlib.crc32(source.lines[0].question.encode()) % HELD_OUT == 0


def varied_sources(path: Path) -> Iterator[Described]:
    """As in a notebook, a lone frame is often just `df`, or has unrelated ones beside it."""
    chance, sources = random.Random(path.name), list(read_sources(path))
    for source in sources:
        luck, other = chance.random(), chance.choice(sources)
        if len(source.tables) == 1 and luck < 0.35:
            source = source.renamed("df")
        elif len(source.tables) == len(other.tables) == 1 and luck < 0.41:
            source = source.beside(other)
        yield source


def examples_in(path: Path) -> tuple[list[Example], list[Example], Counter[str]]:
    """Those to train on, those held out, and the labels that could not be used."""
    parts: tuple[list[Example], list[Example]] = ([], [])
    faults: Counter[str] = Counter()
    chance = random.Random(path.name)
    marks_asides = "[[" in path.read_text(encoding="utf-8")
    for source in varied_sources(path):
        for example in examples_of(source, chance, faults):
            parts[is_held_out(source)].append(example if marks_asides else _unmarked(example))
        if not is_held_out(source):
            made = replace(source, lines=list(_made_lines(source, chance)))
            for example in examples_of(made, chance, Counter()):
                parts[0].append(example if marks_asides else _unmarked(example))
    return *parts, faults


def _unmarked(example: Example) -> Example:
    return replace(example, asides=example.asides * 0 + IGNORED)


def _made_lines(source: Described, chance: random.Random) -> Iterator[Line]:
    yield from _grey_lines(source, chance)
    for _ in range(3):
        yield from Templates(source, chance).lines(round(len(source.lines) * TEMPLATED / 3))


def _grey_lines(source: Described, chance: random.Random) -> Iterator[Line]:
    """Some of the labels, asked in the words that say how a question was read."""
    picked = [line for line in source.lines if chance.random() < RESTATED]
    for line in picked:
        label = line.label.partition("; chart ")[0]
        for labelled in labelled_lines(
            replace(source, lines=[Line(line.question, label, False)]), Counter()
        ):
            if reading := labelled.after.reading:
                yield Line(Wording(reading, source).description(), label, False)
