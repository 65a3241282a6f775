"""The reader's network in torch: its weights' shapes, its batches and its loss."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from nl2viz_widget.language.read.graph import RELATIONS
from nl2viz_widget.language.read.likeness import MEASURES
from nl2viz_widget.language.read.network import (
    CUES,
    DECODER_LAYERS,
    ENCODER_LAYERS,
    EXCLUDED,
    HEADS,
    SYMBOL_ROWS,
    Inputs,
    Network,
    allowed,
    pairwise,
)
from nl2viz_widget.language.read.syntax import KEYWORDS, KINDS
from nl2viz_widget.text.vectors import HALF, phrase_vectors
from training.examples import IGNORED, Example

WIDTH = 128
PAIR = 16
DROPOUT = 0.1
# How often a node loses its vector or a feature, so that no one name is learned by heart.
VECTOR_DROPOUT = 0.12
FEATURE_DROPOUT = 0.05
TABLES = ("features", "relations", "symbols")


class Batch(NamedTuple):
    graphs: Inputs
    symbols: Tensor
    allowed: Tensor
    targets: Tensor
    asides: Tensor


def initial_weights(features: int) -> dict[str, Tensor]:
    shapes = {
        "vectors": (4 * HALF, WIDTH), "closest": (2 * len(MEASURES), WIDTH),
        "likeness": (len(MEASURES), PAIR), "biases": (PAIR, ENCODER_LAYERS * HEADS + 1),
        "inputs": (WIDTH, WIDTH), "targets": (WIDTH, WIDTH), "asides": (WIDTH, 1),
        "gates": (WIDTH, 3 * WIDTH), "recurrent": (WIDTH, 3 * WIDTH), "pointer": (WIDTH, WIDTH),
        "cues": (WIDTH, CUES), "keywords": (WIDTH, len(KEYWORDS)),
    }  # fmt: skip
    block = dict.fromkeys(("queries", "keys", "values", "output"), (WIDTH, WIDTH))
    block |= {"widen": (WIDTH, 2 * WIDTH), "narrow": (2 * WIDTH, WIDTH)}
    for layer in range(ENCODER_LAYERS):
        its = block | {"output": (WIDTH + HEADS * PAIR, WIDTH)}
        shapes |= {f"encoder{layer}.{name}": shape for name, shape in its.items()}
    for layer in range(DECODER_LAYERS):
        its = block | {"cues": (WIDTH, HEADS * CUES)}
        shapes |= {f"decoder{layer}.{name}": shape for name, shape in its.items()}
    weights = {}
    for name, (inputs, outputs) in shapes.items():
        weights[name] = torch.randn(outputs, inputs) * (0.6 / inputs**0.5)
        weights[f"{name}.bias"] = torch.zeros(outputs)
    weights["features"] = torch.randn(features + 1, WIDTH) * 0.08
    weights["features"][0] = 0
    weights["relations"] = torch.randn(RELATIONS, PAIR) * 0.3
    weights["symbols"] = torch.randn(SYMBOL_ROWS, WIDTH) * 0.5
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def batch_of(examples: Sequence[Example], known: Mapping[str, int]) -> Batch:
    """Held in small types, since all the batches stay in memory."""
    kinds = _stacked([e.kinds for e in examples], -1)
    features = [
        _stacked([np.array([known[f] for f in its if f in known], np.int16) for its in e.features])
        for e in examples
    ]
    graphs = Inputs(
        kinds,
        _stacked(features),
        _stacked([phrase_vectors(e.words).astype(np.float16) for e in examples]),
        _stacked([pairwise(e.likeness) for e in examples]),
        _stacked([e.relations for e in examples]),
    )
    steps = _stacked([e.steps for e in examples]).astype(np.int64)
    targets = _stacked([e.steps[:, 4] for e in examples], IGNORED).astype(np.int64)
    masks = np.stack([allowed(*pair) for pair in zip(steps[..., 3], kinds.clip(0), strict=True)])
    asides = _stacked([e.asides for e in examples], IGNORED)
    asides[kinds != KINDS.index("WORD")] = IGNORED
    rest = map(torch.from_numpy, (steps[..., :3].copy(), masks, targets, asides))
    return Batch(Inputs(*map(torch.from_numpy, graphs)), *rest)


def _stacked(arrays: Sequence[np.ndarray], filler: int = 0) -> np.ndarray:
    shape = np.max([array.shape for array in arrays], axis=0)
    stack = np.full((len(arrays), *shape), filler, arrays[0].dtype)
    for row, array in zip(stack, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return stack


class TorchNetwork(Network):
    is_training = True

    def losses(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The summed loss, and for each example whether every step is the likeliest."""
        memory = self.encode(self._inputs(batch.graphs))
        nodes = torch.arange(batch.graphs.kinds.shape[1]) + len(KEYWORDS)
        pointed = functional.pad((batch.targets[:, :-1, None] == nodes).float(), (0, 0, 1, 0))
        states = [torch.tanh(memory.nodes[:, 0])]
        for gates in self.step_inputs(memory, batch.symbols, pointed).unbind(1):
            states.append(self.advance(states[-1], gates))
        focus = [pointed[:, 0]]
        for step in pointed.unbind(1)[1:]:
            focus.append(torch.where(step.any(-1, keepdim=True), step, focus[-1]))
        used = pointed.cumsum(1).clamp(max=1)
        logits = self.scores(memory, torch.stack(states[1:], 1), used, torch.stack(focus, 1))
        logits = logits.float().masked_fill(~batch.allowed, EXCLUDED)
        loss = functional.cross_entropy(
            logits.flatten(0, 1), batch.targets.flatten(), reduction="sum"
        )
        is_word = batch.asides != IGNORED
        loss += 0.3 * functional.binary_cross_entropy_with_logits(
            self.asides(memory)[is_word].float(), batch.asides[is_word].float(), reduction="sum"
        )
        return loss, ((logits.argmax(-1) == batch.targets) | (batch.targets == IGNORED)).all(1)

    def _inputs(self, graphs: Inputs) -> Inputs:
        features, vectors = graphs.features.long(), graphs.vectors.float()
        if self.is_training:
            features = features * (torch.rand(features.shape) > FEATURE_DROPOUT)
            vectors = vectors * (torch.rand(*vectors.shape[:2], 1) > VECTOR_DROPOUT)
        likeness = graphs.likeness.float().div_(255)
        return Inputs(graphs.kinds, features, vectors, likeness, graphs.relations.long())

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[name], self.weights[f"{name}.bias"])

    def rows(self, name: str, indices: Tensor) -> Tensor:
        return self.weights[name].index_select(0, indices.flatten()).view(*indices.shape, -1)

    def bag(self, name: str, indices: Tensor) -> Tensor:
        flat = indices.flatten(0, -2)
        kept = flat > 0
        counts = kept.sum(1)
        sums = functional.embedding_bag(
            flat[kept], self.weights[name], counts.cumsum(0) - counts, mode="sum"
        )
        return sums.view(*indices.shape[:-1], -1)

    def noisy(self, x: Tensor) -> Tensor:
        if not self.is_training:
            return x
        # One mask for all of a graph's nodes is far quicker to draw than one for each.
        return x * ((torch.rand(x.shape[0], 1, x.shape[2]) > DROPOUT) / (1 - DROPOUT))

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), -1)

    def largest(self, x: Tensor, axis: int) -> Tensor:
        return x.amax(axis)

    def norm(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:])

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()

    def tanh(self, x: Tensor) -> Tensor:
        return x.tanh()

    def sigmoid(self, x: Tensor) -> Tensor:
        return x.sigmoid()

    def softmax(self, x: Tensor) -> Tensor:
        return x.softmax(-1)
