"""Fit one network to the examples."""

import os
import random
import time
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from training.examples import Example
from training.network import TABLES, Batch, TorchNetwork, batch_of, initial_weights

BATCH = 48
# A feature, and above all a word, must be this common to get weights of its own.
LEAST_USES = 25
MATRIX_RATE = 4e-3
OTHER_RATE = 4e-3
HAS_BFLOAT16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()


def common_features(examples: Sequence[Example]) -> list[str]:
    uses = Counter(name for e in examples for name in {f for its in e.features for f in its})
    return sorted(name for name, count in uses.items() if count >= LEAST_USES)


def batches_of(examples: Sequence[Example], features: Sequence[str]) -> list[Batch]:
    """Graphs of one size go together, so that little is padding."""
    known = {name: number for number, name in enumerate(features, 1)}
    order = sorted(
        examples,
        key=lambda e: (
            (len(e.kinds) + random.random() * 5) // 5 * 100 + len(e.steps) + random.random() * 8
        ),
    )
    return [batch_of(order[at : at + BATCH], known) for at in range(0, len(order), BATCH)]


def fit(
    examples: Sequence[Example], held_out: Sequence[Example], epochs: int, seed: int
) -> dict[str, np.ndarray]:
    # Each shape of batch has kernels of its own, which are slow to make again.
    os.environ["ONEDNN_PRIMITIVE_CACHE_CAPACITY"] = os.environ["LRU_CACHE_CAPACITY"] = "8000"
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    random.seed(seed)
    features = common_features(examples)
    batches, checks = batches_of(examples, features), batches_of(held_out, features)
    network = TorchNetwork(weights := initial_weights(len(features)))
    matrices = {
        n for n, w in weights.items() if w.ndim == 2 and min(w.shape) > 64 and n not in TABLES
    }
    optimizers = [
        torch.optim.Muon(
            [weights[name] for name in sorted(matrices)],
            lr=MATRIX_RATE,
            weight_decay=0.1,
            adjust_lr_fn="match_rms_adamw",
        ),
        torch.optim.AdamW(
            [w for name, w in weights.items() if name not in matrices],
            lr=OTHER_RATE,
            betas=(0.9, 0.98),
            weight_decay=0.05,
            fused=True,
        ),
    ]
    steps = epochs * len(batches)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda step: min(step / 150 + 0.01, 1 - step / steps))
        for o in optimizers
    ]
    for epoch in range(epochs):
        for batch in random.sample(batches, len(batches)):
            with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
                loss, _ = network.losses(batch)
            (loss / BATCH).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 3)
            for optimizer, schedule in zip(optimizers, schedules, strict=True):
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
        loss, exact = _score(network, checks)
        print(
            f"seed {seed}, epoch {epoch + 1}: held-out loss {loss:.2f}, exact {exact:.1%}, "
            f"{time.process_time():.0f} s",
            flush=True,
        )
    return {
        "names": np.array(features),
        **{n: w.detach().half().numpy() for n, w in weights.items()},
    }


def _score(network: TorchNetwork, batches: Sequence[Batch]) -> tuple[float, float]:
    network.is_training = False
    with torch.no_grad():
        losses, exact = zip(*map(network.losses, batches), strict=True)
    network.is_training = True
    right = torch.cat(exact)
    return float(sum(losses)) / len(right), float(right.float().mean())
