"""Fit the confidence of readings on the sources that were held out, and score the reader there."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.language.decide.candidates import Pool
from nl2viz_widget.language.decide.confidence import COEFFICIENTS
from nl2viz_widget.language.decide.evidence import Evidence
from nl2viz_widget.language.grammar.search import Search
from nl2viz_widget.language.link.linker import link
from nl2viz_widget.language.link.mentions import Style
from nl2viz_widget.language.style import find_styles
from training.dataset import is_held_out, varied_sources
from training.examples import Labelled, labelled_lines

SHRINKAGE = 0.5


class Case(NamedTuple):
    evidence: list[dict[str, float]]
    # The place of the right reading. With none, all are wrong.
    right: int | None
    is_answerable: bool
    text: str


def cases_in(paths: Iterable[Path]) -> Iterator[Case]:
    for path in paths:
        for source in filter(is_held_out, varied_sources(path)):
            for labelled in labelled_lines(source, Counter()):
                if labelled.clauses[0].symbol != "looks":
                    yield _case(labelled)


def _case(labelled: Labelled) -> Case:
    question, chart = labelled.question, Chart(labelled.question.schema.source)
    message, previous = question.message, question.previous
    spans = find_styles(message.text, message.tokens, ChartState(), chart)
    styles = [Style.of(*span) for span in spans]
    mentions = link(message, question.schema, styles, {}, [previous.table] if previous else [])
    pool = Pool(question, mentions, Search(question, mentions).ranked()[0])
    gold = labelled.after.reading if labelled.clauses[-1].symbol == "end" else None
    readings = [pool.essence(candidate.reading) for candidate in pool.candidates]
    right = readings.index(key) if gold and (key := pool.essence(gold)) in readings else None
    evidence = list(map(Evidence(pool).of, pool.candidates))
    return Case(evidence, right, bool(gold), f"{labelled.line.question} => {labelled.line.label}")


def calibrate(cases: Sequence[Case]) -> None:
    names = sorted({name for case in cases for its in case.evidence for name in its})
    widest = max(len(case.evidence) for case in cases)
    # The last place is the outcome that no reading is right.
    inputs = np.zeros((len(cases), widest + 1, len(names)))
    absent = np.zeros((len(cases), widest + 1))
    for row, case in enumerate(cases):
        absent[row, len(case.evidence) : widest] = -1e4
        for place, its in enumerate(case.evidence):
            inputs[row, place] = [its.get(name, 0) for name in names]
    rows = np.arange(len(cases))
    right = np.array([widest if case.right is None else case.right for case in cases])

    def probabilities(coefficients: np.ndarray) -> np.ndarray:
        odds = np.exp(inputs @ coefficients + absent)
        return odds / odds.sum(1, keepdims=True)

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        chances = probabilities(coefficients)
        slope = np.einsum("cp,cpf->f", chances, inputs) - inputs[rows, right].sum(0)
        size = SHRINKAGE * coefficients @ coefficients
        return size - np.log(chances[rows, right]).sum(), slope + 2 * SHRINKAGE * coefficients

    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    table = dict(zip(names, fitted.round(3).tolist(), strict=True))
    COEFFICIENTS.write_text(json.dumps(table, indent=2) + "\n", encoding="utf-8")
    _report(cases, probabilities(fitted)[:, :-1], right)


def _report(cases: Sequence[Case], chances: np.ndarray, right: np.ndarray) -> None:
    answerable = np.array([case.is_answerable for case in cases])
    is_right = chances.argmax(1) == right
    is_near = (np.argsort(-chances)[:, :4] == right[:, None]).any(1)
    print(f"{answerable.sum()} held-out questions, and {(~answerable).sum()} with no answer")
    print(
        f"first right {is_right[answerable].mean():.1%}, of four {is_near[answerable].mean():.1%}"
    )
    for least in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        drawn = chances.max(1) >= least
        print(
            f"drawn from {least}: right {(drawn & is_right)[answerable].mean():.1%}, "
            f"wrong {(drawn & ~is_right)[answerable].mean():.1%}, "
            f"drawn with no answer {drawn[~answerable].mean():.1%}"
        )
