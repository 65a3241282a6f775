"""The probability that each reading is the one that was meant.

It is a multinomial logistic regression on the evidence, against the outcome that none of them is.
`training/calibrate.py` fits it on sources that the network was not trained on.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

COEFFICIENTS = Path(__file__).with_name("coefficients.json")


@cache
def _coefficients() -> Mapping[str, float]:
    return dict(json.loads(COEFFICIENTS.read_text(encoding="utf-8")))


def confidences(evidence: Sequence[Mapping[str, float]]) -> list[float]:
    known = _coefficients()
    odds = np.exp([sum(known.get(name, 0) * x for name, x in its.items()) for its in evidence])
    return list(map(float, odds / (1 + odds.sum())))
