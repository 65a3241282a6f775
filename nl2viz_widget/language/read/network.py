"""The reader's network, written once for numpy, which runs it, and torch, which trains it.

The encoder is attention over all nodes, biased by how each pair is related. The decoder is a GRU
that attends to the nodes, and scores the keywords and the nodes that may come next. It is told
which words the nodes that it has picked account for, so that it goes on until none is left.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nl2viz_widget.language.read.graph import Graph
from nl2viz_widget.language.read.likeness import MEASURES
from nl2viz_widget.language.read.syntax import KEYWORDS, KINDS, SLOTS, SYNTAX

Array = Any

ENCODER_LAYERS = 4
DECODER_LAYERS = 2
HEADS = 4
CUES = 5
EXCLUDED = -1e4
_ALLOWED = np.array([[symbol in SYNTAX[slot] for symbol in (*KEYWORDS, *KINDS)] for slot in SLOTS])


class Inputs(NamedTuple):
    """A graph as arrays, with or without a first axis of graphs."""

    kinds: Array
    features: Array
    vectors: Array
    likeness: Array
    relations: Array


class Memory(NamedTuple):
    nodes: Array
    absent: Array
    # How far each node accounts for each other.
    affinity: Array
    # The nodes as the decoder's input, as pointers' targets, and as each layer's keys and values.
    inputs: Array
    targets: Array
    keys: list[Array]
    values: list[Array]


def inputs_of(graph: Graph, known: Mapping[str, int]) -> Inputs:
    """`known` numbers the features from 1."""
    rows = [[known[name] for name in its if name in known] for its in graph.features]
    features = np.zeros((len(rows), max(map(len, rows))), np.int64)
    for at, row in enumerate(rows):
        features[at, : len(row)] = row
    kinds = np.array([KINDS.index(node.kind) for node in graph.nodes])
    likeness = pairwise(graph.likeness)
    return Inputs(kinds, features, graph.vectors, likeness, graph.relations.astype(np.int64))


def pairwise(likeness: Array) -> Array:
    """The likeness of nodes to words, placed both ways in a table of all pairs."""
    others, words, _ = likeness.shape
    pairs = np.zeros((1 + words + others, 1 + words + others, len(MEASURES)), likeness.dtype)
    pairs[1 + words :, 1 : 1 + words] = likeness
    pairs[1 : 1 + words, 1 + words :] = likeness.swapaxes(0, 1)
    return pairs


def allowed(slots: Array, kinds: Array) -> Array:
    """For each slot, whether each keyword and then each node may fill it."""
    symbols = np.concatenate([np.arange(len(KEYWORDS)), len(KEYWORDS) + kinds])
    return _ALLOWED[slots][..., symbols]


class Network:
    """The trainer replaces the elementary operations with torch's."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    def encode(self, graphs: Inputs) -> Memory:
        is_word = (graphs.kinds == KINDS.index("WORD"))[..., None]
        is_column = (graphs.kinds == KINDS.index("COLUMN"))[:, None, :, None]
        absent = ((graphs.kinds < 0) * EXCLUDED)[:, None, None, :]
        closest = [self.largest(graphs.likeness * kept, 2) for kept in (is_column, ~is_column)]
        vectors = self.join([graphs.vectors * is_word, graphs.vectors * ~is_word])
        x = self.bag("features", graphs.features) + self.linear("vectors", self.noisy(4 * vectors))
        x = x + self.linear("closest", self.join(closest))
        pairs = self.linear("likeness", graphs.likeness) + self.rows("relations", graphs.relations)
        pairs = self.relu(pairs)
        biases = self.linear("biases", pairs).swapaxes(1, 3).swapaxes(2, 3)
        for layer in range(ENCODER_LAYERS):
            bias = biases[:, layer * HEADS : (layer + 1) * HEADS] + absent
            x = self._encoder_layer(f"encoder{layer}", x, pairs, bias)
        x = self.norm(x)
        affinity = self.sigmoid(4 * biases[:, -1] - 4 + absent[:, 0])
        layers = [f"decoder{layer}" for layer in range(DECODER_LAYERS)]
        keys, values = (
            [_heads(self.linear(f"{layer}.{name}", x)) for layer in layers]
            for name in ("keys", "values")
        )
        projected = self.linear("inputs", x), self.linear("targets", x)
        return Memory(x, absent, affinity, *projected, keys, values)

    def _encoder_layer(self, name: str, x: Array, pairs: Array, bias: Array) -> Array:
        normed = self.norm(x)
        queries, keys, values = (
            _heads(self.linear(f"{name}.{part}", normed)) for part in ("queries", "keys", "values")
        )
        attention = self._attention(queries, keys, bias)
        related = (attention.swapaxes(1, 2) @ pairs).reshape(*x.shape[:2], -1)
        seen = self.join([_merged(attention @ values), related])
        return self._feed_forward(name, x + self.noisy(self.linear(f"{name}.output", seen)))

    def _attention(self, queries: Array, keys: Array, bias: Array) -> Array:
        return self.softmax(queries @ keys.swapaxes(-1, -2) / keys.shape[-1] ** 0.5 + 3 * bias)

    def _feed_forward(self, name: str, x: Array) -> Array:
        hidden = self.relu(self.linear(f"{name}.widen", self.norm(x)))
        return x + self.noisy(self.linear(f"{name}.narrow", hidden))

    def asides(self, memory: Memory) -> Array:
        """For each node, the logit that it is a word about the look."""
        return self.linear("asides", memory.nodes)[..., 0]

    def step_inputs(self, memory: Memory, symbols: Array, pointed: Array) -> Array:
        """`symbols` holds the last symbol, the slot to fill and its parent; `pointed`, one node."""
        x = self.bag("symbols", symbols) + pointed @ memory.inputs
        return self.linear("gates", x)

    def advance(self, state: Array, gates: Array) -> Array:
        """One step of the GRU."""
        size = state.shape[-1]
        own = self.linear("recurrent", state)
        opened = self.sigmoid(gates[..., : 2 * size] + own[..., : 2 * size])
        fresh = self.tanh(gates[..., 2 * size :] + opened[..., :size] * own[..., 2 * size :])
        return fresh + opened[..., size:] * (state - fresh)

    def scores(self, memory: Memory, states: Array, used: Array, focus: Array) -> Array:
        """Logits of the keywords and the nodes. `used` marks those picked, and `focus` the last."""
        covered = self.tanh(2 * used @ memory.affinity)
        left = (1 - covered) @ memory.affinity
        parts = (used, focus, covered, self.tanh(left), focus @ memory.affinity)
        cues = self.join([part[..., None] for part in parts])
        x = states + memory.nodes[:, :1]
        for layer in range(DECODER_LAYERS):
            name, normed = f"decoder{layer}", self.norm(x)
            weights = self.linear(f"{name}.cues", normed).reshape(*x.shape[:2], HEADS, CUES)
            bias = (weights @ cues.swapaxes(-1, -2)).swapaxes(1, 2) + memory.absent
            queries = _heads(self.linear(f"{name}.queries", normed))
            seen = _merged(
                self._attention(queries, memory.keys[layer], bias) @ memory.values[layer]
            )
            x = self._feed_forward(name, x + self.noisy(self.linear(f"{name}.output", seen)))
        x = self.norm(x)
        nodes = self.linear("pointer", x) @ memory.targets.swapaxes(-1, -2) / x.shape[-1] ** 0.5
        nodes = nodes + 3 * (cues @ self.linear("cues", x)[..., None])[..., 0]
        return self.join([self.linear("keywords", x), nodes + memory.absent[:, 0]])

    def linear(self, name: str, x: Array) -> Array:
        return x @ self.weights[name].T + self.weights[f"{name}.bias"]

    def rows(self, name: str, indices: Array) -> Array:
        return self.weights[name][indices]

    def bag(self, name: str, indices: Array) -> Array:
        return self.rows(name, indices).sum(-2)

    def noisy(self, x: Array) -> Array:
        """Dropout, in training."""
        return x

    def join(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=-1, dtype=np.float32)

    def largest(self, x: Array, axis: int) -> Array:
        return x.max(axis)

    def norm(self, x: Array) -> Array:
        x = x - x.mean(-1, keepdims=True)
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def tanh(self, x: Array) -> Array:
        return np.tanh(x)

    def sigmoid(self, x: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(x / 2)

    def softmax(self, x: Array) -> Array:
        powers = np.exp(x - x.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)


def step_symbols(last: str, slot: str, parent: str) -> tuple[int, int, int]:
    """The rows of the table `symbols` for one step. Row 0 is empty."""
    return (
        1 + _SYMBOLS[last],
        1 + 2 * len(_SYMBOLS) + SLOTS.index(slot),
        (1 + len(_SYMBOLS) + _SYMBOLS[parent]),
    )


_SYMBOLS = {symbol: at for at, symbol in enumerate((*KEYWORDS, *KINDS))}
SYMBOL_ROWS = 1 + 2 * len(_SYMBOLS) + len(SLOTS)


def _heads(x: Array) -> Array:
    return x.reshape(*x.shape[:2], HEADS, -1).swapaxes(1, 2)


def _merged(x: Array) -> Array:
    return x.swapaxes(1, 2).reshape(x.shape[0], x.shape[2], -1)
