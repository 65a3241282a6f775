"""Fit whether a column is summed or averaged, from its name, on the corpus's labels."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from nl2viz_widget.semantics.names import WEIGHTS, features_of
from training.corpus import Described, read_sources
from training.dataset import is_held_out

SHRINKAGE = 0.4
_NAMES_SUMMARY = re.compile("aver|avg|mean|typical|total|sum|平均|总|合計", re.IGNORECASE)


def fit_names(paths: Iterable[Path]) -> None:
    sources = [source for path in paths for source in read_sources(path)]
    parts = [[u for s in sources if is_held_out(s) == held for u in _uses(s)] for held in (0, 1)]
    (inputs, shares), (held_inputs, held_shares) = (
        (np.array([features_of(name) for name, _ in uses]), np.array([its for _, its in uses]))
        for uses in parts
    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ weights
        slope = inputs.T @ (expit(logits) - shares) + 2 * SHRINKAGE * weights
        return SHRINKAGE * weights @ weights + (
            np.logaddexp(0, logits) - shares * logits
        ).sum(), slope

    weights = minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x
    np.save(WEIGHTS, weights.astype(np.float32))
    is_right = (held_inputs @ weights > 0) == (held_shares > 0.5)
    print(f"sum or mean from a name: {is_right.mean():.1%} of {len(is_right)} held-out columns")


def _uses(source: Described) -> Iterator[tuple[str, float]]:
    """Each column of numbers, with how often it is summed when a question names no summary."""
    lines = (x for x in source.lines if not (x.follows or _NAMES_SUMMARY.search(x.question)))
    labels = "; ".join(line.label for line in lines)
    for _, name in source.profiles:
        sums, means = labels.count(f"sum({name})"), labels.count(f"avg({name})")
        if sums + means:
            yield name, sums / (sums + means)
