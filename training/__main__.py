"""Rebuild all that the reader has learned: `python -m training`, or some steps of it by name."""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np

from nl2viz_widget.language.read.decode import WEIGHTS
from training import vectors
from training.calibrate import calibrate, cases_in
from training.corpus import FOLDER
from training.dataset import examples_in
from training.fit import fit
from training.names import fit_names

NETWORKS = 2
EPOCHS = 9
PATHS = sorted(FOLDER.glob("*.txt"))


def train() -> None:
    """Each network has a core of its own."""
    with ProcessPoolExecutor(NETWORKS, get_context("spawn")) as pool:
        files = list(pool.map(examples_in, PATHS))
        examples, held_out = ([e for its in files for e in its[part]] for part in (0, 1))
        faults = sum((its[2] for its in files), Counter())
        print(f"{len(examples)} examples, {len(held_out)} held out, {len(faults)} labels unused")
        networks = list(pool.map(partial(fit, examples, held_out, EPOCHS), range(NETWORKS)))
    weights = {name: np.stack([network[name] for network in networks]) for name in networks[0]}
    np.savez(WEIGHTS, **weights | {"names": networks[0]["names"]})


STEPS = {
    "vectors": vectors.build,
    "names": lambda: fit_names(PATHS),
    "network": train,
    "confidence": lambda: calibrate(list(cases_in(PATHS))),
}

if __name__ == "__main__":
    for step in sys.argv[1:] or STEPS:
        STEPS[step]()
