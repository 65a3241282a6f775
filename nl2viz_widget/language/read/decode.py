"""Find the likeliest trees for a graph, by beam search over the mean of several networks."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from nl2viz_widget.language.read.graph import Graph
from nl2viz_widget.language.read.network import (
    EXCLUDED,
    Array,
    Inputs,
    Network,
    allowed,
    inputs_of,
    step_symbols,
)
from nl2viz_widget.language.read.syntax import KEYWORDS, LAST, SLOTS, SYNTAX, Tree, trees_of

WEIGHTS = Path(__file__).with_name("weights.npz")
BEAM = 10
LEAST_PROBABILITY = 0.002
MOST_STEPS = 60


class Parse(NamedTuple):
    probability: float
    clauses: list[Tree]


@dataclass(frozen=True)
class _Prefix:
    log_probability: float = 0.0
    # Each symbol so far, with the node that it points to or -1.
    steps: tuple[tuple[str, int], ...] = ()
    # The slots still to fill, the next one first, each with the symbol that opened it.
    open: tuple[tuple[str, str], ...] = (("clause", "START"),)
    # The row of the decoder's states that it goes on from.
    row: int = 0

    def then(self, symbol: str, node: int, log_probability: float, row: int) -> "_Prefix":
        (slot, _), *rest = self.open
        opened = [(its, symbol) for its in SYNTAX[slot][symbol]]
        if slot == "clause" and symbol not in LAST:
            rest.append(("clause", "START"))
        return _Prefix(log_probability, (*self.steps, (symbol, node)), (*opened, *rest), row)


@cache
def _networks() -> tuple[dict[str, int], list[Network]]:
    """The number of each feature, and the networks, whose weights are stored side by side."""
    with np.load(WEIGHTS) as stored:
        names = {name: number for number, name in enumerate(stored["names"].tolist(), 1)}
        weights = {key: stored[key].astype(np.float32) for key in stored if key != "names"}
    members = range(len(weights["features"]))
    return names, [Network({key: w[at] for key, w in weights.items()}) for at in members]


def on_one_thread() -> AbstractContextManager[object]:
    """Products this small gain nothing from more threads, and on a busy machine wait for them."""
    limited: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limited


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


class Decoder:
    def __init__(self, graph: Graph) -> None:
        names, self._networks = _networks()
        self._graph, inputs = graph, inputs_of(graph, names)
        self._kinds = inputs.kinds
        batch = Inputs(*(array[None] for array in inputs))
        self._memories = [network.encode(batch) for network in self._networks]
        self._symbols = [*KEYWORDS, *(node.kind for node in graph.nodes)]

    def asides(self) -> Array:
        """Whether each word is about the look."""
        pairs = zip(self._networks, self._memories, strict=True)
        logits = np.mean([network.asides(memory)[0] for network, memory in pairs], axis=0)
        return logits[1 : 1 + len(self._graph.spans)] > 0

    def parses(self) -> list[Parse]:
        beam, finished = [_Prefix()], []
        states = [np.tanh(memory.nodes[:, :1]) for memory in self._memories]
        for _ in range(MOST_STEPS):
            scores = self._step(beam, states)
            grown = self._grown(beam, scores)
            finished += [prefix for prefix in grown if not prefix.open]
            if not (beam := [prefix for prefix in grown if prefix.open]):
                break
        finished.sort(key=lambda prefix: -prefix.log_probability)
        return [Parse(math.exp(p.log_probability), self._clauses(p)) for p in finished]

    def _step(self, beam: Sequence[_Prefix], states: list[Array]) -> Array:
        """The probability of each next symbol for each prefix. `states` move on by one step."""
        pointed, used, focus = np.zeros((3, 1, len(beam), len(self._kinds)), np.float32)
        symbols = []
        for at, prefix in enumerate(beam):
            last, node = prefix.steps[-1] if prefix.steps else ("START", -1)
            symbols.append(step_symbols(last, *prefix.open[0]))
            if nodes := [node for _, node in prefix.steps if node >= 0]:
                used[0, at, nodes] = focus[0, at, nodes[-1]] = 1
                pointed[0, at, nodes[-1]] = node >= 0
        mask = allowed(np.array([SLOTS.index(prefix.open[0][0]) for prefix in beam]), self._kinds)
        rows, probabilities = [prefix.row for prefix in beam], []
        for at, (network, memory) in enumerate(zip(self._networks, self._memories, strict=True)):
            gates = network.step_inputs(memory, np.array([symbols]), pointed)
            states[at] = network.advance(states[at][:, rows], gates)
            logits = network.scores(memory, states[at], used, focus)[0]
            probabilities.append(network.softmax(np.where(mask, logits, EXCLUDED)))
        return np.mean(probabilities, axis=0) * mask

    def _grown(self, beam: Sequence[_Prefix], probabilities: Array) -> list[_Prefix]:
        for at, prefix in enumerate(beam):
            if prefix.open[0][0] == "word":
                # Which word is blamed makes a refusal no less likely.
                probabilities[at] = probabilities[at] == probabilities[at].max()
        totals = probabilities * np.exp([[prefix.log_probability] for prefix in beam])
        best = np.argsort(-totals, axis=None, kind="stable")[:BEAM]
        return [
            beam[row].then(self._symbols[at], max(at - len(KEYWORDS), -1), math.log(total), row)
            for row, at in (divmod(int(place), totals.shape[1]) for place in best)
            if (total := totals[row, at]) > LEAST_PROBABILITY
        ]

    def _clauses(self, prefix: _Prefix) -> list[Tree]:
        def meaning(node: int) -> Any:
            return self._graph.nodes[node].meaning if node >= 0 else None

        return trees_of((symbol, meaning(node)) for symbol, node in prefix.steps)
